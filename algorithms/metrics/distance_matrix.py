"""The distances between a dataset's samples, computed one block at a time."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, Self

import numpy as np

from mlscope.algorithms.arrays import Bools, Floats, Ints
from mlscope.algorithms.validation import check_choice, require

METRICS = ("euclidean", "manhattan", "chebyshev", "cosine", "precomputed")
BLOCK_CELLS = 2**16  # A block of this many floats fits in the CPU cache.


def iter_blocks(n_rows: int, cells_per_row: int) -> Iterator[slice]:
    """Split range(n_rows) into slices of about BLOCK_CELLS cells, with at least one row each."""
    block_size = max(1, BLOCK_CELLS // max(1, cells_per_row))
    for start in range(0, n_rows, block_size):
        yield slice(start, min(start + block_size, n_rows))


def find_origin(X: Floats) -> Floats:
    """Return a central value of each feature. Unlike the mean, it keeps integer data exact."""
    subsample = np.sort(X[:: 1 + len(X) // 64], axis=0)
    return subsample[len(subsample) // 2]


def compute_squared_norms(X: Floats) -> Floats:
    """Return ‖x‖² for each row of X."""
    is_small = len(X) <= 100  # vecdot starts sooner, and einsum takes less time for each row.
    return np.vecdot(X, X) if is_small else np.einsum("ij,ij->i", X, X)


def factor_squared_distances(X: Floats) -> tuple[Floats, Floats]:
    """Return (left, right) such that (left @ right)[a, b] = −2a·b + ‖a‖² + ‖b‖² = ‖a − b‖².

    left has shape (n_samples, n_features + 2), and right the transposed shape. The rounding
    error grows with the norms, so center X first.
    """
    left, right = np.empty((len(X), X.shape[1] + 2)), np.empty((X.shape[1] + 2, len(X)))
    left[:, -2] = right[-1] = compute_squared_norms(X)
    left[:, -1] = right[-2] = 1
    left[:, :-2], right[:-2] = -2 * X, X.T
    return left, right


class DistanceMatrix:
    """The (n_samples, n_samples) distances between the rows of X, without storing them."""

    def __init__(self, X: Floats, metric: str = "euclidean") -> None:
        check_choice("metric", metric, METRICS)
        self.metric = metric
        if metric == "precomputed":
            is_valid = X.shape[0] == X.shape[1] and X.min() >= 0 and np.allclose(X, X.T)
            require(
                is_valid and np.allclose(X.diagonal(), 0),
                "With metric='precomputed', X must be symmetric and >= 0, with a zero diagonal.",
            )
        elif metric == "cosine":
            norms = np.sqrt(compute_squared_norms(X))
            require(norms.all(), "metric='cosine' is undefined for a row of X that is all zeros.")
            X = X / norms[:, None]
        elif metric == "euclidean":
            self._left, self._right = factor_squared_distances(X - find_origin(X))
        self._rows = X
        self._columns: Any = np.arange(len(X)) if metric == "precomputed" else X.T.copy()

    def select_columns(self, indices: Ints) -> Self:
        """Return the matrix with only these columns."""
        selected = copy(self)
        selected._columns = self._columns.take(indices, axis=-1)
        if self.metric == "euclidean":
            selected._right = self._right.take(indices, axis=-1)
        return selected

    def compute_block(self, rows: slice, columns: slice = slice(None)) -> Floats:
        """Return a block of distances, from the differences of the coordinates."""
        samples, others = self._rows[rows], self._columns[..., columns]
        if self.metric == "precomputed":
            return samples[:, others]
        distances = np.empty((len(samples), others.shape[1]))
        for block in iter_blocks(len(samples), others.size):
            differences = others - samples[block, :, None]  # (rows, features, columns)
            if self.metric == "manhattan":
                distances[block] = np.abs(differences).sum(axis=1)
            elif self.metric == "chebyshev":
                distances[block] = np.abs(differences).max(axis=1)
            else:
                np.einsum("ijk,ijk->ik", differences, differences, out=distances[block])
        if self.metric == "cosine":
            return distances / 2  # For unit vectors, ‖a − b‖² = 2 (1 − cos θ).
        return np.sqrt(distances, out=distances) if self.metric == "euclidean" else distances

    def estimate_block(self, rows: slice) -> Floats:
        """Return `compute_block(rows)` faster, with a relative error of about 1e-10."""
        if self.metric != "euclidean":
            return self.compute_block(rows)
        squares = self._left[rows] @ self._right
        is_inexact = squares <= 1e-5 * self._left[rows, -2, None]  # Small beside ‖a‖².
        indices = np.flatnonzero(is_inexact)
        squares.flat[indices] = self._compute_squares(rows, slice(None), indices)
        return np.sqrt(squares, out=squares)

    def build_radius_test(self, radius: float) -> Callable[[slice, slice], Bools]:
        """Return a function of (rows, columns): whether each distance there is <= radius."""
        if self.metric != "euclidean":
            return lambda rows, columns: self.compute_block(rows, columns) <= radius
        limit, norms = float(radius * radius), self._left[:, -2]
        error_scales = 8 * len(self._right) * (norms + limit)  # Rounding errors, in units of eps.
        # Single precision is twice as fast, unless it leaves too many pairs undecided.
        is_single = 1e-20 < limit < 1e20 and error_scales.max() < 1e6 * limit
        dtype: Any = np.dtype(np.float32 if is_single else np.float64)
        left, right = self._left.astype(dtype, copy=False), self._right.astype(dtype, copy=False)

        def test_block(rows: slice, columns: slice) -> Bools:
            squares = left[rows] @ right[:, columns]
            max_error = float(error_scales[rows].max() * np.finfo(dtype).eps)
            is_within = squares <= limit + max_error
            # On a grid many pairs are exactly at the radius, where rounding must not decide.
            indices = np.flatnonzero(is_within & (squares >= limit - max_error))
            if len(indices):
                is_within.flat[indices] = self._compute_squares(rows, columns, indices) <= limit
            return is_within

        return test_block

    def find_closer(self, row: int, limits: Floats) -> tuple[Ints, Floats]:
        """Return the columns with distance² <= limits up to rounding, and their distances."""
        if self.metric != "euclidean":
            distances = self.compute_block(slice(row, row + 1))[0]
            columns = (distances**2 <= limits).nonzero()[0]
            return columns, distances[columns]
        left = self._left[row]
        lower_bounds = (1 - 1e-9) * left @ self._right - 1e-9 * left[-2]  # Allows for rounding.
        columns = (lower_bounds <= limits).nonzero()[0]
        differences = self._columns.take(columns, axis=1).T - self._rows[row]
        return columns, np.sqrt(np.square(differences).cumsum(axis=1)[:, -1])

    def _compute_squares(self, rows: slice, columns: slice, flat_indices: Ints) -> Floats:
        """Return the squared Euclidean distances at some flat indices of a block."""
        samples, others = self._rows[rows], self._columns[:, columns]
        row_indices, column_indices = np.divmod(flat_indices, others.shape[1])
        squares = np.empty(len(flat_indices))
        for block in iter_blocks(len(flat_indices), len(others)):
            differences = others.take(column_indices[block], axis=1)
            differences -= samples[row_indices[block]].T
            squares[block] = np.square(differences).sum(axis=0)
        return squares
