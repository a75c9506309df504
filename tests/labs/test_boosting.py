import math
import re

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier
from sklearn.metrics import log_loss
from support.lab_helpers import assert_script_matches, get_panel, open_test_view

from mlscope.content.errors import UserError


def get_panel_texts(view, title):
    return "\n".join(getattr(line, "text", line) for line in get_panel(view, title).lines)


def test_the_default_method_suits_the_target():
    assert open_test_view("boosting:n_estimators=1").lab.method == "adaboost"
    assert open_test_view("boosting:data=curve,n_estimators=1").lab.method == "gradient"
    with pytest.raises(UserError, match="Use method=gradient"):
        open_test_view("boosting:data=curve,method=adaboost")


def test_the_first_vote_is_named_both_ways():
    view = open_test_view("boosting:data=five,n_estimators=1")
    assert "= 1.386" in view.scene.caption and "0.693" in view.scene.caption
    weights = [bar.value for bar in get_panel(view, "Weights").bars]
    assert weights == pytest.approx([0.125] * 4 + [0.5])


def test_each_vote_follows_from_the_numbers_as_printed():
    for step in range(1, 41):
        caption = open_test_view(f"boosting:step={step}").scene.caption
        accuracy, error, vote = map(
            float, re.search(r"ln\((.+)/(.+)\) = (\S+)\.", caption).groups()
        )
        assert math.log(accuracy / error) == pytest.approx(vote, abs=6e-4)


def test_a_stump_whose_leaves_agree_says_so():
    assert "says class 0 in every leaf" in open_test_view("boosting:data=five,step=2").scene.caption


def test_boosting_that_stops_early_says_why():
    xor, separable = open_test_view("boosting:data=xor4"), open_test_view("boosting:data=four")
    assert xor.lab.last_step == 0 and "No stump beats chance" in xor.scene.caption
    assert separable.lab.last_step == 1 and "misclassifies none" in separable.scene.caption


def test_adaboost_has_scikit_learns_votes_and_the_textbook_loss():
    view = open_test_view("boosting:data=overlap,n_estimators=8,learning_rate=0.5")
    data, metrics = view.lab.data, view.scene.metrics
    oracle = AdaBoostClassifier(n_estimators=8, learning_rate=0.5).fit(data.X_train, data.y_train)
    assert metrics["vote"] == pytest.approx(oracle.estimator_weights_[-1])
    signs = np.array([2 * stump.predict(data.X_train) - 1 for stump in oracle.estimators_])
    margins = (2 * data.y_train - 1) * (oracle.estimator_weights_ / 2 @ signs)
    assert metrics["train_loss"] == pytest.approx(np.exp(-margins).mean())


@pytest.mark.parametrize("table", ["overlap", "blobs"])
def test_gradient_boosting_has_scikit_learns_losses_and_residuals(table):
    view = open_test_view(
        f"boosting:data={table},method=gradient,max_depth=1,n_estimators=5,holdout=0"
    )
    data = view.lab.data
    oracle = GradientBoostingClassifier(n_estimators=5, max_depth=1, learning_rate=0.3)
    *_, before, after = oracle.fit(data.X, data.y).staged_predict_proba(data.X)
    assert view.scene.metrics["train_loss"] == pytest.approx(log_loss(data.y, after))
    column = int(len(data.classes) == 2)
    for row, _, _, residual in get_panel(view, "Residuals").rows:
        assert residual == pytest.approx((data.y[row - 1] == column) - before[row - 1, column])


def test_the_lowest_held_out_loss_is_marked_with_a_warning():
    view = open_test_view("boosting:data=curve,n_estimators=20")
    plot = get_panel(view, "Loss")
    _, test, mark = plot.layers
    assert (
        0 < mark.x == test.y.argmin() < 20
        and "validation" in get_panel(view, "Working").lines[-1].text
    )


def test_xgboost_shows_the_librarys_gain_and_prunes_by_it():
    address = "boosting:data=four,task=regression,method=xgboost,n_estimators=1"
    kept, pruned = (
        open_test_view(f"{address},gamma=0.6").scene,
        open_test_view(f"{address},gamma=0.7").scene,
    )
    assert kept.metrics["gain"] == pytest.approx(1 / 3 + 1 / 3)  # G = ±1, H = 2 and λ = 1.
    assert "library's gain" in kept.caption and "so it stays" in kept.caption
    assert pruned.metrics["leaves"] == 1 and "so it is pruned" in pruned.caption
    assert "min_child_weight" in open_test_view(f"{address},min_child_weight=3").scene.caption


def test_round_off_is_not_shown_as_a_result():
    address = "boosting:data=curve,method=xgboost,n_estimators=1"
    assert "− 0.000²/(90 + 1)" in open_test_view(address).scene.caption
    assert open_test_view(f"{address},step=0").scene.metrics["train_r2"] == 0


def test_each_class_has_its_own_tree():
    view = open_test_view(
        "boosting:data=iris,method=gradient,n_estimators=2,tree_for=virginica,row=150"
    )
    score = view.lab.result.model.decision_function(view.lab.data.X[[149]])[0, 2]
    assert "Tree 2 for virginica" in view.scene.caption
    assert f"= {score:.3f}" in get_panel_texts(view, "Why")


def test_too_large_a_rate_is_seen_to_diverge_and_then_refused():
    assert (
        "rises"
        in open_test_view("boosting:data=curve,learning_rate=2.5,n_estimators=3").scene.caption
    )
    with pytest.raises(UserError, match="Lower learning_rate"):
        open_test_view("boosting:data=doubling,learning_rate=3,n_estimators=500")


@pytest.mark.parametrize(
    ("settings", "exact"),
    [
        ("data=overlap", True),
        ("data=curve", True),
        ("data=blobs,method=gradient,subsample=0.8", False),
    ],
)
def test_the_script_agrees(settings, exact, tmp_path, capsys):
    assert_script_matches(f"boosting:{settings},n_estimators=10", tmp_path, capsys, exact)


def test_a_script_that_would_subsample_one_row_is_refused():
    view = open_test_view("boosting:data=doubling,method=gradient,subsample=0.8,holdout=0.45")
    with pytest.raises(UserError, match="Set subsample=1"):
        view.lab.build_script(view.step)
