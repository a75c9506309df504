import signal
import subprocess
import sys
from collections import Counter

import pytest

from mlscope.content.concepts.library import get_concept_topics, load_syllabus
from mlscope.content.errors import UserError
from mlscope.content.storage.store import Store
from mlscope.labs.core.address import Address
from mlscope.labs.core.view import open_view, validate_address
from mlscope.study import exam as exam_module
from mlscope.study import progress_panels, results
from mlscope.study.cards import list_all_cards
from mlscope.study.exam import Exam, draw_paper, start_topic_test
from mlscope.study.progress import compute_progress

KILLED_SCRIPT = """
import os, signal
from mlscope.content.storage.store import Store
from mlscope.study import exam, results
store = Store.open()
test = exam.start_topic_test(store, "Gradient descent")
test.submit_answer(0, test.paper.questions[0].question.answer_text)
results.record_answer(store, "entropy", "Which split wins?", "x1", False)
results.record_passed_exercise(store, "entropy")
os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def no_labs(monkeypatch):
    monkeypatch.setattr(exam_module, "_draw_lab_problem", lambda concept_ids, rng: None)


def get_mastery(store, topic):
    progress = compute_progress(store, list_all_cards(store))
    return next(each for each in progress.topics if each.topic == topic)


def test_a_seed_fixes_the_paper():
    paper = draw_paper(count=12, seed=5)
    assert paper == draw_paper(count=12, seed=5) != draw_paper(count=12, seed=6)
    assert len({item.topic for item in paper.questions}) >= 10
    assert {item.question.kind for item in paper.questions} == {"choice", "number"}


@pytest.mark.parametrize("topic", load_syllabus())
def test_every_topic_fills_a_paper_with_distinct_questions(no_labs, topic):
    questions = draw_paper(topic, seed=1).questions
    assert len({(item.question.prompt, item.question.answer) for item in questions}) == 20
    assert {item.topic for item in questions} == {topic}
    for item in questions:
        assert item.question.check_answer(item.question.answer_text).is_correct
        validate_address(Address.parse(item.lab))


def test_a_lab_supplies_questions_and_opens_on_their_answers():
    papers = (
        draw_paper(get_concept_topics()["k-nearest-neighbors"], 12, seed) for seed in range(20)
    )
    item = next(item for paper in papers for item in paper.questions if "seed=" in item.lab)
    address = Address.parse(item.lab)
    expected = open_view(address.replace_step(address.step - 1)).question
    assert item.question.prompt == f"({open_view(address).lab.title}) {expected.prompt}"
    assert item.question.answer == expected.answer
    assert expected.is_self_contained


def test_the_position_of_the_correct_choice_is_uniform(no_labs):
    questions = [
        item.question for seed in range(15) for item in draw_paper(None, 60, seed).questions
    ]
    positions = Counter(q.choices.index(q.answer) for q in questions if len(q.choices) == 4)
    assert all(0.15 < positions[index] / positions.total() < 0.35 for index in range(4))


def test_an_unknown_topic_is_refused():
    with pytest.raises(UserError, match="Did you mean 'Regression'"):
        draw_paper("regresion")


def test_an_answer_can_change_until_the_time_is_up(store, no_labs):
    now = [0]
    exam = Exam(store, draw_paper("Regression", 3, seed=1), minutes=1, clock=lambda: now[0])
    answers = [item.question.answer_text for item in exam.paper.questions]
    exam.submit_answer(0, "-999")
    exam.submit_answer(0, answers[0])
    exam.submit_answer(1, "-999")
    now[0] = 60
    exam.submit_answer(2, answers[2])
    assert exam.is_timed_out and exam.compute_topic_scores() == [("Regression", 1, 3)]
    progress = compute_progress(store, [])
    assert (progress.answers, progress.correct) == (2, 1)
    assert [(each.title, each.score, each.max_score) for each in progress.exams] == [
        ("Exam: Regression", 1, 3)
    ]


def test_a_topic_test_keeps_the_first_answer(store, no_labs):
    test = start_topic_test(store, "Regression")
    test.submit_answer(0, "-999")
    test.submit_answer(0, test.paper.questions[0].question.answer_text)
    assert test.compute_topic_scores() == [("Regression", 0, 5)]


def test_recent_checked_answers_count_toward_mastery(store):
    topic = get_concept_topics()["entropy"]
    item_count = get_mastery(store, topic).cards + 1
    for is_correct in (False, False, True, True):
        results.record_answer(store, "entropy", "?", "", is_correct)
    assert get_mastery(store, topic).mastery == pytest.approx(0.5 / item_count)
    assert compute_progress(store, []).weakest[0].misses == 2
    for _ in range(8):
        results.record_answer(store, "entropy", "?", "", True)
    mastery = get_mastery(store, topic)
    assert (mastery.mastery, mastery.correct, mastery.answers) == (1 / item_count, 10, 12)


@pytest.mark.skipif(sys.platform == "win32", reason="It has no SIGKILL.")
def test_answers_and_passes_survive_a_killed_process():
    assert subprocess.run([sys.executable, "-c", KILLED_SCRIPT]).returncode == -signal.SIGKILL
    progress = compute_progress(Store.open(), [])
    assert (progress.answers, progress.correct, progress.exercises) == (2, 1, ["entropy"])
    lines = progress_panels.build_practice_panel(progress, {}).lines
    assert lines[1].startswith("1 of 5  Test: Gradient descent") and lines[-1] == "✓ Entropy"
