"""The statistics of many samples, or of many resamples of one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.sampling import compute_skewness
from mlscope.labs.core.plots import Axis, Histogram

BIN_COUNT = 32


@dataclass(frozen=True, eq=False)
class SamplingResult:
    population_values: Floats
    """The generated population, or the user's column."""
    is_generated: bool
    pool: Floats
    """What is drawn from: the population, or the one sample that is resampled."""
    size: int
    statistic_name: str
    reference: float
    """The statistic of `population_values`."""
    estimate: float
    """The statistic of `pool`."""
    statistics: Floats
    totals: Sequence[int]
    """How many samples have been drawn at each step."""
    latest_indices: Sequence[Ints]
    """The indices of each step's last sample."""
    distinct_fractions: Floats
    """The running mean share of the rows that a resample holds."""

    @property
    def last_step(self) -> int:
        return len(self.totals) - 1

    @property
    def draws(self) -> int:
        return len(self.statistics)

    @cached_property
    def sigma(self) -> float:
        return float(self.population_values.std())

    @cached_property
    def skew(self) -> float:
        return compute_skewness(self.population_values)

    @property
    def standard_error(self) -> float:
        return self.sigma / math.sqrt(self.size)

    @cached_property
    def x_axis(self) -> Axis:
        return Axis.from_values(self.statistic_name, self.statistics, self.reference)

    @cached_property
    def edges(self) -> Floats:
        return np.linspace(self.x_axis.low, self.x_axis.high, BIN_COUNT + 1)

    @cached_property
    def y_axis(self) -> Axis:
        return Axis("share", 0, 1.2 * self.compute_bin_shares(self.statistics).max())

    @cached_property
    def population_histogram(self) -> Histogram:
        axis = Axis.from_values("", self.population_values)
        is_constant = self.population_values.min() == self.population_values.max()
        counts, edges = np.histogram(
            self.population_values, 2 * BIN_COUNT, (axis.low, axis.high) if is_constant else None
        )
        return Histogram(edges, counts / len(self.population_values), role="other")

    def compute_bin_shares(self, statistics: Floats) -> Floats:
        return np.histogram(statistics, self.edges)[0] / max(1, len(statistics))
