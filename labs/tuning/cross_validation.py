"""Scores the candidates of a search on one set of folds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.ensembles.base_bagging import BaseBagging
from mlscope.algorithms.trees.cart import BaseDecisionTree
from mlscope.labs.common.estimator_spec import EstimatorSpec
from mlscope.labs.common.model_choice_lab import fit_model
from mlscope.labs.common.scores import compute_score, score_folds
from mlscope.labs.common.tree_batch import MAX_BATCH_CELLS, fit_tree_batch, predict_truncated
from mlscope.labs.core.dataset import Dataset


@dataclass(frozen=True, eq=False)
class FoldScores:
    train: Floats
    validation: Floats

    @cached_property
    def mean(self) -> float:
        """The cross-validation score."""
        return float(self.validation.mean())


class CrossValidator:
    """Scores any of `specs` on the folds. Trees that differ only in `max_depth` share one fit."""

    def __init__(
        self, folds: Sequence[Dataset], specs: Sequence[EstimatorSpec], scores_train: bool = True
    ) -> None:
        self.folds, self.specs, self.scores_train = folds, specs, scores_train
        self._scores: dict[int, FoldScores] = {}

    def is_scored(self, index: int) -> bool:
        return index in self._scores

    def score(self, index: int) -> FoldScores:
        """Return the scores of `specs[index]`. The train score of a constant target is NaN."""
        if index not in self._scores:
            indices = self._find_shared_fits(index)
            specs = [self.specs[each] for each in indices]
            train_scores, test_predictions = [], []
            for fold, model in zip(self.folds, self._fit_folds(specs[0]), strict=True):
                train = fold.train if self.scores_train and np.ptp(fold.y_train) else fold.train[:0]
                by_spec = _predict_rows(model, specs, fold, np.concatenate([train, fold.test]))
                train_scores.append([compute_score(fold, train, p[: len(train)]) for p in by_spec])
                test_predictions.append(by_spec[:, len(train) :])
            for position, each in enumerate(indices):
                validation = score_folds(self.folds, [p[position] for p in test_predictions])
                self._scores[each] = FoldScores(np.array(train_scores)[:, position], validation)
        return self._scores[index]

    def _find_shared_fits(self, index: int) -> list[int]:
        """Return the indices of the specs that are `specs[index]` at some depth, deepest first."""
        spec = self.specs[index]
        if not _is_truncatable(spec):
            return [index]
        depths = {
            other_index: other.parameters["max_depth"]
            for other_index, other in enumerate(self.specs)
            if _is_truncatable(other) and other.update(max_depth=0) == spec.update(max_depth=0)
        }
        return sorted(depths, key=lambda each: -depths[each])

    def _fit_folds(self, spec: EstimatorSpec) -> Iterable[Any]:
        # Feature draws are seeded by row indices, which differ between a batch and a single fit.
        is_tree = issubclass(spec.estimator_class, BaseDecisionTree)
        if not is_tree or spec.parameters["max_features"] is not None or not self._can_batch:
            return (_fit_fold(spec, fold) for fold in self.folds)
        X, y = self.folds[0].X, self.folds[0].y
        counts = np.array([np.bincount(fold.train, minlength=len(y)) for fold in self.folds])
        return fit_tree_batch(spec.make_estimator(), X, y, counts)

    @cached_property
    def _can_batch(self) -> bool:
        """Whether the folds are small and encode the rows alike, which imputation may prevent."""
        X = self.folds[0].X
        is_small = len(self.folds) * X.size <= MAX_BATCH_CELLS
        return is_small and all(np.array_equal(fold.X, X) for fold in self.folds[1:])


def predict_test_rows(spec: EstimatorSpec, fold: Dataset) -> Labels:
    return np.asarray(_predict_rows(_fit_fold(spec, fold), [spec], fold, fold.test)[0])


def _predict_rows(model: Any, specs: Sequence[EstimatorSpec], fold: Dataset, rows: Ints) -> Labels:
    """Return predictions with shape (n_specs, n_rows), given the fit of the first spec."""
    if model is None:
        return np.full((len(specs), len(rows)), fold.y_train[0])
    if len(specs) == 1:
        return np.array([model.predict(fold.X[rows])])
    return predict_truncated(model, fold.X[rows], [spec.parameters["max_depth"] for spec in specs])


def _fit_fold(spec: EstimatorSpec, fold: Dataset) -> Any:
    """Return None if the target is constant, as in the first fold of rows sorted by class."""
    if not np.ptp(fold.y_train):
        return None
    if spec.parameters.get("n_neighbors", 0) > len(fold.train):
        spec = spec.update(n_neighbors=len(fold.train))
    return fit_model(spec, fold)


def _is_truncatable(spec: EstimatorSpec) -> bool:
    """Return whether a depth limit gives the top levels of the model that a larger one gives."""
    parameters = spec.parameters
    return (
        issubclass(spec.estimator_class, BaseDecisionTree | BaseBagging)
        and parameters["max_depth"] is not None
        and not parameters.get("max_leaf_nodes")
        and not parameters.get("ccp_alpha")
    )
