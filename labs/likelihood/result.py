"""Coin flips, and the estimates after each."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Bools, Floats
from mlscope.algorithms.likelihood import Beta, compute_log_likelihood, map_estimate, mle


@dataclass(frozen=True, eq=False)
class LikelihoodResult:
    is_heads: Bools
    prior: Beta
    biases: Floats
    """The bias of the coin at each step from 0, which is NaN for typed flips."""

    @property
    def last_step(self) -> int:
        return len(self.is_heads)

    @property
    def is_simulated(self) -> bool:
        return not math.isnan(self.biases[0])

    @cached_property
    def counts_by_step(self) -> list[tuple[int, int]]:
        """The heads and the tails at each step."""
        heads = [0, *self.is_heads.cumsum().tolist()]
        return [(count, flip_count - count) for flip_count, count in enumerate(heads)]

    @cached_property
    def mles(self) -> Floats:
        return np.array([mle(*counts) for counts in self.counts_by_step])

    @cached_property
    def maps(self) -> Floats:
        return np.array([map_estimate(*counts, self.prior) for counts in self.counts_by_step])

    def compute_relative_likelihood(self, theta: Any, step: int) -> Floats:
        """Return the likelihood as a share of its peak, in logs so that it cannot underflow."""
        peak = compute_log_likelihood(self.mles[step], *self.counts_by_step[step]) if step else 0
        return np.exp(compute_log_likelihood(theta, *self.counts_by_step[step]) - peak)
