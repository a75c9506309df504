"""Problems on support vector machines and discriminant analysis."""

import math
from random import Random

from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    draw_case_choice,
    draw_tenths,
    format_dot_product,
    format_list,
    format_operand,
    format_working,
    make_calculation,
    make_choice,
)


def draw_svm_score(rng: Random) -> Problem:
    alpha, (positive, negative), b = rng.choice([0.5, 2]), rng.sample(range(1, 9), 2), -1
    score = float(alpha * (positive - negative) + b)
    return make_calculation(
        f"An SVM has one support vector in each class, both with α = {alpha}, and b = {b}. A new "
        f"row's kernel value is {positive} with the positive one and {negative} with the negative "
        "one. What is its score f(x)?",
        score,
        format_working("f(x)", f"{alpha} × {positive} − {alpha} × {negative} − 1", value=score),
        {
            alpha * (positive + negative) + b: "The negative class's term is subtracted.",
            score - b: "That leaves out b.",
        },
    )


def draw_margin_width(rng: Random) -> Problem:
    *sides, length = rng.choice([(3, 4, 5), (4, 3, 5), (6, 8, 10), (5, 12, 13), (8, 15, 17)])
    scale = rng.choice([1, 10])
    weights, norm = [side / scale for side in sides], length / scale
    return make_calculation(
        f"A linear SVM has the weights {format_list(weights)}. How wide is its margin, from edge "
        "to edge?",
        2 / norm,
        [
            f"‖w‖ = √({weights[0]:g}² + {weights[1]:g}²), which is {norm:g}",
            *format_working("width", f"2 / {norm:g}", value=2 / norm),
        ],
        {1 / norm: "That is half the width.", 2 / norm**2: "Divide by ‖w‖, not by its square."},
    )


def draw_hinge_loss(rng: Random) -> Problem:
    y, (score,) = rng.choice([-1, 1]), draw_tenths(rng, 1, -18, 18)
    loss, product = max(0.0, 1 - y * score), format_dot_product([y], [score])
    return make_calculation(
        f"A row has y = {y} and the score f(x) = {score}. What is its hinge loss?",
        loss,
        format_working("hinge", f"max(0, 1 − {product})", value=round(loss, 9)),
        {
            1 - y * score: "A hinge loss is never negative.",
            max(0, 1 + y * score): "The sign is wrong: subtract y × f(x) from 1.",
        },
    )


def draw_rbf_kernel(rng: Random) -> Problem:
    gamma, a = rng.choice([0.1, 0.2]), [rng.randint(0, 3), rng.randint(0, 3)]
    differences = rng.randint(1, 2), rng.randint(1, 3)
    distance = differences[0] ** 2 + differences[1] ** 2
    value = math.exp(-gamma * distance)
    return make_calculation(
        f"With γ = {gamma}, what is the RBF kernel of ({format_list(a)}) and "
        f"({a[0] + differences[0]}, {a[1] + differences[1]})?",
        value,
        format_working(
            "K", f"exp(−{gamma} × ({differences[0]}² + {differences[1]}²))", value=value
        ),
        {math.exp(-gamma * distance**0.5): "The kernel takes the squared distance."},
    )


def draw_lda_score(rng: Random) -> Problem:
    mean, variance, x = rng.randint(2, 6), rng.choice([2, 4]), rng.randint(1, 8)
    prior = rng.choice([0.2, 0.4, 0.5])
    linear_part = x * mean / variance - mean**2 / (2 * variance)
    score = linear_part + math.log(prior)
    return make_calculation(
        f"In LDA with one feature, a class has mean {mean} and prior {prior}, and the pooled "
        f"variance is {variance}. What is its discriminant xμ/σ² − μ²/(2σ²) + ln π at x = {x}?",
        score,
        format_working(
            "δ", f"{x} × {mean}/{variance} − {mean}²/{2 * variance} + ln {prior}", value=score
        ),
        {linear_part: "That leaves out the prior.", linear_part + prior: "Add the prior's log."},
    )


def draw_covariance_count(rng: Random) -> Problem:
    class_count, p = rng.randint(2, 5), rng.randint(3, 12)
    count = class_count * p * (p + 1) // 2
    return make_calculation(
        f"QDA is fitted to {class_count} classes with {p} features. How many distinct variances "
        "and covariances does it estimate?",
        count,
        format_working("count", f"{class_count} × {p} × {p + 1}/2", value=count),
        {
            count // class_count: "That is LDA's one matrix. QDA has one for each class.",
            class_count * p * p: "A covariance matrix is symmetric, so count each pair once.",
            class_count * p: "That counts only the variances, as naive Bayes does.",
        },
    )


def draw_generative_posterior(rng: Random) -> Problem:
    (prior,), (own, other) = draw_tenths(rng, 1, 1, 4), draw_tenths(rng, 2)
    posterior = prior * own / (prior * own + (1 - prior) * other)
    total = f"{prior} × {own} + {format_operand(1 - prior)} × {other}"
    return make_calculation(
        f"A class has prior {prior} and density {own} at x. The only other class has density "
        f"{other} there. What is the first class's posterior probability?",
        posterior,
        format_working("P", f"{prior} × {own} / ({total})", value=posterior),
        {own / (own + other): "That ignores the priors.", prior * own: "Divide by the total."},
    )


def draw_c_choice(rng: Random) -> Problem:
    effects = ["It narrows, and allows less slack", "It widens, and allows more slack"]
    values = rng.sample([0.01, 1, 100], 2)
    is_lowered = values[1] < values[0]
    return make_choice(
        f"In an SVC, C goes from {values[0]} to {values[1]}. What happens to the margin?",
        effects[is_lowered],
        "C is the cost of slack, so a higher C gives a narrower margin.",
        {
            effects[not is_lowered]: "That takes C as a budget for slack, but it is a cost.",
            "Nothing: C only scales the scores": "C trades the margin's width against slack.",
        },
    )


def draw_assumption_choice(rng: Random) -> Problem:
    assumptions = {
        "fits a Gaussian to each class, with one shared covariance": "LDA",
        "fits a Gaussian to each class, each with its own full covariance": "QDA",
        "takes the features as independent within each class": "Gaussian naive Bayes",
        "fits P(class | x) directly, with no model of the features": "Logistic regression",
    }
    return draw_case_choice(rng, "Which classifier {}?", assumptions)


CALCULATIONS: GeneratorsByConcept = {
    "support-vector-machine": draw_svm_score,
    "margin": draw_margin_width,
    "hinge-loss": draw_hinge_loss,
    "kernel-trick": draw_rbf_kernel,
    "linear-discriminant-analysis": draw_lda_score,
    "quadratic-discriminant-analysis": draw_covariance_count,
    "generative-and-discriminative": draw_generative_posterior,
}
CHOICES: GeneratorsByConcept = {
    "margin": draw_c_choice,
    "generative-and-discriminative": draw_assumption_choice,
}
