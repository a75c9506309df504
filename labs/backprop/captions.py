"""The backpropagation lab's sentences."""

import math
from operator import mul, truediv

import numpy as np

from mlscope.algorithms.activations import ACTIVATIONS
from mlscope.algorithms.backpropagation import SQUARED_LOSS_FACTORS, compute_relative_error
from mlscope.labs.backprop.result import TRAINING_STEP_COUNT, BackpropResult, Parameter, Stage
from mlscope.labs.common.equations import format_change, format_dot_product, format_list
from mlscope.labs.core.formatting import (
    format_compact,
    format_equation,
    format_exact,
    format_number,
)

FUNCTION_NAMES = {"logistic": "sigmoid", "tanh": "tanh", "relu": "ReLU", "identity": "identity"}
SLOPE_FORMULAS = {
    "logistic": "a(1 − a)",
    "tanh": "1 − a²",
    "relu": "1 if z > 0, else 0",
    "identity": "1",
}
MAX_PASSING_ERROR = 1e-6
STEADY_RATIOS = (0.1, 10)


def build_caption(result: BackpropResult, stage: Stage) -> str:
    match stage.phase:
        case "forward":
            return describe_forward(result, stage.layer, stage.unit)
        case "loss":
            return f"{describe_loss(result)} The backward pass now finds its gradient."
        case "backward":
            delta = describe_delta(result, stage.layer, stage.unit)
            gradient = format_gradient(result, Parameter(stage.layer, 0, stage.unit))
            return f"{delta} A weight's gradient is δ times its input: {gradient}."
        case "check":
            return describe_check(result)
        case "update":
            return describe_update(result)
        case "training":
            return describe_training(result)
        case "depth":
            return describe_depth(result)
    inputs, targets = format_list(result.X[0]), format_list(result.Y[0])
    return (
        f"The input is ({inputs}) and the target is {targets}. The forward pass computes each "
        "unit's output, and then the loss L. Backpropagation goes back through the units with the "
        f"chain rule, to find how L changes with each of the {len(result.parameters)} weights and "
        "biases."
    )


def describe_forward(result: BackpropResult, layer: int, unit: int) -> str:
    *weights, bias = result.network.layers[layer][:, unit]
    z, name = float(result.forward.sums[layer][0, unit]), result.get_unit_name(layer, unit)
    inputs = result.forward.activations[layer][0]
    total = format_dot_product(np.array(weights), inputs, format_number(z), ("{}", bias))
    start = f"Forward: {name} weights its inputs and adds its bias: z = {total}."
    activation = result.network.get_activation_name(layer)
    if activation == "identity":
        return f"{start} It has no activation function, so z is its output."
    output = format_equation(
        "max(0, {})" if activation == "relu" else f"{FUNCTION_NAMES[activation]}({{}})",
        lambda z: float(ACTIVATIONS[activation].function(np.array(z))),
        format_number(result.get_activation(layer, unit)),
        z,
    )
    return f"{start} Its output is {output}."


def describe_loss(result: BackpropResult) -> str:
    outputs, targets, loss = result.forward.activations[-1][0], result.Y[0], result.network.loss
    answer = format_number(result.losses[0])
    if loss == "log":
        if len(targets) > 1 or targets[0] not in (0, 1):
            return f"The log loss L, the sum of −y ln ŷ − (1 − y) ln(1 − ŷ), is {answer}."
        probability = math.exp(-result.losses[0])
        working = format_equation("−ln {}", lambda p: -math.log(p), answer, probability)
        return f"The log loss is −ln of the probability given to the true class: L = {working}."
    factor = SQUARED_LOSS_FACTORS[loss]
    squares = " + ".join(["({} − {})²"] * len(targets))
    if factor != 1:
        squares = f"({squares})/2" if len(targets) > 1 else f"{squares}/2"
    working = format_equation(
        squares,
        lambda *values: factor * float(np.sum(np.subtract(values[::2], values[1::2]) ** 2)),
        answer,
        *np.column_stack([outputs, targets]).ravel(),
    )
    return f"The loss is {'half ' if factor != 1 else ''}the squared error: L = {working}."


