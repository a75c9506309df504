import shutil
from dataclasses import replace

import pytest

from mlscope.content.concepts.page import Stage
from mlscope.content.concepts.parse import find_links
from mlscope.content.errors import UserError
from mlscope.content.notes import matching
from mlscope.content.notes.importer import add_notes, open_handout
from mlscope.content.notes.removal import remove_notes
from mlscope.content.notes.repository import (
    get_user_page,
    list_user_cards,
    list_user_pages,
    list_user_titles,
    relink_note,
    unlink_note,
)
from mlscope.content.storage.store import Store
from mlscope.study.progress import compute_progress
from mlscope.study.quiz import QuizOptions, QuizState

DECK = """Capital of Peru::Lima
Longest river in all of Africa::The Nile
Is ice cold?::Yes
Is fire hot?::Yes
"""
HANDOUT = """+++
title = "Week 3"
lab = "tree:data=marks.csv,target=passed"

[[cards]]
id = "root"
front = "Which column splits first?"
back = "hours"

[[challenges]]
id = "fit"
goal = "Fit every row"
check = "train_accuracy == 1"
change = ["max_depth"]
+++
See [a stump](tree:max_depth=1).

Deepest level::Three
"""


@pytest.fixture
def store():
    store = Store.open()
    store.read("PRAGMA synchronous = OFF")
    return store


@pytest.fixture
def write_file(tmp_path):
    def write_file(name, text):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    return write_file


def list_card_ids(store):
    return [card.id for card in list_user_cards(store)]


def test_notes_are_copied_once_and_a_dry_run_keeps_nothing(store, write_file):
    file = write_file("geo.md", DECK + "Capital of Peru::Lima")
    preview = add_notes(store, file, dry_run=True)
    assert preview.summary == "Found 1 page and 4 cards (4 new), read as markdown."
    assert "repeats" in preview.skipped[0] and not list_user_cards(store)
    assert add_notes(store, file) == preview
    assert add_notes(store, file).new == 0
    file.unlink()
    assert (list_user_cards(store), list_user_pages(store)) == (preview.cards, preview.pages)


@pytest.mark.parametrize(
    "edits",
    [
        {"Lima": "Lima, on the coast"},
        {"Capital of Peru": "Where does the president live?"},
        {"Is fire hot?": "Is a fire hot?"},
        {"Longest": "The longest", "The Nile": "Nile"},
    ],
)
def test_an_edited_card_keeps_its_id(store, write_file, edits):
    add_notes(store, write_file("geo.md", DECK))
    expected_ids, text = list_card_ids(store), DECK
    for old, new in edits.items():
        text = text.replace(old, new)
    report = add_notes(store, write_file("geo.md", "A first card::Put on top\n" + text))
    assert list_card_ids(store)[1:] == expected_ids
    assert (report.new, report.updated, report.removed) == (1, 1, 0)


def test_another_card_with_a_common_answer_starts_afresh(store, write_file):
    add_notes(store, write_file("geo.md", DECK))
    report = add_notes(store, write_file("geo.md", DECK.replace("Is fire hot?", "Do fish swim?")))
    assert (report.new, report.removed) == (1, 1)


def test_an_anki_guid_survives_any_edit(store, write_file):
    add_notes(store, write_file("a.txt", "#guid column:1\ng\tone\ttwo"))
    expected_ids = list_card_ids(store)
    add_notes(store, write_file("b.txt", "#guid column:1\ng\tthree\tfour"))
    assert list_card_ids(store) == expected_ids * 2


@pytest.mark.parametrize("name", ["geo (1).md", "elsewhere/geo.md"])
def test_a_moved_and_edited_file_replaces_its_copy(store, write_file, name):
    add_notes(store, original := write_file("geo.md", DECK))
    expected_ids = list_card_ids(store)
    original.unlink()
    add_notes(store, write_file(name, DECK.replace("Lima", "LIMA")))
    assert (list_card_ids(store), len(list_user_pages(store))) == (expected_ids, 1)


