"""The SVM lab's sentences."""

from operator import truediv

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.svm.smo import PairUpdate
from mlscope.labs.common.equations import find_largest, format_product
from mlscope.labs.core.formatting import (
    add_all,
    format_class_name,
    format_count,
    format_equation,
    format_exact,
    format_number,
)
from mlscope.labs.core.panels import StyledText
from mlscope.labs.svm.result import SolverState

MAX_LISTED_VECTORS = 8


def build_caption(state: SolverState) -> str:
    result, count = state.result, state.update_count
    if not state.step:
        return (
            "An SVM seeks the boundary with the widest margin, the band around it that rows should "
            f"stay out of. Each of the {len(result.data.train):,} training rows has a multiplier "
            "α, at first 0. The solver changes two at a time. Rows with α > 0 are the support "
            "vectors: they alone set the boundary."
        )
    vectors = format_count(int(np.count_nonzero(state.alphas)), "support vector")
    subject = format_pair(state) if len(result.data.classes) > 2 else "the model"
    summary = f"Now {subject} has {vectors}, and the margin's width is {format_width(state)}."
    if state.step < result.last_step:
        return f"{describe_update(state)} {summary}"
    start = f"The solver has converged, after {format_count(count, 'update')}."
    if not result.is_converged:
        start = f"Not converged after {count:,} updates: scale the features, or lower C."
    return f"{start} {summary} The cost ½‖w‖² + C·Σ slack is {format_cost(state)}."


def format_pair(state: SolverState) -> str:
    classes = state.result.data.classes
    return " against ".join(format_class_name(classes[i], 14) for i in state.update.class_indices)


def describe_update(state: SolverState) -> str:
    update, data = state.update, state.result.data
    if not isinstance(update, PairUpdate):
        return (
            f"Pairs converge slowly here, so update {state.update_count:,} moves "
            f"{len(update.sample_indices):,} α at once, by Newton's method."
        )
    first, second = data.row_indices[data.train[list(update.sample_indices)]] + 1
    gap = update.residuals[0] - update.residuals[1]
    unclipped = gap / update.curvature
    move = format_equation("{}/{}", truediv, format_number(unclipped), gap, update.curvature)
    if format_number(update.step) != format_number(unclipped):
        move += f", clipped to {format_number(update.step)} so that 0 ≤ α ≤ C"
    return (
        f"Update {state.update_count:,} moves the α of rows {first:,} and {second:,} by their "
        f"error gap over the curvature: {move}."
    )


def format_width(state: SolverState) -> str:
    if not state.weight_norm:
        return "unlimited, as w is 0"
    width = format_number(state.margin_width)
    return f"2/‖w‖ = {format_equation('2/{}', lambda norm: 2 / norm, width, state.weight_norm)}"


def format_cost(state: SolverState) -> str:
    return format_equation(
        f"{{}} + {format_exact(state.model.C)} × {{}}",
        lambda penalty, slack: penalty + state.model.C * slack,
        format_number(state.primal_objective),
        state.weight_norm**2 / 2,
        state.slacks.sum(),
    )


def format_hinge_loss(state: SolverState, index: int) -> str:
    sign = int(state.signs[index])
    return format_equation(
        f"max(0, 1 − {'1' if sign > 0 else '(-1)'} × ({{}}))",
        lambda score: max(0, 1 - sign * score),
        format_number(state.slacks[index]),
        state.scores[index],
    )


def explain_prediction(state: SolverState, z: Floats) -> list[str | StyledText]:
    """Return the terms of one scaled row's score: each support vector's α y times its kernel."""
    data, model = state.result.data, state.model
    support = np.flatnonzero(state.alphas)
    coefficients = (state.alphas * state.signs)[support]
    kernels = model.kernel_.compute_matrix(z[None], state.result.Z[state.row_indices[support]])[0]
    terms = coefficients * kernels
    listed = find_largest(terms, MAX_LISTED_VECTORS)
    lines: list[str | StyledText] = [
        StyledText(f"{format_pair(state)}: f = Σ αy × K + b", "muted"),
        *(
            f"row {state.get_row_number(support[index]):,}: "
            + format_product(coefficients[index], kernels[index], format_number(terms[index]))
            for index in listed
        ),
    ]
    if other_count := len(terms) - len(listed):
        lines.append(f"the other {other_count:,}: {format_number(np.delete(terms, listed).sum())}")
    score = format_number(terms.sum() + state.intercept)
    lines.append(f"f = {format_equation('{} + {}', add_all, score, terms.sum(), state.intercept)}")
    prediction = format_class_name(data.classes[int(model.predict(z[None])[0])])
    reason = "The pairs' votes give" if len(data.classes) > 2 else "The sign of f gives"
    return [*lines, StyledText(f"{reason} {prediction}.", "accent")]
