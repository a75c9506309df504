"""Scores for predicted values and probabilities. With several targets, each is their mean."""

import math

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.validation import (
    check_column,
    check_float_targets,
    check_sample_weight,
    require,
)


def divide_or_nan(numerator: float, denominator: float) -> float:
    """Return numerator / denominator, or NaN if the denominator is 0."""
    return float(numerator / denominator) if denominator else math.nan


def compute_weighted_mean(values: ArrayLike, sample_weight: ArrayLike | None) -> float:
    """Return the weighted mean of values with shape (n_samples,), or NaN if there are none."""
    column = np.asarray(values)
    if sample_weight is None:
        return divide_or_nan(column.sum(), len(column))
    weights = check_sample_weight(sample_weight, len(column))
    return divide_or_nan(weights @ column, weights.sum())


def _check_targets(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[Floats, Floats]:
    """Return both with shape (n_targets, n_samples)."""
    n_samples = len(np.atleast_1d(np.asarray(y_true)))
    true = np.atleast_2d(check_float_targets(y_true, n_samples, "y_true").T)
    predicted = np.atleast_2d(check_float_targets(y_pred, n_samples, "y_pred").T)
    require(
        true.shape == predicted.shape,
        f"y_true and y_pred must have the same shape, got {true.T.shape} and {predicted.T.shape}.",
    )
    return true, predicted


def _find_unit(values: Floats) -> float:
    """Return a power of two to divide by, which is exact and keeps the squares in range."""
    return math.ldexp(0.5, math.frexp(np.abs(values).max(initial=0))[1])


def _compute_root_mean_square(values: Floats, sample_weight: ArrayLike | None) -> float:
    unit = _find_unit(values)
    return unit * math.sqrt(compute_weighted_mean((values / unit) ** 2, sample_weight))


def mean_squared_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Return the mean of (y − ŷ)²."""
    residuals = np.subtract(*_check_targets(y_true, y_pred))
    with np.errstate(over="ignore"):
        return compute_weighted_mean((residuals**2).mean(axis=0), sample_weight)


def root_mean_squared_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Return √MSE, which is in the target's units."""
    residuals = np.subtract(*_check_targets(y_true, y_pred))
    return sum(_compute_root_mean_square(row, sample_weight) for row in residuals) / len(residuals)


def mean_absolute_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Return the mean of |y − ŷ|."""
    residuals = np.subtract(*_check_targets(y_true, y_pred))
    return compute_weighted_mean(np.abs(residuals).mean(axis=0), sample_weight)


def r2_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Return 1 − Σ(y − ŷ)² / Σ(y − ȳ)²: the fraction of the variance that is explained."""
    scores = []
    for true, predicted in zip(*_check_targets(y_true, y_pred), strict=True):
        deviations = true - compute_weighted_mean(true, sample_weight)
        deviations -= compute_weighted_mean(deviations, sample_weight)  # Exactly 0 if constant.
        unit = _find_unit(deviations)
        with np.errstate(over="ignore"):
            error = compute_weighted_mean(((true - predicted) / unit) ** 2, sample_weight)
        variance = compute_weighted_mean((deviations / unit) ** 2, sample_weight)
        scores.append(1 - divide_or_nan(error, variance))
    return sum(scores) / len(scores)


def adjusted_r2(r2: float, n_samples: int, n_features: int) -> float:
    """Return 1 − (1 − R²)(n − 1) / (n − p − 1), for n samples, p features and an intercept."""
    return 1 - (1 - r2) * divide_or_nan(n_samples - 1, max(n_samples - n_features - 1, 0))


def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
) -> float:
    """Return the mean of −ln(the probability of the true class).

    `y_proba` has shape (n_samples, n_classes), or (n_samples,) for the second of two classes.
    Probabilities are clipped 2⁻⁵² from 0 and 1, so a confident error costs 36, not infinity.
    """
    y = check_column(y_true, np.size(y_true), "y_true")
    if not len(y):
        return math.nan
    # Without return_counts, np.unique imports numpy.ma, which slows a lab's launch.
    classes, _ = np.unique(y if labels is None else labels, return_counts=True)
    p = np.asarray(y_proba, dtype=np.float64)
    if p.ndim == 1:
        p = np.column_stack([1 - p, p])
    require(
        p.shape == (len(y), len(classes)),
        f"y_proba must have shape {(len(y), len(classes))}, got {p.shape}. "
        "If y_true lacks a class, pass labels.",
    )
    is_valid = p.min() >= 0 and p.max() <= 1 + 1e-9
    require(is_valid, f"y_proba must be between 0 and 1, got [{p.min()}, {p.max()}].")
    codes = np.searchsorted(classes[:-1], y)
    unknown = y[classes[codes] != y]
    require(not len(unknown), f"y_true has {unknown[:1].tolist()}, which is not in labels.")
    epsilon = np.finfo(np.float64).eps
    true_class_p = p[np.arange(len(y)), codes].clip(epsilon, 1 - epsilon)
    return compute_weighted_mean(-np.log(true_class_p), sample_weight)
