"""A decision boundary plot: the rows on two of their features, over a model's predictions."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import format_count
from mlscope.labs.core.plots import (
    Axis,
    Heatmap,
    Line,
    Marker,
    PlotLayer,
    PlotPanel,
    Points,
    ReferenceLine,
    Regions,
)
from mlscope.labs.core.samples import Sample
from mlscope.labs.core.settings import ChoiceSetting
from mlscope.labs.core.supervised_lab import SupervisedLab

GRID_WIDTH, GRID_HEIGHT = 64, 28
MAX_PLOTTED_POINTS = 400


class DecisionBoundaryPlot:
    """Predict for the rows of `X`, and pass the predictions to `build_plot`."""

    def __init__(self, data: Dataset, columns: Sequence[int], rng: np.random.Generator) -> None:
        self.data, self.columns = data, columns
        used = np.concatenate([data.train, data.test])
        self.plotted_indices: Ints = np.sort(rng.permutation(used)[:MAX_PLOTTED_POINTS])
        """The rows of `data` that are drawn."""
        self.is_held_out = np.bincount(data.test, minlength=len(data.y))[self.plotted_indices] > 0
        self.axes = [self._build_axis(column) for column in columns]
        if len(columns) == 1 and data.classes:
            self.axes.append(Axis.from_levels(data.target, data.classes))
        elif len(columns) == 1:
            self.axes.append(Axis.from_values(data.target, data.y))

        coordinates = self.get_coordinates(self.plotted_indices)
        self.points = [
            coordinate + rng.uniform(-0.3, 0.3, len(coordinate)) if axis.levels else coordinate
            for coordinate, axis in zip(coordinates, self.axes, strict=True)
        ]
        self.shape = (GRID_HEIGHT, GRID_WIDTH) if len(columns) == 2 else (1, 3 * GRID_WIDTH)
        mesh = np.meshgrid(
            self.axes[0].get_cell_centers(self.shape[1]),
            self.axes[1].get_cell_centers(self.shape[0]),
        )
        raw = np.tile(data.encoder.typical, (mesh[0].size + len(self.plotted_indices), 1))
        for column, axis, cells, coordinate in zip(
            columns, self.axes, mesh, coordinates, strict=False
        ):
            raw[:, column] = np.concatenate(
                [cells.round() if axis.levels else cells, coordinate], None
            )
        self.X: Floats = data.encoder(raw)
        """A grid over the two features, then the drawn rows, with other features held typical."""

    def build_plot(
        self,
        title: str,
        predictions: Labels | None,
        *extra: PlotLayer,
        emphasis: Ints | None = None,
        sample: Sample | None = None,
        note: str = "",
        id: str = "",
    ) -> PlotPanel:
        """Plot predictions for `X`, and mark `sample`. `emphasis` is by `plotted_indices`."""
        data, cells = self.data, self.shape[0] * self.shape[1]
        points = Points(
            self.points[0],
            self.points[1],
            classes=data.y[self.plotted_indices] if data.classes else None,
            hollow=self.is_held_out,
            emphasis=emphasis,
            region=predictions[cells:] if data.classes and predictions is not None else None,
        )
        layers: list[PlotLayer] = [points, *extra]
        if predictions is not None:
            model = self._build_model_layer(predictions[:cells])
            layers.insert(1 if isinstance(model, Line) else 0, model)
        if sample is not None:
            layers += self._mark_sample(sample)
        note = "; ".join(filter(None, [note, *self._caveats]))
        return PlotPanel(title, self.axes[0], self.axes[1], layers, data.classes, id=id, note=note)

    def _mark_sample(self, sample: Sample) -> list[PlotLayer]:
        """With one feature the target is the y axis, so a new row is only a line at its x."""
        coordinates = self.data.encoder.impute(sample.raw)[list(self.columns)].tolist()
        if len(coordinates) == 1 and sample.index is None:
            return [ReferenceLine(coordinates[0], label=sample.name, role="accent")]
        x, y = [*coordinates, float(self.data.y[sample.index or 0])][:2]
        return [Marker(x, y, sample.name)]

    def _build_model_layer(self, predictions: Labels) -> PlotLayer:
        if self.data.classes:
            return Regions(predictions.reshape(self.shape))
        if len(self.columns) == 1:
            return Line(
                self.axes[0].get_cell_centers(len(predictions)), predictions, "model", "accent"
            )
        return Heatmap(predictions.reshape(self.shape), *self._target_range, self.data.target)

    @cached_property
    def _target_range(self) -> tuple[float, float]:
        return float(self.data.y.min()), float(self.data.y.max())

    @cached_property
    def _caveats(self) -> list[str]:
        data, caveats = self.data, []
        others = [v for column, v in enumerate(data.variables) if column not in self.columns]
        if others:
            statistics = sorted({"mode" if variable.levels else "median" for variable in others})
            subject = format_count(len(others), "other feature")
            caveats.append(f"{subject} held at the {' or '.join(statistics)}")
        row_count = len(data.train) + len(data.test)
        return [*caveats, describe_plotted_rows(len(self.plotted_indices), row_count)]

    def _build_axis(self, column: int) -> Axis:
        variable = self.data.variables[column]
        if variable.levels:
            return Axis.from_levels(variable.name, variable.levels)
        return Axis.from_values(variable.name, self.data.raw[:, column])

    def get_coordinates(self, indices: Ints) -> list[Floats]:
        """Return where rows lie on the two axes. With one feature, the target is the second."""
        filled = self.data.encoder.impute(self.data.raw[indices])
        return [*filled.T[list(self.columns)], self.data.y[indices].astype(float)][:2]


class DecisionBoundaryLab(SupervisedLab):
    """A lab that draws its model, on two features that the user can choose."""

    x_axis = ChoiceSetting(
        lambda lab: lab.ranked_columns[0],
        "The feature that is on the x axis",
        lambda lab: [column.name for column in lab.columns],
        when=lambda lab: lab.uses_table and len(lab.columns) > 2,
        is_advanced=True,
    )
    y_axis = ChoiceSetting(
        lambda lab: next((name for name in lab.ranked_columns if name != lab.x_axis), lab.x_axis),
        "The feature that is on the y axis; the same one twice plots the target",
        lambda lab: [column.name for column in lab.columns],
        when=lambda lab: lab.uses_table and len(lab.columns) > 2,
        is_advanced=True,
    )

    @cached_property
    def ranked_columns(self) -> list[str]:
        """The columns, with those that track the target most closely in training rows first."""
        data = self.data
        names = [variable.name for variable in data.variables]
        if len(names) <= 2:
            return names
        ranked = [data.encoder.features[i].column for i in rank_features(data, self.make_rng(2))]
        return [names[column] for column in dict.fromkeys(ranked)]

    @cached_property
    def boundary(self) -> DecisionBoundaryPlot:
        names = [variable.name for variable in self.data.variables]
        columns = [names.index(name) for name in dict.fromkeys([self.x_axis, self.y_axis])]
        return DecisionBoundaryPlot(self.data, columns, self.make_rng(3))


def describe_plotted_rows(plotted_count: int, row_count: int) -> str:
    """Return a plot's footnote, which is empty if every row is plotted."""
    return f"{plotted_count} of {row_count:,} rows drawn" if plotted_count < row_count else ""


def rank_features(data: Dataset, rng: np.random.Generator) -> Ints:
    """Return the indices of X's columns, from the most correlated with the target in training."""
    sampled_indices = rng.permutation(data.train)[:2000]
    X, y = data.X[sampled_indices], data.y[sampled_indices]
    targets = np.eye(len(data.classes))[y] if data.classes else y[:, None]
    strength = ((_normalize_columns(X).T @ _normalize_columns(targets)) ** 2).sum(axis=1)
    return np.argsort(-strength, kind="stable")


def _normalize_columns(columns: Floats) -> Floats:
    """Center each column and give it length 1, so that products of columns are correlations."""
    centered = columns - columns.mean(axis=0)
    lengths = np.linalg.norm(centered, axis=0)
    return centered / np.where(lengths > 0, lengths, 1)