def list_fronts(store, deck):
    return [card.front for card in list_user_cards(store) if card.deck == deck]


@pytest.mark.parametrize("removed_deck", ["course", "exam"])
def test_decks_share_cards_and_their_schedule(store, write_file, removed_deck):
    fronts = {"course": ["a", "b", "c"], "exam": ["a", "b", "d"]}
    for deck, names in fronts.items():
        add_notes(store, write_file(f"{deck}.txt", "".join(f"{n}\t{n * 2}\n" for n in names)))
    assert {deck: list_fronts(store, deck) for deck in fronts} == fronts
    quiz = QuizState(store, list_user_cards(store), QuizOptions())
    assert [card.front for card in quiz.queue.pending] == ["a", "b", "c", "d"]
    quiz.grade_card(4)
    assert remove_notes(store, removed_deck) == (0, 3)
    del fronts[removed_deck]
    assert {deck: list_fronts(store, deck) for deck in fronts} == fronts
    progress = compute_progress(store, list_user_cards(store))
    assert (progress.cards, progress.learned) == (3, 1)


@pytest.mark.parametrize("is_added_as_directory", [False, True])
def test_a_file_of_the_same_name_takes_no_card(store, write_file, tmp_path, is_added_as_directory):
    first = write_file("course/week1/cards.txt", "a\t1\nb\t2\nc\t3")
    second = write_file("course/week2/cards.txt", "a\t1\nb\t2\nd\t4")
    for path in [tmp_path / "course"] if is_added_as_directory else [first, second]:
        add_notes(store, path)
    assert [card.front for card in list_user_cards(store)] == ["a", "b", "c", "d"]
    remove_notes(store, str(first))
    assert [card.front for card in list_user_cards(store)] == ["a", "b", "d"]


@pytest.mark.parametrize("name", ["geo.md", "moved/atlas.md"])
def test_history_survives_an_edit_or_a_move_and_then_removal(store, write_file, name):
    add_notes(store, original := write_file("geo.md", DECK))
    expected_ids = [*list_card_ids(store), list_user_pages(store)[0].id]
    original.unlink()
    path = write_file(name, DECK.replace("Capital of Peru", "The capital of Peru"))
    add_notes(store, path)
    remove_notes(store, str(path))
    assert "Peru" not in str(store.read("SELECT * FROM removed_notes"))
    add_notes(store, path)
    assert [*list_card_ids(store), list_user_pages(store)[0].id] == expected_ids


def test_history_survives_an_edit_made_while_the_deck_is_removed(store, write_file):
    add_notes(store, write_file("geo.md", DECK))
    expected_ids = list_card_ids(store)
    remove_notes(store, "geo")
    add_notes(store, write_file("geo.md", DECK.replace("Capital", "Seat").replace("The N", "N")))
    assert list_card_ids(store) == expected_ids


def test_cards_with_one_front_need_a_linear_number_of_digests(monkeypatch):
    hashed_texts = []
    monkeypatch.setattr(
        matching, "compute_digest", lambda text: hashed_texts.append(text) or len(hashed_texts)
    )
    allocator = matching.IdAllocator()
    assert len({allocator.allocate_id("a/b") for _ in range(500)}) == 500
    assert len(hashed_texts) == 499


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gb18030", "什么是过拟合？\t模型记住了训练数据中的噪声\n年龄\t一个人的岁数"),
        ("cp1251", "Что такое переобучение?\tМодель запоминает шум\nВозраст\tЧисло лет"),
        ("cp932", "過学習とは何ですか\tモデルがノイズを覚えること\n年齢\t生まれてからの年数"),
    ],
)
def test_a_legacy_encoding_is_read_and_named(store, tmp_path, encoding, text):
    (tmp_path / "deck.txt").write_bytes(text.encode(encoding))
    report = add_notes(store, tmp_path / "deck.txt")
    assert "\n".join(f"{card.front}\t{card.back}" for card in report.cards) == text
    assert f"The encoding is {encoding}" in report.summary


