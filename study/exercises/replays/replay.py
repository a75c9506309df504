"""A replay is a lab's algorithm, written as a loop around an exercise's function."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeAlias

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.content.errors import UserError
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import format_compact
from mlscope.labs.core.panels import Panel
from mlscope.labs.core.plots import Axis, Line, Marker, PlotLayer, PlotPanel

MAX_SCORED_ROWS = 100
LOG_AXIS_RATIO = 1000

Function: TypeAlias = Callable[..., Any]
"""The learner's function or the reference. Either returns built-in types: an array is a list."""
Loop: TypeAlias = Callable[[Any, Function], Iterator[Any]]
Metrics: TypeAlias = dict[str, float]


@dataclass(frozen=True)
class Runs:
    """The state after each step, from step 0. The learner's run ends early if their code fails."""

    real: Sequence[Any]
    learner: Sequence[Any]

    @property
    def divergence_step(self) -> int | None:
        """The first step at which the states differ. `repr` makes NaN equal to NaN."""
        real, learner = ([*map(repr, states), None] for states in (self.real, self.learner))
        pairs = enumerate(zip(real, learner, strict=False))
        return next((step for step, (expected, actual) in pairs if expected != actual), None)


@dataclass(frozen=True)
class Replay:
    lab_id: str
    iter_states: Loop
    """Takes the lab, and yields the state at each step. A UserError rejects the lab's data."""
    build_panels: Callable[[Any, Runs], list[Panel]]
    _: KW_ONLY
    fixed_settings: Mapping[str, str] = field(default_factory=dict)
    """What the exercise assumes, such as criterion=entropy."""
    kept_settings: Sequence[str] = ()
    """Those that are taken from the open lab, besides its table and split."""
    default_data: str = ""
    """The table to use if neither the open one nor the lab's default suits the exercise."""
    reference: Function | None = None
    """Replaces the solution where the lab may break a tie in another way."""


def plot_metrics(*plots: tuple[str, str, str]) -> Callable[[Any, Runs], list[Panel]]:
    """Return a `build_panels` for states that are Metrics. Each plot is (title, x name, y name)."""
    return lambda lab, runs: [build_plot(runs, *plot) for plot in plots]


def build_plot(runs: Runs, title: str, x_name: str, y_name: str) -> PlotPanel:
    def get_values(states: Sequence[Metrics], name: str) -> Floats:
        values = np.array([state.get(name, math.nan) for state in states], dtype=float)
        return np.arange(len(states), dtype=float) if name == "step" else values

    real_x, learner_x = get_values(runs.real, x_name), get_values(runs.learner, x_name)
    real_y, learner_y = get_values(runs.real, y_name), get_values(runs.learner, y_name)
    layers: list[PlotLayer] = [
        Line(real_x, real_y, "real run", "train"),
        Line(learner_x, learner_y, "yours", "good" if runs.divergence_step is None else "bad"),
    ]
    note = "Your curve covers the real one."
    if (step := runs.divergence_step) is not None:
        note = f"Your run ends before step {step}."
        if step < min(len(runs.real), len(runs.learner)):
            note = (
                f"Step {step}: your {y_name} is {format_compact(learner_y[step])}; "
                f"the real one is {format_compact(real_y[step])}."
            )
        if step < len(runs.real) and np.isfinite([real_x[step], real_y[step]]).all():
            layers.append(Marker(real_x[step], real_y[step], f"they diverge at step {step}"))
    x_axis = Axis.from_values(x_name, real_x, learner_x)
    if x_name == "step":
        x_axis = Axis.from_count("step", len(runs.real) - 1)
    y = np.concatenate([real_y, learner_y])
    y = y[np.isfinite(y)]
    is_log = x_name == "step" and y.size > 0 and 0 < y.min() < y.max() / LOG_AXIS_RATIO
    return PlotPanel(title, x_axis, Axis.from_values(y_name, y, log=is_log), layers, note=note)


def require_classes(data: Dataset, class_count: int | None = None) -> None:
    if not data.classes or class_count not in (None, len(data.classes)):
        raise UserError(f"The exercise needs a target with {class_count or 'two or more'} classes.")


def require_continuous_target(data: Dataset) -> None:
    if data.classes:
        raise UserError("The exercise needs a continuous target.")


def select_scored_rows(data: Dataset) -> Ints:
    """Return up to MAX_SCORED_ROWS test rows, or training rows if there are no test rows."""
    indices = data.scored_indices
    return indices[:: math.ceil(len(indices) / MAX_SCORED_ROWS)]
