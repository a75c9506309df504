"""The stacking lab's sentences."""

import math

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.labs.common.ensembles import list_class_totals
from mlscope.labs.common.equations import format_dot_product
from mlscope.labs.core.formatting import (
    add_all,
    format_number,
    format_operands,
    truncate_text,
)
from mlscope.labs.core.panels import StyledText
from mlscope.labs.core.samples import Sample
from mlscope.labs.stacking.result import (
    WEIGHT_DECIMALS,
    StackingResult,
)


def build_caption(result: StackingResult, step: int, weights: Floats) -> str:
    data, stack = result.data, result.get_stack_scores(step)
    if not step:
        prediction = truncate_text(data.format_target(stack.regions[0]).text)
        baseline_name = "the majority class" if data.classes else "the mean"
        source = (
            f"predictions for {result.fold_count} folds of the {len(data.train):,} training rows, "
            "each made after learning from the other folds"
            if result.is_out_of_fold
            else f"predictions for the very {len(data.train):,} rows that it learned: a leak"
        )
        return (
            f"With no model, the stack predicts {baseline_name}, {prediction}: training "
            f"{data.score_label} {format_number(stack.train)}. Each step adds a model. The "
            f"meta-learner learns from that model's {source}."
        )
    name, current = result.names[step - 1], result.rounds[step - 1]
    listed = ", ".join(
        f"{each} {format_number(weight)}"
        for each, weight in zip(result.names, weights, strict=False)
    )
    leak = "" if result.is_out_of_fold else ", from leaked predictions,"
    sentences = [
        f"Model {step} is {name}, with {data.score_label} "
        f"{format_number(current.base_scores.train)} on its training rows and "
        f"{format_number(current.fold_score)} out of fold. "
        f"The meta-learner's weights{leak} are {listed}."
    ]
    if not math.isnan(stack.test):
        test_scores = [each.base_scores.test for each in result.rounds[:step]]
        best = int(np.argmax(test_scores))
        sentences.append(
            f"Held out, the stack scores {format_number(stack.test)} and the best model alone "
            f"({result.names[best]}) {format_number(test_scores[best])}."
        )
    return " ".join(sentences)


def explain_stack(result: StackingResult, step: int, sample: Sample) -> list[str | StyledText]:
    data, outputs = result.data, result.predict_outputs(step, sample.x[None])[0]
    lines: list[str | StyledText] = []
    if step:
        inputs = result.compute_meta_features(step, sample.x[None])[0]
        inputs = inputs.round(WEIGHT_DECIMALS) if data.classes else inputs
        class_index = int(outputs.argmax()) if len(data.classes) > 2 else 0
        coef, intercept = (part[class_index] for part in result.get_coefficients(step))
        column_slices = [each.columns for each in result.rounds[:step]]
        parts = [
            intercept,
            *(coef[columns] @ inputs[columns] for columns in column_slices),
        ]
        first, *rest = format_operands(add_all, format_number(sum(parts)), *parts)
        lines.append(f"intercept: {first}")
        for name, columns, part in zip(result.names, column_slices, rest, strict=False):
            lines.append(f"{name}: {format_dot_product(coef[columns], inputs[columns], part)}")
        total = f"their sum = {format_number(sum(parts))}"
        if len(data.classes) == 2:
            total += f", the log-odds of {data.classes[1]}"
        elif data.classes:
            total += f", the score of {data.classes[class_index]}"
        lines.append(total)
    if data.classes:
        return [*lines, "As probabilities:", *list_class_totals(data, outputs)]
    return [*lines, StyledText(f"predicts {format_number(outputs[0])}", "accent")]
