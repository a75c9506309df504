"""The linear regression lab's panels."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mlscope.content.errors import join_names
from mlscope.labs.common.decision_boundary import describe_plotted_rows
from mlscope.labs.common.scores import build_train_test_lines
from mlscope.labs.core.formatting import format_count, format_number, format_percent
from mlscope.labs.core.panels import (
    Bar,
    BarPanel,
    MatrixPanel,
    SettingCursor,
    StyledText,
    TablePanel,
    TextPanel,
)
from mlscope.labs.core.plots import Axis, Line, Marker, PlotLayer, PlotPanel, Points, ReferenceLine
from mlscope.labs.core.samples import Sample
from mlscope.labs.linear import captions
from mlscope.labs.linear.result import Fit, LinearResult

MAX_RESIDUAL_LINES = 30
MAX_CANDIDATES = 40
MAX_CORRELATED_TERMS = 12
CRITERION_NOTES = {
    "forward": "RSS if added; the lowest wins",
    "listed": "RSS with the next listed term",
    "backward": "p-value; the highest is removed",
    "rfe": "standardized |w|; smallest is removed",
}


def build_fit_plot(fit: Fit, sample: Sample | None) -> PlotPanel:
    """Draw the curve through one feature, or else each row's target against its prediction."""
    result, boundary = fit.result, fit.result.boundary
    if len(result.data.variables) > 1:
        x_axis = fit.axes[0]
        ends = np.array([x_axis.low, x_axis.high])
        layers = [*_iter_rows(fit, sample, as_residuals=False), Line(ends, ends, "y = ŷ", "accent")]
        return PlotPanel("Fit", x_axis, boundary.axes[1], layers, note=_describe_sampling(result))
    curve = fit.summary.predict(result.terms.transform(boundary.X))
    plot, (x, y) = boundary.build_plot("Fit", curve, sample=sample), boundary.points
    if len(x) > MAX_RESIDUAL_LINES:
        return plot
    ends = np.column_stack([y, fit.scored.predictions, np.full(len(y), math.nan)])
    residuals = Line(np.repeat(x, 3), ends.ravel(), "residual", "muted")
    return replace(plot, layers=[residuals, *plot.layers])


def build_residual_plot(fit: Fit, sample: Sample | None) -> PlotPanel:
    result = fit.result
    layers = [ReferenceLine(y=0), *_iter_rows(fit, sample, as_residuals=True)]
    note = _describe_sampling(result)
    return PlotPanel("Residuals", *fit.axes, layers, note=note)


def build_score_plot(result: LinearResult, step: int) -> PlotPanel:
    covered_steps = result.list_covered_steps(step)
    steps, summaries = (
        np.arange(len(covered_steps)),
        [each.selection.summary for each in covered_steps],
    )
    r2, adjusted_r2 = np.transpose([(summary.r2, summary.adjusted_r2) for summary in summaries])
    lines = [
        Line(steps, adjusted_r2, "adjusted", "other", step),
        *build_train_test_lines(steps, r2, [each.test_r2 for each in covered_steps], step),
    ]
    # The empty model's R² of 0 is off the axis: it would flatten the differences that matter.
    first_step = int(result.adds_terms and result.last_step > 1)
    x_axis = Axis.from_count("step", result.last_step, first_step)
    y_axis = Axis.from_values("R²", *(np.maximum(line.y[first_step:], -1) for line in lines))
    note = "the curves start at step 1" if step < first_step else ""
    return PlotPanel("Scores", x_axis, y_axis, lines, note=note)


def build_coefficient_table(fit: Fit) -> TablePanel:
    names = [fit.result.get_term_name(test.feature) for test in fit.tests]
    intervals = replace(fit.summary, terms=tuple(fit.tests)).compute_confidence_intervals()
    index = fit.tests.index(fit.selected_test)
    collinear = [fit.result.get_term_name(each) for each in fit.summary.solution.collinear]
    note = f"collinear: {join_names(collinear, 3)}" if collinear else "ci: 95% confidence interval"
    return TablePanel(
        "Coefficients",
        ["term", "estimate", "std_error", "t", "p", "ci_low", "ci_high"],
        [
            [name, *test[1:], *interval]
            for name, test, interval in zip(names, fit.tests, intervals.tolist(), strict=True)
        ],
        index,
        note=note,
        cursor=SettingCursor.from_options("term", names, index),
    )


