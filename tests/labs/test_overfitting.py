import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from support.lab_helpers import assert_script_matches, get_panel, open_test_view, write_table

from mlscope.algorithms import complexity
from mlscope.content.errors import UserError
from mlscope.labs.overfitting import experiments


@pytest.mark.parametrize("degree", [0, 1, 3, 9, 15])
def test_errors_are_those_of_a_least_squares_polynomial(degree):
    view = open_test_view(f"overfitting:step={degree}")
    data = view.lab.data
    fit = np.polynomial.Chebyshev.fit(data.X_train[:, 0], data.y_train, degree)
    for name, rows in [("train_error", data.train), ("test_error", data.test)]:
        error = np.mean((fit(data.X[rows, 0]) - data.y[rows]) ** 2)
        assert view.scene.metrics[name] == pytest.approx(error, rel=1e-6)


def test_bias_and_variance_are_what_theory_gives_for_a_cubic():
    view = open_test_view("overfitting:resamples=100,step=3")
    x, even = view.lab.data.X_train[:, 0], np.linspace(0, 1, 4001)
    hat = np.vander(even, 4) @ np.linalg.pinv(np.vander(x, 4))
    bias = hat @ np.sin(2 * np.pi * x) - np.sin(2 * np.pi * even)
    metrics = view.scene.metrics
    assert metrics["bias_squared"] == pytest.approx(np.mean(bias**2), rel=0.01)
    assert metrics["variance"] == pytest.approx(0.09 * (hat**2).sum(axis=1).mean(), rel=0.25)
    assert metrics["noise_variance"] == pytest.approx(0.09)


@pytest.mark.parametrize("table", ["data=engel", "data=iris,resamples=4", "target=x"])
def test_without_the_truth_bias_is_said_to_include_the_noise(table):
    view = open_test_view(f"overfitting:{table},step=2")
    data, metrics = view.lab.data, view.scene.metrics
    fits = view.lab.result.decomposition.predictions[2][:, data.test]
    error = np.mean(fits != data.y_test if data.classes else (fits - data.y_test) ** 2)
    assert metrics["bias_squared"] + metrics["variance"] == pytest.approx(error)
    assert "noise included" in view.scene.caption
    assert get_panel(view, "Bias-variance").note == "bias² includes the noise"


def test_classes_split_their_error_as_one_hot_vectors_do():
    rng = np.random.default_rng(0)
    fits, y = rng.integers(3, size=(7, 30)), rng.integers(3, size=30)
    corners = np.eye(3) / np.sqrt(2)
    parts = complexity.decompose_error(fits, y)
    assert parts.variance == pytest.approx(corners[fits].var(axis=0).sum(axis=1).mean())
    offsets = corners[fits].mean(axis=0) - corners[y]
    assert parts.bias_squared == pytest.approx((offsets**2).sum(axis=1).mean())


def test_each_depth_is_a_tree_of_its_own_even_with_a_class_missing():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(200, 2))
    y = np.where(X.sum(axis=1) + rng.normal(size=200) > 0, 3, 1)
    for depth, fit in zip([1, 3], complexity.predict_by_depth(X, y, X, [1, 3]), strict=True):
        assert (fit == DecisionTreeClassifier(max_depth=depth).fit(X, y).predict(X)).all()


@pytest.mark.parametrize("method", ["polynomial", "knn"])
def test_the_folds_agree_with_scikit_learn_and_never_see_a_test_row(method):
    view = open_test_view(
        f"overfitting:data=houses,features=area+age,rows=60,resamples=2,method={method}"
    )
    lab, metrics = view.lab, view.scene.metrics
    folds = [(trial.data.train, trial.data.test) for trial in lab.result.fold_trials]
    assert sorted(np.concatenate([fold for _, fold in folds])) == list(lab.data.train)
    assert all(sorted([*others, *fold]) == list(lab.data.train) for others, fold in folds)
    if method == "knn":
        model = make_pipeline(StandardScaler(), KNeighborsRegressor(metrics["k"]))
    else:
        model = make_pipeline(PolynomialFeatures(metrics["degree"]), LinearRegression())
    scoring = "neg_mean_squared_error"
    errors = -cross_val_score(model, lab.data.X, lab.data.y, cv=folds, scoring=scoring)
    assert [row[2] for row in get_panel(view, "Folds").rows] == pytest.approx(
        [*errors, errors.mean()]
    )
    assert metrics["validation_error"] == lab.result.fold_errors.mean(axis=0).min()


