"""What a regularization run computes: a fit and its scores for each λ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.linear.lasso import iter_lasso_path
from mlscope.algorithms.linear.moments import PathPoint
from mlscope.algorithms.linear.ridge import iter_ridge_path
from mlscope.algorithms.preprocessing.scaling import StandardScaler
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import format_exact


@dataclass(frozen=True)
class Penalty:
    """A method's cost: error + λ · norm, scaled as scikit-learn scales it."""

    method: str
    l1_ratio: float

    @property
    def error_formula(self) -> str:
        return "RSS" if self.method == "ridge" else "RSS/(2n)"

    @property
    def norm_formula(self) -> str:
        if self.method == "elasticnet":
            return f"({format_exact(self.l1_ratio)}·Σ|w| + {format_exact(1 - self.l1_ratio)}·½Σw²)"
        return "Σw²" if self.method == "ridge" else "Σ|w|"

    def compute_error(self, mse: float, row_count: int) -> float:
        return mse * (row_count if self.method == "ridge" else 0.5)

    def compute_norm(self, coef: Floats) -> float:
        if self.method == "ridge":
            return float(coef @ coef)
        return float(self.l1_ratio * np.abs(coef).sum() + (1 - self.l1_ratio) * (coef @ coef) / 2)

    def fit_path(self, X: Floats, y: Floats, alphas: Sequence[float]) -> list[PathPoint]:
        """Return the fit for each λ. At 0 every method is least squares."""
        if self.method == "ridge":
            return list(iter_ridge_path(X, y, alphas))
        # Lasso is fastest from the strongest penalty down, as features enter one by one.
        descending = sorted(set(alphas) - {0}, reverse=True)
        points = [*iter_lasso_path(X, y, descending, l1_ratio=self.l1_ratio)]
        by_alpha = {point.alpha: point for point in [*points, *iter_ridge_path(X, y, [0])]}
        return [by_alpha[alpha] for alpha in alphas]


@dataclass(frozen=True, eq=False)
class Fit:
    alpha: float
    coef: Floats
    intercept: float
    error: float
    norm: float
    train_mse: float
    scores: tuple[float, float]
    """Train and test R²."""
    fold_mse: Floats

    @property
    def cost(self) -> float:
        return self.error + self.alpha * self.norm

    @cached_property
    def validation_mse(self) -> float:
        return float(self.fold_mse.mean())


@dataclass(frozen=True, eq=False)
class RegularizationResult:
    data: Dataset
    penalty: Penalty
    scaler: StandardScaler
    path: Sequence[Fit]
    """In order of increasing λ, with one fit for each step before the last."""
    unpenalized: Fit
    requested: Fit | None
    """The fit at the `alpha` setting."""

    @property
    def last_step(self) -> int:
        return len(self.path)

    @cached_property
    def best(self) -> Fit:
        """The fit with the lowest validation MSE of all. A tie goes to the stronger penalty."""
        fits = [*self.path, self.unpenalized, *filter(None, [self.requested])]
        return min(fits, key=lambda fit: (fit.validation_mse, -fit.alpha))

    @cached_property
    def max_magnitudes(self) -> Floats:
        """Each feature's largest |w| in any fit that a step shows."""
        fits = [*self.path, self.get_fit(self.last_step)]
        return np.abs([fit.coef for fit in fits]).max(axis=0)

    def get_fit(self, step: int) -> Fit:
        return self.path[step] if step < self.last_step else self.requested or self.best
