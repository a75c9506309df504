"""The logistic regression lab's panels."""

import math
from dataclasses import replace

import numpy as np

from mlscope.algorithms.activations import sigmoid
from mlscope.labs.common import equations
from mlscope.labs.core.formatting import (
    format_class_name,
    format_equation,
    format_exact,
    format_number,
)
from mlscope.labs.core.panels import StyledText, TablePanel, TextPanel
from mlscope.labs.core.plots import (
    Axis,
    Contours,
    Line,
    Marker,
    PlotLayer,
    PlotPanel,
    Points,
    ReferenceLine,
)
from mlscope.labs.core.samples import Sample
from mlscope.labs.logistic import captions
from mlscope.labs.logistic.result import LogisticResult

Row = list[str | float | None]


def build_boundary_plot(result: LogisticResult, step: int, sample: Sample | None) -> PlotPanel:
    boundary, scores = result.boundary, result.compute_class_scores(step, result.boundary.X)
    predictions = scores.argmax(axis=1) if step else None  # At the start every class ties.
    plot = boundary.build_plot("Boundary", predictions, sample=sample)
    if not (step and result.is_binary and len(boundary.columns) == 2):
        return plot
    grid = (scores[:, 1] - scores[:, 0])[: math.prod(boundary.shape)].reshape(boundary.shape)
    contours = Contours(grid, np.log([1 / 9, 1, 9]), "p = 0.1, 0.5, 0.9", "plain")
    regions, *others = plot.layers
    return replace(plot, layers=[regions, contours, *others])


def build_sigmoid_plot(result: LogisticResult, step: int, sample: Sample | None) -> PlotPanel:
    """Draw the probability against the only feature, or else against the log-odds."""
    data, boundary = result.data, result.boundary
    if has_one_feature := len(data.variables) == 1:
        x_axis, coordinates = boundary.axes[0], boundary.points[0]
        x = x_axis.get_cell_centers(boundary.shape[1])
        curve = sigmoid(result.compute_log_odds(step, boundary.X[: len(x)]))
    else:
        X = data.X[boundary.plotted_indices]
        coordinates = result.compute_log_odds(step, X)
        final_log_odds = result.compute_log_odds(result.last_step, X)
        x_axis = Axis.from_values("log-odds z", coordinates, final_log_odds, [-4, 4])
        x = x_axis.get_cell_centers(200)
        curve = sigmoid(x)
    y = data.y[boundary.plotted_indices]
    layers: list[PlotLayer] = [
        ReferenceLine(y=0.5),
        Line(x, curve, "σ(z)", "accent"),
        Points(coordinates, 1.0 * (y == result.positive), classes=y, hollow=boundary.is_held_out),
    ]
    if sample is not None:
        log_odds = float(result.compute_log_odds(step, sample.x))
        coordinate = data.encoder.impute(sample.raw)[0] if has_one_feature else log_odds
        layers.append(Marker(coordinate, float(sigmoid(log_odds)), sample.name))
    y_axis = Axis(f"P({format_class_name(data.classes[result.positive])})", -0.04, 1.04)
    note = "" if result.is_binary else "positive class against the rest"
    return PlotPanel("Sigmoid", x_axis, y_axis, layers, data.classes, note=note)


def build_likelihood_plot(result: LogisticResult, step: int) -> PlotPanel:
    steps = np.arange(result.last_step + 1)
    likelihoods, penalties = np.transpose(
        [(each.log_likelihood, each.penalty) for each in result.iterations]
    )
    lines = [Line(steps, likelihoods, "train", "train", step)]
    if result.is_penalized:
        lines.insert(0, Line(steps, likelihoods - penalties, "less the penalty", "other", step))
    y_axis = Axis.from_values("log-likelihood", likelihoods, 0)
    return PlotPanel("Likelihood", Axis.from_count("step", result.last_step), y_axis, lines)


