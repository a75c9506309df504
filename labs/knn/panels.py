"""The k-NN lab's panels."""

import math
from dataclasses import replace

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.metrics.pairwise import compute_minkowski_distance
from mlscope.labs.common.scores import build_train_test_lines
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import (
    format_compact,
    format_count,
    format_equation,
    format_exact,
    format_number,
    format_operands,
)
from mlscope.labs.core.panels import Bar, BarPanel, StyledText, TablePanel, TextPanel
from mlscope.labs.core.plots import Axis, Line, Marker, PlotLayer, PlotPanel, Points, ReferenceLine
from mlscope.labs.knn.dimensions import NEIGHBOR_COUNT, NOISE_FEATURE_COUNTS, DimensionTrials
from mlscope.labs.knn.result import KnnResult, Vote

MAX_LISTED_NEIGHBORS = 40
MAX_LISTED_FEATURES = 6
ANGLES = np.linspace(0, 2 * np.pi, 97)
UNIT_CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]).round(12)


def build_neighbor_plot(vote: Vote) -> PlotPanel:
    """Draw the rows around the query, and the ring that just holds its k neighbors."""
    result, data, k = vote.result, vote.result.data, vote.k
    columns, axes, scales = list(result.boundary.columns), list(result.boundary.axes), {}
    marker = _build_marker(vote)
    for index, column in enumerate(columns):
        if not axes[index].levels:
            feature = [feature.column for feature in data.encoder.features].index(column)
            scales[index] = result.scaler.scale_[feature]
            extent = vote.distances[result.last_step - 1] * scales[index] * (1.1 if index else 2)
            center = marker.y if index else marker.x
            axes[index] = Axis.from_values(axes[index].label, [center - extent, center + extent])

    ring: list[PlotLayer] = []
    if k and len(scales) == 2:
        x, y = _compute_unit_ball(result.model.p) * vote.radius
        ring = [Line(marker.x + x * scales[0], marker.y + y * scales[1], role="muted")]
    elif k and 0 in scales:
        ring = [ReferenceLine(marker.x + sign * vote.radius * scales[0]) for sign in (-1, 1)]
    x, y = result.boundary.get_coordinates(vote.neighbors)
    points = Points(x, y, emphasis=(np.arange(len(x)) < k).astype(np.intp))
    if data.classes:
        points = replace(points, classes=data.y[vote.neighbors])
    note = f"highlighted: {format_count(k, 'neighbor')}" if k else "training rows near the query"
    if len(data.variables) > len(columns):
        note += f"; {len(columns)} of {len(data.variables)} features drawn"
    layers = [*ring, points, marker]
    return PlotPanel(
        "Neighbors", axes[0], axes[1], layers, data.classes, id="neighbours", note=note
    )


def build_prediction_plot(vote: Vote) -> PlotPanel:
    boundary, marker = vote.result.boundary, _build_marker(vote)
    x, y = boundary.axes
    is_inside = x.low <= marker.x <= x.high and y.low <= marker.y <= y.high
    return boundary.build_plot(
        "Predictions",
        vote.result.regions[vote.k],
        marker,
        emphasis=np.isin(boundary.plotted_indices, vote.neighbors[: vote.k]).astype(np.intp),
        note="" if is_inside else "the query is outside",
        id="rows",
    )


def build_error_plot(result: KnnResult, k: int) -> PlotPanel:
    train, test = result.errors[:, 1:]
    layers: list[PlotLayer] = [*build_train_test_lines(1 + np.arange(len(train)), train, test, k)]
    if best_k := result.find_best_k(k):
        layers.append(Marker(best_k, test[best_k - 1], f"best k = {best_k}"))
    y = Axis.from_values("error rate" if result.data.classes else "RMSE", train, test)
    note = "best k: the lowest test error so far" if best_k else ""
    return PlotPanel("Error", Axis.from_count("k", result.last_step, 1), y, layers, note=note)


def build_rank_table(vote: Vote) -> TablePanel:
    data, is_weighted = vote.result.data, vote.result.is_weighted
    rows: list[list[StyledText | float]] = [
        [
            rank + 1,
            int(data.row_indices[vote.neighbors[rank]]) + 1,
            data.format_target(vote.targets[rank]) if data.classes else vote.targets[rank],
            vote.distances[rank],
            *([vote.weights[rank]] if is_weighted else []),
        ]
        for rank in range(vote.k)[-MAX_LISTED_NEIGHBORS:]
    ]
    columns = ["k", "row", data.target, "distance", *(["vote"] if is_weighted else [])]
    return TablePanel("Ranks", columns, rows, len(rows) - 1 if rows else None)


