"""The SVM lab's questions about the model after the next update."""

from mlscope.labs.core.formatting import format_compact, format_number
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.svm import captions
from mlscope.labs.svm.result import SolverState

POSITIONS = {
    "On the wrong side of the boundary": "That needs y × f below 0.",
    "On its own side, inside the margin": "That needs y × f between 0 and 1.",
    "On its own side, clear of the margin": "That needs y × f of at least 1.",
}


def ask_about_state(state: SolverState) -> Question | None:
    kinds = (_ask_for_position, _ask_for_width, _ask_for_hinge_loss)
    return kinds[state.step % 3](state) or _ask_for_hinge_loss(state)


def _describe_example(state: SolverState) -> str:
    index = state.example_index
    return (
        f"At the next step row {state.get_row_number(index):,}, with y = {state.signs[index]:+}, "
        f"gets the score f(x) = {format_number(round(state.scores[index], 9))}."
    )


def _ask_for_width(state: SolverState) -> Question | None:
    if not (norm := state.weight_norm):
        return None
    return make_number_question(
        f"At the next step the weights have length ‖w‖ = {format_compact(norm)}. "
        "How wide is the margin then, from edge to edge?",
        state.margin_width,
        f"The edges are where f is −1 and +1, so the width is {captions.format_width(state)}.",
        {
            1 / norm: "That is from the boundary to one edge: half the width.",
            2 / norm**2: "That divides by ‖w‖², but a distance divides by ‖w‖.",
            2 * norm: "Larger weights make the margin narrower, so divide by ‖w‖.",
        },
        concept="margin",
        is_self_contained=True,
        hidden_panels=("caption", "working"),  # Near convergence, they show the answer.
    )


def _ask_for_hinge_loss(state: SolverState) -> Question | None:
    index = state.example_index
    margin = float(state.signs[index] * state.scores[index])
    return make_number_question(
        f"{_describe_example(state)} What is its hinge loss?",
        float(state.slacks[index]),
        f"The hinge loss is max(0, 1 − y × f): {captions.format_hinge_loss(state, index)}.",
        {
            1 - margin: "A hinge loss is never negative: past the margin it is 0.",
            max(0, 1 + margin): "The sign is wrong: multiply f by y, then subtract it from 1.",
            max(0, -margin): "That measures from the boundary, not from the margin's edge.",
        },
        tolerance=max(0.01, 1e-4 * abs(margin)),
        concept="hinge-loss",
        is_self_contained=True,
        hidden_panels=("support-vectors", "working"),
    )


def _ask_for_position(state: SolverState) -> Question | None:
    index = state.example_index
    margin = float(state.signs[index] * state.scores[index])
    if min(abs(margin), abs(margin - 1)) < 0.01:  # Too near a line to tell from a rounded score.
        return None
    answer = list(POSITIONS)[(margin > 0) + (margin > 1)]
    return make_choice_question(
        f"{_describe_example(state)} Where does it lie?",
        answer,
        f"y × f is {format_number(margin)}. The boundary is at 0, and the margin's edge at 1.",
        POSITIONS,
        is_self_contained=True,
    )
