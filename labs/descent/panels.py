"""The descent lab's panels."""

import math
from dataclasses import replace

import numpy as np

from mlscope.algorithms.activations import sigmoid
from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.costs import LinearCost
from mlscope.algorithms.optimizers import Adam, Descent, Momentum
from mlscope.labs.common.decision_boundary import GRID_WIDTH, describe_plotted_rows
from mlscope.labs.core.formatting import format_class_name, format_count, format_number
from mlscope.labs.core.panels import StyledText, StyleRole, TablePanel, TextPanel
from mlscope.labs.core.plots import (
    Axis,
    Contours,
    Line,
    Marker,
    PlotLayer,
    PlotPanel,
    Points,
    ReferenceLine,
)
from mlscope.labs.descent import equations
from mlscope.labs.descent.result import DescentResult, TableProblem

MAX_LISTED = 40
MAX_PLOTTED_STEPS = 2_000
FIRST_HORIZON = 5
MAX_LINEAR_RATIO = 1000
"""Rising costs that span more than this factor get a log axis."""
CONTOUR_QUANTILES = np.array([0.03, 0.15, 0.36, 0.66])
"""The fraction of the plot inside each contour. Circular contours are then evenly spaced."""
UPDATE_RULES = {
    Descent: ["new = old − rate × gradient"],
    Momentum: ["v = momentum × v + gradient", "new = old − rate × v"],
    Adam: ["new = old − rate × m / (√v + ε)", "m, v: corrected means of g, g²"],
}


def build_cost_plot(result: DescentResult, step: int) -> PlotPanel:
    layers: list[PlotLayer] = []
    if result.minimum is not None:
        layers.append(ReferenceLine(y=result.min_cost, label="minimum"))
    for method, trajectory in result.trajectories.items():
        steps = _sample_steps(len(trajectory.costs) - 1)
        label, role = method if result.table else "cost", _get_role(result, method)
        layers.append(Line(steps, trajectory.costs[steps], label, role, step))
    x_axis = Axis.from_count("iteration", result.last_step)
    return PlotPanel("Cost", x_axis, _build_cost_axis(result, step), layers)


def build_work_plot(result: DescentResult, step: int) -> PlotPanel:
    """Plot the cost against the rows read, which is what an update takes to compute."""
    lines = []
    for method, trajectory in result.trajectories.items():
        steps = _sample_steps(min(step, len(trajectory.costs) - 1))[1:]
        role = _get_role(result, method)
        lines.append(Line(trajectory.rows_read[steps], trajectory.costs[steps], method, role))
    totals = (trajectory.rows_read for trajectory in result.trajectories.values())
    x_axis = Axis.from_values("rows read", *totals, log=True)
    return PlotPanel("Work", x_axis, _build_cost_axis(result, step), lines)


def build_path_plot(result: DescentResult, step: int) -> PlotPanel:
    axes, costs = result.surface_axes, result.sorted_surface_costs
    layers: list[PlotLayer] = []
    if len(axes) == 1:
        axes = [*axes, Axis.from_values(result.cost_name, costs.clip(-1e300, 1e300))]
        layers.append(Line(axes[0].get_cell_centers(GRID_WIDTH), result.surface, role="muted"))
    elif costs.size:
        layers.append(Contours(result.surface, costs[(CONTOUR_QUANTILES * costs.size).astype(int)]))
    for method, trajectory in result.trajectories.items():
        steps = _sample_steps(min(step, len(trajectory.costs) - 1))
        x, y = _get_coordinates(result, trajectory.points[steps])
        label = method if len(result.trajectories) > 1 else "path"
        layers.append(Line(x, y, label, _get_role(result, method)))
    if len(result.trajectories) == 1:  # A dot for each update shows how long the steps are.
        layers.append(Points(x, y, role="train"))
    if result.minimum is not None:
        x, y = _get_coordinates(result, result.minimum)
        layers.append(Marker(x, y, "minimum", "good"))
    x, y = _get_coordinates(result, result.trajectory.points[step])
    layers.append(Marker(x, y, "now"))
    note = ""
    if other_count := len(result.symbols) - len(result.plotted_parameters):
        held_at = "last step" if result.minimum is None else "minimum"
        note = f"{format_count(other_count, 'other weight')} held at the {held_at}"
    return PlotPanel("Path", axes[0], axes[1], layers, note=note)


