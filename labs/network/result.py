"""A network's training run on a table, in the table's own units."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.metrics import log_loss
from mlscope.algorithms.preprocessing.scaling import StandardScaler
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.common.lazy_sequence import LazySequence
from mlscope.labs.common.scores import compute_split_scores, evaluate_rows
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.progress import track_progress
from mlscope.labs.network.forest import ForestResult


@dataclass(frozen=True, eq=False)
class StandardizedData:
    """A table as a network needs it: features, and a continuous target, in standard units."""

    data: Dataset
    scaler: StandardScaler
    Z: Floats
    target_mean: float
    target_scale: float

    @classmethod
    def fit(cls, data: Dataset, rows: Ints) -> Self:
        scaler, y = StandardScaler().fit(data.X[rows]), data.y[rows]
        mean, scale = (0.0, 1.0) if data.classes else (float(y.mean()), float(y.std()) or 1.0)
        return cls(data, scaler, scaler.transform(data.X), mean, scale)

    def get_targets(self, rows: Ints) -> Labels:
        y = self.data.y[rows]
        return y if self.data.classes else (y - self.target_mean) / self.target_scale

    def predict(self, network: Any, Z: Floats) -> Labels:
        output: Labels = network.predict(Z)
        return output if self.data.classes else self.target_mean + self.target_scale * output

    def evaluate(self, network: Any) -> list[tuple[float, float]]:
        """Return the loss and score of the training rows, and of the test rows."""
        data, splits = self.data, (self.data.train, self.data.test)
        if not data.classes:
            predicted = self.predict(network, self.Z)
            return [evaluate_rows(data, rows, predicted[rows]) for rows in splits]
        p = network.predict_proba(self.Z)
        losses = [log_loss(data.y[rows], p[rows], labels=network.classes_) for rows in splits]
        return list(zip(losses, compute_split_scores(data, p.argmax(axis=1)), strict=True))


class Checkpoint(NamedTuple):
    """The network at the start or after an epoch, with its losses and scores."""

    network: Any
    train_loss: float
    train_score: float
    test_loss: float
    test_score: float

    @property
    def score(self) -> float:
        """The held-out score, or the training score if no row is held out."""
        return self.train_score if math.isnan(self.test_loss) else self.test_score


@dataclass(frozen=True, eq=False)
class Training:
    checkpoints: Sequence[Checkpoint]
    validation_scores: Sequence[float] = ()
    """After each epoch, with early stopping. One more step then restores the best of them."""
    has_diverged: bool = False

    def get_checkpoint(self, step: int) -> Checkpoint:
        """Return the checkpoint of `step`, or the last one if training ended before it."""
        return self.checkpoints[min(step, len(self.checkpoints) - 1)]


@dataclass(frozen=True, eq=False)
class NetworkResult:
    data: Dataset
    boundary: DecisionBoundaryPlot
    scaled: StandardizedData
    training: Training
    forest: ForestResult
    scratch_training: Training | None = None
    """With transfer learning, the same network trained from random weights."""
    pretrained: Any = None
    """With transfer learning, the network of the first task."""

    @property
    def last_step(self) -> int:
        return len(self.training.checkpoints) - 1

    def get_network(self, step: int) -> Any:
        return self.training.checkpoints[step].network

    @property
    def loss_name(self) -> str:
        return "log loss" if self.data.classes else "MSE"

    @cached_property
    def plot_features(self) -> Floats:
        """The boundary plot's rows, standardized."""
        return self.scaled.scaler.transform(self.boundary.X)

    @property
    def epoch_row_count(self) -> int:
        """The training rows, less any that early stopping holds out."""
        network, row_count = self.get_network(0), len(self.data.train)
        return (
            row_count - math.ceil(network.validation_fraction * row_count) * network.early_stopping
        )


def train_network(model: Any, scaled: StandardizedData, activity: str) -> Training:
    """Train lazily if the number of epochs is known, and otherwise to the end."""
    iterator = _iter_checkpoints(model, scaled)
    if model.solver == "adam" and not model.early_stopping:  # Adam's steps cannot overflow.
        lazy_checkpoints = LazySequence(iterator, model.max_iter + 1, activity)
        lazy_checkpoints.compute_through(0)  # Invalid data is refused now.
        return Training(lazy_checkpoints)
    checkpoints = []
    try:
        for checkpoint in track_progress(iterator, model.max_iter + 1, activity):
            checkpoints.append(checkpoint)
    except ValueError:  # The weights, or the predictions made with them, overflowed.
        if not hasattr(model, "initial_weights_"):
            raise
        checkpoints = checkpoints or [_make_checkpoint(model, scaled, model.initial_weights_)]
        return Training(checkpoints, has_diverged=True)
    return Training(checkpoints, model.validation_scores_)


def _iter_checkpoints(model: Any, scaled: StandardizedData) -> Iterator[Checkpoint]:
    train = scaled.data.train
    for epoch in model.steps(scaled.Z[train], scaled.get_targets(train)):
        if epoch.number == 1:
            yield _make_checkpoint(model, scaled, model.initial_weights_)
        yield _make_checkpoint(model, scaled, epoch.weights)
    if model.early_stopping:
        yield _make_checkpoint(model, scaled, model.weights_)


def _make_checkpoint(model: Any, scaled: StandardizedData, weights: Floats) -> Checkpoint:
    network = model.copy_with_weights(weights)
    train, test = scaled.evaluate(network)
    return Checkpoint(network, *train, *test)
