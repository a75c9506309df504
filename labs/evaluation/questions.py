"""The evaluation lab's question about each diagnostic after the first."""

import numpy as np

from mlscope.labs.core.formatting import (
    format_class_name,
    format_compact,
    format_number,
    truncate_text,
)
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.evaluation import captions
from mlscope.labs.evaluation.result import EvaluationResult


def ask_for_recall(result: EvaluationResult) -> Question | None:
    matrix = result.matrix
    label = int(np.nanargmin(matrix.diagonal() / matrix.sum(axis=1)))
    true_positives, actual, predicted = (
        matrix[label, label],
        matrix[label].sum(),
        matrix[:, label].sum(),
    )
    precision = true_positives / max(predicted, 1)
    return make_number_question(
        f"{actual:,} rows are really {format_class_name(result.data.classes[label])}. The model "
        f"predicts that class for {predicted:,} rows, and is right for {true_positives:,}. "
        "What is its recall?",
        float(true_positives / actual),
        f"Recall divides by the actual rows: {true_positives:,}/{actual:,} = "
        f"{format_number(true_positives / actual)}.",
        {precision: "That is precision, which divides by the predicted rows."},
        concept="multiclass-metrics",
        is_self_contained=True,
    )


def ask_about_calibration(result: EvaluationResult) -> Question | None:
    calibration = result.calibration
    if calibration is None:
        return None
    index = int(calibration.counts.argmax())
    count, frequency = calibration.counts[index], calibration.frequencies[index]
    probability = calibration.mean_probabilities[index]
    return make_number_question(
        f"{count:,} rows are given an outcome with a mean probability of "
        f"{format_number(probability)}, and it comes true for "
        f"{round(frequency * count):,}. How high is this bin on the calibration plot?",
        float(frequency),
        captions.describe_calibration(result),
        {probability: "That is the prediction, which runs along the x axis."},
        tolerance=0.003,
        concept="calibration",
        is_self_contained=True,
    )


def ask_about_residuals(result: EvaluationResult) -> Question | None:
    position = result.worst_positions[0]
    actual, predicted = result.y[position], result.predicted[position]
    options = {
        "Above the zero line": (
            "A residual is actual less predicted, so too high a prediction is below."
        ),
        "Below the zero line": (
            "A residual is actual less predicted, so too low a prediction is above."
        ),
    }
    return make_choice_question(
        f"A row has the actual value {format_compact(actual)}, and is predicted "
        f"{format_compact(predicted)}. Where does it lie on the residual plot?",
        list(options)[int(actual < predicted)],
        f"Its residual is {format_number(actual - predicted)}.",
        options if actual != predicted else {},
        concept="residual-plots",
        is_self_contained=True,
    )


def ask_about_quantiles(result: EvaluationResult) -> Question | None:
    return make_choice_question(
        "If the residuals are normally distributed, what does their Q-Q plot look like?",
        "A straight diagonal line",
        "Each quantile of the residuals then equals the same quantile of the normal distribution.",
        {
            "A bell curve": "That is their histogram.",
            "A flat band around 0": "That is the residual plot.",
        },
        concept="residual-plots",
        is_self_contained=True,
    )


def ask_for_importance(result: EvaluationResult) -> Question | None:
    column, score = result.top_column, result.unshuffled_score
    importance = float(result.importances[column])
    return make_number_question(
        f"The model's {result.data.score_label} is {format_number(score)}. With the column "
        f"{truncate_text(result.data.variables[column].name)} shuffled, it averages "
        f"{format_number(score - importance)}. What is that column's permutation importance?",
        importance,
        captions.describe_importance(result),
        {
            score - importance: "That is the shuffled score. The importance is the decrease.",
            -importance: (
                "That has the wrong sign: a column that matters has a positive importance."
            ),
        },
        tolerance=0.002,
        concept="permutation-importance",
        is_self_contained=True,
    )


def ask_about_dependence(result: EvaluationResult) -> Question | None:
    name = truncate_text(result.data.variables[result.top_column].name)
    return make_choice_question(
        f"How is one point of the partial dependence plot of {name} computed?",
        f"Set {name} to one value in every row, and average the predictions",
        "Every other column keeps its own values, so the curve shows the model's average response.",
        {
            f"Average the target over the rows with that {name}": (
                "That describes the data, and mixes in the columns that are correlated with it."
            ),
            f"Refit the model with {name} alone": "The model only predicts: it is not refitted.",
        },
        concept="partial-dependence",
        is_self_contained=True,
    )


def ask_about_worst_row(result: EvaluationResult) -> Question | None:
    if result.data.classes:
        return make_choice_question(
            "Which row adds most to a classifier's log loss?",
            "One whose actual class was given a probability near 0",
            "A row's loss is −ln P(actual class), which grows without limit as that nears 0.",
            {
                "One whose actual class was given a probability near 0.5": "That adds about 0.69.",
                "One whose actual class was given a probability near 1": "That adds almost 0.",
            },
            is_self_contained=True,
        )
    position = result.worst_positions[0]
    actual, predicted = result.y[position], result.predicted[position]
    return make_number_question(
        f"The worst row has the actual value {format_compact(actual, 6)}, and is predicted "
        f"{format_compact(predicted, 6)}. What is its residual?",
        float(actual - predicted),
        captions.describe_worst_row(result),
        {predicted - actual: "That has the wrong sign: a residual is actual less predicted."},
        concept="residual-plots",
        is_self_contained=True,
    )
