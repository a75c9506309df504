"""The part of the explorer's state that joins a page to the lab: links, tables and challenges."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from mlscope.content.concepts.library import get_concept_topics
from mlscope.content.concepts.page import Challenge, Page
from mlscope.content.concepts.parse import find_links
from mlscope.content.concepts.study_path import find_next_concept
from mlscope.content.errors import UserError
from mlscope.content.exercises.library import list_exercises
from mlscope.content.storage.store import Store
from mlscope.labs.core.address import Address
from mlscope.labs.core.formatting import format_count
from mlscope.labs.core.preparation import MissingTargetError
from mlscope.labs.core.registry import load_lab_class
from mlscope.labs.core.routing import resolve_page_address
from mlscope.labs.core.view import View, get_evaluation_address, has_same_sample
from mlscope.study.challenges import Attempt, start_attempt, submit_attempt
from mlscope.study.results import get_passed_exercises
from mlscope.tui.explorer import generated_pages, user_table
from mlscope.tui.explorer.lab_controller import LoadRequest
from mlscope.tui.explorer.lab_state import LabState, transition
from mlscope.tui.explorer.pages import CORE_PATH_ID, PageBrowser

ADDRESS_KEY, PAGE_KEY = "address", "page"


class PageState(LabState):
    def __init__(self, store: Store, address: Address) -> None:
        super().__init__(store, address)
        self.browser = PageBrowser(store)
        self.attempt: Attempt | None = None
        self.user_table: Mapping[str, str] = {}
        """The address values of the user's own table, which pages keep until it is left."""
        self.is_on_core_path = self._has_hint = self._is_carrying_table = False

    @property
    def is_working(self) -> bool:
        """Whether a worker thread is, or soon will be, running a lab or checking a handout."""
        is_checking = self.browser.handout is not None and self.browser.handout_problems is None
        return self.lab.is_working or is_checking

    def save(self) -> None:
        self.browser.save_read_pages()
        if self.view:
            self.store.set_value(ADDRESS_KEY, str(self.view.address.resolve_data_path(Path.cwd())))
            self.store.set_value(PAGE_KEY, self.browser.page.id.partition("/")[0])

    # Loading

    @transition
    def finish_loading(self, request: LoadRequest) -> None:
        self.lab.accept(request)
        if (view := request.view) is None:
            self.is_playing = False
            if not isinstance(request.error, UserError):
                self.fault = f"{type(request.error).__name__}: {request.error}"
            elif not isinstance(request.error, MissingTargetError):  # The screen asks for it.
                self.show_message(str(request.error), "bad")
            return
        self.fault = ""
        self.is_playing &= view.step < view.lab.last_step
        if self.focused_panel_id not in self.lab.panel_ids:
            self.focused_panel_id = self.panel_order[0]
        if self.question and self.question.address != view.address.without("panel"):
            self.close_question()
        self._update_user_table(view, request.rejection)
        if self.attempt and not self.attempt.is_solved:
            self._show_attempt(replace(self.attempt, feedback=""))

    def _update_user_table(self, view: View, rejection: UserError | None) -> None:
        is_user_table = user_table.has_user_table(view.address)
        if is_user_table:
            self.user_table = user_table.get_user_table(view.address)
        if self._is_carrying_table and self.user_table:
            name = user_table.get_table_name(self.user_table)
            if is_user_table:
                self.show_message(f"Still on {name}. The page quotes built-in data; d changes it.")
            elif rejection:
                self.show_message(f"This page cannot use {name}, so it switched. {rejection}")
        self._is_carrying_table = False

    # Tables

    @transition
    def open_table(self, table: Mapping[str, str]) -> None:
        """Open a table with the current settings or, if they do not suit it, the defaults."""
        address = self.lab.address
        defaults = Address(address.lab, table, address.step)
        self.lab.open_address(*user_table.replace_table(address, table), defaults)
        self._leave_challenge()
        self.browser.visit.return_address = None
        if not user_table.has_user_table(defaults):
            self.user_table = {}

    @transition
    def open_typed_address(self, address: Address) -> None:
        """An address of a built-in table leaves the user's table. One with no table keeps it."""
        if not address.table:
            self._open_on_user_table(address)
            return
        self.open_address(address)
        if "data" in address.values and not user_table.has_user_table(address):
            self.user_table = {}

    def _open_on_user_table(self, address: Address) -> None:
        self.open_address(address)
        if self.user_table and user_table.uses_built_in_table(address):
            address = self.lab.address
            self.lab.open_address(*user_table.replace_table(address, self.user_table), address)
            self._is_carrying_table = True

    def _open_on_own_table(self, address: Address) -> None:
        """Open an address exactly. If that leaves the user's table, Back returns to it."""
        previous = self.lab.address
        self.open_address(address)
        if user_table.has_user_table(previous) and not user_table.has_user_table(address):
            self.browser.visit.return_address = previous
            name = user_table.get_table_name(previous.values)
            self.show_message(f"Switched to built-in data. b returns to {name}.")

    def is_table_switch(self, link: str) -> bool:
        """Return whether a link of the open page would leave the user's table."""
        if link.startswith(("concept:", "challenge:")) or not self.user_table:
            return False
        try:
            address = resolve_page_address(self.browser.page, link)
            is_built_in = user_table.uses_built_in_table(address)
        except UserError:
            return False  # Following the link reports the error.
        claims = (each for each in find_links(self.browser.page.body) if each.condition)
        return is_built_in and (bool(address.table) or any(c.address == link for c in claims))

    # Pages

    @transition
    def open_page(self, page: Page, remember: bool = False, card_lab: str | None = None) -> None:
        """Open a page beside its lab state. With `remember`, Back returns to the current page.

        `card_lab` is a card's address, to open exactly, in place of the page's own.
        """
        self._leave_challenge()
        self.close_question()
        self.is_on_core_path |= page.id == CORE_PATH_ID
        if remember and user_table.has_user_table(self.lab.address):
            self.browser.visit.return_address = self.lab.address
        self.browser.show_page(page, remember)
        # Where the list and the page are both in view, the list keeps the focus.
        if self.focus != "concepts" or not self.is_large_layout:
            self.focus_pane("page")
        if raw_address := card_lab or page.lab:
            self.lab.pinned = None  # The page describes its own run, with no overlay.
            address = resolve_page_address(page, raw_address)
            if page.id in get_concept_topics() and not card_lab:
                self._open_on_user_table(address)
            else:
                self.open_address(address)

    @transition
    def open_page_by_id(self, id: str, remember: bool = False) -> None:
        self.open_page(self.browser.find_page(id), remember)

    @transition
    def open_listed_page(self, id: str) -> None:
        self.is_on_core_path = False
        self.open_page_by_id(id)

    @transition
    def open_handout(self, handout: Page) -> None:
        self.browser.set_handout(handout)
        self.open_page(handout, remember=bool(self.browser.page.id))
        self.focus_pane("page")

    @transition
    def set_handout_problems(self, handout: Page, problems: list[str]) -> None:
        if handout is self.browser.handout:
            self.browser.handout_problems = problems
            if problems:
                count = format_count(len(problems), "problem")
                self.show_message(
                    f"The handout has {count}. The top of its page says where.", "bad"
                )

    @transition
    def open_next_page(self) -> None:
        next_id = find_next_concept(self.browser.concept_id, self.is_on_core_path)
        self.browser.mark_read()
        if next_id is None:
            raise UserError("That was the last page. Press t to be quizzed on what you have read.")
        self.open_page_by_id(next_id)

    @transition
    def offer_exercise(self) -> None:
        """Name the open page's first exercise that is not passed."""
        passed_ids = get_passed_exercises(self.store)
        exercises = list_exercises(concept=self.browser.concept_id)
        if exercise := next((each for each in exercises if each.id not in passed_ids), None):
            self.show_message(f"This page has an exercise: press w to write “{exercise.title}”.")

    @transition
    def open_lab(self, lab_id: str) -> None:
        """Open a lab beside its page, on the table in use if that was chosen and suits it."""
        lab_class = load_lab_class(lab_id)
        self._leave_challenge()
        if lab_class.concept:
            self.browser.show_page(self.browser.find_page(lab_class.concept))
        if self.user_table or "data" not in self.lab.address.values or "data" not in lab_class.keys:
            self._open_on_user_table(Address(lab_id))
        else:
            self.open_address(Address(lab_id, self.lab.address.table), Address(lab_id))

    @transition
    def open_evaluation(self) -> None:
        if not (view := self.view):
            return
        if self.lab.is_loading:
            raise UserError("The lab is still running. Evaluate when it has finished.")
        address = get_evaluation_address(view)
        page = self.browser.find_page(load_lab_class(address.lab).concept)
        self._leave_challenge()
        self.browser.visit.return_address = view.address
        self.browser.show_page(page, remember=True)
        self.open_address(address)
        self.focus_pane("panel")
        model = "this model" if has_same_sample(view, address) else "these settings on a new sample"
        self.show_message(f"Evaluating {model}. b returns to the {view.address.lab} lab.")

    @transition
    def follow_link(self, link: str) -> None:
        if self.attempt and link == generated_pages.HINT_LINK:
            self._has_hint = True
            self._show_attempt(self.attempt)
        elif self.attempt and link == generated_pages.SUBMIT_LINK:
            self.submit_challenge()
        elif self.attempt and link == generated_pages.RESTART_LINK:
            restarted = start_attempt(self.attempt.challenge, self.browser.history[-1].page)
            self._begin_attempt(replace(restarted, wrong_count=self.attempt.wrong_count))
        elif link.startswith("concept:"):
            self.open_page_by_id(link.removeprefix("concept:"), remember=True)
        elif self.is_table_switch(link):
            self._open_on_own_table(resolve_page_address(self.browser.page, link))
        else:
            self._open_on_user_table(resolve_page_address(self.browser.page, link))

    @transition
    def mark_page_read(self) -> None:
        self.browser.mark_read()

    @transition
    def set_marks(self, marks: Mapping[str, str]) -> None:
        self.browser.set_marks(marks)

    # Challenges

    @transition
    def start_challenge(self, challenge: Challenge, page: Page) -> None:
        attempt = start_attempt(challenge, page)
        self.close_question()
        self.browser.show_page(page)
        self._open_on_own_table(attempt.base)
        self.browser.show_page(page, remember=True)  # This visit then shows the challenge.
        self.browser.visit.initial_link_index, self._has_hint = 0, False
        self._begin_attempt(attempt)

    def _begin_attempt(self, attempt: Attempt) -> None:
        self.lab.pinned = None
        self.open_address(attempt.base)
        self._show_attempt(attempt, is_new_stage=True)
        self.focus_pane("page")

    @transition
    def submit_challenge(self) -> None:
        if not self.attempt or self.attempt.is_solved:
            raise UserError("There is no challenge to submit to. c lists them.")
        if self.lab.is_loading or not self.view:
            raise UserError("The lab is still running. Submit when it has finished.")
        attempt = submit_attempt(self.store, self.attempt, self.view.address)
        is_correct = attempt.stage_index > self.attempt.stage_index
        self.is_playing = False
        self.close_question()
        self._show_attempt(attempt, is_new_stage=is_correct)
        self.focus_pane("page")
        if is_correct:
            self.show_message(f"✓ {attempt.feedback}", "good")
        else:
            self.show_message(f"✗ Wrong submission {attempt.wrong_count}. Try again.", "bad")

    def _show_attempt(self, attempt: Attempt, is_new_stage: bool = False) -> None:
        self.attempt, forbidden_names = attempt, []
        if not attempt.is_solved:
            forbidden_names = attempt.find_forbidden_changes(self.lab.address)
            if is_new_stage and attempt.stage.change:
                self.setting_name = attempt.stage.change[0]
        page = generated_pages.build_challenge_page(attempt, self._has_hint, forbidden_names)
        self.browser.visit.page = page

    def _leave_challenge(self) -> None:
        if self.attempt:
            if not self.attempt.is_solved:
                self.show_message("You left the challenge. c offers it again.")
            self.attempt = None
            self.browser.go_back()
