"""CRISP-DM up to the model: the question, a profile and preparation. None looks at a test row."""

from dataclasses import dataclass

import numpy as np

from mlscope.content.errors import join_names
from mlscope.labs.core.encoding import MISSING_LEVEL
from mlscope.labs.core.formatting import format_compact, format_count, format_number, truncate_text
from mlscope.labs.core.panels import Bar, BarPanel, Panel, StyledText, TablePanel, TextPanel
from mlscope.labs.core.plots import Axis, Histogram, PlotPanel, ReferenceLine
from mlscope.labs.core.preparation import get_distinct_values
from mlscope.labs.workflow.result import WorkflowResult

MAX_LINES = 40


@dataclass(frozen=True)
class Phase:
    caption: str
    result: StyledText
    """A few words for the diagram."""
    finding: str
    """A sentence for the report."""
    details: Panel
    chart: Panel


def build_target_chart(result: WorkflowResult) -> Panel:
    data = result.data
    if data.classes:
        shares = np.bincount(data.y_train, minlength=len(data.classes)) / len(data.train)
        bars = [Bar(name, shares[index], index) for index, name in enumerate(data.classes)]
        return BarPanel("Chart", bars, 1, note="share of the training rows")
    heights, edges = np.histogram(data.y_train, np.linspace(*_get_target_range(result), 21))
    layers = (
        Histogram(edges, heights),
        ReferenceLine(result.baseline_prediction, label="mean", role="accent"),
    )
    y_axis = Axis.from_count("training rows", int(heights.max()))
    return PlotPanel("Chart", Axis(data.target, *_get_target_range(result)), y_axis, layers)


def _get_target_range(result: WorkflowResult) -> tuple[float, float]:
    axis = Axis.from_values("", result.data.y_train)
    return axis.low, axis.high


def build_business_phase(result: WorkflowResult) -> Phase:
    data, measure, goal = result.data, result.data.score_label, format_number(result.goal)
    answer = truncate_text(data.format_target(result.baseline_prediction).text)
    if data.classes:
        correct_count = round(result.baseline * len(data.train))
        baseline = (
            f"Always answering '{answer}' gets {correct_count:,} / {len(data.train):,} = "
            f"{format_number(result.baseline)} of the training rows right."
        )
    else:
        baseline = f"Always answering the mean, {answer}, has R² 0 on the training rows."
    goal_sentence = f"The goal, agreed before any modeling, is {measure} {goal} on new rows."
    if result.goal <= result.baseline:
        goal_sentence = (
            f"The goal of {measure} {goal} asks no more than that, so it needs no model."
        )
    question = (
        f"Can {format_count(len(data.variables), 'column')} predict {truncate_text(data.target)}?"
    )
    test_rows = f"{format_count(len(data.test), 'row')}, held out until phase 5"
    lines = _list_sections(
        Question=question,
        Baseline=baseline,
        Goal=f"{measure} of at least {goal}",
        Test=test_rows if len(data.test) else "none: no rows are held out",
    )
    return Phase(
        f"{question} {baseline} {goal_sentence}",
        StyledText(f"goal {format_compact(result.goal, 3)}", "train"),
        f"Predict {data.target} with {measure} {goal}; "
        f"the baseline has {format_number(result.baseline)}.",
        TextPanel("Details", lines, note="the goal setting changes the goal"),
        build_target_chart(result),
    )


def describe_leak(result: WorkflowResult) -> str:
    names = join_names([truncate_text(name) for name in result.leaking_names], 3)
    return f"Suspect target leakage: the target follows almost exactly from {names}."


def _list_sections(**texts: str) -> list[str | StyledText]:
    return [
        line
        for heading, text in texts.items()
        for line in (StyledText(heading, "accent"), f"  {text}")
    ]


