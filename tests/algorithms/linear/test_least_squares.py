import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn import linear_model as oracle

from mlscope.algorithms import LinearRegression
from mlscope.algorithms.linear.inference import summarize
from mlscope.algorithms.linear.least_squares import LeastSquares

RNG = np.random.default_rng(0)
X = RNG.normal(3, 1, size=(1200, 4)) * [1, 100, 0.01, 1]
Y = X @ [0.5, 0.002, 0, -0.1] + RNG.normal(size=1200)
WEIGHTS = RNG.uniform(0.2, 3, 1200)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(
    "table",
    [X, X[:3], X[:1], np.column_stack([X, X[:, 0] - 2 * X[:, 3] + 1, X[:, 1], np.full(1200, 0.1)])],
    ids=["plain", "wide", "one row", "collinear"],
)
def test_the_fit_matches_scikit_learn(table, fit_intercept):
    data = table, Y[: len(table)], WEIGHTS[: len(table)]
    actual = LinearRegression(fit_intercept=fit_intercept).fit(*data)
    reference = oracle.LinearRegression(fit_intercept=fit_intercept, tol=1e-12).fit(*data)
    assert_allclose(actual.coef_, reference.coef_, atol=1e-8)
    assert_allclose(actual.predict(table), reference.predict(table), atol=1e-8)


@pytest.mark.parametrize("coef", [[1] * 6, 0.1 ** np.arange(6), [3, -2, 5, 1, -4, 2]])
def test_nine_digits_of_an_exact_fifth_degree_polynomial(coef):
    powers = np.arange(21.0)[:, None] ** np.arange(6)
    model = LinearRegression().fit(powers[:, 1:], powers @ coef)
    assert_allclose([model.intercept_, *model.coef_], coef, rtol=1e-9)


def test_nine_digits_of_longleys_certified_values():
    data = sm.datasets.longley.load()
    intercept, deflator, *_ = summarize(LeastSquares(data.exog, data.endog)).terms
    assert_allclose(intercept[1:3], [-3482258.63459582, 890420.383607373], rtol=1e-9)
    assert_allclose(deflator[1:3], [15.0618722713733, 84.9149257747669], rtol=1e-9)


@pytest.mark.parametrize("unit", [1e-250, 1e250])
def test_units_change_neither_predictions_nor_t(unit):
    plain, rescaled = summarize(LeastSquares(X, Y)), summarize(LeastSquares(X * unit, Y))
    assert_allclose(rescaled.predict(X * unit), plain.predict(X))
    assert_allclose([term.t for term in rescaled.terms], [term.t for term in plain.terms])


def test_collinear_columns_are_named_with_what_they_depend_on():
    a, b, c, _ = X.T
    table = np.column_stack([a, b, 2 * a - b + 7, np.full(1200, 0.1), c, a > 3, a <= 3])
    summary = summarize(LeastSquares(table, Y))
    assert summary.solution.collinear == {
        2: pytest.approx({0: 2, 1: -1}),
        3: {},
        6: pytest.approx({5: -1}),
    }
    assert [term.feature for term in summary.terms if np.isnan(term.estimate)] == [2, 3, 6]
    assert summary.df == 1200 - 5


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 2, 0], [2, 0, 1]])
def test_a_sum_is_collinear_despite_rounding_error(order):
    start, length = 1.7e9 + X[:, 1], X[:, 0]
    table = np.column_stack([start, length, start + length])
    assert list(LinearRegression().fit(table[:, order], Y).collinear_) == [2]


def test_close_columns_are_not_called_collinear():
    powers = np.linspace(0, 1, 40)[:, None] ** np.arange(1, 13)
    assert LinearRegression().fit(powers, Y[:40]).rank_ == 12


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("weights", [np.ones(1200), WEIGHTS])
def test_the_coefficient_table_matches_statsmodels(weights, fit_intercept):
    actual = summarize(LeastSquares(X, Y, weights, fit_intercept=fit_intercept), [3, 0, 2])
    design = X[:, [3, 0, 2]]
    reference = sm.WLS(Y, sm.add_constant(design) if fit_intercept else design, weights).fit()
    expected = np.column_stack(
        [reference.params, reference.bse, reference.tvalues, reference.pvalues]
    )
    assert_allclose([term[1:] for term in actual.terms], expected, rtol=1e-8)
    assert_allclose(
        [actual.rss, actual.r2, actual.adjusted_r2, actual.df],
        [reference.ssr, reference.rsquared, reference.rsquared_adj, reference.df_resid],
    )


def test_an_exact_fit_does_not_test_rounding_error():
    summary = summarize(LeastSquares(X[:, :2], 2 * X[:, 0] + 1))
    assert (summary.rss, summary.r2) == (0, 1)
    assert_allclose([term.p for term in summary.terms], [0, 0, np.nan])


def test_without_degrees_of_freedom_the_tests_are_undefined():
    summary = summarize(LeastSquares(X[:5], Y[:5]))
    assert summary.df == 0
    assert np.isnan([summary.adjusted_r2, *(term.p for term in summary.terms)]).all()


def test_no_features_or_a_constant_target():
    empty = summarize(LeastSquares(X, Y), [])
    assert (empty.r2, empty.solution.intercept) == (0, pytest.approx(Y.mean()))
    assert np.isnan(summarize(LeastSquares(X, np.full(1200, 0.1))).r2)


@pytest.mark.parametrize("noise", [1, 1e-2, 3e-3, 1e-4, 1e-6])
@pytest.mark.parametrize("offset", [0, 1000])
def test_nearly_collinear_columns_are_as_accurate_as_by_svd(noise, offset):
    a, b, c = np.random.default_rng(1).normal(size=(3, 500))
    table, coef = np.column_stack([a, a + noise * b, c]) + offset, np.array([1.0, 2, 3])
    y = table @ coef + 0.01 * np.sin(np.arange(500))
    expected = np.linalg.lstsq(table - table.mean(axis=0), y - y.mean())[0]
    assert_allclose(LinearRegression().fit(table, y).coef_, expected, rtol=1e-11 / noise)


@pytest.mark.parametrize("unit", [1e-250, 1e-160, 1e160, 1e250])
def test_extreme_units_scale_the_coefficients(unit):
    expected = LinearRegression().fit(X, Y).coef_
    assert_allclose(LinearRegression().fit(X * unit, Y).coef_ * unit, expected)
    assert_allclose(LinearRegression().fit(X, Y * unit).coef_ / unit, expected)
