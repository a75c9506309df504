"""Apply a different transformer to each group of columns, or one to the target."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from mlscope.algorithms.arrays import Floats, Labels
from mlscope.algorithms.base import Regressor, Transformer, clone
from mlscope.algorithms.meta import check_named_estimators, name_estimators
from mlscope.algorithms.sparse import CsrMatrix, is_sparse, stack_columns
from mlscope.algorithms.validation import (
    check_features_or_nan,
    check_float_column,
    check_table,
    get_feature_names,
    require,
)


def find_column_indices(selector: Any, n_features: int, names: Labels | None) -> list[int]:
    """Return the indices for a name or an index, a list of them, a mask or a slice."""

    def find_index(key: Any) -> int:
        if not isinstance(key, str):
            is_valid = -n_features <= key < n_features
            require(is_valid, f"Column index {key} is out of range for {n_features} columns.")
            return int(key) % n_features
        if names is None:
            raise ValueError(f"Column {key!r} is selected by name, so X must be a DataFrame.")
        require(key in names, f"X has no column {key!r}, only {names.tolist()}.")
        return names.tolist().index(key)

    if isinstance(selector, slice):
        start, stop = selector.start, selector.stop
        start = find_index(start) if isinstance(start, str) else start
        stop = find_index(stop) + 1 if isinstance(stop, str) else stop  # Inclusive, as in pandas.
        return list(range(n_features)[start : stop : selector.step])
    keys: list[Any] = [selector] if np.isscalar(selector) else list(selector)
    if keys and np.asarray(keys).dtype == bool:
        require(len(keys) == n_features, f"A mask needs {n_features} values, got {len(keys)}.")
        return np.flatnonzero(keys).tolist()
    return [find_index(key) for key in keys]


def _check_frame_or_table(X: Any) -> Any:
    return X if hasattr(X, "iloc") and X.ndim == 2 else check_table(X)


@dataclass(eq=False)
class ColumnTransformer(Transformer):
    """Fit a clone of each (name, transformer, columns), and join their outputs side by side.

    A transformer may be "drop" or "passthrough", as may `remainder`, which takes the other columns.
    `columns` is as for `find_column_indices`, or a function of X. A single name or index passes a
    1-D column, as CountVectorizer needs. The output is sparse if any part is and its density is
    below `sparse_threshold`.
    """

    transformers: Sequence[tuple[str, Any, Any]]
    _: KW_ONLY
    remainder: Any = "drop"
    sparse_threshold: float = 0.3
    verbose_feature_names_out: bool = True

    _input_tags: ClassVar = {"allow_nan": True}

    @property
    def named_transformers_(self) -> dict[str, Any]:
        """The fitted transformers by name."""
        return {name: transformer for name, transformer, _ in self.transformers_}

    def fit(self, X: Any, y: Any = None) -> Self:  # type: ignore[override]
        """Learn `transformers_`: (name, fitted transformer, columns) tuples."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:  # type: ignore[override]
        check_named_estimators(self.transformers, "transformers", size=3)
        table, names = self._check_fit_features(X, _check_frame_or_table), get_feature_names(X)
        self.transformers_ = [
            (name, clone(transformer), columns(X) if callable(columns) else columns)
            for name, transformer, columns in self.transformers
        ]
        self._indices = [
            find_column_indices(c, table.shape[1], names) for *_, c in self.transformers_
        ]
        if remaining := sorted(set(range(table.shape[1])).difference(*self._indices)):
            self.transformers_.append(("remainder", clone(self.remainder), remaining))
            self._indices.append(remaining)
        blocks = [
            columns if transformer == "passthrough" else transformer.fit_transform(columns, y)
            for transformer, columns in self._pair_with_columns(table)
        ]
        cell_count = sum(np.prod(block.shape) for block in blocks)
        stored_count = sum(b.nnz if is_sparse(b) else np.prod(b.shape) for b in blocks)
        self.sparse_output_ = any(map(is_sparse, blocks)) and bool(
            stored_count < self.sparse_threshold * cell_count
        )
        return self._join_blocks(blocks, len(table))

    def transform(self, X: Any) -> Any:
        """Return the joined outputs. A DataFrame's columns are matched by name, in any order."""
        if hasattr(self, "feature_names_in_") and (names := get_feature_names(X)) is not None:
            used = {i for _, indices in self._get_active_transformers() for i in indices}
            missing = [name for name in self.feature_names_in_[sorted(used)] if name not in names]
            require(not missing, f"X lacks the columns {missing}.")
            X = X.reindex(columns=self.feature_names_in_)
        table = self._check_features(X, _check_frame_or_table)
        blocks = [
            columns if transformer == "passthrough" else transformer.transform(columns)
            for transformer, columns in self._pair_with_columns(table)
        ]
        return self._join_blocks(blocks, len(table))

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Labels:
        """Return each output column's name, as `transformer__column` by default."""
        input_names, output_names = super().get_feature_names_out(input_features), []
        for (name, transformer, _), indices in self._get_active_transformers():
            names = input_names[indices]
            if transformer != "passthrough":
                names = transformer.get_feature_names_out(names)
            prefix = f"{name}__" if self.verbose_feature_names_out else ""
            output_names += [prefix + str(column_name) for column_name in names]
        return np.array(output_names, dtype=object)

    def _get_active_transformers(self) -> list[tuple[tuple[str, Any, Any], list[int]]]:
        pairs = zip(self.transformers_, self._indices, strict=True)
        return [(item, indices) for item, indices in pairs if indices and item[1] != "drop"]

    def _pair_with_columns(self, table: Any) -> list[tuple[Any, Any]]:
        """Return each active transformer with its columns of the table."""
        indexer = getattr(table, "iloc", table)
        return [
            (transformer, indexer[:, indices[0] if np.isscalar(selector) else indices])
            for (_, transformer, selector), indices in self._get_active_transformers()
        ]

    def _join_blocks(self, blocks: list[Any], n_samples: int) -> Any:
        if self.sparse_output_:
            matrices = [b if is_sparse(b) else check_features_or_nan(b) for b in blocks]
            return stack_columns([CsrMatrix.from_matrix(matrix) for matrix in matrices])
        return np.hstack([check_table(block) for block in blocks] or [np.empty((n_samples, 0))])


def make_column_transformer(*pairs: tuple[Any, Any], **options: Any) -> ColumnTransformer:
    """Return a ColumnTransformer of (transformer, columns) pairs, named after their classes."""
    names = name_estimators([transformer for transformer, _ in pairs])
    return ColumnTransformer([(n, *pair) for n, pair in zip(names, pairs, strict=True)], **options)


@dataclass(eq=False)
class TransformedTargetRegressor(Regressor):
    """Fit `regressor` to a transformed y, and transform its predictions back."""

    regressor: Any = None
    _: KW_ONLY
    transformer: Any = None

    def fit(self, X: Any, y: Any = None) -> Self:  # type: ignore[override]
        """Learn `transformer_` from y, and then `regressor_`."""
        column = check_float_column(y, len(X))[:, None]
        self.transformer_ = clone(self.transformer).fit(column)
        self.regressor_ = clone(self.regressor).fit(X, self.transformer_.transform(column)[:, 0])
        return self

    @property
    def n_features_in_(self) -> int:  # type: ignore[override]
        return self.regressor_.n_features_in_

    def predict(self, X: Any) -> Floats:
        """Return the predictions in y's own units."""
        self._check_fitted()
        return self.transformer_.inverse_transform(self.regressor_.predict(X)[:, None])[:, 0]
