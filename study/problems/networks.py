"""Problems on neural networks."""

import math
from random import Random

from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    draw_tenths,
    format_dot_product,
    format_list,
    format_operand,
    format_working,
    make_calculation,
    make_choice,
)


def draw_unit_output(rng: Random) -> Problem:
    weights = [rng.randint(2, 5), -rng.randint(1, 3)]
    b = rng.choice([-3, -2, 1, 2])
    inputs = rng.sample(range(1, 6), 2)
    total = weights[0] * inputs[0] + weights[1] * inputs[1]
    return make_calculation(
        f"A ReLU unit has weights {format_list(weights)} and bias {b}. What is its output for the "
        f"inputs {format_list(inputs)}?",
        max(0, total + b),
        [
            f"z = {format_dot_product(weights, inputs)} + {format_operand(b)} = {total + b}",
            f"ReLU(z) = max(0, {total + b}), which is {max(0, total + b)}",
        ],
        {
            total + b: "ReLU turns a negative sum into 0.",
            max(0, total): "That leaves out the bias.",
        },
    )


def draw_trainable_count(rng: Random) -> Problem:
    input_count = rng.randint(4, 20)
    hidden_count = rng.choice([8, 16, 32])
    output_count = rng.randint(3, 6)
    count = (hidden_count + 1) * output_count
    return make_calculation(
        f"A network has {input_count} inputs and one frozen hidden layer of {hidden_count} units. "
        f"It gets a new output layer of {output_count} units. How many weights and biases are "
        "trained?",
        count,
        format_working(
            "parameters", f"{hidden_count} × {output_count} + {output_count}", value=count
        ),
        {
            count - output_count: "Each output unit has a bias too.",
            count + (input_count + 1) * hidden_count: "A frozen layer is not trained.",
        },
    )


def draw_hidden_delta(rng: Random) -> Problem:
    (output,), weight, delta = draw_tenths(rng, 1), rng.randint(2, 5), rng.choice([-2, -1, 2, 3])
    answer = weight * delta * output * (1 - output)
    product = f"{format_dot_product([weight], [delta])} × {output} × (1 − {output})"
    return make_calculation(
        f"A sigmoid unit has output {output}. It feeds one unit, through the weight {weight}, and "
        f"that unit's δ is {delta}. What is its own δ?",
        answer,
        format_working("δ", product, value=answer),
        {
            weight * delta: "That leaves out the sigmoid's slope.",
            weight * delta * output: "The sigmoid's slope is a(1 − a), not a.",
        },
    )


def draw_numerical_gradient(rng: Random) -> Problem:
    epsilon, (above, below) = rng.choice([0.01, 0.05]), rng.sample(range(40, 60), 2)
    gradient = (above - below) / 100 / (2 * epsilon)
    return make_calculation(
        f"With ε = {epsilon}, the loss is {above / 100} at w + ε and {below / 100} at w − ε. "
        "What is the numerical gradient?",
        gradient,
        format_working(
            "gradient", f"({above / 100} − {below / 100}) / (2 × {epsilon})", value=gradient
        ),
        {2 * gradient: "The two points are 2ε apart.", -gradient: "The sign is reversed."},
    )


def draw_gradient_factor(rng: Random) -> Problem:
    count, weight, slope = rng.randint(3, 5), rng.choice([2, 3]), rng.choice([0.2, 0.25])
    factor = (weight * slope) ** count
    return make_calculation(
        f"A gradient goes back through a chain of {count} units, each with weight {weight} and "
        f"slope {slope}. By what factor is it multiplied?",
        factor,
        format_working("factor", f"({weight} × {slope})^{count}", value=factor),
        {
            slope**count: "That leaves out the weights.",
            count * weight * slope: "The layers' factors multiply; they do not add.",
        },
    )


def draw_he_std(rng: Random) -> Problem:
    input_count, unit_count = rng.choice([8, 32, 50, 128, 200]), rng.choice([10, 20, 64])
    std = math.sqrt(2 / input_count)
    return make_calculation(
        f"A ReLU layer has {input_count} inputs and {unit_count} units. What standard deviation "
        "does He initialization give its weights?",
        std,
        format_working("standard deviation", f"(2/{input_count})^0.5", value=std),
        {
            std**2: "That is the variance.",
            math.sqrt(2 / (input_count + unit_count)): "That is Xavier initialization.",
        },
    )


def draw_activation_choice(rng: Random) -> Problem:
    return make_choice(
        f"A classifier has {rng.randint(3, 9)} hidden layers, with no activation function between "
        "them. What decision boundary can it learn?",
        "Only a straight one",
        "A chain of linear layers is itself one linear layer.",
        {
            "One bend for each layer": "Only a non-linear activation can bend it.",
            "Any, given enough units": "That needs a non-linear activation.",
            "Only steps along the axes": "That is a decision tree's boundary.",
        },
    )


def draw_boundary_choice(rng: Random) -> Problem:
    return make_choice(
        f"A model is trained on x from 0 to {rng.randint(5, 20)}, where y keeps rising with x. "
        "Which model predicts the same y for every x beyond that range?",
        "A random forest",
        "Every such x falls in each tree's last leaf, and a leaf predicts a constant.",
        {
            "A linear regression": "A line keeps its slope beyond the data.",
            "A network of ReLU units": "A ReLU unit that is active keeps its slope.",
        },
    )


def draw_dropout_output(rng: Random) -> Problem:
    activation, p = rng.randint(6, 30) / 10, rng.choice([0.2, 0.25, 0.4])
    return make_calculation(
        f"In training, a unit with activation {activation} is kept by dropout with a drop "
        f"probability of {p}. What does it pass on, scaled so that its mean is unchanged?",
        activation / (1 - p),
        format_working(
            "output", "a / (1 − p)", f"{activation} / (1 − {p})", value=activation / (1 - p)
        ),
        {
            activation * (1 - p): "Divide by 1 − p, to make up for the times that it is dropped.",
            activation / p: "Divide by the probability that it is kept.",
        },
    )


def draw_stopping_choice(rng: Random) -> Problem:
    best = rng.randint(10, 60)
    last = best + rng.choice([5, 10, 20])
    return make_choice(
        f"A network's validation score peaks at epoch {best}. Its training score is still rising "
        f"when training stops, at epoch {last}. Which weights does early stopping keep?",
        f"Those of epoch {best}",
        "It keeps the epoch with the best validation score.",
        {
            f"Those of epoch {last}": (
                "After the peak, the network only fits the training rows better."
            ),
            f"The mean of epochs {best} to {last}": "It averages no weights.",
        },
    )


CALCULATIONS: GeneratorsByConcept = {
    "neural-network": draw_unit_output,
    "backpropagation": draw_hidden_delta,
    "gradient-checking": draw_numerical_gradient,
    "vanishing-gradients": draw_gradient_factor,
    "weight-initialization": draw_he_std,
    "transfer-learning": draw_trainable_count,
    "dropout": draw_dropout_output,
}
CHOICES: GeneratorsByConcept = {
    "neural-network": draw_activation_choice,
    "trees-or-networks": draw_boundary_choice,
    "early-stopping": draw_stopping_choice,
}
