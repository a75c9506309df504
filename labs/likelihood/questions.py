"""The likelihood lab's questions about the next flip."""

from mlscope.labs.core.formatting import format_compact, format_count, format_exact, format_number
from mlscope.labs.core.questions import Question, make_number_question
from mlscope.labs.likelihood.result import LikelihoodResult


def ask_about_flip(result: LikelihoodResult, step: int) -> Question | None:
    """Ask for an estimate after flip `step`. The MLE and the MAP estimate take turns."""
    (heads, tails), (a, b) = result.counts_by_step[step], (result.prior.a, result.prior.b)
    mle, map_value = float(result.mles[step]), float(result.maps[step])
    situation = (
        f"Flip {step:,} is {'heads' if result.is_heads[step - 1] else 'tails'}, which makes "
        f"{format_count(heads, 'head')} and {format_count(tails, 'tail')}."
    )
    if step % 2:
        return make_number_question(
            f"{situation} What is the maximum likelihood estimate of θ, the probability of heads?",
            mle,
            f"The MLE is the share of heads: {heads}/{step} = {format_number(mle)}.",
            {
                map_value: "That is the MAP estimate. The MLE uses no prior.",
                1 - mle: "That is the share of tails.",
                heads / max(tails, 1): "That is the odds, heads over tails.",
            },
            tolerance=0.003,
            is_self_contained=True,
        )
    fraction = f"({heads} + {format_exact(a - 1)})/({step} + {format_exact(a + b - 2)})"
    return make_number_question(
        f"{situation} With a Beta({format_compact(a)}, {format_compact(b)}) prior, what is the MAP "
        "estimate of θ, the probability of heads?",
        map_value,
        f"The prior adds a − 1 heads and b − 1 tails: {fraction} = {format_number(map_value)}.",
        {
            (heads + a) / (step + a + b): "That is the posterior's mean. MAP is its mode.",
            mle: "That is the MLE, which ignores the prior.",
        },
        tolerance=0.003,
        concept="map-estimation",
        is_self_contained=True,
    )
