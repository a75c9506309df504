"""The rows as an unsupervised lab measures them, and the plane in which it draws them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.decomposition import PCA
from mlscope.algorithms.preprocessing.scaling import StandardScaler
from mlscope.content.tables.table import Column
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import truncate_text
from mlscope.labs.core.plots import Axis, Marker, PlotLayer, PlotPanel, PointNames, Points

COMPONENT_NAMES = ("PC1", "PC2")
MAX_SAMPLED_ROWS = 2_000
MAX_PLOTTED_NAMES = 100
NUMBER_LINE = Axis.from_levels("all on one line", [""])
ANGLES = np.linspace(0, 2 * np.pi, 65)
UNIT_CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    data: Dataset
    scaler: StandardScaler
    row_labels: Column | None
    sampled_indices: Ints
    """At most MAX_SAMPLED_ROWS rows, for plots and for work that is quadratic in the rows."""

    @cached_property
    def Z(self) -> Floats:
        """The rows after any scaling, with shape (n_samples, n_features)."""
        return self.scaler.transform(self.data.X)

    @property
    def row_count(self) -> int:
        return len(self.Z)

    @property
    def feature_count(self) -> int:
        return self.Z.shape[1]

    @property
    def is_sampled(self) -> bool:
        return len(self.sampled_indices) < self.row_count

    @cached_property
    def pca(self) -> PCA:
        return PCA().fit(self.Z)

    def get_row_name(self, index: int) -> str:
        table_index, labels = self.data.row_indices[index], self.row_labels
        name = labels.format_value(labels.values[table_index]) if labels else ""
        return truncate_text(name) or f"row {table_index + 1:,}"

    def build_name_layers(self, x: Floats, y: Floats) -> list[PointNames]:
        """Return the names to write beside the rows, if they have names and are few."""
        if not self.row_labels or self.row_count > MAX_PLOTTED_NAMES:
            return []
        return [PointNames(x, y, [self.get_row_name(index) for index in range(self.row_count)])]

    def get_feature_label(self, index: int) -> str:
        name = truncate_text(self.data.feature_names[index])
        return f"scaled {name}" if self.scaler.with_std else name


@dataclass(frozen=True, eq=False)
class Plane:
    """A linear projection of the feature space onto a plot's two axes."""

    space: FeatureSpace
    basis: Floats
    """(n_features, 2). With a single feature, the second column is zero."""
    origin: Floats
    """(2,): subtracted after projecting, so that a principal component has mean 0."""
    labels: tuple[str, str]

    def project(self, Z: Floats) -> tuple[Floats, Floats]:
        """Return the x and the y of some points, each with shape (n_points,)."""
        x, y = (np.atleast_2d(Z) @ self.basis - self.origin).T
        return x, y

    @cached_property
    def coordinates(self) -> Floats:
        """The x and y of every row, with shape (2, n_samples)."""
        return np.array(self.project(self.space.Z))

    @property
    def is_lossless(self) -> bool:
        """Whether the plot shows every feature, so that its distances are the real ones."""
        feature_count = self.space.feature_count
        return feature_count <= 2 and np.allclose(self.basis @ self.basis.T, np.eye(feature_count))

    def build_axes(self, *extra_points: Floats) -> tuple[Axis, Axis]:
        """Return axes that hold every row, and any `extra_points` of the feature space."""
        x, y = np.hstack([self.coordinates, *map(self.project, extra_points)])
        y_axis = Axis.from_values(self.labels[1], y) if self.labels[1] else NUMBER_LINE
        return Axis.from_values(self.labels[0], x), y_axis

    def build_points(self, labels: Ints | None, emphasis: Ints | None = None) -> Points:
        """Return the sampled rows. `labels` and `emphasis` have an entry for every row."""
        indices = self.space.sampled_indices
        x, y = self.coordinates[:, indices]
        classes, emphasis = (None if each is None else each[indices] for each in (labels, emphasis))
        return Points(x, y, classes=classes, emphasis=emphasis)

    def build_plot(
        self,
        title: str,
        layers: Sequence[PlotLayer],
        cluster_count: int,
        note: str,
        axes: tuple[Axis, Axis] | None = None,
    ) -> PlotPanel:
        name_layers = self.space.build_name_layers(*self.coordinates)
        if name_layers and any(isinstance(layer, Points) for layer in layers):
            # Points go above lines, so that no line hides a named row.
            layers = sorted(layers, key=lambda layer: isinstance(layer, Points | Marker))
            layers += name_layers
        if (feature_count := self.space.feature_count) > 2:
            note = f"{note}; a 2-D view of {feature_count:,} features".removeprefix("; ")
        names = [str(label + 1) for label in range(cluster_count)]
        return PlotPanel(title, *(axes or self.build_axes()), layers, names, note=note)


def make_plane(space: FeatureSpace, x_name: str, y_name: str) -> Plane:
    """Return the plane of two features or principal components, given by name."""
    basis, origin, labels = np.zeros((space.feature_count, 2)), np.zeros(2), ["", ""]
    for axis, name in enumerate([x_name, y_name][: space.feature_count]):
        if name in space.data.feature_names:
            index = space.data.feature_names.index(name)
            basis[index, axis], labels[axis] = 1, space.get_feature_label(index)
        else:
            basis[:, axis] = space.pca.components_[COMPONENT_NAMES.index(name)]
            origin[axis], labels[axis] = space.pca.mean_ @ basis[:, axis], name
    return Plane(space, basis, origin, (labels[0], labels[1]))
