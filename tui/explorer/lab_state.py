"""The part of the explorer's state that needs no page: the lab, ask mode and the panes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Concatenate, Literal, ParamSpec, TypeAlias, TypeVar

from mlscope.content.errors import UserError
from mlscope.content.storage.store import Store
from mlscope.labs.core.address import TABLE_KEYS, Address, Step
from mlscope.labs.core.panels import Panel, StyledText, StyleRole
from mlscope.labs.core.questions import Question, Verdict
from mlscope.labs.core.settings import SettingControl
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.labs.core.view import View
from mlscope.study.results import record_answer
from mlscope.tui.explorer.lab_controller import LabController

P = ParamSpec("P")
StateT = TypeVar("StateT", bound="LabState")
PaneName: TypeAlias = Literal["concepts", "page", "question", "panel", "settings", "caption"]


@dataclass(frozen=True)
class OpenQuestion:
    question: Question
    address: Address
    """The lab state that it is shown with. It closes when any other one loads."""
    response: str = ""
    verdict: Verdict | None = None


def transition(
    method: Callable[Concatenate[StateT, P], None],
) -> Callable[Concatenate[StateT, P], None]:
    """Mark a method that changes the state, so that the screen is updated after it."""

    @wraps(method)
    def run(state: StateT, /, *args: P.args, **kwargs: P.kwargs) -> None:
        state.on_change()
        method(state, *args, **kwargs)

    return run


class LabState:
    def __init__(self, store: Store, address: Address) -> None:
        self.store, self.lab = store, LabController(address)
        self.on_change: Callable[[], None] = lambda: None
        """Schedules an update of the screen."""
        self.focus: PaneName = "concepts"
        self.focused_panel_id = self.setting_name = self.fault = ""
        self.is_reading = self.is_zoomed = self.is_projecting = self.is_playing = False
        self.is_large_layout = self.is_ask_mode = False
        self.message: StyledText | None = None
        """Shown until the next key."""
        self.question: OpenQuestion | None = None
        self.answer_results: list[bool] = []
        self._setting_before_row = ""

    @property
    def view(self) -> View | None:
        return self.lab.view

    @property
    def selected_control(self) -> SettingControl | None:
        controls = self.view.controls if self.view else []
        selected = (control for control in controls if control.name == self.setting_name)
        return next(selected, controls[0] if controls else None)

    @property
    def panels(self) -> dict[str, Panel]:
        return {panel.id: panel for panel in self.view.scene.panels} if self.view else {}

    @property
    def panel_order(self) -> list[str]:
        """The panels' ids, front one first. Those that would answer the open question are last."""
        panels = self.view.scene.panels if self.view else []
        ids = [panels[index].id for index in self.view.panel_order] if self.view else []
        return sorted(ids, key=self.hidden_panel_ids.__contains__)

    @property
    def hidden_panel_ids(self) -> tuple[str, ...]:
        is_asking = self.question and not self.question.verdict
        return tuple(self.question.question.hidden_panels) if self.question and is_asking else ()

    @transition
    def show_message(self, text: str, role: StyleRole = "plain") -> None:
        self.message = StyledText(text, role) if text else None

    # Steps and settings

    @transition
    def step_by(self, count: int) -> None:
        self.is_playing = False
        if self.is_ask_mode and count == 1 and self._ask_question():
            return
        self.close_question()
        self.lab.step_by(count)

    @transition
    def go_to_step(self, step: Step) -> None:
        self.is_playing = False
        self.lab.go_to_step(step)

    @transition
    def set_playing(self, is_playing: bool) -> None:
        self.is_playing = is_playing and bool(self.view and self.view.lab.last_step)
        if self.is_playing and self.view and self.view.step == self.view.lab.last_step:
            self.lab.go_to_step(0)

    @transition
    def advance_playback(self) -> None:
        if self.is_playing and not self.lab.is_loading:
            self.lab.step_by(1)

    @transition
    def request_deferred_panels(self) -> None:
        self.lab.request_deferred_panels()

    @transition
    def open_address(self, address: Address, *fallbacks: Address) -> None:
        """Open a lab state, and select the first setting that it names."""
        self.lab.open_address(address, *fallbacks)
        self.is_playing = False
        names = (name for name in address.values if name not in ("panel", *TABLE_KEYS))
        self.setting_name = next(names, "")

    @transition
    def select_setting(self, name: str) -> None:
        self.setting_name = name
        is_list_visible = self.is_large_layout or self.focus == "settings"
        if (control := self.selected_control) and not is_list_visible:
            self.show_message(f"{control.name}: {control.description}.")

    @transition
    def select_adjacent_setting(self, direction: int) -> None:
        if self.view and (control := self.selected_control):
            controls = self.view.controls
            self.select_setting(
                controls[(controls.index(control) + direction) % len(controls)].name
            )

    @transition
    def adjust_setting(self, direction: int) -> None:
        if control := self.selected_control:
            self.lab.adjust_value(control, direction)

    @transition
    def set_value(self, name: str, value: str) -> None:
        self.lab.set_value(name, value)

    @transition
    def reset_settings(self, *names: str) -> None:
        """Return the named settings to their defaults, or all of them if none is named."""
        address = self.lab.address
        names = names or tuple(address.values.keys() - {"panel", *TABLE_KEYS})
        self.lab.open_address(address.without(*names))

    @transition
    def toggle_pin(self) -> None:
        self.lab.toggle_pin()
        pinned_text = "Pinned. Change a setting to see both runs; p unpins."
        self.show_message(pinned_text if self.lab.pinned else "Unpinned.")

    @transition
    def toggle_row_explanation(self) -> None:
        lab, address = self.view and self.view.lab, self.lab.address
        if isinstance(lab, SupervisedLab) and {"row", "query"} & address.values.keys():
            if self.setting_name == "row":  # Otherwise the next + would explain a row again.
                self.setting_name = self._setting_before_row
            self.lab.open_address(address.without("row", "query", "panel"))
        elif isinstance(lab, SupervisedLab) and lab.is_setting_active("row"):
            index = lab.data.scored_indices[0]
            self.explain_row("row", str(lab.data.row_indices[index] + 1))
            self._setting_before_row, self.setting_name = self.setting_name, "row"
            self.show_message("- and + change the row, = types one, r stops.")
        else:
            raise UserError("There is no row's prediction to explain here.")

    @transition
    def explain_row(self, setting_name: Literal["row", "query"], value: str) -> None:
        address = self.lab.address.without("panel", "row", "query").set(setting_name, value)
        # A comparison would otherwise keep its overlaid plot at the front.
        self.lab.open_address(address.set("panel", "why") if self.lab.pinned else address)
        self.focused_panel_id = "why"

    # Ask mode

    @transition
    def toggle_ask_mode(self) -> None:
        self.is_ask_mode = self.lab.prepares_question = not self.is_ask_mode
        if self.is_ask_mode and self.view and not self.lab.is_loading:
            self.lab.open_address(self.lab.address)
        self.close_question()
        on_text = "Ask mode is on: → asks what the next step will do."
        self.show_message(on_text if self.is_ask_mode else "Ask mode is off.")

    def _ask_question(self) -> bool:
        """Open the question about the next step. Return False if → should take that step."""
        if self.lab.is_loading or not self.view:
            return True
        if self.question and not self.question.verdict:
            return False  # The user skips it.
        if self.view.step == self.view.lab.last_step:
            self.show_message("This is the last step. g goes to the first, and n to the next page.")
        elif self.fault or not (question := self._build_question(self.view)):
            self.show_message("That step had no question.")
        else:
            self.question = OpenQuestion(question, self.view.address.without("panel"))
            self.is_zoomed = False
            self.focus_pane("question")
            return True
        return False

    def _build_question(self, view: View) -> Question | None:
        try:
            return view.question
        except Exception as error:  # A fault in one question leaves the lab usable.
            raise UserError(
                f"This question has a fault ({type(error).__name__}: {error}). a stops asking."
            ) from error

    @transition
    def answer_question(self, response: str, verdict: Verdict) -> None:
        """Record the answer, and take the step that the question was about."""
        if self.question is None or self.question.verdict:
            return
        question = self.question.question
        record_answer(self.store, question.concept, question.prompt, response, verdict.is_correct)
        self.answer_results.append(verdict.is_correct)
        self.lab.step_by(1)
        self.question = OpenQuestion(question, self.lab.address.without("panel"), response, verdict)

    @transition
    def close_question(self) -> None:
        self.question = None
        if self.focus == "question":
            self.focus_pane("page" if self.is_reading else "concepts")

    # Panes

    @transition
    def set_large_layout(self, is_large: bool) -> None:
        self.is_large_layout = is_large

    @transition
    def focus_pane(self, pane: PaneName, panel_id: str = "") -> None:
        self.focus, self.focused_panel_id = pane, panel_id or next(iter(self.panel_order), "")
        self.is_reading = pane == "page" or (self.is_reading and pane != "concepts")
        self.is_projecting &= pane in ("panel", "caption", "question")

    @transition
    def focus_adjacent_pane(self, direction: int, include_caption: bool) -> None:
        sidebar: list[PaneName] = ["question"] if self.question else ["concepts", "page"]
        panes: list[tuple[PaneName, str]] = [(pane, "") for pane in sidebar]
        panes += [("panel", id) for id in self.panel_order]
        panes.append(("settings", ""))
        if include_caption:
            panes.append(("caption", ""))
        if self.is_projecting:
            panes = [pane for pane in panes if pane[0] in ("panel", "caption", "question")] or panes
        current = (self.focus, self.focused_panel_id if self.focus == "panel" else "")
        index = panes.index(current) + direction if current in panes else 0
        self.focus_pane(*panes[index % len(panes)])

    @transition
    def bring_panel_to_front(self, panel_id: str, take_focus: bool = True) -> None:
        if self.view:
            address = self.lab.address.without("panel")
            scene = self.view.scene
            is_default = panel_id == scene.panels[0].id and not scene.main_panel
            self.lab.open_address(address if is_default else address.set("panel", panel_id))
            self.focus_pane("panel" if take_focus else self.focus, panel_id)

    @transition
    def toggle_zoom(self) -> None:
        self.is_zoomed = not self.is_zoomed

    @transition
    def toggle_projector(self) -> None:
        self.is_projecting, self.is_zoomed = not self.is_projecting, False
        if self.is_projecting and self.focus != "question":
            self.focus_pane("panel")
