"""Error types and power: each step repeats an A/B test, without an effect and with one."""

import math
from dataclasses import dataclass

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.distributions import normal_isf
from mlscope.algorithms.hypothesis_tests import compute_power, compute_required_size
from mlscope.labs.core.formatting import format_count, format_exact, format_number
from mlscope.labs.core.panels import MatrixPanel, Scene, StyledText
from mlscope.labs.core.plots import (
    Axis,
    Histogram,
    Line,
    Marker,
    PlotLayer,
    PlotPanel,
    ReferenceLine,
)
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question

TARGET_POWER = 0.8
BIN_COUNT = 30
OUTCOMES = {
    "A type I error": "That is rejecting the null hypothesis when there is no effect.",
    "A type II error": "That is failing to reject the null hypothesis when there is an effect.",
    "A correct decision": "That is rejecting with an effect, or not rejecting without one.",
}


@dataclass(frozen=True, eq=False)
class PowerResult:
    base_rate: float
    effect: float
    size: int
    alpha: float
    z: Floats
    """Of the tests without the effect, then of those with it: shape (2, n_tests)."""
    totals: list[int]

    @property
    def last_step(self) -> int:
        return len(self.totals) - 1

    @property
    def critical_z(self) -> float:
        return normal_isf(self.alpha / 2)

    def count_rejections(self, step: int) -> list[int]:
        return (np.abs(self.z[:, : self.totals[step]]) >= self.critical_z).sum(axis=1).tolist()

    def compute_power(self, size: int) -> float:
        return compute_power(self.base_rate, self.base_rate + self.effect, size, self.alpha)

    @property
    def required_size(self) -> float:
        rate = self.base_rate + self.effect
        return compute_required_size(self.base_rate, rate, self.alpha, TARGET_POWER)


def build_power_scene(result: PowerResult, step: int) -> Scene:
    total, counts = result.totals[step], result.count_rejections(step)
    metrics = {
        "false_positive_rate": counts[0] / total if step else math.nan,
        "simulated_power": counts[1] / total if step else math.nan,
        "power": result.compute_power(result.size),
        "required_size": result.required_size,
    }
    panels = [_build_z_plot(result, step), _build_matrix(result, step), _build_power_plot(result)]
    return Scene(_build_caption(result, step), metrics, panels)


def _build_caption(result: PowerResult, step: int) -> str:
    total, (false_count, true_count) = result.totals[step], result.count_rejections(step)
    if not step:
        return (
            f"Each step repeats an A/B test of {result.size:,} users a group in two worlds: with "
            f"no effect, and with B's rate changed by {format_exact(result.effect)}. A test "
            "rejects the null hypothesis if z, the difference over its standard error, is beyond "
            f"±{format_number(result.critical_z)}."
        )
    caption = (
        f"With no effect, the share that reject (type I errors) is {false_count:,}/{total:,} = "
        f"{format_number(false_count / total)}; α is {format_exact(result.alpha)}."
    )
    if not result.effect:
        return f"{caption} Since effect is 0, the second world is the same. Raise it to see power."
    caption += (
        f" With the effect it is {true_count:,}/{total:,} = {format_number(true_count / total)}: "
        "an estimate of the power. The rest are type II errors."
    )
    if step == result.last_step:
        caption += f" For 80% power, a group needs {format_count(result.required_size, 'user')}."
    return caption


def _build_z_plot(result: PowerResult, step: int) -> PlotPanel:
    x = Axis.from_values("z", result.z, [-result.critical_z, result.critical_z])
    edges = np.linspace(x.low, x.high, BIN_COUNT + 1)
    null, real = (np.histogram(z[: result.totals[step]], edges)[0] for z in result.z)
    layers: list[PlotLayer] = [
        Histogram(edges, real, "effect", "test"),
        Histogram(edges, -null, "no effect"),
        *(ReferenceLine(sign * result.critical_z, role="accent") for sign in (-1, 1)),
    ]
    top = max(4, null.max(), real.max())
    y = Axis("tests", -top, top, is_integer=True)
    return PlotPanel("Tests", x, y, layers, note="beyond the lines, a test rejects")


def _build_matrix(result: PowerResult, step: int) -> MatrixPanel:
    rejections = np.array(result.count_rejections(step), dtype=float)
    labels = [
        [StyledText("right", "good"), StyledText("type I", "bad")],
        [StyledText("type II", "bad"), StyledText("right", "good")],
    ]
    return MatrixPanel(
        "Errors",
        ["no effect", "effect"],
        ["not rejected", "rejected"],
        np.column_stack([result.totals[step] - rejections, rejections]),
        decimals=0,
        labels=labels if result.effect else labels[:1] * 2,
    )


def _build_power_plot(result: PowerResult) -> PlotPanel:
    required = result.required_size if result.effect else result.size
    x = Axis.from_values("size", [10, 3 * result.size, 3 * required], log=True)
    sizes = x.get_cell_centers(60).round()
    layers: list[PlotLayer] = [
        ReferenceLine(y=TARGET_POWER),
        Line(sizes, np.array([result.compute_power(size) for size in sizes])),
        Marker(result.size, result.compute_power(result.size), "this test"),
    ]
    return PlotPanel("Power", x, Axis("power", 0, 1), layers, note="by the normal approximation")


def ask_about_errors(result: PowerResult, step: int) -> Question | None:
    """Ask about `step`, which is not on screen yet."""
    total, has_effect = result.totals[step], step // 2 % 2 if result.effect else 0
    if step % 2 or not result.effect:
        z = result.z[has_effect, total - 1]
        is_rejected = abs(z) >= result.critical_z
        return make_choice_question(
            f"A test in the world with {'the' if has_effect else 'no'} effect gets z = "
            f"{format_number(z)}. Tests reject beyond ±{format_number(result.critical_z)}. "
            "What is its result?",
            list(OUTCOMES)[2 if is_rejected == has_effect else has_effect],
            f"It {'rejects' if is_rejected else 'does not reject'} the null hypothesis, which is "
            f"{'false' if has_effect else 'true'} there.",
            OUTCOMES,
            concept="statistical-power",
            is_self_contained=True,
        )
    error_count = total - result.count_rejections(step)[1]
    return make_number_question(
        f"Of {total:,} tests with a real effect, {error_count:,} will be type II errors. "
        "What power do they show?",
        1 - error_count / total,
        f"Power is the share that reject: 1 − {error_count:,}/{total:,} = "
        f"{format_number(1 - error_count / total)}.",
        {
            error_count / total: "That is β, the type II error rate. Power is 1 − β.",
            1 - result.alpha: "That is 1 − α, which concerns tests with no effect.",
        },
        concept="statistical-power",
        is_self_contained=True,
        hidden_panels=("power",),
    )
