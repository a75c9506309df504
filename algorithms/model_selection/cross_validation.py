"""Fit a copy of an estimator without each fold, and evaluate it on that fold.

`cv` is a number of folds (stratified for a classifier), a splitter, or index pairs. `params` holds
per-sample arguments of `fit`, such as sample_weight. `n_jobs` is accepted and has no effect.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats, Ints, Labels, Seed
from mlscope.algorithms.base import clone, is_classifier
from mlscope.algorithms.metrics.scorers import Scoring, get_scorer
from mlscope.algorithms.model_selection.holdout import Split
from mlscope.algorithms.model_selection.splitters import CrossValidation, iter_splits
from mlscope.algorithms.validation import (
    check_choice,
    count_samples,
    make_indexable,
    make_rng,
    require,
    take_rows,
)

FitParams: TypeAlias = Mapping[str, ArrayLike | None] | None


def fit_copy(estimator: Any, X: Any, y: Any, row_indices: Ints, params: FitParams) -> Any:
    """Return a clone fitted to these rows of the indexable X and y."""
    given = {name: np.asarray(v) for name, v in (params or {}).items() if v is not None}
    count_samples(X, y, *given.values())
    fit_params = {name: values[row_indices] for name, values in given.items()}
    return clone(estimator).fit(take_rows(X, row_indices), take_rows(y, row_indices), **fit_params)


def iter_fitted_folds(
    estimator: Any, X: Any, y: Any, cv: CrossValidation = None, params: FitParams = None
) -> Iterator[tuple[Any, Ints]]:
    """Yield a clone fitted without each fold, and that fold's indices."""
    X, y = make_indexable(X), make_indexable(y)
    for train, test in iter_splits(cv, X, y, stratify=is_classifier(estimator)):
        yield fit_copy(estimator, X, y, train, params), test


def cross_validate(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: ArrayLike | None = None,
    scoring: Scoring | Sequence[str] | Mapping[str, Scoring] = None,
    cv: CrossValidation = None,
    n_jobs: int | None = None,
    params: FitParams = None,
    return_train_score: bool = False,
    return_estimator: bool = False,
) -> dict[str, Any]:
    """Return `test_score`, `fit_time` and `score_time`, each with shape (n_splits,).

    With a list or a dict of scorers, the keys are `test_NAME`, and `train_NAME` on request.
    """
    if isinstance(scoring, str) or not isinstance(scoring, Iterable):
        scoring = {"score": scoring}
    named = scoring if isinstance(scoring, Mapping) else {name: name for name in scoring}
    scorers = {name: get_scorer(scorer) for name, scorer in named.items()}
    X, y = make_indexable(X), make_indexable(y)
    folds, models = [], []
    for train, test in iter_splits(cv, X, y, groups, stratify=is_classifier(estimator)):
        start_time = perf_counter()
        model = fit_copy(estimator, X, y, train, params)
        fold = {"fit_time": perf_counter() - start_time}
        for part, rows in [("test", test)] + [("train", train)] * return_train_score:
            data = take_rows(X, rows), take_rows(y, rows)
            fold |= {f"{part}_{name}": scorer(model, *data) for name, scorer in scorers.items()}
        folds.append(fold | {"score_time": perf_counter() - start_time - fold["fit_time"]})
        models += [model] * return_estimator
    require(folds, "cv yielded no splits. A generator of splits can be used only once.")
    results: dict[str, Any] = {key: np.array([fold[key] for fold in folds]) for key in folds[0]}
    return results | {"estimator": models} if return_estimator else results


def cross_val_score(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: ArrayLike | None = None,
    scoring: Scoring = None,
    cv: CrossValidation = None,
    n_jobs: int | None = None,
    params: FitParams = None,
) -> Floats:
    """Return each fold's test score, with shape (n_splits,)."""
    results = cross_validate(estimator, X, y, groups=groups, scoring=scoring, cv=cv, params=params)
    return results["test_score"]


