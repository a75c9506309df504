"""Convert callers' input to checked arrays. Invalid input raises ValueError."""

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Bools, Floats, Ints, Labels, Seed
from mlscope.algorithms.sparse import CsrMatrix, is_sparse

MAX_DENSIFIED_CELLS = 100_000_000  # 800 MB of float64.


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before `fit`."""


class DataConversionWarning(UserWarning):
    """Input was reshaped in a way that changes the shape of the output."""


def require(condition: object, message: str) -> None:
    """Raise ValueError(message) unless condition is true."""
    if not condition:
        raise ValueError(message)


def check_choice(name: str, value: Any, choices: Any) -> None:
    """Raise ValueError unless the parameter `name` has a value in choices."""
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {list(choices)}, got {value!r}.")


def check_at_least(minimum: float, **parameters: float) -> None:
    """Raise ValueError unless each parameter is finite and >= minimum."""
    for name, value in parameters.items():
        if not minimum <= value < np.inf:
            raise ValueError(f"{name} must be finite and >= {minimum}, got {value}.")


def make_rng(random_state: "Seed | np.random.RandomState") -> np.random.Generator:
    """Return a generator. None draws a seed from numpy's global state, so np.random.seed holds."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        source: Any = np.random if random_state is None else random_state
        return np.random.default_rng(source.randint(2**31 - 1, size=4))
    return np.random.default_rng(random_state)


def get_feature_names(X: Any) -> Labels | None:
    """Return a DataFrame's column names if all are strings, and otherwise None."""
    names = list(getattr(X, "columns", ()))
    has_names = names and all(isinstance(name, str) for name in names)
    return np.array(names, dtype=object) if has_names else None


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise ValueError(
            f"X must have shape (n_samples, n_features), got {shape}. Reshape your data with "
            "X.reshape(-1, 1) for one feature, or X.reshape(1, -1) for one sample."
        )
    if 0 in shape:
        axis = "feature" if shape[0] else "sample"
        raise ValueError(f"X has 0 {axis}(s) (shape={shape}) while a minimum of 1 is required.")


def _check_real(values: Labels, name: str) -> None:
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} has dtype {values.dtype}.")


def _check_finite(values: Floats, name: str, allow_nan: bool = False) -> None:
    flat = values.ravel(order="K")
    if math.isfinite(np.vdot(flat, flat)):  # The fastest test, unless a square overflows.
        return
    if np.isinf(values).any() if allow_nan else not np.isfinite(values).all():
        raise ValueError(f"{name} contains NaN or infinity. Impute or drop those values first.")


def _convert_to_floats(values: Any, name: str) -> Floats:
    if hasattr(values, "iloc"):  # pandas.NA has no float value.
        dtypes = values.dtypes if values.ndim == 2 else [values.dtype]
        if any(not isinstance(dtype, np.dtype) for dtype in dtypes):
            values = values.astype(object).where(values.notna(), np.nan)
    array = np.asarray(values)
    _check_real(array, name)
    try:
        return array.astype(np.float64, copy=False)
    except ValueError as error:
        raise ValueError(f"{name} must be numeric: {error}. Encode categories first.") from None


def _densify(X: Any) -> Any:
    if not is_sparse(X):
        return X
    require(
        np.prod(X.shape, dtype=float) <= MAX_DENSIFIED_CELLS,
        f"This estimator needs dense input, and sparse X with shape {X.shape} exceeds "
        f"{MAX_DENSIFIED_CELLS:,} cells. Reduce the number of features.",
    )
    return X.toarray()


def check_features(X: Any, *, allow_nan: bool = False) -> Floats:
    """Return X as dense, finite floats with shape (n_samples, n_features)."""
    features = _convert_to_floats(_densify(X), "X")
    _check_shape(features.shape)
    _check_finite(features, "X", allow_nan)
    return features


def check_features_or_nan(X: Any) -> Floats:
    """Check X as `check_features` does, but allow NaN."""
    return check_features(X, allow_nan=True)


def check_sparse_features(X: Any) -> Floats | CsrMatrix:
    """Check X as `check_features` does, but keep a sparse matrix sparse."""
    if not is_sparse(X):
        return check_features(X)
    _check_shape(X.shape)
    matrix = CsrMatrix.from_matrix(X)
    _check_finite(matrix.data, "X")
    return matrix


def check_counts(X: Any) -> Floats | CsrMatrix:
    """Return X, sparse or dense as given, checked to be non-negative."""
    counts = check_sparse_features(X)
    minimum = (counts.data if isinstance(counts, CsrMatrix) else counts).min(initial=0)
    require(minimum >= 0, f"Negative values in data: X must hold counts, got {minimum}.")
    return counts


def check_table(X: Any) -> Labels:
    """Return X with shape (n_samples, n_features) and any dtype. pandas.NA becomes NaN."""
    if hasattr(X, "iloc") and X.isna().to_numpy().any():
        X = X.astype(object).where(X.notna(), np.nan)
    table = np.asarray(_densify(X))
    if table.dtype.kind in "US" and not isinstance(X, np.ndarray):
        table = np.asarray(X, dtype=object)  # Keeps the numbers in a mixed list numeric.
    _check_real(table, "X")
    _check_shape(table.shape)
    return table


