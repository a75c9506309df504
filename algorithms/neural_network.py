"""A multi-layer perceptron: layers of weighted sums, each followed by an activation function."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.activations import ACTIVATIONS, sigmoid, softmax
from mlscope.algorithms.arrays import Floats, Ints, Seed
from mlscope.algorithms.base import Classifier, Estimator, Regressor
from mlscope.algorithms.metrics import accuracy_score, r2_score
from mlscope.algorithms.model_selection.holdout import split_holdout_indices
from mlscope.algorithms.optimizers import Adam, Momentum, Optimizer, OptimizerState
from mlscope.algorithms.validation import (
    check_at_least,
    check_choice,
    check_float_column,
    check_sample_weight,
    encode_classes,
    make_rng,
    require,
)

BLOCK_SIZE = 512  # Samples predicted together, which bounds the hidden layers' memory.


class Epoch(NamedTuple):
    """One pass over the samples: the mean loss of its batches, and all the weights after it."""

    number: int
    loss: float
    weights: Floats
    validation_score: float | None = None  # Accuracy or R², with early_stopping.


@dataclass(eq=False)
class MLP(Estimator):
    """The base of the classifier and the regressor. `solver` is "adam" or "sgd".

    `dropout` is the probability that a hidden unit is zeroed for one training sample. With
    `early_stopping`, `validation_fraction` of the samples is held out, training stops when the
    score on them stops rising, and the best epoch's weights are restored.

    For transfer learning, `pretrained` is a fitted network whose hidden layers initialize this
    one's, under a new output layer. With `freeze_hidden`, only the output layer is trained.
    """

    hidden_layer_sizes: Sequence[int] | int = (100,)
    activation: str = "relu"
    _: KW_ONLY
    solver: str = "adam"
    alpha: float = 0.0001
    batch_size: int | str = "auto"
    learning_rate_init: float = 0.001
    max_iter: int = 200
    shuffle: bool = True
    random_state: Seed = None
    tol: float = 1e-4
    momentum: float = 0.9
    nesterovs_momentum: bool = True
    early_stopping: bool = False
    validation_fraction: float = 0.1
    beta_1: float = 0.9
    beta_2: float = 0.999
    epsilon: float = 1e-8
    n_iter_no_change: int = 10
    dropout: float = 0.0
    pretrained: MLP | None = None
    freeze_hidden: bool = False

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[Epoch]:
        """Yield each epoch, until `max_iter` or `n_iter_no_change` epochs that gain under `tol`."""
        check_choice("activation", self.activation, ACTIVATIONS)
        check_at_least(0, alpha=self.alpha)
        check_at_least(1, max_iter=self.max_iter)
        require(0 <= self.dropout < 1, f"dropout must be in [0, 1), got {self.dropout}.")
        X = self._check_fit_features(X)
        targets = self._encode_targets(y, len(X))
        weights = check_sample_weight(sample_weight, len(X))
        optimizer, state = self._build_optimizer(), OptimizerState()
        rng = make_rng(self.random_state)
        self._initialize_weights(X.shape[1], targets.shape[1], rng)
        train, validation = self._split_validation(np.flatnonzero(weights), targets, rng)
        self.loss_curve_: list[float] = []
        self.validation_scores_: list[float] = []
        best_score, best_epoch, stalled_count = -math.inf, None, 0
        for number in range(1, self.max_iter + 1):
            loss = 0.0
            with np.errstate(over="ignore", invalid="ignore"):
                for rows in self._iter_batches(train, rng):
                    batch = X.take(rows, axis=0), targets.take(rows, axis=0), weights[rows]
                    masks = self._draw_dropout_masks(len(rows), rng)
                    batch_loss, gradient = self._compute_loss_and_gradient(*batch, masks)
                    change, state = optimizer.update(gradient, state)
                    self.weights_ += change
                    loss += batch_loss * len(rows) / len(train)
            require(
                math.isfinite(loss) and np.isfinite(self.weights_).all(),
                f"The network diverged at learning_rate_init={self.learning_rate_init}. "
                "Scale the data or lower it.",
            )
            self.loss_curve_.append(loss)
            self.loss_, self.n_iter_, score = loss, number, -loss
            if self.early_stopping:
                scores = self._compute_scores(X[validation])
                score = self._score_outputs(scores, targets[validation], weights[validation])
                self.validation_scores_.append(score)
            epoch = Epoch(
                number, loss, self.weights_.copy(), score if self.early_stopping else None
            )
            yield epoch
            stalled_count = stalled_count + 1 if score < best_score + self.tol else 0
            if score > best_score:
                best_score, best_epoch = score, epoch
            if stalled_count > self.n_iter_no_change:
                break
        if self.early_stopping and best_epoch:
            self.best_validation_score_, self.best_iteration_ = best_score, best_epoch.number
            self._set_weights(best_epoch.weights.copy())

    def clone(self, **params: Any) -> Self:
        """Return an unfitted copy that shares the fitted `pretrained` network."""
        return super().clone(**{"pretrained": self.pretrained} | params)

    def copy_with_weights(self, weights: Floats) -> Self:
        """Return a copy that predicts with an epoch's `weights`, or with `initial_weights_`."""
        network = copy(self)
        network._set_weights(weights)
        return network

    def compute_hidden_activations(self, X: ArrayLike) -> list[Floats]:
        """Return each hidden layer's output, with shape (n_samples, n_units)."""
        return self._forward(self._check_features(X))[1:-1]

    def _forward(self, X: Floats, masks: Sequence[Floats] = ()) -> list[Floats]:
        """Return the input, each hidden layer's f(aW + b) before dropout, and the output scores.

        The products are transposed, so that numpy's loops run along the samples, not the few units.
        """
        layers = [X]
        for index, (W, b) in enumerate(zip(self.coefs_, self.intercepts_, strict=True)):
            inputs = layers[-1] * masks[index - 1] if masks and index else layers[-1]
            z = W.T.dot(inputs.T).T
            z += b
            layers.append(z if W is self.coefs_[-1] else ACTIVATIONS[self.activation].function(z))
        return layers

    def _compute_loss_and_gradient(
        self, X: Floats, targets: Floats, weights: Floats, masks: Sequence[Floats] = ()
    ) -> tuple[float, Floats]:
        """Backpropagate the batch's cost, (Σ loss + ½ α Σ W²) / n_samples."""
        *activations, scores = self._forward(X, masks)
        losses, delta = self._compute_losses(scores, targets)
        delta *= weights[:, None]
        gradient, ones = self._penalties * self.weights_, np.ones(len(X))
        cost = weights.dot(losses) + gradient.dot(self.weights_) / 2
        for layer in reversed(range(len(activations))):
            outputs, (coef_slice, intercept_slice) = activations[layer], self._slices[layer]
            inputs = outputs * masks[layer - 1] if masks and layer else outputs
            gradient[coef_slice] += inputs.T.dot(delta).ravel()
            gradient[intercept_slice] = ones.dot(delta)
            if layer == 0 or self.freeze_hidden:
                gradient[: coef_slice.start] = 0
                break
            delta = self.coefs_[layer].dot(delta.T).T
            delta *= ACTIVATIONS[self.activation].derivative(outputs)
            if masks:
                delta *= masks[layer - 1]
        total_weight = weights.dot(ones)
        return float(cost / total_weight), gradient / total_weight

    def _draw_dropout_masks(self, n_samples: int, rng: np.random.Generator) -> list[Floats]:
        """Return 0 for each dropped unit, and for the rest the factor that preserves the mean."""
        sizes = [n_units for _, n_units in self._shapes[:-1]] if self.dropout else []
        return [(rng.random((n_samples, n)) >= self.dropout) / (1 - self.dropout) for n in sizes]

    def _compute_scores(self, X: Floats) -> Floats:
        """Return the output layer's scores, with shape (n_samples, n_outputs)."""
        starts = range(0, len(X), BLOCK_SIZE)
        return np.vstack([self._forward(X[start : start + BLOCK_SIZE])[-1] for start in starts])

    def _initialize_weights(self, n_inputs: int, n_outputs: int, rng: np.random.Generator) -> None:
        """Draw Glorot's initial weights, which keep the variance similar across layers."""
        hidden_sizes = np.atleast_1d(self.hidden_layer_sizes).tolist()
        is_valid = all(isinstance(size, int) and size >= 1 for size in hidden_sizes)
        require(is_valid, f"hidden_layer_sizes must be ints >= 1, got {self.hidden_layer_sizes}.")
        self._shapes = list(pairwise([n_inputs, *hidden_sizes, n_outputs]))
        factor = 2 if self.activation == "logistic" else 6
        layers = [
            rng.uniform(-1, 1, (m + 1) * n) * (factor / (m + n)) ** 0.5 for m, n in self._shapes
        ]
        self._slices: list[tuple[slice, slice]] = []  # Each layer's W and b within `weights_`.
        self._penalties = np.zeros(sum(map(len, layers)))  # α for each W, and 0 for each b.
        start = 0
        for m, n in self._shapes:
            middle, stop = start + m * n, start + (m + 1) * n
            self._slices.append((slice(start, middle), slice(middle, stop)))
            self._penalties[start:middle], start = self.alpha, stop
        self._set_weights(np.concatenate(layers))
        if (source := self.pretrained) is not None:
            source._check_fitted()
            actual, expected = ((mlp._shapes[:-1], mlp.activation) for mlp in (source, self))
            require(
                actual == expected,
                "pretrained must have the same features, hidden layers and activation: "
                f"expected {expected}, got {actual}.",
            )
            hidden_count = len(self.weights_) - len(layers[-1])
            self.weights_[:hidden_count] = source.weights_[:hidden_count]
        self.initial_weights_ = self.weights_.copy()

    def _set_weights(self, weights: Floats) -> None:
        """View one vector, which the optimizer updates at once, as each layer's W and b."""
        self.weights_ = weights
        layers = zip(self._slices, self._shapes, strict=True)
        self.coefs_ = [weights[coef_slice].reshape(shape) for (coef_slice, _), shape in layers]
        self.intercepts_ = [weights[intercept_slice] for _, intercept_slice in self._slices]

    def _build_optimizer(self) -> Optimizer:
        check_choice("solver", self.solver, ["adam", "sgd"])
        if self.solver == "adam":
            return Adam(self.learning_rate_init, self.beta_1, self.beta_2, self.epsilon)
        return Momentum(self.learning_rate_init, self.momentum, self.nesterovs_momentum)

    def _split_validation(
        self, rows: Ints, targets: Floats, rng: np.random.Generator
    ) -> tuple[Ints, Ints]:
        """Return the training indices and the validation indices, stratified for a classifier."""
        if not self.early_stopping:
            return rows, rows[:0]
        fraction = self.validation_fraction
        require(0 < fraction < 1, f"validation_fraction must be in (0, 1), got {fraction}.")
        classes = _decode_classes(targets[rows]) if isinstance(self, Classifier) else None
        train, validation = split_holdout_indices(len(rows), fraction, rng, classes)
        require(
            len(validation) >= 2,
            f"early_stopping needs 2 validation samples, but validation_fraction={fraction} of "
            f"{len(rows)} gives {len(validation)}.",
        )
        return rows[train], rows[validation]

    def _iter_batches(self, rows: Ints, rng: np.random.Generator) -> Iterator[Ints]:
        size = 200 if self.batch_size == "auto" else self.batch_size
        if isinstance(size, str) or size < 1:
            raise ValueError(f"batch_size must be 'auto' or >= 1, got {size!r}.")
        if self.shuffle:
            rows = rng.permutation(rows)
        return (rows[start : start + size] for start in range(0, len(rows), size))

    def _encode_targets(self, y: ArrayLike, n_samples: int) -> Floats:
        """Return the target outputs, with shape (n_samples, n_outputs)."""
        raise NotImplementedError

    def _compute_losses(self, scores: Floats, targets: Floats) -> tuple[Floats, Floats]:
        """Return each sample's loss, and its gradient by the scores: prediction − target."""
        raise NotImplementedError

    def _score_outputs(self, scores: Floats, targets: Floats, weights: Floats) -> float:
        """Return the accuracy or R²."""
        raise NotImplementedError


