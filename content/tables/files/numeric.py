"""Parse a column as numbers."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from mlscope.content.errors import UserError, find_name
from mlscope.content.tables.files.cells import CELL_SEPARATOR, MISSING_NUMBER_MARKERS, RawColumn
from mlscope.content.tables.files.log import ReadLog, quote_text
from mlscope.content.tables.files.numerals import (
    OPTIONAL_UNIT,
    OTHER_DECIMAL_MARK,
    DecimalMark,
    Numeral,
    parse_bound,
    parse_numeral,
)

MARKS: dict[str, DecimalMark] = {"point": ".", "comma": ",", "dot": ".", ".": ".", ",": ","}
DIGITS_TO_ZERO = str.maketrans("-123456789", "0" * 10)
MAX_INT64_DIGITS = 18
MAX_CATEGORY_NUMBERS = 10  # This many distinct numbers can equally be category labels.

MISSING_CHANGE = "Read {n} cell{s} as missing"
WORD_CHANGE = "Read {n} word{s} among numbers as missing"
INFINITE_CHANGE = "Read {n} infinite value{s} as missing"
UNIT_CHANGE = "Removed the unit or symbol from {n} number{s}"
GROUPING_CHANGE = "Removed the thousands separators from {n} number{s}"
ACCOUNTING_CHANGE = "Read {n} number{s} as negative"
OTHER_MARK_CHANGE = "Read {n} number{s} with the other decimal mark"
BOUND_CHANGE = "Read {n} open-ended value{s} as the bound itself"
TO_PERCENT_CHANGE = "Converted {n} fraction{s} to the percent scale"
TO_FRACTION_CHANGE = "Converted {n} percentage{s} to the 0 to 1 scale"


def infer_decimal_marks(
    columns: list[RawColumn], requested_mark: str | None, log: ReadLog
) -> list[DecimalMark]:
    """Resolve 1,234 and 1.234 in each column from its other cells, or else from other columns."""
    if requested_mark is not None:
        return [MARKS[find_name(requested_mark, MARKS, "decimal mark")]] * len(columns)
    delimiter = log.choices.get("delimiter")
    has_commas = any("," in chunk for column in columns for chunk in column.chunks)
    if delimiter != "semicolon" and not has_commas:
        return ["."] * len(columns)
    samples = [list(islice(iter_marked_cells(column), 100)) for column in columns]
    votes = [Counter(mark for _, mark in sample if mark) for sample in samples]
    table_marks: set[DecimalMark] = {vote.most_common(1)[0][0] for vote in votes if vote}
    if not table_marks and delimiter == "comma":
        table_marks = {"."}
    for column, sample, vote in zip(columns, samples, votes, strict=True):
        if sample and not vote and len(table_marks) != 1:
            raise UserError(
                f"In column {quote_text(column.name)}, {quote_text(sample[0][0])} could hold"
                " decimals or thousands. Name the decimal mark: --decimal point or --decimal comma."
            )
    default_mark: DecimalMark = "," if table_marks == {","} else "."
    return [vote.most_common(1)[0][0] if vote else default_mark for vote in votes]


def iter_marked_cells(column: RawColumn) -> Iterator[tuple[str, DecimalMark | None]]:
    """Yield numbers with a point or a comma, and the decimal mark that each proves, if any."""
    for chunk in column.chunks:
        if "." in chunk or "," in chunk:
            for cell in chunk.split(CELL_SEPARATOR):
                if (numeral := parse_numeral(cell, ".")) and numeral.mark:
                    yield cell, numeral.mark if numeral == parse_numeral(cell, ",") else None


class NumberColumn:
    """A column parsed as numbers, with NaN for each cell that is not one."""

    def __init__(
        self, column: RawColumn, mark: DecimalMark, sample: list[str], log: ReadLog
    ) -> None:
        self.column, self.mark, self.unit = column, mark, find_modal_unit(sample)
        self.change_counts: Counter[str] = Counter()
        self.examples: dict[str, str] = {}
        self.words: set[str] = set()
        self.has_percentages = False
        self.values = np.concatenate(
            [self._parse_chunk(chunk) for chunk in log.iter_with_progress(column.chunks)]
        )
        is_infinite = np.isinf(self.values)
        self.values[is_infinite] = np.nan
        self.change_counts[INFINITE_CHANGE] = int(is_infinite.sum())
        if self.has_percentages:
            self._unify_percent_scale()

    def is_numeric(self) -> bool:
        """Distinguish a typo or an "unknown" from categories such as 0, 1, 2 and 3+."""
        numbers = self.values[~np.isnan(self.values)]
        word_count = self.change_counts[WORD_CHANGE]
        label_count = word_count + self.change_counts[BOUND_CHANGE]
        if (
            label_count > max(1, len(numbers) / 200)
            and len(np.unique(numbers)) <= MAX_CATEGORY_NUMBERS
            and (word_count or np.ptp(numbers) <= MAX_CATEGORY_NUMBERS)
        ):
            return False
        if word_count <= 1:
            return len(numbers) >= 3 * word_count
        is_rare = word_count <= len(numbers) / 10
        return is_rare or (len(self.words) <= 2 and word_count < len(numbers))

    def record_changes(self, log: ReadLog) -> None:
        for change, count in self.change_counts.items():
            log.record_change(change, count, self.examples.get(change, ""), self.column.name)

    def _parse_chunk(self, chunk: str) -> NDArray[np.float64]:
        """Parse plain numbers with numpy, which is fast, and any others cell by cell."""
        has_other_syntax = OTHER_DECIMAL_MARK[self.mark] in chunk or "\n" in chunk
        if OPTIONAL_UNIT.fullmatch(self.unit) and not has_other_syntax:
            with suppress(ValueError):
                return self._parse_plain_chunk(chunk)
        cells = chunk.split(CELL_SEPARATOR)
        values = {cell: self._parse_cell(cell, count) for cell, count in Counter(cells).items()}
        return np.array([values[cell] for cell in cells])

    def _parse_plain_chunk(self, chunk: str) -> NDArray[np.float64]:
        filled_chunk = fill_empty_cells(chunk if chunk.strip() else "")
        try:
            values = parse_floats(filled_chunk)
        except ValueError:
            cells = chunk.split(CELL_SEPARATOR)
            cells = ["nan" if cell in MISSING_NUMBER_MARKERS else cell for cell in cells]
            values = parse_floats(CELL_SEPARATOR.join(cells))
        is_missing, empty_count = np.isnan(values), (len(filled_chunk) - len(chunk)) // len("nan")
        if np.count_nonzero(is_missing) > empty_count:
            cells = chunk.split(CELL_SEPARATOR)
            markers = (cells[index].strip() for index in np.flatnonzero(is_missing).tolist())
            for cell, count in Counter(filter(None, markers)).items():
                self._count_change(MISSING_CHANGE, cell, count)
        return values

    def _parse_cell(self, cell: str, count: int) -> float:
        cell = cell.strip()
        if cell in MISSING_NUMBER_MARKERS:
            self._count_change(MISSING_CHANGE, cell, count if cell else 0)
            return np.nan
        numeral = parse_bound(cell, self.mark) or parse_numeral(cell, self.mark)
        if numeral is None or not self._matches_unit(numeral):
            self._count_change(WORD_CHANGE, cell, count)
            self.words.add(cell)
            return np.nan
        self.has_percentages |= numeral.unit == "%"
        for change, applies in (
            (UNIT_CHANGE, numeral.unit),
            (GROUPING_CHANGE, numeral.is_grouped),
            (ACCOUNTING_CHANGE, numeral.is_accounting),
            (OTHER_MARK_CHANGE, numeral.mark == OTHER_DECIMAL_MARK[self.mark]),
            (BOUND_CHANGE, numeral.is_bound),
        ):
            if applies:
                self._count_change(change, cell, count)
        return numeral.value

    def _matches_unit(self, numeral: Numeral) -> bool:
        """Return whether a number is in the column's unit. Only % or a currency may be omitted."""
        is_optional = OPTIONAL_UNIT.fullmatch(self.unit + numeral.unit)
        return numeral.unit == self.unit or numeral.value == 0 or bool(is_optional)

    def _unify_percent_scale(self) -> None:
        """Put 0.34 and 24% on the scale that most cells use. A 34 beside 24% only lacks its %."""
        cells, magnitudes = self.column.get_cells(), np.abs(self.values)
        has_symbol = np.array(["%" in cell or "％" in cell for cell in cells])
        is_percent, is_bare = has_symbol & (magnitudes > 0), ~has_symbol & (magnitudes > 0)
        if not is_percent.any() or not is_bare.any():
            return
        if np.quantile(magnitudes[is_bare], 0.25) > np.median(magnitudes[is_percent]) / 10 and (
            magnitudes[is_bare].max() > 1 or magnitudes[is_percent].max() <= 1
        ):
            return
        is_fraction = is_bare & (magnitudes <= max(1, magnitudes[is_percent].max() / 50))
        if is_fraction.sum() > is_percent.sum():
            change, is_changed, factor = TO_FRACTION_CHANGE, (magnitudes > 0) & ~is_fraction, 0.01
        else:
            change, is_changed, factor = TO_PERCENT_CHANGE, is_fraction, 100
        self.values[is_changed] = (self.values[is_changed] * factor).round(12)
        self._count_change(change, cells[is_changed.argmax()], int(is_changed.sum()))

    def _count_change(self, change: str, cell: str, count: int) -> None:
        if count:
            self.change_counts[change] += count
            self.examples.setdefault(change, cell)


