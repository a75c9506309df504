"""A forest's errors, and how far its trees agree, after each round."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.ensembles.base_bagging import BaseBagging
from mlscope.algorithms.metrics import divide_or_nan
from mlscope.algorithms.trees.tree import Tree
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.common.ensembles import convert_outputs
from mlscope.labs.common.lazy_sequence import LazySequence
from mlscope.labs.common.scores import Evaluation, evaluate_rows
from mlscope.labs.core.dataset import Dataset

MAX_EXAMPLE_ROWS = 100


@dataclass(frozen=True, eq=False)
class Round:
    tree: Tree
    """The latest tree."""
    importances: Floats
    train: Evaluation
    test: Evaluation
    regions: Labels
    """The ensemble's predictions for the boundary plot."""
    tree_regions: Labels
    """Those of the latest tree alone."""
    example_outputs: Floats = field(default_factory=lambda: np.empty(0))
    """The latest tree's prediction, or P(last class), for the first plotted rows."""
    oob: Evaluation = Evaluation(math.nan, math.nan)  # noqa: RUF009 (it is immutable)
    oob_row_count: int = 0
    agreement: float = math.nan
    all_feature_agreement: float = math.nan
    """The agreement of a forest whose nodes see every feature, or NaN if this is that forest."""


@dataclass(frozen=True, eq=False)
class BaggingResult:
    data: Dataset
    boundary: DecisionBoundaryPlot
    forest: BaseBagging
    """It has the trees of the rounds computed so far."""
    rounds: LazySequence[Round]
    """The first is the single tree of step 0."""

    @property
    def last_step(self) -> int:
        return len(self.rounds) - 1

    def get_draw_counts(self, step: int) -> Ints:
        """Return how many times this step's tree saw each training row."""
        self.rounds.compute_through(step)
        return self.forest.draw_bag(step - 1) if step else np.ones_like(self.data.train)

    def iter_tree_outputs(self, step: int, X: Floats) -> Iterator[Floats]:
        """Yield the probabilities or predictions of each of the first `step` bagged trees."""
        self.rounds.compute_through(step)
        return (self.forest.predict_member(index, X) for index in range(step))

    def find_most_changed(self, step: int) -> tuple[int, float, float]:
        """Return the plotted row on which a tree after the first differs most from those before it.

        With it come their mean output and the tree's: the prediction, or P(last class).
        """
        *earlier, outputs = (each.example_outputs for each in self.rounds[1 : step + 1])
        means = np.mean(earlier, axis=0)
        position = int(np.abs(outputs - means).argmax())
        index = int(self.boundary.plotted_indices[position])
        return index, float(means[position]), float(outputs[position])


class AgreementTracker:
    """How alike two trees' predictions are, averaged over every pair of the trees added so far.

    For classes it is the share of rows on which they agree, and in regression their correlation.
    Either is a dot product of unit vectors, so one running sum stands for all the pairs.
    """

    def __init__(self, data: Dataset) -> None:
        self.data, self.tree_count, self.total = data, 0, np.zeros(1)
        self.indices: Ints = data.scored_indices

    def add_tree(self, predicted: Labels) -> float:
        """Take one more tree's predictions for `indices`, and return the agreement."""
        if self.data.classes:
            vector = np.eye(len(self.data.classes))[predicted].ravel()
        else:
            vector = predicted - predicted.mean()
        if self.data.classes or np.ptp(predicted):  # A constant has no correlation.
            self.total = self.total + vector / np.linalg.norm(vector)
            self.tree_count += 1
        count = self.tree_count
        mean = divide_or_nan(np.square(self.total).sum() - count, count * (count - 1))
        return round(mean, 12)  # So that identical trees agree exactly.


def evaluate_tree(model: Any, boundary: DecisionBoundaryPlot) -> Round:
    """Evaluate a fitted tree alone."""
    data = boundary.data
    return _evaluate_predictions(model, data, model.predict(np.vstack([data.X, boundary.X])))


def iter_rounds(
    forest: BaseBagging, reference: BaseBagging, boundary: DecisionBoundaryPlot
) -> Iterator[Round]:
    """Grow `forest`, and yield it after each tree. `reference` is the same with every feature."""
    data, example_indices = boundary.data, boundary.plotted_indices[:MAX_EXAMPLE_ROWS]
    X, tracker, total = np.vstack([data.X, boundary.X]), AgreementTracker(data), np.zeros(1)
    steps = forest.steps(data.X_train, data.y_train)
    oob_predictions = forest.staged_predict_oob(data.X_train)
    reference_agreements = _iter_agreements(reference, data)
    for index, (_, oob) in enumerate(zip(steps, oob_predictions, strict=True)):
        model, output = forest.estimators_[index], forest.predict_member(index, X)
        total = total + output
        tree_predictions = convert_outputs(data, output)
        has_all_features = model.max_features_ == len(data.feature_names)
        yield replace(
            _evaluate_predictions(model, data, convert_outputs(data, total / (index + 1))),
            tree_regions=tree_predictions[len(data.y) :].copy(),
            example_outputs=output[example_indices, -1],
            oob=evaluate_rows(data, data.train[oob.row_indices], oob.prediction),
            oob_row_count=len(oob.row_indices),
            agreement=tracker.add_tree(tree_predictions[tracker.indices]),
            all_feature_agreement=math.nan if has_all_features else next(reference_agreements),
        )


def _evaluate_predictions(model: Any, data: Dataset, predicted: Labels) -> Round:
    train, test = (evaluate_rows(data, rows, predicted[rows]) for rows in (data.train, data.test))
    regions = predicted[len(data.y) :].copy()
    return Round(model.tree_, model.feature_importances_, train, test, regions, regions)


def _iter_agreements(forest: BaseBagging, data: Dataset) -> Iterator[float]:
    """Grow `forest`, and yield the agreement among its first 1, 2, … trees."""
    tracker = AgreementTracker(data)
    X = data.X[tracker.indices]
    for _ in forest.steps(data.X_train, data.y_train):
        yield tracker.add_tree(forest.estimators_[-1].predict(X))
