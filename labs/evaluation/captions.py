"""The evaluation lab's sentence for each diagnostic."""

import math
from operator import sub

import numpy as np

from mlscope.labs.common.folds import format_fold_mean
from mlscope.labs.core.formatting import (
    format_class_name,
    format_compact,
    format_count,
    format_equation,
    format_mean,
    format_number,
    truncate_text,
)
from mlscope.labs.evaluation.result import EvaluationResult, compute_dependence


def describe_matrix(result: EvaluationResult) -> str:
    matrix, names = result.matrix, [format_class_name(name) for name in result.data.classes]
    correct_count, total = matrix.trace(), matrix.sum()
    start = (
        f"The matrix counts {format_count(total, result.row_noun)} by actual and predicted class. "
        f"Its diagonal is correct: {correct_count:,}/{total:,} = "
        f"{format_number(correct_count / total)}."
    )
    errors = matrix - np.diag(matrix.diagonal())
    if not errors.any():
        return f"{start} No row is misclassified."
    actual, predicted = np.unravel_index(errors.argmax(), errors.shape)
    rows = format_count(errors.max(), "row")
    error = f"{names[actual]} predicted as {names[predicted]}"
    return f"{start} The most frequent error is {error}: {rows}."


def describe_class_scores(result: EvaluationResult) -> str:
    recalls = result.score_classes(None)[1]
    weakest = result.labels[np.nanargmin(recalls)]
    true_positives, total = result.matrix[weakest, weakest], result.matrix[weakest].sum()
    return (
        f"The lowest recall is {format_class_name(result.data.classes[weakest])}'s, "
        f"{true_positives:,}/{total:,} = {format_number(true_positives / total)}. "
        "Macro recall counts every class equally: "
        f"{format_fold_mean(np.nan_to_num(recalls).tolist())}. Weighted by the classes' "
        f"sizes it is {format_number(result.score_classes('weighted')[1])}."
    )


def describe_calibration(result: EvaluationResult) -> str:
    calibration = result.calibration
    if calibration is None:
        return (
            f"This model gives the {format_count(len(result.indices), result.row_noun)} scores but "
            "no probabilities, so it has no calibration curve. Platt scaling could turn its scores "
            "into probabilities."
        )
    index = int(calibration.counts.argmax())
    count, frequency = calibration.counts[index], calibration.frequencies[index]
    outcome = "are predicted correctly"
    if len(result.data.classes) == 2:
        outcome = f"are {format_class_name(result.data.classes[1])}"
    return (
        "A calibrated model's probabilities come true as often as they say. The fullest bin has a "
        f"mean probability of {format_number(calibration.mean_probabilities[index])}, and "
        f"{round(frequency * count):,}/{count:,} = {format_number(frequency)} of its rows "
        f"{outcome}. The mean gap, or calibration error, is {format_number(calibration.error)}."
    )


def describe_predictions(result: EvaluationResult) -> str:
    residuals, count = result.residuals, len(result.indices)
    return (
        f"Each point is a {result.row_noun}, at its predicted and actual value; on the line they "
        "are equal. The mean absolute error is "
        f"{format_mean(np.abs(residuals).mean(), count)}, and R² is {format_number(result.score)}."
    )


def describe_residuals(result: EvaluationResult) -> str:
    order = np.argsort(result.predicted, kind="stable")
    halves = [result.residuals[half] for half in np.array_split(order, 2)]
    low, high = (format_number(math.sqrt(np.square(half).mean())) for half in halves)
    return (
        "A residual is actual less predicted. A curve in this plot is a pattern that the model "
        f"missed, and a funnel is uneven error. The RMSE is {low} in the lower half of the "
        f"predictions and {high} in the upper; the mean residual is "
        f"{format_number(round(result.residuals.mean(), 9))}."
    )


def describe_quantiles(result: EvaluationResult) -> str:
    count, extreme_count = len(result.indices), _count_extreme_residuals(result)
    return (
        "A Q-Q plot sets the residuals' quantiles against a normal distribution's: normal "
        f"residuals follow the line, and heavy tails bend away at the ends. {extreme_count:,}/"
        f"{count:,} = {format_number(extreme_count / count)} lie over 2 standard deviations "
        "from their mean; a normal has 0.046 there."
    )


def _count_extreme_residuals(result: EvaluationResult) -> int:
    residuals = result.residuals
    return int((np.abs(residuals - residuals.mean()) > 2 * residuals.std()).sum())


def describe_importance(result: EvaluationResult) -> str:
    data, column, score = result.data, result.top_column, result.unshuffled_score
    importance = result.importances[column]
    working = format_equation("{} − {}", sub, format_number(importance), score, score - importance)
    caption = (
        f"Shuffling a column shows how much the model relies on it. Shuffling "
        f"{truncate_text(data.variables[column].name)} lowers {data.score_label} most: {working}."
    )
    if result.impurity_importances is None:
        return (
            f"{caption} Correlated columns can stand in for each other, and both look unimportant."
        )
    return (
        f"{caption} Impurity importance comes from the training rows, and favors "
        "many-valued columns."
    )


def describe_dependence(result: EvaluationResult, column: int) -> str:
    grid, averages = compute_dependence(result, column)
    output = int(np.ptp(averages, axis=1).argmax())
    lowest, highest = (
        f"{format_compact(averages[output, index])} at {_format_level(result, column, grid[index])}"
        for index in (averages[output].argmin(), averages[output].argmax())
    )
    return (
        f"Partial dependence sets {truncate_text(result.data.variables[column].name)} to one value "
        f"in every row, and averages the predictions. The mean {name_outputs(result)[output]} "
        f"ranges from {lowest} to {highest}. That describes the model, and need not be a cause."
    )


def _format_level(result: EvaluationResult, column: int, value: float) -> str:
    if result.data.variables[column].levels:
        return truncate_text(result.data.format_value(value, column))
    return format_compact(value)


def name_outputs(result: EvaluationResult) -> list[str]:
    """Name each curve of a partial dependence plot."""
    if not result.data.classes:
        return ["prediction"]
    template = "score of {}" if result.probabilities is None else "P({})"
    names = [template.format(format_class_name(name)) for name in result.data.classes]
    return names[1:] if len(names) == 2 else names


def describe_worst_row(result: EvaluationResult) -> str:
    data, position = result.data, result.worst_positions[0]
    number = data.row_indices[result.indices[position]] + 1
    actual, predicted = result.y[position], result.predicted[position]
    advice = (
        f"The worst rows can reveal a wrong label or a missing feature: set row={number} to see it."
    )
    if not data.classes:
        residual = format_equation(
            "{} − {}", sub, format_number(actual - predicted), actual, predicted
        )
        return f"Row {number:,} has the residual farthest from 0, {residual}. {advice}"
    actual_name, predicted_name = (format_class_name(data.classes[c]) for c in (actual, predicted))
    if actual == predicted and result.probabilities is None:
        return f"None of the {format_count(len(result.indices), result.row_noun)} is misclassified."
    if actual == predicted:
        return f"No row is misclassified. Row {number:,}, of {actual_name}, is the least certain."
    return f"Row {number:,} is {actual_name}, but is predicted {predicted_name}. {advice}"
