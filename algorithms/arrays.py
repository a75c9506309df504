"""Array type aliases, and column-wise operations."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]
Labels: TypeAlias = NDArray[Any]
Seed: TypeAlias = "int | np.random.Generator | None"


@contextmanager
def use_small_buffers() -> Iterator[None]:
    """Speed up broadcasting over rows of a few thousand values, which numpy would first copy."""
    with np.errstate():  # Restores the buffer size on exit.
        np.setbufsize(256)
        yield


def find_first_true(mask: Bools) -> Ints:
    """Return the index of each column's first true row, or n_rows if it has none.

    `argmax` searches one column at a time, which is slow for many short columns.
    """
    n_rows = len(mask)
    countdown = np.arange(n_rows, 0, -1, dtype=np.min_scalar_type(n_rows))[:, None]
    return np.intp(n_rows) - np.maximum.reduce(mask.view(np.uint8) * countdown)


def find_column_argmax(matrix: Floats) -> Ints:
    """Return `matrix.argmax(axis=0)`, faster for many short columns."""
    if matrix.shape[1] <= 1000:
        return matrix.argmax(axis=0)
    with use_small_buffers():
        return find_first_true(~(matrix < matrix.max(axis=0)))


def convert_rows_to_bytes(matrix: NDArray[Any]) -> list[bytes]:
    """Return each row's bytes, which are hashable."""
    return np.ascontiguousarray(matrix).view(f"V{matrix[0].nbytes}").ravel().tolist()


def center_columns(
    X: Floats, weights: Floats | None = None, out: Floats | None = None
) -> tuple[Floats, Floats]:
    """Return X minus its (weighted) mean, and that mean. A constant column becomes exactly 0."""
    if weights is None:
        weights = np.ones(len(X))
        if out is None and X.shape[1] < 32:  # numpy broadcasts slowly over short rows.
            out = np.empty_like(X, order="F")
    origin = X[weights.argmax()].copy()
    centered = np.subtract(X, origin, out=out)
    shift = weights @ centered / weights.sum()
    centered -= shift
    return centered, origin + shift