def build_fit_plot(result: DescentResult, table: TableProblem, step: int) -> PlotPanel:
    """Plot the line through the rows or, with several features, predictions against targets."""
    data, indices = table.data, table.plotted_indices
    X, y, points = data.X[indices], data.y[indices], result.trajectory.points
    is_held_out, scores = table.is_held_out, table.compute_scores(points[step], X)
    note = describe_plotted_rows(len(indices), len(data.y))
    if data.classes:
        return replace(_build_sigmoid_plot(table, points[step], scores), note=note)
    y_axis = Axis.from_values(data.target, y, table.compute_scores(points[0], X))
    layers: list[PlotLayer]
    if len(data.feature_names) == 1:
        x, heights, x_axis = X[:, 0], y, Axis.from_values(data.feature_names[0], X)
        ends = [x.argmin(), x.argmax()]
        layers = [Points(x, y, "rows", 0, hollow=is_held_out)]
        if table.least_squares is not None:
            line = table.compute_scores(table.least_squares, X[ends])
            layers.append(Line(x[ends], line, "least squares", "muted"))
        layers.append(Line(x[ends], scores[ends], "model", "accent"))
    else:
        x, heights, x_axis, y_axis = y, scores, y_axis, replace(y_axis, label="predicted")
        diagonal = np.array([x_axis.low, x_axis.high])
        layers = [Line(diagonal, diagonal, "exact", "muted")]
        layers.append(Points(y, scores, role=0, hollow=is_held_out))
    for position in np.flatnonzero(indices == table.outlier_index):
        layers.append(Marker(x[position], heights[position], "outlier", "bad"))
    return PlotPanel("Fit", x_axis, y_axis, layers, note=note)


def _build_sigmoid_plot(table: TableProblem, point: Floats, scores: Floats) -> PlotPanel:
    data, indices = table.data, table.plotted_indices
    has_one_feature, y = len(data.feature_names) == 1, data.y[indices]
    x = data.X[indices, 0] if has_one_feature else scores
    x_axis = Axis.from_values(data.feature_names[0], x)
    if not has_one_feature:
        x_axis = Axis.from_values("log-odds z", scores, [-4, 4])
    grid = x_axis.get_cell_centers(3 * GRID_WIDTH)
    curve = sigmoid(table.compute_scores(point, grid[:, None]) if has_one_feature else grid)
    layers: list[PlotLayer] = [
        Line(grid, curve, "model", "accent"),
        Points(x, y, classes=y, hollow=table.is_held_out),
    ]
    y_axis = Axis(f"P({format_class_name(data.classes[1])})", -0.04, 1.04)
    return PlotPanel("Fit", x_axis, y_axis, layers, data.classes)


def build_loss_plot(result: DescentResult, table: TableProblem, step: int) -> PlotPanel:
    """Draw one row's loss as a curve, with the plotted training rows on it."""
    data, cost = table.data, result.cost
    assert isinstance(cost, LinearCost)
    indices = table.plotted_indices[~table.is_held_out]
    scores = table.compute_scores(result.trajectory.points[step], data.X[indices])
    if data.classes:
        x = sigmoid((2 * data.y[indices] - 1) * scores)
        x_axis = Axis("p of the true class", 0, 1)
        grid = x_axis.get_cell_centers(2 * GRID_WIDTH)
        curve = -np.log(grid)
    else:
        x = (data.y[indices] - scores).clip(-1e100, 1e100)
        x_axis = Axis.from_values("residual y − ŷ", x, -x)
        grid = x_axis.get_cell_centers(2 * GRID_WIDTH)
        curve = cost.compute_losses(np.zeros_like(grid), grid)
    losses = cost.compute_losses(scores, 1.0 * data.y[indices]).clip(max=1e300)
    layers: list[PlotLayer] = [Line(grid, curve, role="muted"), Points(x, losses, "rows", "train")]
    for position in np.flatnonzero(indices == table.outlier_index):
        layers.append(Marker(x[position], losses[position], "outlier", "bad"))
    return PlotPanel("Loss", x_axis, Axis.from_values("one row's loss", curve, losses, 0), layers)


