"""A table in memory, wherever it came from."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mlscope.content.errors import find_name
from mlscope.content.tables.expressions import Expression

ColumnKind = Literal["number", "category", "text", "date", "id"]

MAX_ROW_LABEL_LENGTH = 40
EXAMPLE_ROW_COUNT = 100


@dataclass(frozen=True, eq=False)
class Column:
    """One column. A missing value is NaN in `values`, whatever the kind."""

    name: str
    kind: ColumnKind
    values: NDArray[np.float64]
    """The numbers themselves or, where there are `levels`, each cell's index into them."""
    levels: tuple[str, ...] = ()
    """The distinct cells, sorted, of a column that does not hold numbers."""
    exclusion_reason: str | None = None
    """Why a model leaves this column out, as a phrase such as "an id" or "free text"."""
    expression: Expression | None = None
    """The arithmetic that computes a derived column from `inputs`."""
    inputs: tuple["Column", ...] = ()

    @property
    def missing_count(self) -> int:
        return int(np.isnan(self.values).sum())

    def format_value(self, value: float) -> str:
        """Return one of `values` as the user would write it."""
        if np.isnan(value):
            return ""
        return self.levels[int(value)] if self.levels else f"{value:.15g}"

    def list_examples(self, max_count: int) -> list[str]:
        """Return the first categories or other distinct values, then "…" if there are more."""
        texts = list(self.levels)
        if self.kind != "category":
            values = self.values[~np.isnan(self.values)][:EXAMPLE_ROW_COUNT]
            texts = list(dict.fromkeys(map(self.format_value, values)))
        has_more = max(len(texts), len(self.levels)) > max_count
        return texts[:max_count] + (["…"] if has_more else [])


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, and what the user should know about them."""

    name: str
    columns: tuple[Column, ...]
    description: str = ""
    """What a built-in table holds, with its credit or the word "generated"."""
    target: str | None = None
    """The column that a built-in table is meant to predict. A user's file never has one."""
    changes: tuple[str, ...] = ()
    """A sentence for each kind of row skipped, value changed or guess made in reading."""
    reading: tuple[tuple[str, str], ...] = ()
    """How a file was read, as pairs such as ("encoding", "utf-8")."""

    @property
    def row_count(self) -> int:
        return len(self.columns[0].values)

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def row_labels(self) -> Column | None:
        """The first column of short names that are mostly distinct, such as one of countries."""
        for column in self.columns:
            is_distinct = column.kind != "date" and len(column.levels) > 0.75 * self.row_count
            if is_distinct and np.mean(list(map(len, column.levels[:200]))) <= MAX_ROW_LABEL_LENGTH:
                return column
        return None

    def get_column(self, name: str) -> Column:
        """Return a column by name, in any letter case."""
        names = self.column_names
        return self.columns[names.index(find_name(name, names, "column"))]
