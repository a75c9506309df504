"""The stacking lab's panels."""

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.labs.common.ensembles import MAX_LISTED
from mlscope.labs.core.formatting import (
    format_class_name,
    format_number,
)
from mlscope.labs.core.panels import Bar, BarPanel, MatrixPanel, StyledText, TablePanel
from mlscope.labs.stacking.result import (
    StackingResult,
    complete_probabilities,
    compute_outputs,
)


def build_prediction_matrix(result: StackingResult, step: int) -> MatrixPanel:
    data, rows = result.data, result.data.train[:MAX_LISTED]
    y, class_count, positions = data.y[rows], len(data.classes), np.arange(len(rows))
    column = y if class_count > 2 else int(class_count == 2)
    values = np.full((len(rows), result.last_step + 1), np.nan)
    if step:
        current = result.rounds[step - 1]
        features = current.meta_features[positions]
        for index, each in enumerate(result.rounds[:step]):
            outputs = complete_probabilities(data, features[:, each.columns])
            values[:, index] = outputs[positions, column]
        values[:, -1] = compute_outputs(data, current.meta_learner, features)[positions, column]
    names: list[str | StyledText] = [*result.names, StyledText("stack", "accent")]
    numbers = [str(number) for number in data.row_indices[rows] + 1]
    source = "out-of-fold" if result.is_out_of_fold else "in-sample"
    note = f"first {len(rows)} training rows" if len(rows) < len(data.train) else ""
    if not class_count:
        values, shades = np.column_stack([y, values]), (data.y.min(), data.y.max())
        decimals = int(np.clip(2 - np.floor(np.log10(abs(data.y).max())), 0, 8))
        heading, names = f"{source} predictions of y", ["y", *names]
        return MatrixPanel(
            "Predictions", numbers, names, values, "row", heading, decimals, shades, note=note
        )
    labels = [StyledText(number, int(label)) for number, label in zip(numbers, y, strict=True)]
    class_name = format_class_name(data.classes[1]) if class_count == 2 else "the row's own class"
    heading = f"{source} P({class_name})"
    note = "; ".join(filter(None, [note, "symbol: true class"]))
    return MatrixPanel("Predictions", labels, names, values, "row", heading, 2, (0, 1), note=note)


def build_weight_chart(result: StackingResult, step: int, weights: Floats) -> BarPanel:
    bars = [
        Bar(name, weight, "accent" if index == step else "train")
        for index, (name, weight) in enumerate(zip(result.names, weights, strict=False), 1)
    ]
    bars += [Bar(name, 0, "muted") for name in result.names[step:]]
    max_weight = max((abs(result.compute_weights(k + 1)).max() for k in range(step)), default=1)
    return BarPanel("Weights", bars, max_weight, note=_describe_combination(result, step))


def _describe_combination(result: StackingResult, step: int) -> str:
    """Describe how the meta-learner uses its weights."""
    classes = result.data.classes
    if not step:
        return "no model has joined yet"
    if len(classes) > 2:
        return "each class weighs a model's P(that class); these are the means over the classes"
    intercept = format_number(result.get_coefficients(step)[1][0])
    if not classes:
        return f"the stack's prediction = {intercept} + Σ weight × that model's prediction"
    name = format_class_name(classes[1])
    return f"the stack's log-odds of {name} = {intercept} + Σ weight × that model's P({name})"


def build_score_table(result: StackingResult, step: int) -> TablePanel:
    rows: list[list[str | StyledText | float | None]] = [
        [name, each.base_scores.train, each.fold_score, each.base_scores.test]
        for name, each in zip(result.names, result.rounds[:step], strict=False)
    ]
    rows += [[name, None, None, None] for name in result.names[step:]]
    for size in range(step + 1):
        stack = result.get_stack_scores(size)
        name = f"stack {size}" if size else "baseline"
        label = StyledText(name, "accent" if size == step else "muted")
        rows.append([label, stack.train, None, stack.test])
    columns = ["model", "train", "out of fold", "test"][: 3 + bool(len(result.data.test))]
    rows = [row[: len(columns)] for row in rows]
    return TablePanel("Scores", columns, rows, note=result.data.score_label)