def build_coefficient_table(result: LogisticResult, step: int) -> TablePanel:
    data, notes = result.data, [equations.describe_units(result.is_scaled)]
    if result.is_scaled and (result.units.scales == 1).any():
        notes = ["w per standard deviation of a number, or for 1 against 0"]
    if not result.is_penalized:
        if not result.is_binary:
            notes.append(f"each class against {data.class_names[0]}")
        columns = ["term", "w", "odds ×", "std_error", "z", "p"]
        rows = _list_wald_rows(result, step)
        return TablePanel("Coefficients", columns, rows, note="; ".join(notes))
    # The features that L1 sets to 0 come last.
    sizes = np.abs(result.coefs[-1]).max(axis=0)
    indices = sorted(equations.find_largest(sizes), key=lambda index: sizes[index] == 0)
    if len(indices) < len(sizes):
        notes.append(f"the {len(indices)} largest")
    columns = list(data.classes)
    values = np.vstack([result.intercepts[step], result.coefs[step].T[indices]]) + 0.0
    if result.is_binary:
        columns, coef = ["w", "odds ×"], values[:, result.positive]
        values = np.column_stack([coef, np.exp(coef)])
    names = ["intercept", *(data.feature_names[index] for index in indices)]
    rows = [[name, *row] for name, row in zip(names, values.tolist(), strict=True)]
    return TablePanel("Coefficients", ["term", *columns], rows, note="; ".join(notes))


def _list_wald_rows(result: LogisticResult, step: int) -> list[Row]:
    """Return each log-odds coefficient and, once the solver has finished, its Wald test."""
    data, rows = result.data, []
    sign = -1 if result.is_binary and not result.positive else 1
    for test in result.wald_tests:
        if test.feature is None:
            name, by_class = "intercept", result.intercepts[step]
        else:
            name, by_class = data.feature_names[test.feature], result.coefs[step, :, test.feature]
        coefficient = sign * float(by_class[test.class_index] - by_class[0]) + 0.0
        if test.feature in result.collinear_indices:
            coefficient = math.nan
        if not result.is_binary:
            name = f"{data.class_names[test.class_index]}: {name}"
        row: Row = [name, coefficient, float(np.exp(coefficient)), None, None, None]
        if step == result.last_step:
            row[3:] = test.std_error, sign * test.z, test.p
        rows.append(row)
    return rows


def build_working(result: LogisticResult, step: int) -> TextPanel:
    likelihood, row_count = result.iterations[step].log_likelihood, len(result.data.train)
    example = result.compute_example(step)
    lines: list[str | StyledText] = [
        "p = σ(z) = 1/(1 + e⁻ᶻ)" if result.is_binary else "p = softmax(z) = eᶻ / Σeᶻ",
        "log-likelihood L",
        f"  = Σ ln p(true) = {format_number(likelihood)}",
        f"log loss = −L/{row_count:,} = {format_number(-likelihood / row_count)}",
        *(_list_penalty_lines(result, step) if result.is_penalized else ["There is no penalty."]),
        f"row {example.row_number:,}, log-odds {format_number(example.log_odds)}:",
        f"  {captions.format_sigmoid(example.log_odds)}",
    ]
    if result.is_binary:
        feature, coefficient = result.find_largest_coefficient(step)
        name = result.data.feature_names[feature]
        lines += [f"odds ratio of {name}:", f"  {captions.format_odds_ratio(coefficient)}"]
    return TextPanel("Working", lines, note="p(true): of each row's own class")


def _list_penalty_lines(result: LogisticResult, step: int) -> list[str | StyledText]:
    iteration, ratio, C = result.iterations[step], result.model.l1_ratio, result.model.C
    coef = iteration.coef
    parts = [(ratio, "Σ|w|", np.abs(coef).sum()), (1 - ratio, "½Σw²", (coef**2).sum() / 2)]
    shares, names, norms = zip(*(part for part in parts if part[0]), strict=True)
    template = "{}"
    if len(norms) > 1:
        template = f"({format_exact(ratio)} × {{}} + {format_exact(1 - ratio)} × {{}})"
    penalty = format_equation(
        f"{template} / {format_exact(C)}",
        lambda *operands: np.dot(shares, operands) / C,
        format_number(iteration.penalty),
        *norms,
        digits=6,
    )
    return [
        f"penalty = {template.format(*names)} / C",
        f"  = {penalty}",
        "cost = −L + penalty",
        StyledText(f"  = {captions.format_cost(result, step)}", "accent"),
    ]
