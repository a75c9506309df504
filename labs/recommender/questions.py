"""The recommender lab's questions about the next epoch's prediction."""

import math

from mlscope.labs.core.formatting import format_compact
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.recommender.result import RatingPrediction


def ask_about_epoch(prediction: RatingPrediction, step: int) -> Question | None:
    """Ask about the model after epoch `step`. Two kinds of question take turns."""
    terms = prediction.terms
    values = ", ".join(f"{name} = {format_compact(value)}" for name, value in terms.items())
    mean, user_bias, item_bias, *_ = terms.values()
    if step % 3 == 0:
        answer = "μ + bᵢ"
        return make_choice_question(
            f"After epoch {step}, which terms predict a new user's rating of a known item?",
            answer,
            "A new user has no learned bias or factors, so the terms that need them are 0.",
            {
                "μ + bᵤ": "That is for a known user and a new item.",
                "μ alone": "The item's bias is known, so it still counts.",
                "μ + bᵤ + bᵢ + qᵢ·pᵤ": (
                    "bᵤ and pᵤ are learned from ratings, and this user has none."
                ),
            },
            is_self_contained=True,
            hidden_panels=("unknown",),
        )
    return make_number_question(
        f"After epoch {step}, the terms for {prediction.pair_name} are {values}. "
        "What rating do they give, before any clipping?",
        math.fsum(terms.values()),
        f"The terms are added: {prediction.formula}.",
        {
            mean + user_bias + item_bias: "That leaves out the factors' terms.",
            sum(terms.values()) - mean: "That leaves out the global mean, μ.",
        },
        tolerance=0.0015 * abs(mean) or None,
        is_self_contained=True,
        hidden_panels=("caption", "terms", "unknown"),  # A late epoch hardly changes the sum.
    )
