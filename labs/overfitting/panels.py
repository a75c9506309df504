"""The overfitting lab's panels."""

import math
from dataclasses import replace

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.content.tables.generated import compute_true_curve
from mlscope.labs.common.scores import build_train_test_lines
from mlscope.labs.core.formatting import format_compact
from mlscope.labs.core.panels import StyledText, StyleRole, TablePanel, TilePanel
from mlscope.labs.core.plots import Axis, Heatmap, Line, Marker, PlotLayer, PlotPanel
from mlscope.labs.core.samples import Sample
from mlscope.labs.overfitting.result import OverfittingResult

MAX_RESAMPLE_LINES = 6
MAX_TILES = 200
MAX_FOREGROUND_POINTS = 60
TRAIN, VALIDATION, TEST = (
    StyledText("•", "train"),
    StyledText("+", "other"),
    StyledText("×", "test"),
)


def build_fit_plot(result: OverfittingResult, step: int, sample: Sample | None) -> PlotPanel:
    level, fold = result.get_level(step), result.get_fold_number(step)
    trial = result.fold_trials[fold - 1] if fold else result.trial
    note = result.family.format_level(level) + (f", with fold {fold} held out" if fold else "")
    plot = trial.boundary.build_plot("Fit", trial.regions[level], sample=sample, note=note)
    points, *others = plot.layers
    if not isinstance(others[0], Line):
        return plot
    layers = [*_build_true_curve(result, "muted"), *others]
    # A few rows are drawn over the curves, but many would hide them.
    is_crowded = len(trial.boundary.plotted_indices) > MAX_FOREGROUND_POINTS
    layers.insert(0 if is_crowded else len(layers), points)
    return replace(plot, layers=sorted(layers, key=lambda layer: isinstance(layer, Marker)))


def build_error_plot(result: OverfittingResult, step: int) -> PlotPanel:
    trial, levels = result.trial, np.arange(result.level_count)
    layers: list[PlotLayer] = [
        *build_train_test_lines(levels, trial.train_errors, trial.test_errors, step)
    ]
    validation_errors, level = result.compute_validation_errors(step), result.get_level(step)
    if result.count_finished_folds(step):
        layers.append(Line(levels, validation_errors, "validation", "other", step))
    if step >= result.level_count:
        layers.append(Marker(level, validation_errors[level], "lowest"))
    curves = trial.train_errors, trial.test_errors, result.fold_errors.mean(axis=0)
    return PlotPanel(
        "Errors", result.family.build_axis(), _build_error_axis(result, *curves), layers
    )


def build_resample_plot(result: OverfittingResult, level: int) -> PlotPanel:
    boundary, parts = result.trial.boundary, result.decomposition
    plot, fits = boundary.build_plot("Resamples", None), parts.regions[level]
    if len(boundary.columns) == 1 and not result.data.classes:
        x = plot.x.get_cell_centers(fits.shape[1])
        lines = [Line(x, fit, role="muted") for fit in fits[:MAX_RESAMPLE_LINES]]
        average = Line(x, fits.mean(axis=0), "average", "accent")
        note = f"faint lines: {len(lines)} of the {len(fits)} fits"
        layers = [*lines, *_build_true_curve(result, "other"), average]
        return replace(plot, layers=layers, note=note)
    limit = 0.5 if result.data.classes else result.trial.train_errors[0]
    high = min(float(parts.grid_variances.max()), limit)
    heatmap = Heatmap(parts.grid_variances[level].reshape(boundary.shape), 0, high, "variance")
    note = "; ".join(filter(None, [f"shaded where {len(fits)} fits disagree", plot.note]))
    return replace(plot, layers=[heatmap, *plot.layers], note=note)


def build_decomposition_plot(result: OverfittingResult, step: int) -> PlotPanel:
    parts, levels = result.decomposition, np.arange(result.level_count)
    lines = [
        Line(levels, parts.bias_squared, "bias²", "accent", step),
        Line(levels, parts.variance, "variance", "other", step),
        Line(levels, parts.expected_errors, "sum", "plain", step),
    ]
    note = "bias² includes the noise"
    if parts.is_truth_known:
        note = f"sum includes noise {format_compact(parts.noise_variance)}"
    x_axis, y_axis = result.family.build_axis(), _build_error_axis(result, parts.expected_errors)
    return PlotPanel("Bias-variance", x_axis, y_axis, lines, id="bias", note=note)


def build_fold_table(result: OverfittingResult, step: int) -> TablePanel:
    family, level, name = result.family, result.get_level(step), result.error_name
    validation_errors = result.compute_validation_errors(step).tolist()
    if result.is_leave_one_out:
        by_level = list(zip(family.values, validation_errors, strict=True))[: step + 1]
        note = f"mean of {len(result.fold_errors):,} folds of one row"
        columns = [family.hyperparameter, f"leave-one-out {name}"]
        return TablePanel("Folds", columns, by_level, level, note=note)
    finished_count = result.count_finished_folds(step)
    numbers = range(1, len(result.fold_trials) + 1)
    rows: list[list[str | float | None]] = [
        [
            str(number),
            "".join((VALIDATION if other == number else TRAIN).text for other in numbers),
            errors[level] if number <= finished_count else None,
            str(family.values[int(errors.argmin())]) if number <= finished_count else None,
        ]
        for number, errors in enumerate(result.fold_errors, 1)
    ]
    note = f"the folds start at step {result.level_count}"
    if finished_count:
        rows.append(["mean", None, validation_errors[level], str(family.values[level])])
        note = f"{name} at {family.format_level(level)}"
    columns = ["fold", "split", name, f"best {family.hyperparameter}"]
    marked = finished_count - 1 if finished_count else None
    return TablePanel("Folds", columns, rows, marked, note=note)


def build_split_tiles(result: OverfittingResult, step: int) -> TilePanel:
    data, fold = result.data, result.get_fold_number(step)
    groups = [
        (VALIDATION if number == fold else TRAIN, len(trial.data.test))
        for number, trial in enumerate(result.fold_trials, 1)
    ] or [(TRAIN, len(data.train))]
    groups.append((TEST, len(data.test)))
    tile_size = math.ceil(len(data.y) / MAX_TILES)
    tiles = [tile for tile, row_count in groups for _ in range(0, row_count, tile_size)]
    names = {TRAIN: "train", VALIDATION: "validate", TEST: "test"}
    legend = [StyledText(f"{tile.text} {name}", tile.role) for tile, name in names.items()]
    note = "a mark is a row" if tile_size == 1 else f"a mark is up to {tile_size:,} rows"
    return TilePanel("Split", tiles, legend, note=note)


def _build_true_curve(result: OverfittingResult, role: StyleRole) -> list[Line]:
    if not result.decomposition.is_truth_known:
        return []
    x = np.linspace(0, 1, 100)
    return [Line(x, compute_true_curve(x), "true function", role)]


def _build_error_axis(result: OverfittingResult, *curves: Floats) -> Axis:
    """Return the error axis. It cuts off a diverging error, which would flatten the others."""
    errors = np.array(curves)
    # Level 0 is a constant prediction, except that a spline starts as a cubic.
    headroom = 4 if result.family.hyperparameter == "knots" else 1.25
    high = min(np.nanmax(errors), headroom * np.nanmax(errors[:, 0]) or np.inf)
    return Axis(result.error_name, 0, 1.04 * float(high) or 1)
