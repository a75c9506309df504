"""The discriminant lab's questions about the next step."""

import math

import numpy as np

from mlscope.labs.common.equations import format_list
from mlscope.labs.core.formatting import format_compact, format_count
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.core.samples import Sample
from mlscope.labs.discriminant import captions
from mlscope.labs.discriminant.result import DiscriminantResult

ASSUMPTIONS = {
    "One covariance matrix, shared by all classes": "That is LDA.",
    "A full covariance matrix for each class": "That is QDA.",
    "Variances for each class, and no covariances": "That is naive Bayes.",
    "No Gaussians: it fits the boundary directly": "That is logistic regression.",
}
CONCEPTS = {
    "lda": "linear-discriminant-analysis",
    "qda": "quadratic-discriminant-analysis",
    "bayes": "generative-and-discriminative",
    "logistic": "generative-and-discriminative",
}


def ask_about_step(result: DiscriminantResult, step: int, sample: Sample) -> Question | None:
    """Ask about `step`, which is not on screen yet."""
    if step <= len(result.class_fits):
        return _ask_about_class(result, step - 1)
    if step < result.boundary_step:
        is_short = len(result.class_fits) <= captions.MAX_POOLED_TERMS
        if result.method == "lda" and is_short:
            return _ask_for_pooled_variance(result)
        return _ask_for_assumption(result)
    if step == result.boundary_step:
        return _ask_for_posterior(result, sample)
    return make_choice_question(
        "Next, the four methods are compared. Which two always draw a straight boundary?",
        "LDA and logistic regression",
        "With a shared covariance the x² terms cancel, which leaves logistic regression's form.",
        {
            "LDA and QDA": "QDA's covariances differ, so its x² terms do not cancel.",
            "LDA and naive Bayes": "Naive Bayes gives each class its own variances, so it curves.",
            "QDA and naive Bayes": "Those are the two that can curve.",
        },
        concept=CONCEPTS["logistic"],
        hidden_panels=("caption",),
    )


def _ask_about_class(result: DiscriminantResult, class_index: int) -> Question | None:
    fit, total = result.class_fits[class_index], len(result.data.train)
    name, count = captions.get_class_name(result, class_index), fit.sample_count
    working = captions.describe_class(result, class_index)
    if class_index % 2 == 0:
        return make_number_question(
            f"Of the {total:,} training rows, {name} has {count:,}. What is its prior?",
            fit.prior,
            working,
            {
                1 / len(result.class_fits): "That makes all classes equally likely.",
                count / (total - count): "Those are its odds: divide by all the rows.",
            },
            hidden_panels=("posterior",),
        )
    variance = float(fit.covariance[result.example_feature, result.example_feature])
    return make_number_question(
        f"In {captions.get_feature_name(result)}, the squared deviations from the mean of {name} "
        f"({format_count(count, 'row')}) sum to {format_compact(variance * count)}. What is the "
        "maximum-likelihood estimate of its variance?",
        variance,
        working,
        {
            math.sqrt(variance): "That is the standard deviation.",
            variance * count / total: "That divides by all the rows, not by the class's.",
            variance * count / max(count - 1, 1): "That divides by n − 1. The MLE divides by n.",
        },
    )


def _ask_for_pooled_variance(result: DiscriminantResult) -> Question | None:
    feature, fits = result.example_feature, result.class_fits
    variances = [float(fit.covariance[feature, feature]) for fit in fits]
    return make_number_question(
        f"The classes have priors {format_list(fit.prior for fit in fits)}, and in "
        f"{captions.get_feature_name(result)} variances {format_list(variances)}"
        ". What pooled variance will LDA use?",
        float(result.covariances[0, feature, feature]),
        f"Weight each variance by its prior: {captions.format_pooled_variance(result)}.",
        {
            float(np.mean(variances)): "That is the unweighted mean.",
            sum(variances): "That is their sum, and pooling takes a weighted mean.",
        },
    )


def _ask_for_assumption(result: DiscriminantResult) -> Question | None:
    return make_choice_question(
        "Every class now has its own Gaussian. What will this method keep of them?",
        list(ASSUMPTIONS)[list(result.methods).index(result.method)],
        captions.describe_covariances(result),
        ASSUMPTIONS,
        concept=CONCEPTS[result.method],
    )


def _ask_for_posterior(result: DiscriminantResult, sample: Sample) -> Question | None:
    scores = captions.compute_class_scores(result, sample.x)
    if len(scores) > captions.MAX_LISTED_CLASSES:
        return None
    odds = np.exp(scores - scores.max())
    return make_number_question(
        f"For {sample.name} the classes will score {', '.join(f'{each:.3f}' for each in scores)}. "
        "A score is a log probability, up to a constant. What is the posterior probability of the "
        "highest-scoring class?",
        float(1 / odds.sum()),
        f"Take e to each score, and divide by the total. "
        f"{captions.describe_posterior(result, sample)}",
        {
            float(1 - 1 / odds.sum()): "That is the probability of the other classes.",
            float(scores.max() / scores.sum()): "That divides the scores: exponentiate them first.",
            float(np.exp(scores.max())): "That is not yet divided by the total of all classes.",
        },
        concept=CONCEPTS[result.method],
    )
