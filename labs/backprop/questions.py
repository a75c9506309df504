"""The backpropagation lab's questions about the next unit."""

import numpy as np

from mlscope.labs.backprop import captions
from mlscope.labs.backprop.result import TRAINING_STEP_COUNT, BackpropResult, Stage
from mlscope.labs.common.equations import format_list
from mlscope.labs.core.formatting import format_compact, format_exact
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question

LOSS_FORMULAS = {
    "half_squared": "½(ŷ − y)²",
    "squared": "(ŷ − y)²",
    "log": "−y ln ŷ − (1 − y) ln(1 − ŷ)",
}


def ask_about_stage(result: BackpropResult, stage: Stage) -> Question | None:
    """Ask about `stage`, which is not on screen yet."""
    match stage.phase:
        case "forward":
            return _ask_for_sum(result, stage.layer, stage.unit)
        case "loss":
            return _ask_for_loss(result)
        case "backward" if stage.layer == result.output_layer:
            return _ask_for_output_delta(result, stage.layer, stage.unit)
        case "backward":
            return _ask_for_hidden_delta(result, stage.layer, stage.unit)
        case "check":
            return _ask_for_estimate(result)
        case "update":
            return _ask_for_update(result)
        case "training":
            return _ask_about_symmetry(result)
    return _ask_about_depth(result)


def _ask_for_sum(result: BackpropResult, layer: int, unit: int) -> Question | None:
    parameters, inputs = result.network.layers[layer][:, unit], result.forward.activations[layer][0]
    z, terms = float(result.forward.sums[layer][0, unit]), parameters[:-1] * inputs
    return make_number_question(
        f"The unit {result.get_unit_name(layer, unit)} has inputs ({format_list(inputs)}), "
        f"weights ({format_list(parameters[:-1])}) and bias {format_compact(parameters[-1])}. "
        "What is its sum z, before any activation function?",
        z,
        captions.describe_forward(result, layer, unit),
        {
            result.get_activation(layer, unit): "That is its output, after the activation.",
            z - parameters[-1]: "That leaves out the bias.",
            np.abs(terms).sum() + parameters[-1]: "That drops a minus sign.",
        },
        tolerance=0.01 * float(np.abs(terms).max()) + 0.001 * abs(z) or None,
        concept="neural-network",
        is_self_contained=True,
    )


def _describe_output(result: BackpropResult) -> str:
    loss = f"L is {LOSS_FORMULAS[result.network.loss]}"
    if result.Y.size > 1:
        loss += ", summed over the outputs"
    outputs = format_list(result.forward.activations[-1].flat)
    return f"ŷ is {outputs}, the target y is {format_list(result.Y.flat)}, and {loss}."


def _ask_for_loss(result: BackpropResult) -> Question | None:
    loss, errors = float(result.losses[0]), result.forward.activations[-1] - result.Y
    mistakes = {
        float(np.sum(errors**2)): "That is the plain squared error.",
        float(np.sum(errors**2) / 2): "That is half the squared error.",
        float(np.abs(errors).sum()): "That is the absolute error.",
    }
    return make_number_question(
        f"{_describe_output(result)} What is L?",
        loss,
        captions.describe_loss(result),
        mistakes,
        tolerance=max(0.01 * loss, 1e-4),
        is_self_contained=True,
    )


def _ask_for_output_delta(result: BackpropResult, layer: int, unit: int) -> Question | None:
    delta, error = result.get_delta(layer, unit), result.get_activation(layer, unit) - result.Y[0]
    output = "z itself" if result.network.output_activation == "identity" else "sigmoid(z)"
    return make_number_question(
        f"{_describe_output(result)} An output is {output}. "
        f"What is δ = ∂L/∂z for {result.get_unit_name(layer, unit)}?",
        delta,
        captions.describe_delta(result, layer, unit),
        {
            -delta: "The sign is wrong: the derivative has ŷ − y, not y − ŷ.",
            float(error[unit]): "That is only ŷ − y: a factor of the chain rule is missing.",
        },
        is_self_contained=True,
    )


