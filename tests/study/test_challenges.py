import pytest

from mlscope.content.concepts.page import Challenge, Page, Stage
from mlscope.content.storage.store import Store
from mlscope.labs.core.address import Address
from mlscope.study.challenges import start_attempt, submit_attempt
from mlscope.study.progress import compute_progress

PAGE = Page("page", "Page", "", "")


def make_attempt(start, *stages):
    return start_attempt(Challenge("page/goal", "The goal", start, stages), PAGE)


def test_wrong_submissions_get_feedback_and_are_counted(store):
    attempt = make_attempt("tree:max_depth=1", Stage("train_accuracy > 0.98", ("max_depth",)))
    attempt = submit_attempt(store, attempt, Address.parse("tree:max_depth=1,step=1"))
    assert attempt.feedback.startswith("Not yet: the goal is not met with train accuracy = 0.")
    assert (attempt.wrong_count, compute_progress(store, []).solved) == (1, {})
    attempt = submit_attempt(store, attempt, Address.parse("tree:step=last"))
    progress = compute_progress(Store.open(), [])
    assert attempt.is_solved and progress.solved == {"page/goal": "tree:step=last"}
    assert progress.wrong_submissions == {"page/goal": 1}


def test_feedback_does_not_reveal_the_step():
    attempt = make_attempt("tree:step=0", Stage("step == 3"))
    feedback = attempt.judge_address(Address.parse("tree:step=1")).feedback
    assert feedback == "Not yet: the goal is not met with step = 1."


@pytest.mark.parametrize(
    ("raw_address", "feedback"),
    [
        ("tree:max_depth=9,step=3", "Solved."),
        ("tree:max_depth=9,seed=0,step=3", "Solved."),
        ("tree:max_depth=9,row=2,panel=rules,step=3", "Solved."),
        ("tree:max_depth=9,seed=1,step=3", "You changed seed,"),
        ("tree:max_depth=9,holdout=0,step=3", "You changed holdout,"),
        ("tree:data=iris,step=3", "You changed data,"),
        ("tree:data=absent.csv,step=3", "You changed data,"),
        ("bagging:step=3", "You changed the lab,"),
    ],
)
def test_only_the_allowed_settings_may_change(raw_address, feedback):
    attempt = make_attempt("tree:max_depth=1", Stage("step == 3", ("max_depth",)))
    assert attempt.judge_address(Address.parse(raw_address)).feedback.startswith(feedback)


def test_a_view_setting_that_decides_the_check_must_be_allowed():
    start, stage = "tree:data=picnic,method=id3,step=1", Stage("gain < 0.05")
    outcome = make_attempt(start, stage).judge_address(Address.parse(f"{start},candidate=day"))
    assert outcome.feedback.startswith("You changed candidate,")


def test_stages_are_submitted_in_order(store):
    attempt = make_attempt("tree:step=0", Stage("step == 2"), Stage("step == 1"))
    for step, expected_index in ((1, 0), (2, 1), (2, 1), (1, 2)):
        assert not compute_progress(store, []).solved
        attempt = submit_attempt(store, attempt, Address("tree", step=step))
        assert attempt.stage_index == expected_index
    assert compute_progress(store, []).wrong_submissions == {"page/goal": 2}


def test_feedback_names_a_metric_in_words_and_a_setting_as_it_is_listed():
    attempt = make_attempt("tree:data=curve,max_depth=1", Stage("test_r2 > max_depth"))
    feedback = attempt.judge_address(attempt.base).feedback
    assert "test R² = 0." in feedback and "max_depth = 1" in feedback
