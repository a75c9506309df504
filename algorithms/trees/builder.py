"""Grow a batch of trees, one level at a time. Every tree and ensemble is built with this."""

from itertools import count

import numpy as np

from mlscope.algorithms.arrays import Array, Ints
from mlscope.algorithms.trees.criteria import Criterion
from mlscope.algorithms.trees.exact_splitter import ExactSplitter
from mlscope.algorithms.trees.features import TrainingFeatures
from mlscope.algorithms.trees.node_store import Nodes, NodeStore
from mlscope.algorithms.trees.parameters import BuilderOptions
from mlscope.algorithms.trees.random_bits import compute_node_seeds
from mlscope.algorithms.trees.random_splitter import RandomSplitter
from mlscope.algorithms.trees.samples import NodeSamples, Partition
from mlscope.algorithms.trees.tree import Tree


class TreeBuilder:
    """Grows trees on one set of features. Each numpy call serves every node of a level."""

    def __init__(
        self, features: TrainingFeatures, criterion: Criterion, options: BuilderOptions
    ) -> None:
        self.features, self.criterion, self.options = features, criterion, options
        splitter_class = RandomSplitter if options.has_random_thresholds else ExactSplitter
        self.splitter = splitter_class(features, criterion, options)

    # An empty side of a split divides 0 by 0, and the NaN marks the split as invalid.
    @np.errstate(divide="ignore", invalid="ignore")
    def grow(self, roots: NodeSamples, seeds: Array) -> list[Tree]:
        """Return a tree for each root and seed."""
        criterion, splitter, options = self.criterion, self.splitter, self.options
        samples, partition, tree_indices = roots, roots.get_partition(), np.arange(len(seeds))
        level = self._create_nodes(samples, partition, tree_indices, tree_indices)
        store, is_kept = NodeStore(level, splitter), np.ones(len(seeds), dtype=bool)
        min_rows = max(options.min_samples_split, 2 * options.min_samples_leaf)
        for depth in count() if options.max_depth is None else range(options.max_depth):
            # is_kept is false for the children of a split that was rejected.
            is_active = criterion.find_impure(level.statistics) & (partition.sizes > 1) & is_kept
            if min_rows > 2:
                is_active &= level.row_counts >= min_rows
            if not len(active := is_active.nonzero()[0]):
                break
            samples = samples.regroup(partition, active)
            statistics = level.statistics.take(active, axis=1)
            node_ids, tree_indices = active + store.first_id, level.tree_indices[active]

            node_seeds = None
            if splitter.is_random:
                first_rows = samples.rows[samples.starts]
                node_seeds = compute_node_seeds(seeds[tree_indices], depth, first_rows)
            splits = splitter.find_best_splits(samples, statistics, node_seeds)
            partition, parents, categories = splitter.partition(samples, splits)
            level = self._create_nodes(samples, partition, tree_indices[parents], node_ids[parents])
            is_kept = store.add_level(node_ids, splits, level, categories)[parents]
        return store.build_trees()

    def _create_nodes(
        self, samples: NodeSamples, partition: Partition, tree_indices: Ints, parent_ids: Ints
    ) -> Nodes:
        statistics = self.criterion.compute_statistics(samples, partition)
        if samples.row_counts is samples.weights:
            return Nodes(statistics, statistics[-1], tree_indices, parent_ids)
        return Nodes(statistics, partition.sum(samples.row_counts), tree_indices, parent_ids)
