"""Write an exercise: its statement and results, beside an editor on the learner's own file."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from mlscope.content.errors import UserError
from mlscope.content.exercises.exercise import STUB_STATEMENT, Exercise
from mlscope.content.exercises.library import list_exercises, load_exercise
from mlscope.labs.core.panels import StyledText
from mlscope.study.exercises.checker import CheckResult, check_runner, format_report
from mlscope.study.exercises.draft import Draft
from mlscope.study.exercises.progress import find_next_exercise, reveal_hint
from mlscope.study.exercises.replays import comparison
from mlscope.study.exercises.replays.registry import REPLAYS
from mlscope.study.exercises.runner import TIMEOUT_SECONDS, FunctionRunner
from mlscope.study.exercises.workspace import Workspace
from mlscope.study.results import get_passed_exercises, record_passed_exercise
from mlscope.tui.driver.external_editor import run_external_editor
from mlscope.tui.explorer.state import ExplorerState
from mlscope.tui.rendering.lines import draw_key_hints, make_gap
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.screens.base import BaseScreen
from mlscope.tui.screens.comparison import ComparisonScreen
from mlscope.tui.screens.exercise_picker import list_exercise_items
from mlscope.tui.screens.picker import Item, Picker, make_filter
from mlscope.tui.widgets.bars import HintBar
from mlscope.tui.widgets.code_editor import CodeEditor
from mlscope.tui.widgets.pane import convert_to_text
from mlscope.tui.widgets.statement_view import StatementView

SYNC_INTERVAL_SECONDS = 0.5
MIN_SIDE_BY_SIDE_WIDTH = 120
EDITOR_HINTS = [
    ("ctrl+o", "$EDITOR"),
    ("ctrl+z", "undo"),
    ("ctrl+p", "more commands, all exercises"),
]

T = TypeVar("T")


def choose_exercise(screen: BaseScreen[Any], exercise_id: str = "") -> None:
    """Open `exercise_id`, or the open concept's only exercise, or else a list of them all."""
    state = screen.state

    def open_exercise(exercise: Exercise) -> None:
        screen.app.push_screen(ExerciseScreen(state, screen.render_theme, exercise))

    if exercise_id:
        return open_exercise(load_exercise(exercise_id))
    exercises = list_exercises(concept=state.browser.concept_id)
    if len(exercises) == 1:
        return open_exercise(exercises[0])
    relation = "This page has no exercise of its own"
    if exercises:
        relation = f"The first {len(exercises)} are on this page's concept"
    first = [*exercises, *list_exercises(lab=state.lab.address.lab)]
    items = list_exercise_items(screen.store, first, open_exercise)
    description = [f"{relation}. Type to search all {len(items)}."]
    return screen.open_picker(Picker("Write an exercise", make_filter(items), description))


