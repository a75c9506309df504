"""Ask mode, through real key presses."""

import pytest
from support.app_driver import LARGE, SMALL, make_key_event, open_explorer

from mlscope.content.storage.store import Store
from mlscope.labs.core.questions import make_choice_question, make_number_question
from mlscope.labs.core.view import clear_run_cache
from mlscope.labs.tree.lab import TreeLab
from mlscope.study.results import get_answers_by_concept


@pytest.fixture
def set_question(monkeypatch):
    """Make the tree lab ask one known question at every step."""

    def patch_question(question):
        monkeypatch.setattr(TreeLab, "build_question", lambda lab, step: question)

    yield patch_question
    clear_run_cache()


@pytest.mark.parametrize("size", [SMALL, LARGE, (60, 24)])
async def test_the_arrow_asks_beside_the_scene_and_the_answer_takes_the_step(size):
    async with open_explorer("tree", size) as ui:
        question, caption = ui.view.question, ui.view.scene.caption
        await ui.press("a", "right")
        assert ui.view.step == 0 and "1 Tree" in ui.screen and caption[:30] in ui.words
        assert question.prompt[:40] in ui.read_pane("#question")
        await ui.press(str(question.choices.index(question.answer) + 1))
        assert ui.view.step == 1 and "✓ Correct" in ui.screen and "1 of 1 correct" in ui.screen
        assert get_answers_by_concept(Store.open()) == {question.concept: [True]}
        await ui.press("enter")
        assert ui.view.step == 1 and ui.view.question.prompt[:40] in ui.read_pane("#question")


async def test_a_wrong_choice_has_its_mistake_named(set_question):
    set_question(
        make_choice_question("Which [b]one?", "[i]right", "So.", {"wrong": "That is recall."})
    )
    async with open_explorer("tree") as ui:
        await ui.press("a", "right")
        assert "Which [b]one?" in ui.screen and "[i]right" in ui.screen
        await ui.press("9")
        await ui.click("wrong")
        assert "That is recall. The answer is: [i]right. So." in ui.read_pane("#question")
        assert list(get_answers_by_concept(Store.open()).values()) == [[False]]


@pytest.mark.parametrize(
    ("response", "heading"), [("0,25", "✓"), ("1/4", "✓"), ("25%", "✓"), ("-0.25", "✗")]
)
async def test_a_typed_number_is_checked(set_question, response, heading):
    set_question(make_number_question("How much?", 0.25, "A quarter."))
    async with open_explorer("tree") as ui:
        await ui.send(*map(make_key_event, ["a", "right", *response, "enter"]))
        assert ui.read_pane("#question").startswith(heading) and ui.view.step == 1


async def test_text_that_is_no_number_is_not_counted(set_question):
    set_question(make_number_question("How much?", 0.25, "A quarter."))
    async with open_explorer("tree") as ui:
        await ui.press("a", "right", "enter", *"qa", "enter")
        assert "'qa' is not a number" in ui.read_pane("#question") and ui.view.step == 0
        await ui.press("ctrl+u", "right")  # An empty field lets the arrow skip the question.
        assert ui.view.step == 1 and "Predict the next step" not in ui.screen
        assert get_answers_by_concept(Store.open()) == {}


async def test_what_would_give_the_answer_away_is_hidden_until_it_is_given(set_question):
    hidden = ("tree", "caption", "headline")
    set_question(make_number_question("How much?", 1, "One.", hidden_panels=hidden))
    async with open_explorer("tree:step=1") as ui:
        await ui.press("a", "right")
        assert "206.5" not in ui.screen and "accuracy 0." not in ui.screen.splitlines()[0]
        await ui.press("tab", "1")
        assert "206.5" not in ui.screen and ui.screen.count("Hidden until you answer") == 2
        await ui.press("b", "1", "enter")
        assert "206.5" in ui.screen and "Hidden" not in ui.screen


async def test_a_question_closes_when_the_state_that_it_was_about_changes():
    async with open_explorer("tree") as ui:
        await ui.press("a", "right", "tab", "2", "b")
        assert "Predict the next step" in ui.screen and ui.state.focus == "question"
        await ui.press("-")
        assert "Predict the next step" not in ui.screen
        await ui.press("right", "escape")
        assert "Predict the next step" not in ui.screen and ui.view.step == 0
        await ui.press("a", "right")
        assert ui.view.step == 1 and get_answers_by_concept(Store.open()) == {}


async def test_a_step_with_no_question_is_taken_at_once(set_question):
    set_question(None)
    async with open_explorer("tree:max_depth=1") as ui:
        await ui.press("a", "right")
        assert ui.view.step == 1 and "had no question" in ui.screen
        await ui.press("right")
        assert "This is the last step" in ui.screen
