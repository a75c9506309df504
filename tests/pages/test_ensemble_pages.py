"""The worked examples of the Ensembles pages, recomputed."""

import math

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier
from support.lab_helpers import assert_page_contains

FIVE = np.arange(1.0, 6)[:, None], np.array([0, 0, 1, 1, 0])


def test_a_majority_of_three():
    three, two = stats.binom.pmf([3, 2], 3, 0.7)
    assert_page_contains("ensembles", f"{three:.3f} + {two:.3f} = {stats.binom.sf(1, 3, 0.7):.3f}")


def test_bagging_takes_the_mean():
    assert_page_contains("bagging", f"(10 + 14 + 9) / 3 = {np.mean([10, 14, 9]):g}")


def test_out_of_bag():
    bags = ["A A C D D", "B C C D E", "A B D E E"]
    oob_trees = {row: [n for n, bag in enumerate(bags, 1) if row not in bag] for row in "ABCDE"}
    assert oob_trees == {"A": [2], "B": [1], "C": [3], "D": [], "E": [1]}
    scored_count = sum(map(bool, oob_trees.values()))
    assert_page_contains(
        "out-of-bag",
        *bags,
        f"{3 / scored_count} on {scored_count} of 5 rows",
        f"≈ {1 / math.e:.3f}",
    )
    assert_page_contains(
        "out-of-bag", f"0.8⁵ = {stats.binom.pmf(0, 5, 0.2):.3f}", f"{1 - 1 / math.e:.1%}"
    )


@pytest.mark.parametrize("rho", [0.5, 0.2])
def test_the_variance_of_a_forest(rho):
    covariance = np.where(np.eye(10), 1, rho)
    assert_page_contains("random-forest", f"{rho} + {1 - rho}/10 = {covariance.mean():.2f}")


def test_the_probability_that_a_feature_is_a_candidate():
    assert_page_contains(
        "subspace-sampling", f"about {30 * stats.hypergeom.pmf(0, 9, 1, 3):.0f} will"
    )


def test_the_best_stump():
    stump = DecisionTreeClassifier(max_depth=1).fit(*FIVE)
    assert_page_contains(
        "weak-learner", f"x ≤ {stump.tree_.threshold[0]}", f"1/5 = {1 - stump.score(*FIVE):.1f}"
    )


def test_three_boosted_stumps():
    model = AdaBoostClassifier(n_estimators=3).fit(*FIVE)
    first, second, third = model.estimator_weights_
    stump_predictions = [stump.predict(FIVE[0]).tolist() for stump in model.estimators_]
    assert (
        stump_predictions == [[0, 0, 1, 1, 1], [0] * 5, [1, 1, 1, 1, 0]] and model.score(*FIVE) == 1
    )
    assert_page_contains("boosting", f"{first:.3f} x > 2.5 {second:.3f} never {third:.3f} x ≤ 4.5")
    assert_page_contains("boosting", f"= {second + third:.3f} to {first:.3f}")

    updated_weights = 0.2 * np.exp(first / 2 * np.array([-1, -1, -1, -1, 1]))
    other, *_, misclassified_weight = updated_weights / updated_weights.sum()
    assert_page_contains("adaboost", f"= {first:.3f}", f"that is {first / 2:.3f}")
    assert_page_contains(
        "adaboost", f"weighs {misclassified_weight:.1f} and each other row {other:.3f}"
    )


def test_adaboost_lowers_the_exponential_loss_at_each_round():
    model = AdaBoostClassifier(n_estimators=10).fit(*FIVE)
    is_correct = np.array([stump.predict(FIVE[0]) == FIVE[1] for stump in model.estimators_])
    margins = np.cumsum(model.estimator_weights_[:, None] / 2 * np.where(is_correct, 1, -1), axis=0)
    assert (np.diff(np.exp(-margins).mean(axis=1), prepend=1) < 0).all()


def test_one_round_of_gradient_boosting():
    X, y = [[1], [2], [3]], np.array([1, 2, 6])
    model = GradientBoostingRegressor(n_estimators=1, max_depth=1, learning_rate=0.5).fit(X, y)
    left, _, right = predicted = model.predict(X)
    error = np.mean((y - predicted) ** 2)
    assert_page_contains(
        "gradient-boosting", f"= {left:g}", f"= {right:g}", f"from {y.var():.3f} to {error:.3f}"
    )


def test_xgboost_minimizes_the_penalized_loss():
    def minimize_leaf_loss(*residuals):
        return optimize.minimize_scalar(lambda w: sum((r - w) ** 2 for r in residuals) + w**2)

    left, right, unsplit = (
        minimize_leaf_loss(-2, -1),
        minimize_leaf_loss(3),
        minimize_leaf_loss(-2, -1, 3),
    )
    assert_page_contains("xgboost", f"0/4 = {unsplit.fun - left.fun - right.fun:.1f}")
    assert_page_contains("xgboost", f"leaves are −{-left.x:.0f} and {right.x:.1f}")


def test_the_best_mix_of_two_models():
    def compute_mse(w):
        return np.mean((w * np.array([2, -2, 2, -2]) + (1 - w) * np.array([4, 4, -4, -4])) ** 2)

    best = optimize.minimize_scalar(compute_mse)
    assert_page_contains(
        "stacking",
        f"MSE {compute_mse(1):g}",
        f"MSE {compute_mse(0):g}",
        f"an MSE of {compute_mse(0.5):g},",
    )
    assert_page_contains(
        "stacking", f"{best.x:.1f} and {1 - best.x:.1f}, with an MSE of {best.fun:.1f}"
    )
