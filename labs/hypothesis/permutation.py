"""The permutation test: each step shuffles the group labels some more times."""

import math
from dataclasses import dataclass
from functools import cached_property
from operator import sub

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.distributions import normal_isf, t_isf
from mlscope.algorithms.hypothesis_tests import (
    compute_normal_p_values,
    compute_permutation_p_value,
    compute_proportion_z,
    count_extreme,
    run_welch_test,
)
from mlscope.labs.core.formatting import (
    format_class_name,
    format_compact,
    format_count,
    format_equation,
    format_exact,
    format_number,
    truncate_text,
)
from mlscope.labs.core.panels import Scene, StyledText, TablePanel, TextPanel
from mlscope.labs.core.plots import Axis, Histogram, Line, PlotLayer, PlotPanel, ReferenceLine
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.hypothesis.groups import Groups

BIN_COUNT = 40


@dataclass(frozen=True, eq=False)
class PermutationResult:
    groups: Groups
    differences: Floats
    """B − A after each shuffle."""
    totals: list[int]
    """How many shuffles have been made by each step."""
    alpha: float

    @property
    def last_step(self) -> int:
        return len(self.totals) - 1

    def count_extreme(self, step: int) -> int:
        return count_extreme(self.differences[: self.totals[step]], self.groups.difference)

    @cached_property
    def p_values(self) -> Floats:
        """At each step. There is none before the first shuffle."""
        observed = self.groups.difference
        values = [compute_permutation_p_value(self.differences[:n], observed) for n in self.totals]
        return np.array([math.nan, *values[1:]])

    @cached_property
    def bin_edges(self) -> Floats:
        """Rates differ by multiples of one success, so a bin holds a whole number of those."""
        limit = float(np.abs(self.differences).max()) or 1.0
        width, origin = 2 * limit / BIN_COUNT, 0.0
        if self.groups.values is None:
            spacing = sum(1 / size for size in self.groups.sizes)
            width, origin = spacing * math.ceil(width / spacing), self.differences[0] + spacing / 2
        first, last = (math.floor((end - origin) / width) for end in (-limit, limit))
        return origin + width * np.arange(first, last + 2)


def build_permutation_scene(result: PermutationResult, step: int) -> Scene:
    formula_p_value, working = _run_formula_test(result)
    metrics = {
        "p_value": float(result.p_values[step]),
        "difference": result.groups.difference,
        "shuffles": result.totals[step],
        "extreme_count": result.count_extreme(step),
        "formula_p_value": formula_p_value,
    }
    panels = [
        _build_null_plot(result, step),
        _build_group_table(result, step),
        _build_p_value_plot(result, step),
        working,
    ]
    return Scene(_build_caption(result, step), metrics, panels, "" if step else "groups")


def _format_names(groups: Groups) -> list[str]:
    return [format_class_name(name, 14).replace("class ", "group ", 1) for name in groups.names]


def _format_p_value(result: PermutationResult, step: int) -> str:
    count, total = result.count_extreme(step), result.totals[step]
    return f"p = ({count:,} + 1)/({total:,} + 1) = {format_number(result.p_values[step])}"


def _build_caption(result: PermutationResult, step: int) -> str:
    groups, total = result.groups, result.totals[step]
    if not step:
        a, b = _format_names(groups)
        means = [format_number(mean) for mean in groups.means]
        if groups.values is None:
            pairs = zip(groups.totals, groups.sizes, means, strict=True)
            means = [f"{count:,.0f}/{size:,} = {mean}" for count, size, mean in pairs]
        return (
            f"The {truncate_text(groups.outcome, 36)} is {means[0]} in {a} and {means[1]} in {b}, "
            f"a difference of {format_number(groups.difference)}. Is that luck? If the groups do "
            "not really differ (the null hypothesis), shuffling their labels should often give as "
            "much."
        )
    count = (
        f"{result.count_extreme(step):,} of {format_count(total, 'shuffle')} gave a difference at "
        f"least as far from 0 as {format_number(groups.difference)}, so "
        f"{_format_p_value(result, step)}."
    )
    if step < result.last_step:
        latest = format_number(round(result.differences[total - 1], 12))
        return (
            f"Shuffle {total:,} deals the rows into two groups at random, and they differ by "
            f"{latest}. So far {count} The + 1 is for the real labels."
        )
    alpha = format_exact(result.alpha)
    if result.p_values[step] <= result.alpha:
        return (
            f"{count} That is at most α = {alpha}, so reject the null hypothesis: luck alone "
            "seldom gives such a difference."
        )
    return (
        f"{count} That is above α = {alpha}, so do not reject the null hypothesis. "
        "This does not show that the groups are the same."
    )


def _build_null_plot(result: PermutationResult, step: int) -> PlotPanel:
    edges, observed = result.bin_edges, result.groups.difference
    heights = np.histogram(result.differences[: result.totals[step]], edges)[0]
    layers: list[PlotLayer] = [
        Histogram(edges, heights, "shuffles"),
        ReferenceLine(-observed),
        ReferenceLine(observed, label="observed", role="accent"),
    ]
    x = Axis.from_values("difference", edges, [-observed, observed])
    y = Axis.from_count("count", max(5, int(heights.max())))
    note = "p: the share on or beyond the two lines"
    return PlotPanel("Null distribution", x, y, layers, note=note)


