"""The quiz and the progress screen, through real key presses."""

import time

import pytest
from support.app_driver import LARGE, SMALL, drive_app, open_explorer

from mlscope.content.concepts.library import load_page
from mlscope.content.concepts.study_path import get_study_order
from mlscope.content.errors import UserError
from mlscope.content.notes import repository
from mlscope.content.notes.importer import add_notes
from mlscope.content.storage.store import Store
from mlscope.study import scheduling
from mlscope.study.cards import list_all_cards
from mlscope.study.marks import get_browser_marks
from mlscope.study.quiz import QuizOptions
from mlscope.tui.cli.quiz import build_quiz_app
from mlscope.tui.rendering.theme import Theme

HANDOUT = """+++
title = "Week 3"
lab = "tree:data=marks.csv,target=passed"

[[challenges]]
id = "fit"
goal = "Classify every row."
start = "tree:data=marks.csv,target=passed,max_depth=1,step=last"
check = "train_accuracy == 1"
change = ["max_depth"]
+++
Try [one split](tree:data=marks.csv,target=passed,max_depth=1,step=1).

What has no children?::A leaf
"""


def open_quiz(size=SMALL, theme=Theme(), **options):  # noqa: B008
    return drive_app(build_quiz_app(theme, QuizOptions(**options)), size)


@pytest.fixture
def add_deck(tmp_path):
    def add(text):
        (path := tmp_path / "mine.txt").write_text(text, encoding="utf-8")
        return add_notes(Store.open(), path, format="quizlet").cards

    return add


def get_card(ui):
    return ui.app.screen.quiz.card


def list_saved_grades():
    return Store.open().read("SELECT card, grade FROM reviews ORDER BY id")


async def test_a_card_is_revealed_graded_saved_and_undone(add_deck):
    (card, _) = add_deck("Capital of Peru\tLima\nCapital of Chad\tN'Djamena\n")
    async with open_quiz(deck="MINE") as ui:
        assert "Capital of Peru" in ui.screen and "Lima" not in ui.screen
        await ui.press("3")
        assert list_saved_grades() == [] and "Press space" in ui.screen
        await ui.press("space")
        assert "Lima" in ui.screen and "3 Good 2 days" in ui.words
        await ui.press("3")
        assert list_saved_grades() == [(card.id, 3)] and "Good: due in 2 days" in ui.screen
        await ui.press("u")
        assert list_saved_grades() == [] and "Lima" in ui.screen
        await ui.press("1", "space", "4", "space", "3")
        assert "2 cards studied, 1 with no miss" in ui.screen and "· Capital of Peru" in ui.screen
        await ui.press("q")
    assert ui.app.return_code == 0
    async with open_quiz(deck="mine") as ui:
        assert "Nothing is due" in ui.screen and "due tomorrow" in ui.screen
        await ui.press("c", "space", "1", "space", "3", "space", "3")
        assert "schedule is unchanged" in ui.screen and len(list_saved_grades()) == 3


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_a_missed_card_leads_to_its_lab_and_back(size):
    first, second, *_ = load_page("entropy").cards
    async with open_explorer("entropy", size) as ui:
        await ui.press("t")
        assert get_card(ui) == first
        await ui.press("space", "3", "space")
        revealed = ui.screen
        await ui.press("l")
        assert ui.page.title == "Entropy" and "t back to quiz" in ui.screen
        assert str(ui.view.address) == second.lab
        await ui.press("right", "t")
        assert ui.screen == revealed
        await ui.press("1", "l")
        assert str(ui.view.address) == second.lab
        await ui.press("t", "q")
        assert ui.state.browser.marks["entropy"] == "due" and not ui.state.paused_quiz


async def open_calculation(ui):
    """Skip to the first calculation card, and return its question."""
    quiz = ui.app.screen.quiz
    while not quiz.question:
        quiz.grade_card(4)
    await ui.press("u", "4")
    return quiz.question


async def test_a_typed_answer_is_checked_and_suggests_the_grade():
    async with drive_app(build_quiz_app(Theme(), QuizOptions("Decision trees"))) as ui:
        question = await open_calculation(ui)
        await ui.press("/", "enter")
        assert "is not a number" in ui.screen
        await ui.press("backspace", *question.answer_text, "enter")
        assert "✓ Correct" in ui.screen and "Suggested: Good" in ui.screen
        await ui.press("enter")
        assert "Good: due in 2 days" in ui.screen
        await ui.press("u")
        assert f"✓ Correct: {question.answer_text}" in ui.screen
        await ui.press("3")
        question = await open_calculation(ui)
        await ui.press(*"-77", "space")
        assert "✗ You answered: -77" in ui.screen and "Suggested: Again" in ui.screen
        await ui.press("4")
        await open_calculation(ui)
        await ui.press("space")
        assert "1 Again" in ui.screen and "Suggested" not in ui.screen


async def test_a_calculation_keeps_its_numbers_until_it_comes_round_again():
    async with open_explorer("precision") as ui:
        await ui.press("t", *["space", "3"] * len(load_page("precision").cards), "space")
        first_card = get_card(ui)
        await ui.press("l")
        assert str(ui.view.address).startswith(first_card.lab)
        await ui.press("t", "1", "u")
        assert get_card(ui) == first_card and "TP / (TP + FP)" in ui.screen
        await ui.press("1", *["space", "3"] * 5)
        assert get_card(ui).id == first_card.id and get_card(ui).front != first_card.front


