"""What a logistic regression run computes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlscope.algorithms.activations import sigmoid
from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.linear.inference import WaldTest
from mlscope.algorithms.linear.logistic import Iteration, LogisticRegression
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.core.dataset import Dataset


class Units(NamedTuple):
    """The units that coefficients are reported in: those of (x − mean) / scale."""

    means: Floats
    scales: Floats

    def transform(self, X: Floats) -> Floats:
        return (X - self.means) / self.scales


class Example(NamedTuple):
    """One training row, carried through the sigmoid."""

    row_number: int
    log_odds: float
    probability: float


@dataclass(frozen=True, eq=False)
class LogisticResult:
    data: Dataset
    boundary: DecisionBoundaryPlot
    model: LogisticRegression
    iterations: Sequence[Iteration]
    positive: int
    """The index of the class whose probability the sigmoid gives."""
    is_scaled: bool
    units: Units
    coefs: Floats
    """Shape (last_step + 1, n_classes, n_features). Of two classes, the negative one has zeros."""
    intercepts: Floats
    """Shape (last_step + 1, n_classes)."""
    collinear_indices: Sequence[int]
    """The features that an unpenalized fit leaves out."""
    wald_tests: Sequence[WaldTest]
    """Of the last step's coefficients, if there is no penalty."""

    @property
    def last_step(self) -> int:
        return len(self.iterations) - 1

    @property
    def is_binary(self) -> bool:
        return len(self.data.classes) == 2

    @property
    def is_penalized(self) -> bool:
        return math.isfinite(self.model.C)

    @property
    def is_formula_short(self) -> bool:
        """Whether a caption has room to write the model out."""
        return self.is_binary and len(self.data.feature_names) <= 2

    def compute_cost(self, step: int) -> float:
        return self.iterations[step].penalty - self.iterations[step].log_likelihood

    def compute_class_scores(self, step: int, X: Floats) -> Floats:
        """Return each class's score z, for encoded rows in the table's units."""
        return self.units.transform(X) @ self.coefs[step].T + self.intercepts[step]

    def compute_log_odds(self, step: int, X: Floats) -> Floats:
        """Return ln(p / (1 − p)) for the positive class, against all others."""
        scores = self.compute_class_scores(step, X)
        others = np.logaddexp.reduce(np.delete(scores, self.positive, axis=-1), axis=-1)
        return scores[..., self.positive] - others

    def compute_example(self, step: int) -> Example:
        index = self.data.train[step % len(self.data.train)]
        log_odds = float(self.compute_log_odds(step, self.data.X[index]))
        return Example(self.data.row_indices[index] + 1, log_odds, float(sigmoid(log_odds)))

    def find_largest_coefficient(self, step: int) -> tuple[int, float]:
        """Return the feature's index and the value of the positive class's largest coefficient."""
        coef = self.coefs[step, self.positive]
        index = int(np.abs(coef).argmax())
        return index, float(coef[index])
