import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics as oracle

from mlscope.algorithms import metrics
from mlscope.algorithms.metrics import ConfusionCounts

RNG = np.random.default_rng(0)
ACTUAL, PREDICTED = RNG.integers(4, size=(2, 200))
POSITIVE = ACTUAL == 0
SCORES = (RNG.random(200) * 0.7 + 0.3 * POSITIVE).round(2)
weighted = pytest.mark.parametrize("weights", [None, RNG.integers(3, size=200) / 2])


@weighted
@pytest.mark.parametrize(
    ("name", "y", "y_pred", "options"),
    [
        *[
            (f"{name}_score", *case)
            for name in ("precision", "recall", "f1")
            for case in [
                (POSITIVE, SCORES > 0.5, {}),
                (ACTUAL, PREDICTED, {"average": "macro"}),
                (np.where(POSITIVE, "a", "b"), np.where(PREDICTED, "b", "a"), {"pos_label": "a"}),
            ]
        ],
        ("accuracy_score", ACTUAL, PREDICTED, {}),
        ("confusion_matrix", ACTUAL, PREDICTED, {}),
        ("confusion_matrix", ACTUAL * 1000 - 5, PREDICTED * 1000 - 5, {}),
        ("confusion_matrix", ACTUAL * 2, PREDICTED * 2, {}),
        ("confusion_matrix", ACTUAL, PREDICTED, {"labels": [3, 9, 0]}),
        ("roc_auc_score", POSITIVE, SCORES, {}),
        ("roc_auc_score", np.where(POSITIVE, "yes", "no"), SCORES, {}),
        ("average_precision_score", POSITIVE, SCORES, {}),
        ("log_loss", POSITIVE, SCORES, {}),
        ("log_loss", POSITIVE, SCORES.round(), {}),
        ("log_loss", ACTUAL, RNG.dirichlet(np.ones(5), 200), {"labels": range(5)}),
        ("r2_score", ACTUAL, SCORES, {}),
        ("mean_squared_error", ACTUAL, SCORES, {}),
        ("root_mean_squared_error", ACTUAL, SCORES, {}),
        ("mean_absolute_error", ACTUAL, SCORES, {}),
    ],
)
def test_scores_match_scikit_learn(name, y, y_pred, options, weights):
    expected = getattr(oracle, name)(y, y_pred, sample_weight=weights, **options)
    assert_allclose(getattr(metrics, name)(y, y_pred, sample_weight=weights, **options), expected)


@weighted
@pytest.mark.parametrize("name", ["roc_curve", "precision_recall_curve"])
def test_curves_match_scikit_learn(name, weights):
    actual = getattr(metrics, name)(POSITIVE, SCORES, sample_weight=weights)
    reference = getattr(oracle, name)(POSITIVE, SCORES, sample_weight=weights)
    for part, expected in zip(actual, reference, strict=True):
        assert_allclose(part, expected)


def test_four_counts_give_every_score():
    counts = ConfusionCounts(tp=2, fp=3, fn=1, tn=4)
    y, y_pred = [1] * 3 + [0] * 7, [1, 1, 0, 1, 1, 1, 0, 0, 0, 0]
    assert counts.matrix == metrics.confusion_matrix(y, y_pred).tolist() == [[4, 3], [1, 2]]
    assert (counts.accuracy, counts.precision, counts.recall, counts.f1) == (0.6, 0.4, 2 / 3, 0.5)
    assert counts.specificity == metrics.specificity_score(y, y_pred) == 4 / 7
    assert (counts.false_positive_rate, counts.false_negative_rate) == (3 / 7, 1 / 3)
    assert (counts.prevalence, counts.negative_predictive_value) == (0.3, 0.8)
    assert_allclose(counts.mcc, oracle.matthews_corrcoef(y, y_pred))
    assert_allclose(counts.balanced_accuracy, oracle.balanced_accuracy_score(y, y_pred))


def test_f1_is_zero_where_precision_is_undefined():
    assert math.isnan(metrics.precision_score([1, 0], [0, 0]))
    assert metrics.f1_score([1, 0], [0, 0]) == 0


def test_a_zero_denominator_gives_nan():
    undefined = [
        metrics.roc_auc_score([1, 1], [0.2, 0.7]),
        metrics.roc_auc_score([0, 0], [0.2, 0.7]),
        metrics.roc_auc_score([], []),
        metrics.average_precision_score([0, 0], [0.2, 0.7]),
        metrics.f1_score([0, 0], [0, 0]),
        metrics.f1_score([], []),
        metrics.accuracy_score([], []),
        metrics.log_loss([], []),
        metrics.r2_score([], []),
        metrics.r2_score([0.1] * 7, [0.2] * 7),
        metrics.adjusted_r2(0.9, n_samples=3, n_features=2),
        ConfusionCounts(0, 0, 0, 0).mcc,
    ]
    assert np.isnan(undefined).all()


def test_a_score_equal_to_the_threshold_is_positive():
    assert metrics.count_outcomes([1, 0], [0.35, 0.34], [35 / 100]) == [ConfusionCounts(1, 0, 0, 1)]


@weighted
def test_counts_at_every_threshold_match_a_direct_count(weights):
    thresholds = [-np.inf, *np.arange(101) / 100, np.inf]
    actual = metrics.count_outcomes(ACTUAL, SCORES, thresholds, pos_label=0, sample_weight=weights)
    for threshold_value, counts in zip(thresholds, actual, strict=True):
        cells = np.bincount(2 * POSITIVE + (threshold_value <= SCORES), weights, 4)
        assert counts.matrix == cells.reshape(2, 2).tolist()


@pytest.mark.parametrize("costs", [(1, 1), (1, 10), (10, 1), (1, 0)])
def test_the_best_threshold_is_the_highest_with_minimum_cost(costs):
    def compute_cost(candidate):
        return np.where(
            POSITIVE, costs[1] * (candidate > SCORES), costs[0] * (candidate <= SCORES)
        ).sum()

    threshold, counts = metrics.find_best_threshold(POSITIVE, SCORES, *costs)
    assert threshold == min([np.inf, *np.sort(SCORES)[::-1]], key=compute_cost)
    assert counts.compute_cost(*costs) == compute_cost(threshold)


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_r2_and_rmse_hold_in_any_unit(unit):
    y, y_pred = np.array([[1, 2, 3], [1, 2, 4]]) * unit
    assert_allclose(metrics.r2_score(y, y_pred), 0.5)
    assert_allclose(metrics.root_mean_squared_error(y, y_pred), unit / math.sqrt(3))


@pytest.mark.parametrize(
    ("name", "y", "y_pred", "message"),
    [
        ("f1_score", ACTUAL, PREDICTED, "macro"),
        ("f1_score", ["a", "b"], ["a", "a"], "pos_label"),
        ("f1_score", POSITIVE, SCORES, "threshold"),
        ("accuracy_score", [0, 1], ["0", "1"], "text"),
        ("roc_auc_score", ACTUAL, SCORES, "more than two"),
        ("roc_auc_score", [0, 1], [0.1, np.nan], "NaN"),
        ("log_loss", [0, 1], [0.1, 3], "between 0 and 1"),
        ("mean_squared_error", [0, 1], [0], "shape"),
    ],
)
def test_invalid_arguments_are_named(name, y, y_pred, message):
    with pytest.raises(ValueError, match=message):
        getattr(metrics, name)(y, y_pred)
