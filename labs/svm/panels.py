"""The SVM lab's panels."""

from dataclasses import replace

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.labs.common.decision_boundary import MAX_PLOTTED_POINTS
from mlscope.labs.common.equations import find_largest, format_linear_model
from mlscope.labs.core.formatting import format_class_name, format_compact, format_exact
from mlscope.labs.core.panels import StyledText, TablePanel, TextPanel
from mlscope.labs.core.plots import (
    Axis,
    Contours,
    Heatmap,
    Line,
    Marker,
    PlotLayer,
    PlotPanel,
    Points,
    ReferenceLine,
)
from mlscope.labs.core.samples import Sample
from mlscope.labs.svm import captions
from mlscope.labs.svm.result import SolverState

MAX_LISTED_VECTORS = 60
MAX_LISTED_WEIGHTS = 30
MAX_PLOTTED_SCORE = 4.0


def build_margin_plot(state: SolverState, sample: Sample | None) -> PlotPanel:
    result, boundary = state.result, state.result.boundary
    if not state.step:
        return boundary.build_plot("Margin", None, sample=sample)
    is_support = np.isin(boundary.plotted_indices, state.row_indices[state.alphas > 0])
    plot = boundary.build_plot(
        "Margin",
        state.model.predict(result.Z_boundary),
        emphasis=is_support.astype(np.intp),
        sample=sample,
        note="highlighted: support vectors",
    )
    grid = _reshape_to_grid(state, state.compute_scores(result.Z_boundary))
    regions, *others = plot.layers
    edges = Contours(grid, np.array([-1.0, 1.0]), "margin", "plain")
    return replace(plot, layers=[regions, edges, *others])


def build_hinge_plot(state: SolverState) -> PlotPanel:
    data, limit = state.result.data, MAX_PLOTTED_SCORE
    plotted = slice(None, None, len(state.row_indices) // MAX_PLOTTED_POINTS + 1)
    margins = (state.signs * state.scores)[plotted].clip(-2, limit)
    layers: list[PlotLayer] = [
        ReferenceLine(0, label="boundary"),
        Line(np.array([-2, 1, limit]), np.array([3.0, 0, 0]), role="muted"),
        Points(
            margins,
            np.maximum(0, 1 - margins),
            classes=data.y[state.row_indices[plotted]],
            emphasis=(state.alphas[plotted] > 0).astype(np.intp),
        ),
    ]
    x, y = Axis("y × f(x)", -2, limit), Axis("slack", 0, 3)
    note = "under 0: misclassified; under 1: in margin"
    return PlotPanel("Hinge loss", x, y, layers, data.classes, note=note)


def build_support_table(state: SolverState) -> TablePanel:
    data, support = state.result.data, np.flatnonzero(state.alphas)
    listed = support[np.argsort(-state.slacks[support], kind="stable")][:MAX_LISTED_VECTORS]
    rows: list[list[StyledText | float]] = [
        [
            state.get_row_number(index),
            data.format_target(data.y[state.row_indices[index]]),
            state.alphas[index],
            round(state.signs[index] * state.scores[index], 3),
            round(state.slacks[index], 3),
        ]
        for index in listed
    ]
    note = f"α is at most C = {format_exact(state.model.C)}"
    if len(listed) < len(support):
        note += f"; {len(listed)} of {len(support):,} listed"
    return TablePanel(
        "Support vectors", ["row", data.target, "α", "y × f", "slack"], rows, note=note
    )


def build_working(state: SolverState, is_scaled: bool) -> TextPanel:
    data, model, index = state.result.data, state.model, state.example_index
    positive, negative = (format_class_name(data.classes[i]) for i in state.update.class_indices)
    kernel, score = model.kernel_, "Σ αᵢyᵢ K(xᵢ, x) + b"
    gamma = format_compact(kernel.gamma)
    if model.kernel == "linear":
        formula, weights = "a·b", model.coef_[state.pair_index]
        listed = find_largest(weights, MAX_LISTED_WEIGHTS)
        names = [data.feature_names[feature] for feature in listed]
        score = format_linear_model(state.intercept, weights[listed], names)
        if len(listed) < len(weights):
            score += " + …"
    elif model.kernel == "rbf":
        formula = f"exp(−{gamma} × ‖a − b‖²)"
    else:
        formula = f"({gamma} × a·b + {format_exact(kernel.coef0)})^{kernel.degree}"
    lines: list[str | StyledText] = [
        StyledText(f"y is +1 for {positive}, −1 for {negative}", "muted"),
        f"K(a, b) = {formula}",
        f"f(x) = {score}",
        f"width: {captions.format_width(state)}",
        StyledText(f"Hinge loss (slack) of row {state.get_row_number(index):,}", "accent"),
        captions.format_hinge_loss(state, index),
        StyledText("Cost: ½‖w‖² + C·Σ slack", "accent"),
        captions.format_cost(state),
    ]
    if state.step:
        lines += [
            StyledText(captions.describe_update(state), "muted"),
            StyledText(
                "A row's error is y − f(x); the curvature is K(a,a) + K(b,b) − 2K(a,b).", "muted"
            ),
        ]
    return TextPanel("Working", lines, note="features are standardized" if is_scaled else "")


def build_score_plot(state: SolverState) -> PlotPanel:
    """Draw the rows along w, the direction in the feature space in which the boundary is flat."""
    boundary, data, limit = state.result.boundary, state.result.data, MAX_PLOTTED_SCORE
    plotted = slice(None, None, len(state.row_indices) // MAX_PLOTTED_POINTS + 1)
    x = boundary.get_coordinates(state.row_indices[plotted])[0]
    layers: list[PlotLayer] = [
        *(ReferenceLine(y=level) for level in (-1, 1)),
        ReferenceLine(y=0, label="boundary", role="accent"),
        Points(
            x, state.scores[plotted].clip(-limit, limit), classes=data.y[state.row_indices[plotted]]
        ),
    ]
    y, note = Axis("f(x)", -limit, limit), "lifted to height f(x), the boundary is flat"
    return PlotPanel("Feature space", boundary.axes[0], y, layers, data.classes, note=note)


def build_kernel_plot(state: SolverState) -> PlotPanel:
    result, boundary = state.result, state.result.boundary
    row = result.data.train[[state.update.sample_indices[0]]]
    values = state.model.kernel_.compute_matrix(result.Z_boundary, result.Z[row])[:, 0]
    grid, name = _reshape_to_grid(state, values), f"row {result.data.row_indices[row[0]] + 1:,}"
    x, y = (float(coordinate[0]) for coordinate in boundary.get_coordinates(row))
    low, high = (0, 1) if state.model.kernel == "rbf" else (grid.min(), grid.max())
    layers: list[PlotLayer] = [Heatmap(grid, low, high, "K"), Marker(x, y, name)]
    note = f"each point's similarity to {name}"
    return PlotPanel("Kernel", boundary.axes[0], boundary.axes[1], layers, note=note)


def build_objective_plot(state: SolverState) -> PlotPanel:
    result = state.result
    line = Line(np.arange(result.last_step + 1), result.objectives, "dual", until=state.step)
    x, y = (
        Axis.from_count("step", result.last_step),
        Axis.from_values("objective", result.objectives),
    )
    return PlotPanel("Solver", x, y, [line], note="the dual objective rises to the minimum cost")


def _reshape_to_grid(state: SolverState, values: Floats) -> Floats:
    """With one feature the grid has one row, which is repeated: contours need two."""
    height, width = state.result.boundary.shape
    return np.broadcast_to(values[: height * width].reshape(height, width), (max(height, 2), width))
