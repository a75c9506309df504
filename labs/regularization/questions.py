"""The regularization lab's questions about the next λ."""

from dataclasses import replace

import numpy as np

from mlscope.labs.common.equations import format_change
from mlscope.labs.common.folds import ask_for_fold_mean
from mlscope.labs.core.formatting import format_compact, format_number, truncate_text
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.regularization import captions
from mlscope.labs.regularization.result import RegularizationResult

CONCEPTS = {"ridge": "ridge", "lasso": "lasso", "elasticnet": "elastic-net"}
"""The page of each method, whose mastery a question about its penalty counts toward."""


def ask_about_alpha(result: RegularizationResult, step: int) -> Question | None:
    """Ask about the fit at `step`: which coefficient reaches 0, or else the kinds in turn."""
    if step == result.last_step:
        return _ask_for_cost(result, step) if result.requested else _ask_for_best(result)
    kinds = [_ask_for_cost, _ask_for_direction, _ask_for_validation_mse]
    return (
        _ask_for_zeroed_feature(result, step)
        or kinds[(step - 1) % len(kinds)](result, step)
        or _ask_for_cost(result, step)
    )


def _ask_for_cost(result: RegularizationResult, step: int) -> Question | None:
    fit, penalty = result.get_fit(step), result.penalty
    return make_number_question(
        f"At {captions.format_alpha(fit)}, {penalty.error_formula} is "
        f"{format_compact(fit.error, 7)} and {penalty.norm_formula} is "
        f"{format_compact(fit.norm, 5)}. What is the cost?",
        fit.cost,
        f"The {captions.describe_cost(result, fit)}.",
        {
            fit.error + fit.norm: "That leaves out λ, which multiplies the coefficients' norm.",
            fit.error + fit.alpha: "λ is the penalty's strength, not the penalty itself.",
            fit.alpha * fit.norm: "That is the penalty alone: add the error.",
            fit.error: "That is the error alone: add the penalty.",
        },
        # Finer than the penalty, so that leaving the penalty out is not accepted.
        tolerance=np.clip(fit.alpha * fit.norm / 4, 1e-6 * fit.cost, 0.002 * fit.cost) or None,
        concept=CONCEPTS[penalty.method],
        is_self_contained=True,
    )


def _ask_for_direction(result: RegularizationResult, step: int) -> Question | None:
    before, after = result.path[step - 1], result.path[step]
    error, norm = result.penalty.error_formula, result.penalty.norm_formula
    error_change = format_change(before.error, after.error)
    norm_change = format_change(before.norm, after.norm)
    if not (error_change.startswith("rises") and norm_change.startswith("falls")):
        return None
    return make_choice_question(
        f"λ rises to {format_compact(after.alpha)}. What happens to the training error, {error}, "
        f"and to the coefficients' norm, {norm}?",
        "The error rises, and the norm falls",
        f"The error {error_change}, and the norm {norm_change}.",
        {
            "Both fall": "A penalty can lower the validation error, but never the training error.",
            "Both rise": "λ multiplies the norm in the cost, so a smaller norm pays off more.",
            "The error falls, and the norm rises": "That is what a weaker penalty does.",
        },
        concept=CONCEPTS[result.penalty.method],
        is_self_contained=True,
    )


def _ask_for_validation_mse(result: RegularizationResult, step: int) -> Question | None:
    fit = result.path[step]
    question = ask_for_fold_mean(f"At {captions.format_alpha(fit)}", "MSE", fit.fold_mse.tolist())
    # The last λ's validation MSE is often within the tolerance.
    return question and replace(question, hidden_panels=("caption", "headline", "working"))


def _ask_for_zeroed_feature(result: RegularizationResult, step: int) -> Question | None:
    """Ask only where the smallest coefficient reaches 0, so that the answer can be deduced."""
    before, after = result.path[step - 1].coef, result.path[step].coef
    active = sorted(np.flatnonzero(before).tolist(), key=lambda index: abs(before[index]))
    nonzero_indices = [index for index in active if after[index]]
    if not nonzero_indices or after[active[0]]:
        return None
    options = sorted({active[0], nonzero_indices[-1], min(nonzero_indices, key=before.__getitem__)})
    names = {index: truncate_text(result.data.feature_names[index]) for index in options}
    listing = "; ".join(f"{names[index]} = {format_compact(before[index], 3)}" for index in options)
    mistake = "L1 pulls on all of them equally, so the one nearest 0 tends to get there first."
    return make_choice_question(
        f"Some coefficients are {listing}. At {captions.format_alpha(result.path[step])}, one of "
        "them reaches exactly 0. Which?",
        names[active[0]],
        captions.describe_shrinkage(result, step),
        dict.fromkeys(names.values(), mistake),
        concept=CONCEPTS[result.penalty.method],
        is_self_contained=True,
    )


def _ask_for_best(result: RegularizationResult) -> Question | None:
    best, weakest, strongest = result.best, result.path[0], result.path[-1]
    mistakes = {
        weakest: "A weak penalty has a low training error, but λ is chosen by validation error.",
        strongest: "That penalty is so strong that the model underfits.",
    }
    best_text = format_number(best.validation_mse)
    mistakes = {
        fit: text
        for fit, text in mistakes.items()
        if format_number(fit.validation_mse) != best_text
    }
    listing = "; ".join(
        f"{captions.format_alpha(fit)}: {format_number(fit.train_mse)} and "
        f"{format_number(fit.validation_mse)}"
        for fit in sorted([best, *mistakes], key=lambda fit: fit.alpha)
    )
    return make_choice_question(
        f"Train and validation MSE are, at {listing}. Which λ is chosen?",
        captions.format_alpha(best),
        f"It has the lowest validation MSE, {best_text}.",
        {captions.format_alpha(fit): mistake for fit, mistake in mistakes.items()},
        concept="cross-validation",
        is_self_contained=True,
        hidden_panels=("validation", "caption"),
    )
