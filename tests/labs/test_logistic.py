import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.lab_helpers import assert_script_matches, get_panel, open_test_view, write_table


def fit_oracle(data, **params):
    model = LogisticRegression(solver="saga", tol=1e-9, max_iter=10_000, random_state=0, **params)
    return make_pipeline(StandardScaler(), model).fit(data.X_train, data.y_train)


def test_four_points_have_the_textbook_slope_and_say_that_they_are_unscaled():
    view = open_test_view("logistic:data=four")
    assert view.scene.metrics["slope"] == approx(0.958, abs=5e-4)
    for phrase in "0.958 × x", "C = 1", "unscaled", "no finite optimum":
        assert phrase in view.scene.caption


@pytest.mark.parametrize("state", ["penalty=none", "C=inf"])
def test_separable_classes_never_converge_without_a_penalty(state):
    caption = open_test_view(f"logistic:data=four,{state}").scene.caption
    assert "no finite optimum" in caption and "Converged" not in caption


def test_overlapping_classes_converge_without_a_penalty():
    caption = open_test_view("logistic:penalty=none").scene.caption
    assert "Converged with no penalty" in caption and "finite" not in caption


@pytest.mark.parametrize(
    "state, params",
    [
        ("C=1", {}),
        ("penalty=none", {"C": np.inf}),
        ("data=cancer,penalty=l1,C=0.02", {"C": 0.02, "l1_ratio": 1}),
        ("l1_ratio=0.3,C=0.1", {"C": 0.1, "l1_ratio": 0.3}),
        ("data=iris", {}),
    ],
)
def test_the_last_step_agrees_with_scikit_learn(state, params):
    view = open_test_view(f"logistic:{state}")
    data, metrics = view.lab.data, view.scene.metrics
    model = fit_oracle(data, **params)
    coef = model[-1].coef_
    rows = {row[0]: row[1 : 1 + len(coef)] for row in get_panel(view, "Coefficients").rows}
    table = np.array([rows[name] for name in data.feature_names])
    np.testing.assert_allclose(table.T[: len(coef)], coef, atol=1e-3)
    loss = log_loss(data.y_train, model.predict_proba(data.X_train), normalize=False)
    assert metrics["log_likelihood"] == approx(-loss, rel=1e-4)
    assert metrics["test_accuracy"] == model.score(data.X_test, data.y_test)


def test_choosing_the_other_class_flips_the_signs():
    default, other = (
        open_test_view(f"logistic:data=four,positive={k}").scene.metrics for k in (1, 0)
    )
    assert (other["slope"], other["intercept"]) == (-default["slope"], -default["intercept"])
    assert other["log_likelihood"] == default["log_likelihood"]


@pytest.mark.parametrize("state", ["C=1", "data=iris"])
def test_a_row_is_explained_with_its_probability(state):
    view = open_test_view(f"logistic:{state},row=60")
    data = view.lab.data
    p = fit_oracle(data).predict_proba(data.X[[59]])[0, -1]
    assert get_panel(view, "Sigmoid").layers[-1].y == approx(p, abs=1e-4)
    lines = get_panel(view, "Why").lines
    line = lines[lines.index("") - 2]
    assert float(getattr(line, "text", line).split()[-1]) == approx(p, abs=1e-3)


@pytest.mark.parametrize(
    "state", ["C=1", "penalty=l1,C=0.1", "penalty=none", "data=wine,scaling=off"]
)
def test_scripts_agree(state, tmp_path, capsys):
    assert_script_matches(f"logistic:{state}", tmp_path, capsys, exact=True)


def get_coefficient_rows(view):
    return {row[0]: row[1:] for row in get_panel(view, "Coefficients").rows}


