"""The basics lab's sentences. Each explains the one term that its step introduces."""

from collections.abc import Callable
from operator import truediv

from mlscope.labs.basics.result import BasicsResult, LineModel, Model, Stage
from mlscope.labs.common.equations import format_target_value
from mlscope.labs.core.formatting import (
    format_compact,
    format_count,
    format_equation,
    parenthesize_negative,
    truncate_text,
)


def build_caption(result: BasicsResult, step: int) -> str:
    return CAPTION_BUILDERS[result.stages[step]](result, step)


def describe_dataset(result: BasicsResult, step: int) -> str:
    data = result.data
    return (
        f"This dataset is a table of {len(data.y):,} examples, one in each row. The aim is a rule "
        f"that predicts one column, the target ({truncate_text(data.target)}), from another, a "
        f"feature ({truncate_text(result.feature_name)}). Such a rule is called a model."
    )


def describe_task(result: BasicsResult, step: int) -> str:
    data = result.data
    if data.classes:
        kind = (
            f"one of {len(data.classes)} categories, called classes, so the task is classification"
        )
    else:
        low, high = format_compact(data.y.min()), format_compact(data.y.max())
        kind = f"a number on a scale, here from {low} to {high}, so the task is regression"
    return (
        f"All {len(data.y):,} rows come with the right answer, so this is supervised learning. "
        f"The target, {truncate_text(data.target)}, is {kind}."
    )


def describe_split(result: BasicsResult, step: int) -> str:
    data = result.data
    if not len(data.test):
        return (
            f"The model will learn from all {len(data.y):,} rows, the training set. None is set "
            "aside to test it: raise holdout to change that."
        )
    return (
        f"The test set, {format_count(len(data.test), 'row')} drawn hollow, is set aside to check "
        f"the model at the end. The model learns only from the other {len(data.y):,} − "
        f"{len(data.test):,} = {len(data.train):,} rows, the training set."
    )


def describe_baseline(result: BasicsResult, step: int) -> str:
    data, prediction = result.data, result.predict_row(step, 0)
    if data.classes:
        count = int((data.y_train == prediction).sum())
        answer = (
            f"the most frequent class in training, {format_target_value(data, prediction)} "
            f"({count:,} of {len(data.train):,} rows)"
        )
    else:
        answer = f"the mean (average) training target: {_format_mean(prediction, len(data.train))}"
    return (
        "The baseline is the simplest model. It ignores the features, and always predicts "
        f"{answer}. A useful model must do better."
    )


def describe_loss(result: BasicsResult, step: int) -> str:
    data, index = result.data, result.get_example_index(step)
    start = "The loss is one number for how wrong a model is; lower is better."
    loss = _format_mean(result.losses[0], len(data.train))
    if data.classes:
        return (
            f"{start} Here it is the share of training rows that the baseline gets wrong: {loss}."
        )
    return (
        f"{start} The baseline's error on row {data.row_indices[index] + 1:,} is "
        f"{format_error(result, step)}. The loss here is the mean error of the training "
        f"rows: {loss}."
    )


def describe_try(result: BasicsResult, step: int) -> str:
    data, model_index = result.data, result.get_model_index(step)
    model, index = result.models[model_index], result.get_example_index(step)
    example = format_prediction(result, model, result.x[index])
    start = f"Try {model_index} sets"
    if model_index == 1:
        start = "Training tries values of a parameter, a number in the model. Try 1 sets"
    return (
        f"{start} {format_parameter(model)}: {format_model(result, model)}. "
        f"Row {data.row_indices[index] + 1:,} gets {example}. "
        f"The loss is {format_compact(result.losses[model_index])}."
    )


def describe_choice(result: BasicsResult, step: int) -> str:
    best = result.best_index
    return (
        f"Training keeps the try with the lowest loss, {format_compact(result.losses[best])}: "
        f"{format_model(result, result.models[best])}. The number of tries, "
        f"{len(result.models) - 1}, was set beforehand and not learned, so it is a hyperparameter."
    )


def describe_test(result: BasicsResult, step: int) -> str:
    test_count = len(result.data.test)
    if not test_count:
        return (
            "With 0 test rows, nothing shows how the model does on rows that it has not seen. "
            "Raise holdout to set some aside."
        )
    loss, baseline_loss = map(result.compute_test_loss, (result.best_index, 0))
    verdict = "beats" if loss < baseline_loss else "does not beat"
    return (
        f"The test rows played no part in training. On them the model's loss is "
        f"{_format_mean(loss, test_count)} and the baseline's is {format_compact(baseline_loss)}, "
        f"so on these new rows the model {verdict} the baseline."
    )


CAPTION_BUILDERS: dict[Stage, Callable[[BasicsResult, int], str]] = {
    "dataset": describe_dataset,
    "task": describe_task,
    "split": describe_split,
    "baseline": describe_baseline,
    "loss": describe_loss,
    "try": describe_try,
    "keep": describe_choice,
    "test": describe_test,
}


def _format_mean(mean: float, count: int) -> str:
    """Format a mean from its total, in few digits: `7.5/3 = 2.5`."""
    return format_equation("{}/{}", truediv, format_compact(mean), mean * count, count, digits=4)


def format_error(result: BasicsResult, step: int) -> str:
    """Format the absolute error of the step's example row, with the larger number first."""
    index = result.get_example_index(step)
    low, high = sorted([float(result.data.y[index]), result.predict_row(step, index)])
    return format_equation(
        "{} − {}", lambda a, b: a - b, format_compact(high - low), high, low, digits=4
    )


def format_parameter(model: Model) -> str:
    if isinstance(model, LineModel):
        return f"the slope to {format_compact(model.slope, 6)}"
    return f"the threshold to {format_compact(model.threshold, 6)}"


def format_model(result: BasicsResult, model: Model) -> str:
    data, feature = result.data, truncate_text(result.feature_name)
    if isinstance(model, LineModel):
        slope = parenthesize_negative(format_compact(model.slope, 6))
        intercept = format_compact(model.intercept)
        return f"{truncate_text(data.target)} = {intercept} + {slope} × {feature}"
    low, high = (format_target_value(data, code) for code in (model.low_class, model.high_class))
    if low == high:
        return f"always {low}"
    return f"{low} if {feature} ≤ {format_compact(model.threshold, 6)}, otherwise {high}"


def format_prediction(result: BasicsResult, model: Model, x: float) -> str:
    """Format a model's prediction for one value of the feature."""
    if isinstance(model, LineModel):
        answer = format_compact(model.intercept + model.slope * x)
        operands = model.intercept, model.slope, x
        return format_equation(
            "{} + {} × {}", lambda b, w, x: b + w * x, answer, *operands, digits=4
        )
    code = model.low_class if x <= model.threshold else model.high_class
    return f"{format_target_value(result.data, code)}, as its value is {format_compact(x, 6)}"
