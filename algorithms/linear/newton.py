"""Newton's method for the log loss: minimize its local quadratic approximation, and repeat."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.linear.lasso import iter_l1_solutions
from mlscope.algorithms.linear.log_loss import LogLoss, LossEvaluation, SparseLogLoss
from mlscope.algorithms.linear.solvers import iter_proximal_solutions, solve_symmetric

MAX_CHEAP_HESSIAN_COST = 5_000_000  # In multiplications: n_samples × n_coefficients².
MAX_QUASI_NEWTON_STEPS = 60  # After this many, the exact Hessian is worth its cost.
HISTORY_LENGTH = 6
# On separable data, a Newton step always changes some margin by ½ or more.
MAX_CONVERGED_MARGIN_CHANGE = 0.4


class SolverState(NamedTuple):
    """The solver after one iteration."""

    evaluation: LossEvaluation
    method: str  # "start", "newton", "quasi-newton" or "proximal".
    is_finished: bool = False
    is_separable: bool = False


def minimize_log_loss(loss: LogLoss, tol: float) -> Iterator[SolverState]:
    """Yield the start at 0 and each step, until a step's expected decrease is small.

    Small is tol² for each sample and coefficient, a test that is independent of X's units.
    """
    current = loss.evaluate_loss(np.zeros(loss.shape))
    yield SolverState(current, "start")
    min_decrease = tol**2 * loss.total_weight * current.coef.size
    is_unpenalized = not (loss.has_l1 or loss.has_l2)
    is_exact = loss.has_l1 or len(loss.weights) * current.coef.size**2 <= MAX_CHEAP_HESSIAN_COST
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=HISTORY_LENGTH)
    is_separable = False
    for iteration in count(1):
        if is_exact:
            direction = _compute_newton_direction(loss, current)
        else:
            direction = _compute_lbfgs_direction(loss, current, history)
        expected_decrease = (
            loss.compute_l1_penalty(current.coef)
            - loss.compute_l1_penalty(current.coef + direction)
            - float(np.vdot(current.gradient, direction))
        )
        candidate = _search_line(loss, current, direction, expected_decrease)
        is_stalled = candidate is current
        is_small = is_stalled or expected_decrease <= max(min_decrease, 1e-24 * current.cost)
        is_finished = is_small
        if is_unpenalized and is_exact and not is_separable:
            min_change, max_change = loss.compute_margin_range(direction)
            is_moving = max(-min_change, max_change) > MAX_CONVERGED_MARGIN_CHANGE
            # A direction that raises some margins and lowers none decreases the loss without end.
            is_unbounded = is_moving and min_change >= -1e-7 * max_change
            is_separable = bool(is_unbounded or loss.compute_margin_range(candidate.coef)[0] > 1e-6)
            is_finished = is_small and (is_separable or not is_moving or is_stalled)
        elif is_unpenalized and not is_exact and is_small:
            # L-BFGS cannot tell a minimum from partial separation, so Newton's method takes over.
            is_separable = loss.compute_margin_range(candidate.coef)[0] > 1e-6
            is_finished = is_separable or _is_near_minimum(loss, candidate)
        method = "newton" if is_exact else "quasi-newton"
        yield SolverState(candidate, method, is_finished, is_separable)
        if is_finished:
            return
        step, gradient_change = candidate.coef - current.coef, candidate.gradient - current.gradient
        if (curvature := float(np.vdot(step, gradient_change))) > 0:
            history.append((step, gradient_change, curvature))
        current, is_exact = candidate, is_exact or is_small or iteration >= MAX_QUASI_NEWTON_STEPS


def minimize_sparse_log_loss(loss: SparseLogLoss, tol: float) -> Iterator[SolverState]:
    """Yield the start at 0 and each step of proximal gradient descent, which needs no Hessian."""
    start = np.zeros(loss.shape)
    yield SolverState(loss.evaluate_loss(start), "start")
    for coef, is_converged in iter_proximal_solutions(
        lambda coef: loss.evaluate_loss(coef).gradient, loss.curvatures, loss.l1, start, 10 * tol
    ):
        yield SolverState(loss.evaluate_loss(coef), "proximal", is_converged)


def _is_near_minimum(loss: LogLoss, current: LossEvaluation) -> bool:
    """Try a Newton step with the Hessian of every 8th sample, which is cheap and overshoots."""
    if len(loss.weights) < 8 * current.coef.size:  # That Hessian would be singular.
        return False
    hessian = loss.compute_hessian(current.coef, stride=8)
    direction = solve_symmetric(hessian, current.gradient.ravel()).reshape(loss.shape)
    min_change, max_change = loss.compute_margin_range(direction)
    is_small = max(-min_change, max_change) <= MAX_CONVERGED_MARGIN_CHANGE
    return bool(hessian.diagonal().all() and is_small)


def _compute_newton_direction(loss: LogLoss, current: LossEvaluation) -> Floats:
    """Return −H⁻¹g. With an L1 penalty, minimizing the approximation is a lasso problem."""
    gradient, coef, n_outputs = current.gradient.ravel(), current.coef.ravel(), loss.shape[0]
    if n_outputs == 1 and not np.count_nonzero(coef):  # Every p is ½, so this is exact.
        hessian = loss.approximate_hessian(current)
    else:
        hessian = loss.compute_hessian(current.coef)
    if not loss.has_l1:
        return _center_direction(loss, -solve_symmetric(hessian, gradient).reshape(loss.shape))
    if n_outputs > 1:
        # H is singular along the direction that shifts all classes equally, so damp it there.
        damping = np.diag(hessian.diagonal().reshape(loss.shape).mean(axis=0)) / 1000
        hessian += np.tile(damping, (n_outputs, n_outputs))
    penalties = np.tile(loss.l1, n_outputs)
    solutions = iter_l1_solutions(hessian, hessian @ coef - gradient, penalties, coef, tol=1e-7)
    *_, minimizer = islice(solutions, 20)
    return _center_direction(loss, (minimizer - coef).reshape(loss.shape))


def _compute_lbfgs_direction(
    loss: LogLoss, current: LossEvaluation, history: Sequence[tuple[Floats, Floats, float]]
) -> Floats:
    """Estimate −H⁻¹g from an approximate Hessian and the recent changes of the gradient."""
    direction, projections = -current.gradient, []
    for step, gradient_change, curvature in reversed(history):
        projections.append(np.vdot(step, direction) / curvature)
        direction -= projections[-1] * gradient_change
    hessian = loss.approximate_hessian(current)
    if history:  # Rescale it to the curvature that the last step measured.
        _, gradient_change, curvature = history[-1]
        solutions = solve_symmetric(hessian, np.concatenate([direction, gradient_change]))
        direction, scaled_change = solutions.reshape(2, *loss.shape)
        direction *= curvature / np.vdot(gradient_change, scaled_change)
    else:
        direction = solve_symmetric(hessian, direction)
    for step, gradient_change, curvature in history:
        direction += (projections.pop() - np.vdot(gradient_change, direction) / curvature) * step
    return _center_direction(loss, direction)


def _center_direction(loss: LogLoss, direction: Floats) -> Floats:
    """Keep the classes' coefficients summing to 0, since softmax ignores a common shift."""
    if len(direction) == 1:
        return direction
    return direction - direction.sum(axis=0) * (loss.l1 == 0) / len(direction)


def _search_line(
    loss: LogLoss, current: LossEvaluation, direction: Floats, expected_decrease: float
) -> LossEvaluation:
    """Halve the step until it lowers the cost. Return `current` if no step does."""
    for halving_count in range(50):
        step_size = 0.5**halving_count
        with np.errstate(over="ignore", invalid="ignore"):
            candidate = loss.evaluate_loss(current.coef + step_size * direction)
        if candidate.cost <= current.cost * (1 + 1e-14) - 1e-4 * step_size * expected_decrease:
            return candidate
    return current
