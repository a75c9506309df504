"""The preprocessing lab's sentences, and the worked example of each transform."""

import math
from operator import sub, truediv
from typing import NamedTuple

import numpy as np

from mlscope.algorithms.sampling import compute_skewness
from mlscope.labs.common.equations import format_change
from mlscope.labs.core.formatting import (
    format_class_name,
    format_compact,
    format_count,
    format_equation,
    format_number,
    truncate_text,
)
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.preprocessing.result import PreprocessingResult
from mlscope.labs.preprocessing.transforms import Stage, compute_class_weights

DOMINANT_VARIANCE_SHARE = 0.99


class Example(NamedTuple):
    """What a step does to the table, and the question that asks for the same number."""

    sentence: str
    question: Question | None = None


def build_caption(result: PreprocessingResult, step: int) -> str:
    sentence = build_example(result, step).sentence
    if step == result.last_step:
        return sentence
    score = result.score_stage(step)
    change = (
        format_change(result.score_stage(step - 1), score) if step else f"is {format_number(score)}"
    )
    return (
        f"{sentence} Cross-validated {result.score_label} {change}{_explain_scale(result, step)}."
    )


def _explain_scale(result: PreprocessingResult, step: int) -> str:
    """Say why new features barely help a distance-based model until they are scaled."""
    if not result.uses_distances or step not in (Stage.IMPUTATION, Stage.ENCODING):
        return ""
    preprocessor, data = result.get_pipeline(step).preprocessor, result.data
    variances = preprocessor.transform(data.raw[data.train]).var(axis=0)
    if len(variances) < 2 or variances.max() <= DOMINANT_VARIANCE_SHARE * variances.sum():
        return ""
    name = preprocessor.list_names(data.variables, data.classes)[variances.argmax()]
    return f": until scaling, {truncate_text(name)} dominates every distance"


def build_example(result: PreprocessingResult, step: int) -> Example:
    if step == result.last_step:
        return _build_leak_example(result)
    builders = (
        _build_start_example,
        _build_imputation_example,
        _build_encoding_example,
        _build_log_example,
        _build_scaling_example,
        _build_imbalance_example,
    )
    return builders[step](result)


def _build_start_example(result: PreprocessingResult) -> Example:
    usable_count = len(result.get_pipeline(Stage.RAW).preprocessor.numeric_columns)
    return Example(
        f"A model takes only numbers, with none missing, so as the table stands it can use "
        f"{usable_count} of the {format_count(len(result.data.variables), 'column')}. Each step "
        "adds a transform, fitted to the training rows."
    )


def _build_imputation_example(result: PreprocessingResult) -> Example:
    data, strategy = result.data, result.options.strategy
    preprocessor = result.get_pipeline(Stage.IMPUTATION).preprocessor
    missing_counts = np.isnan(data.raw[data.train][:, preprocessor.numeric_columns]).sum(axis=0)
    if not missing_counts.any():
        return Example("No number is missing, so imputation has nothing to fill in.")
    position = int(missing_counts.argmax())
    name = truncate_text(data.variables[preprocessor.numeric_columns[position]].name)
    sentence = (
        f"Imputation fills in missing values. {name} is missing in "
        f"{format_count(missing_counts[position], 'row')}, where it becomes the training "
        f"{strategy}, {format_compact(preprocessor.imputer.statistics_[position])}."
    )
    question = make_choice_question(
        f"{name} is missing in a test row. Which value does imputation give it?",
        f"The {strategy} of the training rows",
        sentence,
        {
            f"The {strategy} of the whole table": "That leaks the test rows into the model.",
            f"The {strategy} of the test rows": "A new row arrives alone, with no such statistic.",
        },
        concept="imputation",
        is_self_contained=True,
    )
    return Example(sentence, question)


def _build_encoding_example(result: PreprocessingResult) -> Example:
    data, preprocessor = result.data, result.get_pipeline(Stage.ENCODING).preprocessor
    if not preprocessor.category_columns:
        return Example("No column holds categories, so there is nothing to encode.")
    level_counts = [len(categories) for categories in preprocessor.encoder.categories_]
    position = int(np.argmax(level_counts))
    column, level_count = preprocessor.category_columns[position], level_counts[position]
    variable = data.variables[column]
    name, added_count = truncate_text(variable.name), level_count
    sentence = f"One-hot encoding gives each category a 0/1 feature: {name} becomes {level_count}."
    if result.options.encoder == "ordinal":
        added_count = 1
        sentence = (
            f"Ordinal encoding numbers the {level_count} categories of {name} in 1 feature, which "
            "implies an order that they may not have."
        )
    elif result.options.encoder == "target":
        added_count = len(preprocessor.encoder.encodings_) // len(level_counts)
        sentence = (
            f"Target encoding replaces each of the {level_count} categories of {name} by its mean "
            f"target, shrunk toward the overall mean, in {format_count(added_count, 'feature')}."
        )
    question = make_number_question(
        f"{name} has {level_count} categories in the training rows. How many features does "
        f"{result.options.encoder} encoding make of it, with none dropped?",
        added_count,
        sentence,
        {
            1: "That is ordinal encoding.",
            level_count: "That is one-hot encoding.",
            level_count - 1: "That drops one.",
        },
        concept="target-encoding" if result.options.encoder == "target" else "one-hot-encoding",
        is_self_contained=result.options.encoder != "target",
    )
    return Example(sentence, question)


