"""Problems on generalization, validation and regularization."""

import math
from random import Random
from statistics import fmean

from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    draw_whole_mean_sample,
    format_list,
    format_sum,
    format_working,
    make_calculation,
    make_choice,
    make_term_choice,
)


def draw_generalization_gap(rng: Random) -> Problem:
    train, test = rng.randint(90, 99), rng.randint(60, 85)
    expression = f"{(100 - test) / 100} − {(100 - train) / 100}"
    gap = (train - test) / 100
    return make_calculation(
        f"A classifier is right on {train}% of its training rows and {test}% of its test rows. "
        "What is its generalization gap, as a difference of error rates?",
        gap,
        format_working("gap", "test error − training error", expression, value=gap),
        {
            -gap: "Subtract the training error from the test error.",
            1 - test / 100: "That is the test error alone.",
        },
    )


def draw_bias(rng: Random) -> Problem:
    predictions = draw_whole_mean_sample(rng, 4)
    bias = rng.choice([-4, -3, -2, 2, 3])
    truth = sum(predictions) // 4 - bias
    return make_calculation(
        f"Fitted to four training sets, a model predicts {format_list(predictions)} at one point, "
        f"where the true value is {truth}. What is its bias there, with its sign?",
        bias,
        format_working(
            "bias",
            "mean prediction − true value",
            f"({format_sum(predictions)}) / 4 − {truth}",
            value=bias,
        ),
        {
            -bias: "Subtract the true value from the mean prediction.",
            bias**2: "That is the squared bias.",
        },
    )


def draw_variance(rng: Random) -> Problem:
    predictions = draw_whole_mean_sample(rng, 4)
    mean = sum(predictions) // 4
    deviations = [prediction - mean for prediction in predictions]
    variance = fmean(deviation**2 for deviation in deviations)
    return make_calculation(
        f"Fitted to four training sets, a model predicts {format_list(predictions)} at one point. "
        "What is its variance there, as a mean squared deviation?",
        variance,
        [
            f"mean = ({format_sum(predictions)}) / 4 = {mean}",
            *format_working("variance", f"({format_sum(deviations, '{}²')}) / 4", value=variance),
        ],
        {
            math.sqrt(variance): "That is the standard deviation.",
            variance * 4 / 3: "That divides by n − 1, and a mean divides by n.",
        },
    )


def draw_standard_error(rng: Random) -> Problem:
    accuracy, n = rng.choice([0.6, 0.7, 0.8, 0.9]), rng.choice([25, 50, 100, 200, 400])
    variance = accuracy * (1 - accuracy) / n
    return make_calculation(
        f"A model has accuracy {accuracy} on {n} test rows. What is the standard error of that "
        "accuracy?",
        math.sqrt(variance),
        [
            f"a(1 − a) / n = {accuracy} × {1 - accuracy:.1f} / {n} = {variance:g}",
            *format_working("standard error", f"√{variance:g}", value=math.sqrt(variance)),
        ],
        {variance: "That is the variance: take its square root."},
    )


def draw_cross_validation_error(rng: Random) -> Problem:
    errors = [n / 2 for n in rng.sample(range(4, 20), rng.choice([4, 5]))]
    return make_calculation(
        f"Cross-validation gives the fold errors {format_list(errors)}. What is the "
        "cross-validation error?",
        fmean(errors),
        format_working("error", f"({format_sum(errors)}) / {len(errors)}", value=fmean(errors)),
        {
            min(errors): "That is the best fold, but every fold counts.",
            sum(errors): "That is the total: take the mean.",
        },
    )


def _draw_penalty_inputs(rng: Random) -> tuple[list[int], float, int]:
    """Return coefficients, λ and an intercept."""
    return [rng.randint(2, 5), -rng.randint(1, 4)], rng.choice([0.5, 2, 3]), rng.randint(2, 9)


def draw_ridge_cost(rng: Random) -> Problem:
    (weights, strength, b), rss = _draw_penalty_inputs(rng), rng.randint(10, 60)
    cost = float(rss + strength * sum(w**2 for w in weights))
    return make_calculation(
        f"A model has RSS {rss}, coefficients {format_list(weights)} and intercept {b}. With λ = "
        f"{strength}, what is its ridge cost, the RSS plus the penalty?",
        cost,
        format_working(
            "cost",
            "RSS + λ Σ w²",
            f"{rss} + {strength} × ({format_sum(weights, '{}²')})",
            value=cost,
        ),
        {
            cost + strength * b**2: "The intercept is not penalized.",
            rss + strength * sum(map(abs, weights)): (
                "That is the lasso's penalty: ridge squares each coefficient."
            ),
        },
    )


