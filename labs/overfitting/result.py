"""What an overfitting run computes, and which model each step shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.complexity import compute_losses
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.overfitting.experiments import Decomposition, Trial
from mlscope.labs.overfitting.families import Family

MIN_STANDARD_ERRORS = 2
MIN_ERROR_RATIO = 1.25


@dataclass(frozen=True, eq=False)
class OverfittingResult:
    """There is a step for each level, then one for each fold, and last one for the choice."""

    data: Dataset
    family: Family
    fit_indices: Ints
    """The training rows, or with the leak all rows."""
    trial: Trial
    fold_trials: Sequence[Trial]
    """Empty for leave-one-out, whose folds are too many to have steps."""
    fold_errors: Floats
    """Shape (n_folds, n_levels)."""
    decomposition: Decomposition

    @property
    def level_count(self) -> int:
        return len(self.family.values)

    @property
    def last_step(self) -> int:
        return self.level_count + len(self.fold_trials)

    @property
    def error_name(self) -> str:
        return "error" if self.data.classes else "MSE"

    @property
    def has_leak(self) -> bool:
        return len(self.fit_indices) > len(self.data.train)

    @property
    def is_leave_one_out(self) -> bool:
        return not self.fold_trials

    def count_finished_folds(self, step: int) -> int:
        if self.is_leave_one_out:
            return len(self.fold_errors)
        return min(max(step - self.level_count + 1, 0), len(self.fold_errors))

    def get_fold_number(self, step: int) -> int:
        """Return the fold that a step validates on, counted from 1, or else 0."""
        return step - self.level_count + 1 if self.level_count <= step < self.last_step else 0

    def compute_validation_errors(self, step: int) -> Floats:
        """Return each level's mean error over the folds finished so far, or NaN before any."""
        if fold_count := self.count_finished_folds(step):
            return self.fold_errors[:fold_count].mean(axis=0)
        return np.full(self.level_count, math.nan)

    def get_level(self, step: int) -> int:
        """Return the level that a step shows: its own, and later the best by validation."""
        if step < self.level_count:
            return step
        # Rounding gives a tie to the simpler model, whatever order the errors were added in.
        return int(self.compute_validation_errors(step).astype(np.float32).argmin())

    def is_gap_significant(self, level: int, best: int) -> bool:
        """Return whether one level's test error is above another's by more than chance.

        The evidence is a paired comparison on the test rows or, where the true function is known,
        a gap in the expected errors too.
        """
        data, expected = self.data, self.decomposition.expected_errors
        losses = compute_losses(self.trial.predictions[[level, best]][:, data.test], data.y_test)
        differences = losses[0] - losses[1]
        if len(differences) > 1:
            standard_error = math.sqrt(differences.var(ddof=1) / len(differences))
            if differences.mean() > MIN_STANDARD_ERRORS * standard_error:
                return True
        return self.decomposition.is_truth_known and all(
            errors[level] > MIN_ERROR_RATIO * errors[best]
            for errors in (self.trial.test_errors, expected)
        )

    def diagnose_level(self, level: int) -> Literal["underfits", "overfits"] | None:
        """Return a verdict only where the errors and their decomposition all support it."""
        if self.has_leak or not len(self.data.test):
            return None
        best, parts = int(self.trial.test_errors.argmin()), self.decomposition
        if not self.is_gap_significant(level, best):
            return None
        train_gap, bias_gap, variance_gap = (
            values[level] - values[best]
            for values in (self.trial.train_errors, parts.bias_squared, parts.variance)
        )
        if level < best and train_gap > 0 and bias_gap > max(variance_gap, 0):
            return "underfits"
        if level > best and train_gap <= 0 and variance_gap > max(bias_gap, 0):
            return "overfits"
        return None
