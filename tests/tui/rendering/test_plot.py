"""A plot's legend, step axis and decision regions."""

import re

import numpy as np
import pytest

from mlscope.labs.core.plots import (
    Axis,
    Histogram,
    Line,
    Marker,
    PlotPanel,
    Points,
    ReferenceLine,
    Regions,
)
from mlscope.tui.rendering.canvas import Canvas
from mlscope.tui.rendering.lines import measure_width
from mlscope.tui.rendering.output import format_text
from mlscope.tui.rendering.plot import draw_plot, limit_step_axis
from mlscope.tui.rendering.theme import REGION_COLORS, Theme

X_AXIS, Y_AXIS = Axis("flipper", 0, 1), Axis("bill_length", 0, 1)


def build_step_plot(step, last_step, *extra_layers, x_axis=None):
    steps = np.arange(last_step + 1)
    line = Line(steps, steps % 2, "train", until=step)
    x_axis = x_axis or Axis.from_count("step", last_step)
    return PlotPanel("Loss", x_axis, Y_AXIS, [line, *extra_layers])


def draw_text_lines(plot, width=46, height=13):
    return format_text(draw_plot(plot, width, height, Theme(0)).lines).splitlines()


@pytest.mark.parametrize("width", [20, 30, 46, 90])
@pytest.mark.parametrize("class_count", [0, 1, 3, 4, 8])
def test_whole_legend_is_above_the_canvas(width, class_count):
    classes = [f"species{index}" for index in range(class_count)]
    plot = PlotPanel("Regions", X_AXIS, Y_AXIS, [], classes)
    text = "\n".join(draw_text_lines(plot, width, 16))
    header = re.split("[│┤]", text)[0]
    assert re.findall(r"species\d", header) == classes
    assert text.count("↑ bill_length") == text.count("flipper →") == 1
    lines = draw_plot(plot, width, 16, Theme()).lines
    assert len(lines) == 16 and max(map(measure_width, lines)) <= width


def test_full_width_legend_moves_the_y_label_below_only_in_a_short_plot():
    classes = ["Adelie", "Chinstrap", "Gentoo", "Emperor"]
    plot = PlotPanel("Regions", X_AXIS, Y_AXIS, [], classes)
    assert draw_text_lines(plot, height=10)[1].strip() == "↑ bill_length"
    lines = draw_text_lines(plot, height=9)
    assert lines[0].strip() == "● Adelie  ▲ Chinstrap  ■ Gentoo  ▼ Emperor"
    assert lines[-1].split() == ["↑", "bill_length", "flipper", "→"]


@pytest.mark.parametrize(
    ("last_step", "expected"),
    [(8, [8]), (14, [14]), (40, [10, 40]), (100, [10, 50, 100]), (500, [10, 50, 200, 500])],
)
def test_step_axis_grows_in_stages(last_step, expected):
    limits = [
        limit_step_axis(build_step_plot(step, last_step)).x.high for step in range(last_step + 1)
    ]
    assert list(dict.fromkeys(limits)) == expected
    assert all(step <= limit for step, limit in enumerate(limits))


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (ReferenceLine(y=0.5), 10),
        (ReferenceLine(x=30), 50),
        (Marker(60, 0.5), 200),
        (Points(np.array([1, np.nan, 45]), np.zeros(3)), 50),
        (Line(np.arange(501), np.zeros(501), "pinned", until=150), 200),
        (Line(np.arange(501), np.zeros(501)), 500),
        (Histogram(np.array([0, 500]), np.array([1])), 500),
    ],
)
def test_step_axis_hides_no_other_layer(layer, expected):
    assert limit_step_axis(build_step_plot(3, 500, layer)).x.high == expected


@pytest.mark.parametrize(
    "x_axis",
    [
        Axis("λ", 1, 100, log=True),
        Axis("threshold", 0, 100),
        Axis.from_levels("depth", [str(level) for level in range(101)]),
    ],
)
def test_other_axes_keep_their_length(x_axis):
    assert limit_step_axis(build_step_plot(3, 100, x_axis=x_axis)).x == x_axis


def test_early_steps_of_a_long_run_are_drawn_in_full_detail():
    assert draw_text_lines(build_step_plot(7, 15_000)) == draw_text_lines(build_step_plot(7, 10))


def read_half_cell_colors(lines):
    """Return the color of each half cell, with shape (2 * height, width)."""
    rows = []
    for line in lines:
        cells = [(glyph, segment.style) for segment in line for glyph in segment.text]
        rows.append(
            [(style.color if glyph == "▀" else style.bgcolor).number for glyph, style in cells]
        )
        rows.append([style.bgcolor.number for _, style in cells])
    return np.array(rows)


def test_regions_have_two_samples_in_each_cell():
    grid = np.random.default_rng(0).integers(0, 4, (12, 9))
    lines = Canvas(
        PlotPanel("Regions", X_AXIS, Y_AXIS, [Regions(grid)]), 9, 6, Theme()
    ).render_lines()
    np.testing.assert_array_equal(read_half_cell_colors(lines), np.array(REGION_COLORS)[grid[::-1]])


def test_point_on_a_boundary_is_drawn_on_its_predicted_color():
    center, class_zero = np.array([0.5]), np.array([0])
    points = Points(center, center, classes=class_zero, region=np.array([1]))
    plot = PlotPanel("Regions", X_AXIS, Y_AXIS, [Regions(np.array([[0], [1]])), points])
    (line,) = Canvas(plot, 3, 1, Theme()).render_lines()
    assert [segment.text for segment in line] == ["▀", "●", "▀"]
    assert line[1].style.bgcolor.number == REGION_COLORS[1]


@pytest.mark.parametrize(
    ("theme", "expected"),
    [(Theme(), "▀"), (Theme(256, is_ascii=True), ""), (Theme(16), "·_'"), (Theme(0), "·_'")],
)
def test_half_blocks_need_unicode_and_256_colors(theme, expected):
    plot = PlotPanel("Regions", X_AXIS, Y_AXIS, [Regions(np.array([[0], [1]]))])
    text = format_text(Canvas(plot, 12, 5, theme).render_lines())
    assert set("".join(text.split())) == set(expected)
