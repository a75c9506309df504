"""Candidate splits found from histograms, which suits features with few distinct values.

Every value has its own bin, so the splits are exactly those that sorting finds. The sum to the
right of a split never includes rank 0, so cells of rank 0 may be left out of a histogram.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mlscope.algorithms.arrays import Array, Floats, Ints
from mlscope.algorithms.trees.bins import Bins
from mlscope.algorithms.trees.criteria import Encoding
from mlscope.algorithms.trees.samples import NodeSamples

MAX_CHUNK_CELLS = 2**17  # Cells that are added together: few enough to stay in the cache.


class HistogramLayout(NamedTuple):
    """The bins of k histograms a node, laid end to end. The arrays have shape (n_nodes × k,)."""

    k: int
    sizes: Ints
    starts: Ints
    ends: Ints

    @classmethod
    def create(cls, n_values: Ints) -> HistogramLayout:
        """Return the layout for features that have n_values (n_nodes, k)."""
        ends = np.add.accumulate(sizes := n_values.ravel())
        return cls(n_values.shape[1], sizes, ends - sizes, ends)


class Cells(NamedTuple):
    """Entries to add to the histograms. An entry stands for one sample's value of one feature."""

    bin_indices: Ints
    broadcast: Callable[[Ints], Ints]  # Aligns a value for each sample with the entries.


def iter_shared_cells(samples: NodeSamples, layout: HistogramLayout, bins: Bins) -> Iterator[Cells]:
    """Yield the cells of the first k features of bins, which the nodes share."""
    offsets, n_entries = samples.repeat(layout.starts[:: layout.k]), bins.count_entries(layout.k)
    chunk_size = MAX_CHUNK_CELLS // (n_entries + 1) + 1
    for start in range(0, samples.n_samples, chunk_size):
        chunk = slice(start, start + chunk_size)

        def broadcast(values: Ints, chunk: slice = chunk) -> Ints:
            return values[chunk].repeat(n_entries)

        bin_indices = broadcast(offsets)
        bin_indices += bins.row_bins.take(samples.rows[chunk], axis=0)[:, :n_entries].ravel()
        yield Cells(bin_indices, broadcast)


def iter_drawn_cells(
    samples: NodeSamples, layout: HistogramLayout, ranks: Array
) -> Iterator[Cells]:
    """Yield the cells of features that differ by node, from ranks (k, n_samples)."""
    bin_indices = samples.repeat(layout.starts.reshape(-1, layout.k).T)
    bin_indices += ranks
    yield Cells(bin_indices.ravel(), lambda values: values[None].repeat(layout.k, axis=0).ravel())


class HistogramCandidates:
    """A candidate below each value that a node's samples have, in each of k features.

    `side_scores` has shape (2, 1, n_candidates).
    """

    def __init__(self, encoding: Encoding, layout: HistogramLayout, cells: Iterable[Cells]) -> None:
        self._layout, self._n_nodes = layout, len(encoding.tolerances)
        bins = _sum_words(encoding, cells, layout.ends[-1])
        is_candidate = (bins[0] if len(bins) == 1 else np.bitwise_or.reduce(bins)).astype(bool)
        is_candidate[layout.starts] = False
        self._low_bins = is_candidate[1:].nonzero()[0]  # The bin just below each threshold.
        self._histograms = np.arange(len(layout.sizes)).repeat(layout.sizes)[self._low_bins]
        self._nodes = self._histograms // layout.k

        last_bins = (layout.ends - 1)[self._histograms]
        sums = np.empty((len(bins), 2, 1, len(last_bins)), dtype=np.intp)
        for index in range(len(bins)):
            cumulative = np.add.accumulate(bins[index], out=bins[index])
            left, right = sums[index, 0, 0], sums[index, 1, 0]
            np.subtract(cumulative[last_bins], cumulative[self._low_bins], out=right)
            np.subtract(encoding.totals[index][self._nodes], right, out=left)
        self.side_scores = encoding.compute_scores(sums, self.broadcast)

    def broadcast(self, per_node: Array) -> Array:
        """Return the value of each candidate's node."""
        return per_node[self._nodes]

    def find_max_scores(self, scores: Floats) -> Floats:
        """Return each node's highest score."""
        max_scores = np.empty(self._n_nodes)
        max_scores.fill(-np.inf)
        np.maximum.at(max_scores, self._nodes, np.fmax(scores[0], -np.inf))  # fmax replaces NaN.
        return max_scores

    def locate(self, indices: Ints) -> tuple[Ints, Ints, Array, Array]:
        """Return these candidates' nodes, which of the k features, and the ranks on each side."""
        histograms, nodes = self._histograms[indices], self._nodes[indices]
        origins = self._layout.starts[histograms] - 1
        high, low = self._low_bins[indices] - origins, self._low_bins[indices - 1] - origins
        low *= (low > 0) & (low < high)  # Without an earlier candidate in its histogram, it is 0.
        return nodes, histograms - nodes * self._layout.k, low, high


def _sum_words(encoding: Encoding, cells: Iterable[Cells], n_bins: int) -> Ints:
    """Return bins (n_words, n_bins), to which each cell adds its sample's words."""
    bins = np.zeros((len(encoding.words), n_bins), dtype=np.intp)
    words, targets, offsets = encoding.words, bins, None
    if encoding.word_indices is not None:  # Then one addition for each cell is enough.
        words, targets = np.add.reduce(words, keepdims=True), bins.reshape(1, -1)
        offsets = encoding.word_indices * n_bins
    for bin_indices, broadcast in cells:
        if offsets is not None:
            bin_indices += broadcast(offsets)
        for index in range(len(words)):
            np.add.at(targets[index], bin_indices, broadcast(words[index]))
    return bins
