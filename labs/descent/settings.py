"""The descent lab's settings, and the problem that they define."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.costs import LinearCost
from mlscope.algorithms.descent import compute_max_stable_rate
from mlscope.algorithms.expression import Expression, parse_expression
from mlscope.algorithms.preprocessing.scaling import StandardScaler
from mlscope.content.errors import UserError
from mlscope.labs.common.scaling import make_scaling_setting
from mlscope.labs.core import preparation
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.encoding import CategoryEncoding
from mlscope.labs.core.settings import (
    BoolSetting,
    ChoiceSetting,
    FloatSetting,
    IntSetting,
    TextSetting,
    make_linear_range,
    make_log_range,
)
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.labs.descent.losses import LOSSES, make_cost

METHODS = ("batch", "stochastic", "mini-batch")
SURFACES = {
    "data": "",
    "bowl": "x^2 + 3*y^2",
    "valley": "x^2/10 + 8*y^2",
    "dips": "x^4/4 - x^2 + x/2 + y^2",
}
RATES = sorted([*make_log_range(1e-12, 10, (1, 2, 3, 5)), 0.4, 0.7, 0.9, 1.1, 1.5])
MAX_ITERATIONS = 100_000
MAX_NON_QUADRATIC_ROWS = 20_000  # Only a squared error can be evaluated without reading each row.
MAX_SOLVER_MULTIPLICATIONS = 800_000_000  # Rows × features², in each iteration toward the minimum.


class DescentSettings(SupervisedLab):
    tasks = ("regression", "classification")
    max_rows = 100_000
    max_encoded_features = 500

    rate = FloatSetting(
        lambda lab: lab.compute_default_rate(),
        "The learning rate, which multiplies the gradient",
        1e-100,
        1e6,
        RATES,
    )
    method = ChoiceSetting(
        "batch",
        "Whether an update reads every row, one row or a few",
        METHODS,
        when=lambda lab: lab.uses_table,
    )
    batch_size = IntSetting(
        10,
        "The rows in a mini-batch",
        1,
        10**6,
        make_log_range(1, 1000),
        when=lambda lab: lab.uses_table and (lab.method == "mini-batch" or lab.compare),
    )
    compare = BoolSetting(
        False, "Draw all three methods on the same axes", when=lambda lab: lab.uses_table
    )
    scaling = make_scaling_setting(when=lambda lab: lab.uses_table)
    optimizer = ChoiceSetting(
        "plain", "How a gradient becomes an update", ("plain", "momentum", "adam")
    )
    momentum = FloatSetting(
        0.9,
        "The share of its velocity that each update keeps",
        0,
        0.999,
        (*make_linear_range(0, 0.9, 0.1), 0.95, 0.99),
        when=lambda lab: lab.optimizer == "momentum",
    )
    loss = ChoiceSetting(
        lambda lab: "log_loss" if lab.uses_table and lab.task == "classification" else "mse",
        "Mean squared error, half of it, mean absolute error, Huber loss, or log loss for classes",
        tuple(LOSSES),
        when=lambda lab: lab.uses_table,
    )
    delta = FloatSetting(
        lambda lab: round_to_slider(lab.table_data.y_train.std() / 2),
        "The residual beyond which Huber loss is linear",
        1e-100,
        1e50,
        lambda lab: make_log_range(lab.target_scale / 100, lab.target_scale * 20),
        when=lambda lab: lab.uses_table and lab.loss == "huber",
    )
    outlier = FloatSetting(
        0.0,
        "Moves one training row's target by this much, to make it an outlier",
        -1e50,
        1e50,
        lambda lab: make_linear_range(
            -20 * lab.target_scale, 20 * lab.target_scale, lab.target_scale
        ),
        when=lambda lab: lab.uses_table and lab.loss != "log_loss",
    )
    positive = ChoiceSetting(
        lambda lab: (lab.table_data.classes or ["none"])[-1],
        "The class to tell from all the others",
        lambda lab: lab.table_data.classes,
        when=lambda lab: lab.uses_table and len(lab.table_data.classes) > 2,
    )
    max_iter = IntSetting(
        30,
        "How many updates to make",
        1,
        MAX_ITERATIONS,
        (3, 5, 10, 30, *make_log_range(50, MAX_ITERATIONS)),
    )
    surface = ChoiceSetting(
        "data",
        "What to descend: a model's loss on the table, or a function; dips has two minima",
        tuple(SURFACES),
        when=lambda lab: not lab.address.values.get("function", "").strip(),
    )
    function = TextSetting(
        lambda lab: SURFACES[lab.surface],
        "Type a function of one or two variables to descend, such as x^2 + 3*y^2",
        ("", "x^2", "x^2 + 3*y^2", "x^2 - y^2", "sin(3x) + x^2/4"),
    )
    start_x = FloatSetting(
        lambda lab: 0.0 if lab.uses_table else 2.0,
        "Where the Path panel's horizontal weight or variable starts",
        -1e50,
        1e50,
        lambda lab: lab.list_start_values(0),
    )
    start_y = FloatSetting(
        lambda lab: 0.0 if lab.uses_table else 1.0,
        "Where the Path panel's vertical weight or variable starts",
        -1e50,
        1e50,
        lambda lab: lab.list_start_values(-1),
        when=lambda lab: len(lab.plotted_parameters) > 1,
    )
    fit_intercept = BoolSetting(
        True,
        "Whether the model has an intercept, b",
        when=lambda lab: lab.uses_table,
        is_advanced=True,
    )
    x_axis = ChoiceSetting(
        lambda lab: lab.ranked_names[0],
        "The weight on the Path panel's x axis",
        lambda lab: lab.parameter_names,
        when=lambda lab: len(lab.parameter_names) > 2,
        is_advanced=True,
    )
    y_axis = ChoiceSetting(
        lambda lab: next((name for name in lab.ranked_names if name != lab.x_axis), lab.x_axis),
        "The weight on the Path panel's y axis; the same one twice plots the cost",
        lambda lab: lab.parameter_names,
        when=lambda lab: len(lab.parameter_names) > 2,
        is_advanced=True,
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return ("cancer", ("radius",)) if self.task_from_loss == "classification" else ("line", ())

    def compute_default_rate(self) -> float:
        """A bounded gradient needs a higher rate. MAE's does not grow with the target at all."""
        if not self.uses_table:
            return 0.1
        if self.loss == "log_loss":
            return 1.0
        if self.loss == "mae":
            return min(round_to_slider(np.abs(self.table_data.y_train).mean() / 10), 1e6)
        rate = 0.5 if self.loss == "huber" else 0.1
        if not self.scaling:  # It may then diverge, which is the lesson of scaling=off.
            return rate
        # Many correlated features make the cost curve so much that the usual rate diverges.
        cost = self.make_table_cost("mse" if self.loss == "mse" else "half_mse", self.data)
        limit = compute_max_stable_rate(cost, np.zeros(cost.n_parameters))
        return round_to_slider(0.75 * limit) if rate > limit else rate

    @property
    def task_from_loss(self) -> str | None:
        """The task that the address's loss implies, if it names one."""
        if "loss" not in self.address.values:
            return None
        return "classification" if self.loss == "log_loss" else "regression"

    @property
    def inferred_task(self) -> str:
        return self.task_from_loss or super().inferred_task

    @property
    def category_encoding(self) -> CategoryEncoding:
        return "reference"

    @property
    def row_limit(self) -> int:
        if self.loss in ("mse", "half_mse"):
            return self.max_rows
        feature_count = sum(max(1, len(column.levels)) for column in self.columns)
        return min(MAX_NON_QUADRATIC_ROWS, MAX_SOLVER_MULTIPLICATIONS // feature_count**2)

    @property
    def uses_table(self) -> bool:
        return not self.function

    def is_setting_active(self, name: str) -> bool:
        return super().is_setting_active(name) and (name != "seed" or self.uses_table)

    @cached_property
    def table_data(self) -> Dataset:
        """The rows as the table has them."""
        is_log_loss = self.loss == "log_loss"
        if is_log_loss and not preparation.can_be_classes(self.target, self.max_classes):
            raise UserError(
                f"loss=log_loss needs classes, and {self.target.name} has too many distinct "
                "values. Choose another loss or target."
            )
        if is_log_loss != (self.task == "classification"):
            raise UserError(f"loss={self.loss} does not suit task={self.task}. Change one of them.")
        return self.load_dataset()

    @cached_property
    def data(self) -> Dataset:
        """The rows with any outlier moved, or with one class set against all the others."""
        data = self.table_data
        if len(data.classes) > 2:
            y = (data.y == data.classes.index(self.positive)).astype(np.intp)
            return replace(data, classes=(f"not {self.positive}", self.positive), y=y)
        if self.outlier_index is None:
            return data
        return replace(
            data, y=data.y + self.outlier * (np.arange(len(data.y)) == self.outlier_index)
        )

    @cached_property
    def outlier_index(self) -> int | None:
        """The training row with the largest first feature, where an outlier has most leverage."""
        data = self.table_data
        if data.classes or not self.outlier:
            return None
        return int(data.train[data.X_train[:, 0].argmax()])

    @cached_property
    def target_scale(self) -> float:
        return round_to_slider(2 * self.table_data.y.std())

    @cached_property
    def scaler(self) -> StandardScaler:
        """Only an intercept can undo centering."""
        is_centered = self.scaling and self.fit_intercept
        return StandardScaler(with_mean=is_centered, with_std=self.scaling).fit(self.data.X_train)

    def make_table_cost(self, loss: str, data: Dataset) -> LinearCost:
        X = self.scaler.transform(data.X_train)
        return make_cost(loss, X, data.y_train, self.delta, self.fit_intercept)

    @cached_property
    def objective(self) -> LinearCost | Expression:
        try:
            if self.uses_table:
                return self.make_table_cost(self.loss, self.data)
            return parse_expression(self.function)
        except ValueError as error:
            raise UserError(str(error)) from None

    @cached_property
    def minimum(self) -> Floats | None:
        if isinstance(self.objective, Expression):
            return None
        point = self.objective.find_minimum()
        return None if np.isnan(point).any() else point

    @cached_property
    def symbols(self) -> list[str]:
        if isinstance(self.objective, Expression):
            return list(self.objective.variables)
        count = len(self.data.feature_names)
        weights = [f"w{index + 1}" for index in range(count)] if count > 1 else ["w"]
        return [*weights, "b"] if self.fit_intercept else weights

    @cached_property
    def parameter_names(self) -> list[str]:
        if not self.uses_table:
            return self.symbols
        names = self.data.feature_names
        intercept = "the intercept" if "intercept" in names else "intercept"
        return [*names, intercept] if self.fit_intercept else names

    @cached_property
    def ranked_names(self) -> list[str]:
        """The parameters, with the weights that move the best fit's predictions most first."""
        if self.minimum is None or len(self.parameter_names) <= 2:
            return self.parameter_names
        stds = self.scaler.transform(self.data.X_train).std(axis=0)
        effects = np.abs(self.minimum[: len(stds)]) * stds
        return [self.parameter_names[index] for index in np.argsort(-effects, kind="stable")]

    @cached_property
    def plotted_parameters(self) -> list[int]:
        names = dict.fromkeys([self.x_axis, self.y_axis])
        return [self.parameter_names.index(name) for name in names]

    def list_start_values(self, axis_index: int) -> list[float]:
        size = 2.5
        if self.minimum is not None:
            size = min(max(abs(self.minimum[self.plotted_parameters[axis_index]]), 1e-6), 1e40)
        interval = round_to_slider(size / 5)
        return make_linear_range(-20 * interval, 20 * interval, interval)


def round_to_slider(value: float) -> float:
    """Round a positive number down to 1, 2 or 5 times a power of ten."""
    return make_log_range(value / 4, value)[-1] if value > 1e-100 else 1.0
