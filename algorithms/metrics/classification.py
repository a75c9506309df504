"""Scores that compare predicted class labels with the true ones, each with shape (n_samples,)."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats, Labels
from mlscope.algorithms.metrics.confusion import ConfusionCounts
from mlscope.algorithms.metrics.losses import compute_weighted_mean, divide_or_nan
from mlscope.algorithms.validation import check_choice, check_column, check_sample_weight, require


def _check_labels(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[Labels, Labels]:
    n_samples = np.asarray(y_true).size
    true = check_column(y_true, n_samples, "y_true")
    predicted = check_column(y_pred, n_samples, "y_pred")
    require(
        not n_samples or isinstance(true[0], str) == isinstance(predicted[0], str),
        f"y_true and y_pred must both be text or both numeric, "
        f"got {true[:1].tolist()} and {predicted[:1].tolist()}.",
    )
    for labels in true, predicted:
        is_continuous = labels.dtype.kind == "f" and (labels % 1).any()
        require(not is_continuous, "Expected class labels, got scores. Apply a threshold first.")
    return true, predicted


def accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Return the fraction of samples that are predicted correctly."""
    true, predicted = _check_labels(y_true, y_pred)
    return compute_weighted_mean(true == predicted, sample_weight)


def _build_confusion_matrix(
    y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[list[Any], Labels]:
    """Return the sorted classes that occur, and their confusion matrix."""
    true, predicted = _check_labels(y_true, y_pred)
    classes = np.union1d(true, predicted)
    size = len(classes)
    cells = np.searchsorted(classes, true) * size + np.searchsorted(classes, predicted)
    weights = None if sample_weight is None else check_sample_weight(sample_weight, len(cells))
    return classes.tolist(), np.bincount(cells, weights, size * size).reshape(size, size)


def _find_label_indices(classes: list[Any], labels: ArrayLike | None) -> list[int]:
    """Return each label's index in classes, or -1 if it does not occur. None is every class."""
    if labels is None:
        return list(range(len(classes)))
    requested = np.asarray(labels).tolist()
    return [classes.index(label) if label in classes else -1 for label in requested]


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    normalize: str | None = None,
) -> Labels:
    """Return counts with true classes in rows and predicted ones in columns.

    `normalize` divides by the total of each row ("true"), each column ("pred") or "all".
    """
    axes = {None: None, "true": 1, "pred": 0, "all": None}
    check_choice("normalize", normalize, axes)
    classes, matrix = _build_confusion_matrix(y_true, y_pred, sample_weight)
    indices = _find_label_indices(classes, labels)
    require(
        not classes or max(indices) >= 0, f"labels must include one of {classes}, got {labels!r}."
    )
    matrix = np.pad(matrix, (0, 1))[np.ix_(indices, indices)]
    totals = matrix.sum(axis=axes[normalize], keepdims=True)
    return matrix if normalize is None else matrix / np.where(totals > 0, totals, 1)


def _count_one_vs_rest(matrix: Labels, class_indices: list[int]) -> Labels:
    """Return (tp, fp, fn, tn) with each class as the positive one, with shape (n_classes, 4)."""
    matrix = np.pad(matrix, (0, 1))  # Index -1 is a class that does not occur.
    tp, predicted, support = matrix.diagonal(), matrix.sum(axis=0), matrix.sum(axis=1)
    counts = [tp, predicted - tp, support - tp, matrix.sum() - predicted - support + tp]
    return np.transpose(counts).clip(min=0)[class_indices]


