"""The loss of logistic regression, with its gradient and Hessian.

Coefficients have shape (n_outputs, n_columns), and scores (n_outputs, n_samples). Two classes need
one output, the log-odds of the second. More classes have one output each.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mlscope.algorithms.activations import softmax
from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.centering import CenteredMatrix
from mlscope.algorithms.linear.moments import OVERFLOW_MESSAGE
from mlscope.algorithms.sparse import CsrMatrix
from mlscope.algorithms.validation import require

BLOCK_SIZE = 6144  # Samples processed together: few enough to stay in the CPU cache.


class LossEvaluation(NamedTuple):
    """The loss at one set of coefficients."""

    coef: Floats
    log_likelihood: float
    cost: float
    gradient: Floats  # Excludes the L1 penalty, which is not differentiable at 0.
    mean_variance: float  # The mean of p(1 − p), over samples and outputs.


class Block(NamedTuple):
    """Some of the samples."""

    X: Any  # The design matrix, dense or sparse, with shape (n_samples, n_columns).
    weights: Floats
    targets: Labels  # y = ±1 for two classes, or each true class's index in the flattened scores.


class BaseLogLoss:
    """−log-likelihood + l2 · ½Σw² + l1 · Σ|w|. The intercept is the last coefficient."""

    def __init__(
        self,
        X: Floats | CsrMatrix,
        codes: Ints,
        n_classes: int,
        weights: Floats,
        l1: float,
        l2: float,
        fit_intercept: bool,
    ) -> None:
        n_features = X.shape[1]
        self.shape = (1 if n_classes == 2 else n_classes, n_features + fit_intercept)
        self.codes, self.weights, self.means = codes, weights, np.zeros(n_features)
        is_penalized = np.arange(self.shape[1]) < n_features
        self.l1, self.l2 = l1 * is_penalized, l2 * is_penalized
        self.has_l1, self.has_l2, self.total_weight = l1 > 0, l2 > 0, float(weights.sum())
        self._blocks = self._build_blocks(X, fit_intercept)

    def evaluate_loss(self, coef: Floats) -> LossEvaluation:
        """Compute the cost and its gradient, Σ(p − y)·x + l2·w."""
        log_likelihood, variance, gradient = 0.0, 0.0, self.l2 * coef
        penalty = self.compute_l1_penalty(coef) + float(np.vdot(gradient, coef)) / 2
        evaluate_scores = evaluate_sigmoid if len(coef) == 1 else evaluate_softmax
        for X, weights, targets in self._blocks:
            scores = self._compute_scores(X, coef)
            log_p, errors, block_variance = evaluate_scores(scores, targets, weights)
            log_likelihood += float(weights.dot(log_p))
            variance += block_variance
            gradient += errors @ X
        mean_variance = variance / (len(coef) * self.total_weight)
        return LossEvaluation(
            coef, log_likelihood, penalty - log_likelihood, gradient, mean_variance
        )

    def compute_l1_penalty(self, coef: Floats) -> float:
        """Return l1 · Σ|w|."""
        return float((self.l1 * np.abs(coef)).sum()) if self.has_l1 else 0.0

    def _build_blocks(self, X: Any, fit_intercept: bool) -> list[Block]:
        raise NotImplementedError

    def _build_block(self, design: Any, rows: slice) -> Block:
        codes = self.codes[rows]
        if self.shape[0] == 1:
            return Block(design, self.weights[rows], 2.0 * codes - 1)
        return Block(design, self.weights[rows], codes * len(codes) + np.arange(len(codes)))

    def _compute_scores(self, X: Any, coef: Floats) -> Floats:
        return coef @ X.T


class SparseLogLoss(BaseLogLoss):
    """The loss on a sparse X, which is not centered and has no Hessian."""

    def _build_blocks(self, X: CsrMatrix, fit_intercept: bool) -> list[Block]:
        if fit_intercept:
            data, indices = (
                np.insert(X.data, X.indptr[1:], 1),
                np.insert(X.indices, X.indptr[1:], X.n_columns),
            )
            X = CsrMatrix(data, indices, X.indptr + np.arange(len(X) + 1), X.n_columns + 1)
        with np.errstate(over="ignore"):
            # The Hessian's diagonal is at most this, since p(1 − p) ≤ ¼.
            self.curvatures = self.weights @ replace(X, data=X.data**2) / 4 + self.l2
        require(np.isfinite(self.curvatures).all(), OVERFLOW_MESSAGE)
        return [self._build_block(X, slice(None))]

    def _compute_scores(self, X: CsrMatrix, coef: Floats) -> Floats:
        return (X @ coef.T).T


class LogLoss(BaseLogLoss):
    """The loss on a dense X, whose columns are centered if there is an intercept."""

    def _build_blocks(self, X: Floats, fit_intercept: bool) -> list[Block]:
        n_features, blocks = X.shape[1], []
        self._gram = np.zeros((self.shape[1], self.shape[1]))
        with np.errstate(over="ignore", invalid="ignore"):
            centered = CenteredMatrix(X, self.weights, center=fit_intercept)
            self._gram[-1, -1], self.means = self.total_weight, centered.mean
            self._gram[:n_features, :n_features] = centered.gram
        require(np.isfinite(self._gram).all(), OVERFLOW_MESSAGE)
        for start in range(0, len(X), BLOCK_SIZE):
            rows = slice(start, start + BLOCK_SIZE)
            columns = np.empty((self.shape[1], len(X[rows])))  # numpy is fastest along long rows.
            columns[:n_features], columns[n_features:] = X[rows].T, 1
            columns[:n_features] -= self.means[:, None]
            blocks.append(self._build_block(columns.T, rows))
        return blocks

    def compute_hessian(self, coef: Floats, stride: int = 1) -> Floats:
        """Return Σ pⱼ(δⱼₖ − pₖ)·x·xᵀ for outputs j and k, plus l2, over every stride-th sample."""
        n_outputs = len(coef)
        hessian = np.zeros((coef.size, coef.size))
        for X, weights, _ in self._blocks:
            columns = np.ascontiguousarray(X.T[:, ::stride])
            if n_outputs == 1:
                tail = np.exp(np.abs(coef @ columns) / -2)
                factors = tail / (1 + tail * tail)  # √(p(1 − p))
            else:
                factors = softmax(coef @ columns, axis=0)
            factors *= np.sqrt(weights[::stride])
            scaled = (factors[:, None] * columns).reshape(len(hessian), -1)
            hessian += scaled @ scaled.T
        if n_outputs > 1:
            # 1 − pⱼ is the sum of the other pₖ, which keeps its precision when pⱼ is nearly 1.
            blocks, outputs = hessian.reshape(self.shape * 2), np.arange(n_outputs)
            blocks[outputs, :, outputs] = 0
            diagonal_blocks = blocks.sum(axis=2)
            hessian *= -1
            blocks[outputs, :, outputs] = diagonal_blocks
        hessian.ravel()[:: coef.size + 1].reshape(self.shape)[:] += self.l2
        return hessian

    def approximate_hessian(self, evaluation: LossEvaluation) -> Floats:
        """Return one output's Hessian as if every sample had the mean p(1 − p)."""
        hessian = evaluation.mean_variance * self._gram
        hessian.ravel()[:: len(hessian) + 1] += self.l2
        return hessian

    def compute_margin_range(self, coef: Floats) -> tuple[float, float]:
        """Return the minimum and maximum of a true class's score minus another class's."""
        min_margin, max_margin = np.inf, -np.inf
        for X, _, targets in self._blocks:
            scores = coef @ X.T
            if len(coef) == 1:
                margins = scores * targets
            else:
                margins = scores.take(targets) - scores
                margins.put(targets, np.nan)  # fmin and fmax ignore NaN.
            min_margin = np.fmin.reduce(margins, axis=None, initial=min_margin)
            max_margin = np.fmax.reduce(margins, axis=None, initial=max_margin)
        return min_margin, max_margin


