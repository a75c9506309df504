"""The tuning lab's panels."""

from collections.abc import Callable

import numpy as np

from mlscope.labs.core.panels import (
    Bar,
    BarPanel,
    MatrixPanel,
    Panel,
    StyledText,
    TablePanel,
    make_placeholder,
)
from mlscope.labs.core.plots import Axis, Line, PlotLayer, PlotPanel, Points
from mlscope.labs.core.settings import format_setting
from mlscope.labs.tuning.result import TuningResult


def build_heat_map(result: TuningResult, step: int) -> MatrixPanel:
    means = result.compute_means(step)
    values = np.full((len(result.x.values), len(result.y.values)), np.nan)
    labels: list[list[StyledText | None]] = [[None] * values.shape[1] for _ in values]
    for cell, mean in zip(result.cells, means, strict=False):
        values[cell] = mean
    marked, shades = None, None
    if np.isfinite(means).any():
        row, column = result.cells[result.find_best_so_far(step)]
        labels[row][column] = StyledText("*", "accent")
        marked = result.cells[len(means) - 1]
        shades = min(np.nanmin(means), np.nanmax(means) - 0.01), np.nanmax(means)
    return MatrixPanel(
        "Heat map",
        list(map(format_setting, result.x.values)),
        list(map(format_setting, result.y.values)),
        values,
        result.x.name,
        result.y.name,
        decimals=3,
        shades=shades,
        labels=labels,
        marked=marked,
        note=f"validation {result.data.score_label}; * the best",
    )


def build_validation_curve(result: TuningResult, step: int) -> PlotPanel:
    """Draw the tried candidates that share the best one's second hyperparameter."""
    y_index = result.cells[result.find_best_so_far(step)][1]
    points = sorted((i, index) for index, (i, j) in enumerate(result.cells[:step]) if j == y_index)
    x = np.array([x_index for x_index, _ in points], dtype=float)
    scores = [result.score_candidate(candidate) for _, candidate in points]
    train = np.array([each.train.mean() for each in scores])
    validation = np.array([each.mean for each in scores])
    layers: list[PlotLayer] = [
        Line(x, train, "train", "train"),
        Line(x, validation, "validation", "test"),
        Points(x, train, role="train"),
        Points(x, validation, role="test"),
    ]
    x_axis = Axis.from_levels(result.x.name, list(map(format_setting, result.x.values)))
    y_axis = Axis.from_values(result.data.score_label, train, validation)
    note = f"at {result.y.name} = {format_setting(result.y.values[y_index])}"
    return PlotPanel("Validation curve", x_axis, y_axis, layers, note=note)


def build_ranking(result: TuningResult, step: int) -> TablePanel:
    means = result.compute_means(step)
    order = np.argsort(-np.nan_to_num(means, nan=-np.inf).round(12), kind="stable").tolist()
    rows = [
        [
            *map(format_setting, result.get_parameters(i).values()),
            means[i],
            result.score_candidate(i).validation.std(),
        ]
        for i in order
    ]
    marked = order.index(len(means) - 1) if order else None
    columns = [*result.get_parameters(0), "mean", "sd"]
    return TablePanel(
        "Ranking", columns, rows, marked, note="mean and standard deviation over the folds"
    )


def build_winner_panels(result: TuningResult, step: int) -> list[Panel]:
    """Return the panel of each step after the search, or its placeholder before that step."""
    builders: dict[str, Callable[[str], Panel]] = {
        "Learning curve": lambda title: result.learning_curve.build_panel(
            title, lambda _: _build_learning_curve(result, title)
        ),
        "Nested CV": lambda title: result.nested_scores.build_panel(
            title, lambda _: _build_nested_chart(result, title)
        ),
        "Splits": lambda title: _build_split_chart(result, title),
    }
    return [
        build(title) if step >= first_step else make_placeholder(title, first_step)
        for first_step, (title, build) in enumerate(builders.items(), len(result.cells) + 1)
    ]


def _build_learning_curve(result: TuningResult, title: str) -> PlotPanel:
    sizes, train, validation = result.learning_curve.value
    layers = Line(sizes, train, "train", "train"), Line(sizes, validation, "validation", "test")
    y = Axis.from_values(result.data.score_label, train, validation)
    return PlotPanel(title, Axis.from_values("training rows", sizes), y, layers)


def _build_nested_chart(result: TuningResult, title: str) -> BarPanel:
    scores = result.nested_scores.value
    bars = [
        Bar("best candidate", result.best_score, "accent"),
        Bar("nested", scores.mean(), "test"),
        *(Bar(f"  outer fold {number}", score, "muted") for number, score in enumerate(scores, 1)),
    ]
    return BarPanel(title, bars, 1, note=result.data.score_label)


def _build_split_chart(result: TuningResult, title: str) -> BarPanel:
    bars = [
        Bar(split, score, "accent" if split == result.split else "train")
        for split, score in result.split_scores.items()
    ]
    return BarPanel(title, bars, 1, note=f"the winner's validation {result.data.score_label}")
