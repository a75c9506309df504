"""What a pass through CRISP-DM computes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.preprocessing.scaling import StandardScaler
from mlscope.content.errors import UserError
from mlscope.labs.common.deferred import Deferred
from mlscope.labs.common.estimator_spec import EstimatorSpec
from mlscope.labs.common.folds import split_folds
from mlscope.labs.common.model_choice_lab import fit_model
from mlscope.labs.common.models import make_spec
from mlscope.labs.common.scores import compute_baseline, compute_score, score_folds
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.progress import hold_progress
from mlscope.labs.core.row_sampling import sample_rows

MAX_VALIDATION_ROWS = 3_750
"""The models are compared on a sample of this size. The winner is fitted to all training rows."""
Candidate = tuple[str, dict[str, Any]]
"""A model of the registry, and its settings."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """The candidates are cross-validated when a phase first needs their scores."""

    data: Dataset
    candidate_settings: Mapping[str, Candidate]
    folds: Sequence[Dataset]
    row_count: int
    seed: int

    @cached_property
    def candidates(self) -> Mapping[str, EstimatorSpec]:
        return {
            label: make_spec(name, self.data, self.seed, **values)
            for label, (name, values) in self.candidate_settings.items()
        }

    @cached_property
    def fold_scores(self) -> Floats:
        """A row for each candidate, then one for the baseline."""
        folds, scores = self.folds, []
        for index, spec in enumerate(self.candidates.values()):
            with hold_progress("Cross-validating", index / len(self.candidates)):
                predictions = [fit_model(spec, fold).predict(fold.X_test) for fold in folds]
            scores.append(score_folds(folds, predictions))
        baselines = [np.full(len(fold.test), compute_baseline(fold)) for fold in folds]
        return np.array([*scores, score_folds(folds, baselines)])

    @cached_property
    def ranking(self) -> Sequence[int]:
        """Of two candidates that tie, the earlier is preferred."""
        return np.argsort(-self.fold_scores[:-1].mean(axis=1).round(12), kind="stable").tolist()

    @property
    def winner(self) -> str:
        return list(self.candidates)[self.ranking[0]]

    @property
    def best_score(self) -> float:
        return float(self.fold_scores[self.ranking[0]].mean())


@dataclass(frozen=True, eq=False)
class FinalModel:
    """The comparison's winner, refitted to all the training rows when a phase first needs it."""

    data: Dataset
    comparison: Comparison
    scored_train_indices: Ints

    @cached_property
    def estimator(self) -> Any:
        return fit_model(self.comparison.candidates[self.comparison.winner], self.data)

    @cached_property
    def predictions(self) -> Labels:
        """For every row. A training row that is not scored keeps its target."""
        indices = np.concatenate([self.scored_train_indices, self.data.test])
        predictions = self.data.y.copy()
        predictions[indices] = self.estimator.predict(self.data.X[indices])
        return predictions

    @property
    def train_score(self) -> float:
        indices = self.scored_train_indices
        return compute_score(self.data, indices, self.predictions[indices])

    @property
    def test_score(self) -> float:
        return compute_score(self.data, self.data.test, self.predictions[self.data.test])


@dataclass(frozen=True, eq=False)
class WorkflowResult:
    data: Dataset
    missing_counts: Sequence[int]
    """For each variable, in the training rows."""
    unused_columns: Mapping[str, str]
    """Why each other column is not a feature."""
    scaling: bool
    scaler: StandardScaler
    associations: Floats
    """Each feature's r² with the target, or its share of variance between the classes."""
    leaks: Deferred[list[str]]
    """The names of the columns that give the target away."""
    comparison: Comparison
    model: FinalModel
    goal: float = 0
    last_step: int = 6

    @property
    def leaking_names(self) -> list[str]:
        return self.leaks.value

    @property
    def baseline_prediction(self) -> float:
        return compute_baseline(self.data)

    @property
    def baseline(self) -> float:
        return compute_baseline_score(self.data)

    @property
    def final_score(self) -> float:
        return self.model.test_score if len(self.data.test) else self.comparison.best_score

    @property
    def discordant_counts(self) -> tuple[int, int]:
        """The test rows that only the model gets right, and those that only the baseline does."""
        is_correct = self.model.predictions[self.data.test] == self.data.y_test
        is_majority = self.data.y_test == self.baseline_prediction
        return int((is_correct & ~is_majority).sum()), int((is_majority & ~is_correct).sum())

    @property
    def beats_baseline(self) -> bool:
        """On test rows, a classifier must win by two standard errors, as in McNemar's test."""
        if self.data.classes and len(self.data.test):
            wins, losses = self.discordant_counts
            if wins - losses <= 2 * (wins + losses) ** 0.5:
                return False
        return self.final_score > self.baseline

    @property
    def is_ready(self) -> bool:
        return self.final_score >= self.goal and self.beats_baseline and not self.leaking_names


def compute_baseline_score(data: Dataset) -> float:
    predictions = np.full(len(data.train), compute_baseline(data))
    return compute_score(data, data.train, predictions) if data.classes else 0.0


def prepare_comparison(data: Dataset, fold_count: int, scaling: bool, seed: int) -> Comparison:
    rng, strata = np.random.default_rng(seed), data.y.astype(float) if data.classes else None
    train, sample_weights, _ = sample_rows(data.train, MAX_VALIDATION_ROWS, rng, strata)
    weights = np.ones(len(data.y)) if data.weights is None else data.weights.copy()
    weights[train] *= sample_weights
    folds = split_folds(replace(data, train=train, weights=weights), fold_count, seed)
    for fold in folds:
        y = fold.y_train if data.classes else fold.y_test
        if y.min() == y.max() and (data.classes or len(y) > 1):
            raise UserError(
                f"{data.target} varies too little for {fold_count} folds: one would "
                f"{'learn from one class' if data.classes else 'have no R²'}. "
                "Use more rows or another target, or change cv."
            )
    min_rows = min(len(fold.train) for fold in folds)
    settings = list_candidates(bool(data.classes), min_rows, scaling)
    return Comparison(data, settings, folds, len(train), seed)


def list_candidates(is_classification: bool, row_count: int, scaling: bool) -> dict[str, Candidate]:
    linear = "logistic" if is_classification else "linear", {"penalty": "l2", "scaling": scaling}
    return {
        "logistic" if is_classification else "ridge": linear,
        "tree": ("tree", {"max_depth": 4}),
        "k-NN": ("knn", {"n_neighbors": min(5, row_count), "scaling": scaling}),
        "forest": (
            "forest",
            {"max_depth": 10, "max_features": "sqrt" if is_classification else None},
        ),
        "boosting": ("boosting", {"n_estimators": 20, "learning_rate": 0.3}),
    }


def compute_associations(Z: Floats, data: Dataset) -> Floats:
    """Given the standardized training rows, return `WorkflowResult.associations`."""
    if not data.classes:
        y = StandardScaler().fit_transform(data.y_train[:, None])[:, 0]
        return (y @ Z / len(y)) ** 2
    memberships = np.eye(len(data.classes))[data.y_train]
    between = (memberships.T @ Z) ** 2 / memberships.sum(axis=0)[:, None]
    return np.asarray(between.sum(axis=0) / len(Z))
