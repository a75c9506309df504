"""What an SVM run computes, and the model as it stands at one step."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.svm.classifier import SVC
from mlscope.algorithms.svm.smo import Update
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.core.dataset import Dataset


@dataclass(frozen=True, eq=False)
class SvmResult:
    data: Dataset
    boundary: DecisionBoundaryPlot
    model: SVC
    Z: Floats
    """The dataset's rows, scaled as the model takes them."""
    Z_boundary: Floats
    updates: list[Update]
    update_counts: list[int]
    """How many updates have been made by each step."""
    objectives: Floats
    """The dual objective at each step, summed over the pairs of classes."""

    @property
    def last_step(self) -> int:
        return len(self.update_counts) - 1

    @property
    def is_converged(self) -> bool:
        return bool(self.model.n_iter_.max() < self.model.max_iter)


@dataclass(frozen=True, eq=False)
class SolverState:
    """The model at a step. Margins belong to the pair of classes that was updated last."""

    result: SvmResult
    step: int

    @property
    def update_count(self) -> int:
        return self.result.update_counts[self.step]

    @property
    def update(self) -> Update:
        """The latest update or, at step 0, the first one."""
        return self.result.updates[max(self.update_count - 1, 0)]

    @cached_property
    def model(self) -> SVC:
        result, updates = self.result, self.result.updates[: self.update_count]
        if self.step == result.last_step:
            return result.model
        data = result.data
        return result.model.copy_after_updates(updates, result.Z[data.train], data.y_train)

    @property
    def pair_index(self) -> int:
        return self.model.list_class_pairs().index(self.update.class_indices)

    @property
    def intercept(self) -> float:
        return float(self.model.intercept_[self.pair_index])

    def compute_scores(self, Z: Floats) -> Floats:
        return self.model.compute_pair_scores(Z)[:, self.pair_index]

    @cached_property
    def row_indices(self) -> Ints:
        """The dataset's indices of the two classes' training rows. The arrays below follow them."""
        data = self.result.data
        return data.train[np.isin(data.y_train, self.update.class_indices)]

    @cached_property
    def signs(self) -> Ints:
        return np.where(self.result.data.y[self.row_indices] == self.update.class_indices[0], 1, -1)

    @cached_property
    def alphas(self) -> Floats:
        data, model = self.result.data, self.model
        alphas, support = np.zeros((len(data.classes) - 1, len(data.y))), data.train[model.support_]
        alphas[:, support] = np.abs(model.dual_coef_)
        # A row has one coefficient for each class but its own.
        other_class = sum(self.update.class_indices) - data.y[self.row_indices]
        return alphas[other_class - (other_class > data.y[self.row_indices]), self.row_indices]

    @cached_property
    def scores(self) -> Floats:
        return self.compute_scores(self.result.Z[self.row_indices])

    @cached_property
    def slacks(self) -> Floats:
        return np.maximum(0, 1 - self.signs * self.scores).round(12)

    @cached_property
    def weight_norm(self) -> float:
        """‖w‖ in the kernel's feature space: ‖w‖² = Σ αᵢyᵢ (f(xᵢ) − b)."""
        return math.sqrt(max(0, float((self.alphas * self.signs) @ (self.scores - self.intercept))))

    @property
    def margin_width(self) -> float:
        return 2 / self.weight_norm if self.weight_norm else math.inf

    @property
    def primal_objective(self) -> float:
        return self.weight_norm**2 / 2 + self.model.C * float(self.slacks.sum())

    @cached_property
    def example_index(self) -> int:
        """The index in `row_indices` to explain: inside the margin, misclassified or beyond it."""
        margins = self.signs * self.scores
        return int(np.abs(margins - (0.5, -0.5, 1.5)[self.step // 3 % 3]).argmin())

    def get_row_number(self, index: int) -> int:
        """Return the table's row number for an index in `row_indices`."""
        return int(self.result.data.row_indices[self.row_indices[index]]) + 1


get_state = lru_cache(maxsize=4)(SolverState)
