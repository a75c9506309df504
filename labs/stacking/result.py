"""What stacking computes. Step k stacks the first k base models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats, Labels
from mlscope.algorithms.base import clone
from mlscope.content.errors import UserError
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.common.ensembles import convert_outputs
from mlscope.labs.common.scores import compute_score, compute_split_scores
from mlscope.labs.core.dataset import Dataset

WEIGHT_DECIMALS = 9  # Beyond these, a weight is only round-off.


@dataclass(frozen=True, eq=False)
class ModelScores:
    train: float
    test: float
    regions: Labels
    """The predictions for the boundary plot."""


@dataclass(frozen=True, eq=False)
class Round:
    """One more base model, and the meta-learner refitted to include it."""

    base_model: Any
    columns: slice
    """The base model's columns among the meta-features."""
    meta_features: Floats
    """What the meta-learner trains on, from this base model and those before it."""
    meta_learner: Any
    fold_score: float
    base_scores: ModelScores
    stack_scores: ModelScores


@dataclass(frozen=True, eq=False)
class StackingResult:
    data: Dataset
    boundary: DecisionBoundaryPlot
    stack: Any
    is_out_of_fold: bool
    rounds: Sequence[Round]
    """The round of each step from 1."""

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.stack.estimators]

    @property
    def last_step(self) -> int:
        return len(self.names)

    @property
    def fold_count(self) -> int:
        return self.stack.cv.n_splits

    @cached_property
    def baseline_scores(self) -> ModelScores:
        X = np.vstack([self.data.X, self.boundary.X])
        return _score_outputs(self.data, self.predict_outputs(0, X))

    def get_stack_scores(self, step: int) -> ModelScores:
        return self.rounds[step - 1].stack_scores if step else self.baseline_scores

    def compute_meta_features(self, step: int, X: Floats) -> Floats:
        outputs = [compute_outputs(self.data, each.base_model, X) for each in self.rounds[:step]]
        return join_outputs(self.data, outputs)

    def predict_outputs(self, step: int, X: Floats) -> Floats:
        data = self.data
        if step:
            meta_learner = self.rounds[step - 1].meta_learner
            return compute_outputs(data, meta_learner, self.compute_meta_features(step, X))
        targets = np.eye(len(data.classes))[data.y_train] if data.classes else data.y_train[:, None]
        return np.tile(targets.mean(axis=0), (len(X), 1))

    def get_coefficients(self, step: int) -> tuple[Floats, Floats]:
        """Return the meta-learner's coefficients and intercept for each score that it makes."""
        meta_learner = self.rounds[step - 1].meta_learner
        coef, intercept = np.atleast_2d(meta_learner.coef_), np.ravel(meta_learner.intercept_)
        return coef.round(WEIGHT_DECIMALS), intercept.round(WEIGHT_DECIMALS)

    def compute_weights(self, step: int) -> Floats:
        """Return a weight for each model.

        Beyond two classes it is the mean, over the classes, of the weight that a class's score
        gives to the model's probability of that same class.
        """
        if not step:
            return np.empty(0)
        coef, _ = self.get_coefficients(step)
        return np.array([coef[:, each.columns].diagonal().mean() for each in self.rounds[:step]])


def iter_rounds(
    stack: Any, data: Dataset, boundary: DecisionBoundaryPlot, is_out_of_fold: bool
) -> Iterator[Round]:
    """Fit `stack`, and yield it after each base model."""
    X, base_outputs = np.vstack([data.X, boundary.X]), []
    try:
        for name, columns in stack.steps(data.raw[data.train], data.y_train):
            base_model = stack.named_estimators_[name][-1]
            base_outputs.append(compute_outputs(data, base_model, X))
            features = join_outputs(data, base_outputs)
            meta_features = stack.out_of_fold_ if is_out_of_fold else features[data.train]
            meta_learner = clone(stack.final_estimator).fit(meta_features, data.y_train)
            fold_outputs = complete_probabilities(data, stack.out_of_fold_[:, columns])
            yield Round(
                base_model,
                columns,
                meta_features,
                meta_learner,
                compute_score(data, data.train, convert_outputs(data, fold_outputs)),
                _score_outputs(data, base_outputs[-1]),
                _score_outputs(data, compute_outputs(data, meta_learner, features)),
            )
    except ValueError as error:
        raise UserError(f"A fold cannot be fitted: {error} Use more rows.") from error


def _score_outputs(data: Dataset, outputs: Floats) -> ModelScores:
    """Score outputs for the dataset's rows followed by the boundary plot's."""
    predicted = convert_outputs(data, outputs)
    return ModelScores(*compute_split_scores(data, predicted), predicted[len(data.y) :])


def compute_outputs(data: Dataset, model: Any, X: Floats) -> Floats:
    """Return probabilities or predictions, with shape (n_samples, n_classes or 1)."""
    return model.predict_proba(X) if data.classes else model.predict(X)[:, None]


def join_outputs(data: Dataset, outputs: Sequence[Floats]) -> Floats:
    """Put base models' outputs side by side. Of two probabilities, the first is redundant."""
    return np.hstack([each[:, len(data.classes) == 2 :] for each in outputs])


def complete_probabilities(data: Dataset, columns: Floats) -> Floats:
    """Restore the probability that `join_outputs` leaves out."""
    return np.hstack([1 - columns, columns]) if len(data.classes) == 2 else columns
