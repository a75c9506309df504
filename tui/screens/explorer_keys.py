"""The explorer's key bindings. Help, the palette and the manual are made from them."""

from textual.binding import Binding

from mlscope.tui.screens.help import describe_bindings
from mlscope.tui.widgets.page_view import PageView
from mlscope.tui.widgets.pane import Pane

PANES_TITLE = "Panes and pages"
BINDING_GROUPS = {
    "Steps": [
        Binding("right,l", "step(1)", "Step forward"),
        Binding("left,h", "step(-1)", "Step back"),
        Binding("shift+right,L", "step(10)", "Ten steps forward"),
        Binding("shift+left,H", "step(-10)", "Ten steps back"),
        Binding("space", "play", "Play or pause"),
        Binding("home,g", "go_to_step(0)", "First step"),
        Binding("end,G", "go_to_step('last')", "Last step"),
        Binding(":", "go_to_route", "Go to a step or an address"),
    ],
    "Study": [
        Binding("n", "next_page", "Next page of the course"),
        Binding("a", "toggle_ask_mode", "Ask mode on or off: → first asks what the next step does"),
        Binding("w", "write_exercise", "Write this concept's exercise, or choose any other"),
        Binding("s", "show_source", "Show this step's code: the textbook version, then the real"),
        Binding("t", "open_quiz", "Quiz"),
        Binding("x", "choose_exam", "A topic's test, a mock exam, or your last results"),
        Binding("c", "choose_challenge", "Challenges"),
        Binding("u", "submit_challenge", "Submit this state as the challenge's answer"),
        Binding("m", "open_progress", "Progress and mastery"),
    ],
    PANES_TITLE: [
        Binding("tab", "focus_adjacent_pane(1)", "Next pane"),
        Binding("shift+tab", "focus_adjacent_pane(-1)", "Previous pane"),
        Binding("1", "select_panel(0)", "Bring that panel to the front", key_display="1–9"),
        *(Binding(str(number), f"select_panel({number - 1})") for number in range(2, 10)),
        Binding("z", "zoom", "Zoom the focused pane"),
        Binding("f", "toggle_projector", "Projector mode: only the main panel and its caption"),
        Binding("/", "search", "Search the concepts and your notes"),
        Binding(
            "b,backspace,escape", "back", "Back: cancel, unzoom, or return to the page or list"
        ),
    ],
    "Changing a setting": [
        Binding("]", "select_setting(1)", "Next setting"),
        Binding("[", "select_setting(-1)", "Previous setting"),
        Binding("+", "adjust_setting(1)", "Raise the setting, or take its next option"),
        Binding("-", "adjust_setting(-1)", "Lower the setting, or take its previous option"),
        Binding("=", "type_value", "Type the setting's value exactly"),
        Binding("0", "reset_settings", "Put every setting back to its default"),
    ],
    "Data and models": [
        Binding("d", "choose_data", "Choose data"),
        Binding("p", "pin", "Pin this run to compare with, or unpin it"),
        Binding("r", "explain_row", "Explain a row's prediction, or stop"),
        Binding("i", "enter_new_row", "Enter a new row, and see its prediction explained"),
        Binding("v", "evaluate", "Open this model in the evaluation lab"),
        Binding("e", "export", "Export the scene, its command or a script"),
    ],
    "General": [
        Binding("ctrl+p", "open_palette", "Command palette: every command and lab"),
        Binding("?", "show_help", "Help"),
        Binding("q", "app.quit", "Quit"),
    ],
}


def describe_explorer_keys() -> dict[str, dict[str, str]]:
    """Return each group's descriptions by key, with the keys that the focused pane handles."""
    groups = {title: describe_bindings(bindings) for title, bindings in BINDING_GROUPS.items()}
    pane_keys = describe_bindings([*Pane.BINDINGS, *PageView.BINDINGS])
    return groups | {PANES_TITLE: pane_keys | groups[PANES_TITLE]}
