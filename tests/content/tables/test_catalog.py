"""The built-in tables match their sources, and have the properties that pages rely on."""

import subprocess
import sys

import numpy as np
import pytest
import statsmodels.datasets
from sklearn import datasets
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier

from mlscope.content.errors import UserError
from mlscope.content.tables.catalog import BUILT_IN, load_table
from mlscope.content.tables.generated import compute_true_curve

GENERATED = [name for name, entry in BUILT_IN.items() if entry.generated]


def load_arrays(name, **settings):
    table = load_table(name, **settings)
    features = [column.values for column in table.columns if column.name != table.target]
    return np.column_stack(features), table.get_column(table.target).values


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_table_matches_its_catalog_entry(name):
    entry, table = BUILT_IN[name], load_table(name.upper())
    assert {len(column.values) for column in table.columns} == {entry.row_count}
    assert table.get_column(entry.target).exclusion_reason is None
    assert ("generated" in table.description) == entry.generated


@pytest.mark.parametrize("name", GENERATED)
def test_size_noise_and_seed_each_change_the_table(name):
    default_values = np.column_stack(load_arrays(name))
    for change in ({"seed": 1}, {"noise": 0}):
        assert not np.array_equal(np.column_stack(load_arrays(name, **change)), default_values)
    assert [load_table(name, rows=rows).row_count for rows in (1, 37)] == [1, 37]


@pytest.mark.parametrize("settings", [{"rows": 0}, {"noise": -1}, {"noise": np.nan}, {"seed": -1}])
def test_a_setting_out_of_range_is_named(settings):
    (name,) = settings
    with pytest.raises(UserError, match=f"^{name} must be"):
        load_table("moons", **settings)


@pytest.mark.parametrize(
    ("name", "load"),
    [("iris", "load_iris"), ("wine", "load_wine"), ("cancer", "load_breast_cancer")],
)
def test_matches_scikit_learn(name, load):
    (X, y), reference = load_arrays(name), getattr(datasets, load)()
    np.testing.assert_array_equal(X, reference.data)
    assert len(set(zip(y, reference.target, strict=True))) == len(reference.target_names)


@pytest.mark.parametrize("name", ["stackloss", "longley"])
def test_matches_statsmodels(name):
    (X, y), reference = load_arrays(name), getattr(statsmodels.datasets, name).load_pandas()
    np.testing.assert_array_equal(X, reference.exog)
    np.testing.assert_array_equal(y, reference.endog)


def test_penguins_keep_their_missing_values():
    missing_counts = [column.missing_count for column in load_table("penguins").columns]
    assert missing_counts == [0, 0, 2, 2, 2, 2, 11]


def test_examples_are_every_category_or_else_the_first_values():
    table = load_table("penguins")
    assert table.get_column("island").list_examples(3) == ["Biscoe", "Dream", "Torgersen"]
    assert table.get_column("mass").list_examples(4) == ["3750", "3800", "3250", "3450", "…"]


@pytest.mark.parametrize("name", ["moons", "xor", "circles", "spirals"])
def test_shapes_are_not_linearly_separable(name):
    X, y = load_arrays(name)
    knn_accuracy = cross_val_score(KNeighborsClassifier(), X, y, cv=3).mean()
    assert knn_accuracy > max(0.85, LogisticRegression().fit(X, y).score(X, y) + 0.03)


def test_regression_tables_have_their_stated_coefficients():
    x, y = load_arrays("curve", noise=0)
    np.testing.assert_allclose(compute_true_curve(x[:, 0]), y, atol=1e-4)
    line = LinearRegression().fit(*load_arrays("line", noise=0))
    assert (line.intercept_, *line.coef_) == pytest.approx((30, 5))
    weights = LinearRegression().fit(*load_arrays("sparse", noise=0)).coef_
    assert np.flatnonzero(weights.round(2)).tolist() == [0, 3, 7]
    assert np.corrcoef(load_arrays("houses")[0][:, :2].T)[0, 1] > 0.9


def test_messages_are_not_perfectly_separable():
    message, label = load_table("messages").columns
    counts = CountVectorizer().fit_transform(map(message.format_value, message.values)).toarray()
    assert 0.88 < cross_val_score(MultinomialNB(), counts, label.values).mean() < 0.99
    for side in (0, 1):
        assert (counts[label.values == side].sum(axis=0) == 0).any()


def test_no_user_rates_a_film_twice():
    pairs, stars = load_arrays("ratings")
    assert len(np.unique(pairs, axis=0)) == len(stars)
    assert set(stars) == {1, 2, 3, 4, 5}


def test_a_built_in_table_imports_no_reader():
    code = "from mlscope.content.tables.catalog import *; load_table('iris')\n"
    code += "import sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in modules
    assert not {"chardet", "clevercsv", "python_calamine"} & set(modules)
