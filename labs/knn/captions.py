"""The k-NN lab's sentences."""

import math
from operator import truediv

import numpy as np

from mlscope.labs.common.equations import format_target_value
from mlscope.labs.core.formatting import (
    format_compact,
    format_count,
    format_equation,
    format_mean,
    format_number,
    truncate_text,
)
from mlscope.labs.knn.result import Vote

MAX_POINT_LENGTH = 50


def build_caption(vote: Vote) -> str:
    data, k = vote.result.data, vote.k
    if not k:
        return (
            f"k-NN trains by storing the {format_count(len(data.train), 'training row')}. "
            f"The query, the point to predict, is {format_point(vote)}. {describe_prediction(vote)}"
        )
    neighbor = vote.neighbors[k - 1]
    target = format_target_value(data, data.y[neighbor], format_number)
    sentences = [
        f"Neighbor {k} of {format_point(vote)} is row {data.row_indices[neighbor] + 1:,} "
        f"({target}), at distance {format_number(vote.radius)}."
    ]
    if k < len(vote.distances) and math.isclose(vote.distances[k], vote.radius):
        sentences.append("The next is just as far, so their order is arbitrary.")
    return " ".join([*sentences, describe_prediction(vote)])


def describe_prediction(vote: Vote) -> str:
    data, is_weighted = vote.result.data, vote.result.is_weighted
    answer, total = format_target_value(data, vote.prediction, format_number), vote.weights.sum()
    if not vote.k:
        baseline = "majority class" if data.classes else "mean"
        return f"With k = 0 no row votes, so the best guess anywhere is their {baseline}, {answer}."
    start = "Weighted by 1/distance, the" if is_weighted else "The"
    if is_weighted and not vote.distances[0]:
        start = "Only exact matches count, so the"
    if not data.classes:
        mean = format_mean(vote.prediction, vote.k)
        if is_weighted:
            mean = format_equation(
                "{}/{}", truediv, answer, float(vote.weights @ vote.targets), total
            )
        return f"{start} mean of {format_count(vote.k, 'neighbor')} is {mean}."
    first, second = np.argsort(-vote.class_weights, kind="stable")[:2]
    max_weight = vote.class_weights[first]
    if max_weight == vote.class_weights[second]:
        weight = format_number(max_weight) if is_weighted else format_compact(max_weight)
        return (
            f"{start} vote is tied between {answer} and {format_target_value(data, second)}, with "
            f"{weight} each. A tie goes to the first class, {answer}."
        )
    digits = 0 if is_weighted else 4
    share = format_equation(
        "{}/{}", truediv, format_number(max_weight / total), max_weight, total, digits=digits
    )
    return (
        f"{start} vote for {answer} is {share}, "
        f"the largest share, so k = {vote.k} predicts {answer}."
    )


def format_point(vote: Vote) -> str:
    """Write the query's value for every feature, or name it if it is a row of the table."""
    if vote.sample.index is not None:
        return vote.sample.name
    data = vote.result.data
    raw = data.encoder.impute(vote.sample.raw)
    values = ", ".join(data.format_value(value, column) for column, value in enumerate(raw))
    return f"({truncate_text(values, MAX_POINT_LENGTH)})"
