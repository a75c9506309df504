"""The paths of a user's files, as they are stored and printed."""

import os
from pathlib import Path

from mlscope.content.concepts.parse import escape_control_characters


def format_path(path: Path | str) -> str:
    """Return a path as one line that is safe to print and to store."""
    return escape_control_characters(str(path)).replace("\n", "\\n")


def resolve_path(path: Path | str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 Path's can raise.


def is_within(file: str, directory: str) -> bool:
    return file.startswith(directory) and Path(file).is_relative_to(directory)
