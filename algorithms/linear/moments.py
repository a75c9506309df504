"""XᵀX and Xᵀy about the means: all that a penalized least-squares fit needs from the samples."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats, center_columns
from mlscope.algorithms.centering import CenteredMatrix
from mlscope.algorithms.linear.base import check_linear_features
from mlscope.algorithms.linear.solvers import solve_conjugate_gradient, solve_symmetric
from mlscope.algorithms.sparse import CsrMatrix
from mlscope.algorithms.validation import check_float_column, check_sample_weight, require

OVERFLOW_MESSAGE = "The squares of X or y overflow float64. Scale them first."


class PathPoint(NamedTuple):
    """The fit at one regularization strength."""

    alpha: float
    coef: Floats
    intercept: float


class Moments:
    """Weighted sums of products. `xty` has shape (n_features,)."""

    x_mean: Floats

    def __init__(self, y: Floats, weights: Floats, fit_intercept: bool) -> None:
        self.weights, self.total_weight = weights, float(weights.sum())
        self._fit_intercept = fit_intercept
        self.set_target(y)

    def set_target(self, y: Floats) -> None:
        """Compute `y_mean` and `xty`, which takes much less time than XᵀX does."""
        self.y_mean = np.zeros(())
        with np.errstate(over="ignore", invalid="ignore"):
            if self._fit_intercept:
                y, self.y_mean = center_columns(y, self.weights)
            self.xty = self._sum_products(y)
        require(np.isfinite(self.xty).all(), OVERFLOW_MESSAGE)

    def _sum_products(self, y: Floats) -> Floats:
        """Return Xᵀy for a centered y."""
        raise NotImplementedError

    def solve_ridge(self, alpha: float) -> Floats:
        """Return w = (XᵀX + αI)⁻¹ Xᵀy."""
        raise NotImplementedError

    def improve_ridge(self, alpha: float, start: Floats) -> Floats:
        """Return a w with a lower ridge cost than `start`, in bounded time."""
        raise NotImplementedError

    def make_path_point(self, alpha: float, coef: Floats) -> PathPoint:
        """Add the intercept, which is not penalized: the fit passes through the means."""
        return PathPoint(float(alpha), coef, float(self.y_mean - self.x_mean @ coef))


class DenseMoments(Moments):
    """Holds the Gram matrix XᵀX, with shape (n_features, n_features)."""

    def __init__(self, X: Floats, y: Floats, weights: Floats, fit_intercept: bool) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            self.centered = CenteredMatrix(X, weights, center=fit_intercept)
            self.x_mean, self.gram = self.centered.mean, self.centered.gram
        require(np.isfinite(self.gram).all(), OVERFLOW_MESSAGE)
        super().__init__(y, weights, fit_intercept)

    def _sum_products(self, y: Floats) -> Floats:
        return self.centered.sum_products(y)

    def solve_ridge(self, alpha: float) -> Floats:
        coef = self.improve_ridge(alpha, np.zeros(len(self.xty)))
        return self.improve_ridge(alpha, coef)  # Iterative refinement.

    def improve_ridge(self, alpha: float, start: Floats) -> Floats:
        matrix = self.gram.copy()
        matrix.flat[:: len(matrix) + 1] += alpha
        return start + solve_symmetric(matrix, self.xty - matrix @ start)


class SparseMoments(Moments):
    """Multiplies by XᵀX without forming it, and without centering X, which would make it dense."""

    def __init__(self, X: CsrMatrix, y: Floats, weights: Floats, fit_intercept: bool) -> None:
        self._X, self.x_mean = X, weights @ X / weights.sum() * fit_intercept
        with np.errstate(over="ignore"):
            self.squared_norms = weights @ replace(X, data=X.data**2)  # Bound XᵀX's diagonal.
        require(np.isfinite(self.squared_norms).all(), OVERFLOW_MESSAGE)
        super().__init__(y, weights, fit_intercept)

    def _sum_products(self, y: Floats) -> Floats:
        return (self.weights * y) @ self._X

    def multiply_gram(self, coef: Floats) -> Floats:
        """Return XᵀX @ coef."""
        return self._sum_products(self._X @ coef - self.x_mean @ coef)

    def solve_ridge(self, alpha: float) -> Floats:
        return self._refine(alpha, np.zeros(len(self.xty)), max_iter=4 * len(self.xty))

    def improve_ridge(self, alpha: float, start: Floats) -> Floats:
        return self._refine(alpha, start, max_iter=25)

    def _refine(self, alpha: float, start: Floats, max_iter: int) -> Floats:
        def multiply(coef: Floats) -> Floats:
            return self.multiply_gram(coef) + alpha * coef

        return start + solve_conjugate_gradient(multiply, self.xty - multiply(start), max_iter)


def compute_moments(
    X: Floats | CsrMatrix, y: Floats, weights: Floats, fit_intercept: bool
) -> DenseMoments | SparseMoments:
    """Return the moments of checked arrays."""
    if isinstance(X, CsrMatrix):
        return SparseMoments(X, y, weights, fit_intercept)
    return DenseMoments(X, y, weights, fit_intercept)


def check_regression_data(
    X: Any, y: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[Floats | CsrMatrix, Floats, Floats]:
    """Return X, y and the sample weights, checked."""
    features = check_linear_features(X)
    n_samples = len(features)
    return features, check_float_column(y, n_samples), check_sample_weight(sample_weight, n_samples)
