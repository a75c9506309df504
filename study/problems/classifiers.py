"""Problems on logistic regression, k-nearest neighbors and naive Bayes."""

import math
from random import Random
from statistics import fmean

from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    draw_tenths,
    format_list,
    format_operand,
    format_sum,
    format_table,
    format_working,
    make_calculation,
    make_choice,
    make_term_choice,
)


def draw_logistic_probability(rng: Random) -> Problem:
    w, b, x = rng.choice([-0.8, -0.4, 0.3, 0.6, 0.9]), rng.choice([-2, -1, 1]), rng.randint(1, 4)
    z = w * x + b
    probability = 1 / (1 + math.exp(-z))
    return make_calculation(
        f"A logistic regression has coefficient {w} and intercept {b}. What probability does it "
        f"give the positive class at x = {x}?",
        probability,
        [
            f"z = wx + b = {w} × {x} + {format_operand(b)} = {z:g}",
            *format_working("p", "1 / (1 + e⁻ᶻ)", f"1 / (1 + e^{-z:g})", value=probability),
        ],
        {
            z: "That is the log-odds: pass it through the sigmoid.",
            1 - probability: "That is the negative class's: the exponent is −z.",
        },
        tolerance=0.005,
    )


def draw_logistic_cost(rng: Random) -> Problem:
    loss = rng.randint(5, 30)
    weights = rng.sample([-3, -2, 1, 2, 4], 2)
    c = rng.choice([0.1, 0.5, 2, 10])
    penalty = sum(w**2 for w in weights) / 2
    return make_calculation(
        f"A logistic regression has a negative log-likelihood of {loss} and coefficients "
        f"{format_list(weights)}. Its penalty is ½ Σ w². With C = {c}, what is its cost, with the "
        "log-likelihood left unscaled?",
        loss + penalty / c,
        format_working(
            "cost",
            "−log-likelihood + penalty / C",
            f"{loss} + ({format_sum(weights, '{}²')}) / 2 / {c}",
            value=loss + penalty / c,
        ),
        {loss + penalty * c: "C is the inverse of the penalty's strength, so divide by it."},
    )


def draw_neighbor_mean(rng: Random) -> Problem:
    distances = rng.sample(range(1, 10), 5)
    targets = rng.sample(range(10, 40), 5)
    k = rng.randint(2, 4)
    nearest = [target for _, target in sorted(zip(distances, targets, strict=True))[:k]]
    return make_calculation(
        f"With k = {k} and equal weights, what does k-nearest neighbors regression predict from "
        "these training rows?" + format_table({"distance": distances, "target": targets}),
        fmean(nearest),
        format_working("ŷ", f"({format_sum(nearest)}) / {k}", value=fmean(nearest)),
        {
            fmean(targets): "Only the k nearest rows count.",
            fmean(targets[:k]): "Those are the first rows, and not the nearest.",
        },
    )


def draw_minkowski_distance(rng: Random) -> Problem:
    (x1, x2), (y1, y2), p = rng.sample(range(9), 2), rng.sample(range(9), 2), rng.randint(1, 3)
    dx, dy = abs(x1 - x2), abs(y1 - y2)
    distance = (dx**p + dy**p) ** (1 / p)
    return make_calculation(
        f"What is the Minkowski distance from ({x1}, {y1}) to ({x2}, {y2}), with p = {p}?",
        distance,
        format_working(
            "distance", "(Σ |a − b|^p)^(1/p)", f"({dx}^{p} + {dy}^{p})^(1/{p})", value=distance
        ),
        {
            dx**p + dy**p: "Take the p-th root of that sum.",
            math.hypot(dx, dy): "That is the Euclidean distance, p = 2.",
        },
    )


def _make_spam_posterior(
    prompt: str, spam_factors: list[float], ham_factors: list[float], mistakes: dict[float, str]
) -> Problem:
    """Each list of factors starts with the class's prior."""
    spam, ham = math.prod(spam_factors), math.prod(ham_factors)
    posterior = spam / (spam + ham)
    return make_calculation(
        prompt,
        posterior,
        [
            f"spam: {' × '.join(map(format_operand, spam_factors))} = {spam:g}",
            f"ham: {' × '.join(map(format_operand, ham_factors))} = {ham:g}",
            *format_working("P(spam)", f"{spam:g} / ({spam:g} + {ham:g})", value=posterior),
        ],
        {spam: "Divide that by the total over both classes.", **mistakes},
    )


def draw_naive_posterior(rng: Random) -> Problem:
    prior = rng.choice([0.2, 0.3, 0.4])
    spam = draw_tenths(rng, 2, 4)
    ham = draw_tenths(rng, 2, 1, 6)
    return _make_spam_posterior(
        f"The prior of spam is {prior}, and the rest is ham. A message has a link and an image. "
        "From these probabilities of each given the class, what posterior does naive Bayes give "
        "spam?" + format_table({"": ["link", "image"], "spam": spam, "ham": ham}),
        [prior, *spam],
        [1 - prior, *ham],
        {math.prod(spam) / (math.prod(spam) + math.prod(ham)): "That ignores the priors."},
    )


def draw_multinomial_posterior(rng: Random) -> Problem:
    spam, ham = draw_tenths(rng, 2, 1, 4), draw_tenths(rng, 2, 1, 4)
    return _make_spam_posterior(
        "Spam and ham have equal priors. From these word probabilities, what posterior does "
        'multinomial naive Bayes give spam for "win win now"?'
        + format_table({"": ["win", "now"], "spam": spam, "ham": ham}),
        [0.5, spam[0], *spam],
        [0.5, ham[0], *ham],
        {
            math.prod(spam) / (math.prod(spam) + math.prod(ham)): (
                "A word counts each time that it occurs."
            )
        },
    )


