"""The basics lab's questions. Each function asks about the step that it is given."""

from collections.abc import Callable

import numpy as np

from mlscope.labs.basics import captions
from mlscope.labs.basics.result import BasicsResult, LineModel, Stage
from mlscope.labs.common.equations import format_target_value
from mlscope.labs.core.formatting import format_compact, truncate_text
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question

MAX_LISTED_VALUES = 3


def ask_about_step(result: BasicsResult, step: int) -> Question | None:
    return QUESTION_BUILDERS[result.stages[step]](result, step)


def ask_for_task(result: BasicsResult, step: int) -> Question | None:
    data = result.data
    values = list(dict.fromkeys(data.y[:100].tolist()))[:MAX_LISTED_VALUES]
    examples = ", ".join(format_target_value(data, value) for value in values)
    regression, classification = "Regression: a number", "Classification: a category"
    return make_choice_question(
        f"The target, {truncate_text(data.target)}, has values such as {examples}. "
        "What kind of prediction does it need?",
        classification if data.classes else regression,
        captions.describe_task(result, step),
        {
            regression: "These values name categories, and nothing lies between two of them.",
            classification: "These values are amounts, and any amount between them could occur.",
        },
        concept="regression-and-classification",
        is_self_contained=True,
    )


def ask_for_training_count(result: BasicsResult, step: int) -> Question | None:
    row_count, test_count = len(result.data.y), len(result.data.test)
    if not test_count:
        return None
    return make_number_question(
        f"Of {row_count:,} rows, {test_count:,} will be set aside to test the model at the end. "
        "From how many rows will it learn?",
        row_count - test_count,
        captions.describe_split(result, step),
        {
            row_count: "A model must not learn from the rows that will test it.",
            test_count: "Those are the test rows. It learns from the others.",
        },
        concept="train-and-test",
        is_self_contained=True,
        hidden_panels=("headline", "data"),
    )


def ask_for_baseline(result: BasicsResult, step: int) -> Question | None:
    data, prediction = result.data, result.predict_row(step, 0)
    working = captions.describe_baseline(result, step)
    if data.classes:
        counts = np.bincount(data.y_train)
        codes = np.argsort(-counts, kind="stable")[:MAX_LISTED_VALUES].tolist()
        if data.weights is not None or (counts == counts.max()).sum() > 1:
            return None
        listing = ", ".join(
            f"{counts[code]:,} {format_target_value(data, code)}" for code in sorted(codes)
        )
        return make_choice_question(
            f"The training rows include {listing}. A model must give every row the same answer. "
            "Which answer is right most often?",
            format_target_value(data, prediction),
            working,
            {format_target_value(data, code): "Another class has more rows." for code in codes},
            concept="baseline",
            is_self_contained=True,
        )
    total = prediction * len(data.train)
    return make_number_question(
        f"The targets of the {len(data.train):,} training rows add up to "
        f"{format_compact(total, 6)}. The simplest model always predicts their mean (average). "
        "What does it predict?",
        prediction,
        working,
        {total / len(data.y): "That divides by all the rows, but test rows play no part."},
        concept="baseline",
        is_self_contained=True,
    )


def ask_for_error(result: BasicsResult, step: int) -> Question | None:
    data, index = result.data, result.get_example_index(step)
    prediction, working = result.predict_row(step, index), captions.describe_loss(result, step)
    if data.classes:
        loss, row_count = result.losses[0], len(data.train)
        return make_number_question(
            f"The baseline is right on {format_compact((1 - loss) * row_count, 7)} of the "
            f"{row_count:,} training rows. What share of them does it get wrong?",
            loss,
            working,
            {1 - loss: "That is the share that it gets right."},
            concept="loss-function",
            is_self_contained=True,
        )
    error = abs(float(data.y[index]) - prediction)
    return make_number_question(
        f"A row's target is {format_compact(data.y[index], 7)}, and the baseline predicts "
        f"{format_compact(prediction, 7)}. How far off is that, as a positive number?",
        error,
        working,
        {-error: "Drop the minus sign: too high and too low both count as errors."},
        concept="loss-function",
        is_self_contained=True,
    )


def ask_for_prediction(result: BasicsResult, step: int) -> Question | None:
    data, index = result.data, result.get_example_index(step)
    model, x = result.models[result.get_model_index(step)], float(result.x[index])
    prompt = (
        f"The next model to try is: {captions.format_model(result, model)}. What does it predict "
        f"when {truncate_text(result.feature_name)} is {format_compact(x, 6)}?"
    )
    prediction = result.predict_row(step, index)
    working = f"It predicts {captions.format_prediction(result, model, x)}."
    if isinstance(model, LineModel):
        return make_number_question(
            prompt,
            prediction,
            working,
            {
                (model.intercept + model.slope) * x: "Multiply first, and then add.",
                model.slope * x: "That leaves out the first number, the intercept.",
            },
            # The prompt rounds the intercept to four digits.
            tolerance=max(0.01 * abs(prediction), 0.001 * abs(model.intercept)),
            concept="model",
            is_self_contained=True,
        )
    mistake = "That is the class on the other side of the threshold."
    return make_choice_question(
        prompt,
        format_target_value(data, prediction),
        working,
        {format_target_value(data, code): mistake for code in (model.low_class, model.high_class)},
        concept="model",
        is_self_contained=True,
    )


def ask_for_kept_model(result: BasicsResult, step: int) -> Question | None:
    losses, best = result.losses, result.best_index
    worst, latest = 1 + int(np.argmax(losses[1:])), len(losses) - 1

    def describe_option(index: int) -> str:
        return f"Try {index}, with a loss of {format_compact(losses[index])}"

    mistakes = {
        1: "Another try has a lower loss.",
        latest: "The last try need not be the best.",
        worst: "A higher loss is worse.",
    }
    return make_choice_question(
        "Training tried several models, and keeps one of them. Which?",
        describe_option(best),
        captions.describe_choice(result, step),
        {describe_option(i): text for i, text in mistakes.items() if losses[i] > losses[best]},
        concept="loss-function",
        is_self_contained=True,
    )


def ask_for_test_rows(result: BasicsResult, step: int) -> Question | None:
    if not len(result.data.test):
        return None
    return make_choice_question(
        "Which rows give a fair measure of how a trained model will do on new examples?",
        "The test rows",
        captions.describe_test(result, step),
        {
            "The training rows": "The model was chosen to suit those, so they flatter it.",
            "All the rows": "Those include the training rows, which flatter the model.",
        },
        concept="train-and-test",
        is_self_contained=True,
    )


QUESTION_BUILDERS: dict[Stage, Callable[[BasicsResult, int], Question | None]] = {
    "task": ask_for_task,
    "split": ask_for_training_count,
    "baseline": ask_for_baseline,
    "loss": ask_for_error,
    "try": ask_for_prediction,
    "keep": ask_for_kept_model,
    "test": ask_for_test_rows,
}
