"""Agglomerative clustering: start with one cluster a sample, and merge the closest two."""

import heapq
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats, Ints, convert_rows_to_bytes
from mlscope.algorithms.base import Clusterer, Unweighted
from mlscope.algorithms.cluster.cluster_distances import LinkageMatrix, WardCentroids
from mlscope.algorithms.cluster.linkage import (
    Edge,
    find_reciprocal_edges,
    find_single_linkage_edges,
)
from mlscope.algorithms.metrics.distance_matrix import DistanceMatrix
from mlscope.algorithms.validation import check_at_least, check_choice, require

LINKAGES = ("single", "complete", "average", "ward")
MAX_MATRIX_SAMPLES = 15_000  # The distance matrix then takes 1.8 GB, and 2.3 GB at its peak.
MAX_MAGNITUDE = 1e150  # Squared distances between larger values can overflow.


class Merge(NamedTuple):
    """Two nodes of the dendrogram joined. Nodes below n_samples are the samples themselves."""

    node: int  # n_samples plus the number of earlier merges.
    left: int
    right: int
    left_size: int
    right_size: int
    height: float  # The linkage distance. For Ward it is √(2 × the increase in inertia).


def iter_merges(edges: list[Edge], sort_children: bool) -> Iterator[Merge]:
    """Yield the edges by increasing height, with union-find to name their clusters' nodes."""
    n_samples = len(edges) + 1
    parents, sizes = list(range(2 * n_samples - 1)), [1] * n_samples
    for node, (left, right, height) in enumerate(sorted(edges, key=itemgetter(2)), n_samples):
        while parents[left] != left:
            parents[left] = left = parents[parents[left]]
        while parents[right] != right:
            parents[right] = right = parents[parents[right]]
        if sort_children and left > right:
            left, right = right, left
        parents[left] = parents[right] = node
        sizes.append(sizes[left] + sizes[right])
        yield Merge(node, left, right, sizes[left], sizes[right], height)


def find_first_copies(X: Floats) -> Ints:
    """Return the index of the first row of X that is identical to each row."""
    first_indices: dict[bytes, int] = {}
    return np.array(list(map(first_indices.setdefault, convert_rows_to_bytes(X), range(len(X)))))


def cut_tree(children: Ints, n_clusters: int) -> Ints:
    """Return the labels after the last n_clusters − 1 merges are undone.

    children has shape (n_samples − 1, 2). The clusters are numbered as in scikit-learn.
    """
    n_samples, pairs = len(children) + 1, children.tolist()
    heap = [-(2 * n_samples - 2)]  # Negated, so that the latest node is first.
    for _ in range(n_clusters - 1):
        left, right = pairs[-heap[0] - n_samples]
        heapq.heappush(heap, -left)
        heapq.heappushpop(heap, -right)
    labels = [0] * (2 * n_samples - 1)
    for label, negated_node in enumerate(heap):
        labels[-negated_node] = label
    for merge_index in reversed(range(n_samples - n_clusters)):
        left, right = pairs[merge_index]
        labels[left] = labels[right] = labels[n_samples + merge_index]
    return np.array(labels[:n_samples], dtype=np.intp)


@dataclass(eq=False)
class AgglomerativeClustering(Unweighted, Clusterer):
    """Build the whole dendrogram, and cut it at n_clusters or at distance_threshold.

    The distance between two clusters is the minimum ("single"), maximum ("complete") or mean
    ("average") over their pairs of samples; "ward" merges the two that raise the inertia least.
    "complete" and "average" store the distance matrix, and accept at most 15,000 samples. Where
    distances tie, several dendrograms are valid, and this may be another one than scikit-learn's.
    """

    n_clusters: int | None = 2
    _: KW_ONLY
    metric: str = "euclidean"
    linkage: str = "ward"
    distance_threshold: float | None = None

    def steps(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Iterator[Merge]:
        """Yield all n_samples − 1 merges, by increasing height. y is ignored."""
        X = self._check_fit_features(X)
        require(sample_weight is None, "AgglomerativeClustering does not support sample_weight.")
        n_samples = len(X)
        self._check_parameters(n_samples)
        require(np.abs(X).max() <= MAX_MAGNITUDE, f"X must be within ±{MAX_MAGNITUDE}. Scale it.")
        # scikit-learn leaves single linkage's children unsorted, which decides the label numbers.
        merges = list(iter_merges(self._find_edges(X), sort_children=self.linkage != "single"))
        _, left, right, _, _, heights = zip(*merges, strict=True)
        self.children_, self.distances_ = np.column_stack([left, right]), np.array(heights)
        self.n_leaves_, self.n_connected_components_ = n_samples, 1
        self.n_clusters_ = self.n_clusters or 1 + int(
            np.count_nonzero(self.distances_ >= (self.distance_threshold or 0))
        )
        self.labels_ = cut_tree(self.children_, self.n_clusters_)
        yield from merges

    def _find_edges(self, X: Floats) -> list[Edge]:
        if self.linkage == "single":
            return find_single_linkage_edges(DistanceMatrix(X, self.metric), len(X))
        # Identical rows merge first, at height 0. The search starts from those clusters.
        first_copies = np.arange(len(X)) if self.metric == "precomputed" else find_first_copies(X)
        counts = np.bincount(first_copies)
        distinct = counts.nonzero()[0]
        edges = [(first, i, 0.0) for i, first in enumerate(first_copies.tolist()) if first != i]
        X, sizes = X[distinct], counts[distinct].astype(np.float64)
        if self.linkage == "ward":
            return edges + find_reciprocal_edges(WardCentroids(X, sizes), distinct)
        matrix = LinkageMatrix(DistanceMatrix(X, self.metric), sizes, self.linkage)
        return edges + find_reciprocal_edges(matrix, distinct)

    def _check_parameters(self, n_samples: int) -> None:
        check_choice("linkage", self.linkage, LINKAGES)
        require(n_samples > 1, "X has 1 sample, while a minimum of 2 is required.")
        require(
            (self.n_clusters is None) != (self.distance_threshold is None),
            "Exactly one of n_clusters and distance_threshold must be None.",
        )
        check_at_least(0, distance_threshold=self.distance_threshold or 0)
        require(
            self.n_clusters is None or 1 <= self.n_clusters <= n_samples,
            f"n_clusters must be between 1 and n_samples={n_samples}, got {self.n_clusters}.",
        )
        require(
            self.linkage != "ward" or self.metric == "euclidean",
            f"linkage='ward' requires metric='euclidean', got {self.metric!r}.",
        )
        require(
            self.linkage in ("single", "ward") or n_samples <= MAX_MATRIX_SAMPLES,
            f"linkage={self.linkage!r} accepts at most {MAX_MATRIX_SAMPLES:,} samples, got "
            f"{n_samples:,}. Use a subsample, linkage='ward' or KMeans.",
        )
