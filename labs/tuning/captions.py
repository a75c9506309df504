"""The tuning lab's sentences."""

import math
from operator import sub

from mlscope.labs.common.folds import format_fold_mean
from mlscope.labs.core.formatting import format_count, format_equation, format_number
from mlscope.labs.tuning.result import NESTED_FOLD_COUNT, TuningResult


def build_caption(result: TuningResult, step: int) -> str:
    candidate_count = len(result.cells)
    if not step:
        return (
            "A hyperparameter is a setting that is chosen before training. Each step tries one of "
            f"{format_count(candidate_count, 'candidate')} for {result.x.name} and "
            f"{result.y.name}, and scores it by cross-validation. That takes {candidate_count} × "
            f"{len(result.folds)} = {candidate_count * len(result.folds):,} fits, and none of them "
            "sees a test row."
        )
    if step <= candidate_count:
        return describe_candidate(result, step)
    describers = describe_learning_curve, describe_nested_score, describe_splits
    return describers[step - candidate_count - 1](result)


def describe_candidate(result: TuningResult, step: int) -> str:
    scores, best = result.score_candidate(step - 1), result.find_best_so_far(step)
    verdict = "That is the best so far."
    if best != step - 1:
        best_score = result.score_candidate(best).mean
        verdict = f"The best is still {format_number(best_score)}."
        if math.isclose(scores.mean, best_score):
            verdict = f"That ties with candidate {best + 1}, which stays the best."
    return (
        f"Candidate {step} has {result.format_candidate(step - 1)}. Its mean validation "
        f"{result.data.score_label} is {format_fold_mean(scores.validation.tolist())}, against "
        f"{format_number(scores.train.mean())} on the rows that it was trained on. {verdict}"
    )


def describe_learning_curve(result: TuningResult) -> str:
    sizes, train, validation = result.learning_curve.value
    gap = format_equation(
        "{} − {}", sub, format_number(train[-1] - validation[-1]), train[-1], validation[-1]
    )
    return (
        f"The winner has {result.format_candidate(result.best_index)}. From {sizes[0]:,} to "
        f"{sizes[-1]:,} training rows its validation score goes from "
        f"{format_number(validation[0])} to {format_number(validation[-1])}. "
        f"The gap to its training score is {gap}: more rows can narrow a gap, "
        "but not lift two curves that have met."
    )


def describe_nested_score(result: TuningResult) -> str:
    best, nested = result.best_score, result.nested_scores.value.mean()
    optimism = format_equation("{} − {}", sub, format_number(best - nested), best, nested)
    return (
        f"The best of {len(result.cells)} scores is partly luck. Nested cross-validation repeats "
        f"the whole search in {NESTED_FOLD_COUNT} outer folds, and scores each winner on rows that "
        f"did not choose it. The best score minus the nested one is {optimism}; both are noisy, "
        "and nested folds train on fewer rows."
    )


def describe_splits(result: TuningResult) -> str:
    scores = ", ".join(
        f"{name} {format_number(score)}" for name, score in result.split_scores.items()
    )
    hint = " It needs a column for the group setting." if result.groups is None else ""
    return (
        f"The winner's score by split: {scores}. Shuffling assumes that rows are independent. A "
        "time split trains only on earlier rows of the table. A grouped split never divides a "
        f"group, such as a patient's rows.{hint}"
    )
