import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import huber
from sklearn.linear_model import LinearRegression, LogisticRegression, QuantileRegressor
from sklearn.metrics import log_loss, mean_absolute_error, mean_squared_error, r2_score
from support.equation_checker import check_sums
from support.lab_helpers import assert_script_matches, get_panel, open_test_view, write_table

from mlscope.content.errors import UserError
from mlscope.tui.rendering.panel import draw_panel
from mlscope.tui.rendering.theme import Theme


@pytest.mark.parametrize(
    ("loss", "cost_name", "slopes"),
    [("mse", "(MSE)", [1.867, 1.991, 1.999]), ("half_mse", "(½ MSE)", [0.933, 1.431, 1.697])],
)
def test_the_textbook_exercise_on_both_costs(loss, cost_name, slopes):
    view = open_test_view(f"descent:data=doubling,scaling=off,fit_intercept=off,loss={loss},step=3")
    assert [round(row[1], 3) for row in get_panel(view, "Iterates").rows[1:]] == slopes
    assert cost_name in view.scene.caption


@pytest.mark.parametrize("intercept", [True, False])
def test_a_long_run_reaches_least_squares(intercept):
    settings = f"features=area+age,rate=0.05,max_iter=500,fit_intercept={intercept}"
    view = open_test_view(f"descent:data=houses,{settings}")
    data, metrics = view.lab.data, view.scene.metrics
    best = LinearRegression(fit_intercept=intercept).fit(data.X_train, data.y_train)
    min_cost = mean_squared_error(data.y_train, best.predict(data.X_train))
    assert_allclose([metrics["cost"], metrics["least_cost"]], min_cost)
    assert_allclose(metrics["test_r2"], r2_score(data.y_test, best.predict(data.X_test)))


def test_scaling_learns_from_training_rows_alone():
    lab = open_test_view("descent:data=houses").lab
    assert_allclose(lab.scaler.transform(lab.data.X_train).mean(axis=0), 0, atol=1e-12)
    assert np.abs(lab.scaler.transform(lab.data.X_test).mean(axis=0)).min() > 1e-6


def test_too_large_a_rate_visibly_diverges():
    view = open_test_view("descent:rate=1.1,step=3")
    assert "diverges" in view.scene.caption and "2 / 2 = 1" in view.scene.caption
    plot = view.scene.panels[0]
    heights = plot.y.normalize(plot.layers[-1].y[:4])
    assert heights[3] - heights[0] > 0.25 and heights[3] < 1


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("rate=1,step=4", "exactly at the stable limit"),
        ("scaling=off,max_iter=500", "overflow"),
        ("scaling=off,rate=0.02", "Unscaled"),
        ("method=stochastic,step=20", "only estimates"),
        ("method=stochastic,rate=0.7", "worse than the start"),
        ("optimizer=momentum,step=5", "velocity"),
        ("surface=dips", "local minimum"),
        ("surface=dips,start_x=-1", "nearly stopped"),
        ("function=x^3,max_iter=500", "nearly stopped"),
        ("function=x^2-y^2,start_y=0", "no minimum"),
        ("function=x^2,rate=1.1", "diverges"),
        ("function=sqrt(x),rate=1", "not defined"),
        ("function=-x^2,rate=10,max_iter=500", "overflow"),
        ("data=houses,y_axis=area,x_axis=area", "The minimum is"),
        ("data=houses", "For area, w1 ="),
        ("surface=bowl,step=1", "= 1.600, y = 1.000 − 0.1 × 6.000 = 0.400"),
        ("surface=bowl,rate=0.4,step=1", "falls from 7.000 to 6.040. Yet it will diverge"),
        ("rate=1.1,start_x=14.8,start_y=56.3,step=1", "diverges"),
        ("rate=1,step=2", "29.682 − 1 × 29.682 = 0.000"),
        ("method=stochastic,rate=1,step=3", "The minimum is"),
        ("optimizer=adam,rate=1000,step=1", "too long"),
        ("optimizer=momentum,rate=2", "2(1 + momentum) / curvature = 3.8 / 2 = 1.9"),
        ("function=x^2,rate=1", "exactly at the stable limit"),
        ("function=x^2,rate=0.5", "The gradient is 0, so the point has stopped"),
        ("function=x^2,rate=0.5,optimizer=momentum,step=1", "past gradients"),
    ],
)
def test_the_caption_says_why_and_every_panel_draws(settings, expected):
    view = open_test_view(f"descent:{settings}")
    assert expected in view.scene.caption and len(view.scene.caption) <= 300
    assert all(draw_panel(each, 46, 13, Theme())[0].lines for each in view.scene.panels)


