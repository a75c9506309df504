"""The k-means lab's panels."""

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.labs.common.feature_space import Plane
from mlscope.labs.core.panels import StyledText, TablePanel
from mlscope.labs.core.plots import Axis, Line, Marker, PlotLayer, PlotPanel, Points, Regions
from mlscope.labs.kmeans.result import KMeansState
from mlscope.labs.kmeans.trials import START_COUNT, ElbowCurve, StartTrials

GRID_SHAPE = (48, 96)
MAX_LISTED_ROWS = 30
MAX_LISTED_FEATURES = 30
MAX_LISTED_CLUSTERS = 10


def build_cluster_plot(state: KMeansState, plane: Plane) -> PlotPanel:
    history = state.result.centroid_history
    axes = plane.build_axes(history[0])
    layers: list[PlotLayer] = []
    if state.step and plane.is_lossless:
        layers.append(_build_regions(plane.project(state.previous_centroids), axes))
    is_changed = np.bincount(state.changed_indices, minlength=state.space.row_count)
    layers.append(plane.build_points(state.labels, is_changed))
    if state.step > 1:
        trajectories = history[: state.step + 1 : 2].swapaxes(0, 1)
        layers += [Line(*plane.project(each), role="accent") for each in trajectories]
    for label, (x, y) in enumerate(zip(*plane.project(state.centroids), strict=True)):
        layers.append(Marker(x, y, "" if label else "centroid"))
    note = "dotted: the centroids' paths" if state.step > 1 else ""
    note = "highlighted: reassigned rows" if is_changed.any() else note
    cluster_count = len(state.centroids) if state.step else 0
    return plane.build_plot("Clusters", layers, cluster_count, note, axes)


def _build_regions(centroids: tuple[Floats, Floats], axes: tuple[Axis, Axis]) -> Regions:
    """Shade each cell by its nearest centroid. `centroids` holds their x and their y."""
    x, y = axes[0].get_cell_centers(GRID_SHAPE[1]), axes[1].get_cell_centers(GRID_SHAPE[0])
    squares = (x[:, None] - centroids[0]) ** 2 + (y[:, None, None] - centroids[1]) ** 2
    return Regions(squares.argmin(axis=2))


def build_inertia_plot(state: KMeansState) -> PlotPanel:
    result = state.result
    line = Line(np.arange(result.last_step + 1), result.inertias, "inertia", until=state.step)
    x, y = Axis.from_count("step", result.last_step), Axis.from_values("inertia", line.y, [0])
    return PlotPanel("Inertia", x, y, [line], note="no step can raise it")


def build_centroid_table(state: KMeansState) -> TablePanel:
    space, labels = state.space, range(min(len(state.centroids), MAX_LISTED_CLUSTERS))
    centroids = space.scaler.inverse_transform(state.centroids[labels])
    rows: list[list[str | float]] = [["rows", *(len(state.get_members(each)) for each in labels)]]
    for name, values in zip(
        space.data.feature_names[:MAX_LISTED_FEATURES], centroids.T, strict=False
    ):
        rows.append([name, *values])
    note = "in the table's own units" if space.scaler.with_std else ""
    return TablePanel(
        "Centroids", ["cluster", *(str(each + 1) for each in labels)], rows, note=note
    )


def build_distance_table(state: KMeansState) -> TablePanel:
    """List the first rows or, in a long table, those that changed cluster before them."""
    space, labels = state.space, state.labels
    indices = list(range(min(space.row_count, MAX_LISTED_ROWS)))
    if space.row_count > MAX_LISTED_ROWS:
        changed = state.changed_indices[:MAX_LISTED_ROWS].tolist()
        indices = list(dict.fromkeys([state.example_index, *changed, *indices]))[:MAX_LISTED_ROWS]
    rows: list[list[str | StyledText | float | None]] = [
        [
            space.get_row_name(index),
            None if labels is None else StyledText(str(labels[index] + 1), int(labels[index])),
            *distances[:MAX_LISTED_CLUSTERS],
        ]
        for index, distances in zip(indices, state.compute_distances(indices), strict=True)
    ]
    columns = ["", "cluster", *(f"to {label + 1}" for label in range(len(rows[0]) - 2))]
    marked = indices.index(state.example_index) if state.is_assignment else None
    return TablePanel("Distances", columns, rows, marked, note="from each row to each centroid")


def build_elbow_plot(elbow: ElbowCurve, n_clusters: int) -> PlotPanel:
    note = "the elbow is where the fall slows sharply"
    return _plot_by_k("Elbow", "inertia", elbow.cluster_counts, elbow.inertias, n_clusters, note)


def build_silhouette_plot(elbow: ElbowCurve, n_clusters: int) -> PlotPanel:
    best = elbow.best_cluster_count
    note = f"highest at k = {best}; 1 is well separated" if best else "needs three rows"
    counts, scores = elbow.cluster_counts, elbow.silhouettes
    return _plot_by_k("Silhouette", "mean silhouette", counts, scores, n_clusters, note)


def _plot_by_k(
    title: str, label: str, counts: Ints, values: Floats, n_clusters: int, note: str
) -> PlotPanel:
    layers: list[PlotLayer] = [Line(counts, values), Points(counts, values, role="train")]
    if n_clusters <= len(counts):
        layers.append(Marker(n_clusters, values[n_clusters - 1], f"k = {n_clusters}"))
    x, y = Axis.from_count("k", len(counts), 1), Axis.from_values(label, values)
    return PlotPanel(title, x, y, layers, note=note)


def build_start_table(starts: list[StartTrials]) -> TablePanel:
    best = min(trials.inertias.min() for trials in starts)
    rows: list[list[str | float]] = [
        ["lowest inertia", *(each.inertias.min() for each in starts)],
        ["mean inertia", *(each.inertias.mean() for each in starts)],
        ["highest inertia", *(each.inertias.max() for each in starts)],
        ["within 1% of best", *(int((each.inertias <= 1.01 * best).sum()) for each in starts)],
        ["mean iterations", *(each.iteration_counts.mean() for each in starts)],
    ]
    note = f"{START_COUNT} separate runs from each kind of start"
    return TablePanel("Starts", ["", *(each.init for each in starts)], rows, note=note)