def evaluate_sigmoid(scores: Floats, y: Labels, weights: Floats) -> tuple[Floats, Floats, float]:
    """Return the true classes' log-probabilities, weight · (p − y), and Σ weight · p(1 − p)."""
    margins = scores[0] * y
    tail = np.exp(-np.abs(margins))  # At most 1, so nothing overflows.
    totals = 1 + tail
    # The last term restores what 1 + tail rounded off. np.log1p is slower than both together.
    log_p = np.minimum(margins, 0) - np.log(totals) + (totals - 1 - tail)
    error_p = np.maximum(tail, margins < 0) / totals  # The probability of the other class.
    errors = weights * error_p
    return log_p, -y * errors, float(errors.dot(1 - error_p))


def evaluate_softmax(
    scores: Floats, true_indices: Labels, weights: Floats
) -> tuple[Floats, Floats, float]:
    """Return what `evaluate_sigmoid` does, for more than two classes. It overwrites the scores."""
    scores -= scores.max(axis=0)
    log_p = scores.take(true_indices)
    p = np.exp(scores, out=scores)
    totals = p.sum(axis=0)
    p *= 1 / totals
    errors = np.multiply(p, weights, order="C")
    variance = float(np.vdot(errors, np.subtract(1, p, out=p)))
    errors.ravel()[true_indices] -= weights
    return log_p - np.log(totals), errors, variance
