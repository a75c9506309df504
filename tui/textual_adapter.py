"""The only module that uses Textual's private names. Its contract tests pin what it assumes.

It changes five things: input is dispatched in order, each key gives one layout and one frame,
only changed cells are written, input bytes are decoded defensively, and a crash report holds no
local variables.
"""

import asyncio
import sys
import time
import traceback
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Event
from typing import Any, TypeVar

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App
from textual.filter import LineFilter
from textual.geometry import Size
from textual.reactive import Reactive
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from mlscope.tui.driver.frame_diff import BLANK_CELL, Frame, convert_to_cells, diff_frames
from mlscope.tui.driver.input_decoder import InputDecoder
from mlscope.tui.rendering.theme import Theme

if sys.platform != "win32":  # Textual reads the Windows console in another way.
    from textual.drivers import linux_driver

    linux_driver.getincrementaldecoder = lambda encoding: InputDecoder  # type: ignore

IDLE_TURN_COUNT = 3
"""A message that is on its way between two widgets is in no queue for up to two loop turns."""
IDLE_TIMEOUT_SECONDS = 2.0
POLL_INTERVAL_SECONDS = 0.002
AWAITED_WORKER_NAMES = ("_gather_commands", "_load_directory")
"""The workers that fill the stock command palette and `DirectoryTree`."""
SLOW_LINK_BYTES_PER_SECOND = 110_000
MAX_BACKLOG_SECONDS = 0.02
CLEAR_SCREEN = "\x1b[H\x1b[J"

ResultT = TypeVar("ResultT")


class AdaptedScreen(Screen[ResultT]):
    """Composes one frame after the input is handled, instead of one after every layout pass."""

    focused: Reactive[Widget | None] = Reactive(None, repaint=False)  # Widgets repaint themselves.

    @property
    def _is_frame_pending(self) -> bool:
        app = self.app
        return isinstance(app, AdaptedApp) and app.is_processing_input and self is app.screen

    def _on_timer_update(self) -> None:
        if not self._is_frame_pending:  # Otherwise the app updates once the widgets are idle.
            super()._on_timer_update()

    def _refresh_layout(self, size: Size | None = None, scroll: bool = False) -> None:
        # A dirty widget that is not yet visible would make the compositor arrange twice.
        self._dirty_widgets.intersection_update(self._compositor.visible_widgets)
        super()._refresh_layout(size, scroll)

    def _on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # The stylesheet and its variables never change.

    def _compositor_refresh(self) -> None:
        if self._is_frame_pending:
            self._dirty_widgets.clear()  # The compositor keeps their regions.
        else:
            super()._compositor_refresh()


