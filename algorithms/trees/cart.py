"""CART: a binary tree in which each split is the one that decreases impurity the most."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Array, Floats, Ints
from mlscope.algorithms.base import Classifier, Regressor
from mlscope.algorithms.trees.builder import TreeBuilder
from mlscope.algorithms.trees.criteria import TIE_TOLERANCE, Criterion, Entropy, Gini, SquaredError
from mlscope.algorithms.trees.features import TrainingFeatures
from mlscope.algorithms.trees.impurity import gain, proportions
from mlscope.algorithms.trees.parameters import TreeParameters, draw_seeds
from mlscope.algorithms.trees.pruning import PruningPath, compute_pruning_path, prune_tree
from mlscope.algorithms.trees.random_bits import compute_node_seeds
from mlscope.algorithms.trees.samples import NodeSamples, create_roots
from mlscope.algorithms.trees.splitter import Splitter
from mlscope.algorithms.trees.tree import Split, Tree
from mlscope.algorithms.validation import (
    check_choice,
    check_float_column,
    check_sample_weight,
    encode_classes,
    require,
    warn_of_column_vector,
)

MAX_TARGET = 1e100  # Sums of squares of larger targets could overflow.


class CandidateSplit(NamedTuple):
    """A feature's best split at a node, and whether `max_features` drew the feature there."""

    feature: int
    threshold: float
    gain: float
    is_drawn: bool


@dataclass(eq=False, kw_only=True)
class BaseDecisionTree(TreeParameters):
    """The base of classification and regression trees.

    `splitter="random"` tries one random threshold for each feature, as extra trees do.
    `tree_` is the fitted tree, and `grown_tree_` is the same tree before `ccp_alpha` pruned it.
    """

    splitter: str = "best"

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[Split]:
        """Grow the tree and yield its splits: by level, or best first with max_leaf_nodes."""
        self._fit(X, y, sample_weight)
        tree = self.grown_tree_
        nodes = tree.split_nodes
        gains = tree.impurity_decrease[nodes] * (tree.weight[0] / tree.weight[nodes])
        fields = nodes, tree.feature[nodes], tree.threshold[nodes], gains
        yield from map(Split, *(field.tolist() for field in fields))

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the same tree as `steps`, without a record of each split."""
        warn_of_column_vector(y)
        self._fit(X, y, sample_weight)
        return self

    def prepare_data(self, X: Floats, y: ArrayLike) -> tuple[TrainingFeatures, Array]:
        """Return X and y encoded for any number of trees. A classifier sets its `classes_`."""
        raise NotImplementedError

    def fit_copies(
        self, features: TrainingFeatures, y: Array, weights: Array | None, seeds: Array
    ) -> list[Self]:
        """Return a fitted copy for each seed, all grown together, from `prepare_data`'s output.

        y and weights have shape (n_samples,), or (n_trees, n_samples) if they differ by tree.
        """
        builder, copies = self._create_builder(features), []
        trees = builder.grow(create_roots(features, y, weights, self.max_depth), seeds)
        for tree, seed in zip(trees, seeds, strict=True):
            copies.append(copy := object.__new__(type(self)))
            vars(copy).update(vars(self))
            copy._store_tree(builder, tree, seed)
        return copies

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the tree's total impurity decrease."""
        self._check_fitted()
        return self.tree_.compute_importances(self.n_features_in_)

    def apply(self, X: ArrayLike) -> Ints:
        """Return the node in which each sample ends, with shape (n_samples,)."""
        X = self._check_features(X)
        return self.tree_.apply(X)

    def get_depth(self) -> int:
        """Return the depth of the deepest leaf."""
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        """Return the number of leaves."""
        return self.tree_.n_leaves

    def cost_complexity_pruning_path(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> PruningPath:
        """Grow an unpruned copy, and return each `ccp_alpha` at which it would shrink."""
        return compute_pruning_path(self.clone(ccp_alpha=0.0).fit(X, y, sample_weight).tree_)

    def find_candidate_splits(
        self,
        X: ArrayLike,
        y: ArrayLike,
        node: int,
        sample_weight: ArrayLike | None = None,
        row_indices: Ints | None = None,
    ) -> list[CandidateSplit]:
        """Return each feature's best split at a node: the chosen one, then by descending gain.

        X, y and sample_weight are the training data. A feature with no valid split is left out.
        row_indices, the rows that reach the node, saves computing them.
        """
        X, tree = self._check_features(X), self.grown_tree_
        require(0 <= node < len(tree), f"node must be from 0 to {len(tree) - 1}, got {node}.")
        weights = check_sample_weight(sample_weight, len(X))
        if row_indices is None:
            is_in_node = tree.get_subtree_mask(node)[tree.apply(X)]
            row_indices = np.flatnonzero(is_in_node & (weights > 0))
        require(
            len(row_indices) == tree.n_node_samples[node],
            f"X must be the training data: node {node} had {tree.n_node_samples[node]} samples, "
            f"got {len(row_indices)}.",
        )
        node_tree = self.clone()  # It knows only the classes that are in the node.
        features, targets = node_tree.prepare_data(X[row_indices], np.asarray(y)[row_indices])
        builder = TreeBuilder(features, node_tree._create_criterion(), self._options)
        samples = create_roots(features, targets, weights[row_indices], max_depth=1)
        seeds = compute_node_seeds(self._seed, tree.depth[node], row_indices[:1])
        candidates = _find_candidates(builder.splitter, samples, seeds)
        return _sort_candidates(candidates, TIE_TOLERANCE * abs(tree.impurity[node]))

    def _create_criterion(self) -> Criterion:
        raise NotImplementedError

    def _fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None) -> None:
        X = self._check_fit_features(X)
        features, targets = self.prepare_data(X, y)
        weights = None if sample_weight is None else check_sample_weight(sample_weight, len(X))
        builder, seeds = self._create_builder(features), draw_seeds(self.random_state, 1)
        (tree,) = builder.grow(create_roots(features, targets, weights, self.max_depth), seeds)
        self._store_tree(builder, tree, seeds[0])

    def _create_builder(self, features: TrainingFeatures) -> TreeBuilder:
        check_choice("splitter", self.splitter, ["best", "random"])
        options = self._resolve_options(
            features.n_samples, features.n_features, self.splitter == "random"
        )
        return TreeBuilder(features, self._create_criterion(), options)

    def _prune(self, tree: Tree) -> Tree:
        return prune_tree(tree, self.ccp_alpha)

    def _store_tree(self, builder: TreeBuilder, tree: Tree, seed: np.uint64) -> None:
        self.grown_tree_ = tree
        self.tree_ = self._prune(tree)
        self.n_features_in_ = builder.features.n_features
        self.max_features_ = builder.options.max_features
        self._options, self._seed = builder.options, seed


