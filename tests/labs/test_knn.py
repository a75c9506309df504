import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from support.lab_helpers import assert_script_matches, get_panel, open_test_view, write_table

from mlscope.content.errors import UserError


@pytest.mark.parametrize(
    "settings",
    ["step=4", "data=wine,p=1,scaling=off", "data=houses,weights=distance,p=3", "p=inf,step=9"],
)
def test_scikit_learn_gets_the_same_scores(settings, tmp_path, capsys):
    assert_script_matches(f"knn:{settings}", tmp_path, capsys, exact="inf" not in settings)


@pytest.mark.parametrize("table", ["moons", "houses,features=area+distance"])
def test_the_query_agrees_with_scikit_learn_and_lies_in_its_ring(table):
    view = open_test_view(f"knn:data={table},query_x=1.1,query_y=0.3,p=1.5,weights=distance,step=6")
    data, metrics = view.lab.data, view.scene.metrics
    scaler = StandardScaler().fit(data.X_train)
    model_class = KNeighborsClassifier if data.classes else KNeighborsRegressor
    model = model_class(6, p=1.5, weights="distance").fit(
        scaler.transform(data.X_train), data.y_train
    )
    query = scaler.transform([[1.1, 0.3]])
    assert metrics["prediction"] == pytest.approx(model.predict(query)[0])
    assert metrics["radius"] == pytest.approx(model.kneighbors(query)[0].max())
    ring = get_panel(view, "Neighbors").layers[0]
    differences = scaler.transform(np.column_stack([ring.x, ring.y])) - query
    assert np.linalg.norm(differences, 1.5, axis=1) == pytest.approx(metrics["radius"])


def test_ties_are_named(tmp_path):
    data = write_table(tmp_path, "x,y\n1,b\n3,a\n9,b\n")
    address = f"knn:{data},target=y,query_x=2,scaling=off"
    assert "just as far" in open_test_view(f"{address},step=1").scene.caption
    assert "A tie goes to the first class, a." in open_test_view(f"{address},step=2").scene.caption


def test_an_explained_row_gets_the_prediction_that_was_scored():
    for row in 1, 4, 200:
        view = open_test_view(f"knn:data=penguins,row={row},step=5")
        assert view.scene.metrics["prediction"] == view.lab.result.predictions[5, row - 1]
        assert get_panel(view, "Why").lines.index("") == 2 + 5


def test_a_query_too_far_to_measure_is_refused():
    with pytest.raises(UserError, match="overflow"):
        open_test_view("knn:query_x=1e50,p=10")


def test_every_feature_of_the_query_can_be_set_and_is_named():
    view = open_test_view(
        "knn:data=iris,features=sepal_length+sepal_width+petal_length,query=5%2C3%2C6,step=3"
    )
    data = view.lab.data
    scaler = StandardScaler().fit(data.X_train)
    model = KNeighborsClassifier(3).fit(scaler.transform(data.X_train), data.y_train)
    assert view.scene.metrics["radius"] == pytest.approx(
        model.kneighbors(scaler.transform([[5, 3, 6]]))[0].max()
    )
    assert "(5, 3, 6)" in view.scene.caption


def test_noise_features_even_out_the_distances_and_lower_the_score():
    metrics = open_test_view("knn").scene.metrics
    assert metrics["distance_ratio"] < 0.1 and metrics["noisy_distance_ratio"] > 0.6
    assert metrics["noisy_test_score"] < metrics["test_accuracy"] - 0.15