def describe_delta(result: BackpropResult, layer: int, unit: int) -> str:
    name, delta = result.get_unit_name(layer, unit), format_number(result.get_delta(layer, unit))
    slope = result.compute_slope(layer, unit)
    if layer < result.output_layer:
        weights, deltas = result.get_outgoing(layer, unit)
        incoming = float(weights @ deltas)
        total = format_dot_product(weights, deltas, format_number(incoming))
        return (
            f"Backward: {name} gets w × δ from each unit it feeds: {total}. Times its own slope, "
            f"δ = {format_equation('{} × {}', mul, delta, incoming, slope)}."
        )
    loss, numbers = result.network.loss, [result.get_activation(layer, unit), result.Y[0, unit]]
    template, formula, factor = "{} − {}", "ŷ − y", 1
    if loss == "squared":
        template, formula, factor = "2 × ({} − {})", "2(ŷ − y)", 2
    if loss != "log" and result.network.output_activation != "identity":
        template = (template if factor == 2 else f"({template})") + " × {}"
        formula, numbers = f"{formula} times the sigmoid's slope", [*numbers, slope]
    working = format_equation(
        template, lambda a, y, slope=1: factor * (a - y) * slope, delta, *numbers
    )
    return f"Backward: a unit's δ is ∂L/∂z. For {name} it is {formula}: δ = {working}."


def format_gradient(result: BackpropResult, parameter: Parameter) -> str:
    layer, source, unit = parameter
    name = result.get_parameter_name(parameter)
    gradient = format_number(parameter.get_value(result.backward.gradients))
    if source < 0:
        return f"∂L/∂{name} = δ = {gradient}"
    factors = result.get_delta(layer, unit), result.get_activation(layer - 1, source)
    return f"∂L/∂{name} = {format_equation('{} × {}', mul, gradient, *factors)}"


def compute_shifted_losses(result: BackpropResult) -> tuple[float, float]:
    """Return the loss with the example parameter raised by ε, and lowered by ε."""
    layer, source, unit = result.example
    above, below = (
        result.network.shift_parameter(layer, (source, unit), change).compute_loss(
            result.X, result.Y
        )
        for change in (result.epsilon, -result.epsilon)
    )
    return above, below


def describe_check(result: BackpropResult) -> str:
    example, epsilon = result.example, result.epsilon
    slope = format_equation(
        f"({{}} − {{}})/{format_exact(2 * epsilon)}",
        lambda above, below: (above - below) / (2 * epsilon),
        format_number(example.get_value(result.estimates)),
        *compute_shifted_losses(result),
    )
    error = compute_relative_error(result.backward.gradients, result.estimates)
    verdict = "they agree"
    if error > MAX_PASSING_ERROR:
        is_at_kink = result.network.activation == "relu" and any(
            (np.abs(sums) <= epsilon).any() for sums in result.forward.sums[:-1]
        )
        verdict = "a ReLU is at z = 0" if is_at_kink else "try another epsilon"
    return (
        f"Gradient check: move {result.get_parameter_name(example)} by ±{format_exact(epsilon)}, "
        f"and L's slope is {slope}. Backpropagation gave "
        f"{format_number(example.get_value(result.backward.gradients))}. Over all parameters the "
        f"relative error is {format_compact(error, 2)}: {verdict}."
    )


def describe_update(result: BackpropResult) -> str:
    example, rate = result.example, result.learning_rate
    working = format_equation(
        f"{{}} − {format_exact(rate)} × {{}}",
        lambda weight, gradient: weight - rate * gradient,
        format_number(example.get_value(result.history[1].layers)),
        example.get_value(result.network.layers),
        example.get_value(result.backward.gradients),
    )
    return (
        "Gradient descent moves every parameter against its gradient: "
        f"{result.get_parameter_name(example)} becomes {working}. "
        f"The loss {format_change(*result.losses[:2])}."
    )


def describe_training(result: BackpropResult) -> str:
    start, loss = f"After {TRAINING_STEP_COUNT} such updates on this row", result.losses[-1]
    if not loss <= result.losses[0]:
        return f"{start} the loss has grown: training diverges. Lower learning_rate."
    start += f" the loss is {format_number(round(loss, 9))}."
    unit_count = result.network.layers[0].shape[1]
    if result.distinct_unit_count == 1 < unit_count:
        return (
            f"{start} The first layer's {unit_count} units are still identical: they started "
            "alike, so they get the same gradient at every update, and act as one unit."
        )
    if unit_count == 1:
        return start
    return f"{start} Hidden units that start with different weights can learn different things."


def describe_depth(result: BackpropResult) -> str:
    sizes, ratio = result.delta_sizes, result.gradient_ratio
    start = f"Now a network of {len(sizes)} hidden layers, with this activation and initialization."
    if not sizes[-1]:
        return f"{start} Every weight is 0, so δ is multiplied by 0 and reaches no hidden layer."
    verdict = "The gradient keeps its size, so every layer can learn."
    if ratio < STEADY_RATIOS[0]:
        verdict = "The gradient vanishes, so the first layers hardly learn."
    elif ratio > STEADY_RATIOS[1]:
        verdict = "The gradient explodes, so updates are unstable."
    working = format_equation("{}/{}", truediv, format_number(ratio), sizes[0], sizes[-1])
    return (
        f"{start} Going back, each layer multiplies δ by its weights and slopes. "
        f"The first layer's δ over the last's is {working}. {verdict}"
    )
