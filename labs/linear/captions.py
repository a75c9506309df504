"""The linear regression lab's sentences."""

import math
from collections.abc import Iterator
from operator import truediv

from mlscope.algorithms.linear.inference import CoefficientTest
from mlscope.algorithms.linear.least_squares import Solution
from mlscope.content.errors import join_names
from mlscope.labs.common.equations import format_change, format_linear_model, format_r2
from mlscope.labs.core.formatting import (
    format_count,
    format_equation,
    format_number,
    format_operands,
    truncate_text,
)
from mlscope.labs.core.lab import DataNotice
from mlscope.labs.linear.result import Fit, LinearResult

MAX_NAME_LENGTH = 30  # Enough for a product of two names.


def build_caption(fit: Fit) -> str:
    summary, term_index = fit.summary, fit.selection.feature
    if term_index is None:
        return _describe_start(fit)
    if fit.result.adds_terms and term_index in summary.solution.collinear:
        return (
            f"{describe_collinearity(fit.result, summary.solution, term_index)} "
            f"It adds nothing, and RSS stays {format_number(summary.rss)}."
        )
    previous = fit.previous
    caption = (
        f"{describe_selection(fit)} RSS {format_change(previous.summary.rss, summary.rss)}, "
        f"so R² = {format_r2_equation(fit)}."
    )
    if _is_introductory(fit):
        return caption
    adjusted_change = format_change(previous.adjusted_r2, fit.adjusted_r2)
    return f"{caption} Adjusted R² {adjusted_change}.{_describe_end(fit)}"


def describe_selection(fit: Fit) -> str:
    """Say which term this step added or removed, and why."""
    result, (term_index, candidates, _) = fit.result, fit.selection
    assert term_index is not None
    name, criterion = format_term(result, term_index), candidates[term_index]
    if result.adds_terms:
        return _describe_addition(fit, name, criterion)
    if result.method == "rfe":
        return (
            f"{name} is removed: on standardized features its |w| is the smallest, "
            f"{format_number(criterion)}."
        )
    if term_index in fit.previous.summary.solution.collinear:
        return f"{name} is removed first, because it is collinear."
    if math.isnan(criterion):
        return f"{name} is removed: the fit is exact, so its p-value is undefined."
    return (
        f"{name} is removed: p = {format_number(criterion)} is the highest, "
        f"and above {result.significance:g}."
    )


def describe_collinearity(result: LinearResult, solution: Solution, term_index: int) -> str:
    name, sources = format_term(result, term_index), solution.collinear[term_index]
    if not sources:
        return f"{name} is constant in the training rows, so it is collinear with the intercept."
    others = join_names([format_term(result, source) for source in sources], 3)
    return f"{name} is collinear: in the training rows it is a linear function of {others}."


def iter_notices(result: LinearResult, full_solution: Solution) -> Iterator[DataNotice]:
    if collinear := full_solution.collinear:
        detail = " ".join(
            describe_collinearity(result, full_solution, index) for index in collinear
        )
        yield DataNotice(format_count(len(collinear), "collinear term"), detail)
    if result.terms.redundant_count:
        summary = f"{format_count(result.terms.redundant_count, 'product')} left out"
        yield DataNotice(summary, f"{summary}: a category times itself adds no information.")


def format_term(result: LinearResult, term_index: int | None) -> str:
    return truncate_text(result.get_term_name(term_index), MAX_NAME_LENGTH)


def format_r2_equation(fit: Fit) -> str:
    return format_r2(fit.r2, fit.summary.rss, fit.summary.tss)


def format_adjusted_r2_formula(fit: Fit) -> str:
    total_df, df = len(fit.result.data.train) - 1, fit.summary.df
    (unexplained,) = format_operands(
        lambda x: 1 - x * total_df / df, format_number(fit.adjusted_r2), 1 - fit.r2, digits=4
    )
    return f"1 − {unexplained} × {total_df:,}/{df:,}"


def format_t_equation(test: CoefficientTest) -> str:
    t = format_number(test.t)
    return format_equation("{} / {}", truediv, t, test.estimate, test.std_error, digits=5)


def _describe_start(fit: Fit) -> str:
    summary, r2 = fit.summary, format_r2_equation(fit)
    if fit.result.adds_terms:
        return (
            "With no features, the best guess for every row is the mean, "
            f"{format_number(summary.solution.intercept)}. A residual is a true value minus its "
            f"prediction. Their squares sum to {format_number(summary.tss)}: this is TSS, the "
            f"error to beat. R², the share of it removed, is {r2}."
        )
    start = f"The fit starts with {format_count(len(summary.columns), 'term')}: R² = {r2}."
    if collinear := summary.solution.collinear:
        return f"{start} {describe_collinearity(fit.result, summary.solution, min(collinear))}"
    test = fit.least_significant_test
    if math.isnan(test.p):
        return f"{start} It is exact, so there is no noise to judge the terms by."
    return (
        f"{start} The least significant is {format_term(fit.result, test.feature)}, "
        f"with p = {format_number(test.p)}.{_describe_end(fit)}"
    )


def _describe_addition(fit: Fit, name: str, rss: float) -> str:
    candidates = fit.selection.candidates
    tie_count = sum(math.isclose(other, rss, rel_tol=1e-9) for other in candidates.values())
    reason = "" if len(candidates) == 1 else f", the best of {len(candidates)} left"
    reason = f", the first of {tie_count} that tie" if tie_count > 1 else reason
    if fit.step > 1:
        t = math.nan if _is_introductory(fit) else fit.summary.terms[-1].t
        statistic = f", with t = {format_number(t)}" if math.isfinite(t) else ""
        return f"{name} is added{reason}{statistic}."
    line = format_linear_model(fit.tests[0].estimate, [fit.tests[1].estimate], [name])
    return f"{name} is added{reason}: ŷ = {line}."


def _is_introductory(fit: Fit) -> bool:
    """A first term, or a curve in one feature, is met before t-tests and adjusted R² are."""
    return fit.result.adds_terms and (fit.step == 1 or len(fit.result.data.feature_names) == 1)


def _describe_end(fit: Fit) -> str:
    result = fit.result
    if fit.step < result.last_step or result.method != "backward" or not fit.summary.columns:
        return ""
    return f" Every term left has p ≤ {result.significance:g}."
