"""What a linear regression run computes, and the fit at one of its steps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.linear.inference import CoefficientTest, Summary
from mlscope.algorithms.linear.selection import SelectionStep
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.plots import Axis
from mlscope.labs.linear.terms import Terms

STEPS_PER_BLOCK = 20
"""A long run is fitted a block at a time. The axes cover the blocks so far."""


class ScoredStep(NamedTuple):
    selection: SelectionStep
    test_r2: float
    test_rmse: float
    predictions: Floats
    """For the plotted rows."""


@dataclass(frozen=True, eq=False)
class LinearResult:
    data: Dataset
    boundary: DecisionBoundaryPlot
    terms: Terms
    method: str
    significance: float
    steps: Sequence[ScoredStep]
    correlations: Floats
    """Among the terms and, last, the target."""

    @property
    def last_step(self) -> int:
        return len(self.steps) - 1

    def list_covered_steps(self, step: int) -> Sequence[ScoredStep]:
        """Return the steps up to the end of the block that holds `step`."""
        return self.steps[: max(math.ceil(step / STEPS_PER_BLOCK), 1) * STEPS_PER_BLOCK + 1]

    @property
    def adds_terms(self) -> bool:
        return self.method in ("forward", "listed")

    def get_term_name(self, term_index: int | None) -> str:
        return "intercept" if term_index is None else self.terms.names[term_index]


@dataclass(frozen=True, eq=False)
class Fit:
    """The least-squares fit at one step."""

    result: LinearResult
    step: int
    requested_term: str = "auto"

    @property
    def scored(self) -> ScoredStep:
        return self.result.steps[self.step]

    @property
    def selection(self) -> SelectionStep:
        return self.scored.selection

    @property
    def previous(self) -> "Fit":
        return Fit(self.result, self.step - 1)

    @cached_property
    def axes(self) -> tuple[Axis, Axis]:
        """The axes of the predictions and of the residuals."""
        data, boundary = self.result.data, self.result.boundary
        # Test rows set no axis: a polynomial's error on one can be arbitrarily large.
        is_trained, steps = ~boundary.is_held_out, self.result.list_covered_steps(self.step)
        predictions = np.array([each.predictions for each in steps])[:, is_trained]
        residuals = data.y[boundary.plotted_indices[is_trained]] - predictions
        return (
            Axis.from_values(f"predicted {data.target}", predictions),
            Axis.from_values("residual y − ŷ", residuals, -residuals),
        )

    @property
    def summary(self) -> Summary:
        return self.selection.summary

    @property
    def mse(self) -> float:
        return self.summary.rss / len(self.result.data.train)

    @property
    def r2(self) -> float:
        return round(self.summary.r2, 12)  # Rounded, so that the mean scores exactly 0.

    @property
    def adjusted_r2(self) -> float:
        return round(self.summary.adjusted_r2, 12)

    @cached_property
    def tests(self) -> list[CoefficientTest]:
        """The intercept's t-test, and then each term's in the table's order."""
        tests = sorted(self.summary.terms, key=lambda t: -1 if t.feature is None else t.feature)
        # In an exact fit, t is 0/0 for an estimate that is only rounding error.
        return [
            test._replace(estimate=0.0) if test.std_error == 0 and math.isnan(test.t) else test
            for test in tests
        ]

    @cached_property
    def selected_test(self) -> CoefficientTest:
        """The requested term's test, or else the latest term's, or else the least significant."""
        get_name = self.result.get_term_name
        requested = [test for test in self.tests if get_name(test.feature) == self.requested_term]
        latest = [test for test in self.tests[1:] if test.feature == self.selection.feature]
        return [*requested, *latest, self.least_significant_test][0]

    @property
    def least_significant_test(self) -> CoefficientTest:
        return min(self.tests[1:] or self.tests, key=lambda t: 0 if math.isnan(t.t) else abs(t.t))
