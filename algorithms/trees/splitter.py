"""The search for the best split of many nodes at once."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mlscope.algorithms.arrays import Array, Bools, Floats, Ints
from mlscope.algorithms.trees.criteria import LEAF_SIZE_PENALTY, Broadcast, Criterion, Encoding
from mlscope.algorithms.trees.features import TrainingFeatures
from mlscope.algorithms.trees.parameters import BuilderOptions
from mlscope.algorithms.trees.random_bits import generate_bits
from mlscope.algorithms.trees.samples import NodeSamples, Partition

# A cell is one sample's value of one feature. Searching few together keeps them in the cache.
MAX_SECTION_CELLS = 2**18  # A section is a run of nodes. A larger node is a section by itself.
MAX_BLOCK_CELLS = 2**19  # A block is some of the features of a section.


class BestSplits(NamedTuple):
    """One split a node. Values up to `low` go left, and `high` is the node's next value.

    Both are entries of `Splitter.columns`. The score is −∞ if the node has no split, and below
    −LEAF_SIZE_PENALTY / 2 if every split makes a leaf too small.
    """

    score: Floats
    feature: Ints
    low: Array
    high: Array

    def find_valid(self) -> Bools:
        """Return whether each node has a split that is allowed."""
        return self.score > -LEAF_SIZE_PENALTY / 2


class DrawnFeatures(NamedTuple):
    """The k features that each node searches."""

    positions: Ints  # (k, n_nodes), into `Splitter.feature_order`
    values: Array  # (k, n_samples), from `Splitter.columns`


class Children(NamedTuple):
    """The nodes that splits create. Siblings are adjacent."""

    partition: Partition
    parents: Ints  # For each child, the index of its parent
    categories: Array | None = None  # The code that leads to each child, or −1


class Splitter:
    """Finds splits. A tie goes to the lowest feature, then to the lowest threshold."""

    columns: Array
    """Shape (n_features, n_rows): the form of X that the search compares."""
    feature_order: Ints
    """The features, in the order in which they are searched."""

    def __init__(
        self, features: TrainingFeatures, criterion: Criterion, options: BuilderOptions
    ) -> None:
        self.features, self.criterion, self.options = features, criterion, options
        self._draws_features = options.max_features < features.n_features
        self._cells_per_sample = options.max_features
        self.is_random = self._draws_features or options.has_random_thresholds

    def find_best_splits(
        self, samples: NodeSamples, statistics: Array, node_seeds: Array | None
    ) -> BestSplits:
        """Return each node's best split. node_seeds (n_nodes,) is needed if `is_random`."""
        splits = []
        for nodes, section in self._iter_sections(samples):
            drawn, seeds = None, None if node_seeds is None else node_seeds[nodes]
            if seeds is not None and self._draws_features:
                drawn = self.draw_features(section, seeds)
            elif self.features.categorical:
                drawn = self.select_features(section, np.arange(self.features.n_features))
            splits.append(self.search_features(section, statistics[:, nodes], drawn, seeds))
        if len(splits) == 1:
            return splits[0]
        return BestSplits(*map(np.concatenate, zip(*splits, strict=True)))

    def search_features(
        self,
        samples: NodeSamples,
        statistics: Array,
        drawn: DrawnFeatures | None,
        node_seeds: Array | None,
    ) -> BestSplits:
        """Return each node's best split on the drawn features. None stands for all."""
        encoding = self.criterion.encode(samples, statistics)
        if self.options.min_samples_leaf > 1:
            encoding = _limit_leaf_size(encoding, samples, self.options.min_samples_leaf)
        if drawn is None or not self.features.categorical:
            return self._search_thresholds(samples, encoding, drawn, node_seeds)
        feature_indices = self.feature_order[drawn.positions]
        is_numeric = ~np.isin(feature_indices, self.features.categorical)
        drawn = drawn._replace(values=drawn.values * samples.repeat(is_numeric))  # Now constant.
        splits = self._search_thresholds(samples, encoding, drawn, node_seeds)
        for feature in self.features.categorical:
            scores = self._score_categories(samples, encoding, feature)
            margins = np.where(feature < splits.feature, -encoding.tolerances, encoding.tolerances)
            is_better = (scores > splits.score + margins) & (feature_indices == feature).any(axis=0)
            splits.score[is_better], splits.feature[is_better] = scores[is_better], feature
        return splits

    def select_features(self, samples: NodeSamples, positions: Ints) -> DrawnFeatures:
        """Return the features at positions (k,) for every node."""
        positions = positions[:, None].repeat(samples.n_nodes, axis=1)
        return DrawnFeatures(positions, samples.gather(self.columns, self.feature_order[positions]))

    def draw_features(self, samples: NodeSamples, node_seeds: Array) -> DrawnFeatures:
        """Give each feature a random key in each node, and draw the max_features lowest keys.

        A node that drew only constant features keeps drawing until one varies.
        """
        keys, k = generate_bits(node_seeds[:, None], self.feature_order), self.options.max_features
        is_drawn = keys <= np.partition(keys, k - 1)[:, k - 1, None]
        positions = is_drawn.ravel().nonzero()[0].reshape(-1, k).T.copy()
        positions -= np.arange(0, keys.size, keys.shape[1])
        values = samples.gather(self.columns, self.feature_order[positions])
        is_constant = ~samples.find_varying(np.logical_or.reduce(_find_changes(values)))
        if len(nodes := is_constant.nonzero()[0]):
            subset = samples.select_nodes(nodes)
            changes = _find_changes(self.columns.take(subset.rows, axis=1, mode="wrap"))
            is_varying = subset.find_varying(changes)[self.feature_order]
            # Subtracting 1 from False sets every bit, which makes a constant feature's key highest.
            redrawn = (keys[nodes] | is_varying.T - np.uint64(1)).argmin(axis=1)
            redrawn = np.where(np.logical_or.reduce(is_varying), redrawn, positions[-1, nodes])
            positions[-1, nodes], indices = redrawn, samples.repeat(is_constant).nonzero()[0]
            values[-1][indices] = subset.gather(self.columns, self.feature_order[redrawn])
        return DrawnFeatures(positions, values)

    def partition(self, samples: NodeSamples, splits: BestSplits) -> Children:
        """Send the samples to the children of their nodes."""
        goes_right = samples.gather(self.columns, splits.feature) > samples.repeat(splits.low)
        if not self.features.categorical:
            children = np.arange(2 * samples.n_nodes)
            labels = samples.repeat(children[::2])
            labels += goes_right
            return Children(Partition(labels, len(children)), children >> 1)
        ranking, is_categorical = self.features.ranking, self._find_categorical(splits.feature)
        ranks = samples.gather(ranking.ranks, splits.feature)
        branches = np.where(samples.repeat(is_categorical), ranks, goes_right)
        partition, parents, branches = _partition_by_branch(samples, branches)
        categories = ranking.get_values(splits.feature[parents], branches)
        return Children(partition, parents, np.where(is_categorical[parents], categories, -1))

    def compute_thresholds(self, splits: BestSplits) -> Floats:
        """Return the thresholds of valid splits, in the units of X, or NaN for categories."""
        low, high = (self._get_values(splits.feature, side) for side in (splits.low, splits.high))
        midpoints = low / 2 + high / 2  # low + high could overflow.
        thresholds = np.where(midpoints < high, midpoints, low)
        if self.features.categorical:
            thresholds[self._find_categorical(splits.feature)] = np.nan
        return thresholds

    def _iter_sections(self, samples: NodeSamples) -> Iterator[tuple[slice, NodeSamples]]:
        """Yield runs of nodes with about MAX_SECTION_CELLS cells. A node adds one a feature."""
        n_features = self.features.n_features
        n_cells = samples.n_samples * self._cells_per_sample + samples.n_nodes * n_features
        if n_cells <= MAX_SECTION_CELLS:
            yield slice(None), samples
            return
        cell_ends = (samples.sizes * self._cells_per_sample + n_features).cumsum()
        limits = np.linspace(0, n_cells, n_cells // MAX_SECTION_CELLS + 2)
        for start, stop in pairwise(sorted(set(cell_ends.searchsorted(limits, "right").tolist()))):
            yield slice(start, stop), samples.slice_nodes(slice(start, stop))

    def _search_thresholds(
        self,
        samples: NodeSamples,
        encoding: Encoding,
        drawn: DrawnFeatures | None,
        node_seeds: Array | None,
    ) -> BestSplits:
        """Return each node's best threshold split."""
        raise NotImplementedError

    def _get_values(self, feature_indices: Ints, entries: Array) -> Floats:
        """Return the values of X that these entries of `columns` stand for."""
        return entries

    def _find_categorical(self, feature_indices: Ints) -> Bools:
        return np.isin(feature_indices, self.features.categorical)

    def _score_categories(self, samples: NodeSamples, encoding: Encoding, feature: int) -> Floats:
        """Return each node's score for one child a category, or −∞ if it has only one category."""
        ranks = self.features.ranking.ranks[feature, samples.rows]
        children, parents, _ = _partition_by_branch(samples, ranks)
        sums = np.array([children.sum(word)[None] for word in encoding.words])
        child_scores = encoding.compute_scores(sums, lambda per_node: per_node[parents])
        scores = np.bincount(parents, child_scores[0])
        return np.where(np.bincount(parents) > 1, scores, -np.inf)


def _find_changes(values: Array) -> Bools:
    """Return whether each sample's value, in values (k, n_samples), differs from the next one's."""
    return values[:, :-1] != values[:, 1:]


def _limit_leaf_size(encoding: Encoding, samples: NodeSamples, min_samples_leaf: int) -> Encoding:
    """Add a word that counts rows, and penalize the sides that have too few."""
    row_counts = np.ones_like(samples.rows) if samples.row_counts is None else samples.row_counts

    def compute_scores(sums: Ints, broadcast: Broadcast) -> Floats:
        scores = encoding.compute_scores(sums[:-1], broadcast)
        scores -= (sums[-1] < min_samples_leaf) * LEAF_SIZE_PENALTY
        return scores

    words = np.concatenate([encoding.words, row_counts[None]])
    return Encoding(words, samples.sum(words), compute_scores, encoding.tolerances)


def _partition_by_branch(samples: NodeSamples, branches: Array) -> tuple[Partition, Ints, Ints]:
    """Group samples by (node, branch). Also return each group's node and branch."""
    n_branches = int(branches.max()) + 1
    keys = samples.repeat(np.arange(samples.n_nodes) * n_branches) + branches
    pairs, labels = np.unique(keys, return_inverse=True)
    return Partition(labels, len(pairs)), *np.divmod(pairs, n_branches)
