"""A search over hyperparameters. A candidate is cross-validated when a step first needs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.model_selection import GroupKFold, TimeSeriesSplit
from mlscope.content.errors import UserError
from mlscope.labs.common.deferred import Deferred
from mlscope.labs.common.estimator_spec import EstimatorSpec
from mlscope.labs.common.folds import MAX_FOLDS, split_folds
from mlscope.labs.common.model_choice_lab import fit_model
from mlscope.labs.common.models import make_spec
from mlscope.labs.common.scores import compute_split_scores, score_folds
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.progress import hold_progress
from mlscope.labs.core.settings import format_setting
from mlscope.labs.tuning.cross_validation import CrossValidator, FoldScores, predict_test_rows

NESTED_FOLD_COUNT = 3
LEARNING_SHARES = (0.1, 0.2, 0.4, 0.7, 1.0)
MIN_LEARNING_ROWS = 10


class SearchAxis(NamedTuple):
    name: str
    values: Sequence[Any]


@dataclass(frozen=True, eq=False)
class TuningResult:
    """Step k tries candidate k. Three more steps then examine the best."""

    data: Dataset
    x: SearchAxis
    y: SearchAxis
    cells: Sequence[tuple[int, int]]
    """The candidates in order, each as its index on the two axes."""
    model_name: str
    model_settings: Mapping[str, Any]
    split: str
    fold_count: int
    groups: Ints | None
    """A code for each row of the dataset."""
    seed: int
    _models: dict[int, Any] = field(default_factory=dict)

    @property
    def last_step(self) -> int:
        return len(self.cells) + 3

    def get_parameters(self, candidate: int) -> dict[str, Any]:
        x_index, y_index = self.cells[candidate]
        return {self.x.name: self.x.values[x_index], self.y.name: self.y.values[y_index]}

    def format_candidate(self, candidate: int) -> str:
        parameters = self.get_parameters(candidate).items()
        return " and ".join(f"{name} = {format_setting(value)}" for name, value in parameters)

    @cached_property
    def folds(self) -> list[Dataset]:
        return self.make_folds(self.data, self.split, self.fold_count)

    def make_folds(self, data: Dataset, split: str, fold_count: int) -> list[Dataset]:
        if split == "shuffled":
            return split_folds(data, fold_count, self.seed)
        groups = None if self.groups is None else self.groups[data.train]
        if split == "grouped" and groups is not None:
            fold_count = min(fold_count, len(set(groups.tolist())))
        splitter = (
            GroupKFold(max(fold_count, 2)) if split == "grouped" else TimeSeriesSplit(fold_count)
        )
        try:
            splits = list(splitter.split(data.train, data.y_train, groups))
        except ValueError as error:
            raise UserError(f"The rows cannot be split as {split}. {error}") from error
        return [
            replace(data, train=data.train[train], test=data.train[test]) for train, test in splits
        ]

    @cached_property
    def specs(self) -> list[EstimatorSpec]:
        """Each candidate's model."""
        settings = (
            {**self.model_settings, **self.get_parameters(i)} for i in range(len(self.cells))
        )
        return [make_spec(self.model_name, self.data, self.seed, **s) for s in settings]

    @cached_property
    def validator(self) -> CrossValidator:
        return CrossValidator(self.folds, self.specs)

    def score_candidate(self, candidate: int) -> FoldScores:
        return self.validator.score(candidate)

    def compute_means(self, step: int) -> Floats:
        """Return the cross-validation score of each candidate tried up to a step."""
        candidate_count = min(step, len(self.cells))
        for candidate in range(candidate_count):
            if not self.validator.is_scored(candidate):
                with hold_progress("Searching", candidate / candidate_count):
                    self.score_candidate(candidate)
        return np.array(
            [self.score_candidate(candidate).mean for candidate in range(candidate_count)]
        )

    def find_best_so_far(self, step: int) -> int:
        """Return the best candidate's index: the earliest of a tie, and 0 at step 0."""
        return find_best_index(self.compute_means(step)) if step else 0

    @property
    def best_index(self) -> int:
        return self.find_best_so_far(len(self.cells))

    @property
    def best_score(self) -> float:
        return self.score_candidate(self.best_index).mean

    def get_model(self, step: int) -> Any:
        """Return the best candidate so far, refitted to all the training rows."""
        candidate = self.find_best_so_far(step)
        if candidate not in self._models:
            self._models[candidate] = fit_model(self.specs[candidate], self.data)
        return self._models[candidate]

    @cached_property
    def final_scores(self) -> tuple[float, float]:
        """The refitted winner's train and test scores."""
        return compute_split_scores(self.data, self.get_model(len(self.cells)).predict(self.data.X))

    @cached_property
    def learning_curve(self) -> Deferred[tuple[Ints, Floats, Floats]]:
        return Deferred(self._compute_learning_curve)

    @cached_property
    def nested_scores(self) -> Deferred[Floats]:
        return Deferred(self._compute_nested_scores)

    def _compute_learning_curve(self) -> tuple[Ints, Floats, Floats]:
        """Return the training sizes, and the winner's train and validation score at each."""
        rng, spec = np.random.default_rng(self.seed), self.specs[self.best_index]
        orders = [rng.permutation(fold.train) for fold in self.folds]
        max_size = min(map(len, orders))
        min_size = min(max_size, max(MIN_LEARNING_ROWS, spec.parameters.get("n_neighbors", 0)))
        sizes = sorted({max(min_size, round(share * max_size)) for share in LEARNING_SHARES})
        points = []
        for size in sizes:
            folds = [
                replace(f, train=np.sort(o[:size])) for f, o in zip(self.folds, orders, strict=True)
            ]
            if all(np.ptp(fold.y_train) for fold in folds) or size == max_size:
                with hold_progress("Learning curve", size / max_size):
                    scores = CrossValidator(folds, [spec]).score(0)
                points.append([size, scores.train.mean(), scores.mean])
        used_sizes, train, validation = np.array(points).T
        return used_sizes.astype(np.intp), train, validation

    def _compute_nested_scores(self) -> Floats:
        """Return each outer fold's score, after a whole search on its own training rows alone."""
        specs = self.specs
        outer_folds, predictions = self.make_folds(self.data, self.split, NESTED_FOLD_COUNT), []
        for fold_index, outer in enumerate(outer_folds):
            validator = CrossValidator(
                self.make_folds(outer, self.split, NESTED_FOLD_COUNT), specs, scores_train=False
            )
            means = []
            for index in range(len(specs)):
                fraction = (fold_index + index / len(specs)) / len(outer_folds)
                with hold_progress("Nested cross-validation", fraction):
                    means.append(validator.score(index).mean)
            winner = specs[find_best_index(np.array(means))]
            predictions.append(predict_test_rows(winner, outer))
        return score_folds(outer_folds, predictions)

    @cached_property
    def split_scores(self) -> dict[str, float]:
        """The best candidate's score under each way to split the rows."""
        splits = list_splits(has_groups=self.groups is not None)
        fold_count, spec = min(self.fold_count, MAX_FOLDS), self.specs[self.best_index]
        scores = {}
        for split in splits:
            folds = self.make_folds(self.data, split, fold_count)
            scores[split] = CrossValidator(folds, [spec], scores_train=False).score(0).mean
        return scores


def list_splits(has_groups: bool) -> list[str]:
    return ["shuffled", "grouped", "time"] if has_groups else ["shuffled", "time"]


def find_best_index(means: Floats) -> int:
    return int(np.nan_to_num(means, nan=-np.inf).round(12).argmax())
