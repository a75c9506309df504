"""Principal component analysis: the orthogonal directions of highest variance."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import repeat
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats, Labels
from mlscope.algorithms.base import Transformer, Unweighted
from mlscope.algorithms.centering import CenteredMatrix
from mlscope.algorithms.validation import check_features, require

MAX_GRAM_CONDITION = 1e7  # Up to here, the smallest eigenvalue of XᵀX keeps about 9 digits.


class Component(NamedTuple):
    """One more principal component."""

    component_index: int
    direction: Floats  # (n_features,): a unit vector, whose entries are the loadings.
    singular_value: float
    variance: float  # singular_value² / (n_samples − 1)
    total_variance: float  # The sum of the features' variances.
    variance_ratio: float  # variance / total_variance
    cumulative_ratio: float


def compute_principal_axes(X: CenteredMatrix, floor: float = 0) -> tuple[Floats, Floats]:
    """Return S, in decreasing order, and Vᵀ of the thin singular value decomposition X = U S Vᵀ.

    The eigenvectors of XᵀX are the fastest way to V. Forming XᵀX squares the condition number,
    so the axes with tiny eigenvalues are found again, from the projection of X onto them alone.
    An eigenvalue is not tiny if it is large enough after the caller adds `floor` to it.
    """
    if len(X) <= len(X.mean):
        return np.linalg.svd(X.to_array(), full_matrices=False)[1:]
    eigenvalues, eigenvectors = np.linalg.eigh(X.gram)
    eigenvalues, axes = eigenvalues[::-1], eigenvectors.T[::-1].copy()
    singular_values, threshold = np.sqrt(np.abs(eigenvalues)), eigenvalues[0] / MAX_GRAM_CONDITION
    if eigenvalues[-1] + floor < threshold:
        is_tiny = eigenvalues < threshold
        projections = CenteredMatrix(X.project(axes[is_tiny]).T, center=False)
        singular_values[is_tiny], rotation = compute_principal_axes(projections)
        axes[is_tiny] = rotation @ axes[is_tiny]
    return singular_values, axes


class Projection(Transformer):
    """A transformer whose output columns are new features, named "pca0", "pca1" and so on."""

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Labels:
        """Return the lowercase class name followed by each output column's index."""
        n_features = len(super().get_feature_names_out(input_features))
        n_outputs = self.transform(np.zeros((1, n_features))).shape[1]
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{index}" for index in range(n_outputs)], dtype=object)


@dataclass(eq=False)
class PCA(Unweighted, Projection):
    """Project centered data onto its first principal components. It does not scale the features.

    n_components is a count, a fraction of the variance to exceed, or None for all components.
    With whiten, each output column has variance 1. Each component's largest loading is positive.
    """

    n_components: int | float | None = None
    _: KW_ONLY
    whiten: bool = False

    def steps(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Iterator[Component]:
        """Yield each component that is kept, by decreasing variance. y is ignored."""
        X = self._check_fit_features(X)
        require(sample_weight is None, "PCA does not support sample_weight.")
        require(len(X) > 1, "X has 1 sample, while a minimum of 2 is required.")
        centered = CenteredMatrix(X)
        singular_values, axes = compute_principal_axes(centered)
        self.mean_ = centered.mean
        axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
        variances = singular_values**2 / (len(X) - 1)
        total = float(variances.sum())
        ratios = variances / (total or 1)
        cumulative = ratios.cumsum()

        count = self._count_components(cumulative)
        self.n_components_, self.n_samples_ = count, len(X)
        self.components_, self.singular_values_ = axes[:count], singular_values[:count]
        self.explained_variance_, self.explained_variance_ratio_ = variances[:count], ratios[:count]
        self.noise_variance_ = float(variances[count:].mean()) if count < len(axes) else 0.0
        yield from map(
            Component,
            range(count),
            axes,
            singular_values.tolist(),
            variances.tolist(),
            repeat(total),
            ratios.tolist(),
            cumulative.tolist(),
        )

    def _count_components(self, cumulative_ratios: Floats) -> int:
        requested, max_count = self.n_components, len(cumulative_ratios)
        if requested is None:
            return max_count
        if isinstance(requested, float) and 0 < requested < 1:
            return min(int(cumulative_ratios.searchsorted(requested, side="right")) + 1, max_count)
        require(
            isinstance(requested, Integral) and 0 <= requested <= max_count,
            f"n_components must be an integer from 0 to min(n_samples, n_features)={max_count}, "
            f"or a fraction between 0 and 1, got {requested!r}.",
        )
        return int(requested)

    def _get_scales(self) -> Floats | float:
        if not self.whiten:
            return 1.0
        return np.maximum(np.sqrt(self.explained_variance_), np.finfo(float).eps)

    def transform(self, X: ArrayLike) -> Floats:
        """Return the scores, with shape (n_samples, n_components_)."""
        return (self._check_features(X) - self.mean_) @ self.components_.T / self._get_scales()

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """Reconstruct samples from scores X of shape (n_samples, n_components_)."""
        self._check_fitted()
        scores = check_features(X)
        require(
            scores.shape[1] == self.n_components_,
            f"X has {scores.shape[1]} columns, but n_components_ is {self.n_components_}.",
        )
        return (scores * self._get_scales()) @ self.components_ + self.mean_
