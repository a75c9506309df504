"""The training features, encoded once for any number of trees."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from mlscope.algorithms.arrays import Array, Floats, Ints
from mlscope.algorithms.metrics.distance_matrix import iter_blocks
from mlscope.algorithms.trees.bins import Bins

MAX_DISTINCT_SHARE = 0.9  # With a larger share of distinct rows, merging duplicates does not pay.


class Ranking(NamedTuple):
    """Each value's rank among the distinct values of its feature."""

    ranks: Array  # (n_features, n_samples)
    n_values: Ints  # (n_features,). A constant feature counts as binary, with every rank 0.
    values: Floats  # The distinct values of each feature in turn, ascending

    def get_values(self, feature_indices: Ints, ranks: Array) -> Floats:
        """Return the values that have these ranks in these features."""
        offsets = np.add.accumulate(self.n_values) - self.n_values
        return self.values.take(offsets[feature_indices] + ranks, mode="clip")


class Duplicates(NamedTuple):
    """Groups of equal rows."""

    distinct_rows: Ints  # One row of each group
    groups: Ints  # Each row's group


def rank_columns(X: Floats) -> Ranking:
    """Return the ranking of X (n_samples, n_features). Binary features need no sort."""
    columns = np.ascontiguousarray(X.T)
    extremes = np.array([columns.min(axis=1), columns.max(axis=1)]).T
    is_minimum = columns == extremes[:, :1]
    is_binary = (is_minimum | (columns == extremes[:, 1:])).all(axis=1)
    ranks, values = (~is_minimum).astype(np.min_scalar_type(len(X))), list(extremes)
    other_features = np.flatnonzero(~is_binary)
    for block in iter_blocks(len(other_features), 4 * len(X)):
        indices = other_features[block]
        order = columns[indices].argsort() + indices[:, None] * len(X)
        ascending, is_new = columns.take(order), np.ones(order.shape, dtype=bool)
        is_new[:, 1:] = ascending[:, 1:] != ascending[:, :-1]
        ranks.ravel()[order] = is_new.cumsum(axis=1, dtype=ranks.dtype) - 1
        for feature, row, mask in zip(indices.tolist(), ascending, is_new, strict=True):
            values[feature] = row.compress(mask)
    n_values = np.array([len(feature_values) for feature_values in values])
    ranks = ranks.astype(np.min_scalar_type(n_values.max()), copy=False)
    return Ranking(ranks, n_values, np.concatenate(values))


def find_duplicates(X: Floats, class_codes: Ints | None = None) -> Duplicates | None:
    """Group the rows that are equal in X and in class. Return None if duplicates are few."""
    with np.errstate(all="ignore"):
        hashes = np.vecdot(X, np.sin(np.arange(1.0, X.shape[1] + 1) ** 2))
    if class_codes is not None:
        hashes += class_codes
    order = hashes.argsort()
    hashes, is_new = hashes[order], np.ones(len(X), dtype=bool)
    is_new[1:] = hashes[1:] != hashes[:-1]
    if np.count_nonzero(is_new) > MAX_DISTINCT_SHARE * len(X):
        return None
    distinct_rows, groups = order.compress(is_new), np.empty_like(order)
    groups[order] = is_new.cumsum() - 1
    matches = distinct_rows[groups]  # Different rows can share a hash, so verify the groups.
    is_same_class = class_codes is None or np.array_equal(class_codes[matches], class_codes)
    is_verified = is_same_class and np.array_equal(X.take(matches, axis=0), X)
    return Duplicates(distinct_rows, groups) if is_verified else None


class TrainingFeatures:
    """X (n_samples, n_features), and the forms of it that splitters use, each built on demand.

    If `class_codes` (n_samples,) is given, rows of different classes are not duplicates.
    """

    def __init__(self, X: Floats, class_codes: Ints | None = None) -> None:
        # Freeing one large block makes the C allocator keep the builder's smaller temporaries,
        # which it would otherwise return to the system and fault in again.
        np.empty(2**21)
        self.X, (self.n_samples, self.n_features) = X, X.shape
        self.duplicates = find_duplicates(X, class_codes)
        self.categorical: list[int] = []  # Features that split into one child a category.

    @cached_property
    def columns(self) -> Floats:
        """X transposed."""
        return np.ascontiguousarray(self.X.T)

    @cached_property
    def ranking(self) -> Ranking:
        """The ranks of X. An exact search needs only the order of the values."""
        if self.duplicates is None:
            return rank_columns(self.X)
        distinct_rows, groups = self.duplicates
        ranking = rank_columns(self.X.take(distinct_rows, axis=0))
        return ranking._replace(ranks=ranking.ranks.take(groups, axis=1, mode="wrap"))

    @cached_property
    def bins(self) -> Bins:
        """The histogram bins of X."""
        return Bins(self.ranking.ranks, self.ranking.n_values)
