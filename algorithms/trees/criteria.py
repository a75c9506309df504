"""Split criteria. Each one summarizes nodes, and scores the sides of candidate splits.

A criterion encodes each sample as a few 64-bit integers, its words, and scores a side from the sums
of its samples' words. Integer sums are exact, so the order of addition never decides between equal
splits. Small numbers are packed into one word, so that one addition serves them all.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import ClassVar, NamedTuple, Protocol, TypeAlias

import numpy as np

from mlscope.algorithms.arrays import Array, Bools, Floats, Ints
from mlscope.algorithms.trees.impurity import entropy, gini, surprise
from mlscope.algorithms.trees.samples import NodeSamples, Partition, sum_by_label

FIXED_POINT_ONE = 2.0**61  # The integer that represents 1.
MAX_PACKED_WEIGHT = 2**16  # A larger weight would leave too few bits for the rest of its word.
MAX_SORTED_WORDS = 2  # With more words, `_score_orderings` is faster than summing each of them.
MIN_IMPURITY = 1e-200  # Arithmetic on a smaller impurity would underflow, so it counts as 0.
TIE_TOLERANCE = 1e-11  # Gains closer than this share of the node's impurity are equal.
LEAF_SIZE_PENALTY = 1e200  # Subtracted from the score of a side that is too small to be a leaf.

# Aligns a value for each node with the sides that are being scored.
Broadcast: TypeAlias = Callable[[Array], Array]


class Encoding(NamedTuple):
    """Samples as words. The best split of a node has the highest sum of its sides' scores."""

    words: Ints
    """Shape (n_words, n_samples)."""
    totals: Ints
    """Shape (n_words, n_nodes): each node's sum of words."""
    compute_scores: Callable[[Ints, Broadcast], Floats]
    """Scores sides from their sums of words (n_words, ..., k, n). An empty side scores NaN.

    The k sides in each of the n columns must hold equally many samples.
    """
    tolerances: Floats
    """For each node, the difference below which two scores are equal."""
    word_indices: Ints | None = None
    """If only one of each sample's words is not 0, its index."""
    score_orderings: Callable[[Ints], Floats] | None = None
    """A faster way to score both sides after each sample, in k orderings (k, n_samples)."""


class NodeSummary(NamedTuple):
    """What a tree stores, with one row a node."""

    weight: Floats
    impurity: Floats
    value: Floats  # (n_nodes, n_classes) class weights, or (n_nodes, 1) predictions


class Criterion(Protocol):
    """A measure of impurity. Its statistics have shape (n_statistics, n_nodes), weights last."""

    def compute_statistics(self, samples: NodeSamples, nodes: Partition) -> Array:
        """Return the statistics of each of the nodes."""

    def find_impure(self, statistics: Array) -> Bools:
        """Return whether each node's targets differ."""

    def summarize(self, statistics: Array) -> NodeSummary:
        """Return each node's weight, impurity and value."""

    def encode(self, samples: NodeSamples, statistics: Array) -> Encoding:
        """Prepare to search the nodes of samples."""


def convert_to_fixed_point(values: Array, samples: NodeSamples, bounds: Array) -> Ints:
    """Return values (n_samples,) as integers, in which each node's bound is FIXED_POINT_ONE."""
    shares = values / samples.repeat(bounds)
    shares *= FIXED_POINT_ONE
    return shares.astype(np.intp)


def convert_weights(samples: NodeSamples, node_weights: Array) -> tuple[Ints, Array]:
    """Return the samples' and the nodes' weights as integers. Fractions become fixed-point."""
    if samples.weights is None:
        return np.ones(samples.n_samples, dtype=np.intp), node_weights
    if samples.has_integer_weights:
        return samples.weights, node_weights
    weights = convert_to_fixed_point(samples.weights, samples, node_weights) + 1  # Never 0.
    return weights, samples.sum(weights)


def _get_distinct_weights(samples: NodeSamples) -> slice:
    """Return the sides of a column to weigh. Without sample weights, the first stands for all."""
    return slice(1) if samples.weights is None else slice(None)


def _encode_sums(
    samples: NodeSamples, words: Ints, tolerances: Floats, weight_mask: int = 0
) -> Encoding:
    """Score by S² / weight, where S is word 0. The weight is word 1, or the low bits of word 0."""
    distinct = _get_distinct_weights(samples)

    def compute_scores(sums: Ints, broadcast: Broadcast) -> Floats:
        weights = sums[-1, ..., distinct, :]
        scores = sums[0].astype(np.float64)
        scores *= scores
        scores /= (weights & weight_mask if weight_mask else weights).astype(np.float64)
        return scores

    return Encoding(words, samples.sum(words), compute_scores, tolerances)


