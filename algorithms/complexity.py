"""Families of model, each fitted at many complexities in one call.

Each `predict_by_*` fits X and y, and returns predictions with shape (n_complexities, n_queries).
An integer y holds class indices from 0. A float y is a continuous target.
"""

from collections.abc import Sequence
from math import comb

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.neighbors import KNeighborsClassifier, KNeighborsRegressor
from mlscope.algorithms.preprocessing.basis import PolynomialFeatures, SplineTransformer
from mlscope.algorithms.preprocessing.scaling import StandardScaler
from mlscope.algorithms.sampling import BiasVariance, bias_variance
from mlscope.algorithms.trees.cart import DecisionTreeClassifier, DecisionTreeRegressor

RANK_TOLERANCE = 1e-12  # A singular value below this fraction of the largest counts as 0.


def count_polynomial_terms(degree: int, n_features: int) -> int:
    """Count the terms of a polynomial, with its constant."""
    return comb(degree + n_features, degree)


def predict_by_degree(X: Floats, y: Labels, queries: Floats, degrees: Sequence[int]) -> Labels:
    """Fit least-squares polynomials; for classes, one to each one-hot column, then argmax."""
    X, queries = _standardize(X, queries)
    powers = PolynomialFeatures(max(degrees), include_bias=False).fit(X)
    X, queries = _standardize(powers.transform(X), powers.transform(queries))
    # Lower powers come first.
    term_counts = [count_polynomial_terms(degree, powers.n_features_in_) - 1 for degree in degrees]
    return np.array([_predict_least_squares(X[:, :n], y, queries[:, :n]) for n in term_counts])


def predict_by_knot_count(
    X: Floats, y: Labels, queries: Floats, knot_counts: Sequence[int]
) -> Labels:
    """Fit a sum of cubic splines, one a feature, with so many evenly spaced interior knots."""
    predictions = []
    for knot_count in knot_counts:
        splines = SplineTransformer(n_knots=knot_count + 2).fit(X)
        basis = splines.transform(X)
        means = basis.mean(axis=0)
        predictions.append(
            _predict_least_squares(basis - means, y, splines.transform(queries) - means)
        )
    return np.array(predictions)


def _predict_least_squares(X: Floats, y: Labels, queries: Floats) -> Labels:
    """X and queries are centered on X's means, so the intercept is the target's mean."""
    targets = np.eye(y.max() + 1)[y] if _is_classification(y) else y
    mean = targets.mean(axis=0)
    predictions = mean + queries @ np.linalg.lstsq(X, targets - mean, RANK_TOLERANCE)[0]
    return np.asarray(predictions.argmax(axis=1) if _is_classification(y) else predictions)


def predict_by_depth(X: Floats, y: Labels, queries: Floats, depths: Sequence[int]) -> Labels:
    """Fit trees. A shallow tree is a truncated deep one, so only the deepest is grown."""
    model_class = DecisionTreeClassifier if _is_classification(y) else DecisionTreeRegressor
    tree = model_class(max_depth=max(depths), random_state=0).fit(X, y).tree_
    node_predictions = tree.value[:, 0]
    if _is_classification(y):
        node_predictions = np.flatnonzero(np.bincount(y))[tree.value.argmax(axis=1)]
    nodes, predictions = tree.apply(queries), {}
    for depth in range(max(depths), -1, -1):
        nodes = np.where(tree.depth[nodes] > depth, tree.parent[nodes], nodes)
        predictions[depth] = node_predictions[nodes]
    return np.array([predictions[depth] for depth in depths])


def predict_by_neighbor_count(
    X: Floats, y: Labels, queries: Floats, neighbor_counts: Sequence[int]
) -> Labels:
    """Fit k-NN on standardized features. The smaller k is, the more complex the model."""
    X, queries = _standardize(X, queries)
    model_class = KNeighborsClassifier if _is_classification(y) else KNeighborsRegressor
    predictions = list(model_class(max(neighbor_counts)).fit(X, y).staged_predict(queries))
    return np.array([predictions[k - 1] for k in neighbor_counts])


def compute_losses(predictions: Labels, y: Labels) -> Floats:
    """Return each prediction's squared error or, for classes, 1 if it is misclassified."""
    return 1.0 * (predictions != y) if _is_classification(y) else (predictions - y) ** 2


def decompose_error(predictions: Labels, y: Labels) -> BiasVariance:
    """Split the mean loss of predictions with shape (n_fits, n_samples) into bias² and variance.

    A class is taken as a vertex of a simplex whose edges have length 1. The squared distance
    between two classes is then 1, so the error rate splits exactly as a squared error does.
    """
    if not _is_classification(y):
        return bias_variance(predictions, y)
    error = float(compute_losses(predictions, y).mean())
    variance = float(compute_prediction_variance(predictions).mean())
    return BiasVariance(error, max(0.0, error - variance), variance, np.nan)


def compute_prediction_variance(predictions: Labels) -> Floats:
    """Return each sample's variance over the fits. For classes it is ½(1 − Σ fraction²)."""
    if not _is_classification(predictions):
        return np.asarray(predictions.var(axis=0))
    square_sums = (_count_votes(predictions) ** 2).sum(axis=1) / len(predictions) ** 2
    return np.asarray((1 - square_sums) / 2)


def _count_votes(predictions: Ints) -> Ints:
    n_samples, n_classes = predictions.shape[1], int(predictions.max()) + 1
    cells = predictions + n_classes * np.arange(n_samples)
    return np.bincount(cells.ravel(), minlength=n_samples * n_classes).reshape(n_samples, n_classes)


def _is_classification(y: Labels) -> bool:
    return y.dtype.kind == "i"


def _standardize(X: Floats, queries: Floats) -> tuple[Floats, Floats]:
    scaler = StandardScaler().fit(X)
    return scaler.transform(X), scaler.transform(queries)
