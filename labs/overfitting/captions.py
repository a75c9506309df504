"""The overfitting lab's sentences."""

from collections.abc import Iterator

import numpy as np

from mlscope.labs.common.folds import format_fold_mean
from mlscope.labs.core.formatting import (
    add_all,
    format_count,
    format_equation,
    format_number,
    format_operands,
)
from mlscope.labs.core.lab import DataNotice
from mlscope.labs.core.panels import StyledText
from mlscope.labs.overfitting.result import OverfittingResult

MAX_CAPTION_LENGTH = 300
MAX_ERROR_RATIO = 2  # The caption says why two errors are further apart than this.


def build_caption(result: OverfittingResult, step: int) -> str:
    if step == result.last_step:
        return describe_choice(result)
    if step >= result.level_count:
        return _describe_fold(result, step)
    describers = _describe_errors, describe_verdict, describe_decomposition
    caption = " ".join(describe(result, step) for describe in describers)
    observed, expected = result.trial.test_errors[step], result.decomposition.expected_errors[step]
    is_far = observed > MAX_ERROR_RATIO * expected or expected > MAX_ERROR_RATIO * observed
    extended = f"{caption} One fit's test error can be far from that mean."
    return extended if is_far and len(extended) <= MAX_CAPTION_LENGTH else caption


def describe_verdict(result: OverfittingResult, level: int) -> str:
    if not len(result.data.test):
        return "No rows are held out, so only the folds can expose overfitting."
    if result.has_leak:
        return "The test rows leaked into training, so they cannot expose overfitting."
    errors = result.trial.test_errors
    best = int(errors.argmin())
    if errors[level] == errors[best]:
        return "That is the lowest, but to choose by it would spoil the test."
    best_name = result.family.format_level(best)
    lowest = f"{result.error_name} is {format_number(errors[best])} at {best_name}"
    if verdict := result.diagnose_level(level):
        contrast = "more complex" if level < best else "simpler"
        return f"It {verdict}: test {lowest}, which is {contrast}."
    if result.is_gap_significant(level, best):
        return f"By comparison, test {lowest}."
    test_rows = format_count(len(result.data.test), "test row")
    if errors[level] > MAX_ERROR_RATIO * errors[best]:
        return f"Test {lowest}, a lead that rests on a few of the {test_rows}."
    return f"Test {lowest}, but on {test_rows} that lead may be chance."


def describe_decomposition(result: OverfittingResult, level: int) -> str:
    parts = result.decomposition
    total = parts.expected_errors[level]
    # A part too small to show in the sum is written as 0, not as rounding error.
    addends = [
        part * (format_number(total - part) != format_number(total))
        for part in (parts.bias_squared[level], parts.variance[level])
    ]
    addends += [parts.noise_variance] * parts.is_truth_known
    bias, variance, *noise = format_operands(add_all, format_number(total), *addends)
    start = f"Over {parts.predictions.shape[1]} refits, "
    if parts.is_truth_known:
        start += "expected MSE on all new rows"
        terms = f"bias² {bias} + variance {variance} + noise {noise[0]}"
    else:
        start += f"mean {'test' if len(result.data.test) else 'train'} {result.error_name}"
        terms = f"bias² {bias} (noise included) + variance {variance}"
    return f"{start} is {terms} = {format_number(total)}."


def describe_choice(result: OverfittingResult) -> str:
    level, name = result.get_level(result.last_step), result.error_name
    validation_error = result.compute_validation_errors(result.last_step)[level]
    start = (
        f"The {len(result.fold_errors):,} folds choose {result.family.format_level(level)}, with "
        f"mean validation {name} {format_number(validation_error)}. "
        f"It is refitted on all {len(result.fit_indices):,}"
    )
    if not len(result.data.test):
        return f"{start} rows. None is left to test it, and the best of many scores is optimistic."
    test_error = f"{name} {format_number(result.trial.test_errors[level])}"
    if result.has_leak:
        return f"{start} rows, test rows included, so their {test_error} is no fair test."
    test_rows = format_count(len(result.data.test), "test row")
    return f"{start} training rows. On the {test_rows}, which played no part, it has {test_error}."


def explain_row(result: OverfittingResult, level: int, index: int) -> list[str | StyledText]:
    """Return a row's error, and how much the resamples' fits disagree about it."""
    data, fits = result.data, result.decomposition.predictions[level, :, index]
    if data.classes:
        votes = np.bincount(fits)
        return [
            f"The fits to {len(fits)} resamples predict:",
            *(StyledText(f"{data.class_names[k]}: {n}", k) for k, n in enumerate(votes) if n),
        ]
    prediction, y = result.trial.predictions[level, index], data.y[index]
    loss = format_number((prediction - y) ** 2)
    equation = format_equation("({} − {})²", lambda a, b: (a - b) ** 2, loss, prediction, y)
    low, high, mean, variance = map(
        format_number, (fits.min(), fits.max(), fits.mean(), fits.var())
    )
    return [
        f"Squared error: {equation}",
        f"The fits to {len(fits)} resamples run from {low} to {high}, with mean {mean} and "
        f"variance {variance}.",
    ]


def iter_notices(result: OverfittingResult) -> Iterator[DataNotice]:
    if result.decomposition.is_truth_known:
        summary = "true function known"
        detail = (
            "Each resample keeps the training rows' x and draws fresh noise, in opposite pairs. "
            "Bias² and variance are measured against the true function, sin 2πx, over x from 0 to "
            "1. With the noise they add up to the expected MSE, which the test MSE only estimates."
        )
    else:
        summary = "bias² includes the noise"
        rows = "test rows" if len(result.data.test) else "training rows, which is optimistic"
        detail = (
            f"Each resample is a bootstrap of the training rows. The fits are scored on the "
            f"{rows}. The true function behind this table is unknown, so {summary}."
        )
    if result.data.classes:
        detail += " Error is the share of rows that are misclassified."
    yield DataNotice(summary, detail)
    if result.has_leak:
        yield DataNotice("test rows leaked", "With leak on, the test rows train it too.")


def _describe_errors(result: OverfittingResult, level: int) -> str:
    errors = [f"train {result.error_name} {format_number(result.trial.train_errors[level])}"]
    if result.is_leave_one_out:
        errors.append(f"leave-one-out {format_number(result.fold_errors[:, level].mean())}")
    if len(result.data.test):
        errors.append(f"test {format_number(result.trial.test_errors[level])}")
    return f"{result.family.format_level(level, capitalize=True)}: {', '.join(errors)}."


def _describe_fold(result: OverfittingResult, step: int) -> str:
    number, level = result.get_fold_number(step), result.get_level(step)
    trial, format_level = result.fold_trials[number - 1], result.family.format_level
    errors = result.fold_errors[:number, level].tolist()
    start = (
        f"Fold {number} of {len(result.fold_trials)} trains on {len(trial.data.train):,} rows, "
        f"and validates on the other {len(trial.data.test):,}."
    )
    if number == 1:
        error = f"{result.error_name} {format_number(errors[0])}"
        return f"{start} It favors {format_level(level)}, with {error}."
    return (
        f"{start} Alone, it favors {format_level(int(trial.test_errors.argmin()))}. The lowest "
        f"mean {result.error_name} so far is at {format_level(level)}: {format_fold_mean(errors)}."
    )
