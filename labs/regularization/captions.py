"""The regularization lab's sentences."""

import numpy as np

from mlscope.content.errors import join_names
from mlscope.labs.common.equations import format_change
from mlscope.labs.core.formatting import (
    format_compact,
    format_count,
    format_equation,
    format_exact,
    format_number,
    truncate_text,
)
from mlscope.labs.regularization.result import Fit, RegularizationResult


def build_caption(result: RegularizationResult, step: int) -> str:
    fit = result.get_fit(step)
    if step == result.last_step:
        return _describe_requested(result, fit) if result.requested else describe_best(result)
    cost = f"{format_alpha(fit)}: {describe_cost(result, fit)}"
    if step == 0:
        return (
            f"λ sets the strength of the penalty on the coefficients w. It starts weak, at {cost}. "
            f"It keeps {_format_nonzero_count(fit)}, and validation MSE, the error on rows "
            f"left out of the fit, is {format_number(fit.validation_mse)}."
        )
    change = format_change(result.path[step - 1].validation_mse, fit.validation_mse)
    lowest = ", the lowest on the path" if fit.alpha == result.best.alpha else ""
    return f"{cost}. {describe_shrinkage(result, step)} Validation MSE {change}{lowest}."


def describe_cost(result: RegularizationResult, fit: Fit) -> str:
    equation = format_equation(
        f"{{}} + {format_exact(fit.alpha)} × {{}}",
        lambda error, norm: error + fit.alpha * norm,
        format_number(fit.cost),
        fit.error,
        fit.norm,
    )
    return f"cost = {result.penalty.error_formula} + λ·{result.penalty.norm_formula} = {equation}"


def describe_shrinkage(result: RegularizationResult, step: int) -> str:
    fit, before, names = result.path[step], result.path[step - 1].coef, result.data.feature_names
    if zeroed := np.flatnonzero((before != 0) & (fit.coef == 0)).tolist():
        listing = join_names([truncate_text(names[index]) for index in zeroed], 2)
        verb = "reaches" if len(zeroed) == 1 else "reach"
        return f"{listing} {verb} exactly 0, leaving {_format_nonzero_count(fit)}."
    if not fit.coef.any():
        return "Every coefficient is 0, so the model predicts the mean."
    index = int(np.abs(fit.coef - before).argmax())
    change = format_change(before[index], fit.coef[index])
    return f"The coefficient of {truncate_text(names[index])} moves most: it {change}."


def describe_best(result: RegularizationResult) -> str:
    best = result.best
    comparison = f"against {format_number(result.path[0].validation_mse)} at the weakest penalty"
    if best.alpha <= result.path[0].alpha:
        comparison = f"so no {'stronger ' * bool(best.alpha)}penalty helps"
    test = f" On the test rows, which played no part, R² is {format_number(best.scores[1])}."
    return (
        f"Back to the best: {format_alpha(best)} has the lowest validation MSE over "
        f"{len(best.fold_mse):,} folds, {format_number(best.validation_mse)}, {comparison}. "
        f"It keeps {_format_nonzero_count(best)}.{test * bool(len(result.data.test))}"
    )


def format_alpha(fit: Fit) -> str:
    return f"λ = {format_compact(fit.alpha, 6)}"


def _describe_requested(result: RegularizationResult, fit: Fit) -> str:
    best, comparison = result.best, "the lowest of any λ tried"
    if best.validation_mse < fit.validation_mse:
        comparison = (
            f"against {format_number(best.validation_mse)} "
            f"at the best λ tried, {format_compact(best.alpha)}"
        )
    return (
        f"At your {format_alpha(fit)}, {describe_cost(result, fit)}. It keeps "
        f"{_format_nonzero_count(fit)}. Validation MSE is {format_number(fit.validation_mse)}, "
        f"{comparison}."
    )


def _format_nonzero_count(fit: Fit) -> str:
    return f"{np.count_nonzero(fit.coef)} of {format_count(len(fit.coef), 'coefficient')}"
