"""`mlscope data`."""

from shlex import quote
from typing import Any

import click
import numpy as np

from mlscope.content.tables.catalog import BUILT_IN, load_table
from mlscope.content.tables.options import ReadOptions
from mlscope.content.tables.table import Column, Table
from mlscope.labs.core.formatting import format_compact, format_count
from mlscope.labs.core.panels import TablePanel, TextPanel
from mlscope.tui import terminal
from mlscope.tui.cli.address_options import add_read_options
from mlscope.tui.cli.options import add_format_options
from mlscope.tui.cli.panel_printing import print_panels
from mlscope.tui.cli.printing import draw_paragraph
from mlscope.tui.rendering.lines import clip_line, wrap_line
from mlscope.tui.rendering.output import format_text

MAX_EXAMPLE_COUNT = 6
MIN_VALUES_WIDTH = 16


@click.command("data")
@click.argument("source", metavar="[FILE|NAME|-]", required=False, type=click.Path(readable=False))
@add_read_options
@add_format_options()
def describe_data(source: str | None, format: str, **read_options: str | None) -> None:
    """Show how a table is read, or list the built-in ones."""
    if source is None:
        return terminal.print_json(serialize_catalog()) if format == "json" else print_catalog()
    table = load_table(source, ReadOptions(**read_options))
    if format == "json":
        return terminal.print_json(serialize_table(table))
    return print_table(table, source)


def serialize_catalog() -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "about": entry.description,
            "target": entry.target,
            "generated": entry.generated,
            "noise": entry.noise,
            "rows": entry.row_count,
        }
        for name, entry in BUILT_IN.items()
    ]


def print_catalog() -> None:
    theme, name_width = terminal.detect_theme(), max(map(len, BUILT_IN)) + 1
    lines = [[theme.make_segment(f"{'name':{name_width}}{'rows':>6}", "muted", bold=True)]]
    for name, entry in BUILT_IN.items():
        line = [
            theme.make_segment(name.ljust(name_width), bold=True),
            theme.make_segment(f"{entry.row_count:6,}  {entry.description}"),
        ]
        lines += wrap_line(line, terminal.get_text_width(), name_width + 8)
    hint = "`mlscope data NAME` shows one's columns, and `mlscope data FILE` those of your own."
    terminal.print_lines([*lines, [], *draw_paragraph(hint, theme, role="muted")], theme)


def serialize_table(table: Table) -> dict[str, Any]:
    return {
        "name": table.name,
        "rows": table.row_count,
        "columns": [
            {
                "name": column.name,
                "kind": column.kind,
                "missing": column.missing_count,
                "left_out": column.exclusion_reason,
            }
            for column in table.columns
        ],
        "reading": dict(table.reading),
        "changes": table.changes,
        "about": table.description or None,
        "target": table.target,
    }


def print_table(table: Table, source: str) -> None:
    overview = TextPanel("Read as", [f"{key}: {value}" for key, value in table.reading])
    if table.description:
        purpose = [f"It is meant for predicting {table.target}."] if table.target else []
        overview = TextPanel("About", [table.description, *purpose])
    exclusions = [
        f"{column.name}: {column.exclusion_reason}"
        for column in table.columns
        if column.exclusion_reason
    ]
    panels: list[TablePanel | TextPanel] = [
        overview,
        build_column_panel(table),
        TextPanel("Left out of the features", exclusions or ["Nothing."]),
        TextPanel("Changed in reading", table.changes or ["Nothing."]),
    ]
    program = "mlscope show" if source == "-" else "mlscope"
    command = f"{program} tree --data {quote(source)}{'' if table.target else ' --target COLUMN'}"
    shape = f"{format_count(table.row_count, 'row')}, {format_count(len(table.columns), 'column')}"
    print_panels(f"{table.name}: {shape}", panels, {"To open it": [command]})


def build_column_panel(table: Table) -> TablePanel:
    """Return one row for each column, with its values truncated to fit on one line."""
    theme = terminal.detect_theme()
    name_width = max(theme.make_segment(name).cell_length for name in ("name", *table.column_names))
    used_width = name_width + len(f"    category  {table.row_count:7,}  ")
    values_width = max(MIN_VALUES_WIDTH, terminal.get_text_width() - used_width)
    rows: list[tuple[str, str, int, str]] = []
    for column in table.columns:
        values = clip_line([theme.make_segment(summarize_values(column))], values_width, theme)
        rows.append((column.name, column.kind, column.missing_count, format_text([values]).strip()))
    return TablePanel("Columns", ("name", "kind", "missing", "values"), rows)


def summarize_values(column: Column) -> str:
    """Return a numeric column's range, or another column's first few labels."""
    values = column.values[~np.isnan(column.values)]
    if not len(values):
        return ""
    if not column.levels:
        bounds = (format_compact(bound, 6) for bound in (values.min(), values.max()))
        return " to ".join(dict.fromkeys(bounds))
    return f"{len(column.levels):,} distinct: {', '.join(column.list_examples(MAX_EXAMPLE_COUNT))}"
