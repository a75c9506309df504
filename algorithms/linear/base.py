"""The prediction w·x + b, shared by the linear regressors."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.base import Regressor
from mlscope.algorithms.sparse import CsrMatrix
from mlscope.algorithms.validation import (
    check_float_column,
    check_float_targets,
    check_sample_weight,
    check_sparse_features,
)

MAX_DIRECT_FEATURES = 500
MAX_DIRECT_CELLS = 20_000_000


def check_linear_features(X: Any) -> Floats | CsrMatrix:
    """Return X dense for the direct solvers, or a large sparse X as it is for the iterative."""
    features = check_sparse_features(X)
    n_samples, n_features = features.shape
    is_small = n_features <= MAX_DIRECT_FEATURES and n_samples * n_features <= MAX_DIRECT_CELLS
    return features.toarray() if isinstance(features, CsrMatrix) and is_small else features


class LinearModel(Regressor):
    """A regressor that predicts X @ coef_.T + intercept_."""

    _is_multi_output: ClassVar[bool] = True
    # For y with shape (n_samples, 1), only LinearRegression predicts that shape in scikit-learn.
    _keeps_column_target: ClassVar[bool] = False

    coef_: Floats
    intercept_: Any  # A float, or shape (n_targets,) if y is 2-D.

    def steps(self, X: ArrayLike, y: Any, sample_weight: ArrayLike | None = None) -> Iterator[Any]:
        """Yield the solver's steps. For y with shape (n_samples, n_targets), each target's."""
        features = self._check_fit_features(X, check_linear_features)
        weights = check_sample_weight(sample_weight, len(features))
        check_targets = check_float_targets if self._is_multi_output else check_float_column
        targets = check_targets(y, len(weights))
        if targets.ndim == 1:
            yield from self._fit_target(features, targets, weights)
            return
        coefs, intercepts = [], []
        for target in targets.T:
            yield from self._fit_target(features, target, weights)
            coefs.append(self.coef_)
            intercepts.append(self.intercept_)
        self.coef_ = np.array(coefs) if len(coefs) > 1 or self._keeps_column_target else coefs[0]
        self.intercept_ = np.array(intercepts)

    def _fit_target(self, X: Floats | CsrMatrix, y: Floats, weights: Floats) -> Iterator[Any]:
        """Set `coef_` and `intercept_` for y with shape (n_samples,), yielding each step."""
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> Floats:
        return self._check_features(X, check_sparse_features) @ self.coef_.T + self.intercept_
