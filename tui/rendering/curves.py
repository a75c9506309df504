"""Rasterizes lines into braille dots. Coordinates are normalized to the unit square.

A result has shape (height, width) and holds each cell's braille bits, with row 0 at the top.
plotext draws a plot's sole labeled curve that is constant over a run, such as cost against
iteration, and its results are cached. It takes about 4 ms a line, so numpy draws all other
lines. Only this module calls plotext, which cannot handle NaN or coordinates far outside the plot.
"""

from functools import lru_cache

import numpy as np

from mlscope.algorithms.arrays import Bools, Floats, Ints

BRAILLE_OFFSET = 0x2800
DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
MAX_POINT_COUNT = 1500


def rasterize_curve(x: Floats, y: Floats, width: int, height: int) -> Ints:
    starts, ends = _clip_segments(_downsample_points(x, y), width, height)
    lengths = np.abs(ends - starts).max(axis=1)
    segment_indices = np.repeat(np.arange(len(lengths)), lengths + 1)
    first_dot_indices = np.cumsum(lengths + 1) - lengths - 1
    distances = np.arange(len(segment_indices)) - first_dot_indices[segment_indices]
    fractions = distances / np.maximum(lengths, 1)[segment_indices]
    offsets = (ends - starts)[segment_indices] * fractions[:, None]
    dot_x, dot_y = (starts[segment_indices] + offsets.round().astype(np.intp)).T
    dots = np.zeros((4 * height, 2 * width), dtype=bool)
    dots[-1 - dot_y, dot_x] = True
    return pack_dots(dots)


def rasterize_cached_curve(x: Floats, y: Floats, width: int, height: int) -> Ints:
    return _rasterize_with_plotext(_downsample_points(x, y).tobytes(), width, height)


def pack_dots(dots: Bools) -> Ints:
    """Return the braille bits of each block of 4 rows by 2 columns of `dots`."""
    cells = dots.reshape(len(dots) // 4, 4, -1, 2)
    return np.einsum("rick,ik->rc", cells, DOT_BITS)


@lru_cache(maxsize=64)
def _rasterize_with_plotext(point_bytes: bytes, width: int, height: int) -> Ints:
    starts, ends = _clip_segments(np.frombuffer(point_bytes).reshape(-1, 2), width, height)
    if not len(starts):
        return np.zeros((height, width), dtype=np.intp)
    import plotext  # Slow to import, and many scenes do not need it.

    plotext.clear_figure()
    plotext.theme("clear")
    plotext.frame(False)
    plotext.xticks([])
    plotext.yticks([])
    plotext.limit_size(False, False)
    plotext.plot_size(width, height)
    plotext.xlim(0, 2 * width - 1)
    plotext.ylim(0, 4 * height - 1)
    breaks = np.flatnonzero((starts[1:] != ends[:-1]).any(axis=1)) + 1
    for start, vertices in zip(starts[np.append(0, breaks)], np.split(ends, breaks), strict=True):
        polyline = np.vstack([start, vertices])
        is_distinct = np.append(True, np.diff(polyline, axis=0).any(axis=1))
        plotext.plot(*polyline[is_distinct].T.tolist(), marker="braille")
    text = plotext.build().replace("\x1b[0m", "").replace("\n", "")
    code_points = np.frombuffer(text.encode("utf-32-le"), dtype="<u4").astype(np.intp)
    return np.maximum(code_points - BRAILLE_OFFSET, 0).reshape(height, width)


def _downsample_points(x: Floats, y: Floats) -> Floats:
    """Keep the first, minimum and maximum point of each bucket, which preserves spikes."""
    points = np.stack([x, y], axis=1)
    if len(points) <= MAX_POINT_COUNT:
        return points
    bucket_size = -(-len(points) * 3 // MAX_POINT_COUNT)
    buckets = np.pad(y, (0, -len(points) % bucket_size), "edge").reshape(-1, bucket_size)
    first_offsets = np.zeros(len(buckets), dtype=np.intp)
    offsets = np.sort([first_offsets, buckets.argmin(axis=1), buckets.argmax(axis=1)], axis=0)
    indices = (offsets + bucket_size * np.arange(len(buckets))).T.ravel()
    return points[np.append(np.minimum(indices, len(points) - 1), -1)]


def _clip_segments(points: Floats, width: int, height: int) -> tuple[Ints, Ints]:
    """Clip a polyline to the plot, and return the start and end dot of each remaining segment."""
    points, dot_counts = points.clip(-1e6, 1e6), np.array([2 * width, 4 * height])
    origins, deltas = points[:-1], np.diff(points, axis=0)
    # Liang-Barsky: the parameter t at which each segment enters and exits the unit square.
    divisors = np.where(np.abs(deltas) < 1e-30, 1e-30, deltas)
    t_low, t_high = (-1e-9 - origins) / divisors, (1 + 1e-9 - origins) / divisors
    t_entry = np.minimum(t_low, t_high).max(axis=1, initial=0)
    t_exit = np.maximum(t_low, t_high).min(axis=1, initial=1)
    is_visible = t_entry <= t_exit
    starts, ends = (
        ((origins + t[:, None] * deltas)[is_visible] * dot_counts).astype(np.intp)
        for t in (t_entry, t_exit)
    )
    return starts.clip(0, dot_counts - 1), ends.clip(0, dot_counts - 1)
