import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import discriminant_analysis as reference
from support.hard_tables import CLASSES, TABLES

from mlscope.algorithms import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("y", [CLASSES, CLASSES == 0], ids=["multiclass", "binary"])
def test_lda_matches_scikit_learn(name, y):
    X = TABLES[name]
    actual = LinearDiscriminantAnalysis(store_covariance=True).fit(X, y)
    expected = reference.LinearDiscriminantAnalysis(store_covariance=True).fit(X, y)
    for key in "coef_", "intercept_", "covariance_", "means_", "explained_variance_ratio_":
        assert_allclose(getattr(actual, key), getattr(expected, key), 1e-6, 1e-8, err_msg=key)
    assert_allclose(actual.decision_function(X), expected.decision_function(X), atol=1e-6)
    assert_allclose(abs(actual.transform(X)), abs(expected.transform(X)), atol=1e-6)


@pytest.mark.parametrize("solver", ["lsqr", "eigen"])
@pytest.mark.parametrize("shrinkage", [None, 0.3, "auto"])
def test_lda_with_shrinkage_matches_scikit_learn(solver, shrinkage):
    X, params = TABLES["blobs"] * [1, 2, 3, 4], (solver, shrinkage, [0.2, 0.3, 0.5])
    actual = LinearDiscriminantAnalysis(*params).fit(X, CLASSES)
    expected = reference.LinearDiscriminantAnalysis(*params).fit(X, CLASSES)
    assert_allclose(actual.predict_proba(X), expected.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("name", TABLES)
def test_qda_matches_scikit_learn(name):
    X, params = TABLES[name], {"reg_param": 0.01, "store_covariance": True}
    actual = QuadraticDiscriminantAnalysis(**params).fit(X, CLASSES)
    expected = reference.QuadraticDiscriminantAnalysis(**params).fit(X, CLASSES)
    assert_allclose(actual.covariance_, expected.covariance_, atol=1e-8)
    assert_allclose(actual.decision_function(X), expected.decision_function(X), atol=1e-6)


def test_qda_refuses_a_singular_covariance():
    with pytest.raises(ValueError, match=r"class 0 is not full rank.*reg_param"):
        QuadraticDiscriminantAnalysis().fit(TABLES["constant_column"], CLASSES)


def test_each_step_fits_one_class():
    X = TABLES["blobs"]
    steps = list(LinearDiscriminantAnalysis().steps(X, CLASSES))
    assert [step.class_index for step in steps] == [0, 1, 2]
    assert_allclose(steps[1].covariance, np.cov(X[CLASSES == 1].T, bias=True))


def test_n_components_limits_the_projection():
    X = TABLES["blobs"]
    actual = LinearDiscriminantAnalysis(n_components=1).fit_transform(X, CLASSES)
    assert_allclose(actual, LinearDiscriminantAnalysis().fit_transform(X, CLASSES)[:, :1])


def test_a_lower_tol_accepts_small_variances():
    X = TABLES["blobs"]
    actual = QuadraticDiscriminantAnalysis(tol=0).fit(X / 1000, CLASSES).predict_proba(X / 1000)
    assert_allclose(actual, QuadraticDiscriminantAnalysis().fit(X, CLASSES).predict_proba(X))


@pytest.mark.parametrize(
    ("X", "tol"),
    [(np.random.default_rng(0).normal(size=(150, 200)), 1e-4), (TABLES["collinear"], 1e-10)],
    ids=["wide", "low tol"],
)
def test_lda_without_a_usable_covariance_matches_scikit_learn(X, tol):
    actual = LinearDiscriminantAnalysis(tol=tol).fit(X, CLASSES)
    expected = reference.LinearDiscriminantAnalysis(tol=tol).fit(X, CLASSES)
    assert_allclose(actual.predict_proba(X), expected.predict_proba(X), atol=1e-6)
