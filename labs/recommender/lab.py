"""The recommender lab. Each step is an epoch: one pass over the training ratings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.metrics import root_mean_squared_error
from mlscope.algorithms.recommender import SVD, SVDpp
from mlscope.content.errors import UserError, join_names
from mlscope.content.tables.table import Column
from mlscope.labs.common.lazy_sequence import LazySequence
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import format_compact, format_count, format_number
from mlscope.labs.core.lab import DataNotice, TextbookStep
from mlscope.labs.core.panels import Scene, StyledText
from mlscope.labs.core.preparation import describe_dropped_rows
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample
from mlscope.labs.core.settings import ChoiceSetting, FloatSetting, IntSetting, make_log_range
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.labs.recommender import panels
from mlscope.labs.recommender.questions import ask_about_epoch
from mlscope.labs.recommender.ratings import UNKNOWN_CODE, Ratings, add_id_features, infer_id_column
from mlscope.labs.recommender.result import (
    TERMS,
    RatingPrediction,
    RecommenderResult,
    compute_rmse,
    iter_epochs,
    predict_by_biases,
)

MAX_STORED_FACTORS = 100_000_000  # The factors of every epoch are kept, at four bytes each.


class RecommenderLab(SupervisedLab):
    """SVD and SVD++ fill in a grid of ratings, an epoch a step."""

    title = "Recommender"
    concept = "svd-plus-plus"
    headline = ("train_rmse", "test_rmse", "baseline_rmse")
    tasks = ("regression",)
    result: RecommenderResult

    method = ChoiceSetting(
        "svd++", "SVD++ also learns from which items a user rated", ("svd++", "svd")
    )
    for_user = ChoiceSetting(
        lambda lab: lab.ratings.users.get_name(lab.ratings.example_pair[0]),
        "The user whose prediction is explained; (new) is an unknown user",
        lambda lab: lab.ratings.users.names,
        view=True,
    )
    for_item = ChoiceSetting(
        lambda lab: lab.ratings.items.get_name(lab.ratings.example_pair[1]),
        "The item of that prediction; (new) is an unknown item",
        lambda lab: lab.ratings.items.names,
        view=True,
    )
    n_factors = IntSetting(
        20, "How many numbers describe each user and item", 1, 200, (1, 2, 3, 5, 10, 20, 50, 100)
    )
    reg_all = FloatSetting(
        0.1,
        "The L2 penalty, which pulls biases and factors towards 0",
        0,
        10,
        (0, *make_log_range(0.01, 5)),
    )
    lr_all = FloatSetting(
        0.02,
        "The learning rate, capped wherever a step would overshoot",
        1e-6,
        1,
        make_log_range(0.001, 0.2, (1, 2, 5, 7)),
    )
    max_iter = IntSetting(
        30, "How many epochs, or passes over the ratings", 1, 500, (5, 10, 20, 30, 50, 100, 200)
    )
    user = ChoiceSetting(
        lambda lab: lab.infer_column("user", "item"),
        "The column that says who gave each rating",
        lambda lab: [column.name for column in lab.other_columns],
        is_advanced=True,
    )
    item = ChoiceSetting(
        lambda lab: lab.infer_column("item", "user"),
        "The column that says what was rated",
        lambda lab: [column.name for column in lab.other_columns],
        is_advanced=True,
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "ratings", ()

    @cached_property
    def columns(self) -> list[Column]:
        return []  # Ids are not features: `data` adds them as codes.

    @cached_property
    def other_columns(self) -> list[Column]:
        others = [column for column in self.table.columns if column is not self.target]
        if len(others) < 2:
            raise UserError(
                f"A recommender needs a column of users and one of items beside "
                f"{self.target.name}, with a row for each rating. Try --data ratings."
            )
        return others

    def infer_column(self, role: str, opposite: str) -> str:
        """Return the column for a role that was not set. Two features are a user and an item."""
        other = getattr(self, opposite) if opposite in self.address.values else None
        chosen = [self.table.get_column(name) for name in self.address.features]
        chosen = [column for column in chosen if column in self.other_columns]
        try:
            return infer_id_column(role, chosen or self.other_columns, other)
        except UserError:
            if len(chosen) != 2:
                raise
            return chosen[role == "item"].name

    @cached_property
    def data(self) -> Dataset:
        ids = [self.table.get_column(self.user), self.table.get_column(self.item)]
        if self.user == self.item:
            raise UserError(f"{self.user} cannot be both user and item. Change one of the two.")
        rated = super().data
        data = add_id_features(rated, ids)
        dropped_count = len(rated.row_indices) - len(data.row_indices)
        self.data_notices += self._describe_ids(data, dropped_count)
        return data

    def _describe_ids(self, data: Dataset, dropped_count: int) -> list[DataNotice]:
        users, items = (len(variable.levels) for variable in data.variables)
        user_count, item_count = format_count(users, "user"), format_count(items, "item")
        detail = (
            f"There are {user_count} in the column {self.user}, and {item_count} in {self.item}."
        )
        if unused := [c.name for c in self.other_columns if c.name not in (self.user, self.item)]:
            detail += f" Not used: {join_names(unused)}."
        notices = [DataNotice(f"{user_count}, {item_count}", detail)]
        if dropped_count:
            reason = "the user or the item is missing there"
            notices.append(describe_dropped_rows(dropped_count, reason))
        return notices

    @cached_property
    def ratings(self) -> Ratings:
        return Ratings(self.data)

    def run(self) -> RecommenderResult:
        data = self.data
        id_count = sum(len(variable.levels) for variable in data.variables)
        if 2 * id_count * self.n_factors * self.max_iter > MAX_STORED_FACTORS:
            raise UserError(
                f"Keeping every epoch's factors for {id_count:,} users and items takes too much "
                "memory. Lower n_factors or max_iter."
            )
        model = (SVDpp if self.method == "svd++" else SVD)(
            n_factors=self.n_factors,
            n_epochs=self.max_iter,
            lr_all=self.lr_all,
            reg_all=self.reg_all,
            random_state=self.seed,
        )
        unit = self._choose_unit()
        epochs = LazySequence(iter_epochs(model, self.ratings, unit), self.max_iter + 1, "Learning")
        indices = data.scored_indices
        mean_rmse = root_mean_squared_error(
            data.y[indices], np.full(len(indices), data.y_train.mean())
        )
        bias_rmse = compute_rmse(data, indices, predict_by_biases(model, self.ratings, unit))
        return RecommenderResult(self.ratings, epochs, mean_rmse, bias_rmse)

    def _choose_unit(self) -> float:
        """Return what to divide the ratings by. The rate, penalty and start all suit five stars."""
        span = float(np.ptp(self.data.y_train))
        if not span or 2 <= span <= 5:
            return 1
        unit = float(f"{span / 4:.2g}")
        detail = (
            f"The model learns from ratings divided by {format_compact(unit)}, which then "
            "span about as much as 1 to 5 stars. All that is shown is in the table's own units."
        )
        self.data_notices.append(DataNotice(f"learns in units of {format_compact(unit)}", detail))
        return unit

    def _predict_rating(self, step: int) -> RatingPrediction:
        ratings, sample = self.ratings, self.sample
        user, item = ratings.users.codes[self.for_user], ratings.items.codes[self.for_item]
        if sample is not None:
            user, item = np.nan_to_num(sample.raw, nan=UNKNOWN_CODE).astype(int).tolist()
        return RatingPrediction(self.result.epochs[step].model, ratings, user, item)

    def build_scene(self, step: int) -> Scene:
        result, prediction = self.result, self._predict_rating(step)
        epoch = result.epochs[step]
        train_rmse, test_rmse = epoch.errors
        metrics = self.data.build_score_metrics(*epoch.scores) | {
            "train_rmse": train_rmse,
            "test_rmse": test_rmse,
            "baseline_rmse": result.mean_rmse,
            "bias_rmse": result.bias_rmse,
            "prediction": prediction.value,
            "global_mean": prediction.terms["μ"],
            "user_bias": prediction.terms["bᵤ"],
            "item_bias": prediction.terms["bᵢ"],
            "interaction": prediction.terms["qᵢ·pᵤ"],
            "implicit": prediction.terms.get("implicit", 0.0),
        }
        split, rmse = ("Held-out", test_rmse) if len(self.data.test) else ("Training", train_rmse)
        start = f"Epoch {step}:" if step else "Biases start at 0 and factors at random:"
        caption = (
            f"{start} {prediction.pair_name} is predicted as {' + '.join(prediction.terms)} = "
            f"{prediction.formula}. {prediction.remark} {split} RMSE is {format_number(rmse)}; "
            f"biases alone get {format_number(result.bias_rmse)}, and the global mean "
            f"{format_number(result.mean_rmse)}."
        )
        scene_panels = [
            panels.build_rating_matrix(prediction),
            panels.build_error_plot(result, step),
            panels.build_term_table(prediction),
            panels.build_recommendations(prediction),
            panels.build_implicit_chart(prediction),
            panels.build_cold_start_table(prediction),
        ]
        return Scene(caption, metrics, scene_panels)

    def build_question(self, step: int) -> Question | None:
        return ask_about_epoch(self._predict_rating(step + 1), step + 1)

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        prediction = self._predict_rating(step)
        terms = [
            f"{name} ({TERMS[name]}) = {format_number(x)}" for name, x in prediction.terms.items()
        ]
        return [
            *terms,
            f"{prediction.pair_name}: {prediction.formula}",
            prediction.remark,
        ]

    @property
    def sample(self) -> Sample | None:
        """A user or an item that a new row leaves out is a new one."""
        sample = super().sample
        return sample and replace(
            sample, x=np.nan_to_num(sample.raw, nan=UNKNOWN_CODE), is_imputed=False
        )

    def predict(self, step: int, X: Floats) -> Predictions:
        return Predictions(self.result.epochs[step].model.predict(X.astype(np.intp)))

    def predict_raw(self, step: int, raw: Floats) -> Predictions:
        return self.predict(step, np.nan_to_num(raw, nan=UNKNOWN_CODE))

    def get_textbook_step(self, step: int) -> TextbookStep:
        values = {
            "learning_rate": format_compact(self.lr_all),
            "penalty": format_compact(self.reg_all),
        }
        prediction = self._predict_rating(step)
        mean, user_bias, item_bias, interaction, *_ = prediction.terms.values()
        baseline = mean + user_bias + item_bias
        pair = f"{prediction.user_name} and {prediction.item_name}"
        values["baseline"] = f"{format_compact(baseline)}, for {pair}"
        for rating in prediction.known_ratings.values():
            values["rating"] = format_compact(rating)
            values["error"] = format_compact(rating - baseline - interaction)
        return TextbookStep("factorization-step", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        model_class = type(self.result.epochs[0].model)
        return (
            [
                SVD.compute_prediction_terms,
                model_class._fit_block,
                SVD._update_factors,
                SVD._apply_gradient,
            ]
            if step
            else [model_class._initialize_factors]
        )
