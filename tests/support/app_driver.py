"""Drives the app with real input events, and reads the frame that a terminal would show."""

import asyncio
from contextlib import asynccontextmanager
from itertools import groupby
from operator import itemgetter

from rich.ansi import AnsiDecoder
from rich.segment import Segment
from textual import events
from textual.keys import _character_to_key

from mlscope.labs.core.routing import Route, resolve_route
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.start import build_app

SMALL, LARGE = (80, 24), (140, 40)


def make_key_event(key):
    """`key` is a character, or a name such as "right"."""
    character = " " if key == "space" else key if len(key) == 1 else None
    return events.Key(_character_to_key(character) if character else key, character)


def make_mouse_event(event_class, x, y):
    return event_class(None, x, y, 0, 0, 1, False, False, False)


def make_click_events(x, y):
    return [make_mouse_event(each, x, y) for each in (events.MouseDown, events.MouseUp)]


def convert_to_style(sgr):
    decoder = AnsiDecoder()
    decoder.decode_line(f"\x1b[{';'.join([*sgr.attributes, sgr.color, sgr.background])}m")
    return decoder.style


class AppDriver:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.state = app, pilot, app.state

    async def send(self, *input_events):
        """Post events as one burst, and wait for the screen."""
        for event in input_events:
            self.app.post_message(event)
        await self.wait_until_idle()

    async def press(self, *keys):
        for key in keys:
            await self.send(make_key_event(key))

    async def click(self, text):
        """Click the first occurrence of `text` on the screen."""
        await self.send(*make_click_events(*self.find_text(text)))

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        while self.app.screen.outer_size != (width, height):
            await asyncio.sleep(0.005)
        await self.wait_until_idle()

    async def wait_until_idle(self):
        """Wait until every event is handled, every worker has finished and the frame is drawn."""
        while self.app.return_code is None:
            was_working = self._is_working()
            self.app.request_frame()
            while self.app.is_processing_input:
                await asyncio.sleep(0.001)
            if not (was_working or self._is_working()):
                return
            await asyncio.sleep(0.002)

    async def wait_for_text(self, text, timeout=30):
        async with asyncio.timeout(timeout):
            while text not in self.screen:
                await asyncio.sleep(0.01)

    def _is_working(self):
        # A DirectoryTree's loader never finishes.
        has_worker = any(worker.name != "_loader" for worker in self.app.workers)
        return has_worker or self.state.lab.is_loading or self.state.lab.is_working

    def find_text(self, text):
        lines = self.screen.splitlines()
        return next((line.index(text), y) for y, line in enumerate(lines) if text in line)

    @property
    def screen(self):
        return "".join("".join(text for text, _ in row).rstrip() + "\n" for row in self.app.frame)

    @property
    def lines(self):
        """The frame as styled segments."""
        return [
            [
                Segment("".join(text for text, _ in run), convert_to_style(sgr))
                for sgr, run in groupby(row, itemgetter(1))
            ]
            for row in self.app.frame
        ]

    @property
    def words(self):
        """The screen with its line breaks and runs of spaces as single spaces."""
        return " ".join(self.screen.split())

    def read_pane(self, selector):
        """Return the text inside one widget's border, with its line breaks as spaces."""
        x, y, width, height = self.app.screen.query_one(selector).content_region
        rows = (row[x : x + width] for row in self.app.frame[y : y + height])
        return " ".join(" ".join("".join(text for text, _ in row) for row in rows).split())

    @property
    def view(self):
        return self.state.view

    @property
    def page(self):
        return self.state.browser.page


@asynccontextmanager
async def drive_app(app, size=SMALL):
    async with app.run_test(size=size) as pilot:
        driver = AppDriver(app, pilot)
        await driver.wait_until_idle()
        yield driver
        app.save()


def open_explorer(route=None, size=SMALL, theme=Theme()):  # noqa: B008
    return drive_app(build_app(resolve_route(route) if route else Route(None, None), theme), size)
