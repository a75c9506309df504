"""What a k-means run computes, and its state at one step."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.cluster.kmeans import Assignment, CenterUpdate
from mlscope.labs.common.clusters import compute_silhouette
from mlscope.labs.common.deferred import Deferred
from mlscope.labs.common.feature_space import FeatureSpace
from mlscope.labs.kmeans.trials import ElbowCurve, StartTrials


@dataclass(frozen=True, eq=False)
class KMeansResult:
    """Step 0 is the initial centroids. Odd steps are assignments, and even steps are updates."""

    space: FeatureSpace
    init: str
    """One of the `init` setting's values, or "typed"."""
    run_count: int
    records: list[Assignment | CenterUpdate]
    """The steps of the best run, from step 1."""
    inertias: Floats
    """For each step. At step 0, each row counts toward its nearest centroid."""
    elbow: Deferred[ElbowCurve]
    starts: Deferred[list[StartTrials]]
    _silhouettes: dict[bytes, float] = field(default_factory=dict)

    @property
    def last_step(self) -> int:
        return len(self.records)

    @cached_property
    def centroid_history(self) -> Floats:
        """The centroids at each step, with shape (last_step + 1, n_clusters, n_features)."""
        return np.array([record.centers for record in [self.records[0], *self.records]])

    def get_labels(self, step: int) -> Ints | None:
        return self.records[step - 1].labels if step > 0 else None

    def compute_silhouette(self, step: int) -> float:
        """Return NaN at step 0. Steps with the same labels share one computation."""
        if (labels := self.get_labels(step)) is None:
            return math.nan
        if (key := labels[self.space.sampled_indices].tobytes()) not in self._silhouettes:
            self._silhouettes[key] = compute_silhouette(self.space, labels)
        return self._silhouettes[key]


@dataclass(frozen=True, eq=False)
class KMeansState:
    result: KMeansResult
    step: int

    @property
    def space(self) -> FeatureSpace:
        return self.result.space

    @property
    def is_assignment(self) -> bool:
        return self.step % 2 == 1

    @property
    def centroids(self) -> Floats:
        return self.result.centroid_history[self.step]

    @property
    def previous_centroids(self) -> Floats:
        return self.result.centroid_history[max(self.step - 1, 0)]

    @property
    def labels(self) -> Ints | None:
        return self.result.get_labels(self.step)

    @cached_property
    def changed_indices(self) -> Ints:
        """The rows that left one cluster for another at this step."""
        previous = self.result.get_labels(self.step - 1)
        return np.flatnonzero(False if previous is None else previous != self.labels)

    def get_members(self, label: int) -> Ints:
        return np.flatnonzero(self.labels == label)

    def compute_distances(self, indices: int | list[int]) -> Floats:
        """Return the distance to each centroid from a row, or from each of several."""
        return np.linalg.norm(self.centroids - self.space.Z[indices][..., None, :], axis=-1)

    @cached_property
    def example_index(self) -> int:
        """The row of the worked example: a reassigned one, or one far from its centroid."""
        indices = self.changed_indices if len(self.changed_indices) else self.space.sampled_indices
        labels = self.result.records[max(self.step - 1, 0)].labels[indices]
        errors = np.linalg.norm(self.space.Z[indices] - self.centroids[labels], axis=1)
        return int(indices[errors.argmax()])

    @cached_property
    def example_coordinate(self) -> tuple[int, int]:
        """The (label, feature) of the centroid coordinate that this update moved the most."""
        sizes = np.bincount(self.result.records[self.step - 1].labels, None, len(self.centroids))
        shifts = np.abs(self.centroids - self.previous_centroids)
        shifts[sizes == 0] = -math.inf
        label, feature = np.unravel_index(shifts.argmax(), shifts.shape)
        return int(label), int(feature)
