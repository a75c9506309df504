"""Ordinary least squares, by QR factorization or, where they are as accurate, normal equations."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats, center_columns
from mlscope.algorithms.centering import CenteredMatrix
from mlscope.algorithms.linear.base import LinearModel
from mlscope.algorithms.linear.moments import SparseMoments
from mlscope.algorithms.preprocessing.scaling import ROUNDING_ERROR, standardize_in_place
from mlscope.algorithms.sparse import CsrMatrix
from mlscope.algorithms.validation import (
    check_features,
    check_float_column,
    check_sample_weight,
    require,
)

COLLINEARITY_TOLERANCE = 1e-10  # Relative to a column's norm.
EXACT_FIT_TOLERANCE = 1e-13  # Relative to y's norm.
MAX_NORMAL_CONDITION = 1e6  # Of the standardized XᵀX, for the normal equations.
BLOCK_SIZE = 1024


@dataclass(frozen=True)
class Solution:
    """A least-squares fit. An excluded or collinear column has a `coef` of 0."""

    coef: Floats
    intercept: float
    kept: tuple[int, ...]  # The linearly independent columns.
    # Each collinear column as {earlier column: multiple}, up to a constant.
    collinear: dict[int, dict[int, float]]

    def compute_min_norm_coef(self) -> Floats:
        """Return the coefficients with the smallest Σw² among those that fit equally well."""
        if not self.collinear:
            return self.coef
        null_space = np.zeros((len(self.coef), len(self.collinear)))
        for vector, (column, multiples) in zip(null_space.T, self.collinear.items(), strict=True):
            vector[[column, *multiples]] = [-1, *multiples.values()]
            vector /= np.abs(vector).max()
        return self.coef - null_space @ np.linalg.lstsq(null_space, self.coef)[0]


class LeastSquares:
    """A regression problem, factorized once so that any subset of its columns is cheap to fit.

    The standardized [X y] is QR with orthonormal Q, so the small `r_factor` has the same inner
    products between its columns. Solving through XᵀX instead would lose twice as many digits.
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        fit_intercept: bool = True,
    ) -> None:
        self.X = check_features(X)
        self.y = check_float_column(y, len(self.X))
        weights = check_sample_weight(sample_weight, len(self.X))
        self.fit_intercept, self.n_features = fit_intercept, self.X.shape[1]
        self.n_samples, self.total_weight = int(np.count_nonzero(weights)), float(weights.sum())
        self._weights = weights / self.total_weight
        self._standardized = np.empty((len(self.X), self.n_features + 1), order="F")
        self._standardized[:, :-1], self._standardized[:, -1] = self.X, self.y
        self.means, stds = standardize_in_place(self._standardized, weights, fit_intercept)
        self.scales = np.where(stds > 0, stds, 1)
        self.r_factor = compute_r_factor(self._standardized, np.sqrt(self._weights))
        # A column with a large mean has fewer digits left for its variation.
        self.rounding_errors = ROUNDING_ERROR * np.abs(self.means) / self.scales * (stds > 0)

    def solve(self, columns: Iterable[int] | None = None) -> Solution:
        """Fit these columns, or all. Of collinear columns, the earliest are kept."""
        selected = list(range(self.n_features) if columns is None else columns)
        is_valid = all(0 <= column < self.n_features for column in selected)
        require(is_valid, f"columns must be in [0, {self.n_features}), got {selected}.")
        kept, q, r = self._find_independent_columns(selected)
        coef, scales = np.zeros(self.n_features), self.scales[kept]
        with np.errstate(over="ignore", invalid="ignore"):
            coef[kept] = np.linalg.solve(r, self.r_factor[:, -1] @ q) * self.scales[-1] / scales
            intercept = self.means[-1] - self.means[:-1] @ coef
            # One step of iterative refinement recovers the digits lost to rounding.
            residuals = self.y - self.X @ coef - intercept
            offset = self._weights @ residuals * self.fit_intercept
            correlation = ((self._weights * (residuals - offset)) @ self._standardized)[kept]
            correction = np.linalg.solve(r, np.linalg.solve(r.T, correlation)) / scales
            coef[kept] += correction
            intercept += offset - self.means[kept] @ correction
        require(np.isfinite(intercept), "The coefficients overflow float64. Scale X and y first.")
        dropped = [column for column in selected if column not in kept]
        combinations = np.linalg.solve(r, q.T @ self.r_factor[:, dropped]).T
        collinear = {
            column: self._describe_dependency(column, kept, combination)
            for column, combination in zip(dropped, combinations, strict=True)
        }
        return Solution(coef, float(intercept), tuple(kept), collinear)

    def compute_correlations(self) -> Floats:
        """Return Pearson's r for each pair of columns of [X y], or NaN if one is constant.

        It is the cosine of the angle between two centered columns, so it needs `fit_intercept`.
        """
        norms = np.linalg.norm(self.r_factor, axis=0)
        directions = self.r_factor / np.where(norms > 0, norms, np.nan)
        return directions.T @ directions

    def _find_independent_columns(self, columns: list[int]) -> tuple[list[int], Floats, Floats]:
        """Drop each column that depends on earlier ones. Return the rest, and their Q and R.

        Gram–Schmidt visits each column once, however many of them are dependent.
        """
        max_rank = min(len(columns), self.n_samples - self.fit_intercept)
        # Row k of basis is the combination loadings[k] of the kept columns.
        basis, loadings = np.zeros((max_rank, len(self.r_factor))), np.zeros((max_rank, max_rank))
        kept: list[int] = []
        errors = np.zeros(max_rank)  # The kept columns' rounding errors.
        for column in columns:
            if (rank := len(kept)) == max_rank:
                break
            projections = basis @ self.r_factor[:, column]
            residual = self.r_factor[:, column] - projections @ basis
            residual -= (basis @ residual) @ basis  # A second pass removes the first one's error.
            combination, norm = -projections @ loadings, math.sqrt(residual @ residual)
            combination[rank], errors[rank] = 1, self.rounding_errors[column]
            if norm > COLLINEARITY_TOLERANCE + errors @ np.abs(combination):
                basis[rank], loadings[rank] = residual / norm, combination / norm
                kept.append(column)
        q = basis[: len(kept)].T
        return kept, q, np.triu(q.T @ self.r_factor[:, kept])

    def _describe_dependency(
        self, column: int, kept: list[int], combination: Floats
    ) -> dict[int, float]:
        """Return the combination's terms that exceed rounding error, in X's own units."""
        error = self.rounding_errors[column] + self.rounding_errors[kept] @ np.abs(combination)
        return {
            other: float(multiple * self.scales[column] / self.scales[other])
            for other, multiple in zip(kept, combination, strict=True)
            if abs(multiple) > 100 * COLLINEARITY_TOLERANCE + error
        }


