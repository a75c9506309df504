"""A fitted model's diagnostics. Each is computed when a step first asks for it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from mlscope.algorithms import metrics
from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.calibration import calibration_curve
from mlscope.algorithms.distributions import normal_isf
from mlscope.algorithms.inspection import partial_dependence, permutation_importance
from mlscope.algorithms.pipeline import make_pipeline
from mlscope.algorithms.preprocessing.function import FunctionTransformer
from mlscope.labs.common.scores import compute_score
from mlscope.labs.core.dataset import Dataset

BIN_COUNT = 10
REPEAT_COUNT = 5
GRID_SIZE = 15
MAX_INSPECTED_ROWS = 500
MAX_QUANTILES = 99


@dataclass(frozen=True, eq=False)
class Calibration:
    """The non-empty bins of predicted probability."""

    frequencies: Floats
    mean_probabilities: Floats
    counts: Ints

    @property
    def error(self) -> float:
        gaps = np.abs(self.frequencies - self.mean_probabilities)
        return float(np.average(gaps, weights=self.counts))


@dataclass(frozen=True, eq=False)
class EvaluationResult:
    data: Dataset
    model: Any
    indices: Ints
    """The evaluated rows: the test rows, or the training rows if none is held out."""
    predicted: Labels
    probabilities: Floats | None
    train_score: float
    seed: int
    last_step: int = 5

    @property
    def y(self) -> Labels:
        return self.data.y[self.indices]

    @property
    def row_noun(self) -> str:
        return "test row" if len(self.data.test) else "training row"

    @cached_property
    def score(self) -> float:
        return compute_score(self.data, self.indices, self.predicted)

    @cached_property
    def matrix(self) -> Ints:
        labels = range(len(self.data.classes))
        return metrics.confusion_matrix(self.y, self.predicted, labels=labels)

    @cached_property
    def labels(self) -> Ints:
        """The classes that are actual or predicted in some evaluated row."""
        return np.flatnonzero(self.matrix.sum(axis=0) + self.matrix.sum(axis=1))

    @cached_property
    def score_classes(self) -> Callable[[str | None], Floats]:
        """Return precision, recall and F1, given an average, or None for each of `labels`."""
        functions = metrics.precision_score, metrics.recall_score, metrics.f1_score

        @cache
        def compute_scores(average: str | None) -> Floats:
            options: dict[str, Any] = {"average": average, "labels": self.labels}
            return np.array([function(self.y, self.predicted, **options) for function in functions])

        return compute_scores

    @cached_property
    def auc(self) -> float:
        """Beyond two classes, the mean of each class's AUC against the rest."""
        if self.probabilities is None or not self.matrix.sum(axis=1).all():
            return math.nan
        if len(self.data.classes) == 2:
            return metrics.roc_auc_score(self.y, self.probabilities[:, 1])
        return metrics.roc_auc_score(self.y, self.probabilities, multi_class="ovr")

    @cached_property
    def calibration(self) -> Calibration | None:
        """Of the second of two classes, or else of the confidence in each row's predicted class."""
        if self.probabilities is None:
            return None
        events, probabilities = self.y == 1, self.probabilities[:, 1]
        if len(self.data.classes) > 2:
            events, probabilities = self.y == self.predicted, self.probabilities.max(axis=1)
        probabilities = probabilities.clip(0, 1)
        curve = calibration_curve(events, probabilities, pos_label=True, n_bins=BIN_COUNT)
        bins = np.linspace(0, 1, BIN_COUNT + 1)[1:-1].searchsorted(probabilities)
        return Calibration(*curve, np.unique(bins, return_counts=True)[1])

    @property
    def residuals(self) -> Floats:
        return self.y - self.predicted

    @cached_property
    def quantiles(self) -> tuple[Floats, Floats]:
        """The quantiles of a standard normal, and those of the standardized residuals."""
        count = min(len(self.indices), MAX_QUANTILES)
        levels = (np.arange(count) + 0.5) / count
        standardized = (self.residuals - self.residuals.mean()) / (self.residuals.std() or 1)
        expected = np.array([-normal_isf(level) for level in levels])
        return expected, np.quantile(standardized, levels, method="hazen")

    @cached_property
    def inspected_indices(self) -> Ints:
        return np.random.default_rng(self.seed).permutation(self.indices)[:MAX_INSPECTED_ROWS]

    @cached_property
    def column_model(self) -> Any:
        """The model on the table's own columns, so that a category is shuffled as a whole."""
        return make_pipeline(FunctionTransformer(self.data.encoder), self.model)

    @cached_property
    def inspected_rows(self) -> Floats:
        return self.data.encoder.impute(self.data.raw[self.inspected_indices])

    @cached_property
    def unshuffled_score(self) -> float:
        return self.column_model.score(self.inspected_rows, self.data.y[self.inspected_indices])

    @cached_property
    def importances(self) -> Floats:
        """How far the score falls when each variable is shuffled."""
        return permutation_importance(
            self.column_model,
            self.inspected_rows,
            self.data.y[self.inspected_indices],
            scoring=self.data.score_name,
            n_repeats=REPEAT_COUNT,
            random_state=self.seed,
        ).importances_mean

    @property
    def top_column(self) -> int:
        return int(np.nan_to_num(self.importances).argmax())

    @cached_property
    def impurity_importances(self) -> Floats | None:
        """Summed over each variable's features. Only a model made of trees has them."""
        importances = getattr(self.model, "feature_importances_", None)
        columns = [feature.column for feature in self.data.encoder.features]
        return None if importances is None else np.bincount(columns, importances).astype(float)

    @cached_property
    def worst_positions(self) -> Ints:
        """Positions in `indices`, from the largest residual or the most confident mistake."""
        if not self.data.classes:
            return np.argsort(-np.abs(self.residuals), kind="stable")
        return np.lexsort([self.true_probabilities, self.predicted == self.y])

    @cached_property
    def true_probabilities(self) -> Floats:
        if self.probabilities is None:
            return np.full(len(self.indices), np.nan)
        return self.probabilities[np.arange(len(self.indices)), self.y]


@lru_cache(maxsize=8)
def compute_dependence(result: EvaluationResult, column: int) -> tuple[Floats, Floats]:
    """Return a variable's grid, and the mean outputs with shape (n_outputs, len(grid))."""
    rows = result.inspected_rows
    is_discrete = (
        result.data.variables[column].levels
        or np.ptp(np.quantile(rows[:, column], [0.05, 0.95])) == 0
    )
    dependence = partial_dependence(
        result.column_model,
        rows,
        [column],
        categorical_features=[column] if is_discrete else None,
        grid_resolution=GRID_SIZE,
    )
    return dependence.grid_values[0], dependence.average
