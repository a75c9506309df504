"""The hyperparameters of a tree, which forests and gradient boosting share."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from mlscope.algorithms.arrays import Array, Seed
from mlscope.algorithms.base import Estimator
from mlscope.algorithms.validation import check_at_least, check_choice, make_rng


@dataclass(frozen=True)
class BuilderOptions:
    """The stopping rules as counts, and which candidate splits a node searches."""

    max_features: int
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_impurity_decrease: float = 0.0
    has_random_thresholds: bool = False


@dataclass(eq=False, kw_only=True)
class TreeParameters(Estimator):
    """A float for `max_features` or `min_samples_*` is a fraction of the features or samples."""

    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_samples_split: int | float = 2
    min_samples_leaf: int | float = 1
    max_features: int | float | str | None = None
    min_impurity_decrease: float = 0.0
    ccp_alpha: float = 0.0
    random_state: Seed = None

    def _get_tree_parameters(self) -> dict[str, Any]:
        """Return the fields of this class alone, to pass to a tree."""
        return {field.name: getattr(self, field.name) for field in fields(TreeParameters)}

    def _resolve_options(
        self, n_samples: int, n_features: int, has_random_thresholds: bool
    ) -> BuilderOptions:
        """Check the hyperparameters, and convert them to counts for X of this shape."""
        if self.max_depth is not None:
            check_integer("max_depth", self.max_depth, 1)
        if self.max_leaf_nodes is not None:
            check_integer("max_leaf_nodes", self.max_leaf_nodes, 2)
        check_at_least(
            0, min_impurity_decrease=self.min_impurity_decrease, ccp_alpha=self.ccp_alpha
        )
        return BuilderOptions(
            _resolve_max_features(self.max_features, n_features),
            self.max_depth,
            self.max_leaf_nodes,
            _resolve_min_samples("min_samples_split", self.min_samples_split, 2, n_samples),
            _resolve_min_samples("min_samples_leaf", self.min_samples_leaf, 1, n_samples),
            self.min_impurity_decrease,
            has_random_thresholds,
        )


def draw_seeds(random_state: Seed, count: int) -> Array:
    """Return one seed for each of count trees. A larger count does not change the first seeds."""
    return make_rng(random_state).bit_generator.random_raw(count)


def check_integer(name: str, value: Any, minimum: int) -> None:
    """Raise ValueError unless the parameter `name` is an integer >= minimum."""
    if not (isinstance(value, int | Integral) and int(value) >= minimum):
        raise ValueError(f"{name} must be an integer >= {minimum}, got {value!r}.")


def resolve_count(name: str, value: Any, total: int) -> int:
    """Return a count that is given as an integer, as a fraction of total, or as None for total."""
    if value is None:
        return total
    if isinstance(value, Integral):
        check_integer(name, value, 1)
        return int(value)
    if not (isinstance(value, Real) and 0 < float(value) <= 1):
        raise ValueError(f"{name} must be an integer or a fraction in (0, 1], got {value!r}.")
    return max(1, int(float(value) * total))


def _resolve_max_features(value: Any, n_features: int) -> int:
    if isinstance(value, str):
        check_choice("max_features", value, ["sqrt", "log2"])
        return max(1, int(math.sqrt(n_features) if value == "sqrt" else math.log2(n_features)))
    return min(resolve_count("max_features", value, n_features), n_features)


def _resolve_min_samples(name: str, value: float, minimum: int, n_samples: int) -> int:
    if isinstance(value, float) and 0 < value <= 1:
        return max(minimum, math.ceil(value * n_samples))
    check_integer(name, value, minimum)
    return int(value)