@dataclass(eq=False, kw_only=True)
class DecisionTreeClassifier(BaseDecisionTree, Classifier):
    """A tree whose leaves hold the class proportions of their training samples."""

    criterion: str = "gini"

    def prepare_data(self, X: Floats, y: ArrayLike) -> tuple[TrainingFeatures, Array]:
        self.classes_, codes = encode_classes(y, len(X))
        return TrainingFeatures(X, codes), codes

    def predict_proba(self, X: ArrayLike) -> Floats:
        nodes = self.apply(X)
        return proportions(self.tree_.value).take(nodes, axis=0)

    def _create_criterion(self) -> Criterion:
        check_choice("criterion", self.criterion, ["gini", "entropy", "log_loss"])
        return Gini(len(self.classes_)) if self.criterion == "gini" else Entropy(len(self.classes_))


@dataclass(eq=False, kw_only=True)
class DecisionTreeRegressor(BaseDecisionTree, Regressor):
    """A tree whose leaves hold the mean target of their training samples."""

    criterion: str = "squared_error"

    def prepare_data(self, X: Floats, y: ArrayLike) -> tuple[TrainingFeatures, Array]:
        targets = check_regression_target(y, len(X))
        return TrainingFeatures(X), targets

    def predict(self, X: ArrayLike) -> Floats:
        nodes = self.apply(X)
        return self.tree_.value.take(nodes)

    def _create_criterion(self) -> Criterion:
        check_choice("criterion", self.criterion, ["squared_error"])
        return SquaredError()


def check_regression_target(y: ArrayLike, n_samples: int) -> Floats:
    """Return y as floats with shape (n_samples,), small enough to be squared and summed."""
    targets = check_float_column(y, n_samples)
    largest = abs(targets).max()
    require(largest < MAX_TARGET, f"|y| must be < {MAX_TARGET:g}, got {largest:g}. Rescale y.")
    return targets


@np.errstate(divide="ignore", invalid="ignore")
def _find_candidates(splitter: Splitter, node: NodeSamples, seeds: Array) -> list[CandidateSplit]:
    """Search one node, one feature at a time."""
    criterion, candidates = splitter.criterion, []
    statistics = criterion.compute_statistics(node, node.get_partition())
    if not criterion.find_impure(statistics)[0]:
        return []
    impurity = criterion.summarize(statistics).impurity[0]
    drawn_positions = splitter.draw_features(node, seeds).positions
    for position, feature in enumerate(splitter.feature_order.tolist()):
        searched = splitter.select_features(node, np.array([position]))
        split = splitter.search_features(node, statistics, searched, seeds)
        if split.find_valid()[0]:
            partition = splitter.partition(node, split).partition
            children = criterion.summarize(criterion.compute_statistics(node, partition))
            threshold = float(splitter.compute_thresholds(split)[0])
            split_gain = gain(impurity, children.impurity, children.weight)
            is_drawn = position in drawn_positions
            candidates.append(CandidateSplit(feature, threshold, split_gain, is_drawn))
    return candidates


def _sort_candidates(candidates: list[CandidateSplit], tolerance: float) -> list[CandidateSplit]:
    """Order candidates as the splitter does, and give tied ones exactly the same gain."""
    rounded, tied_gain = [], math.inf
    for candidate in sorted(candidates, key=lambda candidate: -candidate.gain):
        if candidate.gain < tied_gain - tolerance:
            tied_gain = candidate.gain if candidate.gain > tolerance else 0.0
        rounded.append(candidate._replace(gain=tied_gain))
    rounded.sort(key=lambda candidate: (-candidate.gain, candidate.feature))
    chosen = next((candidate for candidate in rounded if candidate.is_drawn), None)
    return sorted(rounded, key=lambda candidate: candidate is not chosen)
