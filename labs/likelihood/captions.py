"""The likelihood lab's sentences."""

from mlscope.labs.core.formatting import format_compact, format_exact, format_number
from mlscope.labs.likelihood.result import LikelihoodResult


def build_caption(result: LikelihoodResult, step: int) -> str:
    heads, tails = result.counts_by_step[step]
    prior = f"The Beta({format_compact(result.prior.a)}, {format_compact(result.prior.b)}) prior"
    is_flat = result.prior.a == result.prior.b == 1
    if not step:
        start = (
            "θ is the probability of heads. With no flips every θ has likelihood 1, so there is no "
            "maximum likelihood estimate (MLE)."
        )
        if is_flat:
            return f"{start} {prior} is flat, so there is no MAP estimate either."
        return f"{start} {prior} peaks at θ = {format_number(result.maps[0])}."
    observation = (
        f"Flip {step:,} is {'heads' if result.is_heads[step - 1] else 'tails'}. The likelihood "
        f"θ^{heads} × (1 − θ)^{tails} peaks at the MLE, {heads}/{step} = "
        f"{format_number(result.mles[step])}."
    )
    if is_flat:
        return f"{observation} {prior} is flat, so the MAP estimate is the same."
    a, b = result.prior.a - 1, result.prior.b - 1
    return (
        f"{observation} {prior} adds {format_compact(a)} to the heads and "
        f"{format_compact(b)} to the tails, so MAP = "
        f"({heads} + {format_exact(a)})/({step} + {format_exact(a + b)}) = "
        f"{format_number(result.maps[step])}."
    )
