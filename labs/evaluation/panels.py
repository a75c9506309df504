"""The evaluation lab's panel for each diagnostic."""

import numpy as np

from mlscope.labs.common.decision_boundary import MAX_PLOTTED_POINTS
from mlscope.labs.common.prediction_panels import build_confusion_matrix, build_prediction_plot
from mlscope.labs.core.formatting import format_number
from mlscope.labs.core.panels import (
    Bar,
    BarPanel,
    Panel,
    SettingCursor,
    StyledText,
    TablePanel,
    TextPanel,
)
from mlscope.labs.core.plots import Axis, Line, PlotLayer, PlotPanel, Points, ReferenceLine
from mlscope.labs.evaluation.captions import name_outputs
from mlscope.labs.evaluation.result import EvaluationResult, compute_dependence

MAX_LISTED = 20
MAX_CURVES = 6
Cells = list[str | StyledText | float | None]


def build_matrix(result: EvaluationResult, title: str) -> Panel:
    return build_confusion_matrix(
        title, result.data.class_names, result.matrix, f"{result.row_noun}s"
    )


def build_class_scores(result: EvaluationResult, title: str) -> TablePanel:
    labels, sizes = result.labels, result.matrix.sum(axis=1)
    rows: list[Cells] = [
        [result.data.format_target(label), *scores, int(sizes[label])]
        for label, scores in zip(labels, result.score_classes(None).T.tolist(), strict=True)
    ]
    for average in ("macro", "weighted", "micro"):
        rows.append([StyledText(average, "accent"), *result.score_classes(average).tolist(), None])
    note = f"AUC {format_number(result.auc)}"
    if len(sizes) > 2:
        note += ", each class against the rest"
    return TablePanel(title, ["", "precision", "recall", "F1", "rows"], rows, note=note)


def build_calibration_plot(result: EvaluationResult, title: str) -> Panel:
    if result.calibration is None:
        return TextPanel(title, ["This model gives no probabilities."])
    x, y = result.calibration.mean_probabilities, result.calibration.frequencies
    diagonal = np.array([0.0, 1.0])
    layers: list[PlotLayer] = [
        Line(diagonal, diagonal, "calibrated", "muted"),
        Line(x, y),
        Points(x, y, "bins", "accent"),
    ]
    axes = Axis("predicted probability", 0, 1), Axis("observed frequency", 0, 1)
    classes = result.data.class_names
    note = f"of {classes[1]}" if len(classes) == 2 else "of each row's predicted class"
    return PlotPanel(title, *axes, layers, note=f"probability {note}")


def build_predictions(result: EvaluationResult, title: str) -> Panel:
    return build_prediction_plot(title, result.y, result.predicted, f"{result.row_noun}s")


def build_residual_plot(result: EvaluationResult, title: str) -> PlotPanel:
    stride = len(result.indices) // MAX_PLOTTED_POINTS + 1
    x, y = result.predicted[::stride], result.residuals[::stride]
    layers = ReferenceLine(y=0), Points(x, y, role="train")
    note = f"one in {stride} of the rows" if stride > 1 else ""
    return PlotPanel(
        title,
        Axis.from_values("predicted", x),
        Axis.from_values("residual", y, -y),
        layers,
        note=note,
    )


def build_quantile_plot(result: EvaluationResult, title: str) -> PlotPanel:
    expected, actual = result.quantiles
    x, y = (
        Axis.from_values("normal quantile", expected),
        Axis.from_values("residual / sd", actual, expected),
    )
    return PlotPanel(
        title,
        x,
        y,
        [Line(expected, expected, "normal", "muted"), Points(expected, actual, role="train")],
    )


def build_importance_chart(result: EvaluationResult, title: str) -> BarPanel:
    bars, impurity = [], result.impurity_importances
    for column in np.argsort(-np.nan_to_num(result.importances), kind="stable")[:MAX_LISTED]:
        bars.append(Bar(result.data.variables[column].name, result.importances[column], "accent"))
        if impurity is not None:
            bars.append(Bar("  impurity", impurity[column], "muted"))
    return BarPanel(title, bars, note=f"decrease in {result.data.score_label} when shuffled")


def build_dependence_plot(result: EvaluationResult, title: str, column: int) -> PlotPanel:
    (grid, averages), variables = compute_dependence(result, column), result.data.variables
    variable, outputs = variables[column], name_outputs(result)
    x = Axis.from_values(variable.name, grid)
    if variable.levels:
        x = Axis.from_levels(variable.name, variable.levels)
    layers: list[PlotLayer] = []
    for index, curve in enumerate(averages[:MAX_CURVES]):
        layer_class = Points if variable.levels else Line
        layers.append(layer_class(grid, curve, outputs[index] if len(outputs) > 1 else "", index))
    y = Axis.from_values(f"mean {outputs[0]}" if len(outputs) == 1 else "mean output", averages)
    previous, following = (variables[(column + shift) % len(variables)].name for shift in (-1, 1))
    return PlotPanel(title, x, y, layers, cursor=SettingCursor("feature", previous, following))


def build_worst_rows(result: EvaluationResult, title: str) -> TablePanel:
    data, rows = result.data, list[Cells]()
    for position in result.worst_positions[:MAX_LISTED]:
        number = int(data.row_indices[result.indices[position]]) + 1
        pair = result.y[position], result.predicted[position]
        if data.classes:
            rows.append(
                [number, *map(data.format_target, pair), result.true_probabilities[position]]
            )
        else:
            rows.append([number, *pair, result.residuals[position]])
    columns = ["row", "actual", "predicted", "P(actual)" if data.classes else "residual"]
    return TablePanel(title, columns, rows, 0)
