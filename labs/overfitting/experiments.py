"""The overfitting lab's experiments. Each array's first axis is the level of complexity."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlscope.algorithms import complexity
from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.sampling import iter_resample_indices
from mlscope.algorithms.trees.cart import DecisionTreeClassifier, DecisionTreeRegressor
from mlscope.content.tables.generated import compute_true_curve
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.common.scores import compute_error
from mlscope.labs.common.tree_batch import MAX_BATCH_CELLS, fit_tree_batch, predict_truncated
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.progress import track_progress
from mlscope.labs.overfitting.families import Family

POPULATION_X = (np.arange(200)[:, None] + 0.5) / 200
"""Stands for all the rows that the curve table could ever hold."""


@dataclass(frozen=True, eq=False)
class Trial:
    """One fit at every level."""

    boundary: DecisionBoundaryPlot
    predictions: Labels
    """For the dataset's rows."""
    regions: Labels
    """For the boundary plot's rows."""
    train_errors: Floats
    test_errors: Floats

    @property
    def data(self) -> Dataset:
        return self.boundary.data


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Fits to many training sets, and their bias and variance."""

    predictions: Labels
    """Shape (n_levels, n_resamples, n_samples)."""
    regions: Labels
    """For the boundary plot's grid."""
    grid_variances: Floats
    bias_squared: Floats
    variance: Floats
    noise_variance: float
    """NaN if the true function is unknown, and bias² then includes it."""

    @property
    def is_truth_known(self) -> bool:
        return not math.isnan(self.noise_variance)

    @cached_property
    def expected_errors(self) -> Floats:
        return self.bias_squared + self.variance + np.nan_to_num(self.noise_variance)


def run_trial(family: Family, boundary: DecisionBoundaryPlot, fit_indices: Ints) -> Trial:
    data = boundary.data
    queries = np.vstack([data.X, boundary.X])
    by_level = family.predict(data.X[fit_indices], data.y[fit_indices], queries)
    predictions, regions = np.hsplit(by_level, [len(data.X)])
    train_errors, test_errors = (
        np.array([compute_error(data, indices, each[indices]) for each in predictions])
        for indices in (data.train, data.test)
    )
    return Trial(boundary, predictions, regions, train_errors, test_errors)


def validate_fold(family: Family, fold: Dataset) -> Floats:
    """Return each level's error on a fold that is not drawn."""
    predictions = family.predict(fold.X_train, fold.y_train, fold.X_test)
    return complexity.compute_losses(predictions, fold.y_test).mean(axis=1)


def decompose_errors(
    family: Family,
    boundary: DecisionBoundaryPlot,
    resample_count: int,
    noise: float | None,
    rng: np.random.Generator,
) -> Decomposition:
    """`noise` is given where the true function behind the table is known."""
    data, grid = boundary.data, boundary.X[: math.prod(boundary.shape)]
    if noise is None:
        fits = _fit_bootstraps(family, data, np.vstack([data.X, grid]), resample_count, rng)
    else:
        targets = _draw_noisy_targets(data, resample_count, noise, rng)
        fits = _fit_targets(family, data.X_train, targets, np.vstack([data.X, grid, POPULATION_X]))
    predictions, regions, population = np.split(
        fits, [len(data.X), len(data.X) + len(grid)], axis=2
    )
    if noise is None:
        indices = data.scored_indices
        scored, y = predictions[:, :, indices], data.y[indices]
    else:
        scored, y = population, compute_true_curve(POPULATION_X[:, 0])
    parts = [complexity.decompose_error(level, y) for level in scored]
    return Decomposition(
        predictions,
        regions,
        np.array([complexity.compute_prediction_variance(level) for level in regions]),
        np.array([part.bias_squared for part in parts]),
        np.array([part.variance for part in parts]),
        math.nan if noise is None else noise**2,
    )


def _fit_bootstraps(
    family: Family, data: Dataset, queries: Floats, resample_count: int, rng: np.random.Generator
) -> Labels:
    """Return predictions with shape (n_levels, n_resamples, n_queries)."""
    X, y = data.X_train, data.y_train
    resamples = list(iter_resample_indices(len(X), resample_count, seed=rng))
    if family.hyperparameter == "depth" and resample_count * X.size <= MAX_BATCH_CELLS:
        counts = np.array([np.bincount(rows, minlength=len(X)) for rows in resamples])
        return _fit_trees(family, X, y, counts, queries)
    tracked = track_progress(resamples, resample_count, "Resampling")
    return np.stack([family.predict(X[rows], y[rows], queries) for rows in tracked], axis=1)


def _fit_targets(family: Family, X: Floats, targets: Floats, queries: Floats) -> Labels:
    """Fit each row of `targets`. The result's shape is (n_levels, n_resamples, n_queries)."""
    if family.hyperparameter in ("degree", "knots"):  # Least squares takes many targets at once.
        return family.predict(X, targets.T, queries).swapaxes(1, 2)
    if family.hyperparameter == "depth" and targets.size <= MAX_BATCH_CELLS:
        return _fit_trees(family, X, targets, np.ones(targets.shape, dtype=np.intp), queries)
    tracked = track_progress(targets, len(targets), "Resampling")
    return np.stack([family.predict(X, y, queries) for y in tracked], axis=1)


def _fit_trees(family: Family, X: Floats, y: Labels, counts: Ints, queries: Floats) -> Labels:
    tree_class = DecisionTreeClassifier if y.dtype.kind == "i" else DecisionTreeRegressor
    trees = fit_tree_batch(tree_class(max_depth=family.values[-1], random_state=0), X, y, counts)
    return np.stack([predict_truncated(tree, queries, family.values) for tree in trees], axis=1)


def _draw_noisy_targets(
    data: Dataset, resample_count: int, noise: float, rng: np.random.Generator
) -> Floats:
    """Return the training rows' true y with fresh noise, with shape (n_resamples, n_rows).

    The noise comes in antithetic pairs, which cancel in the mean fit. Otherwise a few extreme fits
    would move the mean away from the true function, and variance would be counted as bias.
    """
    true_y = compute_true_curve(data.X_train[:, 0])
    errors = rng.normal(0, noise, (math.ceil(resample_count / 2), len(true_y)))
    return true_y + np.hstack([errors, -errors]).reshape(-1, len(true_y))[:resample_count]
