"""The PCA lab's panels. Those that list components show only the first `step`."""

from dataclasses import replace

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.labs.common.feature_space import Plane
from mlscope.labs.core.formatting import format_compact, format_count
from mlscope.labs.core.panels import (
    Bar,
    BarPanel,
    MatrixPanel,
    SettingCursor,
    StyledText,
    TablePanel,
    TextPanel,
)
from mlscope.labs.core.plots import Axis, Line, Marker, PlotLayer, PlotPanel, Points
from mlscope.labs.pca import captions
from mlscope.labs.pca.result import PcaResult, TrialAxis

ASPECT_RATIO = 1.8  # Of a typical plot on screen, so that a right angle looks like one.
MAX_RESIDUAL_LINES = 10
MAX_LISTED_COMPONENTS = 30
MAX_COMPONENT_COLUMNS = 5
MAX_LISTED_FEATURES = 30
MAX_LISTED_ROWS = 100
ANGLE_INTERVAL = 5


def build_axis_plot(axis: TrialAxis) -> PlotPanel:
    """Draw the user's axis, and the residuals of some rows."""
    plane = axis.plane
    points = plane.coordinates[:, plane.space.sampled_indices]
    x, y = _build_equal_axes(plane)
    mean = plane.coordinates.mean(axis=1, keepdims=True)
    ends = mean + np.outer(axis.direction, [x.low - x.high, x.high - x.low])
    layers = [
        _build_residual_lines(points, axis.project_points(points)),
        Line(ends[0], ends[1], f"axis at {format_compact(axis.angle)}°", "accent"),
    ]
    panel = plane.build_plot(
        "Projection", [plane.build_points(None), *layers], 0, "dotted: residuals", (x, y)
    )
    return replace(panel, cursor=_build_angle_cursor(axis))


def build_reconstruction_plot(result: PcaResult, step: int, plane: Plane) -> PlotPanel:
    indices = result.space.sampled_indices
    points = plane.coordinates[:, indices]
    rebuilt = np.array(plane.project(result.reconstruct_rows(indices, step)))
    layers: list[PlotLayer] = [
        Points(points[0], points[1], "row"),
        _build_residual_lines(points, rebuilt),
        Points(rebuilt[0], rebuilt[1], f"from {format_count(step, 'PC')}", "accent"),
    ]
    note = "dotted: residuals" if step < result.last_step else "no residuals"
    return plane.build_plot("Projection", layers, 0, note, _build_equal_axes(plane))


def _build_equal_axes(plane: Plane) -> tuple[Axis, Axis]:
    """Widen one axis, so that a unit is about as long on both."""
    x, y = plane.build_axes()
    if y.levels:
        return x, y
    y_radius = max(y.high - y.low, (x.high - x.low) / ASPECT_RATIO) / 2

    def resize_axis(axis: Axis, radius: float) -> Axis:
        center = (axis.low + axis.high) / 2
        return replace(axis, low=center - radius, high=center + radius)

    return resize_axis(x, ASPECT_RATIO * y_radius), resize_axis(y, y_radius)


