"""Problems on gradient descent."""

from random import Random
from statistics import fmean

from mlscope.labs.core.address import Address
from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    format_list,
    format_operand,
    format_sum,
    format_table,
    format_working,
    make_calculation,
    make_term_choice,
)


def draw_descent_step(rng: Random) -> Problem:
    a, b, rate = rng.randint(2, 4), rng.choice([3, 5, 7]), rng.choice([0.05, 0.1, 0.2])
    start = rng.choice([-3, -2, -1, 1, 2, 3, 4])
    slope = 2 * a * start - b
    values = {"function": f"{a}x^2-{b}x", "start_x": str(start), "rate": str(rate)}
    return make_calculation(
        f"Where does one step of gradient descent on f(x) = {a}x² − {b}x land, from x = {start} "
        f"with a learning rate of {rate}?",
        start - rate * slope,
        [
            f"gradient = {2 * a}x − {b} = {2 * a} × {format_operand(start)} − {b} = {slope}",
            *format_working(
                "new x",
                "x − rate × gradient",
                f"{start} − {rate} × {format_operand(slope)}",
                value=start - rate * slope,
            ),
        ],
        {
            start + rate * slope: "The gradient points uphill, so subtract it.",
            start - slope: "Multiply the gradient by the learning rate.",
        },
        str(Address("descent", values, 1)),
    )


def draw_stable_rate(rng: Random) -> Problem:
    a, b = rng.choice([2, 2.5, 4, 5, 8, 10]), rng.randint(1, 9)
    return make_calculation(
        f"Above what learning rate does gradient descent diverge on f(x) = {a}x² + {b}x?",
        1 / a,
        [
            f"The curvature, or second derivative, is {2 * a:g}.",
            *format_working("rate", "2 / curvature", f"2 / {2 * a:g}", value=1 / a),
        ],
        {
            2 / a: f"The curvature is twice {a}.",
            0.5 / a: "That rate reaches the minimum in one step.",
        },
    )


def draw_stopping_step(rng: Random) -> Problem:
    step = rng.randint(2, 4)
    decreases = [rng.randint(15, 30) * (step - n) for n in range(1, step)] + [8, 3, 1][: 5 - step]
    costs = [rng.randint(20, 60) * 10]
    for decrease in decreases:
        costs.append(costs[-1] - decrease)
    return make_calculation(
        "Training stops after the first step that lowers the cost by less than 0.1. After which "
        "step does it stop?"
        + format_table(
            {"step": range(len(costs)), "cost": [f"{cost / 100:.2f}" for cost in costs]}
        ),
        step,
        [
            f"Step {n} lowers it by {costs[n - 1] / 100} − {costs[n] / 100} = {decrease / 100}"
            for n, decrease in enumerate(decreases[:step], 1)
        ],
        {step - 1: "That step still lowers the cost by more than 0.1."},
    )


def _draw_weight_update(rng: Random, row_count: int, method: str) -> Problem:
    """Ask for one update of w in ŷ = wx, from the mean gradient of `row_count` rows."""
    w, rate = rng.randint(1, 3), rng.choice([0.05, 0.1])
    xs, errors = rng.sample(range(1, 4), row_count), rng.sample([-4, -3, -2, 1], row_count)
    ys = [w * x - error for x, error in zip(xs, errors, strict=True)]
    gradients = [2 * error * x for x, error in zip(xs, errors, strict=True)]
    change = rate * fmean(gradients)
    mean_text = (
        f"({format_sum(gradients)}) / {row_count}" if row_count > 1 else format_sum(gradients)
    )
    return make_calculation(
        f"The model ŷ = wx has w = {w}, and a row's loss is (ŷ − y)². With a learning rate of "
        f"{rate}, what is w after one step of {method}?" + format_table({"x": xs, "y": ys}),
        w - change,
        [
            "A row's gradient is 2(ŷ − y)x:",
            *(
                f"2 × ({w * x} − {y}) × {x} = {gradient}"
                for x, y, gradient in zip(xs, ys, gradients, strict=True)
            ),
            *format_working("new w", f"{w} − {rate} × {mean_text}", value=w - change),
        ],
        {
            w + change: "The gradient points uphill, so subtract it.",
            w - change / 2: "The derivative of a square has a factor of 2.",
            w - change * row_count: "Take the mean of the rows' gradients, and not their sum.",
        },
    )


def draw_batch_update(rng: Random) -> Problem:
    return _draw_weight_update(rng, 2, "batch gradient descent on the mean loss of these rows")


def draw_stochastic_update(rng: Random) -> Problem:
    return _draw_weight_update(rng, 1, "stochastic gradient descent on this row")


def draw_update_count(rng: Random) -> Problem:
    size = rng.choice([16, 20, 32, 50])
    batch_count = rng.randint(5, 20)
    epoch_count = rng.randint(3, 9)
    row_count, update_count = size * batch_count, batch_count * epoch_count
    return make_calculation(
        f"Mini-batch gradient descent has {row_count} rows and a batch size of {size}. How many "
        f"updates does it make in {epoch_count} epochs?",
        update_count,
        format_working("updates", f"{row_count} / {size} × {epoch_count}", value=update_count),
        {
            batch_count: "That is one epoch.",
            row_count * epoch_count: "That is one update a row, as in SGD.",
            epoch_count: "That is one update an epoch, as in batch gradient descent.",
        },
    )


def draw_standard_score(rng: Random) -> Problem:
    mean, sd = rng.randint(30, 70), rng.choice([4, 5, 8, 10])
    x = mean + rng.choice([-1, 1]) * rng.randint(3, 20)
    return make_calculation(
        f"In the training rows, a feature has mean {mean} and variance {sd**2}. What is the "
        f"standardized value of {x}?",
        (x - mean) / sd,
        [
            f"σ = √{sd**2} = {sd}",
            *format_working("z", "(x − μ) / σ", f"({x} − {mean}) / {sd}", value=(x - mean) / sd),
        ],
        {
            (x - mean) / sd**2: "Divide by the standard deviation, and not the variance.",
            (mean - x) / sd: "Subtract the mean from the value.",
        },
    )


def draw_rate_choice(rng: Random) -> Problem:
    start, is_diverging = rng.randint(5, 20), rng.random() < 0.5
    costs = [start * 3**n if is_diverging else start - n / 1000 for n in range(4)]
    return make_term_choice(
        f"Gradient descent on squared error gives the costs {format_list(costs)}, and the minimum "
        "is near 1. What should you do?",
        "Lower the learning rate" if is_diverging else "Raise the learning rate",
        {
            "Lower the learning rate": "A rate that is too high overshoots, and the cost grows.",
            "Raise the learning rate": "A rate that is too low makes the cost fall very slowly.",
            "Stop, since it has converged": "The cost is still far above the minimum.",
        },
    )


CALCULATIONS: GeneratorsByConcept = {
    "gradient-descent": draw_descent_step,
    "learning-rate": draw_stable_rate,
    "convergence": draw_stopping_step,
    "batch-descent": draw_batch_update,
    "stochastic-descent": draw_stochastic_update,
    "mini-batch-descent": draw_update_count,
    "scaling": draw_standard_score,
}
CHOICES: GeneratorsByConcept = {"learning-rate": draw_rate_choice}
