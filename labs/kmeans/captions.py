"""The k-means lab's sentences."""

import numpy as np

from mlscope.labs.core.formatting import (
    format_count,
    format_equation,
    format_mean,
    format_number,
)
from mlscope.labs.kmeans.result import KMeansState

START_DESCRIPTIONS = {
    "k-means++": "at rows that k-means++ drew far apart",
    "random": "at random rows",
    "corner": "crowded at one edge, a bad start",
    "first": "at the first rows",
    "typed": "where you typed them",
}
MAX_WORKED_FEATURES = 2


def build_caption(state: KMeansState) -> str:
    result, step = state.result, state.step
    if not step:
        restarts = f" (the best of {result.run_count} starts)" if result.run_count > 1 else ""
        return (
            f"k-means sorts {format_count(state.space.row_count, 'row')} into k = "
            f"{len(state.centroids)} clusters, or groups, each around a center, its "
            f"centroid. It lowers the inertia: the sum of squared distances from rows to their "
            f"centroids. The centroids start {START_DESCRIPTIONS[result.init]}{restarts}."
        )
    if not state.is_assignment:
        relocation = (
            " An empty cluster took the farthest row." if len(state.changed_indices) else ""
        )
        return (
            f"Update {step // 2}: each centroid moves to the mean of its rows.{relocation} "
            f"{describe_mean(state)} {_describe_inertia(state)}"
        )
    changed_count, heading = len(state.changed_indices), f"Assignment {step // 2 + 1}"
    if step == 1:
        start = f"{heading}: each row joins its nearest centroid."
    elif changed_count:
        verb = "changes" if changed_count == 1 else "change"
        start = f"{heading}: {format_count(changed_count, 'row')} {verb} to a nearer centroid."
    else:
        start = f"{heading}: no row changes cluster, so k-means has converged."
    return f"{start} {describe_nearest(state)} {_describe_inertia(state)}"


def describe_nearest(state: KMeansState) -> str:
    """Show the arithmetic of the squared distance from the example row to its nearest centroid."""
    index = state.example_index
    label = state.result.records[state.step - 1].labels[index]
    distance = state.compute_distances(index)[label]
    differences = np.abs(state.space.Z[index] - state.centroids[label])
    operands = differences if len(differences) <= MAX_WORKED_FEATURES else [distance]
    equation = format_equation(
        " + ".join(["{}²"] * len(operands)),
        lambda *values: sum(value**2 for value in values),
        format_number(distance**2),
        *operands,
        digits=4,
    )
    name = state.space.get_row_name(index)
    return f"For {name}, centroid {label + 1} is nearest, at squared distance {equation}."


def describe_mean(state: KMeansState) -> str:
    label, feature = state.example_coordinate
    mean = format_mean(state.centroids[label, feature], len(state.get_members(label)))
    return (
        f"Centroid {label + 1}'s {state.space.get_feature_label(feature)} goes from "
        f"{format_number(state.previous_centroids[label, feature])} to {mean}."
    )


def _describe_inertia(state: KMeansState) -> str:
    result, step = state.result, state.step
    previous, current = result.inertias[step - 1 : step + 1]
    if step == 1:
        return f"Summed over all rows, these give an inertia of {format_number(current)}."
    if format_number(previous) != format_number(current):
        return f"Inertia falls from {format_number(previous)} to {format_number(current)}."
    if step == result.last_step and not state.space.is_sampled:
        best = min(trials.inertias.min() for trials in result.starts.value)
        if best < 0.999 * current:
            return (
                f"Inertia {format_number(current)} is only a local minimum: another start reaches "
                f"{format_number(best)}."
            )
    return f"Inertia stays at {format_number(current)}."