def _build_residual_lines(points: Floats, projections: Floats) -> Line:
    """Join evenly spaced rows to their projections. Both arrays have shape (2, n_points)."""
    stride = -(-points.shape[1] // MAX_RESIDUAL_LINES)
    # Each line stops short of its row, so that it does not hide it.
    points = points + 0.2 * (projections - points)
    breaks = np.full_like(points, np.nan)
    x, y = np.stack([points, projections, breaks], axis=2)[:, ::stride].reshape(2, -1)
    return Line(x, y, role="bad")


def _build_angle_cursor(axis: TrialAxis) -> SettingCursor:
    up, down = (format_compact((axis.angle + sign * ANGLE_INTERVAL) % 180) for sign in (1, -1))
    return SettingCursor("angle", up, down)


def build_angle_plot(axis: TrialAxis) -> PlotPanel:
    angles = np.linspace(0, 180, 91)
    variances = axis.compute_variances(angles)
    layers: list[PlotLayer] = [
        Line(angles, variances),
        Marker(axis.angle, axis.variance, "your axis"),
    ]
    y = Axis.from_values("variance", variances, [0])
    note = "the peak is PC1 of the plotted features"
    cursor = _build_angle_cursor(axis) if axis.plane.space.feature_count > 1 else None
    return PlotPanel("Angle", Axis("angle in degrees", 0, 180), y, layers, note=note, cursor=cursor)


def build_scree_chart(result: PcaResult, step: int) -> BarPanel:
    bars = [
        Bar(
            f"PC{each.component_index + 1}",
            each.variance_ratio,
            remark=f"total {result.get_explained_ratio(each.component_index + 1):.1%}",
        )
        for each in result.components[:step][-MAX_LISTED_COMPONENTS:]
    ]
    marked = len(bars) - 1 if bars else None
    if step < result.last_step:
        bars.append(Bar("the rest", 1 - result.get_explained_ratio(step), "muted"))
    return BarPanel("Scree", bars, 1, marked, note="each one's share of the variance")


def build_score_plot(result: PcaResult, step: int, row_index: int) -> PlotPanel:
    """Plot the latest component against the first, colored by any classes."""
    space, y_index = result.space, min(max(step, 2), result.last_step) - 1
    x, y = result.scores[:, 0], result.scores[:, y_index] * (step > 1)
    indices = space.sampled_indices
    layers: list[PlotLayer] = [
        Points(
            x[indices], y[indices], classes=space.data.y[indices] if space.data.classes else None
        ),
        Marker(x[row_index], y[row_index], space.get_row_name(row_index)),
        *space.build_name_layers(x, y),
    ]
    x_axis, y_axis = (Axis.from_values(f"PC{k + 1}", result.scores[:, k]) for k in (0, y_index))
    note = "each row's position on the components" if step > 1 else "each row's position on PC1"
    return PlotPanel("Scores", x_axis, y_axis, layers, space.data.classes, note=note)


def _list_visible_components(step: int) -> list[int]:
    """Return the indices of the first components and of the latest."""
    return sorted({*range(min(step, MAX_COMPONENT_COLUMNS - 1)), max(step - 1, 0)})


def build_loading_matrix(result: PcaResult, step: int) -> MatrixPanel:
    components = _list_visible_components(step)
    loadings = result.model.components_[components].T
    features = np.sort(np.argsort(-np.abs(loadings).max(axis=1))[:MAX_LISTED_FEATURES])
    note = "each feature's weight in each component"
    if len(features) < len(loadings):
        note = f"the {len(features)} largest of {len(loadings):,} features"
    return MatrixPanel(
        "Loadings",
        [result.space.data.feature_names[index] for index in features],
        [f"PC{index + 1}" for index in components],
        loadings[features],
        decimals=3,
        shades=(-1, 1),
        note=note,
    )


def build_reconstruction_table(result: PcaResult, step: int, row_index: int) -> TablePanel:
    space = result.space
    actual = space.data.X[row_index]
    scaled = result.reconstruct_rows(np.array([row_index]), step)
    rebuilt = space.scaler.inverse_transform(scaled)[0]
    rebuilt = actual if step == result.last_step else rebuilt  # Without the rounding error.
    rows = list(zip(space.data.feature_names, actual, rebuilt, actual - rebuilt, strict=True))
    columns = [space.get_row_name(row_index), "actual", "rebuilt", "residual"]
    note = f"from {format_count(step, 'component')}, in the table's units"
    return TablePanel("Reconstruction", columns, rows[:MAX_LISTED_FEATURES], note=note)


def build_score_table(result: PcaResult, step: int, row_index: int) -> TablePanel:
    components = _list_visible_components(step)[:step]
    start = row_index - row_index % MAX_LISTED_ROWS
    indices = range(start, min(start + MAX_LISTED_ROWS, result.space.row_count))
    rows = [
        [result.space.get_row_name(index), *result.scores[index, components]] for index in indices
    ]
    columns = ["scores", *(f"PC{index + 1}" for index in components)]
    return TablePanel("Rows", columns, rows, row_index - start)


def build_svd_working(result: PcaResult, step: int, row_index: int) -> TextPanel:
    space = result.space
    lines: list[str | StyledText] = [
        StyledText("Singular value decomposition: X = U S Vᵀ", "accent"),
        f"X is the centered table, {space.row_count:,} rows by {space.feature_count:,}. V holds "
        "the loadings, U S the scores, and S the singular values.",
        StyledText("variance = singular value²/(n − 1)", "accent"),
        *(
            captions.describe_variance(result, index + 1)
            for index in _list_visible_components(step)[:step]
        ),
    ]
    if step:
        lines.append(captions.describe_score(result, step, row_index))
    if space.scaler.with_std:
        detail = "Scaling divides by n, so here a feature's variance is n/(n − 1), not exactly 1."
        lines.append(StyledText(detail, "muted"))
    return TextPanel("SVD", lines)
