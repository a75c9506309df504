import math

import numpy as np
import pytest
from sklearn.feature_selection import f_classif, r_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.lab_helpers import assert_script_matches, get_panel, open_test_view, write_table

from mlscope.content.errors import UserError
from mlscope.labs.common.folds import split_folds
from mlscope.tui.rendering.lines import measure_width
from mlscope.tui.rendering.output import format_text
from mlscope.tui.rendering.panel import draw_panel
from mlscope.tui.rendering.theme import Theme


def test_imputation_and_scaling_are_learned_inside_each_fold(tmp_path):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 60)).round(2)
    rows = [
        f"{a[index] if index % 4 else ''},{50 * b[index]},{(a + b + noise)[index]}"
        for index in range(60)
    ]
    table = write_table(tmp_path, "\n".join(["a,b,y", *rows]))
    view = open_test_view(f"workflow:{table},target=y,step=4")
    data = view.lab.data
    folds = [(fold.train, fold.test) for fold in split_folds(data, 5, 0)]
    model = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), Ridge())
    scores = cross_val_score(model, data.raw, data.y, cv=folds)
    assert view.scene.metrics["validation_ridge"] == pytest.approx(scores.mean())
    assert view.lab.result.associations == pytest.approx(
        r_regression(data.X_train, data.y_train) ** 2
    )


def test_the_test_rows_have_no_effect_before_evaluation(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=60).round(2)
    y = (x + rng.normal(size=60)).round(2)

    def build_scenes(name):
        (directory := tmp_path / name).mkdir()
        cells = [f"{'' if index % 9 == 0 else x[index]},{y[index]}" for index in range(60)]
        data = write_table(directory, "\n".join(["x,y", *cells]))
        return [open_test_view(f"workflow:{data},target=y,step={step}") for step in range(6)]

    before = build_scenes("before")
    x[before[0].lab.data.test] += 100
    after = build_scenes("after")
    same = [a.scene.caption == b.scene.caption for a, b in zip(before, after, strict=True)]
    assert same == [True] * 5 + [False]
    assert [math.isnan(view.scene.metrics["test_r2"]) for view in after] == same


def test_the_baseline_profile_and_confusion_matrix():
    view = open_test_view("workflow:target=sex,step=5")
    lab, data = view.lab, view.lab.data
    assert view.scene.metrics["baseline"] == np.bincount(data.y_train).max() / len(data.train)
    f = f_classif(data.X_train, data.y_train)[0]
    assert lab.result.associations == pytest.approx(f / (f + len(data.train) - 2), abs=1e-9)
    matrix = confusion_matrix(data.y_test, lab.result.model.estimator.predict(data.X_test))
    assert (get_panel(view, "Chart").values == matrix).all()
    assert f"{matrix.trace()} / {matrix.sum()}" in view.scene.caption


def test_a_missed_goal_leads_back_and_holds_deployment():
    missed, met = (open_test_view(f"workflow:target=sex,goal={goal}") for goal in (0.99, 0.8))
    assert get_panel(missed, "Cycle").taken == (4, 0) and "should not ship" in missed.scene.caption
    assert get_panel(met, "Cycle").taken is None and "can ship" in met.scene.caption


def test_a_model_that_loses_to_the_baseline_never_ships():
    view = open_test_view("workflow:data=xor4,goal=0,step=5")
    assert not view.scene.metrics["goal_met"]
    assert "does not beat the baseline" in view.scene.caption


def test_a_fold_with_one_class_is_refused(tmp_path):
    data = write_table(tmp_path, "x,y\n1,a\n2.5,a\n3,a\n4,a\n5,a\n6,b")
    with pytest.raises(UserError, match="one class"):
        open_test_view(f"workflow:{data},target=y")


@pytest.mark.parametrize("size", [(46, 13), (56, 15), (120, 40), (40, 15), (24, 6)])
def test_the_diagram_fits_with_its_backward_edges_in_ascii(size):
    lines = draw_panel(
        get_panel(open_test_view("workflow"), "Cycle"), *size, Theme(0, is_ascii=True)
    )[0].lines
    text = format_text(lines)
    assert len(lines) <= size[1] and max(map(measure_width, lines)) <= size[0] and text.isascii()
    assert all(word in text for word in ["Business", "preparation", "Evaluation", "Deployment"])
    if size[0] >= 46:
        assert "<.." in text and "+.>" in text and text.count("^") == 3
    else:
        assert text.count("^1") == 3 and "^3" in text


@pytest.mark.parametrize("state", ["seed=0", "target=sex", "data=houses,rows=60"])
def test_scripts(state, tmp_path, capsys):
    assert_script_matches(f"workflow:{state}", tmp_path, capsys, exact=True)


def test_a_forests_script_agrees_within_its_tolerance(tmp_path, capsys):
    address = "workflow:data=wine,scaling=off"
    assert open_test_view(address).lab.result.comparison.winner == "forest"
    assert_script_matches(address, tmp_path, capsys)


def test_a_rare_class_is_tested_and_noise_never_ships(tmp_path):
    rng = np.random.default_rng(0)
    labels = np.where(np.arange(12_000) % 400 == 0, "fraud", "fine")
    rows = [f"{x:.3f},{label}" for x, label in zip(rng.normal(size=12_000), labels, strict=True)]
    data = write_table(tmp_path, "\n".join(["x,y", *rows]))
    view = open_test_view(f"workflow:{data},target=y,goal=0.9,step=5")
    assert view.lab.data.y_test.sum() >= 7 and len(view.lab.data.train) == 9_000
    assert view.scene.metrics["test_accuracy"] > 0.99 and not view.scene.metrics["goal_met"]
    assert "0 of" in view.scene.caption and "beat the baseline" in view.scene.caption


@pytest.mark.parametrize(("target", "names"), [("total", ["a", "b"]), ("label", ["a"]), ("c", [])])
def test_features_that_give_the_target_away_are_named(target, names, tmp_path):
    a, b, c = np.random.default_rng(0).integers(0, 500, size=(3, 200))
    rows = [
        f"{i},{j},{k},{i + j},{'hi' if i > 250 else 'lo'}" for i, j, k in zip(a, b, c, strict=True)
    ]
    data = write_table(tmp_path, "\n".join(["a,b,c,total,label", *rows]))
    features = "a+b" if target == "c" else "a+b+c"
    view = open_test_view(f"workflow:{data},target={target},features={features},step=2")
    assert view.lab.result.leaking_names == names
    assert ("leakage" in view.scene.caption) == bool(names)
    assert ("leakage" in view.lab.build_scene(view.lab.last_step).caption) == bool(names)
