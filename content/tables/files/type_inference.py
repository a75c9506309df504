"""Infer each column's kind: numbers, categories, free text, dates or ids."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mlscope.content.errors import join_names
from mlscope.content.tables.columns import EXCLUSION_REASONS, make_column
from mlscope.content.tables.files.cells import DATE, RawColumn
from mlscope.content.tables.files.labels import MIN_ID_ROWS, is_mostly_distinct, parse_labels
from mlscope.content.tables.files.log import ReadLog, quote_text
from mlscope.content.tables.files.numerals import DecimalMark, is_number, parse_bound
from mlscope.content.tables.files.numeric import WORD_CHANGE, NumberColumn, infer_decimal_marks
from mlscope.content.tables.options import ReadOptions
from mlscope.content.tables.table import Column, ColumnKind

# These match a name as `normalize_name` returns it.
ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid|isbn)|id .*|unnamed 0|row ?names?"
    r"|(user|item|movie|book|customer|product|patient|student|passenger|place|order|row)id"
)
ENTITY_NAME = re.compile(r"user|item|movie|customer|product")
COUNTER_NAME = re.compile(r"(.* )?(no|nr|num|number|index|idx|row|obs|key|code|#)|.*id")
CODE_NAME = re.compile(r"(.* )?(zip|(zip|post|postal) ?code)")
DATE_NAME = re.compile(r"(.* )?(date|timestamp|datum|fecha)|date .*|when|dob|\w+ed (at|on)")
MIN_COUNTER_ROWS = 25  # A shorter run is more often a textbook's x, or the hours of a day.
MIN_YEAR, MAX_YEAR = 1500, 2100


def parse_columns(
    raw_columns: list[RawColumn], options: ReadOptions, log: ReadLog
) -> tuple[Column, ...]:
    samples = {each.name: each.sample_cells() for each in raw_columns}
    numeric_columns = [
        each
        for each in raw_columns
        if not each.is_nominal and is_mostly_numeric(samples[each.name])
    ]
    marks = infer_decimal_marks(numeric_columns, options.decimal, log)
    marks_by_name = {each.name: mark for each, mark in zip(numeric_columns, marks, strict=True)}
    if "," in marks:
        log.record_choice("decimal", "comma")
    columns = []
    for index, raw_column in enumerate(raw_columns):
        log.start_stage(0.5 + 0.5 * index / len(raw_columns), 0.5 / len(raw_columns))
        can_be_index = index == 0 and len(raw_columns) > (1 if raw_column.has_header else 2)
        sample, mark = samples[raw_column.name], marks_by_name.get(raw_column.name)
        columns.append(parse_column(raw_column, sample, mark, can_be_index, log))
    return mark_row_counters(columns, log)


def parse_column(
    column: RawColumn, sample: list[str], mark: DecimalMark | None, can_be_index: bool, log: ReadLog
) -> Column:
    name = normalize_name(column.title)
    kind: ColumnKind | None = "id" if ID_NAME.fullmatch(name) else None
    if mark and is_code(name, sample):
        log.record_note(f"{column.name} holds codes, not quantities.")
    elif mark:
        numbers = NumberColumn(column, mark, sample, log)
        word_count = numbers.change_counts[WORD_CHANGE]
        if numbers.is_numeric():
            is_unnamed_index = can_be_index and not column.title
            kind = infer_number_kind(numbers.values, name, is_unnamed_index, column.has_header)
            # An id stays numeric, so that it can be named as a feature, unless that loses any id.
            is_exact = not word_count and not (np.abs(numbers.values) >= 1e15).any()
            if kind == "number" or (kind == "id" and is_exact):
                numbers.record_changes(log)
                return make_column(column.name, kind, numbers.values)
        elif word_count:
            example = quote_text(numbers.examples[WORD_CHANGE])
            log.record_note(
                f"{column.name} is not numeric: {word_count:,} cells are like {example}."
            )
    values, levels = parse_labels(column, log)
    if not kind:
        kind = "category" if column.is_nominal else infer_label_kind(values, levels)
    return make_column(column.name, kind, values, levels)


def mark_row_counters(columns: list[Column], log: ReadLog) -> tuple[Column, ...]:
    """Make an id of each column that numbers the rows, unless it is the table's only feature."""
    counters = [each for each in columns if each.kind == "number" and is_row_counter(each)]
    other_count = sum(
        each not in counters and (each.kind == "text" or not each.exclusion_reason)
        for each in columns
    )
    if not counters or other_count < 2:  # A target and one feature
        return tuple(columns)
    names = join_names([each.name for each in counters], max_count=3)
    log.record_note(f"Took {names} for an id, since it numbers the rows. --features can name it.")
    return tuple(
        replace(each, kind="id", exclusion_reason=EXCLUSION_REASONS["id"])
        if each in counters
        else each
        for each in columns
    )


