"""A model's scores after each stage of preprocessing. A stage is fitted when a step needs it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats, Labels
from mlscope.labs.common.estimator_spec import EstimatorSpec
from mlscope.labs.common.folds import split_folds
from mlscope.labs.common.scores import compute_baseline, score_folds
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.progress import track_progress
from mlscope.labs.core.samples import Predictions
from mlscope.labs.preprocessing.transforms import (
    Options,
    Preprocessor,
    Stage,
    compute_class_weights,
    fit_preprocessor,
    resample_rows,
)


@dataclass(frozen=True, eq=False)
class FittedPipeline:
    preprocessor: Preprocessor
    model: Any
    """None if no column is usable yet, and the baseline predicts."""
    baseline: float

    def predict(self, raw: Floats) -> Predictions:
        if self.model is None or not len(raw):
            return Predictions(self.predict_values(raw))
        return Predictions.from_model(self.model, self.preprocessor.transform(raw))

    def predict_values(self, raw: Floats) -> Labels:
        """Predict without probabilities, which would cost k-NN a second search."""
        if self.model is None or not len(raw):
            return np.full(len(raw), self.baseline)
        return self.model.predict(self.preprocessor.transform(raw))


@dataclass(frozen=True, eq=False)
class PreprocessingResult:
    """Each step up to `last_stage` adds a transform. One more step shows the leak."""

    data: Dataset
    spec: EstimatorSpec
    options: Options
    fold_count: int
    uses_distances: bool
    _scores: dict[int, float] = field(default_factory=dict)
    _pipelines: dict[int, FittedPipeline] = field(default_factory=dict)

    @property
    def last_stage(self) -> int:
        return int(Stage.IMBALANCE if self.data.classes else Stage.SCALING)

    @property
    def last_step(self) -> int:
        return self.last_stage + 1

    @property
    def score_label(self) -> str:
        return "balanced accuracy" if self.data.classes else "R²"

    def get_pipeline(self, step: int) -> FittedPipeline:
        """Return the transforms and the model of a step, fitted to all the training rows."""
        stage = min(step, self.last_stage)
        if stage not in self._pipelines:
            self._pipelines[stage] = self._fit_pipeline(self.data, stage)
        return self._pipelines[stage]

    def score_stage(self, stage: int) -> float:
        """Return the cross-validated score, with every transform fitted inside each fold."""
        if stage not in self._scores:
            folds = split_folds(self.data, self.fold_count, self.options.seed)
            predictions = [
                self._fit_pipeline(fold, stage).predict_values(fold.raw[fold.test])
                for fold in track_progress(folds, len(folds), "Cross-validating")
            ]
            self._scores[stage] = _score_predictions(folds, predictions)
        return self._scores[stage]

    def is_scored_through(self, stage: int) -> bool:
        return self._scores.keys() >= set(range(stage + 1))

    @cached_property
    def leaked_score(self) -> float:
        """The cross-validated score when the transforms are fitted before the folds are cut."""
        data = self.data
        X = self.get_pipeline(self.last_stage).preprocessor.transform(data.raw[data.train])
        X, y = self._resample(X, data.y_train, self.last_stage)
        transformed = replace(data, y=y, train=np.arange(len(y)), weights=None)
        folds = split_folds(transformed, min(self.fold_count, len(y)), self.options.seed)
        predictions = [
            self._fit_model(X[fold.train], y[fold.train], self.last_stage).predict(X[fold.test])
            for fold in folds
        ]
        return _score_predictions(folds, predictions)

    def _fit_pipeline(self, data: Dataset, stage: int) -> FittedPipeline:
        y = data.y_train
        preprocessor, X = fit_preprocessor(
            data.variables, data.raw[data.train], y, stage, self.options
        )
        X, y = self._resample(X, y, stage)
        model = self._fit_model(X, y, stage) if X.size and np.ptp(y) else None
        return FittedPipeline(preprocessor, model, compute_baseline(data))

    def _resample(self, X: Floats, y: Labels, stage: int) -> tuple[Floats, Labels]:
        method = self.options.imbalance
        if stage < Stage.IMBALANCE or method not in ("oversample", "undersample"):
            return X, y
        indices = resample_rows(y, method, np.random.default_rng(self.options.seed))
        return X[indices], y[indices]

    def _fit_model(self, X: Floats, y: Labels, stage: int) -> Any:
        spec, options = self.spec, {}
        if spec.parameters.get("n_neighbors", 0) > len(y):
            spec = spec.update(n_neighbors=len(y))
        if stage == Stage.IMBALANCE and self.options.imbalance == "weights":
            options["sample_weight"] = compute_class_weights(y)[y]
        return spec.fit_estimator(X, y, **options)


def _score_predictions(folds: Sequence[Dataset], predictions: Sequence[Labels]) -> float:
    """Return the mean R², or the balanced accuracy: the mean recall of the classes."""
    if not folds[0].classes:
        return float(score_folds(folds, predictions).mean())
    y, predicted = np.concatenate([fold.y_test for fold in folds]), np.concatenate(predictions)
    counts = np.bincount(y)
    return float((np.bincount(y, predicted == y)[counts > 0] / counts[counts > 0]).mean())