def build_understanding_phase(result: WorkflowResult) -> Phase:
    data = result.data
    rows: list[list[str | StyledText | float | None]] = []
    missing_counts = result.missing_counts
    for variable, values, missing_count in zip(
        data.variables, data.raw[data.train].T, missing_counts, strict=True
    ):
        known = values[~np.isnan(values)]
        if variable.levels:
            value_summary = format_count(
                len(get_distinct_values(known)) - bool(missing_count), "level"
            )
        else:
            value_summary = (
                f"{format_compact(known.min())} to {format_compact(known.max())}"
                if known.size
                else "nothing"
            )
        rows.append([variable.name, value_summary, missing_count])
    rows += [
        [StyledText(name, "muted"), StyledText(reason, "muted"), None]
        for name, reason in result.unused_columns.items()
    ]

    associations = result.associations
    ranked = np.argsort(-associations, kind="stable")[:MAX_LINES]
    category_count = sum(bool(variable.levels) for variable in data.variables)
    kinds = {
        "numeric column": len(data.variables) - category_count,
        "categorical column": category_count,
    }
    missing = format_count(sum(missing_counts), "missing value")
    profile = (
        f"The {len(data.train):,} training rows have "
        f"{' and '.join(format_count(number, kind) for kind, number in kinds.items() if number)}, "
        f"with {missing if any(missing_counts) else 'none missing'}."
    )
    name = truncate_text(data.feature_names[ranked[0]])
    association = format_number(associations[ranked[0]])
    finding = (
        f"On its own, {name} tracks the target most closely in a straight line: r² = {association}."
    )
    note = "r² with the target"
    if data.classes:
        finding = f"The classes differ most in {name}: they explain {association} of its variance."
        note = "variance due to class"
    unused = (
        f" Left out: {format_count(len(result.unused_columns), 'column')}."
        if result.unused_columns
        else ""
    )
    if result.leaking_names:
        finding = f"{describe_leak(result)} Leave out whatever is known only after the answer."
    return Phase(
        f"{profile}{unused} {finding}",
        StyledText(format_count(len(data.variables), "column"), "train"),
        profile,
        TablePanel("Details", ["column", "values", "missing"], rows, note="training rows only"),
        BarPanel(
            "Chart",
            [Bar(data.feature_names[index], associations[index]) for index in ranked],
            1,
            note=note,
        ),
    )


def build_preparation_phase(result: WorkflowResult) -> Phase:
    data, scaler = result.data, result.scaler
    lines: list[str | StyledText] = []
    for column, variable in enumerate(data.variables):
        feature_indices = [
            index for index, f in enumerate(data.encoder.features) if f.column == column
        ]
        lines.append(StyledText(variable.name, "accent"))
        if variable.levels:
            lines.append(
                f"  one-hot: {format_count(len(feature_indices), 'feature')} of 0 or 1"
                + ", scaled" * result.scaling
            )
            if variable.levels[-1] == MISSING_LEVEL:
                lines.append("  a missing value is a level of its own")
            continue
        transform = f"missing → {format_compact(data.encoder.typical[column])}"
        if result.scaling:
            mean, scale = scaler.mean_[feature_indices[0]], scaler.scale_[feature_indices[0]]
            shift = f"{'+' if mean < 0 else '−'} {format_compact(abs(mean))}"
            transform += f"; (x {shift}) / {format_compact(scale)}"
        lines.append(f"  {transform}")

    deviations = np.sqrt(scaler.var_)
    ranked = np.argsort(-deviations, kind="stable")
    widest = truncate_text(data.feature_names[ranked[0]])
    widest += f", whose standard deviation is {format_number(deviations.max())}"
    scaling = f"Nothing is scaled, so distances lean most on {widest}."
    if result.scaling:
        scaling = f"Scaling evens out the features: the widest was {widest}."
    imputed_count = int(np.isnan(data.raw[data.train]).sum())
    encoding_summary = "Numbers need no encoding"
    if any(variable.levels for variable in data.variables):
        columns = format_count(len(data.variables), "column")
        features = format_count(len(data.feature_names), "feature")
        encoding_summary = f"One-hot encoding turns {columns} into {features}"
    encoding_summary += (
        f", and medians impute {format_count(imputed_count, 'missing value')}."
        if imputed_count
        else "."
    )
    bars = [Bar(data.feature_names[index], deviations[index]) for index in ranked[:MAX_LINES]]
    return Phase(
        f"{encoding_summary} {scaling} "
        "Each fold learns this preprocessing from its own training rows.",
        StyledText(format_count(len(data.feature_names), "feature"), "train"),
        f"{encoding_summary} Scaling is {'on' if result.scaling else 'off'}.",
        TextPanel("Details", lines, note="the trees get unscaled features"),
        BarPanel("Chart", bars, note="raw standard deviation"),
    )
