"""The workflow lab's question about each phase."""

import numpy as np

from mlscope.labs.common.folds import MAX_ADDENDS, format_fold_mean
from mlscope.labs.core.formatting import format_compact, format_count, format_number
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.workflow.result import WorkflowResult

MAX_LISTED_COUNTS = 6


def ask_about_phase(result: WorkflowResult, phase: int) -> Question | None:
    question_builders = (
        _ask_for_baseline,
        _ask_for_rows,
        _ask_for_median,
        _ask_for_mean,
        _ask_for_test,
        _ask_for_decision,
    )
    return question_builders[phase - 1](result)


def _ask_for_baseline(result: WorkflowResult) -> Question | None:
    data = result.data
    if not data.classes:
        return make_number_question(
            "The baseline always predicts the mean. What is its R² on the training rows?",
            0,
            "R² is the share of the mean's squared error that a model removes, "
            "and it removes none.",
            {0.5: "That is chance accuracy for two balanced classes.", 1: "That is a perfect fit."},
            concept="r-squared",
            is_self_contained=True,
            hidden_panels=("headline",),
        )
    counts = np.bincount(data.y_train)
    if len(counts) > MAX_LISTED_COUNTS or data.weights is not None:
        return None
    return make_number_question(
        f"The classes have {', '.join(f'{count:,}' for count in counts)} training rows. What is "
        "the accuracy of the baseline, which always predicts the majority class?",
        result.baseline,
        f"It gets {counts.max():,} / {counts.sum():,} = {format_number(result.baseline)} right.",
        {1 / len(counts): "That is the accuracy of a uniform random guess."},
        is_self_contained=True,
        hidden_panels=("headline", "chart"),
    )


def _ask_for_rows(result: WorkflowResult) -> Question | None:
    return make_choice_question(
        "Next, the data is explored to decide how to model it. Which rows may be looked at?",
        "The training rows",
        "Whatever guides a choice has to come from the training rows, or the test is biased.",
        {
            "All the rows": "That lets the test rows influence the choices, which is leakage.",
            "The test rows": "Those stay unseen until the evaluation.",
        },
        is_self_contained=True,
    )


def _ask_for_median(result: WorkflowResult) -> Question | None:
    return make_choice_question(
        "Next, missing numbers are imputed with a median. In cross-validation, which rows give it?",
        "Each fold's own training rows",
        "Preprocessing is part of the model, so it is fitted inside each fold.",
        {
            "The whole table, once": "That leaks the validation and test rows into training.",
            "Each fold's validation rows": "A new row arrives alone, with no median of its own.",
        },
        is_self_contained=True,
    )


def _ask_for_mean(result: WorkflowResult) -> Question | None:
    comparison = result.comparison
    scores = comparison.fold_scores[comparison.ranking[0]].tolist()
    if len(scores) > MAX_ADDENDS:
        return None
    return make_number_question(
        f"In {format_count(len(scores), 'fold')}, {comparison.winner} scores "
        f"{', '.join(map(format_compact, scores))}. What is its cross-validation score?",
        comparison.best_score,
        f"It is the mean: {format_fold_mean(scores)}.",
        {max(scores): "That is its best fold.", min(scores): "That is its worst fold."},
        tolerance=0.002,
        concept="cross-validation",
        is_self_contained=True,
    )


def _ask_for_test(result: WorkflowResult) -> Question | None:
    return make_choice_question(
        f"{result.comparison.winner} won the cross-validation. Which score is the fair estimate "
        "of how it will do on new rows?",
        "Its score on held-out test rows",
        "Test rows have neither trained the model nor chosen it.",
        {
            "Its score on the training rows": "A model can memorize those.",
            "Its cross-validation score": "That score chose the winner, so it is optimistic.",
        },
        concept="holdout-validation",
        is_self_contained=True,
    )


def _ask_for_decision(result: WorkflowResult) -> Question | None:
    score, goal, baseline = map(format_number, (result.final_score, result.goal, result.baseline))
    options = {
        "Deploy it, and keep scoring it on new rows": "It has not passed the evaluation.",
        "Go back to the question or the data": "It meets the agreed goal and beats the baseline.",
        "Tune it until the test score rises": "Then the test rows would no longer be a fair test.",
    }
    return make_choice_question(
        f"The model scores {score}. The goal is {goal} and the baseline {baseline}. What next?",
        list(options)[0 if result.is_ready else 1],
        "A model ships if it meets the goal and clearly beats the baseline, with no leak.",
        options,
    )
