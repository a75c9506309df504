"""Rasterizes a plot's layers onto a grid of terminal cells."""

from itertools import compress, groupby
from typing import Any, NamedTuple, assert_never

import numpy as np
from numpy.typing import ArrayLike
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from mlscope.algorithms.arrays import Bools, Floats, Ints
from mlscope.labs.core import plots
from mlscope.labs.core.panels import StyleRole
from mlscope.tui.rendering.curves import (
    BRAILLE_OFFSET,
    pack_dots,
    rasterize_cached_curve,
    rasterize_curve,
)
from mlscope.tui.rendering.lines import Line
from mlscope.tui.rendering.theme import (
    HEATMAP_COLORS,
    HEATMAP_GLYPHS,
    REGION_COLORS,
    REGION_GLYPHS,
    Theme,
    get_color,
    make_style,
)

# Indexed by the eighths of a cell that a bar fills. Unicode has few blocks aligned to the top.
UPWARD_BLOCKS = " ▁▂▃▄▅▆▇█"
DOWNWARD_BLOCKS, ASCII_DOWNWARD_BLOCKS = " ▔▔▀▀▀███", ' """#####'


class Foreground(NamedTuple):
    role: StyleRole = "plain"
    bold: bool = False
    reverse: bool = False
    color: int = 0
    """A 256-color index that overrides the role's color, or 0."""


