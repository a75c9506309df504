from itertools import product

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.model_selection import ParameterGrid, TimeSeriesSplit
from sklearn.preprocessing import OneHotEncoder, TargetEncoder
from sklearn.utils.class_weight import compute_class_weight
from support.lab_helpers import assert_page_contains


def test_imputation():
    ages = [[20], [30], [np.nan], [40], [90]]
    median, mean = (SimpleImputer(strategy=s).fit(ages).statistics_[0] for s in ("median", "mean"))
    assert_page_contains("imputation", f"(30 + 40) / 2 = {median:g}", f"180 / 4 = {mean:g}")


def test_one_hot_encoding():
    plans = ["annual", "monthly", "prepaid"]
    rows = OneHotEncoder(sparse_output=False, dtype=int).fit_transform([[plan] for plan in plans])
    for code, (plan, row) in enumerate(zip(plans, rows, strict=True)):
        assert_page_contains("one-hot-encoding", f"{plan} {code} {' '.join(map(str, row))}")


def test_target_encoding():
    towns = ["A"] * 2 + ["B"] * 190 + ["other"] * 293
    y = [1] * 97 + [0] * 388
    assert np.mean(y) == 0.2
    codes = TargetEncoder(smooth=10).fit([[town] for town in towns], y).encodings_[0]
    assert_page_contains("target-encoding", f"/12 = {codes[0]:.3f}", f"/200 = {codes[1]:.3f}")


def test_log_transform():
    assert_page_contains("log-transform", *(f"{x} {np.log1p(x):.3f}" for x in (9, 99, 999)))


def test_resampling():
    y = [0] * 90 + [1] * 10
    negative_weight, positive_weight = compute_class_weight(
        "balanced", classes=np.array([0, 1]), y=y
    )
    assert_page_contains(
        "resampling", f"(2 × 10) = {positive_weight:g}", f"(2 × 90) = {negative_weight:.3f}"
    )


def test_data_leakage():
    has_duplicate = [any(folds) for folds in product(range(5), repeat=4)]
    assert_page_contains("data-leakage", f"(1/5)⁴ = {np.mean(has_duplicate):.3f}")


def test_grid_search():
    count = len(ParameterGrid({"depth": range(5), "leaf_size": range(3)}))
    assert_page_contains("grid-search", f"5 × 3 = {count}", f"= {count * 5}", f"{count * 20} fits")


def test_nested_cross_validation():
    best_scores = [max(scores) for scores in product([0.75, 0.85], repeat=2)]
    assert_page_contains("nested-cross-validation", f"averages {np.mean(best_scores):.3f}")


def test_time_series_split():
    for fold, (train, test) in enumerate(TimeSeriesSplit(3).split(range(8)), 1):
        row = f"{fold} 1–{train[-1] + 1} {test[0] + 1}–{test[-1] + 1}"
        assert_page_contains("time-series-split", row)
