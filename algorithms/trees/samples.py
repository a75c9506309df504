"""The training samples of many nodes, concatenated so that one array operation serves them all."""

from __future__ import annotations

import numpy as np

from mlscope.algorithms.arrays import Array, Bools, Floats, Ints
from mlscope.algorithms.trees.features import Duplicates, TrainingFeatures

MERGE_COST = 0.7  # The time to merge duplicate rows, relative to that of growing one level.


def concatenate_ranges(starts: Ints, sizes: Ints) -> Ints:
    """Return range(start, start + size) for each start and size, as one array."""
    offsets = (starts - np.add.accumulate(sizes) + sizes).repeat(sizes)
    return offsets + np.arange(len(offsets))


class Partition:
    """An assignment of samples to groups, such as child nodes, which are numbered from 0."""

    def __init__(self, labels: Ints, n_groups: int, sizes: Ints | None = None) -> None:
        self.labels, self.n_groups = labels, n_groups
        self.sizes = np.bincount(labels, None, n_groups) if sizes is None else sizes

    def broadcast(self, per_group: Array) -> Array:
        """Return the value of each sample's group."""
        return per_group.take(self.labels, mode="wrap")  # "wrap" skips a bounds check.

    def sum(self, values: Array | None) -> Array:
        """Return each group's sum of values (n_samples,). None stands for all ones."""
        return self.sizes if values is None else sum_by_label(self.labels, values, self.n_groups)

    def pick_one(self, values: Array) -> Array:
        """Return one of each group's values."""
        picked = np.zeros(self.n_groups, values.dtype)
        picked[self.labels] = values
        return picked


def sum_by_label(labels: Ints, values: Array | None, n_labels: int) -> Array:
    """Return `np.bincount(labels, values, n_labels)`, but add integers as integers."""
    if values is None or values.dtype.kind == "f":
        return np.bincount(labels, values, n_labels)
    sums = np.zeros(n_labels, dtype=np.intp)
    np.add.at(sums, labels, values)
    return sums


class NodeSamples:
    """The samples of several nodes, one segment a node. The arrays have shape (n_samples,).

    A sample is a row of X, or several duplicate rows that `create_roots` has merged. Then `rows`
    holds the first of them, `row_counts` their number, and `y` and `y_variances` the mean and
    variance of their targets. None stands for weights or counts of 1, and for variances of 0.
    """

    def __init__(
        self,
        sizes: Ints,
        rows: Ints,
        y: Array,
        weights: Array | None = None,
        row_counts: Ints | None = None,
        y_variances: Floats | None = None,
    ) -> None:
        self.sizes, self.n_nodes, self.n_samples = sizes, len(sizes), len(rows)
        self.ends = np.add.accumulate(sizes)
        self.starts = self.ends - sizes
        self.rows, self.y, self.weights = rows, y, weights
        self.row_counts, self.y_variances = row_counts, y_variances
        self.has_integer_weights = weights is None or weights.dtype.kind == "i"

    def get_node_indices(self) -> Ints:
        """Return the index of each sample's node."""
        return np.arange(self.n_nodes).repeat(self.sizes)

    def repeat(self, per_node: Array) -> Array:
        """Return the value of each sample's node, for per_node (..., n_nodes)."""
        return per_node.repeat(self.sizes, -1)

    def get_partition(self) -> Partition:
        """Return the assignment of the samples to their nodes."""
        return Partition(self.get_node_indices(), self.n_nodes, self.sizes)

    def sum(self, values: Array) -> Array:
        """Return each node's sum of values (..., n_samples)."""
        return np.add.reduceat(values, self.starts, axis=-1)

    def sum_suffixes(self, values: Ints) -> Ints:
        """Overwrite each of values (k, n_samples) with the sum of the later ones in its node.

        A node's total must be the same in each of the k rows.
        """
        # The running sum may wrap around, but the difference of two is still exact.
        cumulative = np.add.accumulate(values, axis=1, out=values)
        return np.subtract(self.repeat(cumulative[0][self.ends - 1]), cumulative, out=values)

    def apply_weights(self, values: Array) -> Array:
        """Return each sample's value times its weight."""
        return values if self.weights is None else values * self.weights

    def compute_moments(self, groups: Partition) -> tuple[Floats, Floats, Array]:
        """Return the weighted mean and variance of each group's y, and its total weight."""
        weight = groups.sum(self.weights)
        # Measuring from one of the group's own targets keeps the digits that a large mean loses.
        origin = groups.pick_one(self.y)
        deviations = self.y - groups.broadcast(origin)
        mean_offset = groups.sum(self.apply_weights(deviations)) / weight
        deviations -= groups.broadcast(mean_offset)
        squares = np.square(deviations, out=deviations)
        if self.y_variances is not None:
            squares += self.y_variances
        return origin + mean_offset, groups.sum(self.apply_weights(squares)) / weight, weight

    def gather(self, columns: Array, feature_indices: Ints) -> Array:
        """Return the samples' entries of columns, for feature_indices (..., n_nodes)."""
        cells = self.repeat(feature_indices * columns.shape[1])
        cells += self.rows
        return columns.take(cells, mode="wrap")

    def find_varying(self, is_change: Bools) -> Bools:
        """Return whether each node has a change between two of its own samples.

        is_change (..., n_samples − 1) marks the samples that differ from the next one.
        """
        n_changes = np.zeros((*is_change.shape[:-1], self.n_samples), dtype=np.int32)
        np.add.accumulate(is_change, axis=-1, out=n_changes[..., 1:], dtype=np.int32)
        return n_changes.take(self.ends - 1, axis=-1) > n_changes.take(self.starts, axis=-1)

    def regroup(self, groups: Partition, group_indices: Ints) -> NodeSamples:
        """Return a node for each of these groups. Within a node, samples keep their order."""
        sizes, n_nodes = groups.sizes[group_indices], len(group_indices)
        if groups.sizes is self.sizes and n_nodes == self.n_nodes:  # Each group is already a node.
            return self
        # numpy sorts 8-bit and 16-bit integers by radix, in linear time. Label 0 is discarded.
        nodes = np.zeros(groups.n_groups, dtype=np.min_scalar_type(n_nodes))
        nodes[group_indices] = np.arange(1, n_nodes + 1, dtype=nodes.dtype)
        labels = groups.broadcast(nodes)
        return self._take(sizes, labels.argsort(kind="stable")[-np.count_nonzero(labels) :])

    def select_nodes(self, node_indices: Ints) -> NodeSamples:
        """Return the samples of some of the nodes."""
        sizes = self.sizes[node_indices]
        return self._take(sizes, concatenate_ranges(self.starts[node_indices], sizes))

    def slice_nodes(self, nodes: slice) -> NodeSamples:
        """Return the samples of consecutive nodes, without copying them."""
        return self._take(
            self.sizes[nodes], slice(self.starts[nodes.start], self.ends[nodes.stop - 1])
        )

    def _take(self, sizes: Ints, indices: Ints | slice) -> NodeSamples:
        weights, counts, variances = self.weights, self.row_counts, self.y_variances
        if weights is not None:
            weights = weights[indices]
        if counts is not None:
            counts = weights if counts is self.weights else counts[indices]
        if variances is not None:
            variances = variances[indices]
        return NodeSamples(sizes, self.rows[indices], self.y[indices], weights, counts, variances)


