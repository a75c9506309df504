"""`mlscope sheet`."""

import click

from mlscope.content.concepts.parse import LINK
from mlscope.content.concepts.study_path import group_pages_by_topic
from mlscope.tui import terminal
from mlscope.tui.cli.options import add_format_options, core_option
from mlscope.tui.cli.printing import draw_section_title
from mlscope.tui.rendering.lines import Line, make_gap, wrap_line

MAX_SHEET_WIDTH = 80


@click.command("sheet")
@core_option
@add_format_options()
def print_sheet(core: bool, format: str) -> None:
    """Print each concept's one sentence and formula."""
    pages_by_topic = group_pages_by_topic(core)
    if format == "json":
        return terminal.print_json(
            [
                {"id": page.id, "title": page.title, "topic": topic}
                | {"summary": remove_links(page.summary), "formula": page.formula or None}
                for topic, pages in pages_by_topic.items()
                for page in pages
            ]
        )
    theme, width = terminal.detect_theme(), min(MAX_SHEET_WIDTH, terminal.get_text_width())
    lines: list[Line] = []
    for topic, pages in pages_by_topic.items():
        lines += [*draw_section_title(topic, theme), [theme.make_segment("─" * width, "muted")]]
        for page in pages:
            if page is not pages[0]:
                lines.append([])
            title = theme.make_segment(f"{page.title}: ", bold=True)
            lines += wrap_line([title, theme.make_segment(remove_links(page.summary))], width, 2)
            if page.formula:
                formula = theme.make_segment(page.formula, "other")
                lines += wrap_line([make_gap(4), formula], width, 6)
    return terminal.print_lines(lines[1:], theme)


def remove_links(text: str) -> str:
    """A built-in page's summary has no markup but links."""
    return LINK.sub(r"\g<text>", text)
