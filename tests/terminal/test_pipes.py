"""The `mlscope` process, with pipes in place of a terminal."""

import json
import os
import subprocess
import sys

import pytest

PROGRAM = """
import sys
from mlscope.tui.main import main
try:
    main()
finally:
    assert not {forbidden_modules} & set(sys.modules)
"""


def run_process(*arguments, forbidden_modules=("textual",), **options):
    command = [
        sys.executable,
        "-c",
        PROGRAM.format(forbidden_modules=set(forbidden_modules)),
        *arguments,
    ]
    options = {"stdout": subprocess.PIPE, "input": b""} | options
    return subprocess.run(command, stderr=subprocess.PIPE, **options)


def test_help_does_not_import_numpy_rich_or_textual():
    result = run_process("--help", forbidden_modules=["textual", "numpy", "rich"])
    assert (result.returncode, result.stderr) == (0, b"")
    assert b"Examples:" in result.stdout


@pytest.mark.parametrize("command", ["progress", "sheet", "notes list"])
def test_study_commands_import_neither_numpy_nor_the_file_readers(command):
    result = run_process(*command.split(), forbidden_modules=["textual", "numpy", "chardet"])
    assert (result.returncode, result.stderr) == (0, b"")
    assert result.stdout


def test_show_reads_a_piped_table_without_textual():
    arguments = ["show", "tree", "--data", "-", "--target", "y", "--format", "json"]
    result = run_process(*arguments, input=b"x,y\n4,a\n5,b\n")
    assert (result.returncode, result.stderr) == (0, b"")
    assert "x ≤ 4.5" in json.loads(result.stdout)["caption"]


@pytest.mark.parametrize("arguments", [("show", "likelihood"), ("explain", "entropy")])
def test_closed_pipe_prints_no_error(arguments):
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    assert run_process(*arguments, stdout=write_descriptor).stderr == b""
    os.close(write_descriptor)


@pytest.mark.parametrize(("command", "suggested_command"), [("tree", b"show"), ("quiz", b"sheet")])
def test_interactive_command_without_a_terminal_suggests_another(command, suggested_command):
    result = run_process(command, forbidden_modules=["scipy"])
    assert (result.returncode, result.stdout) == (1, b"")
    assert result.stderr.count(b"\n") == 1
    assert b"mlscope " + suggested_command in result.stderr
