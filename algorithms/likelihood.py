"""Estimate θ, a coin's probability of heads, from independent flips."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.metrics import divide_or_nan
from mlscope.algorithms.validation import check_at_least, require


def compute_likelihood(theta: ArrayLike, heads: int, tails: int) -> Floats:
    """Return θ^heads · (1 − θ)^tails: the probability of this sequence of flips.

    It underflows to 0 after about a thousand flips, which is one reason to take its logarithm.
    """
    return np.exp(compute_log_likelihood(theta, heads, tails))


def compute_log_likelihood(theta: ArrayLike, heads: int, tails: int) -> Floats:
    """Return heads · ln θ + tails · ln(1 − θ), which is −∞ where the likelihood is 0."""
    check_at_least(0, heads=heads, tails=tails)
    return _compute_log_powers(theta, heads, tails)


def mle(heads: int, tails: int) -> float:
    """Return the maximum likelihood estimate, heads / flips; NaN before the first flip."""
    check_at_least(0, heads=heads, tails=tails)
    return divide_or_nan(heads, heads + tails)


@dataclass(frozen=True)
class Beta:
    """A distribution of θ, with density ∝ θ^(a − 1) · (1 − θ)^(b − 1). Beta(1, 1) is uniform."""

    a: float = 1.0
    b: float = 1.0

    def __post_init__(self) -> None:
        is_valid = 0 < self.a < math.inf and 0 < self.b < math.inf
        require(is_valid, f"a and b must be finite and > 0, got {self.a} and {self.b}.")

    @property
    def mean(self) -> float:
        return self.a / (self.a + self.b)

    @property
    def mode(self) -> float:
        """The θ of highest density; NaN if the density is flat, or infinite at both ends."""
        a, b = self.a, self.b
        if a > 1 and b > 1:
            return (a - 1) / (a + b - 2)
        if a == b == 1 or max(a, b) < 1:
            return math.nan
        return float(a > b)

    def compute_log_density(self, theta: ArrayLike) -> Floats:
        """Return the logarithm of the density at θ."""
        log_beta = math.lgamma(self.a) + math.lgamma(self.b) - math.lgamma(self.a + self.b)
        return _compute_log_powers(theta, self.a - 1, self.b - 1) - log_beta


def compute_posterior(heads: int, tails: int, prior: Beta) -> Beta:
    """Return the posterior: prior × likelihood is again a Beta distribution."""
    check_at_least(0, heads=heads, tails=tails)
    return Beta(prior.a + heads, prior.b + tails)


def map_estimate(heads: int, tails: int, prior: Beta) -> float:
    """Return the posterior's mode, usually (heads + a − 1) / (flips + a + b − 2)."""
    return compute_posterior(heads, tails, prior).mode


def _compute_log_powers(theta: ArrayLike, m: float, n: float) -> Floats:
    """Return ln(θᵐ · (1 − θ)ⁿ), in which 0⁰ is 1."""
    theta = np.asarray(theta, dtype=np.float64)
    invalid = theta[~((theta >= 0) & (theta <= 1))]
    require(not invalid.size, f"theta must be in [0, 1], got {invalid[:3].tolist()}.")
    with np.errstate(divide="ignore"):
        return m * np.log(theta if m else np.ones_like(theta)) + n * np.log1p(-theta if n else 0)