class SquaredError:
    """The variance of the target. The statistics are a node's mean, variance and weight."""

    def compute_statistics(self, samples: NodeSamples, nodes: Partition) -> Array:
        return np.array(samples.compute_moments(nodes))

    def find_impure(self, statistics: Array) -> Bools:
        return statistics[1] >= MIN_IMPURITY

    def summarize(self, statistics: Array) -> NodeSummary:
        return NodeSummary(statistics[2], statistics[1], statistics[0, :, None])

    def encode(self, samples: NodeSamples, statistics: Array) -> Encoding:
        """A split removes Σ S² / weight of squared error, where S is a side's sum of y − ȳ."""
        mean, variance, weight = statistics[0], statistics[1], statistics[2]
        deviations = samples.apply_weights(samples.y - samples.repeat(mean))
        # No S exceeds the node's weight × standard deviation.
        words = convert_to_fixed_point(deviations, samples, weight * np.sqrt(variance))
        max_weight, tolerance = weight[weight.argmax()], TIE_TOLERANCE * FIXED_POINT_ONE**2
        if max_weight >= MAX_PACKED_WEIGHT or not samples.has_integer_weights:
            weights, weight = convert_weights(samples, weight)
            return _encode_sums(samples, np.array([words, weights]), tolerance / weight)
        # The weight replaces the lowest bits, which are too small to matter in S.
        weight_mask = (1 << int(max_weight).bit_length()) - 1
        words &= ~weight_mask
        words += 1 if samples.weights is None else samples.weights
        return _encode_sums(samples, words[None], tolerance / weight, weight_mask)


