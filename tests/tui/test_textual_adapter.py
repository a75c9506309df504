"""Contract tests: what the adapter assumes of Textual. Run them before raising its version."""

import ast
import asyncio
from pathlib import Path
from typing import ClassVar

import pytest
from support.app_driver import LARGE, make_click_events, make_key_event, open_explorer
from textual.app import App
from textual.command import CommandPalette
from textual.drivers import linux_driver
from textual.screen import ModalScreen, Screen
from textual.widgets import Button, DirectoryTree, Input, TextArea

from mlscope.tui import textual_adapter
from mlscope.tui.driver.frame_diff import convert_to_cells
from mlscope.tui.rendering.theme import Theme


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (App, "_display"),
        (App, "_fatal_error"),
        (App, "delay_update"),
        (App, "get_line_filters"),
        (Screen, "_compositor_refresh"),
        (Screen, "_on_screen_resume"),
        (Screen, "_on_timer_update"),
        (Screen, "_refresh_layout"),
        (CommandPalette, textual_adapter.AWAITED_WORKER_NAMES[0]),
        (DirectoryTree, textual_adapter.AWAITED_WORKER_NAMES[1]),
    ],
)
def test_what_is_overridden_or_awaited_exists(owner, name):
    assert callable(vars(owner)[name])


def test_the_driver_looks_its_decoder_up_by_the_patched_name():
    assert "getincrementaldecoder" in linux_driver.LinuxDriver.run_input_thread.__code__.co_names


def test_no_other_module_uses_a_private_name_of_textual():
    names = {name for each in (App(), Screen()) for name in dir(each) if name.startswith("_")}
    names |= {name for each in (Input, TextArea, DirectoryTree) for name in dir(each)}
    names = {name for name in names if name.startswith("_") and not name.endswith("__")}
    adapter_path = Path(textual_adapter.__file__)
    uses = []
    for path in set(adapter_path.parent.rglob("*.py")) - {adapter_path}:
        source = path.read_text(encoding="utf-8")
        for node in ast.walk(ast.parse(source)) if "from textual" in source else ():
            name = getattr(node, "attr", None) or getattr(node, "name", None)
            if name in names or "textual._" in (getattr(node, "module", None) or ""):
                uses.append(f"{path.name}:{node.lineno} {name}")
    assert uses == []


async def test_partial_updates_add_up_to_a_full_render():
    async with open_explorer("tree", LARGE) as ui:
        for key in ["right", "tab", "down", "/", "e", "down", "escape", "z", "z", "a", "right"]:
            await ui.press(key)
            update = ui.app.screen._compositor.render_update(True, ui.app._background_screens)
            rows = ([segment for strip in row for segment in strip] for row in update.strips)
            assert ui.app.frame == [convert_to_cells(row, Theme()) for row in rows], key


async def test_no_tooltip_or_toast_is_mounted():
    async with open_explorer("tree") as ui:
        assert not ui.app.screen.query("Tooltip, ToastRack")


class FormScreen(ModalScreen):
    AUTO_FOCUS = "Input"

    def compose(self):
        yield from (Button("OK"), Input())

    def on_button_pressed(self):
        self.dismiss(self.query_one(Input).value)


class StockApp(textual_adapter.AdaptedApp):
    BINDINGS: ClassVar = [("o", "open_form")]

    def action_open_form(self):
        self.push_screen(FormScreen(), self.exit)


async def test_a_burst_of_keys_and_clicks_reaches_stock_widgets_in_order():
    app = StockApp(Theme())
    async with app.run_test():
        for event in [*map(make_key_event, "ooh"), *make_click_events(3, 1)]:
            app.post_message(event)
        while app.return_code is None:
            await asyncio.sleep(0.01)
    assert app.return_value == "oh"
