"""Problems on robust losses, log loss, splines and the elastic net."""

import math
from random import Random
from statistics import fmean

from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    format_list,
    format_sum,
    format_working,
    make_calculation,
)


def draw_mae(rng: Random) -> Problem:
    residuals = [sign * rng.randint(1, 9) for sign in (1, -1, 1, -1)]
    sizes = [abs(residual) for residual in residuals]
    return make_calculation(
        f"A model's residuals are {format_list(residuals)}. What is its mean absolute error?",
        fmean(sizes),
        format_working("MAE", f"({format_sum(sizes)}) / 4", value=fmean(sizes)),
        {
            fmean(residuals): "Drop each sign first, or the residuals cancel.",
            sum(sizes): "That is the total: take the mean.",
            fmean(size**2 for size in sizes): "That is the MSE.",
        },
    )


def draw_huber_loss(rng: Random) -> Problem:
    delta, residual = rng.randint(2, 4), rng.randint(5, 15)
    loss = delta * (residual - delta / 2)
    expression = f"{delta} × ({residual} − {delta / 2:g})"
    return make_calculation(
        f"With δ = {delta}, what is the Huber loss of a residual of {residual}?",
        loss,
        format_working("loss", "δ·(|r| − ½δ)", expression, value=loss),
        {
            residual**2 / 2: "The residual is beyond δ, so the linear piece applies.",
            delta * residual: "Subtract ½δ from the residual, so that the two pieces meet.",
        },
    )


def draw_log_loss(rng: Random) -> Problem:
    p, q = rng.randint(6, 9) / 10, rng.randint(1, 4) / 10
    loss = -(math.log(p) + math.log(1 - q)) / 2
    return make_calculation(
        f"A model gives a positive row the probability {p} of being positive, and a negative row "
        f"{q}. What is their mean log loss, with natural logarithms?",
        loss,
        format_working("log loss", f"−(ln({p}) + ln({1 - q:.1f})) / 2", value=loss),
        {
            -(math.log(p) + math.log(q)) / 2: (
                "The negative row's true class has probability 1 − p."
            ),
            2 * loss: "That is the total: take the mean.",
            -loss: "Log loss is minus the logarithm, so it is positive.",
        },
    )


def draw_spline_parameter_count(rng: Random) -> Problem:
    knot_count = rng.randint(2, 20)
    expression = f"{knot_count + 1} × 4 − {knot_count} × 3"
    return make_calculation(
        f"How many parameters has a cubic spline with {knot_count} interior knots, counting the "
        "intercept?",
        knot_count + 4,
        format_working("parameters", expression, value=knot_count + 4),
        {
            4 * (knot_count + 1): "The pieces are not free: each knot imposes three conditions.",
            knot_count + 3: "That leaves out the intercept.",
        },
    )


def draw_elastic_net_penalty(rng: Random) -> Problem:
    weights, strength = [rng.randint(2, 5), -rng.randint(1, 4)], rng.choice([2, 3, 4])
    ratio = rng.choice([0.2, 0.8])
    l1, l2 = sum(map(abs, weights)), sum(w**2 for w in weights) / 2
    penalty = strength * (ratio * l1 + (1 - ratio) * l2)
    expression = f"{strength} × ({ratio} × {l1} + {1 - ratio:.1f} × {l2:g})"
    return make_calculation(
        f"A model has coefficients {format_list(weights)}. With λ = {strength} and ρ = {ratio}, "
        "what is the elastic net's penalty, λ·(ρ·Σ|w| + (1 − ρ)·½Σw²)?",
        penalty,
        format_working("penalty", expression, value=penalty),
        {
            strength * (ratio * l2 + (1 - ratio) * l1): "ρ is the share of the absolute values.",
            penalty / strength: "Multiply by λ.",
        },
    )


CALCULATIONS: GeneratorsByConcept = {
    "mean-absolute-error": draw_mae,
    "huber-loss": draw_huber_loss,
    "log-loss": draw_log_loss,
    "splines": draw_spline_parameter_count,
    "elastic-net": draw_elastic_net_penalty,
}
CHOICES: GeneratorsByConcept = {}
