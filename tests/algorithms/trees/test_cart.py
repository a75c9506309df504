from itertools import pairwise

import numpy as np
import pytest
from sklearn import tree as sklearn_tree

from mlscope.algorithms import DecisionTreeClassifier, DecisionTreeRegressor
from mlscope.algorithms.trees.impurity import entropy, gain, gini, variance
from mlscope.algorithms.trees.pruning import iter_weakest_links
from mlscope.algorithms.trees.tree import StopReason

XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
CRITERIA = [("gini", 2), ("gini", 5), ("entropy", 2), ("entropy", 5), ("squared_error", 0)]


def make_table(seed, n_samples, n_classes, has_ties=False):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_samples, 4)).astype(np.float32).astype(float)
    y = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=n_samples)
    if n_classes:
        y = y.argsort().argsort() * n_classes // n_samples
    if has_ties:
        X[:, :3] = X[:, :3].round()
    return X, y, rng.uniform(0.2, 3, n_samples)


def create_tree(criterion, **params):
    estimator_class = (
        DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    )
    return estimator_class(criterion=criterion, **params)


def predict_output(model, X):
    return model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X)


def compute_impurity(criterion, y, weights):
    if criterion == "squared_error":
        return variance(y, weights)
    return {"gini": gini, "entropy": entropy}[criterion](np.bincount(y, weights))


def iter_all_splits(criterion, X, y, weights, min_leaf):
    parent = compute_impurity(criterion, y, weights)
    for feature, x in enumerate(X.T):
        for low, high in pairwise(np.unique(x)):
            sides = [x <= low, x > low]
            if min(side.sum() for side in sides) >= min_leaf:
                children = [compute_impurity(criterion, y[side], weights[side]) for side in sides]
                child_weights = [weights[side].sum() for side in sides]
                yield feature, (low + high) / 2, gain(parent, children, child_weights)


def test_impurities_match_worked_examples():
    assert gini([9, 5]) == pytest.approx(1 - (9 / 14) ** 2 - (5 / 14) ** 2)
    assert entropy([9, 5]) == pytest.approx(0.940286, abs=1e-6)
    assert [f"{entropy(counts):.1f}" for counts in ([3, 0], [0, 0])] == ["0.0", "0.0"]
    assert variance([1, 2, 6]) == pytest.approx(14 / 3)
    assert gain(1, [0, 0.5], [1, 3]) == 0.625


@pytest.mark.parametrize(("criterion", "n_classes"), CRITERIA)
@pytest.mark.parametrize("has_ties", [False, True])
@pytest.mark.parametrize(
    "params",
    [
        {"max_depth": 3},
        {"min_samples_leaf": 25},
        {"min_samples_split": 0.2},
        {"max_leaf_nodes": 9},
        {"min_impurity_decrease": 0.008},
        {"ccp_alpha": 0.012},
    ],
    ids=str,
)
def test_equals_scikit_learn(criterion, n_classes, has_ties, params):
    X, y, weights = make_table(1, 1200, n_classes, has_ties)
    actual = create_tree(criterion, **params).fit(X, y, weights)
    expected = getattr(sklearn_tree, type(actual).__name__)(
        criterion=criterion, random_state=0, **params
    )
    expected.fit(X, y, weights)
    np.testing.assert_allclose(predict_output(actual, X), predict_output(expected, X), atol=1e-10)
    assert (actual.get_n_leaves(), actual.get_depth()) == (
        expected.get_n_leaves(),
        expected.get_depth(),
    )
    if "min_samples_leaf" in params:  # In tiny nodes, several features make the same split.
        np.testing.assert_allclose(actual.feature_importances_, expected.feature_importances_)


@pytest.mark.parametrize(("criterion", "n_classes"), CRITERIA)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("min_leaf", [1, 3])
def test_every_split_is_the_first_of_the_best(criterion, n_classes, weighted, min_leaf):
    X, y, weights = make_table(2, 40, n_classes, has_ties=True)
    weights = weights.round() if weighted else np.ones(len(y))
    model = create_tree(criterion, min_samples_leaf=min_leaf)
    splits = list(model.steps(X, y, weights))
    assert [split.node for split in splits] == model.tree_.split_nodes.tolist()
    for split in splits:
        is_in_node = model.tree_.get_subtree_mask(split.node)[model.apply(X)] & (weights > 0)
        options = list(
            iter_all_splits(criterion, X[is_in_node], y[is_in_node], weights[is_in_node], min_leaf)
        )
        max_gain = max(option[2] for option in options)
        assert split[1:] == pytest.approx(next(o for o in options if o[2] > max_gain - 1e-12))
        assert model.find_candidate_splits(X, y, split.node, weights)[0][:3] == pytest.approx(
            split[1:]
        )


def test_a_row_on_the_threshold_goes_left():
    model = DecisionTreeClassifier().fit([[4], [5]], [0, 1])
    assert model.tree_.threshold[0] == 4.5
    assert model.predict([[4.5]]) == [0]
    assert model.tree_.get_path([4.5]) == [0, 1]


