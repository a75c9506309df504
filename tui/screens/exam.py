"""The screen on which an exam or a topic test is answered."""

import math
from contextlib import suppress
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Input

from mlscope.content.errors import UserError
from mlscope.labs.core.formatting import format_count
from mlscope.labs.core.panels import StyledText
from mlscope.study.exam import Exam
from mlscope.tui.explorer.state import ExplorerState
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.screens.base import BaseScreen
from mlscope.tui.screens.exam_results import ExamResultsScreen
from mlscope.tui.widgets.bars import Bar, HintBar, TitleBar
from mlscope.tui.widgets.exam_views import draw_markers, draw_review
from mlscope.tui.widgets.pane import Pane
from mlscope.tui.widgets.question_view import QuestionView
from mlscope.tui.widgets.text_view import TextView

COUNTDOWN_SECONDS = 60
"""Until this much time is left, the clock shows only minutes, so that the screen keeps still."""


class ExamScreen(BaseScreen[None]):
    """It replaces itself with the results when the exam ends."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab,right", "move(1)"),
        Binding("shift+tab,left", "move(-1)"),
        Binding("enter,n", "continue"),
        Binding("escape", "hand_in"),
    ]

    def __init__(self, state: ExplorerState, theme: Theme, exam: Exam) -> None:
        super().__init__(state, theme)
        self.exam, self.index = exam, 0
        self._is_confirming = False

    def compose(self) -> ComposeResult:
        self._title_bar, self._markers, self._hints = TitleBar(), Bar("markers"), HintBar()
        self._question = QuestionView(self.render_theme, classes="exam-box box -active")
        self._review = Pane(classes="exam-box box")
        self._notice = TextView(self.render_theme, classes="store-error")
        yield self._title_bar
        yield Vertical(self._markers, self._question, self._review, id="exam-body")
        yield from (self._notice, self._hints)

    def on_mount(self) -> None:
        self.call_later(self._show_question)
        if self.exam.minutes is not None:
            self.set_interval(0.5, self._update_clock)

    def save(self) -> None:
        """Submit a number that was typed but not entered."""
        text = self._question.query_one(Input).value.strip()
        is_new = text not in ("", self.exam.responses.get(self.index))
        if is_new and not self.exam.has_instant_feedback:
            with suppress(UserError):
                self.exam.submit_answer(self.index, text)

    # Rendering

    @property
    def _is_reviewing(self) -> bool:
        return self.exam.has_instant_feedback and self.index in self.exam.responses

    @property
    def _unanswered_indices(self) -> list[int]:
        """From the current question onward, wrapping round."""
        count = len(self.exam.paper.questions)
        indices = ((self.index + offset) % count for offset in range(count))
        return [index for index in indices if index not in self.exam.responses]

    def _show_question(self) -> None:
        exam, theme, item = self.exam, self.render_theme, self.exam.paper.questions[self.index]
        self._is_confirming = False
        self._question.display, self._review.display = not self._is_reviewing, self._is_reviewing
        title = f"Question {self.index + 1}"
        if self._is_reviewing:
            draw = partial(draw_review, exam, self.index, theme)
            self._review.show(draw, title, reset_scroll=True)
        else:
            self._question.border_title = Text(title, "bold")
            self._question.show_question(item.question, exam.responses.get(self.index, ""))
        self.set_focus(self._review if self._is_reviewing else self._question.focus_target)
        self._markers.show(partial(draw_markers, exam, self.index, theme))
        self._show_status()

    def _show_status(self) -> None:
        exam, unanswered_count = self.exam, len(self._unanswered_indices)
        status = f"{self.index + 1} of {len(exam.paper.questions)}"
        if (seconds := exam.remaining_seconds) is not None:
            is_countdown = seconds < COUNTDOWN_SECONDS
            amount = f"{math.ceil(seconds)} s" if is_countdown else f"{math.ceil(seconds / 60)} min"
            status += f" · {amount} left"
        self._title_bar.show_title(exam.paper.title, status, self.render_theme)
        notices = [StyledText(self.store.error_message, "bad")] if self.store.error_message else []
        if self._is_confirming:
            text = (
                f"{format_count(unanswered_count, 'question')} unanswered. Esc again hands it in."
            )
            notices.append(StyledText(text, "bad"))
        elif not unanswered_count and not exam.has_instant_feedback:
            notices.append(
                StyledText("All answered. Check your answers, or Esc to hand in.", "good")
            )
        self._notice.show_text(*notices)
        self._hints.show_hints(self._list_hints(), self.render_theme)

    def _list_hints(self) -> list[tuple[str, str]]:
        choice_count = len(self.exam.paper.questions[self.index].question.choices)
        if self._is_reviewing:
            hints = [("Enter", "next" if self._unanswered_indices else "see your score")]
            if self._review.is_overflowing:
                hints.append(("↑↓", "scroll"))
        else:
            hints = [(f"1-{choice_count}" if choice_count else "Enter", "answer"), ("Tab", "skip")]
        is_skippable = self.exam.has_instant_feedback and not self.exam.responses
        return [
            *hints,
            ("Shift+Tab", "previous"),
            ("Esc", "skip the test" if is_skippable else "hand in"),
        ]

    def _update_clock(self) -> None:
        if self.is_current and self.exam.is_finished:
            self._show_results()
        elif self.is_current:
            self._show_status()

    # Actions

    def _go_to_question(self, index: int) -> None:
        self.index = index % len(self.exam.paper.questions)
        self._show_question()

    def action_move(self, offset: int) -> None:
        self.save()
        self._go_to_question(self.index + offset)

    def action_continue(self) -> None:
        if self._is_reviewing and self._unanswered_indices:
            self._go_to_question(self._unanswered_indices[0])
        elif self._is_reviewing:
            self._show_results()

    def action_hand_in(self) -> None:
        self.save()
        if self.exam.has_instant_feedback and not self.exam.responses:
            self.state.show_message("Test skipped. n goes on, and x offers it again.")
            self.dismiss()
        elif self._is_confirming or not self._unanswered_indices:
            self._show_results()
        else:
            self._is_confirming = True
            self._show_status()

    def on_question_view_answered(self, event: QuestionView.Answered) -> None:
        self.exam.submit_answer(self.index, event.response)
        indices = [] if self.exam.has_instant_feedback else self._unanswered_indices
        self._go_to_question(indices[0] if indices else self.index)

    def on_pane_resized(self) -> None:
        self._hints.show_hints(self._list_hints(), self.render_theme)

    def _show_results(self) -> None:
        self.exam.finish()
        self.state.keep_exam(self.exam)
        self.app.switch_screen(ExamResultsScreen(self.state, self.render_theme, self.exam))
