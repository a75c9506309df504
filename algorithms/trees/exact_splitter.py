"""The search of every threshold: by sorting or by histogram, whichever should be faster."""

from bisect import bisect
from collections.abc import Iterator

import numpy as np

from mlscope.algorithms.arrays import Array, Floats, Ints
from mlscope.algorithms.trees.criteria import MAX_SORTED_WORDS, Criterion, Encoding
from mlscope.algorithms.trees.features import TrainingFeatures
from mlscope.algorithms.trees.histogram_candidates import (
    HistogramCandidates,
    HistogramLayout,
    iter_drawn_cells,
    iter_shared_cells,
)
from mlscope.algorithms.trees.parameters import BuilderOptions
from mlscope.algorithms.trees.samples import NodeSamples
from mlscope.algorithms.trees.sorted_candidates import SortedCandidates
from mlscope.algorithms.trees.splitter import MAX_BLOCK_CELLS, BestSplits, DrawnFeatures, Splitter

# Approximate times, relative to that of sorting and scoring one cell.
COUNT_COST = 0.2  # Of adding one cell to a histogram.
BIN_COST = 0.05  # Of each array that has an entry for every bin of every node.
VALUE_COST = 1.5  # Of scoring one of a tree's distinct values from a histogram.
MIXING_COST = 4000  # Of the numpy calls that using both methods adds.


class ExactSplitter(Splitter):
    """Tries every threshold between two values of a node. It compares ranks instead of values."""

    def __init__(
        self, features: TrainingFeatures, criterion: Criterion, options: BuilderOptions
    ) -> None:
        super().__init__(features, criterion, options)
        self._bins = bins = features.bins
        self.columns, self.feature_order = features.ranking.ranks, bins.features
        self._n_values = bins.sizes.tolist()
        self._rank_bits = self._n_values[-1].bit_length()
        # A constant feature counts 2 values, and a categorical one is searched as a constant.
        has_distinct_values = self._n_values[0] == features.n_samples > 2
        self._has_ties = not has_distinct_values or bool(features.categorical)
        if bins.n_binary > 2 and not self.is_random:  # One-hot columns share an entry.
            self._cells_per_sample = bins.row_bins.shape[1]

    def _get_values(self, feature_indices: Ints, entries: Array) -> Floats:
        return self.features.ranking.get_values(feature_indices, entries)

    def _search_thresholds(
        self,
        samples: NodeSamples,
        encoding: Encoding,
        drawn: DrawnFeatures | None,
        node_seeds: Array | None,
    ) -> BestSplits:
        bits, best_scores = self._rank_bits, np.empty(0)
        features = self.feature_order if drawn is None else self.feature_order[drawn.positions]
        finalists: list[tuple[Array, Ints, Ints]] = []
        for block, candidates in self._iter_candidates(samples, encoding, drawn):
            scores = candidates.side_scores[0]
            scores += candidates.side_scores[1]
            max_scores = candidates.find_max_scores(scores)
            best_scores = np.maximum(best_scores, max_scores) if finalists else max_scores
            min_scores = best_scores - encoding.tolerances
            indices = (scores >= candidates.broadcast(min_scores)).ravel().nonzero()[0]
            nodes, slots, low, high = candidates.locate(indices)
            feature = features[block][slots if drawn is None else (slots, nodes)]
            # Of the splits that tie, the one with the lowest code wins.
            codes = (feature << bits | low) << bits | high
            finalists.append((scores.take(indices), nodes, codes))
        if len(finalists) > 1:
            scores, nodes, codes = map(np.concatenate, zip(*finalists, strict=True))
            indices = (scores >= min_scores[nodes]).nonzero()[0]
            nodes, codes = nodes[indices], codes[indices]
        winners = np.empty(samples.n_nodes, dtype=np.intp)
        winners.fill((len(self.columns) << 2 * bits) - 1)  # A split that sends every sample left.
        np.minimum.at(winners, nodes, codes)
        mask, upper_bits = (1 << bits) - 1, winners >> bits
        return BestSplits(best_scores, upper_bits >> bits, upper_bits & mask, winners & mask)

    def _iter_candidates(
        self, samples: NodeSamples, encoding: Encoding, drawn: DrawnFeatures | None
    ) -> Iterator[tuple[slice, HistogramCandidates | SortedCandidates]]:
        """Yield blocks of the searched features, which ascend in their number of values."""
        bins, mean_values = self._bins, self._n_values
        if drawn is not None:
            n_values = bins.sizes[drawn.positions]
            mean_values = (np.add.reduce(n_values, axis=1) / samples.n_nodes).tolist()
        n_histograms = self._count_histograms(samples, len(encoding.words), mean_values)
        if n_histograms:
            block = slice(n_histograms)
            if drawn is None:
                layout = HistogramLayout.create(bins.sizes[None, block].repeat(samples.n_nodes, 0))
                cells = iter_shared_cells(samples, layout, bins)
            else:
                layout = HistogramLayout.create(n_values[block].T)
                cells = iter_drawn_cells(samples, layout, drawn.values[block])
            yield block, HistogramCandidates(encoding, layout, cells)

        n_words = MAX_SORTED_WORDS if encoding.score_orderings else len(encoding.words)
        block_size = max(1, MAX_BLOCK_CELLS // (samples.n_samples * n_words))
        for start in range(n_histograms, len(mean_values), block_size):
            block = slice(start, start + block_size)
            if drawn is None:
                ranks = bins.ranks[block].take(samples.rows, axis=1, mode="wrap")
            else:
                ranks = drawn.values[block]
            yield block, SortedCandidates(samples, encoding, ranks, self._rank_bits, self._has_ties)

    def _count_histograms(self, samples: NodeSamples, n_words: int, n_values: list[float]) -> int:
        """Return how many of the features, which have n_values, to search by histogram."""
        n_trees = max(samples.n_samples / self.features.n_samples, 1)
        value_cost = samples.n_nodes * (n_words + 1) * BIN_COST + n_trees * VALUE_COST
        feature_saving = samples.n_samples * (1 - COUNT_COST)
        max_values = max(MAX_BLOCK_CELLS / len(n_values), 2)  # This bounds the memory.
        n_cheaper = bisect(n_values, min(feature_saving / value_cost, max_values))
        mixed_saving = n_cheaper * feature_saving - sum(n_values[:n_cheaper]) * value_cost
        full_saving = len(n_values) * feature_saving - sum(n_values) * value_cost
        if full_saving > max(mixed_saving - MIXING_COST, 0) and n_values[-1] <= max_values:
            return len(n_values)
        return n_cheaper if mixed_saving > MIXING_COST else 0