def find_missing(values: Labels) -> Bools:
    """Return a mask of the values that are NaN or None."""
    is_nan = values != values
    return is_nan | np.equal(values, np.array(None)) if values.dtype.kind == "O" else is_nan


def make_indexable(data: Any) -> Any:
    """Return data in a form for `take_rows`. A DataFrame or a sparse matrix stays one."""
    if hasattr(data, "tocsr"):
        return data.tocsr()
    if data is None or hasattr(data, "shape"):
        return data
    # In an array of numpy's own strings, each would take the size of the longest.
    objects = np.asarray(data, dtype=object)
    return objects if any(isinstance(value, str) for value in objects.flat) else np.asarray(data)


def take_rows(data: Any, row_indices: Ints) -> Any:
    """Select rows by position from an array, a sparse matrix, a DataFrame or None."""
    if data is None:
        return None
    return data.iloc[row_indices] if hasattr(data, "iloc") else data[row_indices]


def count_samples(*arrays: Any) -> int:
    """Return the number of rows, which must be the same in every array that is not None."""
    counts = [make_indexable(array).shape[0] for array in arrays if array is not None]
    require(len(set(counts)) == 1, f"The arrays must have equal numbers of rows, got {counts}.")
    return int(counts[0])


def check_column(values: Any, n_samples: int, name: str = "y") -> Labels:
    """Return values with shape (n_samples,) and any dtype."""
    require(values is not None, f"This requires {name} to be passed, but the target y is None.")
    column = np.asarray(values)
    if column.shape == (n_samples, 1):
        column = column[:, 0]
    if column.shape != (n_samples,):
        raise ValueError(f"{name} must have shape ({n_samples},), got {column.shape}.")
    if column.dtype.kind == "f":
        _check_finite(column, name)
    return column


def check_float_column(values: Any, n_samples: int, name: str = "y") -> Floats:
    """Return finite floats with shape (n_samples,)."""
    floats = None if values is None else _convert_to_floats(values, name)
    return check_column(floats, n_samples, name)


def check_float_targets(values: Any, n_samples: int, name: str = "y") -> Floats:
    """Return finite floats with shape (n_samples,) or (n_samples, n_targets), as given."""
    array = np.asarray(values)
    if array.ndim != 2:
        return check_float_column(values, n_samples, name)
    return np.column_stack([check_float_column(column, n_samples, name) for column in array.T])


def warn_of_column_vector(y: Any) -> None:
    """Warn if y has shape (n_samples, 1), because `predict(X) - y` would then broadcast."""
    if getattr(y, "shape", ())[1:] == (1,):
        message = "A column-vector y was passed when a 1d array was expected. Use y.ravel()."
        warnings.warn(message, DataConversionWarning, stacklevel=3)


def encode_classes(y: Any, n_samples: int) -> tuple[Labels, Ints]:
    """Return the sorted class labels, and each sample's index into them."""
    labels = check_column(y, n_samples)
    if labels.dtype.kind in "bi" and n_samples and 0 <= labels.min() <= labels.max() < n_samples:
        is_present = np.bincount(labels) > 0  # Counting is faster than sorting.
        return is_present.nonzero()[0].astype(labels.dtype), (is_present.cumsum() - 1).take(labels)
    try:
        classes, codes = np.unique(labels, return_inverse=True)
    except TypeError:
        raise ValueError("y mixes types or has missing values. Drop those samples first.") from None
    if classes.dtype.kind in "fO" and any(isinstance(c, float) and c % 1 for c in classes.tolist()):
        raise ValueError("Unknown label type: y is continuous. Use a regressor.")
    return classes, codes


def check_sample_weight(sample_weight: ArrayLike | None, n_samples: int) -> Floats:
    """Return non-negative weights with shape (n_samples,), all 1 by default."""
    if sample_weight is None:
        return np.ones(n_samples)
    weights = check_float_column(sample_weight, n_samples, "sample_weight")
    require(weights.min() >= 0, f"sample_weight must be >= 0, got {weights.min()}.")
    require(weights.any(), "sample_weight must contain at least one non-zero weight.")
    return weights


def apply_class_weight(class_weight: Any, classes: Labels, codes: Ints, weights: Floats) -> Floats:
    """Multiply each sample's weight by its class's. class_weight: None, "balanced" or a dict."""
    if class_weight is None:
        return weights
    if isinstance(class_weight, str):
        check_choice("class_weight", class_weight, ["balanced"])
        totals = np.bincount(codes, weights, len(classes))
        factors = totals.mean() / np.where(totals > 0, totals, 1)
    else:
        labels = classes.tolist()
        unknown = [label for label in class_weight if label not in labels]
        # A cross-validation fold may lack a class, so extra keys are valid if every class has one.
        is_valid = not unknown or all(label in class_weight for label in labels)
        require(is_valid, f"class_weight has the keys {unknown}, but the classes are {labels}.")
        factors = np.array([class_weight.get(label, 1) for label in labels], dtype=np.float64)
        check_at_least(0, class_weight=factors.min())
    return check_sample_weight(weights * factors[codes], len(codes))
