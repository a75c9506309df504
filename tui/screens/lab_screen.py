"""Keeps the explorer's widgets, worker and timers in step with its state."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from textual import events, work
from textual.app import ComposeResult
from textual.message import Message
from textual.timer import Timer

from mlscope.content.concepts.page import Page
from mlscope.content.errors import UserError
from mlscope.content.tables.table import Table
from mlscope.labs.core.address import Address
from mlscope.labs.core.panels import StyledText
from mlscope.labs.core.preparation import MissingTargetError
from mlscope.tui.explorer.hints import list_hints
from mlscope.tui.explorer.lab_controller import LoadRequest
from mlscope.tui.explorer.layout import is_large
from mlscope.tui.explorer.state import ExplorerState
from mlscope.tui.explorer.user_table import get_table_name, has_user_table
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.screens.base import BaseScreen
from mlscope.tui.textual_adapter import AdaptedApp
from mlscope.tui.widgets.bars import Bar, HintBar
from mlscope.tui.widgets.lab_bars import TimelineBar, draw_header, draw_notice
from mlscope.tui.widgets.pane import Pane
from mlscope.tui.widgets.panel_view import PanelView
from mlscope.tui.widgets.workspace import Workspace

PROGRESS_INTERVAL_SECONDS = 0.12
BACKGROUND_DELAY_SECONDS = 0.015
"""The frame is written first, since a worker thread would compete with it for the GIL."""
SAVE_DELAY_SECONDS = 0.4
"""A held key then never waits for the disk."""
PLAYBACK_SECONDS = 15
"""About how long a whole run takes to play."""
BURST_WINDOW_SECONDS = 0.1
MAX_DELAY_SECONDS, MAX_REPEAT_DELAY_SECONDS = 2.0, 0.05
CURSOR_KEYS = ("up", "down", "k", "j", "enter")


class LabScreen(BaseScreen[None]):
    """The explorer without its keys, which `ExplorerScreen` adds."""

    AUTO_FOCUS = ""
    BLANK = True

    class StateChanged(Message, bubble=False):
        pass

    def __init__(self, state: ExplorerState, theme: Theme, is_address_requested: bool) -> None:
        super().__init__(state, theme)
        self.workspace = Workspace(state, theme)
        self._header, self._notice, self._timeline = Bar(), Bar(), TimelineBar()
        self._hints = HintBar()
        self._is_address_requested = is_address_requested
        self._is_update_pending = self._are_marks_stale = False
        self._lab_executor = ThreadPoolExecutor(1)  # Each thread would keep its own malloc arena.
        self._started_request: LoadRequest | None = None
        self._checked_handout: Page | None = None
        self._saved_state: object = None
        self._progress_timer: Timer | None = None
        self._playback_timer: Timer | None = None
        self._save_timer: Timer | None = None

    def compose(self) -> ComposeResult:
        self.workspace.apply_layout(self.app.size)
        yield from (self._header, self.workspace, self._notice, self._timeline, self._hints)

    def on_mount(self) -> None:
        self.state.on_change = self.schedule_update
        self.schedule_update()

    def finish_start_up(self) -> None:
        """Do what can wait for the first frame."""
        self.workspace.page.start_drawing()
        self.call_after_refresh(self.load_marks)

    def on_resize(self, event: events.Resize) -> None:
        self.state.set_large_layout(is_large(*event.size))

    def on_screen_resume(self) -> None:
        if self._are_marks_stale:  # A quiz or an exam may have changed them.
            self._are_marks_stale = False
            self.call_after_refresh(self.load_marks)
        self.schedule_update()

    def on_screen_suspend(self) -> None:
        self.state.set_playing(False)
        self._are_marks_stale |= isinstance(self.app.screen, BaseScreen)

    def show_error(self, text: str) -> None:
        self.state.show_message(text, "bad")

    def save(self) -> None:
        self.state.save()

    # Rendering

    def schedule_update(self) -> None:
        if not self._is_update_pending:
            self._is_update_pending = True
            self.post_message(self.StateChanged())

    async def on_lab_screen_state_changed(self) -> None:
        state, workspace = self.state, self.workspace
        if state.question:
            await workspace.mount_question()
        if (request := state.lab.request) and request.is_finished:  # It was prefetched.
            self._finish_loading(request)
        workspace.apply_layout(self.app.size)
        if workspace.has_deferred_panel:
            state.request_deferred_panels()
        self._is_update_pending = False
        self._start_loading()
        self._update_timers()
        message = state.message
        fits = message and self.render_theme.render_text(message).cell_length <= self.size.width - 2
        if state.is_projecting and message and message.role != "bad":
            message = None
        workspace.show_state(None if fits and not state.is_projecting else message)
        self.set_focus(workspace.focus_target, scroll_visible=False)
        for bar in (self._header, self._notice, self._timeline, self._hints):
            bar.display = not state.is_projecting
        has_metrics = "headline" not in state.hidden_panel_ids
        self._header.show(partial(draw_header, state.view, has_metrics, self.render_theme))
        self._show_notice(message if fits else None)
        self._show_timeline()
        self._show_hints()
        assert isinstance(self.app, AdaptedApp)
        self.app.request_frame()

    def _show_notice(self, message: StyledText | None) -> None:
        state, view, link = self.state, self.state.view, self.workspace.page.selected_link
        notices = view.notices if view and "headline" not in state.hidden_panel_ids else ()
        summaries = [notice.summary for notice in notices]
        text = StyledText("; ".join(summaries), "muted")
        if self.store.error_message:
            text = StyledText("; ".join(["Nothing is being saved (? says why)", *summaries]), "bad")
        is_on_link = state.focus == "page" and link and has_user_table(state.lab.address)
        if is_on_link and link and state.is_table_switch(link):
            name = get_table_name(state.user_table)
            text = StyledText(f"This link switches to built-in data. b then returns to {name}.")
        overflow_hint = aside = ""
        if "data" in state.lab.panel_ids:
            overflow_hint = f"see {state.lab.panel_ids.index('data') + 1} Data"
        if (control := state.selected_control) and not (message or self.workspace.settings.display):
            aside = control.description
        self._notice.show(
            partial(draw_notice, message or text, overflow_hint, aside, self.render_theme)
        )

    def _show_timeline(self) -> None:
        state, request = self.state, self.state.lab.request
        is_slow = request and time.monotonic() > request.created_at + PROGRESS_INTERVAL_SECONDS / 2
        if request and (is_slow or not state.view):
            self._timeline.show_progress(*request.progress, self.render_theme)
        elif state.view:
            control = None if self.workspace.settings.display else state.selected_control
            self._timeline.show_step(state.view, state.is_playing, control, self.render_theme)

    def _show_hints(self) -> None:
        pane = self.workspace.focus_target
        vertical_action = "scroll" if isinstance(pane, Pane) and pane.is_overflowing else ""
        if isinstance(pane, PanelView) and pane.panel and pane.panel.cursor:
            vertical_action = pane.panel.cursor.setting
        has_link = bool(self.workspace.page.selected_link)
        hints = list_hints(self.state, vertical_action, has_link)
        self._hints.show_hints(hints, self.render_theme, pinned_count=2)

    def on_pane_resized(self) -> None:
        self._show_hints()

    def on_page_view_moved(self) -> None:
        if self.workspace.page.is_end_visible:
            self.state.mark_page_read()
        self.schedule_update()

    # Workers

    def _start_loading(self) -> None:
        if self.state.lab.is_loading:
            self._start_newest_request()
        elif self.state.lab.background_request not in (None, self._started_request):
            self.set_timer(BACKGROUND_DELAY_SECONDS, self._start_newest_request)
        handout = self.state.browser.handout
        if handout and handout is not self._checked_handout and not self.state.lab.is_loading:
            self._checked_handout = handout
            self._check_handout(handout)

    def _start_newest_request(self) -> None:
        request = self.state.lab.request or self.state.lab.background_request
        if request and request is not self._started_request:
            self._started_request = request
            self._load_view(request)

    @work(thread=True, group="handout")
    def _check_handout(self, handout: Page) -> None:
        from mlscope.study.handouts.validation import check_handout

        try:
            problems = [f"Line {p.line}: {p.message}" for p in check_handout(handout.path or "")]
        except UserError as error:  # The file has gone since it was opened.
            problems = [str(error)]
        self.call_later(self.state.set_handout_problems, handout, problems)

    @work(group="lab")
    async def _load_view(self, request: LoadRequest) -> None:
        await asyncio.wrap_future(self._lab_executor.submit(self.state.lab.load, request))
        self.call_later(self._finish_loading, request)

    def _finish_loading(self, request: LoadRequest) -> None:
        state, error = self.state, request.error
        if request is not (state.lab.background_request or state.lab.request):
            return
        if request.defers_panels and not state.lab.is_loading:  # It is a prefetch.
            if request.view:
                self.workspace.prepare_drawings(request.view)
            return
        with self.report_errors():
            state.finish_loading(request)
        address = request.addresses[0]
        if isinstance(error, MissingTargetError):
            self.ask_target(address, error.table)
        elif isinstance(error, UserError) and not state.view and self._is_address_requested:
            self.app.exit(str(error), return_code=1)  # The command line is the place to say so.
            return
        if isinstance(error, UserError) and not state.view and address != Address(address.lab):
            state.open_address(Address(address.lab))
            if not isinstance(error, MissingTargetError):
                state.show_message(f"Opened on bundled data instead. {error}", "bad")
        self._is_address_requested = False

    def ask_target(self, address: Address, table: Table) -> None:
        from mlscope.tui.screens.data import DataDialog  # The file readers are slow to import.

        DataDialog(self).ask_target(address, table)

    def should_wait_for_lab(self, event: events.Event, is_key_repeated: bool) -> bool:
        """In a burst, an event acts on the view that the one before it requested.

        A later event is dispatched at once, so that a slow run can be cancelled. A held key waits
        only briefly, and then its requests supersede one another.
        """
        if (request := self.state.lab.request) is None:
            return False
        needs_view = getattr(event, "key", None) in CURSOR_KEYS or self.state.is_ask_mode
        max_delay = (
            MAX_DELAY_SECONDS if needs_view or not is_key_repeated else MAX_REPEAT_DELAY_SECONDS
        )
        is_in_burst = event.time < request.created_at + BURST_WINDOW_SECONDS
        return is_in_burst and time.monotonic() < event.time + max_delay

    @work(thread=True, group="marks")
    def load_marks(self) -> None:
        from mlscope.study.marks import get_browser_marks  # It imports every card's generator.

        self.call_later(self.state.set_marks, get_browser_marks(self.store))

    # Timers. None runs while nothing changes.

    def _update_timers(self) -> None:
        state = self.state
        if state.lab.is_loading and not self._progress_timer:
            self._progress_timer = self.set_interval(PROGRESS_INTERVAL_SECONDS, self._show_timeline)
        elif self._progress_timer and not state.lab.is_loading:
            self._progress_timer.stop()
            self._progress_timer = None
        if state.is_playing and state.view and not self._playback_timer:
            interval = max(0.08, min(1.0, PLAYBACK_SECONDS / state.view.lab.last_step))
            self._playback_timer = self.set_interval(interval, state.advance_playback)
        elif self._playback_timer and not state.is_playing:
            self._playback_timer.stop()
            self._playback_timer = None
        saved_state = (state.view, state.browser.page.id, len(state.browser.marks))
        if saved_state != self._saved_state and not self._save_timer:
            self._save_timer = self.set_timer(SAVE_DELAY_SECONDS, self._save_state)
        self._saved_state = saved_state

    def _save_state(self) -> None:
        self._save_timer, error_message = None, self.store.error_message
        self.state.save()
        if self.store.error_message != error_message:
            self.schedule_update()