class Canvas:
    """Every array has shape (height, width), with row 0 at the top."""

    def __init__(self, plot: plots.PlotPanel, width: int, height: int, theme: Theme) -> None:
        self.plot, self.width, self.height, self.theme = plot, width, height, theme
        self.lines = [layer for layer in plot.layers if isinstance(layer, plots.Line)]
        self.glyphs = np.full((height, width), " ")
        self.braille_bits = np.zeros((height, width), dtype=np.intp)
        self.backgrounds = np.zeros((height, width), dtype=np.intp)
        self.foregrounds = [Foreground()]
        self.foreground_indices = np.zeros((height, width), dtype=np.intp)
        self.checkerboard = np.add.outer(np.arange(height), np.arange(width)) % 2 == 0
        self.is_reserved = np.zeros((height, width), dtype=bool)
        """Alternate cells of the labeled lines, which later lines must not overwrite."""

    def render_lines(self) -> list[Line]:
        for layer in self.plot.layers:
            self._draw_layer(layer)
        # A blank cell inherits the foreground on its left, which saves an escape sequence.
        indices = self.foreground_indices
        is_reversed = np.array([foreground.reverse for foreground in self.foregrounds])[indices]
        needs_own_style = (self.glyphs != " ") | is_reversed | np.roll(is_reversed, 1, axis=1)
        sources = np.maximum.accumulate(np.where(needs_own_style, np.arange(self.width), 0), axis=1)
        style_keys = np.take_along_axis(indices, sources, axis=1) * 256 + self.backgrounds
        styles = {
            key: self._get_style(*divmod(key, 256)) for key in set(style_keys.ravel().tolist())
        }
        rows = zip(self.glyphs.tolist(), style_keys.tolist(), strict=True)
        return [self._render_row(glyphs, keys, styles) for glyphs, keys in rows]

    def _get_style(self, foreground_index: int, background: int) -> Style:
        role, bold, reverse, color = self.foregrounds[foreground_index]
        if color:
            return make_style(color, background)
        return self.theme.get_style(role, bold, reverse, background)

    def _render_row(self, glyphs: list[str], keys: list[int], styles: dict[int, Style]) -> Line:
        line, start = [], 0
        for key, run in groupby(keys):
            stop = start + len(list(run))
            text = "".join(glyphs[start:stop])
            text = self.theme.sanitize_text(text) if self.theme.is_ascii else text
            line.append(Segment(text, styles[key]))
            start = stop
        return line

    def _draw_layer(self, layer: plots.PlotLayer) -> None:
        match layer:
            case plots.Line():
                self._draw_line(layer)
            case plots.Points():
                self._draw_points(layer)
            case plots.PointNames():
                self._draw_point_names(layer)
            case plots.Marker():
                self._draw_marker(layer)
            case plots.ReferenceLine():
                self._draw_reference_line(layer)
            case plots.Histogram():
                self._draw_histogram(layer)
            case plots.Regions():
                self._draw_regions(layer)
            case plots.Heatmap():
                self._draw_heatmap(layer)
            case plots.Contours():
                self._draw_contours(layer)
            case _:
                assert_never(layer)

    def _set_cells(self, cells: Any, glyphs: ArrayLike, foreground: Foreground) -> None:
        """Write `glyphs` to `cells`, which is any numpy index into the canvas."""
        if foreground not in self.foregrounds:
            self.foregrounds.append(foreground)
        self.glyphs[cells], self.braille_bits[cells] = glyphs, 0
        self.foreground_indices[cells] = self.foregrounds.index(foreground)

    def _add_braille(self, bits: Ints, role: StyleRole) -> None:
        """Merge `bits` with the braille dots already in each cell."""
        cells = bits > 0
        merged_bits = (bits | self.braille_bits)[cells]
        braille = (merged_bits + BRAILLE_OFFSET).astype(np.uint32).view("U1")
        glyphs = self.theme.get_glyph(role) if self.theme.is_ascii else braille
        self._set_cells(cells, glyphs, Foreground(role))
        self.braille_bits[cells] = merged_bits

    def _locate_points(self, x: ArrayLike, y: ArrayLike) -> tuple[Ints, Ints, Bools]:
        """Return the rows and columns of the points inside the axes, and a mask of those points."""
        unit_x, unit_y = np.atleast_1d(self.plot.x.normalize(x), self.plot.y.normalize(y))
        is_inside = (np.abs(unit_x - 0.5) <= 0.5 + 1e-9) & (np.abs(unit_y - 0.5) <= 0.5 + 1e-9)
        rows = self.height - 1 - quantize(unit_y[is_inside], self.height)
        return rows, quantize(unit_x[is_inside], self.width), is_inside

    def _draw_line(self, line: plots.Line) -> None:
        visible_indices = np.flatnonzero(line.x <= (np.inf if line.until is None else line.until))
        glyph = self.theme.get_glyph(line.role)
        if len(visible_indices) > 1:
            bits = self._rasterize_line(line)
            # A cell has one foreground color, so overlapping lines alternate.
            self._add_braille(np.where(self.is_reserved, 0, bits), line.role)
            if line.label and line.role != "muted":
                self.is_reserved |= (bits > 0) & self.checkerboard
            # Without color, a glyph in every seventh column identifies the line.
            if line.label and not self.theme.color_count and len(self.lines) > 1:
                columns = np.flatnonzero(bits.any(axis=0))[2 * self.lines.index(line) % 7 :: 7]
                cells = bits[:, columns].argmax(axis=0), columns
                self._set_cells(cells, glyph, Foreground(line.role))
        if len(visible_indices) and (line.label or len(visible_indices) == 1):
            last_index = visible_indices[-1]
            last_cell = self._locate_points(line.x[last_index], line.y[last_index])[:2]
            self._set_cells(last_cell, glyph, Foreground(line.role, bold=True))

    def _rasterize_line(self, line: plots.Line) -> Ints:
        unit_x, unit_y = self.plot.x.normalize(line.x), self.plot.y.normalize(line.y)
        if line.until is None:
            return rasterize_curve(unit_x, unit_y, self.width, self.height)
        is_only_curve = [other for other in self.lines if other.label] == [line]
        rasterize = rasterize_cached_curve if is_only_curve else rasterize_curve
        last_dot_column = quantize(self.plot.x.normalize([line.until]), 2 * self.width)
        mask = pack_dots(np.tile(np.arange(2 * self.width) <= last_dot_column, (4, 1)))
        return rasterize(unit_x, unit_y, self.width, self.height) & mask

    def _draw_points(self, points: plots.Points) -> None:
        rows, columns, is_inside = self._locate_points(points.x, points.y)
        classes, hollow, emphasis = (
            np.zeros(len(rows), np.intp) if values is None else values[is_inside].astype(np.intp)
            for values in (points.classes, points.hollow, points.emphasis)
        )
        # Of the points in one cell, the most emphasized is drawn, and a filled before a hollow one.
        order = np.argsort(2 * emphasis - hollow, kind="stable")
        cell_indices = (rows * self.width + columns)[order]
        top_index_by_cell = dict(zip(cell_indices.tolist(), order.tolist(), strict=True))
        top_indices = np.array(list(top_index_by_cell.values()), dtype=np.intp)
        group_keys = (classes * 6 + hollow * 3 + emphasis + 1)[top_indices]
        for key in set(group_keys.tolist()):
            indices = top_indices[group_keys == key]
            first = indices[0]
            role = points.role if points.classes is None else int(classes[first])
            glyph = self.theme.get_glyph(
                "muted" if emphasis[first] < 0 else role, bool(hollow[first])
            )
            foreground = Foreground(role, reverse=bool(emphasis[first] > 0))
            self._set_cells((rows[indices], columns[indices]), glyph, foreground)
        if points.region is not None and self.theme.color_count == 256:
            colors = _get_region_colors(points.region[is_inside][top_indices])
            self.backgrounds[rows[top_indices], columns[top_indices]] = colors

    def _draw_point_names(self, layer: plots.PointNames) -> None:
        rows, columns, is_inside = self._locate_points(layer.x, layer.y)
        is_free = (self.glyphs == " ") | (self.glyphs == "▀") | (self.braille_bits > 0)
        for row, column, name in zip(rows, columns, compress(layer.names, is_inside), strict=True):
            text = self.theme.sanitize_text(name)
            if any(cell_len(character) != 1 for character in text):  # It would shift the grid.
                continue
            # A free cell at its far end keeps a name from touching another point.
            for start, side in ((column + 1, 1), (column - len(text), -1)):
                stop = start + len(text)
                has_room = is_free[row, max(start + min(side, 0), 0) : stop + max(side, 0)].all()
                if has_room and start >= 0 and stop <= self.width:
                    self._set_cells((row, slice(start, stop)), list(text), Foreground("muted"))
                    is_free[row, start:stop] = False
                    break

    def _draw_marker(self, marker: plots.Marker) -> None:
        cell = self._locate_points(marker.x, marker.y)[:2]
        foreground = Foreground(marker.role, bold=True, reverse=True)
        self._set_cells(cell, self.theme.get_glyph(marker.role), foreground)

    def _draw_reference_line(self, line: plots.ReferenceLine) -> None:
        rows, columns, _ = self._locate_points(
            self.plot.x.low if line.x is None else line.x,
            self.plot.y.low if line.y is None else line.y,
        )
        if line.x is None:
            self._set_cells(rows, "┄", Foreground(line.role))
        else:
            self._set_cells((slice(None), columns), "┆", Foreground(line.role))

    def _draw_histogram(self, histogram: plots.Histogram) -> None:
        x_axis, y_axis, edges = self.plot.x, self.plot.y, histogram.edges
        is_downward = histogram.heights.min(initial=0) < 0
        bin_heights = np.abs(histogram.heights).astype(float)
        bin_indices = np.searchsorted(edges, x_axis.get_cell_centers(self.width), side="right") - 1
        column_heights = np.append(bin_heights, 0)[bin_indices]  # 0 outside the edges.
        # A bin narrower than a column may contain no cell center, so use each column's tallest bin.
        bin_centers = (edges[1:] + edges[:-1]) / 2
        _, columns, is_inside = self._locate_points(bin_centers, y_axis.low + 0 * bin_centers)
        np.maximum.at(column_heights, columns, bin_heights[is_inside])

        cell_counts = column_heights / (y_axis.high - y_axis.low) * self.height
        zero_row = round(float(y_axis.normalize(0)) * self.height)
        rows_from_bottom = np.arange(self.height)[::-1, None]
        offsets = zero_row - 1 - rows_from_bottom if is_downward else rows_from_bottom - zero_row
        eighths = np.where(offsets >= 0, np.ceil((cell_counts - offsets).clip(0, 1) * 8), 0)
        blocks = UPWARD_BLOCKS
        if is_downward:
            blocks = ASCII_DOWNWARD_BLOCKS if self.theme.is_ascii else DOWNWARD_BLOCKS
        glyphs = np.array(list(blocks))[eighths.astype(np.intp)]
        self._set_cells(eighths > 0, glyphs[eighths > 0], Foreground(histogram.role))
        if self.theme.color_count == 256:  # As a background, a bar stays visible under a line.
            is_full = glyphs == "█"
            self.glyphs[is_full] = " "
            self.backgrounds[is_full] = get_color(histogram.role, 256) or 0

    def _draw_regions(self, regions: plots.Regions) -> None:
        if self.theme.color_count != 256:
            self._draw_region_outlines(_resample(regions.grid, self.height, self.width))
        elif self.theme.is_ascii:
            self.backgrounds[:] = _get_region_colors(
                _resample(regions.grid, self.height, self.width)
            )
        else:
            # An upper half block has two colors, which doubles the vertical resolution.
            colors = _get_region_colors(_resample(regions.grid, 2 * self.height, self.width))
            upper_colors, self.backgrounds[:] = colors[::2], colors[1::2]
            is_split = upper_colors != self.backgrounds
            for color in set(upper_colors[is_split].tolist()):
                self._set_cells(is_split & (upper_colors == color), "▀", Foreground(color=color))

    def _draw_region_outlines(self, classes: Ints) -> None:
        is_stippled = (3 * np.arange(self.height)[:, None] + np.arange(self.width)) % 6 == 0
        for class_index in set(classes.astype(np.intp).ravel().tolist()):
            glyph = REGION_GLYPHS[class_index % len(REGION_GLYPHS)]
            self._set_cells(is_stippled & (classes == class_index), glyph, Foreground(class_index))
        outline = Foreground("muted")
        self._set_cells(np.diff(classes, axis=0, append=classes[-1:]) != 0, "_", outline)
        self._set_cells(np.diff(classes, axis=1, append=classes[:, -1:]) != 0, "│", outline)

    def _draw_heatmap(self, heatmap: plots.Heatmap) -> None:
        values = _resample(heatmap.grid, self.height, self.width)
        levels = compute_heatmap_levels(values, heatmap.low, heatmap.high)
        if self.theme.color_count == 256:
            self.backgrounds[:] = np.array(HEATMAP_COLORS)[levels]
        else:
            self._set_cells(..., np.array(list(HEATMAP_GLYPHS))[levels], Foreground("muted"))

    def _draw_contours(self, contours: plots.Contours) -> None:
        values = _interpolate_rows(contours.grid, 4 * self.height + 1)
        values = _interpolate_rows(values.T, 2 * self.width + 1).T
        bands = np.searchsorted(contours.levels, values[::-1])
        is_edge = (bands[:-1, :-1] != bands[1:, :-1]) | (bands[:-1, :-1] != bands[:-1, 1:])
        self._add_braille(pack_dots(is_edge), contours.role)


