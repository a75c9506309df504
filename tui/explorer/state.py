"""The explorer's whole state. Screens read it, and change it only through its transitions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mlscope.content.concepts.library import get_concept_topics
from mlscope.content.concepts.study_path import find_next_concept
from mlscope.content.storage.store import Store
from mlscope.labs.core.address import Address
from mlscope.tui.explorer.lab_state import transition
from mlscope.tui.explorer.page_state import PageState
from mlscope.tui.explorer.pages import PageVisit

if TYPE_CHECKING:  # They import every card's generator, which would delay the first frame.
    from mlscope.study.exam import Exam
    from mlscope.study.quiz import QuizState


class ExplorerState(PageState):
    def __init__(self, store: Store, address: Address) -> None:
        super().__init__(store, address)
        self.paused_quiz: QuizState | None = None
        self.is_quiz_standalone = False
        """The command line asked for the quiz, so leaving it with `q` ends the app."""
        self._card_visit: PageVisit | None = None
        self.exam: Exam | None = None
        """The last finished exam or topic test, whose results can be reopened."""
        self.exam_question_index: int | None = None
        self.is_exam_standalone = False
        self._exam_visit: PageVisit | None = None
        self._offered_test_topics: set[str] = set()

    # The quiz

    @transition
    def begin_standalone_quiz(self) -> None:
        self.is_quiz_standalone = True

    @transition
    def pause_quiz(self, quiz: QuizState, is_on_card_page: bool = False) -> None:
        """Keep `quiz` for `t` to resume. From a card's page, Back resumes it too."""
        self.paused_quiz = quiz
        self._card_visit = self.browser.visit if is_on_card_page else None
        if is_on_card_page:
            self.focus_pane("page")

    @transition
    def end_quiz(self) -> None:
        self.paused_quiz, self._card_visit, self.is_quiz_standalone = None, None, False

    @property
    def is_back_to_quiz(self) -> bool:
        is_on_card_page = self.browser.visit is self._card_visit and self.focus == "page"
        return is_on_card_page and not (self.lab.is_loading or self.is_zoomed)

    # Exams and topic tests

    @property
    def is_at_topic_end(self) -> bool:
        """The open page is the last of its topic, on the whole course."""
        topics, id = get_concept_topics(), self.browser.concept_id
        is_on_course = id in topics and not (self.is_on_core_path or self.is_exam_standalone)
        return is_on_course and topics.get(find_next_concept(id) or "") != topics[id]

    def claim_topic_test(self) -> str | None:
        """Return the topic whose test is next on the course. Each is offered once a session."""
        topic = get_concept_topics()[self.browser.concept_id] if self.is_at_topic_end else None
        if topic is None or topic in self._offered_test_topics:
            return None
        self._offered_test_topics.add(topic)
        self.browser.mark_read()
        return topic

    @transition
    def begin_standalone_exam(self) -> None:
        self.is_exam_standalone = True

    @transition
    def keep_exam(self, exam: Exam) -> None:
        self.exam, self.exam_question_index = exam, None

    @transition
    def open_exam_question(self, index: int) -> None:
        """Open a question's page and lab state. From there, Back returns to the results."""
        assert self.exam
        item = self.exam.paper.questions[index]
        page = self.browser.find_page(item.question.concept)
        self.open_page(page, remember=True, card_lab=item.lab)
        self.focus_pane("page")
        self.exam_question_index, self._exam_visit = index, self.browser.visit
        self.show_message("b returns to your results.")

    @property
    def is_back_to_exam(self) -> bool:
        is_on_question_page = self.browser.visit is self._exam_visit
        return is_on_question_page and not (self.lab.is_loading or self.is_zoomed or self.question)

    @transition
    def leave_exam_question(self) -> None:
        self.browser.go_back()

    # Back

    @transition
    def go_back(self) -> None:
        browser = self.browser
        if self.lab.is_loading and self.view:
            self.lab.cancel()
            self.show_message("Cancelled.")
        elif self.is_zoomed:
            self.is_zoomed = False
        elif self.focus == "question":
            self.close_question()
        elif self.question:
            self.focus_pane("question")
        elif self.is_projecting:
            self.is_projecting = False
        elif browser.visit.return_address:
            self._restore_address()
        elif browser.history and (self.focus == "page" or self._is_detour):
            if self.attempt:
                self._leave_challenge()
            else:
                browser.go_back()
            self._restore_address()
        else:
            self.focus_pane("page" if self.is_reading and self.focus != "page" else "concepts")

    @property
    def _is_detour(self) -> bool:
        """Whether the previous page has a lab state to return to, as after `v`."""
        return bool(self.browser.history[-1].return_address) and not self.attempt

    def _restore_address(self) -> None:
        if address := self.browser.visit.return_address:
            self.browser.visit.return_address = None
            self.open_address(address)
