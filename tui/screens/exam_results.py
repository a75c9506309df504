"""An exam's score by topic, and a review of each question that can open its lab."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from mlscope.content.concepts.library import load_page
from mlscope.study.exam import Exam
from mlscope.tui.explorer.state import ExplorerState
from mlscope.tui.rendering.lines import make_gap
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.screens.base import BaseScreen
from mlscope.tui.widgets.bars import Bar, HintBar, TitleBar
from mlscope.tui.widgets.exam_views import draw_markers, draw_review, draw_topic_scores
from mlscope.tui.widgets.pane import Pane
from mlscope.tui.widgets.text_view import TextView

MAX_BODY_WIDTH = 88  # As in the stylesheet.


class ExamResultsScreen(BaseScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "move(1)"),
        Binding("left", "move(-1)"),
        Binding("tab", "move_to_miss(1)"),
        Binding("shift+tab", "move_to_miss(-1)"),
        Binding("enter,l", "open_lab"),
        Binding("n", "continue_course"),
        Binding("b,backspace,escape", "dismiss"),
        Binding("q", "quit"),
    ]

    def __init__(self, state: ExplorerState, theme: Theme, exam: Exam) -> None:
        super().__init__(state, theme)
        self.exam = exam
        indices = range(len(exam.paper.questions))
        self.missed_indices = [n for n in indices if not exam.get_verdict(n).is_correct]
        index = state.exam_question_index
        self.index = next(iter(self.missed_indices), 0) if index is None else index

    def compose(self) -> ComposeResult:
        paper, theme, title_bar = self.exam.paper, self.render_theme, TitleBar()
        count = len(paper.questions)
        score = count - len(self.missed_indices)
        status = f"{score} of {count} correct ({score / count:.0%})"
        title_bar.show_title(
            paper.title, f"Time is up. {status}" if self.exam.is_timed_out else status, theme
        )
        self._markers, self._hints = Bar("markers"), HintBar()
        self._scores, self._review = TextView(theme, id="exam-scores"), Pane(classes="exam-box box")
        yield title_bar
        yield Vertical(self._scores, self._markers, self._review, id="exam-body")
        yield self._hints

    def on_mount(self) -> None:
        self._show_question()

    def on_resize(self) -> None:
        width, max_height = min(self.size.width, MAX_BODY_WIDTH) - 3, self.size.height // 4
        scores = self.exam.compute_topic_scores()
        lines = draw_topic_scores(scores, self.render_theme, width, max_height)
        self._scores.show_paragraphs([[make_gap(1), *line] for line in lines])

    def _show_question(self) -> None:
        exam, theme = self.exam, self.render_theme
        concept_title = load_page(exam.paper.questions[self.index].question.concept).title
        title = theme.sanitize_text(f"{self.index + 1}. {concept_title}")
        self._review.show(partial(draw_review, exam, self.index, theme), title, reset_scroll=True)
        self._markers.show(partial(draw_markers, exam, self.index, theme))
        self.on_pane_resized()

    def on_pane_resized(self) -> None:
        hints = [("n", "next topic")] if self.state.is_at_topic_end else []
        hints.append(("Enter", "open its lab"))
        if self.missed_indices:
            hints.append(("Tab", "next miss"))
        if self._review.is_overflowing:
            hints.append(("↑↓", "scroll"))
        hints.append(("←→", "question"))
        is_standalone = self.state.is_exam_standalone
        hints += [("b", "explorer"), ("q", "quit")] if is_standalone else [("q", "back")]
        self._hints.show_hints(hints, self.render_theme)

    def action_move(self, offset: int) -> None:
        self.index = (self.index + offset) % len(self.exam.paper.questions)
        self._show_question()

    def action_move_to_miss(self, direction: int) -> None:
        count = len(self.exam.paper.questions)
        distances = [(direction * (n - self.index) - 1) % count + 1 for n in self.missed_indices]
        self.action_move(direction * min(distances, default=0))

    def action_open_lab(self) -> None:
        self.state.open_exam_question(self.index)
        self.dismiss()

    def action_continue_course(self) -> None:
        if self.state.is_at_topic_end:
            self.state.open_next_page()
            self.dismiss()

    async def action_quit(self) -> None:
        await self.run_action("app.quit" if self.state.is_exam_standalone else "dismiss")
