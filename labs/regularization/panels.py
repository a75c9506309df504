"""The regularization lab's panels."""

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.labs.common import equations
from mlscope.labs.common.folds import MAX_FOLDS
from mlscope.labs.core.formatting import add_all, format_number, format_operands, truncate_text
from mlscope.labs.core.panels import Bar, BarPanel, StyledText, TextPanel
from mlscope.labs.core.plots import Axis, Line, Marker, PlotLayer, PlotPanel, ReferenceLine
from mlscope.labs.regularization.result import Fit, RegularizationResult

MAX_NAMED_LINES = 3


def build_path_plot(result: RegularizationResult, step: int) -> PlotPanel:
    alphas, until, x_axis, layers = _build_shared_parts(result, step)
    coefs = np.array([fit.coef for fit in result.path])
    named = equations.find_largest(result.max_magnitudes, MAX_NAMED_LINES)
    others = [j for j in equations.find_largest(result.max_magnitudes) if j not in named]
    for index in others:
        label = f"{len(others)} more" if index == others[0] else ""
        layers.append(Line(alphas, coefs[:, index], label, "muted", until))
    for role, index in enumerate(named):
        label = truncate_text(result.data.feature_names[index])
        layers.append(Line(alphas, coefs[:, index], label, role, until))
    y_axis = Axis.from_values("coefficient", coefs, 0)
    return PlotPanel("Path", x_axis, y_axis, layers, note=_describe_coefficients(result))


def build_validation_plot(result: RegularizationResult, step: int) -> PlotPanel:
    alphas, until, x_axis, layers = _build_shared_parts(result, step)
    train, validation = np.transpose([(fit.train_mse, fit.validation_mse) for fit in result.path])
    layers.append(Line(alphas, train, "train", "train", until))
    layers.append(Line(alphas, validation, "validation", "test", until))
    if 0 < result.best.alpha <= until:
        layers.append(Marker(result.best.alpha, result.best.validation_mse, "best"))
    # An exact fit's error is almost 0, and would flatten the rest of a log axis.
    y_axis = Axis.from_values("MSE", np.maximum(train, validation.min() / 10), validation, log=True)
    note = "" if result.best.alpha else "the best λ, 0, is off this log axis"
    return PlotPanel("Validation", x_axis, y_axis, layers, note=note)


def build_coefficient_chart(result: RegularizationResult, fit: Fit) -> BarPanel:
    bars = [
        Bar(result.data.feature_names[j], fit.coef[j], "train" if fit.coef[j] else "muted")
        for j in equations.find_largest(result.max_magnitudes)
    ]
    note = _describe_coefficients(result)
    return BarPanel("Coefficients", bars, result.max_magnitudes.max(), note=note)


def build_working(result: RegularizationResult, fit: Fit) -> TextPanel:
    cost = format_number(fit.cost)
    error, penalty = format_operands(add_all, cost, fit.error, fit.alpha * fit.norm)
    lines: list[str | StyledText] = [
        f"error = {result.penalty.error_formula} = {error}",
        f"penalty = λ·{result.penalty.norm_formula}",
        f"  = {equations.format_product(fit.alpha, fit.norm, penalty)}",
        StyledText(f"cost = their sum = {cost}", "accent"),
    ]
    if len(fit.fold_mse) <= MAX_FOLDS:
        lines += [f"fold {k}: MSE {format_number(mse)}" for k, mse in enumerate(fit.fold_mse, 1)]
    lines.append(StyledText(f"validation MSE = {format_number(fit.validation_mse)}", "test"))
    return TextPanel("Working", lines, note=f"intercept {format_number(fit.intercept)}")


def _build_shared_parts(
    result: RegularizationResult, step: int
) -> tuple[Floats, float, Axis, list[PlotLayer]]:
    """Return what both plots share: the λs, the last to draw, their axis, and reference lines."""
    alphas = np.array([fit.alpha for fit in result.path])
    layers: list[PlotLayer] = [ReferenceLine(x=result.get_fit(step).alpha)]
    if result.requested:
        layers.append(ReferenceLine(x=result.requested.alpha, label="your λ", role="accent"))
    until = alphas[min(step, result.last_step - 1)]
    return alphas, until, Axis.from_values("λ", alphas, log=True), layers


def _describe_coefficients(result: RegularizationResult) -> str:
    is_truncated = len(result.max_magnitudes) > equations.MAX_TERMS
    units = equations.describe_units(result.scaler.with_std)
    return units + f"; the {equations.MAX_TERMS} largest" * is_truncated