def _ask_for_hidden_delta(result: BackpropResult, layer: int, unit: int) -> Question | None:
    weights, deltas = result.get_outgoing(layer, unit)
    output, slope = result.get_activation(layer, unit), result.compute_slope(layer, unit)
    name = captions.FUNCTION_NAMES[result.network.activation]
    return make_number_question(
        f"{result.get_unit_name(layer, unit)} ({name}) has output {format_compact(output)}. It "
        f"feeds forward through weights ({format_list(weights)}), to where δ is "
        f"({format_list(deltas)}). What is its own δ?",
        result.get_delta(layer, unit),
        f"The slope is {captions.SLOPE_FORMULAS[result.network.activation]}. "
        + captions.describe_delta(result, layer, unit),
        {
            float(weights @ deltas * output): "That multiplies by the output, not by the slope.",
            float(deltas.sum() * slope): "That leaves out the weight on the way back.",
            float(weights @ deltas): "That leaves out the activation function's slope.",
        },
        is_self_contained=True,
    )


def _ask_for_estimate(result: BackpropResult) -> Question | None:
    above, below = captions.compute_shifted_losses(result)
    estimate, epsilon = result.example.get_value(result.estimates), format_exact(result.epsilon)
    return make_number_question(
        f"Raising {result.get_parameter_name(result.example)} by {epsilon} changes L by "
        f"{format_compact(above - result.losses[0])}, and lowering it by {epsilon} changes L by "
        f"{format_compact(below - result.losses[0])}. What is its numerical gradient?",
        estimate,
        captions.describe_check(result),
        {
            2 * estimate: "The two points are 2ε apart, not ε.",
            -estimate: "Subtract the loss at w − ε from the loss at w + ε.",
        },
        concept="gradient-checking",
        is_self_contained=True,
        hidden_panels=("caption", "chain-rule", "weights"),
    )


def _ask_for_update(result: BackpropResult) -> Question | None:
    example, rate = result.example, result.learning_rate
    weight, gradient = map(example.get_value, (result.network.layers, result.backward.gradients))
    return make_number_question(
        f"{result.get_parameter_name(example)} is {format_compact(weight, 6)}, its gradient is "
        f"{format_compact(gradient)}, and the learning rate is {format_exact(rate)}. "
        "What does it become?",
        weight - rate * gradient,
        captions.describe_update(result),
        {
            weight + rate * gradient: "That climbs the gradient: subtract it.",
            weight - gradient: "That leaves out the learning rate.",
        },
        tolerance=max(0.001, 0.002 * abs(rate * gradient), 1e-5 * abs(weight)),
        is_self_contained=True,
    )


def _ask_about_symmetry(result: BackpropResult) -> Question | None:
    if result.network.layers[0].shape[1] == 1 or not result.losses[-1] <= result.losses[0]:
        return None
    options = {
        "They will be identical": "Only units with the same weights, in and out, stay the same.",
        "They will differ": "Units that start alike get the same gradient, so they never part.",
    }
    return make_choice_question(
        f"After {TRAINING_STEP_COUNT} updates, how will the first layer's units compare?",
        list(options)[result.distinct_unit_count > 1],
        captions.describe_training(result),
        options,
        concept="weight-initialization",
    )


def _ask_about_depth(result: BackpropResult) -> Question | None:
    if not result.delta_sizes[-1]:
        return None
    options = {
        "Over 10 times smaller": "That needs weights times slopes well below 1 at each layer.",
        "Within 10 times": "That needs weights times slopes near 1 at each layer.",
        "Over 10 times larger": "That needs weights times slopes well above 1 at each layer.",
    }
    return make_choice_question(
        f"A network of {len(result.delta_sizes)} hidden layers has this activation "
        f"({captions.FUNCTION_NAMES[result.network.activation]}) and initialization. "
        "How will δ in its first layer compare with δ in its last?",
        list(options)[int(np.searchsorted(captions.STEADY_RATIOS, result.gradient_ratio))],
        captions.describe_depth(result),
        options,
        concept="vanishing-gradients",
        hidden_panels=("depth",),
    )
