"""The k-NN lab's questions about the next neighbor."""

import numpy as np

from mlscope.labs.common.equations import format_target_value
from mlscope.labs.core.formatting import format_compact, format_number
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.knn.captions import describe_prediction
from mlscope.labs.knn.result import Vote


def ask_about_vote(current: Vote, following: Vote) -> Question | None:
    """Ask what the vote becomes, given the neighbor that joins it."""
    data, k = following.result.data, following.k
    target = format_target_value(data, following.targets[-1], format_number)
    neighbor = f"Neighbor {k} has {data.target} = {target}"
    if following.result.is_weighted:
        neighbor += f", at distance {format_compact(following.radius)}"
    if not data.classes:
        return _ask_for_mean(current, following, neighbor)
    votes = ", ".join(
        f"{format_target_value(data, code)} {format_compact(current.class_weights[code])}"
        for code in np.flatnonzero(current.class_weights).tolist()
    )
    situation = f"The votes so far: {votes}. {neighbor}." if votes else f"{neighbor}."
    if k == 1:
        return _ask_for_class(following, situation)
    max_weight, total = following.class_weights.max(), following.class_weights.sum()
    old_max_weight, old_total = current.class_weights.max(), current.class_weights.sum()
    return make_number_question(
        f"{situation} What share of the vote will the leading class have?",
        float(max_weight / total),
        describe_prediction(following),
        {
            old_max_weight / old_total: "That is the share before the new vote.",
            max_weight / old_total: "That divides by the old total, without the new vote.",
            1 - max_weight / total: "That is the share of the other classes.",
            max_weight: "That is the count of votes: divide it by the total.",
        },
        is_self_contained=not following.result.is_weighted,
    )


def _ask_for_class(following: Vote, situation: str) -> Question | None:
    data = following.result.data
    mistakes = {
        format_target_value(data, code): "No neighbor of that class votes."
        for code in range(len(data.classes))
    }
    mistakes[format_target_value(data, following.result.baseline)] = (
        "That is the majority class of all the training rows, but only the neighbors vote."
    )
    return make_choice_question(
        f"{situation} Which class will k = 1 predict?",
        format_target_value(data, following.prediction),
        describe_prediction(following),
        mistakes,
    )


def _ask_for_mean(current: Vote, following: Vote, neighbor: str) -> Question | None:
    is_weighted = following.result.is_weighted
    situation = f"k = {current.k} predicts {format_compact(current.prediction, 6)}"
    if is_weighted and current.k:
        situation += f", from weights that total {format_compact(current.weights.sum())}"
    return make_number_question(
        f"{situation}. {neighbor}. What will k = {following.k} predict?",
        following.prediction,
        describe_prediction(following),
        {
            (current.prediction + following.targets[-1]) / 2: (
                "That counts the new neighbor as much as all that came before it."
            ),
            following.targets.mean(): "That is the unweighted mean: weight each by 1/distance.",
            following.targets[-1]: "That is the new neighbor alone, but all k of them count.",
        },
        tolerance=0.002 * abs(following.prediction) or None,
        is_self_contained=not is_weighted,
    )
