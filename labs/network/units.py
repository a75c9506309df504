"""Inside a network: what its hidden units respond to, and one row's forward pass."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.common.equations import format_dot_product
from mlscope.labs.core.formatting import (
    format_compact,
    format_count,
    format_equation,
    format_number,
)
from mlscope.labs.core.panels import MatrixPanel, SettingCursor, StyledText
from mlscope.labs.core.plots import Heatmap, PlotPanel
from mlscope.labs.network.result import StandardizedData

OUTPUT_RANGES = {"tanh": (-1.0, 1.0), "logistic": (0.0, 1.0)}
MAX_TERMS = 8
MAX_UNITS = 40
MAX_GROUPS = 12


class HiddenUnits:
    """Every hidden unit's output over a boundary plot. Units are numbered from 1, across layers."""

    def __init__(self, network: Any, boundary: DecisionBoundaryPlot, Z: Floats, unit: int) -> None:
        self.network, self.boundary, self.unit = network, boundary, unit
        self.outputs = np.hstack(network.compute_hidden_activations(Z))
        self.cell_count = boundary.shape[0] * boundary.shape[1]
        unit_count = self.outputs.shape[1]
        self.cursor = SettingCursor("unit", str(max(unit - 1, 1)), str(min(unit + 1, unit_count)))

    def build_output_plot(self) -> PlotPanel:
        grid = self.outputs[: self.cell_count, self.unit - 1].reshape(self.boundary.shape)
        low, high = OUTPUT_RANGES.get(self.network.activation, (grid.min(), grid.max()))
        layer = np.cumsum(self.network.hidden_layer_sizes).searchsorted(self.unit) + 1
        note = f"unit {self.unit} of {self.outputs.shape[1]}, in layer {layer}"
        plot = self.boundary.build_plot("Unit", None, note=note)
        heatmap = Heatmap(grid, float(low), float(high if high > low else low + 1), "output")
        return replace(plot, layers=[heatmap, *plot.layers], cursor=self.cursor)

    def build_response_matrix(self) -> MatrixPanel:
        """Show each unit's mean output by class, or on each side of the target's median."""
        data, y = self.boundary.data, self.boundary.data.y[self.boundary.plotted_indices]
        names: Sequence[str | StyledText] = [
            data.format_target(k) for k in range(len(data.classes))
        ]
        if not data.classes:
            median = np.sort(y)[(len(y) - 1) // 2]
            names, y = [f"≤ {format_compact(median)}", f"> {format_compact(median)}"], y > median
        names = names[:MAX_GROUPS]
        first_unit = max(0, min(self.unit - MAX_UNITS // 2, self.outputs.shape[1] - MAX_UNITS))
        outputs = self.outputs[self.cell_count :, first_unit : first_unit + MAX_UNITS]
        memberships = y[:, None] == np.arange(len(names))
        means = outputs.T @ memberships / memberships.sum(axis=0)
        return MatrixPanel(
            "Responses",
            [str(first_unit + 1 + index) for index in range(len(means))],
            names,
            means,
            "unit",
            data.target,
            shades=(float(np.nanmin(means)), float(np.nanmax(means))),
            marked=(
                self.unit - 1 - first_unit,
                int(np.nanargmax(means[self.unit - 1 - first_unit])),
            ),
            note="each unit's mean output",
            cursor=self.cursor,
        )


def explain_forward_pass(
    network: Any, scaled: StandardizedData, x: Floats, unit: int
) -> list[str | StyledText]:
    """Show the arithmetic of one hidden unit, and then that of the output."""
    data, z = scaled.data, scaled.scaler.transform(x[None])
    layers = [z[0], *(layer[0] for layer in network.compute_hidden_activations(z))]
    ends = np.cumsum([0, *network.hidden_layer_sizes])
    layer = int(ends.searchsorted(unit)) - 1
    index = unit - 1 - ends[layer]
    _, working = _compute_weighted_sum(network, layers, layer, index)
    lines: list[str | StyledText] = [
        StyledText(f"Unit {unit}, as Σ weight × input + bias:", "muted"),
        f" {working}",
        f" {network.activation} makes that {format_number(layers[layer + 1][index])}",
    ]
    predicted = scaled.predict(network, z)[0]
    output = int(predicted) if len(data.classes) > 2 else 0
    score, working = _compute_weighted_sum(network, layers, -1, output)
    lines += [StyledText("The output, as Σ weight × unit + bias:", "muted"), f" {working}"]
    if not data.classes:
        parts = scaled.target_mean, scaled.target_scale, score
        unscaled = format_equation(
            "{} + {} × {}", lambda m, s, z: m + s * z, format_number(predicted), *parts
        )
        lines.append(f" unscaled: {unscaled}")
    else:
        link_name, class_index = ("sigmoid", 1) if len(data.classes) == 2 else ("softmax", output)
        p = network.predict_proba(z)[0, class_index]
        lines.append(f" {link_name} makes that P({data.classes[class_index]}) = {format_number(p)}")
    outcome = data.format_target(predicted)
    return [*lines, StyledText(f"predicts {outcome.text}", outcome.role)]


def _compute_weighted_sum(
    network: Any, layers: list[Floats], layer: int, index: int
) -> tuple[float, str]:
    """Return the sum that one unit takes of the layer before it, and its working."""
    inputs, weights = layers[layer], network.coefs_[layer][:, index]
    products, bias = weights * inputs, network.intercepts_[layer][index]
    order = np.argsort(-abs(products), kind="stable")
    listed, extra_terms = np.sort(order[:MAX_TERMS]), [("{}", bias)]
    if (rest := order[MAX_TERMS:]).size:
        extra_terms.insert(
            0, (f"{{}} from {format_count(len(rest), 'smaller term')}", products[rest].sum())
        )
    total = float(products.sum() + bias)
    return total, format_dot_product(
        weights[listed], inputs[listed], format_number(total), *extra_terms
    )
