"""Find the rows that summarize other rows: totals, subtotals, means and standard deviations.

A summary row equals a statistic of the rows beside it, and so can a real row. Each match therefore
gets a rough probability of being a coincidence, and the row's label sets how small that must be.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlscope.content.tables.files.cells import RawColumn
from mlscope.content.tables.table import Column

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

LABEL_PATTERNS = {
    "sum": r"(?:sub|grand)?tota(?:l[es]?|al|ux|ali?t?)|\w*sum(?:me|ma|a)?|\w*gesamt\w*|^all|overall"
    r"|razem|celkem|toplam|yhteensä|összesen|итого?|всего|σύνολο|\w*[合小总總][计計]|[합소총]계",
    "mean": r"mean|average|avg|mittel\w*|durchschnitt|moyenne|m[eé]dia|promedio|gemiddelde"
    r"|średnia|среднее|平均\w?|평균",
    "sd": r"s\.?d|st(?:andar)?d?\.? ?dev\w*|std|standardabweichung|[eé]cart.type|desv\w*"
    r"|标准差|標準偏差",
    "median": r"median[ae]?|médiane|медиана|中位数|中央値",
    "min": r"min|minimum",
    "max": r"max|maximum",
    "other": r"count|n|var|variance|se|sem|range|mode|[257][05]%",
}
LABEL = re.compile(
    "|".join(rf"\b(?P<{name}>{pattern})(?!\w)" for name, pattern in LABEL_PATTERNS.items()), re.I
)
STATISTICS: dict[str, list[Callable[[Floats], Any]]] = {
    "mean": [np.mean],
    "sd": [np.std, partial(np.std, ddof=1)],
    "median": [np.median],
    "min": [np.min],
    "max": [np.max],
}
MAX_COMPARED_COLUMNS = 8
MAX_BLOCK_ROWS = 12
MAX_UNLABELED_BLOCK_ROWS = 3  # A total, a mean and a standard deviation
MIN_UNLABELED_MEAN_ROWS = 10
MAX_FIRST_GROUP_ROWS = 20_000
MAX_SUBTOTAL_CANDIDATES = 20
MAX_COINCIDENCE = 1e-4
MAX_COINCIDENCE_WITH_LABEL = 0.05  # Min, Max and SD are names too.
MAX_COINCIDENCE_IF_UNLABELED = 1e-2  # For a row that lacks the label that other rows have


def find_summary_rows(columns: Sequence[Column], first_raw_column: RawColumn) -> list[int]:
    """Return the sorted indices of the summary rows."""
    detector = SummaryDetector(columns, first_raw_column)
    rows = np.arange(first_raw_column.row_count)
    if not detector.number_columns:
        return []
    with np.errstate(all="ignore"):
        summary_rows = detector.find_subtotals(rows) or detector.find_subtotals(rows[::-1])
        for direction in (1, -1):
            summary_rows += detector.find_last_block(np.delete(rows, summary_rows)[::direction])
    return sorted(summary_rows)


class SummaryDetector:
    """Each search takes row indices in order, so reversed ones find summaries above their data."""

    def __init__(self, columns: Sequence[Column], first_raw_column: RawColumn) -> None:
        self.first_raw_column, self.first_column = first_raw_column, columns[0]
        self.number_columns = [each.values for each in columns if each.kind == "number"]
        self.label_columns = [columns[0], *(each for each in columns[1:] if each.kind != "number")]

    def find_subtotals(self, rows: Indices) -> list[int]:
        """Return a chain of rows that each hold the sum of the rows since the previous one."""
        subtotals, coincidence, window_size = [], 1.0, MAX_FIRST_GROUP_ROWS
        start = int(self.get_label(rows[0]) == "sum")  # A grand total may come first.
        while match := self._find_next_subtotal(rows[start : start + window_size]):
            group_size, probability = match
            subtotals.append(int(rows[start + group_size]))
            coincidence *= probability
            start, window_size = start + group_size + 1, 100 + 20 * group_size
        return subtotals if coincidence < MAX_COINCIDENCE else []

    def find_last_block(self, rows: Indices) -> list[int]:
        """Return the longest run of last rows that summarize all the rows before them."""
        labels = [self.get_label(row) for row in rows[-MAX_BLOCK_ROWS:]]
        max_size = MAX_UNLABELED_BLOCK_ROWS + sum(map(bool, labels))
        for size in range(min(max_size, len(labels), len(rows) - 2), 0, -1):
            body, match_count = rows[:-size], 0
            for row, label in zip(rows[-size:], labels[-size:], strict=True):
                if self.compute_coincidence(row, body, label) < 1:
                    match_count += 1
                elif not label or not self._has_unique_label(row):
                    break
            else:
                if match_count:
                    return rows[-size:].tolist()
        return []

    def get_label(self, row: int) -> str | None:
        """Return the key of LABEL_PATTERNS that a row's label matches, if any."""
        cells = [each.format_value(each.values[row]) for each in self.label_columns if each.levels]
        if not self.first_column.levels and np.isnan(self.first_column.values[row]):
            cells.insert(0, self._first_cells[row])  # Such as "Total" under a column of years
        matches = (LABEL.search(cell) for cell in cells if len(cell) < 40)
        return next((match.lastgroup for match in matches if match), None)

    def compute_coincidence(
        self, row: int, body: Indices, label: str | None, sums_only: bool = False
    ) -> float:
        """Return the probability that a data row matches `body` as well, or 1 if it may be data."""
        if label and not self._has_unique_label(row):
            # A repeated "Average" is a category, but each group can have its "Total".
            label, sums_only = label if label == "sum" else None, True
        columns = [values for values in self.number_columns if not np.isnan(values[row])]
        columns = columns[:: len(columns) // (MAX_COMPARED_COLUMNS + 1) + 1]
        names = [] if sums_only else [label] if label in STATISTICS else ["mean", "sd"]
        pairs = [(values[row], _drop_missing(values[body])) for values in columns]
        sums = np.array([_match_sum(*pair, is_labeled=label == "sum") for pair in pairs])
        can_be_mean = len(body) >= MIN_UNLABELED_MEAN_ROWS and not self._has_repeated_label(row)
        if not (label or can_be_mean) and sums.prod() >= MAX_COINCIDENCE_IF_UNLABELED:
            return 1
        others = np.array([_match_statistics(*pair, names) for pair in pairs])
        match_count = int((np.minimum(sums, others) < 1).sum())
        if label:
            coincidence = np.minimum(sums, others).prod()
            if label == "mean" and pairs and all(_is_near_mean(*pair) for pair in pairs):
                return min(coincidence, 0.5)  # It may be weighted, truncated or out of date.
            is_total = label == "sum" and sums.prod() < 1 and 2 * match_count >= len(pairs)
            is_unlikely = 2 * match_count > len(pairs) and coincidence < MAX_COINCIDENCE_WITH_LABEL
            is_summary = is_total or is_unlikely
            return coincidence if is_summary or sums.prod() < MAX_COINCIDENCE else 1
        is_unlabeled = any(np.isnan(each.values[row]) for each in self._complete_label_columns)
        threshold = MAX_COINCIDENCE_IF_UNLABELED if is_unlabeled else MAX_COINCIDENCE
        if sums.prod() < threshold and (is_unlabeled or 2 * match_count > len(pairs)):
            return sums.prod()
        if not can_be_mean:
            return 1
        # Data is dense around its mean, so a match there needs far more digits than a sum does.
        is_summary = (others < 1).all() and others.prod() < threshold**2 / 10
        return others.prod() if is_summary else 1

    def _find_next_subtotal(self, rows: Indices) -> tuple[int, float] | None:
        """Return the position in `rows` of the first subtotal, and its coincidence probability."""
        is_candidate = np.zeros(len(rows), dtype=bool)
        for column in self.number_columns[-MAX_COMPARED_COLUMNS:]:
            values = np.nan_to_num(column[rows])
            is_candidate |= np.abs(values.cumsum() - 2 * values) < 0.01 * np.abs(values)
        for position in np.flatnonzero(is_candidate)[:MAX_SUBTOTAL_CANDIDATES].tolist():
            row, body = rows[position], rows[:position]
            probability = self.compute_coincidence(row, body, self.get_label(row), sums_only=True)
            if probability < 1:
                return position, probability
        return None

    def _has_repeated_label(self, row: int) -> bool:
        return any(
            (column.values == column.values[row]).sum() > MAX_UNLABELED_BLOCK_ROWS
            for column in self.label_columns
            if column.levels
        )

    def _has_unique_label(self, row: int) -> bool:
        return all(
            (column.values == column.values[row]).sum() == 1
            for column in self.label_columns
            if column.levels and LABEL.search(column.format_value(column.values[row])[:40])
        )

    @cached_property
    def _first_cells(self) -> list[str]:
        return self.first_raw_column.get_cells()

    @cached_property
    def _complete_label_columns(self) -> list[Column]:
        """The label columns in which a missing value is unusual."""
        return [each for each in self.label_columns if each.missing_count <= len(each.values) / 3]


def _match_sum(value: float, body: Floats, is_labeled: bool) -> float:
    """Return the probability that `value` is this close to the sum by chance, or else 1."""
    if not value or not body.any():
        return 1
    resolution, error = _get_resolution(value), abs(value - body.sum())
    # A spreadsheet adds the unrounded values, so the rounding errors of the terms accumulate.
    if error > max(min(resolution * np.sqrt(len(body)), abs(value) / 100), abs(value) * 1e-9):
        return 1
    magnitude_ratio = max(1, abs(value) / np.abs(body).max())
    # A copy of one value is a sum too, and so is any term of 1, 2, 4, 8 or of zero-mean noise.
    if np.count_nonzero(body) == 1 or (magnitude_ratio <= 2 and not is_labeled):
        return 0.99
    return min(0.5, max(2 * error, resolution) / abs(value) / magnitude_ratio**2)


def _match_statistics(value: float, body: Floats, names: Sequence[str]) -> float:
    """Return the probability that `value` rounds one of the statistics by chance, or else 1."""
    if len(body) < 2:
        return 1
    resolution = _get_resolution(value)
    errors = (abs(value - function(body)) for name in names for function in STATISTICS[name])
    if not any(error <= resolution * 0.501 + abs(value) * 1e-12 for error in errors):
        return 1
    if all(_get_resolution(each) > resolution for each in body[:200].tolist()):
        return 1e-12  # It has more decimals than the data.
    tie_fraction = (np.abs(body - value) <= resolution / 2).mean()
    return min(0.5, max(tie_fraction, resolution / np.ptp(body)))


def _is_near_mean(value: float, body: Floats) -> bool:
    return len(body) > 1 and bool(abs(value - body.mean()) <= body.std() / 10)


def _get_resolution(value: float) -> float:
    """Return the place value of the last decimal: 0.01 for 3.25, and 1 for 300."""
    return 10.0 ** -len(np.format_float_positional(value).partition(".")[2])


def _drop_missing(values: Floats) -> Floats:
    return values[~np.isnan(values)]
