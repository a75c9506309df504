"""A threshold slider on the score axis. It cuts two histograms into a confusion matrix's cells."""

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.labs.core.formatting import format_compact
from mlscope.labs.core.panels import SliderPanel, StyledText, StyleRole
from mlscope.tui.rendering.canvas import DOWNWARD_BLOCKS, UPWARD_BLOCKS
from mlscope.tui.rendering.lines import Drawing, Line, clip_line, justify_ends, make_gap
from mlscope.tui.rendering.theme import Theme

LABEL_LINE_COUNT = 5


def draw_slider_panel(panel: SliderPanel, width: int, height: int, theme: Theme) -> Drawing:
    low, high = panel.ends
    fraction = min(max((panel.threshold - low) / (high - low), 0), 1)
    handle = round(fraction * (width - 1))
    bar_height = max(1, (height - LABEL_LINE_COUNT) // 2)
    (tn, fp), (fn, tp) = panel.matrix.tolist()

    def draw_counts(left: StyledText, right: StyledText, code: int) -> Line:
        name = [
            theme.make_segment("actual ", "muted"),
            theme.render_text(StyledText(panel.classes[code], code)),
        ]
        ends = [[theme.render_text(text, bold=True)] for text in (left, right)]
        return justify_ends([*ends[0], make_gap(3), *name], ends[1], width, theme)

    track = [
        theme.make_segment("━" * handle, "muted"),
        theme.make_segment("█", "accent"),
        theme.make_segment("━" * (width - handle - 1), "accent"),
    ]
    label = f"negative ◂ {format_compact(panel.threshold)} ▸ positive"
    indent = min(max(handle - len(label) // 2, 0), max(width - len(label), 0))
    scale = [[theme.make_segment(f"score {format_compact(end)}", "muted")] for end in panel.ends]
    negatives, positives = (_resample(counts, width) for counts in panel.histograms)
    lines = [
        draw_counts(StyledText(f"FN {fn:,}", "bad"), StyledText(f"TP {tp:,}", "good"), 1),
        *reversed(_draw_bars(positives, bar_height, handle, ("bad", "good"), UPWARD_BLOCKS, theme)),
        [make_gap(indent), theme.make_segment(label, "accent", bold=True)],
        track,
        justify_ends(scale[0], scale[1], width, theme),
        *_draw_bars(negatives, bar_height, handle, ("good", "bad"), DOWNWARD_BLOCKS, theme),
        draw_counts(StyledText(f"TN {tn:,}", "good"), StyledText(f"FP {fp:,}", "bad"), 0),
    ]
    return Drawing([clip_line(line, width, theme) for line in lines])


def _resample(counts: Floats, width: int) -> Floats:
    """Return `width` bins, scaled to a maximum of 1. The root keeps a thin tail visible."""
    cumulative = np.concatenate([[0], np.cumsum(counts)])
    edges = np.linspace(0, len(counts), width + 1)
    bins = np.diff(np.interp(edges, np.arange(len(cumulative)), cumulative)).clip(0).round(9)
    return np.sqrt(bins / (bins.max() or 1))


def _draw_bars(
    heights: Floats,
    line_count: int,
    handle: int,
    roles: tuple[StyleRole, StyleRole],
    blocks: str,
    theme: Theme,
) -> list[Line]:
    """Return a histogram's lines from its base, with the threshold's rule beyond its bar."""
    lines = []
    for level in range(line_count):
        eighths = np.ceil(8 * (heights * line_count - level)).clip(0, 8).astype(int)
        text = "".join(blocks[size] for size in eighths)
        left, right = text[:handle], text[handle + 1 :]
        lines.append(
            [
                theme.make_segment(left, roles[0]),
                theme.make_segment(text[handle].strip() or "┃", "accent"),
                theme.make_segment(right, roles[1]),
            ]
        )
    return lines
