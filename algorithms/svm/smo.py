"""Sequential minimal optimization (SMO), with libsvm's second-order choice of pairs.

With targets y = ±1 and signed coefficients β = yα, the decision function is Σ βᵢ K(xᵢ, x) + b.
The dual problem is to maximize Σ yᵢβᵢ − ½ Σ βᵢβⱼ K(xᵢ, xⱼ), subject to Σ β = 0 and 0 <= α <= C.
Its gradient is the residual y − Kβ. At the optimum, no sample whose β can rise has a larger
residual than a sample whose β can fall.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.svm.interior_point import solve_linear_dual
from mlscope.algorithms.svm.kernels import Kernel
from mlscope.algorithms.validation import require

MIN_CURVATURE = 1e-12  # For duplicate rows, and kernels that are not positive definite.
SHRINKING_INTERVAL = 500  # Updates between two choices of the active set.
RECENT_ROW_COUNT = 200  # How many rows are cached of those derived from kernel rows.
MAX_INTERIOR_POINT_FEATURES = 300  # Its cost grows with the square of the feature count.


class PairUpdate(NamedTuple):
    """One coefficient β = yα rose by `step`, and another fell by as much."""

    class_indices: tuple[int, int]  # The classes with y = +1 and y = −1.
    sample_indices: tuple[int, int]  # The rising and the falling sample, as rows of X.
    residuals: tuple[float, float]  # Their y − Σ βK, before the update.
    curvature: float  # K(a, a) + K(b, b) − 2 K(a, b)
    step: float  # (residuals[0] − residuals[1]) / curvature, clipped so that 0 <= α <= C.
    coefficients: tuple[float, float]  # Their β after the update.
    violation: float  # The largest gap in residuals before the update. Below tol, SMO stops.
    objective: float  # The dual objective after the update.


class InteriorPointUpdate(NamedTuple):
    """Many coefficients changed at once, since SMO was slow to converge with a linear kernel."""

    class_indices: tuple[int, int]
    sample_indices: tuple[int, ...]  # The samples whose β changed.
    coefficients: tuple[float, ...]
    objective: float


Update: TypeAlias = PairUpdate | InteriorPointUpdate


def _select_entries(get_row: Callable[[int], Floats], active: Ints, index: int) -> Floats:
    return get_row(active.item(index))[active]


class SmoSolver:
    """Solves one two-class problem. `coefficients` holds β, with shape (n_samples,)."""

    def __init__(
        self,
        X: Floats,
        signed_bounds: Floats,
        kernel: Kernel,
        cache_bytes: float,
        class_indices: tuple[int, int],
        sample_indices: Ints,
    ) -> None:
        """signed_bounds is each sample's y·C. The indices only label the updates."""
        self._kernel, self._cache_bytes = kernel, cache_bytes
        self.class_indices, self.sample_indices = class_indices, sample_indices
        self._lower, self._upper = np.minimum(signed_bounds, 0), np.maximum(signed_bounds, 0)
        self._left, self._right = kernel.factor(X)
        with np.errstate(over="ignore"):
            self._diagonal = kernel.compute_diagonal(X)
        require(np.isfinite(self._diagonal).all(), "The kernel overflows. Scale the features.")
        self.coefficients, self._residuals = np.zeros(len(X)), np.sign(signed_bounds)
        self.update_count, self._objective = 0, 0.0

    def iter_updates(self, tol: float, max_iter: float) -> Iterator[Update]:
        """Update pairs until the violation is below tol, or max_iter times."""
        max_cached_rows = int(self._cache_bytes / self._diagonal.nbytes)
        get_row = lru_cache(max_cached_rows)(self._compute_kernel_row)
        jump_count, n_features = np.inf, len(self._right)
        if self._kernel.name == "linear" and n_features <= MAX_INTERIOR_POINT_FEATURES:
            jump_count = 150 + 8 * n_features  # SMO has by then taken about as long as a jump.
        while self.update_count < max_iter:
            highest, lowest = self._find_extreme_residuals()
            if highest - lowest < tol:
                return
            if self.update_count >= jump_count:
                jump_count = np.inf
                yield from self._jump_to_interior_point_solution()
                continue
            # Shrinking: leave out the samples at a bound that are in no violating pair.
            can_rise = (self.coefficients < self._upper) & (self._residuals >= lowest)
            can_fall = (self.coefficients > self._lower) & (self._residuals <= highest)
            active = np.flatnonzero(can_rise | can_fall)
            count = int(min(SHRINKING_INTERVAL, min(max_iter, jump_count) - self.update_count))
            if 2 * len(active) > len(self.coefficients):  # Too few are left out to save time.
                yield from self.update_pairs(slice(None), get_row, tol, count)
                continue
            previous, residuals = self.coefficients.copy(), self._residuals.copy()
            get_active_row = lru_cache(RECENT_ROW_COUNT)(partial(_select_entries, get_row, active))
            yield from self.update_pairs(active, get_active_row, tol, count)
            changes = self.coefficients - previous
            for index in changes.nonzero()[0].tolist():
                residuals -= changes.item(index) * get_row(index)
            self._residuals = residuals

    def _compute_kernel_row(self, index: int) -> Floats:
        return self._kernel.apply_to_row(self._left[index].dot(self._right))

    def update_pairs(
        self, active: Ints | slice, get_row: Callable[[int], Floats], tol: float, max_count: int
    ) -> Iterator[PairUpdate]:
        """Optimize the active samples' β, and update their residuals."""
        half_diagonal = self._diagonal[active] / 2
        floor = np.full(len(half_diagonal), MIN_CURVATURE / 2)

        @lru_cache(RECENT_ROW_COUNT)
        def get_distances(i: int) -> Floats:
            """Return √(curvature / 2) for each pair with sample i."""
            return np.sqrt(np.maximum(half_diagonal - get_row(i) + half_diagonal.item(i), floor))

        beta, lower, upper = self.coefficients[active], self._lower[active], self._upper[active]
        # Two copies of the residuals. An infinity excludes a sample whose β cannot rise, or fall.
        rising = np.where(beta < upper, self._residuals[active], -inf)
        falling = np.where(beta > lower, self._residuals[active], inf)
        beta, lower, upper = beta.tolist(), lower.tolist(), upper.tolist()
        diagonal = self._diagonal[active].tolist()
        sample_indices = self.sample_indices[active].tolist()
        for _ in range(max_count):
            i = int(rising.argmax())
            residual_i = rising.item(i)
            violation = residual_i - falling.item(falling.argmin())
            if violation < tol:
                break
            # The partner is the sample with the largest unclipped gain, gap² / (2 · curvature).
            j = int(((residual_i - falling) / get_distances(i)).argmax())
            residual_j, row_i = falling.item(j), get_row(i)
            curvature = max(diagonal[j] - 2 * row_i.item(j) + diagonal[i], MIN_CURVATURE)
            gap = residual_i - residual_j
            max_rise, max_fall = upper[i] - beta[i], beta[j] - lower[j]
            step = min(gap / curvature, max_rise, max_fall)
            beta[i] = upper[i] if step == max_rise else beta[i] + step
            beta[j] = lower[j] if step == max_fall else beta[j] - step

            changes = row_i - get_row(j)
            changes *= step
            falling[i], rising[j] = residual_i, residual_j
            rising -= changes
            falling -= changes
            self._objective += step * (gap + falling.item(i) - rising.item(j)) / 2
            if beta[i] >= upper[i]:
                rising[i] = -inf
            if beta[j] <= lower[j]:
                falling[j] = inf
            self.update_count += 1
            yield PairUpdate(
                self.class_indices,
                (sample_indices[i], sample_indices[j]),
                (residual_i, residual_j),
                curvature,
                step,
                (beta[i], beta[j]),
                violation,
                self._objective,
            )
        self.coefficients[active] = beta
        self._residuals[active] = np.where(rising > -inf, rising, falling)

    def _jump_to_interior_point_solution(self) -> Iterator[InteriorPointUpdate]:
        """Adopt that solution if it is better. SMO then checks it, and corrects its rounding."""
        X, signed_bounds = self._left, self._lower + self._upper
        with np.errstate(all="ignore"):
            beta = solve_linear_dual(X, signed_bounds)
            weights = beta @ X
            objective = float(np.abs(beta).sum() - weights @ weights / 2)
        # If many solutions tie, this is their center, which has needlessly many support vectors.
        is_sparse = np.count_nonzero((beta != 0) & (beta != signed_bounds)) <= 3 * (X.shape[1] + 1)
        changed = np.flatnonzero(beta != self.coefficients)
        if objective > self._objective and is_sparse and changed.size:
            self.coefficients, self._residuals = beta, np.sign(signed_bounds) - X @ weights
            self.update_count, self._objective = self.update_count + 1, objective
            indices, values = self.sample_indices[changed].tolist(), beta[changed].tolist()
            yield InteriorPointUpdate(self.class_indices, tuple(indices), tuple(values), objective)

    def replay(self, updates: list[Update]) -> None:
        """Put a new solver into the state that it had after these updates."""
        latest: dict[int, float] = {}
        for update in updates:
            latest.update(zip(update.sample_indices, update.coefficients, strict=True))
        for sample_index, coefficient in latest.items():
            index = int(self.sample_indices.searchsorted(sample_index))
            self.coefficients[index] = coefficient
            self._residuals -= coefficient * self._compute_kernel_row(index)
        self.update_count = len(updates)

    def _find_extreme_residuals(self) -> tuple[float, float]:
        """Return the highest residual where β can rise, and the lowest where it can fall."""
        highest = self._residuals[self.coefficients < self._upper].max()
        return highest, self._residuals[self.coefficients > self._lower].min()

    def compute_intercept(self) -> float:
        """Return b. A sample with 0 < α < C lies on the margin, so its residual is b."""
        is_free = (self._lower < self.coefficients) & (self.coefficients < self._upper)
        if is_free.any():
            return float(self._residuals[is_free].mean())
        return float(np.mean(self._find_extreme_residuals()))
