"""The recommender lab's panels."""

import math
from itertools import product

import numpy as np

from mlscope.algorithms.recommender import SVDpp
from mlscope.labs.common.scores import build_train_test_lines
from mlscope.labs.core.formatting import (
    format_count,
    format_number,
)
from mlscope.labs.core.panels import (
    Bar,
    BarPanel,
    MatrixPanel,
    SettingCursor,
    StyledText,
    TablePanel,
)
from mlscope.labs.core.plots import Axis, PlotLayer, PlotPanel, ReferenceLine
from mlscope.labs.recommender.ratings import UNKNOWN_CODE
from mlscope.labs.recommender.result import TERMS, RatingPrediction, RecommenderResult

MAX_BARS = 40
MAX_RANKED = 1000


def build_error_plot(result: RecommenderResult, step: int) -> PlotPanel:
    train, test = np.transpose([epoch.errors for epoch in result.epochs[: step + 1]])
    layers: list[PlotLayer] = [
        ReferenceLine(y=result.mean_rmse, label="global mean"),
        ReferenceLine(y=result.bias_rmse, label="biases only", role="other"),
        *build_train_test_lines(np.arange(step + 1), train, test, step),
    ]
    y = Axis.from_values("RMSE", train, test, result.mean_rmse, result.bias_rmse)
    return PlotPanel("RMSE", Axis.from_count("epoch", result.last_step), y, layers)


def build_term_table(prediction: RatingPrediction) -> TablePanel:
    rows: list[list[str | StyledText | float]] = [
        [f"{name} {TERMS[name]}", value] for name, value in prediction.terms.items()
    ]
    rows.append([StyledText("sum", "accent"), sum(prediction.terms.values())])
    if not math.isclose(prediction.value, sum(prediction.terms.values()), abs_tol=1e-12):
        rows.append([StyledText("clipped to the scale", "accent"), prediction.value])
    rows += [
        [StyledText(f"{part} rating", "muted"), y] for part, y in prediction.known_ratings.items()
    ]
    return TablePanel("Terms", ["term", "value"], rows, note=prediction.pair_name)


def build_rating_matrix(prediction: RatingPrediction) -> MatrixPanel:
    ratings, (low, high) = prediction.ratings, prediction.model.rating_scale_
    users = ratings.users.list_drawn(prediction.user)
    items = ratings.items.list_drawn(prediction.item)
    values = prediction.model.predict(list(product(users, items))).reshape(len(users), -1).T
    labels: list[list[StyledText | None]] = [[None] * len(users) for _ in items]
    for column, known in enumerate(map(ratings.collect_ratings, users)):
        for row, item in enumerate(items):
            if item in known:
                values[row, column], labels[row][column] = known[item], StyledText("*", "accent")
    index, names = items.index(prediction.item), [ratings.items.get_name(item) for item in items]
    return MatrixPanel(
        "Ratings",
        names,
        [ratings.users.get_name(user) for user in users],
        values,
        ratings.items.variable.name,
        ratings.users.variable.name,
        decimals=0 if high - low >= 50 else 1 if high - low >= 2 else 2,
        shades=(low, high),
        labels=labels,
        marked=(index, users.index(prediction.user)),
        note="* trained on; the rest are predicted",
        cursor=SettingCursor.from_options("for_item", names, index),
    )


def build_recommendations(prediction: RatingPrediction) -> BarPanel:
    ratings = prediction.ratings
    rated = set(ratings.pairs[ratings.get_user_rows(prediction.user), 1].tolist())
    items = [item for item in ratings.items.order[:MAX_RANKED].tolist() if item not in rated]
    pairs = [(prediction.user, item) for item in items]
    scores = prediction.model.predict(pairs) if pairs else np.empty(0)
    best = np.argsort(-scores, kind="stable")[:MAX_BARS]
    bars = [Bar(ratings.items.get_name(items[index]), scores[index]) for index in best]
    note = f"best unrated for {prediction.user_name}"
    if len(ratings.items.order) > MAX_RANKED:
        note += f", of the {MAX_RANKED:,} most rated"
    return BarPanel(
        "Recommendations", bars, prediction.model.rating_scale_[1], id="picks", note=note
    )


def build_implicit_chart(prediction: RatingPrediction) -> BarPanel:
    """Split the implicit term among the items that the user rated."""
    model, ratings = prediction.model, prediction.ratings
    rated = ratings.pairs[ratings.get_user_rows(prediction.user), 1].tolist()
    if not isinstance(model, SVDpp):
        return BarPanel("Implicit", [], note="only svd++ has an implicit term")
    if not rated or prediction.item not in model.items_:
        return BarPanel("Implicit", [], note="it needs a known user and item")
    y = model.yj_[[model.items_[item] for item in rated]]
    shares = (y @ model.qi_[model.items_[prediction.item]]).astype(float) / math.sqrt(len(rated))
    bars = [
        Bar(
            ratings.items.get_name(rated[index]),
            shares[index],
            "good" if shares[index] >= 0 else "bad",
        )
        for index in np.argsort(-abs(shares), kind="stable")[:MAX_BARS]
    ]
    note = f"qᵢ·yⱼ/√{len(rated)} over {format_count(len(rated), 'item')}"
    note += f" = {format_number(shares.sum())}"
    return BarPanel("Implicit", bars, note=note)


def build_cold_start_table(prediction: RatingPrediction) -> TablePanel:
    cases = {
        "this pair": (prediction.user, prediction.item, "every term"),
        "new user": (UNKNOWN_CODE, prediction.item, "μ + bᵢ"),
        "new item": (prediction.user, UNKNOWN_CODE, "μ + bᵤ"),
        "both new": (UNKNOWN_CODE, UNKNOWN_CODE, "μ"),
    }
    values = prediction.model.predict([case[:2] for case in cases.values()])
    rows: list[list[str | float]] = [
        [name, value, cases[name][2]] for name, value in zip(cases, values, strict=True)
    ]
    return TablePanel(
        "Cold start",
        ["", "prediction", "terms"],
        rows,
        id="unknown",
        note=prediction.pair_name,
    )
