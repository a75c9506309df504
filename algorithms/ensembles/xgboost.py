"""XGBoost's exact greedy method: trees grown on the loss's gradients g and second derivatives h.

With G = Σ g and H = Σ h over a node's samples:

    leaf value = −G / (H + λ)
    gain       = G_left² / (H_left + λ) + G_right² / (H_right + λ) − G² / (H + λ)

A tree grows while gains are positive. Then splits that gain less than γ are pruned, from the leaves
up. This is the library's gain; the paper's is half of it, so the paper's γ is half of `gamma`.
"""

from dataclasses import dataclass

import numpy as np

from mlscope.algorithms.arrays import Array, Floats, Ints
from mlscope.algorithms.ensembles.base_boosting import (
    BaseBoosting,
    BaseBoostingClassifier,
    BaseBoostingRegressor,
)
from mlscope.algorithms.trees.cart import DecisionTreeRegressor
from mlscope.algorithms.trees.criteria import (
    FIXED_POINT_ONE,
    LEAF_SIZE_PENALTY,
    TIE_TOLERANCE,
    Broadcast,
    Criterion,
    Encoding,
    NodeSummary,
    SquaredError,
    convert_to_fixed_point,
    convert_weights,
)
from mlscope.algorithms.trees.impurity import proportions
from mlscope.algorithms.trees.samples import NodeSamples
from mlscope.algorithms.trees.tree import Tree
from mlscope.algorithms.validation import check_at_least

DEFAULT_MAX_DEPTH = 6


@dataclass(frozen=True)
class SecondOrderCriterion(SquaredError):
    """A criterion for samples whose weight is h and whose target is −g / h.

    A node's "impurity" is −G² / (H + λ) per unit of H, so that the builder's gain is the gain / H.
    """

    reg_lambda: float
    min_child_weight: float

    def summarize(self, statistics: Array) -> NodeSummary:
        mean, _, H = statistics
        value = mean * H / (H + self.reg_lambda)
        return NodeSummary(H, -value * mean, value[:, None])

    def encode(self, samples: NodeSamples, statistics: Array) -> Encoding:
        H, gradients = statistics[-1], samples.apply_weights(samples.y)
        # Merged duplicates can have gradients that all cancel.
        gradient_bound = np.maximum(samples.sum(abs(gradients)), 1e-100)
        g = convert_to_fixed_point(gradients, samples, gradient_bound)
        h, integer_H = convert_weights(samples, H)
        scale = integer_H / H  # Each node has its own unit of h.
        reg_lambda = self.reg_lambda * scale
        min_child_weight = self.min_child_weight * (1 - 1e-9) * scale

        def compute_scores(sums: Ints, broadcast: Broadcast) -> Floats:
            G, H = sums.astype(np.float64)
            scores = G * G / (H + broadcast(reg_lambda))
            scores -= (broadcast(min_child_weight) > H) * LEAF_SIZE_PENALTY
            return scores + 0 / H  # NaN if the side is empty.

        tolerances = TIE_TOLERANCE * FIXED_POINT_ONE**2 / (integer_H + reg_lambda)
        words = np.array([g, h])
        return Encoding(words, samples.sum(words), compute_scores, tolerances)


@dataclass(eq=False, kw_only=True)
class XGBTree(DecisionTreeRegressor):
    """One tree. `G_`, `H_` and `gain_` have an entry for each node, including those that γ pruned.

    A leaf's `StopReason` is MIN_IMPURITY_DECREASE if no split gains, MIN_SAMPLES_LEAF if every
    split violates `min_child_weight`, and PRUNED if its split gained less than γ.
    """

    reg_lambda: float = 1.0
    gamma: float = 0.0
    min_child_weight: float = 1.0
    min_impurity_decrease: float = 1e-30  # Unlike CART, it rejects a split with a gain of 0.

    @property
    def H_(self) -> Floats:
        """The sum of the hessians in each node."""
        return self.grown_tree_.weight

    @property
    def G_(self) -> Floats:
        """The sum of the gradients in each node."""
        return 0.0 - self.grown_tree_.value[:, 0] * (self.H_ + self.reg_lambda)

    @property
    def gain_(self) -> Floats:
        """The gain of each split of `grown_tree_`, before γ is subtracted; 0 at its leaves."""
        return self.grown_tree_.impurity_decrease * self.H_[0]

    def _create_criterion(self) -> Criterion:
        check_at_least(
            0, reg_lambda=self.reg_lambda, gamma=self.gamma, min_child_weight=self.min_child_weight
        )
        return SecondOrderCriterion(self.reg_lambda, self.min_child_weight)

    def _prune(self, tree: Tree) -> Tree:
        if self.gamma == 0:
            return tree
        is_kept = self.gain_ >= self.gamma * (1 - TIE_TOLERANCE)
        for _ in range(tree.max_depth):  # A split below γ stays if a split beneath it does.
            is_kept[tree.parent[1:][is_kept[1:]]] = True
        return tree.prune_nodes(np.flatnonzero(~is_kept))


@dataclass(eq=False, kw_only=True)
class BaseXGBoost(BaseBoosting):
    """Boosting with second-order trees. As in XGBoost, `max_depth=None` means 6, and 0 no limit."""

    learning_rate: float = 0.3
    max_depth: int | None = DEFAULT_MAX_DEPTH
    reg_lambda: float = 1.0
    gamma: float = 0.0
    min_child_weight: float = 1.0

    @property
    def feature_importances_(self) -> Floats:
        """The mean gain of each feature's splits, scaled to sum to 1."""
        self._check_fitted()
        # Leaves have feature −1, and fall in bin 0.
        bins = np.concatenate([member.tree_.feature for member in self.estimators_.flat]) + 1
        gains = np.concatenate([member.gain_ for member in self.estimators_.flat])
        n_bins = self.n_features_in_ + 1
        split_counts = np.maximum(np.bincount(bins, minlength=n_bins), 1)
        return proportions((np.bincount(bins, gains, n_bins) / split_counts)[1:])

    def _create_template(self) -> XGBTree:
        return XGBTree(
            max_depth=DEFAULT_MAX_DEPTH if self.max_depth is None else self.max_depth or None,
            reg_lambda=self.reg_lambda,
            gamma=self.gamma,
            min_child_weight=self.min_child_weight,
        )

    def _get_tree_data(
        self, residuals: Floats, hessians: Floats, weights: Floats | None
    ) -> tuple[Floats, Floats | None]:
        return residuals / hessians, hessians if weights is None else hessians * weights


@dataclass(eq=False, kw_only=True)
class XGBRegressor(BaseXGBoost, BaseBoostingRegressor):
    """Half the squared error: g = prediction − y, and h = 1."""


@dataclass(eq=False, kw_only=True)
class XGBClassifier(BaseXGBoost, BaseBoostingClassifier):
    """Log loss: g = p − y, and h = p(1 − p), which the library doubles beyond two classes."""

    def _compute_hessians(self, predictions: Floats) -> Floats:
        factor = 1 if len(self.classes_) == 2 else 2
        return np.maximum(factor * super()._compute_hessians(predictions), 1e-16)
