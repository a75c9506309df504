"""The discriminant lab's sentences."""

import math

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.labs.common.equations import find_largest, format_dot_product
from mlscope.labs.core.formatting import (
    format_class_name,
    format_compact,
    format_equation,
    format_mean,
    format_number,
    format_percent,
    truncate_text,
)
from mlscope.labs.core.panels import StyledText
from mlscope.labs.core.samples import Sample
from mlscope.labs.discriminant.result import METHOD_NAMES, DiscriminantResult

MAX_POOLED_TERMS = 4
MAX_LISTED_CLASSES = 6
SHAPES = {"lda": "straight", "qda": "curved", "bayes": "curved", "logistic": "straight"}


def build_caption(result: DiscriminantResult, step: int, sample: Sample) -> str:
    if not step:
        return _describe_method(result)
    if step <= len(result.class_fits):
        return describe_class(result, step - 1)
    if step < result.boundary_step:
        return describe_covariances(result)
    if step == result.boundary_step:
        rule = "Bayes' rule gives each class a score" if result.class_fits else "Scores are w·x + b"
        return (
            f"{rule}; the highest wins, and the boundary, where two tie, is "
            f"{SHAPES[result.method]}. {describe_posterior(result, sample)}"
        )
    return compare_methods(result)


def get_class_name(result: DiscriminantResult, class_index: int) -> str:
    return format_class_name(result.data.classes[class_index], 16)


def get_feature_name(result: DiscriminantResult) -> str:
    return truncate_text(result.data.feature_names[result.example_feature])


def _describe_method(result: DiscriminantResult) -> str:
    class_count = len(result.data.classes)
    if not result.class_fits:
        return (
            f"Logistic regression is discriminative: it does not describe the {class_count} "
            "classes, but fits P(class | x), and so the boundary, directly. The other methods "
            "are generative: they first model where each class's rows lie."
        )
    name = METHOD_NAMES[result.method]
    return (
        f"{name[0].upper()}{name[1:]} describes each of the {class_count} classes by a Gaussian, "
        "a bell-shaped cloud with a mean (its centre) and a covariance (its spread and tilt), and "
        "by a prior, its share of the rows. A new row goes to the most probable class."
    )


def describe_class(result: DiscriminantResult, class_index: int) -> str:
    fit, feature = result.class_fits[class_index], result.example_feature
    count, variance = fit.sample_count, fit.covariance[feature, feature]
    return (
        f"The prior of {get_class_name(result, class_index)} is "
        f"{count:,}/{len(result.data.train):,} = {format_number(fit.prior)}. "
        f"In {get_feature_name(result)} its mean is {format_mean(fit.mean[feature], count)}, and "
        f"its variance, the mean squared deviation, is {format_mean(variance, count)}."
    )


def format_pooled_variance(result: DiscriminantResult) -> str:
    feature, fits = result.example_feature, result.class_fits
    pooled = result.covariances[0, feature, feature]
    if len(fits) > MAX_POOLED_TERMS:
        return format_mean(pooled, len(result.data.train))
    priors, variances = np.transpose([(f.prior, f.covariance[feature, feature]) for f in fits])
    return format_dot_product(priors, variances, format_number(pooled))


def describe_covariances(result: DiscriminantResult) -> str:
    class_count, feature_count = result.covariances.shape[:2]
    if result.method == "lda":
        return (
            "LDA assumes that all classes share one covariance, so it pools them, weighted by "
            f"their priors. The variance of {get_feature_name(result)} becomes "
            f"{format_pooled_variance(result)}. Every class now has the same shape."
        )
    if result.method == "qda":
        count = class_count * feature_count * (feature_count + 1) // 2
        return (
            "QDA lets each class keep its own covariance matrix. A matrix is symmetric, so that is "
            f"{class_count} × {feature_count} × {feature_count + 1}/2 = {count:,} numbers to "
            f"estimate, {class_count} times as many as LDA's one shared matrix."
        )
    return (
        "Naive Bayes assumes that features are independent within a class, so it sets every "
        f"covariance between two features to 0 and keeps {class_count} × {feature_count} = "
        f"{class_count * feature_count:,} variances. No ellipse can tilt."
    )


