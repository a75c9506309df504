import math
import re
from collections import Counter

import numpy as np
import pytest
from pytest import approx
from scipy.stats import entropy
from sklearn.metrics import accuracy_score, r2_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support.lab_helpers import assert_script_matches, get_panel, open_test_view, write_table

from mlscope.content.errors import UserError


def open_tree(directory, text, settings=""):
    return open_test_view(f"tree:{write_table(directory, text)},target=y,{settings}")


def get_lines(view, title):
    return [getattr(line, "text", line) for line in get_panel(view, title).lines]


def compute_gini(y):
    return 1 - sum((count / len(y)) ** 2 for count in Counter(y.tolist()).values())


def test_a_row_on_the_threshold_goes_left_everywhere(tmp_path):
    # Some seed holds out the middle row, so that the cut falls exactly on it.
    text = "x,y\n4,0\n5,1\n4.5,0\n"
    runs = (open_tree(tmp_path, text, f"holdout=0.3,row=3,seed={seed}") for seed in range(20))
    view = next(run for run in runs if run.lab.data.test.tolist() == [2])
    assert view.scene.metrics["test_accuracy"] == 1
    assert get_lines(view, "Why")[1:3] == ["1. x is 4.5, so x ≤ 4.5", "predicts y = 0 (1:0)"]
    assert get_lines(view, "Why")[-2:] == ["Its values in the table:", "x: 4.5"]
    assert get_panel(view, "Tree").path == [0, 1]
    points = get_panel(view, "Predictions").layers[1]
    assert points.region[points.x == 4.5].tolist() == [0]


@pytest.mark.parametrize(
    ("low", "high", "cut"), [(0.001, 0.002, "0.0015"), (1000.0001, 1000.0002, "1000.0001")]
)
def test_a_threshold_prints_with_the_digits_that_it_needs(tmp_path, low, high, cut):
    view = open_tree(tmp_path, f"x,y\n{low},a\n{high},b\n")
    printed = get_lines(view, "Rules")[0].removeprefix("IF x ≤ ")
    assert printed.startswith(cut) and low <= float(printed) < high
    assert view.scene.caption.startswith(f"x ≤ {printed} ")


def test_a_tie_between_features_is_named(tmp_path):
    caption = open_tree(tmp_path, "a,b,y\n0,0,no\n1,1,yes\n").scene.caption
    assert caption.startswith("a ≤ 0.5") and "tie with b ≤ 0.5" in caption


def test_ties_between_cuts_and_classes_are_named(tmp_path):
    caption = open_tree(tmp_path, "x,y\n1,a\n2,b\n3,b\n4,a\n", "step=1").scene.caption
    assert caption.startswith("x ≤ 1.5") and "tie with x ≤ 3.5" in caption
    assert (
        "0, the first of the tied classes" in open_test_view("tree:data=xor4,step=0").scene.caption
    )


def test_a_split_whose_leaves_agree_is_kept_and_explained(tmp_path):
    view = open_tree(tmp_path, "x,y\n" + "0,a\n" * 4 + "1,a\n1,a\n1,b\n")
    assert view.scene.metrics["gain"] == approx(12 / 49 - 3 / 7 * 4 / 9)
    assert "= 0.054" in view.scene.caption and "the same class" in view.scene.caption
    assert get_lines(view, "Rules")[1::2] == ["THEN a (4:0)", "THEN a (2:1)"]


@pytest.mark.parametrize(
    "address", ["data=moons,ccp_alpha=0.02", "data=curve,rows=60,ccp_alpha=0.01", "method=id3"]
)
def test_the_scores_of_each_step_are_those_of_its_tree(address):
    lab = open_test_view(f"tree:{address}").lab
    data = lab.data
    for step in range(lab.last_step + 1):
        tree = lab.result.get_tree(step)
        for rows, scores in (
            (data.train, lab.result.train_scores),
            (data.test, lab.result.test_scores),
        ):
            X, y = data.X[rows], data.y[rows]
            value = tree.value[tree.apply(X)]
            score = accuracy_score(y, value.argmax(1)) if data.classes else r2_score(y, value)
            assert scores[step] == approx(score, abs=1e-9)