@pytest.mark.parametrize(
    ("low", "high", "threshold"),
    [
        (0.001, 0.002, 0.0015),
        (1e308, 1.5e308, 1.25e308),
        (-1.7e308, 1.7e308, 0),
        (1 + 2**-52, 1 + 2**-51, 1 + 2**-52),
        (5e-324, 1e-323, 5e-324),
        (1e9, 1e9 + 1, 1e9 + 0.5),
    ],
)
def test_thresholds_separate_any_two_numbers(low, high, threshold):
    model = DecisionTreeClassifier().fit([[low], [high]], ["a", "b"])
    assert model.tree_.threshold[0] == threshold
    assert model.predict([[low], [high]]).tolist() == ["a", "b"]


def test_a_tie_goes_to_the_first_feature_and_shows_in_the_candidates():
    X, y = [[0, 0], [1, 1]], [0, 1]
    model = DecisionTreeClassifier().fit(X, y)
    assert model.tree_.feature[0] == 0
    assert model.find_candidate_splits(X, y, 0) == [(0, 0.5, 0.5, True), (1, 0.5, 0.5, True)]


@pytest.mark.parametrize(("criterion", "n_classes"), CRITERIA)
def test_a_mirrored_feature_is_never_chosen(criterion, n_classes):
    X, y, weights = make_table(4, 400, n_classes)
    y = y if n_classes else y + 1e9
    model = create_tree(criterion).fit(np.c_[X[:, 0], -X[:, 0]], y, weights)
    assert model.tree_.feature.max() == 0


def test_a_split_whose_leaves_agree_is_kept():
    model = DecisionTreeClassifier()
    (split,) = model.steps([[0]] * 4 + [[1]] * 3, [0] * 6 + [1])
    assert split.gain == pytest.approx(0.054, abs=5e-4)
    assert model.tree_.value[1:].tolist() == [[4, 0], [2, 1]]


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_xor_needs_a_split_that_gains_nothing(criterion):
    model = create_tree(criterion)
    assert [split.gain == 0 for split in model.steps(*XOR)] == [True, False, False]
    assert model.score(*XOR) == 1
    assert model.feature_importances_.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("params", "reason"),
    [
        ({}, StopReason.NO_SPLIT),
        ({"max_depth": 1}, StopReason.MAX_DEPTH),
        ({"min_samples_split": 6}, StopReason.MIN_SAMPLES_SPLIT),
        ({"min_samples_leaf": 2}, StopReason.MIN_SAMPLES_LEAF),
        ({"min_samples_leaf": 3}, StopReason.MIN_SAMPLES_LEAF),
        ({"min_impurity_decrease": 0.1}, StopReason.MIN_IMPURITY_DECREASE),
        ({"max_leaf_nodes": 2}, StopReason.MAX_LEAF_NODES),
        ({"ccp_alpha": 0.1}, StopReason.PRUNED),
    ],
)
def test_a_leaf_stores_its_stop_reason(params, reason):
    X, y = np.c_[[0, 0, 0, 0, 1, 1, 1, 1, 2]], [0, 0, 0, 0, 1, 1, 1, 0, 1]
    tree = DecisionTreeClassifier(**params).fit(X, y).tree_
    assert tree.stop_reason[tree.apply([[0], [1]])].tolist() == [StopReason.PURE, reason]
    assert tree.stop_reason[0] == StopReason.NONE


@pytest.mark.parametrize("params", [{}, {"max_leaf_nodes": 12}])
def test_keep_first_splits_replays_the_growth(params):
    X, y, _ = make_table(5, 80, 3)
    tree = DecisionTreeClassifier(**params).fit(X, y).tree_
    for k, node in enumerate(tree.split_nodes):
        partial_tree = tree.keep_first_splits(k)
        assert (len(partial_tree), partial_tree.n_leaves, partial_tree.stop_reason[node]) == (
            2 * k + 1,
            k + 1,
            StopReason.NONE,
        )
        assert tree.get_children(node) == range(2 * k + 1, 2 * k + 3)
        reached = np.bincount(partial_tree.apply(X), minlength=len(partial_tree))
        assert (
            reached[partial_tree.leaves] == partial_tree.n_node_samples[partial_tree.leaves]
        ).all()


@pytest.mark.parametrize("max_leaf_nodes", [2, 5, 17])
def test_best_first_growth_makes_the_first_splits_of_a_larger_limit(max_leaf_nodes):
    X, y, _ = make_table(13, 200, 0)
    expected = list(DecisionTreeRegressor(max_leaf_nodes=200).steps(X, y))
    actual = list(DecisionTreeRegressor(max_leaf_nodes=max_leaf_nodes).steps(X, y))
    np.testing.assert_allclose(actual, expected[: max_leaf_nodes - 1])


