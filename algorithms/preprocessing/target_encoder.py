"""Target encoding: replace each category by the mean target of its samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints, Labels, Seed
from mlscope.algorithms.model_selection.splitters import (
    CrossValidation,
    KFold,
    StratifiedKFold,
    iter_splits,
)
from mlscope.algorithms.preprocessing.encoders import BaseEncoder
from mlscope.algorithms.validation import (
    check_at_least,
    check_choice,
    check_column,
    check_float_column,
    encode_classes,
    require,
)


@dataclass(eq=False, kw_only=True)
class TargetEncoder(BaseEncoder):
    """Encode a category as (Σy + smooth · global mean) / (its count + smooth).

    With smooth="auto", that is the category's variance over the global variance. An unseen category
    gets the global mean. A multiclass target gives each feature a column for each class.

    `fit_transform` encodes each fold from the others, so that no sample's own target leaks into its
    features. It therefore differs from `fit(X, y).transform(X)`.
    """

    target_type: str = "auto"
    smooth: float | str = "auto"
    cv: CrossValidation = 5
    shuffle: bool = True
    random_state: Seed = None

    def fit(self, X: Any, y: Any = None) -> Self:  # type: ignore[override]
        """Learn `encodings_`: an array over the categories for each output column."""
        self._fit_encodings(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:  # type: ignore[override]
        codes, targets = self._fit_encodings(X, y)
        cv = self.cv
        if isinstance(cv, int):
            splitter_class = KFold if self.target_type_ == "continuous" else StratifiedKFold
            cv = splitter_class(cv, self.shuffle, self.random_state)
        encoded = np.full((len(codes), len(self.encodings_)), np.nan)
        for train, test in iter_splits(cv, codes, y):
            encoded[test] = _look_up_encodings(
                codes[test], self._compute_tables(codes[train], targets[train])
            )
        require(not np.isnan(encoded).any(), "cv must put every sample in a test fold.")
        return encoded

    def transform(self, X: Any) -> Floats:
        return _look_up_encodings(self._encode(X, allow_unknown=True), self._tables)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Labels:
        names = super().get_feature_names_out(input_features)
        if self.target_type_ != "multiclass":
            return names
        return np.array([f"{name}_{c}" for name in names for c in self.classes_], dtype=object)

    def _fit_encodings(self, X: Any, y: Any) -> tuple[Ints, Floats]:
        """Return the category indices, and the targets with shape (n_samples, n_targets)."""
        if isinstance(self.smooth, str):
            check_choice("smooth", self.smooth, ["auto"])
        else:
            check_at_least(0, smooth=self.smooth)
        self._fit_categories(X)
        codes = self._encode(X, allow_unknown=True)
        targets = self._encode_target(check_column(y, len(codes)))
        self._tables = self._compute_tables(codes, targets)
        self.encodings_ = [encoding for table in self._tables for encoding in table[:-1].T]
        self.target_mean_ = targets.mean(axis=0).squeeze()[()]
        return codes, targets

    def _encode_target(self, y: Labels) -> Floats:
        check_choice(
            "target_type", self.target_type, ["auto", "binary", "multiclass", "continuous"]
        )
        has_fractions = y.dtype.kind == "f" and (y % 1).any()
        if self.target_type == "continuous" or (self.target_type == "auto" and has_fractions):
            self.target_type_ = "continuous"
            return check_float_column(y, len(y))[:, None]
        self.classes_, codes = encode_classes(y, len(y))
        is_multiclass = len(self.classes_) > 2 or self.target_type == "multiclass"
        require(
            not is_multiclass or self.target_type != "binary",
            f"target_type is 'binary', but y has {len(self.classes_)} classes.",
        )
        self.target_type_ = "multiclass" if is_multiclass else "binary"
        return 1.0 * (codes[:, None] == (np.arange(len(self.classes_)) if is_multiclass else [1]))

    def _compute_tables(self, codes: Ints, targets: Floats) -> list[Floats]:
        """Return a table for each feature, with shape (n_categories + 1, n_targets).

        The last row, which index -1 selects, is for an unknown category.
        """
        return [
            np.transpose([self._compute_means(column, y, len(categories) + 1) for y in targets.T])
            for column, categories in zip(codes.T, self.categories_, strict=True)
        ]

    def _compute_means(self, codes: Ints, y: Floats, size: int) -> Floats:
        global_mean, global_variance = y.mean(), y.var()
        codes, deviations = codes[codes >= 0], y[codes >= 0] - global_mean
        counts, sums = np.bincount(codes, minlength=size), np.bincount(codes, deviations, size)
        smooth: Any = self.smooth
        if smooth == "auto":
            residuals = deviations - (sums / counts.clip(min=1))[codes]
            variances = np.bincount(codes, residuals**2, size) / counts.clip(min=1)
            smooth = variances / (global_variance or 1)
        return global_mean + sums / np.where(counts > 0, counts + smooth, 1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _look_up_encodings(codes: Ints, tables: list[Floats]) -> Floats:
    return np.hstack([table[column] for column, table in zip(codes.T, tables, strict=True)])
