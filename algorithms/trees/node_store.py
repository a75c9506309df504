"""The nodes and splits that the builder has found: which to keep, and their assembly into trees."""

from typing import Any, NamedTuple

import numpy as np

from mlscope.algorithms.arrays import Array, Bools, Floats, Ints
from mlscope.algorithms.metrics.distance_matrix import iter_blocks
from mlscope.algorithms.trees.best_first import BestFirstSelector
from mlscope.algorithms.trees.criteria import TIE_TOLERANCE, NodeSummary
from mlscope.algorithms.trees.samples import concatenate_ranges
from mlscope.algorithms.trees.splitter import BestSplits, Splitter
from mlscope.algorithms.trees.tree import StopReason, Tree


class Nodes(NamedTuple):
    """Nodes of any of the trees. Ids count level by level across the trees, from the roots."""

    statistics: Array  # (n_statistics, n_nodes)
    row_counts: Array
    tree_indices: Ints
    parent_ids: Ints  # A root is its own parent.


class NodeStore:
    """Every searched node gets children. `build_trees` discards those of the rejected splits."""

    def __init__(self, roots: Nodes, splitter: Splitter) -> None:
        self._splitter, self._criterion, self._options = (
            splitter,
            splitter.criterion,
            splitter.options,
        )
        self._n_trees = len(roots.row_counts)
        self._levels = [roots]
        self._searches: list[tuple[Array, ...]] = []
        self._categories: list[Array] = []
        self._selector = BestFirstSelector(self._n_trees, self._options.max_leaf_nodes or 0)
        self.first_id = 0  # Of the last level

    def add_level(
        self, node_ids: Ints, splits: BestSplits, children: Nodes, categories: Array | None
    ) -> Bools:
        """Store the splits of nodes of the last level. Return whether each split may be kept."""
        options, last_level, is_kept = self._options, self._levels[-1], splits.find_valid()
        first_child_id = self.first_id + len(last_level.row_counts)
        if options.min_impurity_decrease or options.max_leaf_nodes:
            parents = node_ids.searchsorted(children.parent_ids)
            decreases = self._compute_decreases(node_ids - self.first_id, children, parents)
            if options.min_impurity_decrease:
                is_kept &= decreases >= options.min_impurity_decrease * (1 - TIE_TOLERANCE)
        self._searches.append((node_ids, is_kept, *splits))
        self._levels.append(children)
        self.first_id = first_child_id
        if categories is not None:
            self._categories.append(categories)
        if not options.max_leaf_nodes:
            return is_kept
        n_children = np.bincount(parents)
        first_child_ids = first_child_id + n_children.cumsum() - n_children
        self._selector.add_splits(
            node_ids[is_kept], decreases[is_kept], first_child_ids[is_kept], n_children[is_kept]
        )
        # A split with many children may not fit, so a split that it displaced may still be made.
        return is_kept if self._categories else np.isin(node_ids, self._selector.select_nodes())

    def build_trees(self) -> list[Tree]:
        """Return the trees, each with its nodes numbered from 0 in the order of the splits."""
        level_sizes = [len(level.row_counts) for level in self._levels]
        depth = np.arange(len(level_sizes)).repeat(level_sizes)
        nodes = Nodes(*_concatenate(self._levels))
        stop_reason = self._find_stop_reasons(nodes, depth)
        split_ids, feature, threshold = self._select_splits(stop_reason)
        ids, tree_starts, arrays = self._link_nodes(nodes, split_ids, feature, threshold)
        category = np.full(len(ids), -1)
        if self._categories:
            category[:] = np.concatenate([[-1] * self._n_trees, *self._categories])[ids]
        depth, stop_reason = depth[ids], stop_reason[ids]
        arrays |= {"depth": depth, "stop_reason": stop_reason, "category": category}
        arrays["n_node_samples"] = nodes.row_counts[ids].astype(np.intp, copy=False)
        arrays |= self._summarize_nodes(nodes.statistics, ids)._asdict()
        if self._n_trees == 1:
            return [Tree(**arrays)]
        segments = map(slice, tree_starts.tolist(), [*tree_starts[1:].tolist(), None])
        return [Tree(**{name: array[part] for name, array in arrays.items()}) for part in segments]

    def _link_nodes(
        self, nodes: Nodes, split_ids: Ints, feature: Array, threshold: Array
    ) -> tuple[Ints, Ints, dict[str, Array]]:
        """Return the ids of the kept nodes by tree, each tree's start, and the trees' structure."""
        n_trees, new_ids = self._n_trees, np.empty_like(nodes.parent_ids)
        n_children = np.bincount(nodes.parent_ids[n_trees:])
        first_child_ids = (np.add.accumulate(n_children) - n_children)[split_ids] + n_trees
        n_children = n_children[split_ids]
        ids = np.concatenate([np.arange(n_trees), concatenate_ranges(first_child_ids, n_children)])
        tree_sizes = np.array([len(ids)])
        if n_trees > 1:
            tree_indices = nodes.tree_indices[ids].astype(np.min_scalar_type(n_trees))
            ids, tree_sizes = ids[tree_indices.argsort(kind="stable")], np.bincount(tree_indices)
        tree_starts = np.add.accumulate(tree_sizes) - tree_sizes
        new_ids[ids] = np.arange(len(ids))
        split_nodes = new_ids[split_ids]
        new_ids[ids] -= tree_starts.repeat(tree_sizes)  # Now they count from 0 in each tree.

        arrays = {"parent": new_ids[nodes.parent_ids[ids]]}
        arrays["parent"][tree_starts] = -1
        for name, values, leaf_value in (
            ("feature", feature, -1),
            ("threshold", threshold, np.nan),
            ("first_child", new_ids[first_child_ids], -1),
            ("n_children", n_children, 0),
        ):
            arrays[name] = np.full(len(ids), leaf_value)
            arrays[name][split_nodes] = values
        return ids, tree_starts, arrays

    def _summarize_nodes(self, statistics: Array, ids: Ints) -> NodeSummary:
        """Summarize a block of nodes at a time, which keeps the temporary arrays small."""
        arrays: list[Floats] = []
        for block in iter_blocks(len(ids), 2 * len(statistics)):
            summary = self._criterion.summarize(statistics.take(ids[block], axis=1))
            arrays = arrays or [np.empty((len(ids), *field.shape[1:])) for field in summary]
            for array, field in zip(arrays, summary, strict=True):
                array[block] = field
        return NodeSummary(*arrays)

    def _compute_decreases(self, indices: Ints, children: Nodes, parents: Ints) -> Floats:
        """Return each split's gain × its node's share of the weight, or 0 for rounding error."""
        summarize, level = self._criterion.summarize, self._levels[-1]
        weight, impurity, _ = summarize(level.statistics.take(indices, axis=1))
        child_weight, child_impurity, _ = summarize(children.statistics)
        gain = impurity - np.bincount(parents, child_weight * child_impurity) / weight
        gain *= abs(gain) > TIE_TOLERANCE * abs(impurity)
        root_weights = self._levels[0].statistics[-1]
        return gain * weight / root_weights[level.tree_indices[indices]]

    def _find_stop_reasons(self, nodes: Nodes, depth: Ints) -> Ints:
        """Return why each node would be a leaf without a search. A later rule prevails."""
        options, reasons = self._options, np.full(len(depth), StopReason.NO_SPLIT.value)
        if options.min_samples_leaf > 1:
            reasons[nodes.row_counts < 2 * options.min_samples_leaf] = (
                StopReason.MIN_SAMPLES_LEAF.value
            )
        if options.min_samples_split > 2:
            reasons[nodes.row_counts < options.min_samples_split] = (
                StopReason.MIN_SAMPLES_SPLIT.value
            )
        if options.max_depth is not None:
            reasons[depth == options.max_depth] = StopReason.MAX_DEPTH.value
        reasons[~self._criterion.find_impure(nodes.statistics)] = StopReason.PURE.value
        return reasons

    def _select_splits(self, stop_reasons: Ints) -> tuple[Ints, Ints, Floats]:
        """Return the kept splits' nodes, features and thresholds, and update stop_reasons."""
        if not self._searches:
            return np.empty(0, dtype=np.intp), np.empty(0, dtype=np.intp), np.empty(0)
        node_ids, is_kept, *fields = _concatenate(self._searches)
        splits, kept = BestSplits(*fields), is_kept.nonzero()[0]
        if self._options.max_leaf_nodes:
            kept = node_ids.searchsorted(self._selector.select_nodes())
        if len(kept) < len(node_ids) or self._options.max_leaf_nodes:
            stop_reasons[node_ids[splits.score > -np.inf]] = StopReason.MIN_SAMPLES_LEAF.value
            stop_reasons[node_ids[splits.find_valid()]] = StopReason.MIN_IMPURITY_DECREASE.value
            stop_reasons[node_ids[is_kept]] = StopReason.MAX_LEAF_NODES.value
            node_ids, splits = node_ids[kept], BestSplits(*(field[kept] for field in fields))
        stop_reasons[node_ids] = StopReason.NONE.value
        return node_ids, splits.feature, self._splitter.compute_thresholds(splits)


def _concatenate(records: list[Any]) -> list[Array]:
    """Return each field of the records as one array, and empty the list to free its memory."""
    fields = [np.concatenate(field, axis=-1) for field in zip(*records, strict=True)]
    records.clear()
    return fields
