"""Browses directories for a table's file."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import DirectoryTree

from mlscope.content.tables.files.sources import SUFFIXES
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.widgets.bars import HintBar


class TableFileTree(DirectoryTree):
    ICON_NODE, ICON_NODE_EXPANDED, ICON_FILE = "▸ ", "▾ ", "  "
    BINDINGS: ClassVar[list[BindingType]] = [Binding("j", "cursor_down"), Binding("k", "cursor_up")]

    def filter_paths(self, paths: Iterable[Path]) -> Iterable[Path]:
        visible_paths = (path for path in paths if not path.name.startswith("."))
        return [p for p in visible_paths if p.suffix.lower() in SUFFIXES or os.path.isdir(p)]  # noqa: PTH112

    def process_label(self, label: str | Text) -> Text:
        return Text(" ".join(str(label).splitlines()))  # A file's name is not markup.


class FileBrowserScreen(Screen[Path]):
    AUTO_FOCUS = "TableFileTree"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("backspace,left", "open_parent"),
        Binding("escape,q,b", "dismiss"),
    ]

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.render_theme = theme

    def compose(self) -> ComposeResult:
        self._tree, hint_bar = TableFileTree(Path.cwd(), classes="box"), HintBar()
        self._show_directory_name()
        hints = [
            ("↑↓", "move"),
            ("Enter", "open"),
            ("Backspace", "parent directory"),
            ("Esc", "close"),
        ]
        hint_bar.show_hints(hints, self.render_theme)
        yield from (self._tree, hint_bar)

    def _show_directory_name(self) -> None:
        title = self.render_theme.sanitize_text(f"Tables in {self._tree.path}")
        self._tree.border_title = Text(title, "bold")

    def action_open_parent(self) -> None:
        self._tree.path = Path(self._tree.path).parent
        self._show_directory_name()

    def on_directory_tree_file_selected(self, event: DirectoryTree.FileSelected) -> None:
        is_inside = event.path.is_relative_to(Path.cwd())
        self.dismiss(event.path.relative_to(Path.cwd()) if is_inside else event.path)
