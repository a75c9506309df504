"""The SVM lab. The first steps make one solver update each, and later ones ever more."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.preprocessing.scaling import StandardScaler
from mlscope.algorithms.svm.classifier import SVC
from mlscope.algorithms.svm.kernels import Kernel
from mlscope.algorithms.svm.smo import SmoSolver, Update
from mlscope.content.errors import UserError
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.fitting import iter_fit_steps
from mlscope.labs.common.labeled_points import LabeledPointsLab
from mlscope.labs.common.models import MAX_SVM_UPDATES, MODELS, format_model_settings
from mlscope.labs.common.scaling import fit_scaler, make_scaling_setting
from mlscope.labs.common.scores import compute_split_scores
from mlscope.labs.core.formatting import format_compact
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import Scene, StyledText
from mlscope.labs.core.progress import track_progress
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample
from mlscope.labs.core.script import Script, format_call, format_fit_and_score, format_scaled_model
from mlscope.labs.core.settings import (
    ChoiceSetting,
    FloatSetting,
    IntSetting,
    OptionalFloatSetting,
    make_log_range,
)
from mlscope.labs.svm import captions, panels
from mlscope.labs.svm.questions import ask_about_state
from mlscope.labs.svm.result import SvmResult, get_state

STEP_GROWTH = 0.15
"""A step adds this share of the updates so far, and at least one."""
TYPED_POINTS_TOLERANCE = 1e-8
"""Homework has exact answers, which the default tolerance would miss in the third digit."""


class SvmLab(LabeledPointsLab):
    """The solver finds the widest margin, two rows at a time; a kernel lets the boundary curve."""

    title = "Support vector machine"
    concept = "support-vector-machine"
    headline = ("support_vector_count", "train_accuracy", "test_accuracy")
    default_rows_and_noise = (60, 0.5)
    max_rows = MODELS["svm"].max_rows
    max_classes = 20
    result: SvmResult

    C = FloatSetting(
        1.0,
        "The cost of each unit of slack: a higher C gives a narrower, harder margin",
        1e-4,
        1e6,
        make_log_range(0.001, 1000),
    )
    kernel = ChoiceSetting(
        "linear", "The similarity of two rows, which sets the shape", ("linear", "rbf", "poly")
    )
    gamma = OptionalFloatSetting(
        None,
        "The kernel's scale: higher is more local. none is 1 / (features × variance)",
        1e-9,
        1e4,
        make_log_range(0.01, 100),
        when=lambda lab: lab.kernel != "linear",
    )
    degree = IntSetting(
        3, "The power of the polynomial kernel", 1, 10, when=lambda lab: lab.kernel == "poly"
    )
    coef0 = FloatSetting(
        0.0,
        "The constant in the polynomial kernel; above 0 it adds the lower powers",
        0,
        100,
        (0, 0.5, 1, 2, 5),
        when=lambda lab: lab.kernel == "poly",
    )
    scaling = make_scaling_setting(lambda lab: lab.uses_table)

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "overlap", ()

    @cached_property
    def scaler(self) -> StandardScaler:
        return fit_scaler(self.data, self.scaling)

    @property
    def parameters(self) -> dict[str, Any]:
        names = [name for name in ("gamma", "degree", "coef0") if self.is_setting_active(name)]
        values = {name: value for name in names if (value := getattr(self, name)) is not None}
        tolerance = {} if self.uses_table else {"tol": TYPED_POINTS_TOLERANCE}
        return {"C": self.C, "kernel": self.kernel, **values, **tolerance}

    def run(self) -> SvmResult:
        data, Z = self.data, self.scaler.transform(self.data.X)
        model = SVC(**self.parameters, max_iter=MAX_SVM_UPDATES)
        steps = iter_fit_steps(model, Z[data.train], data.y_train)
        updates = list(track_progress(steps, 4 * len(Z), "Solving"))
        counts = _choose_update_counts(updates)
        objectives, by_pair = [0.0], {}
        for count in counts[1:]:
            by_pair[updates[count - 1].class_indices] = updates[count - 1].objective
            objectives.append(sum(by_pair.values()))
        Z_boundary = self.scaler.transform(self.boundary.X)
        return SvmResult(
            data, self.boundary, model, Z, Z_boundary, updates, counts, np.array(objectives)
        )

    def build_scene(self, step: int) -> Scene:
        state = get_state(self.result, step)
        scores = compute_split_scores(self.data, state.model.predict(self.result.Z))
        metrics = self.data.build_score_metrics(*scores) | {
            "support_vector_count": len(state.model.support_),
            "margin_width": state.margin_width,
            "hinge_loss": float(state.slacks.mean()),
            "cost": state.primal_objective,
            "updates": state.update_count,
        }
        scene_panels = [
            panels.build_margin_plot(state, self.sample),
            panels.build_hinge_plot(state),
            panels.build_support_table(state),
            panels.build_working(state, self.scaling),
            panels.build_score_plot(state),
            panels.build_kernel_plot(state),
            panels.build_objective_plot(state),
        ]
        return Scene(captions.build_caption(state), metrics, scene_panels)

    def build_question(self, step: int) -> Question | None:
        return ask_about_state(get_state(self.result, step + 1))

    def predict(self, step: int, X: Floats) -> Predictions:
        return Predictions.from_model(get_state(self.result, step).model, self.scaler.transform(X))

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        z = self.scaler.transform(sample.x[None])[0]
        return captions.explain_prediction(get_state(self.result, step), z)

    def get_model_settings(self, step: int) -> dict[str, str]:
        if self.parameters.get("coef0"):
            raise UserError("The evaluation lab's SVM has coef0=0, so set coef0 to 0 first.")
        return format_model_settings("svm", self.parameters | {"scaling": self.scaling})

    def get_textbook_step(self, step: int) -> TextbookStep:
        state = get_state(self.result, step)
        if self.kernel == "rbf":
            values = {
                "alphas": format_vector(state.alphas[state.alphas > 0]),
                "labels": format_vector(state.signs[state.alphas > 0].tolist()),
                "bias": format_compact(state.intercept),
                "gamma": format_compact(state.model.kernel_.gamma),
            }
            return TextbookStep("svm-decision", values)
        values = {
            "y_true": format_vector(state.signs.tolist()),
            "scores": format_vector(state.scores),
            "margins": format_vector(state.signs * state.scores),
        }
        return TextbookStep("hinge-loss", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        return [SmoSolver.update_pairs, SmoSolver.compute_intercept, Kernel.apply, SVC.steps]

    def build_script(self, step: int) -> Script:
        model = format_call("SVC", **self.parameters)
        imports, model = format_scaled_model(model, self.scaling, "svm")
        code = format_fit_and_score(model, self.data)
        reason = "both solvers stop near the optimum, and not at the same point"
        return Script(self.data, imports, code, self.last_step, 0.02, reason)


def _choose_update_counts(updates: list[Update]) -> list[int]:
    """Return the update count at each step. The last update of each pair of classes is a step."""
    counts = [0]
    while counts[-1] < len(updates):
        counts.append(min(counts[-1] + max(1, math.floor(STEP_GROWTH * counts[-1])), len(updates)))
    pair_ends = {update.class_indices: count for count, update in enumerate(updates, 1)}
    newton_counts = [
        count for count, update in enumerate(updates, 1) if len(update.sample_indices) > 2
    ]
    return sorted({*counts, *pair_ends.values(), *newton_counts})
