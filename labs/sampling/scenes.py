"""The sampling lab's two kinds of scene: fresh samples, and the bootstrap."""

import math

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.distributions import normal_pdf
from mlscope.algorithms.sampling import (
    compute_expected_distinct_fraction,
    compute_percentile_interval,
)
from mlscope.labs.core.formatting import (
    format_count,
    format_equation,
    format_mean,
    format_number,
    format_percent,
)
from mlscope.labs.core.panels import Panel, Scene, StyledText, TextPanel
from mlscope.labs.core.plots import Line, Marker, ReferenceLine
from mlscope.labs.sampling.panels import (
    MAX_TILES,
    build_distinct_plot,
    build_histogram,
    build_population_plot,
    build_tiles,
)
from mlscope.labs.sampling.result import BIN_COUNT, SamplingResult


def build_means_scene(
    result: SamplingResult, step: int, drawn_statistics: Floats, metrics: dict[str, float]
) -> Scene:
    error = _format_over_root_n(result, result.sigma, format_number(result.standard_error))
    is_within = np.abs(drawn_statistics - result.reference) <= 1.96 * result.standard_error
    metrics |= {
        "standard_error": result.standard_error,
        "within": float(is_within.mean()) if step else math.nan,
    }
    values = result.pool[result.latest_indices[step]]
    caption = _describe_means(result, drawn_statistics, metrics, error)
    x, skew = result.x_axis.get_cell_centers(4 * BIN_COUNT), round(result.skew, 3)
    bin_width = result.edges[1] - result.edges[0]
    normal_curve = normal_pdf(x, result.reference, result.standard_error) * bin_width
    lines: list[str | StyledText] = [
        StyledText("In theory", "accent"),
        f"center  μ = {format_number(result.reference)}",
        f"spread  {error}",
        f"skew    {_format_over_root_n(result, skew, format_number(skew / result.size**0.5))}",
        StyledText(f"Measured on {format_count(len(drawn_statistics), 'mean')}", "accent"),
        f"center  {format_number(metrics['centre'])}",
        f"spread  {format_number(metrics['spread'])}",
        f"skew    {_format_skew(metrics['skew'])}",
        f"within μ ± 1.96 σ/√n: {format_percent(metrics['within'])}",
        StyledText("a normal curve holds 95%", "muted"),
    ]
    tiles = [StyledText(f"{value:5.2f}") for value in values[:MAX_TILES]]
    panels = [
        build_histogram(result, "Means", drawn_statistics, Line(x, normal_curve, "normal", "test")),
        build_population_plot(result),
        TextPanel("Working", lines),
        build_tiles(result, "Sample", tiles or [StyledText("none yet", "muted")], "the latest"),
    ]
    return Scene(caption, metrics, panels)


def _describe_means(
    result: SamplingResult, means: Floats, metrics: dict[str, float], error: str
) -> str:
    mu, skew = format_number(result.reference), _format_skew(result.skew)
    if not len(means):
        return (
            f"The population has mean μ = {mu}, standard deviation σ = "
            f"{format_number(result.sigma)} and skew {skew}. Means of samples of {result.size:,} "
            f"should center on μ, with a standard error of σ/√n = {error}."
        )
    latest = f"Sample {len(means):,} has mean {format_mean(means[-1], result.size)}."
    if len(means) == 1:
        difference = format_number(abs(means[0] - result.reference))
        return f"{latest} It differs from μ = {mu} by {difference}."
    return (
        f"{latest} The {len(means):,} means center on {format_number(metrics['centre'])} "
        f"(μ = {mu}) with spread {format_number(metrics['spread'])} (σ/√n = {error}). "
        f"Their skew is {_format_skew(metrics['skew'])}; the population's is {skew}."
    )


def _format_over_root_n(result: SamplingResult, value: float, answer: str) -> str:
    return format_equation(
        f"{{}}/√{result.size}", lambda value: value / result.size**0.5, answer, value
    )


def build_bootstrap_scene(
    result: SamplingResult,
    confidence: float,
    step: int,
    drawn_statistics: Floats,
    metrics: dict[str, float],
) -> Scene:
    n, level = result.size, format_percent(confidence)
    low, high = (
        compute_percentile_interval(drawn_statistics, confidence) if step > 1 else (math.nan,) * 2
    )
    draw_counts = np.bincount(result.latest_indices[step], minlength=n)
    distinct_count, expected = np.count_nonzero(draw_counts), compute_expected_distinct_fraction(n)
    average = result.distinct_fractions[len(drawn_statistics) - 1] if step else math.nan
    metrics |= {"estimate": result.estimate, "low": low, "high": high, "distinct": average}
    interval = f"{format_number(low)} to {format_number(high)}"
    reference = format_number(result.reference) if result.is_generated else "unknown"
    caption = (
        f"One sample of {n:,} has {result.statistic_name} {format_number(result.estimate)}. "
        f"How far off might that be? Each resample draws {n:,} of its values with replacement, "
        f"and takes their {result.statistic_name}."
    )
    if step:
        caption = (
            f"Resample {len(drawn_statistics):,} holds {distinct_count}/{n} = "
            f"{format_percent(distinct_count / n)} of the rows, and "
            f"has {result.statistic_name} {format_number(drawn_statistics[-1])}."
        )
    if step > 1:
        verdict = "includes" if low <= result.reference <= high else "excludes"
        caption += (
            f" The middle {level} of the {len(drawn_statistics):,} {result.statistic_name}s "
            f"runs from {interval}"
        )
        if result.is_generated:
            caption += f", which {verdict} the population's {reference}"
        caption += "."
        if len(drawn_statistics) < 100:
            caption += " So few resamples make a rough interval."
    lines: list[str | StyledText] = [
        StyledText(f"The {result.statistic_name}", "accent"),
        f"of the sample      {format_number(result.estimate)}",
        f"of the population  {reference}",
        StyledText(f"From {format_count(len(drawn_statistics), 'resample')}", "accent"),
        f"standard error     {format_number(metrics['spread'])}",
        f"{level} interval: {interval}" if step > 1 else "no interval yet",
        StyledText("Rows in a resample", "accent"),
        f"1 − (1 − 1/{n})^{n} = {format_percent(expected)}",
        f"measured: {format_percent(average)}",
    ]
    tiles = [
        StyledText(f"{value:5.2f}×{draw_count}", "muted" if not draw_count else "train")
        for value, draw_count in zip(result.pool[:MAX_TILES], draw_counts.tolist(), strict=False)
    ]
    interval_lines = ReferenceLine(low, label=level, role="test"), ReferenceLine(high, role="test")
    truth = Marker(result.reference, result.y_axis.high, "truth", "other")
    panels: list[Panel] = [
        build_histogram(
            result,
            "Estimates",
            drawn_statistics,
            *(interval_lines if step > 1 else ()),
            *([truth] if result.is_generated else []),
        ),
        build_tiles(result, "Resample", tiles, "value × times drawn"),
        build_distinct_plot(result, len(drawn_statistics), expected),
        TextPanel("Working", lines),
        build_population_plot(result),
    ]
    return Scene(caption, metrics, panels)


def _format_skew(value: float) -> str:
    """A symmetric population's skew is rounding error, which would print as 1e-16."""
    return format_number(round(value, 3))
