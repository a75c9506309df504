"""Histogram bins: one for each distinct value of each feature."""

from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Array, Ints


class Bins:
    """The features in ascending order of their number of values, and their bins in that order.

    So the features that suit a histogram are a prefix, and so are their bins. A feature's index in
    that order is its position.
    """

    def __init__(self, ranks: Array, n_values: Ints) -> None:
        self.features = n_values.argsort(kind="stable")
        self.ranks, self.sizes = ranks[self.features], n_values[self.features]
        self.n_binary = int(np.count_nonzero(n_values == 2))

    def count_entries(self, n_features: int) -> int:
        """Return how many columns of `row_bins` hold the first n_features (n_binary or more)."""
        return self.row_bins.shape[1] - (len(self.sizes) - n_features)

    @cached_property
    def row_bins(self) -> Array:
        """The bins of every row, with shape (n_rows, n_entries).

        The sum to the right of a split never includes rank 0, so a row lists only the binary
        features in which it has rank 1, padded with bin 0. The one-hot columns of a categorical
        variable then cost as much as one feature.
        """
        n_binary, dtype = self.n_binary, np.min_scalar_type(self.sizes.sum())
        starts = self.sizes.cumsum() - self.sizes
        dense = self.ranks[n_binary:] + starts[n_binary:, None].astype(dtype)
        if n_binary == 0:
            return dense.T.copy()
        is_set = self.ranks[:n_binary].T.astype(bool, order="C")
        cells = np.flatnonzero(is_set)
        rows = cells // n_binary
        counts = np.bincount(rows, minlength=len(is_set))
        n_sparse = int(counts.max())
        row_bins = np.zeros((len(is_set), n_sparse + len(dense)), dtype)
        row_bins[:, n_sparse:] = dense.T
        entries = np.arange(len(rows)) - (counts.cumsum() - counts)[rows]
        row_bins.ravel()[rows * row_bins.shape[1] + entries] = 2 * (cells - rows * n_binary) + 1
        return row_bins
