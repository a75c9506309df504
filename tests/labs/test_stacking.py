import numpy as np
import pytest
from sklearn.ensemble import StackingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.lab_helpers import assert_script_matches, get_panel, open_test_view, write_table

from mlscope.content.errors import UserError


def test_missing_values_are_imputed_and_scaled_inside_each_fold_as_in_scikit_learn(tmp_path):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 80))
    rows = [f"{a[k] if k % 4 else ''},{b[k]},{a[k] + b[k] ** 2 + noise[k]}" for k in range(80)]
    table = write_table(tmp_path, "\n".join(["a,b,y", *rows]))
    view = open_test_view(f"stacking:{table},target=y,models=linear+knn,n_neighbors=3")
    data, metrics = view.lab.data, view.scene.metrics
    X, y = data.raw[data.train], data.y_train
    folds = list(view.lab.result.stack.cv.split(X))
    bases = [
        (name, make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), model))
        for name, model in [("linear", Ridge()), ("knn", KNeighborsRegressor(3))]
    ]
    oracle = StackingRegressor(bases, LinearRegression(), cv=folds).fit(X, y)
    weights = [metrics["weight_linear"], metrics["weight_knn"]]
    assert weights == pytest.approx(oracle.final_estimator_.coef_)
    assert metrics["test_r2"] == pytest.approx(oracle.score(data.raw[data.test], data.y_test))
    out_of_fold = cross_val_predict(bases[1][1], X, y, cv=folds)
    assert get_panel(view, "Predictions").values[:, 2] == pytest.approx(out_of_fold[:40])


def test_the_leak_is_named_and_favors_the_model_that_memorizes():
    scene = open_test_view("stacking:data=curve,models=linear+tree,out_of_fold=off").scene
    assert scene.metrics["weight_tree"] == pytest.approx(1) and "leak" in scene.caption
    assert "linear 0.000, tree 1.000" in scene.caption


def test_a_rows_terms_add_up_to_the_stacks_log_odds():
    view = open_test_view("stacking:row=3")
    no, yes = view.lab.result.stack.predict_proba(view.lab.data.raw[[2]])[0]
    assert (
        f"their sum = {np.log(yes / no):.3f}, the log-odds of yes" in get_panel(view, "Why").lines
    )


def test_an_unknown_model_is_refused_with_the_nearest():
    with pytest.raises(UserError, match="forest"):
        open_test_view("stacking:models=linear+forrest")


@pytest.mark.parametrize(
    ("settings", "exact"),
    [
        ("step=4", False),
        ("data=houses,models=linear+forest", False),
        ("data=blobs,models=knn+bayes,out_of_fold=off", True),
    ],
)
def test_the_script_agrees(settings, exact, tmp_path, capsys):
    assert_script_matches(f"stacking:{settings}", tmp_path, capsys, exact)


def test_a_script_with_more_folds_than_any_class_has_rows_is_refused():
    view = open_test_view("stacking:data=stackloss,target=air_flow,task=classification,holdout=0.3")
    with pytest.raises(UserError, match="Lower cv"):
        view.lab.build_script(view.step)


def test_a_fold_with_one_class_is_refused_at_the_first_step(tmp_path):
    table = write_table(tmp_path, "x,y\n1,a\n2.5,a\n3,a\n4,a\n5,a\n6,b")
    with pytest.raises(UserError, match="a single class of y"):
        open_test_view(f"stacking:{table},target=y,step=0")
