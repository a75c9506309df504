"""The k-means lab's questions about the next assignment or update."""

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.labs.common.equations import format_list
from mlscope.labs.core.formatting import format_compact
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.kmeans.captions import MAX_WORKED_FEATURES, describe_mean, describe_nearest
from mlscope.labs.kmeans.result import KMeansState

MAX_LISTED_CENTROIDS = 4
MAX_LISTED_VALUES = 6


def ask_about_step(current: KMeansState, following: KMeansState) -> Question | None:
    if not following.is_assignment:
        return _ask_for_mean(following)
    has_few_features = following.space.feature_count <= MAX_WORKED_FEATURES
    question = (
        _ask_for_cluster(current, following) if has_few_features and current.step % 4 != 2 else None
    )
    return question or _ask_for_squared_distance(following)


def _ask_for_cluster(current: KMeansState, following: KMeansState) -> Question | None:
    """Return None if the coordinates, as the prompt rounds them, do not decide the answer."""
    space, index = following.space, following.example_index
    distances = following.compute_distances(index)
    nearest_labels = np.argsort(distances, kind="stable")[:MAX_LISTED_CENTROIDS]
    rounding = 1e-3 * np.abs(following.centroids[nearest_labels]).max()
    if len(distances) < 2 or np.ptp(distances[nearest_labels[:2]]) <= 2 * rounding:
        return None
    labels = np.sort(nearest_labels).tolist()
    mistakes = {
        f"cluster {label + 1}": f"That centroid is {format_compact(distances[label])} away, "
        "and another is nearer."
        for label in labels
    }
    if current.labels is not None:
        mistakes[f"cluster {current.labels[index] + 1}"] = (
            "That is its cluster so far, but the centroids have moved."
        )
    centroids = ", ".join(
        f"cluster {label + 1} at {_format_point(following.centroids[label])}" for label in labels
    )
    return make_choice_question(
        f"Centroids: {centroids}. Where will k-means assign {space.get_row_name(index)}, at "
        f"{_format_point(space.Z[index])}?",
        f"cluster {nearest_labels[0] + 1}",
        describe_nearest(following),
        mistakes,
        is_self_contained=True,
        hidden_panels=("distances",),
    )


def _ask_for_squared_distance(following: KMeansState) -> Question | None:
    index = following.example_index
    distances = following.compute_distances(index)
    distances = distances[np.sort(np.argsort(distances)[:MAX_LISTED_CENTROIDS])]
    return make_number_question(
        f"The distances from {following.space.get_row_name(index)} to the nearest centroids are "
        f"{format_list(distances)}. Once k-means has assigned it, what will it add to the inertia?",
        float(distances.min() ** 2),
        describe_nearest(following),
        {
            np.square(distances).sum(): "Only the distance to its own centroid counts.",
            distances.max() ** 2: "A row joins its nearest centroid, not its farthest.",
            distances.min(): "That is the distance, but inertia adds squared distances.",
        },
        is_self_contained=True,
    )


def _ask_for_mean(following: KMeansState) -> Question | None:
    space, (label, feature) = following.space, following.example_coordinate
    values = space.Z[following.get_members(label), feature]
    previous, mean = following.previous_centroids[label, feature], float(values.mean())
    name = space.get_feature_label(feature)
    rows = f"{len(values):,} rows, whose {name} values sum to {format_compact(values.sum(), 6)}"
    if len(values) <= MAX_LISTED_VALUES:
        rows = f"rows with {name} {', '.join(format_compact(value, 6) for value in values)}"
    return make_number_question(
        f"In k-means, cluster {label + 1} has {rows}. Its centroid's {name} is "
        f"{format_compact(previous)}. What will that be after the update?",
        mean,
        describe_mean(following),
        {
            values.sum() / space.row_count: "Divide by the cluster's rows, not by all the rows.",
            (values.sum() + previous) / (len(values) + 1): (
                "That counts the old centroid as a row. Only the rows count."
            ),
            (mean + previous) / 2: "A centroid moves all the way to the mean, not halfway.",
            values.sum(): "That is the sum: divide it by the number of rows.",
        },
        hidden_panels=("centroids",),
        is_self_contained=True,
    )


def _format_point(point: Floats) -> str:
    return f"({format_list(point)})" if len(point) > 1 else format_list(point)
