"""The worked examples of the threshold lab's pages, recomputed by scikit-learn."""

import numpy as np
import pytest
from scipy.stats import hmean
from sklearn import metrics
from support.lab_helpers import assert_page_contains


def make_labels(tp, fp, fn, tn):
    return np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], [tp, fp, fn, tn], axis=1)


@pytest.mark.parametrize(
    ("concept", "counts", "metric", "working"),
    [
        ("classification-metrics", (6, 2, 4, 88), "accuracy", "94/100 ="),
        ("classification-metrics", (6, 2, 4, 88), "precision", "6/8 ="),
        ("classification-metrics", (6, 2, 4, 88), "recall", "6/10 ="),
        ("classification-metrics", (6, 2, 4, 88), "f1", "12/18 ="),
        ("accuracy", (2, 3, 1, 4), "accuracy", "(2 + 4) / 10 ="),
        ("accuracy", (0, 0, 3, 7), "accuracy", "always predicting negative scores"),
        ("precision", (15, 5, 1000, 0), "precision", "15 / (15 + 5) ="),
        ("recall", (30, 0, 10, 0), "recall", "30 / (30 + 10) ="),
        ("class-imbalance", (0, 0, 2, 998), "accuracy", "998/1000 ="),
        ("class-imbalance", (2, 20, 0, 978), "accuracy", "980/1000 ="),
        ("class-imbalance", (2, 20, 0, 978), "recall", "2/2 ="),
        ("class-imbalance", (2, 20, 0, 978), "precision", "2/22 ="),
    ],
)
def test_a_metric_of_four_counts(concept, counts, metric, working):
    assert_page_contains(
        concept, f"{working} {getattr(metrics, f'{metric}_score')(*make_labels(*counts)):.3f}"
    )


def test_confusion_matrix():
    sick, predicted = [1] * 3 + [0] * 7, [1, 1, 0] + [1] * 3 + [0] * 4
    (tn, fp), (fn, tp) = metrics.confusion_matrix(sick, predicted)
    assert_page_contains(
        "confusion-matrix", f"TN = {tn} FP = {fp} FN = {fn} TP = {tp}", f"the {tn + tp} right"
    )


def test_precision_recall_tradeoff():
    actual = [1, 0, 1, 1, 0]
    for top in range(1, 5):
        predicted = np.arange(5) < top
        scores = metrics.precision_score(actual, predicted), metrics.recall_score(actual, predicted)
        assert_page_contains("precision-recall-tradeoff", f"{top} {scores[0]:.3f} {scores[1]:.3f}")


def test_f1():
    assert_page_contains("f1", f"/ 1 = {hmean([0.9, 0.1]):.3f}")


def test_roc_curve():
    x, y, _ = metrics.roc_curve([1, 0, 1, 0], [4, 3, 2, 1], drop_intermediate=False)
    corners = zip("+−+−", x[1:], y[1:], strict=True)
    assert_page_contains(
        "roc-curve", " ".join(f"{sign} ({fpr:g}, {tpr:g})" for sign, fpr, tpr in corners)
    )


def test_auc():
    assert_page_contains(
        "auc", f"/ 6 = {metrics.roc_auc_score([1, 1, 0, 0, 0], [0.9, 0.4, 0.6, 0.4, 0.1]):.3f}"
    )
