"""Ridge regression: least squares with an L2 penalty, which shrinks every coefficient."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.linear.base import LinearModel
from mlscope.algorithms.linear.least_squares import LinearRegression
from mlscope.algorithms.linear.moments import PathPoint, check_regression_data, compute_moments
from mlscope.algorithms.sparse import CsrMatrix
from mlscope.algorithms.validation import check_at_least


def iter_ridge_path(
    X: Any,
    y: ArrayLike,
    alphas: Iterable[float],
    sample_weight: ArrayLike | None = None,
    *,
    fit_intercept: bool = True,
) -> Iterator[PathPoint]:
    """Check the data, and yield the ridge fit for each α in turn."""
    return iter_ridge_fits(check_regression_data(X, y, sample_weight), alphas, fit_intercept)


def iter_ridge_fits(
    data: tuple[Floats | CsrMatrix, Floats, Floats], alphas: Iterable[float], fit_intercept: bool
) -> Iterator[PathPoint]:
    """Yield w = (XᵀX + αI)⁻¹ Xᵀy for each α. data is the checked (X, y, weights)."""
    moments = compute_moments(*data, fit_intercept)
    for alpha in alphas:
        check_at_least(0, alpha=alpha)
        if alpha:
            coef = moments.solve_ridge(alpha)
        else:  # XᵀX alone may be singular.
            coef = LinearRegression(fit_intercept=fit_intercept).fit(*data).coef_
        yield moments.make_path_point(alpha, coef)


@dataclass(eq=False)
class Ridge(LinearModel):
    """Minimize Σ(y − w·x − b)² + α·Σw². `steps` yields one PathPoint."""

    alpha: float = 1.0
    fit_intercept: bool = True

    def _fit_target(self, X: Floats | CsrMatrix, y: Floats, weights: Floats) -> Iterator[PathPoint]:
        (point,) = iter_ridge_fits((X, y, weights), [self.alpha], self.fit_intercept)
        self.coef_, self.intercept_ = point.coef, point.intercept
        yield point
