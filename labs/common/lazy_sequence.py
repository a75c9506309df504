"""A sequence of rounds that are computed when a step first needs them."""

from collections.abc import Iterator, Sequence
from threading import Lock
from typing import TypeVar, overload

from mlscope.labs.core.progress import report_progress

T = TypeVar("T")


class LazySequence(Sequence[T]):
    """The first `length` items of an iterator. Reading one computes and keeps those up to it.

    `items` must not report progress: a cancellation raised inside a generator would close it.
    """

    def __init__(self, items: Iterator[T], length: int, activity: str) -> None:
        self._items, self._length, self._activity = items, length, activity
        self._computed: list[T] = []
        self._error: Exception | None = None
        self._lock = Lock()  # The explorer reads a run from two threads.

    def __len__(self) -> int:
        return self._length

    @property
    def is_complete(self) -> bool:
        return len(self._computed) == self._length

    @overload
    def __getitem__(self, index: int) -> T: ...

    @overload
    def __getitem__(self, index: slice) -> list[T]: ...

    def __getitem__(self, index: int | slice) -> T | list[T]:
        indices = range(self._length)[index]
        if isinstance(indices, int):
            self.compute_through(indices)
            return self._computed[indices]
        self.compute_through(max(indices, default=-1))
        return [self._computed[each] for each in indices]

    def compute_through(self, index: int) -> None:
        """Compute the items up to and including `index`."""
        while len(self._computed) <= index:
            report_progress(self._activity, len(self._computed) / (index + 1))
            with self._lock:
                if len(self._computed) <= index:
                    self._compute_next()

    def _compute_next(self) -> None:
        if self._error:  # A generator that has raised is closed, and cannot raise again.
            raise self._error
        try:
            self._computed.append(next(self._items))
        except Exception as error:
            self._error = error
            raise