def create_roots(
    features: TrainingFeatures, y: Array, weights: Array | None, max_depth: int | None
) -> NodeSamples:
    """Return a root node for each tree, from arrays of shape (n_samples,) or (n_trees, n_samples).

    A row of weight 0 is left out, so a bootstrap sample or a subsample is just a set of weights.
    """
    n_rows = features.n_samples
    if weights is not None and weights.size != y.size:
        y, weights = np.broadcast_arrays(y, weights)
    n_trees = y.size // n_rows
    sizes, rows = np.array([n_rows] * n_trees), np.concatenate([np.arange(n_rows)] * n_trees)
    y = y.ravel()
    if weights is not None:
        weights = weights.ravel()
        if np.count_nonzero(is_present := weights > 0) < len(weights):
            indices = is_present.nonzero()[0]
            sizes = np.diff(indices.searchsorted(np.arange(n_trees + 1) * n_rows))
            rows, y, weights = rows[indices], y[indices], weights[indices]
        weights = _simplify_weights(weights)
    roots = NodeSamples(sizes, rows, y, weights)
    if features.duplicates is None:
        return roots
    saved_share = 1 - len(features.duplicates.distinct_rows) / n_rows
    if max_depth is not None and saved_share * max_depth < MERGE_COST:
        return roots
    return _merge_duplicates(roots, features.duplicates)


def _merge_duplicates(samples: NodeSamples, duplicates: Duplicates) -> NodeSamples:
    """Replace each node's duplicate rows, which no split can separate, by one weighted sample."""
    n_groups, positions = len(duplicates.distinct_rows), np.arange(samples.n_samples)
    keys = samples.repeat(np.arange(samples.n_nodes) * n_groups) + duplicates.groups[samples.rows]
    lookup = np.full(samples.n_nodes * n_groups, samples.n_samples)
    np.minimum.at(lookup, keys, positions)
    is_first = lookup[keys] == positions
    firsts = is_first.nonzero()[0]
    lookup[keys[firsts]] = np.arange(len(firsts))
    merged = Partition(lookup[keys], len(firsts))
    if samples.y.dtype.kind == "f":
        y, y_variances, weights = samples.compute_moments(merged)
    else:
        weights, y, y_variances = merged.sum(samples.weights), samples.y[firsts], None
    sizes = samples.sum(is_first)
    return NodeSamples(sizes, samples.rows[firsts], y, weights, merged.sizes, y_variances)


def _simplify_weights(weights: Array) -> Array | None:
    """Return None if every weight is 1, and integers if they are counts that can be squared."""
    if weights.sum() < 2**30 and ((counts := weights.astype(np.intp)) == weights).all():
        return counts if counts.max() > 1 else None
    return weights.astype(np.float64, copy=False)
