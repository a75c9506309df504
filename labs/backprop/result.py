"""What a backpropagation run computes, and which unit each step works on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from mlscope.algorithms.activations import ACTIVATIONS
from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.backpropagation import BackwardPass, ForwardPass, Network

Phase = Literal["start", "forward", "loss", "backward", "check", "update", "training", "depth"]
TRAINING_STEP_COUNT = 100
DEEP_LAYER_WIDTH = 50


class Stage(NamedTuple):
    phase: Phase
    layer: int = 0
    """An index into the network's layers, so that 0 is the first hidden layer."""
    unit: int = 0


class Parameter(NamedTuple):
    layer: int
    source: int
    """The index of the unit that the weight comes from, or -1 for a bias."""
    unit: int

    def get_value(self, arrays: list[Floats]) -> float:
        return float(arrays[self.layer][self.source, self.unit]) + 0.0


@dataclass(frozen=True, eq=False)
class BackpropResult:
    network: Network
    X: Floats
    """The one training row, with shape (1, n_inputs)."""
    Y: Floats
    forward: ForwardPass
    backward: BackwardPass
    estimates: list[Floats]
    """The numerical gradients."""
    epsilon: float
    learning_rate: float
    history: list[Network]
    """The network after 0, 1, 2 and more steps of gradient descent."""
    losses: Floats
    delta_sizes: Floats
    """The size of δ in each layer of a deep network with the same activation and initialization."""

    @cached_property
    def units(self) -> list[tuple[int, int]]:
        layers = enumerate(self.network.layers)
        return [(index, unit) for index, layer in layers for unit in range(layer.shape[1])]

    @cached_property
    def stages(self) -> list[Stage]:
        backward_units = sorted(self.units, key=lambda unit: -unit[0])
        return [
            Stage("start"),
            *(Stage("forward", *unit) for unit in self.units),
            Stage("loss"),
            *(Stage("backward", *unit) for unit in backward_units),
            Stage("check"),
            Stage("update"),
            Stage("training"),
            Stage("depth"),
        ]

    @property
    def last_step(self) -> int:
        return len(self.stages) - 1

    @property
    def output_layer(self) -> int:
        return len(self.network.layers) - 1

    def has_reached(self, step: int, phase: Phase, layer: int = 0, unit: int = 0) -> bool:
        return step >= self.stages.index(Stage(phase, layer, unit))

    def list_parameters(self, layer: int, unit: int) -> list[Parameter]:
        sources = [*range(len(self.network.layers[layer]) - 1), -1]
        return [Parameter(layer, source, unit) for source in sources]

    @cached_property
    def parameters(self) -> list[Parameter]:
        return [each for unit in self.units for each in self.list_parameters(*unit)]

    @cached_property
    def example(self) -> Parameter:
        """The parameter that is checked and updated in numbers: the first with a gradient."""
        candidates = (each for each in self.parameters if each.get_value(self.backward.gradients))
        return next(candidates, self.parameters[0])

    def get_activation(self, layer: int, unit: int) -> float:
        """Layer -1 is the input."""
        return float(self.forward.activations[layer + 1][0, unit]) + 0.0

    def get_delta(self, layer: int, unit: int) -> float:
        return float(self.backward.deltas[layer][0, unit]) + 0.0

    def compute_slope(self, layer: int, unit: int) -> float:
        derivative = ACTIVATIONS[self.network.get_activation_name(layer)].derivative
        return float(derivative(self.forward.activations[layer + 1])[0, unit])

    def get_outgoing(self, layer: int, unit: int) -> tuple[Floats, Floats]:
        """Return a hidden unit's outgoing weights, and the δ at the end of each."""
        return self.network.layers[layer + 1][unit], self.backward.deltas[layer + 1][0]

    def get_unit_name(self, layer: int, unit: int) -> str:
        if layer < 0:
            return f"x{unit + 1}"
        if layer == self.output_layer:
            return "ŷ" if self.Y.size == 1 else f"ŷ{unit + 1}"
        return f"h{self.units.index((layer, unit)) + 1}"

    def get_parameter_name(self, parameter: Parameter) -> str:
        layer, source, unit = parameter
        name = self.get_unit_name(layer, unit)
        return f"b({name})" if source < 0 else f"w({self.get_unit_name(layer - 1, source)}→{name})"

    @property
    def distinct_unit_count(self) -> int:
        """How many units of the first hidden layer differ in their weights after training."""
        return len({tuple(np.round(weights, 12)) for weights in self.history[-1].layers[0].T})

    @property
    def gradient_ratio(self) -> float:
        """The deep network's δ in its first layer over that in its last; NaN if both are 0."""
        return float(self.delta_sizes[0] / self.delta_sizes[-1])
