"""The Gaussian mixture lab's sentences."""

from operator import truediv

from mlscope.labs.common.equations import format_change
from mlscope.labs.core.formatting import format_count, format_equation, format_number
from mlscope.labs.mixture.result import MixtureState

START_DESCRIPTIONS = {
    "kmeans": "at the k-means centroids",
    "random": "at random rows",
    "typed": "where you typed them",
}


def build_caption(state: MixtureState) -> str:
    result, step = state.result, state.step
    log_likelihood = format_number(result.log_likelihoods[step // 2])
    if not step:
        component_count = format_count(len(state.mixture.weights), "component")
        return (
            f"A mixture models the rows with {component_count}: Gaussians, or bell curves, each "
            "with a weight, a mean and a covariance (its shape). "
            f"They start {START_DESCRIPTIONS[result.init]}. Expectation-maximization (EM) then "
            f"raises the log-likelihood, a score of fit, from {log_likelihood}."
        )
    if not state.is_expectation:
        change = format_change(*result.log_likelihoods[step // 2 - 1 : step // 2 + 1])
        return (
            f"M step {step // 2}: refit each component, weighting rows by responsibility. "
            f"{describe_refit(state)} Log-likelihood {change}."
        )
    start = f"E step {step // 2 + 1}: each row is shared among the components."
    if step == result.last_step:
        start = "The log-likelihood has almost stopped rising, so this E step is the last."
        if not result.model.converged_:
            start = f"EM stops unconverged, at its limit of {step // 2} iterations."
    return f"{start} {describe_responsibility(state)}"


def describe_responsibility(state: MixtureState) -> str:
    index, component = state.example_row
    joint, _ = state.compute_joint_densities(index)
    answer = format_number(state.responsibilities[index, component])
    equation = format_equation("{}/{}", truediv, answer, joint[component], joint.sum(), digits=3)
    return (
        f"Component {component + 1}'s share of {state.space.get_row_name(index)}, its "
        f"responsibility, is its weight × density over the sum for all components: {equation}."
    )


def describe_refit(state: MixtureState) -> str:
    component, feature = state.example_coordinate
    size, mixture = state.responsibilities[:, component].sum(), state.mixture
    mean, row_count = mixture.means[component, feature], state.space.row_count
    weight_equation = format_equation(
        f"{{}}/{row_count:,}",
        lambda total: total / row_count,
        format_number(mixture.weights[component]),
        size,
    )
    mean_equation = format_equation("{}/{}", truediv, format_number(mean), mean * size, size)
    return (
        f"Component {component + 1}'s weight becomes {weight_equation}, and its mean "
        f"{state.space.get_feature_label(feature)} {mean_equation}."
    )
