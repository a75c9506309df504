"""What growing and pruning a tree computes, and the state of one node at one step."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.trees.cart import (
    CandidateSplit,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
)
from mlscope.algorithms.trees.id3 import ID3Classifier
from mlscope.algorithms.trees.pruning import WeakestLink
from mlscope.algorithms.trees.tree import Tree
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.common.tree_formatter import TreeFormatter
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.tree.impurity import Partition, RowGroup, partition_rows


@dataclass(frozen=True, eq=False)
class TreeResult:
    """The first steps each make a split, and the rest each prune a link."""

    data: Dataset
    boundary: DecisionBoundaryPlot
    model: DecisionTreeClassifier | DecisionTreeRegressor
    links: Sequence[WeakestLink]
    train_scores: Floats
    test_scores: Floats

    @property
    def grown(self) -> Tree:
        """The tree before any pruning."""
        return self.model.grown_tree_

    @property
    def split_count(self) -> int:
        return len(self.grown.split_nodes)

    @property
    def last_step(self) -> int:
        return self.split_count + len(self.links)

    @cached_property
    def training_leaves(self) -> Ints:
        return self.grown.apply(self.data.X_train)

    def get_tree(self, step: int) -> Tree:
        if step <= self.split_count:
            return self.grown.keep_first_splits(step)
        return self.grown.prune_nodes([link.node for link in self.links[: step - self.split_count]])


@dataclass(frozen=True, eq=False)
class NodeState:
    result: TreeResult
    tree: Tree
    node: int
    link: WeakestLink | None = None
    """The pruning that this step did at this node, if any."""
    requested_feature: int | None = None
    requested_threshold: float | None = None

    @cached_property
    def formatter(self) -> TreeFormatter:
        return TreeFormatter(self.tree, self.result.data)

    @cached_property
    def row_indices(self) -> Ints:
        """The node's rows, as indices into the training rows."""
        return np.flatnonzero(
            self.result.grown.get_subtree_mask(self.node)[self.result.training_leaves]
        )

    @cached_property
    def group(self) -> RowGroup:
        y = self.result.data.y_train[self.row_indices]
        return RowGroup("This node", y, self.result.model.criterion)

    @cached_property
    def candidates(self) -> list[CandidateSplit]:
        """Each feature's best split of the node, from the best."""
        data, model = self.result.data, self.result.model
        return model.find_candidate_splits(
            data.X_train, data.y_train, self.node, row_indices=self.row_indices
        )

    @cached_property
    def split(self) -> tuple[int, float] | None:
        """The feature and threshold to work through: those requested, or else those chosen."""
        data = self.result.data
        if self.requested_feature is not None:
            feature = self.requested_feature
        elif self.tree.feature[self.node] >= 0:
            feature = int(self.tree.feature[self.node])
        elif self.requested_threshold is not None and self.candidates:
            feature = self.candidates[0].feature
        else:
            return None
        if data.variables[data.encoder.features[feature].column].levels:
            return feature, math.nan if isinstance(self.result.model, ID3Classifier) else 0.5
        if self.requested_threshold is not None:
            return feature, self.requested_threshold
        return next(((feature, c.threshold) for c in self.candidates if c.feature == feature), None)

    @cached_property
    def partition(self) -> Partition | None:
        return self.split and self.partition_by(*self.split)

    def partition_by(self, feature: int, threshold: float) -> Partition:
        return partition_rows(self.result.data, self.row_indices, self.group, feature, threshold)


@lru_cache(maxsize=4)  # A question has already searched the node that the next step splits.
def get_node_state(
    result: TreeResult, step: int, node: int | None, feature: int | None, threshold: float | None
) -> NodeState:
    """Return a node, or its nearest ancestor at this step. By default, the one just changed."""
    tree = result.get_tree(step)
    link = result.links[step - result.split_count - 1] if step > result.split_count else None
    if node is None:
        node = link.node if link else int(tree.split_nodes[-1]) if step else 0
    while node >= len(tree) or not tree.is_reachable[node]:
        node = int(result.grown.parent[node])
    link = link if link and link.node == node else None
    return NodeState(result, tree, node, link, feature, threshold)
