"""Lays out a plot: its legend, its labeled axes and its canvas."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from rich.segment import Segment

from mlscope.labs.core import plots
from mlscope.tui.rendering.canvas import Canvas, quantize
from mlscope.tui.rendering.legend import draw_legend_entries
from mlscope.tui.rendering.lines import (
    Drawing,
    Line,
    align_right,
    clip_line,
    flow_items,
    justify_ends,
    make_gap,
    measure_width,
)
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.rendering.ticks import compute_ticks

STEP_AXIS_LIMITS = (10, 50, 200, 1000, 5000, 20_000)
"""The upper limits through which a step axis grows, before it takes its full length."""
MAX_SHORT_PLOT_HEIGHT = 9
"""Up to this height, a y label that does not fit beside the legend goes beside the x label."""


def draw_plot(plot: plots.PlotPanel, width: int, height: int, theme: Theme) -> Drawing:
    plot = limit_step_axis(plot)
    header, footer = _draw_header_and_footer(plot, width, height, theme)
    row_count = max(3, height - len(header) - 2)
    has_histogram = any(isinstance(layer, plots.Histogram) for layer in plot.layers)
    y_ticks = _draw_y_ticks(plot.y, has_histogram, row_count, width // 4, theme)
    margin = max(map(measure_width, y_ticks.values()), default=0)
    column_count = max(4, width - margin - 1)
    body = [
        [
            *align_right(y_ticks.get(row, []), margin),
            theme.make_segment("┤" if row in y_ticks else "│", "muted"),
            *line,
        ]
        for row, line in enumerate(Canvas(plot, column_count, row_count, theme).render_lines())
    ]
    x_axis = [make_gap(margin), *draw_x_axis(plot.x, column_count, theme)]
    return Drawing([*header, *body, x_axis, footer])


def limit_step_axis(plot: plots.PlotPanel) -> plots.PlotPanel:
    """Shorten a linear integer x axis to the first of STEP_AXIS_LIMITS that hides nothing.

    This applies to plots with a `Line.until`, whose early steps would otherwise fill few columns.
    """
    axis = plot.x
    lines = [layer for layer in plot.layers if isinstance(layer, plots.Line)]
    if axis.log or axis.levels or not axis.is_integer or all(line.until is None for line in lines):
        return plot
    max_x = max(2 * axis.low, *map(_find_max_visible_x, plot.layers))
    limit = next((limit for limit in STEP_AXIS_LIMITS if limit >= max_x), np.inf)
    if 1.5 * limit > axis.high:  # Too small a gain to justify a change of scale.
        return plot
    layers = [
        _crop_line(layer, limit) if isinstance(layer, plots.Line) else layer
        for layer in plot.layers
    ]
    return replace(plot, x=replace(axis, high=limit), layers=layers)


def _find_max_visible_x(layer: plots.PlotLayer) -> float:
    match layer:
        case plots.Line(until=until) if until is not None:
            return until
        case plots.Line(x=x) | plots.Points(x=x):
            return float(np.nanmax(x.astype(float), initial=-np.inf))
        case plots.Marker() | plots.ReferenceLine():
            return -np.inf if layer.x is None else layer.x
    return np.inf  # A grid or a histogram spans the whole axis.


def _crop_line(line: plots.Line, max_x: float) -> plots.Line:
    """Drop the points beyond `max_x`, so that downsampling does not discard the visible ones."""
    is_kept = ~(line.x > max_x)  # NaN is kept, since it breaks the line.
    return replace(line, x=line.x[is_kept], y=line.y[is_kept])


def _draw_header_and_footer(
    plot: plots.PlotPanel, width: int, height: int, theme: Theme
) -> tuple[list[Line], Line]:
    """Return the lines above the canvas, which hold the whole legend, and the line below it."""
    y_label = clip_line([theme.make_segment(f"↑ {_format_label(plot.y)}", "muted")], width, theme)
    x_label = clip_line([theme.make_segment(f"{_format_label(plot.x)} →", "muted")], width, theme)
    legend = flow_items(draw_legend_entries(plot, theme), width, theme) or [[]]
    header, footer = [align_right(line, width) for line in legend], align_right(x_label, width)
    # The y label shares a line if it can, to leave more rows for the canvas.
    free_width = width - measure_width(y_label) - 2
    if not legend[-1] or measure_width(legend[-1]) <= free_width:
        header[-1] = justify_ends(y_label, legend[-1], width, theme)
    elif height <= MAX_SHORT_PLOT_HEIGHT and measure_width(x_label) <= free_width:
        footer = justify_ends(y_label, x_label, width, theme)
    else:
        header.append(y_label)
    return header, footer


def _format_label(axis: plots.Axis) -> str:
    return f"{axis.label} (log)" if axis.log else axis.label


@lru_cache(maxsize=16)  # An axis rarely changes between steps.
def _draw_y_ticks(
    axis: plots.Axis, is_unsigned: bool, row_count: int, max_level_width: int, theme: Theme
) -> dict[int, Line]:
    """Return the tick labels by row. `is_unsigned` is for the counts of a downward histogram."""
    max_width = max_level_width if axis.levels else 2 * max_level_width
    labels_by_row = {}
    for value, text in compute_ticks(axis, min(7, max(3, row_count // 3 + 1))):
        row = row_count - 1 - int(quantize(axis.normalize(value), row_count))
        label = theme.make_segment(text.removeprefix("-") if is_unsigned else text, "muted")
        labels_by_row[row] = clip_line([label], max_width, theme)
    return labels_by_row


@lru_cache(maxsize=16)
def draw_x_axis(axis: plots.Axis, column_count: int, theme: Theme) -> Line:
    """Return the axis line, with each tick label set into it and centered on its value."""

    def draw_rule(rule_width: int, is_last: bool = False) -> Segment:
        # A space separates the rule from a label, or it would look like a minus sign.
        text = ((" " if column else "") + "─" * rule_width)[:rule_width]
        return theme.make_segment(text if is_last or not text else text[:-1] + " ", "muted")

    line, column = [theme.make_segment("└", "muted")], 0
    ticks = compute_ticks(axis, min(9, max(3, column_count // 8)))
    max_width = max(3, column_count // len(ticks) - 1) if axis.levels else column_count
    for value, text in ticks:
        label = clip_line([theme.make_segment(text, "muted")], max_width, theme)
        label_width = measure_width(label)
        start = int(quantize(axis.normalize(value), column_count)) - (label_width - 1) // 2
        start = max(0, min(start, column_count - label_width))
        if start > column or not column:
            line += [draw_rule(start - column), *label]
            column = start + label_width
    return [*line, draw_rule(column_count - column, is_last=True)]
