"""The linkage distances between the current clusters, kept up to date as they merge."""

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints, use_small_buffers
from mlscope.algorithms.metrics.distance_matrix import (
    DistanceMatrix,
    compute_squared_norms,
    factor_squared_distances,
    find_origin,
    iter_blocks,
)

BATCH_SIZE = 128
MAX_BLOCK_WIDTH = 2048  # Wider blocks keep 32 rows, since a thinner matrix product is slow.
MIN_RELATIVE_SQUARE = 1e-6  # Of ‖a‖². Above it, a matrix product gives ‖a − b‖² to 9 digits.


class WardCentroids:
    """Ward's distance, √(2 ‖a − b‖² / (1/size_a + 1/size_b)), from the centroids a and b.

    `points` has the row [b, 1, ‖b‖²] for each cluster. Its product with [−2a, ‖a‖², 1] is ‖a − b‖².
    """

    def __init__(self, X: Floats, sizes: Floats) -> None:
        self.points = factor_squared_distances(X - find_origin(X))[1].T.copy()
        self.sizes = sizes

    def find_nearest(self, rows: Ints) -> tuple[Ints, Floats]:
        """Return the nearest other cluster of each cluster in rows, and its distance."""
        points, inverse_sizes = self.points, 0.5 / self.sizes
        own_points, own_inverse_sizes = points.take(rows, axis=0), inverse_sizes[rows]

        def find_minima(squares: Floats, block: slice) -> Ints:
            squares /= own_inverse_sizes[block, None] + inverse_sizes
            squares[np.arange(len(squares)), rows[block]] = np.inf
            return squares.argmin(axis=1)

        queries, nearest = -2 * own_points, np.empty_like(rows)
        queries[:, -2:] = own_points[:, :-3:-1]
        for block in iter_blocks(len(rows), min(len(points), MAX_BLOCK_WIDTH)):
            squares = queries[block] @ points.T
            nearest[block] = find_minima(squares, block)
        squares = compute_squared_norms((own_points - points.take(nearest, axis=0))[:, :-2])
        for i in (squares < MIN_RELATIVE_SQUARE * own_points[:, -1]).nonzero()[0].tolist():
            exact = compute_squared_norms(points[:, :-2] - own_points[i, :-2])
            (nearest[i],) = find_minima(exact[None].copy(), slice(i, i + 1))
            squares[i] = exact[nearest[i]]
        return nearest, np.sqrt(squares / (own_inverse_sizes + inverse_sizes[nearest]))

    def merge_pairs(self, a: Ints, b: Ints, kept: Ints) -> None:
        """Replace each cluster in a by its union with that in b, and keep only `kept`."""
        points, sizes, added_sizes = self.points, self.sizes, self.sizes[b]
        sizes[a] = union_sizes = sizes[a] + added_sizes
        unions = points.take(a, axis=0)
        unions += (points.take(b, axis=0) - unions) * (added_sizes / union_sizes)[:, None]
        unions[:, -1] = compute_squared_norms(unions[:, :-2])
        points[a] = unions
        self.points, self.sizes = points.take(kept, axis=0), sizes[kept]


def compute_merged_distances(
    linkage: str, to_a: Floats, to_b: Floats, size_a: Floats, size_b: Floats
) -> Floats:
    """Return the distances to the union of clusters a and b, by the Lance–Williams formula."""
    if linkage == "complete":
        return np.maximum(to_a, to_b)
    return (size_a * to_a + size_b * to_b) / (size_a + size_b)


class LinkageMatrix:
    """The matrix of "complete" or "average" distances. `indices` are the clusters' rows in it."""

    @use_small_buffers()
    def __init__(self, distances: DistanceMatrix, sizes: Floats, linkage: str) -> None:
        self.sizes, self.linkage, self.indices = sizes, linkage, np.arange(len(sizes))
        self.matrix = np.empty((len(sizes), len(sizes)))
        for start in range(0, len(sizes), BATCH_SIZE):
            rows, columns = slice(start, start + BATCH_SIZE), slice(start, None)
            block = distances.compute_block(rows, columns)
            self.matrix[rows, columns], self.matrix[columns, rows] = block, block.T
        np.fill_diagonal(self.matrix, np.inf)

    def find_nearest(self, rows: Ints) -> tuple[Ints, Floats]:
        """Return the nearest other cluster of each cluster in rows, and its distance."""
        rows, nearest = self.indices[rows], np.empty_like(rows)
        exclusion = np.full(len(self.matrix), np.inf)
        exclusion[self.indices] = 0
        for block in iter_blocks(len(rows), len(self.matrix)):
            nearest[block] = (self.matrix[rows[block]] + exclusion).argmin(axis=1)
        return self.indices.searchsorted(nearest), self.matrix[rows, nearest]

    def merge_pairs(self, a: Ints, b: Ints, kept: Ints) -> None:
        """Replace each cluster in a by its union with that in b, and keep only `kept`."""
        matrix, sizes = self.matrix, self.sizes
        for block in iter_blocks(len(a), len(matrix)):
            rows_a, rows_b = self.indices[a[block]], self.indices[b[block]]
            size_a, size_b = sizes[a[block]], sizes[b[block]]
            merged = compute_merged_distances(
                self.linkage, matrix[rows_a], matrix[rows_b], size_a[:, None], size_b[:, None]
            )
            merged[:, rows_a] = compute_merged_distances(  # Between two of the new unions.
                self.linkage, merged[:, rows_a], merged[:, rows_b], size_a, size_b
            )
            matrix[rows_a], matrix[:, rows_a] = merged, merged.T
        sizes[a] += sizes[b]
        self.sizes, self.indices = sizes[kept], self.indices[kept]
        if 2 * len(kept) <= len(matrix):  # Drop the rows and columns of merged clusters.
            self.matrix = matrix[np.ix_(self.indices, self.indices)]
            self.indices = np.arange(len(kept))