def test_a_leak_hides_overfitting_and_says_so():
    view = open_test_view("overfitting:method=tree,leak=on,resamples=2,step=12")
    assert view.scene.metrics["test_error"] == pytest.approx(0)
    assert "leaked" in view.scene.caption
    with pytest.raises(UserError, match="Turn leak off"):
        view.lab.build_script(12)


def test_too_few_rows_for_folds_are_refused(tmp_path):
    data = write_table(tmp_path, "x,y\n1,2.5\n2,3.5\n3,1.5")
    with pytest.raises(UserError, match="at least 4 training rows"):
        open_test_view(f"overfitting:{data},target=y")


@pytest.mark.parametrize(
    "state",
    [
        "step=0",
        "step=13",
        "method=spline,step=0",
        "method=spline,step=6",
        "data=houses,features=area+age,method=spline,resamples=2,step=2",
        "method=tree,resamples=2,step=3",
        "method=knn,step=4",
        "data=moons,method=polynomial,rows=60,resamples=2,step=3",
    ],
)
def test_scripts_agree(state, tmp_path, capsys):
    assert_script_matches(f"overfitting:{state}", tmp_path, capsys, exact=True)


def test_the_decomposition_adds_up_to_the_error_that_it_names():
    view = open_test_view("overfitting:step=13")
    metrics, caption = view.scene.metrics, view.scene.caption
    total = metrics["bias_squared"] + metrics["variance"] + metrics["noise_variance"]
    assert metrics["expected_error"] == pytest.approx(total)
    assert "expected MSE on all new rows is bias²" in caption and f"= {total:.3f}." in caption
    assert "It overfits" in caption and "can be far from that mean" in caption


@pytest.mark.parametrize(
    ("state", "reason"),
    [("data=engel,step=5", "rests on a few"), ("data=moons,step=12", "may be chance")],
)
def test_a_gap_that_rests_on_a_few_rows_gets_no_verdict(state, reason):
    caption = open_test_view(f"overfitting:{state}").scene.caption
    assert reason in caption and "overfits" not in caption


def test_a_clear_gap_on_a_table_gets_a_verdict():
    assert "It underfits" in open_test_view("overfitting:data=moons,step=0").scene.caption
    state = "data=moons,noise=0.5,rows=1000,resamples=10,step=12"
    assert "It overfits" in open_test_view(f"overfitting:{state}").scene.caption


@pytest.mark.parametrize("degree", [1, 3])
def test_leave_one_out_agrees_with_scikit_learn(degree):
    view = open_test_view(f"overfitting:cv=loo,step={degree}")
    data, model = view.lab.data, make_pipeline(PolynomialFeatures(degree), LinearRegression())
    scoring = "neg_mean_squared_error"
    scores = cross_val_score(model, data.X_train, data.y_train, cv=LeaveOneOut(), scoring=scoring)
    assert view.scene.metrics["validation_error"] == pytest.approx(-scores.mean())
    assert f"leave-one-out {-scores.mean():.3f}" in view.scene.caption
    assert "The 37 folds choose" in open_test_view("overfitting:cv=loo").scene.caption


@pytest.mark.parametrize("table", ["curve", "moons", "engel"])
def test_batched_resamples_equal_separate_fits(table, monkeypatch):
    address = f"overfitting:data={table},method=tree,resamples=3,step=0"
    batched = open_test_view(address).lab
    monkeypatch.setattr(experiments, "MAX_BATCH_CELLS", 0)
    expected = batched.run().decomposition.regions
    assert batched.result.decomposition.regions == pytest.approx(expected)
