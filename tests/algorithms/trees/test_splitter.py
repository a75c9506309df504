"""Sorting, histograms, sections and merged duplicates must all give the same tree."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import tree as sklearn_tree

from mlscope.algorithms import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
    RandomForestRegressor,
    XGBClassifier,
)
from mlscope.algorithms.trees import (
    exact_splitter,
    features,
    histogram_candidates,
    random_splitter,
    sorted_candidates,
    splitter,
)
from mlscope.algorithms.trees.features import TrainingFeatures, find_duplicates

CRITERIA = [("gini", 2), ("gini", 5), ("entropy", 3), ("squared_error", 0)]


def make_survey(n_classes, n_samples=400):
    """Return X with one-hot, ordinal and constant columns and duplicate rows, y and weights."""
    rng = np.random.default_rng(n_classes)
    one_hot = np.eye(4)[rng.integers(4, size=n_samples)]
    ordinal = rng.integers([3, 9], size=(n_samples, 2)) ** 2
    X = np.c_[ordinal[:, 0], one_hot, np.ones(n_samples), ordinal[:, 1]]
    y = X @ [1, 2, 0, -1, 3, 0, 0.1] + rng.normal(size=n_samples)
    if n_classes:
        y = y.argsort().argsort() * n_classes // n_samples
    return X, y, rng.uniform(0.2, 3, n_samples)


def create_tree(criterion, **params):
    is_regression = criterion == "squared_error"
    estimator_class = DecisionTreeRegressor if is_regression else DecisionTreeClassifier
    return estimator_class(criterion=criterion, random_state=0, **params)


def assert_same_tree(actual, expected):
    for name in ("feature", "threshold", "first_child", "n_node_samples", "stop_reason"):
        assert_array_equal(getattr(actual, name), getattr(expected, name), err_msg=name)
    for name in ("weight", "impurity", "value"):
        assert_allclose(getattr(actual, name), getattr(expected, name), atol=1e-12, err_msg=name)


def use_only_sorting(monkeypatch):
    monkeypatch.setattr(exact_splitter, "COUNT_COST", 1)
    monkeypatch.setattr(features, "MAX_DISTINCT_SHARE", 0)


def use_every_method(monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr(exact_splitter, "MIXING_COST", 0)
    monkeypatch.setattr(splitter, "MAX_SECTION_CELLS", 300)
    monkeypatch.setattr(exact_splitter, "MAX_BLOCK_CELLS", 300)
    monkeypatch.setattr(histogram_candidates, "MAX_CHUNK_CELLS", 200)
    monkeypatch.setattr(random_splitter, "MAX_BLOCK_CELLS", 300)
    monkeypatch.setattr(features, "MAX_DISTINCT_SHARE", 1)


@pytest.mark.parametrize(("criterion", "n_classes"), CRITERIA)
@pytest.mark.parametrize("weight_kind", ["none", "counts", "fractions"])
@pytest.mark.parametrize(
    "params",
    [{}, {"max_features": 2, "min_samples_leaf": 3}, {"splitter": "random", "max_features": 4}],
    ids=str,
)
def test_the_search_method_does_not_change_the_tree(
    monkeypatch, criterion, n_classes, weight_kind, params
):
    X, y, weights = make_survey(n_classes)
    weights = {"none": None, "counts": weights.round(), "fractions": weights}[weight_kind]
    use_only_sorting(monkeypatch)
    expected = create_tree(criterion, **params).fit(X, y, weights).tree_
    use_every_method(monkeypatch)
    assert_same_tree(create_tree(criterion, **params).fit(X, y, weights).tree_, expected)


@pytest.mark.parametrize(
    ("model", "n_classes"),
    [
        (RandomForestRegressor(3, max_features=3, min_samples_split=9, random_state=0), 0),
        (XGBClassifier(n_estimators=2, subsample=0.7, random_state=0), 3),
        (ID3Classifier(categorical_features=[0, 2], min_samples_leaf=4), 3),
    ],
    ids=["forest", "xgboost", "id3"],
)
def test_the_search_method_does_not_change_other_models(monkeypatch, model, n_classes):
    X, y, _ = make_survey(n_classes)
    results = []
    for configure in use_only_sorting, use_every_method:
        configure(monkeypatch)
        fitted = model.clone().fit(X, y)
        results.append([tree.tree_ for tree in np.ravel(getattr(fitted, "estimators_", fitted))])
    for expected, actual in zip(*results, strict=True):
        assert_same_tree(actual, expected)


@pytest.mark.parametrize(("criterion", "n_classes"), CRITERIA)
def test_duplicate_rows_give_the_tree_of_scikit_learn(criterion, n_classes):
    X, y, _ = make_survey(n_classes, 5000)
    actual = create_tree(criterion, min_samples_leaf=60).fit(X, y)
    sklearn_class = getattr(sklearn_tree, type(actual).__name__)
    expected = sklearn_class(criterion=criterion, min_samples_leaf=60, random_state=0).fit(X, y)
    assert len(find_duplicates(X).distinct_rows) == len(np.unique(X, axis=0))
    for name in ("n_node_samples", "impurity"):
        assert_allclose(
            getattr(actual.tree_, name)[actual.apply(X)],
            getattr(expected.tree_, name)[expected.apply(X)],
            atol=1e-10,
        )


def test_different_rows_with_equal_hashes_are_not_merged():
    X = np.c_[np.full(40, 1e30), np.arange(40) // 10]  # The first column absorbs the second.
    y = np.arange(40) // 20
    assert DecisionTreeClassifier().fit(X, y).tree_.threshold[0] == 1.5
    assert DecisionTreeRegressor().fit(X, y).tree_.threshold[0] == 1.5


def test_an_integer_reg_lambda_acts_as_a_float():
    X, y, _ = make_survey(2)
    actual, expected = (
        XGBClassifier(n_estimators=1, reg_lambda=value).fit(X, y).estimators_[0, 0].tree_
        for value in (20, 20.0)
    )
    assert len(expected) > 3
    assert_same_tree(actual, expected)


def test_one_hot_columns_take_one_histogram_entry():
    X, _, _ = make_survey(0)
    assert TrainingFeatures(X).bins.row_bins.shape[1] == 3


def test_sort_keys_wider_than_32_bits_give_the_same_split():
    x = np.random.default_rng(0).permutation(70_000)
    for estimator_class in DecisionTreeClassifier, DecisionTreeRegressor:
        assert estimator_class().fit(x[:, None], x > 68_000).tree_.threshold[0] == 68_000.5


def test_sorting_in_chunks_does_not_change_the_tree(monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20_000, 1)), rng.normal(size=20_000)
    trees = []
    for min_cells in 1, 2**40:
        monkeypatch.setattr(sorted_candidates, "MIN_SORT_CELLS", min_cells)
        trees.append(DecisionTreeRegressor(max_depth=12).fit(X, y).tree_)
    assert_same_tree(*trees)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("weight", [1, 4, 60, 70_000])
@pytest.mark.parametrize("limit", [{"min_samples_leaf": 40}, {"min_samples_split": 150}], ids=str)
def test_class_counters_of_every_width_give_the_tree_of_scikit_learn(criterion, weight, limit):
    rng = np.random.default_rng(weight)
    X = rng.normal(size=(1200, 3)).astype(np.float32)
    y = (3 * X[:, 0] + rng.normal(size=1200)).clip(-5, 5).round()
    weights = rng.integers(1, weight + 1, 1200)
    params = {"criterion": criterion, **limit}
    actual = DecisionTreeClassifier(**params).fit(X, y, weights)
    expected = sklearn_tree.DecisionTreeClassifier(**params, random_state=0).fit(X, y, weights)
    assert_allclose(actual.predict_proba(X), expected.predict_proba(X), atol=1e-12)