def build_error_working(fit: Fit) -> TextPanel:
    result, summary, row_count = fit.result, fit.summary, len(fit.result.data.train)
    lines: list[str | StyledText] = [
        f"RSS = Σ(y − ŷ)² = {format_number(summary.rss)}",
        f"MSE = RSS/{row_count:,} = {format_number(fit.mse)}",
        f"RMSE = √MSE = {format_number(math.sqrt(fit.mse))}",
        f"TSS = Σ(y − ȳ)² = {format_number(summary.tss)}",
        StyledText(f"R² = 1 − RSS/TSS = {format_number(fit.r2)}", "accent"),
        f"adjusted R² = {format_number(fit.adjusted_r2)}",
        f"  = {captions.format_adjusted_r2_formula(fit)}",
    ]
    if len(result.data.test):
        lines += [
            StyledText(f"test RMSE = {format_number(fit.scored.test_rmse)}", "test"),
            StyledText(f"test R² = {format_number(fit.scored.test_r2)}", "test"),
        ]
    if math.isfinite(summary.f_statistic):
        lines += [
            "F-test that every slope is 0:",
            f"  F = {format_number(summary.f_statistic)}, p = {format_number(summary.f_p_value)}",
        ]
    note = f"{row_count:,} training rows, {format_count(len(summary.solution.kept), 'term')}"
    return TextPanel("Errors", lines, note=note)


def build_t_test_working(fit: Fit) -> TextPanel:
    result, summary, test = fit.result, fit.summary, fit.selected_test
    name = result.get_term_name(test.feature)
    lines: list[str | StyledText] = [StyledText(f"Is the coefficient of {name} 0?", "accent")]
    if fit.requested_term not in ("auto", name):
        absent = f"{fit.requested_term} is not in the model at this step."
        lines.insert(0, StyledText(absent, "muted"))
    if test.feature in summary.solution.collinear:
        lines.append(captions.describe_collinearity(result, summary.solution, test.feature))
        lines.append("Its own effect cannot be estimated.")
    elif not test.std_error > 0:
        lines.append("The fit is exact, so there is no noise to judge the estimate by.")
    else:
        share = format_percent(test.p) if test.p >= 0.001 else "under 0.1%"
        p_value = f"p = P(|T| ≥ {format_number(abs(test.t))}) = {format_number(test.p)}"
        lines += [
            "t = estimate / std_error",
            f"  = {captions.format_t_equation(test)}",
            "df = rows − coefficients",
            f"  = {len(result.data.train):,} − {len(summary.solution.kept) + 1} = {summary.df:,}",
            StyledText(p_value, "accent"),
            f"If it were 0, {share} of samples would give a t this far from 0.",
        ]
    is_selected = result.method != "listed" and len(summary.columns) < len(result.terms.names)
    note = "p is optimistic after selection" if is_selected else ""
    return TextPanel("t-test", lines, note=note)


def build_candidate_chart(fit: Fit) -> BarPanel:
    """Rank this step's candidate terms or, at the start, the next step's."""
    result, winner = fit.result, fit.selection.feature
    criteria = result.steps[fit.step or min(1, result.last_step)].selection.candidates
    sign = -1 if result.method == "backward" else 1
    ranking = sorted(criteria, key=lambda index: (index != winner, sign * criteria[index]))
    bars = [
        Bar(result.get_term_name(index), criteria[index], "accent" if index == winner else "train")
        for index in ranking[:MAX_CANDIDATES]
    ]
    full_scale = fit.summary.tss if result.adds_terms else float(result.method == "backward")
    note = CRITERION_NOTES[result.method] if bars else "no term is removed"
    return BarPanel("Candidates", bars, full_scale, 0 if bars else None, id="choice", note=note)


def build_correlation_matrix(fit: Fit) -> MatrixPanel:
    result, term_index = fit.result, fit.selected_test.feature
    names, term_count = [*result.terms.names, result.data.target], len(result.terms.names)
    start = (term_index or 0) - MAX_CORRELATED_TERMS // 2
    start = max(0, min(start, term_count - MAX_CORRELATED_TERMS))
    # The target comes first.
    indices = [term_count, *range(start, min(start + MAX_CORRELATED_TERMS, term_count))]
    labels, note = [names[index] for index in indices], "training rows"
    if term_count > MAX_CORRELATED_TERMS:
        note = f"{MAX_CORRELATED_TERMS} of {term_count} terms; set term to see others"
    return MatrixPanel(
        "Correlation",
        labels,
        labels,
        result.correlations[np.ix_(indices, indices)],
        shades=(-1, 1),
        marked=None if term_index is None else (indices.index(term_index), 0),
        note=note,
    )


def _iter_rows(fit: Fit, sample: Sample | None, as_residuals: bool) -> Iterator[PlotLayer]:
    result, boundary = fit.result, fit.result.boundary
    y, predictions = result.data.y, fit.scored.predictions
    heights = y[boundary.plotted_indices] - as_residuals * predictions
    yield Points(predictions, heights, "", "train", hollow=boundary.is_held_out)
    if sample is None:
        return
    prediction = float(fit.summary.predict(result.terms.transform(sample.x[None]))[0])
    if sample.index is None:
        yield ReferenceLine(prediction, label=sample.name, role="accent")
    else:
        yield Marker(prediction, y[sample.index] - as_residuals * prediction, sample.name)


def _describe_sampling(result: LinearResult) -> str:
    return describe_plotted_rows(len(result.boundary.plotted_indices), len(result.data.y))