class AdaptedApp(App[str]):
    def __init__(self, render_theme: Theme, ui_idle: Event | None = None) -> None:
        """`ui_idle` is cleared while input is handled, so that worker threads can yield the GIL."""
        self.render_theme = render_theme
        super().__init__(ansi_color=True)
        self._disable_tooltips = self._disable_notifications = True  # Each is a widget to mount.
        self._ui_idle = ui_idle or Event()
        self.frame: Frame = []
        """Every cell of the screen, as Textual last composed it."""
        self.is_key_repeated = False
        """Whether the newest input event is the same key as the one before."""
        self._last_key: str | None = None
        self._input_queue: deque[events.Event] = deque()
        self._input_task: asyncio.Task[None] | None = None
        self._written_frame: Frame = []
        self._link_free_at = 0.0
        self._write_timer: asyncio.TimerHandle | None = None

    # Ordered input. Textual picks a key's target when it arrives, so in a burst (`/`, a word,
    # Enter) the word would go to the screen that `/` is about to cover.

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.InputEvent | events.Paste) or event.is_forwarded:
            await super().on_event(event)
        elif not isinstance(event, events.MouseMove) or event.button:  # Nothing uses hover.
            self._input_queue.append(event)
            self.request_frame()

    def request_frame(self) -> None:
        """Dispatch the queued input, and then write one frame, without waiting for a timer."""
        if self._input_task is None:
            self._ui_idle.clear()
            with self._context():
                self._input_task = asyncio.create_task(self._process_input())

    @property
    def is_processing_input(self) -> bool:
        return self._input_task is not None

    def should_delay_input(self, event: events.Event) -> bool:
        """Return whether `event` must wait for background work that earlier input started."""
        return False

    async def _process_input(self) -> None:
        try:
            while self.is_running and not self._exit:
                self._ui_idle.clear()
                await self._wait_until_idle()
                if self._needs_update(include_repaint=not self._input_queue):
                    Screen._on_timer_update(self.screen)
                elif not self._input_queue:
                    break
                else:
                    await self._dispatch_input(self._input_queue[0])
            self._input_task = None
            self._paint_screen()
        except Exception as error:
            self._input_task = None
            self._handle_exception(error)

    def _paint_screen(self) -> None:
        if self.is_running and not (self._exit or self._batch_count):
            Screen._compositor_refresh(self.screen)
            self._write_frame()
        self._ui_idle.set()

    async def _dispatch_input(self, event: events.Event) -> None:
        key = event.key if isinstance(event, events.Key) else None
        self.is_key_repeated = key is not None and key == self._last_key
        if self.should_delay_input(event):
            Screen._on_timer_update(self.screen)
            self._paint_screen()
            await asyncio.sleep(POLL_INTERVAL_SECONDS)
        else:
            self._last_key = key
            await super().on_event(self._input_queue.popleft())

    async def _wait_until_idle(self) -> None:
        started_at, idle_turn_count = time.monotonic(), 0
        while idle_turn_count < IDLE_TURN_COUNT and not self._exit:
            if (elapsed := time.monotonic() - started_at) > IDLE_TIMEOUT_SECONDS:
                return
            await asyncio.sleep(POLL_INTERVAL_SECONDS if elapsed > 0.2 else 0)
            idle_turn_count = 0 if self._is_busy() else idle_turn_count + 1

    def _is_busy(self) -> bool:
        return (
            any(node.message_queue_size or not node._is_mounted for node in self._registry)
            or self.message_queue_size > 0
            or any(w.name in AWAITED_WORKER_NAMES and not w.is_finished for w in self.workers)
        )

    def _needs_update(self, include_repaint: bool) -> bool:
        """The next event needs an up-to-date layout, but the repaint can wait for the last one."""
        if self._batch_count or self._exit or not self.screen.outer_size:
            return False
        screen = self.screen
        needs_repaint = bool(screen._repaint_required or screen._dirty_widgets)
        needs_layout = screen._layout_required or screen._scroll_required
        return needs_layout or (include_repaint and needs_repaint)

    def delay_update(self, delay: float = 0.05) -> None:
        """Do nothing: the palette calls this to hide frames that `_process_input` never writes."""

    # The cell diff

    def get_line_filters(self) -> Sequence[LineFilter]:
        return ()  # convert_to_cells applies the theme's color depth.

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if isinstance(renderable, LayoutUpdate):
            self.frame = [
                convert_to_cells(Strip.join(strips), self.render_theme)
                for strips in renderable.strips
            ]
        elif isinstance(renderable, ChopsUpdate):
            self._apply_partial_update(renderable, screen)
        if not self.is_processing_input:
            self._write_frame()
        self.post_display_hook()

    def _apply_partial_update(self, update: ChopsUpdate, screen: Screen[Any]) -> None:
        width, height = screen.outer_size
        if len(self.frame) != height or len(self.frame[0]) != width:
            self.frame = [[BLANK_CELL] * width] * height
        self.frame = list(self.frame)  # Rows are shared with _written_frame, so none is mutated.
        for y, span_start, span_end in update.spans:
            row = self.frame[y] = list(self.frame[y])
            for end, (start, strip) in zip(
                update.chop_ends[y], update.chops[y].items(), strict=True
            ):
                if strip is not None and start < span_end and end > span_start:
                    cells = convert_to_cells(strip, self.render_theme)[: end - start]
                    row[start : start + len(cells)] = cells

    def _write_frame(self) -> None:
        if self._write_timer:
            self._write_timer.cancel()
        if self._exit or self._batch_count or self.is_headless or not self.frame:
            return
        now = time.monotonic()
        # A held key is paced, so that a slow link never queues stale frames.
        if self.is_key_repeated and (delay := self._link_free_at - now - MAX_BACKLOG_SECONDS) > 0:
            self._write_timer = asyncio.get_running_loop().call_later(delay, self._write_frame)
            return
        text = ""
        if list(map(len, self._written_frame)) != list(map(len, self.frame)):
            text, self._written_frame = CLEAR_SCREEN, [[BLANK_CELL] * len(r) for r in self.frame]
        text += diff_frames(self._written_frame, self.frame)
        self._written_frame = self.frame
        if text:
            self._begin_update()
            self.write_to_terminal(text)
            self._end_update()
            duration = len(text.encode()) / SLOW_LINK_BYTES_PER_SECOND
            self._link_free_at = max(now, self._link_free_at) + duration

    def write_to_terminal(self, text: str) -> None:
        if self._driver and not self.is_headless:
            self._driver.write(text)

    def repaint_terminal(self) -> None:
        """Write every cell again, in case the terminal no longer shows the last frame."""
        self._written_frame = []
        self.request_frame()

    def on_resize(self, event: events.Resize) -> None:
        self._written_frame = []  # The terminal has reflowed its contents.

    def clear_terminal(self) -> None:
        """GNU screen has no alternate screen by default, so the frame would stay on it."""
        self._written_frame = []
        self.write_to_terminal(CLEAR_SCREEN)

    def on_exit_app(self) -> None:
        self.clear_terminal()

    @contextmanager
    def suspend(self) -> Iterator[None]:
        self.clear_terminal()
        with super().suspend():
            yield
        self.repaint_terminal()

    def _fatal_error(self) -> None:
        # Textual's own report prints every local variable, and with them the user's data.
        self._exit = True
        self.clear_terminal()
        self.panic(Text("".join(traceback.format_exception(self._exception))))
