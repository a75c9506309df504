"""The solution follows the lab's own run, and a mistake diverges from it at a known step."""

from copy import deepcopy

import numpy as np
import pytest
from support.exercise_helpers import FILENAME, build_answer
from support.lab_helpers import open_test_view
from support.rendering import assert_renders

from mlscope.content.exercises.library import load_exercise
from mlscope.labs.core.address import Address
from mlscope.labs.core.plots import Marker
from mlscope.labs.core.view import View, open_view
from mlscope.study.exercises.cases import build_mistake_source
from mlscope.study.exercises.execution import call_function, load_function
from mlscope.study.exercises.replays.comparison import compare_runs
from mlscope.study.exercises.replays.registry import REPLAYS
from mlscope.study.exercises.runner import FunctionRunner
from mlscope.tui.rendering.theme import Theme


def compare_source(exercise_id, source=None, address=None):
    exercise = load_exercise(exercise_id)
    function = load_function(source or exercise.solution, FILENAME, exercise.function_name)
    return compare_runs(
        exercise,
        lambda *arguments: call_function(function, deepcopy(arguments), FILENAME),
        Address.parse(address or REPLAYS[exercise_id].lab_id),
    )


def compare_mistake(exercise_id, old, new, address=None):
    solution = load_exercise(exercise_id).solution
    assert old in solution
    return compare_source(exercise_id, solution.replace(old, new), address)


def get_caption(comparison):
    return " ".join(getattr(line, "text", line) for line in comparison.caption)


def list_values(states, name):
    return [state[name] for state in states if name in state]


@pytest.mark.parametrize("exercise_id", REPLAYS)
def test_the_solution_never_diverges_and_a_mistake_is_reported(exercise_id):
    comparison = compare_source(exercise_id)
    assert comparison.runs.divergence_step is None and len(comparison.runs.real) > 2
    assert get_caption(comparison).startswith("✓")
    exercise = load_exercise(exercise_id)
    address = "knn:p=1" if exercise_id == "minkowski-distance" else None  # The mistake assumes p=2.
    source = build_mistake_source(exercise, exercise.mistakes[-1])
    comparison = compare_source(exercise_id, source, address)
    assert get_caption(comparison).startswith("✗")
    view = open_view(comparison.lab.address)
    scene = type(view.scene)("", {}, comparison.panels)
    assert_renders(View(view.lab, 0, scene, [], []), Theme(), (38, 14))