@pytest.mark.parametrize("optimizer", ["plain", "momentum", "adam"])
@pytest.mark.parametrize(
    "settings",
    ["rate=0.1", "rate=3", "method=stochastic", "data=houses,loss=half_mse", "surface=dips"],
)
def test_every_update_adds_up_as_printed(settings, optimizer):
    address = f"descent:{settings},optimizer={optimizer},max_iter=12"
    for step in range(1, open_test_view(address).step + 1):
        view = open_test_view(f"{address},step={step}")
        lines = [line for line in get_panel(view, "Update").lines if isinstance(line, str)]
        assert check_sums("\n".join(lines)) and check_sums(view.scene.caption)


def test_scaled_weights_are_said_to_be_so():
    assert open_test_view("descent").notices[0].summary == "features standardized"
    assert open_test_view("descent:fit_intercept=off").notices[0].summary == "features scaled"
    assert len(open_test_view("descent:scaling=off").notices) == 1


def test_a_typed_function_follows_its_closed_form():
    metrics = open_test_view(
        "descent:function=x^2 + 3*y^2,start_x=3,start_y=-2,step=5"
    ).scene.metrics
    x, y = 3 * 0.8**5, -2 * 0.4**5
    assert_allclose([metrics["x"], metrics["y"], metrics["cost"]], [x, y, x**2 + 3 * y**2])


@pytest.mark.parametrize(
    ("settings", "message"),
    [("function=print(x)", "print"), ("function=ln(x),start_x=-1", "no finite value")],
)
def test_a_function_that_cannot_be_descended_is_refused(settings, message):
    with pytest.raises(UserError, match=message):
        open_test_view(f"descent:{settings}")


def test_compared_methods_are_those_that_run_alone():
    metrics = open_test_view("descent:compare=on").scene.metrics
    for method in ("batch", "stochastic", "mini-batch"):
        alone = open_test_view(f"descent:method={method}").scene.metrics["cost"]
        assert metrics[f"{method.replace('-', '_')}_cost"] == alone


def test_the_contours_name_their_two_weights():
    path = get_panel(open_test_view("descent:data=houses,y_axis=age"), "Path")
    assert (path.x.label, path.y.label) == ("w1 (area)", "w3 (age)")
    assert "6 other weights" in path.note


def test_a_feature_may_be_called_intercept(tmp_path):
    data = write_table(tmp_path, "intercept,y\n1,2.5\n2,4.5\n4,8.5")
    assert open_test_view(f"descent:{data},target=y").lab.plotted_parameters == [0, 1]


def test_a_row_is_explained_by_its_terms():
    view = open_test_view("descent:rate=0.5,row=3")
    data = view.lab.data
    predicted = LinearRegression().fit(data.X_train, data.y_train).predict(data.X[2:3])[0]
    lines = get_panel(view, "Why").lines
    assert lines[lines.index("") - 1].text.endswith(f"{predicted:.3f}")


def test_the_script_agrees_once_descent_has_converged(tmp_path, capsys):
    assert_script_matches("descent", tmp_path, capsys)
    with pytest.raises(UserError, match="max_iter"):
        open_test_view("descent:rate=0.01").lab.build_script(30)


@pytest.mark.parametrize(
    "state", ["loss=log_loss,max_iter=2000", "loss=mae,rate=0.3,max_iter=2000"]
)
def test_the_script_agrees_for_other_losses(state, tmp_path, capsys):
    assert_script_matches(f"descent:{state}", tmp_path, capsys)


