"""The real command, on a pseudo-terminal."""

import re
import shlex
import signal
from base64 import b64encode

import pytest
from support.pty_session import PtySession, build_command

from mlscope.content.storage.store import Store
from mlscope.tui.explorer.page_state import ADDRESS_KEY

RIGHT = b"\x1b[C"
ENDLESS_RUN_CODE = """
import time
from mlscope.labs.core.progress import report_progress
from mlscope.labs.core.registry import load_lab_class
def run(lab):
    while True:
        report_progress("Fitting", 0.25)
        time.sleep(0.01)
load_lab_class("likelihood").run = run
"""


def take_first_step(terminal):
    terminal.wait_for_text("step 0 of")
    terminal.send(RIGHT)
    terminal.wait_for_text("step 1 of")


@pytest.mark.parametrize("signalled", [True, False])
def test_a_hang_up_ends_the_process_and_saves_the_address(signalled):
    with PtySession(build_command("tree"), controlling=signalled) as terminal:
        take_first_step(terminal)
        terminal.hang_up()
        assert terminal.wait_for_exit_code() == 128 + signal.SIGHUP
    assert Store.open().get_value(ADDRESS_KEY) == "tree:step=1"


def test_sigterm_restores_the_terminal_after_a_resize_in_ascii():
    with PtySession(build_command("tree"), LANG="C", NO_COLOR="1") as terminal:
        take_first_step(terminal)
        terminal.resize(30, 8)
        terminal.wait_for_text("more room")
        terminal.resize(140, 40)
        terminal.wait_for_text("Settings")
        terminal.process.terminate()
        assert terminal.wait_for_exit_code() == 128 + signal.SIGTERM
        assert terminal.is_restored and terminal.is_cooked
        assert terminal.written.isascii()
        assert not re.search(rb"\x1b\[(\d+;)*([34][0-8]|9[0-7])(;\d+)*m", terminal.written)


def test_ctrl_z_stops_the_whole_job_and_fg_resumes_it():
    # The inner shell stands for `make run`. The explorer draws even with its errors redirected.
    job = shlex.join(["sh", "-c", '"$@" 2>/dev/null; echo status=$?', "sh", *build_command("tree")])
    with PtySession(["sh", "-i"], PS1="ready> ", ENV="") as terminal:
        terminal.send(job.encode() + b"\n")
        take_first_step(terminal)
        terminal.send(b"\x1a")
        terminal.wait_until(lambda: terminal.written.endswith(b"ready> "))
        assert terminal.is_restored
        assert "Concepts" not in terminal.text  # Like GNU screen, pyte has no second screen.
        terminal.resize(140, 40)
        terminal.send(b"fg\n")
        terminal.wait_for_text("Settings")
        terminal.send(RIGHT)
        terminal.wait_for_text("step 2 of")
        terminal.send(b"\x03")
        terminal.wait_for_text("status=0")
        assert "Concepts" not in terminal.text
        assert terminal.is_restored


def test_what_is_not_a_key_does_nothing():
    with PtySession(build_command("tree"), TERM="xterm") as terminal:
        take_first_step(terminal)
        for chunks in [
            [b"\xff\xfe\x80\xc3", b"\x00\x11\x13\x04\x1c"],
            [b"\x1b[M qq\x1b[M#\xe0q"],  # Old-style mouse reports, whole and split.
            [b"\x1b[", b"M", b" ", b"q", b"q"],
            [b"\x1b[M\xff", b"lq"],
            [b"\x1b[?64;1;2c\x1b[0n\x1b]11;rgb:00/00/00\x07\x1bP>|quux\x1b\\"],
            [b"\x1b[200~quit\n", b"all the quick brown foxes ", b"\x1b[20", b"1~"],
            [b"a paste that has no marks, quite long"],
        ]:
            terminal.send(*chunks)
        terminal.send(b"\x1b[", b"C")
        terminal.wait_for_text("step 2 of")
        terminal.send(b"?")
        terminal.wait_for_text("Step forward")
        terminal.send(b"\x1b")
        terminal.wait_for_text("step 2 of")
        terminal.send(b"/\x1bl")
        terminal.wait_for_text("step 3 of")

        terminal.send(b"\x1a")  # With no shell to return to, as under `ssh -t`, it carries on.
        terminal.wait_until(lambda: terminal.written.count(b"?2004h") == 2)
        terminal.send(b"q")
        assert terminal.wait_for_exit_code() == 0
        assert terminal.is_restored and terminal.is_cooked
        assert b"38;5;" not in terminal.written  # This terminal has 16 colours.


def copy_command(terminal):
    terminal.wait_for_text("step 0 of")
    terminal.send(b"e\r")
    terminal.wait_until(lambda: b"clipboard" in terminal.written)


@pytest.mark.parametrize(("variables", "form"), [({}, b"%b"), ({"STY": "1"}, b"\x1bP%b\x1b\\")])
def test_copying_asks_the_terminal_even_through_gnu_screen(variables, form):
    with PtySession(build_command("tree"), **variables) as terminal:
        copy_command(terminal)
        assert form % (b"\x1b]52;c;%b\a" % b64encode(b"mlscope tree:step=0")) in terminal.written


def test_copying_inside_tmux_hands_the_text_to_tmux(tmp_path):
    (tmux := tmp_path / "tmux").write_text('#!/bin/sh\n{ echo "$@"; /bin/cat; } > "$0.got"\n')
    tmux.chmod(0o755)
    with PtySession(build_command("tree"), TMUX="1", PATH=str(tmp_path)) as terminal:
        copy_command(terminal)
    assert (tmp_path / "tmux.got").read_text() == "load-buffer -w -\nmlscope tree:step=0"


def test_a_crash_restores_the_terminal_and_exits_non_zero():
    broken = (
        "from mlscope.tui.explorer.state import ExplorerState as S; S.toggle_zoom = lambda _: 1 / 0"
    )
    with PtySession(build_command("tree", setup_code=broken)) as terminal:
        terminal.wait_for_text("step 0 of")
        terminal.send(b"z")
        assert terminal.wait_for_exit_code() == 1
        assert b"ZeroDivisionError" in terminal.written
        assert terminal.is_restored and terminal.is_cooked


def test_show_reports_long_work_and_stops_quietly_at_ctrl_c():
    with PtySession(build_command("show", "likelihood", setup_code=ENDLESS_RUN_CODE)) as terminal:
        terminal.wait_for_text("Fitting 25%")
        terminal.send(b"\x03")
        assert terminal.wait_for_exit_code() == -signal.SIGINT
        assert terminal.text.replace("^C", "").strip() == "Fitting 25%"


@pytest.mark.parametrize(
    ("variables", "is_ascii"),
    [
        ({}, False),
        ({"LC_ALL": "POSIX"}, True),
        ({"LANG": "C", "PYTHONUTF8": "1"}, True),
        ({"PYTHONIOENCODING": "latin-1"}, True),
        ({"TERM": "linux"}, True),
    ],
)
def test_the_locale_and_the_terminal_decide_on_ascii(variables, is_ascii):
    with PtySession(build_command("explain", "entropy"), **variables) as terminal:
        assert terminal.wait_for_exit_code() == 0
        assert terminal.written.isascii() == is_ascii
        assert b"\x1b[1m" in terminal.written
