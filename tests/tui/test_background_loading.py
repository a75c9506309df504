"""Prefetched steps, deferred panels and cancellation."""

import threading
from dataclasses import replace

import pytest
from support.app_driver import LARGE, make_key_event, open_explorer

from mlscope.content.errors import UserError
from mlscope.labs.core.panels import DeferredPanel, TextPanel
from mlscope.labs.core.progress import report_progress
from mlscope.labs.core.view import clear_run_cache
from mlscope.labs.tree.lab import TreeLab
from mlscope.tui.explorer import lab_controller


@pytest.fixture
def built_steps(monkeypatch):
    """The steps whose scenes were built, in order."""
    steps, build_scene = [], TreeLab.build_scene
    monkeypatch.setattr(lab_controller, "MAX_PREFETCH_SECONDS", 60)
    monkeypatch.setattr(
        TreeLab, "build_scene", lambda lab, step: steps.append(step) or build_scene(lab, step)
    )
    return steps


def defer_second_panel(monkeypatch, compute):
    """Give the tree lab a second panel that shows `compute()`, and is deferred until then."""
    build_scene, texts = TreeLab.build_scene, []

    def build_panel():
        texts[:] = texts or [compute()]
        return TextPanel("Slow", texts)

    def build_deferring_scene(lab, step):
        scene = build_scene(lab, step)
        panel = build_panel() if texts else DeferredPanel("Slow", build_panel)
        return replace(scene, panels=[scene.panels[0], panel])

    monkeypatch.setattr(TreeLab, "build_scene", build_deferring_scene)
    return texts


async def test_the_next_step_is_built_once_and_before_its_key(built_steps):
    async with open_explorer("tree:step=1") as ui:
        assert built_steps == [1, 2] and "step 1 of" in ui.screen
        await ui.press("right")
        assert built_steps == [1, 2, 3] and "step 2 of" in ui.screen
        await ui.press("left")
        assert built_steps == [1, 2, 3, 0] and "step 1 of" in ui.screen


async def test_a_prefetched_step_is_not_used_after_a_change_of_setting(built_steps):
    async with open_explorer("tree:step=1") as ui:
        await ui.press("]", "+", "right")
        assert str(ui.view.address) == "tree:criterion=entropy,step=2" and "bits" in ui.screen


async def test_nothing_is_prefetched_after_a_slow_load(built_steps, monkeypatch):
    monkeypatch.setattr(lab_controller, "MAX_PREFETCH_SECONDS", 0)
    async with open_explorer("tree:step=1"):
        assert built_steps == [1]


async def test_a_deferred_panel_is_built_only_once_it_is_visible(monkeypatch):
    texts = defer_second_panel(monkeypatch, lambda: "forty-two")
    async with open_explorer("tree") as ui:
        await ui.press("right")
        assert texts == []
        await ui.press("2")
        assert "forty-two" in ui.screen


async def test_keys_do_not_wait_for_a_deferred_panel(monkeypatch):
    may_finish = threading.Event()

    def compute():
        while not may_finish.wait(0.005):
            report_progress("Fitting", 0.5)
        return "forty-two"

    defer_second_panel(monkeypatch, compute)
    async with open_explorer("knn", LARGE) as ui:
        for key in [":", *"tree", "enter", "right"]:
            ui.app.post_message(make_key_event(key))
        await ui.wait_for_text("≤ 206.5")
        assert "Computing…" in ui.screen and "step 1 of" in ui.screen
        may_finish.set()
        await ui.wait_for_text("forty-two")
        assert "step 1 of" in ui.screen


async def test_a_deferred_panel_that_fails_is_reported_and_not_retried(monkeypatch):
    attempts = []

    def refuse():
        attempts.append(1)
        raise UserError("There are too few rows.")

    defer_second_panel(monkeypatch, refuse)
    async with open_explorer("tree", LARGE) as ui:
        assert "There are too few rows." in ui.screen and len(attempts) == 1


async def test_an_export_holds_a_deferred_panel(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    defer_second_panel(monkeypatch, lambda: "forty-two")
    async with open_explorer("tree") as ui:
        await ui.press("e", "down", "enter", "enter")
    assert "forty-two" in (tmp_path / "tree_step_0.txt").read_text(encoding="utf-8")


async def test_cancelling_does_not_wait_for_a_fit_that_reports_no_progress(monkeypatch):
    may_finish, run = threading.Event(), TreeLab.run
    clear_run_cache()
    async with open_explorer("tree:step=1") as ui:
        monkeypatch.setattr(TreeLab, "run", lambda lab: may_finish.wait() and run(lab))
        try:
            for key in ("]", "]", "]", "-"):
                ui.app.post_message(make_key_event(key))
            await ui.wait_for_text("b or Esc cancels")
            ui.app.post_message(make_key_event("b"))
            await ui.wait_for_text("step 1 of")
        finally:
            may_finish.set()
        await ui.press("right")
        assert str(ui.view.address) == "tree:step=2"
