"""The smallest whole example of learning: try values of one parameter, and keep the best."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.metrics import accuracy_score, mean_absolute_error
from mlscope.labs.common.decision_boundary import MAX_PLOTTED_POINTS
from mlscope.labs.common.scores import average_rows, compute_baseline
from mlscope.labs.core.dataset import Dataset

Stage: TypeAlias = Literal["dataset", "task", "split", "baseline", "loss", "try", "keep", "test"]
OPENING_STAGES: tuple[Stage, ...] = ("dataset", "task", "split", "baseline", "loss")
SPLIT_STEP, BASELINE_STEP, LOSS_STEP = 2, 3, 4


@dataclass(frozen=True)
class LineModel:
    """Predicts `intercept + slope * x`."""

    slope: float
    intercept: float

    def predict(self, x: Floats) -> Labels:
        return self.intercept + self.slope * x


@dataclass(frozen=True)
class ThresholdModel:
    """Predicts `low_class` where x <= threshold, and `high_class` elsewhere."""

    threshold: float
    low_class: int
    high_class: int

    def predict(self, x: Floats) -> Labels:
        return np.where(x <= self.threshold, self.low_class, self.high_class)


Model: TypeAlias = LineModel | ThresholdModel


@dataclass(frozen=True, eq=False)
class BasicsResult:
    data: Dataset
    feature_index: int
    """The one column of `data.X` that the models use."""
    models: list[Model]
    """The baseline, then each model that training tries."""
    losses: list[float]
    """Each model's loss on the training rows."""
    plotted_indices: Ints

    @property
    def stages(self) -> list[Stage]:
        trial_stages: list[Stage] = ["try"] * (len(self.models) - 1)
        return [*OPENING_STAGES, *trial_stages, "keep", "test"]

    @property
    def last_step(self) -> int:
        return len(self.stages) - 1

    @property
    def x(self) -> Floats:
        return self.data.X[:, self.feature_index]

    @property
    def feature_name(self) -> str:
        return self.data.feature_names[self.feature_index]

    @property
    def best_index(self) -> int:
        """The index of the try with the lowest training loss."""
        return 1 + int(np.argmin(self.losses[1:]))

    def get_model_index(self, step: int) -> int:
        """Return the index of the model at a step: 0, the baseline, until training starts."""
        index = max(step - LOSS_STEP, 0)
        return index if index < len(self.models) else self.best_index

    def get_example_index(self, step: int) -> int:
        """Return the training row that a step's caption works through."""
        return int(self.data.train[2 * self.get_model_index(step) % len(self.data.train)])

    def predict_row(self, step: int, index: int) -> float:
        return float(self.models[self.get_model_index(step)].predict(self.x[[index]])[0])

    def compute_test_loss(self, model_index: int) -> float:
        return compute_loss(self.data, self.data.test, self.models[model_index].predict(self.x))


def train_models(
    data: Dataset, feature_index: int, try_count: int, rng: np.random.Generator
) -> BasicsResult:
    x = data.X[:, feature_index]
    list_models = list_threshold_models if data.classes else list_line_models
    models = list_models(data, x[data.train], try_count)
    losses = [compute_loss(data, data.train, model.predict(x)) for model in models]
    plotted_indices = np.sort(rng.permutation(len(x))[:MAX_PLOTTED_POINTS])
    return BasicsResult(data, feature_index, models, losses, plotted_indices)


def compute_loss(data: Dataset, indices: Ints, predictions: Labels) -> float:
    """Return the error rate or the mean absolute error of some rows, or NaN for no rows."""
    if not len(indices):
        return math.nan
    y, weights = data.y[indices], data.get_weights(indices)
    if data.classes:
        return 1 - accuracy_score(y, predictions[indices], sample_weight=weights)
    return mean_absolute_error(y, predictions[indices], sample_weight=weights)


def list_line_models(data: Dataset, x_train: Floats, try_count: int) -> list[Model]:
    """Return ever steeper lines through the mean training row, starting with the flat one."""
    x_mean, y_mean = average_rows(data, data.train, x_train), compute_baseline(data)
    x_deviations, y_deviations = x_train - x_mean, data.y_train - y_mean
    # The slope that would match the two spreads. The tries reach about twice as far.
    typical_slope = np.abs(y_deviations).sum() / (np.abs(x_deviations).sum() or 1) or 1
    spacing = math.copysign(
        float(f"{2 * typical_slope / try_count:.1g}"), x_deviations @ y_deviations
    )
    slopes = [float(f"{index * spacing:.6g}") for index in range(try_count + 1)]
    return [LineModel(slope, y_mean - slope * x_mean) for slope in slopes]


def list_threshold_models(data: Dataset, x_train: Floats, try_count: int) -> list[Model]:
    """Return the baseline, then thresholds that leave ever more training rows on the low side."""
    baseline, weights = int(compute_baseline(data)), data.get_weights(data.train)
    weights = np.ones(len(x_train)) if weights is None else weights

    def find_majority_class(is_included: Floats) -> int:
        totals = np.bincount(data.y_train, weights * is_included)
        return int(totals.argmax()) if totals.any() else baseline

    models: list[Model] = [ThresholdModel(math.inf, baseline, baseline)]
    shares = np.arange(1, try_count + 1) / (try_count + 1)
    for threshold in np.unique(np.quantile(x_train, shares, method="lower")).tolist():
        is_low = (x_train <= threshold).astype(float)
        classes = find_majority_class(is_low), find_majority_class(1 - is_low)
        models.append(ThresholdModel(threshold, *classes))
    return models
