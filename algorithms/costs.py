"""Cost functions for gradient descent: the mean loss of a linear model on a dataset."""

from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.activations import sigmoid
from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.linear.huber import compute_huber_weights
from mlscope.algorithms.linear.least_squares import compute_r_factor
from mlscope.algorithms.linear.logistic import LogisticRegression
from mlscope.algorithms.linear.solvers import solve_symmetric
from mlscope.algorithms.validation import (
    check_features,
    check_float_column,
    check_sample_weight,
    require,
)

MAX_BLOCK_CELLS = 2**18
MAX_REWEIGHTING_STEPS = 500


class Cost(Protocol):
    """What `descend` needs from a cost. A LinearCost and a parsed Expression both provide it."""

    def value(self, points: ArrayLike, /) -> Floats:
        """Return the cost at points with shape (..., n_parameters)."""

    def gradient(self, point: ArrayLike, /) -> Floats:
        """Return the first derivatives, with shape (n_parameters,)."""

    def hessian(self, point: ArrayLike, /) -> Floats:
        """Return the second derivatives, with shape (n_parameters, n_parameters)."""


class LinearCost:
    """The weighted mean loss of the score z = w·x + b. A point is the weights w, then b."""

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        fit_intercept: bool = True,
    ) -> None:
        features = check_features(X)
        self.design = np.c_[features, np.ones(len(features))] if fit_intercept else features
        self.n_samples, self.n_parameters = self.design.shape
        self.y = check_float_column(y, self.n_samples)
        weights = check_sample_weight(sample_weight, self.n_samples)
        self._weights = weights / weights.mean()

    def compute_losses(self, scores: Floats, y: Floats) -> Floats:
        """Return each sample's loss."""
        raise NotImplementedError

    def compute_derivatives(self, scores: Floats, y: Floats) -> Floats:
        """Return the derivative of each sample's loss with respect to its score."""
        raise NotImplementedError

    def compute_second_derivatives(self, scores: Floats, y: Floats) -> Floats:
        """Return the second derivative of each sample's loss with respect to its score."""
        raise NotImplementedError

    def find_minimum(self) -> Floats:
        """Return a point that minimizes the cost, or NaNs if no finite point does."""
        raise NotImplementedError

    def value(self, points: ArrayLike) -> Floats:
        """Return the cost over all samples, at points with shape (..., n_parameters)."""
        points = np.asarray(points)
        flat_points = points.reshape(-1, self.n_parameters)
        totals, block_size = np.empty(len(flat_points)), MAX_BLOCK_CELLS // self.n_samples + 1
        with np.errstate(over="ignore", invalid="ignore"):
            for start in range(0, len(totals), block_size):
                scores = flat_points[start : start + block_size] @ self.design.T
                losses = self.compute_losses(scores, self.y)
                totals[start : start + block_size] = losses @ self._weights
        return totals.reshape(points.shape[:-1]) / self.n_samples

    def gradient(self, point: ArrayLike, batch: Ints | slice = slice(None)) -> Floats:
        """Return the mean of loss′(z)·x over a batch of samples."""
        design = self.design[batch]
        derivatives = self.compute_derivatives(design @ np.asarray(point), self.y[batch])
        return (self._weights[batch] * derivatives) @ design / len(design)

    def hessian(self, point: ArrayLike) -> Floats:
        """Return the mean of loss″(z)·x·xᵀ."""
        with np.errstate(over="ignore", invalid="ignore"):
            curvatures = self.compute_second_derivatives(self.design @ np.asarray(point), self.y)
            return (self.design.T * self._weights * curvatures) @ self.design / self.n_samples

    @cached_property
    def _r_factor(self) -> Floats:
        """The R factor of [design y], whose few rows have the same mean squares."""
        return compute_r_factor(np.c_[self.design, self.y], np.sqrt(self._weights / self.n_samples))

    def _minimize_huber_loss(self, delta: float) -> Floats:
        """Run iteratively reweighted least squares, shrinking the threshold down to delta."""
        whitening, point = self._solve_least_squares()
        basis, residuals = self.design @ whitening, self.design @ point - self.y
        threshold = float(np.abs(residuals).max())
        min_threshold, tolerance = delta or 1e-10 * threshold, 1e-12 * threshold
        for _ in range(MAX_REWEIGHTING_STEPS if threshold > delta else 0):
            threshold = max(0.9 * threshold, min_threshold)
            weights = self._weights * compute_huber_weights(residuals, threshold)
            scaled = basis * np.sqrt(weights)[:, None]
            step = solve_symmetric(scaled.T @ scaled, (weights * residuals) @ basis)
            point, changes = point - whitening @ step, basis @ step
            residuals -= changes
            if threshold == min_threshold and np.abs(changes).max() <= tolerance:
                break
        return point

    def _solve_least_squares(self) -> tuple[Floats, Floats]:
        """Return W such that design @ W has orthogonal columns, and the least-squares point."""
        design, y = self._r_factor[:, :-1], self._r_factor[:, -1]
        scales = np.abs(design).max(axis=0)
        scales[scales == 0] = 1
        left, singular_values, right = np.linalg.svd(design / scales, full_matrices=False)
        is_kept = singular_values > np.finfo(float).eps * max(design.shape) * singular_values[0]
        whitening = (right[is_kept] / scales).T / singular_values[is_kept]
        return whitening, whitening @ (y @ left)[is_kept]


