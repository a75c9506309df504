"""Runs an estimator's `steps` for a lab."""

from collections.abc import Iterator
from typing import Any

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.content.errors import UserError


def iter_fit_steps(model: Any, X: Floats | Ints, y: Labels) -> Iterator[Any]:
    """Yield `model.steps(X, y)`. A ValueError, such as a divergence, becomes a UserError."""
    try:
        yield from model.steps(X, y)
    except ValueError as error:
        raise UserError(str(error)) from error
