"""The sampling lab's panels."""

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.labs.core.formatting import format_count, format_percent
from mlscope.labs.core.panels import StyledText, TilePanel
from mlscope.labs.core.plots import (
    Axis,
    Histogram,
    Line,
    Marker,
    PlotLayer,
    PlotPanel,
    ReferenceLine,
)
from mlscope.labs.sampling.result import SamplingResult

MAX_TILES = 100


def build_histogram(
    result: SamplingResult, title: str, drawn_statistics: Floats, *overlays: PlotLayer
) -> PlotPanel:
    shares = result.compute_bin_shares(drawn_statistics)
    clipping_note = "; tall bars are clipped" if shares.max() > result.y_axis.high else ""
    note = format_count(len(drawn_statistics), result.statistic_name) + clipping_note
    latest = [Marker(value, 0, "latest") for value in drawn_statistics[-1:]]
    layers = [Histogram(result.edges, shares), *overlays, *latest]
    return PlotPanel(title, result.x_axis, result.y_axis, layers, note=note)


def build_population_plot(result: SamplingResult) -> PlotPanel:
    x = Axis("value", result.population_histogram.edges[0], result.population_histogram.edges[-1])
    y = Axis("share", 0, 1.1 * result.population_histogram.heights.max())
    return PlotPanel(
        "Population",
        x,
        y,
        [result.population_histogram, ReferenceLine(result.reference, label=result.statistic_name)],
    )


def build_distinct_plot(result: SamplingResult, draws: int, expected: float) -> PlotPanel:
    layers: list[PlotLayer] = [
        ReferenceLine(y=expected, label=format_percent(expected)),
        Line(np.arange(1, result.draws + 1), result.distinct_fractions, "average", until=draws),
    ]
    x = Axis("resamples", 1, result.draws, log=True)
    y = Axis.from_values("share", result.distinct_fractions, 0.5, 0.75)
    return PlotPanel("Distinct", x, y, layers, note="rows drawn at least once")


def build_tiles(
    result: SamplingResult, title: str, tiles: list[StyledText], note: str = ""
) -> TilePanel:
    clipping_note = f"{MAX_TILES} of {result.size:,} shown" if result.size > MAX_TILES else ""
    return TilePanel(title, tiles, note="; ".join(filter(None, [note, clipping_note])))
