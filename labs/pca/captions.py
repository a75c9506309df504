"""The PCA lab's sentences and working."""

from operator import truediv

import numpy as np

from mlscope.labs.core.formatting import (
    format_compact,
    format_count,
    format_equation,
    format_number,
    truncate_text,
)
from mlscope.labs.pca.result import PcaResult, TrialAxis

MAX_WORKED_FEATURES = 4


def describe_axis(axis: TrialAxis, is_opening: bool) -> str:
    share = _format_share(axis.variance, axis.total_variance) if axis.total_variance else "none"
    projection = (
        f"Projected, or dropped at right angles, onto the axis at {format_compact(axis.angle)}°, "
        f"the rows keep {share} of the plot's variance."
    )
    if is_opening:
        return (
            "PCA finds principal components: the directions in which the rows have the most "
            f"variance, or spread. {projection} Change angle to keep more, then step."
        )
    return f"{projection} The rest is in the residuals, the gaps from the rows to the axis."


def build_caption(result: PcaResult, step: int) -> str:
    if not step:
        return (
            "PCA finds principal components: the directions in which the rows have the most "
            f"variance, or spread. With 1 feature there is only one, whose variance is "
            f"{format_number(result.total_variance)}."
        )
    direction = result.components[step - 1].direction
    feature = int(np.abs(direction).argmax())
    name = truncate_text(result.space.data.feature_names[feature])
    start = "PC1 is the direction of most variance."
    if step > 1:
        start = f"PC{step} has the most variance at right angles to the earlier components."
    return (
        f"{start} {describe_share(result, step)} Its largest loading, or weight, is "
        f"{format_number(direction[feature])} on {name}."
    )


def describe_share(result: PcaResult, step: int) -> str:
    share = _format_share(result.components[step - 1].variance, result.total_variance)
    if step == 1:
        return f"It explains {share} of the total."
    cumulative = f"{result.get_explained_ratio(step):.1%}"
    return f"It explains {share} of the total, and the first {step:,} together {cumulative}."


def describe_variance(result: PcaResult, step: int) -> str:
    component, divisor = result.components[step - 1], result.space.row_count - 1
    equation = format_equation(
        f"{{}}²/{divisor:,}",
        lambda value: value**2 / divisor,
        format_number(component.variance),
        component.singular_value,
    )
    return f"PC{step}: {equation}"


def describe_score(result: PcaResult, step: int, index: int) -> str:
    """Derive a row's score from its centered values, if the features are few."""
    score, name = format_number(result.scores[index, step - 1]), result.space.get_row_name(index)
    if (feature_count := result.space.feature_count) > MAX_WORKED_FEATURES:
        return (
            f"The score of {name} on PC{step} is {score}: loading × centered value, summed over "
            f"{format_count(feature_count, 'feature')}."
        )
    centered = result.space.Z[index] - result.model.mean_
    equation = format_equation(
        " + ".join(["{} × {}"] * feature_count),
        lambda *values: float(np.dot(values[::2], values[1::2])),
        score,
        *np.column_stack([result.components[step - 1].direction, centered]).ravel(),
        digits=3,
    )
    return f"The score of {name} on PC{step} sums loading × centered value: {equation}."


def _format_share(variance: float, total: float) -> str:
    percentage = f"{100 * variance / total:.1f}"
    equation = format_equation("{}/{}", lambda *xs: 100 * truediv(*xs), percentage, variance, total)
    return f"{equation}%"
