import math

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score, root_mean_squared_error
from support.lab_helpers import get_panel, open_test_view, write_table

from mlscope.algorithms import SVD, SVDpp
from mlscope.content.errors import UserError


def write_ratings(directory, header, extra_rows=""):
    """Ratings of 0 to 2, with numbers as item ids and a second score beside them."""
    rng = np.random.default_rng(0)
    user, item = np.divmod(rng.permutation(600)[:300], 20)
    rating = (1 + rng.normal(size=30)[user] + rng.normal(0, 0.5, 20)[item]).round().clip(0, 2)
    rows = [
        f"U{u},{7000 + 3 * i},{r:.0f},{i % 3}" for u, i, r in zip(user, item, rating, strict=True)
    ]
    data = write_table(directory, "\n".join([f"{header},rating,food", *rows, extra_rows]))
    return f"recommender:{data},target=rating"


@pytest.mark.parametrize(("method", "model_class"), [("svd", SVD), ("svd++", SVDpp)])
@pytest.mark.parametrize("step", [0, 7])
def test_a_step_is_the_model_after_so_many_epochs(method, model_class, step):
    view = open_test_view(f"recommender:method={method},step={step}")
    data, metrics = view.lab.data, view.scene.metrics
    model = model_class(n_factors=20, n_epochs=step, lr_all=0.02, reg_all=0.1, random_state=0)
    predicted = model.fit(data.X_train, data.y_train).predict(data.X_test)
    assert metrics["test_rmse"] == approx(root_mean_squared_error(data.y_test, predicted))
    assert metrics["test_r2"] == approx(r2_score(data.y_test, predicted))
    assert metrics["baseline_rmse"] == approx(
        np.mean((data.y_test - data.y_train.mean()) ** 2) ** 0.5
    )


def test_the_terms_follow_the_equation():
    view = open_test_view("recommender:for_user=u07,for_item=Drama 2,step=12")
    data, model, metrics = view.lab.data, view.lab.result.epochs[12].model, view.scene.metrics
    user, item = data.variables[0].levels.index("u07"), data.variables[1].levels.index("Drama 2")
    u, i = model.users_[user], model.items_[item]
    rated = [model.items_[j] for rater, j in data.X_train if rater == user]
    implicit = model.qi_[i] @ model.yj_[rated].sum(axis=0) / math.sqrt(len(rated))
    terms = [data.y_train.mean(), model.bu_[u], model.bi_[i], model.qi_[i] @ model.pu_[u], implicit]
    names = ["global_mean", "user_bias", "item_bias", "interaction", "implicit"]
    assert [metrics[name] for name in names] == approx(terms, abs=1e-6)
    assert metrics["prediction"] == approx(sum(terms), abs=1e-5)
    assert sum(bar.value for bar in get_panel(view, "Implicit").bars) == approx(implicit, abs=1e-6)
    mean, user_bias, item_bias = terms[:3]
    actual = [row[1] for row in get_panel(view, "Cold start").rows[1:]]
    assert actual == approx([mean + item_bias, mean + user_bias, mean])


def test_the_matrix_gives_training_ratings_alone_and_recommendations_skip_them():
    view = open_test_view("recommender")
    data, grid = view.lab.data, get_panel(view, "Ratings")
    known = {
        (data.format_cell(row, 0), data.format_cell(row, 1)): data.y[row] for row in data.train
    }
    marked_ratings = {
        (user, item): grid.values[row, column]
        for row, item in enumerate(grid.rows)
        for column, user in enumerate(grid.columns)
        if grid.labels[row][column]
    }
    assert marked_ratings == {
        (u, i): y for (u, i), y in known.items() if u in grid.columns and i in grid.rows
    }
    assert grid.values[grid.marked] == approx(view.scene.metrics["prediction"])
    assert not any(
        (view.lab.for_user, bar.label) in known for bar in get_panel(view, "Recommendations").bars
    )


def test_a_row_is_explained():
    view = open_test_view("recommender:row=5")
    data = view.lab.data
    assert f"{data.format_cell(4, 0)} on {data.format_cell(4, 1)}" in view.scene.caption
    lines = get_panel(view, "Why").lines
    assert lines[lines.index("") - 2].endswith(f"{view.scene.metrics['prediction']:.3f}")


def test_id_columns_are_inferred_and_zero_is_a_rating(tmp_path):
    view = open_test_view(write_ratings(tmp_path, "userID,placeID", ",7000,1,1\nU1,,2,1"))
    assert (view.lab.user, view.lab.item) == ("userID", "placeID")
    assert len(view.lab.data.y) == 300 and view.lab.data.y.min() == 0
    assert view.scene.metrics["test_rmse"] < 0.8 * view.scene.metrics["baseline_rmse"]
    notes = " ".join(notice.detail for notice in view.notices)
    assert "2 rows dropped" in notes and "Not used: food." in notes and "Left out" not in notes


@pytest.mark.parametrize("scale", [250, 0.001, 1e45])
def test_the_defaults_suit_ratings_on_any_scale(scale, tmp_path):
    stars = open_test_view("recommender")
    data = stars.lab.data
    rows = [
        f"{data.format_cell(k, 0)},{data.format_cell(k, 1)},{scale * (y - 1)}"
        for k, y in enumerate(data.y)
    ]
    file = write_table(tmp_path, "\n".join(["user,item,rating", *rows]))
    view = open_test_view(f"recommender:{file},target=rating")
    for name in "test_rmse", "baseline_rmse", "user_bias", "item_bias", "interaction", "implicit":
        assert view.scene.metrics[name] == approx(scale * stars.scene.metrics[name], rel=1e-3)
    assert any("learns in units of" in notice.summary for notice in view.notices)


def test_ambiguous_columns_are_asked_for(tmp_path):
    address = write_ratings(tmp_path, "a,b")
    with pytest.raises(UserError, match="user=COLUMN"):
        open_test_view(address)
    with pytest.raises(UserError, match="both user and item"):
        open_test_view(f"{address},user=a,item=a")
    for choice in "user=A,item=b", "features=a+b":
        lab = open_test_view(f"{address},{choice}").lab
        assert (lab.user, lab.item) == ("a", "b") and "7003" in lab.ratings.items.names


def test_long_names_keep_the_caption_short(tmp_path):
    rows = [f"{'u' * 200}{k % 5},{'i' * 200}{k % 7},{k % 4}" for k in range(30)]
    data = write_table(tmp_path, "\n".join(["user,item,rating", *rows]))
    assert len(open_test_view(f"recommender:{data},target=rating,step=0").scene.caption) <= 300


def test_a_run_too_large_to_keep_is_refused():
    with pytest.raises(UserError, match="Lower n_factors"):
        open_test_view("recommender:rows=10000,n_factors=200,max_iter=500")


def test_biases_alone_give_most_of_the_gain():
    view = open_test_view("recommender:method=svd")
    data, metrics = view.lab.data, view.scene.metrics
    users, items = data.raw.astype(int).T
    dummies = np.hstack([np.eye(users.max() + 1)[users], np.eye(items.max() + 1)[items]])
    oracle = Ridge(alpha=1).fit(dummies[data.train], data.y_train)
    expected = np.sqrt(np.mean((oracle.predict(dummies[data.test]) - data.y_test) ** 2))
    assert metrics["bias_rmse"] == pytest.approx(expected, abs=0.02)
    assert f"biases alone get {metrics['bias_rmse']:.3f}" in view.scene.caption
