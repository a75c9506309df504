"""The sampling lab's questions about the next samples."""

from mlscope.labs.core.formatting import format_number, format_percent
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.sampling.result import SamplingResult


def ask_about_samples(result: SamplingResult, step: int) -> Question | None:
    """Ask about the fresh samples that `step` draws."""
    size, sigma, total = result.size, result.sigma, result.totals[step]
    if step % 2 == 0:
        return make_number_question(
            f"The population's standard deviation is {format_number(sigma)}. Each of {total:,} "
            f"samples has {size:,} values. In theory, what is the standard deviation of a "
            "sample's mean?",
            result.standard_error,
            f"It is σ/√n, with n = {size:,} the size of one sample: "
            f"{format_number(result.standard_error)}.",
            {
                sigma / size: "That divides by n. The variance does; the deviation divides by √n.",
                sigma / total**0.5: "That uses the number of samples. What counts is their size.",
                sigma: "That is the spread of single values. Means vary less.",
            },
            is_self_contained=True,
            hidden_panels=("caption", "headline", "working"),
        )
    single_values = "That is the histogram of single values. Means vary less."
    return make_choice_question(
        f"Each sample has {size:,} values. What does drawing more and more samples do to the "
        "histogram of their means?",
        "It gets smoother, with about the same spread",
        f"The spread is σ/√n, and n is still {size:,}. More samples only show its shape better.",
        {
            "It gets narrower": "That takes larger samples, not more of them.",
            "Its center drifts steadily upward": "Sample means center on the population's mean.",
        }
        | ({"It becomes as wide as the population": single_values} if size > 1 else {}),
        is_self_contained=True,
    )


def ask_about_resamples(result: SamplingResult, step: int) -> Question | None:
    """Ask about the last resample that `step` draws."""
    size, distinct_count = result.size, len(set(result.latest_indices[step].tolist()))
    if step % 2:
        return make_number_question(
            f"Resample {result.totals[step]:,} makes {size:,} draws with replacement, and never "
            f"draws {size - distinct_count:,} of the rows. What share of the rows does it hold?",
            distinct_count / size,
            f"It holds {distinct_count}/{size} = {format_percent(distinct_count / size)}.",
            {1: "With replacement, some rows repeat and others are never drawn."},
            concept="bootstrap",
            is_self_contained=True,
        )
    if size == 1:  # With or without replacement is then the same.
        return None
    return make_choice_question(
        f"The sample has {size:,} values. How is the next resample drawn?",
        f"{size:,} values from the sample, with replacement",
        "The sample stands in for the population, and a resample must be as large as it.",
        {
            f"{size:,} values from the sample, without replacement": (
                "That gives the same sample every time."
            ),
            f"{size:,} new values from the population": (
                "The bootstrap is for when there is only one sample."
            ),
            "Half of the sample, with replacement": "A smaller resample would overstate the error.",
        },
        concept="bootstrap",
        is_self_contained=True,
    )