def is_row_counter(column: Column) -> bool:
    """Recognize row numbers, also shuffled or with rows removed, but not a run of years."""
    values = column.values[~np.isnan(column.values)]
    if len(values) < 2 or not are_integers(values):
        return False
    is_sequential = is_mostly_sequential(values)
    if is_sequential and COUNTER_NAME.fullmatch(normalize_name(column.name)):
        return True
    if len(values) < MIN_COUNTER_ROWS or MIN_YEAR <= values.min() <= values.max() <= MAX_YEAR:
        return False
    gaps = np.diff(np.sort(values))
    if is_sequential or is_mostly_sequential(values[::-1]):
        return bool((gaps == 0).mean() <= 0.1)  # An hour of the day also counts up, but repeats.
    # Measurements this dense would have a dozen ties, as in the birthday problem.
    return bool(gaps.min() == 1 and len(values) ** 2 >= MIN_COUNTER_ROWS * np.ptp(values))


def are_integers(values: NDArray[np.float64]) -> bool:
    # The first few values settle most columns of decimals.
    is_whole = all((part == np.floor(part)).all() for part in (values[:100], values))
    return is_whole and bool(np.abs(values).max() <= 1e40)


def is_mostly_sequential(values: NDArray[np.float64]) -> bool:
    return bool((np.diff(values) == 1).sum() >= 0.9 * (len(values) - 1) > 0)


def normalize_name(title: str) -> str:
    """Return "passenger id" for PassengerId, passenger_id or Passenger-ID."""
    spaced_title = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)
    return " ".join(re.findall(r"[^\W_]+|#", spaced_title.lower()))


def is_mostly_numeric(sample: list[str]) -> bool:
    """Return whether to try parsing a column as numbers. "3 May" is not 3 of a unit."""
    numbers = [cell for cell in sample if is_number(cell)]
    has_others = 0 < len(numbers) < len(sample)
    bound_count = sum(parse_bound(cell) is not None for cell in sample) if has_others else 0
    return len(numbers) + bound_count > len(sample) / 2 and not DATE.fullmatch(numbers[0])


def is_code(name: str, sample: list[str]) -> bool:
    """Return whether digits would lose their meaning as a number: 02134, or a card number."""
    if not all(cell.isdigit() for cell in sample):
        return False
    padded_count = sum(cell[0] == "0" and len(cell) > 1 for cell in sample)
    lengths = {len(cell) for cell in sample}
    return (
        bool(CODE_NAME.fullmatch(name))
        or (len(lengths) == 1 and (padded_count > 0 or 15 < max(lengths) < 40))
        or padded_count > len(sample) / 10
    )


def infer_number_kind(
    values: NDArray[np.float64], name: str, is_unnamed_index: bool, has_header: bool
) -> ColumnKind:
    """Distinguish quantities from integers that identify a row, a user or a day."""
    values = values[~np.isnan(values)]
    if not len(values) or not are_integers(values):
        return "number"
    if ID_NAME.fullmatch(name) or ENTITY_NAME.fullmatch(name):
        return "id"
    if DATE_NAME.fullmatch(name) and values.min() > 20_000:
        return "date"
    if not is_unnamed_index:
        return "number"
    distinct_fraction = len(np.unique(values)) / len(values)
    if has_header:  # pandas and R leave their index without a name.
        return "id" if distinct_fraction > 0.9 or is_mostly_sequential(values) else "number"
    # Amounts of five digits or more are often round, and serial numbers are not.
    is_serial = (
        distinct_fraction > 0.8 and np.median(values) >= 10_000 and (values % 10 == 0).mean() < 0.3
    )
    return "id" if len(values) >= MIN_ID_ROWS and is_serial else "number"


def infer_label_kind(values: NDArray[np.float64], levels: list[str]) -> ColumnKind:
    if not levels:
        return "category"
    sample = levels[:: len(levels) // 200 + 1]
    if sum(bool(DATE.fullmatch(level)) for level in sample) >= 0.8 * len(sample):
        return "date"
    counts = np.bincount(values[~np.isnan(values)].astype(np.intp))
    word_count = np.mean([level.count(" ") + 1 for level in sample])
    row_count = counts.sum()
    is_distinct = len(levels) == row_count >= 5 or is_mostly_distinct(len(levels), row_count)
    has_singletons = len(levels) >= 3 and (counts == 1).mean() >= 0.3
    is_long_text = word_count >= 4 and (has_singletons or len(levels) > 50)
    if is_long_text or (word_count >= 2 and is_distinct):
        return "text"
    return "id" if is_distinct else "category"
