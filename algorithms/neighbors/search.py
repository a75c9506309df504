"""An exact search for the rows that are nearest to each query."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.metrics.distance_matrix import compute_squared_norms, find_origin
from mlscope.algorithms.metrics.pairwise import (
    MAX_UNSCALED_POWER,
    compute_minkowski_distance,
    sum_minkowski_powers,
)
from mlscope.algorithms.trees.features import rank_columns

BLOCK_CELLS = 2**17  # Numbers processed together: few enough to stay in the CPU cache.
LEAF_SIZE = 16

Candidates: TypeAlias = tuple[Floats, Ints, Ints]
"""A block of queries, and sorted (query, row) index pairs that include each one's k nearest."""


class NeighborSearch:
    """Filters the rows to candidates that could be nearest, and ranks those exactly."""

    def __init__(self, rows: Floats, p: float) -> None:
        self.rows, self.p = rows, p
        self._trees: dict[int, _KDTree] = {}  # A cache of one tree, keyed by k.

    @cached_property
    def _brute_force_filter(self) -> "_BruteForceFilter":
        return _EuclideanFilter(self.rows) if self.p == 2 else _BruteForceFilter(self.rows, self.p)

    def _get_tree(self, k: int) -> "_KDTree":
        if k not in self._trees:
            self._trees = {k: _KDTree(self.rows, self.p, k)}
        return self._trees[k]

    def find_nearest(self, queries: Floats, k: int) -> tuple[Floats, Ints]:
        """Return distances and indices of each query's k nearest rows; earlier rows win ties."""
        # With many features all rows are about equally distant, so a tree would prune none.
        uses_tree = queries.shape[1] <= 3 and len(queries) > 200 and len(self.rows) > 1000 + 50 * k
        distances, indices = [], []
        candidate_filter = self._get_tree(k) if uses_tree else self._brute_force_filter
        for query_block, query, row in candidate_filter.iter_candidates(queries, k):
            distance = self._compute_distances(query_block, query, row)
            best = _find_smallest_per_query(query, distance, k)
            distances.append(distance[best])
            indices.append(row[best])
        return np.concatenate(distances), np.concatenate(indices)

    def _compute_distances(self, queries: Floats, query: Ints, row: Ints) -> Floats:
        """Return the distance of each pair, in blocks because ties can make many candidates."""
        size = BLOCK_CELLS // queries.shape[1] + 1
        blocks = (slice(start, start + size) for start in range(0, len(row), size))
        return np.concatenate(
            [
                compute_minkowski_distance(
                    queries.take(query[s], 0), self.rows.take(row[s], 0), self.p
                )
                for s in blocks
            ]
        )


class _BruteForceFilter:
    """Finds a few more than the k nearest rows, without sorting all the distances."""

    def __init__(self, rows: Floats, p: float) -> None:
        self.rows, self.p = np.asfortranarray(rows), p
        self.block_size = BLOCK_CELLS // 4 // len(rows) + 1

    def iter_candidates(self, queries: Floats, k: int) -> Iterator[Candidates]:
        """Filter in blocks that fit the cache. Yield several at once, which are faster to rank."""
        pairs, first, max_pair_count = [], 0, 0
        for start in range(0, len(queries), self.block_size):
            stop = start + self.block_size
            query, row = self._find_candidate_pairs(queries[start:stop], k)
            pairs.append((query + (start - first), row))
            max_pair_count = max(max_pair_count, len(row))
            if stop >= len(queries) or (stop - first) * max_pair_count > BLOCK_CELLS:
                query, row = np.concatenate(pairs, axis=1)
                yield queries[first:stop], query, row
                pairs, first, max_pair_count = [], stop, 0

    def _find_candidate_pairs(self, queries: Floats, k: int) -> tuple[Ints, Ints]:
        score = sum_minkowski_powers if self.p <= MAX_UNSCALED_POWER else compute_minkowski_distance
        scores = score(queries[:, None], self.rows, self.p)
        # Two sums that differ only by rounding can have the same root.
        return _find_pairs_within(scores, _bound_kth_score(scores, k) * (1 + 1e-12))


