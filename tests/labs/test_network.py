import numpy as np
import pytest
from pytest import approx
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss, mean_squared_error, r2_score
from sklearn.preprocessing import StandardScaler
from support.lab_helpers import assert_script_matches, get_panel, open_test_view

from mlscope.content.errors import UserError


def compute_expected_outputs(view, X):
    """Return the hidden layers and the output of a ReLU network, scaled by training rows alone."""
    network = view.lab.result.get_network(view.step)
    layers = [StandardScaler().fit(view.lab.data.X_train).transform(X)]
    for W, b in zip(network.coefs_[:-1], network.intercepts_, strict=False):
        layers.append(np.maximum(layers[-1] @ W + b, 0))
    return np.hstack(layers[1:]), (layers[-1] @ network.coefs_[-1] + network.intercepts_[-1])[:, 0]


@pytest.mark.parametrize("step", [0, 3, 40])
def test_a_classifiers_metrics_follow_its_weights(step):
    view = open_test_view(f"network:step={step}")
    data, metrics = view.lab.data, view.scene.metrics
    for part, X, y in ("train", data.X_train, data.y_train), ("test", data.X_test, data.y_test):
        p = expit(compute_expected_outputs(view, X)[1])
        assert metrics[f"{part}_loss"] == approx(log_loss(y, p))
        assert metrics[f"{part}_accuracy"] == approx(np.mean((p > 0.5) == y))


def test_a_regressor_reports_in_the_targets_units():
    view = open_test_view("network:data=houses,row=2,max_iter=10")
    data, metrics = view.lab.data, view.scene.metrics
    predicted = data.y_train.mean() + data.y_train.std() * compute_expected_outputs(view, data.X)[1]
    assert metrics["test_loss"] == approx(mean_squared_error(data.y_test, predicted[data.test]))
    assert metrics["test_r2"] == approx(r2_score(data.y_test, predicted[data.test]))
    assert get_panel(view, "Why").lines[7].text == f"predicts {predicted[1]:.3f}"


def test_units_and_one_rows_forward_pass():
    view = open_test_view("network:hidden_layer_sizes=4x3,unit=6,row=1")
    data = view.lab.data
    hidden, output = compute_expected_outputs(view, data.X)
    means = [hidden[data.y == k].mean(axis=0) for k in (0, 1)]
    assert get_panel(view, "Responses").values == approx(np.transpose(means))
    assert "in layer 2" in get_panel(view, "Unit").note
    lines = get_panel(view, "Why").lines
    assert lines[3].endswith(f"{hidden[0, 5]:.3f}") and lines[5].endswith(f"= {output[0]:.3f}")
    assert view.scene.metrics["weights"] == 3 * 4 + 5 * 3 + 4


def test_the_forest_is_as_good_as_scikit_learns():
    view = open_test_view("network")
    data = view.lab.data
    forest = RandomForestClassifier(30, random_state=0).fit(data.X_train, data.y_train)
    score = forest.score(data.X_test, data.y_test)
    assert view.scene.metrics["forest_accuracy"] == approx(score, abs=0.03)


@pytest.mark.parametrize("transfer", ["freeze", "tune"])
def test_transfer_starts_from_a_first_task_that_shares_no_row(transfer):
    view = open_test_view(f"network:data=spirals,transfer={transfer}")
    lab, data = view.lab, view.lab.data
    assert sorted([*data.train, *data.test, *lab.pretraining_indices]) == list(range(400))
    assert np.bincount(data.y_train).tolist() == [10, 10]
    start, end = lab.result.get_network(0), lab.result.get_network(lab.last_step)
    assert np.array_equal(start.coefs_[0], lab.result.pretrained.coefs_[0])
    assert np.array_equal(end.coefs_[0], lab.result.pretrained.coefs_[0]) == (transfer == "freeze")
    assert view.scene.metrics["test_accuracy"] > view.scene.metrics["afresh_accuracy"] + 0.1


@pytest.mark.parametrize("batch_size", [1, 64])
def test_divergence_ends_the_run_with_a_caption(batch_size):
    view = open_test_view(
        f"network:data=curve,solver=sgd,learning_rate_init=50,batch_size={batch_size}"
    )
    assert view.step < 40 and "overflow" in view.scene.caption


@pytest.mark.parametrize(
    ("address", "phrase"),
    [
        ("hidden_layer_sizes=0", "such as 8 or 16x8"),
        ("hidden_layer_sizes=wide", "such as 8 or 16x8"),
        ("transfer=tune,labelled=225", "too few for a first task"),
        ("transfer=tune,data=curve", "two features"),
    ],
)
def test_bad_settings_are_refused(address, phrase):
    with pytest.raises(UserError, match=phrase):
        open_test_view(f"network:{address}")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("address", ["network", "network:data=houses,hidden_layer_sizes=8x8"])
def test_the_script_agrees(address, tmp_path, capsys):
    assert_script_matches(address, tmp_path, capsys)


def test_a_run_that_overflows_has_no_script():
    settings = "activation=identity,learning_rate_init=10,max_iter=500,solver=sgd,holdout=0.4"
    view = open_test_view(f"network:data=five,{settings}")
    with pytest.raises(UserError, match="overflows"):
        view.lab.build_script(view.step)


def test_early_stopping_restores_the_best_epoch():
    view = open_test_view("network:early_stopping=on,max_iter=200")
    training = view.lab.result.training
    best_epoch = 1 + np.argmax(training.validation_scores)
    assert view.step < 200 and f"after epoch {best_epoch}," in view.scene.caption
    assert training.checkpoints[-1].train_loss == training.checkpoints[best_epoch].train_loss


def test_the_forest_is_reused_until_its_rows_change():
    first, same_rows, other_rows = (
        open_test_view(f"network:{settings},step=0").lab.result.forest
        for settings in ("alpha=0.5", "alpha=0.6", "alpha=0.6,noise=0.4")
    )
    assert same_rows is first and other_rows.score < first.score
