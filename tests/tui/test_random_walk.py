"""Seeded walks of keys, clicks, resizes and typed values find no crash, fault or hang.

`WALK_KEYS=100000 pytest tests/tui/test_random_walk.py` takes a long one.
"""

import asyncio
import math
import os
import random
import re

import pytest
from support.app_driver import make_click_events, make_key_event, make_mouse_event, open_explorer
from textual import events
from textual.binding import Binding
from textual.widgets import Input

from mlscope.labs.core.registry import list_lab_ids
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.screens.file_browser import FileBrowserScreen
from mlscope.tui.widgets.text_input import TextInput

LABS = list_lab_ids()
TOTAL_KEY_COUNT = int(os.environ.get("WALK_KEYS", 25 * len(LABS)))
KEYS_PER_WALK = min(400, math.ceil(TOTAL_KEY_COUNT / len(LABS)))
CANCEL_TIMEOUT_SECONDS, HANG_TIMEOUT_SECONDS = 1, 60

THEMES = [Theme(), Theme(16), Theme(0), Theme(256, True), Theme(0, True)]
SIZES = [(80, 24)] * 4 + [(100, 32), (140, 40), (250, 70), (79, 23), (40, 14), (200, 14), (9, 3)]
VALUES = [
    *"0 1 2 3 7 50 1000 -1 0.5 0.999 1e-9 1e-320 1e9 1e308 nan inf none on last".split(),  # noqa: SIM905
    *("", " ", "²", "身長", "[b]x", "\x1b[2J", "%ff", "a,b=c", "x^x", "1/x", "9" * 40),
    *("iris", "table.csv", "handout.md", "concept:entropy", "tree:step=99", "data=", *LABS),
]
UNBOUND_KEYS = ["f1", "insert", "ctrl+a", "ctrl+l", "shift+up", "é", "^", "\\"]
TYPING_KEYS = ["enter"] * 6 + ["down"] * 6 + ["left", "backspace", "ctrl+w", "ctrl+u", "a", "1"]
OUTSIDE_PATH = re.compile(r"""(^|=)[\s'"]*[/~]|\.\.""")
HANDOUT = "# One\n\n[A tree](tree:data=table.csv,target=y), [H](concept:entropy)\n\nQ: a\nA: b\n"


@pytest.fixture(autouse=True)
def work_directory(tmp_path, monkeypatch):
    """The walk opens and exports files, so keep it in a directory of its own."""
    rows = [f"{i % 7},{'pqr'[i % 3]},{i * i % 11 or ''},{'身長' * (i % 2)}k" for i in range(60)]
    (tmp_path / "table.csv").write_text("\n".join(["a,[b],c d,y", *rows]), encoding="utf-8")
    (tmp_path / "handout.md").write_text(HANDOUT, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    validate_value = TextInput.validate_value

    def confine_path(text_input, value):
        return "" if OUTSIDE_PATH.search(value) else validate_value(text_input, value)

    monkeypatch.setattr(TextInput, "validate_value", confine_path)
    monkeypatch.setattr(FileBrowserScreen, "action_open_parent", lambda screen: None)
    monkeypatch.setenv("EDITOR", "true")
    monkeypatch.delenv("VISUAL", raising=False)


@pytest.fixture(autouse=True)
def raise_panel_faults(monkeypatch):
    def fail(fault, width, theme):
        raise AssertionError(fault)

    monkeypatch.setattr("mlscope.tui.widgets.panel_view.draw_fault", fail)


def list_bound_keys(app):
    nodes = [app.screen, *filter(None, [app.focused])]
    bindings = [each for node in nodes for each in node.BINDINGS if isinstance(each, Binding)]
    return [key for binding in bindings for key in binding.key.split(",")]


def draw_burst(rng, app):
    """Return the events of one move, which arrive all at once."""
    random_value, is_typing = rng.random(), isinstance(app.focused, Input)
    x, y = (rng.randrange(side) for side in app.size)
    if random_value < 0.06:
        return make_click_events(x, y)
    if random_value < 0.1:
        return [make_mouse_event(rng.choice([events.MouseScrollDown, events.MouseScrollUp]), x, y)]
    pasted_value = [events.Paste(rng.choice(VALUES)), make_key_event("enter")]
    if is_typing and random_value < 0.35:
        return pasted_value
    if random_value < 0.2:
        return [*map(make_key_event, "]" * rng.randrange(3) + "="), *pasted_value]
    keys = list_bound_keys(app) + (
        TYPING_KEYS if is_typing else ["+", "-", "]", "end", "right"] * 3
    )
    keys.append(rng.choice(UNBOUND_KEYS))
    if random_value > 0.9:  # A held key.
        return [make_key_event(key) for key in [rng.choice(keys)] * rng.randrange(3, 12)]
    return [make_key_event(key) for key in rng.choices(keys, k=rng.choice([1, 1, 2, 4]))]


async def wait_or_cancel(ui):
    """Cancel a slow run, as a user would. One that ignores the cancellation has hung."""
    try:
        await asyncio.wait_for(ui.wait_until_idle(), CANCEL_TIMEOUT_SECONDS)
    except TimeoutError:
        if ui.state.lab.is_loading:
            ui.state.go_back()
        await asyncio.wait_for(ui.wait_until_idle(), HANG_TIMEOUT_SECONDS)


@pytest.mark.parametrize("seed", range(math.ceil(TOTAL_KEY_COUNT / KEYS_PER_WALK)))
async def test_a_random_walk(seed):
    rng = random.Random(seed)
    theme, key_count = rng.choice(THEMES), 0
    async with open_explorer(LABS[seed % len(LABS)], theme=theme) as ui:
        app = ui.app
        app.save_and_exit = app.save  # Quitting would cut the walk short.
        while key_count < KEYS_PER_WALK:
            if rng.random() < (0.03 if app.size.height > 3 else 0.5):
                await ui.resize(*rng.choice(SIZES))
            for event in draw_burst(rng, app):
                key_count += isinstance(event, events.Key)
                app.post_message(event)
            await wait_or_cancel(ui)
            assert app.return_code is None
            assert not ui.state.fault, ui.state.lab.address
            assert "has a fault" not in ui.screen, ui.state.lab.address
            assert list(map(len, app.frame)) == [app.size.width] * app.size.height
            assert ui.screen.isascii() or not theme.is_ascii
            assert "\x1b" not in ui.screen
