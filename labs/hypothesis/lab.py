"""The hypothesis test lab: one A/B test by permutation, and three ways in which tests mislead."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms import hypothesis_tests
from mlscope.algorithms.arrays import Floats
from mlscope.content.errors import UserError
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.typed_points import parse_numbers
from mlscope.labs.core.formatting import format_compact, format_count, format_exact
from mlscope.labs.core.lab import DataNotice, TextbookStep
from mlscope.labs.core.panels import Scene
from mlscope.labs.core.progress import track_progress
from mlscope.labs.core.questions import Question
from mlscope.labs.core.script import Script
from mlscope.labs.core.settings import (
    ChoiceSetting,
    FloatSetting,
    IntSetting,
    TextSetting,
    make_log_range,
)
from mlscope.labs.core.table_lab import TableLab
from mlscope.labs.hypothesis import multiple, peeking, permutation, power
from mlscope.labs.hypothesis.groups import (
    Groups,
    count_levels,
    list_levels,
    parse_counts,
    split_column,
)
from mlscope.labs.hypothesis.script import build_permutation_script

PRESENTERS: dict[str, tuple[Callable[[Any, int], Scene], Callable[[Any, int], Question | None]]] = {
    "permutation": (permutation.build_permutation_scene, permutation.ask_about_shuffles),
    "power": (power.build_power_scene, power.ask_about_errors),
    "peeking": (peeking.build_peeking_scene, peeking.ask_about_look),
    "multiple": (multiple.build_multiple_scene, multiple.ask_about_rank),
}
SIMULATED_TEST_COUNT = 2_000
MAX_GROUP_LEVELS = 20
MAX_TEST_COUNT = 200
DEFAULT_SHUFFLED_VALUES, MAX_SHUFFLED_VALUES = 50_000_000, 2_000_000_000


def _is_mode(*modes: str) -> Callable[["HypothesisLab"], bool]:
    return lambda lab: lab.mode in modes


def _is_simulated(lab: "HypothesisLab") -> bool:
    typed_input = {"permutation": lab.counts, "multiple": lab.p_values}.get(lab.mode)
    return not lab.uses_table and not typed_input


def _uses_table(lab: "HypothesisLab") -> bool:
    return lab.uses_table


def _make_level_setting(index: int) -> ChoiceSetting:
    return ChoiceSetting(
        lambda lab: lab.get_default_level(index),
        f"The value of the group column that marks group {'AB'[index]}",
        lambda lab: lab.levels,
        when=_uses_table,
    )


class HypothesisLab(TableLab):
    """Shuffling an A/B test's labels gives its p-value; then power, peeking and many tests."""

    title = "Hypothesis tests"
    concept = "hypothesis-test"
    headline = ("p_value", "false_positive_rate", "simulated_power", "discoveries")
    result: (
        permutation.PermutationResult
        | power.PowerResult
        | peeking.PeekingResult
        | multiple.MultipleResult
    )

    effect = FloatSetting(
        lambda lab: 0.07 if lab.mode == "multiple" else 0.05,
        "The true difference in conversion rate, B − A",
        -1,
        1,
        (-0.05, 0, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2),
        when=lambda lab: _is_simulated(lab) and lab.mode != "peeking",
    )
    size = IntSetting(
        500,
        "How many users each group has",
        2,
        10_000_000,
        make_log_range(10, 1_000_000, (1, 2, 3, 5, 7)),
        when=_is_simulated,
    )
    experiment = ChoiceSetting(
        "permutation",
        "One test by shuffling; error types and power; stopping early; or many tests at once",
        tuple(PRESENTERS),
        when=lambda lab: not lab.uses_table,
    )
    alpha = FloatSetting(
        0.05,
        "The significance level: reject the null hypothesis if p is at most this",
        1e-6,
        0.5,
        (0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2),
    )
    counts = TextSetting(
        "",
        "Type your own conversions/size for A and B, such as 30/200 45/200",
        ("", "30/200 45/200"),
        when=lambda lab: lab.mode == "permutation" and not lab.uses_table,
    )
    group = ChoiceSetting(
        lambda lab: lab.group_names[0] if lab.uses_table else "",
        "The column that says which group a row is in",
        lambda lab: lab.group_names if lab.uses_table else (),
        when=_uses_table,
    )
    column = ChoiceSetting(
        lambda lab: lab.outcome_names[0] if lab.uses_table else "",
        "The outcome to compare: a column of numbers, or one with two values",
        lambda lab: lab.outcome_names if lab.uses_table else (),
        when=_uses_table,
    )
    group_a = _make_level_setting(0)
    group_b = _make_level_setting(1)
    looks = IntSetting(10, "How often a running test is checked", 1, 100, when=_is_mode("peeking"))
    correction = ChoiceSetting(
        "none",
        "How the threshold allows for the number of looks or tests",
        lambda lab: hypothesis_tests.CORRECTIONS[: 2 if lab.mode == "peeking" else None],
        when=_is_mode("peeking", "multiple"),
    )
    tests = IntSetting(
        20,
        "How many A/B tests are run",
        1,
        MAX_TEST_COUNT,
        (1, 2, 5, 10, 20, 50, 100, 200),
        when=lambda lab: lab.mode == "multiple" and not lab.p_values,
    )
    real_effects = IntSetting(
        lambda lab: lab.tests // 4,
        "How many of the tests have the effect; the others have none",
        0,
        lambda lab: lab.tests,
        when=lambda lab: lab.mode == "multiple" and not lab.p_values,
    )
    p_values = TextSetting(
        "",
        "Type your own p-values, such as 0.004 0.03 0.02 0.2",
        ("", "0.004 0.03 0.02 0.2"),
        when=_is_mode("multiple"),
    )
    base_rate = FloatSetting(
        0.1,
        "Group A's true conversion rate",
        1e-4,
        0.9999,
        (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5),
        when=_is_simulated,
        is_advanced=True,
    )
    permutations = IntSetting(
        lambda lab: lab.default_permutation_count,
        "How many times the labels are shuffled in all",
        10,
        100_000,
        make_log_range(10, 100_000),
        when=_is_mode("permutation"),
        is_advanced=True,
    )

    @property
    def uses_table(self) -> bool:
        return "data" in self.address.values

    @property
    def mode(self) -> str:
        """A table holds one test, and so allows no other experiment."""
        return "permutation" if self.uses_table else self.experiment

    def is_setting_active(self, name: str) -> bool:
        if name == "seed":
            return self.mode != "multiple" or not self.p_values
        return name not in ("missing", "categorical") and super().is_setting_active(name)

    @cached_property
    def group_names(self) -> list[str]:
        """The columns with few values: those with two, and of those the named levels, first."""
        counts = {column: count_levels(column) for column in self.table.columns}
        columns = [column for column, count in counts.items() if 2 <= count <= MAX_GROUP_LEVELS]
        is_outcome = "target" in self.address.values
        columns.sort(key=lambda c: (is_outcome and c is self.target, counts[c] > 2, not c.levels))
        if not columns:
            raise UserError(
                f"{self.table.name} has no column of groups, with 2 to {MAX_GROUP_LEVELS} values."
            )
        return [column.name for column in columns]

    @cached_property
    def outcome_names(self) -> list[str]:
        """The columns that can be compared, with the target or a requested feature first."""
        requested = [self.table.get_column(name) for name in self.address.features]
        names = [
            column.name
            for column in [*filter(None, [self.target]), *requested, *self.table.columns]
            if column.name != self.group and column.missing_count < self.table.row_count
            if column.kind == "number" or len(column.levels) == 2
        ]
        if not names:
            raise UserError(f"Besides {self.group}, no column holds numbers or two values.")
        return list(dict.fromkeys(names))

    @cached_property
    def levels(self) -> list[str]:
        return list_levels(self.table.get_column(self.group)) if self.uses_table else [""]

    def get_default_level(self, index: int) -> str:
        """Return the first level that the other group does not have."""
        other = (
            self.group_a if index else self.group_b if "group_b" in self.address.values else None
        )
        return next((level for level in self.levels if level != other), "")

    @cached_property
    def groups(self) -> Groups:
        if self.uses_table:
            outcome, group = map(self.table.get_column, (self.column, self.group))
            return split_column(outcome, group, (self.group_a, self.group_b))
        if self.counts:
            return parse_counts(self.counts)
        a, b = self.make_rng(1).binomial(self.size, [self.base_rate, self.true_rate]).tolist()
        return Groups(("A", "B"), (self.size, self.size), (a, b))

    @property
    def true_rate(self) -> float:
        if not 0 <= (rate := round(self.base_rate + self.effect, 12)) <= 1:
            raise UserError(
                f"base_rate + effect is B's conversion rate, so it must be from 0 to 1, "
                f"not {format_exact(rate)}."
            )
        return rate

    @property
    def default_permutation_count(self) -> int:
        row_count = sum(self.groups.sizes) if self.groups.values else 1
        return int(make_log_range(200, np.clip(DEFAULT_SHUFFLED_VALUES / row_count, 200, 1e4))[-1])

    @property
    def subject(self) -> str:
        if self.uses_table:
            return f"{self.table.name}: {self.column} by {self.group}"
        return f"{self.size:,} users a group (generated)" if _is_simulated(self) else "typed input"

    def describe_rows(self) -> DataNotice:
        (a, b), row_count = self.groups.names, sum(self.groups.sizes)
        detail = f"{self.column} is compared between {a} and {b} of {self.group}."
        if unused_count := self.table.row_count - row_count:
            detail += f" Left out, as missing or in neither: {format_count(unused_count, 'row')}."
        return DataNotice(f"{format_count(row_count, 'row')} compared", detail)

    def run(self) -> Any:
        if self.mode == "permutation":
            return self._run_permutations()
        if self.mode == "multiple":
            return self._run_many_tests()
        if self.mode == "power":
            rates = self.base_rate, self.true_rate
            z = np.array(
                [self._simulate(rate, [self.size], i)[:, 0] for i, rate in enumerate(rates)]
            )
            totals = _list_totals(SIMULATED_TEST_COUNT)
            return power.PowerResult(self.base_rate, self.effect, self.size, self.alpha, z, totals)
        if self.looks > self.size:
            raise UserError(f"{self.looks} looks need a size of at least {self.looks}.")
        sizes = self.size * np.arange(1, self.looks + 1) // self.looks
        threshold = hypothesis_tests.compute_thresholds(self.looks, self.alpha, self.correction)[0]
        z = self._simulate(self.base_rate, sizes.tolist(), 0)
        return peeking.PeekingResult(sizes, self.alpha, float(threshold), z)

    def _simulate(self, rate: float, sizes: list[int], stream: int) -> Floats:
        return hypothesis_tests.simulate_ab_tests(
            self.base_rate, rate, sizes, SIMULATED_TEST_COUNT, self.make_rng(3 + stream)
        )

    def _run_permutations(self) -> permutation.PermutationResult:
        groups, count, rng = self.groups, self.permutations, self.make_rng(2)
        if groups.values is None:
            differences = hypothesis_tests.draw_permuted_rate_differences(
                int(sum(groups.totals)), *groups.sizes, count, rng
            )
        elif count * sum(groups.sizes) > MAX_SHUFFLED_VALUES:
            raise UserError(
                f"{count:,} shuffles of {sum(groups.sizes):,} rows is over the limit of "
                f"{MAX_SHUFFLED_VALUES:,} shuffled values. Lower permutations."
            )
        else:
            shuffles = hypothesis_tests.iter_permuted_differences(*groups.values, count, rng)
            differences = np.array(list(track_progress(shuffles, count, "Shuffling")))
        return permutation.PermutationResult(groups, differences, _list_totals(count), self.alpha)

    def _run_many_tests(self) -> multiple.MultipleResult:
        if self.p_values:
            p_values = np.sort(parse_numbers(self.p_values.replace(";", " "), "p_values"))
            if not 1 <= len(p_values) <= MAX_TEST_COUNT or p_values[0] < 0 or p_values[-1] > 1:
                raise UserError(f"p_values takes 1 to {MAX_TEST_COUNT} numbers from 0 to 1.")
            return multiple.MultipleResult(p_values, None, self.alpha, self.correction)
        null, real = (
            self._simulate(rate, [self.size], stream)[: self.tests, 0]
            for stream, rate in enumerate([self.base_rate, self.true_rate])
        )
        has_effect = np.arange(self.tests) < self.real_effects
        p_values = hypothesis_tests.compute_normal_p_values(np.where(has_effect, real, null))
        order, is_real = np.argsort(p_values, kind="stable"), has_effect & (self.effect != 0)
        return multiple.MultipleResult(p_values[order], is_real[order], self.alpha, self.correction)

    def build_scene(self, step: int) -> Scene:
        return PRESENTERS[self.mode][0](self.result, step)

    def build_question(self, step: int) -> Question | None:
        return PRESENTERS[self.mode][1](self.result, step + 1)

    def get_textbook_step(self, step: int) -> TextbookStep | None:
        result = self.result
        if isinstance(result, permutation.PermutationResult):
            values = {
                "observed": format_compact(abs(result.groups.difference)),
                "statistics": format_vector(np.abs(result.differences[: result.totals[step]])),
                "count": str(result.count_extreme(step)),
            }
            return TextbookStep("permutation-test", values)
        if isinstance(result, multiple.MultipleResult) and self.correction == "benjamini_hochberg":
            values = {"m": str(len(result.p_values)), "ordered": format_vector(result.p_values)}
            return TextbookStep("benjamini-hochberg", values)
        return None

    def get_source_objects(self, step: int) -> Sequence[Any]:
        if self.mode == "multiple":
            if step == self.last_step:
                return [hypothesis_tests.compute_thresholds, hypothesis_tests.count_rejections]
            return [hypothesis_tests.compute_thresholds]
        if self.mode != "permutation":
            formulas = [hypothesis_tests.compute_power] if self.mode == "power" else []
            return [
                hypothesis_tests.simulate_ab_tests,
                hypothesis_tests.compute_proportion_z,
                *formulas,
            ]
        return [
            hypothesis_tests.iter_permuted_differences
            if self.groups.values
            else hypothesis_tests.draw_permuted_rate_differences,
            hypothesis_tests.count_extreme,
            hypothesis_tests.compute_permutation_p_value,
        ]

    def build_script(self, step: int) -> Script:
        if not isinstance(self.result, permutation.PermutationResult):
            raise UserError("Only experiment=permutation has a script.")
        return build_permutation_script(self.result)


def _list_totals(count: int) -> list[int]:
    """Return how many repetitions each step has reached: 0, 1, 2, 5, 10, 20 and so on."""
    return [0, *map(int, make_log_range(1, count - 1)), count]
