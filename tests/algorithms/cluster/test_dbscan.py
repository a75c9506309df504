import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import cluster
from support.hard_tables import TABLES

from mlscope.algorithms import DBSCAN


def assert_same_clusters(X, weights=None, **params):
    actual = DBSCAN(**params).fit(X, sample_weight=weights)
    expected = cluster.DBSCAN(**params).fit(X, sample_weight=weights)
    assert_array_equal(actual.core_sample_indices_, expected.core_sample_indices_)
    assert_array_equal(actual.labels_, expected.labels_)


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
def test_dbscan_matches_scikit_learn(name, metric):
    assert_same_clusters(TABLES[name], eps=1, min_samples=4, metric=metric)
    assert_same_clusters(TABLES[name], np.arange(150) % 3, eps=2, min_samples=9, metric=metric)


def test_pairs_exactly_at_eps_are_neighbors_across_blocks():
    X = np.random.default_rng(0).integers(60, size=(2000, 2)).astype(float)
    X[::2] += 1e9
    assert_same_clusters(X, eps=2, min_samples=4)


def test_expansions_label_each_clustered_sample_once():
    model = DBSCAN(1)
    steps, labels = list(model.steps(TABLES["blobs"])), np.full(150, -1)
    for step in steps:
        assert (labels[step.added_indices] == -1).all() and step.neighbor_count >= 5
        labels[step.added_indices] = step.label
    assert_array_equal(labels, model.labels_)
    assert sorted(step.sample_index for step in steps) == list(model.core_sample_indices_)
    assert sum(step.is_new_cluster for step in steps) == labels.max() + 1 > 0


def test_too_many_candidate_pairs_are_refused():
    with pytest.raises(ValueError, match="smaller eps"):
        DBSCAN().fit(np.zeros((100_000, 1)))


@pytest.mark.parametrize("far_value", [0, 1e9], ids=["single precision", "double precision"])
@pytest.mark.parametrize("eps", [2 - 1e-9, 2, 2 + 1e-9])
def test_pairs_at_eps_are_decided_exactly_in_many_dimensions(eps, far_value):
    X = np.random.default_rng(0).integers(2, size=(700, 16)).astype(float)
    X[0, 0] += far_value
    expected_counts = (np.linalg.norm(X[:, None] - X, axis=2) <= eps).sum(axis=1)
    assert_array_equal(DBSCAN(eps).fit(X).neighbor_counts_, expected_counts)
