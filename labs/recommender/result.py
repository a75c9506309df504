"""What the recommender's run computes, and the terms of one predicted rating."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.base import clone
from mlscope.algorithms.recommender import SVD, SVDpp
from mlscope.labs.common.fitting import iter_fit_steps
from mlscope.labs.common.scores import compute_error, compute_split_scores
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import (
    add_all,
    format_compact,
    format_equation,
    format_number,
    truncate_text,
)
from mlscope.labs.core.progress import track_progress
from mlscope.labs.recommender.ratings import UNKNOWN_CODE, Ratings

TERMS = {
    "μ": "global mean",
    "bᵤ": "user's bias",
    "bᵢ": "item's bias",
    "qᵢ·pᵤ": "interaction",
    "implicit": "feedback",
}


class Epoch(NamedTuple):
    model: SVD
    errors: tuple[float, float]
    """The train and test RMSE."""
    scores: tuple[float, float]
    """The train and test R²."""


@dataclass(frozen=True, eq=False)
class RecommenderResult:
    ratings: Ratings
    epochs: Sequence[Epoch]
    """The state before any epoch, and after each."""
    mean_rmse: float
    """Of the global mean, on the test rows if there are any."""
    bias_rmse: float
    """Of the same training with biases and no factors."""

    @property
    def last_step(self) -> int:
        return len(self.epochs) - 1


def iter_epochs(model: SVD, ratings: Ratings, unit: float) -> Iterator[Epoch]:
    """Fit `model` to the ratings divided by `unit`. Yield it before any epoch, and after each."""
    untrained = clone(model).set_params(n_epochs=0)
    list(_iter_fit_steps(untrained, ratings, unit))
    yield _score_epoch(untrained, ratings, unit)
    for _ in _iter_fit_steps(model, ratings, unit):
        yield _score_epoch(model, ratings, unit)


def predict_by_biases(model: SVD, ratings: Ratings, unit: float) -> Floats:
    """Predict every rating after the same training as `model`'s, but with no factors."""
    # Factors that start at 0 have no gradient, so only the biases learn.
    biases = SVD(**model.get_params()).set_params(n_factors=1, init_std_dev=0.0)
    list(track_progress(_iter_fit_steps(biases, ratings, unit), model.n_epochs, "Fitting biases"))
    return biases.make_snapshot(unit).predict(ratings.pairs)


def _iter_fit_steps(model: SVD, ratings: Ratings, unit: float) -> Iterator[object]:
    return iter_fit_steps(model, ratings.pairs[ratings.data.train], ratings.data.y_train / unit)


def _score_epoch(model: SVD, ratings: Ratings, unit: float) -> Epoch:
    data, snapshot = ratings.data, model.make_snapshot(unit)
    predicted = snapshot.predict(ratings.pairs)
    errors = compute_rmse(data, data.train, predicted), compute_rmse(data, data.test, predicted)
    return Epoch(snapshot, errors, compute_split_scores(data, predicted))


def compute_rmse(data: Dataset, indices: Ints, predicted: Labels) -> float:
    """Return the RMSE of some rows, given a prediction for every row."""
    return math.sqrt(compute_error(data, indices, predicted[indices]))


@dataclass(frozen=True)
class RatingPrediction:
    model: SVD
    ratings: Ratings
    user: int
    item: int

    @property
    def user_name(self) -> str:
        if self.user == UNKNOWN_CODE:
            return "a new user"
        return truncate_text(self.ratings.users.get_name(self.user))

    @property
    def item_name(self) -> str:
        if self.item == UNKNOWN_CODE:
            return "a new item"
        return truncate_text(self.ratings.items.get_name(self.item))

    @property
    def pair_name(self) -> str:
        return f"{self.user_name} on {self.item_name}"

    @cached_property
    def terms(self) -> dict[str, float]:
        values = self.model.compute_prediction_terms([(self.user, self.item)])
        used = values if isinstance(self.model, SVDpp) else values[:-1]
        return {name: float(value[0]) for name, value in zip(TERMS, used, strict=False)}

    @cached_property
    def value(self) -> float:
        return float(self.model.predict([(self.user, self.item)])[0])

    @property
    def formula(self) -> str:
        values, (low, high) = self.terms.values(), self.model.rating_scale_
        template = " + ".join(["{}"] * len(values))
        equation = format_equation(template, add_all, format_number(sum(values)), *values)
        if low <= sum(values) <= high:
            return equation
        return f"{equation}, clipped to {format_compact(self.value)}"

    @cached_property
    def known_ratings(self) -> dict[str, float]:
        """The user's actual rating of the item, by the split that it is in."""
        by_split = {
            split: self.ratings.collect_ratings(self.user, is_held_out)
            for split, is_held_out in (("held-out", True), ("training", False))
        }
        return {split: each[self.item] for split, each in by_split.items() if self.item in each}

    @property
    def remark(self) -> str:
        """A sentence on why terms are missing, or else on the actual rating."""
        known = {"user": self.user in self.model.users_, "item": self.item in self.model.items_}
        if unknown_roles := [role for role in known if not known[role]]:
            return f"Terms that need the unknown {' or '.join(unknown_roles)} are 0."
        sentences = [
            f"The {split} rating is {format_compact(rating)}."
            for split, rating in self.known_ratings.items()
        ]
        return sentences[0] if sentences else "This pair has no rating."
