"""What boosting computes, round by round. Step k is the ensemble of the first k rounds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Bools, Floats, Ints, Labels
from mlscope.algorithms.ensembles.adaboost import AdaBoostClassifier
from mlscope.algorithms.ensembles.base_boosting import EPSILON
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.common.ensembles import convert_outputs
from mlscope.labs.common.fitting import iter_fit_steps
from mlscope.labs.common.lazy_sequence import LazySequence
from mlscope.labs.common.scores import average_rows, compute_split_scores
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.progress import track_progress


@dataclass(frozen=True, eq=False)
class Reweighting:
    """AdaBoost's weights after one round. The arrays cover the tracked rows."""

    weights: Floats
    is_misclassified: Bools
    misclassified_count: int
    max_weight: float


@dataclass(frozen=True, eq=False)
class Round:
    losses: tuple[float, float]
    """For the training and the test rows."""
    scores: tuple[float, float]
    regions: Labels
    raw_scores: Floats
    """The ensemble's sums for the tracked rows."""


@dataclass(frozen=True, eq=False)
class BoostingResult:
    data: Dataset
    boundary: DecisionBoundaryPlot
    model: Any
    """It has at least the learners of the rounds computed so far."""
    tracked_indices: Ints
    """The training rows in the boundary plot. Only these are followed one by one."""
    rounds: LazySequence[Round]
    reweightings: Sequence[Reweighting]

    @property
    def last_step(self) -> int:
        return len(self.rounds) - 1

    def get_losses(self, step: int) -> Floats:
        """Return the training and test losses up to `step`, with shape (2, step + 1)."""
        return np.transpose([each.losses for each in self.rounds[: step + 1]])

    def find_best_step(self, max_step: int) -> int | None:
        """Return the step up to `max_step` with the lowest test loss, if there are test rows."""
        return int(self.get_losses(max_step)[1].argmin()) if len(self.data.test) else None


def run_boosting(data: Dataset, boundary: DecisionBoundaryPlot, model: Any) -> BoostingResult:
    tracked = boundary.plotted_indices[~boundary.is_held_out]
    X, step_count = np.vstack([data.X, boundary.X]), model.n_estimators + 1
    reweightings: Sequence[Reweighting] = []
    if isinstance(model, AdaBoostClassifier):
        # It stops at an error of 0 or of chance, so only the whole fit gives the step count.
        steps = iter_fit_steps(model, data.X_train, data.y_train)
        step_count = len(list(track_progress(steps, model.n_estimators, "Boosting"))) + 1
        stages = iter_votes(model, data, X)
        updates = _iter_reweightings(model, data, tracked)
        reweightings = LazySequence(updates, step_count, "Weighting")
    else:
        stages = _iter_gradient_scores(model, data, X)
    evaluations = (_evaluate_round(model, data, raw, tracked) for raw in stages)
    rounds = LazySequence(evaluations, step_count, "Boosting")
    rounds.compute_through(0)  # A gradient booster fits its first tree, which step 0 needs.
    return BoostingResult(data, boundary, model, tracked, rounds, reweightings)


def iter_votes(model: AdaBoostClassifier, data: Dataset, X: Floats) -> Iterator[Floats]:
    """Yield the (n_samples, n_classes) vote totals before any round and after each."""
    yield np.zeros((len(X), len(data.classes)))
    yield from model.staged_votes(X)


def _iter_gradient_scores(model: Any, data: Dataset, X: Floats) -> Iterator[Floats]:
    """Fit `model`, and yield its (n_samples, n_sums) sums before any round and after each."""
    total = np.zeros((len(X), 1))
    for index, _ in enumerate(iter_fit_steps(model, data.X_train, data.y_train)):
        if index == 0:
            yield model.initial_score_ + total
        trees = [member.tree_ for member in model.estimators_[index]]
        leaf_values = np.hstack([tree.value[tree.apply(X)] for tree in trees])
        total = total + model.learning_rate * leaf_values
        yield model.initial_score_ + total


def _evaluate_round(model: Any, data: Dataset, raw: Floats, tracked: Ints) -> Round:
    predicted, row_count = convert_raw_scores(data, raw), len(data.y)
    row_losses = _compute_row_losses(model, data, raw[:row_count])
    train, test = (average_rows(data, rows, row_losses[rows]) for rows in (data.train, data.test))
    scores = compute_split_scores(data, predicted)
    return Round((train, test), scores, predicted[row_count:].copy(), raw[tracked])


def convert_raw_scores(data: Dataset, raw: Floats) -> Labels:
    """Return the predictions. One sum for two classes is the log-odds of the second."""
    if data.classes and raw.shape[1] == 1:
        return 1 * (raw[:, 0] > 0)
    return convert_outputs(data, raw)


def compute_outputs(model: Any, data: Dataset, raw: Floats) -> Floats:
    """Turn a gradient booster's sums into probabilities. In regression they are predictions."""
    if not data.classes:
        return raw
    return model.compute_probabilities(raw[:, 0] if raw.shape[1] == 1 else raw)


def _compute_row_losses(model: Any, data: Dataset, raw: Floats) -> Floats:
    if not data.classes:
        return (data.y - raw[:, 0]) ** 2
    true_class = np.arange(len(raw)), data.y
    if isinstance(model, AdaBoostClassifier):
        # For two classes this is e^(−y·F), where F adds up the halved votes.
        return np.exp(raw @ np.full(raw.shape[1], 1 / raw.shape[1]) - raw[true_class])
    return -np.log(np.maximum(compute_outputs(model, data, raw)[true_class], EPSILON))


def _iter_reweightings(model: Any, data: Dataset, tracked: Ints) -> Iterator[Reweighting]:
    positions, start = data.train.searchsorted(tracked), 1 / len(data.train)
    yield Reweighting(np.full(len(tracked), start), np.zeros(len(tracked), dtype=bool), 0, start)
    for each in model.iter_weight_updates(data.X_train, data.y_train):
        weights, is_misclassified = each.weights_after, each.is_misclassified
        yield Reweighting(
            weights[positions],
            is_misclassified[positions],
            int(is_misclassified.sum()),
            float(weights.max()),
        )
