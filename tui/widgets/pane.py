"""A scrolling Line API widget that shows a `Drawing`."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from mlscope.tui.rendering.lines import Drawing, Line

WHEEL_LINE_COUNT = 2
MIN_WIDTH = 8


def convert_to_text(line: Line) -> Text:
    """Return a line as text for a stock widget, which then parses no markup in it."""
    return Text.assemble(*((text, style or "") for text, style, _ in line), end="")


class Pane(ScrollView, can_focus=True, inherit_bindings=False):
    """Call `show` with a function of the content size. It is called again after a resize."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", "Move down in the focused pane"),
        Binding("up,k", "move(-1)", "Move up in the focused pane"),
        Binding("pagedown", "turn_page(1)", "Scroll down a page"),
        Binding("pageup", "turn_page(-1)", "Scroll up a page"),
    ]

    class Resized(Message, bubble=False):
        """Sent to the screen. The pane has a new size, so `is_overflowing` may have changed."""

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.auto_links = False
        self.drawing = Drawing([])
        self.footer: Sequence[Line] = ()
        """Lines that stay at the bottom while the drawing scrolls."""
        self._draw: Callable[[int, int], Drawing] = lambda width, height: Drawing([])
        self._title = ""
        self._visible_lines: list[Line] = []
        self._border_labels: tuple[object, object] = (None, None)
        self._header_height = 0
        self._followed_index: int | None = None

    def show(
        self, draw: Callable[[int, int], Drawing], title: str = "", reset_scroll: bool = False
    ) -> None:
        """Show `draw(width, height)`. `title` is plain text for the top border."""
        self._draw, self._title = draw, title
        if reset_scroll:
            self._followed_index = None
            self.set_reactive(Pane.scroll_y, 0)
        self.redraw()

    def redraw(self) -> None:
        width, height = self.size
        if width < MIN_WIDTH or not height:
            return
        self.drawing = drawing = self._draw(width, height)
        is_header_pinned = drawing.header_height < height - len(self.footer) - 1
        self._header_height = drawing.header_height if is_header_pinned else 0
        # There is no scrollbar, so a new virtual size needs no layout pass.
        self.set_reactive(Pane.virtual_size, Size(width, len(drawing.lines) + len(self.footer)))
        top = self.top
        if drawing.focus_index is not None and drawing.focus_index != self._followed_index:
            index, margin = drawing.focus_index - self._header_height, self.row_count > 3
            top = min(max(top, index + margin - self.row_count + 1), index - margin)
        self._followed_index = drawing.focus_index
        self.set_reactive(Pane.scroll_y, max(0, min(top, self.max_scroll_y)))
        self.scroll_target_y = self.scroll_y
        self.update_visible_lines()

    @property
    def top(self) -> int:
        """The number of lines scrolled out of view above."""
        return self.scroll_offset.y

    @property
    def row_count(self) -> int:
        """The number of scrolling lines that fit."""
        return max(1, self.size.height - self._header_height - len(self.footer))

    @property
    def lines_below(self) -> int:
        return max(0, len(self.drawing.lines) - self._header_height - self.top - self.row_count)

    @property
    def is_overflowing(self) -> bool:
        return bool(self.top or self.lines_below)

    def get_line_index(self, event: events.MouseEvent) -> int | None:
        """Return the index in the drawing of the scrolling line under the mouse."""
        offset = event.get_content_offset(self)
        if offset is None or not 0 <= offset.y - self._header_height < self.row_count:
            return None
        return offset.y + self.top if offset.y + self.top < len(self.drawing.lines) else None

    def scroll_lines(self, count: int) -> None:
        self.scroll_to(y=self.top + count, animate=False, force=True)

    def action_move(self, direction: int) -> None:
        self.scroll_lines(direction)

    def action_turn_page(self, direction: int) -> None:
        self.scroll_lines(direction * max(1, self.row_count - 1))

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(WHEEL_LINE_COUNT)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-WHEEL_LINE_COUNT)

    def on_resize(self) -> None:
        self.redraw()
        self.screen.post_message(self.Resized())

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self.update_visible_lines()

    def get_border_subtitle(self) -> Line:
        return []

    def get_visible_lines(self) -> list[Line]:
        lines, start = self.drawing.lines, self._header_height + self.top
        body = lines[start : start + self.row_count]
        padding: list[Line] = [[]] * (self.row_count - len(body))
        return [*lines[: self._header_height], *body, *padding, *self.footer]

    def update_visible_lines(self) -> None:
        old_lines, self._visible_lines = self._visible_lines, self.get_visible_lines()
        width = self.size.width
        line_pairs = enumerate(zip_longest(old_lines, self._visible_lines))
        if regions := [Region(0, y, width, 1) for y, (old, new) in line_pairs if old != new]:
            self.refresh(*regions)
        counts = f" ↑{self.top:,}" if self.top else ""
        if self.lines_below:
            counts += f" ↓{self.lines_below:,}"
        fits = len(self._title) + len(counts) + 5 <= width
        title, subtitle = (self._title, counts * fits), self.get_border_subtitle()
        if title != self._border_labels[0]:
            label = Text.assemble((self._title, "bold"), f" {counts}" if counts and fits else "")
            self.border_title = label if self._title else None
        if subtitle != self._border_labels[1]:
            self.border_subtitle = convert_to_text(subtitle) if subtitle else None
        self._border_labels = title, subtitle

    def render_line(self, y: int) -> Strip:
        return Strip(self._visible_lines[y] if y < len(self._visible_lines) else [])
