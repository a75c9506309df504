"""The overfitting lab. The model grows more complex a step at a time, then folds choose one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms import complexity
from mlscope.algorithms.arrays import Floats
from mlscope.content.errors import UserError
from mlscope.content.tables.catalog import BUILT_IN, CatalogEntry
from mlscope.labs.common.decision_boundary import DecisionBoundaryLab, DecisionBoundaryPlot
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.folds import make_cv_setting, split_folds
from mlscope.labs.common.scores import compute_split_scores
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import Scene, StyledText
from mlscope.labs.core.progress import track_progress
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample
from mlscope.labs.core.script import Script
from mlscope.labs.core.settings import BoolSetting, ChoiceSetting, IntSetting
from mlscope.labs.overfitting import captions, panels
from mlscope.labs.overfitting.experiments import decompose_errors, run_trial, validate_fold
from mlscope.labs.overfitting.families import make_family
from mlscope.labs.overfitting.questions import ask_about_step
from mlscope.labs.overfitting.result import OverfittingResult

CURVE_ROW_COUNT = 50  # Few enough for a polynomial to fit the noise.


class OverfittingLab(DecisionBoundaryLab):
    """A model grows more complex until it learns the noise, and cross-validation picks a size."""

    title = "Overfitting"
    concept = "overfitting"
    headline = ("train_error", "test_error")
    max_rows = 3_000
    max_encoded_features = 200
    result: OverfittingResult

    method = ChoiceSetting(
        lambda lab: "tree" if lab.data.classes or len(lab.data.feature_names) > 3 else "polynomial",
        "What grows: a polynomial's degree, a tree's depth, k-NN's 1/k, or a spline's knots",
        ("polynomial", "tree", "knn", "spline"),
    )
    cv = make_cv_setting()
    leak = BoolSetting(
        False,
        "Make the mistake of training on the test rows too",
        when=lambda lab: len(lab.data.test) > 0,
    )
    resamples = IntSetting(
        20,
        "How many training sets measure bias and variance",
        2,
        100,
        (2, 4, 10, 20, 50, 100),
        is_advanced=True,
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "curve", ()

    @cached_property
    def entry(self) -> CatalogEntry | None:
        entry = super().entry
        return replace(entry, row_count=CURVE_ROW_COUNT) if entry is BUILT_IN["curve"] else entry

    def run(self) -> OverfittingResult:
        data, folds = self.data, split_folds(self.data, self.cv, self.seed)
        min_row_count = min(len(fold.train) for fold in folds)
        family = make_family(self.method, min_row_count, len(data.feature_names))
        fit_indices = np.arange(len(data.y)) if self.leak else data.train
        fold_trials, fold_errors = [], []
        for fold in track_progress(folds, self.cv, "Cross-validating"):
            if self.cv == len(data.train):  # A copy, so that its encoded rows are not kept.
                fold_errors.append(validate_fold(family, replace(fold)))
                continue
            boundary = DecisionBoundaryPlot(fold, self.boundary.columns, self.make_rng(3))
            fold_trials.append(run_trial(family, boundary, fold.train))
            fold_errors.append(fold_trials[-1].test_errors)
        is_curve = self.source_name.lower() == "curve" and data.target == "y" and not data.classes
        is_truth_known = is_curve and data.feature_names == ["x"]
        noise = self.noise if is_truth_known else None
        result = OverfittingResult(
            data,
            family,
            fit_indices,
            run_trial(family, self.boundary, fit_indices),
            fold_trials,
            np.array(fold_errors),
            decompose_errors(family, self.boundary, self.resamples, noise, self.make_rng(4)),
        )
        self.data_notices += captions.iter_notices(result)
        return result

    def build_scene(self, step: int) -> Scene:
        result, level = self.result, self.result.get_level(step)
        trial, parts = result.trial, result.decomposition
        scores = compute_split_scores(self.data, trial.predictions[level])
        metrics = self.data.build_score_metrics(*scores) | {
            result.family.hyperparameter: result.family.values[level],
            "train_error": trial.train_errors[level],
            "test_error": trial.test_errors[level],
            "validation_error": result.compute_validation_errors(step)[level],
            "bias_squared": parts.bias_squared[level],
            "variance": parts.variance[level],
            "noise_variance": parts.noise_variance,
            "expected_error": parts.expected_errors[level],
            "fold": result.get_fold_number(step),
        }
        scene_panels = [
            panels.build_fit_plot(result, step, self.sample),
            panels.build_error_plot(result, step),
            panels.build_resample_plot(result, level),
            panels.build_decomposition_plot(result, step),
            panels.build_fold_table(result, step),
            panels.build_split_tiles(result, step),
        ]
        return Scene(captions.build_caption(result, step), metrics, scene_panels)

    def build_question(self, step: int) -> Question | None:
        return ask_about_step(self.result, step + 1)

    def predict(self, step: int, X: Floats) -> Predictions:
        result, indices = self.result, self.result.fit_indices
        by_level = result.family.predict(self.data.X[indices], self.data.y[indices], X)
        return Predictions(by_level[result.get_level(step)])

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        result, level = self.result, self.result.get_level(step)
        if sample.index is None:
            prediction, details = self.predict(step, sample.x[None]).values[0], []
        else:
            prediction = result.trial.predictions[level, sample.index]
            details = captions.explain_row(result, level, sample.index)
        model = result.family.format_level(level, capitalize=True)
        outcome = self.data.format_target(prediction).text
        return [
            f"{model}, fitted to {len(result.fit_indices):,} rows, predicts {outcome}.",
            *details,
        ]

    def get_model_settings(self, step: int) -> dict[str, str]:
        value = self.result.family.values[self.result.get_level(step)]
        if self.result.has_leak:
            raise UserError("The evaluation lab never trains on test rows. Turn leak off first.")
        if self.method == "knn":
            return {"model": "knn", "n_neighbors": str(value)}
        if self.method == "tree" and value:
            return {"model": "tree", "max_depth": str(value)}
        if self.method == "polynomial" and value == 1 and not self.data.classes:
            return {"model": "linear", "penalty": "none"}
        return super().get_model_settings(step)

    def get_textbook_step(self, step: int) -> TextbookStep:
        result, level = self.result, self.result.get_level(step)
        value = str(result.family.values[level])
        if step >= result.level_count:
            errors = format_vector(result.fold_errors[: result.count_finished_folds(step), level])
            return TextbookStep("cross-validation", {"n_folds": str(self.cv), "errors": errors})
        if self.method == "polynomial":
            return TextbookStep("polynomial-fit", {"degree": value})
        if self.method == "knn":
            return TextbookStep("knn-predict", {"k": value})
        shape = f"shape ({self.resamples}, {len(self.data.y)})"
        return TextbookStep("bias-variance", {"predictions": shape})

    def get_source_objects(self, step: int) -> Sequence[Any]:
        return [self.result.family.fit_and_predict, complexity.decompose_error]

    def build_script(self, step: int) -> Script:
        if self.result.has_leak:
            raise UserError("A script would copy the leak. Turn leak off first.")
        return self.result.family.build_script(self.data, self.result.get_level(step), step)
