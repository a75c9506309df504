"""What the explorer's keys and clicks do."""

from functools import partial
from itertools import chain
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.widgets import Tree

from mlscope.content.errors import UserError
from mlscope.content.notes import repository
from mlscope.labs.core.address import Step
from mlscope.labs.core.registry import list_lab_ids, load_lab_class
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.tui.screens import page_pickers
from mlscope.tui.screens.explorer_keys import BINDING_GROUPS, describe_explorer_keys
from mlscope.tui.screens.help import build_help_screen, format_keys
from mlscope.tui.screens.lab_screen import LabScreen
from mlscope.tui.screens.new_row import NewRowScreen
from mlscope.tui.screens.palette import LabPalette, PaletteCommand
from mlscope.tui.screens.value_picker import build_value_picker
from mlscope.tui.widgets.lab_bars import TabBar, TimelineBar
from mlscope.tui.widgets.page_view import PageView
from mlscope.tui.widgets.panel_view import PanelView
from mlscope.tui.widgets.question_view import QuestionView
from mlscope.tui.widgets.settings_list import SettingsList


class ExplorerScreen(LabScreen):
    BINDINGS: ClassVar[list[BindingType]] = [*chain(*BINDING_GROUPS.values())]

    # Steps and settings

    def action_step(self, count: int) -> None:
        self.state.step_by(count)

    def action_go_to_step(self, step: Step) -> None:
        self.state.go_to_step(step)

    def action_play(self) -> None:
        self.state.set_playing(not self.state.is_playing)

    def action_toggle_ask_mode(self) -> None:
        self.state.toggle_ask_mode()

    def action_select_setting(self, direction: int) -> None:
        self.state.select_adjacent_setting(direction)

    def action_adjust_setting(self, direction: int) -> None:
        if (control := self.state.selected_control) and not control.values:
            self.action_type_value()
        else:
            self.state.adjust_setting(direction)

    def action_type_value(self) -> None:
        if (view := self.state.view) and (control := self.state.selected_control):
            self.open_picker(build_value_picker(self.state, view, control))

    def action_reset_settings(self) -> None:
        self.state.reset_settings()

    def action_pin(self) -> None:
        self.state.toggle_pin()

    def action_explain_row(self) -> None:
        self.state.toggle_row_explanation()

    def action_enter_new_row(self) -> None:
        view = self.state.view
        control = next((c for c in view.controls if c.name == "query"), None) if view else None
        if not (view and control):
            raise UserError("This lab has no model that predicts a new row.")

        def explain(query: str | None) -> None:
            if query:
                self.state.explain_row("query", query)
                self.state.show_message("i edits the new row, and r stops.")

        if isinstance(view.lab, SupervisedLab) and view.lab.data.variables:
            query = view.address.values.get("query", "")
            self.app.push_screen(NewRowScreen(view.lab.data, query, self.render_theme), explain)
        else:  # The new row is a text, which has no fields.
            self.open_picker(build_value_picker(self.state, view, control))

    def action_evaluate(self) -> None:
        self.state.open_evaluation()

    # Panes and pages

    def action_focus_adjacent_pane(self, direction: int) -> None:
        self.state.focus_adjacent_pane(direction, self.workspace.caption.is_overflowing)

    def action_select_panel(self, index: int) -> None:
        if index < len(panel_ids := self.state.lab.panel_ids):
            # A reader who looks at another panel can go on scrolling the page.
            keeps_focus = self.state.focus in ("page", "question") and self.workspace.main.display
            self.state.bring_panel_to_front(panel_ids[index], take_focus=not keeps_focus)

    def action_bring_focused_panel_to_front(self) -> None:
        self.state.bring_panel_to_front(self.state.focused_panel_id)

    def action_zoom(self) -> None:
        self.state.toggle_zoom()

    def action_toggle_projector(self) -> None:
        self.state.toggle_projector()

    def action_back(self) -> None:
        if self.state.is_back_to_quiz:
            self.action_open_quiz()
        elif self.state.is_back_to_exam:
            self._return_to_exam_results()
        else:
            self.state.go_back()

    def action_next_page(self) -> None:
        if topic := self.state.claim_topic_test():
            self._open_topic_test(topic)
        else:
            self.state.open_next_page()
            self.state.offer_exercise()

    def action_submit_challenge(self) -> None:
        self.state.submit_challenge()

    def action_unlink_note(self) -> None:
        repository.unlink_note(self.store, self.state.browser.page.id)
        self.state.show_message("Unlinked. `mlscope notes relink` undoes that.")

    # Other screens. A heavy one is imported by its action, to keep it out of the start-up time.

    def action_go_to_route(self) -> None:
        self.open_picker(page_pickers.build_route_picker(self.state))

    def action_search(self) -> None:
        self.open_picker(page_pickers.build_search_picker(self.state))

    def action_choose_challenge(self) -> None:
        self.open_picker(page_pickers.build_challenge_picker(self.state))

    def action_choose_data(self) -> None:
        from mlscope.tui.screens.data import DataDialog

        DataDialog(self).ask_table()

    def action_export(self) -> None:
        from mlscope.tui.screens.export import ExportDialog

        if self.state.view:
            ExportDialog(self, self.state.view.build_deferred_panels()).ask_format()

    def action_write_exercise(self, exercise_id: str = "") -> None:
        from mlscope.tui.screens.exercise import choose_exercise

        choose_exercise(self, exercise_id)

    def action_show_source(self) -> None:
        from mlscope.tui.screens.source import SourceScreen

        def write_exercise(exercise_id: str | None) -> None:
            if exercise_id:
                with self.report_errors():
                    self.action_write_exercise(exercise_id)

        if self.state.view:
            self.app.push_screen(SourceScreen(self.state.view, self.render_theme), write_exercise)

    def action_show_help(self) -> None:
        sections = describe_explorer_keys()
        if view := self.state.view:
            settings = {control.name: control.description for control in view.controls}
            sections[f"Settings of the {view.address.lab} lab"] = settings
        self.app.push_screen(
            build_help_screen(sections, self.render_theme, self.store.error_message)
        )

    def action_open_lab(self, lab_id: str) -> None:
        self.state.open_lab(lab_id)

    def action_open_palette(self) -> None:
        entries = [
            (f"{id} lab", str(load_lab_class(id).__doc__), f"open_lab({id!r})")
            for id in list_lab_ids()
        ]
        entries += [
            (binding.description, f"({format_keys(binding)})", binding.action)
            for binding in self.BINDINGS
            if isinstance(binding, Binding) and binding.description
            if not binding.action.startswith(("back", "select_panel", "open_palette"))
        ]
        entries.append(("Unlink this note of yours from its lab", "", "unlink_note"))
        commands = [
            PaletteCommand(name, detail, partial(self.run_action, action))
            for name, detail, action in entries
        ]
        self.app.push_screen(LabPalette(commands, self.render_theme))

    def action_choose_exam(self) -> None:
        from mlscope.tui.screens.exam_picker import open_exam_picker

        open_exam_picker(self)

    def _open_topic_test(self, topic: str) -> None:
        from mlscope.tui.screens.exam_picker import open_topic_test

        open_topic_test(self, topic)

    def _return_to_exam_results(self) -> None:
        from mlscope.tui.screens.exam_picker import open_exam_results

        self.state.leave_exam_question()
        open_exam_results(self)

    def action_open_quiz(self, topic: str | None = None) -> None:
        from mlscope.study.quiz import QuizOptions
        from mlscope.tui.screens.quiz import QuizScreen

        self.state.save()  # The pages just read come first.
        options = QuizOptions(topic) if topic else None
        self.app.push_screen(QuizScreen(self.state, self.render_theme, options))

    def action_open_progress(self) -> None:
        from mlscope.tui.screens.progress import ProgressChoice, ProgressScreen

        def follow_choice(choice: ProgressChoice | None) -> None:
            if choice and choice.concept_id:
                self.state.open_page_by_id(choice.concept_id)
            elif choice:
                with self.report_errors():
                    self.action_open_quiz(choice.topic)

        self.state.save()  # So that the page just read is counted.
        self.app.push_screen(ProgressScreen(self.state, self.render_theme), follow_choice)

    # Messages from widgets

    def on_key(self) -> None:
        if self.state.message:
            self.state.show_message("")

    def on_mouse_down(self) -> None:
        self.state.show_message("")

    def on_click(self, event: events.Click) -> None:
        if event.widget and (pane := self.workspace.find_pane(event.widget)):
            self.state.focus_pane(*pane)

    def on_tree_node_selected(self, event: Tree.NodeSelected[str]) -> None:
        with self.report_errors():
            if (id := event.node.data) and id.startswith(repository.DECK_ID_PREFIX):
                deck = id.removeprefix(repository.DECK_ID_PREFIX)
                self.open_picker(page_pickers.build_deck_picker(self.state, deck))
            elif id:
                self.state.open_listed_page(id)

    def on_page_view_link_followed(self, event: PageView.LinkFollowed) -> None:
        with self.report_errors():
            self.state.follow_link(event.address)

    def on_panel_view_cursor_moved(self, event: PanelView.CursorMoved) -> None:
        with self.report_errors():
            self.state.set_value(event.setting, event.value)

    def on_settings_list_clicked(self, event: SettingsList.Clicked) -> None:
        if (control := self.state.selected_control) and control.name == event.name:
            self.action_type_value()
        self.state.select_setting(event.name)

    def on_tab_bar_clicked(self, event: TabBar.Clicked) -> None:
        self.action_select_panel(event.index)

    def on_timeline_bar_clicked(self, event: TimelineBar.Clicked) -> None:
        if view := self.state.view:
            self.state.go_to_step(round(event.fraction * view.lab.last_step))

    def on_question_view_answered(self, event: QuestionView.Answered) -> None:
        self.state.answer_question(event.response, event.verdict)

    def on_question_view_continued(self) -> None:
        self.state.step_by(1)