@pytest.mark.parametrize("repeat_count", [1, 10])
def test_unpenalized_odds_are_ratios_to_the_baseline_level(repeat_count, tmp_path):
    outcomes = {"a": "yynn", "b": "yyyn", "c": "yyyyn"}
    lines = [f"{group},{y}" for group, ys in outcomes.items() for y in ys] * repeat_count
    data = write_table(tmp_path, "\n".join(["group,passed", *lines]))
    view = open_test_view(f"logistic:{data},target=passed,penalty=none,holdout=0")
    assert view.lab.scaling == (repeat_count > 1)
    assert "standard deviation" not in get_panel(view, "Coefficients").note
    odds = {name: row[1] for name, row in get_coefficient_rows(view).items()}
    assert odds == approx({"intercept": 1, "group=b": 3, "group=c": 4}, rel=1e-4)


def test_a_collinear_feature_gets_no_arbitrary_coefficient(tmp_path):
    lines = [f"{a},{1 - a},{y}" for a, ys in enumerate(["yynn", "yyyn"]) for y in ys]
    data = write_table(tmp_path, "\n".join(["treated,control,passed", *lines]))
    rows = get_coefficient_rows(open_test_view(f"logistic:{data},target=passed,penalty=none"))
    assert rows["treated"][1] == approx(3, rel=1e-4) and np.isnan(rows["control"]).all()


def test_a_penalized_indicator_is_reported_for_one_against_zero():
    view = open_test_view("logistic:data=penguins,target=sex,features=island+mass")
    scaler, model = fit_oracle(view.lab.data)
    expected = model.coef_[0, 0] / scaler.scale_[0]
    assert get_coefficient_rows(view)[view.lab.data.feature_names[0]][0] == approx(expected, 1e-3)


@pytest.mark.parametrize("positive, sign", [("malignant", 1), ("benign", -1)])
def test_wald_tests_agree_with_statsmodels(positive, sign):
    view = open_test_view(f"logistic:penalty=none,scaling=off,positive={positive}")
    data, table = view.lab.data, get_panel(view, "Coefficients")
    fit = sm.Logit(data.y_train, sm.add_constant(data.X_train)).fit(disp=0)
    assert list(table.columns) == ["term", "w", "odds ×", "std_error", "z", "p"]
    w = sign * fit.params
    expected = np.column_stack([w, np.exp(w), fit.bse, sign * fit.tvalues, fit.pvalues])
    np.testing.assert_allclose([row[1:] for row in table.rows], expected, rtol=1e-4)


def test_multiclass_wald_tests_compare_each_class_with_the_first():
    view = open_test_view("logistic:data=iris,features=sepal_width,penalty=none,scaling=off")
    data = view.lab.data
    fit = sm.MNLogit(data.y_train, sm.add_constant(data.X_train)).fit(disp=0)
    rows = np.array(list(get_coefficient_rows(view).values()))
    np.testing.assert_allclose(rows[:, [0, 2]].T, [fit.params.T.flat, fit.bse.T.flat], rtol=1e-4)


def test_a_level_with_one_class_leaves_the_other_tests_defined(tmp_path):
    outcomes = {"a": "yynn", "b": "yyyn", "c": "yy"}
    lines = [f"{group},{y}" for group, ys in outcomes.items() for y in ys]
    data = write_table(tmp_path, "\n".join(["group,passed", *lines]))
    rows = get_coefficient_rows(open_test_view(f"logistic:{data},target=passed,penalty=none"))
    # The standard error of a log odds ratio is the root of the sum of 1/count.
    assert rows["group=b"][1:3] == approx([3, np.sqrt(1 / 2 + 1 / 2 + 1 / 3 + 1)], rel=1e-4)
    assert np.isnan(rows["group=c"][2:]).all()


@pytest.mark.parametrize(("scaling", "unit"), [("on", "1 standard deviation?"), ("off", "by 1?")])
def test_odds_ratio_question_names_the_unit_of_the_coefficient(scaling, unit):
    assert open_test_view(f"logistic:scaling={scaling},step=2").question.prompt.endswith(unit)


def test_odds_ratio_question_compares_1_with_0_for_an_indicator():
    view = open_test_view(
        "logistic:data=penguins,target=sex,features=species+mass,missing=drop,step=2"
    )
    assert view.lab.result.is_scaled and "gives species=Gentoo" in view.question.prompt
    assert view.question.prompt.endswith("rises by 1?")
