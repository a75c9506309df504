"""Sampling variability of means, bootstrap statistics and fitted models."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats, Ints, Seed
from mlscope.algorithms.validation import (
    check_at_least,
    check_features,
    check_float_column,
    make_rng,
    require,
)


def iter_resample_indices(
    n_samples: int, draws: int, size: int | None = None, seed: Seed = None
) -> Iterator[Ints]:
    """Yield `draws` samples of row indices, drawn with replacement; n_samples each by default.

    With the same seed, more draws extend fewer: the first ones stay the same.
    """
    size = n_samples if size is None else size
    check_at_least(1, n_samples=n_samples, size=size)
    check_at_least(0, draws=draws)
    rng = make_rng(seed)
    batch_size = 2**14 // size + 1
    for start in range(0, draws, batch_size):
        yield from rng.integers(n_samples, size=(min(batch_size, draws - start), size))


def draw_sample_means(population: ArrayLike, size: int, draws: int, seed: Seed = None) -> Floats:
    """Return the means of `draws` independent samples. Their standard deviation is σ/√size."""
    values = check_float_column(population, np.size(population), "population")
    resamples = iter_resample_indices(len(values), draws, size, seed)
    return np.array([values[row_indices].sum() for row_indices in resamples]) / size


def compute_skewness(values: Floats) -> float:
    """Return the mean of z³: 0 if symmetric, above 0 for a long right tail, NaN if constant."""
    if not len(values) or values.min() == values.max():
        return math.nan
    z = (values - values.mean()) / values.std()
    return float(np.mean(z * z * z))


def bootstrap(
    sample: ArrayLike, draws: int, statistic: Callable[[Floats], float] = np.mean, seed: Seed = None
) -> Floats:
    """Return the statistic of each resample that `iter_resample_indices` draws from this seed."""
    values = check_float_column(sample, np.size(sample), "sample")
    resamples = iter_resample_indices(len(values), draws, seed=seed)
    return np.array([statistic(values[row_indices]) for row_indices in resamples])


def compute_percentile_interval(
    statistics: ArrayLike, confidence: float = 0.95
) -> tuple[float, float]:
    """Return the range that holds the middle `confidence` of the bootstrap statistics."""
    require(0 < confidence < 1, f"confidence must be in (0, 1), got {confidence}.")
    values = check_float_column(statistics, np.size(statistics), "statistics")
    require(len(values), "statistics must have at least one resample, got none.")
    low, high = np.quantile(values, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def compute_distinct_fraction(resample: Ints, n_samples: int) -> float:
    """Return the fraction of the original rows that a resample holds at least once."""
    return float(np.count_nonzero(np.bincount(resample)) / n_samples)


def compute_expected_distinct_fraction(n_samples: int) -> float:
    """Return 1 − (1 − 1/n)ⁿ, which falls towards 1 − 1/e = 63.2% as n grows."""
    check_at_least(1, n_samples=n_samples)
    return 1 - (1 - 1 / n_samples) ** n_samples


class BiasVariance(NamedTuple):
    """The mean squared error of many fits, and its parts, averaged over the test rows."""

    error: float
    bias_squared: float
    variance: float
    noise: float


def bias_variance(
    predictions: ArrayLike, y: ArrayLike, truth: ArrayLike | None = None
) -> BiasVariance:
    """Split the error of predictions with shape (n_fits, n_test_samples).

    Given the noiseless `truth` of each row, error = bias² + variance + noise on average over
    test sets, and nearly so on one. Without it, noise cannot be told from bias: `noise` is NaN,
    `bias_squared` includes it, and error = bias² + variance exactly.
    """
    prediction_matrix = check_features(predictions)
    y = check_float_column(y, prediction_matrix.shape[1])
    target = y if truth is None else check_float_column(truth, len(y), "truth")
    mean_prediction = prediction_matrix.mean(axis=0)
    return BiasVariance(
        error=float(np.mean((prediction_matrix - y) ** 2)),
        bias_squared=float(np.mean((mean_prediction - target) ** 2)),
        variance=float(np.mean((prediction_matrix - mean_prediction) ** 2)),
        noise=math.nan if truth is None else float(np.mean((y - target) ** 2)),
    )
