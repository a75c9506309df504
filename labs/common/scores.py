"""Scores and errors of a model's predictions, and the curve that compares train with test."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.plots import Line


class Evaluation(NamedTuple):
    error: float
    score: float


def evaluate_rows(data: Dataset, indices: Ints, predicted: Labels) -> Evaluation:
    return Evaluation(
        compute_error(data, indices, predicted), compute_score(data, indices, predicted)
    )


def compute_error(data: Dataset, indices: Ints, predicted: Labels) -> float:
    """Return the error rate or the MSE of predictions for some rows, or NaN for no rows.

    Rows count by their sampling weights, so that the result holds for the whole table.
    """
    y = data.y[indices]
    return average_rows(data, indices, predicted != y if data.classes else np.square(predicted - y))


def compute_score(data: Dataset, indices: Ints, predicted: Labels) -> float:
    """Return the accuracy or the R² of predictions for some rows, or NaN where it is undefined."""
    y = data.y[indices]
    if data.classes:
        return average_rows(data, indices, predicted == y)
    if not len(y) or y.min() == y.max():
        return math.nan
    variance = compute_error(data, indices, np.full(len(y), average_rows(data, indices, y)))
    # Rounded, so that the mean scores exactly 0.
    return (
        round(1 - compute_error(data, indices, predicted) / variance, 12) if variance else math.nan
    )


def compute_split_scores(data: Dataset, predicted: Labels) -> tuple[float, float]:
    """Return the train and test scores, given a prediction for every row of the dataset."""
    train, test = (compute_score(data, rows, predicted[rows]) for rows in (data.train, data.test))
    return train, test


def score_folds(folds: Sequence[Dataset], predictions: Sequence[Labels]) -> Floats:
    """Return each fold's score. One row has no R², so those of leave-one-out are pooled."""
    if folds[0].classes or len(folds[0].test) > 1:
        return np.array(
            [compute_score(f, f.test, p) for f, p in zip(folds, predictions, strict=True)]
        )
    indices = np.concatenate([fold.test for fold in folds])
    return np.full(len(folds), compute_score(folds[0], indices, np.concatenate(predictions)))


def compute_baseline(data: Dataset) -> float:
    """Return the best constant prediction: the training rows' majority class, or their mean."""
    if data.classes:
        return int(np.bincount(data.y_train, data.get_weights(data.train)).argmax())
    return average_rows(data, data.train, data.y_train)


def build_train_test_lines(
    x: ArrayLike,
    train: Floats | Sequence[float],
    test: Floats | Sequence[float],
    until: float | None,
) -> list[Line]:
    """Return the two curves up to x = `until`. With no test rows, `test` is NaN and is left out."""
    lines = [Line(np.asarray(x), np.asarray(train), "train", "train", until)]
    if not np.isnan(test).all():
        lines.append(Line(np.asarray(x), np.asarray(test), "test", "test", until))
    return lines


def average_rows(data: Dataset, indices: Ints, values: NDArray[Any]) -> float:
    """Return the mean of a value for each of some rows, by their sampling weights."""
    if not len(indices):
        return math.nan
    if data.weights is None:  # np.average's own checks take longer than a small sum.
        return float(values.sum() / len(indices))
    return float(np.average(values, weights=data.weights[indices]))