def quantize(fractions: Floats, bin_count: int) -> Ints:
    """Return each fraction's index among `bin_count` equal bins of [0, 1]. NaN maps to 0."""
    return np.fmin(np.fmax(fractions * bin_count, 0), bin_count - 1).astype(np.intp)


def compute_heatmap_levels(values: ArrayLike, low: float, high: float) -> Ints:
    """Return each value's index in HEATMAP_COLORS."""
    return quantize((np.asarray(values) - low) / (high - low or 1), len(HEATMAP_COLORS))


def _get_region_colors(classes: Ints) -> Ints:
    return np.array(REGION_COLORS)[classes.astype(np.intp) % len(REGION_COLORS)]


def _resample(grid: Floats | Ints, row_count: int, column_count: int) -> Any:
    """Resize `grid` by nearest-neighbor sampling, and flip it so that row 0 is at the top."""
    rows = quantize((np.arange(row_count) + 0.5) / row_count, grid.shape[0])
    columns = quantize((np.arange(column_count) + 0.5) / column_count, grid.shape[1])
    return grid[rows[::-1, None], columns]


def _interpolate_rows(grid: Floats, row_count: int) -> Floats:
    """Resize `grid` to `row_count` rows by linear interpolation."""
    positions = (np.linspace(0, len(grid), row_count) - 0.5).clip(0, len(grid) - 1)
    lower_rows = np.minimum(positions.astype(np.intp), len(grid) - 2)
    weights = (positions - lower_rows)[:, None]
    grid = np.nan_to_num(grid).clip(-1e300, 1e300)
    return grid[lower_rows] * (1 - weights) + grid[lower_rows + 1] * weights
