"""The backpropagation lab's panels."""

import numpy as np

from mlscope.labs.backprop import captions
from mlscope.labs.backprop.result import (
    DEEP_LAYER_WIDTH,
    TRAINING_STEP_COUNT,
    BackpropResult,
    Parameter,
)
from mlscope.labs.core.formatting import format_compact, format_number
from mlscope.labs.core.panels import NetworkPanel, NetworkUnit, StyledText, TablePanel, TextPanel
from mlscope.labs.core.plots import Axis, Line, PlotLayer, PlotPanel, Points

MAX_VALUE_LENGTH = 7


def build_network(result: BackpropResult, step: int) -> NetworkPanel:
    inputs = enumerate(result.X[0])
    layers = [[NetworkUnit(result.get_unit_name(-1, i), _format_value(x)) for i, x in inputs]]
    layers += [[] for _ in result.network.layers]
    for layer, unit in result.units:
        value = gradient = ""
        if result.has_reached(step, "forward", layer, unit):
            value = _format_value(result.get_activation(layer, unit))
        if result.has_reached(step, "backward", layer, unit):
            gradient = _format_value(result.get_delta(layer, unit))
        weights = [_format_value(w) for w in result.network.layers[layer][:-1, unit]]
        layers[layer + 1].append(
            NetworkUnit(result.get_unit_name(layer, unit), value, gradient, weights)
        )
    stage = result.stages[step]
    marked = (stage.layer + 1, stage.unit) if stage.phase in ("forward", "backward") else None
    if stage.phase == "loss":
        marked = (len(layers) - 1, 0)
    note = "above a unit: its output"
    if result.has_reached(step, "backward", result.output_layer):
        note = "above: output; below: δ = ∂L/∂z"
    is_backward = stage.phase in ("loss", "backward")
    return NetworkPanel("Network", layers, marked, is_backward, note=note)


def _format_value(value: float) -> str:
    texts = (format_compact(value, digits) for digits in (3, 2, 1))
    return next((text for text in texts if len(text) <= MAX_VALUE_LENGTH), f"{value:.0e}")


def build_working(result: BackpropResult, step: int) -> TextPanel:
    """List the working so far, so that a whole homework answer can be read in one place."""
    activation = result.network.activation
    lines: list[str | StyledText] = [
        StyledText(
            f"Hidden units use {captions.FUNCTION_NAMES[activation]}. Its slope, at an output a, "
            f"is {captions.SLOPE_FORMULAS[activation]}.",
            "muted",
        )
    ]
    for phase, layer, unit in result.stages[1 : step + 1]:
        if phase == "forward":
            lines.append(captions.describe_forward(result, layer, unit))
        elif phase == "loss":
            lines.append(StyledText(captions.describe_loss(result), "accent"))
        elif phase == "backward":
            lines.append(captions.describe_delta(result, layer, unit))
            parameters = result.list_parameters(layer, unit)
            lines += [f"  {captions.format_gradient(result, each)}" for each in parameters]
    return TextPanel("Chain rule", lines, len(lines) - 1)


def build_parameter_table(result: BackpropResult, step: int) -> TablePanel:
    is_updated = result.has_reached(step, "update")
    rows: list[list[str | float | None]] = [
        [
            result.get_parameter_name(each),
            each.get_value(result.network.layers),
            each.get_value(result.backward.gradients)
            if result.has_reached(step, "backward", each.layer, each.unit)
            else None,
            each.get_value(result.history[1].layers) if is_updated else None,
        ]
        for each in result.parameters
    ]
    stage, marked = result.stages[step], None
    if stage.phase in ("forward", "backward"):
        marked = result.parameters.index(Parameter(stage.layer, 0, stage.unit))
    return TablePanel("Weights", ["", "value", "gradient", "updated"], rows, marked)


def build_check_table(result: BackpropResult, step: int) -> TablePanel:
    is_checked = result.has_reached(step, "check")
    rows: list[list[str | float]] = [
        [
            result.get_parameter_name(each),
            _format_gradient(each.get_value(result.backward.gradients)),
            _format_gradient(each.get_value(result.estimates)),
        ]
        for each in result.parameters
        if is_checked
    ]
    note = "numerical: (L(w + ε) − L(w − ε)) / 2ε" if is_checked else "follows the backward pass"
    return TablePanel("Check", ["", "backprop", "numerical"], rows, note=note)


def _format_gradient(value: float) -> str:
    """A space stands for a plus sign, so that the digits line up in a column."""
    return f"{'' if value < 0 else ' '}{format_number(value, 6)}"


def build_training_table(result: BackpropResult, step: int) -> TablePanel:
    """Compare the first hidden layer's units after training."""
    is_trained = result.has_reached(step, "training")
    layer = result.history[-1 if is_trained else 0].layers[0]
    names = [result.get_unit_name(-1, index) for index in range(len(layer) - 1)]
    rows = [
        [result.get_unit_name(0, unit), *values] for unit, values in enumerate(layer.T.tolist())
    ]
    note = f"weights after {TRAINING_STEP_COUNT} updates" if is_trained else "initial weights"
    return TablePanel("Hidden units", ["", *names, "bias"], rows, note=note)


def build_depth_plot(result: BackpropResult) -> PlotPanel:
    sizes = result.delta_sizes
    x, is_zero = 1 + np.arange(len(sizes)), not sizes.any()
    # At least two orders of magnitude, so that a steady gradient looks flat.
    span = [sizes[-1] / 10, sizes[-1] * 10]
    y_axis = Axis.from_values("size of δ", sizes, span, log=not is_zero)
    layers: list[PlotLayer] = [Line(x, sizes, role="test"), Points(x, sizes)]
    note = f"a deep network, of {DEEP_LAYER_WIDTH} units a layer"
    return PlotPanel("Depth", Axis.from_count("layer", len(sizes), 1), y_axis, layers, note=note)
