"""What a DBSCAN run computes, and the k-distances that suggest its eps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Bools, Floats, Ints
from mlscope.algorithms.cluster.dbscan import DBSCAN, NOISE, Expansion
from mlscope.algorithms.metrics.distance_matrix import DistanceMatrix, iter_blocks
from mlscope.labs.common.feature_space import FeatureSpace
from mlscope.labs.core.progress import track_progress

UNREACHED = -2


@dataclass(frozen=True, eq=False)
class DbscanResult:
    """Step k is the state after k expansions. Those that add no row are not steps."""

    space: FeatureSpace
    model: DBSCAN
    expansions: list[Expansion]
    k_distances: Floats
    """Sorted. Empty if the rows are fewer than min_samples."""

    @property
    def last_step(self) -> int:
        return len(self.expansions)

    @cached_property
    def is_core(self) -> Bools:
        return self.model.neighbor_counts_ >= self.model.min_samples

    @cached_property
    def is_noise(self) -> Bools:
        return self.model.labels_ == NOISE

    @cached_property
    def join_steps(self) -> Ints:
        """The step at which each row joins a cluster; for noise, one past the last."""
        steps = np.full(self.space.row_count, self.last_step + 1)
        for step, expansion in enumerate(self.expansions, 1):
            steps[expansion.added_indices] = step
        return steps

    def get_labels(self, step: int) -> Ints:
        """Return each row's cluster so far: NOISE for noise, and UNREACHED if it has none yet."""
        return np.where((self.join_steps <= step) | self.is_noise, self.model.labels_, UNREACHED)

    def count_types(self) -> tuple[int, int, int]:
        """Return the numbers of core, border and noise points."""
        core_count, noise_count = int(self.is_core.sum()), int(self.is_noise.sum())
        return core_count, self.space.row_count - core_count - noise_count, noise_count

    def count_clusters(self, step: int) -> int:
        return self.expansions[step - 1].label + 1 if step else 0

    def get_cluster_size(self, step: int) -> int:
        """Return the size so far of the cluster that this step expands."""
        return int((self.get_labels(step) == self.expansions[step - 1].label).sum())

    def get_type(self, index: int) -> str:
        return "core" if self.is_core[index] else "noise" if self.is_noise[index] else "border"

    def get_neighbor_count(self, index: int) -> int:
        return int(self.model.neighbor_counts_[index])

    def compute_distances(self, index: int) -> Floats:
        return np.linalg.norm(self.space.Z - self.space.Z[index], axis=1)


def compute_k_distances(Z: Floats, k: int) -> Floats:
    """Return each row's distance to its kth nearest row, itself included, in increasing order."""
    if k > len(Z):
        return np.empty(0)
    distances, blocks = DistanceMatrix(Z), list(iter_blocks(len(Z), len(Z) // 4 + 1))
    parts = [
        np.partition(distances.estimate_block(rows), k - 1, axis=1)[:, k - 1].copy()
        for rows in track_progress(blocks, len(blocks), "Measuring distances")
    ]
    return np.sort(np.concatenate(parts))


def find_knee(k_distances: Floats) -> float:
    """Return the value that lies farthest below the straight line between the curve's ends."""
    chord = np.linspace(k_distances[0], k_distances[-1], len(k_distances))
    gaps = (chord - k_distances)[::-1]  # Reversed, so that a curve with no knee gives its maximum.
    return float(k_distances[::-1][gaps.argmax()])
