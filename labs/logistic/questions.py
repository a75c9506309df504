"""The logistic regression lab's questions about the model after the next iteration."""

import math

import numpy as np

from mlscope.labs.core.formatting import (
    format_class_name,
    format_compact,
    format_equation,
    format_number,
    truncate_text,
)
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.logistic import captions
from mlscope.labs.logistic.result import LogisticResult

MAX_ASKED_COEFFICIENT = 10  # Beyond it, rounding the coefficient changes its odds ratio too much.


def ask_about_iteration(result: LogisticResult, step: int) -> Question | None:
    """Ask about the model at `step`. The kinds take turns."""
    kinds = [_ask_for_probability, _ask_for_class, _ask_for_odds_ratio, _ask_for_log_loss]
    return kinds[(step - 1) % len(kinds)](result, step) or _ask_for_probability(result, step)


def _ask_for_probability(result: LogisticResult, step: int) -> Question | None:
    row_number, log_odds, probability = result.compute_example(step)
    positive = format_class_name(result.data.classes[result.positive])
    return make_number_question(
        f"After the next iteration, row {row_number:,} has log-odds z = {format_compact(log_odds)} "
        f"for {positive}. What is its probability of {positive}?",
        probability,
        f"{captions.format_sigmoid(log_odds)}.",
        {
            1 - probability: "That is the probability of not being in the class: check z's sign.",
            float(np.exp(log_odds)): "That is the odds, eᶻ. The probability is odds / (1 + odds).",
        },
        tolerance=0.005,
        is_self_contained=True,
    )


def _ask_for_class(result: LogisticResult, step: int) -> Question | None:
    row_number, log_odds, _ = result.compute_example(step)
    if not result.is_binary or not log_odds:
        return None
    positive, negative = (
        format_class_name(result.data.classes[k]) for k in (result.positive, 1 - result.positive)
    )
    mistake = "The boundary is at z = 0, where p is 0.5, and only a positive z favors that class."
    return make_choice_question(
        f"After the next iteration, row {row_number:,} has log-odds z = {format_compact(log_odds)} "
        f"for {positive}. Which class is predicted?",
        positive if log_odds > 0 else negative,
        f"For {positive}, {captions.format_sigmoid(log_odds)}.",
        {
            positive: mistake,
            negative: "The threshold of 0.5 applies to p. Any z above 0 gives a p above 0.5.",
        },
        is_self_contained=True,
    )


def _ask_for_odds_ratio(result: LogisticResult, step: int) -> Question | None:
    feature, coefficient = result.find_largest_coefficient(step)
    if not result.is_binary or not 0 < abs(coefficient) < MAX_ASKED_COEFFICIENT:
        return None
    name, is_standardized = result.data.feature_names[feature], result.units.scales[feature] != 1
    return make_number_question(
        f"The next iteration gives {truncate_text(name)} the coefficient "
        f"{format_compact(coefficient)}. By what factor are the odds multiplied when that "
        f"feature rises by 1{' standard deviation' if is_standardized else ''}?",
        math.exp(coefficient),
        f"The odds ratio is {captions.format_odds_ratio(coefficient)}.",
        {
            coefficient: "That is what is added to the log-odds. The odds are multiplied by eʷ.",
            math.exp(-coefficient): "That is the factor when the feature falls by 1.",
            1 / (1 + math.exp(-coefficient)): "The sigmoid gives a probability, not an odds ratio.",
        },
        is_self_contained=True,
        hidden_panels=("coefficients", "working"),  # Near convergence, they show the answer.
    )


def _ask_for_log_loss(result: LogisticResult, step: int) -> Question | None:
    likelihood, row_count = result.iterations[step].log_likelihood, len(result.data.train)
    log_loss = -likelihood / row_count
    equation = format_equation(
        f"{{}}/{row_count:,}", lambda total: total / row_count, format_number(log_loss), -likelihood
    )
    return make_number_question(
        f"After the next iteration, the log-likelihood of the {row_count:,} training rows is "
        f"{format_compact(likelihood, 5)}. What is their mean log loss?",
        log_loss,
        f"It is minus the log-likelihood, per row: {equation}.",
        {
            -log_loss: "A loss is positive: log loss is the negative log-likelihood.",
            -likelihood: "That is the total: divide it by the number of rows.",
        },
        concept="log-likelihood",
        is_self_contained=True,
        hidden_panels=("working",),
    )
