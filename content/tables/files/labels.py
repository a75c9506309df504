"""Parse a column as labels: categories, ids, dates or free text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlscope.content.tables.files.cells import (
    CELL_SEPARATOR,
    MISSING_MARKERS,
    RawColumn,
    normalize_text,
)
from mlscope.content.tables.files.log import ReadLog
from mlscope.content.tables.files.numeric import MISSING_CHANGE

NORMALIZED_CHANGE = "Normalized the spaces or accents of {n} cell{s}"
CASE_CHANGE = "Unified the letter case of {n} label{s}"
BATCH_SIZE = 10_000
MIN_ID_ROWS = 20  # Fewer rows can all differ by chance.
MAX_INITIALS = 6  # More single letters than this are an alphabet, not answers such as Y and N.


def parse_labels(column: RawColumn, log: ReadLog) -> tuple[NDArray[np.float64], list[str]]:
    """Return each cell's index among the sorted labels (NaN if missing), and those labels."""
    codes_by_label: defaultdict[str, int] = defaultdict(count().__next__)
    chunks = (chunk.split(CELL_SEPARATOR) for chunk in log.iter_with_progress(column.chunks))
    codes = np.concatenate(
        [np.fromiter(map(codes_by_label.__getitem__, cells), np.intp) for cells in chunks]
    )
    counts = np.bincount(codes).tolist()
    corrected_codes = np.arange(len(counts))
    for code, label, change, example in iter_corrections(list(codes_by_label), counts, column, log):
        corrected_codes[code] = codes_by_label[label]
        log.record_change(change, counts[code], example, column.name)

    missing_code = codes_by_label[""]
    is_used = np.bincount(corrected_codes, minlength=len(codes_by_label)) > 0
    is_used[missing_code] = False
    spellings = list(codes_by_label)
    labels = np.concatenate([np.array(batch, "T") for batch in iter_batches(spellings)])
    order = labels.argsort(kind="stable")  # Unlike `sorted`, this releases the GIL.
    order = order[is_used[order]]
    indices = np.full(len(codes_by_label), np.nan)
    indices[order] = np.arange(len(order))
    levels = [spellings[code] for batch in iter_batches(order) for code in batch.tolist()]
    return indices[corrected_codes][codes], levels


def iter_batches(items: Any) -> Iterator[Any]:
    return (items[start : start + BATCH_SIZE] for start in range(0, len(items), BATCH_SIZE))


def normalize_cells(cells: list[str]) -> list[str]:
    """Apply `normalize_text` to each cell, unless one test of them all shows that none changes."""
    text = " ".join(filter(None, cells))
    return cells if normalize_text(text) == text else list(map(normalize_text, cells))


def is_mostly_distinct(label_count: int, row_count: int) -> bool:
    return label_count > max(MIN_ID_ROWS, 0.75 * row_count)


def iter_corrections(
    spellings: list[str], counts: list[int], column: RawColumn, log: ReadLog
) -> Iterator[tuple[int, str, str, str]]:
    """Yield (index in `spellings`, corrected label, change, example) for each correction."""
    missing_markers = MISSING_MARKERS - find_literal_markers(spellings, column.name, log)
    labels = [label for batch in iter_batches(spellings) for label in normalize_cells(batch)]
    label_counts: Counter[str] = Counter()
    if not column.is_nominal and not is_mostly_distinct(len(labels), column.row_count):
        for label, label_count in zip(labels, counts, strict=True):
            if label not in missing_markers:
                label_counts[label] += label_count
    replacements = find_case_variants(label_counts)
    if not replacements and labels == spellings and missing_markers.isdisjoint(labels):
        return
    for code, (cell, label) in enumerate(zip(spellings, labels, strict=True)):
        if label and label in missing_markers:
            yield code, "", MISSING_CHANGE, label
        elif label in replacements:
            yield code, replacements[label], CASE_CHANGE, label
        elif label != cell:
            yield code, label, NORMALIZED_CHANGE, cell


def find_case_variants(label_counts: Counter[str]) -> dict[str, str]:
    """Map labels to their most frequent letter case, unless the column's case carries meaning."""
    groups = defaultdict(list)
    for label, _ in label_counts.most_common():
        groups[label.lower()].append(label)
    variant_groups = [group for group in groups.values() if len(group) > 1]
    are_initials = 2 <= len(groups) <= MAX_INITIALS
    for group in variant_groups:
        if any(map(is_case_sensitive_code, group)) or (len(group[0]) == 1 and not are_initials):
            return {}
    return {label: group[0] for group in variant_groups for label in group[1:]}


def is_case_sensitive_code(label: str) -> bool:
    """Recognize a genotype (Aa, AaBb, A/a), a unit (mW) or a key (x7Qb), as opposed to a word."""
    is_genotype = re.fullmatch(r"(?:([a-z])[/|]?\1 ?)+", label.lower())
    has_word_case = label in (label.lower(), label.upper(), label.title(), label.capitalize())
    is_short_or_numbered = len(label) < 4 or (label.isalnum() and not label.isalpha())
    return bool(is_genotype) or (not has_word_case and is_short_or_numbered)


def find_literal_markers(spellings: list[str], column_name: str, log: ReadLog) -> set[str]:
    """Return the missing-value markers that are labels here: Namibia's NA, or - beside +."""
    labels = set(map(normalize_text, spellings[:1000]))
    other_labels = labels - MISSING_MARKERS
    if "NA" in labels and other_labels and all(re.fullmatch("[A-Z]{2}", x) for x in other_labels):
        log.record_note(f"In {column_name}, NA is a two-letter code, not a missing value.")
        return {"NA"}
    return {"-", "--"} if "+" in labels else set()
