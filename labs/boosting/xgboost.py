"""XGBoost's rounds: gradient boosting's, with the gain of each split set against λ and γ."""

import math
from collections.abc import Sequence
from typing import Any

from mlscope.algorithms.ensembles.base_boosting import BaseBoosting
from mlscope.algorithms.ensembles.xgboost import SecondOrderCriterion, XGBTree
from mlscope.algorithms.trees.tree import StopReason
from mlscope.labs.boosting.gradient import GradientPresenter
from mlscope.labs.core.formatting import (
    format_compact,
    format_exact,
    format_number,
    format_operands,
    parenthesize_negative,
)
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import StyledText

MAX_SPLITS = 7


class XGBoostPresenter(GradientPresenter):
    def build_caption(self, step: int) -> str:
        if not step:
            return super().build_caption(step)
        model, name = self.get_learner(step), self.format_tree_name(step)
        if len(model.grown_tree_) > 1:
            return (
                f"{name} scores each node by G²/(H + λ). Its first split gains "
                f"{self._format_gain(model, 0)} = {format_number(model.gain_[0])} "
                f"(the library's gain; the paper's is half). {self._describe_pruning(model, 0)}"
            )
        reason = "none gains anything"
        if model.grown_tree_.stop_reason[0] == StopReason.MIN_SAMPLES_LEAF:
            minimum = format_compact(model.min_child_weight)
            reason = f"none gives each side an H of min_child_weight = {minimum}"
        leaf = self._format_leaf_weight(model, 0)
        return f"{name} makes no split: {reason}. Its one leaf is −G/(H + λ) = {leaf}."

    def _format_gain(self, model: XGBTree, node: int) -> str:
        def compute_gain(*sums: float) -> float:
            pairs = zip(sums[::2], sums[1::2], strict=True)
            left, right, parent = (G**2 / (H + model.reg_lambda) for G, H in pairs)
            return left + right - parent

        nodes = *model.grown_tree_.get_children(node), node
        sums = [
            value
            for index in nodes
            for value in (self.zero_round_off(model.G_[index]), model.H_[index])
        ]
        texts = format_operands(compute_gain, format_number(model.gain_[node]), *sums)
        left, right, parent = (
            f"{parenthesize_negative(G)}²/{self._format_divisor(model, H)}"
            for G, H in zip(texts[::2], texts[1::2], strict=True)
        )
        return f"{left} + {right} − {parent}"

    def _format_divisor(self, model: XGBTree, H: str) -> str:
        H = H if self.data.classes else H.partition(".")[0]  # In regression, it counts rows.
        return f"({H} + {format_exact(model.reg_lambda)})"

    def _describe_pruning(self, model: XGBTree, node: int) -> str:
        gamma = f"γ = {format_compact(model.gamma)}"
        if model.tree_.feature[node] < 0:
            return f"That is under {gamma}, so it is pruned."
        if model.gain_[node] < model.gamma * (1 - 1e-9):
            return f"That is under {gamma}, but a stronger split below keeps it."
        return f"That is at least {gamma}, so it stays."

    def _format_leaf_weight(self, model: XGBTree, leaf: int) -> str:
        G = self.zero_round_off(model.G_[leaf])
        value = self.zero_round_off(model.tree_.value[leaf, 0])
        numerator, H = format_operands(
            lambda numerator, H: numerator / (H + model.reg_lambda),
            format_number(value),
            -G,
            model.H_[leaf],
        )
        return f"{numerator}/{self._format_divisor(model, H)} = {format_number(value)}"

    def build_metrics(self, step: int) -> dict[str, float]:
        gain = self.get_learner(step).gain_[0] if step else math.nan
        return super().build_metrics(step) | {"gain": gain}

    def build_working(self, step: int) -> list[str | StyledText]:
        h = {0: "1", 2: "p(1 − p)"}.get(len(self.data.classes), "2p(1 − p)")
        legend = [
            StyledText(
                "gain = G²/(H + λ) of the left + that of the right − that of the node", "muted"
            ),
            StyledText("This is the library's gain; the paper's is half.", "muted"),
            StyledText(f"G sums g = −residual; H sums h = {h}", "muted"),
        ]
        lines: list[str | StyledText] = []
        if step:
            model = self.get_learner(step)
            grown, formatter = model.grown_tree_, self.get_formatter(step)
            for node in grown.split_nodes[:MAX_SPLITS]:
                split = formatter.format_split(grown.feature[node], grown.threshold[node])
                lines.append(
                    StyledText(f"{split} gains {format_number(model.gain_[node])}", "accent")
                )
                lines.append(f"  = {self._format_gain(model, node)}")
                lines += [f"  {self._describe_pruning(model, node)}"] if model.gamma > 0 else []
            if (omitted_count := len(grown.split_nodes) - MAX_SPLITS) > 0:
                lines.append(StyledText(f"and {omitted_count} more", "muted"))
        return [*lines, *legend, "", *super().build_working(step)]

    def build_leaf_working(self, step: int, leaf: int) -> list[str]:
        model = self.get_learner(step)
        return ["its leaf = −G/(H + λ)", f"  = {self._format_leaf_weight(model, leaf)}"]

    def get_textbook_step(self, step: int) -> TextbookStep:
        """Give the root's split. The exercise's gain and gamma are half of the library's."""
        values = {"reg_lambda": format_exact(self.model.reg_lambda)}
        values["gamma"] = f"{format_exact(self.model.gamma / 2)}, half of the lab's setting"
        if step:
            model = self.get_learner(step)
            parent_score = self.zero_round_off(model.G_[0]) ** 2 / (model.H_[0] + model.reg_lambda)
            values["parent_score"] = format_number(parent_score)
            if len(model.grown_tree_) > 1:
                values["child_scores"] = format_number(parent_score + model.gain_[0])
        return TextbookStep("xgboost-gain", values)

    def get_source_objects(self) -> Sequence[Any]:
        return [BaseBoosting.steps, SecondOrderCriterion, XGBTree]
