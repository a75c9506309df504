"""Measure how any fitted estimator depends on its features."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats, Labels, Seed
from mlscope.algorithms.base import Classifier, Regressor, is_classifier
from mlscope.algorithms.compose import find_column_indices
from mlscope.algorithms.metrics.scorers import Scorer, Scoring, get_scorer
from mlscope.algorithms.pipeline import Pipeline
from mlscope.algorithms.validation import (
    check_at_least,
    check_choice,
    check_table,
    find_missing,
    get_feature_names,
    make_rng,
    require,
)

MAX_BATCH_CELLS = 2**19


class Bunch(dict[str, Any]):
    """A dict whose keys are also attributes, as scikit-learn returns."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class _ModifiedCopies:
    """Builds copies of X with some columns replaced, stacked so that one call predicts many."""

    def __init__(self, X: Any) -> None:
        self.table = check_table(X)
        self._frame = X if hasattr(X, "iloc") else None

    def stack(self, replacements: Sequence[dict[int, Any]]) -> Any:
        """Return one copy of X for each {column index: values}, one below the other."""
        n_samples = len(self.table)
        stacked = np.tile(self.table, (len(replacements), 1))
        for copy_index, replacement in enumerate(replacements):
            for column, values in replacement.items():
                stacked[copy_index * n_samples : (copy_index + 1) * n_samples, column] = values
        if self._frame is None:
            return stacked
        return type(self._frame)(stacked, columns=self._frame.columns).infer_objects()

    def iter_outputs(
        self, predict: Any, replacements: Iterable[dict[int, Any]]
    ) -> Iterator[Labels]:
        """Yield predict's output for each copy."""
        remaining = iter(replacements)
        while batch := list(islice(remaining, MAX_BATCH_CELLS // self.table.size + 1)):
            yield from np.split(np.asarray(predict(self.stack(batch))), len(batch))


def _get_default_scoring(estimator: Any) -> str | None:
    """Return the name of the scorer that equals `estimator.score`, if that is known."""
    final = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    return {Classifier.score: "accuracy", Regressor.score: "r2"}.get(type(final).score)


def permutation_importance(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    scoring: Scoring = None,
    n_repeats: int = 5,
    n_jobs: int | None = None,
    random_state: Seed = None,
) -> Bunch:
    """Return how much the score falls when each feature's values are shuffled.

    `importances` has shape (n_features, n_repeats); `importances_mean` and `importances_std` have
    shape (n_features,). `n_jobs` has no effect.
    """
    check_at_least(1, n_repeats=n_repeats)
    scorer = get_scorer(scoring or _get_default_scoring(estimator))
    baseline, copies, rng = scorer(estimator, X, y), _ModifiedCopies(X), make_rng(random_state)
    orders = [rng.permutation(len(copies.table)) for _ in range(n_repeats)]
    shuffles = (
        {index: column[order]} for index, column in enumerate(copies.table.T) for order in orders
    )
    if isinstance(scorer, Scorer):
        responses = copies.iter_outputs(lambda X: scorer.compute_response(estimator, X), shuffles)
        scores = [scorer.score_response(estimator, response, y) for response in responses]
    else:
        scores = [scorer(estimator, copies.stack([shuffle]), y) for shuffle in shuffles]
    importances = baseline - np.reshape(scores, (-1, n_repeats))
    return Bunch(
        importances=importances,
        importances_mean=importances.mean(axis=1),
        importances_std=importances.std(axis=1),
    )


def partial_dependence(
    estimator: Any,
    X: Any,
    features: Any,
    *,
    categorical_features: Any = None,
    response_method: str = "auto",
    percentiles: tuple[float, float] = (0.05, 0.95),
    grid_resolution: int = 100,
    kind: str = "average",
) -> Bunch:
    """Return the prediction with `features` (indices or names) set to each point of a grid.

    `grid_values` has each feature's values. `average` has shape (n_outputs, *grid_shape), and with
    `kind` "individual" or "both", `individual` has shape (n_outputs, n_samples, *grid_shape). A
    binary classifier has one output: the probability of the second class.
    """
    check_choice("kind", kind, ["average", "individual", "both"])
    check_choice("response_method", response_method, ["auto", "predict_proba", "decision_function"])
    check_at_least(2, grid_resolution=grid_resolution)
    is_valid = 0 <= percentiles[0] < percentiles[1] <= 1
    require(is_valid, f"percentiles must be (low, high) within [0, 1], got {percentiles}.")
    copies, names = _ModifiedCopies(X), get_feature_names(X)
    if copies.table.dtype.kind in "biu":  # A grid has values between the integers.
        copies.table = copies.table.astype(np.float64)
    n_samples, n_features = copies.table.shape
    columns = find_column_indices(features, n_features, names)
    categorical = [] if categorical_features is None else categorical_features
    categorical = find_column_indices(categorical, n_features, names)
    grids = [
        _build_grid(copies.table[:, c], c in categorical, percentiles, grid_resolution)
        for c in columns
    ]

    def predict(X: Any) -> Floats:
        if not is_classifier(estimator):
            return estimator.predict(X)
        if response_method == "decision_function" or not hasattr(estimator, "predict_proba"):
            return estimator.decision_function(X)
        probabilities = estimator.predict_proba(X)
        return probabilities[:, 1] if probabilities.shape[1] == 2 else probabilities

    points = (dict(zip(columns, values, strict=True)) for values in product(*grids))
    outputs = (output.reshape(n_samples, -1).T for output in copies.iter_outputs(predict, points))
    result, grid_shape = Bunch(grid_values=grids), tuple(map(len, grids))
    if kind == "average":
        means = np.stack([output.mean(axis=1) for output in outputs], axis=-1)
        return Bunch(result, average=means.reshape(-1, *grid_shape))
    result["individual"] = np.stack(list(outputs), axis=-1).reshape(-1, n_samples, *grid_shape)
    return Bunch(result, average=result.individual.mean(axis=1)) if kind == "both" else result


def _build_grid(
    column: Labels, is_categorical: bool, percentiles: tuple[float, float], resolution: int
) -> Labels:
    """Return the distinct values if few, or else evenly spaced values between the percentiles."""
    column = column[~find_missing(column)]
    distinct = np.unique(column)
    if is_categorical or isinstance(distinct[0], str):
        return distinct
    if len(distinct) < resolution:
        return distinct.astype(np.float64)
    # Cunnane's plotting positions, as in scikit-learn.
    positions = (np.arange(len(column)) + 0.6) / (len(column) + 0.2)
    low, high = np.interp(percentiles, positions, np.sort(column.astype(np.float64)))
    require(low < high, f"percentiles={percentiles} span only the value {low}. Widen them.")
    return np.linspace(low, high, resolution)
