"""Numerical solvers for the linear models. Only the iterative two need no dense XᵀX."""

import math
from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from mlscope.algorithms.arrays import Floats

PROXIMAL_UPDATES_PER_STEP = 25


def solve_symmetric(matrix: Floats, right_side: Floats) -> Floats:
    """Solve matrix @ x = right_side for a positive semidefinite matrix such as XᵀX.

    Raising the diagonal by a factor 1 + 10⁻¹³ makes it invertible, whatever the columns' units.
    """
    norms = np.sqrt(matrix.diagonal())
    norms[norms == 0] = 1
    scaled = matrix / norms / norms[:, None]
    scaled.flat[:: len(scaled) + 1] = 1 + 1e-13
    return (np.linalg.solve(scaled, (right_side / norms).T).T) / norms


def solve_conjugate_gradient(
    multiply: Callable[[Floats], Floats], right_side: Floats, max_iter: int
) -> Floats:
    """Return the minimum-norm x with A @ x = right_side, given multiply(x) = A @ x."""
    solution, residual = np.zeros_like(right_side), right_side.copy()
    direction, squared_norm = residual.copy(), residual @ residual
    tolerance = 1e-18 * squared_norm
    for _ in range(max_iter):
        product = multiply(direction)
        if squared_norm <= tolerance or (curvature := direction @ product) <= 0:
            break
        solution += squared_norm / curvature * direction
        residual -= squared_norm / curvature * product
        previous_norm, squared_norm = squared_norm, residual @ residual
        direction = residual + squared_norm / previous_norm * direction
    return solution


def iter_proximal_solutions(
    compute_gradient: Callable[[Floats], Floats],
    curvatures: Floats,
    l1_penalties: Floats,
    start: Floats,
    tol: float,
) -> Iterator[tuple[Floats, bool]]:
    """Minimize a smooth convex loss + Σ l1_penalty·|w| by accelerated proximal gradient (FISTA).

    `curvatures` approximates the Hessian's diagonal. Yields (w, is_converged) every
    PROXIMAL_UPDATES_PER_STEP updates, until an update is a fraction tol / 100 of the first.
    """
    curvatures = np.where(curvatures > 0, curvatures, 1)
    coef = lookahead = start
    rate, momentum_age, first_norm = 1.0, 0, None
    for update_count in count(1):
        gradient = compute_gradient(lookahead)
        while True:  # Backtrack until the rate is below 1 / the curvature along the update.
            shifted = lookahead - rate / curvatures * gradient
            thresholds = rate / curvatures * l1_penalties
            candidate = shifted - shifted.clip(-thresholds, thresholds)
            update = candidate - lookahead
            squared_norm = float(np.vdot(curvatures * update, update))
            if not rate * np.vdot(compute_gradient(candidate) - gradient, update) > squared_norm:
                break
            rate /= 2
        norm = math.sqrt(squared_norm) / rate
        first_norm = norm if first_norm is None else first_norm
        is_converged = norm <= tol / 100 * first_norm
        if is_converged or update_count % PROXIMAL_UPDATES_PER_STEP == 0:
            yield candidate, is_converged
        if is_converged:
            return
        has_overshot = np.vdot(curvatures * update, candidate - coef) < 0
        momentum_age = 0 if has_overshot else momentum_age + 1
        lookahead = candidate + momentum_age / (momentum_age + 3) * (candidate - coef)
        coef, rate = candidate, rate * 1.05