def draw_lasso_penalty(rng: Random) -> Problem:
    weights, strength, b = _draw_penalty_inputs(rng)
    penalty = float(strength * sum(map(abs, weights)))
    return make_calculation(
        f"A model has coefficients {format_list(weights)} and intercept {b}. With λ = {strength}, "
        "what is its lasso penalty?",
        penalty,
        format_working(
            "penalty", "λ Σ |w|", f"{strength} × ({format_sum(map(abs, weights))})", value=penalty
        ),
        {
            strength * sum(weights): "Take absolute values first.",
            penalty + strength * b: "The intercept is not penalized.",
            strength * sum(w**2 for w in weights): "That is ridge's penalty.",
        },
    )


FIT_DEFINITIONS = {
    "It overfits": "Overfitting is a low training error beside a much higher test error.",
    "It underfits": "Underfitting is a high error even on the training rows.",
    "It fits well": "A good fit has both errors low, and close together.",
}


def draw_fit_diagnosis(rng: Random) -> Problem:
    low, high = rng.randint(4, 7), rng.randint(30, 45)
    errors = {
        "It overfits": (1, high - 10),
        "It underfits": (high, high + 1),
        "It fits well": (low, low + 1),
    }
    answer = rng.choice(list(errors))
    return make_term_choice(
        f"The best models of a dataset have a test error near {low}%. Yours has a training error "
        f"of {errors[answer][0]}% and a test error of {errors[answer][1]}%. What is the diagnosis?",
        answer,
        FIT_DEFINITIONS,
    )


def draw_underfitting_remedy(rng: Random) -> Problem:
    error = rng.randint(30, 45)
    return make_choice(
        f"A straight line has a training MSE of {error} and a test MSE of {error + 1} on rows "
        "that follow a clear curve. What will help most?",
        "Use a more flexible model",
        "Both errors are high and alike, so the model has high bias.",
        {
            "Collect many more training rows": (
                "More rows lower variance, and a line still cannot bend."
            ),
            "Use a still simpler model": "That cures overfitting, which would show as a gap.",
            "Keep more rows for testing": "That measures the error better, and does not lower it.",
        },
    )


def draw_selection_choice(rng: Random) -> Problem:
    return make_choice(
        f"You have {rng.randint(5, 20)} candidate models, and must report how well the chosen one "
        "does on new rows. How do you choose it?",
        "By cross-validation on the training rows",
        "The test rows stay unseen until the choice is made, so their score is honest.",
        {
            "By the lowest error on the test rows": (
                "Choosing by the test rows makes their score optimistic."
            ),
            "By the lowest error on the training rows": (
                "That always favours the most flexible model."
            ),
        },
    )


def draw_sparsity_choice(rng: Random) -> Problem:
    return make_choice(
        f"You have {10 * rng.randint(3, 20)} features, and want most coefficients to be exactly "
        "0. Which model does that?",
        "Lasso with a large λ",
        "The L1 penalty pulls as hard on a small coefficient as on a large one, so some reach 0.",
        {
            "Ridge with a large λ": "Ridge shrinks coefficients toward 0, but not to it.",
            "Lasso with λ = 0": "With λ = 0 there is no penalty.",
            "Ridge with λ = 0": "With λ = 0 there is no penalty.",
        },
    )


def draw_strength_choice(rng: Random) -> Problem:
    strengths = [rng.choice([0.1, 0.5, 1]), rng.choice([50, 100, 500])]
    rng.shuffle(strengths)
    effects = ["Bias falls and variance rises", "Bias rises and variance falls"]
    return make_term_choice(
        f"In ridge regression, λ goes from {strengths[0]} to {strengths[1]}. What happens?",
        effects[strengths[1] > strengths[0]],
        {
            effects[0]: "A smaller λ frees the coefficients to follow the training rows.",
            effects[1]: (
                "A larger λ shrinks the coefficients, so they depend less on the training rows."
            ),
            "Bias and variance both fall": "λ trades one for the other.",
        },
    )


CALCULATIONS: GeneratorsByConcept = {
    "generalization": draw_generalization_gap,
    "bias": draw_bias,
    "variance": draw_variance,
    "holdout-validation": draw_standard_error,
    "cross-validation": draw_cross_validation_error,
    "ridge": draw_ridge_cost,
    "lasso": draw_lasso_penalty,
}
CHOICES: GeneratorsByConcept = {
    "overfitting": draw_fit_diagnosis,
    "underfitting": draw_underfitting_remedy,
    "cross-validation": draw_selection_choice,
    "lasso": draw_sparsity_choice,
    "ridge": draw_strength_choice,
}
