"""Candidate splits found by sorting each node's samples, which suits continuous features."""

from itertools import pairwise

import numpy as np

from mlscope.algorithms.arrays import Array, Floats, Ints
from mlscope.algorithms.trees.criteria import Encoding
from mlscope.algorithms.trees.samples import NodeSamples

MIN_SORT_CELLS = 2**11  # Sorting fewer 32-bit keys at a time saves nothing over 64-bit keys.


class SortedCandidates:
    """A candidate after each sample, in the order of each of k features.

    ranks has shape (k, n_samples), and `side_scores` has shape (2, k, n_samples).
    """

    def __init__(
        self, samples: NodeSamples, encoding: Encoding, ranks: Array, rank_bits: int, has_ties: bool
    ) -> None:
        self._samples, self._has_ties, self.broadcast = samples, has_ties, samples.repeat
        self._rank_mask = (1 << rank_bits) - 1
        order = self._sort(ranks, rank_bits)
        if encoding.score_orderings is not None:
            self.side_scores = encoding.score_orderings(order)
            return
        sums = np.empty((len(encoding.words), 2, *ranks.shape), dtype=np.intp)
        for index in range(len(sums)):
            right = encoding.words[index].take(order, out=sums[index, 1], mode="wrap")
            samples.sum_suffixes(right)
            np.subtract(samples.repeat(encoding.totals[index]), right, out=sums[index, 0])
        self.side_scores = encoding.compute_scores(sums, self.broadcast)

    def find_max_scores(self, scores: Floats) -> Floats:
        """Return each node's highest score, after excluding the candidates between equal values."""
        if self._has_ties:  # Setting every bit makes a NaN, without a branch for each element.
            is_tie = self._keys[:-1] == self._keys[1:]
            scores.ravel().view(np.int64)[:-1] |= -is_tie.view(np.int8)
        column_scores = np.fmax(np.fmax.reduce(scores), -np.inf)
        return np.maximum.reduceat(column_scores, self._samples.starts)

    def locate(self, indices: Ints) -> tuple[Ints, Ints, Array, Array]:
        """Return these candidates' nodes, which of the k features, and the ranks on each side."""
        slots = indices // self._samples.n_samples
        nodes = self._samples.get_node_indices()[indices - slots * self._samples.n_samples]
        low, high = self._keys[indices], self._keys[1:][indices]
        return nodes, slots, low & self._rank_mask, high & self._rank_mask

    def _sort(self, ranks: Array, rank_bits: int) -> Ints:
        """Return the order of the samples, by sorting keys that pack (node, rank, index in node).

        32-bit keys sort twice as fast. If the node's bits overflow them, each chunk of nodes that
        does fit is sorted separately.
        """
        samples = self._samples
        index_bits = int(samples.sizes[samples.sizes.argmax()] - 1).bit_length()
        node_step = 1 << (rank_bits + index_bits)
        n_nodes, chunk_size = samples.n_nodes, 2**32 // node_step
        dtype: type = np.uint32
        if chunk_size < n_nodes and chunk_size * ranks.size < n_nodes * MIN_SORT_CELLS:
            dtype, chunk_size = np.intp, n_nodes
        node_keys = np.arange(0, n_nodes * node_step, node_step)
        sample_keys = samples.repeat(node_keys - samples.starts)
        sample_keys += np.arange(samples.n_samples)
        keys = np.left_shift(ranks, index_bits, dtype=dtype)
        keys |= sample_keys.astype(dtype, copy=False)
        for start, stop in pairwise([*samples.starts[::chunk_size].tolist(), None]):
            keys[:, start:stop].sort()
        order = np.bitwise_and(keys, (1 << index_bits) - 1, dtype=np.intp)
        if n_nodes > 1:
            order += samples.repeat(samples.starts)
        self._keys = np.right_shift(keys, index_bits, out=keys).ravel()
        return order
