"""The threshold lab's panels."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from mlscope.algorithms import metrics
from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.metrics import ConfusionCounts
from mlscope.labs.core.formatting import format_number
from mlscope.labs.core.panels import MatrixPanel, Panel, SliderPanel, StyledText, TextPanel
from mlscope.labs.core.plots import (
    Axis,
    Histogram,
    Line,
    Marker,
    PlotLayer,
    PlotPanel,
    ReferenceLine,
)
from mlscope.labs.threshold import formulas
from mlscope.labs.threshold.captions import describe_optimum, format_cost
from mlscope.labs.threshold.result import LAST_STEP, CountsResult, SweepResult

STEPS_PER_BIN = 5
MAX_CURVE_POINTS = 600


def build_sweep_panels(result: SweepResult, threshold: float) -> list[Panel]:
    counts = result.get_counts(threshold)
    return [
        _build_slider(result, threshold, counts),
        build_matrix(counts, result.classes),
        _build_roc_plot(result, counts),
        _build_metric_list(result, counts),
        _build_precision_recall_plot(result, counts),
        _build_tradeoff_plot(result, threshold),
        _build_cost_plot(result, threshold, counts),
        _build_histograms(result, threshold),
    ]


def build_count_panels(result: CountsResult, step: int) -> list[Panel]:
    current = formulas.FORMULAS[step - 1] if step else None

    def build_list(title: str, listed: Sequence[formulas.Formula], note: str = "") -> TextPanel:
        marked = 2 * listed.index(current) + 1 if current in listed else None
        return TextPanel(title, formulas.list_working(result.counts, listed), marked, note=note)

    main = (*formulas.MAIN_FORMULAS, *formulas.BASELINE_FORMULAS)
    cost = f"  = {format_cost(result.counts, *result.error_costs)}"
    return [
        build_matrix(result.counts, ("negative", "positive")),
        build_list("Metrics", main, "AUC needs scores, not counts"),
        build_list("Rates", formulas.RATE_FORMULAS),
        build_list("Others", formulas.OTHER_FORMULAS),
        TextPanel("Cost", [StyledText("cost of the errors", "accent"), cost]),
    ]


def build_matrix(counts: ConfusionCounts, classes: tuple[str, str]) -> MatrixPanel:
    names = [StyledText(name, code) for code, name in enumerate(classes)]
    labels = [
        [StyledText("TN", "good"), StyledText("FP", "bad")],
        [StyledText("FN", "bad"), StyledText("TP", "good")],
    ]
    values, note = np.array(counts.matrix), "T/F: true or false; P/N: predicted class"
    return MatrixPanel(
        "Matrix", names, names, values, "actual", "predicted", 0, labels=labels, note=note
    )


@lru_cache(maxsize=2)
def _count_by_step(result: SweepResult) -> list[Floats]:
    """Return how many negatives, and how many positives, lie between each two thresholds."""
    groups = result.scores[~result.is_positive], result.scores[result.is_positive]
    return [np.histogram(scores, result.thresholds)[0].astype(float) for scores in groups]


def _build_slider(result: SweepResult, threshold: float, counts: ConfusionCounts) -> SliderPanel:
    ends = result.thresholds[0], result.thresholds[-1]
    matrix = np.array(counts.matrix)
    histograms, note = _count_by_step(result), "heights: √count, each class to its own scale"
    return SliderPanel("Threshold", ends, threshold, result.classes, histograms, matrix, note=note)


def _build_histograms(result: SweepResult, threshold: float) -> PlotPanel:
    edges = np.array(result.thresholds[::STEPS_PER_BIN])
    negatives, positives = (
        counts.reshape(LAST_STEP // STEPS_PER_BIN, -1).sum(axis=1) / max(1, counts.sum())
        for counts in _count_by_step(result)
    )
    layers: list[PlotLayer] = [
        Histogram(edges, positives, result.classes[1], 1),
        Histogram(edges, -negatives, result.classes[0], 0),
        ReferenceLine(x=threshold, label="threshold", role="accent"),
    ]
    # Each class keeps a fifth of the height at least, however peaked the other is.
    up, down = positives.max(), negatives.max()
    y = Axis("share of class", -max(down, up / 4), max(up, down / 4))
    return PlotPanel("Scores", Axis("score", edges[0], edges[-1]), y, layers)


def _build_metric_list(result: SweepResult, counts: ConfusionCounts) -> TextPanel:
    pair_count = (counts.tp + counts.fn) * (counts.fp + counts.tn)
    wins = f"{round(2 * result.auc * pair_count) / 2 if pair_count else 0:,.1f}".removesuffix(".0")
    lines = [
        *formulas.list_working(counts, formulas.MAIN_FORMULAS),
        StyledText("AUC = (wins+ties/2)/pairs", "accent"),
        f"  = {wins}/{pair_count:,} = {format_number(result.auc)}",
        f"specificity = 1−FPR = {format_number(counts.specificity)}",
    ]
    baseline = format_number(formulas.BASELINE_FORMULAS[0].compute_value(counts))
    return TextPanel("Metrics", lines, note=f"accuracy if always negative: {baseline}")


@lru_cache(maxsize=2)  # The renderer caches a curve for as long as its arrays stay the same.
def _build_curves(result: SweepResult) -> dict[str, Line]:
    labeled_scores = result.is_positive, result.scores
    false_rate, true_rate, _ = metrics.roc_curve(*labeled_scores, pos_label=True)
    precision, recall, _ = metrics.precision_recall_curve(*labeled_scores, pos_label=True)
    x, counts = np.array(result.thresholds), list(map(result.get_counts, result.thresholds))
    return {
        "roc": Line(_downsample_curve(false_rate), _downsample_curve(true_rate)),
        # The last point is a convention: with no predicted positive, precision is undefined.
        "pr": Line(_downsample_curve(recall[:-1]), _downsample_curve(precision[:-1])),
        "precision": Line(x, np.array([each.precision for each in counts]), "precision", 2),
        "recall": Line(x, np.array([each.recall for each in counts]), "recall", 3),
        "f1": Line(x, np.array([each.f1 for each in counts]), "F1", 4),
        "cost": Line(x, np.array([each.compute_cost(*result.error_costs) for each in counts])),
    }


def _build_roc_plot(result: SweepResult, counts: ConfusionCounts) -> PlotPanel:
    diagonal = np.array([0.0, 1.0])
    layers: list[PlotLayer] = [
        Line(diagonal, diagonal, "chance", "muted"),
        _build_curves(result)["roc"],
        Marker(counts.false_positive_rate, counts.recall, "now"),
    ]
    x, y = Axis("false positive rate", 0, 1), Axis("true positive rate", 0, 1)
    note = f"AUC {format_number(result.auc)}; FPR now {format_number(counts.false_positive_rate)}"
    return PlotPanel("ROC", x, y, layers, note=note)


def _build_precision_recall_plot(result: SweepResult, counts: ConfusionCounts) -> PlotPanel:
    layers: list[PlotLayer] = [
        ReferenceLine(y=counts.prevalence, label="chance"),
        _build_curves(result)["pr"],
        Marker(counts.recall, counts.precision, "now"),
    ]
    note = f"precision–recall; average precision {format_number(result.average_precision)}"
    return PlotPanel("PR", Axis("recall", 0, 1), Axis("precision", 0, 1), layers, note=note)


def _build_tradeoff_plot(result: SweepResult, threshold: float) -> PlotPanel:
    curves = [_build_curves(result)[name] for name in ("precision", "recall", "f1")]
    layers: list[PlotLayer] = [ReferenceLine(x=threshold, role="accent"), *curves]
    return PlotPanel("Tradeoff", _build_threshold_axis(result), Axis("metric", 0, 1), layers)


def _build_cost_plot(result: SweepResult, threshold: float, counts: ConfusionCounts) -> PlotPanel:
    curve, x = _build_curves(result)["cost"], _build_threshold_axis(result)
    (best_threshold, min_cost), cost = result.optimum, counts.compute_cost(*result.error_costs)
    layers: list[PlotLayer] = [
        curve,
        Marker(min(best_threshold, x.high), min_cost, "minimum", "good"),
        Marker(threshold, cost, "now"),
    ]
    # The cost at one end of the slider can be so large that it hides the minimum.
    top = min(curve.y.max(), 2 * curve.y[[0, -1]].min() or math.inf)
    y = Axis.from_values("cost of the errors", [0, top, cost])
    return PlotPanel(
        "Cost", x, y, layers, note=f"minimum on these rows: {describe_optimum(result)}"
    )


def _build_threshold_axis(result: SweepResult) -> Axis:
    return Axis("threshold", result.thresholds[0], result.thresholds[-1])


def _downsample_curve(curve: Floats) -> Floats:
    point_count = min(len(curve), MAX_CURVE_POINTS)
    return curve[np.linspace(0, len(curve) - 1, point_count).round().astype(int)]
