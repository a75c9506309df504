"""One of a scene's panels."""

from contextlib import suppress
from functools import lru_cache
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.message import Message

from mlscope.labs.core.panels import Panel
from mlscope.tui.rendering.lines import Drawing, Line, measure_width, wrap_line
from mlscope.tui.rendering.panel import draw_panel
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.widgets.pane import Pane

BORDER_LABEL_MARGIN = 6
FAULT_PREFIX = "This is a fault in mlscope. Other steps and labs still work. "


def draw_fault(fault: str, width: int, theme: Theme) -> Drawing:
    return Drawing(wrap_line([theme.make_segment(FAULT_PREFIX + fault, "bad")], width))


@lru_cache(maxsize=6)
def _draw_with_note(
    panel: Panel, size: Size, border_width: int, theme: Theme
) -> tuple[Drawing, list[Line]]:
    drawing, note = draw_panel(panel, size.width, size.height, theme)
    if note and measure_width(note[-1]) > border_width - BORDER_LABEL_MARGIN:
        drawing, note = draw_panel(panel, size.width, size.height - 1, theme)
        note = [*note, []]  # The border would truncate its last line.
    return drawing, note


class PanelView(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.bring_focused_panel_to_front")
    ]

    class CursorMoved(Message):
        """↑ or ↓ was pressed in a panel whose cursor is a setting."""

        def __init__(self, setting: str, value: str) -> None:
            super().__init__()
            self.setting, self.value = setting, value

    def __init__(self, theme: Theme, id: str | None = None) -> None:
        super().__init__(id=id, classes="box")
        self.render_theme = theme
        self.panel: Panel | None = None
        self._fault = ""
        self._subtitle: Line = []

    def show_panel(self, panel: Panel | None, title: str, fault: str = "") -> None:
        """Scrolling restarts, so that a step looks the same however it is reached."""
        if (panel, title, fault) != (self.panel, self._title, self._fault):
            self.panel, self._fault = panel, fault
            self.show(self._draw_panel, title, reset_scroll=True)

    def prepare_drawing(self, panel: Panel) -> None:
        with suppress(Exception):  # A fault is reported when the panel is shown.
            _draw_with_note(panel, self.size, self.outer_size.width, self.render_theme)

    def _draw_panel(self, width: int, height: int) -> Drawing:
        drawing, fault = Drawing([]), self._fault
        note: list[Line] = []
        if self.panel and not fault:
            try:
                drawing, note = _draw_with_note(
                    self.panel, Size(width, height), self.outer_size.width, self.render_theme
                )
            except Exception as error:  # A fault in one panel stays in its pane.
                fault = f"{type(error).__name__}: {error}"
        *self.footer, self._subtitle = note or [[]]
        return draw_fault(fault, width, self.render_theme) if fault else drawing

    def get_border_subtitle(self) -> Line:
        return self._subtitle

    def action_move(self, direction: int) -> None:
        if self.panel and (cursor := self.panel.cursor):
            value = cursor.down if direction > 0 else cursor.up
            self.post_message(self.CursorMoved(cursor.setting, value))
        else:
            super().action_move(direction)
