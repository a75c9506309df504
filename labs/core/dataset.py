"""The rows that a lab works on, split into training and test rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.labs.core.encoding import CategoryEncoding, Encoder, Variable
from mlscope.labs.core.formatting import format_compact, format_number
from mlscope.labs.core.panels import StyledText


@dataclass(frozen=True, eq=False)
class Dataset:
    """Encoding follows `train`, so `replace(data, train=…, test=…)` is a fold with no leak."""

    target: str
    classes: tuple[str, ...]
    """Empty when the target is continuous."""
    variables: tuple[Variable, ...]
    raw: Floats
    """A column for each variable, with NaN for a missing number."""
    y: Labels
    """Continuous values, or indices into `classes`."""
    row_indices: Ints
    """Each row's index in the table."""
    train: Ints
    test: Ints
    category_encoding: CategoryEncoding = "one-hot"
    weights: Floats | None = None
    """Each row's weight in a score, if a sample has more of a rare class than its table does."""

    def get_weights(self, indices: Ints) -> Floats | None:
        return None if self.weights is None else self.weights[indices]

    @property
    def scored_indices(self) -> Ints:
        """The test rows, or the training rows if none is held out."""
        return self.test if len(self.test) else self.train

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder.fit(self.variables, self.raw[self.train], self.category_encoding)

    @cached_property
    def X(self) -> Floats:
        return self.encoder(self.raw)

    @cached_property
    def X_train(self) -> Floats:
        return self.X[self.train]

    @cached_property
    def X_test(self) -> Floats:
        return self.X[self.test]

    @cached_property
    def y_train(self) -> Labels:
        return self.y[self.train]

    @cached_property
    def y_test(self) -> Labels:
        return self.y[self.test]

    @cached_property
    def feature_names(self) -> list[str]:
        """The name of each column of X."""
        return [feature.name for feature in self.encoder.features]

    @property
    def score_name(self) -> str:
        return "accuracy" if self.classes else "r2"

    @property
    def score_label(self) -> str:
        return "accuracy" if self.classes else "R²"

    def build_score_metrics(self, train: float, test: float) -> dict[str, float]:
        """Return the two metrics that every model reports. With no test rows, one is NaN."""
        return {f"train_{self.score_name}": train, f"test_{self.score_name}": test}

    def format_target(self, y: float) -> StyledText:
        """Format a value of the target."""
        if self.classes:
            return StyledText(self.classes[int(y)], int(y))
        return StyledText(format_number(y))

    @cached_property
    def class_names(self) -> list[str]:
        """The classes, with the target's name before any that is a number: Survived = 0."""
        return [
            f"{self.target} = {name}" if name.lstrip("-")[:1].isdigit() else name
            for name in self.classes
        ]

    def format_outcome(self, y: float) -> StyledText:
        """Format a value of the target for a context that does not name the target."""
        if self.classes:
            return StyledText(self.class_names[int(y)], int(y))
        return self.format_target(y)

    def format_cell(self, row: int, column: int) -> str:
        """Format one value of `raw`."""
        return self.format_value(self.raw[row, column], column)

    def format_value(self, value: float, column: int) -> str:
        if np.isnan(value):
            fill_value = self.encoder.fill_values[column]
            return f"missing, imputed as {self.format_value(fill_value, column)}"
        levels = self.variables[column].levels
        return levels[int(value)] if levels else format_compact(value, 6)

    def describe_split(self, feature: int, threshold: float) -> tuple[str, str, str]:
        """Describe `X[:, feature] ≤ threshold`: the column name, then the test and its negation."""
        description = self.encoder.features[feature]
        variable = self.variables[description.column]
        if description.level is None:
            text = _format_threshold(threshold, self._sorted_features[feature])
            return variable.name, f"≤ {text}", f"> {text}"
        level = variable.levels[description.level]
        if len(variable.levels) == 2:
            return variable.name, f"= {variable.levels[1 - description.level]}", f"= {level}"
        return variable.name, f"≠ {level}", f"= {level}"

    @cached_property
    def _sorted_features(self) -> Floats:
        return np.sort(self.X.T, axis=1)


def _format_threshold(threshold: float, values: Floats) -> str:
    """Round a threshold to the fewest digits that keep each of the sorted `values` on its side."""
    side = np.searchsorted(values, threshold, side="right")
    is_exact = float(f"{threshold:.7g}") == float(f"{threshold:.13g}")
    for digits in range(7 if is_exact else 4, 17):
        rounded = float(f"{threshold:.{digits}g}")
        if np.searchsorted(values, rounded, side="right") == side:
            return repr(rounded).removesuffix(".0")
    return repr(float(threshold))