def _make_class_metric(
    name: str, get_score: Callable[[ConfusionCounts], float]
) -> Callable[..., Any]:
    """Make the metric that computes one score of ConfusionCounts from predictions."""

    def compute_score(
        y_true: ArrayLike,
        y_pred: ArrayLike,
        *,
        labels: ArrayLike | None = None,
        pos_label: Any = 1,
        average: str | None = "binary",
        sample_weight: ArrayLike | None = None,
        zero_division: float | None = None,
    ) -> float | Floats:
        """Return the score of `pos_label` ("binary"), of each class (None), or an average.

        "macro" weights the classes equally, "weighted" by their sizes, and "micro" pools their
        counts. A score of 0/0 is `zero_division`. By default it is NaN, but 0 within an average,
        so that a class that is never predicted cannot raise it.
        """
        check_choice("average", average, ["binary", "macro", "weighted", "micro", None])
        classes, matrix = _build_confusion_matrix(y_true, y_pred, sample_weight)
        if average == "binary":
            require(len(classes) <= 2, f"Got {len(classes)} classes: use average='macro'.")
            is_known = pos_label in classes or len(classes) < 2
            require(is_known, f"pos_label must be one of {classes}, got {pos_label!r}.")
            labels = [pos_label]
        counts = _count_one_vs_rest(matrix, _find_label_indices(classes, labels))
        if average == "micro":
            counts = counts.sum(axis=0, keepdims=True)
        if zero_division is None:
            zero_division = 0 if average in ("macro", "weighted") else math.nan
        scores = np.array([get_score(ConfusionCounts(*row)) for row in counts.tolist()])
        scores[np.isnan(scores)] = zero_division
        if average is None:
            return scores
        weights = counts[:, 0] + counts[:, 2] if average == "weighted" else np.ones(len(scores))
        is_defined = ~np.isnan(scores)
        return divide_or_nan(scores[is_defined] @ weights[is_defined], weights[is_defined].sum())

    compute_score.__name__ = compute_score.__qualname__ = name
    return compute_score


precision_score = _make_class_metric("precision_score", lambda counts: counts.precision)
recall_score = _make_class_metric("recall_score", lambda counts: counts.recall)
specificity_score = _make_class_metric("specificity_score", lambda counts: counts.specificity)
f1_score = _make_class_metric("f1_score", lambda counts: counts.f1)


def balanced_accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Return the mean recall of the classes in y_true."""
    return recall_score(
        y_true, y_pred, average="macro", sample_weight=sample_weight, zero_division=math.nan
    )


def classification_report(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    target_names: Sequence[str] | None = None,
    sample_weight: ArrayLike | None = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: float = 0,
) -> Any:
    """Return each class's precision, recall, F1 and support, and averages, as text or a dict."""
    classes, matrix = _build_confusion_matrix(y_true, y_pred, sample_weight)
    labels = classes if labels is None else np.asarray(labels).tolist()
    names = [str(name) for name in (labels if target_names is None else target_names)]
    require(len(names) == len(labels), f"target_names must name each of {labels}, got {names}.")
    supports = np.append(matrix.sum(axis=1), 0)[_find_label_indices(classes, labels)]
    options = {"labels": labels, "sample_weight": sample_weight, "zero_division": zero_division}

    def compute_scores(average: str | None) -> list[Any]:
        metrics = precision_score, recall_score, f1_score
        return [metric(y_true, y_pred, average=average, **options) for metric in metrics]

    class_rows = list(zip(names, *compute_scores(None), supports, strict=True))
    average_rows = [
        (f"{average} avg", *compute_scores(average), supports.sum())
        for average in ("micro", "macro", "weighted")
    ]
    if set(labels) >= set(classes):  # Then the three micro averages all equal the accuracy.
        average_rows[0] = ("accuracy", None, None, *average_rows[0][3:])
    headers = ["precision", "recall", "f1-score", "support"]
    if output_dict:
        return {
            name: values[2]
            if values[0] is None
            else dict(zip(headers, map(float, values), strict=True))
            for name, *values in class_rows + average_rows
        }
    name_width = max(len("weighted avg"), digits, *map(len, names))

    def format_line(name: str, *cells: Any) -> str:
        return f"{name:>{name_width}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def format_row(row: tuple[Any, ...]) -> str:
        name, *scores, support = row
        return format_line(name, *("" if s is None else f"{s:.{digits}f}" for s in scores), support)

    sections = ["".join(map(format_row, rows)) for rows in (class_rows, average_rows)]
    return "\n".join([format_line("", *headers), *sections])