@pytest.mark.parametrize(
    ("exercise_id", "address", "name", "metric"),
    [
        ("descent-step", "descent:data=houses,rate=0.3", "cost", "cost"),
        ("descent-step", "descent:surface=valley", "cost", "cost"),
        ("momentum", "descent:optimizer=momentum,momentum=0.5", "cost", "cost"),
        ("adam", "descent:optimizer=adam", "cost", "cost"),
        ("mse-gradient", "descent:data=houses", "cost", "cost"),
        ("logistic-step", "descent:loss=log_loss", "cost", "cost"),
        ("confusion-counts", "threshold:data=cancer", "accuracy", "accuracy"),
        ("f1", "threshold", "F1", "f1"),
        ("adaboost-round", "boosting:n_estimators=8", "exp. loss", "train_loss"),
        ("gradient-boosting", "boosting:data=curve,n_estimators=8", "training MSE", "train_loss"),
        ("tree-predict", "tree", "accuracy", "test_accuracy"),
        ("kmeans-step", "kmeans:data=iris", "inertia", "inertia"),
    ],
)
def test_the_real_run_is_the_labs_own(exercise_id, address, name, metric):
    states = compare_source(exercise_id, address=address).runs.real
    assert len(states) == open_test_view(address).lab.last_step + 1
    for step in (1, len(states) // 2):
        metrics = open_view(Address.parse(address).replace_step(step)).scene.metrics
        assert states[step][name] == pytest.approx(metrics[metric])


def test_the_real_vote_is_the_forests():
    address = "bagging:n_estimators=9"
    error_rate = compare_source("bagged-vote", address=address).runs.real[-1]["error rate"]
    assert 1 - error_rate == pytest.approx(open_test_view(address).scene.metrics["test_accuracy"])


@pytest.mark.parametrize(
    ("exercise_id", "address"),
    [
        ("entropy", "tree:criterion=entropy"),
        ("gini", "tree:data=iris"),
        ("best-split", "tree:data=iris"),
        ("variance-reduction", "tree:data=curve,max_depth=3"),
    ],
)
def test_the_real_tree_is_the_labs_own(exercise_id, address):
    splits = compare_source(exercise_id, address=address).runs.real[-1].values()
    tree = open_test_view(address).lab.result.grown
    assert list(splits) == [(tree.feature[i], tree.threshold[i]) for i in tree.split_nodes]


def test_a_wrong_sign_increases_the_cost():
    comparison = compare_mistake("descent-step", "weights - step", "weights + step")
    assert comparison.runs.divergence_step == 1
    assert (np.diff(list_values(comparison.runs.learner, "cost")) > 0).all()
    assert (np.diff(list_values(comparison.runs.real, "cost")) < 0).all()
    (marker,) = (layer for layer in comparison.panels[0].layers if isinstance(layer, Marker))
    assert marker.x == 1


def test_momentum_without_its_velocity_diverges_at_the_second_step():
    assert compare_mistake("momentum", "momentum * velocity", "0").runs.divergence_step == 2


def test_a_mistake_above_one_threshold_diverges_there():
    comparison = compare_mistake("confusion-counts", ">= threshold", ">= min(threshold, 0.3)")
    assert comparison.runs.divergence_step == 31


def test_a_vote_of_the_first_three_trees_is_right_until_the_fifth():
    comparison = compare_mistake("bagged-vote", "in trees]", "in trees[:3]]")
    assert "First wrong result, at step 5" in get_caption(comparison)  # Four trees can only tie.


def test_a_wrong_impurity_grows_another_tree():
    comparison = compare_mistake("gini", "1 - np.sum(p**2)", "np.sum(p**2)")
    assert comparison.runs.divergence_step == 1
    learner_root, real_root = (panel.nodes[1].edge for panel in comparison.panels)
    assert learner_root != real_root == "≤ 206.5"


def test_the_natural_log_is_wrong_but_grows_the_same_tree():
    comparison = compare_mistake("entropy", "np.log2", "np.log")
    assert comparison.runs.divergence_step is None
    assert "wrong, although this run comes out the same" in get_caption(comparison)


def test_another_of_two_tied_splits_does_not_diverge():
    last_tie = "min(candidates, key=lambda c: (round(c[0], 9), -c[1]))"
    comparison = compare_mistake("best-split", "min(candidates)", last_tie, "tree:data=iris")
    assert get_caption(comparison).startswith("✓")


@pytest.mark.parametrize("exercise_id", REPLAYS)
@pytest.mark.parametrize("body", ["return None", "return (99, -1)", "return 1 / 0"])
def test_an_unusable_result_is_explained(exercise_id, body):
    assert get_caption(compare_source(exercise_id, build_answer(exercise_id, body))).startswith("✗")


@pytest.mark.parametrize("table", ["iris", "four"])  # Three classes; a first stump with no error.
def test_unsuitable_data_is_replaced_by_a_named_table(table):
    comparison = compare_source("adaboost-round", address=f"boosting:data={table}")
    assert "does not suit this exercise, so it ran on circles" in get_caption(comparison)


def test_another_labs_table_is_used_and_an_exception_names_its_line():
    exercise = load_exercise("gini")
    source = build_answer("gini", "return 1 / 0")
    with FunctionRunner(source, "gini.py", exercise.function_name) as runner:
        comparison = compare_runs(exercise, runner.call, Address.parse("knn:data=wine"))
    assert comparison.lab.subject.startswith("wine")
    assert "stops at step 1. ZeroDivisionError: division by zero (gini.py, line" in get_caption(
        comparison
    )