class SquaredError(LinearCost):
    """The mean squared error (MSE), or half of it."""

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        half: bool = False,
        fit_intercept: bool = True,
    ) -> None:
        super().__init__(X, y, sample_weight, fit_intercept=fit_intercept)
        self._factor = 0.5 if half else 1.0

    def value(self, points: ArrayLike) -> Floats:
        """Return the cost from the R factor, in time that is independent of n_samples."""
        with np.errstate(over="ignore", invalid="ignore"):
            scores = np.asarray(points) @ self._r_factor[:, :-1].T
            return self.compute_losses(scores, self._r_factor[:, -1]).sum(axis=-1)

    def compute_losses(self, scores: Floats, y: Floats) -> Floats:
        return self._factor * (scores - y) ** 2

    def compute_derivatives(self, scores: Floats, y: Floats) -> Floats:
        return 2 * self._factor * (scores - y)

    def compute_second_derivatives(self, scores: Floats, y: Floats) -> Floats:
        return np.full_like(scores, 2 * self._factor)

    def find_minimum(self) -> Floats:
        return self._solve_least_squares()[1]


class AbsoluteError(LinearCost):
    """The mean absolute error (MAE). At a residual of 0 the subgradient is taken as 0."""

    def compute_losses(self, scores: Floats, y: Floats) -> Floats:
        return np.abs(scores - y)

    def compute_derivatives(self, scores: Floats, y: Floats) -> Floats:
        return np.sign(scores - y)

    def compute_second_derivatives(self, scores: Floats, y: Floats) -> Floats:
        return np.zeros_like(scores)

    def find_minimum(self) -> Floats:
        return self._minimize_huber_loss(delta=0)


class HuberLoss(LinearCost):
    """The mean of ½r² for a residual with |r| ≤ delta, and of delta·(|r| − ½delta) beyond."""

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        delta: float = 1.0,
        fit_intercept: bool = True,
    ) -> None:
        super().__init__(X, y, sample_weight, fit_intercept=fit_intercept)
        require(0 < delta < np.inf, f"delta must be finite and > 0, got {delta}.")
        self.delta = delta

    def compute_losses(self, scores: Floats, y: Floats) -> Floats:
        clipped = self.compute_derivatives(scores, y)
        return clipped * (scores - y - clipped / 2)

    def compute_derivatives(self, scores: Floats, y: Floats) -> Floats:
        return (scores - y).clip(-self.delta, self.delta)

    def compute_second_derivatives(self, scores: Floats, y: Floats) -> Floats:
        return np.where(np.abs(scores - y) <= self.delta, 1.0, 0.0)

    def find_minimum(self) -> Floats:
        return self._minimize_huber_loss(self.delta)


class LogisticLoss(LinearCost):
    """The mean log loss (cross-entropy) of p = σ(z), for y of 0 or 1."""

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        fit_intercept: bool = True,
    ) -> None:
        super().__init__(X, y, sample_weight, fit_intercept=fit_intercept)
        invalid = self.y[(self.y != 0) & (self.y != 1)]
        require(not len(invalid), f"y must be 0 or 1, got {invalid[:3].tolist()}.")

    def compute_losses(self, scores: Floats, y: Floats) -> Floats:
        return np.logaddexp(0, (1 - 2 * y) * scores)

    def compute_derivatives(self, scores: Floats, y: Floats) -> Floats:
        return sigmoid(scores) - y

    def compute_second_derivatives(self, scores: Floats, y: Floats) -> Floats:
        return sigmoid(scores) * sigmoid(-scores)

    def find_minimum(self) -> Floats:
        if self.y.min() < self.y.max():
            model = LogisticRegression(C=np.inf, tol=1e-8, fit_intercept=False)
            if not model.fit(self.design, self.y, self._weights).separable_:
                return model.coef_[0]
        return np.full(self.n_parameters, np.nan)
