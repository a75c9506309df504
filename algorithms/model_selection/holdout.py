"""One split into a training set and a test set."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Ints, Seed
from mlscope.algorithms.validation import (
    count_samples,
    encode_classes,
    make_indexable,
    make_rng,
    require,
    take_rows,
)

Split: TypeAlias = tuple[Ints, Ints]


def split_holdout_indices(
    n_samples: int, test_fraction: float, rng: np.random.Generator, classes: ArrayLike | None = None
) -> Split:
    """Return sorted training and test indices, with `test_fraction` (rounded up) in the test set.

    Given each sample's class, the split is stratified, and every class keeps a training sample.
    """
    require(0 <= test_fraction < 1, f"test_fraction must be in [0, 1), got {test_fraction}.")
    codes = np.zeros(n_samples, np.intp)
    if classes is not None:
        _, codes = encode_classes(classes, n_samples)
    class_sizes = np.bincount(codes)
    quotas = _allocate_quotas(_count_test_samples(test_fraction, n_samples), class_sizes, rng)
    class_starts = class_sizes.cumsum() - class_sizes
    rank_in_class = np.arange(n_samples) - np.repeat(class_starts, class_sizes)
    is_test = np.zeros(n_samples, dtype=bool)
    order = sort_by_class(codes, rng.permutation(n_samples))
    is_test[order] = rank_in_class < np.repeat(quotas, class_sizes)
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def _count_test_samples(fraction: float, n_samples: int) -> int:
    return math.ceil(fraction * n_samples * (1 - 1e-12))  # In float64, 0.07 × 100 exceeds 7.


def sort_by_class(codes: Ints, row_indices: Ints) -> Ints:
    """Group the indices by class, keeping their order within each."""
    return row_indices[np.argsort(codes[row_indices], kind="stable")]


def _allocate_quotas(total: int, sizes: Ints, rng: np.random.Generator) -> Ints:
    """Divide total in proportion to sizes by largest remainder, with each quota below its size."""
    total = min(total, int((sizes - 1).sum()))
    exact_quotas = total * sizes / sizes.sum()
    quotas = exact_quotas.astype(np.intp)
    while unassigned_count := total - quotas.sum():
        eligible = rng.permutation(np.flatnonzero(quotas < sizes - 1))
        by_remainder = eligible[np.argsort((quotas - exact_quotas)[eligible], kind="stable")]
        quotas[by_remainder[:unassigned_count]] += 1
    return quotas


def train_test_split(
    *arrays: Any,
    test_size: float | None = None,
    train_size: float | None = None,
    random_state: Seed = None,
    shuffle: bool = True,
    stratify: ArrayLike | None = None,
) -> list[Any]:
    """Return the training part and the test part of each array. A DataFrame stays one.

    A size is a fraction, or a count if it is an int. One defaults to the complement of the other;
    with neither, test_size is 0.25.
    """
    require(shuffle or stratify is None, "stratify requires shuffle=True.")
    arrays = tuple(map(make_indexable, arrays))
    n_samples = count_samples(*arrays)
    train_count, test_count = _resolve_sizes(n_samples, train_size, test_size)
    if not shuffle:
        train, test, _ = np.split(np.arange(n_samples), [train_count, train_count + test_count])
    else:
        rng = make_rng(random_state)
        train, test = split_holdout_indices(n_samples, test_count / n_samples, rng, stratify)
        if train_count + test_count < n_samples:
            classes = None if stratify is None else np.asarray(stratify)[train]
            unused_fraction = 1 - train_count / len(train)
            train = train[split_holdout_indices(len(train), unused_fraction, rng, classes)[0]]
        train, test = rng.permutation(train), rng.permutation(test)
    return [take_rows(array, row_indices) for array in arrays for row_indices in (train, test)]


def _resolve_sizes(
    n_samples: int, train_size: float | None, test_size: float | None
) -> tuple[int, int]:
    """Return the training and test counts. A fraction rounds down for training, and up for test."""
    train_count = test_count = None
    if train_size is not None:
        is_count = isinstance(train_size, int | np.integer)
        train_count = int(train_size if is_count else train_size * n_samples * (1 + 1e-12))
    if test_size is not None:
        is_count = isinstance(test_size, int | np.integer)
        test_count = int(test_size) if is_count else _count_test_samples(test_size, n_samples)
    if test_count is None:
        default_count = _count_test_samples(0.25, n_samples)
        test_count = default_count if train_count is None else n_samples - train_count
    if train_count is None:
        train_count = n_samples - test_count
    require(
        min(train_count, test_count) > 0 and train_count + test_count <= n_samples,
        f"train_size={train_size} and test_size={test_size} must give two non-empty parts of "
        f"{n_samples} samples, got {train_count} and {test_count}.",
    )
    return train_count, test_count
