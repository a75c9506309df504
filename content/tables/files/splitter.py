"""Split delimited lines into cells, even if their quotes are unbalanced."""

import csv
import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from mlscope.content.tables.files.cells import (
    CELL_SEPARATOR,
    Block,
    ChunkedRows,
    Row,
    get_modal_length,
)
from mlscope.content.tables.files.log import ReadLog

MAX_RECORD_LINES = 500  # A quote that stays open for more lines is a literal character.

csv.field_size_limit(2**24)


class RowSplitter:
    """Tries the fastest method first: numpy on a whole block, then `csv`, then a regex."""

    def __init__(self, delimiter: str, sample: list[str], log: ReadLog) -> None:
        self.delimiter, self.log = delimiter or "\x1f", log
        separator, text = re.escape(self.delimiter), "\n".join(sample)
        single_quoted_cell = re.search(rf"(?m)(^|{separator}) *'[^'\n]+'({separator}|$)", text)
        self.quote = quote = "'" if single_quoted_cell and '"' not in text else '"'
        quoted_cell = rf"{quote}((?>(?:{quote}{quote}|\\{quote}|[^{quote}])*)){quote}"
        self.cell_pattern = re.compile(rf" *{quoted_cell} *(?={separator}|$)|([^{separator}]*)")
        self.width = get_modal_length([self.split_line(line) for line in sample[-20:]])
        self.has_borders = delimiter == "|" and all(
            re.match(r" *\|.*\| *$", line) for line in sample[1:5]
        )

    def make_reader(self, lines: Iterator[str] | list[str]) -> Iterator[Row]:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            skipinitialspace=True,
            strict=True,
        )

    def iter_blocks(self, blocks: Iterator[list[str]]) -> Iterator[Block]:
        remaining_lines: list[str] = []
        for lines in blocks:
            rows, remaining_lines = self.split_block(remaining_lines + lines, MAX_RECORD_LINES)
            yield rows
        yield self.split_block(remaining_lines, 0)[0]

    def split_block(self, lines: list[str], reserved_line_count: int) -> tuple[Block, list[str]]:
        """Return rows, and the lines to retry with the next block, where a record may continue."""
        if self.has_borders:
            lines = [line.strip().removeprefix("|").removesuffix("|") for line in lines]
        elif chunked_rows := self.split_vectorized(lines):
            return chunked_rows, []
        try:
            rows = list(self.make_reader(lines))
            if len(rows) == len(lines):
                return rows, []
        except csv.Error:
            pass
        rows, index = [], 0
        while index < len(lines) - reserved_line_count:
            row, line_count = self.read_record(lines, index)
            rows.append(row)
            index += line_count
        return rows, lines[index:]

    def split_vectorized(self, lines: list[str]) -> ChunkedRows | None:
        """Split lines of `width` cells whose quotes only enclose whole cells, or return None."""
        text = "".join(lines)
        if not text.endswith("\n") or CELL_SEPARATOR in text or not self.delimiter.isascii():
            return None
        data = np.frombuffer(bytearray(text, "utf-8"), np.uint8)
        ends = np.flatnonzero((data == ord(self.delimiter)) | (data == ord("\n")))
        is_quote = data == ord(self.quote)
        quotes = np.flatnonzero(is_quote)
        if len(quotes):
            # Keep the delimiters that follow an even number of quotes.
            quote_counts = np.bincount(np.searchsorted(ends, quotes), minlength=len(ends))
            ends = ends[quote_counts.cumsum() & 1 == 0]
        last_in_row = ends[self.width - 1 :: self.width]
        if len(ends) != len(lines) * self.width or (data[last_in_row] != ord("\n")).any():
            return None
        starts = np.append(0, ends[:-1] + 1)
        starts += data[starts] == ord(" ")
        if len(quotes):
            is_quoted = is_quote[starts] & is_quote[ends - 1]
            if 2 * np.count_nonzero(is_quoted) != len(quotes):
                return None
            starts, ends = starts + is_quoted, ends - is_quoted
        return ChunkedRows(make_column_chunks(data, starts, ends, self.width), len(lines))

    def read_record(self, lines: list[str], index: int) -> tuple[Row, int]:
        """Return the row that starts on a line, and how many lines it takes."""
        line_indices = range(index, min(len(lines), index + MAX_RECORD_LINES))
        try:
            row = next(self.make_reader(map(lines.__getitem__, line_indices)))
            line_count = 1 + sum(cell.count("\n") for cell in row)
            # Two stray quotes can pair up, and merge the complete rows between them.
            are_whole_rows = (
                line.count(self.delimiter) + 1 >= self.width
                for line in lines[index : index + line_count]
            )
            if line_count == 1 or self.width == 1 or not all(are_whole_rows):
                return row, line_count
        except csv.Error:
            pass
        row = self.split_line(lines[index].rstrip("\n"))
        if stray_cells := [cell for cell in row if cell.lstrip().startswith(self.quote)]:
            self.log.record_change(
                "Kept the stray quotes of {n} row{s} as text", example=stray_cells[0]
            )
        return row, 1

    def split_line(self, line: str) -> Row:
        """Split one line, where a quote counts only if it is closed at the end of its cell."""
        row, index, quote = [], 0, self.quote
        while index <= len(line) and (cell := self.cell_pattern.match(line, index)):
            row.append(
                cell[2]
                if cell[1] is None
                else cell[1].replace(quote + quote, quote).replace("\\" + quote, quote)
            )
            index = cell.end() + 1
        return row


def make_column_chunks(
    data: NDArray[np.uint8], starts: NDArray[np.intp], ends: NDArray[np.intp], width: int
) -> list[str]:
    """Gather each column's bytes from cells in row order, without making a string of each cell."""
    data[ends] = ord(CELL_SEPARATOR)
    data[ends[-width:]] = ord("\n")  # No cell holds one, so it can mark the end of a column.
    starts, ends = (indices.reshape(-1, width).T.ravel() for indices in (starts, ends))
    lengths = ends + 1 - starts
    shifts = np.repeat(ends + 1 - lengths.cumsum(), lengths)
    return data[shifts + np.arange(len(shifts))].tobytes().decode().split("\n")[:-1]
