"""The search of extra trees: one random threshold for each feature."""

import numpy as np

from mlscope.algorithms.arrays import Array, Floats
from mlscope.algorithms.trees.criteria import Criterion, Encoding
from mlscope.algorithms.trees.features import TrainingFeatures
from mlscope.algorithms.trees.parameters import BuilderOptions
from mlscope.algorithms.trees.random_bits import generate_uniform
from mlscope.algorithms.trees.samples import NodeSamples
from mlscope.algorithms.trees.splitter import MAX_BLOCK_CELLS, BestSplits, DrawnFeatures, Splitter


class RandomSplitter(Splitter):
    """Draws each threshold uniformly from the node's range of values, so it needs no ranks."""

    def __init__(
        self, features: TrainingFeatures, criterion: Criterion, options: BuilderOptions
    ) -> None:
        super().__init__(features, criterion, options)
        self.columns, self.feature_order = features.columns, np.arange(features.n_features)

    def _search_thresholds(
        self,
        samples: NodeSamples,
        encoding: Encoding,
        drawn: DrawnFeatures | None,
        node_seeds: Array | None,
    ) -> BestSplits:
        assert node_seeds is not None
        feature_indices = self.feature_order[:, None] if drawn is None else drawn.positions
        # The first n_features random numbers of a node decide which features it draws.
        fractions = generate_uniform(node_seeds, feature_indices + len(self.columns))
        scores, thresholds = np.empty_like(fractions), np.empty_like(fractions)
        block_size = max(1, MAX_BLOCK_CELLS // samples.n_samples)
        for start in range(0, len(fractions), block_size):
            block = slice(start, start + block_size)
            if drawn is None:
                values = self.columns[block].take(samples.rows, axis=1, mode="wrap")
            else:
                values = drawn.values[block]
            thresholds[block] = _interpolate_ranges(samples, values, fractions[block])
            goes_right = values > samples.repeat(thresholds[block])
            scores[block] = _score_splits(samples, encoding, goes_right.astype(np.intp))
        best_scores = np.fmax(np.fmax.reduce(scores), -np.inf)
        slots = (scores >= best_scores - encoding.tolerances).argmax(axis=0)
        winners = slots * samples.n_nodes + np.arange(samples.n_nodes)
        feature = slots if drawn is None else feature_indices.take(winners)
        threshold = thresholds.take(winners)
        return BestSplits(best_scores, feature, threshold, threshold)


def _interpolate_ranges(samples: NodeSamples, values: Floats, fractions: Floats) -> Floats:
    """Return the points at fractions (k, n_nodes) of each node's range of values (k, n_samples)."""
    low = np.minimum.reduceat(values, samples.starts, axis=1)
    high = np.maximum.reduceat(values, samples.starts, axis=1)
    points = low * (1 - fractions) + high * fractions
    # Rounding must not put every sample on one side.
    return np.where((low < points) & (points < high), points, low)


def _score_splits(samples: NodeSamples, encoding: Encoding, goes_right: Array) -> Floats:
    """Return the scores (k, n_nodes) of the splits given by 0 or 1 in goes_right (k, n_samples)."""
    k, n_words = len(goes_right), len(encoding.words)
    sums = np.empty((n_words, 2, k, samples.n_nodes), dtype=np.intp)
    for index in range(n_words):
        sums[index, 1] = right = samples.sum(goes_right * encoding.words[index])
        np.subtract(encoding.totals[index], right, out=sums[index, 0])
    sides = encoding.compute_scores(
        sums.reshape(n_words, 2, 1, -1), lambda array: np.tile(array, k)
    )
    return (sides[0] + sides[1]).reshape(k, -1)
