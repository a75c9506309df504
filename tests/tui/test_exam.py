"""Exams and topic tests, on paper and through real key presses."""

import json

import pytest
from click.testing import CliRunner
from support.app_driver import LARGE, SMALL, drive_app, open_explorer

from mlscope.content.concepts.library import load_syllabus
from mlscope.content.storage.store import Store
from mlscope.study.exam import draw_paper
from mlscope.study.results import get_exam_scores
from mlscope.tui.cli.exam import build_exam_app
from mlscope.tui.cli.root import mlscope
from mlscope.tui.rendering.theme import Theme


def run_command(line):
    return CliRunner().invoke(mlscope, f"exam {line}", catch_exceptions=False)


async def enter_answer(ui, is_correct=True):
    screen = ui.app.screen
    question = screen.exam.paper.questions[screen.index].question
    if question.choices:
        index = (question.choices.index(question.answer) + (not is_correct)) % len(question.choices)
        await ui.press(str(index + 1))
    else:
        await ui.press(*(question.answer_text if is_correct else "-999"), "enter")


def test_the_printed_paper_and_its_key_match_the_json():
    options = "--topic 'decision trees' --count 6 --seed 4"
    questions = json.loads(run_command(f"{options} --format json").stdout)
    assert [list(question) for question in questions] == 6 * [
        ["id", "concept", "prompt", "kind", "choices", "answer", "tolerance"]
    ]
    paper, key = (
        " ".join(run_command(f"{options} {flag}").stdout.split())
        for flag in ("--format text", "--answers")
    )
    assert "Answer:" not in paper and key.count("Answer:") == 6
    for question in questions:
        assert " ".join(question["prompt"].split()) in paper
        if question["choices"]:
            choice = (
                f"{'ABCDE'[question['choices'].index(question['answer'])]}) {question['answer']}"
            )
            assert choice in paper and f"Answer: {choice}" in key


def test_a_paper_with_a_random_seed_says_how_to_print_its_key():
    result = run_command("--count 2")
    seed = result.stdout.split("\n")[0].rpartition(" ")[2]
    assert f"mlscope exam --count 2 --seed {seed} --answers" in result.stderr


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_an_exam_ends_with_a_score_and_a_miss_opens_its_lab(size):
    paper = draw_paper("Judging a classifier", 3, seed=2)
    async with drive_app(build_exam_app(Theme(), paper, 5), size) as ui:
        assert "1 of 3 · 5 min left" in ui.screen
        await enter_answer(ui)
        await enter_answer(ui, is_correct=False)
        assert "✓" not in ui.screen and "✗" not in ui.screen
        await ui.press("escape")
        assert "1 question unanswered" in ui.screen
        await ui.press("escape")
        assert "1 of 3 correct" in ui.screen and "1/3 Judging a classifier" in ui.screen
        assert "✗ You answered" in ui.screen
        await ui.press("tab", "enter")
        assert ui.page.id == paper.questions[2].question.concept
        assert ui.view.address.lab == paper.questions[2].lab.partition(":")[0]
        await ui.press("b")
        assert "✗ Not answered" in ui.screen
    assert [(each.score, each.max_score) for each in get_exam_scores(Store.open())] == [(1, 3)]


async def test_a_typed_number_is_kept_and_the_clock_ends_the_exam():
    paper = draw_paper("Regression", 10, seed=2)
    index = next(n for n, item in enumerate(paper.questions) if item.question.kind == "number")
    async with drive_app(build_exam_app(Theme(), paper, 5)) as ui:
        await ui.press(*["tab"] * index, *paper.questions[index].question.answer_text, "tab")
        ui.app.screen.exam.clock = lambda: float("inf")
        await ui.wait_for_text("Time is up. 1 of 10 correct")


async def test_n_gives_a_test_at_the_end_of_a_topic_and_then_goes_on():
    first, second = map(list, list(load_syllabus().values())[:2])
    async with open_explorer(f"concept:{first[-1]}") as ui:
        await ui.press("n")
        for is_correct in (False, True, True, True, True):
            await enter_answer(ui, is_correct)
            assert ("✓ Correct" if is_correct else "✗ You answered") in ui.screen
            await ui.press("enter")
        assert "4 of 5 correct" in ui.screen and "n next topic" in ui.screen
        await ui.press("n")
        assert ui.page.id == second[0]
        await ui.press("x", "enter")
        assert "4 of 5 correct" in ui.screen


async def test_a_topic_test_can_be_skipped():
    first, second = map(list, list(load_syllabus().values())[:2])
    async with open_explorer(f"concept:{first[-1]}") as ui:
        await ui.press("n", "escape", "n")
        assert ui.page.id == second[0] and not get_exam_scores(Store.open())
