"""The threshold lab's sentences."""

import math

from mlscope.algorithms.metrics import ConfusionCounts
from mlscope.labs.core.formatting import format_count, format_number
from mlscope.labs.core.settings import format_setting
from mlscope.labs.threshold.formulas import BASELINE_FORMULAS, MAIN_FORMULAS
from mlscope.labs.threshold.result import SweepResult


def build_caption(result: SweepResult, threshold: float) -> str:
    counts = result.get_counts(threshold)
    start = (
        f"A score ≥ {format_setting(threshold)} predicts {result.classes[1]}: "
        f"{counts.tp + counts.fp:,} of {format_count(counts.total, result.row_noun)}."
    )
    if result.error_costs[0] == result.error_costs[1]:
        return f"{start} {summarize_counts(counts)}"
    cost = format_cost(counts, *result.error_costs)
    return (
        f"{start} Precision is {format_number(counts.precision)} and recall "
        f"{format_number(counts.recall)}. The errors cost {cost}; "
        f"the minimum is {describe_optimum(result)}."
    )


def summarize_counts(counts: ConfusionCounts) -> str:
    (accuracy, precision, recall, f1), baseline = MAIN_FORMULAS, BASELINE_FORMULAS[0]
    return (
        f"Precision = {precision.format_fraction(counts)}, recall = "
        f"{recall.format_fraction(counts)}, F1 = {format_number(f1.compute_value(counts))}. "
        f"Accuracy = {accuracy.format_fraction(counts)}; "
        f"always predicting negative gives {format_number(baseline.compute_value(counts))}."
    )


def format_cost(counts: ConfusionCounts, fp_cost: float, fn_cost: float) -> str:
    terms = f"{fp_cost:,.9g} × {counts.fp:,} FP + {fn_cost:,.9g} × {counts.fn:,} FN"
    return f"{terms} = {counts.compute_cost(fp_cost, fn_cost):,.12g}"


def describe_optimum(result: SweepResult) -> str:
    threshold, cost = result.optimum
    condition = (
        f"at {format_setting(threshold)}"
        if math.isfinite(threshold)
        else "by always predicting negative"
    )
    return f"{cost:,.12g}, {condition}"
