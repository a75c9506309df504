import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from support.hard_tables import CLASSES, TABLES

from mlscope.algorithms import SVC
from mlscope.algorithms.svm.kernels import KERNELS
from mlscope.algorithms.svm.smo import SHRINKING_INTERVAL


@pytest.mark.parametrize("name", [name for name in TABLES if name != "large_offset"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_decision_function_matches_scikit_learn(name, kernel):
    X, params = TABLES[name], {"kernel": kernel, "tol": 1e-6, "decision_function_shape": "ovo"}
    if kernel == "sigmoid":
        params["gamma"] = 0.005  # A larger gamma gives a problem with several local optima.
    actual, expected = SVC(**params).fit(X, CLASSES), svm.SVC(**params).fit(X, CLASSES)
    assert_allclose(actual.decision_function(X), expected.decision_function(X), 1e-3, 2e-3)


@pytest.mark.parametrize("y", [CLASSES, CLASSES == 0], ids=["multiclass", "binary"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_fitted_attributes_match_scikit_learn(y, kernel):
    X, weights = TABLES["blobs"], 1 + np.arange(150) % 4
    params = {"kernel": kernel, "tol": 1e-7, "class_weight": {0: 2}}
    actual, expected = SVC(**params).fit(X, y, weights), svm.SVC(**params).fit(X, y, weights)
    keys = ["support_", "n_support_", "dual_coef_", "intercept_"] + ["coef_"] * (kernel == "linear")
    for key in keys:
        assert_allclose(getattr(actual, key), getattr(expected, key), atol=2e-3, err_msg=key)
    assert_allclose(actual.decision_function(X), expected.decision_function(X), atol=2e-3)
    assert_array_equal(actual.predict(X), expected.predict(X))


def test_rbf_does_not_depend_on_the_origin_or_the_cache():
    near, far = TABLES["blobs"], TABLES["large_offset"]
    actual = SVC(tol=1e-7, cache_size=0).fit(far, CLASSES).decision_function(far)
    assert_allclose(actual, SVC(tol=1e-7).fit(near, CLASSES).decision_function(near), atol=1e-5)


@pytest.mark.parametrize("C", [1, 300])
def test_a_large_problem_with_shrinking_matches_scikit_learn(C):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 3))
    y = X[:, 0] * X[:, 1] + 0.3 * rng.normal(size=900) > 0
    actual, expected = (model(C=C, tol=1e-6).fit(X, y) for model in (SVC, svm.SVC))
    assert actual.n_iter_ > SHRINKING_INTERVAL
    assert_allclose(actual.decision_function(X), expected.decision_function(X), atol=C * 1e-4)


def test_two_points_take_one_update():
    model = SVC(kernel="linear")
    (update,) = model.steps([[0], [2]], ["a", "b"])
    assert (update.residuals, update.curvature, update.step) == ((1, -1), 4, 0.5)
    assert (update.objective, model.coef_.item(), model.intercept_.item()) == (0.5, 1, -1)


def test_a_copy_after_some_updates_equals_a_truncated_fit():
    X, y, model = TABLES["blobs"], CLASSES == 0, SVC()
    updates = list(model.steps(X, y))
    actual, expected = model.copy_after_updates(updates[:5], X, y), SVC(max_iter=5).fit(X, y)
    assert_allclose(actual.decision_function(X), expected.decision_function(X), atol=1e-12)
    assert not model.copy_after_updates([], X, y).decision_function(X).any()
    assert (np.diff([update.objective for update in updates]) > 0).all()


@pytest.mark.parametrize("params", [{"C": 0}, {"kernel": "cubic"}, {"gamma": -1}, {"tol": 0}])
def test_invalid_parameters_are_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        SVC(**params).fit(TABLES["blobs"], CLASSES)


@pytest.mark.parametrize("C", [0.1, 100])
@pytest.mark.parametrize("kind", ["continuous", "duplicate rows", "unscaled and collinear"])
def test_a_slow_linear_problem_jumps_to_a_solution_with_no_duality_gap(kind, C):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 3))
    y = np.where(X[:, 0] + rng.normal(size=1000) > 0.3, 1, -1)
    if kind == "duplicate rows":
        X[500:], y[500:] = X[:500], y[:500]
    elif kind == "unscaled and collinear":
        X = np.column_stack([X * [1, 30, 0.01] + 50, X[:, 0], np.ones(1000)])
    model = SVC(kernel="linear", C=C)
    updates = list(model.steps(X, y))
    hinge_losses = np.maximum(0, 1 - y * model.decision_function(X))
    primal = np.sum(model.coef_**2) / 2 + C * hinge_losses.sum()
    assert sum(len(update.sample_indices) > 2 for update in updates) == 1 and len(updates) < 300
    assert updates[-1].objective == pytest.approx(primal, rel=1e-4)
    assert model.dual_coef_.sum() == pytest.approx(0, abs=1e-6)
    assert np.abs(model.dual_coef_).max() <= C
    assert model.copy_after_updates(updates, X, y).coef_ == pytest.approx(model.coef_)


def test_tied_linear_solutions_keep_few_support_vectors():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 3, (2000, 4))
    y = X.sum(axis=1) + rng.normal(size=2000) > 4
    actual, expected = (model(kernel="linear").fit(X, y) for model in (SVC, svm.SVC))
    assert len(actual.support_) == pytest.approx(len(expected.support_), rel=0.02)
