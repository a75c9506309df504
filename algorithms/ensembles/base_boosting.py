"""The base of gradient boosting and XGBoost: a raw score, to which each round adds a small tree.

The loss is squared error for regression, and log loss for classification. In both, the residual,
target minus prediction, is the negative gradient of the loss (halved, if squared) in the raw score.
With more than two classes there is a score for each, and so a tree for each in every round.
Private methods use arrays of shape (n_scores, n_samples).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.activations import sigmoid, softmax
from mlscope.algorithms.arrays import Array, Bools, Floats, Labels, Seed, find_column_argmax
from mlscope.algorithms.base import Classifier, Estimator, Regressor
from mlscope.algorithms.ensembles.base import MAX_BATCH_SAMPLES
from mlscope.algorithms.trees.cart import DecisionTreeRegressor, check_regression_target
from mlscope.algorithms.trees.features import TrainingFeatures
from mlscope.algorithms.trees.parameters import check_integer, draw_seeds
from mlscope.algorithms.trees.routing import Router, TreeSum
from mlscope.algorithms.validation import (
    check_at_least,
    check_column,
    check_sample_weight,
    encode_classes,
    require,
)

EPSILON = np.finfo(np.float64).eps
MAX_LOSS = 1e250  # Beyond this, the next round could overflow.


class BoostingRound(NamedTuple):
    """One more round, `estimators_[number − 1]`, and the loss on all training samples after it."""

    number: int
    loss: float  # Mean squared error, or log loss


class RoundDetails(NamedTuple):
    """A round's arrays, of shape (n_samples,), or (n_samples, n_classes) beyond two classes."""

    scores_before: Floats  # Raw scores
    residuals: Floats  # −g, before any sample weight
    hessians: Floats  # h, before any sample weight
    is_sampled: Bools  # (n_samples,): whether the round's trees were fitted to the sample
    scores_after: Floats


