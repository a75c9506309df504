"""Cross-validation splitters. `split` yields the training and test indices of each fold."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Ints, Seed
from mlscope.algorithms.model_selection.holdout import Split, sort_by_class
from mlscope.algorithms.validation import (
    check_at_least,
    check_column,
    count_samples,
    encode_classes,
    make_rng,
    require,
)


class Splitter:
    """By default a splitter assigns each sample to one fold, and tests on each fold in turn."""

    n_splits: int

    def split(self, X: Any, y: Any = None, groups: ArrayLike | None = None) -> Iterator[Split]:
        """Yield each fold's training indices and test indices."""
        folds = self._assign_folds(count_samples(X), y, groups)
        for fold in range(self.get_n_splits(X)):
            yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: ArrayLike | None = None) -> int:
        """Return the number of folds."""
        return self.n_splits

    def _assign_folds(self, n_samples: int, y: Any, groups: ArrayLike | None) -> Ints:
        raise NotImplementedError


@dataclass
class KFold(Splitter):
    """Folds of consecutive samples, or of random samples with `shuffle`."""

    n_splits: int = 5
    shuffle: bool = False
    random_state: Seed = None

    def _assign_folds(self, n_samples: int, y: Any, groups: ArrayLike | None) -> Ints:
        n_splits = self.n_splits
        require(
            2 <= n_splits <= n_samples,
            f"n_splits must be from 2 to n_samples={n_samples}, got {n_splits}.",
        )
        strata, positions = self._get_strata(y, n_samples), np.arange(n_samples)
        order = make_rng(self.random_state).permutation(n_samples) if self.shuffle else positions
        order = sort_by_class(strata, order)
        # Assign folds round-robin, then sort within each stratum so that folds are contiguous.
        folds = np.empty(n_samples, np.intp)
        folds[order] = np.sort(strata[order] * n_splits + positions % n_splits) % n_splits
        return folds

    def _get_strata(self, y: Any, n_samples: int) -> Ints:
        """Label the sets of samples that are each spread evenly over the folds."""
        return np.zeros(n_samples, np.intp)


class StratifiedKFold(KFold):
    """Folds that each keep the class proportions, as far as each class's size allows."""

    def _get_strata(self, y: Any, n_samples: int) -> Ints:
        codes = encode_classes(y, n_samples)[1]
        return np.unique(codes, return_index=True)[1][codes]  # In order of first appearance.


class GroupKFold(KFold):
    """Folds that never divide a group, such as one patient's samples, between training and test."""

    def _assign_folds(self, n_samples: int, y: Any, groups: ArrayLike | None) -> Ints:
        require(groups is not None, "GroupKFold requires groups, got None.")
        codes = np.unique(check_column(groups, n_samples, "groups"), return_inverse=True)[1]
        group_sizes = np.bincount(codes)
        require(
            2 <= self.n_splits <= len(group_sizes),
            f"n_splits must be from 2 to the {len(group_sizes)} groups, got {self.n_splits}.",
        )
        if self.shuffle:
            return super()._assign_folds(len(group_sizes), None, None)[codes]
        folds, fold_sizes = np.empty(len(group_sizes), np.intp), np.zeros(self.n_splits)
        for group in np.argsort(group_sizes, kind="stable")[::-1]:  # The largest group first.
            folds[group] = fold_sizes.argmin()
            fold_sizes[folds[group]] += group_sizes[group]
        return folds[codes]


@dataclass
class LeaveOneOut(Splitter):
    """One fold for each sample."""

    def get_n_splits(self, X: Any = None, y: Any = None, groups: ArrayLike | None = None) -> int:
        require(X is not None, "LeaveOneOut requires X to count its folds, got None.")
        return count_samples(X)

    def _assign_folds(self, n_samples: int, y: Any, groups: ArrayLike | None) -> Ints:
        check_at_least(2, n_samples=n_samples)
        return np.arange(n_samples)


@dataclass
class TimeSeriesSplit(Splitter):
    """Test on consecutive blocks at the end, training only on samples `gap` or more before each."""

    n_splits: int = 5
    max_train_size: int | None = None
    test_size: int | None = None
    gap: int = 0

    def split(self, X: Any, y: Any = None, groups: ArrayLike | None = None) -> Iterator[Split]:
        check_at_least(2, n_splits=self.n_splits)
        check_at_least(0, gap=self.gap)
        n_samples = count_samples(X)
        test_size = n_samples // (self.n_splits + 1) if self.test_size is None else self.test_size
        first_start = n_samples - self.n_splits * test_size
        require(
            test_size > 0 and first_start > self.gap,
            f"{n_samples} samples are too few for n_splits={self.n_splits}, "
            f"test_size={test_size} and gap={self.gap}.",
        )
        for start in range(first_start, n_samples, test_size):
            train = np.arange(start - self.gap)[-(self.max_train_size or n_samples) :]
            yield train, np.arange(start, start + test_size)


CrossValidation: TypeAlias = int | Splitter | Iterable[Split] | None


def iter_splits(
    cv: CrossValidation,
    X: Any,
    y: Any = None,
    groups: ArrayLike | None = None,
    *,
    stratify: bool = False,
) -> Iterator[Split]:
    """Yield the splits of cv: a number of folds (None is 5), any splitter, or index pairs."""
    splitter: Any = 5 if cv is None else cv
    if isinstance(splitter, int | np.integer):
        # Silently ignoring the groups would leak them into the test folds.
        require(groups is None, f"groups requires a splitter such as GroupKFold, got cv={cv}.")
        splitter = (StratifiedKFold if stratify else KFold)(int(splitter))
    return iter(splitter.split(X, y, groups) if hasattr(splitter, "split") else splitter)