async def test_the_options_choose_a_topic_a_cram_and_a_limit_that_is_remembered():
    async with open_quiz() as ui:
        await ui.press(*"olimit", "enter", "1", "enter", *"oensem", "enter")
        assert get_card(ui).deck == "Ensembles" and "1 to go" in ui.screen
        await ui.press("space", "3")
        assert "The limit of 1 a day holds back" in ui.screen
        await ui.press("n")
        assert "10 to go" in ui.screen
        await ui.press("o", "enter")
        assert "Cram · Ensembles" in ui.screen
    async with open_quiz() as ui:
        assert "Nothing is due" in ui.screen
    async with open_quiz(new_per_day=3, core=True) as ui:
        assert "2 to go" in ui.screen and get_card(ui).concept == get_study_order(core=True)[0]


def test_an_unknown_topic_is_refused_before_the_screen_opens(add_deck):
    add_deck("a\tb\n")
    with pytest.raises(UserError, match="Did you mean 'Ensembles'"):
        build_quiz_app(Theme(), QuizOptions(deck="ensemble"))
    with pytest.raises(UserError, match="No card of mine is on the core path"):
        build_quiz_app(Theme(), QuizOptions(deck="mine", core=True))


@pytest.mark.parametrize(("size", "theme"), [((40, 14), Theme(0, True)), (SMALL, Theme())])
async def test_a_users_card_is_plain_text_and_scrolls(add_deck, size, theme):
    add_deck(f"[b]*x*[/b] `y` \x1b[31m 漢字\t{'word ' * 400}THE END\n")
    async with open_quiz(size, theme, deck="mine") as ui:
        assert "[b]*x*[/b] `y`" in ui.screen and "\x1b" not in ui.screen
        await ui.press("space")
        assert "END" not in ui.screen
        await ui.press(*["pagedown"] * 8)
        assert "END" in ui.screen
        for key in ("?", "q", "3", "m", "tab", "tab", "tab", "q", "o"):
            await ui.press(key)
            assert set(map(len, ui.app.frame)) == {size[0]}
            assert ui.screen.isascii() or not theme.is_ascii


async def test_a_users_card_opens_its_concept_and_can_be_unlinked(add_deck):
    add_deck("What is entropy?\tHow mixed the classes of a node are\n")
    async with open_quiz(deck="mine") as ui:
        await ui.press("space", "l")
        assert (ui.view.address.lab, ui.page.id) == ("tree", "entropy")
        await ui.press("t", "x", "l")
        assert "no lab" in ui.screen and repository.list_user_cards(Store.open())[0].lab is None
        await ui.press("x")
        assert repository.list_user_cards(Store.open())[0].lab and "x unlink" in ui.screen


async def test_the_mouse_reveals_and_grades():
    async with open_quiz() as ui:
        await ui.click("shows the answer")
        await ui.click("Easy")
        assert [grade for _, grade in list_saved_grades()] == [4]


async def test_a_damaged_store_is_named_on_both_screens(home):
    home.mkdir()
    (home / "study.sqlite").write_text("This is not a database.")
    async with open_quiz() as ui:
        await ui.press("space", "3")
        assert "Nothing is being saved" in ui.screen and "1 answered" in ui.screen
        await ui.press("m")
        assert "Nothing is being saved" in ui.screen and "1 of" in ui.screen


async def test_a_handout_has_links_a_table_a_challenge_and_cards_without_being_added(tmp_path):
    (tmp_path / "marks.csv").write_text("hours,passed\n1,no\n2,no\n3,yes\n4,yes\n5,no\n")
    (tmp_path / "week3.md").write_text(HANDOUT)
    async with open_explorer(str(tmp_path / "week3.md"), LARGE) as ui:
        await ui.press("down", "enter")
        assert ui.view.step == 1 and "marks.csv" in ui.screen
        await ui.press("c", "enter", "+", "G", "u")
        assert "Solved at tree:data=marks.csv," in ui.read_pane("#page")
        await ui.press("t")
        assert "What has no children?" in ui.screen and "1 to go" in ui.screen
        await ui.press("space", "l")
        assert ui.page.title == "Week 3" and "marks.csv" in ui.screen
        await ui.press("m")
        assert "✓ Classify every row." in ui.screen
    assert repository.list_user_cards(Store.open()) == []


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_progress_opens_the_weakest_page_and_quizzes_a_topic(size):
    store = Store.open()
    scheduling.record_review(
        store, scheduling.schedule_review(load_page("lasso").cards[0].id, None, 1, time.time())
    )
    async with open_explorer("tree", size) as ui:
        await ui.press("m")
        assert "1 due" in ui.screen and "1 of 1" in ui.screen and "today 1" in ui.words
        await ui.press("enter")
        assert ui.page.id == "lasso" and ui.view.address.lab == "regularization"
        await ui.press("m", "up", "enter")
        assert get_card(ui).deck == "Recommenders"


def test_marks_count_calculations_and_the_users_decks(add_deck):
    store, user_cards = Store.open(), add_deck("a\tb\nc\td\n")
    *page_cards, calculation = [card for card in list_all_cards(store) if card.concept == "entropy"]

    def review_cards(cards, grade):
        for card in cards:
            scheduling.record_review(
                store, scheduling.schedule_review(card.id, None, grade, time.time())
            )
        return get_browser_marks(store)

    assert review_cards([*page_cards, user_cards[0]], 3) == {}
    assert review_cards([calculation], 3) == {"entropy": "learned"}
    assert review_cards(user_cards[1:], 1)["deck/mine"] == "due"


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_back_from_a_missed_cards_lab_returns_to_the_quiz(size):
    async with open_explorer(size=size) as ui:
        await ui.press("t", "space", "1")
        pending_card = get_card(ui)
        await ui.press("l", "right", "b")
        assert get_card(ui) == pending_card
        await ui.press("l", "n", "b")  # Another page has been opened since.
        assert len(ui.app.screen_stack) == 1 and ui.state.focus == "concepts"
