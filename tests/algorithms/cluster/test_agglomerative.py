from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn import cluster
from support.hard_tables import TABLES

from mlscope.algorithms import AgglomerativeClustering
from mlscope.algorithms.cluster.agglomerative import LINKAGES, MAX_MATRIX_SAMPLES, Merge
from mlscope.algorithms.cluster.cluster_distances import LinkageMatrix

TIED_TABLES = ("duplicate_rows", "integer_grid", "decimal_grid")
_rng = np.random.default_rng(0)
HARD_TABLES = {
    "widening_gaps": np.cumsum(1.05 ** np.arange(200))[:, None],
    "shared_neighbor": np.diag(1 + np.arange(120) / 100),
    "distant_tight_groups": _rng.normal(size=(200, 3)) + 1e8 * _rng.integers(2, size=(200, 1)),
    "several_blocks": _rng.normal(size=(700, 5)),
}


def assert_same_dendrogram(X, **params):
    actual = AgglomerativeClustering(**params).fit(X)
    expected = cluster.AgglomerativeClustering(compute_distances=True, **params).fit(X)
    assert_allclose(actual.distances_, expected.distances_, atol=1e-12)
    assert_array_equal(np.sort(actual.children_), np.sort(expected.children_))
    assert_array_equal(actual.labels_, expected.labels_)
    assert actual.n_clusters_ == expected.n_clusters_


def compute_linkage(A, B, linkage):
    if linkage == "ward":
        return np.linalg.norm(A.mean(0) - B.mean(0)) * np.sqrt(2 / (1 / len(A) + 1 / len(B)))
    return {"single": np.min, "complete": np.max, "average": np.mean}[linkage](cdist(A, B))


@pytest.mark.parametrize("name", [*TIED_TABLES, "square_grid", "one_point"])
@pytest.mark.parametrize("linkage", LINKAGES)
def test_each_merge_of_tied_data_joins_a_closest_pair(name, linkage):
    grids = {"square_grid": np.argwhere(np.ones((6, 6))) / 10, "one_point": np.ones((5, 2))}
    X = (TABLES | grids)[name][:40]
    clusters = dict(enumerate(X[:, None]))
    distances = {(a, b): np.linalg.norm(X[a] - X[b]) for a, b in combinations(clusters, 2)}
    for merge in AgglomerativeClustering(linkage=linkage).steps(X):
        pair = tuple(sorted((merge.left, merge.right)))
        assert_allclose([distances[pair], min(distances.values())], merge.height, atol=1e-12)
        union = np.vstack([clusters.pop(node) for node in pair])
        distances = {key: value for key, value in distances.items() if not {*key} & {*pair}}
        for node, rows in clusters.items():
            distances[node, merge.node] = compute_linkage(rows, union, linkage)
        clusters[merge.node] = union
    assert len(clusters) == 1


@pytest.mark.parametrize("name", HARD_TABLES)
@pytest.mark.parametrize("linkage", ["complete", "average", "ward"])
def test_heights_match_scipy_on_hard_tables(name, linkage):
    actual = AgglomerativeClustering(linkage=linkage).fit(HARD_TABLES[name]).distances_
    assert_allclose(actual, hierarchy.linkage(HARD_TABLES[name], linkage)[:, 2], rtol=1e-6)


def test_a_shared_neighbor_needs_a_linear_number_of_searches(monkeypatch):
    X, counts, find_nearest = HARD_TABLES["shared_neighbor"], [], LinkageMatrix.find_nearest

    def count_searches(self, rows):
        counts.append(len(rows))
        return find_nearest(self, rows)

    monkeypatch.setattr(LinkageMatrix, "find_nearest", count_searches)
    AgglomerativeClustering(linkage="average").fit(X)
    assert len(X) < sum(counts) < 20 * len(X)


@pytest.mark.parametrize("name", [name for name in TABLES if name not in TIED_TABLES])
@pytest.mark.parametrize("linkage", LINKAGES)
def test_dendrogram_matches_scikit_learn_without_ties(name, linkage):
    assert_same_dendrogram(TABLES[name], n_clusters=7, linkage=linkage)
    assert_same_dendrogram(TABLES[name], n_clusters=None, distance_threshold=2, linkage=linkage)


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev", "cosine", "precomputed"])
@pytest.mark.parametrize("linkage", ["single", "average"])
def test_other_metrics_match_scikit_learn(metric, linkage):
    X = TABLES["blobs"]
    X = cdist(X, X) if metric == "precomputed" else X
    assert_same_dendrogram(X, n_clusters=4, linkage=linkage, metric=metric)


def test_steps_of_a_worked_example():
    merges = list(AgglomerativeClustering(linkage="complete").steps([[0], [1], [5], [7]]))
    assert merges == [Merge(4, 0, 1, 1, 1, 1), Merge(5, 2, 3, 1, 1, 2), Merge(6, 4, 5, 2, 2, 7)]


def test_too_many_samples_for_the_matrix_are_refused():
    with pytest.raises(ValueError, match="at most 15,000 samples"):
        AgglomerativeClustering(linkage="average").fit(np.zeros((MAX_MATRIX_SAMPLES + 1, 1)))


def test_values_whose_squares_overflow_are_refused():
    with pytest.raises(ValueError, match="Scale it"):
        AgglomerativeClustering().fit([[0], [1e200], [-1e200]])
