"""The likelihood lab's panels."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.likelihood import (
    Beta,
    compute_likelihood,
    compute_log_likelihood,
    compute_posterior,
)
from mlscope.labs.core.formatting import format_count, format_number, format_operands
from mlscope.labs.core.panels import StyledText, TextPanel, TilePanel
from mlscope.labs.core.plots import Axis, Line, Marker, PlotLayer, PlotPanel, ReferenceLine
from mlscope.labs.likelihood.result import LikelihoodResult

THETA = np.linspace(0, 1, 401)
THETA_AXIS = Axis("θ", 0, 1)
HEIGHT_AXIS = Axis("height / peak", 0, 1.05)
MAX_TILES = 120


def build_likelihood_plot(result: LikelihoodResult, step: int, guess: float) -> PlotPanel:
    bias = result.biases[step]
    layers: list[PlotLayer] = [
        *([ReferenceLine(x=bias, label="true bias")] if result.is_simulated else []),
        Line(THETA, result.compute_relative_likelihood(THETA, step)),
        Marker(guess, float(result.compute_relative_likelihood(guess, step)), "guess", "other"),
        *([Marker(result.mles[step], 1, "MLE")] if step else []),
    ]
    heads, tails = result.counts_by_step[step]
    note = f"after {format_count(heads, 'head')} and {format_count(tails, 'tail')}"
    y = replace(HEIGHT_AXIS, label="likelihood / peak")
    return PlotPanel("Likelihood", THETA_AXIS, y, layers, note=note)


def build_posterior_plot(result: LikelihoodResult, step: int) -> PlotPanel:
    def compute_shape(distribution: Beta) -> Floats:
        logs = distribution.compute_log_density(THETA)
        return np.exp(logs - logs.max())

    layers: list[PlotLayer] = [
        Line(THETA, compute_shape(result.prior), "prior", "other"),
        Line(THETA, result.compute_relative_likelihood(THETA, step), "likelihood"),
        Line(
            THETA,
            compute_shape(compute_posterior(*result.counts_by_step[step], result.prior)),
            "posterior",
            "test",
        ),
        Marker(result.maps[step], 1, "MAP"),
    ]
    return PlotPanel(
        "Posterior", THETA_AXIS, HEIGHT_AXIS, layers, note="posterior ∝ prior × likelihood"
    )


def build_estimate_plot(result: LikelihoodResult, step: int) -> PlotPanel:
    flips, bias = np.arange(result.last_step + 1), result.biases[step]
    layers: list[PlotLayer] = [
        *([ReferenceLine(y=bias, label="true bias")] if result.is_simulated else []),
        Line(flips[1:], result.mles[1:], "MLE", "train", until=step),
        Line(flips, result.maps, "MAP", "test", until=step),
    ]
    return PlotPanel("Estimates", Axis.from_count("flips", result.last_step), THETA_AXIS, layers)


def build_log_likelihood_plot(result: LikelihoodResult, step: int, guess: float) -> PlotPanel:
    counts, best = result.counts_by_step[step], result.mles[step]
    layers: list[PlotLayer] = [
        Line(THETA[1:-1], compute_log_likelihood(THETA[1:-1], *counts)),
        Marker(guess, float(compute_log_likelihood(guess, *counts)), "guess", "other"),
        *([Marker(best, float(compute_log_likelihood(best, *counts)), "MLE")] if step else []),
    ]
    y = Axis("log-likelihood", -2 * max(step, 1), 0)  # A fixed axis would flatten early steps.
    return PlotPanel(
        "Log-likelihood", THETA_AXIS, y, layers, id="log", note="it peaks at the same θ"
    )


def build_working(result: LikelihoodResult, step: int, guess: float) -> TextPanel:
    lines = _list_working(result, "your guess", guess, step)
    if step:
        lines += _list_working(result, "the MLE", result.mles[step], step)
    return TextPanel("Working", lines)


def _list_working(
    result: LikelihoodResult, name: str, theta: float, step: int
) -> list[str | StyledText]:
    heads, tails = result.counts_by_step[step]
    product, total = (
        float(f(theta, heads, tails)) for f in (compute_likelihood, compute_log_likelihood)
    )
    probabilities = theta, 1 - theta
    p, q = format_operands(
        lambda p, q: p**heads * q**tails, format_number(product), *probabilities, digits=4
    )
    log_operands = format_operands(
        lambda *operands: _sum_logs((heads, tails), operands),
        format_number(total),
        *probabilities,
        digits=4,
    )
    pairs = zip((heads, tails), log_operands, strict=True)
    logs = " + ".join(f"{n} ln {probability}" for n, probability in pairs if n)
    underflows = product == 0 and math.isfinite(total)
    return [
        StyledText(f"At {name}, θ = {p}", "accent"),
        f"L = {p}^{heads} × {q}^{tails}",
        StyledText("  underflows to 0", "bad") if underflows else f"  = {format_number(product)}",
        f"ln L = {logs or 'ln 1'}",
        f"  = {format_number(total)}",
    ]


def build_flip_tiles(result: LikelihoodResult, step: int) -> TilePanel:
    sides = StyledText("T", "test"), StyledText("H", "train")
    tiles = [sides[head] for head in result.is_heads[max(0, step - MAX_TILES) : step].tolist()]
    note = f"the last {MAX_TILES}" if step > MAX_TILES else ""
    return TilePanel("Flips", tiles or [StyledText("none yet", "muted")], note=note)


def _sum_logs(counts: Sequence[int], probabilities: Sequence[float]) -> float:
    return sum(
        n * math.log(probability) for n, probability in zip(counts, probabilities, strict=True) if n
    )
