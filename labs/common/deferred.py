"""Fits that only a secondary panel needs, and that must not delay a run's first picture."""

from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

from mlscope.labs.core.panels import DeferredPanel, Panel

T = TypeVar("T")


class Deferred(Generic[T]):
    """A value that is computed on first use. If `compute` is cancelled, it is called again."""

    def __init__(self, compute: Callable[[], T]) -> None:
        self._compute = compute

    @cached_property
    def value(self) -> T:
        return self._compute()

    def build_panel(self, title: str, build: Callable[[T], Panel]) -> Panel:
        """Return `build(value)`, or a `DeferredPanel` for it while the value is not computed."""
        if "value" in vars(self):
            return build(self.value)
        return DeferredPanel(title, lambda: build(self.value))
