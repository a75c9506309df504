"""Basis expansions, which let a linear model fit curves."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import combinations, combinations_with_replacement
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.base import Transformer
from mlscope.algorithms.metrics.distance_matrix import iter_blocks
from mlscope.algorithms.validation import (
    check_at_least,
    check_choice,
    check_features,
    check_sample_weight,
    require,
)


@dataclass(eq=False)
class PolynomialFeatures(Transformer):
    """Make every product of up to `degree` features: a, b become 1, a, b, a², ab, b²."""

    degree: int = 2
    interaction_only: bool = False
    include_bias: bool = True

    def fit(self, X: Any, y: Any = None) -> Self:  # type: ignore[override]
        """List `terms_`: the feature indices of each product. y is ignored."""
        min_degree = 0 if self.include_bias else 1
        check_at_least(min_degree, degree=self.degree)
        n_features = self._check_fit_features(X).shape[1]
        combine = combinations if self.interaction_only else combinations_with_replacement
        self.terms_: list[tuple[int, ...]] = [
            term
            for degree in range(min_degree, self.degree + 1)
            for term in combine(range(n_features), degree)
        ]
        self.n_output_features_ = len(self.terms_)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        columns = np.ascontiguousarray(self._check_features(X).T)
        output = np.ones((len(self.terms_), columns.shape[1]))
        products: dict[tuple[int, ...], Floats | float] = {(): 1.0}
        try:
            with np.errstate(over="raise"):
                for term, row in zip(self.terms_, output, strict=True):
                    if term:
                        np.multiply(products[term[:-1]], columns[term[-1]], out=row)
                    products[term] = row
        except FloatingPointError:
            message = f"Powers of degree {self.degree} overflow. Scale X or lower the degree."
            raise ValueError(message) from None
        return output.T

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Labels:
        """Return each product's name, such as `a^2 b`."""
        names = super().get_feature_names_out(input_features)

        def format_term(term: tuple[int, ...]) -> str:
            powers = Counter(term).items()
            return " ".join(f"{names[i]}^{n}" if n > 1 else names[i] for i, n in powers) or "1"

        return np.array([format_term(term) for term in self.terms_], dtype=object)


