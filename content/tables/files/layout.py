"""Extract the table from rows that may also hold titles, comments, rules and footers."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from mlscope.content.errors import UserError
from mlscope.content.tables.files.cells import (
    CELL_SEPARATOR,
    Block,
    ChunkedRows,
    RawColumn,
    Row,
    append_rows,
    count_filled,
    get_modal_length,
    join_cells,
    make_chunked_rows,
)
from mlscope.content.tables.files.header import Header, find_header, get_column_cells
from mlscope.content.tables.files.limits import check_empty_rows, check_shape
from mlscope.content.tables.files.log import ReadLog, quote_text
from mlscope.content.tables.files.numerals import is_number

HEAD_ROW_COUNT = 200
FOOTER_ROW_COUNT = 10
BATCH_CELLS = 20_000
EMPTY_ROW: Row = []  # Shared, so that a million empty rows take little memory.
# Lines with no data: horizontal rules, Markdown's fences, and the size that psql or pandas prints.
RULE = re.compile(
    r"(?=.*(?:[-=]{3}|:-|-:))[-=+:| ]+|```\w*|\(\d+ rows?\)|\[\d+ rows x \d+ columns\]"
)
# A last row with just this label is a summary even if its numbers are out of date.
TOTAL_LABEL = re.compile(
    r"((grand )?total[es]?|sum|summe|gesamt|totaal|mean|average|итого|合计|合計):?", re.I
)
FOOTNOTE = re.compile(r"[*©]|[^:]*: |(\D\S* ){3}\D")
# A row of the right length that starts in any other way is data, unless it is empty or the header.
NON_DATA_START = re.compile(r"\0 *(?:#|//|[-=+:]{2}|```)")
BLANK_CELL = re.compile(r"\0\s*\0")


def read_rows(
    blocks: Iterator[Block],
    header_option: str | None,
    log: ReadLog,
    *,
    min_row_count: int = 0,
    keeps_empty_cells: bool = True,
) -> list[RawColumn]:
    """Return the columns of the table in `blocks`.

    `min_row_count` is a lower bound on the non-empty rows, so that too many are refused at once.
    `keeps_empty_cells` is False if an empty cell shifts the later ones, as with spaces.
    """
    blocks = drop_trailing_empty_blocks(blocks)
    head, remaining_rows = split_head(blocks)
    trimmed_rows = [
        row and ([] if is_rule(row) else [cell.strip() for cell in row]) for row in head
    ]
    if not any(map(any, trimmed_rows)):
        raise UserError("It has no cells with anything in them. Save the table again.")
    check_shape(0, max(map(count_filled, filter(None, trimmed_rows))))
    header = find_header(trimmed_rows, header_option)
    record_header(header, trimmed_rows, log)
    start = header.data_index
    titles = align_titles(header.names, list(filter(any, trimmed_rows[start:])))
    check_shape(min_row_count - sum(map(bool, head[:start])), count_filled(titles))
    body = BodyReader(titles, header, keeps_empty_cells, log)
    for block in chain([head[start:] + remaining_rows], blocks):
        body.add_block(block)
    return body.finish()


def drop_trailing_empty_blocks(blocks: Iterator[Block]) -> Iterator[Block]:
    """Hold back blocks of empty rows, such as ",," to a sheet's end, until data follows them."""
    empty_count = 0
    for block in blocks:
        texts = block.chunks if isinstance(block, ChunkedRows) else chain.from_iterable(block)
        if any(text.strip(CELL_SEPARATOR + " \t") for text in filter(None, texts)):
            if empty_count:
                yield [EMPTY_ROW] * empty_count
            yield block
            empty_count = 0
        else:
            empty_count += len(block)
            check_empty_rows(empty_count)


def split_head(blocks: Iterator[Block]) -> tuple[list[Row], list[Row]]:
    """Return the rows up to the HEAD_ROW_COUNT-th non-empty one, and the rest of its block."""
    head, filled_count = [], 0
    for block in blocks:
        rows = iter(block)
        for row in rows:
            is_filled = bool(row) and any(map(str.strip, row))
            head.append(row if is_filled else EMPTY_ROW)
            filled_count += is_filled
            if filled_count == HEAD_ROW_COUNT:
                return head, list(rows)
    return head, []


def record_header(header: Header, rows: list[Row], log: ReadLog) -> None:
    indices = header.row_indices
    if len(indices) > 1:
        log.record_choice("header", f"rows {indices.start + 1} to {indices.stop}")
        log.record_change("Joined {n} header rows into names", len(indices), header.names[1])
    else:
        log.record_choice("header", f"row {indices.stop}" if indices else "none")
    for index, row in enumerate(rows[: header.data_index]):
        if any(row) and index not in indices:
            log.record_change("Skipped {n} row{s} above the data", example=join_cells(row))


def is_rule(row: Row) -> bool:
    return bool(RULE.fullmatch(join_cells(row, " ")))


def find_content_end(rows: list[Row], end: int) -> int:
    """Return `end`, moved back over empty rows and rules."""
    while end and (not any(map(str.strip, rows[end - 1])) or is_rule(rows[end - 1])):
        end -= 1
    return end


def align_titles(names: Row, data_rows: list[Row]) -> Row:
    """Return a title, or "", for each column."""
    width = get_modal_length(data_rows) if data_rows else len(names)
    if not names:
        return [""] * width
    names = [names[0].removeprefix("# "), *names[1:]]
    # R's write.table gives its row names no title.
    lacks_one_title = len(names) == width - 1 and get_column_cells(data_rows, width - 1)
    if lacks_one_title and len({row[0] for row in data_rows}) == len(data_rows):
        return ["", *names]
    return names + [""] * (width - len(names))


