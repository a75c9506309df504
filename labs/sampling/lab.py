"""The sampling lab. The first steps draw one sample each; later ones draw tens, then hundreds."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.sampling import (
    bootstrap,
    compute_distinct_fraction,
    compute_expected_distinct_fraction,
    compute_percentile_interval,
    compute_skewness,
    draw_sample_means,
    iter_resample_indices,
)
from mlscope.content.errors import UserError
from mlscope.labs.common.equations import format_vector
from mlscope.labs.core.formatting import format_count
from mlscope.labs.core.lab import DataNotice, TextbookStep
from mlscope.labs.core.panels import Scene
from mlscope.labs.core.preparation import check_magnitude
from mlscope.labs.core.progress import track_progress
from mlscope.labs.core.questions import Question
from mlscope.labs.core.settings import ChoiceSetting, FloatSetting, IntSetting, make_log_range
from mlscope.labs.core.table_lab import TableLab
from mlscope.labs.sampling.questions import ask_about_resamples, ask_about_samples
from mlscope.labs.sampling.result import SamplingResult
from mlscope.labs.sampling.scenes import build_bootstrap_scene, build_means_scene

POPULATIONS: dict[str, Callable[[Floats], Floats]] = {
    "skewed": lambda q: -10 * np.log1p(-q),
    "long_tail": lambda q: 2 * np.log1p(-q) ** 2 * (1 - np.log1p(-q) / 4),
    "flat": lambda q: 20 * q,
    "two_humps": lambda q: np.where(q < 0.5, 5, 15) + np.arcsin(4 * (q % 0.5) - 1) * 2,
}
"""Each gives the value below which a share q of the population lies."""
POPULATION_SIZE = 10_000
MAX_DRAWN_VALUES = 200_000_000


def _is_bootstrap(lab: "SamplingLab") -> bool:
    return lab.method == "bootstrap"


class SamplingLab(TableLab):
    """Means of samples turn normal, and the bootstrap gets their spread from one sample."""

    title = "Sampling"
    concept = "central-limit-theorem"
    headline = ("draws", "spread")
    result: SamplingResult

    size = IntSetting(
        30,
        "How many values a sample holds",
        1,
        1000,
        (1, 2, 3, 5, 10, 30, 100, 300, 1000),
        when=lambda lab: not (lab.uses_table and _is_bootstrap(lab)),
    )
    method = ChoiceSetting(
        lambda lab: "bootstrap" if lab.uses_table else "means",
        "Draw fresh samples from the population, or resample a single one",
        ("means", "bootstrap"),
    )
    population = ChoiceSetting(
        "skewed",
        "The shape of the generated population",
        tuple(POPULATIONS),
        when=lambda lab: not lab.uses_table,
    )
    column = ChoiceSetting(
        lambda lab: lab.numeric_names[0] if lab.uses_table else "",
        "The column of your table to sample",
        lambda lab: lab.numeric_names if lab.uses_table else (),
        when=lambda lab: lab.uses_table,
    )
    statistic = ChoiceSetting("mean", "What is estimated", ("mean", "median"), when=_is_bootstrap)
    confidence = FloatSetting(
        0.95,
        "The share of the resampled statistics that the interval holds",
        0.5,
        0.999,
        (0.5, 0.8, 0.9, 0.95, 0.99),
        when=_is_bootstrap,
        view=True,
    )
    draws = IntSetting(
        1000, "How many samples to draw in all", 10, 10_000, make_log_range(10, 10_000)
    )

    @property
    def uses_table(self) -> bool:
        return "data" in self.address.values

    def is_setting_active(self, name: str) -> bool:
        return name not in ("missing", "categorical") and super().is_setting_active(name)

    @cached_property
    def numeric_names(self) -> list[str]:
        """The columns that can be sampled, with the target or a requested feature first."""
        requested = [self.table.get_column(name) for name in self.address.features]
        candidates = [*requested, *filter(None, [self.target]), *self.table.columns]
        names = [column.name for column in candidates if column.kind == "number"]
        if not names:
            raise UserError(f"{self.table.name} has no column of numbers to sample.")
        return list(dict.fromkeys(names))

    @cached_property
    def population_values(self) -> Floats:
        if not self.uses_table:
            return POPULATIONS[self.population](
                (np.arange(POPULATION_SIZE) + 0.5) / POPULATION_SIZE
            )
        values = self.table.get_column(self.column).values
        values = values[np.isfinite(values)]
        check_magnitude(self.column, values)
        if len(values) < 2:
            raise UserError(f"{self.column} has at most one usable row, and sampling needs two.")
        return values

    @property
    def subject(self) -> str:
        source = f"{self.population} (generated)"
        source = f"{self.table.name}: {self.column}" if self.uses_table else source
        return (
            f"{'resamples' if _is_bootstrap(self) else 'samples'} of {self.result.size:,}, {source}"
        )

    def describe_rows(self) -> DataNotice:
        values = format_count(len(self.population_values), "value")
        role = "the one sample" if _is_bootstrap(self) else "the population"
        return DataNotice(values, f"The {values} of {self.column} that are not missing are {role}.")

    def run(self) -> SamplingResult:
        pool, size, name = self.population_values, self.size, "mean"
        measure: Callable[[Floats], Any] = np.mean
        if _is_bootstrap(self):
            name, measure = self.statistic, np.mean if self.statistic == "mean" else np.median
            pool = np.sort(pool if self.uses_table else self.make_rng(1).choice(pool, size))
            if (size := len(pool)) * self.draws > MAX_DRAWN_VALUES:
                raise UserError(
                    f"{self.draws:,} resamples of {size:,} values is over the limit of "
                    f"{MAX_DRAWN_VALUES:,} drawn values. Lower draws."
                )
            statistics = bootstrap(pool, self.draws, measure, self.seed)
        else:
            statistics = draw_sample_means(pool, size, self.draws, self.seed)
        totals = [0, *map(int, make_log_range(1, self.draws - 1, range(1, 10))), self.draws]
        # The same seed draws the same rows again, to keep each step's last sample.
        samples = iter_resample_indices(len(pool), self.draws, size, self.seed)
        latest, fractions = [np.empty(0, np.intp)], []
        for total, indices in enumerate(track_progress(samples, self.draws, "Drawing"), 1):
            if _is_bootstrap(self):
                fractions.append(compute_distinct_fraction(indices, size))
            if total == totals[len(latest)]:
                latest.append(indices.copy())
        return SamplingResult(
            self.population_values,
            not self.uses_table,
            pool,
            size,
            name,
            float(measure(self.population_values)),
            float(measure(pool)),
            statistics,
            totals,
            latest,
            np.cumsum(fractions) / np.arange(1, len(fractions) + 1),
        )

    def build_scene(self, step: int) -> Scene:
        result = self.result
        drawn_statistics = result.statistics[: result.totals[step]]
        is_known = result.is_generated or not _is_bootstrap(self)
        metrics = {
            "draws": len(drawn_statistics),
            "truth": result.reference if is_known else math.nan,
            "centre": float(drawn_statistics.mean()) if step else math.nan,
            "spread": float(drawn_statistics.std(ddof=1)) if step > 1 else math.nan,
            "skew": compute_skewness(drawn_statistics),
        }
        if _is_bootstrap(self):
            return build_bootstrap_scene(result, self.confidence, step, drawn_statistics, metrics)
        return build_means_scene(result, step, drawn_statistics, metrics)

    def build_question(self, step: int) -> Question | None:
        return (ask_about_resamples if _is_bootstrap(self) else ask_about_samples)(
            self.result, step + 1
        )

    def get_textbook_step(self, step: int) -> TextbookStep | None:
        result, draw_count = self.result, self.result.totals[step]
        if result.statistic_name != "mean":
            return None
        values = {
            "values": format_vector(result.pool),
            "indices": f"shape ({draw_count}, {result.size})",
            "means": format_vector(result.statistics[:draw_count]),
        }
        return TextbookStep("bootstrap", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        if _is_bootstrap(self):
            return [
                iter_resample_indices,
                bootstrap,
                *([compute_percentile_interval] if step > 1 else []),
                compute_expected_distinct_fraction,
            ]
        return [iter_resample_indices, draw_sample_means, compute_skewness]
