"""Help, made from the bindings' descriptions."""

from collections.abc import Iterable, Mapping
from itertools import accumulate, zip_longest

from textual.binding import Binding, BindingType

from mlscope.tui.rendering.lines import Line, fit_line, wrap_line
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.screens.pager import PagerScreen

COLUMN_WIDTH, GUTTER_WIDTH = 64, 4
KEY_LABELS = {
    "right": "→", "left": "←", "up": "↑", "down": "↓", "shift+right": "shift+→",
    "shift+left": "shift+←", "escape": "Esc", "pagedown": "PgDn", "pageup": "PgUp", "home": "Home",
    "end": "End", "enter": "Enter", "tab": "Tab", "shift+tab": "shift+Tab", "backspace": "Bksp",
}  # fmt: skip


def format_keys(binding: Binding) -> str:
    labels = (KEY_LABELS.get(key, key) for key in binding.key.split(","))
    return binding.key_display or " ".join(labels)


def describe_bindings(bindings: Iterable[BindingType]) -> dict[str, str]:
    """Return the description of each binding that has one, by its keys."""
    return {
        format_keys(binding): binding.description
        for binding in bindings
        if isinstance(binding, Binding) and binding.description
    }


def build_help_screen(
    sections: Mapping[str, Mapping[str, str]], theme: Theme, warning: str | None = None
) -> PagerScreen:
    """Each section maps names to descriptions. They fill two columns if there is room."""

    def draw_section(title: str, width: int) -> list[Line]:
        name_width = max((len(theme.sanitize_text(name)) for name in sections[title]), default=0)
        indent = min(name_width + 2, width // 2)
        lines = [[theme.make_segment(title, bold=True)]]
        for name, description in sections[title].items():
            label = fit_line([theme.make_segment(name, "accent")], indent, theme)
            lines += wrap_line([*label, theme.make_segment(description)], width, indent)
        return [*lines, []]

    def draw_lines(width: int) -> list[Line]:
        lines = [*wrap_line([theme.make_segment(warning, "bad")], width), []] if warning else []
        if width < 2 * COLUMN_WIDTH + GUTTER_WIDTH:
            return lines + [line for title in sections for line in draw_section(title, width)]
        column_width = (width - GUTTER_WIDTH) // 2
        blocks = [draw_section(title, column_width) for title in sections]
        column = [line for block in blocks for line in block]
        split_index = min(accumulate(map(len, blocks)), key=lambda end: abs(2 * end - len(column)))
        rows = zip_longest(column[:split_index], column[split_index:])
        return lines + [
            fit_line(left or [], column_width + GUTTER_WIDTH, theme) + (right or [])
            for left, right in rows
        ]

    return PagerScreen("Help", draw_lines, theme)
