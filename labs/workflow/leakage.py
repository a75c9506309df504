"""Finds features that give the target away, such as two counts whose sum is the target."""

from itertools import combinations

import numpy as np

from mlscope import algorithms
from mlscope.algorithms.arrays import Floats
from mlscope.labs.core.dataset import Dataset

MIN_ROWS = 50  # Fewer can fit perfectly by chance.
MAX_ROWS = 5_000
MAX_TERMS = 3
MAX_CANDIDATES = 12
MAX_UNEXPLAINED_VARIANCE = 1e-4
MAX_RELATIVE_ERROR = 0.01


def find_leaking_columns(data: Dataset, Z: Floats) -> list[str]:
    """Return columns that predict the training rows all but perfectly. Z is their scaled X."""
    if len(Z) < MIN_ROWS:
        return []
    if data.classes:
        return [v.name for c, v in enumerate(data.variables) if _separates_classes(data, c)]
    stride = len(Z) // MAX_ROWS + 1
    features = _find_linear_identity(Z[::stride], data.y_train[::stride])
    columns = dict.fromkeys(data.encoder.features[feature].column for feature in features)
    return [data.variables[column].name for column in columns]


def _separates_classes(data: Dataset, column: int) -> bool:
    """Return whether a leaf for each class, or for each category, removes nearly every error."""
    x = np.nan_to_num(data.raw[data.train, column], nan=data.encoder.fill_values[column])[:, None]
    level_count = len(data.variables[column].levels)
    baseline_errors = len(x) - np.bincount(data.y_train).max()
    if level_count > len(x) / 10 or baseline_errors < MIN_ROWS / 2:  # It could memorize the rows.
        return False
    tree = algorithms.DecisionTreeClassifier(max_leaf_nodes=max(level_count, len(data.classes)))
    errors = (tree.fit(x, data.y_train).predict(x) != data.y_train).sum()
    return errors <= MAX_RELATIVE_ERROR * baseline_errors


def _find_linear_identity(Z: Floats, y: Floats) -> tuple[int, ...]:
    """Return the fewest features, at most MAX_TERMS, of which y is a linear function."""
    Z, y = Z - Z.mean(axis=0), (y - y.mean()) / (y.std() or 1)
    gram, moments = Z.T @ Z / len(y), Z.T @ y / len(y)
    # The terms of an identity have the largest coefficients in the full least-squares fit.
    coef = np.linalg.lstsq(gram, moments)[0]
    candidates = sorted(np.argsort(-np.abs(coef))[:MAX_CANDIDATES].tolist())
    if 1 - coef @ moments > MAX_UNEXPLAINED_VARIANCE:
        return ()
    for size in range(1, MAX_TERMS + 1):
        for features in combinations(candidates, size):
            indices = list(features)
            coef = np.linalg.lstsq(gram[np.ix_(indices, indices)], moments[indices])[0]
            if 1 - coef @ moments[indices] <= MAX_UNEXPLAINED_VARIANCE:
                return features
    return ()
