"""The linear regression lab's questions about the next term and the next fit."""

import math

from mlscope.labs.core.formatting import format_compact, format_count, format_number
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.linear import captions
from mlscope.labs.linear.result import Fit

SELECTION_PROMPTS = {
    "forward": "With one more term, RSS would be: {}. Which does forward selection add?",
    "backward": "Some of the p-values are: {}. Which term does backward elimination remove?",
    "rfe": "Some of the standardized |w| are: {}. Which term does RFE remove?",
}
SELECTION_MISTAKES = {
    "forward": "RSS is the error that is left, so a higher one is worse.",
    "backward": "A lower p-value is stronger evidence that the term matters.",
    "rfe": "A larger |w| moves the prediction more, so that term is kept.",
}


def ask_about_fit(following: Fit) -> Question | None:
    """Take the kinds in turn. Every fit has an R² to fall back on."""
    kinds = [_ask_for_term, _ask_for_r2, _ask_for_t, _ask_for_adjusted_r2]
    return kinds[(following.step - 1) % len(kinds)](following) or _ask_for_r2(following)


def _ask_for_term(following: Fit) -> Question | None:
    result, (winner, criteria, _) = following.result, following.selection
    if winner is None or result.method == "listed" or any(map(math.isnan, criteria.values())):
        return None
    texts = {index: format_compact(criterion) for index, criterion in criteria.items()}
    others = [index for index in criteria if texts[index] != texts[winner]][:2]
    names = {index: captions.format_term(result, index) for index in sorted([winner, *others])}
    listing = "; ".join(f"{name} {texts[index]}" for index, name in names.items())
    return make_choice_question(
        SELECTION_PROMPTS[result.method].format(listing),
        names[winner],
        captions.describe_selection(following),
        {names[index]: SELECTION_MISTAKES[result.method] for index in others},
        concept="feature-selection",
        is_self_contained=True,
        hidden_panels=("choice", "caption"),
    )


def _ask_for_r2(following: Fit) -> Question | None:
    result, summary = following.result, following.summary
    previous_rss = following.previous.summary.rss
    name = captions.format_term(result, following.selection.feature)
    mistakes = {1 - following.r2: "That is RSS/TSS, the share that is left unexplained."}
    if previous_rss and following.step > 1:
        mistakes[1 - summary.rss / previous_rss] = "That compares with the last RSS, not with TSS."
    return make_number_question(
        f"With {name} {'added' if result.adds_terms else 'removed'}, RSS is "
        f"{format_compact(summary.rss, 6)}, and TSS is {format_compact(summary.tss, 6)}. "
        "What is R²?",
        following.r2,
        f"R² = 1 − RSS/TSS = {captions.format_r2_equation(following)}.",
        mistakes,
        tolerance=0.005,
        concept="r-squared",
        is_self_contained=True,
        # The current R² is often within the tolerance.
        hidden_panels=("caption", "headline", "errors"),
    )


def _ask_for_t(following: Fit) -> Question | None:
    test = following.selected_test
    if not (test.std_error > 0 and test.t):
        return None
    return make_number_question(
        f"In the next fit, {captions.format_term(following.result, test.feature)} has the "
        f"estimate {format_compact(test.estimate)}, with standard error "
        f"{format_compact(test.std_error)}. What is its t-statistic?",
        test.t,
        f"t = estimate / std_error = {captions.format_t_equation(test)}.",
        {
            1 / test.t: "That divides the standard error by the estimate.",
            -test.t: "t has the sign of the estimate.",
            test.t / test.std_error: "That divides by the variance, not by the standard error.",
        },
        concept="t-statistic",
        is_self_contained=True,
    )


def _ask_for_adjusted_r2(following: Fit) -> Question | None:
    row_count, df = len(following.result.data.train), following.summary.df
    if df <= 0:
        return None
    unexplained, term_count = 1 - following.r2, len(following.summary.solution.kept)
    return make_number_question(
        f"The next fit has an intercept and {format_count(term_count, 'term')}, on {row_count:,} "
        f"rows, and R² is {following.r2:.6f}. What is adjusted R², to 4 decimals?",
        following.adjusted_r2,
        f"Adjusted R² = {captions.format_adjusted_r2_formula(following)} = "
        f"{format_number(following.adjusted_r2)}.",
        {
            following.r2: "That is R² itself, with no adjustment for the terms.",
            1 - unexplained * df / (row_count - 1): "That inverts (n − 1)/(n − p − 1).",
            1 - unexplained * (row_count - 1) / (df + 1): "The intercept is a coefficient too.",
        },
        tolerance=max(0.0002, 1e-6 * row_count / df),
        concept="adjusted-r-squared",
        is_self_contained=True,
    )
