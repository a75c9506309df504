from itertools import pairwise

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from sklearn import datasets, metrics
from sklearn import linear_model as oracle

from mlscope.algorithms import LogisticRegression


def make_dataset(n_samples, n_features, classes, seed=0, signal=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_samples, n_features)) + 0.5 * rng.normal(1, size=(n_samples, 1))
    scores = signal * X @ rng.normal(size=(n_features, classes)) + rng.gumbel(
        size=(n_samples, classes)
    )
    return X, scores.argmax(axis=1)


def test_the_textbook_slope():
    model = LogisticRegression().fit([[1], [2], [3], [4]], [0, 0, 1, 1])
    assert round(model.coef_[0, 0], 3) == 0.958
    assert model.converged_
    assert not model.separable_


def test_without_a_penalty_the_textbook_slope_is_unbounded():
    steps = list(LogisticRegression(C=np.inf).steps([[1], [2], [3], [4]], [0, 0, 1, 1]))
    assert all(a.coef < b.coef for a, b in pairwise(steps))
    assert steps[-1].separable
    assert not steps[-1].converged


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"C": 0.05},
        {"C": np.inf},
        {"fit_intercept": False},
        {"class_weight": "balanced"},
        {"class_weight": {1: 3}},
        {"C": 0.1, "l1_ratio": 1},
        {"C": 0.1, "l1_ratio": 0.5},
    ],
    ids=str,
)
def test_weighted_fits_match_scikit_learn(options, classes):
    X, y = make_dataset(150, 4, classes)
    weights = np.arange(150) % 3
    solver = "saga" if "l1_ratio" in options else "newton-cg"
    reference = oracle.LogisticRegression(solver=solver, tol=1e-9, max_iter=5000, **options)
    actual = LogisticRegression(**options).fit(X, y, weights)
    reference.fit(X, y, weights)
    assert_allclose(actual.predict_proba(X), reference.predict_proba(X), atol=1e-5)
    assert_array_equal(actual.predict(X), reference.predict(X))
    assert_allclose(actual.decision_function(X), reference.decision_function(X), atol=1e-4)
    assert_array_equal(actual.coef_ == 0, reference.coef_ == 0)


@pytest.mark.parametrize("C", [1, np.inf])
@pytest.mark.parametrize("shape", [(20_000, 20, 2), (1500, 12, 6)])
def test_large_problems_take_quasi_newton_steps_to_the_same_fit(shape, C):
    X, y = make_dataset(*shape, signal=0.5)
    actual = LogisticRegression(C=C)
    assert list(actual.steps(X, y))[1].method == "quasi-newton"
    reference = oracle.LogisticRegression(C=C, solver="newton-cholesky", tol=1e-10).fit(X, y)
    assert_allclose(actual.predict_proba(X), reference.predict_proba(X), atol=1e-3)
    assert actual.converged_


@pytest.mark.parametrize("load", [datasets.load_breast_cancer, datasets.load_wine])
def test_unscaled_tables_converge(load):
    X, y = load(return_X_y=True)
    reference = oracle.LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(X, y)
    assert_allclose(LogisticRegression().fit(X, y).coef_, reference.coef_, atol=1e-4)
    assert LogisticRegression(l1_ratio=1).fit(X, y).converged_


def test_the_maximum_likelihood_matches_statsmodels_despite_redundant_columns():
    X, y = make_dataset(200, 3, 2)
    padded = np.column_stack([X * [1e-6, 1, 1e6], X[:, 1], np.full(200, 0.1)])
    *_, last = LogisticRegression(C=np.inf).steps(padded, y)
    assert_allclose(last.log_likelihood, sm.Logit(y, sm.add_constant(X)).fit(disp=0).llf)
    assert last.converged


@pytest.mark.parametrize("l1_ratio", [0, 1])
def test_each_step_lowers_the_cost_and_can_be_revisited(l1_ratio):
    X, codes = make_dataset(100, 3, 3)
    y, model = np.array(["a", "b", "c"])[codes], LogisticRegression(l1_ratio=l1_ratio)
    steps = list(model.steps(X, y))
    assert_allclose(steps[0].log_likelihood, 100 * np.log(1 / 3))
    assert np.diff([step.penalty - step.log_likelihood for step in steps]).max() < 1e-10
    for step in model.steps(X, y):
        loss = metrics.log_loss(y, model.predict_proba(X), normalize=False)
        assert_allclose(step.log_likelihood, -loss)


def is_separable(X, y):
    """Solve a linear program for a direction that raises some margin and lowers none."""
    design, classes = sm.add_constant(X, has_constant="add"), np.eye(y.max() + 1)
    margins = np.vstack([np.kron(classes[c] - classes, x) for x, c in zip(design, y, strict=True)])
    best = linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1))
    return -best.fun > 1e-6


def test_separation_is_reported_exactly_when_a_linear_program_finds_it():
    separable_flags = []
    for seed in range(80):
        X, y = make_dataset(12 + seed % 30, 2, 2 + seed % 3, seed, signal=2)
        X, y = X.round(seed % 2 * 3), np.unique(y, return_inverse=True)[1]
        separable_flags.append(LogisticRegression(C=np.inf).fit(X, y).separable_)
        assert separable_flags[-1] == is_separable(X, y), seed
    assert 15 < sum(separable_flags) < 65


@pytest.mark.parametrize("shape", [(100, 2, 2), (20_000, 20, 2), (1500, 12, 6)])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_a_category_seen_in_one_class_only_has_no_finite_optimum(shape, fit_intercept, seed):
    X, y = make_dataset(*shape, seed, signal=0.5)
    rare = np.isin(np.arange(len(y)), np.flatnonzero(y == 1)[:2])
    model = LogisticRegression(C=np.inf, fit_intercept=fit_intercept)
    assert model.fit(np.column_stack([X, rare]), y).separable_


def test_reaching_max_iter_is_not_convergence():
    model = LogisticRegression(max_iter=2).fit(*make_dataset(100, 3, 2))
    assert (model.n_iter_[0], model.converged_) == (2, False)


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({"C": 0}, [0, 1], "C must be > 0"),
        ({"l1_ratio": 2}, [0, 1], "l1_ratio"),
        ({"class_weight": "even"}, [0, 1], "balanced"),
        ({}, [1, 1], "got 1 class"),
        ({"class_weight": {"0": 1, "1": 100}}, [0, 1], "class_weight has the keys"),
        ({"class_weight": {0: 1, 2: 100}}, [0, 1], "class_weight has the keys"),
        ({"solver": "liblinear"}, [0, 1], "solver must be one of"),
    ],
)
def test_invalid_arguments_are_named(options, y, message):
    with pytest.raises(ValueError, match=message):
        LogisticRegression(**options).fit([[0], [1]], y)


def test_quasi_newton_steps_detect_complete_separation():
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=600)
    X = rng.normal(size=(600, 40)) + 2 * rng.normal(size=(4, 40))[y]
    model = LogisticRegression(C=np.inf)
    assert {step.method for step in model.steps(X, y)} == {"start", "quasi-newton"}
    assert model.separable_ and not model.converged_
    assert model.score(X, y) == 1