def cross_val_predict(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: ArrayLike | None = None,
    cv: CrossValidation = None,
    n_jobs: int | None = None,
    params: FitParams = None,
    method: str = "predict",
) -> Labels:
    """Return each sample's output from the clone that was fitted without its fold."""
    check_choice("method", method, ["predict", "predict_proba", "decision_function"])
    X, y = make_indexable(X), make_indexable(y)
    splits = iter_splits(cv, X, y, groups, stratify=is_classifier(estimator))
    classes = np.unique(y, return_counts=True)[0] if method != "predict" else np.empty(0)
    outputs, test_folds = [], []
    for model, test in iter_fitted_folds(estimator, X, y, splits, params):
        X_test = take_rows(X, test)
        if method == "predict":
            outputs.append(model.predict(X_test))
        elif method == "predict_proba":  # A rare class may be absent from the training folds.
            outputs.append(model.predict_proba(X_test) @ (model.classes_[:, None] == classes))
        else:
            require(
                len(model.classes_) == len(classes),
                f"decision_function needs all of {classes} in each fit, got {model.classes_}.",
            )
            outputs.append(model.decision_function(X_test))
        test_folds.append(test)
    test_indices = np.concatenate(test_folds)
    is_partition = np.array_equal(np.sort(test_indices), np.arange(count_samples(X)))
    require(is_partition, "cv must put every sample in exactly one test fold.")
    return np.concatenate(outputs)[np.argsort(test_indices)]


def _compute_curve(
    candidates: Iterable[tuple[Any, Sequence[Split]]], X: Any, y: Any, **options: Any
) -> tuple[Floats, Floats]:
    """Cross-validate each (estimator, splits). Return the training scores and the test scores."""
    results = [
        cross_validate(estimator, X, y, cv=splits, return_train_score=True, **options)
        for estimator, splits in candidates
    ]
    train_scores = np.array([result["train_score"] for result in results])
    return train_scores, np.array([result["test_score"] for result in results])


def learning_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    groups: ArrayLike | None = None,
    train_sizes: ArrayLike = (0.1, 0.325, 0.55, 0.775, 1.0),
    cv: CrossValidation = None,
    scoring: Scoring = None,
    n_jobs: int | None = None,
    shuffle: bool = False,
    random_state: Seed = None,
    params: FitParams = None,
) -> tuple[Ints, Floats, Floats]:
    """Return the training set sizes, and training and test scores with shape (n_sizes, n_splits).

    `train_sizes` are counts, or fractions of the first training fold if floats. Each fit takes the
    first samples of its training fold, so sorted data needs `shuffle`.
    """
    splits = list(iter_splits(cv, X, y, groups, stratify=is_classifier(estimator)))
    if shuffle:
        rng = make_rng(random_state)
        splits = [(rng.permutation(train), test) for train, test in splits]
    sizes, max_size = np.asarray(train_sizes), len(splits[0][0])
    limit = 1 if sizes.dtype.kind == "f" else max_size
    is_valid = sizes.min() > 0 and sizes.max() <= limit
    require(is_valid, f"train_sizes must be in (0, {limit}], got {sizes.tolist()}.")
    counts = np.unique((sizes * (max_size // limit)).astype(np.intp).clip(min=1))
    candidates = ((estimator, [(train[:n], test) for train, test in splits]) for n in counts)
    return counts, *_compute_curve(candidates, X, y, scoring=scoring, params=params)


def validation_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    param_name: str,
    param_range: Iterable[Any],
    groups: ArrayLike | None = None,
    cv: CrossValidation = None,
    scoring: Scoring = None,
    n_jobs: int | None = None,
    params: FitParams = None,
) -> tuple[Floats, Floats]:
    """Return training and test scores for each parameter value, with shape (n_values, n_splits)."""
    splits = list(iter_splits(cv, X, y, groups, stratify=is_classifier(estimator)))
    candidates = ((clone(estimator).set_params(**{param_name: v}), splits) for v in param_range)
    return _compute_curve(candidates, X, y, scoring=scoring, params=params)
