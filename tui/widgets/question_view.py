"""A question with its choices or a number field, and then its feedback."""

from typing import ClassVar, cast

from rich.segment import Segment
from textual import events, on
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.css.styles import RulesMap
from textual.message import Message
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions, Visual
from textual.widget import Widget
from textual.widgets import Input, Label, OptionList

from mlscope.content.errors import UserError
from mlscope.labs.core.panels import StyledText
from mlscope.labs.core.questions import Question, Verdict
from mlscope.tui.rendering.lines import wrap_line
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.widgets.containers import Row
from mlscope.tui.widgets.option_list import ReverseVideoOptionList
from mlscope.tui.widgets.text_input import TextInput
from mlscope.tui.widgets.text_view import TextView


class NumberedChoice(Visual):
    """An option whose long text wraps beside its number."""

    def __init__(self, number: int, choice: str, theme: Theme) -> None:
        self._indent = len(label := f"{number}) ")
        self._text = label + theme.sanitize_text(choice)

    def render_strips(
        self, width: int, height: int | None, style: Style, options: RenderOptions
    ) -> list[Strip]:
        lines = wrap_line([Segment(self._text)], width, self._indent)
        return [Strip(line).apply_style(style.rich_style) for line in lines]

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return container_width

    def get_height(self, rules: RulesMap, width: int) -> int:
        return len(wrap_line([Segment(self._text)], width, self._indent))


class UnstyledFocus:
    """A mixin for a widget whose CSS is the same with and without the focus."""

    def watch_has_focus(self, has_focus: bool) -> None:
        cast(Widget, self).refresh()  # Textual would match the whole stylesheet again.


class PromptView(UnstyledFocus, TextView, can_focus=True):
    pass


class ChoiceList(UnstyledFocus, ReverseVideoOptionList, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "cursor_down"),
        Binding("up,k", "cursor_up"),
        Binding("enter", "select"),
        *(Binding(str(number), f"choose({number - 1})") for number in range(1, 10)),
    ]

    def action_choose(self, index: int) -> None:
        if index < self.option_count:
            self.highlighted = index
            self.action_select()


class AnswerInput(UnstyledFocus, TextInput):
    """While it is empty, ← and → are left to the screen."""

    def action_cursor_left(self, select: bool = False) -> None:
        if not self.value:
            raise SkipAction
        super().action_cursor_left(select)

    def action_cursor_right(self, select: bool = False) -> None:
        if not self.value:
            raise SkipAction
        super().action_cursor_right(select)


class QuestionView(Vertical):
    """Call `show_question` and focus `focus_target`.

    A valid answer posts `Answered`. Nothing is recorded, and only `show_verdict` shows feedback.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "scroll_text(1)"),
        Binding("up", "scroll_text(-1)"),
        Binding("pagedown", "scroll_text(5)"),
        Binding("pageup", "scroll_text(-5)"),
        Binding("enter", "continue"),
    ]

    class Answered(Message):
        def __init__(self, response: str, verdict: Verdict) -> None:
            super().__init__()
            self.response, self.verdict = response, verdict

    class Continued(Message):
        """Enter was pressed on the feedback."""

    def __init__(self, theme: Theme, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.render_theme = theme
        self.question: Question | None = None
        self._is_answered = False
        self._text, self._choices, self._input = PromptView(theme), ChoiceList(), AnswerInput()
        self._field = Row(Label("Answer:"), self._input, classes="field")
        self._help = TextView(theme)
        self._choices.auto_links = self._input.auto_links = False

    def compose(self) -> ComposeResult:
        yield from (self._text, self._choices, self._field, self._help)

    @property
    def focus_target(self) -> Widget:
        if self.question is None or self._is_answered:
            return self._text
        return self._choices if self.question.choices else self._input

    def show_question(self, question: Question, response: str = "") -> None:
        """`response` is an earlier answer to preselect, as when an exam returns to a question."""
        self.question, choices = question, question.choices
        self._is_answered, self._text.styles.max_height = False, "65%"  # Leave room to answer.
        rows = question.prompt.split("\n")
        self._text.show_paragraphs(
            [[self.render_theme.make_segment(row, bold=True)] for row in rows]
        )
        self._choices.display = bool(choices)
        self._field.display = self._help.display = not choices
        self._input.set_text("" if choices else response)
        if choices:
            self._choices.set_options(
                NumberedChoice(number, choice, self.render_theme)
                for number, choice in enumerate(choices, 1)
            )
            self._choices.highlighted = choices.index(response) if response in choices else 0
        else:
            forms = ", such as 0.25, 1/4 or 25%" if question.tolerance else ""
            text = f"A number, {question.tolerance_text}{forms}."
            self._help.show_text(StyledText(text, "muted"))

    def show_verdict(self, question: Question, response: str, verdict: Verdict) -> None:
        self.question, theme = question, self.render_theme
        self._is_answered, self._text.styles.max_height = True, "100%"
        self._choices.display = self._field.display = self._help.display = False
        if verdict.is_correct:
            heading = theme.make_segment(f"✓ Correct: {response}", "good", bold=True)
        else:
            heading = theme.make_segment(f"✗ You answered: {response}", "bad", bold=True)
        feedback = theme.make_segment(verdict.feedback.removeprefix("Correct. "))
        prompt = theme.make_segment(question.prompt, "muted")
        self._text.show_paragraphs([[heading], [feedback], [], [prompt]])

    @on(events.DescendantFocus)
    @on(events.DescendantBlur)
    @on(Input.Changed)
    @on(OptionList.OptionHighlighted)
    def _stop_unused_message(self, message: Message) -> None:
        message.stop()  # Each ancestor that it passes delays the frame.

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if self.question:
            self._check_response(self.question, self.question.choices[event.option_index])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if self.question and event.value.strip():
            self._check_response(self.question, event.value.strip())

    def _check_response(self, question: Question, response: str) -> None:
        try:
            self.post_message(self.Answered(response, question.check_answer(response)))
        except UserError as error:
            self._help.show_text(StyledText(str(error), "bad"))

    def action_scroll_text(self, line_count: int) -> None:
        self._text.scroll_lines(line_count)

    def action_continue(self) -> None:
        if self._is_answered:
            self.post_message(self.Continued())
