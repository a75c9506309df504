"""The lines around a lab's panels: its header, tabs, notices and timeline."""

import math
from collections.abc import Sequence
from functools import lru_cache

from textual import events
from textual.message import Message

from mlscope.labs.core.metric_names import format_metric_name
from mlscope.labs.core.panels import StyledText, StyleRole
from mlscope.labs.core.settings import SettingControl
from mlscope.labs.core.view import View
from mlscope.tui.rendering.lines import (
    Line,
    clip_line,
    draw_slider,
    fit_line,
    justify_ends,
    make_gap,
    measure_width,
)
from mlscope.tui.rendering.scene import draw_heading, draw_metric
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.widgets.bars import Bar, draw_brand
from mlscope.tui.widgets.settings_list import MAX_CONTROL_WIDTH, draw_control

MAX_RESERVED_HEADING_WIDTH = 44
MIN_WIDTH_FOR_SETTING = 70


def draw_header(view: View | None, has_metrics: bool, theme: Theme, width: int) -> Line:
    brand = draw_brand(theme)
    if view is None:
        return brand
    heading, metrics = [make_gap(1), *draw_heading(view, theme)], view.scene.metrics
    free_width = width - min(measure_width(heading), MAX_RESERVED_HEADING_WIDTH)
    figures: Line = []
    previous_measure = ""
    for name in view.lab.headline if has_metrics else ():
        if name not in metrics or (
            name.startswith(("test_", "best_")) and math.isnan(metrics[name])
        ):
            continue
        # "train accuracy 0.9  test 0.8" names the measure once.
        split, _, measure = name.partition("_")
        label = format_metric_name(split if measure and measure == previous_measure else name)
        figure = [*draw_metric(label, metrics[name], theme), make_gap(2)]
        if measure_width(figures + figure) <= free_width:
            figures += figure
            previous_measure = measure
    if measure_width(brand + heading + figures) < width:
        heading = brand + heading
    return justify_ends(heading, [*figures[:-1], make_gap(1)], width, theme)


def draw_notice(text: StyledText, overflow_hint: str, aside: str, theme: Theme, width: int) -> Line:
    """Return `text`, then `overflow_hint` if it is cut short, or `aside` if that fits too."""
    line = [make_gap(1), theme.render_text(text)]
    suffix = [theme.make_segment(f"{aside} ", "muted")]
    if measure_width(line) > width:
        suffix = [theme.make_segment(f"{overflow_hint} ", "accent")] if overflow_hint else []
    elif measure_width(line + suffix) + 2 > width:
        suffix = []
    return justify_ends(line, suffix, width, theme)


class TabBar(Bar):
    class Clicked(Message):
        def __init__(self, index: int) -> None:
            super().__init__()
            self.index = index

    _tab_widths: Sequence[int] = ()

    def show_tabs(self, titles: Sequence[str], visible: Sequence[int], theme: Theme) -> None:
        """`visible` holds the indices of the panels on screen, with the main one first."""

        def draw(width: int) -> Line:
            tabs = _draw_tabs(tuple(titles), tuple(visible), width, theme)
            self._tab_widths = list(map(measure_width, tabs))
            return [segment for tab in tabs for segment in tab]

        self.show(draw)

    def on_click(self, event: events.Click) -> None:
        for index in range(len(self._tab_widths)):
            if event.x < sum(self._tab_widths[: index + 1]):
                self.post_message(self.Clicked(index))
                return


@lru_cache(maxsize=4)
def _draw_tabs(
    titles: tuple[str, ...], visible: tuple[int, ...], width: int, theme: Theme
) -> list[Line]:
    """Return a tab for each panel. To fit, long titles are truncated, and then omitted."""

    def draw_tab(index: int, max_length: int, margin: int) -> Line:
        is_main = index in visible[:1]
        role: StyleRole = "accent" if is_main else "plain" if index in visible else "muted"
        title = [theme.make_segment(f" {titles[index]}{' ' * margin}", role, reverse=is_main)]
        if not is_main:
            title = clip_line(title, max_length + 1, theme) if max_length else []
        return [
            theme.make_segment(" ", role, reverse=is_main and margin > 0),
            theme.make_segment(str(index + 1), "accent", bold=True, reverse=is_main),
            *title,
        ]

    lengths = (20, 16, 14, 12, 10, 9, 8, 7, 6, 5, 4, 0)
    for max_length, margin in ((width, 1), (width, 0), *((length, 0) for length in lengths)):
        tabs = [draw_tab(index, max_length, margin) for index in range(len(titles))]
        if sum(map(measure_width, tabs)) <= width:
            break
    return tabs


class TimelineBar(Bar):
    class Clicked(Message):
        def __init__(self, fraction: float) -> None:
            super().__init__()
            self.fraction = fraction

    _slider_columns = range(0)

    def show_step(
        self, view: View, is_playing: bool, control: SettingControl | None, theme: Theme
    ) -> None:
        """`control` is the selected setting, for a layout with no settings list."""

        def draw(width: int) -> Line:
            has_setting = control and width >= MIN_WIDTH_FOR_SETTING
            setting = _draw_setting(control, theme) if control and has_setting else []
            last_step = view.lab.last_step
            text = f" step {view.step} of {last_step}".ljust(10 + 2 * len(str(last_step)))
            label = theme.make_segment(text + ("▶ " if is_playing else "  "), bold=True)
            slider_width = max(2, width - measure_width(setting) - label.cell_length - 1)
            self._slider_columns = range(label.cell_length, label.cell_length + slider_width)
            slider = draw_slider(view.step / max(last_step, 1), slider_width, theme)
            return [label, *slider, make_gap(1), *setting]

        self.show(draw)

    def show_progress(self, activity: str, fraction: float, theme: Theme) -> None:
        def draw(width: int) -> Line:
            label = theme.make_segment(f" {activity} {fraction:4.0%} ", "accent", bold=True)
            slider = draw_slider(fraction, max(2, min(30, width - label.cell_length - 24)), theme)
            return [label, *slider, theme.make_segment("  b or Esc cancels", "muted")]

        self._slider_columns = range(0)
        self.show(draw)

    def on_click(self, event: events.Click) -> None:
        columns = self._slider_columns
        if event.x in columns:
            self.post_message(self.Clicked((event.x - columns.start) / (len(columns) - 1)))


def _draw_setting(control: SettingControl, theme: Theme) -> Line:
    """Return the selected setting between the keys that select and change it."""
    before, after = (theme.make_segment(keys, "accent", bold=True) for keys in (" [ ] ", "  - +"))
    width = len(control.name) + max(5, len(control.value)) + (10 if control.is_slider else 5)
    line = [before, *draw_control(control, min(width, MAX_CONTROL_WIDTH - 11), theme, True), after]
    return fit_line(line, MAX_CONTROL_WIDTH, theme)
