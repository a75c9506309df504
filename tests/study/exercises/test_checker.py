"""Answers written as learners write them, independently of the solutions and their mistakes."""

import pytest
from support.exercise_helpers import build_answer, check_in_process

from mlscope.content.exercises.library import load_exercise
from mlscope.study.exercises.checker import format_report

LOOPED_ENTROPY = """
import math
def compute_entropy(counts):
    total = 0
    for count in counts:
        if count:
            total -= count / sum(counts) * math.log(count / sum(counts), 2)
    return total
"""
SPLIT_AT_VALUES = """
def find_best_split(X, y):
    def compute_impurity(labels):
        return len(labels) - sum(labels.count(c) ** 2 for c in set(labels)) / len(labels)
    best = None
    for index in range(len(X[0])):
        for value in sorted(set(X[:, index]))[:-1]:
            left = [label for row, label in zip(X, y) if row[index] <= value]
            right = [label for row, label in zip(X, y) if row[index] > value]
            impurity = compute_impurity(left) + compute_impurity(right)
            if best is None or impurity <= best[0] + 1e-12:
                best = impurity, [index, value]
    return best[1]
"""
LOOPED_KMEANS = """
import math
def update_centroids(X, centroids):
    groups = [[] for _ in centroids]
    for x in X:
        groups[min(range(len(centroids)), key=lambda k: math.dist(x, centroids[k]))].append(x)
    return [sum(group) / len(group) if group else old for group, old in zip(groups, centroids)]
"""


def check_body(exercise_id, *body_lines):
    return check_in_process(exercise_id, build_answer(exercise_id, *body_lines))


@pytest.mark.parametrize(
    ("exercise_id", "source"),
    [("entropy", LOOPED_ENTROPY), ("best-split", SPLIT_AT_VALUES), ("kmeans-step", LOOPED_KMEANS)],
    ids=["loops", "last-tie-and-no-midpoints", "list-of-arrays"],
)
def test_other_styles_pass(exercise_id, source):
    result = check_in_process(exercise_id, source)
    assert result.passed, format_report(result)


@pytest.mark.parametrize(
    ("exercise_id", "body"),
    [
        ("entropy", "p = counts / counts.sum(); return -(p * np.log2(p + 1e-12)).sum()"),
        ("mse", "return np.mean((y_true - y_pred) ** 2, dtype=np.float32)"),
        ("sigmoid", "return (1 / (1 + np.exp(-value)) for value in z)"),
        ("sigmoid", "return (1 / (1 + np.exp(-z))).astype(np.longdouble)"),
        ("principal-component", "return -np.linalg.svd(X - X.mean(0))[2][0].astype(complex)"),
        (
            "knn-predict",
            "labels = list(y[np.argsort(((X - query) ** 2).sum(1))[:k]]);"
            "return max(sorted(labels, reverse=True), key=labels.count)",
        ),
    ],
)
def test_rounding_types_signs_and_ties_pass(exercise_id, body):
    result = check_body(exercise_id, body)
    assert result.passed, format_report(result)


@pytest.mark.parametrize(
    ("exercise_id", "body", "expected_text"),
    [
        ("entropy", "print(counts)", "Is a return statement missing?"),
        ("entropy", "return '0.0'", "is a string, but should be a single number"),
        ("entropy", "return 10**5000", "infinity"),
        ("entropy", "return np.log2(counts * 0).sum()", "infinity"),
        ("entropy", "return compute_entropy", "should be a single number"),
        ("mse", "return (y_true - y_pred) ** 2", "shape (1,), but should be a single number"),
        ("entropy", "return -counts * np.log2(counts)", "Is a sum, a mean or an index missing?"),
        ("sigmoid", "return z[:, None]", "Remove the axis of length 1"),
        ("rbf-kernel", "return np.ones((len(B), len(A)))", "Is it transposed?"),
        ("momentum", "return weights", "should be a tuple of length 2"),
        ("momentum", "return weights, 0.5", "result[1] is a single number"),
        ("descent-step", "weights -= learning_rate * gradient; return weights", "argument weights"),
        ("best-split", "return -1, 1.5", "should be from 0 to 0"),
        ("best-split", "return 0, X[:, 0].max()", "leaves one child empty"),
        ("best-split", "return 0, None", "result[1] is None"),
        ("grow-tree", "return {'label': 1}", "should be a label or (feature_index"),
        ("grow-tree", "return (0, 'a', 0, 1)", "should be a label or (feature_index"),
        ("grow-tree", "return int(y[0])", "a split would lower its impurity"),
        ("knn-predict", "return 7", "is 7, but should be 0 or 1"),
        ("merge-clusters", "return 0, 0, 1.0", "two different values"),
        ("principal-component", "return np.ones(X.shape[1])", "should have length 1"),
    ],
)
def test_failure_is_explained(exercise_id, body, expected_text):
    assert expected_text in check_body(exercise_id, body).failure.message


@pytest.mark.parametrize(
    ("exercise_id", "source", "expected_text"),
    [
        ("entropy", LOOPED_ENTROPY.replace(", 2)", ")"), "natural log"),
        ("kmeans-step", LOOPED_KMEANS.replace("min(", "max("), "farthest"),
        (
            "entropy",  # Two mistakes at once: a count of 0 also gives NaN.
            build_answer("entropy", "p = counts / sum(counts)", "return -sum(p * np.log(p))"),
            "natural log",
        ),
        (
            "roc-auc",
            build_answer(
                "roc-auc",
                "pairs = [(a, b) for a in scores[y_true == 1] for b in scores[y_true == 0]]",
                "return sum(a > b for a, b in pairs) / len(pairs)",
            ),
            "should count half",
        ),
    ],
    ids=["natural-log", "farthest-centroid", "two-mistakes", "ties"],
)
def test_mistake_is_recognized_by_its_results(exercise_id, source, expected_text):
    assert expected_text in check_in_process(exercise_id, source).failure.mistake


def test_agreement_on_one_case_names_no_mistake():
    failure = check_body("entropy", "return 0.562335 if len(counts) > 1 else 0").failure
    assert failure.arguments == ("counts = [3, 1]",)  # The natural log gives this value too.
    assert failure.mistake is None


def test_smallest_failing_input_is_reported():
    source = LOOPED_ENTROPY.replace("return total", "return total + (len(counts) >= 3)")
    result = check_in_process("entropy", source)
    assert result.failure.arguments == ("counts = [2, 0, 2]",)
    assert (result.failure.expected, result.failure.actual) == ("1.0", "2.0")
    assert 0 < result.passed_count < result.case_count


def test_traceback_has_only_the_learners_lines():
    source = "import numpy as np\ndef compute_entropy(counts):\n    return np.linalg.inv(counts)"
    failure = check_in_process("entropy", source).failure
    assert failure.message.startswith("LinAlgError: ")
    expected = "answer.py, line 3, in compute_entropy\n  return np.linalg.inv(counts)"
    assert failure.traceback == expected


def test_a_mistake_is_named_whichever_threshold_makes_the_same_split():
    source = load_exercise("best-split").solution.replace("len(child) * ", "")
    source = source.replace("(values[:-1] + values[1:]) / 2", "values[:-1]")
    assert "weight" in check_in_process("best-split", source).failure.mistake.lower()
