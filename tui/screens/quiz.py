"""The quiz screen."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Label

from mlscope.content.concepts.library import get_concept_topics, load_page
from mlscope.content.concepts.page import Card, Page
from mlscope.content.errors import UserError
from mlscope.content.notes import repository
from mlscope.labs.core.panels import StyledText, StyleRole
from mlscope.study.cards import get_page_id, list_all_cards, sort_in_study_order
from mlscope.study.quiz import QuizOptions, QuizState
from mlscope.study.scheduling import GRADE_NAMES
from mlscope.tui.explorer.generated_pages import build_card_page
from mlscope.tui.explorer.state import ExplorerState
from mlscope.tui.rendering.lines import align_center, draw_key_hints, draw_slider, make_gap
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.screens.base import BaseScreen
from mlscope.tui.screens.help import build_help_screen, describe_bindings
from mlscope.tui.screens.progress import ProgressChoice, ProgressScreen
from mlscope.tui.screens.quiz_options import open_quiz_options
from mlscope.tui.widgets.bars import Bar, HintBar, TitleBar
from mlscope.tui.widgets.pane import Pane
from mlscope.tui.widgets.quiz_card import (
    EXTRA_CARD_COUNT,
    NumberInput,
    QuizButton,
    draw_card,
    draw_summary,
    get_concept_title,
)
from mlscope.tui.widgets.text_view import TextView

GRADE_ROLES: dict[int, StyleRole] = {1: "bad", 2: "pinned", 3: "good", 4: "train"}


class QuizScreen(BaseScreen[None]):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,enter", "reveal", "Check or show the answer; then take the suggested grade"),
        Binding("1", "grade(1)", "Again: you did not know it"),
        Binding("2", "grade(2)", "Hard: you knew it, with effort"),
        Binding("3", "grade(3)", "Good: you knew it"),
        Binding("4", "grade(4)", "Easy: you knew it at once"),
        Binding("u", "undo", "Undo the last grade"),
        Binding("l", "open_lab", "Open the lab of this card, or of the one just missed"),
        Binding("x", "unlink", "Unlink a card of your own from its lab, or link it again"),
        Binding("o", "choose_options", "Choose a topic or deck, cram, or set the daily limit"),
        Binding("n", "add_cards", f"When none is left, start {EXTRA_CARD_COUNT} more new cards"),
        Binding("c", "cram", "When none is left, cram"),
        Binding("m", "open_progress", "Progress and mastery"),
        Binding("down,j", "scroll_card(1)", "Scroll a long card down"),
        Binding("up,k", "scroll_card(-1)", "Scroll it up"),
        Binding("pagedown", "scroll_card(10)"),
        Binding("pageup", "scroll_card(-10)"),
        Binding("t", "pause", "Look at the explorer; t there returns to this card"),
        Binding("b,backspace,escape", "close", "End the quiz, and go to the explorer"),
        Binding("?", "show_help", "Help"),
        Binding("q", "quit", "Leave the quiz"),
    ]

    def __init__(
        self, state: ExplorerState, theme: Theme, options: QuizOptions | None = None
    ) -> None:
        """With no `options`, it resumes a paused quiz, or else starts the usual one."""
        super().__init__(state, theme)
        self.quiz = (None if options else state.paused_quiz) or self.load_quiz(state, options)
        self._outcome = StyledText("")
        """What the last key did. It stays until the next answer is shown."""
        self._displayed_card: object = None

    @staticmethod
    def load_quiz(state: ExplorerState, options: QuizOptions | None) -> QuizState:
        """By default it asks an open handout's cards, or else all, the open page's first."""
        store, handout = state.store, state.browser.handout
        page_id = "" if state.is_quiz_standalone else state.browser.page.id
        cards = sort_in_study_order(list_all_cards(store, handout), page_id, store.get_read_pages())
        default_deck = handout.cards[0].deck if handout and handout.cards else None
        return QuizState(store, cards, options or QuizOptions(default_deck))

    def compose(self) -> ComposeResult:
        theme = self.render_theme
        self._title_bar, self._progress_bar, self._hints = TitleBar(), Bar(), HintBar()
        self._card_pane, self._outcome_bar = Pane("card", "box"), Bar("outcome")
        self._card_pane.can_focus = False
        self._buttons = [QuizButton(grade, theme) for grade in (0, *GRADE_NAMES)]
        self._input = NumberInput()
        self._answer_field = Horizontal(
            Label("Answer:"), self._input, id="answer", classes="field box -active"
        )
        self._store_error = TextView(theme, classes="store-error")
        yield from (self._title_bar, self._progress_bar)
        with Vertical(id="quiz-body"):
            yield from (
                self._card_pane,
                self._answer_field,
                Horizontal(*self._buttons, id="buttons"),
                self._outcome_bar,
            )
        yield from (self._store_error, self._hints)

    def on_mount(self) -> None:
        self._show_quiz()

    # Rendering

    def _show_quiz(self, outcome: StyledText | None = None) -> None:
        quiz, theme, error = self.quiz, self.render_theme, self.store.error_message
        self._outcome = outcome or self._outcome
        done_count, left_count = len(quiz.answered_cards), quiz.queue.remaining_count
        title = f"{'Cram' if quiz.options.cram else 'Quiz'} · {quiz.options.subject}"
        counts = (
            f"{done_count:,} answered, {left_count:,} to go" if done_count or left_count else ""
        )
        fraction = done_count / (done_count + left_count) if left_count else 1
        self._title_bar.show_title(title, counts, theme)
        self._progress_bar.show(
            lambda width: [make_gap(1), *draw_slider(fraction, width - 2, theme)] if counts else []
        )
        self._outcome_bar.show(
            lambda width: align_center([theme.render_text(self._outcome)], width, theme)
        )
        self._store_error.show_text(*[StyledText(error, "bad")] if error else [])
        self._show_card()
        self._show_buttons()
        self._show_hints()

    def _show_card(self) -> None:
        quiz, card, theme = self.quiz, self.quiz.card, self.render_theme
        if card:
            # The concept is named only with the answer, since it may be the answer.
            concept_title = get_concept_title(card) if quiz.is_revealed else ""
            title = " · ".join(filter(None, [card.deck, concept_title]))
            draw = partial(draw_card, card, quiz, theme)
        else:
            title = "Finished" if quiz.answered_cards else "Nothing is due"
            draw = partial(draw_summary, quiz, theme)
        identity = (quiz, len(quiz.answered_cards), card)
        self._card_pane.show(draw, theme.sanitize_text(title), identity != self._displayed_card)
        if identity != self._displayed_card:
            self._input.set_text("")
        self._displayed_card = identity

    def _show_buttons(self) -> None:
        quiz, theme = self.quiz, self.render_theme
        is_typing = bool(quiz.question) and not quiz.is_revealed
        self._answer_field.display, self.query_one("#buttons").display = is_typing, not is_typing
        if quiz.question:
            tolerance = theme.sanitize_text(quiz.question.tolerance_text)
            self._input.placeholder = f"a number, {tolerance}"
        self.set_focus(self._input if is_typing else None)
        reveal_button, *grade_buttons = self._buttons
        reveal_button.display = bool(quiz.card) and not quiz.is_revealed
        reveal_button.show_label(draw_key_hints([("space", "shows the answer")], theme)[0])
        for button in grade_buttons:
            grade, button.display = button.grade, quiz.is_revealed
            label = [
                theme.make_segment(
                    f"{grade} {GRADE_NAMES[grade]}",
                    GRADE_ROLES[grade],
                    bold=True,
                    reverse=grade == quiz.suggested_grade,
                )
            ]
            interval = [make_gap(1), theme.make_segment(quiz.intervals.get(grade, ""))]
            button.show_label(label + interval if self.app.size.width >= 76 else label)

    def _show_hints(self) -> None:
        quiz = self.quiz
        card = self.quiz.card_to_explain
        is_standalone = self.state.is_quiz_standalone
        hints = []
        if quiz.card:
            hints.append(("1-4", "grade") if quiz.is_revealed else ("space", "reveal"))
        if quiz.suggested_grade:
            hints.insert(0, ("Enter", GRADE_NAMES[quiz.suggested_grade]))
        elif quiz.question and not quiz.is_revealed:
            hints.insert(0, ("Enter", "check"))
        if card and card.lab:
            hints.append(("l", "see it in the lab" if quiz.is_revealed else "missed card's lab"))
        if self._card_pane.is_overflowing:
            hints.append(("↑↓", "scroll"))
        if quiz.answered_cards:
            hints.append(("u", "undo"))
        if card and card.lab and quiz.is_revealed and repository.get_user_card(self.store, card.id):
            hints.append(("x", "unlink"))
        hints.append(("o", "topic, cram"))
        if is_standalone:
            hints.append(("b", "explorer"))
        hints += [("m", "progress"), ("?", "help"), ("q", "quit" if is_standalone else "back")]
        self._hints.show_hints(hints, self.render_theme, pinned_count=2)

    def on_pane_resized(self) -> None:
        self._show_hints()

    # Answering

    def restart(self, options: QuizOptions) -> None:
        with self.report_errors():
            self.quiz = self.load_quiz(self.state, options)
            self._show_quiz(StyledText(""))

    def action_reveal(self) -> None:
        quiz = self.quiz
        if quiz.suggested_grade:
            self.action_grade(quiz.suggested_grade)
        elif quiz.is_revealed:
            self._card_pane.action_turn_page(1)
        else:
            try:
                quiz.submit_answer(self._input.value)
            except UserError as error:
                self._show_quiz(StyledText(str(error), "bad"))
                return
            grade_name = GRADE_NAMES.get(quiz.suggested_grade or 0)
            self._show_quiz(StyledText(f"Suggested: {grade_name}." if grade_name else ""))

    def on_input_submitted(self) -> None:
        self.action_reveal()

    def action_grade(self, grade: int) -> None:
        if not self.quiz.is_revealed:
            if self.quiz.card:
                self._show_quiz(StyledText("Press space to see the answer, and then grade it."))
            return
        self.quiz.grade_card(grade)
        answer = self.quiz.queue.history[-1]
        will_repeat = answer.repeat_index is not None
        outcome = "it will come round again" if will_repeat else "done"
        if answer.review:
            outcome = f"due in {answer.review.interval_text}" + f", so {outcome}" * will_repeat
        self._show_quiz(StyledText(f"{GRADE_NAMES[grade]}: {outcome}.", GRADE_ROLES[grade]))

    def action_undo(self) -> None:
        self._show_quiz(
            StyledText("Undone." if self.quiz.undo_grade() else "There is nothing to undo.")
        )

    def action_add_cards(self) -> None:
        if not self.quiz.card and self.quiz.queue.deferred_cards:
            self.quiz.add_new_cards(EXTRA_CARD_COUNT)
            self._show_quiz(StyledText(""))

    def action_cram(self) -> None:
        if not self.quiz.card:
            self.restart(replace(self.quiz.options, cram=True))

    def action_scroll_card(self, line_count: int) -> None:
        self._card_pane.scroll_lines(line_count)

    def action_unlink(self) -> None:
        card = self.quiz.card_to_explain
        stored = card and repository.get_user_card(self.store, card.id)
        if card and stored and stored.to_card().lab:
            (repository.unlink_note if card.lab else repository.relink_note)(self.store, card.id)
            self.quiz.relinked_cards[card.id] = stored.to_card(is_unlinked=bool(card.lab))
            self._show_quiz(
                StyledText("Unlinked from its lab. x links it again." if card.lab else "Linked.")
            )

    def on_quiz_button_pressed(self, event: QuizButton.Pressed) -> None:
        if event.grade:
            self.action_grade(event.grade)
        else:
            self.action_reveal()

    # Other screens

    def action_open_lab(self) -> None:
        card = self.quiz.card_to_explain
        if card and card.lab:
            self.state.open_page(self._find_page(card), card_lab=card.lab)
            self.state.pause_quiz(self.quiz, is_on_card_page=True)
            self.dismiss()
        elif card:
            self._show_quiz(StyledText("That card has no lab."))
        elif self.quiz.card:
            self._show_quiz(StyledText("Press space first: the lab would give the answer away."))

    def _find_page(self, card: Card) -> Page:
        """Return the page that a card comes from or is about."""
        id, handout = get_page_id(card.id), self.state.browser.handout
        if id in get_concept_topics():
            page = load_page(id)
        elif handout and handout.id == id:
            page = handout
        else:
            fallback = load_page(card.concept) if card.concept else build_card_page(card)
            page = repository.get_user_page(self.store, id) or fallback
            if (stored := repository.get_user_card(self.store, card.id)) and stored.lab:
                page = replace(page, directory=Path(stored.file).parent)
        return page

    def action_choose_options(self) -> None:
        cards = list_all_cards(self.store, self.state.browser.handout)
        open_quiz_options(self, self.quiz, cards, self.restart)

    def action_open_progress(self) -> None:
        def follow_choice(choice: ProgressChoice | None) -> None:
            if choice and choice.concept_id:
                self.state.open_page_by_id(choice.concept_id)
                self.action_pause()
            elif choice and choice.topic:
                self.restart(QuizOptions(choice.topic))

        self.app.push_screen(ProgressScreen(self.state, self.render_theme), follow_choice)

    def action_show_help(self) -> None:
        sections = {"The quiz": describe_bindings(self.BINDINGS)}
        self.app.push_screen(build_help_screen(sections, self.render_theme))

    def action_pause(self) -> None:
        self.state.pause_quiz(self.quiz)
        self.dismiss()

    def action_close(self) -> None:
        self.state.end_quiz()
        self.dismiss()

    async def action_quit(self) -> None:
        await self.run_action("app.quit" if self.state.is_quiz_standalone else "close")
