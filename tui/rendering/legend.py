"""The entries of a plot's legend."""

from rich.segment import Segment

from mlscope.labs.core import plots
from mlscope.labs.core.formatting import format_compact
from mlscope.labs.core.panels import StyledText
from mlscope.tui.rendering.lines import Line, clip_line
from mlscope.tui.rendering.theme import HEATMAP_COLORS, HEATMAP_GLYPHS, Theme

MAX_CLASS_COUNT = 8
MAX_CLASS_WIDTH = 24


def draw_legend_entries(plot: plots.PlotPanel, theme: Theme) -> list[Line]:
    entries = [
        clip_line([theme.render_text(StyledText(name, class_index))], MAX_CLASS_WIDTH, theme)
        for class_index, name in enumerate(plot.classes[:MAX_CLASS_COUNT])
    ]
    if (hidden_count := len(plot.classes) - MAX_CLASS_COUNT) > 0:
        entries.append([theme.make_segment(f"and {hidden_count} more", "muted")])
    for layer in plot.layers:
        if isinstance(layer, plots.Points) and layer.hollow is not None and layer.hollow.any():
            glyph = theme.get_glyph(layer.role if layer.classes is None else 0, hollow=True)
            entries.append([theme.make_segment(f"{glyph} held out", "muted")])
    for layer in plot.layers:
        if isinstance(layer, plots.Heatmap):
            entries.append(_draw_color_bar(layer, theme))
        elif not isinstance(layer, plots.Regions | plots.PointNames) and layer.label:
            is_marker = isinstance(layer, plots.Marker)
            symbol = theme.make_segment(_get_symbol(layer, theme), layer.role, reverse=is_marker)
            entries.append([symbol, theme.make_segment(f" {layer.label}", layer.role)])
    return entries


def _get_symbol(layer: plots.PlotLayer, theme: Theme) -> str:
    match layer:
        case plots.Line(role=role):
            return "─" + theme.get_glyph(role)
        case plots.ReferenceLine(x=x):
            return "┄" if x is None else "┆"
        case plots.Histogram(heights=heights):
            return "▪↓" if heights.min() < 0 else "▪"  # A full block would extend a bar below it.
        case plots.Points(role=role) | plots.Marker(role=role):
            return theme.get_glyph(role)
    return "." if theme.is_ascii else "⠒"


def _draw_color_bar(heatmap: plots.Heatmap, theme: Theme) -> Line:
    bar = [theme.make_segment(HEATMAP_GLYPHS, "muted")]
    if theme.color_count == 256:
        bar = [Segment(" ", theme.get_style("plain", background=color)) for color in HEATMAP_COLORS]
    prefix = f"{heatmap.label} {format_compact(heatmap.low, 3)} ".lstrip()
    suffix = f" {format_compact(heatmap.high, 3)}"
    return [theme.make_segment(prefix, "muted"), *bar, theme.make_segment(suffix, "muted")]
