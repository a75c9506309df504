"""Find the merges of a hierarchical clustering.

Both algorithms return edges in no order of height. An edge (a, b, height) says that the clusters
that contain samples a and b merge at that height.
"""

from operator import itemgetter
from typing import TypeAlias

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints, use_small_buffers
from mlscope.algorithms.cluster.cluster_distances import LinkageMatrix, WardCentroids
from mlscope.algorithms.metrics.distance_matrix import DistanceMatrix

Edge: TypeAlias = tuple[int, int, float]
COMPACTION_INTERVAL = 128
SEARCHES_PER_MERGE = 4


def find_single_linkage_edges(distances: DistanceMatrix, n_samples: int) -> list[Edge]:
    """Grow a minimum spanning tree by Prim's algorithm, in memory linear in n_samples."""
    edges: list[Edge] = []
    candidates, tree_distances = np.arange(n_samples), np.full(n_samples, np.inf)
    limits = np.full(n_samples, np.inf)  # tree_distances², or −inf for a sample in the tree.
    sample = column = 0
    for edge_index in range(n_samples - 1):
        limits[column], tree_distances[column] = -np.inf, np.inf
        if edge_index % COMPACTION_INTERVAL == 0:  # Drop the columns of the samples in the tree.
            kept = np.flatnonzero(limits >= 0)
            distances = distances.select_columns(kept)
            candidates, tree_distances = candidates[kept], tree_distances[kept]
            limits = limits[kept]
        columns, lengths = distances.find_closer(sample, limits)
        tree_distances[columns] = lengths = np.minimum(tree_distances[columns], lengths)
        limits[columns] = lengths * lengths
        column = int(tree_distances.argmin())
        previous, sample = sample, int(candidates[column])
        edges.append((previous, sample, float(tree_distances[column])))
    return edges


@use_small_buffers()
def find_reciprocal_edges(clusters: LinkageMatrix | WardCentroids, samples: Ints) -> list[Edge]:
    """In each round, merge all pairs of clusters that are each other's nearest neighbor.

    A union is never closer to a third cluster than the nearer of its parts was. So such a pair
    would merge sooner or later, and only a cluster whose neighbor merged needs a new search.
    `samples` holds the index of one sample in each cluster.
    """
    nearest, heights = np.zeros_like(samples), np.full(len(samples), np.nan)  # NaN until searched.
    edges: list[Edge] = []
    max_searches = len(samples)
    while len(samples) > 1:
        rows = _choose_searches(nearest, heights, max_searches)
        nearest[rows], heights[rows] = clusters.find_nearest(rows)
        a, b = _match_reciprocal_pairs(nearest, heights)
        edges += zip(samples[a].tolist(), samples[b].tolist(), heights[a].tolist(), strict=True)

        heights[b] = np.inf  # The union takes over the index a, and b is dropped.
        kept = (heights != np.inf).nonzero()[0]
        clusters.merge_pairs(a, b, kept)
        new_indices = np.full(len(samples), -1)  # It stays −1 for both clusters of a pair.
        new_indices[kept], new_indices[a] = np.arange(len(kept)), -1
        samples, heights, nearest = samples[kept], heights[kept], new_indices[nearest[kept]]
        heights[nearest < 0] = np.nan
        max_searches = SEARCHES_PER_MERGE * (len(a) + 1)
    return sorted(edges, key=itemgetter(0))  # Of equally high merges, the earliest rows' go first.


def _choose_searches(nearest: Ints, heights: Floats, max_count: int) -> Ints:
    """Return at most max_count of the clusters whose nearest neighbor is unknown.

    If all clusters share one neighbor, searching them all after each merge would take cubic time.
    Those at the end of the lowest known edges come first, as in the nearest-neighbor chain.
    """
    rows = np.isnan(heights).nonzero()[0]
    if len(rows) <= max_count:
        return rows
    lowest_incoming = np.full(len(heights), np.inf)
    np.fmin.at(lowest_incoming, nearest, heights)
    return rows[lowest_incoming[rows].argpartition(max_count)[:max_count]]


def _match_reciprocal_pairs(nearest: Ints, heights: Floats) -> tuple[Ints, Ints]:
    """Return disjoint pairs (a, nearest[a]) as two arrays.

    Comparing heights and not indices also finds the pairs in which a is one of several tied.
    """
    candidates = (heights <= heights[nearest]).nonzero()[0]
    firsts, is_matched = [], bytearray(len(nearest))
    for a, b in zip(candidates.tolist(), nearest[candidates].tolist(), strict=True):
        if not (is_matched[a] or is_matched[b]):
            is_matched[a] = is_matched[b] = True
            firsts.append(a)
    first_indices = np.array(firsts, dtype=np.intp)
    return first_indices, nearest[first_indices]
