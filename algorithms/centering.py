"""Products with a table that is measured from its mean."""

from functools import cached_property, reduce

import numpy as np

from mlscope.algorithms.arrays import Floats, center_columns
from mlscope.algorithms.metrics.distance_matrix import iter_blocks

MAX_OFFSET_RATIO = 4  # Of |mean| to the standard deviation. Up to here, XᵀX loses about one digit.
SUBSAMPLE_SIZE = 16


class CenteredMatrix:
    """X − mean, where the mean may be weighted.

    Subtracting the mean takes longer than the product. So if X is near the origin, as it is after
    scaling, the products are taken of X itself, and then corrected by the mean.
    """

    def __init__(self, X: Floats, weights: Floats | None = None, *, center: bool = True) -> None:
        """Without `center`, the mean is taken as 0."""
        weights = None if weights is None or (weights == 1).all() else weights
        self._rows, self._weights = X, weights
        self.mean = self._offset = np.zeros(X.shape[1])  # X − mean = _rows − _offset
        if center and weights is None and _is_near_origin(X, mean := np.ones(len(X)) @ X / len(X)):
            self.mean = self._offset = mean
        elif center:
            self._rows, self.mean = center_columns(X, weights)

    @cached_property
    def gram(self) -> Floats:
        """Σ weight · (x − mean)(x − mean)ᵀ, with shape (n_features, n_features)."""
        rows, weights, offset = self._rows, self._weights, self._offset
        if weights is None:
            return rows.T @ rows - len(rows) * (offset[:, None] * offset)
        blocks = iter_blocks(len(rows), min(len(offset), 32))
        scaled_blocks = (rows[block] * np.sqrt(weights[block, None]) for block in blocks)
        return reduce(np.add, (scaled.T @ scaled for scaled in scaled_blocks))

    def __len__(self) -> int:
        return len(self._rows)

    def to_array(self) -> Floats:
        """Return X − mean, with shape (n_samples, n_features)."""
        return self._rows - self._offset

    def project(self, directions: Floats) -> Floats:
        """Return directions @ (X − mean)ᵀ, for one direction or for one in each row."""
        projections = directions @ self._rows.T
        projections -= (directions @ self._offset)[..., None]
        return projections

    def sum_products(self, y: Floats) -> Floats:
        """Return Σ weight · y · (x − mean), with shape (n_features,)."""
        y = y if self._weights is None else self._weights * y
        return y @ self._rows - y.sum() * self._offset


def _is_near_origin(X: Floats, mean: Floats) -> bool:
    deviations = X[:: 1 + len(X) // SUBSAMPLE_SIZE] - mean
    variances = np.vecdot(deviations.T, deviations.T) / len(deviations)
    return bool((mean * mean <= MAX_OFFSET_RATIO**2 * variances).all())