def test_best_first_steps_match_scikit_learn():
    for step in range(1, 8):
        view = open_test_view(f"tree:data=curve,max_leaf_nodes=8,step={step}")
        data = view.lab.data
        expected = DecisionTreeRegressor(max_leaf_nodes=step + 1).fit(data.X_train, data.y_train)
        assert view.scene.metrics["test_r2"] == approx(expected.score(data.X_test, data.y_test))


def test_pruning_steps_follow_scikit_learns_path():
    lab = open_test_view("tree:data=curve,rows=40,ccp_alpha=1").lab
    X, y = lab.data.X_train, lab.data.y_train
    path = DecisionTreeRegressor().cost_complexity_pruning_path(X, y)
    assert lab.last_step - lab.result.split_count == len(path.ccp_alphas) - 1
    for step, alpha, impurity in zip(
        range(lab.result.split_count, lab.last_step + 1), *path.values(), strict=True
    ):
        scene = lab.build_scene(step)
        assert scene.metrics["train_r2"] == approx(1 - impurity / y.var())
        if alpha:
            printed = re.search(r"= (\S+), at most", scene.caption)[1]
            assert float(printed) == approx(alpha, rel=0.01)


@pytest.mark.parametrize("address", ["data=penguins,max_depth=4", "data=picnic", "data=moons"])
def test_the_printed_rules_route_each_row_as_the_model_does(address):
    view = open_test_view(f"tree:{address},holdout=0,max_leaf_nodes=20")
    data, lines = view.lab.data, get_lines(view, "Rules")

    def satisfies_condition(row, test):
        name, sign, value = test.split(" ", 2)
        column = [variable.name for variable in data.variables].index(name)
        if sign in "=≠":
            return (data.format_cell(row, column) == value) == (sign == "=")
        return (data.X[row, data.feature_names.index(name)] <= float(value)) == (sign == "≤")

    for row, predicted in enumerate(view.lab.result.model.predict(data.X)):
        (then,) = [
            then
            for tests, then in zip(lines[::2], lines[1::2], strict=True)
            if all(
                satisfies_condition(row, test) for test in tests.removeprefix("IF ").split(" AND ")
            )
        ]
        assert then.startswith(f"THEN {data.classes[predicted]} (")


def test_a_rule_drops_tests_that_later_ones_imply(tmp_path):
    view = open_tree(tmp_path, "c,y\n" + "p,a\n" * 3 + "q,b\n" * 2 + "r,c\ns,c\n")
    assert "IF c = q" in get_lines(view, "Rules")


def test_any_candidate_split_is_worked():
    data = open_test_view("tree").lab.data
    is_in_node = data.X_train[:, 0] <= 206.5
    for node, rows in (0, slice(None)), (1, is_in_node):
        X, y = data.X_train[rows], data.y_train[rows]
        for feature, cut in (0, 190), (1, 38.2), (1, 45):
            view = open_test_view(
                f"tree:node={node},candidate={data.feature_names[feature]},cut={cut}"
            )
            left = X[:, feature] <= cut
            gain = (
                compute_gini(y)
                - left.mean() * compute_gini(y[left])
                - (~left).mean() * compute_gini(y[~left])
            )
            assert view.scene.metrics["gain"] == approx(gain)
            assert f"into {left.sum()} and {(~left).sum()}." in view.scene.caption


