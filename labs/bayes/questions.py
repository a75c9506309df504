"""The naive Bayes lab's questions about the next word or feature."""

import numpy as np

from mlscope.labs.bayes.posterior import PosteriorTrace
from mlscope.labs.core.formatting import format_compact, truncate_text
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question

MAX_LISTED_CLASSES = 3


def ask_about_evidence(trace: PosteriorTrace, step: int) -> Question | None:
    """Ask what the evidence that `step` takes in does to the posterior."""
    name, code = truncate_text(trace.names[step - 1]), trace.followed_class
    if unknown := trace.describe_unknown(step - 1):
        return make_choice_question(
            f"{unknown}. What happens to {trace.probability_name}?",
            "It stays as it is",
            "Evidence that no class has seen says nothing about any of them, so it is skipped.",
            {
                "It becomes 0": "That needs a count of 0 in this class only, with no smoothing.",
                "It returns to the prior": "The earlier evidence still counts.",
            },
            is_self_contained=True,
        )
    priors, likelihoods = trace.posteriors[step - 1], np.exp(trace.terms[step - 1])
    products = priors * likelihoods
    if not 1e-300 < products.sum() < np.inf:
        return None
    if len(priors) <= MAX_LISTED_CLASSES:
        probabilities, facts = (
            ", ".join(
                template.format(label, format_compact(value))
                for label, value in zip(trace.classes, values, strict=True)
            )
            for template, values in [("P({0}) = {1}", priors), ("{1} in {0}", likelihoods)]
        )
        situation = f"So far {probabilities}. The likelihood of “{name}” is {facts}."
    else:
        prior, likelihood, total = map(
            format_compact, (priors[code], likelihoods[code], products.sum())
        )
        situation = (
            f"{trace.probability_name} is {prior}, and the likelihood of “{name}” in that class is "
            f"{likelihood}. Over all classes, such products sum to {total}."
        )
    without_prior = likelihoods[code] / likelihoods.sum()
    return make_number_question(
        f"{situation} What does {trace.probability_name} become?",
        float(trace.posteriors[step, code]),
        trace.describe_update(step),
        {
            without_prior: "That ignores the probabilities so far: base rate neglect.",
            products[code]: "That is the product before it is divided by the sum over the classes.",
            likelihoods[code]: "That is P(evidence | class), and the posterior is the reverse.",
        },
        tolerance=0.005,
        concept="bayes-theorem",
        is_self_contained=True,
    )
