"""The Gaussian mixture lab's questions about the next E or M step."""

from mlscope.labs.common.equations import format_list
from mlscope.labs.core.formatting import format_compact
from mlscope.labs.core.questions import Question, make_number_question
from mlscope.labs.mixture.captions import describe_refit, describe_responsibility
from mlscope.labs.mixture.result import MixtureState

MAX_LISTED_COMPONENTS = 4


def ask_about_step(following: MixtureState) -> Question | None:
    if following.is_expectation:
        return _ask_for_responsibility(following)
    return _ask_for_weight(following) if following.step % 4 == 2 else _ask_for_mean(following)


def _ask_for_responsibility(state: MixtureState) -> Question | None:
    index, component = state.example_row
    joint, is_rescaled = state.compute_joint_densities(index)
    weights = state.expectation_mixture.weights
    densities, name = joint / weights, state.space.get_row_name(index)
    verb = "are in the ratio" if is_rescaled else "are"
    facts = (
        f"The components' weights are {format_list(weights)}, and their densities at {name} "
        f"{verb} {format_list(densities)}."
    )
    if len(weights) > MAX_LISTED_COMPONENTS:
        others = format_compact(joint.sum() - joint[component])
        facts = (
            f"At {name}, weight × density is {format_compact(joint[component])} for component "
            f"{component + 1}, and sums to {others} for the others."
        )
    return make_number_question(
        f"{facts} What is component {component + 1}'s responsibility for it?",
        float(state.responsibilities[index, component]),
        describe_responsibility(state),
        {
            1: "That is a hard assignment, as in k-means. EM shares each row.",
            weights[component]: "That is the weight alone, before the row is seen.",
            joint[component]: "Divide by the sum of weight × density, so that the shares sum to 1.",
            densities[component] / densities.sum(): "That leaves out the weights.",
        },
        is_self_contained=True,
    )


def _ask_for_weight(state: MixtureState) -> Question | None:
    component, row_count = state.example_coordinate[0], state.space.row_count
    size = state.responsibilities[:, component].sum()
    hard_count = int((state.responsibilities.argmax(axis=1) == component).sum())
    return make_number_question(
        f"Of {row_count:,} rows, component {component + 1} is the most responsible for "
        f"{hard_count:,}, and its responsibilities sum to {format_compact(size, 5)}. "
        "What weight will the M step give it?",
        float(state.mixture.weights[component]),
        describe_refit(state),
        {
            hard_count / row_count: "That counts whole rows, but EM adds up responsibilities.",
            size: "Divide by the number of rows, so that the weights sum to 1.",
        },
        tolerance=0.001,
        hidden_panels=("parameters",),
        concept="expectation-maximization",
        is_self_contained=True,
    )


def _ask_for_mean(state: MixtureState) -> Question | None:
    (component, feature), space = state.example_coordinate, state.space
    size = state.responsibilities[:, component].sum()
    mean, name = state.mixture.means[component, feature], space.get_feature_label(feature)
    weighted_sum = mean * size
    return make_number_question(
        f"Over {space.row_count:,} rows, component {component + 1}'s responsibilities sum to "
        f"{format_compact(size, 5)}, and responsibility × {name} sums to "
        f"{format_compact(weighted_sum, 5)}. What mean {name} will the M step give it?",
        float(mean),
        describe_refit(state),
        {
            weighted_sum / space.row_count: "Divide by the responsibilities' sum, not by all rows.",
            weighted_sum: "That is the weighted sum: divide it by the sum of responsibilities.",
        },
        concept="expectation-maximization",
        is_self_contained=True,
    )
