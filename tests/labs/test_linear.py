import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from sklearn.feature_selection import RFE
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.preprocessing import scale
from support.lab_helpers import assert_script_matches, get_panel, open_test_view, write_table

from mlscope.content.errors import UserError
from mlscope.labs.core.view import clear_run_cache

COLLINEAR_CSV = "a,b,total,y\n1,4,5,2.1\n2,1,3,3.9\n3,5,8,6.5\n4,2,6,7.7\n5,9,14,10.4\n6,3,9,12.2\n"


def get_term_names(view):
    return [row[0] for row in get_panel(view, "Coefficients").rows[1:]]


def fit_ols(data, names):
    X = sm.add_constant(
        data.X[:, [data.feature_names.index(name) for name in names]], has_constant="add"
    )
    return sm.OLS(data.y_train, X[data.train]).fit(), X


@pytest.mark.parametrize("method", ["forward", "listed", "backward", "rfe"])
def test_every_step_agrees_with_statsmodels(method):
    address = f"linear:data=houses,method={method}"
    for step in range(open_test_view(address).lab.last_step + 1):
        view = open_test_view(f"{address},step={step}")
        data, metrics, table = view.lab.data, view.scene.metrics, get_panel(view, "Coefficients")
        fit, X = fit_ols(data, get_term_names(view))
        assert list(table.columns) == [
            "term",
            "estimate",
            "std_error",
            "t",
            "p",
            "ci_low",
            "ci_high",
        ]
        expected = np.column_stack([fit.params, fit.bse, fit.tvalues, fit.pvalues, fit.conf_int()])
        np.testing.assert_allclose([row[1:] for row in table.rows], expected, rtol=1e-7)
        assert [
            metrics[name] for name in ("rss", "r2", "adjusted_r2", "rmse", "test_r2")
        ] == approx(
            [
                fit.ssr,
                fit.rsquared,
                fit.rsquared_adj,
                fit.resid.std(),
                r2_score(data.y_test, fit.predict(X[data.test])),
            ]
        )
        if get_term_names(view):
            assert [metrics["f_statistic"], metrics["f_p_value"]] == approx(
                [fit.fvalue, fit.f_pvalue]
            )


def test_the_last_step_holds_all_features_in_the_tables_order():
    view = open_test_view("linear:data=houses")
    assert get_term_names(view) == view.lab.data.feature_names
    assert "district=centre" not in get_term_names(view)
    assert "baseline district=centre" in [notice.summary for notice in view.notices]


def test_rfe_keeps_what_scikit_learn_keeps():
    for keep in 1, 3, 5:
        view = open_test_view(f"linear:data=houses,method=rfe,n_features_to_select={keep}")
        data = view.lab.data
        rfe = RFE(LinearRegression(), n_features_to_select=keep)
        rfe.fit(scale(data.X_train), data.y_train)
        assert get_term_names(view) == np.array(data.feature_names)[rfe.support_].tolist()


def test_correlations_come_from_training_rows():
    view = open_test_view("linear")
    data = view.lab.data
    expected = np.corrcoef(data.y_train, data.X_train.T)
    np.testing.assert_allclose(get_panel(view, "Correlation").values, expected, atol=1e-12)


@pytest.mark.parametrize("method, step", [("listed", 3), ("backward", 0), ("rfe", 0)])
def test_a_collinear_column_is_named(method, step, tmp_path):
    view = open_test_view(
        f"linear:{write_table(tmp_path, COLLINEAR_CSV)},target=y,method={method},step={step}"
    )
    assert "total is collinear" in view.scene.caption and "function of a, b." in view.scene.caption
    assert np.isnan(get_panel(view, "Coefficients").rows[-1][1:]).all()


def test_a_small_coefficient_keeps_three_digits(tmp_path):
    data = write_table(tmp_path, "x,y\n0,1\n100,5.576\n200,10.152")
    assert "1.000 + 0.0458 × x" in open_test_view(f"linear:{data},target=y").scene.caption


def test_an_exact_fit_shows_no_rounding_error():
    assert "ŷ = 0.000 + 2.000 × x" in open_test_view("linear:data=doubling").scene.caption


def test_a_category_is_not_multiplied_by_itself():
    names = get_term_names(open_test_view("linear:data=houses,features=area+district,degree=2"))
    levels = ["district=riverside", "district=suburb"]
    assert names == ["area", *levels, "area²", *(f"area×{level}" for level in levels)]


def test_too_many_terms_are_refused():
    with pytest.raises(UserError, match="Lower the degree"):
        open_test_view("linear:degree=12")


def test_a_row_is_explained_by_its_terms():
    view = open_test_view("linear:row=7")
    fit, X = fit_ols(view.lab.data, get_term_names(view))
    lines = get_panel(view, "Why").lines
    assert lines[lines.index("") - 2].text.endswith(f"{fit.predict(X[6])[0]:.3f}")


def test_an_r2_of_zero_shows_no_rounding_error():
    view = open_test_view("linear:data=xor4,degree=2,interaction_only=on,step=1")
    assert "adjusted R² = 0.000" in get_panel(view, "Errors").lines
    assert "e-16" not in view.scene.caption


@pytest.mark.parametrize(
    "state", ["step=0", "step=2", "method=backward", "data=houses,degree=2", "data=curve,degree=8"]
)
def test_scripts_agree(state, tmp_path, capsys):
    assert_script_matches(f"linear:{state}", tmp_path, capsys, exact=True)


def test_a_table_with_hundreds_of_encoded_features_is_fitted(tmp_path):
    rng = np.random.default_rng(0)
    codes = rng.integers(15, size=(400, 15))
    rows = [[*(f"v{code}" for code in row), str(row.sum() + rng.normal())] for row in codes]
    text = "\n".join(map(",".join, [[*"abcdefghijklmno", "y"], *rows]))
    view = open_test_view(f"linear:{write_table(tmp_path, text)},target=y,holdout=0")
    assert view.scene.metrics["terms"] == 210
    assert view.scene.metrics["r2"] == approx(
        fit_ols(view.lab.data, get_term_names(view))[0].rsquared
    )


def test_the_model_settings_name_the_columns_at_this_step():
    view = open_test_view("linear:step=2")
    assert view.lab.get_model_settings(2)["features"].split("+") == get_term_names(view)
    with pytest.raises(UserError, match="degree=1"):
        open_test_view("linear:degree=2").lab.get_model_settings(2)


@pytest.mark.parametrize("step, metric", [(1, "r2"), (2, "t"), (3, "adjusted_r2")])
def test_a_numeric_question_asks_for_the_next_fit(step, metric):
    expected = open_test_view(f"linear:step={step + 1}").scene.metrics[metric]
    assert open_test_view(f"linear:step={step}").question.answer == approx(expected)


def test_the_first_question_asks_for_the_term_that_is_added():
    question = open_test_view("linear:step=0").question
    assert [question.answer] == get_term_names(open_test_view("linear:step=1"))
    assert "choice" in question.hidden_panels


def test_a_long_run_fits_only_the_first_block_to_open():
    clear_run_cache()
    steps = open_test_view("linear:degree=3,step=0").lab.result.steps
    assert len(steps) == 56 and not steps.is_complete
