"""`mlscope predict`."""

from contextlib import suppress
from typing import Any

import click
import numpy as np

from mlscope.content.errors import UserError
from mlscope.content.spreadsheet import format_csv
from mlscope.content.tables.catalog import load_table
from mlscope.content.tables.options import ReadOptions
from mlscope.content.tables.table import Table
from mlscope.labs.core.routing import resolve_route
from mlscope.labs.core.samples import Predictions
from mlscope.labs.core.serialization import serialize_value
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.labs.core.view import open_run
from mlscope.tui import terminal
from mlscope.tui.cli.address_options import add_address_options, apply_address_options
from mlscope.tui.cli.completion import complete_routes
from mlscope.tui.cli.options import add_format_options

EXAMPLES = """\b
Examples:
  mlscope predict tree:max_depth=3 --data train.csv --target Survived --input test.csv
  mlscope predict evaluation:data=iris,model=forest,holdout=0 --input new.csv --format json
"""


@click.command("predict", epilog=EXAMPLES)
@click.argument("route", metavar="LAB|ADDRESS", shell_complete=complete_routes)
@click.option("--input", "source", required=True, metavar="FILE", help="The rows to predict.")
@add_address_options
@add_format_options()
def predict_rows(route: str, source: str, format: str, **address_options: Any) -> None:
    """Predict each row of a file, with a lab's model. As text, it prints CSV."""
    _, address = resolve_route(route)
    if address is None:
        raise UserError(f"{route} names no lab, so there is no model to predict with.")
    with terminal.show_progress():
        address = apply_address_options(address, address_options)
        lab, step = open_run(address, otherwise="last")
        if not isinstance(lab, SupervisedLab) or not lab.uses_table:
            raise UserError(f"This state of {lab.address.lab} fits no model to a table's target.")
        table = read_input(source, lab)
        with np.errstate(all="ignore"):
            predictions, notices = lab.predict_table(step, table)
    theme = terminal.detect_theme()
    for notice in (*table.changes, *notices):
        click.echo(theme.sanitize_text(notice), err=True)
    if format == "json":
        terminal.print_json(list_records(predictions, lab.data.classes))
    else:
        terminal.write_output(format_rows(table, predictions, lab.data.classes))


def read_input(source: str, lab: SupervisedLab) -> Table:
    """A few rows cannot show whether they have a header, so the training table decides that."""
    if dict(lab.table.reading).get("header") == "none":
        return load_table(source, ReadOptions(header="none"))
    with suppress(UserError):
        table = load_table(source, ReadOptions())
        if dict(table.reading).get("header") != "none":
            return table
    return load_table(source, ReadOptions(header="yes"))


def list_labels(predictions: Predictions, classes: tuple[str, ...]) -> list[Any]:
    if classes:
        return [classes[code] for code in predictions.values.astype(int).tolist()]
    return serialize_value(predictions.values)


def list_records(predictions: Predictions, classes: tuple[str, ...]) -> list[dict[str, Any]]:
    labels = list_labels(predictions, classes)
    if predictions.probabilities is None:
        return [{"prediction": label, "probabilities": None} for label in labels]
    probabilities = np.where(np.isnan(predictions.probabilities), None, predictions.probabilities)  # type: ignore[call-overload]
    return [
        {"prediction": label, "probabilities": dict(zip(classes, row, strict=True))}
        for label, row in zip(labels, probabilities.tolist(), strict=True)
    ]


def format_rows(table: Table, predictions: Predictions, classes: tuple[str, ...]) -> str:
    """Return CSV: the input's id columns, the prediction, and each class's probability."""
    columns = [
        [column.name, *map(column.format_value, column.values.tolist())]
        for column in table.columns
        if column.kind == "id"
    ]
    columns.append(["prediction", *list_labels(predictions, classes)])
    if predictions.probabilities is not None:
        by_class = zip(classes, predictions.probabilities.T.round(6).tolist(), strict=True)
        columns += [[f"P({name})", *values] for name, values in by_class]
    return format_csv(zip(*columns, strict=True))