def draw_smoothed_probability(rng: Random) -> Problem:
    count, total, size = rng.choice([0, 0, 2, 3, 5]), rng.randint(12, 40), rng.randint(6, 12)
    value = (count + 1) / (total + size)
    return make_calculation(
        f'The spam messages hold {total} words, of which {count} are "prize". The vocabulary has '
        f"{size} words. With α = 1, what is P(prize | spam)?",
        value,
        format_working(
            "P",
            "(count + α) / (words + α × vocabulary)",
            f"({count} + 1) / ({total} + 1 × {size})",
            value=value,
        ),
        {
            count / total: "That has no smoothing.",
            (count + 1) / (total + 1): "Every word of the vocabulary adds α to the total.",
        },
    )


def draw_tfidf_weight(rng: Random) -> Problem:
    tf, df, n = rng.randint(2, 5), rng.choice([1, 3, 4]), rng.choice([9, 19, 39])
    log_ratio = math.log((1 + n) / (1 + df))
    return make_calculation(
        f"A word occurs {tf} times in a document, and in {df} of all {n} documents. With idf = "
        "ln((1 + n) / (1 + df)) + 1, what is its tf-idf weight before normalization?",
        tf * (log_ratio + 1),
        format_working(
            "weight", "tf × idf", f"{tf} × (ln({1 + n} / {1 + df}) + 1)", value=tf * (log_ratio + 1)
        ),
        {
            log_ratio + 1: "That is the idf: multiply it by tf.",
            tf * log_ratio: "The idf has 1 added.",
        },
        tolerance=0.05,
    )


def draw_neighbor_count_choice(rng: Random) -> Problem:
    counts = rng.sample([rng.choice([1, 3]), rng.choice([25, 51, 75])], 2)
    effects = [
        "It gets more jagged, and follows the noise",
        "It gets smoother, and may miss real detail",
    ]
    return make_term_choice(
        f"In k-nearest neighbors, k goes from {counts[0]} to {counts[1]}. What happens to the "
        "decision boundary?",
        effects[counts[1] > counts[0]],
        {
            effects[0]: "With a smaller k, single rows decide the vote.",
            effects[1]: "With a larger k, each vote is an average over more rows.",
            "It stays, since the training rows are the same": (
                "k decides how many of those rows vote."
            ),
        },
    )


def draw_odds_choice(rng: Random) -> Problem:
    w = rng.choice([0.3, 0.4, 0.5, 0.7])
    return make_choice(
        f"In a logistic regression, a feature's coefficient is {w}. What does one more unit of "
        "that feature do?",
        f"It multiplies the odds by {math.exp(w):.2f}",
        f"It adds {w} to the log-odds, which multiplies the odds by e^{w}.",
        {
            f"It adds {w} to the probability": (
                "The model is linear in the log-odds, and not in the probability."
            ),
            f"It multiplies the probability by {math.exp(w):.2f}": (
                "A probability cannot grow beyond 1, but odds can."
            ),
            f"It multiplies the odds by {w}": "The factor is e to the power of the coefficient.",
        },
    )


def draw_independence_choice(rng: Random) -> Problem:
    return make_choice(
        f"Naive Bayes classifies rows by {rng.randint(3, 30)} features. What does it assume?",
        "The features are independent within each class",
        "It multiplies the features' probabilities given the class, which needs that independence.",
        {
            "The features are independent of the class": "Then they would say nothing about it.",
            "The classes are equally likely beforehand": (
                "It learns the priors from the training rows."
            ),
            "The features are independent over all the rows": (
                "They may be related through the class."
            ),
        },
    )


def draw_cube_edge(rng: Random) -> Problem:
    count, percent = rng.choice([2, 3, 4, 5, 10, 20]), rng.choice([1, 5, 10, 20])
    edge = (percent / 100) ** (1 / count)
    return make_calculation(
        f"Rows are spread evenly over {count} features, each from zero to one. How long is the "
        f"edge of a cube that holds {percent}% of them?",
        edge,
        format_working("edge", "share^(1/d)", f"{percent / 100}^(1/{count})", value=edge),
        {percent / 100: "That holds for one feature only."},
    )


def draw_ngram_count(rng: Random) -> Problem:
    word_count, n = rng.randint(6, 30), rng.randint(2, 4)
    count = word_count - n + 1
    return make_calculation(
        f"A text has {word_count} words. How many n-grams has it for n = {n}, counting repeats?",
        count,
        format_working("n-grams", "words − n + 1", f"{word_count} − {n} + 1", value=count),
        {
            word_count // n: "N-grams overlap: one starts at each word that leaves room.",
            count - 1: "The last n words make one too.",
        },
    )


CALCULATIONS: GeneratorsByConcept = {
    "logistic-regression": draw_logistic_probability,
    "logistic-penalty": draw_logistic_cost,
    "k-nearest-neighbors": draw_neighbor_mean,
    "minkowski-distance": draw_minkowski_distance,
    "naive-bayes": draw_naive_posterior,
    "multinomial-naive-bayes": draw_multinomial_posterior,
    "laplace-smoothing": draw_smoothed_probability,
    "tf-idf": draw_tfidf_weight,
    "curse-of-dimensionality": draw_cube_edge,
    "n-grams": draw_ngram_count,
}
CHOICES: GeneratorsByConcept = {
    "logistic-regression": draw_odds_choice,
    "k-nearest-neighbors": draw_neighbor_count_choice,
    "naive-bayes": draw_independence_choice,
}
