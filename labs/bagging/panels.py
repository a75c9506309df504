"""The bagging lab's panels."""

import math

import numpy as np

from mlscope.labs.bagging.captions import format_output_name, format_running_mean
from mlscope.labs.bagging.result import BaggingResult
from mlscope.labs.common.ensembles import MAX_LISTED, build_round_plot, make_curve
from mlscope.labs.common.scores import build_train_test_lines
from mlscope.labs.core.formatting import format_number
from mlscope.labs.core.panels import StyledText, TextPanel, TilePanel
from mlscope.labs.core.plots import Axis, PlotPanel, ReferenceLine
from mlscope.labs.core.samples import Sample

MAX_TILES = 300


def build_latest_tree_plot(result: BaggingResult, step: int, sample: Sample | None) -> PlotPanel:
    emphasis = np.zeros(len(result.data.y), dtype=np.intp)
    emphasis[result.data.train[result.get_draw_counts(step) == 0]] = -1
    return result.boundary.build_plot(
        "Latest tree",
        result.rounds[step].tree_regions,
        emphasis=emphasis[result.boundary.plotted_indices],
        sample=sample,
        note="small dots are out of bag" if emphasis.any() else "",
        id="newest",
    )


def build_error_plot(result: BaggingResult, step: int) -> PlotPanel:
    single, *rounds = result.rounds[: step + 1]
    errors = [[math.nan] * 3, *([r.train.error, r.oob.error, r.test.error] for r in rounds)]
    train, oob, test = np.transpose(errors)
    curves = build_train_test_lines(np.arange(len(train)), train, test, step)
    curves.insert(1, make_curve(oob, "out of bag", "other"))
    y = Axis.from_values(
        "error rate" if result.data.classes else "MSE", 0, single.test.error, errors
    )
    references = [ReferenceLine(y=single.test.error, label="single tree (test)")]
    references *= bool(len(result.data.test))
    return build_round_plot("Error", y, curves, step, result.last_step, *references)


def build_agreement_plot(result: BaggingResult, step: int) -> PlotPanel:
    rounds = result.rounds[: step + 1]
    curves = [
        make_curve([each.all_feature_agreement for each in rounds], "all features", "other"),
        make_curve([each.agreement for each in rounds], "these trees", "accent"),
    ]
    label = "agreement" if result.data.classes else "correlation"
    y = Axis.from_values(label, 0.5, 1, *(curve.y for curve in curves))
    note = f"between two trees, on {'held-out' if len(result.data.test) else 'training'} rows"
    return build_round_plot("Agreement", y, curves, step, result.last_step, note=note)


def build_working(result: BaggingResult, step: int) -> TextPanel:
    if step < 2:
        return TextPanel("Working", ["With one tree there is nothing to average yet."])
    index, before, output = result.find_most_changed(step)
    lines: list[str | StyledText] = [
        StyledText(
            f"Row {result.data.row_indices[index] + 1:,}: {format_output_name(result.data)}",
            "muted",
        ),
        f"mean of the earlier trees: {format_number(before)}",
        f"tree {step}: {format_number(output)}",
        StyledText(f"new mean = {format_running_mean(before, output, step)}", "accent"),
    ]
    return TextPanel("Working", lines, note="a row on which the latest tree disagrees")


def build_bag_tiles(result: BaggingResult, step: int) -> TilePanel:
    data, counts = result.data, result.get_draw_counts(step)
    has_labels = len(counts) <= MAX_LISTED
    tile_by_count = [
        StyledText(
            str(count or "·"), "muted" if count == 0 else "train" if count == 1 else "accent"
        )
        for count in range(counts.max() + 1)
    ]
    tiles = [tile_by_count[count] for count in counts[:MAX_TILES].tolist()]
    if has_labels:
        row_numbers = data.row_indices[data.train] + 1
        tiles = [
            StyledText(f"{number}×{count}", tile_by_count[count].role)
            for number, count in zip(row_numbers, counts, strict=True)
        ]
    legend = [StyledText(f"{'×0' if has_labels else '·'} out of bag", "muted")]
    rows = "each row" if len(counts) <= MAX_TILES else f"the first {MAX_TILES} rows"
    note = "row × times drawn" if has_labels else f"times drawn, for {rows}"
    return TilePanel("Bag", tiles, legend, note=note)
