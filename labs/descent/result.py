"""What a descent run computes: the problem, and the trajectory of each method on it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mlscope.algorithms.arrays import Bools, Floats, Ints
from mlscope.algorithms.costs import Cost, SquaredError
from mlscope.algorithms.descent import Iterate, compute_hessian_eigenvalues, compute_max_stable_rate
from mlscope.algorithms.optimizers import Optimizer
from mlscope.algorithms.preprocessing.scaling import StandardScaler
from mlscope.labs.common.decision_boundary import GRID_HEIGHT, GRID_WIDTH
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.plots import Axis
from mlscope.labs.descent.losses import LOSSES

DIVERGENCE_RATIO = 10
"""A cost that grows by this multiple of its starting size is taken to diverge."""


@dataclass(frozen=True, eq=False)
class Trajectory:
    iterates: Sequence[Iterate]
    points: Floats
    costs: Floats
    rows_read: Floats
    """The running total of rows that the gradients have used."""

    @classmethod
    def from_iterates(cls, iterates: Sequence[Iterate], row_count: int) -> Self:
        points = np.array([iterate.point for iterate in iterates])
        # An update that cancels a weight leaves rounding error, such as 7e-15, where 0 is meant.
        points[1:][np.abs(points[1:]) < 1e-12 * np.abs(points[:-1])] = 0
        costs, epochs = np.transpose([(iterate.cost, iterate.epochs) for iterate in iterates])
        return cls(iterates, points, costs, np.round(epochs * row_count))

    @property
    def diverges(self) -> bool:
        first, last = self.costs[[0, -1]]
        return not self.iterates[-1].is_finite or last - first > DIVERGENCE_RATIO * abs(first) > 0

    def get_batch_size(self, step: int) -> int:
        return int(self.rows_read[step] - self.rows_read[step - 1])


@dataclass(frozen=True, eq=False)
class TableProblem:
    """A linear model of a table. A point is its weights, and then any intercept."""

    data: Dataset
    loss: str
    scaler: StandardScaler
    plotted_indices: Ints
    outlier_index: int | None
    """The index in `data` of the row that the `outlier` setting moved."""
    least_squares: Floats | None
    """The point that minimizes the MSE, to compare with a robust loss's."""

    @cached_property
    def is_held_out(self) -> Bools:
        """Whether each plotted row is a test row."""
        return np.bincount(self.data.test, minlength=len(self.data.y))[self.plotted_indices] > 0

    def compute_scores(self, point: Floats, X: Floats) -> Floats:
        """Return w·x + b for encoded rows in the table's units."""
        return self.scaler.transform(X) @ point[: X.shape[1]] + point[X.shape[1] :].sum()


@dataclass(frozen=True, eq=False)
class DescentResult:
    cost: Cost
    table: TableProblem | None
    """None for a typed function."""
    minimum: Floats | None
    """Unknown for a typed function, and none exists for separable classes."""
    symbols: Sequence[str]
    """What formulas and metrics call each parameter."""
    names: Sequence[str]
    """What each parameter multiplies."""
    plotted_parameters: list[int]
    optimizer: Optimizer
    method: str
    trajectories: Mapping[str, Trajectory]

    @property
    def trajectory(self) -> Trajectory:
        return self.trajectories[self.method]

    @property
    def last_step(self) -> int:
        return len(self.trajectory.iterates) - 1

    @property
    def cost_name(self) -> str:
        return LOSSES[self.table.loss].name if self.table else "f"

    @property
    def is_quadratic(self) -> bool:
        return isinstance(self.cost, SquaredError)

    @cached_property
    def min_cost(self) -> float:
        if self.minimum is None or self.table is None:
            return math.nan
        cost = float(self.cost.value(self.minimum))
        # A smaller cost is only rounding error. An absolute error's is not squared.
        tolerance = 1e-24 * float(np.mean(self.table.data.y**2))
        return cost if cost > tolerance ** (0.5 if self.table.loss == "mae" else 1) else 0.0

    @cached_property
    def curvatures(self) -> Floats:
        """The Hessian's eigenvalues at the minimum, in ascending order."""
        assert self.minimum is not None
        return compute_hessian_eigenvalues(self.cost, self.minimum)

    def get_stable_rate(self, step: int) -> float:
        """Return the largest stable rate: at a table's minimum, or where this update started."""
        if self.table:
            return self._stable_rate_at_minimum
        point = self.trajectory.points[max(step - 1, 0)]
        return compute_max_stable_rate(self.cost, point, self.optimizer)

    @cached_property
    def _stable_rate_at_minimum(self) -> float:
        if self.minimum is None:
            return math.nan
        return compute_max_stable_rate(self.cost, self.minimum, self.optimizer)

    def uses_sample(self, step: int) -> bool:
        """Return whether an update's gradient came from only some of the training rows."""
        batch_size = self.trajectory.get_batch_size(step)
        return self.table is not None and batch_size < len(self.table.data.train)

    def find_updated_parameter(self, step: int) -> int:
        """Return the first parameter that an update changes, with the plotted ones first."""
        change = self.trajectory.iterates[step].change
        return min([*self.plotted_parameters, *range(len(change))], key=lambda i: change[i] == 0)

    def get_velocity(self, step: int, parameter: int) -> float:
        iterate = self.trajectory.iterates[step]
        return float(np.broadcast_to(iterate.state.velocity, iterate.point.shape)[parameter])

    @cached_property
    def surface_axes(self) -> list[Axis]:
        """Axes centered on the minimum, which hold every trajectory that does not diverge."""
        plotted, trajectory = self.plotted_parameters, self.trajectory
        bounded = [each.points for each in self.trajectories.values() if not each.diverges]
        points = np.vstack([trajectory.points[0], *bounded])[:, plotted]
        centers = np.zeros(len(plotted)) if self.minimum is None else self.minimum[plotted]
        radii = np.abs(points - centers).max(axis=0) * (2.2 if trajectory.diverges else 1.2)
        if not self.table or self.table.scaler.with_std:  # Equal units keep a circle round.
            radii[:] = radii.max()
        axes = []
        for parameter, center, radius in zip(plotted, centers, radii, strict=True):
            radius = min(max(radius, 1e-6 * abs(center)) or 1.0, 1e300)
            symbol, name = self.symbols[parameter], self.names[parameter]
            label = symbol if symbol == name else f"{symbol} ({name})"
            axes.append(Axis.from_values(label, [center - radius, center + radius]))
        return axes

    @cached_property
    def surface(self) -> Floats:
        """The cost on a grid over `surface_axes`."""
        centers = map(Axis.get_cell_centers, self.surface_axes, (GRID_WIDTH, GRID_HEIGHT))
        return self.compute_slice(np.stack(np.meshgrid(*centers), axis=-1))

    @cached_property
    def sorted_surface_costs(self) -> Floats:
        return np.sort(self.surface[np.isfinite(self.surface)])

    def compute_slice(self, values: Floats) -> Floats:
        """Return the cost at values of the plotted parameters, with any others at the minimum."""
        base = self.trajectory.points[-1] if self.minimum is None else self.minimum
        points = np.tile(base, (*values.shape[:-1], 1))
        points[..., self.plotted_parameters] = values
        return self.cost.value(points)
