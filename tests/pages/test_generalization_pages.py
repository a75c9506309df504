"""The worked examples of the pages on overfitting and the workflow."""

import numpy as np
import pytest
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from support.lab_helpers import assert_page_contains

from mlscope.content.concepts.search import SearchIndex


def test_generalization():
    x, y = np.array([2, 4]), np.array([4, 6])
    line = np.polyval(np.polyfit([1, 3], [3, 5], 1), x)
    lookup_error, fitted = np.mean((y - np.mean([3, 5])) ** 2), np.mean((y - line) ** 2)
    assert_page_contains(
        "generalization", f"(0² + 2²)/2 = {lookup_error:.0f}", f"(0² + 0²)/2 = {fitted:.0f}"
    )


def test_overfitting():
    x, y = [0, 1, 2], [0, 2, 2]
    line, parabola = np.polyfit(x, y, 1), np.polyfit(x, y, 2)
    assert [*line, *parabola] == pytest.approx([1, 1 / 3, -1, 3, 0])
    line_prediction, parabola_prediction = np.polyval(line, 3), np.polyval(parabola, 3)
    assert_page_contains(
        "overfitting",
        f"of {np.mean((np.polyval(line, x) - y) ** 2):.3f}",
        f"line {line_prediction:.3f} {(line_prediction - 3) ** 2:.3f}",
        f"parabola {abs(parabola_prediction):.0f} {(parabola_prediction - 3) ** 2:.0f}",
    )


def test_underfitting():
    x, y = [-1, 0, 1], [1, 0, 1]
    fitted = np.polyval(np.polyfit(x, y, 1), x)
    assert fitted == pytest.approx(2 / 3)
    assert_page_contains("underfitting", f"/ 3 = {np.mean((fitted - y) ** 2):.3f}")


def test_bias_and_variance():
    biased, high_variance, low_variance = np.array([[6, 7, 7, 8], [6, 9, 11, 14], [8, 9, 9, 10]])
    assert_page_contains(
        "bias", f"bias² = {(biased.mean() - 10) ** 2:g}", f"is only {biased.var():g}"
    )
    assert_page_contains(
        "variance",
        f"mean is {high_variance.mean():g}",
        f"/ 4 = {high_variance.var():g}",
        f"bias² of {(low_variance.mean() - 10) ** 2:g} and a variance of {low_variance.var():g}",
        f"At {np.mean((low_variance - 10) ** 2):g} in all",
    )


def test_holdout_validation():
    error = stats.binom(100, 0.8).std() / 100
    assert_page_contains(
        "holdout-validation", f"= {error:.2f}", f"{0.8 - 2 * error:.2f} to {0.8 + 2 * error:.2f}"
    )


def test_cross_validation():
    y = np.array([2, 4, 9])
    means = cross_val_predict(DummyRegressor(), y[:, None], y, cv=LeaveOneOut())
    errors = (y - means) ** 2
    rows = [" ".join(f"{value:g}" for value in row) for row in zip(y, means, errors, strict=True)]
    assert_page_contains(
        "cross-validation", *rows, f"{errors.sum()} / 3 = {errors.mean()}", f"{y.var():.3f}"
    )


def test_the_workflow_examples():
    assert_page_contains("crisp-dm", f"= {1 - 200 / 1000:.2f}", f"which is {215 / 250:.2f}")
    lift = 60 / 500 - 40 / 500
    assert_page_contains("data-analyst", f"= {lift:.2f}", f"= −£{1 - lift * 20:.2f}")


def test_search_finds_leakage():
    assert SearchIndex().search("leakage")[0].id == "data-leakage"
