"""Prints table and text panels, whose renderers do not import numpy."""

from collections.abc import Iterable, Mapping

from mlscope.labs.core.panels import TablePanel, TextPanel
from mlscope.tui import terminal
from mlscope.tui.cli.printing import draw_section_title
from mlscope.tui.rendering.lines import make_gap, wrap_line
from mlscope.tui.rendering.table import draw_table
from mlscope.tui.rendering.text import draw_text

INDENT = 2


def print_panels(
    heading: str,
    panels: Iterable[TablePanel | TextPanel],
    unwrapped_sections: Mapping[str, list[str]],
) -> None:
    """Print panels without borders, then `unwrapped_sections`, whose lines can be copied whole."""
    theme, width = terminal.detect_theme(), terminal.get_text_width()
    sections = {}
    for panel in panels:
        if isinstance(panel, TablePanel):
            sections[panel.title] = draw_table(panel, width - INDENT, 0, theme).lines
        else:
            sections[panel.title] = draw_text(panel, width - INDENT, 0, theme).lines
    for title, texts in unwrapped_sections.items():
        if texts:
            sections[title] = [[theme.make_segment(text)] for text in texts]
    lines = wrap_line([theme.make_segment(heading, bold=True)], width)
    for title, section in sections.items():
        lines += draw_section_title(title, theme)
        lines += [[make_gap(INDENT), *line] for line in section]
    terminal.print_lines(lines, theme)
