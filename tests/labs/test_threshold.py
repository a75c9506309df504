import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics as oracle
from support.equation_checker import check_sums
from support.lab_helpers import assert_script_matches, get_panel, open_test_view, write_table

from mlscope.content.errors import UserError
from mlscope.labs.core.address import Address
from mlscope.labs.core.serialization import serialize_view
from mlscope.labs.core.view import move_to_step, open_view
from mlscope.labs.threshold.formulas import FORMULAS
from mlscope.tui.explorer.lab_controller import LabController
from mlscope.tui.rendering.panel import draw_panel
from mlscope.tui.rendering.theme import Theme


def open_scores(directory, actual, scores, settings=""):
    rows = "\n".join(f"{y},{score}" for y, score in zip(actual, scores, strict=True))
    data = write_table(directory, f"y,s\n{rows}")
    view = open_test_view(f"threshold:{data},target=y,score=s,{settings}")
    assert all(draw_panel(each, 46, 13, Theme())[0].lines for each in view.scene.panels)
    return view


def test_it_opens_at_the_middle_and_a_typed_threshold_lasts_one_step():
    assert (
        open_test_view("threshold").step,
        open_test_view("threshold").scene.metrics["threshold"],
    ) == (50, 0.5)
    view = open_test_view("threshold:threshold=0.123")
    assert view.scene.metrics["threshold"] == 0.123
    moved = open_view(move_to_step(view.address, 51))
    assert (moved.scene.metrics["threshold"], moved.controls[0].value) == (0.51, "0.51")


@pytest.mark.parametrize(
    ("raw_value", "presses", "expected"),
    [
        (0.127, [1], 0.13),
        (0.127, [-1], 0.12),
        (0.123, [1], 0.13),
        (0.123, [-1], 0.12),
        (0.127, [1, 1], 0.14),
        (0.13, [1], 0.14),
        (0.13, [-1], 0.12),
        (0.001, [-1], 0),
        (1.5, [-1], 1),
        (1.5, [1], 1.5),
    ],
)
def test_an_arrow_goes_from_a_typed_threshold_to_the_next_slider_value(
    raw_value, presses, expected
):
    lab = LabController(Address.parse(f"threshold:threshold={raw_value}"))
    lab.load(lab.request)
    lab.accept(lab.request)
    for direction in presses:
        lab.step_by(direction)
    if lab.request:
        lab.load(lab.request)
        lab.accept(lab.request)
    assert lab.view.scene.metrics["threshold"] == expected


def test_typed_counts_are_the_first_settings():
    names = [control.name for control in open_test_view("threshold:fn=1").controls]
    assert names == ["tp", "fp", "fn", "tn", "fn_cost", "fp_cost"]


def test_every_metric_agrees_with_scikit_learn(tmp_path):
    rng = np.random.default_rng(0)
    actual = rng.integers(0, 2, 80)
    scores = (0.3 * actual + 0.7 * rng.random(80)).round(1)
    view, predicted = open_scores(tmp_path, actual, scores, "step=40"), scores >= 0.4
    metrics = view.scene.metrics
    for name in ("accuracy", "precision", "recall", "f1", "balanced_accuracy"):
        assert_allclose(metrics[name], getattr(oracle, f"{name}_score")(actual, predicted))
    assert_allclose(metrics["mcc"], oracle.matthews_corrcoef(actual, predicted))
    assert_allclose(metrics["auc"], oracle.roc_auc_score(actual, scores))
    assert_allclose(get_panel(view, "Matrix").values, oracle.confusion_matrix(actual, predicted))
    assert "train_accuracy" not in metrics and view.lab.result.model is None


@pytest.mark.parametrize(("low", "gap"), [(0, 0.01), (-3, 0.07), (10, 0.3)])
def test_a_score_equal_to_the_threshold_is_positive(tmp_path, low, gap):
    scores = [round(low + gap * index, 2) for index in range(101)]
    view = open_scores(tmp_path, [index % 2 for index in range(101)], scores)
    for step in range(101):
        metrics = view.lab.build_scene(step).metrics
        assert (metrics["threshold"], metrics["tp"] + metrics["fp"]) == (scores[step], 101 - step)


def test_four_counts_make_a_labeled_matrix():
    view = open_test_view("threshold:tp=2,fn=1,fp=3,tn=4")
    matrix = view.scene.panels[0]
    assert matrix.values.tolist() == [[4, 3], [1, 2]]
    assert (matrix.row_title, matrix.column_title) == ("actual", "predicted")
    assert [label.text for row in matrix.labels for label in row] == ["TN", "FP", "FN", "TP"]
    assert "2/5 = 0.400" in open_test_view("threshold:tp=2,fn=1,fp=3,tn=4,step=2").scene.caption
    assert math.isnan(view.scene.metrics["auc"])