class BodyReader:
    """Collects the rows below the header, buffering the last few in case they are a footer."""

    def __init__(self, titles: Row, header: Header, keeps_empty_cells: bool, log: ReadLog) -> None:
        self.columns = [RawColumn(title, has_header=bool(header.names)) for title in titles]
        self.names, self.keeps_empty_cells, self.log = header.names, keeps_empty_cells, log
        self.pending: Block = []
        self.row_number = header.data_index

    def add_block(self, block: Block) -> None:
        is_long = len(block) > 4 * FOOTER_ROW_COUNT
        if isinstance(block, ChunkedRows) and is_long and self.is_all_data(block):
            self.store_block(self.pending)
            self.pending = block
            return
        self.pending = rows = [*self.pending, *block]
        if len(rows) > max(4 * FOOTER_ROW_COUNT, BATCH_CELLS // len(self.columns)):
            count = max(find_content_end(rows, len(rows)) - FOOTER_ROW_COUNT, 0)
            self.store_block(rows[:count])
            self.pending = rows[count:]

    def finish(self) -> list[RawColumn]:
        rows = list(self.pending)
        end = find_content_end(rows, len(rows))
        for _ in range(FOOTER_ROW_COUNT):
            if end < 2 or not self.is_footer(row := rows[end - 1], rows[: end - 1]):
                break
            self.log.record_change("Skipped {n} row{s} below the data", example=join_cells(row))
            end = find_content_end(rows, end - 1)
        self.store_block(rows[:end])
        return self.columns

    def is_footer(self, row: Row, earlier_rows: list[Row]) -> bool:
        cells = [cell.strip() for cell in row if cell.strip()]
        if len(self.columns) == 1:
            return False
        if TOTAL_LABEL.fullmatch(cells[0]) and all(map(is_number, cells[1:])):
            return not any(cells[0] in other for other in earlier_rows)
        if is_number(cells[0]):
            return False
        has_wrong_length = len(row) != len(self.columns)
        if len(cells) > 1:
            text = cells[0] if self.keeps_empty_cells else join_cells(row, " ")
            return has_wrong_length and bool(FOOTNOTE.match(text))
        follows_gap = any(not join_cells(other) for other in earlier_rows[-2:])
        return has_wrong_length or follows_gap or (len(row) > 2 and bool(FOOTNOTE.match(cells[0])))

    def store_block(self, block: Block) -> None:
        """Add rows to the columns. ChunkedRows have already passed `is_all_data`."""
        append_rows(
            self.columns, block if isinstance(block, ChunkedRows) else self.clean_rows(block)
        )
        self.row_number += len(block)

    def clean_rows(self, rows: list[Row]) -> Block:
        """Return the data rows, each with one cell for each column."""
        if set(map(len, rows)) == {len(self.columns)}:
            chunked_rows = make_chunked_rows(rows, len(self.columns))
            if self.is_all_data(chunked_rows):
                return chunked_rows
        self.log.record_change("Skipped {n} empty row{s}", rows.count(EMPTY_ROW))
        return [
            self.resize_row(row, row_number)
            for row_number, row in enumerate(rows, self.row_number + 1)
            if row and not self.should_skip(row)
        ]

    def is_all_data(self, rows: ChunkedRows) -> bool:
        """Return whether every row is certainly data, so that none needs `should_skip`."""
        if len(rows.chunks) != len(self.columns):
            return False
        if NON_DATA_START.search(CELL_SEPARATOR + rows.chunks[0]):
            return False
        if self.names and all(map(str.__contains__, rows.chunks, self.names)):
            return False
        if not BLANK_CELL.search(f"{CELL_SEPARATOR}{rows.chunks[0]}{CELL_SEPARATOR}"):
            return True
        empty_indices: Sequence[int] = range(len(rows))
        for chunk in rows.chunks:
            cells = chunk.split(CELL_SEPARATOR)
            if not (empty_indices := [i for i in empty_indices if not cells[i].strip()]):
                return True
        return False

    def should_skip(self, row: Row) -> bool:
        first_cell = row[0].strip()
        has_comment_shape = len(row) != len(self.columns) or first_cell[1:2] == " "
        if not any(map(str.strip, row)):
            self.log.record_change("Skipped {n} empty row{s}")
        elif first_cell.startswith(("#", "//")) and has_comment_shape:
            self.log.record_change("Skipped {n} comment{s}", example=join_cells(row))
        elif self.is_header(row):
            self.log.record_change("Skipped {n} repeat{s} of the header")
        else:
            return bool(first_cell) and is_rule(row)
        return True

    def is_header(self, row: Row) -> bool:
        is_equal = self.names[:1] == [row[0].strip()] and list(map(str.strip, row)) == self.names
        return is_equal and not all(map(is_number, self.names))

    def resize_row(self, row: Row, row_number: int) -> Row:
        width = len(self.columns)
        if len(row) == width:
            return row
        if join_cells(row[width:]) or (len(row) < width and not self.keeps_empty_cells):
            advice = (
                "Quote" if self.keeps_empty_cells else "Write NA for a missing value, and quote"
            )
            raise UserError(
                f"Row {row_number:,} has {len(row):,} cells, not {width:,}:"
                f" {quote_text(join_cells(row))}."
                f" {advice} any cell that holds the delimiter, or set --delimiter or --header."
            )
        if any(column.title or not column.has_header for column in self.columns[len(row) :]):
            self.log.record_change(
                "Padded {n} short row{s} with missing values", 1, join_cells(row)
            )
        return row[:width] + [""] * (width - len(row))
