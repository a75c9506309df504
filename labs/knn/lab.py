"""The k-nearest neighbors lab. Step k lets k neighbors vote."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.metrics.pairwise import compute_minkowski_distance
from mlscope.algorithms.neighbors import KNeighborsClassifier, KNeighborsRegressor
from mlscope.labs.common.decision_boundary import DecisionBoundaryLab
from mlscope.labs.common.deferred import Deferred
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.models import format_model_settings
from mlscope.labs.common.scaling import fit_scaler, make_scaling_setting
from mlscope.labs.common.scores import compute_baseline, compute_error, compute_split_scores
from mlscope.labs.core.formatting import format_exact
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import Scene, StyledText
from mlscope.labs.core.progress import track_progress
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample, make_new_sample
from mlscope.labs.core.script import Script, format_call, format_fit_and_score, format_scaled_model
from mlscope.labs.core.settings import (
    ChoiceSetting,
    FloatSetting,
    IntSetting,
    make_linear_range,
    make_log_range,
)
from mlscope.labs.knn import captions, panels
from mlscope.labs.knn.dimensions import run_dimension_trials
from mlscope.labs.knn.questions import ask_about_vote
from mlscope.labs.knn.result import KnnResult, Vote, compute_vote, scale_rows

BLOCK_SIZE = 512


class KnnLab(DecisionBoundaryLab):
    """A query point takes the vote of its k nearest rows, with one more neighbor a step."""

    title = "k-nearest neighbors"
    concept = "k-nearest-neighbors"
    max_rows = 5_000
    max_encoded_features = 100
    result: KnnResult

    query_x = FloatSetting(
        lambda lab: lab.get_median(0),
        "The query point's x; the query setting gives every feature",
        -1e50,
        1e50,
        lambda lab: lab.list_query_positions(0),
        when=lambda lab: lab.sample is None,
        view=True,
    )
    query_y = FloatSetting(
        lambda lab: lab.get_median(-1),
        "The query point's y; the query setting gives every feature",
        -1e50,
        1e50,
        lambda lab: lab.list_query_positions(-1),
        when=lambda lab: lab.sample is None and len(lab.boundary.columns) == 2,
        view=True,
    )
    p = FloatSetting(
        2.0,
        "The Minkowski power: 1 is Manhattan, 2 Euclidean, and inf the largest difference",
        0.25,
        math.inf,
        (0.5, 1, 1.5, 2, 3, 5, 10, math.inf),
    )
    scaling = make_scaling_setting()
    weights = ChoiceSetting(
        "uniform", "Each neighbor gets one vote, or 1 / its distance", ("uniform", "distance")
    )
    n_neighbors = IntSetting(
        lambda lab: min(25, len(lab.data.train)),
        "The largest k, which is the last step",
        1,
        lambda lab: min(500, len(lab.data.train)),
        (1, 3, 5, 10, 15, 25, 50, 100, 150, 200, 300, 500),
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "moons", ()

    def get_median(self, axis_index: int) -> float:
        return float(f"{self.data.encoder.typical[self.boundary.columns[axis_index]]:.4g}")

    def list_query_positions(self, axis_index: int) -> Sequence[float]:
        axis = self.boundary.axes[axis_index]
        if axis.levels:
            return range(len(axis.levels))
        span = axis.high - axis.low
        return make_linear_range(axis.low, axis.high, make_log_range(span / 60, span)[0])

    def run(self) -> KnnResult:
        data, scaler = self.data, fit_scaler(self.data, self.scaling)
        model_class = KNeighborsClassifier if data.classes else KNeighborsRegressor
        model = model_class(self.n_neighbors, weights=self.weights, p=self.p)
        model.fit(scale_rows(scaler, data.X_train, self.p), data.y_train)

        Z = scale_rows(scaler, np.vstack([data.X, self.boundary.X]), self.p)
        starts = range(0, len(Z), BLOCK_SIZE)
        blocks = [
            list(model.staged_predict(Z[start : start + BLOCK_SIZE]))
            for start in track_progress(starts, len(starts), "Voting")
        ]
        baseline = compute_baseline(data)
        by_k = np.vstack([np.full(len(Z), baseline), np.hstack(blocks)])
        predictions, regions = np.hsplit(by_k, [len(data.X)])
        scores = np.transpose([compute_split_scores(data, each) for each in predictions])
        errors = np.array(
            [
                [compute_error(data, indices, each[indices]) for each in predictions]
                for indices in (data.train, data.test)
            ]
        )
        errors = errors if data.classes else np.sqrt(errors)
        trials = Deferred(lambda: run_dimension_trials(data, self.make_rng(4)))
        return KnnResult(
            data,
            self.boundary,
            scaler,
            model,
            baseline,
            predictions,
            regions,
            scores,
            errors,
            trials,
        )

    def build_scene(self, step: int) -> Scene:
        result, vote = self.result, self._compute_vote(step)
        metrics = self.data.build_score_metrics(*result.scores[:, step]) | {
            "k": step,
            "best_k": result.find_best_k(step) or math.nan,
            "prediction": vote.prediction,
            "radius": vote.radius,
            "corner": float(compute_minkowski_distance([0, 0], [1, 1], self.p)),
        }
        trials = result.dimensions
        deferred = {
            "distance_ratio": lambda: trials.value.distance_ratios[0],
            "noisy_distance_ratio": lambda: trials.value.distance_ratios[-1],
            "noisy_test_score": lambda: trials.value.test_scores[-1],
        }
        if self.data.classes:
            metrics["vote_share"] = (
                vote.class_weights.max() / vote.class_weights.sum() if step else math.nan
            )
        scene_panels = [
            panels.build_neighbor_plot(vote),
            panels.build_prediction_plot(vote),
            panels.build_error_plot(result, step),
            panels.build_rank_table(vote),
            panels.build_vote_chart(vote),
            panels.build_distance_working(vote),
            panels.build_unit_ball(self.p),
            trials.build_panel("Dimensions", partial(panels.build_dimension_table, self.data)),
        ]
        return Scene(captions.build_caption(vote), metrics, scene_panels, deferred_metrics=deferred)

    def build_question(self, step: int) -> Question | None:
        vote = self._compute_vote(step)
        return ask_about_vote(vote, replace(vote, k=step + 1))

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        vote = compute_vote(self.result, sample, step)
        return [captions.describe_prediction(vote), *panels.list_neighbors(vote)]

    def predict(self, step: int, X: Floats) -> Predictions:
        result, data = self.result, self.data
        if not step:
            return Predictions(np.full(len(X), result.baseline))
        Z_train, Z = (scale_rows(result.scaler, rows, self.p) for rows in (data.X_train, X))
        model = result.model.clone(n_neighbors=step).fit(Z_train, data.y_train)
        return Predictions.from_model(model, Z)

    def get_model_settings(self, step: int) -> dict[str, str]:
        settings = {"n_neighbors": step or self.last_step, "weights": self.weights, "p": self.p}
        return format_model_settings("knn", settings | {"scaling": self.scaling})

    def get_textbook_step(self, step: int) -> TextbookStep:
        vote, data = self._compute_vote(step), self.data
        query = scale_rows(self.result.scaler, vote.sample.x[None], self.p)[0]
        values = {"X": f"shape {data.X_train.shape}", "query": format_vector(query)}
        if self.p != 2 or self.result.is_weighted or not data.classes:
            return TextbookStep("minkowski-distance", values | {"p": format_exact(self.p)})
        neighbors = data.train.searchsorted(vote.neighbors[:step])
        values["distances"] = f"{format_vector(vote.distances)} once sorted"
        values["k"] = str(step)
        values["neighbors"] = (
            f"{format_vector(neighbors.tolist())}, with labels {format_vector(vote.targets, 9)}"
        )
        return TextbookStep("knn-predict", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        model_class = type(self.result.model)
        return [
            compute_minkowski_distance,
            model_class.kneighbors,
            model_class.compute_vote_weights,
            model_class.staged_predict,
        ]

    def build_script(self, step: int) -> Script:
        name, k = type(self.result.model).__name__, step or self.last_step
        distance = {"metric": "chebyshev"} if math.isinf(self.p) else {"p": self.p}
        model = format_call(name, n_neighbors=k, weights=self.weights, **distance)
        imports, model = format_scaled_model(model, self.scaling, "neighbors")
        reason = "the two choose differently among rows that are equally far"
        return Script(self.data, imports, format_fit_and_score(model, self.data), k, 0.05, reason)

    def _compute_vote(self, k: int) -> Vote:
        return compute_vote(self.result, self.sample or self._get_movable_query(), k)

    def _get_movable_query(self) -> Sample:
        """Return the point at `query_x` and `query_y`, with the other features typical."""
        raw = self.data.encoder.typical.copy()
        for column, value in zip(self.boundary.columns, (self.query_x, self.query_y), strict=False):
            levels = self.data.variables[column].levels
            raw[column] = np.clip(round(value), 0, len(levels) - 1.0) if levels else value
        return make_new_sample(self.data, raw, "query")