@dataclass(frozen=True)
class ClassificationCriterion:
    """An impurity of class indices. The statistics are each class's weight, then the total."""

    n_classes: int
    rounding_error: ClassVar[float]
    """A bound on the error of a score, as a share of the node's weight."""

    def compute_impurity(self, class_weights: Floats) -> Floats:
        """Return the impurity of each row of class_weights (n_nodes, n_classes)."""
        raise NotImplementedError

    def score_sides(self, class_weights: Array, weight: Floats) -> Floats:
        """Return the scores of sides with class_weights (n_classes, ...), which it may change."""
        raise NotImplementedError

    def compute_statistics(self, samples: NodeSamples, nodes: Partition) -> Array:
        cells = samples.y * nodes.n_groups
        cells += nodes.labels
        sums = sum_by_label(cells, samples.weights, (self.n_classes + 1) * nodes.n_groups)
        statistics = sums.reshape(-1, nodes.n_groups)
        np.add.reduce(statistics[:-1], out=statistics[-1])
        return statistics

    def find_impure(self, statistics: Array) -> Bools:
        return np.maximum.reduce(statistics[:-1]) < statistics[-1]

    def summarize(self, statistics: Array) -> NodeSummary:
        weights = statistics.astype(np.float64, copy=False)
        class_weights = weights[:-1].T
        return NodeSummary(weights[-1], self.compute_impurity(class_weights), class_weights)

    def encode(self, samples: NodeSamples, statistics: Array) -> Encoding:
        """Each class has a counter, of the smallest type that can hold its weight in any node."""
        weights, node_weights = convert_weights(samples, statistics[-1])
        max_weight = node_weights[node_weights.argmax()]
        max_count = statistics[:-1].max() if samples.has_integer_weights else max_weight
        counter_type, square_type = np.min_scalar_type(max_count), np.dtype(np.float64)
        if max_weight < MAX_PACKED_WEIGHT:  # Small integers are faster to square than floats.
            square_type = np.min_scalar_type(max_weight**2)
        class_words, word_indices = _pack_one_hot(self.n_classes, counter_type)
        words = class_words.take(samples.y, axis=1, mode="wrap")
        if samples.weights is not None:
            words *= weights

        def compute_scores(sums: Ints, broadcast: Broadcast) -> Floats:
            counters = sums.view(counter_type).reshape(len(sums), -1, 8 // counter_type.itemsize)
            class_weights = np.empty((self.n_classes, *sums.shape[1:]), square_type)
            rows, per_word = class_weights.reshape(self.n_classes, -1), counters.shape[2]
            for index, word in enumerate(counters):
                block = rows[index * per_word : (index + 1) * per_word]
                block[...] = word.T[: len(block)]
            distinct = _get_distinct_weights(samples)
            weight = np.add.reduce(class_weights[..., distinct, :], dtype=square_type)
            return self.score_sides(class_weights, weight.astype(np.float64))

        tolerances = self.rounding_error * node_weights
        if not samples.has_integer_weights:  # The weights themselves have rounding errors.
            tolerances += TIE_TOLERANCE * self.summarize(statistics).impurity * node_weights
        sample_words = word_indices[samples.y] if len(words) > 1 else None
        return Encoding(words, samples.sum(words), compute_scores, tolerances, sample_words)


@lru_cache(maxsize=8)
def _pack_one_hot(n_classes: int, counter_type: np.dtype) -> tuple[Ints, Ints]:
    """Return words (n_words, n_classes) that count 1 of each class, and each class's word."""
    per_word = 8 // counter_type.itemsize
    counters = np.eye(n_classes, n_classes + -n_classes % per_word, dtype=counter_type)
    return counters.view(np.intp).T.copy(), np.arange(n_classes) // per_word


class Gini(ClassificationCriterion):
    """The probability that two samples drawn from the node differ in class."""

    rounding_error = 2e-15

    def compute_impurity(self, class_weights: Floats) -> Floats:
        return gini(class_weights)

    def score_sides(self, class_weights: Array, weight: Floats) -> Floats:
        """Return Σ (a class's weight)² / weight, which is weight × (1 − Gini)."""
        class_weights *= class_weights
        return np.add.reduce(class_weights, dtype=class_weights.dtype) / weight

    def encode(self, samples: NodeSamples, statistics: Array) -> Encoding:
        """With two classes, Gini is twice the variance of the target, which is faster to score."""
        if self.n_classes != 2:
            encoding = super().encode(samples, statistics)
            if len(encoding.words) <= MAX_SORTED_WORDS:
                return encoding
            return encoding._replace(score_orderings=partial(_score_orderings, samples, statistics))
        weight = statistics[-1]
        if not samples.has_integer_weights:
            shares = statistics[:2] / weight
            moments = np.array([shares[1], shares[0] * shares[1], weight])
            return SquaredError().encode(samples, moments)
        # With the targets 1 and 2³² + 1, the low half of a sum is its weight.
        words = samples.apply_weights(np.array([1, 2**32 + 1]).take(samples.y, mode="wrap"))
        return _encode_sums(samples, words[None], self.rounding_error * 2.0**64 * weight, 2**32 - 1)


def _score_orderings(samples: NodeSamples, statistics: Array, order: Ints) -> Floats:
    """Return Gini's scores (2, k, n_samples), in a time that does not grow with n_classes.

    A sample of weight w that crosses the threshold changes only its own class's weight. If that
    rises to L on the left, of a total T, the left side's sum of squares rises by w × (2L − w), and
    the right side's falls by w × (2T − (2L − w)).
    """
    weights, node_weights = convert_weights(samples, statistics[-1])
    groups = samples.y * samples.n_nodes + samples.get_node_indices()
    class_totals = sum_by_label(groups, weights, statistics[:-1].size)
    # With the samples in (class, node) order, L is a running sum.
    classes = samples.y.astype(np.min_scalar_type(len(statistics))).take(order, mode="wrap")
    by_class = classes.argsort(kind="stable") + np.arange(0, order.size, order.shape[1])[:, None]
    w = weights[None] if samples.weights is None else weights.take(order, mode="wrap")
    L = np.add.accumulate(w if samples.weights is None else w.take(by_class, mode="wrap"), axis=1)
    class_sizes = sum_by_label(groups, None, len(class_totals))
    L -= (class_totals.cumsum() - class_totals).repeat(class_sizes)
    changes = np.empty((2, *order.shape), dtype=np.intp)
    changes[0].ravel()[by_class] = L + L
    changes[0] -= w
    np.subtract((2 * class_totals[groups]).take(order, mode="wrap"), changes[0], out=changes[1])
    unit = 1.0 if samples.has_integer_weights else FIXED_POINT_ONE  # Keeps the products in range.
    if unit > 1:
        changes = (changes * (w / unit)).astype(np.intp)
    elif samples.weights is not None:
        changes *= w

    # Rounding makes the rows' totals differ, so each row subtracts its own.
    squares = np.add.accumulate(changes, axis=2, out=changes)
    at_ends = squares.take(samples.ends - 1, axis=2)
    squares[0, :, samples.ends[0] :] -= at_ends[0, :, :-1].repeat(samples.sizes[1:], axis=1)
    np.subtract(samples.repeat(at_ends[1]), squares[1], out=squares[1])
    right = samples.sum_suffixes(w)
    scores = squares.astype(np.float64)
    scores[0] /= (samples.repeat(node_weights) - right) / unit
    scores[1] /= right / unit
    return scores


class Entropy(ClassificationCriterion):
    """The mean number of bits needed to encode a sample's class."""

    rounding_error = 1e-13

    def compute_impurity(self, class_weights: Floats) -> Floats:
        return entropy(class_weights)

    def score_sides(self, class_weights: Array, weight: Floats) -> Floats:
        """Return −weight × entropy, which is Σ c × log₂ c − weight × log₂ weight."""
        if class_weights.dtype.kind == "f":
            return -np.einsum("k...,k...->...", class_weights, surprise(class_weights / weight))
        table = _tabulate_entropy_terms()
        scores = table.take(class_weights[0], mode="wrap")
        for counts in class_weights[1:]:
            scores += table.take(counts, mode="wrap")
        scores -= weight * np.log2(weight)
        return scores


@cache
def _tabulate_entropy_terms() -> Floats:
    """Return c × log₂ c for each count c below MAX_PACKED_WEIGHT."""
    counts = np.arange(float(MAX_PACKED_WEIGHT))
    return counts * -surprise(counts)
