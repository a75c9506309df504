"""`mlscope data`, `notes`, `progress` and `sheet`."""

import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from rich.cells import cell_len

from mlscope.content.concepts.library import get_concept_topics, load_page
from mlscope.content.concepts.study_path import CORE_CONCEPT_IDS
from mlscope.content.errors import UserError
from mlscope.content.storage.store import Store
from mlscope.content.tables.catalog import BUILT_IN
from mlscope.tui.cli.root import mlscope
from mlscope.tui.rendering.characters import ASCII_VARIABLE

TABLE = "id;Größe;[b]\x1b[31m\n1;1,5;x\n2;NA;y\n3;2,5;x\n4;3,5;y\n"
DECK = "What is entropy?\tHow mixed the classes of a node are\n[b]\x1b[2Jé\tPerú\n"


@pytest.fixture
def run_cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(ASCII_VARIABLE, "")
    (tmp_path / "t.csv").write_text(TABLE, encoding="utf-8")
    (tmp_path / "mine.txt").write_text(DECK, encoding="utf-8")

    def invoke(command_line, **options):
        result = CliRunner().invoke(
            mlscope, command_line, catch_exceptions=False, color=True, **options
        )
        return json.loads(result.stdout) if command_line.endswith("json") else result.stdout

    return invoke


def test_data_reports_how_a_file_was_read(run_cli):
    text = " ".join(run_cli("data t.csv").split())
    for expected in ("4 rows", "semicolon", "number 1 1.5 to 3.5", "id: an id", "1 cell", "[b]"):
        assert expected in text
    assert "\x1b" not in text and run_cli("data t.csv --ascii").isascii()
    report = run_cli("data - --format json", input=TABLE)
    kinds = [(column["kind"], column["missing"]) for column in report["columns"]]
    assert (report["rows"], kinds) == (4, [("id", 0), ("number", 1), ("category", 0)])
    assert run_cli("data t.csv --header none --format json")["columns"][0]["name"] == "column_1"


def test_data_lists_and_describes_the_built_in_tables(run_cli):
    assert [table["name"] for table in run_cli("data --format json")] == list(BUILT_IN)
    assert "penguins" in run_cli("data") and "predicting species" in run_cli("data penguins")


def test_notes_are_previewed_added_unlinked_and_removed(run_cli):
    assert "What is entropy?" in run_cli("notes add mine.txt --dry-run")
    assert run_cli("notes list --format json") == [] and "no notes yet" in run_cli("notes list")
    assert "2 cards (2 new, 1 beside a lab)" in run_cli("notes add mine.txt --as quizlet")
    first, second = run_cli("notes list --format json")
    assert (first["concept"], first["lab"], first["address"][:5]) == ("entropy", "tree", "tree:")
    assert (second["back"], second["concept"], second["lab"]) == ("Perú", None, None)
    text = run_cli("--ascii notes list")
    assert first["id"] in text and "[b]" in text and text.isascii() and "\x1b" not in text
    assert "no lab" in run_cli(f"notes unlink {first['id']}")
    assert run_cli("notes list --format json")[0]["lab"] is None
    assert "tree lab" in run_cli(f"notes relink {first['id']}")
    assert "Removed 0 pages and 2 cards" in run_cli("notes remove mine")


@pytest.mark.parametrize(
    ("command_line", "expected_hint"),
    [
        ("notes add mine.txt --as ankii", "Did you mean 'anki'"),
        ("notes unlink nothing", "mlscope notes list"),
        ("notes add", "mlscope notes add --help"),
        ("quiz --new -1", "quiz --help"),
        ("data pengiuns", "penguins"),
    ],
)
def test_invalid_input_gives_a_hint(run_cli, command_line, expected_hint):
    with pytest.raises(UserError, match=expected_hint):
        run_cli(command_line)


def test_progress_counts_the_users_deck_and_challenges(run_cli):
    run_cli("notes add mine.txt")
    Store.open().write([("INSERT INTO solved VALUES ('week3/fit', 'tree:max_depth=3', 0)", ())])
    report = run_cli("progress --format json")
    assert (report["reviews"], report["due"], report["topics"][-1]["cards"]) == (0, 0, 2)
    text = run_cli("progress --ascii")
    assert "mine" in text and "tree:max_depth=3" in text and text.isascii()


def test_the_sheet_is_plain_and_fits_a_page(run_cli):
    entries = run_cli("sheet --format json")
    assert [entry["id"] for entry in entries] == list(get_concept_topics())
    parser = MarkdownIt()
    for entry in entries:
        (inline,) = parser.parseInline(load_page(entry["id"]).summary)
        assert entry["summary"] == "".join(token.content for token in inline.children)
    assert {entry["id"] for entry in run_cli("sheet --core --format json")} == set(CORE_CONCEPT_IDS)
    text = run_cli("sheet")
    assert "H = −Σ pₖ · log₂ pₖ" in text and max(map(cell_len, text.splitlines())) <= 80


@pytest.mark.parametrize("line", ["progress", "notes list", "notes remove mine", "notes unlink a"])
def test_a_locked_store_is_an_error_and_not_an_empty_one(monkeypatch, line):
    monkeypatch.setattr("mlscope.content.storage.store.LOCK_TIMEOUT_SECONDS", 0.01)
    with closing(sqlite3.connect(Store.open().path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(UserError, match="is locked by another program"):
            CliRunner().invoke(mlscope, line, catch_exceptions=False)
