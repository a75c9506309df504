import numpy as np
import pytest
from sklearn import metrics as oracle
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.lab_helpers import assert_script_matches, get_panel, open_test_view

from mlscope.labs.common.models import MODELS
from mlscope.labs.core.address import Address
from mlscope.labs.core.view import get_evaluation_address, open_view


def test_the_matrix_and_the_averages_agree_with_scikit_learn():
    view = open_test_view("evaluation:step=1")
    data, metrics = view.lab.data, view.scene.metrics
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8))
    predicted = model.fit(data.X_train, data.y_train).predict(data.X_test)
    matrix = oracle.confusion_matrix(data.y_test, predicted)
    assert (get_panel(view, "Confusion matrix").values == matrix).all()
    for average in "macro", "weighted":
        expected = oracle.f1_score(data.y_test, predicted, average=average)
        assert metrics[f"{average}_f1"] == pytest.approx(expected)
    auc = oracle.roc_auc_score(data.y_test, model.predict_proba(data.X_test), multi_class="ovr")
    assert metrics["auc"] == pytest.approx(auc, abs=1e-3)


def test_importance_and_dependence_agree_with_scikit_learn():
    view = open_test_view("evaluation:data=houses,features=area+age,model=linear,feature=age")
    data = view.lab.data
    model = LinearRegression().fit(data.X_train, data.y_train)
    importances = permutation_importance(
        model, data.X_test, data.y_test, n_repeats=30, random_state=0
    )
    assert view.lab.result.importances == pytest.approx(importances.importances_mean, rel=0.2)
    (curve,) = get_panel(view, "Partial dependence").layers
    expected = partial_dependence(model, data.X_test, [1], custom_values={1: curve.x})
    assert curve.y == pytest.approx(expected["average"][0])


def test_each_step_leads_with_its_own_diagnostic():
    assert [open_test_view(f"evaluation:step={k}").panel_order[0] for k in range(6)] == [*range(6)]


@pytest.mark.parametrize("model", MODELS)
def test_each_models_script_agrees(model, tmp_path, capsys):
    table = "houses" if model == "linear" else "iris"
    assert_script_matches(f"evaluation:data={table},model={model}", tmp_path, capsys)


@pytest.mark.parametrize(
    "address",
    [
        "tree:max_depth=3,holdout=0.4,seed=2",
        "tree:data=curve,max_leaf_nodes=8,step=3",
        "bagging:max_features=1,step=7",
        "bagging:method=extra",
        "boosting:step=9",
        "boosting:data=houses,method=xgboost,subsample=0.8",
        "knn:data=houses,weights=distance,step=4",
        "bayes:method=gaussian",
        "network:step=12",
        "network:data=curve,step=5",
        "workflow:data=wine",
        "threshold:rows=1000,model=tree,max_depth=3",
        "tuning:model=knn",
        "preprocessing:log=off,step=4",
    ],
)
def test_a_labs_model_is_evaluated_with_the_same_score(address):
    view = open_test_view(address)
    name = f"test_{view.lab.data.score_name}"
    evaluated = open_view(get_evaluation_address(view))
    test_rows = [each.lab.data.row_indices[each.lab.data.test] for each in (evaluated, view)]
    assert np.array_equal(*test_rows)
    assert evaluated.scene.metrics[name] == pytest.approx(view.scene.metrics[name])


def test_a_value_that_is_typical_still_has_its_effect(tmp_path):
    rows = [
        f"{'f' if index % 4 == 0 else 'm'},{index % 7},{int(index % 4 == 0)}" for index in range(80)
    ]
    (tmp_path / "t.csv").write_text("\n".join(["sex,age,survived", *rows]))
    view = open_test_view(
        f"evaluation:data={tmp_path}/t.csv,target=survived,model=tree,query=m%2C3"
    )
    assert "sex: 1.000 − 0.750 = 0.250" in get_panel(view, "Why").lines


def test_a_rare_category_does_not_spoil_naive_bayes():
    address = "evaluation:data=penguins,features=bill_length+flipper+sex,model=bayes"
    assert open_test_view(address).scene.metrics["test_accuracy"] > 0.9


@pytest.mark.parametrize("features", ["bill_length+flipper+sex+island", "island+sex"])
def test_naive_bayes_on_categories_equals_scikit_learn(features, tmp_path, capsys):
    address = f"evaluation:data=penguins,features={features},model=bayes"
    assert_script_matches(address, tmp_path, capsys, exact=True)


@pytest.mark.parametrize(
    "address",
    ["stacking:data=penguins", "threshold:data=penguins,model=bayes", "preprocessing:model=bayes"],
)
def test_other_labs_scripts_define_naive_bayes_on_categories(address, tmp_path, capsys):
    assert_script_matches(address, tmp_path, capsys)
    assert "class BinaryGaussianNB" in (tmp_path / "model.py").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("model", "task"), [(name, task) for name, each in MODELS.items() for task in each.tasks]
)
def test_every_model_reaches_the_last_diagnostic(model, task):
    data = "line" if task == "regression" else "moons"
    view = open_view(Address("evaluation", {"data": data, "model": model}), otherwise="last")
    assert view.step == view.lab.last_step and np.isfinite(view.lab.result.importances).all()
