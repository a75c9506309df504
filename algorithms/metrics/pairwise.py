"""The Minkowski distance."""

import math
from collections.abc import Iterator
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats

MAX_UNSCALED_POWER = 10  # Higher powers overflow, unless they are of fractions of the maximum.


def compute_minkowski_distance(a: ArrayLike, b: ArrayLike, p: float = 2) -> Floats:
    """Return (Σ|aⱼ − bⱼ|ᵖ)^(1/p) over the last axis; for p = ∞, the maximum |aⱼ − bⱼ|.

    It is a metric only for p ≥ 1: below that, the triangle inequality fails.
    """
    if p <= MAX_UNSCALED_POWER:
        return sum_minkowski_powers(a, b, p) ** (1 / p)
    maximum = reduce(np.maximum, _iter_differences(a, b))
    if p == math.inf:
        return maximum
    unit = np.maximum(maximum, np.finfo(float).tiny)
    powers = ((difference / unit) ** p for difference in _iter_differences(a, b))
    return unit * reduce(np.add, powers) ** (1 / p)


def sum_minkowski_powers(a: ArrayLike, b: ArrayLike, p: float) -> Floats:
    """Return Σ|aⱼ − bⱼ|ᵖ over the last axis, which ranks pairs as their distances do."""
    differences = _iter_differences(a, b)
    if p == int(p):  # Multiplying is many times faster than np.power.
        return reduce(np.add, (reduce(np.multiply, [each] * int(p)) for each in differences))
    return reduce(np.add, (difference**p for difference in differences))


def _iter_differences(a: ArrayLike, b: ArrayLike) -> Iterator[Floats]:
    a, b = np.asarray(a, dtype=np.float64), np.asarray(b, dtype=np.float64)
    return (np.abs(a[..., j] - b[..., j]) for j in range(a.shape[-1]))