class ExerciseScreen(BaseScreen[None]):
    AUTO_FOCUS = "CodeEditor"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r,ctrl+s,f5", "check"),
        Binding("ctrl+g", "compare_runs"),
        Binding("ctrl+t", "show_hint_or_solution"),
        Binding("ctrl+o", "open_external_editor"),
        Binding("ctrl+n", "open_next"),
        Binding("ctrl+p,f1", "open_menu"),
        Binding("ctrl+f", "show_more"),
        Binding("pagedown", "turn_page(1)", priority=True),
        Binding("pageup", "turn_page(-1)", priority=True),
        Binding("escape", "close"),
    ]

    def __init__(self, state: ExplorerState, theme: Theme, exercise: Exercise) -> None:
        super().__init__(state, theme)
        self.store.ensure_readable()  # It holds the directory that `exercises init` chose.
        self.draft = Draft(Workspace.open(self.store), exercise)
        self.statement, self.editor = StatementView(theme), CodeEditor(theme)
        self.editor.load_text(self.draft.source)
        self._hint_bar = HintBar()
        self._runner: FunctionRunner | None = None
        self._is_passed = False
        self._save_error = ""

    @property
    def exercise(self) -> Exercise:
        return self.draft.exercise

    def compose(self) -> ComposeResult:
        yield Container(self.statement, self.editor, id="exercise")
        yield self._hint_bar

    def on_mount(self) -> None:
        hints = draw_key_hints(EDITOR_HINTS, self.render_theme)
        line = [segment for hint in hints for segment in (*hint, make_gap(2))]
        self.editor.border_subtitle = convert_to_text(line[:-1])
        self.set_interval(SYNC_INTERVAL_SECONDS, self._sync_file)
        self._show_exercise()

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width >= MIN_SIDE_BY_SIDE_WIDTH, "-wide")

    def on_unmount(self) -> None:
        self._cancel_run()

    def _show_exercise(self) -> None:
        self.editor.border_title = self.draft.path.name
        self.statement.show_exercise(self.exercise, "")
        self._show_status()
        self.call_after_refresh(
            self.editor.show_function, self.exercise.function_name, STUB_STATEMENT
        )

    def _show_status(self, has_just_passed: bool = False) -> None:
        self._is_passed = has_just_passed or self.exercise.id in get_passed_exercises(self.store)
        title = f"{self.exercise.title} ✓ passed" if self._is_passed else self.exercise.title
        self.statement.set_title(self.render_theme.sanitize_text(title))
        hints = [("ctrl+n", "next")] if self._is_passed else []
        hints += [("ctrl+r", "check"), ("ctrl+t", "solution" if self._is_passed else "hint")]
        if self.exercise.id in REPLAYS:
            hints.append(("ctrl+g", "see it run"))
        self._hint_bar.show_hints([*hints, ("Esc", "back")], self.render_theme)

    # The file

    def save(self) -> None:
        if self.editor.text != self.draft.source:
            with suppress(UserError):  # The draft has then written a recovery file.
                self.draft.save(self.editor.text)

    def _sync_file(self) -> None:
        """Save what was typed or, if nothing was, load what another program saved."""
        if self.editor.text == self.draft.source and self.draft.path.exists():
            with suppress(UserError):  # The other program may be in the middle of its write.
                self._reload_file()
            return
        try:
            self._report_backup(self.draft.save(self.editor.text), "The other version")
        except UserError as error:
            if self._save_error != str(error):
                self._save_error = str(error)
                self.statement.show_section("error", StyledText(self._save_error, "bad"))
        else:
            self._save_error = ""
            self.statement.remove_section("error")

    def _reload_file(self, is_edit_expected: bool = False) -> None:
        self._report_backup(self.draft.reload(is_edit_expected), "What you had typed here")
        if self.editor.text != self.draft.source:
            self.editor.replace_source(self.draft.source)

    def _report_backup(self, backup_path: Path | None, subject: str) -> None:
        if backup_path:
            text = f"Another program changed this file. {subject} is kept in {backup_path}."
            self.statement.show_section("backup", StyledText(text, "pinned"))

    def _require_saved_file(self) -> None:
        self._sync_file()
        if self._save_error:
            raise UserError(self._save_error)

    def action_open_external_editor(self) -> None:
        self._require_saved_file()
        try:
            run_external_editor(self.app, self.draft.path)
        finally:
            self._reload_file(is_edit_expected=True)

    def action_reset(self) -> None:
        self._require_saved_file()
        backup_path = self.draft.workspace.reset_file(self.exercise)
        self.open_exercise(self.exercise)
        if backup_path:
            self.statement.show_section("backup", f"Your version is kept in {backup_path}.")

    # Running the learner's code

    def action_check(self) -> None:
        self._start_run("Checking…", partial(check_runner, self.exercise), self._show_check)

    def action_compare_runs(self) -> None:
        exercise, address = self.exercise, self.state.lab.address
        if exercise.id not in REPLAYS:
            raise UserError("No lab runs this exercise. ctrl+p lists those marked “see it run”.")
        self._start_run(
            "Running your function in the lab…",
            lambda runner: comparison.compare_runs(exercise, runner.call, address),
            self._show_comparison,
            comparison.TIMEOUT_SECONDS,
        )

    def _show_comparison(self, result: comparison.Comparison) -> None:
        self.statement.show_section("result", *result.caption)
        if self.is_active:
            self.app.push_screen(ComparisonScreen(result, self.render_theme))

    def _start_run(
        self,
        status: str,
        run: Callable[[FunctionRunner], T],
        show_result: Callable[[T], None],
        timeout_seconds: float = TIMEOUT_SECONDS,
    ) -> None:
        self._sync_file()
        self._cancel_run()
        self.statement.show_section("result", StyledText(status, "muted"))
        self._runner = FunctionRunner(
            self.editor.text, self.draft.path.name, self.exercise.function_name, timeout_seconds
        )
        self._run_in_thread(self._runner, run, show_result)

    @work(thread=True)
    def _run_in_thread(
        self,
        runner: FunctionRunner,
        run: Callable[[FunctionRunner], T],
        show_result: Callable[[T], None],
    ) -> None:
        try:
            with runner:
                show = partial(show_result, run(runner))
        except UserError as error:
            show = partial(self.statement.show_section, "result", StyledText(str(error), "bad"))
        self.call_later(lambda: runner is self._runner and show())

    def _cancel_run(self) -> None:
        if self._runner:
            self._runner.cancel()
        self._runner = None

    def _show_check(self, result: CheckResult) -> None:
        counts = f"{result.passed_count} of {result.case_count} cases passed."
        lines: list[str | StyledText] = [StyledText(f"✗ {counts}", "bad")]
        if result.passed:
            record_passed_exercise(self.store, self.exercise.id)
            self._show_status(has_just_passed=True)
            following = find_next_exercise(self.store, self.exercise)
            lines = [
                StyledText(f"✓ All {result.case_count} cases passed.", "good"),
                f"Next: {following.title} (ctrl+n)." if following else "Every exercise is passed.",
            ]
            if self.store.error_message:
                lines.append(StyledText(self.store.error_message, "bad"))
        lines += filter(None, format_report(result).expandtabs(4).splitlines())
        self.statement.show_section("result", *lines)

    # Help, and other exercises

    def action_show_hint_or_solution(self) -> None:
        if self._is_passed:
            self.action_show_solution()
        else:
            self.action_show_hint()

    def action_show_hint(self) -> None:
        hints, hint_count = reveal_hint(self.store, self.exercise), len(self.exercise.hints)
        lines: list[str | StyledText] = [
            f"Hint {number} of {hint_count}: {hint}" for number, hint in enumerate(hints, 1)
        ]
        if len(hints) == hint_count:
            lines.append(StyledText("That was the last hint. ctrl+p offers the solution.", "muted"))
        self.statement.show_section("hints", *lines)

    def action_show_solution(self) -> None:
        label = StyledText("A solution. Your file is not changed.", "accent")
        self.statement.show_section("solution", label, code=self.exercise.function_source)

    def action_turn_page(self, direction: int) -> None:
        self.statement.action_turn_page(direction)

    def action_show_more(self) -> None:
        self.statement.show_more()

    def action_open_menu(self) -> None:
        commands = [
            Item("Next exercise", "ctrl+n", self.action_open_next),
            Item("Show a hint", "", self.action_show_hint),
            Item("Show the solution", "", self.action_show_solution),
            Item("Reset to the starter", "Your version is kept as a backup", self.action_reset),
        ]
        exercises = list_exercises()
        following = exercises[exercises.index(self.exercise) :]
        items = commands + list_exercise_items(self.store, following, self.open_exercise)
        description = [f"Your file is {self.draft.path}."]
        self.open_picker(Picker("Commands and exercises", make_filter(items), description))

    def action_open_next(self) -> None:
        exercises = list_exercises()
        following = exercises[(exercises.index(self.exercise) + 1) % len(exercises)]
        self.open_exercise(find_next_exercise(self.store, following) or following)

    def open_exercise(self, exercise: Exercise) -> None:
        self._require_saved_file()
        self._cancel_run()
        self.draft = Draft(self.draft.workspace, exercise)
        self.editor.load_text(self.draft.source)
        self._show_exercise()

    def action_close(self) -> None:
        self._sync_file()
        if self._save_error:
            self.state.show_message(self._save_error, "bad")
        self.dismiss()