@pytest.mark.parametrize(
    ("address", "phrase"),
    [
        ("candidate=flipper,cut=999,step=1", "on one side"),
        ("candidate=bill_length,cut=33,min_samples_leaf=20,step=1", "= 20 forbids it"),
        ("data=wine,max_features=1,candidate=proline,step=1", "best of the features drawn"),
        ("data=wine,max_features=1,step=1", "max_features left it out"),
        ("data=four,node=1,cut=1.5", "it is pure"),
        ("max_depth=2,node=3", "max_depth = 2"),
        ("max_leaf_nodes=3,node=2", "max_leaf_nodes = 3"),
        ("min_samples_split=100,node=2", "min_samples_split = 100"),
        ("min_samples_leaf=50,node=2", "min_samples_leaf = 50"),
        ("min_impurity_decrease=0.05,node=2", "96/258 × 0.01978 = 0.00736"),
        ("ccp_alpha=0.05,node=2", "ccp_alpha = 0.05"),
        ("data=curve,step=0", "Σ(y − (-0.130))²"),
    ],
)
def test_the_caption_gives_the_reason(address, phrase):
    assert phrase in open_test_view(f"tree:{address}").scene.caption


def test_candidate_splits_are_each_features_best_stump():
    view = open_test_view("tree:data=iris,step=1")
    X, y = view.lab.data.X_train, view.lab.data.y_train
    stumps = [DecisionTreeClassifier(max_depth=1).fit(x[:, None], y).tree_ for x in X.T]
    gains = [t.impurity[0] - t.impurity[1:] @ t.n_node_samples[1:] / len(y) for t in stumps]
    assert [bar.value for bar in get_panel(view, "Candidate splits").bars] == approx(
        sorted(gains)[::-1]
    )


def test_id3_gains_by_hand():
    view = open_test_view("tree:data=picnic,method=id3,step=1")
    yes_and_no = {
        "sky": [(4, 1), (3, 2), (0, 4)],
        "ground": [(5, 3), (2, 4)],
        "wasps": [(5, 3), (2, 4)],
        "day": [(4, 4), (3, 3)],
    }
    gains = {
        name: 1 - sum(sum(branch) / 14 * entropy(branch, base=2) for branch in branches)
        for name, branches in yes_and_no.items()
    }
    assert {bar.label: bar.value for bar in get_panel(view, "Candidate splits").bars} == approx(
        gains
    )
    assert view.scene.caption.startswith("sky splits 14 rows into 5, 5 and 4.")
    assert math.isnan(view.scene.metrics["test_accuracy"])


def test_importances_match_scikit_learn():
    view = open_test_view("tree:data=houses,max_depth=3")
    data = view.lab.data
    expected = DecisionTreeRegressor(max_depth=3).fit(data.X_train, data.y_train)
    shares = {bar.label: bar.value for bar in get_panel(view, "Importance").bars}
    assert np.array([shares[name] for name in data.feature_names]) == approx(
        expected.feature_importances_
    )


def test_id3_rejects_a_continuous_target():
    with pytest.raises(UserError, match="Use cart"):
        open_test_view("tree:data=curve,method=id3")


@pytest.mark.parametrize(
    ("address", "exact"),
    [("max_depth=2", True), ("data=curve,ccp_alpha=0.01", True), ("data=moons", False)],
)
def test_the_script_agrees(address, exact, tmp_path, capsys):
    assert_script_matches(f"tree:{address}", tmp_path, capsys, exact)


def test_an_explanation_merges_a_features_conditions_into_a_range():
    lines = get_lines(open_test_view("tree:data=curve,row=1"), "Why")
    assert re.fullmatch(r"1\. x is \S+, so \S+ < x ≤ \S+", lines[1]) and lines[2].startswith(
        "predicts"
    )


def test_a_large_table_opens_at_a_readable_depth():
    assert open_test_view("tree:data=curve,rows=5000").step == 15
    assert open_test_view("tree:data=curve,rows=5000,max_depth=none").step > 3_000


@pytest.mark.parametrize("name", ["rivals", "Candidate%20splits", "candidate-splits"])
def test_a_panel_is_found_by_its_id_or_its_title(name):
    view = open_test_view(f"tree:panel={name}")
    assert view.titles[view.panel_order[0]] == "Candidate splits"
