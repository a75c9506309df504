"""Runs a command on a pseudo-terminal, and reads its screen as a terminal would."""

import os
import select
import subprocess
import sys
import time
from contextlib import suppress

import pyte
import pytest

termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals")

TIMEOUT_SECONDS = 30
TERMINAL_VARIABLE_PREFIXES = (
    *("LC_", "LANG", "PYTHONUTF8"),
    *("TERM", "COLORTERM", "NO_COLOR", "COLUMNS", "LINES", "TMUX", "STY"),
)


def build_command(*arguments, setup_code="pass"):
    """Return a command line. `setup_code` is Python to run before the command."""
    return [
        sys.executable,
        "-c",
        f"{setup_code}\nfrom mlscope.tui.main import main; main()",
        *arguments,
    ]


class PtySession:
    def __init__(self, command, controlling=True, **variables):
        """Only a controlling terminal sends signals, such as SIGHUP when it closes."""
        self.primary, self.secondary = os.openpty()
        self.screen, self.written = pyte.Screen(80, 24), b""
        self.stream = pyte.ByteStream(self.screen)
        self.resize(80, 24)
        self.modes = termios.tcgetattr(self.secondary)
        env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(TERMINAL_VARIABLE_PREFIXES)
        }
        self.process = subprocess.Popen(
            command,
            env=env | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | variables,
            **dict.fromkeys(["stdin", "stdout", "stderr"], self.secondary),
            preexec_fn=(lambda: os.login_tty(0)) if controlling else os.setsid,
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        self.hang_up()
        os.close(self.secondary)

    def send(self, *chunks):
        """Send bytes. Each chunk arrives in a read of its own, as over a slow link."""
        for chunk in chunks:
            os.write(self.primary, chunk)
            self.read(0.02)

    def resize(self, width, height):
        self.screen.resize(height, width)
        termios.tcsetwinsize(self.primary, (height, width))

    def hang_up(self):
        if self.primary is not None:
            os.close(self.primary)
        self.primary = None

    def read(self, seconds):
        time.sleep(seconds)
        with suppress(OSError):
            while self.primary is not None and select.select([self.primary], [], [], 0)[0]:
                if not (data := os.read(self.primary, 65536)):
                    break
                self.written += data
                self.stream.feed(data)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            assert time.monotonic() < deadline, self.text
            self.read(0.05)

    def wait_for_text(self, text):
        self.wait_until(lambda: text in self.text)

    def wait_for_exit_code(self):
        self.wait_until(lambda: self.process.poll() is not None)
        self.read(0)
        return self.process.returncode

    @property
    def is_restored(self):
        """Whether the screen, mouse, paste marks, cursor and wrapping are as a shell needs them."""

        def is_enabled(mode):
            return self.written.rfind(b"?%dh" % mode) > self.written.rfind(b"?%dl" % mode)

        return (
            not any(map(is_enabled, [1049, 1000, 1003, 1004, 1006, 2004]))
            and is_enabled(25)
            and is_enabled(7)
        )

    @property
    def is_cooked(self):
        return termios.tcgetattr(self.primary) == self.modes
