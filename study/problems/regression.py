"""Problems on linear regression and its scores."""

import math
from random import Random
from statistics import fmean

from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    draw_whole_mean_sample,
    format_dot_product,
    format_list,
    format_sum,
    format_table,
    format_working,
    make_calculation,
    make_choice,
)


def draw_prediction(rng: Random) -> Problem:
    b = rng.randint(5, 30)
    weights = rng.sample([-3, -2, 2, 4, 5], 2)
    row = rng.sample(range(2, 9), 2)
    total = weights[0] * row[0] + weights[1] * row[1]
    expression = f"{b} + {format_dot_product(weights, row)}"
    return make_calculation(
        f"A linear regression has intercept {b} and coefficients {format_list(weights)}. "
        f"What does it predict for the row ({format_list(row)})?",
        b + total,
        format_working("ŷ", "b + w₁x₁ + w₂x₂", expression, value=b + total),
        {total: "That leaves out the intercept."},
    )


def _draw_residuals(rng: Random, score_name: str) -> tuple[str, list[int], list[int]]:
    """Return a prompt, the targets and the residuals."""
    targets, residuals = draw_whole_mean_sample(rng, 4), rng.choices([-2, -1, 1, 2, 3], k=4)
    predictions = [y - residual for y, residual in zip(targets, residuals, strict=True)]
    table = format_table({"actual": targets, "predicted": predictions})
    return f"What is the {score_name} of these predictions?{table}", targets, residuals


def draw_rss(rng: Random) -> Problem:
    prompt, _, residuals = _draw_residuals(rng, "RSS")
    rss = sum(residual**2 for residual in residuals)
    return make_calculation(
        prompt,
        rss,
        format_working("RSS", "Σ(y − ŷ)²", format_sum(residuals, "{}²"), value=rss),
        {
            rss / 4: "That is the mean, but RSS is the sum.",
            sum(residuals) ** 2: "Square each residual before adding.",
            sum(map(abs, residuals)): "Square each residual.",
        },
    )


def draw_mse(rng: Random) -> Problem:
    prompt, _, residuals = _draw_residuals(rng, "MSE")
    mse = fmean(residual**2 for residual in residuals)
    return make_calculation(
        prompt,
        mse,
        format_working("MSE", "Σ(y − ŷ)² / n", f"({format_sum(residuals, '{}²')}) / 4", value=mse),
        {
            4 * mse: "That is the RSS: divide it by n.",
            fmean(map(abs, residuals)): "That is the mean absolute error: square each residual.",
        },
    )


def draw_rmse(rng: Random) -> Problem:
    prompt, _, residuals = _draw_residuals(rng, "RMSE")
    mse = fmean(residual**2 for residual in residuals)
    return make_calculation(
        prompt,
        math.sqrt(mse),
        [
            f"MSE = ({format_sum(residuals, '{}²')}) / 4 = {mse:g}",
            *format_working("RMSE", f"√{mse:g}", value=math.sqrt(mse)),
        ],
        {
            mse: "That is the MSE: take its square root.",
            math.sqrt(4 * mse) / 4: "Divide by n before taking the root.",
        },
    )


def draw_r_squared(rng: Random) -> Problem:
    prompt, targets, residuals = _draw_residuals(rng, "R²")
    mean = sum(targets) // 4
    deviations = [y - mean for y in targets]
    rss, tss = (sum(value**2 for value in values) for values in (residuals, deviations))
    return make_calculation(
        prompt,
        1 - rss / tss,
        [
            f"RSS = Σ(y − ŷ)² = {format_sum(residuals, '{}²')} = {rss}",
            f"TSS = Σ(y − {mean})² = {format_sum(deviations, '{}²')} = {tss}",
            *format_working("R²", "1 − RSS / TSS", f"1 − {rss} / {tss}", value=1 - rss / tss),
        ],
        {rss / tss: "That is the share left unexplained: subtract it from 1."},
    )


