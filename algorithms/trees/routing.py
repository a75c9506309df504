"""Route many samples through many binary trees at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints

MAX_BLOCK_PAIRS = 2**15  # (tree, sample) pairs that are routed together, to stay in the cache.
COMPACTION_INTERVAL = 4  # Levels between removals of the pairs that have reached a leaf.
MAX_LOOKUP_SPLITS = 8  # Trees with up to this many splits use a lookup table.
LOOKUP_BLOCK_SIZE = 2**11  # Samples that are looked up together.


@dataclass(frozen=True, eq=False)
class TreeStructure:
    """The arrays that routing needs, each of shape (n_nodes,). Siblings are adjacent."""

    feature: Ints  # −1 at a leaf
    threshold: Floats  # x ≤ threshold goes to the first child; NaN at a leaf or a category split
    first_child: Ints  # −1 at a leaf
    depth: Ints

    def __len__(self) -> int:
        return len(self.feature)


class Router:
    """The nodes of several trees, numbered consecutively."""

    def __init__(self, trees: Sequence[TreeStructure]) -> None:
        self.sizes = np.array([len(tree) for tree in trees])
        self.roots = self.sizes.cumsum() - self.sizes
        feature = np.concatenate([tree.feature for tree in trees])
        first_child = np.concatenate([tree.first_child for tree in trees])
        self.is_split = feature >= 0
        self.max_depth = int(np.concatenate([tree.depth for tree in trees]).max())
        # No x exceeds a leaf's NaN threshold, so a leaf that is its own first child keeps a sample.
        self.threshold = np.concatenate([tree.threshold for tree in trees])
        self.feature = np.maximum(feature, 0)
        self.first_child = np.where(
            self.is_split, first_child + self.roots.repeat(self.sizes), np.arange(len(feature))
        )

    def apply(self, X: Floats) -> Ints:
        """Return the leaf of each sample in each tree, with shape (n_trees, n_samples)."""
        leaves = np.empty((len(self.roots), len(X)), dtype=np.intp)
        for trees, rows in self._iter_blocks(len(X)):
            leaves[trees, rows] = self._traverse(X[rows], trees)
        return leaves

    def _iter_blocks(self, n_samples: int) -> Iterator[tuple[slice, slice]]:
        """Yield slices of the trees and the samples, with up to MAX_BLOCK_PAIRS pairs."""
        n_trees = max(1, MAX_BLOCK_PAIRS // max(n_samples, 1))
        for row in range(0, n_samples, MAX_BLOCK_PAIRS):
            for tree in range(0, len(self.roots), n_trees):
                yield slice(tree, tree + n_trees), slice(row, row + MAX_BLOCK_PAIRS)

    def _traverse(self, X: Floats, trees: slice) -> Ints:
        """Move every sample down some of the trees, one level at a time."""
        values, roots = X.ravel(), self.roots[trees]
        row_offsets = np.arange(0, X.size, X.shape[1])[None].repeat(len(roots), axis=0).ravel()
        leaves = nodes = roots.repeat(len(X))
        active: Ints | slice = slice(None)
        for depth in range(1, self.max_depth + 1):
            cells = self.feature.take(nodes)
            cells += row_offsets
            goes_right = values.take(cells) > self.threshold.take(nodes)
            nodes = self.first_child.take(nodes)
            nodes += goes_right
            if depth % COMPACTION_INTERVAL == 0:
                remaining = self.is_split.take(nodes).nonzero()[0]
                if len(remaining) < 0.7 * len(nodes):  # Removing a few costs more than it saves.
                    leaves[active] = nodes
                    active = remaining if isinstance(active, slice) else active.take(remaining)
                    nodes, row_offsets = nodes.take(remaining), row_offsets.take(remaining)
                    if not len(nodes):
                        break
        leaves[active] = nodes
        return leaves.reshape(len(roots), len(X))


class TreeSum(Router):
    """The sum over trees of a value of each sample's leaf. values: (n_nodes, n_outputs) a tree."""

    def __init__(self, trees: Sequence[TreeStructure], values: Iterable[Floats]) -> None:
        super().__init__(trees)
        for root, tree_values in zip(self.roots.tolist(), values, strict=True):
            if root == 0:  # Filling one array needs half the memory that concatenating does.
                self.values = np.empty((len(self.feature), tree_values.shape[1]))
            self.values[root : root + len(tree_values)] = tree_values
        max_splits = int(np.add.reduceat(self.is_split, self.roots, dtype=np.intp).max())
        self._lookup = self._build_lookup(max_splits) if max_splits <= MAX_LOOKUP_SPLITS else None

    def predict(self, X: Floats) -> Floats:
        """Return the sums, with shape (n_samples, n_outputs)."""
        if self._lookup is not None:
            return self._look_up_sums(X, *self._lookup)
        sums = np.zeros((len(X), self.values.shape[1]))
        for trees, rows in self._iter_blocks(len(X)):
            sums[rows] += self.values.take(self._traverse(X[rows], trees), axis=0).sum(axis=0)
        return sums

    def _build_lookup(self, max_splits: int) -> tuple[Ints, Floats]:
        """Return each tree's split nodes, and its value for each combination of their outcomes."""
        n_earlier_splits = self.is_split.cumsum() - self.is_split
        bits = n_earlier_splits - n_earlier_splits[self.roots].repeat(self.sizes)
        tree_indices = np.arange(len(self.roots)).repeat(self.sizes)
        split_nodes = np.zeros((max_splits, len(self.roots)), dtype=np.intp)
        split_nodes[bits[self.is_split], tree_indices[self.is_split]] = self.is_split.nonzero()[0]
        outcomes = np.arange(2**max_splits)
        nodes = self.roots[:, None].repeat(len(outcomes), axis=1)
        for _ in range(self.max_depth):
            nodes = self.first_child[nodes] + ((outcomes >> bits[nodes]) & self.is_split[nodes])
        return split_nodes, self.values[nodes.ravel()]

    def _look_up_sums(self, X: Floats, split_nodes: Ints, table: Floats) -> Floats:
        """Evaluate all splits of each tree, and use the outcomes as the bits of a table index."""
        sums = np.zeros((len(X), table.shape[1]))
        feature = self.feature[split_nodes[::-1]]
        threshold = self.threshold[split_nodes[::-1], None]
        offsets = np.arange(len(self.roots))[:, None] << len(split_nodes)
        for start in range(0, len(X), LOOKUP_BLOCK_SIZE):
            rows = slice(start, start + LOOKUP_BLOCK_SIZE)
            columns, block_sums = X[rows].T.copy(), sums[rows]
            for trees, _ in self._iter_blocks(len(block_sums)):
                outcomes = np.zeros((len(offsets[trees]), len(block_sums)), dtype=np.uint8)
                for features, thresholds in zip(
                    feature[:, trees], threshold[:, trees], strict=True
                ):
                    outcomes += outcomes
                    outcomes |= (columns.take(features, axis=0) > thresholds).view(np.uint8)
                block_sums += table.take(outcomes + offsets[trees], axis=0).sum(axis=0)
        return sums
