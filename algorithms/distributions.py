"""The normal, Student's t and F distributions, under scipy's abbreviations.

pdf is the density, sf the survival function P(X > x), and isf its inverse.
"""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.validation import require


def normal_pdf(x: ArrayLike, mean: float = 0.0, std: float = 1.0) -> Floats:
    """Return e^(−z²/2) / (σ√2π), where z = (x − μ) / σ."""
    require(std > 0, f"std must be > 0, got {std}.")
    z = (np.asarray(x, dtype=np.float64) - mean) / std
    return np.exp(-(z**2) / 2) / (std * math.sqrt(math.tau))


def normal_sf(z: float) -> float:
    """Return the probability that a standard normal variable exceeds z."""
    return math.erfc(z / math.sqrt(2)) / 2


def normal_isf(probability: float) -> float:
    """Return the z that a standard normal variable exceeds with this probability."""
    return -NormalDist().inv_cdf(probability)


def t_sf(t: float, df: float) -> float:
    """Return the probability that Student's t exceeds `t`. A two-sided p is 2 · t_sf(|t|, df)."""
    if math.isnan(t) or not df > 0:
        return math.nan
    if t == 0:
        return 0.5
    # t² has an F(1, df) distribution. Logarithms keep it from overflowing.
    tail = _compute_beta_cdf(math.log(df) - 2 * math.log(abs(t)), df / 2, 0.5) / 2
    return tail if t > 0 else 1 - tail


@lru_cache
def t_isf(probability: float, df: float) -> float:
    """Return the value that Student's t exceeds with this probability, by bisection on ln t."""
    require(0 < probability < 1, f"probability must be in (0, 1), got {probability}.")
    if not df > 0:
        return math.nan
    low, high, tail = -700.0, 700.0, min(probability, 1 - probability)
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if t_sf(math.exp(middle), df) > tail else (low, middle)
    return math.copysign(math.exp(low), 0.5 - probability)


def f_sf(f: float, df_numerator: float, df_denominator: float) -> float:
    """Return the probability that an F-distributed variable exceeds f."""
    if math.isnan(f) or not (df_numerator > 0 and df_denominator > 0):
        return math.nan
    if f <= 0:
        return 1.0
    log_odds = math.log(df_denominator / df_numerator) - math.log(f)
    return _compute_beta_cdf(log_odds, df_denominator / 2, df_numerator / 2)


def _compute_beta_cdf(log_odds: float, a: float, b: float) -> float:
    """Return the Beta(a, b) cdf at x, given ln(x / (1 − x)). It is accurate far into the tail."""
    log_x, log_complement = (-np.logaddexp(0, [-log_odds, log_odds])).tolist()
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    prefactor = math.exp(a * log_x + b * log_complement - log_beta)
    x = math.exp(log_x)
    if x < (a + 1) / (a + b + 2):  # The continued fraction converges quickly on this side only.
        return prefactor / (a * _evaluate_continued_fraction(x, a, b))
    return 1 - prefactor / (b * _evaluate_continued_fraction(math.exp(log_complement), b, a))


def _evaluate_continued_fraction(x: float, a: float, b: float) -> float:
    """Return 1 + d₁/(1 + d₂/(1 + …)) for the incomplete Beta function, by Lentz's method."""
    value, numerator, denominator = 1.0, 1.0, math.inf
    for index in range(1, 100_000):
        m = index // 2
        factor = -(a + m) * (a + b + m) if index % 2 else m * (b - m)
        d = factor * x / ((a + index - 1) * (a + index))
        numerator, denominator = 1 + d / numerator or 1e-300, 1 + d / denominator or 1e-300
        value *= numerator / denominator
        if index % 2 and abs(numerator / denominator - 1) < 1e-15:
            break
    return value