class _EuclideanFilter(_BruteForceFilter):
    """Gets every |x − q|² − |q|² = |x|² − 2 q·x from one matrix product, in single precision."""

    def __init__(self, rows: Floats) -> None:
        self.block_size = max(2 * BLOCK_CELLS // len(rows), 8 + 2 * rows.shape[1])
        # Rounding error grows with the distance from the origin, so center the rows.
        self.center = find_origin(rows)
        self.unit = float(rows.max() - rows.min()) or 1.0
        self.table = np.empty((rows.shape[1] + 1, len(rows)), np.float32)
        np.divide((rows - self.center).T, self.unit, out=self.table[:-1])
        self.table[-1] = np.einsum("ij,ij->j", self.table[:-1], self.table[:-1])

    def _find_candidate_pairs(self, queries: Floats, k: int) -> tuple[Ints, Ints]:
        # Beyond this bound, all distances are equal to within rounding error.
        q = ((queries - self.center) / self.unit).clip(-1e15, 1e15)
        factors = np.ones((len(q), len(self.table)), np.float32)
        factors[:, :-1] = -2 * q
        scores = factors @ self.table
        bound = _bound_kth_score(scores, k)
        # A score's error is at most ε(|q| + |x|)², and a neighbor has |x| ≤ |q| + its distance.
        epsilon = (len(self.table) + 4) * 2.0**-24
        slack = epsilon * (24 * compute_squared_norms(q) + 6 * np.abs(bound)) + 1e-35
        return _find_pairs_within(scores, (bound + slack).astype(np.float32))


class _KDTree:
    """Splits the rows recursively at the median, and stores each node's bounding box.

    Node j of a level holds `order[edges[j] : edges[j + 1]]`, and its children are 2j and 2j + 1.
    """

    def __init__(self, rows: Floats, p: float, k: int) -> None:
        ranks = rank_columns(rows).ranks
        self.p, self.order, self.n_rows = p, _drop_excess_duplicates(ranks, k), len(rows)
        self.levels: list[tuple[Floats, Floats, Ints]] = []
        n = len(self.order)
        for level in range((n // LEAF_SIZE).bit_length() + 1):
            self.edges = np.arange(2**level + 1) * n >> level
            self.columns = rows.take(self.order, axis=0).T.copy()
            low = np.minimum.reduceat(self.columns, self.edges[:-1], axis=1)
            high = np.maximum.reduceat(self.columns, self.edges[:-1], axis=1)
            widest = (high - low).argmax(axis=0)
            self.levels.append((low, high, widest))
            if n >> level >= LEAF_SIZE:
                node = np.arange(2**level).repeat(np.diff(self.edges))
                keys = node * len(rows) + ranks.take(widest[node] * len(rows) + self.order)
                self.order = self.order[keys.argsort()]

    def iter_candidates(self, queries: Floats, k: int) -> Iterator[Candidates]:
        block_size = BLOCK_CELLS // (4 * (LEAF_SIZE + k)) + 1
        for start in range(0, len(queries), block_size):
            query_block = queries[start : start + block_size]
            yield from self._iter_within_radius(query_block, self._bound_radius(query_block, k))

    def _bound_radius(self, queries: Floats, k: int) -> Floats:
        """Return the distance to the k-th nearest of the rows in and around each query's leaf."""
        query_indices, node = np.arange(len(queries)), np.zeros(len(queries), np.intp)
        for (_, _, widest), (_, high, _) in pairwise(self.levels):
            feature = widest[node]
            node = 2 * node + (queries[query_indices, feature] > high[feature, 2 * node])
        width = min(LEAF_SIZE + 2 * k, len(self.order))
        window = (self.edges[node] - k).clip(0, len(self.order) - width)[:, None] + np.arange(width)
        rows = np.moveaxis(self.columns.take(window, axis=1), 0, -1)
        distances = np.sort(compute_minkowski_distance(queries[:, None], rows, self.p))
        return distances[:, k - 1] * (1 + 1e-9)

    def _iter_within_radius(self, queries: Floats, radius: Floats) -> Iterator[Candidates]:
        """Descend into every node within each query's radius, and yield the rows within it."""
        query, node = np.arange(len(queries)), np.zeros(len(queries), np.intp)
        columns = queries.T.copy()
        for low, high, _ in self.levels[1:]:
            if len(query) > BLOCK_CELLS // 4 and len(queries) > 1:  # Ties can match every node.
                for half in np.array_split(np.arange(len(queries)), 2):
                    yield from self._iter_within_radius(queries[half], radius[half])
                return
            query, node = query.repeat(2), (2 * node).repeat(2)
            node[1::2] += 1
            point = columns.take(query, axis=1)
            closest = np.minimum(np.maximum(point, low.take(node, 1)), high.take(node, 1))
            in_range = np.flatnonzero(
                compute_minkowski_distance(point.T, closest.T, self.p) <= radius[query]
            )
            query, node = query[in_range], node[in_range]
        ends, sizes = self.edges[node + 1], np.diff(self.edges)[node]
        query, position = query.repeat(sizes), (ends - sizes.cumsum()).repeat(sizes)
        position += np.arange(len(position))
        distance = compute_minkowski_distance(
            columns.take(query, 1).T, self.columns.take(position, 1).T, self.p
        )
        in_range, n = np.flatnonzero(distance <= radius[query]), self.n_rows
        yield queries, *np.divmod(np.sort(query[in_range] * n + self.order[position[in_range]]), n)


def _drop_excess_duplicates(ranks: Ints, k: int) -> Ints:
    """Return the row indices, omitting any with k earlier duplicates: it is never a neighbor."""
    order = np.lexsort(ranks)
    sorted_ranks = ranks.take(order, axis=1)
    return np.append(
        order[:k], order[k:][(sorted_ranks[:, k:] != sorted_ranks[:, :-k]).any(axis=0)]
    )


def _bound_kth_score(scores: NDArray[Any], k: int) -> NDArray[Any]:
    """Return, for each query, an upper bound on its k-th smallest score.

    The rows are partitioned into groups, and the k smallest group minimums are k distinct rows.
    """
    n_queries, n_rows = scores.shape
    n_groups = min(n_rows, max(8 * k, 3 * math.isqrt(n_rows)))
    group_minimums = (
        scores[:, : n_rows - n_rows % n_groups].reshape(n_queries, -1, n_groups).min(axis=1)
    )
    return np.partition(group_minimums, k - 1, axis=1)[:, k - 1]


def _find_pairs_within(scores: NDArray[Any], bound: NDArray[Any]) -> tuple[Ints, Ints]:
    return np.divmod(np.flatnonzero(scores <= bound[:, None]), scores.shape[1])


def _find_smallest_per_query(query: Ints, distance: Floats, k: int) -> Ints:
    """Return the indices of each query's k smallest distances, given that `query` is sorted."""
    counts = np.bincount(query)
    table = np.full((len(counts), counts.max()), np.inf)
    table[np.arange(table.shape[1]) < counts[:, None]] = distance
    first = counts.cumsum() - counts
    return first[:, None] + table.argsort(axis=1, kind="stable")[:, :k]