def test_pruning_path_equals_scikit_learns():
    X, y, weights = make_table(6, 150, 0)
    actual = DecisionTreeRegressor().cost_complexity_pruning_path(X, y, weights)
    expected = sklearn_tree.DecisionTreeRegressor(random_state=0).cost_complexity_pruning_path(
        X, y, weights
    )
    np.testing.assert_allclose(actual.ccp_alphas, expected.ccp_alphas, atol=1e-10)
    np.testing.assert_allclose(actual.impurities, expected.impurities, atol=1e-10)


def test_weakest_links_account_for_each_pruning():
    X, y, _ = make_table(7, 120, 3)
    tree = DecisionTreeClassifier().fit(X, y).tree_
    for link in iter_weakest_links(tree):
        pruned = tree.prune_nodes([link.node])
        assert tree.is_reachable[link.node]
        assert tree.n_leaves - pruned.n_leaves == link.leaves_removed
        added = pruned.cost[pruned.leaves].sum() - tree.cost[tree.leaves].sum()
        assert (added, added / link.leaves_removed) == pytest.approx((link.cost_added, link.alpha))
        tree = pruned
    assert (tree.n_leaves, tree.compute_importances(4).sum()) == (1, 0)


@pytest.mark.parametrize("max_features", [1, 0.5, "sqrt", "log2"])
def test_the_chosen_split_is_the_best_of_the_drawn_features(max_features):
    X, y, _ = make_table(8, 60, 2, has_ties=True)
    model = DecisionTreeClassifier(max_features=max_features, random_state=np.random.default_rng(0))
    n_passed_over = 0
    for split in list(model.steps(X, y)):
        chosen, *others = model.find_candidate_splits(X, y, split.node)
        assert chosen == pytest.approx((*split[1:], True))
        assert all(other.gain <= chosen.gain for other in others if other.is_drawn)
        assert sum(other.is_drawn for other in others) < model.max_features_
        n_passed_over += any(other.gain > chosen.gain for other in others)
    assert n_passed_over
    assert model.score(X, y) == 1


def test_features_are_drawn_evenly_and_by_the_seed():
    X, y, _ = make_table(9, 1500, 0)
    first, again, other = (
        DecisionTreeRegressor(max_features=1, random_state=seed).fit(X, y).tree_.feature.tolist()
        for seed in (0, 0, 1)
    )
    assert first == again != other
    assert [first.count(feature) for feature in range(4)] == pytest.approx([375] * 4, rel=0.15)


@pytest.mark.parametrize(("criterion", "n_classes"), CRITERIA)
def test_integer_weights_act_as_repeated_rows(criterion, n_classes):
    X, y, weights = make_table(10, 100, n_classes)
    repeat_counts = weights.astype(int)
    weighted = create_tree(criterion).fit(X, y, repeat_counts).tree_
    repeated = (
        create_tree(criterion).fit(X.repeat(repeat_counts, axis=0), y.repeat(repeat_counts)).tree_
    )
    np.testing.assert_array_equal(weighted.threshold, repeated.threshold)


@pytest.mark.parametrize(("criterion", "n_classes"), CRITERIA)
@pytest.mark.parametrize("scale", [1e-90, 1, 1e90])
def test_scale_does_not_matter(criterion, n_classes, scale):
    X, y, weights = make_table(11, 100, n_classes)
    plain = create_tree(criterion).fit(X, y, weights**3).tree_
    scaled = create_tree(criterion).fit(X, y if n_classes else y * scale, weights**3 * scale).tree_
    np.testing.assert_array_equal(plain.threshold, scaled.threshold)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_tiny_weights_give_the_same_tree(n_classes):
    X, y, weights = make_table(12, 100, n_classes)
    expected = DecisionTreeClassifier().fit(X, y, weights).tree_
    actual = DecisionTreeClassifier().fit(X, y, weights * 2.0**-1015).tree_
    np.testing.assert_array_equal(actual.threshold, expected.threshold)


def test_one_class_or_one_row_makes_one_leaf():
    assert DecisionTreeClassifier().fit([[1], [2]], ["a", "a"]).predict_proba([[5]]) == [[1]]
    assert DecisionTreeRegressor().fit([[1]], [3]).predict([[5]]) == [3]
    assert len(DecisionTreeRegressor().fit([[1], [2], [3]], [0.1] * 3).tree_) == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("criterion", "mse"),
        ("splitter", "worst"),
        ("max_depth", 0),
        ("max_depth", 2.5),
        ("max_leaf_nodes", 1),
        ("min_samples_split", 1),
        ("min_samples_leaf", 0),
        ("max_features", "half"),
        ("max_features", 1.5),
        ("min_impurity_decrease", -1),
        ("ccp_alpha", np.nan),
    ],
)
def test_an_invalid_parameter_raises_an_error_that_names_it(name, value):
    with pytest.raises(ValueError, match=name):
        DecisionTreeClassifier(**{name: value}).fit(*XOR)
