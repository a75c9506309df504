"""A text field over a list. Search, the data menu, exports and prompts are each a `Picker`."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual import events
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Label

from mlscope.content.errors import UserError
from mlscope.labs.core.panels import StyledText
from mlscope.tui.rendering.lines import Line, fit_line, make_gap, measure_width
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.textual_adapter import AdaptedScreen
from mlscope.tui.widgets.bars import HintBar
from mlscope.tui.widgets.option_list import ReverseVideoOptionList
from mlscope.tui.widgets.pane import convert_to_text
from mlscope.tui.widgets.text_input import TextInput
from mlscope.tui.widgets.text_view import TextView

MAX_WIDTH, MAX_HEIGHT = 100, 26
MIN_ROW_COUNT = 3
OPTION_BATCH_SIZE = 40
"""Options are built as the highlight nears them, so that a list of thousands stays fast."""


class Item(NamedTuple):
    label: str
    detail: str = ""
    action: Callable[[], object] | None = None
    """Called once the picker has closed. A UserError reopens it."""
    completion: str | None = None
    """What Tab types into the field, as does Enter if there is no action."""
    is_toggle: bool = False
    """The picker stays open, and space chooses the item too."""


class Picker(NamedTuple):
    title: str
    find_items: Callable[[str], Sequence[Item]]
    description: Sequence[str] = ()
    on_cancel: Callable[[], object] | None = None


def make_filter(items: Iterable[Item]) -> Callable[[str], list[Item]]:
    """Return a function that finds the items with every typed word, matching labels first."""
    all_items = list(items)

    def find_items(text: str) -> list[Item]:
        words = text.casefold().split()
        matches = [
            item
            for item in all_items
            if all(word in f"{item.label} {item.detail}".casefold() for word in words)
        ]
        prefixes = tuple(words or [""])
        return sorted(matches, key=lambda item: not item.label.casefold().startswith(prefixes))

    return find_items


class PickerInput(TextInput):
    def check_consume_key(self, key: str, character: str | None) -> bool:
        return key != "space" and super().check_consume_key(key, character)


class PickerScreen(ModalScreen[None], AdaptedScreen[None]):
    AUTO_FOCUS = "PickerInput"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,ctrl+n", "move(1)"),
        Binding("up,ctrl+p", "move(-1)"),
        Binding("pagedown", "move(10)"),
        Binding("pageup", "move(-10)"),
        Binding("tab", "complete"),
        Binding("escape,ctrl+g", "cancel"),
        Binding("backspace", "cancel_if_empty", priority=True),
        Binding("space", "toggle_item", priority=True),
    ]

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.render_theme = theme
        self.picker = Picker("", lambda text: [])
        self.items: Sequence[Item] = []
        self._text, self._error, self._label_width = "", "", 0
        self._description_view, self._preview = TextView(theme, "about"), TextView(theme, "preview")
        self._input, self._hints = PickerInput(), HintBar()
        self._options = ReverseVideoOptionList()
        self._options.can_focus = self._options.auto_links = False
        field = Horizontal(Label(theme.sanitize_text("›")), self._input, classes="field")
        self._dialog = Vertical(
            self._description_view,
            field,
            self._options,
            self._preview,
            classes="dialog box -active",
        )
        hints = [("↑↓", "move"), ("Enter", "choose"), ("Esc or Backspace", "close")]
        self._hints.show_hints(hints, theme)

    def compose(self) -> ComposeResult:
        yield from (self._dialog, self._hints)

    def open(self, picker: Picker, text: str = "", error: str = "") -> None:
        self.picker, self._text, self._error = picker, text, error
        self.items = picker.find_items(text)
        if self.app.screen is not self:
            self.app.push_screen(self)
        self.call_later(self._show_picker)

    def _show_picker(self) -> None:
        description_lines = [StyledText(text, "muted") for text in self.picker.description]
        self._description_view.show_text(
            *[StyledText(self._error, "bad")] if self._error else description_lines
        )
        self._dialog.border_title = Text(self.render_theme.sanitize_text(self.picker.title), "bold")
        self._input.placeholder = "" if description_lines else "type to search"
        self._input.set_text(self._text)
        self._show_items()
        self._preview.display = any(map(self._is_truncated, self.items[:OPTION_BATCH_SIZE]))
        about_height = self._description_view.get_content_height(
            self.size, self.size, self._row_width
        )
        row_count = max(MIN_ROW_COUNT, len(self.items)) + 3 * self._preview.display
        self._dialog.styles.max_height = min(MAX_HEIGHT, about_height + row_count + 4)

    @property
    def _row_width(self) -> int:
        return min(self.app.size.width, MAX_WIDTH) - 4

    def _show_items(self, index: int = 0) -> None:
        lengths = (len(self.render_theme.sanitize_text(i.label)) for i in self.items if i.detail)
        self._label_width = min(self._row_width // 2, max(lengths, default=0))
        self._options.clear_options()
        if not self.items:
            line = [self.render_theme.make_segment("Nothing matches.", "muted")]
            self._options.add_option(convert_to_text(line))
        self._highlight(index)

    def _highlight(self, index: int) -> None:
        index = max(0, min(index, len(self.items) - 1))
        new_items = self.items[self._options.option_count : index + OPTION_BATCH_SIZE]
        self._options.add_options(convert_to_text(self._draw_item(item)) for item in new_items)
        self._options.highlighted = index if self.items else None
        position = f"{index + 1} of {len(self.items):,}"
        self._dialog.border_subtitle = position if len(self.items) > MIN_ROW_COUNT else None
        item = self.items[index] if self.items else Item("")
        full_text = f"{item.label}  {item.detail}" * self._is_truncated(item)
        self._preview.show_text(StyledText(full_text, "accent"))

    def _draw_item(self, item: Item) -> Line:
        theme = self.render_theme
        label = [theme.make_segment(item.label)]
        if not item.detail:
            return label
        label = fit_line(label, self._label_width, theme)
        return [*label, make_gap(2), theme.make_segment(item.detail, "muted")]

    def _is_truncated(self, item: Item) -> bool:
        is_label_cut = bool(item.detail) and len(item.label) > self._label_width
        return is_label_cut or measure_width(self._draw_item(item)) > self._row_width

    @property
    def highlighted_item(self) -> Item | None:
        index = self._options.highlighted
        return self.items[index] if index is not None and index < len(self.items) else None

    def on_input_changed(self) -> None:
        if self._input.value != self._text:
            self._text = self._input.value
            self.items = self.picker.find_items(self._text)
            self._show_items()

    def on_input_submitted(self) -> None:
        self._choose_item()

    def on_option_list_option_selected(self) -> None:
        self._choose_item()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_cancel()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def _choose_item(self) -> None:
        picker, text, item = self.picker, self._text, self.highlighted_item
        if item is None or item.action is None:
            self.action_complete()
        elif item.is_toggle:
            item.action()
            self.items = picker.find_items(text)
            self._show_items(self._options.highlighted or 0)
        else:
            self.dismiss()
            try:
                item.action()
            except UserError as error:
                self.open(picker, text, str(error))

    def action_move(self, count: int) -> None:
        self._highlight((self._options.highlighted or 0) + count)

    def action_complete(self) -> None:
        if (item := self.highlighted_item) and item.completion is not None:
            self._input.set_text(item.completion)

    def action_toggle_item(self) -> None:
        if self._text or not any(item.is_toggle for item in self.items):
            raise SkipAction
        if (item := self.highlighted_item) and item.is_toggle:
            self._choose_item()

    def action_cancel(self) -> None:
        self.dismiss()
        if self.picker.on_cancel:
            self.picker.on_cancel()

    def action_cancel_if_empty(self) -> None:
        if self._input.value:
            raise SkipAction
        self.action_cancel()
