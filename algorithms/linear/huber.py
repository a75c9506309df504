"""Huber regression, whose loss is quadratic for small residuals and linear for outliers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.linear.base import LinearModel
from mlscope.algorithms.linear.moments import compute_moments
from mlscope.algorithms.sparse import CsrMatrix
from mlscope.algorithms.validation import check_at_least

MAX_WEIGHT_RATIO = 1.5  # XᵀWX is reused until a weight has changed by this factor.


class HuberIteration(NamedTuple):
    """The fit after one weighted least-squares solve, and the scale of its residuals."""

    number: int
    coef: Floats
    intercept: float
    scale: float


def compute_huber_weights(residuals: Floats, threshold: float) -> Floats:
    """Return min(1, threshold / |residual|): the weights under which MSE has Huber's gradient."""
    return threshold / np.maximum(np.abs(residuals), threshold)


def estimate_scale(residuals: Floats, weights: Floats, epsilon: float) -> float:
    """Return the σ that minimizes the loss: the root of Σ weight · (min(r²/σ², ε²) − 1)."""
    if (weights != weights[0]).any():  # Equal weights need no argsort, which is slower than sort.
        weights = weights[np.argsort(residuals**2)]
    squares = np.sort(residuals**2)
    inlier_sums, inlier_weights = (weights * squares).cumsum(), weights.cumsum()
    # If the k smallest residuals are the inliers, σ² = inlier_sums[k] / denominators[k].
    denominators = inlier_weights[-1] - epsilon**2 * (inlier_weights[-1] - inlier_weights)
    is_feasible = denominators > 0
    return math.sqrt((inlier_sums[is_feasible] / denominators[is_feasible]).min())


def estimate_momentum(previous_update: Floats, update: Floats) -> float:
    """Return the m in [0, 1] that minimizes ‖update + m · (update − previous_update)‖."""
    difference = previous_update - update
    return min(max(float(update @ difference / (difference @ difference or 1)), 0), 1)


@dataclass(eq=False, kw_only=True)
class HuberRegressor(LinearModel):
    """Minimize Σ(σ + σ·H(residual / σ)) + α·Σw² over w, b and the scale σ.

    H(z) is z² for |z| ≤ epsilon, and 2·epsilon·|z| − epsilon² beyond. The solver is iteratively
    reweighted least squares, and `steps` yields a HuberIteration for each solve. The weights come
    from residuals extrapolated with momentum (Anderson acceleration), which saves solves.
    """

    epsilon: float = 1.35
    max_iter: int = 100
    alpha: float = 0.0001
    fit_intercept: bool = True
    tol: float = 1e-5

    _is_multi_output: ClassVar[bool] = False

    def _fit_target(
        self, X: Floats | CsrMatrix, y: Floats, weights: Floats
    ) -> Iterator[HuberIteration]:
        check_at_least(1, epsilon=self.epsilon, max_iter=self.max_iter)
        check_at_least(0, alpha=self.alpha, tol=self.tol)
        X = X if isinstance(X, CsrMatrix) else np.asfortranarray(X)
        residuals = y - np.partition(y, len(y) // 2)[len(y) // 2] * self.fit_intercept
        self.scale_ = math.sqrt(weights @ residuals**2 / weights.sum()) or 1.0
        min_scale, robust_weights = 1e-12 * self.scale_, np.ones(len(y))
        gram_weights = np.full(len(y), np.inf)
        coef, lookahead, update = np.zeros(X.shape[1]), residuals, np.zeros(len(y))
        for number in range(1, self.max_iter + 1):
            ratios = robust_weights / gram_weights
            if not 1 / MAX_WEIGHT_RATIO <= ratios.min() <= ratios.max() <= MAX_WEIGHT_RATIO:
                moments = compute_moments(X, y, weights * robust_weights, self.fit_intercept)
                gram_weights = robust_weights
            else:  # With the earlier XᵀWX, this target gives the gradient of the current weights.
                moments.set_target(y + (ratios - 1) * lookahead)
            coef = moments.improve_ridge(self.alpha * self.scale_, coef)
            _, self.coef_, self.intercept_ = moments.make_path_point(self.alpha, coef)
            previous_residuals, residuals = residuals, y - X @ coef - self.intercept_
            previous_update, update = update, residuals - lookahead
            momentum = estimate_momentum(previous_update, update) if number > 2 else 0
            lookahead = residuals + momentum * (residuals - previous_residuals)
            # A scale that falls to 0 at once would pin the fit to the samples that it interpolates.
            scale = estimate_scale(lookahead, weights, self.epsilon)
            previous_scale, self.scale_ = self.scale_, max(scale, self.scale_ / 2, min_scale)
            threshold = self.epsilon * self.scale_
            robust_weights = compute_huber_weights(lookahead, threshold)
            self.outliers_, self.n_iter_ = np.abs(residuals) > threshold, number
            yield HuberIteration(number, coef, self.intercept_, self.scale_)
            if np.abs(update).max() + abs(previous_scale - self.scale_) <= self.tol * self.scale_:
                return