def compute_r_factor(matrix: Floats, row_scales: Floats) -> Floats:
    """Return R of the QR factorization of the scaled rows, in blocks that fit the CPU cache."""
    size = max(BLOCK_SIZE, 8 * matrix.shape[1])
    factors = [
        np.linalg.qr(matrix[start : start + size] * row_scales[start : start + size, None], "r")
        for start in range(0, len(matrix), size)
    ]
    return np.asarray(factors[0] if len(factors) == 1 else np.linalg.qr(np.vstack(factors), "r"))


@np.errstate(all="ignore")
def solve_normal_equations(
    X: Floats, y: Floats, weights: Floats, fit_intercept: bool
) -> Solution | None:
    """Solve XᵀX w = Xᵀy, or return None if X is too ill-conditioned or extreme for that."""
    if len(X) <= X.shape[1]:
        return None
    centered = CenteredMatrix(X, weights, center=fit_intercept)
    norms = np.sqrt(centered.gram.diagonal())
    min_norms = 1e-100 + 1e-8 * np.abs(centered.mean) * math.sqrt(weights.sum())
    if not ((min_norms < norms) & (norms < 1e100)).all():
        return None
    eigenvalues, axes = np.linalg.eigh(centered.gram / norms / norms[:, None])
    if eigenvalues[0] * MAX_NORMAL_CONDITION < eigenvalues[-1]:
        return None
    axes /= norms[:, None]
    inverse = axes / eigenvalues @ axes.T
    y, y_mean = center_columns(y, weights) if fit_intercept else (y, np.zeros(()))
    coef = inverse @ centered.sum_products(y)
    coef += inverse @ centered.sum_products(y - centered.project(coef))  # Iterative refinement.
    intercept = float(y_mean - centered.mean @ coef)
    return (
        Solution(coef, intercept, tuple(range(len(coef))), {}) if np.isfinite(intercept) else None
    )


@dataclass(eq=False, kw_only=True)
class LinearRegression(LinearModel):
    """Minimize Σ(y − w·x − b)². `steps` yields one Solution.

    With collinear features many fits tie, and `coef_` has the minimum norm. `collinear_` and
    `rank_` describe them, except for a large sparse X, which is solved iteratively.
    """

    fit_intercept: bool = True

    _keeps_column_target: ClassVar[bool] = True

    def _fit_target(self, X: Floats | CsrMatrix, y: Floats, weights: Floats) -> Iterator[Solution]:
        if isinstance(X, CsrMatrix):
            moments = SparseMoments(X, y, weights, self.fit_intercept)
            _, self.coef_, self.intercept_ = moments.make_path_point(0, moments.solve_ridge(0))
            yield Solution(self.coef_, self.intercept_, tuple(range(X.shape[1])), {})
            return
        if solution := solve_normal_equations(X, y, weights, self.fit_intercept):
            self.coef_, self.intercept_ = solution.coef, solution.intercept
        else:
            problem = LeastSquares(X, y, weights, fit_intercept=self.fit_intercept)
            solution = problem.solve()
            self.coef_ = solution.compute_min_norm_coef()
            shift = problem.means[:-1] @ (self.coef_ - solution.coef)
            self.intercept_ = float(solution.intercept - shift)
        self.rank_, self.collinear_ = len(solution.kept), solution.collinear
        yield solution
