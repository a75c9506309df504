import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from support.lab_helpers import assert_script_matches, get_panel, open_test_view

from mlscope.content.errors import UserError


@pytest.mark.parametrize("state", ["kmeans:init=corner", "kmeans:data=wine,init=random"])
def test_each_assignment_equals_scikit_learns_iteration(state):
    lab = open_test_view(state).lab
    Z, start = lab.space.Z, lab.result.centroid_history[0]
    for step in range(3, lab.last_step + 1, 2):
        expected = KMeans(3, init=start, max_iter=step // 2, tol=0).fit(Z)
        metrics = open_test_view(f"{state},step={step}").scene.metrics
        assert metrics["inertia"] == pytest.approx(expected.inertia_)
        assert metrics["silhouette"] == pytest.approx(silhouette_score(Z, expected.labels_))
        assert metrics["adjusted_rand"] == pytest.approx(
            adjusted_rand_score(lab.data.y, expected.labels_)
        )
    assert metrics["changed_count"] == 0
    assert (np.diff(lab.result.inertias) <= 1e-9).all()


def test_the_default_and_the_elbow_come_near_the_best_inertia():
    view = open_test_view("kmeans:data=wine")
    expected = [
        KMeans(k, n_init=10, random_state=0).fit(view.lab.space.Z).inertia_ for k in range(1, 9)
    ]
    assert view.scene.metrics["inertia"] == pytest.approx(expected[2])
    assert get_panel(view, "Elbow").layers[0].y == pytest.approx(expected, rel=0.04)


def test_typed_centroids_follow_a_worked_example():
    state = "kmeans:points=2;3;4;10;11;12;20;25;30,centroids=2;4"
    history = open_test_view(state).lab.result.centroid_history
    assert history[::2, :, 0] == pytest.approx(
        np.array([[2, 4], [2.5, 16], [3, 18], [4.75, 19.6], [7, 25]])
    )


def test_typed_centroids_are_in_the_tables_units():
    view = open_test_view("kmeans:points=10;20;60,scaling=on,centroids=10;60,step=0")
    assert get_panel(view, "Centroids").rows[1][1:] == pytest.approx([10, 60])


def test_an_empty_cluster_is_relocated():
    view = open_test_view("kmeans:points=1;2;9,centroids=1;100,step=2")
    assert "empty cluster" in view.scene.caption and view.scene.metrics["inertia"] == 0.5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("centroids=1;2", "needs 2 coordinates"),
        ("points=1;2,centroids=1;2;3", "3 points, for only 2 rows"),
        ("points=1;1;2,n_clusters=3", "from 1 to 2"),
    ],
)
def test_impossible_settings_are_refused(settings, message):
    with pytest.raises(UserError, match=message):
        open_test_view(f"kmeans:{settings}")


@pytest.mark.parametrize("state", ["kmeans", "kmeans:data=penguins", "kmeans:points=1;2;6;9;12"])
def test_the_script_matches(state, tmp_path, capsys):
    assert_script_matches(state, tmp_path, capsys)
