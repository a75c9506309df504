"""Gradient boosting's rounds as text and plots: the residuals, and the tree that fits them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import sub
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Bools, Floats
from mlscope.algorithms.ensembles.base_boosting import BaseBoosting
from mlscope.algorithms.trees.tree import Tree
from mlscope.labs.boosting.presenter import RoundPresenter
from mlscope.labs.boosting.result import compute_outputs
from mlscope.labs.common.ensembles import (
    MAX_LISTED,
    keep_latest,
    list_class_totals,
    make_predictions,
)
from mlscope.labs.common.equations import format_change, format_vector
from mlscope.labs.common.tree_formatter import TreeFormatter
from mlscope.labs.core.formatting import (
    format_class_name,
    format_compact,
    format_count,
    format_equation,
    format_exact,
    format_mean,
    format_number,
)
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import Panel, StyledText, TablePanel
from mlscope.labs.core.plots import Axis, Heatmap, Line, PlotLayer, PlotPanel, Points, ReferenceLine
from mlscope.labs.core.questions import Question, make_number_question
from mlscope.labs.core.samples import Predictions, Sample

MAX_NARROW_VALUE = 10_000  # A small pane has room for only two columns of such numbers.


@dataclass(frozen=True)
class RoundTargets:
    """What a round's tree was asked to fit, for each tracked row."""

    targets: Floats
    predicted: Floats
    is_sampled: Bools

    @property
    def residuals(self) -> Floats:
        return self.targets - self.predicted


