"""Chooses a table, and then its target and features."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from mlscope.content.errors import UserError
from mlscope.content.tables.catalog import BUILT_IN
from mlscope.content.tables.files.sources import SUFFIXES
from mlscope.content.tables.table import Column, Table
from mlscope.labs.core.address import READING_KEYS, Address
from mlscope.labs.core.formatting import format_count
from mlscope.labs.core.registry import load_lab_class
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.labs.core.table_lab import TableLab
from mlscope.labs.core.view import clear_run_cache
from mlscope.tui.explorer.user_table import get_table_name, has_user_table
from mlscope.tui.screens.base import BaseScreen
from mlscope.tui.screens.file_browser import FileBrowserScreen
from mlscope.tui.screens.picker import Item, Picker, make_filter

FLAG_PATTERN = re.compile(rf"\s+--({'|'.join(READING_KEYS)})[ =]")
PREVIEW_VALUE_COUNT = 6


class DataDialog:
    def __init__(self, screen: BaseScreen[None]) -> None:
        self.screen, self.state = screen, screen.state

    def ask_table(self) -> None:
        lab_id = self.state.lab.address.lab
        if not issubclass(load_lab_class(lab_id), TableLab):
            raise UserError(f"The {lab_id} lab makes its own data. Its settings change that.")
        built_in_items = [
            Item(name, entry.description, partial(self._open_source, name))
            for name, entry in BUILT_IN.items()
        ]
        browse_item = Item("Your own file", "browse from this directory", self._browse_files)
        find_named_items = make_filter([*self._list_current_tables(), browse_item, *built_in_items])

        def find_items(text: str) -> list[Item]:
            raw_path = FLAG_PATTERN.split(text)[0].strip().strip("'\"")
            items = find_named_items(text) + (self._complete_path(raw_path) if text else [])
            if text and (FLAG_PATTERN.search(text) or not items):
                return [Item(f"Open {text}", action=partial(self._open_source, text))]
            return items

        description = "Type a name or a path. Flags such as --sheet 2 may follow a path."
        self.screen.open_picker(Picker("Data", find_items, [description]))

    def _list_current_tables(self) -> list[Item]:
        state, items = self.state, []
        if state.user_table and not has_user_table(state.lab.address):
            detail = f"{get_table_name(state.user_table)}, as you had it"
            items.append(
                Item("Your last file", detail, partial(state.open_table, state.user_table))
            )
        if state.view and isinstance(lab := state.view.lab, TableLab) and lab.uses_table:
            address = Address(lab.address.lab, lab.address.table).set("data", lab.source_name)
            if isinstance(lab, SupervisedLab):
                subject, ask = "target and features", partial(self.ask_target, address, lab.table)
            else:
                subject = "features"
                ask = partial(self._ask_features, address, lab.table, lab.target)
            items.append(Item("This table", f"choose the {subject} of {lab.table.name}", ask))
        return items

    def _browse_files(self) -> None:
        def open_file(path: Path | None) -> None:
            if path:
                self._open_table({"data": f"./{path}" if str(path) in BUILT_IN else str(path)})

        self.screen.app.push_screen(FileBrowserScreen(self.screen.render_theme), open_file)

    def _complete_path(self, raw_path: str) -> list[Item]:
        directory, prefix = os.path.split(raw_path)
        entries = []
        with (
            suppress(OSError, ValueError),
            os.scandir(os.path.expanduser(directory or ".")) as scan,  # noqa: PTH111
        ):
            entries = [(entry.is_dir(), entry.name) for entry in scan]
        entries.sort(key=lambda entry: (entry[1] != prefix, entry))
        items = []
        for is_directory, name in [*entries, (True, "..")]:
            path = os.path.join(directory, name)  # noqa: PTH118 (Path would drop a typed "./")
            is_hidden = name.startswith(".") and name != ".." and not prefix.startswith(".")
            if is_hidden or not name.casefold().startswith(prefix.casefold()):
                continue
            if is_directory:
                items.append(Item(f"{name}/", "directory", completion=f"{path}/"))
            elif prefix or Path(name).suffix.lower() in SUFFIXES:
                items.append(Item(name, "file", partial(self._open_source, path), path))
        return items

    def _open_source(self, text: str) -> None:
        source, *flags = (part.strip().strip("'\"") for part in FLAG_PATTERN.split(text))
        if source == "-":
            raise UserError(
                "The explorer reads keys from standard input. Save the table to a file."
            )
        self._open_table(dict(zip(flags[::2], flags[1::2], strict=True)) | {"data": source})

    def _open_table(self, table: dict[str, str]) -> None:
        clear_run_cache()  # The file may have been edited since it was read.
        self.state.open_table(table)

    def ask_target(self, address: Address, table: Table) -> None:
        def choose(target: Column) -> None:
            source = Address(address.lab, address.table).set("target", target.name)
            self._ask_features(source, table, target, partial(self.ask_target, address, table))

        items = [Item(c.name, _preview_column(c), partial(choose, c)) for c in _sort_columns(table)]
        row_count = format_count(table.row_count, "row")
        size = f"{table.name}: {row_count}, {format_count(len(table.columns), 'column')}"
        read_options = [f"{key} {value}" for key, value in table.reading]
        description = ["; ".join([size, *read_options]), *table.changes]
        title = "Which column should be predicted?"
        self.screen.open_picker(Picker(title, make_filter(items), description))

    def _ask_features(
        self,
        source: Address,
        table: Table,
        target: Column | None,
        on_cancel: Callable[[], None] | None = None,
    ) -> None:
        columns = [c for c in _sort_columns(table) if target is None or c.name != target.name]
        usable_names = [column.name for column in columns if not column.exclusion_reason]
        chosen_names = set(usable_names) & set(source.features) or set(usable_names)
        previews = {column.name: _preview_column(column) for column in columns}

        def start() -> None:
            if usable_names and not chosen_names:
                raise UserError("Tick at least one feature.")
            address = source.without("features")
            names = [name for name in usable_names if name in chosen_names]
            self.state.open_table(
                (address if names == usable_names else address.with_features(names)).values
            )

        def toggle(names: list[str]) -> None:
            chosen_names.symmetric_difference_update(set(names) & set(usable_names))

        def find_items(text: str) -> list[Item]:
            count = format_count(len(chosen_names), "feature")
            items = [Item(f"Start, with {count}", action=start)]
            toggle_all = partial(toggle, list(chosen_names) or usable_names)
            items.append(Item("Tick or untick all", action=toggle_all, is_toggle=True))
            for name, preview in previews.items():
                box = "[x]" if name in chosen_names else "[ ]" if name in usable_names else " - "
                items.append(
                    Item(f"{box} {name}", preview, partial(toggle, [name]), is_toggle=True)
                )
            return make_filter(items)(text)

        goal = f"Predicting {target.name}. " if target and on_cancel else ""
        description = f"{goal}Space or Enter ticks or unticks a column."
        self.screen.open_picker(
            Picker("From which features?", find_items, [description], on_cancel)
        )


def _sort_columns(table: Table) -> list[Column]:
    return sorted(table.columns, key=lambda column: bool(column.exclusion_reason))


def _preview_column(column: Column) -> str:
    missing = f", {column.missing_count:,} missing" if column.missing_count else ""
    kind = f"left out, {column.exclusion_reason}" if column.exclusion_reason else column.kind
    values = column.list_examples(PREVIEW_VALUE_COUNT)
    return f"{kind}{missing}: {', '.join(values)}"