def build_update_working(result: DescentResult, step: int) -> TextPanel:
    point, plotted = result.trajectory.iterates[step].point, result.plotted_parameters
    lines: list[str | StyledText] = [
        StyledText(line, "accent") for line in UPDATE_RULES[type(result.optimizer)]
    ]
    if result.table and result.table.loss == "huber":
        lines.append(StyledText("clip limits a residual to ±delta", "accent"))
    parameters = [*plotted, *(index for index in range(len(point)) if index not in plotted)]
    for index in parameters[:MAX_LISTED]:
        lines.append(StyledText(equations.format_gradient(result, step, index), "muted"))
        start = f"{result.symbols[index]} starts at {format_number(point[index])}"
        lines += equations.list_update_lines(result, step, index) if step else [start]
    notes = [f"{MAX_LISTED} of {len(point)} weights"] if len(point) > MAX_LISTED else []
    if result.table and step:
        notes.append(f"means over {format_count(result.trajectory.get_batch_size(step), 'row')}")
    if result.table and result.table.scaler.with_std:
        notes.append("scaled features")
    return TextPanel("Update", lines, note="; ".join(notes))


def build_iterate_table(result: DescentResult, step: int) -> TablePanel:
    trajectory, plotted = result.trajectory, result.plotted_parameters
    rows = [
        [each, *trajectory.points[each, plotted].tolist(), float(trajectory.costs[each])]
        for each in range(max(0, step + 1 - MAX_LISTED), step + 1)
    ]
    columns = ["step", *(result.symbols[index] for index in plotted), "cost"]
    return TablePanel("Iterates", columns, rows, len(rows) - 1)


def _sample_steps(last_step: int) -> Ints:
    """Return every step or, of a long run, the early ones and a log-spaced sample of the rest."""
    if last_step <= MAX_PLOTTED_STEPS:
        return np.arange(last_step + 1)
    dense_count = MAX_PLOTTED_STEPS // 2
    later = np.geomspace(dense_count, last_step, dense_count).round().astype(np.intp)
    return np.concatenate([np.arange(dense_count), later])


def _get_role(result: DescentResult, method: str) -> StyleRole:
    return list(result.trajectories).index(method) if len(result.trajectories) > 1 else "train"


def _build_cost_axis(result: DescentResult, step: int) -> Axis:
    """Fix the axis, unless a cost diverges: it then grows in stages, so that each rise shows."""
    horizon = FIRST_HORIZON * 2 ** math.ceil(math.log2(max(1, step / FIRST_HORIZON)))
    costs = np.concatenate(
        [
            each.costs[: horizon + 1 if each.diverges else None]
            for each in result.trajectories.values()
        ]
    )
    costs = costs[np.isfinite(costs)].clip(-1e300, 1e300)
    is_log = bool(costs.min() > 0 and costs.max() > MAX_LINEAR_RATIO * costs[0])
    floor = [0] if result.table and not is_log else []
    return Axis.from_values(f"cost: {result.cost_name}", costs, floor, log=is_log)


def _get_coordinates(result: DescentResult, points: Floats) -> Floats:
    """Return where points lie on the Path panel: x first, then y."""
    values = points[..., result.plotted_parameters]
    if len(result.plotted_parameters) == 2:
        return values.T
    return np.array([values[..., 0], result.compute_slice(values)])
