"""A fitted tree formatted with its table's terms: names and categories, never codes."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from mlscope.algorithms.arrays import Floats, Labels
from mlscope.algorithms.trees.impurity import proportions
from mlscope.algorithms.trees.tree import Tree
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import format_compact, format_count
from mlscope.labs.core.panels import (
    Bar,
    BarPanel,
    SettingCursor,
    StyledText,
    TreeNode,
    TreePanel,
    VirtualSequence,
)
from mlscope.labs.core.samples import Predictions, Sample

MAX_FEATURES = 40


@dataclass(frozen=True)
class TreeFormatter:
    tree: Tree
    data: Dataset
    format_leaf: Callable[[int], StyledText] | None = None
    """What a leaf says, for a tree that predicts something other than the target."""

    @cached_property
    def predictions(self) -> Labels:
        """What each node would predict as a leaf."""
        return self.tree.value.argmax(axis=1) if self.data.classes else self.tree.value[:, 0]

    def format_prediction(self, node: int) -> StyledText:
        return (
            self.format_leaf(node)
            if self.format_leaf
            else self.data.format_outcome(self.predictions[node])
        )

    @property
    def counted_classes(self) -> str:
        """The classes that `format_counts` counts, or nothing if it counts only rows."""
        return (
            ""
            if self.format_leaf or len(self.data.classes) > 4
            else " : ".join(self.data.class_names)
        )

    def format_counts(self, node: int) -> str:
        """Say which training rows reach a node: by class where that is short."""
        if not self.counted_classes:
            return format_count(self.tree.n_node_samples[node], "row")
        return ":".join(format_compact(weight) for weight in self.tree.value[node])

    def format_split(self, feature: int, threshold: float) -> str:
        if math.isnan(threshold):
            return self.data.feature_names[feature]
        return " ".join(self.data.describe_split(feature, threshold)[:2])

    def describe_branch(self, child: int) -> tuple[str, str]:
        """Return what holds for the rows of a child, as a column and a phrase such as "≤ 3"."""
        return self._cached_branch_descriptions(int(child))

    @cached_property
    def _cached_branch_descriptions(self) -> Callable[[int], tuple[str, str]]:
        return cache(self._describe_branch)  # Rules share their first questions.

    def _describe_branch(self, child: int) -> tuple[str, str]:
        tree, parent = self.tree, self.tree.parent[child]
        feature = tree.feature[parent]
        if tree.category[child] >= 0:
            variable = self.data.variables[feature]
            return variable.name, f"= {variable.levels[tree.category[child]]}"
        name, *sides = self.data.describe_split(feature, tree.threshold[parent])
        return name, sides[child - tree.first_child[parent]]

    def list_ancestors(self, node: int) -> list[int]:
        """Return the nodes on the way down to this one, without the root."""
        nodes = []
        while node > 0:
            nodes.append(node)
            node = int(self.tree.parent[node])
        return nodes[::-1]

    def list_conditions(self, node: int) -> list[tuple[str, str]]:
        """Return what holds for a node's rows, without the conditions that others imply."""
        conditions = [self.describe_branch(each) for each in self.list_ancestors(node)]
        # A later threshold on the same side of a feature is tighter, so it replaces the earlier.
        tightest = {(name, side[0] if side[0] in "≤>" else side): side for name, side in conditions}
        fixed_names = {name for name, side in conditions if side[0] == "="}
        return [
            (name, side)
            for (name, _), side in tightest.items()
            if side[0] != "≠" or name not in fixed_names
        ]

    def format_rule(self, leaf: int) -> list[str | StyledText]:
        antecedent = " AND ".join(map(" ".join, self.list_conditions(leaf)))
        return [f"IF {antecedent}" if antecedent else "ALWAYS", self._format_outcome("THEN", leaf)]

    def describe_path(self, sample: Sample) -> list[str | StyledText]:
        """Return a line for each column that a row is asked about, and then its prediction."""
        node = self.tree.get_path(sample.x)[-1]
        sides_by_name = defaultdict(list)
        for name, side in self.list_conditions(node):
            sides_by_name[name].append(side)
        names = [variable.name for variable in self.data.variables]
        lines: list[str | StyledText] = []
        for number, (name, sides) in enumerate(sides_by_name.items(), 1):
            value = self.data.format_value(sample.raw[names.index(name)], names.index(name))
            conclusion = "" if sides == [f"= {value}"] else f", so {_merge_sides(name, sides)}"
            lines.append(f"{number}. {name} is {value}{conclusion}")
        if self.tree.feature[node] >= 0:
            lines.append("No training row here had its category, so it stops at this node.")
        return [*lines, self._format_outcome("predicts", node)]

    def _format_outcome(self, verb: str, node: int) -> StyledText:
        prediction = self.format_prediction(node)
        return StyledText(f"{verb} {prediction.text} ({self.format_counts(node)})", prediction.role)

    def predict(self, X: Floats) -> Predictions:
        nodes = self.tree.apply(X)
        probabilities = proportions(self.tree.value[nodes]) if self.data.classes else None
        return Predictions(self.predictions[nodes], probabilities)

    def build_diagram(
        self,
        title: str,
        marked: int = 0,
        path: Sequence[int] = (),
        cursor: SettingCursor | None = None,
    ) -> TreePanel:
        note = self.counted_classes and f"row counts: {self.counted_classes}"
        nodes = VirtualSequence(len(self.tree), self._build_node)
        return TreePanel(title, nodes, marked, path, note=note, cursor=cursor)

    def _build_node(self, node: int) -> TreeNode:
        tree, parent = self.tree, int(self.tree.parent[node])
        edge = ""
        if tree.category[node] >= 0:
            edge = self.describe_branch(node)[1].removeprefix("= ")
        elif parent >= 0:
            edge = "yes" if node == tree.first_child[parent] else "no"
        parent_index = None if parent < 0 else parent
        if tree.feature[node] < 0:
            outcome = self.format_prediction(node)
            return TreeNode(
                (outcome.text, self.format_counts(node)), outcome.role, parent_index, (), edge
            )
        if np.isnan(tree.threshold[node]):
            name, test = self.data.feature_names[tree.feature[node]], self.format_counts(node)
        else:
            name, test, _ = self.data.describe_split(tree.feature[node], tree.threshold[node])
        return TreeNode((name, test), "plain", parent_index, tree.get_children(node), edge, "more")


def build_importance_chart(names: Sequence[str], importances: Floats) -> BarPanel:
    ranked = np.argsort(-importances, kind="stable")[:MAX_FEATURES]
    bars = [Bar(names[feature], importances[feature]) for feature in ranked]
    return BarPanel("Importance", bars, 1, note="share of the impurity removed")


def _merge_sides(name: str, sides: list[str]) -> str:
    """Write a lower and an upper bound as one range, such as 7 < fare ≤ 26."""
    if len(sides) == 2 and sides[0][0] in "≤>":
        lower, upper = sorted(sides)
        return f"{lower.removeprefix('> ')} < {name} {upper}"
    return f"{name} {' and '.join(sides)}"
