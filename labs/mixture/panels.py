"""The Gaussian mixture lab's panels."""

import numpy as np

from mlscope.labs.common.ellipse import compute_ellipse
from mlscope.labs.common.feature_space import Plane
from mlscope.labs.core.panels import TablePanel
from mlscope.labs.core.plots import Axis, Histogram, Line, Marker, PlotLayer, PlotPanel, Points
from mlscope.labs.mixture.result import MixtureResult, MixtureState

MIN_CERTAIN_RESPONSIBILITY = 0.9
MIN_BIN_COUNT, MAX_BIN_COUNT = 4, 25
CURVE_POINT_COUNT = 200
MAX_LISTED_ROWS = 30
MAX_LISTED_FEATURES = 15


def build_component_plot(state: MixtureState, plane: Plane) -> PlotPanel:
    if state.space.feature_count == 1:
        return _build_density_plot(state, plane)
    mixture, emphasis = state.mixture, None
    if state.step:
        emphasis = (state.responsibilities.max(axis=1) >= MIN_CERTAIN_RESPONSIBILITY) - 1
    layers: list[PlotLayer] = [plane.build_points(state.labels, emphasis)]
    covariances = plane.basis.T @ mixture.get_full_covariances() @ plane.basis
    for index, (x, y) in enumerate(zip(*plane.project(mixture.means), strict=True)):
        outline = compute_ellipse(np.array([x, y]), covariances[index])
        layers += [
            Line(outline[0], outline[1], role=index),
            Marker(x, y, "" if index else "mean"),
        ]
    note = "ellipses: 2 standard deviations"
    if state.step:
        note = f"small dots: no responsibility over {MIN_CERTAIN_RESPONSIBILITY}"
    axes = plane.build_axes(state.result.mixtures[0].means)
    return plane.build_plot("Components", layers, len(mixture.weights), note, axes)


def _build_density_plot(state: MixtureState, plane: Plane) -> PlotPanel:
    """With one feature, draw each component's bell curve over a histogram of the rows."""
    x_axis = plane.build_axes(state.result.mixtures[0].means)[0]
    bin_count = min(max(state.space.row_count // 5, MIN_BIN_COUNT), MAX_BIN_COUNT)
    edges = np.linspace(x_axis.low, x_axis.high, bin_count + 1)
    heights = np.histogram(state.space.Z, edges, density=True)[0]
    x = x_axis.get_cell_centers(CURVE_POINT_COUNT)
    curves = np.exp(state.mixture.compute_log_joint(x[None]))
    layers: list[PlotLayer] = [Histogram(edges, heights, "rows", "muted")]
    layers += [Line(x, curve, role=index) for index, curve in enumerate(curves)]
    axes = x_axis, Axis("density", 0, 2 * heights.max())
    return plane.build_plot("Components", layers, len(curves), "curves: weight × density", axes)


def build_likelihood_plot(state: MixtureState) -> PlotPanel:
    values = state.result.log_likelihoods
    line = Line(np.arange(len(values)), values, "log-likelihood", until=state.step // 2)
    x, y = Axis.from_count("M steps", len(values) - 1), Axis.from_values("log-likelihood", values)
    return PlotPanel("Likelihood", x, y, [line], note="EM never lowers it")


def build_bic_plot(result: MixtureResult) -> PlotPanel:
    bics, k = result.bics.value, result.model.n_components
    counts = np.arange(1, len(bics) + 1)
    layers: list[PlotLayer] = [
        Line(counts, bics),
        Points(counts, bics, role="train"),
        Marker(k, bics[k - 1], f"n_components = {k}"),
    ]
    x, y = Axis.from_count("components", len(counts), 1), Axis.from_values("BIC", bics)
    note = f"lower is better; lowest at {result.best_component_count}"
    return PlotPanel("BIC", x, y, layers, note=note)


def build_responsibility_table(state: MixtureState) -> TablePanel:
    space, is_long = state.space, state.space.row_count > MAX_LISTED_ROWS
    columns = _list_column_names(state)
    if not state.step:
        return TablePanel("Responsibilities", columns, [], note="the first E step computes them")
    indices = state.uncertain_order[:MAX_LISTED_ROWS] if is_long else np.arange(space.row_count)
    shares = state.responsibilities[indices].round(4).tolist()
    rows = [[space.get_row_name(index), *each] for index, each in zip(indices, shares, strict=True)]
    note = "the most evenly shared rows" if is_long else "each row's shares sum to 1"
    return TablePanel("Responsibilities", columns, rows, note=note)


def build_parameter_table(state: MixtureState) -> TablePanel:
    """List the parameters in the table's own units."""
    space, mixture = state.space, state.mixture
    means = space.scaler.inverse_transform(mixture.means)
    covariances = mixture.get_full_covariances()
    deviations = np.sqrt(covariances.diagonal(axis1=1, axis2=2))
    rows: list[list[str | float]] = [["weight", *mixture.weights]]
    for index, name in enumerate(space.data.feature_names[:MAX_LISTED_FEATURES]):
        rows.append([f"mean {name}", *means[:, index]])
        rows.append([f"sd {name}", *(deviations[:, index] * space.scaler.scale_[index])])
    if space.feature_count == 2:
        rows.append(["correlation", *(covariances[:, 0, 1] / deviations.prod(axis=1))])
    return TablePanel("Parameters", _list_column_names(state), rows, note="sd: standard deviation")


def _list_column_names(state: MixtureState) -> list[str]:
    return ["component", *(str(index + 1) for index in range(len(state.mixture.weights)))]