@dataclass(eq=False)
class SplineTransformer(Transformer):
    """Expand each feature into n_knots + degree − 1 B-splines: piecewise polynomials that sum to 1.

    `knots` is "uniform", "quantile" or an array with shape (n_knots, n_features). Outside the
    knots, `extrapolation` is "constant", "linear", "continue" (the polynomials) or "error".
    """

    n_knots: int = 5
    degree: int = 3
    _: KW_ONLY
    knots: str | ArrayLike = "uniform"
    extrapolation: str = "constant"
    include_bias: bool = True

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learn `knots_`, with shape (n_knots, n_features). y is ignored."""
        check_at_least(2, n_knots=self.n_knots)
        check_at_least(0, degree=self.degree)
        check_choice(
            "extrapolation", self.extrapolation, ["constant", "linear", "continue", "error"]
        )
        self.knots_ = self._compute_knots(self._check_fit_features(X), sample_weight)
        self._n_splines = len(self.knots_) + self.degree - 1
        self.n_features_out_ = (self._n_splines - (not self.include_bias)) * self.n_features_in_
        return self

    def _compute_knots(self, X: Floats, sample_weight: ArrayLike | None) -> Floats:
        if not isinstance(self.knots, str):
            knots = check_features(self.knots)
            require(
                len(knots) > 1
                and knots.shape[1] == X.shape[1]
                and (np.diff(knots, axis=0) > 0).all(),
                f"knots must have shape (n_knots >= 2, {X.shape[1]}) and increase down each "
                f"column, got {knots.tolist()}.",
            )
            return knots
        check_choice("knots", self.knots, ["uniform", "quantile"])
        weights = check_sample_weight(sample_weight, len(X))
        if not weights.all():
            X, weights = X[weights > 0], weights[weights > 0]
        if self.knots == "uniform":
            X = np.asfortranarray(X) if X.shape[1] < 32 else X  # Short rows reduce slowly.
            return np.linspace(X.min(axis=0), X.max(axis=0), self.n_knots)
        levels = np.linspace(0, 1, self.n_knots)
        if sample_weight is None:
            return np.quantile(X, levels, axis=0)
        return np.quantile(X, levels, axis=0, method="inverted_cdf", weights=weights)

    def transform(self, X: ArrayLike) -> Floats:
        X = self._check_features(X)
        n_samples, n_features = X.shape
        basis = np.zeros((n_features, self._n_splines, n_samples))  # Each spline is contiguous.
        is_varying = self.knots_[0] < self.knots_[-1]
        basis[~is_varying, -1] = self.degree == 0  # Otherwise a constant's splines are all 0.
        features = is_varying.nonzero()[0]
        knots, starts = self._extend_knots(self.knots_.T[features]), features * basis[0].size
        # The recursion holds several arrays of a block's size.
        for rows in iter_blocks(n_samples, 6 * len(features)):
            intervals, values = self._evaluate_splines(X[rows].T[features], knots)
            flat_indices = (
                intervals * n_samples + starts[:, None] + np.arange(rows.start, rows.stop)
            )
            for offset, value in enumerate(values):
                basis.ravel()[offset * n_samples :][flat_indices] = value
        return basis[:, : self._n_splines - (not self.include_bias)].reshape(-1, n_samples).T

    def _extend_knots(self, knots: Floats) -> Floats:
        """Add `degree` knots at both ends of each row, as far apart as its outermost two."""
        offsets, first, last = np.arange(1, self.degree + 1), knots[:, :1], knots[:, -1:]
        before = first - offsets[::-1] * (knots[:, 1:2] - first)
        return np.hstack([before, knots, last + offsets * (last - knots[:, -2:-1])])

    def _evaluate_splines(self, x: Floats, knots: Floats) -> tuple[Ints, list[Floats]]:
        """Return each x's knot interval, and the degree + 1 splines that are non-zero there.

        x and the extended knots have a row for each feature.
        """
        degree = self.degree
        first, *inner_knots, last = knots.T[degree : knots.shape[1] - degree, :, None]
        clipped = np.minimum(np.maximum(x, first), last)
        if self.extrapolation == "error" and (clipped != x).any():
            raise ValueError(f"X has the value {x[clipped != x][0]}, which is beyond the knots.")
        intervals = np.zeros(x.shape, np.intp)
        for knot in inner_knots:
            intervals += clipped >= np.where(knot < last, knot, np.inf)  # Skips repeats of `last`.
        flat_indices = intervals + np.arange(0, knots.size, knots.shape[1])[:, None]
        nearby_knots = [knots.ravel()[k:].take(flat_indices) for k in range(1, 2 * degree + 1)]
        # The Cox–de Boor recursion. Using x itself in its last level alone gives the tangent line.
        points = [x if self.extrapolation == "continue" else clipped] * degree
        if self.extrapolation == "linear" and degree:
            points[-1] = clipped + degree * (x - clipped)
        values = [np.ones(x.shape)]
        for level, point in enumerate(points, 1):
            carry = np.zeros(x.shape)
            for index in range(level):  # Each spline is shared between two of the next level.
                low, high = nearby_knots[degree + index - level], nearby_knots[degree + index]
                share = (point - low) / (high - low) * values[index]
                values[index], carry = values[index] - share + carry, share
            values.append(carry)
        return intervals, values

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Labels:
        """Return each spline's name, such as `age_sp_0`."""
        names = super().get_feature_names_out(input_features)
        indices = range(self.n_features_out_ // len(names))
        return np.array([f"{name}_sp_{i}" for name in names for i in indices], dtype=object)
