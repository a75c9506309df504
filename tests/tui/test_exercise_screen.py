"""Writing an exercise in the explorer, through key presses."""

import shlex
import subprocess
import sys
import tempfile

from support.app_driver import LARGE, make_key_event, open_explorer
from support.pty_session import PtySession, build_command
from textual import events

from mlscope.content.exercises.library import load_exercise
from mlscope.study.cards import list_all_cards
from mlscope.study.progress import compute_progress
from mlscope.study.results import get_passed_exercises, record_passed_exercise

ENTROPY = "p = counts[counts > 0] / counts.sum()\nreturn -np.sum(p * np.log2(p))"


async def type_text(ui, text):
    await ui.send(*(make_key_event("enter" if key == "\n" else key) for key in text))


def read_file(home, name="entropy.py"):
    return (home / "exercises" / name).read_text(encoding="utf-8")


async def test_fail_take_a_hint_pass_and_go_on(home):
    async with open_explorer("entropy") as ui:
        await ui.press("w")
        assert "how mixed" in ui.words and "def compute_entropy" in ui.screen
        await type_text(ui, ENTROPY.replace("log2", "log"))
        await ui.press("ctrl+r")
        assert "This is the natural log" in ui.words and "counts = [3, 1]" in ui.words
        await ui.press("ctrl+t")
        assert "Hint 1 of 3" in ui.words
        await ui.press(*["left"] * 4, "2", "ctrl+r")
        assert "All 12 cases passed" in ui.words and "Next: Gini" in ui.words
        assert get_passed_exercises(ui.state.store) == ["entropy"]
        await ui.press("ctrl+t")
        assert "A solution" in ui.words
        await ui.press("ctrl+n")
        assert "def compute_gini" in ui.screen and "cases passed" not in ui.words
        await ui.press("escape")
        assert ui.app.screen is ui.app.explorer
    assert "    return -np.sum(p * np.log2(p))\n" in read_file(home)


async def test_a_page_with_several_exercises_lists_them_first_and_then_all():
    async with open_explorer("linear-regression", LARGE) as ui:
        await ui.press("w")
        assert ui.find_text("fit-line")[1] + 1 == ui.find_text("least-squares")[1]
        await type_text(ui, "dropout\n")
        assert ui.find_text("def apply_dropout")[0] > 50  # Beside the statement.


async def test_indentation_and_undo():
    async with open_explorer("entropy") as ui:
        await ui.press("w")
        editor = ui.app.screen.editor
        await type_text(ui, "if counts:\nreturn 1\nx\n")
        await ui.press("tab", "tab", "backspace", "y")
        assert editor.text.endswith("    if counts:\n        return 1\n    x\n        y\n")
        await ui.press("shift+up", "shift+tab")
        assert editor.text.endswith("\nx\n    y\n")
        await ui.press(*["ctrl+z"] * 12)
        assert editor.text.endswith("    raise NotImplementedError\n")


async def test_see_it_run_draws_both_runs():
    async with open_explorer("descent") as ui:
        await ui.press("s", "w")
        await type_text(ui, "return weights + learning_rate * gradient")
        await ui.press("ctrl+g")
        assert "diverges from the real one at step 1" in ui.words
        assert "real run" in ui.words and "yours" in ui.words
        await ui.press("tab")
        assert "━ Path" in ui.screen
        await ui.press("escape")
        assert "def update_weights" in ui.screen


async def test_an_infinite_loop_blocks_nothing_and_ends_with_the_screen():
    async with open_explorer("entropy") as ui:
        await ui.press("w")
        await type_text(ui, "while True: pass")
        for key in ("ctrl+r", "#", "!"):
            ui.app.post_message(make_key_event(key))
        await ui.wait_for_text("pass#!")
        assert "Checking…" in ui.screen
        await ui.press("escape", "right")
        assert ui.app.screen is ui.app.explorer and not list(ui.app.workers)


async def test_an_edit_in_both_places_keeps_both_versions(home):
    path = home / "exercises" / "entropy.py"
    async with open_explorer("entropy") as ui:
        await ui.press("w")

        path.write_text("first = 'outside'\n")
        await ui.wait_for_text("first = 'outside'")
        assert not list(path.parent.glob("*backup*"))

        path.write_text("second = 'outside'\n")  # While the editor has unsaved text.
        ui.app.screen.editor.insert("# inside")
        await ui.wait_for_text("The other version is kept")
        assert read_file(home, "entropy.backup-1.py") == "second = 'outside'\n"

        path.write_text("third = 'outside'\n")  # Over text that the editor has saved.
        await ui.wait_for_text("third = 'outside'")
        assert "# inside" in read_file(home, "entropy.backup-2.py")


async def test_text_that_cannot_be_saved_goes_to_a_recovery_file(home, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    async with open_explorer("entropy") as ui:
        await ui.press("w")
        (home / "exercises").rename(home / "moved")
        (home / "exercises").write_text("a file, not a directory")
        await ui.send(events.Paste("return 42"))
        await ui.wait_for_text("Could not create")
        await ui.press("escape")
        (path,) = tmp_path.glob("mlscope-*/entropy.py")
        assert (
            "return 42" in path.read_text(encoding="utf-8") and str(path) in ui.state.message.text
        )


async def test_reset_keeps_a_backup(home):
    async with open_explorer("entropy") as ui:
        await ui.press("w", "1", "ctrl+p")
        await type_text(ui, "reset\n")
        assert "raise NotImplementedError" in ui.screen
        assert read_file(home, "entropy.backup-1.py").endswith("    1\n")


def test_the_external_editor_and_a_hang_up(home):
    script = "import sys; open(sys.argv[1], 'a').write('# from outside')"
    editor = shlex.join([sys.executable, "-c", script])
    with PtySession(build_command("entropy"), VISUAL=editor) as session:
        session.wait_for_text("quit")
        session.send(b"w")
        session.wait_for_text("ctrl+o")
        session.send(b"\x0f")
        session.wait_for_text("# from outside")
        session.send(b" # typed")
        session.wait_for_text("# typed")
        session.hang_up()
        session.wait_for_exit_code()
    assert "# typed" in read_file(home) and "# from outside" in read_file(home)


async def test_next_offers_an_exercise_until_it_is_passed_and_a_pass_counts():
    def get_mastery(store):
        topics = compute_progress(store, list_all_cards(store)).topics
        return next(topic.mastery for topic in topics if topic.topic == "Decision trees")

    async with open_explorer("entropy") as ui:
        await ui.press("n")
        assert "press w to write" in ui.words
        assert get_mastery(ui.state.store) == 0
        exercise = load_exercise(ui.page.id.removesuffix("-impurity"))
        record_passed_exercise(ui.state.store, exercise.id)
        assert get_mastery(ui.state.store) > 0
        ui.state.open_page_by_id("entropy")
        await ui.press("n")
        assert "press w to write" not in ui.words


async def test_source_shows_the_textbook_version_with_values_and_then_the_real_code():
    async with open_explorer("tree:step=1", LARGE) as ui:
        await ui.press("s")
        assert "Textbook version" in ui.words
        assert "min(candidates) ← feature_index: 0 (flipper) ← threshold: 206.5" in ui.words
        await ui.press("s")
        assert "The code that ran" in ui.words and "def find_best_splits" in ui.words


def test_the_app_starts_without_the_editors_modules():
    code = "import sys, mlscope.tui.start; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"tree_sitter", "textual.widgets._text_area"} & set(modules)
