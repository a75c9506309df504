"""The inferred kind of each column, and the count of every changed cell."""

import csv
import io

import pytest

from mlscope.content.tables.files.numerals import parse_numeral


@pytest.fixture
def read_column(read_content):
    """Read cells as the second column of a CSV file, and return the table."""

    def read_column(raw_cells, name="x"):
        output = io.StringIO()
        csv.writer(output).writerows([("n", name), *((0.5, cell) for cell in raw_cells)])
        return read_content(output.getvalue())

    return read_column


@pytest.mark.parametrize(
    ("raw_cells", "values", "change"),
    [
        (["1e3", "+2", ".5", "3.", " 4 "], [1000, 2, 0.5, 3, 4], None),
        (["-7", "12", "0"], [-7, 12, 0], None),
        (["1", "1e-3", "9" * 19], [1, 0.001, 1e19], None),
        (["−3", "４", "1e300"], [-3, 4, 1e300], None),
        (["1", "NA", "?", "n/a", "-", "", "2"], [1, *[None] * 5, 2], "Read 4 cells as missing"),
        (["", "", "", "1", "", "", "2", ""], [*[None] * 3, 1, None, None, 2, None], None),
        (["1", "", "nan", "", "2"], [1, None, None, None, 2], "Read 1 cell as missing"),
        (["1", "#DIV/0!", "None", "nan"], [1, None, None, None], "Read 3 cells as missing"),
        (["1", "inf", "-Infinity", "1e999"], [1, None, None, None], "3 infinite values"),
        (["1,234", "12,345,678.5", "9"], [1234, 12345678.5, 9], "separators from 2 numbers"),
        (["1 234", "1'234", "1,23,456"], [1234, 1234, 123456], "separators from 3 numbers"),
        (["1,5", "1.234,5", "2.000"], [1.5, 1234.5, 2000], "separators from 2 numbers"),
        (["1.5", "2.5", "3,5"], [1.5, 2.5, 3.5], "1 number with the other decimal mark"),
        (["$5", "-$2.50", "$-1", "0", "7"], [5, -2.5, -1, 0, 7], "symbol from 3 numbers"),
        (["5 €", "1,5 €"], [5, 1.5], "symbol from 2 numbers"),
        (["15%", "2.5 %"], [15, 2.5], "symbol from 2 numbers"),
        (["3 kg", "4kg", "5 kg", "6 lb"], [3, 4, 5, None], "1 word among numbers as missing"),
        (["$1", "$2", "$3", "€4"], [1, 2, 3, None], "1 word among numbers as missing"),
        (["(12)", "3-", "4"], [-12, -3, 4], "2 numbers as negative"),
        (["1", "2", "3", "about 4"], [1, 2, 3, None], "as missing in x: 'about 4'"),
        (["1", "2", "3", "1_000"], [1, 2, 3, None], "as missing in x: '1_000'"),
        ([*range(20), *["unknown"] * 5], [*range(20), *[None] * 5], "5 words among numbers"),
    ],
)
def test_numbers(read_column, get_cells, raw_cells, values, change):
    table = read_column(raw_cells)
    assert get_cells(table)["x"] == values
    assert change in " ".join(table.changes) if change else not table.changes


@pytest.mark.parametrize(
    "cell", ["", "-", "1-2", "1.2.3", "1,23,4", "--1", "(1", "2nd", "e5", "5k"]
)
def test_not_numbers(cell):
    assert parse_numeral(cell) is None


@pytest.mark.parametrize(
    ("raw_cells", "labels"),
    [
        (["TRUE", "FALSE", "true", "NA"], ["TRUE", "FALSE", "TRUE", None]),
        (["AA", "Aa", "aa", "Aa"], None),
        (["NA", "GB", "FR", "NA"], None),
        (["red", "NA", "?", "None", "Na"], ["red", None, None, "None", "Na"]),
        (["+", "-", "+"], None),
        (["02134", "10001", "02134"], None),
        (["0", "1", "2", "3+", "0", "1", "3+"], None),
        (["1st", "2nd", "1st"], None),
        ([" a", "a ", "b\u00a0c", "b c\0"], ["a", "a", "b c", "b c"]),
        (["[bold]", "\x1b[31m", "[bold]"], None),
    ],
)
def test_categories(read_column, get_cells, raw_cells, labels):
    table = read_column(raw_cells)
    assert table.get_column("x").kind == "category"
    assert get_cells(table)["x"] == (labels or raw_cells)
    assert bool(table.changes) == bool(labels or {"GB", "02134"} & set(raw_cells))
    assert list(table.get_column("x").levels) == sorted(set(labels or raw_cells) - {None})


