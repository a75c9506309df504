"""Peeking: each step looks once more at many running tests, none of which has an effect."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.distributions import normal_isf
from mlscope.labs.core.formatting import format_compact, format_count, format_exact, format_number
from mlscope.labs.core.panels import Scene
from mlscope.labs.core.plots import Axis, Line, PlotLayer, PlotPanel, ReferenceLine
from mlscope.labs.core.questions import Question, make_number_question

DRAWN_TEST_COUNT = 6


@dataclass(frozen=True, eq=False)
class PeekingResult:
    sizes: Ints
    """The size of each group at each look."""
    alpha: float
    threshold: float
    """The p-value at or below which a look stops a test."""
    z: Floats
    """Shape (n_tests, n_looks)."""

    @property
    def last_step(self) -> int:
        return len(self.sizes)

    @property
    def critical_z(self) -> float:
        return normal_isf(self.threshold / 2)

    @cached_property
    def stopped_counts(self) -> Ints:
        """How many tests have looked significant at least once, by each step."""
        is_stopped = np.logical_or.accumulate(np.abs(self.z) >= self.critical_z, axis=1)
        return np.append(0, is_stopped.sum(axis=0))

    @cached_property
    def single_look_rates(self) -> Floats:
        """The share that a single look at level alpha would reject, at each step."""
        return np.append(0, (np.abs(self.z) >= normal_isf(self.alpha / 2)).mean(axis=0))


def build_peeking_scene(result: PeekingResult, step: int) -> Scene:
    rates, looks = result.stopped_counts / len(result.z), np.arange(result.last_step + 1)
    metrics = {
        "false_positive_rate": float(rates[step]),
        "single_look_rate": float(result.single_look_rates[step]),
    }
    layers: list[PlotLayer] = [
        ReferenceLine(y=result.alpha, label="α"),
        Line(looks[1:], result.single_look_rates[1:], "one look", "train", step),
        Line(looks[1:], rates[1:], "peeking", "test", step),
    ]
    x = Axis.from_count("look", result.last_step, 1)
    y = Axis.from_values("false positive rate", rates, result.single_look_rates, [2 * result.alpha])
    panels = [PlotPanel("False positives", x, y, layers), _build_path_plot(result, step)]
    return Scene(_build_caption(result, step), metrics, panels)


def _build_caption(result: PeekingResult, step: int) -> str:
    total, threshold = len(result.z), format_compact(result.threshold)
    if not step:
        return (
            f"These {total:,} tests have no real effect, so every rejection is a false positive. "
            f"Each is looked at {format_count(result.last_step, 'time')} as users arrive, and is "
            f"stopped as a success the first time that p ≤ {threshold}."
            + (" That is peeking." if result.last_step > 1 else "")
        )
    return (
        f"Look {step}, at {format_count(result.sizes[step - 1], 'user')} a group. The share "
        f"stopped so far by p ≤ {threshold} is {_format_rate(result, step)}. Looking only now, at "
        f"α = {format_exact(result.alpha)}, would reject "
        f"{format_number(result.single_look_rates[step])} of the tests."
    )


def _format_rate(result: PeekingResult, step: int) -> str:
    before, after = result.stopped_counts[step - 1 : step + 1]
    total = len(result.z)
    return f"({before:,} + {after - before:,})/{total:,} = {format_number(after / total)}"


def _build_path_plot(result: PeekingResult, step: int) -> PlotPanel:
    """Draw a few tests, and one that crosses the line and comes back, if there is one."""
    is_beyond, looks = np.abs(result.z) >= result.critical_z, 1 + np.arange(result.last_step)
    layers: list[PlotLayer] = [
        *(Line(looks, z, role="muted", until=step) for z in result.z[:DRAWN_TEST_COUNT]),
        *(ReferenceLine(y=sign * result.critical_z, role="accent") for sign in (-1, 1)),
        *(
            Line(looks, z, "a false positive", "test", step)
            for z in result.z[is_beyond.any(axis=1) & ~is_beyond[:, -1]][:1]
        ),
    ]
    limit = result.critical_z + 1.5
    x, y = Axis.from_count("look", result.last_step, 1), Axis("z", -limit, limit)
    return PlotPanel("Paths", x, y, layers, note="a test stops beyond the lines")


def ask_about_look(result: PeekingResult, step: int) -> Question | None:
    """Ask about `step`, which is not on screen yet."""
    (before, after), total = result.stopped_counts[step - 1 : step + 1].tolist(), len(result.z)
    return make_number_question(
        f"Of {total:,} tests with no effect, {before:,} have been stopped as significant. The "
        f"next look stops {after - before:,} more. What is the false positive rate then?",
        after / total,
        f"A test that was stopped stays a false positive: {_format_rate(result, step)}.",
        {
            result.alpha: "α is the rate for one look, fixed in advance.",
            (after - before) / total: "That counts this look alone, but the errors add up.",
        },
        concept="peeking",
        is_self_contained=True,
    )