def compute_class_scores(result: DiscriminantResult, x: Floats) -> Floats:
    """Return scores whose softmax is the posterior."""
    if result.class_fits:
        return result.compute_bayes_terms(x).scores
    scores = np.ravel(result.model.decision_function(x[None]))
    return np.append(0, scores) if len(scores) == 1 else scores


def describe_posterior(result: DiscriminantResult, sample: Sample) -> str:
    scores = compute_class_scores(result, sample.x)
    best = int(scores.argmax())
    gaps = np.delete(scores, best) - scores[best]
    posterior = format_number(1 / (1 + np.exp(gaps).sum()))
    start = f"For {sample.name}, {get_class_name(result, best)}"
    if len(gaps) > 1:
        total = np.exp(gaps).sum()
        working = format_equation("1/(1 + {})", lambda odds: 1 / (1 + odds), posterior, total)
        return f"{start} leads. From the odds against it, its posterior probability is {working}."
    working = format_equation(
        "1/(1 + exp({}))", lambda gap: 1 / (1 + math.exp(gap)), posterior, gaps[0]
    )
    return f"{start} leads by {format_number(-gaps[0])}, so its posterior probability is {working}."


def compare_methods(result: DiscriminantResult) -> str:
    has_test_rows = len(result.data.test) > 0
    scores = ", ".join(
        f"{METHOD_NAMES[name]} "
        + (
            format_percent(fit.test_accuracy if has_test_rows else fit.train_accuracy)
            if fit.model
            else "cannot be fitted"
        )
        for name, fit in result.methods.items()
    )
    lda, qda = (result.methods[name].parameter_count for name in ("lda", "qda"))
    return (
        f"{'Test' if has_test_rows else 'Training'} accuracy: {scores}. LDA and logistic "
        f"regression draw straight boundaries. QDA can curve, but estimates {qda:,} parameters "
        f"against LDA's {lda:,}, so it needs more rows."
    )


def explain_prediction(
    result: DiscriminantResult, step: int, sample: Sample
) -> list[str | StyledText]:
    data = result.data
    if step < result.boundary_step:
        return [
            "There is no boundary yet, so the best guess is the majority class.",
            f"Step {result.boundary_step} works out the scores for {sample.name}.",
        ]
    scores = compute_class_scores(result, sample.x)
    listed = find_largest(np.exp(scores - scores.max()), MAX_LISTED_CLASSES)
    lines: list[str | StyledText] = []
    if not result.class_fits:
        lines.append(StyledText("score = w·x + b", "muted"))
        lines += [StyledText(f"{data.classes[k]}: {format_number(scores[k])}", k) for k in listed]
        return [*lines, describe_posterior(result, sample)]
    terms, is_shared = result.compute_bayes_terms(sample.x), result.method == "lda"
    formula = "ln prior − d²/2" if is_shared else "ln prior − (d² + ln|Σ|)/2"
    lines.append(StyledText(f"score = {formula}", "muted"))
    for k in listed:
        working = format_equation(
            "ln {} − {}/2" if is_shared else "ln {} − ({} + {})/2",
            lambda prior, *rest: math.log(prior) - sum(rest) / 2,
            format_number(scores[k]),
            result.class_fits[k].prior,
            terms.squared_distances[k],
            *([] if is_shared else [terms.log_determinants[k]]),
        )
        lines += [StyledText(data.classes[k], k), f"  {working}"]
    definition = "d is the Mahalanobis distance to the class's mean: d² = (x − μ)ᵀΣ⁻¹(x − μ)."
    return [*lines, describe_posterior(result, sample), StyledText(definition, "muted")]


def describe_divisor(result: DiscriminantResult, step: int) -> str:
    """Give the textbook's divisor, which a homework answer may need."""
    is_pooled = result.method == "lda" and step > len(result.class_fits)
    if not is_pooled:
        return "divided by n; some books use n − 1"
    row_count, class_count = len(result.data.train), len(result.class_fits)
    factor = format_compact(row_count / max(row_count - class_count, 1))
    return f"divided by n; for n − {class_count}, multiply by {factor}"
