"""The DBSCAN lab's panels."""

import numpy as np

from mlscope.algorithms.arrays import Ints
from mlscope.algorithms.cluster.dbscan import NOISE
from mlscope.labs.common.feature_space import UNIT_CIRCLE, Plane
from mlscope.labs.core.formatting import format_exact
from mlscope.labs.core.panels import Bar, BarPanel, StyledText, TablePanel
from mlscope.labs.core.plots import Axis, Line, Marker, PlotLayer, PlotPanel, Points, ReferenceLine
from mlscope.labs.dbscan.result import UNREACHED, DbscanResult

MAX_LISTED_ROWS = 100
MAX_LISTED_NEIGHBORS = 30


def build_cluster_plot(result: DbscanResult, step: int, plane: Plane) -> PlotPanel:
    indices = result.space.sampled_indices
    (x, y), labels = plane.coordinates[:, indices], result.get_labels(step)[indices]
    emphasis = np.where(result.join_steps == step, 1, result.is_core - 1)[indices]
    is_pending, is_noise, is_member = labels == UNREACHED, labels == NOISE, labels >= 0
    layers: list[PlotLayer] = [
        Points(x[is_pending], y[is_pending], emphasis=emphasis[is_pending]),
        Points(x[is_member], y[is_member], classes=labels[is_member], emphasis=emphasis[is_member]),
        Points(x[is_noise], y[is_noise], "noise", "bad"),
    ]
    if step:
        center = plane.coordinates[:, result.expansions[step - 1].sample_index]
        ring = center + result.model.eps * UNIT_CIRCLE
        if result.space.feature_count > 1:
            layers.insert(1, Line(ring[:, 0], ring[:, 1], role="accent"))
        else:
            layers[:0] = [ReferenceLine(ring[:, 0].min()), ReferenceLine(ring[:, 0].max())]
        layers.append(Marker(center[0], center[1], "expanding"))
    note = "small colored dots: border points" if step else ""
    return plane.build_plot("Clusters", layers, result.count_clusters(step), note)


def build_k_distance_plot(result: DbscanResult) -> PlotPanel:
    distances, eps, k = result.k_distances, result.model.eps, result.model.min_samples
    layers: list[PlotLayer] = [
        ReferenceLine(y=eps, label=f"eps = {format_exact(eps)}", role="accent"),
        Line(np.arange(1, len(distances) + 1), distances),
    ]
    x = Axis.from_count("rows, sorted", result.space.row_count, 1)
    y = Axis.from_values(f"radius for {k:,} rows", distances, [0, eps])
    return PlotPanel("k-distance", x, y, layers, note="rows under the eps line are core points")


def build_type_chart(result: DbscanResult) -> BarPanel:
    core_count, border_count, noise_count = result.count_types()
    bars = [
        Bar("core", core_count),
        Bar("border", border_count, "other"),
        Bar("noise", noise_count, "bad"),
    ]
    return BarPanel("Point types", bars, result.space.row_count)


def build_neighbor_table(result: DbscanResult, step: int) -> TablePanel:
    columns = ["", "distance", "type", "cluster"]
    if not step:
        return TablePanel("Neighbors", columns, [], note="no point is expanded yet")
    index, labels = result.expansions[step - 1].sample_index, result.get_labels(step)
    distances, count = result.compute_distances(index), result.get_neighbor_count(index)
    rows: list[list[str | StyledText | float]] = [
        [
            result.space.get_row_name(neighbor),
            distances[neighbor],
            result.get_type(neighbor),
            _format_cluster(labels, neighbor, result.join_steps[neighbor] == step),
        ]
        for neighbor in np.argsort(distances, kind="stable")[: min(count, MAX_LISTED_NEIGHBORS)]
    ]
    note = f"within eps of {result.space.get_row_name(index)}"
    return TablePanel("Neighbors", columns, rows, note=note)


def build_row_table(result: DbscanResult, step: int) -> TablePanel:
    labels, row_count = result.get_labels(step), result.space.row_count
    rows: list[list[str | StyledText | float]] = [
        [
            result.space.get_row_name(index),
            result.get_neighbor_count(index),
            result.get_type(index),
            _format_cluster(labels, index),
        ]
        for index in range(min(row_count, MAX_LISTED_ROWS))
    ]
    note = f"the first {len(rows)} of {row_count:,} rows" if row_count > len(rows) else ""
    return TablePanel("Rows", ["", "within eps", "type", "cluster"], rows, note=note)


def _format_cluster(labels: Ints, index: int, is_new: bool = False) -> str | StyledText:
    label = int(labels[index])
    return StyledText(f"{label + 1}{' new' if is_new else ''}", label) if label >= 0 else ""
