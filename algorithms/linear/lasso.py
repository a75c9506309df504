"""The lasso and the elastic net, whose L1 penalty sets some coefficients to exactly 0."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.linear.base import LinearModel
from mlscope.algorithms.linear.moments import (
    DenseMoments,
    PathPoint,
    SparseMoments,
    check_regression_data,
    compute_moments,
)
from mlscope.algorithms.linear.solvers import iter_proximal_solutions, solve_symmetric
from mlscope.algorithms.sparse import CsrMatrix
from mlscope.algorithms.validation import check_at_least, require

STEP_SIZES = np.array([0, 0.1, 0.3, 1])


def soft_threshold(value: float, penalty: float) -> float:
    """Move value towards 0 by penalty, stopping at 0."""
    return math.copysign(abs(value) - penalty, value) if abs(value) > penalty else 0.0


def iter_l1_solutions(
    gram: Floats, xty: Floats, penalties: Floats, start: Floats, tol: float
) -> Iterator[Floats]:
    """Minimize ½wᵀ·gram·w − xty·w + Σ penalty·|w|. Yield w after each iteration, at least one.

    At the minimum, a feature's correlation with the residuals, xty − gram·w, equals its penalty if
    w ≠ 0, and is at most that if w = 0. Coordinate descent finds the active set. Alone it is slow
    on correlated features, so each iteration ends by solving for the whole active set.
    """
    coef, diagonal = start.copy(), gram.diagonal()
    slack = np.where(diagonal > 0, tol * penalties + 1e-13 * np.abs(xty), np.inf)
    limits, correlation = penalties + slack, xty - gram @ coef
    while True:
        for j in ((coef == 0) & (np.abs(correlation) > limits)).nonzero()[0].tolist():
            if abs(value := correlation.item(j)) > limits.item(j):
                coef[j] = value = soft_threshold(value, penalties.item(j)) / diagonal.item(j)
                correlation -= gram[j] * value
        coef = _solve_active_set(gram, xty, penalties, coef)
        coef[np.abs(coef) * diagonal < 1e-12 * penalties] = 0  # Rounding error.
        yield coef.copy()
        correlation = xty - gram @ coef
        violation = np.abs(correlation - penalties * np.sign(coef)) - penalties * (coef == 0)
        rounding_error = 1e-13 * (np.abs(gram) @ np.abs(coef))
        if (violation <= slack + rounding_error).all():
            return


def _solve_active_set(gram: Floats, xty: Floats, penalties: Floats, coef: Floats) -> Floats:
    """Minimize with the signs of `coef` fixed. A coefficient that reaches 0 stays there."""
    while len(active := coef.nonzero()[0]):
        signed_penalties = penalties * np.sign(coef)
        negative_gradient = xty - gram @ coef - signed_penalties
        direction = np.zeros(len(coef))
        active_gram = gram.take(active, axis=0).take(active, axis=1)
        direction[active] = solve_symmetric(active_gram, negative_gradient[active])
        minimizer = coef + direction
        crossing = (minimizer * signed_penalties < 0).nonzero()[0]
        if not len(crossing):
            return minimizer
        zero_steps = np.full(len(coef), np.inf)  # The step size at which each one reaches 0.
        zero_steps[crossing] = -coef[crossing] / direction[crossing]
        # The smallest always lowers the cost. A larger one drops several, and may lower it more.
        sizes = np.maximum(STEP_SIZES, zero_steps.min())[:, None]
        candidates = np.where(zero_steps > sizes, coef + sizes * direction, 0)
        costs = np.vecdot(candidates @ gram / 2 - xty, candidates) + np.abs(candidates) @ penalties
        coef = candidates[costs.argmin()]
    return coef


def _iter_elastic_net_solutions(
    moments: DenseMoments | SparseMoments, alpha: float, l1_ratio: float, start: Floats, tol: float
) -> Iterator[Floats]:
    check_at_least(0, alpha=alpha)
    require(0 <= l1_ratio <= 1, f"l1_ratio must be in [0, 1], got {l1_ratio}.")
    l1 = np.full(len(start), alpha * l1_ratio * moments.total_weight)
    l2 = alpha * (1 - l1_ratio) * moments.total_weight
    if isinstance(moments, DenseMoments):
        gram = moments.gram + l2 * np.eye(len(start)) if l2 else moments.gram
        return iter_l1_solutions(gram, moments.xty, l1, start, tol)
    solutions = iter_proximal_solutions(
        lambda coef: moments.multiply_gram(coef) + l2 * coef - moments.xty,
        moments.squared_norms + l2,
        l1,
        start,
        max(tol, 1e-6),
    )
    return (coef for coef, _ in solutions)


@dataclass(eq=False)
class Lasso(LinearModel):
    """Minimize Σ(y − w·x − b)² / 2n + α·Σ|w|. `steps` yields a PathPoint for each iteration.

    A coefficient stays 0 unless its correlation with the residuals exceeds α by a fraction `tol`.
    """

    alpha: float = 1.0
    fit_intercept: bool = True
    max_iter: int = 1000
    tol: float = 1e-4

    def _get_l1_ratio(self) -> float:
        return 1.0

    def _fit_target(self, X: Floats | CsrMatrix, y: Floats, weights: Floats) -> Iterator[PathPoint]:
        check_at_least(1, max_iter=self.max_iter)
        check_at_least(0, tol=self.tol)
        moments = compute_moments(X, y, weights, self.fit_intercept)
        solutions = _iter_elastic_net_solutions(
            moments, self.alpha, self._get_l1_ratio(), np.zeros(X.shape[1]), self.tol
        )
        for iteration, coef in enumerate(islice(solutions, self.max_iter), 1):
            point = moments.make_path_point(self.alpha, coef)
            self.coef_, self.intercept_, self.n_iter_ = coef, point.intercept, iteration
            yield point


@dataclass(eq=False, kw_only=True)
class ElasticNet(Lasso):
    """Minimize Σ(y − w·x − b)² / 2n + α·(l1_ratio·Σ|w| + (1 − l1_ratio)·½Σw²)."""

    l1_ratio: float = 0.5

    def _get_l1_ratio(self) -> float:
        return self.l1_ratio


def compute_max_alpha(
    X: Any,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    fit_intercept: bool = True,
    l1_ratio: float = 1.0,
) -> float:
    """Return the smallest α that sets every coefficient to 0; infinity if l1_ratio is 0."""
    moments = compute_moments(*check_regression_data(X, y, sample_weight), fit_intercept)
    max_l1_penalty = float(np.abs(moments.xty).max() / moments.total_weight)
    return max_l1_penalty / l1_ratio if l1_ratio else math.inf


def iter_lasso_path(
    X: Any,
    y: ArrayLike,
    alphas: Iterable[float],
    sample_weight: ArrayLike | None = None,
    *,
    fit_intercept: bool = True,
    l1_ratio: float = 1.0,
) -> Iterator[PathPoint]:
    """Yield the fit for each α, warm-started from the last. l1_ratio < 1 is the elastic net."""
    moments = compute_moments(*check_regression_data(X, y, sample_weight), fit_intercept)
    coef = np.zeros(len(moments.xty))
    for alpha in alphas:
        solutions = _iter_elastic_net_solutions(moments, alpha, l1_ratio, coef, tol=1e-9)
        *_, coef = islice(solutions, Lasso.max_iter)
        yield moments.make_path_point(alpha, coef)
