"""The threshold lab. Each step is one position of the slider that turns scores into predictions."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.activations import sigmoid
from mlscope.algorithms.arrays import Bools, Floats, Ints
from mlscope.algorithms.metrics import ConfusionCounts, count_outcomes
from mlscope.content.errors import UserError
from mlscope.labs.common.equations import list_products
from mlscope.labs.common.model_choice_lab import ModelChoiceLab, fit_model
from mlscope.labs.common.scores import compute_score
from mlscope.labs.core import preparation
from mlscope.labs.core.address import Address
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import (
    format_class_name,
    format_count,
    format_equation,
    format_exact,
    format_number,
    format_percent,
)
from mlscope.labs.core.lab import DataNotice, TextbookStep
from mlscope.labs.core.panels import Scene, StyledText
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample
from mlscope.labs.core.script import Script
from mlscope.labs.core.settings import (
    ChoiceSetting,
    FloatSetting,
    OptionalFloatSetting,
    OptionalIntSetting,
    SettingControl,
    format_setting,
    make_log_range,
)
from mlscope.labs.threshold import captions, panels
from mlscope.labs.threshold.formulas import FORMULAS
from mlscope.labs.threshold.questions import ask_about_formula, ask_about_threshold
from mlscope.labs.threshold.result import LAST_STEP, CountsResult, SweepResult, rebalance_rows
from mlscope.labs.threshold.script import build_threshold_script

COUNTS = ("tp", "fp", "fn", "tn")
BALANCES = (*make_log_range(0.002, 0.2), 0.3, 0.4, 0.5, 0.7, 0.9)
COST_SLIDER_VALUES = (0, *make_log_range(0.1, 1000))


def make_count_setting(cell: str) -> OptionalIntSetting:
    description = f"Type the {cell} of a matrix of your own, in place of a table"
    return OptionalIntSetting(
        None, description, 0, 10**9, (*range(101), *make_log_range(200, 10**6)), is_advanced=True
    )


class ThresholdLab(ModelChoiceLab):
    """A threshold slides over a classifier's scores, and every metric follows it."""

    title = "Threshold"
    concept = "confusion-matrix"
    headline = ("precision", "recall", "f1")
    tasks = ("classification",)
    result: Any  # A SweepResult, or with typed counts a CountsResult.

    threshold = FloatSetting(
        lambda lab: lab.step_threshold,
        "A row is predicted positive when its score is at least this",
        -1e100,
        1e100,
        lambda lab: lab.result.thresholds,
        view=True,
        resets_on_step=True,
    )
    balance = OptionalFloatSetting(
        None, "The share of positives, reached by leaving rows out", 0.001, 0.999, BALANCES
    )
    fn_cost = FloatSetting(1.0, "What one false negative costs", 0, 1e9, COST_SLIDER_VALUES)
    fp_cost = FloatSetting(1.0, "What one false positive costs", 0, 1e9, COST_SLIDER_VALUES)
    positive = ChoiceSetting(
        lambda lab: list(lab.class_values)[-1],
        "The class to find; all the others are negative",
        lambda lab: list(lab.class_values),
    )
    score = ChoiceSetting(
        lambda lab: lab.model,
        "The model's scores, or a column of scores to evaluate on all rows",
        lambda lab: [lab.model, *lab.numeric_names],
    )
    tp = make_count_setting("true positives")
    fp = make_count_setting("false positives")
    fn = make_count_setting("false negatives")
    tn = make_count_setting("true negatives")

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "screening", ()

    @property
    def uses_table(self) -> bool:
        return all(getattr(self, name) is None for name in COUNTS)

    @property
    def fits_model(self) -> bool:
        return self.uses_table and self.score == self.model

    def is_setting_active(self, name: str) -> bool:
        if not self.uses_table:
            return name in (*COUNTS, "fp_cost", "fn_cost")
        if name in ("rows", "noise"):  # They decide the table, which the other tests read.
            return super().is_setting_active(name)
        if name == "seed":
            return self.fits_model or self.balance is not None or self.is_setting_active("rows")
        needs_model = name in ModelChoiceLab.get_settings()
        return (self.fits_model or not needs_model) and super().is_setting_active(name)

    def build_controls(self) -> list[SettingControl]:
        """Until one is typed, a single count stands for the four."""
        controls = super().build_controls()
        if self.uses_table:
            return [control for control in controls if control.name not in COUNTS[1:]]
        return sorted(controls, key=lambda control: control.name not in COUNTS)

    @classmethod
    def validate_address(cls, address: Address) -> Address:
        """A typed threshold decides the step, so that ← and → go on from where it is."""
        address = super().validate_address(address)
        return address.replace_step(None) if "threshold" in address.values else address

    @property
    def default_step(self) -> int:
        if not self.uses_table:
            return 0
        is_requested = "threshold" in self.address.values
        return self.result.find_nearest_step(self.threshold) if is_requested else LAST_STEP // 2

    @property
    def step_threshold(self) -> float:
        """The threshold at the address's step."""
        step = self.default_step if self.address.step is None else self.address.step
        return self.result.thresholds[LAST_STEP if step == "last" else min(step, LAST_STEP)]

    def get_timeline_position(self, step: int) -> float:
        is_requested = self.uses_table and "threshold" in self.address.values
        return self.result.get_position(self.threshold) if is_requested else step

    def get_threshold(self, step: int) -> float:
        is_requested = "threshold" in self.address.values
        return self.threshold if is_requested else self.result.thresholds[step]

    @property
    def subject(self) -> str:
        if not self.uses_table:
            return "your four counts"
        return f"{super().subject} = {self.positive}"

    @property
    def numeric_names(self) -> list[str]:
        others = [column for column in self.table.columns if column is not self.target]
        return [column.name for column in others if column.kind == "number"]

    @cached_property
    def class_values(self) -> dict[str, float]:
        """Each class's name and value. A column of 0s alone is still one of 0s and 1s."""
        target = self.target
        values = preparation.get_distinct_values(target.values[np.isfinite(target.values)]).tolist()
        if len(values) > self.max_classes:
            raise UserError(
                f"{target.name} has {len(values):,} different values, and this lab evaluates "
                f"classes, at most {self.max_classes} of them. Choose another target."
            )
        if not target.levels and set(values) <= {0, 1}:
            values = [0, 1]
        return {target.format_value(value): value for value in values}

    @cached_property
    def classes(self) -> tuple[str, str]:
        """The negative class's name and the positive one's, short enough for a caption."""
        if not self.uses_table:
            return "negative", "positive"
        others = [name for name in self.class_values if name != self.positive]
        positive = format_class_name(self.positive)
        return format_class_name(others[0]) if len(others) == 1 else f"not {positive}", positive

    def _find_positives(self, rows: Ints) -> Bools:
        return self.target.values[rows] == self.class_values[self.positive]

    def _rebalance_splits(self, is_positive: Bools, *parts: Ints) -> list[Ints]:
        """Downsample each part of the rows to the requested share of positives."""
        if self.balance is None:
            return list(parts)
        kept = [
            part[rebalance_rows(is_positive[part], self.balance, self.make_rng(4))]
            for part in parts
        ]
        summary = f"{format_count(sum(map(len, parts)) - sum(map(len, kept)), 'row')} left out"
        share = format_percent(self.balance)
        reason = f"at random, to bring the positives as near {share} as whole rows can"
        self.data_notices.append(DataNotice(summary, f"{summary} {reason}."))
        return kept

    @cached_property
    def data(self) -> Dataset:
        """The rows with two classes, the positive one second, in the requested balance."""
        data = super().data
        is_positive = self._find_positives(data.row_indices)
        train, test = self._rebalance_splits(is_positive, data.train, data.test)
        if len(set(is_positive[train].tolist())) < 2:
            raise UserError(
                f"The training rows need both {self.classes[1]!r} and other rows. "
                "Lower holdout, or choose another positive class."
            )
        kept, order = np.concatenate([train, test]), np.arange(len(train) + len(test))
        return replace(
            data,
            classes=self.classes,
            raw=data.raw[kept],
            y=is_positive[kept].astype(np.intp),
            row_indices=data.row_indices[kept],
            weights=None if self.balance else data.get_weights(kept),
            train=order[: len(train)],
            test=order[len(train) :],
        )

    @property
    def notices(self) -> list[DataNotice]:
        if self.fits_model:
            return super().notices
        # With no model, there is no split to describe.
        inactive = self.describe_inactive_settings()
        if not self.uses_table:
            missing = ", ".join(name for name in COUNTS if getattr(self, name) is None)
            detail = f"Not given, and so taken as 0: {missing}."
            return [*inactive, DataNotice(f"{missing} taken as 0", detail)] if missing else inactive
        summary = f"evaluates {format_count(len(self.result.scores), 'row')}"
        detail = f"No model is fitted. A higher {self.score} is taken to mean {self.positive}."
        changes = preparation.describe_table_changes(self.table)
        return [*inactive, *self.data_notices, DataNotice(summary, detail), *changes]

    @property
    def error_costs(self) -> tuple[float, float]:
        return self.fp_cost, self.fn_cost

    def run(self) -> SweepResult | CountsResult:
        if not self.uses_table:
            counts = ConfusionCounts(self.tp or 0, self.fp or 0, self.fn or 0, self.tn or 0)
            return CountsResult(counts, self.error_costs)
        if not self.fits_model:
            return self._sweep_column()
        data, model = self.data, fit_model(self.spec, self.data)
        scores = compute_positive_scores(model, data.X)
        indices, noun = (
            (data.test, "held-out row") if len(data.test) else (data.train, "training row")
        )
        is_positive, train_scores = data.y[indices] == 1, scores[data.train]
        return SweepResult(
            is_positive, scores[indices], noun, self.classes, self.error_costs, model, train_scores
        )

    def _sweep_column(self) -> SweepResult:
        scores = self.table.get_column(self.score).values
        rows = np.flatnonzero(np.isfinite(scores) & np.isfinite(self.target.values))
        if not len(rows):
            raise UserError(f"No row has both a class and a finite {self.score}. Choose another.")
        if dropped_count := self.table.row_count - len(rows):
            reason = "the class or the score is not known"
            self.data_notices.append(preparation.describe_dropped_rows(dropped_count, reason))
        preparation.check_magnitude(self.score, scores[rows])
        is_positive = self._find_positives(rows)
        (kept,) = self._rebalance_splits(is_positive, np.arange(len(rows)))
        return SweepResult(
            is_positive[kept], scores[rows[kept]], "row", self.classes, self.error_costs
        )

    def build_scene(self, step: int) -> Scene:
        result = self.result
        if not self.uses_table:
            summary = captions.summarize_counts(result.counts)
            opening = f"{summary} Step on to work each metric in turn."
            caption = FORMULAS[step - 1].describe(result.counts) if step else opening
            metrics = {"threshold": math.nan, **self._build_metrics(result.counts), "auc": math.nan}
            return Scene(caption, metrics, panels.build_count_panels(result, step))
        threshold = self.get_threshold(step)
        counts = result.get_counts(threshold)
        metrics = {"threshold": threshold} | self._build_metrics(counts)
        metrics |= {"auc": result.auc, "average_precision": result.average_precision}
        metrics["best_threshold"], metrics["best_cost"] = result.optimum
        if self.fits_model:
            data = self.data
            train = compute_score(data, data.train, 1 * (result.train_scores >= threshold))
            test = compute_score(
                data, data.test, 1 * (result.scores >= threshold)[: len(data.test)]
            )
            metrics |= data.build_score_metrics(train, test)
        caption = captions.build_caption(result, threshold)
        return Scene(caption, metrics, panels.build_sweep_panels(result, threshold))

    def _build_metrics(self, counts: ConfusionCounts) -> dict[str, float]:
        scores = {formula.name: formula.compute_value(counts) for formula in FORMULAS}
        return _get_cells(counts) | scores | {"cost": counts.compute_cost(*self.error_costs)}

    def build_question(self, step: int) -> Question | None:
        if not self.uses_table:
            return ask_about_formula(self.result.counts, step + 1)
        threshold = self.get_threshold(step)
        if threshold != self.result.thresholds[step]:  # The next step is not step + 1.
            return None
        return ask_about_threshold(self.result, threshold, step + 1)

    def predict(self, step: int, X: Floats) -> Predictions:
        if not self.fits_model:
            raise UserError(f"No model is fitted while score={self.score}, so nothing can predict.")
        is_positive = compute_positive_scores(self.result.model, X) >= self.get_threshold(step)
        probabilities = Predictions.from_model(self.result.model, X).probabilities
        return Predictions(is_positive.astype(np.intp), probabilities)

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        model, threshold = self.result.model, self.get_threshold(step)
        score = float(compute_positive_scores(model, sample.x[None])[0])
        lines = [f"score = {format_number(score)}"]
        if self.model == "logistic":
            x = model[0].transform(sample.x[None])[0] if self.scaling else sample.x
            logistic = model[-1] if self.scaling else model
            weights, intercept = logistic.coef_[0], logistic.intercept_[0]
            z = weights @ x + intercept
            working = format_equation(
                "sigmoid({})", lambda z: float(sigmoid(z)), format_number(score), z
            )
            lines = list_products(intercept, weights, x, self.data.feature_names)
            lines += [f"their sum = {format_number(z)}", f"score = {working}"]
        comparison = "at least" if score >= threshold else "below"
        verdict = f"That is {comparison} {format_setting(threshold)}, so it predicts"
        return [*lines, verdict, self.data.format_target(score >= threshold)]

    @property
    def explanation_note(self) -> str:
        return "values are standardized" if self.model == "logistic" and self.scaling else ""

    def get_textbook_step(self, step: int) -> TextbookStep:
        threshold = self.get_threshold(step) if self.uses_table else None
        counts = self.result.counts if threshold is None else self.result.get_counts(threshold)
        values = {name: f"{count:,}" for name, count in _get_cells(counts).items()}
        if threshold is not None:
            values["threshold"] = format_exact(threshold)
        return TextbookStep("confusion-counts", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        return [count_outcomes, ConfusionCounts] if self.uses_table else [ConfusionCounts]

    def build_script(self, step: int) -> Script:
        if not self.fits_model:
            raise UserError("No model is fitted here, so there is no script. Export JSON instead.")
        is_exact = self.model == "logistic" and self.penalty in ("l2", "none")
        return build_threshold_script(
            self.data, self.spec, self.get_threshold(step), step, is_exact
        )


def _get_cells(counts: ConfusionCounts) -> dict[str, float]:
    return {"tp": counts.tp, "fp": counts.fp, "fn": counts.fn, "tn": counts.tn}


def compute_positive_scores(model: Any, X: Floats) -> Floats:
    """Return P(positive) or, from a model without probabilities, its decision function."""
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)[:, 1]
    return model.decision_function(X)