ROW_NUMBERS = range(1, 31)


@pytest.mark.parametrize(
    ("name", "raw_cells", "kind", "exclusion_reason"),
    [
        ("PassengerId", ROW_NUMBERS, "id", "an id"),
        ("PASSENGERID", ROW_NUMBERS, "id", "an id"),
        ("Unnamed: 0", [4, 9, 2], "id", "an id"),
        ("user", [7, 7, 3, 3], "id", "an id"),
        ("item_id", ["a", "a", "b"], "id", "an id"),
        ("card", [4 * 10**17 + n for n in ROW_NUMBERS], "id", "an id"),
        ("ticket", [f"T{n}" for n in ROW_NUMBERS], "id", "an id"),
        ("x", ROW_NUMBERS, "number", None),
        ("paid", [5, 80, 12], "number", None),
        ("acid", [0.5, 0.25], "number", None),
        ("uv_index", [3, 9, 3, 1], "number", None),
        ("education-num", [13, 9, 7], "number", None),
        ("zip", [90210, 10001, 90210], "category", None),
        ("fruit", ["fig", "plum", "pear", "lime", "kiwi"], "id", "an id"),
        ("x", ["2024-03-15", "2024-03-16T10:30:00Z"], "date", "a date"),
        ("x", ["31/01/2024", "1/2/24 9:05 PM", "31.01.2024"], "date", "a date"),
        ("x", ["3 May", "4 May", "5 May"], "date", "a date"),
        ("x", ["Jan 5, 2024", "15-Mar-24"], "date", "a date"),
        ("created_at", [45366, 45293], "date", "a date"),
        ("start_date", [45366, 45293], "date", "a date"),
        ("x", ["May", "June", "May"], "category", None),
        ("x", ["10-19", "20-29", "10-19"], "category", None),
        ("x", ["win a prize now", "see you at home", "call me back soon"], "text", "free text"),
        ("x", ["not at all likely", "very likely to buy it"] * 9, "category", None),
        ("x", [f"c{n % 150}" for n in range(600)], "category", "too many categories (150)"),
        ("x", [f"c{n % 50}" for n in range(200)], "category", None),
        ("x", [4, 4, ""], "number", "constant"),
        ("x", ["", "NA", ""], "category", "all blank"),
    ],
)
def test_kinds(read_column, name, raw_cells, kind, exclusion_reason):
    column = read_column(raw_cells, name).get_column(name)
    assert (column.kind, column.exclusion_reason) == (kind, exclusion_reason)
    is_numeric = kind == "number" or (
        kind == "id" and str(raw_cells[0]).isdigit() and name != "card"
    )
    assert bool(column.levels) == (not is_numeric and exclusion_reason != "all blank")


def test_serial_numbers_with_no_header_are_ids_but_prices_are_not(read_content):
    serials = [1_000_003 + 7919 * (n % 38) for n in range(40)]
    assert read_content("".join(f"{n},1,2\n" for n in serials)).columns[0].kind == "id"
    assert read_content("".join(f"{n * 100},1,2\n" for n in serials)).columns[0].kind == "number"


def test_a_time_series_with_no_header_keeps_its_x(read_content):
    assert read_content("".join(f"{n},{n / 3}\n" for n in ROW_NUMBERS)).columns[0].kind == "number"


def test_a_late_cell_resolves_the_decimal_mark(read_content):
    table = read_content("a;b\n" + "1;1.500\n" * 5000 + "2,5;2.000\n")
    assert table.get_column("b").values[[0, -1]].tolist() == [1500, 2000]
