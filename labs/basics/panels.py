"""The basics lab's panels. Each shows only what the steps so far have introduced."""

import math

import numpy as np

from mlscope.labs.basics.result import (
    BASELINE_STEP,
    LOSS_STEP,
    SPLIT_STEP,
    BasicsResult,
    LineModel,
    Model,
)
from mlscope.labs.common.equations import format_target_value
from mlscope.labs.core.formatting import format_compact
from mlscope.labs.core.panels import Bar, BarPanel, Panel, StyledText, TablePanel, make_placeholder
from mlscope.labs.core.plots import Axis, Line, PlotLayer, PlotPanel, Points, ReferenceLine, Regions

MAX_LISTED_ROWS = 100
MAX_LISTED_FEATURES = 4
MAX_DRAWN_ERRORS = 40
REGION_CELL_COUNT = 192


def build_plot(result: BasicsResult, step: int) -> PlotPanel:
    data, indices = result.data, result.plotted_indices
    x_axis, y_axis = (
        Axis.from_values(result.feature_name, result.x),
        Axis.from_values(data.target, data.y),
    )
    x, y, classes = result.x[indices], data.y[indices].astype(float), None
    if data.classes:
        y_axis, classes = Axis.from_levels(data.target, data.classes), data.y[indices]
        y += 0.3 * np.sin(indices)  # Spreads the rows of a class, so that they do not overlap.
    is_test = np.isin(indices, data.test) & (step >= SPLIT_STEP)
    layers: list[PlotLayer] = [Points(x, y, classes=classes, hollow=is_test)]
    if step >= BASELINE_STEP:
        layers = [*_build_model_layers(result, step, x_axis), *layers]
    note = "hollow points are test rows" if is_test.any() else "each point is one row"
    return PlotPanel("Plot", x_axis, y_axis, layers, data.classes, note=note)


def build_table(result: BasicsResult, step: int) -> TablePanel:
    data = result.data
    used_column = data.encoder.features[result.feature_index].column
    columns = list(dict.fromkeys([used_column, *range(len(data.variables))]))[:MAX_LISTED_FEATURES]
    is_split, is_test = step >= SPLIT_STEP, np.isin(np.arange(MAX_LISTED_ROWS), data.test)
    rows: list[list[str | StyledText | float]] = []
    for index in range(min(len(data.y), MAX_LISTED_ROWS)):
        cells = [
            "missing" if np.isnan(data.raw[index, column]) else data.format_cell(index, column)
            for column in columns
        ]
        subset = StyledText("test", "test") if is_test[index] else StyledText("train", "train")
        cells.insert(1, format_target_value(data, data.y[index]))
        row_number = int(data.row_indices[index]) + 1
        rows.append([row_number, *cells, subset] if is_split else [row_number, *cells])
    names = [data.variables[column].name for column in columns]
    names.insert(1, data.target)  # Beside the feature in use, so that a narrow panel shows both.
    note = f"{data.target} is the target"
    if len(rows) < len(data.y):
        note += f"; {len(rows)} of {len(data.y):,} rows"
    if is_split:
        names.append("set")
    return TablePanel("Table", ["row", *names], rows, note=note)


def build_error_table(result: BasicsResult, step: int) -> Panel:
    if step < LOSS_STEP:
        return make_placeholder("Errors", LOSS_STEP)
    data, is_test = result.data, step == result.last_step
    rows: list[list[str | float]] = []
    for index in (data.test if is_test else data.train)[:MAX_LISTED_ROWS].tolist():
        actual, predicted = data.y[index], result.predict_row(step, index)
        error = int(actual != predicted) if data.classes else abs(actual - predicted)
        outcomes = [format_target_value(data, each) for each in (actual, predicted)]
        rows.append([int(data.row_indices[index]) + 1, *outcomes, format_compact(error)])
    note = f"{'test' if is_test else 'training'} rows"
    return TablePanel("Errors", ["row", "actual", "predicted", "error"], rows, note=note)


def build_loss_chart(result: BasicsResult, step: int) -> Panel:
    if step < LOSS_STEP:
        return make_placeholder("Loss", LOSS_STEP)
    if step == result.last_step and len(result.data.test):
        bars = [
            Bar(label, result.compute_test_loss(index), "test")
            for label, index in [("baseline", 0), ("model", result.best_index)]
        ]
        return BarPanel("Loss", bars, note="on the test rows")
    bars = [
        Bar(_label_model(model) if index else "baseline", result.losses[index])
        for index, model in enumerate(result.models[: step - LOSS_STEP + 1])
    ]
    marked = result.get_model_index(step)
    return BarPanel("Loss", bars, max(result.losses), marked, note="on the training rows")


def _label_model(model: Model) -> str:
    if isinstance(model, LineModel):
        return f"slope {format_compact(model.slope)}"
    return f"≤ {format_compact(model.threshold)}"


def _build_model_layers(result: BasicsResult, step: int, x_axis: Axis) -> list[PlotLayer]:
    data, model_index = result.data, result.get_model_index(step)
    model, grid = result.models[model_index], x_axis.get_cell_centers(REGION_CELL_COUNT)
    if not isinstance(model, LineModel):
        regions = Regions(model.predict(grid).astype(np.intp)[None])
        if not model_index:
            return [regions]
        return [regions, ReferenceLine(model.threshold, label="threshold")]
    line = Line(grid, model.predict(grid), "model" if model_index else "baseline", "accent")
    indices = data.test if step == result.last_step else data.train
    if step < LOSS_STEP or not 0 < len(indices) <= MAX_DRAWN_ERRORS:
        return [line]
    x = result.x[indices]
    ends = np.column_stack([data.y[indices], model.predict(x), np.full(len(x), math.nan)])
    return [Line(x.repeat(3), ends.ravel(), "error", "muted"), line]
