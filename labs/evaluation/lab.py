"""The evaluation lab. Each step is one diagnostic of any model."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mlscope.algorithms import metrics
from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.calibration import calibration_curve
from mlscope.algorithms.inspection import partial_dependence, permutation_importance
from mlscope.labs.common.model_choice_lab import ModelChoiceLab, build_model_script, fit_model
from mlscope.labs.common.scores import compute_score
from mlscope.labs.core.formatting import format_number, truncate_text
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import Panel, Scene, make_placeholder
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions
from mlscope.labs.core.script import Script
from mlscope.labs.core.settings import ChoiceSetting
from mlscope.labs.evaluation import captions, panels, questions
from mlscope.labs.evaluation.result import EvaluationResult

MAX_SCORED_TRAINING_ROWS = 20_000
IMPORTANCE_STEP, DEPENDENCE_STEP = 3, 4


class Diagnostic(NamedTuple):
    title: str
    build_panel: Callable[..., Panel]
    describe: Callable[..., str]
    ask: Callable[[EvaluationResult], Question | None] | None
    source: Any
    exercise_id: str = ""


SHARED_DIAGNOSTICS = (
    Diagnostic(
        "Importance",
        panels.build_importance_chart,
        captions.describe_importance,
        questions.ask_for_importance,
        permutation_importance,
        "permutation-importance",
    ),
    Diagnostic(
        "Partial dependence",
        panels.build_dependence_plot,
        captions.describe_dependence,
        questions.ask_about_dependence,
        partial_dependence,
    ),
    Diagnostic(
        "Worst rows",
        panels.build_worst_rows,
        captions.describe_worst_row,
        questions.ask_about_worst_row,
        EvaluationResult,
    ),
)
DIAGNOSTICS = {
    "classification": (
        Diagnostic(
            "Confusion matrix",
            panels.build_matrix,
            captions.describe_matrix,
            None,
            metrics.confusion_matrix,
            "confusion-matrix",
        ),
        Diagnostic(
            "Class scores",
            panels.build_class_scores,
            captions.describe_class_scores,
            questions.ask_for_recall,
            metrics.recall_score,
            "macro-f1",
        ),
        Diagnostic(
            "Calibration",
            panels.build_calibration_plot,
            captions.describe_calibration,
            questions.ask_about_calibration,
            calibration_curve,
            "calibration-error",
        ),
        *SHARED_DIAGNOSTICS,
    ),
    "regression": (
        Diagnostic(
            "Predictions",
            panels.build_predictions,
            captions.describe_predictions,
            None,
            metrics.mean_absolute_error,
            "mean-absolute-error",
        ),
        Diagnostic(
            "Residuals",
            panels.build_residual_plot,
            captions.describe_residuals,
            questions.ask_about_residuals,
            EvaluationResult,
        ),
        Diagnostic(
            "Q-Q",
            panels.build_quantile_plot,
            captions.describe_quantiles,
            questions.ask_about_quantiles,
            EvaluationResult,
        ),
        *SHARED_DIAGNOSTICS,
    ),
}


class EvaluationLab(ModelChoiceLab):
    """Any model is examined, one diagnostic a step: its errors, and what it relies on."""

    title = "Evaluation"
    concept = "multiclass-metrics"
    max_classes = 30
    result: EvaluationResult

    feature = ChoiceSetting(
        "auto",
        "The column of the partial dependence plot; auto takes the most important",
        lambda lab: ["auto", *(variable.name for variable in lab.data.variables)],
        view=True,
        is_advanced=True,
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        if self.address.values.get("model") == "linear":
            return "houses", ()
        return "penguins", ("bill_depth", "flipper", "mass")

    def run(self) -> EvaluationResult:
        data, model = self.data, fit_model(self.spec, self.data)
        indices = data.scored_indices
        predictions = Predictions.from_model(model, data.X[indices])
        train = np.sort(self.make_rng(4).permutation(data.train)[:MAX_SCORED_TRAINING_ROWS])
        train_score = compute_score(data, train, model.predict(data.X[train]))
        return EvaluationResult(
            data,
            model,
            indices,
            predictions.values,
            predictions.probabilities,
            train_score,
            self.seed,
        )

    def build_scene(self, step: int) -> Scene:
        """A diagnostic fills its panel from its own step on, and leads at that step."""
        result, diagnostics = self.result, DIAGNOSTICS[self.task]
        scene_panels = [
            each.build_panel(result, each.title, *self._get_arguments(index))
            if index <= step
            else make_placeholder(each.title, index)
            for index, each in enumerate(diagnostics)
        ]
        caption = diagnostics[step].describe(result, *self._get_arguments(step))
        return Scene(caption, self._build_metrics(step), scene_panels, scene_panels[step].id)

    def _get_arguments(self, step: int) -> tuple[int, ...]:
        if step != DEPENDENCE_STEP:
            return ()
        names = [variable.name for variable in self.data.variables]
        return (self.result.top_column if self.feature == "auto" else names.index(self.feature),)

    def _build_metrics(self, step: int) -> dict[str, float]:
        result = self.result
        values = self.data.build_score_metrics(
            result.train_score, result.score if len(self.data.test) else math.nan
        )
        if self.data.classes:
            for average in ("macro", "weighted"):
                names = (f"{average}_{name}" for name in ("precision", "recall", "f1"))
                values |= dict(zip(names, result.score_classes(average).tolist(), strict=True))
            values["auc"] = result.auc
            values["calibration_error"] = (
                result.calibration.error if result.calibration else math.nan
            )
        else:
            values["mae"] = metrics.mean_absolute_error(result.y, result.predicted)
            values["rmse"] = metrics.root_mean_squared_error(result.y, result.predicted)
        is_inspected = step >= IMPORTANCE_STEP
        return values | {
            "top_importance": result.importances[result.top_column] if is_inspected else math.nan
        }

    def build_question(self, step: int) -> Question | None:
        ask = DIAGNOSTICS[self.task][step + 1].ask
        return ask(self.result) if ask else None

    def predict(self, step: int, X: Floats) -> Predictions:
        return Predictions.from_model(self.result.model, X)

    def get_textbook_step(self, step: int) -> TextbookStep | None:
        result, values = self.result, {}
        if self.data.classes and step < 2:
            values = {"matrix": truncate_text(str(result.matrix.tolist()), 70)}
        elif step == IMPORTANCE_STEP:
            values = {"importances": f"[{', '.join(map(format_number, result.importances[:6]))}]"}
        exercise_id = DIAGNOSTICS[self.task][step].exercise_id
        return TextbookStep(exercise_id, values) if exercise_id else None

    def get_source_objects(self, step: int) -> Sequence[Any]:
        return [DIAGNOSTICS[self.task][step].source]

    def build_script(self, step: int) -> Script:
        return build_model_script(self.spec, self.data, step)