def _decode_classes(outputs: Floats) -> Ints:
    """Return the class indices of scores or encoded targets."""
    return 1 * (outputs[:, 0] > 0) if outputs.shape[1] == 1 else outputs.argmax(axis=1)


class MLPClassifier(MLP, Classifier):
    """Minimizes log loss, with one sigmoid output for two classes, and softmax for more."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        scores = self._compute_scores(self._check_features(X))
        if len(self.classes_) == 2:
            return sigmoid(np.hstack([-scores, scores]))
        return softmax(np.asfortranarray(scores))

    def _encode_targets(self, y: ArrayLike, n_samples: int) -> Floats:
        self.classes_, codes = encode_classes(y, n_samples)
        one_hot = codes[:, None] == np.arange(len(self.classes_))
        return (one_hot[:, 1:] if len(self.classes_) == 2 else one_hot).astype(np.float64)

    def _compute_losses(self, scores: Floats, targets: Floats) -> tuple[Floats, Floats]:
        if len(self.classes_) == 2:
            log_totals = np.logaddexp(0, scores)  # p = eᶻ / (1 + eᶻ)
            return (log_totals - targets * scores)[:, 0], np.exp(scores - log_totals) - targets
        shifted, targets = scores.T - scores.max(axis=1), targets.T.copy()
        p = np.exp(shifted)
        totals = p.sum(axis=0)
        return np.log(totals) - (targets * shifted).sum(axis=0), (p / totals - targets).T

    def _score_outputs(self, scores: Floats, targets: Floats, weights: Floats) -> float:
        return accuracy_score(
            _decode_classes(targets), _decode_classes(scores), sample_weight=weights
        )


class MLPRegressor(MLP, Regressor):
    """Minimizes half the squared error, with one linear output."""

    def predict(self, X: ArrayLike) -> Floats:
        return self._compute_scores(self._check_features(X))[:, 0]

    def _encode_targets(self, y: ArrayLike, n_samples: int) -> Floats:
        return check_float_column(y, n_samples)[:, None]

    def _compute_losses(self, scores: Floats, targets: Floats) -> tuple[Floats, Floats]:
        errors = scores - targets
        return errors[:, 0] ** 2 / 2, errors

    def _score_outputs(self, scores: Floats, targets: Floats, weights: Floats) -> float:
        return r2_score(targets, scores, sample_weight=weights)