def _build_group_table(result: PermutationResult, step: int) -> TablePanel:
    groups = result.groups
    means, (size_a, size_b) = groups.means, groups.sizes
    rows: list[list[str | float | None]] = [
        [groups.names[index], groups.sizes[index], means[index]] for index in (0, 1)
    ]
    rows.append(["difference", None, groups.difference])
    columns = ["group", "size", "observed"]
    if step:
        difference = result.differences[result.totals[step] - 1]
        mean_a = (sum(groups.totals) - size_b * difference) / (size_a + size_b)
        for row, value in zip(rows, (mean_a, mean_a + difference, difference), strict=True):
            row.append(round(value, 12))
        columns.append(f"shuffle {result.totals[step]:,}")
    return TablePanel("Groups", columns, rows, note=groups.outcome)


def _build_p_value_plot(result: PermutationResult, step: int) -> PlotPanel:
    totals, p_values = np.array(result.totals[1:]), result.p_values[1:]
    layers: list[PlotLayer] = [
        ReferenceLine(y=result.alpha, label=f"α = {format_exact(result.alpha)}"),
        Line(totals, p_values, "p", until=result.totals[step]),
    ]
    x = Axis.from_values("shuffles", totals, log=True)
    y = Axis.from_values("p-value", p_values, [result.alpha, 1], log=True)
    return PlotPanel("p-value", x, y, layers, note="more shuffles measure p more exactly")


def _run_formula_test(result: PermutationResult) -> tuple[float, TextPanel]:
    """Return the p-value of the z-test or of Welch's t-test, and its working."""
    groups, (n_a, n_b) = result.groups, result.groups.sizes
    difference = format_number(groups.difference)
    lines: list[str | StyledText] = [
        f"difference: {format_equation('{} − {}', sub, difference, *groups.means[::-1])}"
    ]
    if groups.values is None:
        title, pooled = "Two-proportion z-test", sum(groups.totals) / (n_a + n_b)
        error = math.sqrt(pooled * (1 - pooled) * (1 / n_a + 1 / n_b))
        z = compute_proportion_z(groups.totals[0], n_a, groups.totals[1], n_b)
        p_value, symbol = float(compute_normal_p_values(z)), "z"
        variance = sum(m * (1 - m) / n for m, n in zip(groups.means, groups.sizes, strict=True))
        radius = normal_isf(result.alpha / 2) * math.sqrt(variance)
        lines += [
            f"pooled rate r: {sum(groups.totals):,.0f}/{n_a + n_b:,} = {format_number(pooled)}",
            f"SE = √(r(1 − r)(1/{n_a:,} + 1/{n_b:,})) = {format_number(error)}",
        ]
    else:
        title, symbol = "Welch's t-test", "t"
        error, df, p_value = run_welch_test(*groups.values)
        radius = t_isf(result.alpha / 2, df) * error
        lines += [
            f"SE = √(s₁²/n₁ + s₂²/n₂) = {format_number(error)}",
            f"degrees of freedom: {format_compact(df)}",
        ]
    if error:
        statistic = format_number(groups.difference / error)
        working = format_equation("{}/{}", lambda a, b: a / b, statistic, groups.difference, error)
        low, high = (format_number(groups.difference + sign * radius) for sign in (-1, 1))
        lines += [
            f"{symbol} = {working}",
            StyledText(f"two-sided p = {format_number(p_value)}", "accent"),
            f"{format_compact(100 * (1 - result.alpha))}% confidence interval: {low} to {high}",
        ]
        if groups.values is None:
            lines.append(StyledText("The interval uses each group's own rate, not r.", "muted"))
    else:
        lines.append("No outcome varies, so this test does not apply.")
    note = "an approximation that needs no shuffles"
    return p_value, TextPanel("Formula", [StyledText(title, "accent"), *lines], note=note)


def ask_about_shuffles(result: PermutationResult, step: int) -> Question | None:
    """Ask about `step`, which is not on screen yet."""
    count, total = result.count_extreme(step), result.totals[step]
    observed, p_value = result.groups.difference, float(result.p_values[step])
    if step == result.last_step:
        options = {
            "Reject the null hypothesis": "That needs p at or below α.",
            "Do not reject the null hypothesis": "That is the conclusion when p is above α.",
            "The null hypothesis is proved true": "A test can never prove the null hypothesis.",
            "The null hypothesis has probability p": "p assumes the null; it is not its chance.",
        }
        return make_choice_question(
            f"The final p-value is {format_number(p_value)}, and α is "
            f"{format_exact(result.alpha)}. What is the conclusion?",
            list(options)[p_value > result.alpha],
            _build_caption(result, step),
            options,
            is_self_contained=True,
        )
    if total == result.totals[step - 1] + 1:
        options = {
            "Yes": "It is nearer to 0 than the observed difference is.",
            "No": "A two-sided test ignores the sign, and counts a tie.",
        }
        return make_choice_question(
            f"The observed difference is {format_compact(observed)}, and the next shuffle gives "
            f"{format_compact(round(result.differences[total - 1], 12))}. "
            "Does a two-sided test count it as at least as extreme?",
            "Yes" if count > result.count_extreme(step - 1) else "No",
            f"Compare their distances from 0. Now {_format_p_value(result, step)}.",
            options,
            concept="permutation-test",
            is_self_contained=True,
        )
    return make_number_question(
        f"Of {total:,} shuffles, {count:,} will be at least as extreme as the observed difference. "
        "What is the p-value, counting the real labels as one more?",
        p_value,
        f"{_format_p_value(result, step)}.",
        {
            count / total: "That leaves out the real labels: add 1 to both counts.",
            1 - p_value: "That is the share that are less extreme.",
        },
        concept="permutation-test",
        is_self_contained=True,
        hidden_panels=("formula",),
    )