def fill_empty_cells(chunk: str) -> str:
    """Write "nan" in each empty cell. Adjacent ones share a separator, so it takes two passes."""
    empty, filled = CELL_SEPARATOR * 2, f"{CELL_SEPARATOR}nan{CELL_SEPARATOR}"
    padded = f"{CELL_SEPARATOR}{chunk}{CELL_SEPARATOR}"
    return padded.replace(empty, filled).replace(empty, filled)[1:-1]


def parse_floats(chunk: str) -> NDArray[np.float64]:
    """Parse integers as such, which numpy does several times faster."""
    dtype = np.int64 if are_short_integers(chunk) else np.float64
    lines = [chunk.replace(",", ".")]
    values = np.loadtxt(lines, dtype, comments=None, delimiter=CELL_SEPARATOR, ndmin=1)
    return values.astype(np.float64, copy=False)


def are_short_integers(chunk: str) -> bool:
    if "." in chunk:
        return False
    masked = chunk.translate(DIGITS_TO_ZERO)
    has_only_digits = masked.count("0") + masked.count(CELL_SEPARATOR) == len(masked)
    return has_only_digits and "0" * (MAX_INT64_DIGITS + 1) not in masked


def find_modal_unit(sample: list[str]) -> str:
    units = Counter(numeral.unit for numeral in map(parse_numeral, sample) if numeral)
    if units[""] and any(OPTIONAL_UNIT.fullmatch(unit) for unit in units if unit):
        del units[""]
    return units.most_common(1)[0][0] if units else ""