@dataclass(eq=False, kw_only=True)
class BaseBoosting(Estimator):
    """Raw score = `initial_score_` + learning_rate × Σ the trees' leaf values.

    `estimators_` has shape (n_rounds, n_scores). `initial_loss_` is the loss before any tree.
    """

    n_estimators: int = 100
    learning_rate: float = 0.1
    subsample: float = 1.0
    random_state: Seed = None

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[BoostingRound]:
        """Add one round a step. The first k rounds do not depend on `n_estimators`."""
        check_integer("n_estimators", self.n_estimators, 1)
        check_at_least(0, learning_rate=self.learning_rate)
        require(0 < self.subsample <= 1, f"subsample must be in (0, 1], got {self.subsample}.")
        X = np.ascontiguousarray(self._check_fit_features(X))
        features, n_samples = TrainingFeatures(X), len(X)
        self._store_classes(y, n_samples)
        targets = self._encode_targets(y, n_samples)
        weights = check_sample_weight(sample_weight, n_samples)
        shares, self._has_weight = weights / weights.sum(), weights > 0
        self.initial_score_ = self._apply_link(np.array([target @ shares for target in targets]))
        self._seeds = draw_seeds(self.random_state, self.n_estimators * len(targets))
        self._seeds = self._seeds.reshape(self.n_estimators, -1)
        rounds = np.empty(self._seeds.shape, dtype=object)
        self.estimators_ = rounds[:0]
        self._tree_sums: list[TreeSum] | None = None

        scores = self.initial_score_[:, None].repeat(n_samples, axis=1)
        predictions = self._apply_inverse_link(scores)
        self.initial_loss_ = float(shares @ self._compute_losses(targets, predictions))
        template, batch_size = self._create_template(), max(1, MAX_BATCH_SAMPLES // n_samples)
        for index, seeds in enumerate(self._seeds):
            round_weights = None if sample_weight is None else weights
            if self.subsample < 1:
                round_weights = weights * self.draw_subsample(index)
            for start in range(0, len(targets), batch_size):
                batch = slice(start, start + batch_size)
                residuals = targets[batch] - predictions[batch]
                hessians = self._compute_hessians(predictions[batch])
                tree_data = self._get_tree_data(residuals, hessians, round_weights)
                members = template.fit_copies(features, *tree_data, seeds[batch])
                rounds[index, batch] = members
                leaf_values = self._update_leaves(members, X, hessians, round_weights)
                scores[batch] += self.learning_rate * leaf_values
            predictions = self._apply_inverse_link(scores)
            self.estimators_ = rounds[: index + 1]
            loss = float(shares @ self._compute_losses(targets, predictions))
            require(
                loss < MAX_LOSS,
                f"Boosting diverged in round {index + 1}. "
                f"Lower learning_rate, which is {self.learning_rate}.",
            )
            yield BoostingRound(index + 1, loss)
        self._tree_sums = self._create_tree_sums(self.estimators_)

    def draw_subsample(self, index: int) -> Bools:
        """Return which training samples a round uses: a `subsample` share, without replacement."""
        rows, rng = np.flatnonzero(self._has_weight), np.random.default_rng(self._seeds[index, 0])
        is_sampled = np.zeros_like(self._has_weight)
        is_sampled[rng.choice(rows, max(1, int(self.subsample * len(rows))), replace=False)] = True
        return is_sampled

    def get_round_details(self, X: ArrayLike, y: ArrayLike, index: int) -> RoundDetails:
        """Return the inputs and result of the round `estimators_[index]`, for the training data."""
        X, index = self._check_features(X), range(len(self.estimators_))[index]
        require(
            len(X) == len(self._has_weight),
            f"X must be the training data, with {len(self._has_weight)} samples, got {len(X)}.",
        )
        scores = self._compute_scores(X, index)
        predictions = self._apply_inverse_link(scores)
        return RoundDetails(
            _transpose_scores(scores),
            _transpose_scores(self._encode_targets(y, len(X)) - predictions),
            _transpose_scores(self._compute_hessians(predictions)),
            self.draw_subsample(index),
            _transpose_scores(scores + self._compute_increment(self.estimators_[index], X)),
        )

    def predict_raw(self, X: ArrayLike, n_rounds: int | None = None) -> Floats:
        """Return the raw scores after n_rounds rounds, which may be 0. By default, after all."""
        return _transpose_scores(self._compute_scores(self._check_features(X), n_rounds))

    def _compute_scores(self, X: Floats, n_rounds: int | None = None) -> Floats:
        scores = self.initial_score_[:, None].repeat(len(X), axis=1)
        tree_sums = self._tree_sums
        if n_rounds is not None or tree_sums is None:
            tree_sums = self._create_tree_sums(self.estimators_[:n_rounds])
        for index, tree_sum in enumerate(tree_sums):
            scores[index] += tree_sum.predict(X)[:, 0]
        return scores

    def _iter_staged_scores(self, X: ArrayLike) -> Iterator[Floats]:
        X = self._check_features(X)
        sums = accumulate(self._compute_increment(members, X) for members in self.estimators_)
        return (self.initial_score_[:, None] + total for total in sums)

    def _compute_increment(self, members: Array, X: Floats) -> Floats:
        return self.learning_rate * _predict_leaf_values(list(members), X)

    def _create_tree_sums(self, rounds: Array) -> list[TreeSum]:
        by_score = [[member.tree_ for member in members] for members in rounds.T if len(members)]
        rate = self.learning_rate
        return [TreeSum(trees, [rate * tree.value for tree in trees]) for trees in by_score]

    def _create_template(self) -> DecisionTreeRegressor:
        """Return the unfitted tree that every round copies."""
        raise NotImplementedError

    def _get_tree_data(
        self, residuals: Floats, hessians: Floats, weights: Floats | None
    ) -> tuple[Floats, Floats | None]:
        """Return the targets and sample weights that the trees are fitted to."""
        return residuals, weights

    def _update_leaves(
        self, members: list[Any], X: Floats, hessians: Floats, weights: Floats | None
    ) -> Floats:
        """Set the new trees' final leaf values, and return each tree's value for each sample."""
        return _predict_leaf_values(members, X)

    def _store_classes(self, y: ArrayLike, n_samples: int) -> None:
        pass

    def _encode_targets(self, y: ArrayLike, n_samples: int) -> Array:
        raise NotImplementedError

    def _apply_link(self, means: Floats) -> Floats:
        """Return the raw scores that predict these mean targets."""
        raise NotImplementedError

    def _apply_inverse_link(self, scores: Floats) -> Floats:
        raise NotImplementedError

    def _compute_hessians(self, predictions: Floats) -> Floats:
        raise NotImplementedError

    def _compute_losses(self, targets: Array, predictions: Floats) -> Floats:
        raise NotImplementedError


class BaseBoostingRegressor(BaseBoosting, Regressor):
    """The raw score is the prediction."""

    def predict(self, X: ArrayLike) -> Floats:
        return self.predict_raw(X)

    def staged_predict(self, X: ArrayLike) -> Iterator[Floats]:
        """Yield the predictions after 1, 2, … rounds."""
        return map(_transpose_scores, self._iter_staged_scores(X))

    def _encode_targets(self, y: ArrayLike, n_samples: int) -> Array:
        return check_regression_target(y, n_samples)[None]

    def _apply_link(self, means: Floats) -> Floats:
        return means

    def _apply_inverse_link(self, scores: Floats) -> Floats:
        return scores

    def _compute_hessians(self, predictions: Floats) -> Floats:
        return np.ones_like(predictions)

    def _compute_losses(self, targets: Array, predictions: Floats) -> Floats:
        return (targets[0] - predictions[0]) ** 2


class BaseBoostingClassifier(BaseBoosting, Classifier):
    """The raw score is the second class's log-odds or, beyond two classes, a softmax input."""

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the raw scores, with shape (n_samples,), or (n_samples, n_classes) beyond two."""
        return self.predict_raw(X)

    def predict(self, X: ArrayLike) -> Labels:
        return self._convert_to_labels(self._compute_scores(self._check_features(X)))

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self.compute_probabilities(self.predict_raw(X))

    def compute_probabilities(self, raw_scores: Floats) -> Floats:
        """Convert raw scores to class probabilities, with shape (n_samples, n_classes)."""
        if raw_scores.ndim == 2:
            return softmax(raw_scores)
        return sigmoid(np.column_stack([-raw_scores, raw_scores]))

    def staged_decision_function(self, X: ArrayLike) -> Iterator[Floats]:
        """Yield the raw scores after 1, 2, … rounds."""
        return map(_transpose_scores, self._iter_staged_scores(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[Labels]:
        """Yield the predictions after 1, 2, … rounds."""
        return map(self._convert_to_labels, self._iter_staged_scores(X))

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Floats]:
        """Yield the probabilities after 1, 2, … rounds."""
        return map(self.compute_probabilities, self.staged_decision_function(X))

    def _convert_to_labels(self, scores: Floats) -> Labels:
        return self.classes_.take(scores[0] > 0 if len(scores) == 1 else find_column_argmax(scores))

    def _store_classes(self, y: ArrayLike, n_samples: int) -> None:
        self.classes_, _ = encode_classes(y, n_samples)
        require(len(self.classes_) > 1, "y must have 2 or more classes, got only one class.")

    def _encode_targets(self, y: ArrayLike, n_samples: int) -> Array:
        scored_classes = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        return check_column(y, n_samples) == scored_classes[:, None]

    def _apply_link(self, means: Floats) -> Floats:
        p = means.clip(EPSILON, 1 - EPSILON)
        return np.log(p / (1 - p)) if len(p) == 1 else np.log(p) - np.log(p).mean()

    def _apply_inverse_link(self, scores: Floats) -> Floats:
        return sigmoid(scores) if len(scores) == 1 else softmax(scores, axis=0)

    def _compute_hessians(self, predictions: Floats) -> Floats:
        return predictions * (1 - predictions)

    def _compute_losses(self, targets: Array, predictions: Floats) -> Floats:
        if len(targets) == 1:
            true_class_probability = abs(~targets[0] - predictions[0])
        else:
            true_class_probability = np.einsum("kn,kn->n", predictions, targets)
        return -np.log(np.maximum(true_class_probability, EPSILON))


def _predict_leaf_values(members: list[Any], X: Floats) -> Floats:
    """Return each tree's value for each sample, with shape (n_trees, n_samples)."""
    trees = [member.tree_ for member in members]
    return np.concatenate([tree.value for tree in trees]).take(Router(trees).apply(X))


def _transpose_scores(scores: Floats) -> Floats:
    """Convert (n_scores, n_samples) to (n_samples, n_scores), or to (n_samples,) for one score."""
    return scores[0] if len(scores) == 1 else scores.T