@pytest.mark.parametrize("cells", ["tp=2,fp=3,fn=1,tn=4", "tp=1234,fp=77,fn=4321,tn=98765"])
def test_each_step_works_one_metric_of_the_four_counts(cells):
    for step, formula in enumerate(FORMULAS, 1):
        scene = open_test_view(f"threshold:{cells},step={step}").scene
        assert scene.caption.startswith(formula.label) and check_sums(scene.caption)
        (panel,) = [each for each in scene.panels if each.marked is not None]
        assert panel.lines[panel.marked - 1].text.startswith(formula.label)


def test_four_zeros_leave_every_metric_undefined():
    for step in range(len(FORMULAS) + 1):
        assert "= undefined" in open_test_view(f"threshold:tp=0,step={step}").scene.caption


def test_the_cost_panel_shows_the_dip_and_always_the_marker():
    middle, end = (get_panel(open_test_view(f"threshold:step={step}"), "Cost") for step in (50, 0))
    assert middle.y.normalize(middle.layers[-1].y) > 0.25 and end.y.normalize(end.layers[-1].y) < 1


def test_a_count_that_is_not_given_is_said_to_be_zero():
    assert open_test_view("threshold:tp=0,fn=0").notices[0].summary == "fp, tn taken as 0"


@pytest.mark.parametrize("label", [0, 1, "yes"])
def test_one_class_has_no_auc(tmp_path, label):
    view = open_scores(tmp_path, [label] * 3, [0.2, 0.6, 0.7])
    assert serialize_view(view)["metrics"]["auc"] is None
    assert view.scene.metrics["fp" if label == 0 else "tp"] == 2
    assert "  = 0/0 = undefined" in get_panel(view, "Metrics").lines


def test_f1_is_zero_where_precision_is_undefined(tmp_path):
    view = open_scores(tmp_path, [1, 0], [0.2, 0.1])
    assert math.isnan(view.scene.metrics["precision"]) and view.scene.metrics["f1"] == 0
    assert "0/0 = undefined" in view.scene.caption


def test_non_finite_scores_are_dropped_and_huge_ones_rejected(tmp_path):
    view = open_scores(tmp_path, [1, 0, 1, 0], [7.5, 7.5, "", "inf"])
    assert view.notices[0].summary == "2 rows dropped" and view.scene.metrics["auc"] == 0.5
    with pytest.raises(UserError, match="as large as"):
        open_scores(tmp_path, [1, 0], [1e300, -1e300], "positive=1")


def test_the_best_threshold_is_cheapest_and_can_be_typed():
    view = open_test_view("threshold:rows=1000,fn_cost=5")
    sweep, metrics = view.lab.result, view.scene.metrics
    predicted = sweep.scores >= sweep.scores[:, None]
    costs = (predicted & ~sweep.is_positive).sum(axis=1) + 5 * (~predicted & sweep.is_positive).sum(
        axis=1
    )
    view = open_test_view(f"threshold:rows=1000,fn_cost=5,threshold={metrics['best_threshold']}")
    assert view.scene.metrics["cost"] == metrics["best_cost"] == costs.min()


@pytest.mark.parametrize("balance", [0.002, 0.05, 0.5, 0.9])
def test_the_balance_is_met_and_the_rows_left_out_are_counted(balance):
    view = open_test_view(f"threshold:balance={balance}")
    data = view.lab.data
    assert_allclose([data.y_train.mean(), view.scene.metrics["prevalence"]], balance, rtol=0.02)
    assert view.notices[0].summary == f"{10_000 - len(data.y):,} rows left out"


def test_a_row_is_explained_up_to_its_prediction():
    lines = get_panel(open_test_view("threshold:row=5,step=0"), "Why").lines
    *_, reason, prediction = lines[: lines.index("")]
    assert "at least 0" in reason and prediction.text == "sick"


@pytest.mark.parametrize(
    "settings",
    ["rows=1000,step=30", "data=penguins,positive=Adelie,threshold=0.97", "balance=0.5,holdout=0"],
)
def test_the_script_gives_the_same_counts(settings, tmp_path, capsys):
    assert_script_matches(f"threshold:{settings}", tmp_path, capsys, exact=True)


@pytest.mark.parametrize("model", ["tree,max_depth=3", "knn,n_neighbors=15", "bayes", "boosting"])
def test_any_classifier_gives_the_scores(model, tmp_path, capsys):
    assert_script_matches(f"threshold:rows=1000,model={model}", tmp_path, capsys)


def test_the_slider_cuts_the_histograms_into_the_matrix():
    slider = get_panel(open_test_view("threshold:step=30"), "Threshold")
    assert [
        [counts[:30].sum(), counts[30:].sum()] for counts in slider.histograms
    ] == slider.matrix.tolist()
