"""Problems on probability, sampling and hypothesis tests."""

import math
from random import Random

from mlscope.labs.core.formatting import format_number
from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    format_operand,
    format_working,
    make_calculation,
    make_choice,
)


def _draw_flips(rng: Random) -> tuple[int, int]:
    heads, tails = rng.sample(range(2, 10), 2)
    return heads, tails


def draw_maximum_likelihood(rng: Random) -> Problem:
    heads, tails = _draw_flips(rng)
    estimate = heads / (heads + tails)
    return make_calculation(
        f"A coin shows {heads} heads and {tails} tails. What is the maximum likelihood estimate "
        "of its probability of heads?",
        estimate,
        format_working("θ", "heads / flips", f"{heads} / ({heads} + {tails})", value=estimate),
        {
            heads / tails: "Those are the odds: divide by all the flips.",
            0.5: "Maximum likelihood uses the flips alone, and no prior.",
        },
    )


def draw_log_likelihood(rng: Random) -> Problem:
    (heads, tails), theta = _draw_flips(rng), rng.choice([0.2, 0.3, 0.4, 0.6, 0.7, 0.8])
    value = heads * math.log(theta) + tails * math.log(1 - theta)
    return make_calculation(
        f"A sequence of flips has {heads} heads and {tails} tails. What is its log-likelihood, in "
        f"natural logarithms, if the probability of heads is {theta}?",
        value,
        format_working("ln L", f"{heads} ln({theta}) + {tails} ln({1 - theta:.1f})", value=value),
        {
            -value: "That is the negative log-likelihood.",
            value / math.log(10): "That uses base 10.",
            heads * math.log(theta): "The tails count too.",
        },
        tolerance=0.05,
    )


def draw_joint_probability(rng: Random) -> Problem:
    theta = rng.choice([0.2, 0.3, 0.4, 0.6, 0.7, 0.8])
    flips = rng.sample(["heads", "tails", rng.choice(["heads", "tails"])], 3)
    factors = [theta if flip == "heads" else 1 - theta for flip in flips]
    value = math.prod(factors)
    return make_calculation(
        f"Flips are i.i.d., with a probability of heads of {theta}. What is the probability of "
        f"{', '.join(flips)}, in that order?",
        value,
        format_working("P", " × ".join(map(format_operand, factors)), value=value),
        {
            sum(factors): "Independent probabilities multiply.",
            3 * value: "That counts every order.",
        },
    )


def draw_map_estimate(rng: Random) -> Problem:
    (heads, tails), a, b = _draw_flips(rng), rng.randint(2, 6), rng.randint(2, 6)
    value = (heads + a - 1) / (heads + tails + a + b - 2)
    return make_calculation(
        f"A coin shows {heads} heads and {tails} tails. With a Beta({a}, {b}) prior, what is the "
        "MAP estimate of its probability of heads?",
        value,
        format_working(
            "MAP",
            "(heads + a − 1) / (flips + a + b − 2)",
            f"({heads} + {a} − 1) / ({heads + tails} + {a} + {b} − 2)",
            value=value,
        ),
        {
            heads / (heads + tails): "That is maximum likelihood, which ignores the prior.",
            (heads + a) / (heads + tails + a + b): (
                "That is the posterior's mean, and MAP is its mode."
            ),
        },
        f"likelihood:sequence={'H' * heads}{'T' * tails},a={a},b={b},step=last",
    )


def draw_posterior(rng: Random) -> Problem:
    prior = rng.choice([1, 2, 5, 10, 20])
    sensitivity = rng.choice([70, 80, 90, 95])
    false_rate = rng.choice([2, 5, 10, 20])
    tp, fp = prior * sensitivity, (100 - prior) * false_rate  # Of 10,000 people.
    ill, well = f"{tp / 10_000:.4f}", f"{fp / 10_000:.4f}"
    return make_calculation(
        f"{prior}% of people have a disease. A test is positive for {sensitivity}% of them, and "
        f"for {false_rate}% of the rest. What is the probability that someone who tests positive "
        "has it?",
        tp / (tp + fp),
        [
            f"P(ill and positive) = {prior / 100} × {sensitivity / 100} = {ill}",
            f"P(well and positive) = {(100 - prior) / 100} × {false_rate / 100} = {well}",
            f"P(ill | positive) = {ill} / ({ill} + {well}) = {format_number(tp / (tp + fp))}",
        ],
        {
            sensitivity / 100: "That is P(positive | ill), the other way round.",
            tp / 10_000: "Divide that by the probability of a positive test.",
            sensitivity / (sensitivity + false_rate): "That ignores the prior.",
        },
        f"threshold:tp={tp},fp={fp},fn={100 * prior - tp},tn={100 * (100 - prior) - fp}",
    )


