import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, GroupKFold, TimeSeriesSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.lab_helpers import assert_script_matches, get_panel, open_test_view

from mlscope.content.errors import UserError
from mlscope.labs.core.progress import progress_listener
from mlscope.labs.core.view import get_evaluation_address, has_same_sample


def test_the_heat_map_is_scikit_learns_grid_search(tmp_path, capsys):
    view = open_test_view("tuning:model=knn,step=10")
    data, folds = view.lab.data, [(fold.train, fold.test) for fold in view.lab.result.folds]
    grid = {"kneighborsclassifier__n_neighbors": [1, 3, 5, 9, 15]}
    grid["kneighborsclassifier__weights"] = ["uniform", "distance"]
    model = make_pipeline(StandardScaler(), KNeighborsClassifier())
    search = GridSearchCV(model, grid, cv=folds).fit(data.X, data.y)
    expected = search.cv_results_["mean_test_score"].reshape(5, 2).T
    assert pytest.approx(expected) == get_panel(view, "Heat map").values.T
    assert view.scene.metrics["best_score"] == pytest.approx(search.best_score_)
    assert_script_matches("tuning:model=knn", tmp_path, capsys, exact=True)


def test_test_rows_are_scored_only_after_the_search():
    scores = [open_test_view(f"tuning:step={k}").scene.metrics["test_accuracy"] for k in (14, 15)]
    assert np.isnan(scores).tolist() == [True, False]


def test_grouped_and_time_splits_agree_with_scikit_learn():
    address = (
        "tuning:data=grunfeld,features=value+capital,model=knn,group=firm,"
        "x_values=3,y_values=uniform"
    )
    view = open_test_view(address)
    data, metrics = view.lab.data, view.scene.metrics
    model = make_pipeline(StandardScaler(), KNeighborsRegressor(3))
    groups = view.lab.result.groups[data.train]
    for name, splitter in {"grouped": GroupKFold(5), "time": TimeSeriesSplit(5)}.items():
        splits = splitter.split(data.X_train, groups=groups if name == "grouped" else None)
        expected = cross_val_score(model, data.X_train, data.y_train, cv=list(splits)).mean()
        assert metrics[f"{name}_score"] == pytest.approx(expected)
    assert metrics["grouped_score"] < metrics["shuffled_score"] - 0.2


def test_a_bad_value_to_try_is_refused_by_its_setting():
    with pytest.raises(UserError, match="max_depth takes a whole number"):
        open_test_view("tuning:x_values=2+deep")


def test_a_search_reports_its_own_progress_and_not_that_of_each_fit():
    reports = []
    token = progress_listener.set(lambda *report: reports.append(report))
    try:
        open_test_view("tuning:model=boosting,n_estimators=3,seed=5,step=4")
    finally:
        progress_listener.reset(token)
    assert reports[-1][0] == "Searching" and "Fitting" not in dict(reports)
    assert sorted({fraction for _, fraction in reports}) == [0, 0.25, 0.5, 0.75]


def test_only_a_tried_candidate_is_evaluated_and_a_larger_sample_is_noticed():
    with pytest.raises(UserError, match="No candidate"):
        get_evaluation_address(open_test_view("tuning:step=0"))
    for row_count, is_same in (5000, True), (5001, False):
        view = open_test_view(f"tuning:rows={row_count},step=1")
        assert has_same_sample(view, get_evaluation_address(view)) == is_same


@pytest.mark.parametrize(
    "settings",
    [
        "model=tree",
        "data=houses",
        "data=penguins",  # Each fold imputes for itself, so the folds are not batched.
        "data=iris,split=time",
        "x_param=max_leaf_nodes,x_values=4+8,y_param=max_depth,y_values=1+3",
        "x_values=2+none,max_features=1",
        "model=forest,n_estimators=4,y_values=5",
        "model=forest,n_estimators=4,y_values=5,data=houses",
    ],
)
def test_shared_tree_fits_score_as_separate_fits_do(settings):
    result = open_test_view(f"tuning:{settings},step=0").lab.result
    for candidate, spec in enumerate(result.specs):
        expected = [
            spec.make_estimator().fit(fold.X_train, fold.y_train).score(fold.X_test, fold.y_test)
            for fold in result.folds
        ]
        assert result.score_candidate(candidate).validation == pytest.approx(expected)
