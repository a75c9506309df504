"""What a k-NN run computes, and the vote for one query point."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.metrics.pairwise import compute_minkowski_distance
from mlscope.algorithms.neighbors import KNeighborsClassifier, KNeighborsRegressor
from mlscope.algorithms.preprocessing.scaling import StandardScaler
from mlscope.content.errors import UserError
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.common.deferred import Deferred
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.samples import Sample
from mlscope.labs.knn.dimensions import DimensionTrials


@dataclass(frozen=True, eq=False)
class KnnResult:
    """Arrays have an entry for each k from 0, where the baseline predicts, to `last_step`."""

    data: Dataset
    boundary: DecisionBoundaryPlot
    scaler: StandardScaler
    model: KNeighborsClassifier | KNeighborsRegressor
    baseline: float
    predictions: Labels
    """For the dataset's rows, with shape (last_step + 1, n_samples)."""
    regions: Labels
    """For the boundary plot's rows."""
    scores: Floats
    """Train and test accuracy or R², with shape (2, last_step + 1)."""
    errors: Floats
    """Train and test error rate or RMSE, with the same shape."""
    dimensions: Deferred[DimensionTrials]

    @property
    def last_step(self) -> int:
        return self.model.n_neighbors

    @property
    def is_weighted(self) -> bool:
        return self.model.weights == "distance"

    def find_best_k(self, max_k: int) -> int | None:
        """Return the k up to `max_k` with the lowest test error, if there are test rows."""
        if not max_k or not len(self.data.test):
            return None
        return 1 + int(self.errors[1, 1 : max_k + 1].argmin())


@dataclass(frozen=True, eq=False)
class Vote:
    """The k nearest training rows of one sample, and what they predict."""

    result: KnnResult
    sample: Sample
    k: int
    distances: Floats
    """Increasing, and for more than k rows: the Neighbors panel draws some that never vote."""
    neighbors: Ints
    """The dataset's index of the row at each distance."""

    @cached_property
    def weights(self) -> Floats:
        return self.result.model.compute_vote_weights(self.distances[None])[0, : self.k]

    @cached_property
    def targets(self) -> Labels:
        return self.result.data.y[self.neighbors[: self.k]]

    @cached_property
    def class_weights(self) -> Labels:
        """Each class's total weight."""
        return np.bincount(self.targets, self.weights, len(self.result.data.classes))

    @property
    def radius(self) -> float:
        return float(self.distances[self.k - 1]) if self.k else math.nan

    @cached_property
    def prediction(self) -> float:
        if not self.k:
            return float(self.result.baseline)
        if self.result.data.classes:
            return float(self.class_weights.argmax())
        return float(self.weights @ self.targets / self.weights.sum())


def compute_vote(result: KnnResult, sample: Sample, k: int) -> Vote:
    z = scale_rows(result.scaler, sample.x[None], result.model.p)
    neighbor_count = min(6 * result.last_step + 10, len(result.data.train))
    distances, indices = result.model.kneighbors(z, neighbor_count)
    return Vote(result, sample, k, distances[0], result.data.train[indices[0]])


def scale_rows(scaler: StandardScaler, X: Floats, p: float) -> Floats:
    """Return rows in the units that distances are measured in."""
    Z = scaler.transform(X)
    if not np.isfinite(compute_minkowski_distance(2 * Z, np.zeros(Z.shape[1]), p)).all():
        raise UserError(
            "The distances overflow. Turn scaling on, lower p, or move the query point nearer."
        )
    return Z
