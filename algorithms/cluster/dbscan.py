"""DBSCAN: a cluster is a connected set of dense neighborhoods."""

from collections import deque
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats, convert_rows_to_bytes
from mlscope.algorithms.base import Clusterer
from mlscope.algorithms.metrics.distance_matrix import DistanceMatrix, iter_blocks
from mlscope.algorithms.validation import check_at_least, check_sample_weight, require

NOISE = -1
MAX_CANDIDATE_PAIRS = 8_000_000_000  # 1 GB at one bit a pair. 89,000 samples never exceed it.


class Expansion(NamedTuple):
    """A core sample added its unlabeled neighbors to its cluster."""

    sample_index: int
    label: int
    is_new_cluster: bool  # If true, added_indices includes sample_index.
    neighbor_count: float  # The total weight within eps, including the sample's own.
    added_indices: list[int]
    queue_length: int  # The core samples of this cluster that are still to be expanded.


class RadiusGraph:
    """Which samples are within eps of each other, stored as one bit a candidate pair.

    The samples are sorted by the feature of highest variance. A sample's candidates are then a
    contiguous window: those within eps on that feature.
    """

    def __init__(self, X: Floats, weights: Floats, eps: float, metric: str) -> None:
        n_samples = len(X)
        has_window = metric not in ("cosine", "precomputed")
        subsample = X[:: 1 + n_samples // 1000]
        keys = X[:, subsample.var(axis=0).argmax()] if has_window else np.zeros(n_samples)
        order = np.argsort(keys, kind="stable")
        keys, weights = keys[order], weights[order]
        starts = keys.searchsorted(keys - 1.001 * eps)  # The margin covers rounding.
        stops = keys.searchsorted(keys + 1.001 * eps, side="right")
        pair_count = (stops - starts).sum()
        require(
            pair_count <= MAX_CANDIDATE_PAIRS,
            f"eps={eps} gives {pair_count:,} candidate pairs, and the limit is "
            f"{MAX_CANDIDATE_PAIRS:,}. Use a smaller eps or a subsample.",
        )
        test_block = DistanceMatrix(X[order] if has_window else X, metric).build_radius_test(eps)
        is_weighted = (weights != 1).any()
        self.neighbor_counts = np.empty(n_samples)
        self._order: list[int] = order.tolist()  # The sample index at each sorted position.
        self._rows: dict[int, tuple[int, bytes]] = {}  # Each window's first byte, and its bits.
        self._unclaimed = bytearray(b"\xff" * (n_samples // 8 + 1))  # One bit for each position.
        for rows in iter_blocks(n_samples, max(256, int((stops - starts).max()) // 6)):
            first_byte = int(starts[rows.start]) // 8
            window = slice(8 * first_byte, int(stops[rows.stop - 1]))
            is_neighbor = test_block(rows, window)
            bits = np.packbits(is_neighbor, axis=1, bitorder="little")
            self.neighbor_counts[order[rows]] = (
                is_neighbor @ weights[window] if is_weighted else np.bitwise_count(bits).sum(axis=1)
            )
            windows = zip(repeat(first_byte), convert_rows_to_bytes(bits))
            self._rows.update(zip(self._order[rows], windows, strict=True))

    def claim_neighbors(self, sample_index: int) -> list[int]:
        """Return the sorted indices of a sample's neighbors that no earlier call returned."""
        first_byte, row = self._rows[sample_index]
        unclaimed = self._unclaimed[first_byte : first_byte + len(row)]
        bits = int.from_bytes(row, "little") & int.from_bytes(unclaimed, "little")
        indices = []
        while bits:
            offset = bits.bit_length() - 1
            bits ^= 1 << offset
            self._unclaimed[first_byte + offset // 8] ^= 1 << offset % 8
            indices.append(self._order[8 * first_byte + offset])
        indices.sort()
        return indices


@dataclass(eq=False)
class DBSCAN(Clusterer):
    """Cluster by density.

    A core sample has at least min_samples samples within eps, itself included. A border sample
    is within eps of a core sample, and joins the first cluster that reaches it. The rest is
    noise, with the label −1. Above 89,000 samples, an eps that needs more than 1 GB is refused.
    """

    eps: float = 0.5
    _: KW_ONLY
    min_samples: int = 5
    metric: str = "euclidean"

    def steps(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Iterator[Expansion]:
        """Yield one expansion for each core sample, breadth first. y is ignored."""
        X = self._check_fit_features(X)
        require(0 < self.eps < np.inf, f"eps must be finite and > 0, got {self.eps}.")
        check_at_least(1, min_samples=self.min_samples)
        graph = RadiusGraph(X, check_sample_weight(sample_weight, len(X)), self.eps, self.metric)
        self.neighbor_counts_ = graph.neighbor_counts
        self.core_sample_indices_ = np.flatnonzero(self.neighbor_counts_ >= self.min_samples)
        self.components_: Floats = X.take(self.core_sample_indices_, axis=0)

        labels, label = [NOISE] * len(X), 0
        counts = self.neighbor_counts_.tolist()
        for seed in self.core_sample_indices_.tolist():
            if labels[seed] != NOISE:
                continue
            queue = deque([seed])
            while queue:
                index = queue.popleft()
                added = graph.claim_neighbors(index)
                for neighbor in added:
                    labels[neighbor] = label
                    if counts[neighbor] >= self.min_samples and neighbor != seed:
                        queue.append(neighbor)
                yield Expansion(index, label, index == seed, counts[index], added, len(queue))
            label += 1
        self.labels_ = np.array(labels, dtype=np.intp)