def build_vote_chart(vote: Vote) -> BarPanel:
    data = vote.result.data
    if not data.classes:
        neighbors = vote.neighbors[: vote.k][-MAX_LISTED_NEIGHBORS:]
        bars = [Bar(f"row {data.row_indices[index] + 1:,}", data.y[index]) for index in neighbors]
        bars.append(Bar("prediction", vote.prediction, "accent"))
        return BarPanel("Vote", bars, marked=len(bars) - 1, note="the neighbors' targets")
    is_weighted = vote.result.is_weighted
    totals = (vote.class_weights if is_weighted else vote.class_weights.astype(int)).tolist()
    return BarPanel(
        "Vote",
        [Bar(name, totals[code], code) for code, name in enumerate(data.classes)],
        sum(totals) if is_weighted else vote.result.last_step,
        int(vote.prediction) if vote.k else None,
        note="sums of 1/distance" if is_weighted else "one vote for each neighbor",
    )


def build_distance_working(vote: Vote) -> TextPanel:
    """Show the arithmetic of the distance to neighbor k, or at step 0 to the nearest row."""
    result, data, p = vote.result, vote.result.data, vote.result.model.p
    rank, is_scaled = max(vote.k - 1, 0), result.scaler.with_std
    neighbor, distance = vote.neighbors[rank], format_number(vote.distances[rank])
    pair = np.array([vote.sample.x, data.X[neighbor]])
    differences = np.ptp(result.scaler.transform(pair), axis=0)
    listed_features = np.sort(np.argsort(-differences, kind="stable")[:MAX_LISTED_FEATURES])
    operands = format_operands(
        lambda *xs: float(compute_minkowski_distance(xs, 0 * differences, p)),
        distance,
        *differences,
    )
    heading = f"From {vote.sample.name} to row {data.row_indices[neighbor] + 1:,}"
    lines: list[str | StyledText] = [StyledText(heading, "accent")]
    for feature in listed_features:
        difference = format_equation(
            "|{} − {}| / {}" if is_scaled else "|{} − {}|",
            lambda high, low, scale=1: (high - low) / scale,
            operands[feature],
            *sorted(pair[:, feature], reverse=True),
            *([result.scaler.scale_[feature]] if is_scaled else []),
            digits=4,
        )
        lines.append(f"{data.feature_names[feature]}: {difference}")
    terms = [operands[feature] for feature in listed_features]
    ellipsis, power = ["…"] if len(differences) > MAX_LISTED_FEATURES else [], format_exact(p)
    if math.isinf(p):
        formula = f"max({', '.join([*terms, *ellipsis])})"
    else:
        formula = f"({' + '.join([*(f'{term}^{power}' for term in terms), *ellipsis])})^(1/{power})"
    lines += [f"d = {formula}", StyledText(f"  = {distance}", "accent")]
    unit = "standard deviations" if is_scaled else "the table's units"
    return TextPanel("Distance", lines, note=f"differences in {unit}")


def build_unit_ball(p: float) -> PlotPanel:
    layers = []
    for power in dict.fromkeys([2, p]):  # The circle stays, to compare with.
        x, y = _compute_unit_ball(power)
        layers.append(
            Line(x, y, f"p = {format_compact(power)}", "accent" if power == p else "muted")
        )
    corner_distance = float(compute_minkowski_distance([0, 0], [1, 1], p))
    note = f"the corner (1, 1) is {format_number(corner_distance)} away"
    x_axis, y_axis = Axis("difference in x1", -2.5, 2.5), Axis("difference in x2", -1.2, 1.2)
    return PlotPanel("Unit ball", x_axis, y_axis, layers, id="ball", note=note)


def build_dimension_table(data: Dataset, trials: DimensionTrials) -> TablePanel:
    columns = ["noise features", "distance ratio", f"test {data.score_label}"]
    rows = list(zip(NOISE_FEATURE_COUNTS, trials.distance_ratios, trials.test_scores, strict=True))
    note = f"k = {NEIGHBOR_COUNT}; ratio: nearest row / farthest row"
    return TablePanel(
        "Dimensions", columns, rows, note=note if len(data.test) else "needs test rows"
    )


def list_neighbors(vote: Vote) -> list[StyledText]:
    data, lines = vote.result.data, []
    for rank in range(min(vote.k, MAX_LISTED_NEIGHBORS)):
        target = data.format_target(vote.targets[rank])
        row_number = data.row_indices[vote.neighbors[rank]] + 1
        text = f"{target.text}: row {row_number:,}, {format_number(vote.distances[rank])} away"
        lines.append(StyledText(text, target.role))
    return lines


def _compute_unit_ball(p: float) -> Floats:
    """Return the x and y of the points at distance 1 from the origin."""
    return UNIT_CIRCLE.T / compute_minkowski_distance(UNIT_CIRCLE, [0, 0], p)


def _build_marker(vote: Vote) -> Marker:
    """With one feature the target is the y axis, so the marker sits at its prediction."""
    raw = vote.result.data.encoder.impute(vote.sample.raw)
    x, y, *_ = *raw[list(vote.result.boundary.columns)], vote.prediction
    return Marker(x, y, vote.sample.name)