def test_mae_descends_to_the_median_regression_line():
    view = open_test_view("descent:loss=mae,rate=0.2,max_iter=1000,outlier=-200")
    data, metrics = view.lab.data, view.scene.metrics
    predictions = QuantileRegressor(alpha=0).fit(data.X_train, data.y_train).predict(data.X_train)
    expected = mean_absolute_error(data.y_train, predictions)
    assert_allclose([metrics["cost"], metrics["least_cost"]], expected, rtol=1e-3)


def test_huber_loss_descends_to_scipys_minimum():
    view = open_test_view("descent:loss=huber,delta=5,max_iter=200,outlier=-200")
    data, metrics = view.lab.data, view.scene.metrics
    x = (data.X_train[:, 0] - data.X_train.mean()) / data.X_train.std()
    best = minimize(lambda p: huber(5, p[0] * x + p[1] - data.y_train).mean(), [0, 0])
    assert_allclose([metrics["w"], metrics["b"], metrics["cost"]], [*best.x, best.fun], rtol=1e-4)


def test_a_farther_outlier_moves_only_the_least_squares_line():
    def get_slope(loss, outlier):
        state = f"loss={loss},outlier={outlier},max_iter=200"
        return open_test_view(f"descent:{state}").scene.metrics["w"]

    assert get_slope("mse", -200) < get_slope("mse", -100) - 1
    assert get_slope("huber", -200) == pytest.approx(get_slope("huber", -100))


@pytest.mark.parametrize("state", ["loss=log_loss", "data=iris,features=sepal_length"])
def test_log_loss_descends_to_unpenalized_logistic_regression(state):
    view = open_test_view(f"descent:{state},max_iter=2000")
    data, metrics = view.lab.data, view.scene.metrics
    model = LogisticRegression(C=np.inf, tol=1e-10).fit(data.X_train, data.y_train)
    expected = log_loss(data.y_train, model.predict_proba(data.X_train))
    assert_allclose([metrics["cost"], metrics["least_cost"]], expected, rtol=1e-6)
    assert metrics["test_accuracy"] == model.score(data.X_test, data.y_test)


def test_separable_classes_have_no_minimum():
    assert "no minimum" in open_test_view("descent:data=four,loss=log_loss").scene.caption


def test_a_run_can_have_100000_iterations():
    view = open_test_view("descent:data=four,loss=log_loss,max_iter=100000")
    assert view.step == 100_000 and view.scene.metrics["cost"] < 1e-4
    assert all(draw_panel(each, 46, 13, Theme())[0].lines for each in view.scene.panels)


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ("data=line,loss=log_loss", "needs classes"),
        ("data=iris,loss=mae", "does not hold numbers"),
        ("data=cancer,max_iter=100000", "max_iter can be at most"),
    ],
)
def test_a_loss_or_length_that_does_not_suit_the_table_is_refused(state, message):
    with pytest.raises(UserError, match=message):
        open_test_view(f"descent:{state}")


@pytest.mark.parametrize(
    ("optimizer", "expected"),
    [("momentum", "a decaying sum of the slopes"), ("adam", "a rescaled average of the slopes")],
)
def test_opening_caption_describes_the_update_of_the_optimizer(optimizer, expected):
    assert expected in open_test_view(f"descent:optimizer={optimizer},step=0").scene.caption


@pytest.mark.parametrize("loss", ["mse", "half_mse", "huber"])
def test_the_default_rate_is_stable_on_hundreds_of_correlated_features(loss, tmp_path):
    rng = np.random.default_rng(0)
    rows = (rng.normal(size=(60, 1)) + rng.normal(size=(60, 251))).round(3)
    lines = [",".join(map(str, row)) for row in [["y", *(f"x{i}" for i in range(250))], *rows]]
    view = open_test_view(
        f"descent:{write_table(tmp_path, chr(10).join(lines))},target=y,loss={loss}"
    )
    assert (np.diff(view.lab.result.trajectory.costs) < 0).all()
