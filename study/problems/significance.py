"""Problems on hypothesis tests."""

import math
from random import Random

from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    format_list,
    format_working,
    make_calculation,
    make_term_choice,
)


def draw_coin_p_value(rng: Random) -> Problem:
    count, side = rng.randint(3, 7), rng.choice(["heads", "tails"])
    return make_calculation(
        f"A coin lands {side} in all of {count} tosses. What is the two-sided p-value for the null "
        "hypothesis that it is fair?",
        2 / 2**count,
        [
            "All heads and all tails are equally extreme.",
            *format_working("p", f"2 / 2^{count}", value=2 / 2**count),
        ],
        {1 / 2**count: "That is one-sided. The other side is just as extreme."},
    )


def draw_permutation_p_value(rng: Random) -> Problem:
    total, above, below = rng.choice([49, 99, 199]), rng.randint(2, 6), rng.randint(2, 6)
    p_value = (above + below + 1) / (total + 1)
    return make_calculation(
        f"Of {total} shuffles, {above} give a difference at least as large as the observed one, "
        f"and {below} are at least as far from zero on the other side. What is the two-sided "
        "p-value, counting the real labels too?",
        p_value,
        format_working("p", f"({above} + {below} + 1) / ({total} + 1)", value=p_value),
        {
            (above + 1) / (total + 1): "That counts one side only.",
            (above + below) / total: "That leaves out the real labels.",
        },
        tolerance=0.001,
    )


def draw_proportion_z(rng: Random) -> Problem:
    size, center, gap = rng.choice([100, 200]), rng.choice([20, 40, 50]), rng.randint(2, 9)
    pooled, difference = center / size, 2 * gap / size
    z = difference / math.sqrt(pooled * (1 - pooled) * 2 / size)
    error = f"({pooled:g} × {1 - pooled:g} × 2/{size})^0.5"
    return make_calculation(
        f"Each group of an A/B test has {size} users. {center - gap} convert in A, and "
        f"{center + gap} in B. What is z for B − A, with the pooled standard error?",
        z,
        [
            f"The pooled rate is {pooled:g}.",
            *format_working("z", f"{difference:g} / {error}", value=z),
        ],
        {z * math.sqrt(2): "Both groups add variance: use 1/n + 1/n.", -z: "That is A − B."},
    )


def draw_power(rng: Random) -> Problem:
    total, alpha = rng.choice([200, 400, 500]), rng.choice([0.01, 0.05])
    miss_count = 10 * rng.randint(3, 9)
    power = 1 - miss_count / total
    return make_calculation(
        f"A test with α = {alpha} is run {total} times on a real effect, and makes {miss_count} "
        "type II errors. What power does that show?",
        power,
        format_working("power", f"1 − {miss_count}/{total}", value=power),
        {1 - power: "That is β. Power is 1 − β.", 1 - alpha: "α concerns tests with no effect."},
    )


def draw_look_threshold(rng: Random) -> Problem:
    looks, alpha = rng.choice([2, 4, 5, 8, 10]), rng.choice([0.05, 0.1])
    return make_calculation(
        f"A running test will be checked {looks} times, and its overall false positive rate must "
        f"stay within {alpha}. What threshold does the Bonferroni correction give each look?",
        alpha / looks,
        format_working("threshold", f"{alpha} / {looks}", value=alpha / looks),
        {alpha: "That is the threshold for a single look."},
    )


def draw_discovery_count(rng: Random) -> Problem:
    p_values = sorted(n / 1000 for n in rng.sample(range(1, 70, 2), 5))
    count = max((rank for rank, p in enumerate(p_values, 1) if p <= rank / 100), default=0)
    return make_calculation(
        f"Five tests give the p-values {format_list(p_values)}. How many does the "
        "Benjamini–Hochberg procedure reject, with α = 0.05?",
        count,
        [
            "Each threshold is rank × 0.01, since 0.05/5 = 0.01",
            f"The last p-value within its threshold has rank {count}."
            if count
            else "No p-value is within its threshold.",
        ],
        {
            sum(p <= 0.01 for p in p_values): "That is the Bonferroni correction's count.",
            sum(p <= 0.05 for p in p_values): "That is the count with no correction.",
        },
    )


def draw_error_choice(rng: Random) -> Problem:
    has_effect, is_rejected = rng.choice([(False, True), (True, False), (True, True)])
    definitions = {
        "A type I error": "A type I error rejects a true null hypothesis.",
        "A type II error": "A type II error fails to reject a false null hypothesis.",
        "A correct decision": "It is correct to reject a false null hypothesis.",
    }
    return make_term_choice(
        f"A new design in truth {'raises' if has_effect else 'does not change'} sales. A test at "
        f"α = 0.05 gives p = {rng.randint(1, 4) / (100 if is_rejected else 10)}. "
        "What is the result?",
        list(definitions)[2 if has_effect == is_rejected else has_effect],
        definitions,
    )


CALCULATIONS: GeneratorsByConcept = {
    "hypothesis-test": draw_coin_p_value,
    "permutation-test": draw_permutation_p_value,
    "ab-test": draw_proportion_z,
    "statistical-power": draw_power,
    "peeking": draw_look_threshold,
    "multiple-testing": draw_discovery_count,
}
CHOICES: GeneratorsByConcept = {"statistical-power": draw_error_choice}