def test_files_of_one_name_with_other_cards_are_both_kept(store, write_file):
    add_notes(store, write_file("a/notes.md", DECK))
    add_notes(store, write_file("b/notes.md", DECK.replace("::", "::In French: ")))
    assert (len(list_card_ids(store)), len(list_user_pages(store))) == (8, 2)


def test_a_vault_follows_its_files(store, write_file, tmp_path):
    write_file(
        "vault/a.md",
        "Do go and see [[Geo#Rivers|rivers]], [that](sub/geo.md), [[Nowhere]] and `[[x]]`.",
    )
    geo = write_file("vault/sub/geo.md", DECK)
    write_file("vault/.obsidian/x.md", "No::card")
    write_file("vault/a.png", "")
    write_file("vault/bad.md", "+++\ntitle = \n+++")
    add_notes(store, geo)
    expected_ids = list_card_ids(store)
    report = add_notes(store, tmp_path / "vault")
    first, second = list_user_pages(store)
    assert [link.address for link in find_links(first.body)] == [f"concept:{second.id}"] * 2
    assert first.body.endswith("Nowhere and `[[x]]`.")
    assert list_user_titles(store) == {"vault": {first.id: "a", second.id: "geo"}}
    assert "1 .png" in report.skipped[0] and report.skipped[1].startswith("bad.md")

    geo.write_text("+++\nbroken")
    add_notes(store, tmp_path / "vault")
    assert list_card_ids(store) == expected_ids
    geo.unlink()
    write_file("vault/renamed.md", DECK)
    shutil.move(tmp_path / "vault", tmp_path / "moved")
    add_notes(store, tmp_path / "moved")
    assert (list_card_ids(store), list(list_user_titles(store))) == (expected_ids, ["moved"])
    (tmp_path / "moved/renamed.md").unlink()
    assert add_notes(store, tmp_path / "moved").removed == 4


def test_a_handout_opens_as_it_would_be_added(store, write_file):
    file = write_file("week 3.md", HANDOUT)
    page = open_handout(file)
    assert (page.title, page.directory, list_user_pages(store)) == ("Week 3", file.parent, [])
    assert page.challenges[0].id == f"{page.id}/fit"
    assert page.challenges[0].stages == (Stage("train_accuracy == 1", ("max_depth",)),)
    assert [(card.back, card.lab) for card in page.cards] == [
        ("hours", page.lab),
        ("Three", page.lab),
    ]
    add_notes(store, file)
    assert get_user_page(store, page.id) == replace(page, path=None)


def test_unlinking_survives_adding_again(store, write_file):
    report = add_notes(store, write_file("week.md", HANDOUT))
    unlink_note(store, report.cards[0].id)
    unlink_note(store, report.pages[0].id)
    add_notes(store, write_file("week.md", HANDOUT.replace("hours", "sleep")))
    notes = list_user_cards(store) + list_user_pages(store)
    assert [bool(note.lab) for note in notes] == [False, True, False]
    relink_note(store, report.cards[0].id)
    assert list_user_cards(store)[0].lab
    with pytest.raises(UserError, match="None of your notes"):
        unlink_note(store, "entropy")


def test_notes_are_removed_by_id_deck_or_path(store, write_file):
    file = write_file("geo.md", DECK)
    add_notes(store, write_file("other.txt", "Gato\tCat"))
    first = add_notes(store, file)
    assert remove_notes(store, first.cards[0].id) == (0, 1)
    for name in ("GEO", str(file), first.pages[0].id):
        assert add_notes(store, file).cards == first.cards
        assert remove_notes(store, name) == (1, 4)
    with pytest.raises(UserError, match="Did you mean 'other'"):
        remove_notes(store, "othr")


def test_adding_fails_when_nothing_can_be_saved(home, write_file):
    home.write_text("a file in the way")
    with pytest.raises(UserError, match="Nothing is being saved"):
        add_notes(Store.open(), write_file("geo.md", DECK))