def _build_log_example(result: PreprocessingResult) -> Example:
    data, preprocessor = result.data, result.get_pipeline(Stage.LOG).preprocessor
    if not preprocessor.log_positions:
        reason = "No column has a long right tail" if result.options.log else "log is off"
        return Example(f"{reason}, so no logarithm is taken.")
    column = preprocessor.numeric_columns[preprocessor.log_positions[0]]
    values = data.raw[data.train, column]
    values, name = values[~np.isnan(values)], truncate_text(data.variables[column].name)
    largest = float(values.max())
    working = format_equation(
        "ln(1 + {})", math.log1p, format_number(math.log1p(largest)), largest, digits=4
    )
    sentence = (
        f"A logarithm shortens a long right tail. The largest {name} becomes {working}, and the "
        f"skew {format_change(compute_skewness(values), compute_skewness(np.log1p(values)))}."
    )
    question = make_number_question(
        f"{name} is skewed, so x becomes ln(1 + x). What does {format_compact(largest, 6)} become?",
        math.log1p(largest),
        sentence,
        {math.log10(1 + largest): "That is the base-10 logarithm: ln is the natural one."},
        concept="log-transform",
        is_self_contained=True,
    )
    return Example(sentence, question)


def _build_scaling_example(result: PreprocessingResult) -> Example:
    data, unscaled = result.data, result.get_pipeline(Stage.LOG).preprocessor
    scaler = result.get_pipeline(Stage.SCALING).preprocessor.scaler
    X = unscaled.transform(data.raw[data.train])[:, : len(unscaled.numeric_columns)]
    if scaler is None or not X.size or not X.std(axis=0).any():
        return Example("Scaling is off." if scaler is None else "Scaling rescales each feature.")
    feature = int(X.std(axis=0).argmax())
    values, name = (
        X[:, feature],
        truncate_text(unscaled.list_names(data.variables, data.classes)[feature]),
    )
    x, is_standard = float(values[0]), result.options.scaler == "standard"
    center, spread = (
        (values.mean(), values.std()) if is_standard else (values.min(), np.ptp(values))
    )
    z = float((x - center) / spread)
    working = format_equation(
        "({} − {}) / {}", lambda x, a, b: (x - a) / b, format_number(z), x, center, spread, digits=4
    )
    method, terms = (
        ("Standardizing", ("mean", "standard deviation"))
        if is_standard
        else ("Min-max scaling", ("minimum", "range"))
    )
    sentence = (
        f"{method} subtracts the {terms[0]} and divides by the {terms[1]}. "
        f"One row's {name} becomes {working}."
    )
    question = make_number_question(
        f"{name} has {terms[0]} {format_compact(center, 6)} and {terms[1]} "
        f"{format_compact(spread, 6)}. What does {method.lower()} make of {format_compact(x, 6)}?",
        z,
        sentence,
        {
            x - center: f"That is not yet divided by the {terms[1]}.",
            (x - center) / spread**2: f"That divides by the square of the {terms[1]}.",
            -z: "That subtracts the wrong way round.",
        },
        tolerance=0.01,
        concept="scaling",
        is_self_contained=True,
    )
    return Example(sentence, question)


def _build_imbalance_example(result: PreprocessingResult) -> Example:
    y, method = result.data.y_train, result.options.imbalance
    counts = np.bincount(y)
    rare = int(counts.argmin())
    name = format_class_name(result.data.classes[rare])
    situation = f"The rarest class, {name}, has {counts[rare]:,} of {len(y):,} training rows"
    if method == "none":
        return Example(f"{situation}, and imbalance=none leaves it so.")
    if method == "weights":
        answer = float(compute_class_weights(y)[rare])
        working = format_equation(
            "{}/{}", truediv, format_number(answer), len(y), len(counts) * counts[rare], digits=7
        )
        sentence = f"{situation}. To count as much as any class, each gets the weight {working}."
        prompt = (
            f"{situation}, among {len(counts)} classes. "
            "What weight, n / (classes × its rows), does each get?"
        )
    else:
        answer = len(counts) * int(counts.max() if method == "oversample" else counts.min())
        action = (
            "Oversampling repeats rows" if method == "oversample" else "Undersampling drops rows"
        )
        sentence = (
            f"{situation}. {action} until the classes are equal, which makes {answer:,} rows."
        )
        prompt = (
            f"{len(counts)} classes have from {counts.min():,} to {counts.max():,} training rows. "
            f"{action} until they are equal. How many rows are there then?"
        )
    question = make_number_question(
        prompt,
        answer,
        sentence,
        {len(y): "That is the count before."},
        concept="resampling",
        is_self_contained=True,
    )
    return Example(sentence, question)


def _build_leak_example(result: PreprocessingResult) -> Example:
    score, leaked = result.score_stage(result.last_stage), result.leaked_score
    difference = format_equation("{} − {}", sub, format_number(leaked - score), leaked, score)
    causes = []
    is_imbalanced = result.data.classes and np.ptp(np.bincount(result.data.y_train))
    if is_imbalanced and result.options.imbalance == "oversample":
        causes.append("Copies of one row land in both training and validation.")
    preprocessor = result.get_pipeline(Stage.ENCODING).preprocessor
    if preprocessor.category_columns and result.options.encoder == "target":
        causes.append("A row's own target is in its encoded features.")
    cause = (
        " ".join(causes)
        or "These transforms pass no row's target on to another, so they leak little."
    )
    sentence = (
        f"Data leakage: fitted once, before the folds are cut, the same transforms change the "
        f"cross-validated {result.score_label} by {difference}. {cause}"
    )
    question = make_choice_question(
        "Where should transforms be fitted, for cross-validation to estimate the score "
        "on new rows?",
        "Inside each fold, on its training rows",
        sentence,
        {
            "Once, on all the rows, before the folds are cut": (
                "The validation rows then shape the model."
            ),
            "On each fold's validation rows": (
                "Those stand for new rows, which nothing is fitted to."
            ),
        },
        concept="data-leakage",
        is_self_contained=True,
    )
    return Example(sentence, question)