def draw_mean_spread(rng: Random) -> Problem:
    sd, root = rng.randint(4, 30), rng.choice([4, 5, 6, 8, 10])
    return make_calculation(
        f"A population has standard deviation {sd}. What is the standard deviation of the mean of "
        f"{root**2} independent draws?",
        sd / root,
        format_working("sd", "σ / √n", f"{sd} / √{root**2}", value=sd / root),
        {sd / root**2: "Divide by the square root of n.", sd: "That is the spread of one draw."},
    )


def draw_inclusion_probability(rng: Random) -> Problem:
    n = rng.randint(2, 12)
    value = 1 - (1 - 1 / n) ** n
    return make_calculation(
        f"A bootstrap sample is drawn from {n} rows. What is the probability that it holds a "
        "given row at least once?",
        value,
        format_working("P", "1 − (1 − 1/n)ⁿ", f"1 − ({n - 1}/{n})^{n}", value=value),
        {
            1 - value: "That is the probability that the row is left out.",
            1: "Rows are drawn with replacement, so some are missed.",
            1 / n: "That is for one draw, and there are n.",
        },
    )


def draw_t_statistic(rng: Random) -> Problem:
    estimate = rng.choice([-1, 1]) * rng.randint(6, 60) / 10
    error = rng.choice([0.4, 0.5, 0.8, 1.5, 2])
    return make_calculation(
        f"A coefficient is estimated as {estimate}, with standard error {error}. What is its "
        "t-statistic?",
        estimate / error,
        format_working(
            "t", "estimate / standard error", f"{estimate} / {error}", value=estimate / error
        ),
        {error / estimate: "That is upside down.", -estimate / error: "t has the estimate's sign."},
    )


def draw_two_sided_p_value(rng: Random) -> Problem:
    t = rng.randint(11, 26) / 10
    tail = round(math.erfc(t / math.sqrt(2)) / 2, 3)
    return make_calculation(
        f"A coefficient has t = {-t}. If its true value were zero, t would exceed {t} with "
        f"probability {tail}. What is the two-sided p-value?",
        2 * tail,
        [
            "The t distribution is symmetric, so both tails are equal.",
            *format_working("p", f"2 × {tail}", value=2 * tail),
        ],
        {
            tail: "That is one tail, and a two-sided test counts both.",
            1 - 2 * tail: "That is the probability of a less extreme t.",
        },
    )


def draw_p_value_choice(rng: Random) -> Problem:
    percent = rng.randint(1, 4)
    return make_choice(
        f"A coefficient has p = {percent / 100}. What does that mean?",
        f"Were it truly 0, {percent}% of samples would give a t this extreme",
        "A p-value is the probability of a statistic at least this extreme, if the null "
        "hypothesis holds.",
        {
            f"Given this sample, the probability that it is truly 0 is {percent}%": (
                "A p-value assumes the null hypothesis, and is not its probability."
            ),
            f"Given this sample, its effect is large with probability {100 - percent}%": (
                "A tiny effect has a small p-value too, given enough rows."
            ),
            f"Its feature explains {100 - percent}% of the variation in the target": (
                "That would be R²."
            ),
        },
    )


def draw_prior_choice(rng: Random) -> Problem:
    a = rng.randint(3, 9)
    return make_choice(
        f"A coin has a Beta({a}, {a}) prior. As the number of flips grows, what does the MAP "
        "estimate approach?",
        "The share of heads",
        "The prior acts as a fixed number of extra flips, which the real ones outweigh.",
        {
            "One half, the prior's peak": "The prior matters most when flips are few.",
            "The midpoint of the two": "The prior's weight is fixed, and the data's grows.",
        },
    )


CALCULATIONS: GeneratorsByConcept = {
    "maximum-likelihood": draw_maximum_likelihood,
    "log-likelihood": draw_log_likelihood,
    "iid": draw_joint_probability,
    "map-estimation": draw_map_estimate,
    "bayes-theorem": draw_posterior,
    "central-limit-theorem": draw_mean_spread,
    "bootstrap": draw_inclusion_probability,
    "t-statistic": draw_t_statistic,
    "p-value": draw_two_sided_p_value,
}
CHOICES: GeneratorsByConcept = {"map-estimation": draw_prior_choice, "p-value": draw_p_value_choice}
