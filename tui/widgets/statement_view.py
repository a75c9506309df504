"""An exercise's statement, below the results, hints and notices that were asked for."""

import re

from mlscope.content.exercises.exercise import Exercise
from mlscope.labs.core.panels import StyledText
from mlscope.study.exercises.cases import format_example
from mlscope.tui.rendering.code import highlight_code, wrap_code
from mlscope.tui.rendering.lines import Drawing, Line, wrap_line
from mlscope.tui.rendering.page import draw_page
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.widgets.pane import Pane

CODE_SPAN = re.compile("`([^`]+)`")


class StatementView(Pane, can_focus=False):
    """Its sections are named. The one that was last shown comes first, and the statement last."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(classes="box")
        self.render_theme = theme
        self._sections: dict[str, tuple[list[Line], list[Line]]] = {}
        """The messages and the code of each section."""
        self._markdown = ""

    def show_exercise(self, exercise: Exercise, title: str) -> None:
        example = "\n         ".join(format_example(exercise))
        self._markdown = f"{exercise.statement}\n\n```\nExample: {example}\n```"
        self._sections = {}
        self.show(self._draw_sections, title, reset_scroll=True)

    def set_title(self, title: str) -> None:
        self.show(self._draw_sections, title)

    def show_section(self, name: str, *texts: str | StyledText, code: str = "") -> None:
        theme = self.render_theme
        lines = [_draw_message(text, theme) for text in texts]
        self._sections.pop(name, None)
        self._sections[name] = lines, highlight_code(code, theme) if code else []
        self.show(self._draw_sections, self._title, reset_scroll=True)

    def remove_section(self, name: str) -> None:
        if self._sections.pop(name, None):
            self.redraw()

    def _draw_sections(self, width: int, height: int) -> Drawing:
        lines: list[Line] = []
        for messages, code_lines in reversed(self._sections.values()):
            for line in messages:
                is_indented = line[0].text.startswith(" ")
                lines += wrap_code([line], width) if is_indented else wrap_line(line, width)
            lines += wrap_code(code_lines, width)
            lines.append([self.render_theme.make_segment("─" * width, "muted")])
        return Drawing(lines + draw_page(self._markdown, width, self.render_theme).lines)

    def get_border_subtitle(self) -> Line:
        if not self.is_overflowing:
            return []
        return [self.render_theme.make_segment("PgDn PgUp scroll, or ctrl+f", "muted")]

    def show_more(self) -> None:
        """Scroll down a page, or from the end back to the top."""
        if self.lines_below:
            self.action_turn_page(1)
        else:
            self.scroll_lines(-self.top)


def _draw_message(text: str | StyledText, theme: Theme) -> Line:
    """Color each `code span`, except in an indented line, which quotes the learner's own text."""
    if isinstance(text, StyledText) or text.startswith(" "):
        return [theme.render_text(text)]
    parts = enumerate(CODE_SPAN.split(text))
    return [theme.make_segment(part, "other" if index % 2 else "plain") for index, part in parts]
