"""Multiple testing: each step compares the next smallest p-value with its threshold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Bools, Floats
from mlscope.algorithms.hypothesis_tests import (
    CORRECTIONS,
    compute_thresholds,
    count_rejections,
    find_passing,
)
from mlscope.labs.core.formatting import format_compact, format_count, format_exact, format_number
from mlscope.labs.core.panels import Scene, StyledText, TablePanel
from mlscope.labs.core.plots import Axis, Line, PlotLayer, PlotPanel, Points
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question

NAMES = {
    "none": "no correction",
    "bonferroni": "Bonferroni",
    "holm": "Holm",
    "benjamini_hochberg": "Benjamini–Hochberg",
}
RULES = {
    "none": "each p is compared with α",
    "bonferroni": "each p is compared with α over the number of tests",
    "holm": "each p is compared with α over the tests that remain, until one fails",
    "benjamini_hochberg": "all are rejected up to the last p within α × rank / tests",
}
MIN_PLOTTED_P_VALUE = 1e-4


@dataclass(frozen=True, eq=False)
class MultipleResult:
    p_values: Floats
    """Increasing."""
    is_real: Bools | None
    """Whether each test has a real effect, which is unknown for typed p-values."""
    alpha: float
    correction: str

    @property
    def last_step(self) -> int:
        """One step for each p-value, and one for the decision."""
        return len(self.p_values) + 1

    @cached_property
    def thresholds(self) -> Floats:
        return compute_thresholds(len(self.p_values), self.alpha, self.correction)

    @cached_property
    def is_passing(self) -> Bools:
        return find_passing(self.p_values, self.thresholds)

    def count_discoveries(self, correction: str) -> tuple[int, int | None]:
        """Return the rejections, and how many of them have no real effect."""
        count = count_rejections(self.p_values, self.alpha, correction)
        return count, None if self.is_real is None else int((~self.is_real[:count]).sum())


def build_multiple_scene(result: MultipleResult, step: int) -> Scene:
    metrics = {"family_error_rate": 1 - (1 - result.alpha) ** len(result.p_values)}
    if step == result.last_step:
        metrics["discoveries"], false_count = result.count_discoveries(result.correction)
        if false_count is not None:
            metrics["false_discoveries"] = false_count
    elif step:
        metrics["p_value"] = result.p_values[step - 1]
        metrics["threshold"] = result.thresholds[step - 1]
    panels = [
        _build_rank_plot(result, step),
        _build_rank_table(result, step),
        _build_correction_table(result, step),
    ]
    return Scene(_build_caption(result, step), metrics, panels)


def _format_threshold(result: MultipleResult, rank: int) -> str:
    alpha, count = format_exact(result.alpha), len(result.p_values)
    formulas = {
        "none": "α",
        "bonferroni": f"{alpha}/{count}",
        "holm": f"{alpha}/({count} + 1 − {rank})",
        "benjamini_hochberg": f"{alpha} × {rank}/{count}",
    }
    return f"{formulas[result.correction]} = {format_number(result.thresholds[rank - 1])}"


def _build_caption(result: MultipleResult, step: int) -> str:
    count, name = len(result.p_values), NAMES[result.correction]
    if not step:
        return (
            f"If {count} independent tests all had no effect, the chance of at least one false "
            f"positive would be 1 − {format_exact(1 - result.alpha)}^{count} = "
            f"{format_number(1 - (1 - result.alpha) ** count)}. The steps take the p-values from "
            f"the smallest. With {name}, {RULES[result.correction]}."
        )
    if step < result.last_step:
        caption = (
            f"The p-value of rank {step} is {format_number(result.p_values[step - 1])}, which is "
            f"{'within' if result.is_passing[step - 1] else 'above'} its threshold, "
            f"{_format_threshold(result, step)}."
        )
        if result.is_real is not None:
            caption += (
                f" In truth this test has {'an' if result.is_real[step - 1] else 'no'} effect."
            )
        return caption
    discoveries, false_count = result.count_discoveries(result.correction)
    caption = (
        f"With {name}, {RULES[result.correction]}. That gives "
        f"{format_count(discoveries, 'discovery', 'discoveries')} (rejected null hypotheses) in "
        f"{format_count(count, 'test')}."
    )
    if result.is_real is None or false_count is None:
        return caption
    missed_count = result.is_real.sum() - (discoveries - false_count)
    return f"{caption} False discoveries: {false_count}. Real effects missed: {missed_count}."


def _build_rank_plot(result: MultipleResult, step: int) -> PlotPanel:
    floor = min(MIN_PLOTTED_P_VALUE, result.thresholds[0] / 2)
    ranks, p_values = 1 + np.arange(len(result.p_values)), result.p_values.clip(floor)
    is_highlighted = ranks == step
    note = ""
    if step == result.last_step:
        is_highlighted = ranks <= result.count_discoveries(result.correction)[0]
        note = "highlighted: rejected"
    classes = None if result.is_real is None else result.is_real.astype(np.intp)
    layers: list[PlotLayer] = [
        Line(ranks, result.thresholds, "threshold", "accent"),
        Points(ranks, p_values, classes=classes, emphasis=is_highlighted.astype(np.intp)),
    ]
    y = Axis.from_values("p", p_values, result.thresholds, [1], log=True)
    names = () if classes is None else ("no effect", "effect")
    return PlotPanel(
        "p-values", Axis.from_count("rank", len(ranks), 1), y, layers, names, note=note
    )


def _build_rank_table(result: MultipleResult, step: int) -> TablePanel:
    rows: list[list[StyledText | float]] = [
        [
            index + 1,
            result.p_values[index],
            result.thresholds[index],
            StyledText("within", "good") if is_passing else StyledText("above", "muted"),
        ]
        for index, is_passing in enumerate(result.is_passing[:step])
    ]
    marked = step - 1 if 0 < step < result.last_step else None
    return TablePanel("Ranks", ["rank", "p", "threshold", ""], rows, marked)


def _build_correction_table(result: MultipleResult, step: int) -> TablePanel:
    is_decided = step == result.last_step
    rows: list[list[str | float | None]] = [
        [NAMES[name], *(result.count_discoveries(name) if is_decided else (None, None))]
        for name in CORRECTIONS
    ]
    columns, marked = ["", "discoveries", "false"], CORRECTIONS.index(result.correction)
    note = "" if is_decided else "decided at the last step"
    return TablePanel("Corrections", columns, rows, marked, note=note)


def ask_about_rank(result: MultipleResult, step: int) -> Question | None:
    """Ask about `step`, which is not on screen yet."""
    count, name, alpha = len(result.p_values), NAMES[result.correction], result.alpha
    if step == result.last_step:
        return make_number_question(
            f"Every p-value has been compared with its threshold. With {name}, how many null "
            "hypotheses are rejected?",
            result.count_discoveries(result.correction)[0],
            _build_caption(result, step),
            {
                result.count_discoveries("none")[0]: "That is the count with no correction.",
                int(result.is_passing.sum()): "That judges each alone, but their order matters.",
            },
            concept="multiple-testing",
        )
    if step % 2 and result.correction != "none":
        return make_number_question(
            f"There are {count} tests, and α is {format_exact(alpha)}. With {name}, what is the "
            f"threshold for the p-value of rank {step}?",
            float(result.thresholds[step - 1]),
            f"With {name}, {RULES[result.correction]}: {_format_threshold(result, step)}.",
            {
                alpha * step / count: "That is the Benjamini–Hochberg threshold.",
                alpha / count: "That is the Bonferroni threshold.",
                alpha: "That is the threshold with no correction.",
            },
            concept="multiple-testing",
            is_self_contained=True,
            hidden_panels=("ranks", "caption", "headline"),
        )
    options = {"Yes": "It is above the threshold.", "No": "It is at or below the threshold."}
    return make_choice_question(
        f"The p-value of rank {step} of {count} is {format_compact(result.p_values[step - 1])}, "
        f"and α is {format_exact(alpha)}. With {name}, is it within its threshold?",
        "Yes" if result.is_passing[step - 1] else "No",
        _build_caption(result, step),
        options,
        concept="multiple-testing",
        is_self_contained=True,
        hidden_panels=("p-values",),
    )
