"""The hierarchical clustering lab's sentences."""

import math

from mlscope.algorithms.cluster.agglomerative import Merge
from mlscope.labs.common.equations import format_list
from mlscope.labs.core.formatting import (
    format_compact,
    format_count,
    format_equation,
    format_mean,
    format_number,
)
from mlscope.labs.hierarchical.result import HierarchicalResult

LINKAGE_DEFINITIONS = {
    "single": "that of their nearest pair of rows",
    "complete": "that of their farthest pair of rows",
    "average": "the mean over their pairs of rows",
    "ward": "set by how much merging adds to inertia",
}
MAX_LISTED_PAIRS = 6


def build_caption(result: HierarchicalResult, step: int) -> str:
    if not step:
        return (
            f"Each of the {result.space.row_count:,} rows starts as its own cluster, and each step "
            "merges the two closest. The linkage is the distance between two clusters: for "
            f"{result.linkage}, {LINKAGE_DEFINITIONS[result.linkage]}. The dendrogram is a tree "
            "that draws each merge at that distance, its height."
        )
    merge = result.dendrogram.merges[step - 1]
    return f"{describe_merge(result, merge)} {_describe_remainder(result, step)}"


def describe_merge(result: HierarchicalResult, merge: Merge) -> str:
    start = f"The closest clusters are {format_pair(result, merge.left, merge.right)}."
    pairs, height = result.get_pair_distances(merge.left, merge.right), format_number(merge.height)
    if pairs.size == 1:
        distance = _format_distance(result, merge)
        return f"{start} Two rows merge at the distance between them, {distance}."
    if result.linkage == "ward":
        a, b = pairs.shape
        equation = format_equation(
            f"{{}} × √(2×{a}×{b}/{a + b})",
            lambda distance: distance * math.sqrt(2 * a * b / (a + b)),
            height,
            result.compute_centroid_distance(merge.left, merge.right),
        )
        return f"{start} Ward's height weights their centroids' distance by size: {equation}."
    if result.linkage == "average":
        mean = format_mean(merge.height, pairs.size)
        return f"{start} They merge at the mean of their {pairs.size:,} distances, {mean}."
    extreme = "smallest" if result.linkage == "single" else "largest"
    low, high = map(format_compact, (pairs.min(), pairs.max()))
    listing = f"their {pairs.size:,} distances ({low} to {high})"
    if pairs.size <= MAX_LISTED_PAIRS:
        listing = f"the distances {format_list(pairs.flat)}"
    name = result.linkage.title()
    return f"{start} {name} linkage takes the {extreme} of {listing}, which is {height}."


def format_pair(result: HierarchicalResult, first: int, second: int) -> str:
    nodes = sorted((first, second), key=lambda node: result.dendrogram.get_members(node).min())
    return " and ".join(map(result.get_cluster_name, nodes))


def _format_distance(result: HierarchicalResult, merge: Merge) -> str:
    height = format_number(merge.height)
    if not result.has_coordinates or result.space.feature_count != 2:
        return height
    gaps = abs(result.space.Z[merge.left] - result.space.Z[merge.right])
    return format_equation("√({}² + {}²)", math.hypot, height, *gaps, digits=4)


def _describe_remainder(result: HierarchicalResult, step: int) -> str:
    remainder = f"That leaves {format_count(result.space.row_count - step, 'cluster')}"
    if step < result.cut_step or result.cut_step == result.last_step:
        return f"{remainder}."
    if step == result.cut_step:
        return f"{remainder}: cut here for n_clusters."
    cut_count = result.space.row_count - result.cut_step
    return f"{remainder}; the dashed cut gives {cut_count:,}."
