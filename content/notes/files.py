"""Find a user's files, detect their formats, and read them. Nothing here writes."""

import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from mlscope.content.concepts.parse import FENCE, escape_control_characters
from mlscope.content.encoding import decode_text
from mlscope.content.errors import UserError, find_name
from mlscope.content.notes import anki, delimited, plain_text
from mlscope.content.notes.markdown import PROPERTIES, read_markdown
from mlscope.content.notes.notebook import convert_notebook
from mlscope.content.notes.parsed_note import ParsedNote
from mlscope.content.notes.paths import format_path
from mlscope.content.notes.quizlet import read_quizlet

FORMATS = ("markdown", "anki", "quizlet", "pairs", "prose", "notebook")
MARKDOWN_SUFFIXES = (".md", ".markdown")
DIRECTORY_SUFFIXES = (*MARKDOWN_SUFFIXES, ".txt", ".ipynb")
MAX_FILE_BYTES = 50_000_000
MAX_UNNAMED_COLUMNS = 4
BINARY_FORMAT_ADVICE = {
    ".apkg": "is an Anki package. In Anki, export 'Notes in Plain Text', and add that",
    ".colpkg": "is an Anki collection. In Anki, export 'Notes in Plain Text', and add that",
    **dict.fromkeys(
        (".pdf", ".doc", ".docx", ".rtf", ".odt", ".xlsx", ".pptx"),
        "is not plain text. Save it as text or Markdown, and add that",
    ),
}
TABBED_LINE = re.compile(r"(?!\s*(?:[•◦▪*-]|\d+[.)])\t) *+[^\t]++\t")


def read_notes(
    root: Path, format: str | None, cloze: bool, encoding: str | None
) -> tuple[dict[Path, ParsedNote], list[str]]:
    """Return the note in each file under `root`, and a message for each thing skipped."""
    format = format and find_name(format, FORMATS, "notes format")
    notes: dict[Path, ParsedNote] = {}
    skipped: list[str] = []
    is_directory = os.path.isdir(root)  # noqa: PTH112 Path's can raise.
    for path in _find_note_files(root, skipped) if is_directory else [root]:
        name = format_path(path.relative_to(root if is_directory else root.parent))
        try:
            notes[path] = read_note(path, format, cloze, encoding)
            skipped += [f"{name}, {message}" for message in notes[path].skipped]
        except UserError as error:
            if not is_directory:
                raise UserError(f"{name}: {error}") from None
            skipped.append(f"{name}: {error}")
    return notes, skipped


def _find_note_files(root: Path, skipped: list[str]) -> list[Path]:
    """Return the directory's notes, ignoring hidden files such as Obsidian's settings."""

    def report_error(error: OSError) -> None:
        skipped.append(f"{format_path(error.filename)}: {error.strerror}.")

    paths = []
    for directory, subdirectories, names in os.walk(root, onerror=report_error):
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
        paths += [Path(directory, name) for name in sorted(names) if not name.startswith(".")]
    other_files = [
        f"{count:,} {format_path(suffix) or 'other'}"
        for suffix, count in Counter(path.suffix.lower() for path in paths).items()
        if suffix not in DIRECTORY_SUFFIXES
    ]
    if other_files:
        skipped.append(f"files that are not Markdown, .txt or .ipynb: {', '.join(other_files)}")
    return [path for path in paths if path.suffix.lower() in DIRECTORY_SUFFIXES]


def read_note(
    path: Path, format: str | None = None, cloze: bool = False, encoding: str | None = None
) -> ParsedNote:
    text, encoding = read_text(path, encoding)
    name = format_path(path.stem)
    format = format or _detect_format(text, path.suffix.lower(), cloze)
    match format:
        case "markdown":
            note = read_markdown(text, name, cloze)
        case "notebook":
            note = read_markdown(convert_notebook(text), name, cloze)
        case "anki":
            note = anki.read_anki(text)
        case "quizlet":
            note = read_quizlet(text)
        case "pairs":
            note = plain_text.read_pairs(text)
        case _:
            note = plain_text.read_prose(text, name)
    return replace(note, format=format, encoding=encoding)


def read_text(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """Return a file's text, with its control characters escaped, and its encoding."""
    if advice := BINARY_FORMAT_ADVICE.get(path.suffix.lower()):
        raise UserError(f"It {advice}.")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(
                f"It is over {MAX_FILE_BYTES // 10**6} MB. Split it into smaller files."
            )
        if not path.is_file():
            raise UserError("It is not a regular file. Give the path of a saved one.")
        text, encoding = decode_text(path.read_bytes(), encoding)
    except OSError as error:
        raise UserError(f"{error.strerror}. Check the path.") from None
    if "\0" in text:
        raise UserError("It is not plain text. Save it as text or Markdown.")
    text = escape_control_characters(text.replace("\f", "\n").replace("\xa0", " "))
    if not text.strip():
        raise UserError("It is empty.")
    return text, encoding


def _detect_format(text: str, suffix: str, cloze: bool) -> str:
    if suffix in MARKDOWN_SUFFIXES or FENCE.match(text.lstrip()) or PROPERTIES.match(text):
        return "markdown"
    if suffix == ".ipynb" or (text.lstrip().startswith("{") and '"nbformat"' in text):
        return "notebook"
    if suffix in (".json", ".html", ".htm", ".xml"):
        raise UserError(
            f"{suffix[1:].upper()} is not a notes format. Export CSV, text or Markdown."
        )
    lines = [line for line in text.split("\n") if line.strip()]
    if any(map(anki.HEADER.match, lines[:5])):
        return "anki"
    rows = delimited.sample_rows(text)
    layout = delimited.detect_layout(rows)
    has_named_columns = any(delimited.find_named_columns(row.cells) for row in rows[:10])
    # Definitions of several lines leave some lines without a tab.
    min_tabbed_share = 0.3 if TABBED_LINE.match(lines[0]) else 0.6
    is_tabbed = (
        sum(bool(TABBED_LINE.match(line)) for line in lines) >= len(lines) * min_tabbed_share
    )
    if is_tabbed or suffix in (".csv", ".tsv"):
        if layout.column_count > MAX_UNNAMED_COLUMNS and not has_named_columns:
            raise UserError("It looks like a table. Use it with --data, or add it with --as anki.")
        is_quizlet = is_tabbed and layout[:3] == (0, 1, 2) and not anki.has_anki_syntax(text)
        return "quizlet" if is_quizlet else "anki"
    if has_named_columns and layout.header_index is not None:
        return "anki"
    card_count = len(read_markdown(text, "", cloze).cards)
    if card_count and (cloze or card_count >= len(lines) / 5):
        return "markdown"
    is_one_block = len(lines) == len(text.strip().split("\n"))
    if len(lines) >= 3 and is_one_block and all(len(row.cells) == 2 for row in rows):
        return "anki"
    return "pairs" if plain_text.has_card_pairs(text) else "prose"
