"""The workflow lab. Step k carries out the kth phase of CRISP-DM on the table."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.model_selection import split_holdout_indices
from mlscope.algorithms.preprocessing.scaling import StandardScaler
from mlscope.labs.common.deferred import Deferred
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.estimator_spec import EstimatorSpec
from mlscope.labs.common.folds import make_cv_setting
from mlscope.labs.common.model_choice_lab import build_model_script
from mlscope.labs.common.models import format_model_settings
from mlscope.labs.common.scaling import fit_scaler, make_scaling_setting
from mlscope.labs.core.formatting import format_count, format_number, truncate_text
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import CyclePanel, Scene, StyledText, TextPanel
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample
from mlscope.labs.core.script import Script
from mlscope.labs.core.settings import FloatSetting, make_linear_range
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.labs.workflow.data_phases import (
    Phase,
    build_business_phase,
    build_preparation_phase,
    build_target_chart,
    build_understanding_phase,
)
from mlscope.labs.workflow.leakage import find_leaking_columns
from mlscope.labs.workflow.model_phases import (
    build_deployment_phase,
    build_evaluation_phase,
    build_modeling_phase,
)
from mlscope.labs.workflow.questions import ask_about_phase
from mlscope.labs.workflow.result import (
    MAX_VALIDATION_ROWS,
    FinalModel,
    WorkflowResult,
    compute_associations,
    compute_baseline_score,
    prepare_comparison,
)

PHASES = {
    "Business understanding": "What would count as success?",
    "Data understanding": "What is in the table, good and bad?",
    "Data preparation": "How do its columns become features?",
    "Modeling": "Which model does best in the folds?",
    "Evaluation": "Does it meet the goal on new rows?",
    "Deployment": "What do we ship, and what do we watch?",
}
PHASE_BUILDERS = (
    build_business_phase,
    build_understanding_phase,
    build_preparation_phase,
    build_modeling_phase,
    build_evaluation_phase,
    build_deployment_phase,
)
PREPARATION, MODELING, EVALUATION = 3, 4, 5
FAILED_EVALUATION_EDGE = (4, 0)
BACKWARD_EDGES = ((1, 0), (3, 2), FAILED_EVALUATION_EDGE, (5, 0))


class WorkflowLab(SupervisedLab):
    """A table goes through the six phases of CRISP-DM, from a question to a tested model."""

    title = "Workflow"
    concept = "crisp-dm"
    headline = ("baseline", "test_accuracy", "test_r2")
    max_rows = 100_000
    max_encoded_features = 200
    max_classes = 50
    result: WorkflowResult

    goal = FloatSetting(
        lambda lab: math.ceil(100 * (compute_baseline_score(lab.data) + 1) / 2 - 1e-9) / 100,
        "The test score that would count as success; by default, halfway from the baseline to 1",
        0,
        1,
        make_linear_range(0, 1, 0.01),
        view=True,
    )
    scaling = make_scaling_setting()
    cv = make_cv_setting()

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "penguins", ()

    @property
    def winner_spec(self) -> EstimatorSpec:
        return self.result.comparison.candidates[self.result.comparison.winner]

    def run(self) -> WorkflowResult:
        data = self.data
        comparison = prepare_comparison(data, self.cv, self.scaling, self.seed)
        scaler = fit_scaler(data, scaling=True)
        Z = scaler.transform(data.X_train)
        # k-NN is slow to predict, so the training score of a large table comes from a sample.
        train = np.sort(self.make_rng(4).permutation(data.train)[: 5 * MAX_VALIDATION_ROWS])
        rows = data.row_indices[data.train]
        return WorkflowResult(
            data,
            [int((~np.isfinite(column.values[rows])).sum()) for column in self.columns],
            {
                column.name: (column.exclusion_reason or "not chosen").partition(" (")[0]
                for column in self.table.columns
                if column is not self.target and column not in self.columns
            },
            self.scaling,
            scaler,
            compute_associations(Z, data),
            Deferred(lambda: find_leaking_columns(data, Z)),
            comparison,
            FinalModel(data, comparison, train),
        )

    def build_scene(self, step: int) -> Scene:
        result = replace(self.result, goal=self.goal)
        phases = [build_phase(result) for build_phase in PHASE_BUILDERS[:step]]
        current = phases[-1] if phases else self._build_overview()
        cycle = CyclePanel(
            "Cycle",
            list(PHASES),
            [phase.result for phase in phases],
            BACKWARD_EDGES,
            step - 1 if step else None,
            FAILED_EVALUATION_EDGE if step >= EVALUATION and not result.is_ready else None,
            note="dotted: back to an earlier phase",
        )
        report: list[str | StyledText] = [
            f"{index} {p.finding}" for index, p in enumerate(phases, 1)
        ]
        report += [
            StyledText(f"{index} {name}", "muted")
            for index, name in enumerate(PHASES, 1)
            if index > step
        ]
        panels = [cycle, current.details, current.chart, TextPanel("Report", report, cycle.marked)]
        metrics = self._build_metrics(result, step)
        deferred = {"leaking_features": lambda: len(result.leaking_names)}
        return Scene(current.caption, metrics, panels, deferred_metrics=deferred)

    def _build_overview(self) -> Phase:
        data = self.data
        caption = (
            f"CRISP-DM takes a project through {len(PHASES)} phases, and often back again. Each "
            f"step carries out one phase on {format_count(len(data.y), 'row')} of "
            f"{truncate_text(self.table.name, 30)}, to predict {truncate_text(data.target)}."
        )
        if len(data.test):
            caption += f" First, {len(data.test):,} are held out for the final test."
        lines: list[str | StyledText] = []
        for index, (name, question) in enumerate(PHASES.items(), 1):
            lines += [StyledText(f"{index} {name}", "accent"), f"  {question}"]
        return Phase(
            caption,
            StyledText(""),
            "",
            TextPanel("Details", lines),
            build_target_chart(self.result),
        )

    def _build_metrics(self, result: WorkflowResult, step: int) -> dict[str, float]:
        """A score is undefined until the phase that measures it."""
        candidates = result.comparison.candidate_settings
        means = np.full(len(candidates), math.nan)
        if step >= MODELING:
            means = result.comparison.fold_scores[:-1].mean(axis=1)
        train = result.model.train_score if step >= MODELING else math.nan
        test = result.model.test_score if step >= EVALUATION else math.nan
        validation = result.comparison.best_score if step >= MODELING else math.nan
        metrics = self.data.build_score_metrics(train, test)
        metrics |= {"baseline": result.baseline, "validation": validation}
        for name, mean in zip(candidates, means, strict=True):
            metrics[f"validation_{name.replace('-', '').lower()}"] = mean
        return metrics | {"goal_met": int(result.is_ready) if step >= EVALUATION else math.nan}

    def build_question(self, step: int) -> Question | None:
        return ask_about_phase(replace(self.result, goal=self.goal), step + 1)

    def predict(self, step: int, X: Floats) -> Predictions:
        if step < MODELING:
            return Predictions(np.full(len(X), self.result.baseline_prediction))
        return Predictions.from_model(self.result.model.estimator, X)

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        result, data, x = self.result, self.data, sample.x[None]
        if step < EVALUATION and sample.index in data.test:
            return ["No model may see it until phase 5."]
        lines: list[str | StyledText] = [
            f"The baseline says {data.format_target(result.baseline_prediction).text}."
        ]
        if step >= MODELING:
            predictions = self.predict(step, x)
            answer = data.format_target(predictions.values[0]).text
            if predictions.probabilities is not None:
                answer += f", with probability {format_number(predictions.probabilities.max())}"
            lines.append(f"The {result.comparison.winner} model says {answer}.")
        if step >= PREPARATION:
            is_scaled = self.winner_spec.is_scaled if step >= MODELING else self.scaling
            values = (result.scaler.transform(x) if is_scaled else x)[0]
            lines.append(StyledText(f"Its features{', scaled' * is_scaled}", "accent"))
            for name, value in zip(data.feature_names, values, strict=True):
                lines.append(f"  {name}: {format_number(value)}")
        return lines

    def get_model_settings(self, step: int) -> dict[str, str]:
        return format_model_settings(
            *self.result.comparison.candidate_settings[self.result.comparison.winner]
        )

    def get_textbook_step(self, step: int) -> TextbookStep | None:
        X = self.data.X_train
        if step == PREPARATION:
            values = {
                "means": format_vector(X.mean(axis=0)),
                "deviations": format_vector(X.std(axis=0)),
            }
            return TextbookStep("standardize", values)
        if step == MODELING:
            return TextbookStep("cross-validation", {"n_folds": str(self.cv)})
        return None

    def get_source_objects(self, step: int) -> Sequence[Any]:
        if step < PREPARATION:
            return [split_holdout_indices]
        return [StandardScaler] if step == PREPARATION else [self.winner_spec.estimator_class]

    def build_script(self, step: int) -> Script:
        return build_model_script(self.winner_spec, self.data, self.last_step)
