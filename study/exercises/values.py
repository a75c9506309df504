"""Convert, compare and format the arguments and results of an exercise's function."""

import math
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from numbers import Complex, Integral
from typing import Any

import numpy as np

RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-5, 1e-6
MAX_DISPLAYED_ITEMS, MAX_DISPLAYED_LENGTH = 40, 1000


def convert_to_builtin(value: Any) -> Any:
    """Return `value` as numbers, strings, None, lists, tuples and dicts. An array is a list."""
    if isinstance(value, np.ndarray) and value.dtype in (np.float64, np.int64, np.bool):
        return value.tolist()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        integer = int(value)  # Through Decimal, one that is too large for a float is infinite.
        return integer if integer.bit_length() < 64 else float(Decimal(integer))
    if isinstance(value, Complex | Decimal) and value.imag == 0:
        return float(value.real)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Mapping):
        return {convert_to_builtin(key): convert_to_builtin(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        items = [convert_to_builtin(item) for item in value]
        if isinstance(value, Set):
            return sorted(items)
        return tuple(items) if isinstance(value, tuple) else items
    return f"<{type(value).__name__}>"


def get_shape(value: Any) -> tuple[int, ...] | None:
    """Return the shape of a number or of a rectangular sequence of numbers, or else None."""
    if isinstance(value, int | float):
        return ()
    if not isinstance(value, list | tuple):
        return None
    item_shapes = {get_shape(item) for item in value} or {()}
    item_shape = item_shapes.pop()
    return None if item_shapes or item_shape is None else (len(value), *item_shape)


def list_leaves(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in list_leaves(item)]
    return [value]


def is_finite(value: Any) -> bool:
    return all(math.isfinite(leaf) for leaf in list_leaves(value) if isinstance(leaf, float))


def describe_type(value: Any) -> str:
    shape = get_shape(value)
    if shape == ():
        return "a single number"
    if value == []:
        return "an empty list"
    if isinstance(value, tuple):
        return f"a tuple of length {len(value)}"
    if isinstance(value, list):
        return f"an array of shape {shape}" if shape else f"a list of length {len(value)}"
    return "None" if value is None else "a string" if isinstance(value, str) else "a dict"


def describe_shape_error(actual: Any, expected: Any, name: str = "result") -> str | None:
    """Say how the structure of `actual` differs from that of `expected`, if it does."""
    actual_shape, expected_shape = get_shape(actual), get_shape(expected)
    if expected_shape is not None and actual_shape == expected_shape:
        return None
    if isinstance(actual, str) and isinstance(expected, str):
        return None
    is_array = isinstance(expected, list) and None not in (actual_shape, expected_shape)
    are_sequences = isinstance(actual, list | tuple) and isinstance(expected, list | tuple)
    if are_sequences and not is_array and len(actual) == len(expected):
        errors = (
            describe_shape_error(item, expected[index], f"{name}[{index}]")
            for index, item in enumerate(actual)
        )
        return next(filter(None, errors), None)
    message = f"The {name} is {describe_type(actual)}, but should be {describe_type(expected)}."
    if actual is None:
        return f"{message} Is a return statement missing?"
    if actual_shape and expected_shape is not None:
        if expected_shape == ():
            return f"{message} Is a sum, a mean or an index missing?"
        if actual_shape == expected_shape[::-1]:
            return f"{message} Is it transposed?"
        if tuple(length for length in actual_shape if length != 1) == expected_shape:
            return f"{message} Remove the axis of length 1."
    return message


def is_close(actual: Any, expected: Any) -> bool:
    """Compare two numbers or strings. NaN equals NaN, so that a mistake can be matched."""
    if actual == expected or (actual != actual and expected != expected):
        return True
    try:
        return math.isclose(
            actual, expected, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE
        )
    except TypeError:
        return False


def describe_value_error(actual: Any, expected: Any, name: str = "result") -> str | None:
    """Name the first element that differs. `actual` and `expected` have the same structure."""
    if isinstance(expected, list | tuple):
        errors = (
            describe_value_error(item, expected[index], f"{name}[{index}]")
            for index, item in enumerate(actual)
        )
        return next(filter(None, errors), None)
    if is_close(actual, expected):
        return None
    return f"The {name} is {format_value(actual)}, but should be {format_value(expected)}."


def describe_non_finite(actual: Any) -> str | None:
    if any(leaf != leaf for leaf in list_leaves(actual)):
        return "The result has NaN (not a number), as from 0/0, 0 * log(0) or inf - inf."
    if not is_finite(actual):
        return "The result has an infinity, as from a division by 0, log(0) or an overflow."
    return None


def format_value(value: Any) -> str:
    """Return Python-like text for a value, with 6 significant digits and a bounded length."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return repr(float(f"{value:.6g}") + 0.0)
    if isinstance(value, list | tuple):
        items = [format_value(item) for item in value[:MAX_DISPLAYED_ITEMS]]
        if len(value) > MAX_DISPLAYED_ITEMS:
            items.append("...")
        text = ", ".join(items)
        text = (
            f"[{text}]" if isinstance(value, list) else f"({text}{',' if len(value) == 1 else ''})"
        )
    else:
        text = value.__name__ if callable(value) else repr(value)
    return text if len(text) <= MAX_DISPLAYED_LENGTH else f"{text[:MAX_DISPLAYED_LENGTH]} ..."
