"""The base models that a stack can hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.base import Transformer
from mlscope.labs.common.estimator_spec import EstimatorSpec
from mlscope.labs.common.models import make_spec
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.encoding import Encoder, Variable

FOREST_TREE_COUNT = 20


@dataclass(eq=False)
class EncodingStep(Transformer):
    """A pipeline's first step, so that imputation and encoding are fitted inside each fold."""

    variables: Sequence[Variable]

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        self.encoder_ = Encoder.fit(self.variables, np.asarray(X), "one-hot")
        return self

    def transform(self, X: ArrayLike) -> Floats:
        return self.encoder_(np.asarray(X))


def make_base_specs(
    data: Dataset, max_depth: int | None, n_neighbors: int, seed: int
) -> dict[str, EstimatorSpec]:
    """Return every base model that suits the task."""
    is_classification = bool(data.classes)
    overrides: dict[str, dict[str, Any]] = {
        "logistic" if is_classification else "linear": {"penalty": "l2"},
        "tree": {"max_depth": max_depth},
        "knn": {"n_neighbors": n_neighbors},
        "forest": {
            "n_estimators": FOREST_TREE_COUNT,
            "max_features": "sqrt" if is_classification else None,
        },
    }
    if is_classification:
        overrides["bayes"] = {}
    return {
        name.replace("logistic", "linear"): make_spec(name, data, seed, **settings)
        for name, settings in overrides.items()
    }
