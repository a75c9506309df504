from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, r2_score
from support.lab_helpers import assert_script_matches, get_panel, open_test_view, write_table

from mlscope.content.errors import UserError


@pytest.mark.parametrize(("data", "score"), [("iris", accuracy_score), ("curve", r2_score)])
def test_scores_and_agreement_match_a_count_by_brute_force(data, score):
    view = open_test_view(f"bagging:data={data},max_features=1,n_estimators=6,step=4")
    lab, metrics, data = view.lab, view.scene.metrics, view.lab.data
    tree_predictions = np.array(
        [tree.predict(data.X) for tree in lab.result.forest.estimators_[:4]]
    )
    is_out_of_bag = np.array([lab.result.forest.draw_bag(index) == 0 for index in range(4)])

    def combine(votes):
        return np.bincount(votes).argmax() if data.classes else votes.mean()

    def compute_agreement(a, b):
        return np.mean(a == b) if data.classes else np.corrcoef(a, b)[0, 1]

    voted = [combine(tree_predictions[:, row]) for row in data.test]
    assert metrics[f"test_{data.score_name}"] == pytest.approx(score(data.y_test, voted))
    scored = np.flatnonzero(is_out_of_bag.any(axis=0))
    oob_predictions = [
        combine(tree_predictions[is_out_of_bag[:, index], data.train[index]]) for index in scored
    ]
    assert metrics["oob_rows"] == len(scored) < len(data.train)
    assert metrics[f"oob_{data.score_name}"] == pytest.approx(
        score(data.y_train[scored], oob_predictions)
    )
    pairs = combinations(tree_predictions[:, data.test], 2)
    assert metrics["agreement"] == pytest.approx(
        np.mean([compute_agreement(*pair) for pair in pairs])
    )


def test_rows_that_were_never_out_of_bag_are_not_scored(tmp_path):
    rows = "".join(f"{x + 100 * (x > 9) + 0.5},{'ab'[x > 9]}\n" for x in range(20))
    table = write_table(tmp_path, f"x,y\n{rows}")
    address = f"bagging:{table},target=y,n_estimators=1"
    runs = (open_test_view(f"{address},seed={seed}") for seed in range(50))
    view = next(run for run in runs if run.scene.metrics["oob_rows"] == 9)
    assert "1.0 on 9 of 20 rows" in view.scene.caption
    tiles = [tile.text.split("×") for tile in get_panel(view, "Bag").tiles]
    times = [int(times) for _, times in tiles]
    assert (sum(times), times.count(0)) == (20, 9)


def test_trees_on_all_rows_have_no_out_of_bag_score():
    scene = open_test_view("bagging:bootstrap=off,n_estimators=2").scene
    assert np.isnan(scene.metrics["oob_accuracy"]) and "no out-of-bag score" in scene.caption
    assert "agree on 100% of rows" in scene.caption


def test_a_forest_is_compared_with_bagging_with_all_features():
    forest = open_test_view("bagging:data=wine,max_features=1,step=20")
    plain = open_test_view("bagging:data=wine,step=20").scene.metrics["agreement"]
    assert get_panel(forest, "Agreement").layers[0].y[20] == pytest.approx(plain)
    assert f"({plain:.1%} with all features)" in forest.scene.caption
    assert forest.scene.metrics["agreement"] < plain


def test_a_row_is_explained_by_each_tree():
    view = open_test_view("bagging:data=curve,holdout=0,n_estimators=3,row=7")
    lines = [getattr(line, "text", line) for line in get_panel(view, "Why").lines]
    forest = view.lab.result.forest
    assert lines[2].endswith(f"= {forest.predict(view.lab.data.X[[6]])[0]:.3f}")
    assert ["out of bag" in line for line in lines[4:7]] == [
        forest.draw_bag(k)[6] == 0 for k in range(3)
    ]


def test_a_large_table_allows_fewer_trees():
    with pytest.raises(UserError, match="from 1 to 133"):
        open_test_view("bagging:rows=20000,n_estimators=500")


@pytest.mark.parametrize("address", ["bagging", "bagging:data=houses,max_features=0.5"])
def test_the_script_agrees(address, tmp_path, capsys):
    assert_script_matches(address, tmp_path, capsys)


def test_extra_trees_are_not_said_to_draw_a_sample():
    assert "a tree on all the rows" in open_test_view("bagging:method=extra,step=0").scene.caption
    assert "draws" not in open_test_view("bagging:method=extra,step=3").question.prompt
