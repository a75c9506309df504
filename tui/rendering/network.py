"""Draws a neural network from left to right, as a window of layers around the marked unit."""

from itertools import groupby

import numpy as np

from mlscope.labs.core.panels import NetworkPanel, StyleRole
from mlscope.tui.rendering.curves import BRAILLE_OFFSET, rasterize_curve
from mlscope.tui.rendering.lines import Drawing, Line, make_gap
from mlscope.tui.rendering.theme import Theme

UNIT_WIDTH, UNIT_HEIGHT = 7, 3
MIN_GAP, MAX_GAP, MAX_ROWS_PER_UNIT = 7, 34, 8


def draw_network(panel: NetworkPanel, width: int, height: int, theme: Theme) -> Drawing:
    layer_count = min(len(panel.layers), max(2, (width + MIN_GAP) // (UNIT_WIDTH + MIN_GAP)))
    marked_layer = panel.marked[0] if panel.marked else 0
    first = max(0, min(marked_layer - layer_count // 2, len(panel.layers) - layer_count))
    gap = max(1, min(MAX_GAP, (width - layer_count * UNIT_WIDTH) // (layer_count - 1)))
    unit_count = max(map(len, panel.layers))
    height = max(UNIT_HEIGHT * unit_count, min(height, MAX_ROWS_PER_UNIT * unit_count))
    grid = _Grid(layer_count * (UNIT_WIDTH + gap) - gap, height, theme)
    rows = [
        [int((index + 0.5) * height / len(units)) for index in range(len(units))]
        for units in panel.layers
    ]
    for offset, layer in enumerate(range(first, first + layer_count)):
        column = offset * (UNIT_WIDTH + gap)
        if offset:
            _draw_edges(grid, panel, layer, rows, column - gap, gap)
        for index, unit in enumerate(panel.layers[layer]):
            row, is_marked = rows[layer][index], panel.marked == (layer, index)
            role: StyleRole = "accent" if is_marked else "plain"
            grid.write_centered(row - 1, column, unit.value, "train")
            grid.write_centered(row, column, f"({unit.name})", role, "─")
            grid.write_centered(row + 1, column, unit.gradient, "test")
    focus_index = rows[marked_layer][panel.marked[1]] if panel.marked else None
    indent = make_gap((width - len(grid.cells[0])) // 2)
    return Drawing([[indent, *line] for line in grid.render_lines(width)], focus_index)


def _draw_edges(
    grid: "_Grid", panel: NetworkPanel, layer: int, rows: list[list[int]], column: int, gap: int
) -> None:
    """Draw the edges into `layer`. Those in use at this step are highlighted and labeled."""
    faint, highlighted, labels = [], [], []
    for source, target in np.ndindex(len(rows[layer - 1]), len(rows[layer])):
        ends = rows[layer - 1][source], rows[layer][target]
        if panel.is_backward and panel.marked == (layer - 1, source):
            position = 0.7
        elif not panel.is_backward and panel.marked == (layer, target):
            position = 0.3
        else:
            faint.append(ends)
            continue
        highlighted.append(ends)
        text = panel.layers[layer][target].weights[source][:gap]
        start = round(position * gap - len(text) / 2)
        row = round(ends[0] + position * (ends[1] - ends[0]))
        labels.append((row, column + max(0, min(start, gap - len(text))), text))
    grid.draw_segments(faint, column, gap, "muted")
    grid.draw_segments(highlighted, column, gap, "accent")
    for row, start, text in labels:
        grid.write(row, start, text, "plain")


class _Grid:
    """Cells of one character and its style role."""

    def __init__(self, width: int, height: int, theme: Theme) -> None:
        self.theme = theme
        self.cells: list[list[tuple[str, StyleRole]]] = [
            [(" ", "plain")] * width for _ in range(height)
        ]

    def write(self, row: int, column: int, text: str, role: StyleRole) -> None:
        self.cells[row][column : column + len(text)] = [(character, role) for character in text]

    def write_centered(
        self, row: int, column: int, text: str, role: StyleRole, fill: str = " "
    ) -> None:
        text = self.theme.sanitize_text(text)[:UNIT_WIDTH]
        self.write(row, column, fill * UNIT_WIDTH, "muted")
        self.write(row, column + (UNIT_WIDTH - len(text)) // 2, text, role)

    def draw_segments(
        self, row_pairs: list[tuple[int, int]], column: int, width: int, role: StyleRole
    ) -> None:
        """Draw straight lines across `width` columns, each from one row to another."""
        if not row_pairs:
            return
        height = len(self.cells)
        x = np.tile([0, 1, np.nan], len(row_pairs))
        y = 1 - (np.ravel([(*pair, np.nan) for pair in row_pairs]) + 0.4) / height
        bits = rasterize_curve(x, y, width, height)
        for row, offset in np.argwhere(bits).tolist():
            glyph = chr(BRAILLE_OFFSET + bits[row, offset])
            if self.theme.is_ascii:
                glyph = "." if role == "muted" else "*"
            self.write(row, column + offset, glyph, role)

    def render_lines(self, width: int) -> list[Line]:
        return [
            [
                self.theme.make_segment(
                    "".join(character for character, _ in run), role, bold=role == "accent"
                )
                for role, run in groupby(row[:width], key=lambda cell: cell[1])
            ]
            for row in self.cells
        ]
