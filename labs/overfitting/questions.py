"""The overfitting lab's questions about the next level, fold or choice."""

from mlscope.labs.common.equations import format_change
from mlscope.labs.common.folds import ask_for_fold_mean
from mlscope.labs.core.formatting import format_compact, format_number
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.overfitting import captions
from mlscope.labs.overfitting.result import OverfittingResult


def ask_about_step(result: OverfittingResult, step: int) -> Question | None:
    if step == result.last_step:
        return _ask_for_final_rows(result)
    if fold := result.get_fold_number(step):
        level = result.get_level(step)
        errors = result.fold_errors[:fold, level].tolist()
        model = f"At {result.family.format_level(level)}"
        question = ask_for_fold_mean(model, result.error_name, errors)
        return question or _ask_for_fold_size(result, fold)
    kinds = [_ask_for_train_error, _ask_for_expected_error, _ask_for_verdict]
    return kinds[(step - 1) % len(kinds)](result, step) or _ask_for_expected_error(result, step)


def _ask_for_train_error(result: OverfittingResult, level: int) -> Question | None:
    """Ask only of nested least-squares fits and trees, whose training MSE can never rise."""
    family = result.family
    change = format_change(*result.trial.train_errors[level - 1 : level + 1])
    if family.hyperparameter not in ("degree", "depth") or not change.startswith("falls"):
        return None
    if result.data.classes and family.hyperparameter == "degree":
        return None
    name = f"training {result.error_name}"
    return make_choice_question(
        f"The model grows from {family.format_level(level - 1)} to {family.format_level(level)}. "
        f"What can happen to its {name}?",
        "It falls or stays the same",
        f"The larger model contains the smaller, so it fits at least as well: {name} {change}.",
        {
            "It rises if the model overfits": "Overfitting raises the test error only.",
            "It follows the test error": "The two diverge once the model fits the noise.",
        },
        is_self_contained=True,
    )


def _ask_for_expected_error(result: OverfittingResult, level: int) -> Question | None:
    parts = result.decomposition
    total = parts.expected_errors[level]
    bias, variance = (
        part[level] * (part[level] > 1e-4 * total)  # A smaller part is within the tolerance.
        for part in (parts.bias_squared, parts.variance)
    )
    noise = ", and bias² includes the noise"
    mistakes = {total - bias + bias**2: "That squares bias² again: it is already squared."}
    if parts.is_truth_known:
        noise = (
            f", and the noise has standard deviation {format_compact(parts.noise_variance**0.5)}"
        )
        mistakes[bias + variance] = "That leaves out the noise, which no model can remove."
        mistakes[bias + variance + parts.noise_variance**0.5] = (
            "The noise adds its variance, the square of its standard deviation."
        )
    mistakes[total - variance] = "That leaves out the variance."
    return make_number_question(
        f"At {result.family.format_level(level)}, bias² is {format_compact(bias)}, variance is "
        f"{format_compact(variance)}{noise}. What is the expected {result.error_name}?",
        float(total),
        captions.describe_decomposition(result, level),
        mistakes,
        concept="variance",
        hidden_panels=("caption",),  # The previous level's sum is often within the tolerance.
        is_self_contained=True,
    )


def _ask_for_verdict(result: OverfittingResult, level: int) -> Question | None:
    if (verdict := result.diagnose_level(level)) is None:
        return None
    trial, format_level = result.trial, result.family.format_level
    listing = "; ".join(
        f"{format_number(trial.train_errors[each])} and {format_number(trial.test_errors[each])} "
        f"at {format_level(each)}"
        for each in (level, int(trial.test_errors.argmin()))
    )
    return make_choice_question(
        f"Train and test {result.error_name} are {listing}. "
        f"What is the diagnosis at {format_level(level)}?",
        f"It {verdict}",
        captions.describe_verdict(result, level),
        {
            "It overfits": "An overfitted model has the lower training error of the two.",
            "It underfits": "An underfitted model has the higher training error of the two.",
            "It fits well": "A model is judged by its test error, and the other's is lower.",
        },
        is_self_contained=True,
    )


def _ask_for_fold_size(result: OverfittingResult, fold: int) -> Question | None:
    data, fold_data = result.data, result.fold_trials[fold - 1].data
    train_count, validation_count = len(fold_data.train), len(fold_data.test)
    return make_number_question(
        f"Of {len(data.y):,} rows, {len(data.test):,} are test rows. Fold {fold} validates on "
        f"{validation_count:,} rows. How many rows does its model train on?",
        train_count,
        f"{len(data.y):,} − {len(data.test):,} − {validation_count:,} = {train_count:,}.",
        {
            len(data.y) - validation_count: "The test rows play no part in cross-validation.",
            len(data.train): "A fold's validation rows are left out of its fit.",
            validation_count: "That fold is left out, and all the others train the model.",
        },
        concept="cross-validation",
        is_self_contained=True,
    )


def _ask_for_final_rows(result: OverfittingResult) -> Question | None:
    if result.has_leak:
        return None
    return make_choice_question(
        "Cross-validation has chosen the complexity. Which rows is the final model fitted to?",
        "All the training rows",
        captions.describe_choice(result),
        {
            "Those of the fold that scored best": "The folds' own fits only serve to choose.",
            "Only the validation rows": "Every training row has validated once, and all are used.",
            "The training and the test rows": "The test score would then be leaked.",
        },
        concept="cross-validation",
        is_self_contained=True,
    )