class GradientPresenter(RoundPresenter):
    @property
    def loss_name(self) -> str:
        return "log loss" if self.data.classes else "MSE"

    @property
    def raw_score_name(self) -> str:
        return {0: "prediction", 2: "log-odds"}.get(len(self.data.classes), "score")

    @cached_property
    def residual_scale(self) -> float:
        """The largest first residual or leaf value."""
        leaf_values = [abs(model.tree_.value).max() for model in self.model.estimators_[0]]
        return max(
            1 if self.data.classes else abs(self.get_round_targets(0).residuals).max(), *leaf_values
        )

    def get_output_column(self) -> int:
        """Return the output that a tree fits: of two classes, only the second has trees."""
        return 1 if len(self.data.classes) == 2 else self.class_index

    def get_round_targets(self, step: int) -> RoundTargets:
        """Return what the step's tree fitted; at step 0, what the first will."""
        y, column = self.data.y[self.result.tracked_indices], self.get_output_column()
        index = max(step - 1, 0)
        raw_scores = self.result.rounds[index].raw_scores
        predicted = compute_outputs(self.model, self.data, raw_scores)[:, column]
        is_sampled = np.ones(len(y), dtype=bool)
        if step and self.model.subsample < 1:
            is_sampled = self.model.draw_subsample(index)[
                self.data.train.searchsorted(self.result.tracked_indices)
            ]
        return RoundTargets(1.0 * (y == column) if self.data.classes else y, predicted, is_sampled)

    def get_learner(self, step: int) -> Any:
        return self.model.estimators_[step - 1, self.class_index]

    def get_tree(self, step: int) -> Tree:
        return self.get_learner(step).tree_

    def zero_round_off(self, value: float) -> float:
        """Return 0 for round-off, such as the sum of the residuals about their mean."""
        return value if abs(value) > 1e-10 * self.residual_scale else 0.0

    def get_leaf_value(self, step: int, leaf: int) -> float:
        return self.zero_round_off(self.get_tree(step).value[leaf, 0])

    def format_tree_name(self, step: int) -> str:
        is_multiclass = len(self.data.classes) > 2
        return (
            f"Tree {step} for {format_class_name(self.data.classes[self.class_index])}"
            if is_multiclass
            else f"Tree {step}"
        )

    def build_caption(self, step: int) -> str:
        if not step:
            owner = "each class's" if len(self.data.classes) > 2 else "the"
            return (
                f"Every row starts from {self._describe_start()}. The training {self.loss_name} is "
                f"{format_number(self.result.rounds[0].losses[0])}. Each step fits a tree to "
                f"{owner} residuals, {self._residual_formula}, and adds "
                f"{format_compact(self.model.learning_rate)} times its output."
            )
        round_targets = self.get_round_targets(step)
        index = self._find_example_row(step, round_targets)
        change = format_change(*self.result.get_losses(step)[0, -2:])
        return (
            f"{self.format_tree_name(step)} fits the residuals, {self._residual_formula}. Row "
            f"{self.data.row_indices[self.result.tracked_indices[index]] + 1:,}'s is "
            f"{self._format_residual(round_targets, index)}, and its leaf moves its "
            f"{self.raw_score_name} to {self._format_update(step, index)}. The training "
            f"{self.loss_name} {change}."
        )

    @property
    def _residual_formula(self) -> str:
        return "y − p" if self.data.classes else "y − ŷ"

    def _find_example_row(self, step: int, round_targets: RoundTargets) -> int:
        """Return the tracked row of the worked example: a large residual that the tree reduces."""
        before, after = (self.result.rounds[each].raw_scores for each in (step - 1, step))
        gains = (after - before)[:, self.class_index] * round_targets.residuals
        return int(np.where(round_targets.is_sampled, gains, -np.inf).argmax())

    def _describe_start(self) -> str:
        data, start = self.data, format_number(self.model.initial_score_[self.class_index])
        if not data.classes:
            return f"the mean, {start}"
        column, row_count = self.get_output_column(), len(data.train)
        class_size = np.count_nonzero(data.y_train == column)
        name = format_class_name(data.classes[column])
        if len(data.classes) == 2:
            odds = f"{class_size:,}/{row_count - class_size:,}"
            return f"the log-odds of {name}, ln({odds}) = {start}"
        share = format_number(class_size / row_count)
        return f"the class shares: for {name}, {class_size:,}/{row_count:,} = {share}"

    def _format_residual(self, round_targets: RoundTargets, index: int) -> str:
        y, predicted = round_targets.targets[index], round_targets.predicted[index]
        residual = format_number(round_targets.residuals[index])
        if self.data.classes:
            return format_equation(f"{y:.0f} − {{}}", lambda p: y - p, residual, predicted)
        return format_equation("{} − {}", sub, residual, y, predicted)

    def _find_leaf(self, step: int, x: Floats) -> int:
        return int(self.get_tree(step).apply(x[None])[0])

    def _format_update(self, step: int, index: int) -> str:
        value = self.get_leaf_value(
            step, self._find_leaf(step, self.data.X[self.result.tracked_indices[index]])
        )
        before, after = (
            self.result.rounds[round_index].raw_scores[index, self.class_index]
            for round_index in (step - 1, step)
        )
        return self._format_sum(before, value, after)

    def _format_sum(self, start: float, leaves: float, end: float) -> str:
        template = f"{{}} + {format_exact(self.model.learning_rate)} × {{}}"
        return format_equation(
            template,
            lambda start, leaves: start + self.model.learning_rate * leaves,
            format_number(end),
            start,
            leaves,
        )

    def build_metrics(self, step: int) -> dict[str, float]:
        return {"leaves": self.get_tree(step).n_leaves if step else math.nan}

    def build_plots(self, step: int, sample: Sample | None) -> list[Panel]:
        ensemble = self.result.boundary.build_plot(
            "Ensemble", self.result.rounds[step].regions, sample=sample
        )
        return [ensemble, self._build_learner_plot(step, sample)]

    def _build_learner_plot(self, step: int, sample: Sample | None) -> PlotPanel:
        boundary, round_targets = self.result.boundary, self.get_round_targets(step)
        fitted = None
        if step:
            tree = self.get_tree(step)
            fitted = tree.value[tree.apply(boundary.X[: math.prod(boundary.shape)]), 0]
        sizes = abs(round_targets.residuals)
        is_large = (sizes > 2 * sizes.mean()) & (len(boundary.columns) == 2)
        levels = np.where(round_targets.is_sampled, is_large, -1)
        remarks = ["highlighted: large residuals"] if is_large.any() else []
        remarks += ["small dots: not sampled"] if not round_targets.is_sampled.all() else []
        note = "; ".join(remarks) if step else "no tree yet"
        plot = boundary.build_plot(
            "Learner", None, emphasis=self.expand_emphasis(levels), sample=sample, note=note
        )

        if len(boundary.columns) == 2:
            if fitted is None:
                return plot
            size = float(abs(fitted).max())
            heatmap = Heatmap(fitted.reshape(boundary.shape), -size, size, "leaf")
            return replace(plot, layers=[heatmap, *plot.layers])
        x = boundary.points[0][~boundary.is_held_out]
        classes = self.data.y[self.result.tracked_indices]
        points = Points(
            x,
            round_targets.residuals,
            classes=classes if self.data.classes else None,
            emphasis=levels,
        )
        layers: list[PlotLayer] = [ReferenceLine(y=0), points]
        if fitted is not None:
            layers.append(Line(plot.x.get_cell_centers(len(fitted)), fitted, "new tree", "accent"))
        return replace(
            plot,
            y=Axis.from_values("residual", -self.residual_scale, self.residual_scale),
            layers=layers,
        )

    def build_row_list(self, step: int) -> Panel:
        data, round_targets = self.data, self.get_round_targets(step)
        residuals, order = round_targets.residuals, np.flatnonzero(round_targets.is_sampled)
        note = f"before tree {max(step, 1)}"
        if data.classes:
            note = f"y is 1 for {data.classes[self.get_output_column()]}"
        if len(order) > MAX_LISTED:
            order = order[np.argsort(-abs(residuals[order]), kind="stable")[:MAX_LISTED]]
            note = f"largest; {note}{self.sampling_remark}"
        columns = {
            "row": data.row_indices[self.result.tracked_indices] + 1,
            "y": round_targets.targets,
        }
        if data.classes:
            columns |= {"y": round_targets.targets.astype(int), "p": round_targets.predicted}
        elif abs(round_targets.targets).max() < MAX_NARROW_VALUE:
            columns["ŷ"] = round_targets.predicted
        columns["residual"] = residuals
        rows = list(zip(*(column[order].tolist() for column in columns.values()), strict=True))
        return TablePanel("Residuals", list(columns), rows, note=note)

    def build_working(self, step: int) -> list[str | StyledText]:
        if not step:
            return [f"Start from {self._describe_start()}."]
        round_targets = self.get_round_targets(step)
        index = self._find_example_row(step, round_targets)
        row = self.result.tracked_indices[index]
        return [
            StyledText(f"Row {self.data.row_indices[row] + 1:,}", "accent"),
            f"residual = {self._format_residual(round_targets, index)}",
            *self.build_leaf_working(step, self._find_leaf(step, self.data.X[row])),
            f"{self.raw_score_name} = {self._format_update(step, index)}",
        ]

    def build_leaf_working(self, step: int, leaf: int) -> list[str]:
        tree, class_count = self.get_learner(step).grown_tree_, len(self.data.classes)
        row_count, value = int(tree.n_node_samples[leaf]), self.get_leaf_value(step, leaf)
        heading = f"Its leaf has {format_count(row_count, 'row')}:"
        if not class_count:
            return [heading, "leaf = Σ residual / rows", f"  = {format_mean(value, row_count)}"]
        damping = (class_count - 1) / class_count if class_count > 2 else 1
        factor = f"{class_count - 1}/{class_count} × " if class_count > 2 else ""
        total, working = self.zero_round_off(tree.value[leaf, 0] * row_count), format_number(value)
        if value:
            sums = total, damping * total / value
            working = format_equation(
                factor + "{}/{}", lambda g, h: damping * g / h, working, *sums
            )
        return [heading, f"leaf = {factor}Σ residual / Σ p(1 − p)", f"  = {working}"]

    def get_formatter(self, step: int) -> TreeFormatter:
        tree = self.get_tree(step)
        return TreeFormatter(
            tree,
            self.data,
            lambda leaf: StyledText(format_number(self.get_leaf_value(step, leaf)), "accent"),
        )

    def explain_sample(self, step: int, sample: Sample) -> list[str | StyledText]:
        data, rounds = self.data, range(1, step + 1)
        values = [
            self.get_leaf_value(number, self._find_leaf(number, sample.x)) for number in rounds
        ]
        totals = self.model.predict_raw(sample.x[None], step).reshape(1, -1)
        owner = f" of {data.classes[self.get_output_column()]}" if data.classes else ""
        start = self.model.initial_score_[self.class_index]
        lines: list[str | StyledText] = [
            f"{self.raw_score_name}{owner} = start + rate × Σ leaves",
            f"  = {self._format_sum(start, sum(values), totals[0, self.class_index])}",
        ]
        if data.classes:
            lines += [
                "As probabilities:",
                *list_class_totals(data, compute_outputs(self.model, data, totals)[0]),
            ]
        terms = [
            f"tree {number}: leaf {format_number(value)}" for number, value in enumerate(values, 1)
        ]
        return [*lines, "", *keep_latest(terms)]

    def ask_about_round(self, step: int) -> Question | None:
        """Questions about one row's residual and about its update take turns."""
        round_targets, rate = self.get_round_targets(step), self.model.learning_rate
        index = self._find_example_row(step, round_targets)
        row = self.result.tracked_indices[index]
        name = f"Row {self.data.row_indices[row] + 1:,}"
        if step % 2:
            y, predicted = round_targets.targets[index], round_targets.predicted[index]
            output = "probability p" if self.data.classes else "prediction ŷ"
            return make_number_question(
                f"{name} has y = {format_compact(y, 7)}, and so far its {output} is "
                f"{format_compact(predicted, 7)}. What value is the next tree asked to fit for it?",
                y - predicted,
                f"Each tree fits the residuals, {self._residual_formula}: "
                f"{self._format_residual(round_targets, index)}.",
                {
                    y: "That is the target. Boosting fits what is still unexplained.",
                    predicted
                    - y: f"That has the wrong sign: a residual is {self._residual_formula}.",
                },
                concept="gradient-boosting",
                is_self_contained=True,
                hidden_panels=("residuals",),
            )
        before = self.result.rounds[step - 1].raw_scores[index, self.class_index]
        value = self.get_leaf_value(step, self._find_leaf(step, self.data.X[row]))
        return make_number_question(
            f"{name}'s {self.raw_score_name} is {format_compact(before, 7)}. The next tree gives "
            f"it a leaf value of {format_compact(value, 5)}, and the learning rate is "
            f"{format_exact(rate)}. What does its {self.raw_score_name} become?",
            before + rate * value,
            f"It becomes {self._format_update(step, index)}.",
            {
                before + value: "That leaves out the learning rate, which shrinks each tree.",
                before - rate * value: "That has the wrong sign: the tree's output is added.",
                (before + value) / 2: "That averages, as bagging does. Boosting adds.",
            },
            tolerance=max(abs(rate * value) / 20, 1e-6 * abs(before)) or None,
            concept="gradient-boosting",
            is_self_contained=True,
        )

    def predict(self, step: int, X: Floats) -> Predictions:
        raw = self.model.predict_raw(X, step).reshape(len(X), -1)
        return make_predictions(self.data, compute_outputs(self.model, self.data, raw))

    def get_textbook_step(self, step: int) -> TextbookStep:
        targets = self.get_round_targets(step)
        values = {
            "y": format_vector(targets.targets),
            "predictions": format_vector(targets.predicted),
            "residuals": format_vector(targets.residuals),
            "learning_rate": format_exact(self.model.learning_rate),
        }
        if self.data.classes:
            values["steps"] = (
                f"for classes, Newton steps that are added to the {self.raw_score_name}"
            )
        return TextbookStep("gradient-boosting", values)

    def get_source_objects(self) -> Sequence[Any]:
        return [BaseBoosting.steps]
