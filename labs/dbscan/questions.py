"""The DBSCAN lab's questions about the next expansion."""

import numpy as np

from mlscope.labs.common.equations import format_list
from mlscope.labs.core.formatting import format_compact, format_count, format_exact
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.dbscan.captions import describe_expansion
from mlscope.labs.dbscan.result import DbscanResult

MAX_LISTED_DISTANCES = 10


def ask_about_expansion(result: DbscanResult, step: int) -> Question | None:
    """Ask about expansion `step`, counted from 1, before it is shown."""
    expansion = result.expansions[step - 1]
    neighbors = [index for index in expansion.added_indices if index != expansion.sample_index]
    index = min(neighbors, key=result.get_neighbor_count, default=None)
    asks_for_count = expansion.is_new_cluster or step % 3 == 1
    if asks_for_count and (question := _ask_for_neighbor_count(result, step)):
        return question
    if index is not None and (
        expansion.is_new_cluster or step % 3 == 2 or not result.is_core[index]
    ):
        return _ask_for_type(result, index, expansion.sample_index)
    return None if expansion.is_new_cluster else _ask_for_size(result, step)


def _ask_for_type(result: DbscanResult, index: int, core_index: int) -> Question | None:
    count, min_samples = result.get_neighbor_count(index), result.model.min_samples
    name, core_name = map(result.space.get_row_name, (index, core_index))
    if result.is_core[index]:
        working = f"With itself it has {count:,}, at least {min_samples:,}, so it is a core point."
        mistake = "It has enough rows within eps, since a row counts itself."
        mistakes = {"border": mistake, "noise": mistake}
    else:
        working = (
            f"With itself it has {count:,}, fewer than {min_samples:,}, but it is within eps of a "
            "core point."
        )
        mistakes = {
            "core": "Being near a core point is not enough: its own count decides.",
            "noise": "Noise is within eps of no core point.",
        }
    return make_choice_question(
        f"In DBSCAN with min_samples = {min_samples:,}, {name} has "
        f"{format_count(count - 1, 'other row')} within eps, including the core point {core_name}. "
        "What kind of point is it?",
        result.get_type(index),
        working,
        mistakes,
        is_self_contained=True,
        hidden_panels=("rows", "neighbors"),
    )


def _ask_for_neighbor_count(result: DbscanResult, step: int) -> Question | None:
    """Return None if the distances are too many to list, or rounding would mislead."""
    index, eps = result.expansions[step - 1].sample_index, result.model.eps
    count = result.get_neighbor_count(index)
    distances = np.sort(result.compute_distances(index))[1 : count + 2]
    if len(distances) > MAX_LISTED_DISTANCES:
        return None
    if sum(float(format_compact(each).replace(",", "")) <= eps for each in distances) != count - 1:
        return None
    return make_number_question(
        f"The nearest other rows to {result.space.get_row_name(index)} are at distances "
        f"{format_list(distances)}. With eps = {format_exact(eps)}, how many rows does DBSCAN "
        "count in its neighborhood?",
        count,
        describe_expansion(result, step),
        {
            len(distances) + 1: "Only the rows within eps count.",
            count - 1: "A row counts itself too.",
        },
        is_self_contained=True,
        hidden_panels=("rows", "neighbors"),
    )


def _ask_for_size(result: DbscanResult, step: int) -> Question | None:
    expansion, size = result.expansions[step - 1], result.get_cluster_size(step)
    count, added_count = int(expansion.neighbor_count), len(expansion.added_indices)
    return make_number_question(
        f"DBSCAN's cluster {expansion.label + 1} has {format_count(size - added_count, 'row')}. "
        f"Its next core point has {count:,} rows within eps, counting itself, and "
        f"{count - added_count:,} of them already have a cluster. How many rows will it then have?",
        size,
        describe_expansion(result, step),
        {
            size - added_count + count: "That counts again the rows that already have a cluster.",
            size - added_count + 1: "Every neighbor with no cluster joins, not only one.",
            added_count: "That is the new rows alone.",
        },
        is_self_contained=True,
    )
