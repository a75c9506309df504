"""The explorer's panes, drawn as a function of its state."""

import math
from functools import cached_property

from rich.text import Text
from textual.app import ComposeResult
from textual.geometry import Size
from textual.widget import Widget

from mlscope.labs.core.panels import DeferredPanel, Panel, StyledText, TextPanel
from mlscope.labs.core.view import View
from mlscope.tui.explorer.lab_state import OpenQuestion, PaneName
from mlscope.tui.explorer.layout import Layout, plan_layout
from mlscope.tui.explorer.state import ExplorerState
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.widgets.concept_tree import ConceptTree
from mlscope.tui.widgets.containers import Column, Row
from mlscope.tui.widgets.lab_bars import TabBar
from mlscope.tui.widgets.page_view import PageView
from mlscope.tui.widgets.panel_view import FAULT_PREFIX, PanelView
from mlscope.tui.widgets.question_view import QuestionView
from mlscope.tui.widgets.settings_list import SettingsList
from mlscope.tui.widgets.text_view import TextView

MAX_CAPTION_LENGTH = 310
LARGE_SIDEBAR_WIDTH = 44
HIDDEN_TEXT = StyledText("Hidden until you answer.", "muted")
DEFERRED_TEXT = StyledText("Computing…", "muted")


class Workspace(Column):
    def __init__(self, state: ExplorerState, theme: Theme) -> None:
        super().__init__(id="workspace")
        self.state, self.render_theme = state, theme
        self.main, self.second = PanelView(theme, "main"), PanelView(theme, "second")
        self.tabs, self.caption = TabBar(), TextView(theme, "caption")
        self.settings = SettingsList(theme, "settings")
        self.concepts, self.page = ConceptTree(theme, "concepts"), PageView(theme, "page")
        self._details = Row(self.second, self.settings, id="details")
        self._sidebar = Column(self.concepts, self.page, id="sidebar")
        self._open_question: OpenQuestion | None = None
        self.caption.can_focus = True
        self.current_layout = Layout("single", set())

    def compose(self) -> ComposeResult:
        yield self.main
        yield Column(self.tabs, self.caption, id="narration")
        yield from (self._details, self._sidebar)

    def apply_layout(self, size: Size) -> None:
        self.current_layout = layout = plan_layout(self.state, *size)
        if not self.has_class(f"-{layout.name}"):
            self.set_classes(f"-{layout.name}")
        for pane in (self.main, self.second, self.settings, self.concepts, self.page):
            pane.display = pane.id in layout.panes
        if self.state.question or self._open_question:
            self.question.display = "question" in layout.panes
        self._details.display = "settings" in layout.panes
        self._sidebar.display = bool({"concepts", "page", "question"} & layout.panes)
        self.tabs.display = not self.state.is_projecting
        # The height suits the longest caption, so that a step never moves the panes.
        width = size.width - LARGE_SIDEBAR_WIDTH if layout.name == "large" else size.width
        line_count = math.ceil(MAX_CAPTION_LENGTH / max(1, width - 2))
        self.caption.styles.height = max(1, min(line_count, size.height // 6))

    @cached_property
    def question(self) -> QuestionView:
        """It is built and mounted on first use, which keeps start-up short."""
        question = QuestionView(self.render_theme, "question", classes="box")
        question.border_title = Text("Predict the next step", "bold")
        return question

    async def mount_question(self) -> None:
        if not self.question.is_attached:
            await self._sidebar.mount(self.question)

    def show_state(self, caption_message: StyledText | None) -> None:
        """`caption_message` replaces the caption, if no other line has room for it."""
        state, browser, view = self.state, self.state.browser, self.state.view
        if self.concepts.display:
            self.concepts.show_topics(browser.topics, browser.marks, browser.page.id)
        if self.page.display:
            self.page.show_visit(browser.visit, browser.body)
        if self.settings.display:
            self.settings.show_controls(view.controls if view else (), state.selected_control)
        fault = state.fault and StyledText(FAULT_PREFIX + state.fault, "bad")
        caption: str | StyledText = view.scene.caption if view else ""
        if "caption" in state.hidden_panel_ids:
            caption = HIDDEN_TEXT
        self.caption.show_text(fault or caption_message or caption)
        self._show_panels()
        self._show_question()

    @property
    def has_deferred_panel(self) -> bool:
        """Whether a visible panel is still to be built."""
        ids = self._select_visible_ids(self.state.panel_order)
        return any(isinstance(self.state.panels[id], DeferredPanel) for id in ids)

    @property
    def _slots(self) -> list[PanelView]:
        return [slot for slot in (self.main, self.second) if slot.display]

    def _select_visible_ids(self, ordered_ids: list[str]) -> list[str]:
        """Return a panel's id for each slot: the first ones, and always the focused one."""
        state, ids = self.state, ordered_ids[: len(self._slots)]
        if state.focus == "panel" and ids and state.focused_panel_id in ordered_ids[len(ids) :]:
            ids[-1] = state.focused_panel_id
        return ids

    def _show_panels(self) -> None:
        state, panels = self.state, self.state.panels
        visible_ids = self._select_visible_ids(state.panel_order)
        indices = [state.lab.panel_ids.index(id) for id in visible_ids]
        for position, slot in enumerate(self._slots):
            if position < len(visible_ids):
                panel = self._replace_unavailable(panels[visible_ids[position]])
                slot.show_panel(panel, self._format_title(indices[position], panel), state.fault)
            else:
                slot.show_panel(None, "", state.fault)
        titles = [panels[id].title for id in state.lab.panel_ids]
        self.tabs.show_tabs(titles, indices, self.render_theme)

    def prepare_drawings(self, view: View) -> None:
        """Draw the panels that a prefetched view will put on screen, so that they are cached."""
        panels = {view.scene.panels[i].id: view.scene.panels[i] for i in view.panel_order}
        for slot, id in zip(self._slots, self._select_visible_ids(list(panels)), strict=False):
            slot.prepare_drawing(panels[id])

    def _replace_unavailable(self, panel: Panel) -> Panel:
        if panel.id in self.state.hidden_panel_ids:
            return TextPanel(panel.title, [HIDDEN_TEXT], id=panel.id)
        if isinstance(panel, DeferredPanel):
            return TextPanel(panel.title, [DEFERRED_TEXT], id=panel.id)
        return panel

    def _format_title(self, index: int, panel: Panel) -> str:
        title, view = f"{index + 1} {panel.title}", self.state.view
        if self.state.is_projecting and view:
            title += f"   step {view.step} of {view.lab.last_step}   (f returns)"
        return self.render_theme.sanitize_text(title)

    def _show_question(self) -> None:
        opened, results = self.state.question, self.state.answer_results
        if opened and opened is not self._open_question:
            if opened.verdict:
                self.question.show_verdict(opened.question, opened.response, opened.verdict)
                self.question.border_subtitle = Text(f"{sum(results)} of {len(results)} correct")
            else:
                self.question.show_question(opened.question)
        self._open_question = opened
        if opened:
            self.question.set_class(self.state.focus == "question", "-active")

    @property
    def focus_target(self) -> Widget:
        """The widget that has the focus according to the state."""
        state, second_panel = self.state, self.second.display and self.second.panel
        if state.focus == "question":
            return self.question.focus_target
        is_second = second_panel and second_panel.id == state.focused_panel_id
        return {
            "concepts": self.concepts,
            "page": self.page,
            "panel": self.second if is_second else self.main,
            "settings": self.settings,
            "caption": self.caption,
        }[state.focus]

    def find_pane(self, widget: Widget) -> tuple[PaneName, str] | None:
        """Return the pane that holds `widget` and, for a panel, its id."""
        if isinstance(widget, PanelView):
            return ("panel", widget.panel.id) if widget.panel else None
        names: tuple[PaneName, ...] = ("concepts", "page", "question", "settings", "caption")
        ids = {node.id for node in widget.ancestors_with_self}
        return next(((name, "") for name in names if name in ids), None)