def draw_adjusted_r_squared(rng: Random) -> Problem:
    r2, n, p = rng.choice([0.4, 0.5, 0.6, 0.7]), rng.choice([11, 16, 21]), rng.randint(3, 6)
    value = 1 - (1 - r2) * (n - 1) / (n - p - 1)
    return make_calculation(
        f"A regression has R² = {r2} on {n} rows, with {p} features. What is its adjusted R²?",
        value,
        format_working(
            "adjusted R²",
            "1 − (1 − R²)(n − 1) / (n − p − 1)",
            f"1 − {1 - r2:.1f} × {n - 1} / {n - p - 1}",
            value=value,
        ),
        {
            1 - (1 - r2) * (n - 1) / (n - p): "The intercept counts too: divide by n − p − 1.",
            1 - value: "Subtract that from 1.",
        },
    )


def draw_correlation(rng: Random) -> Problem:
    x_root, y_root = rng.randint(3, 9), rng.randint(3, 9)
    product = rng.choice([-1, 1]) * rng.randint(3, x_root * y_root - 1)
    value = product / (x_root * y_root)
    return make_calculation(
        f"For two columns, Σ(x − x̄)(y − ȳ) = {product}, Σ(x − x̄)² = {x_root**2} and Σ(y − ȳ)² = "
        f"{y_root**2}. What is their correlation?",
        value,
        [
            f"√({x_root**2} × {y_root**2}) is {x_root * y_root}",
            *format_working("r", f"{product} / {x_root * y_root}", value=value),
        ],
        {
            product / x_root**2: "That is the slope of y on x.",
            value / (x_root * y_root): "Take the square root of the denominator.",
        },
    )


def draw_polynomial_prediction(rng: Random) -> Problem:
    b, (w1, w2), x = rng.randint(1, 9), rng.sample([-3, -2, 2, 3, 4], 2), rng.choice([-3, -2, 3, 4])
    value = b + w1 * x + w2 * x**2
    return make_calculation(
        f"A polynomial regression has intercept {b}, coefficient {w1} for x and coefficient {w2} "
        f"for x². What does it predict at x = {x}?",
        value,
        format_working("ŷ", f"{b} + {format_dot_product([w1, w2], [x, x])}²", value=value),
        {b + w1 * x + (w2 * x) ** 2: "Square x alone, and not its coefficient."},
    )


def draw_r_squared_choice(rng: Random) -> Problem:
    percent = rng.choice([30, 40, 60, 70, 80])
    return make_choice(
        f"A regression has R² = {percent / 100} on its training rows. What does that say?",
        f"Its squared error is {100 - percent}% of that of always predicting the mean",
        "R² = 1 − RSS / TSS, and TSS is the squared error of the mean.",
        {
            f"It predicts the target correctly for {percent}% of the training rows": (
                "R² counts no correct predictions."
            ),
            f"Its squared error is {percent}% of that of always predicting the mean": (
                "That is RSS / TSS, which is 1 − R²."
            ),
            f"Its predictions are off by {100 - percent}% of the target, on average": (
                "R² compares squared errors, and not sizes."
            ),
        },
    )


def draw_coefficient_choice(rng: Random) -> Problem:
    w = rng.randint(12, 60)
    return make_choice(
        "A linear regression predicts rent from rooms and area, and the coefficient of rooms is "
        f"{w}. What does that say?",
        f"At the same area, one more room adds {w} to the prediction",
        "A coefficient is the change in the prediction for one unit of its feature, with the "
        "others fixed.",
        {
            f"Building one more room would cause the rent to rise by {w}": (
                "A coefficient describes the data, and proves no cause."
            ),
            f"A flat with no rooms and no area is predicted to cost {w}": (
                "That would be the intercept."
            ),
            f"The number of rooms explains {w}% of the variation in rent": (
                "A coefficient is in the target's units, and is no share."
            ),
        },
    )


CALCULATIONS: GeneratorsByConcept = {
    "linear-regression": draw_prediction,
    "rss": draw_rss,
    "mse": draw_mse,
    "rmse": draw_rmse,
    "r-squared": draw_r_squared,
    "adjusted-r-squared": draw_adjusted_r_squared,
    "correlation-matrix": draw_correlation,
    "polynomial-features": draw_polynomial_prediction,
}
CHOICES: GeneratorsByConcept = {
    "linear-regression": draw_coefficient_choice,
    "r-squared": draw_r_squared_choice,
}
