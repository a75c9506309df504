"""Helpers for the estimators inside an ensemble."""

from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.base import Estimator, clone, get_estimator_type
from mlscope.algorithms.trees.cart import DecisionTreeClassifier, DecisionTreeRegressor
from mlscope.algorithms.validation import require

MAX_BATCH_SAMPLES = 2**18  # Trees are grown together until they hold about this many samples.


def is_cart(estimator: Any) -> bool:
    """Return whether copies of estimator can share one `TrainingFeatures` and one `Router`."""
    return type(estimator) in (DecisionTreeClassifier, DecisionTreeRegressor)


def clone_or_default(estimator: Any, default: Estimator) -> Any:
    """Return an unfitted copy of estimator, which must be of default's type; for None, default."""
    if estimator is None:
        return default
    require(
        get_estimator_type(estimator) == default.estimator_type,
        f"estimator must be a {default.estimator_type}, got {type(estimator).__name__}.",
    )
    return clone(estimator)


def fit_clone(
    estimator: Any, X: Any, y: Any, sample_weight: ArrayLike | None, seed: np.uint64 | None = None
) -> Any:
    """Return a fitted copy of estimator. seed replaces its `random_state`, if it has one."""
    copy = clone(estimator)
    if seed is not None and "random_state" in copy.get_params():
        seed_bits = 64 if isinstance(copy, Estimator) else 32  # scikit-learn's limit
        copy.set_params(random_state=int(seed) % 2**seed_bits)
    if sample_weight is None:
        return copy.fit(X, y)
    require(
        "sample_weight" in signature(copy.fit).parameters,
        f"{type(copy).__name__} does not support sample_weight.",
    )
    return copy.fit(X, y, sample_weight=sample_weight)
