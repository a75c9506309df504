"""The worked examples of the descent lab's pages, recomputed."""

import numpy as np
from sklearn.preprocessing import StandardScaler
from support.lab_helpers import assert_page_contains


def run_descent(gradient, start, rate, step_count):
    points = [start]
    for _ in range(step_count):
        points.append(points[-1] - rate * gradient(points[-1]))
    return points[1:]


def format_numbers(numbers, format_spec="g"):
    return ", ".join(f"{number:{format_spec}}" for number in numbers).replace("-", "−")


def test_scaling():
    scaler = StandardScaler().fit([[50], [100], [150]])
    assert_page_contains(
        "scaling", f"(150 − 100) / {scaler.scale_[0]:.3f} = {scaler.transform([[150]])[0, 0]:.3f}"
    )


def test_gradient_descent():
    ((x, y),) = run_descent(lambda point: point * [2, 6], np.array([2, 1]), 0.1, 1)
    assert_page_contains(
        "gradient-descent", f"4 = {x:g}", f"6 = {y:g}", f"falls to {x**2 + 3 * y**2:g}."
    )


def test_learning_rate():
    for rate in (0.1, 0.9, 1.1):
        assert_page_contains(
            "learning-rate",
            f"rate {rate}: {format_numbers(run_descent(lambda x: 2 * x, 2, rate, 3))}",
        )


def test_convergence():
    costs = np.array([2, *run_descent(lambda x: 2 * x, 2, 0.25, 4)]) ** 2
    gains = -np.diff(costs)
    stop = np.argmax(gains < 0.1)
    assert_page_contains(
        "convergence",
        format_numbers(costs, ".3g"),
        f"after step {stop + 1}",
        f"that: {gains[stop]:.3f}",
    )


def test_batch_descent():
    x = np.array([1, 2, 3])
    whole = run_descent(lambda w: np.mean(2 * (w * x - 2 * x) * x), 0, 0.1, 3)
    half = run_descent(lambda w: np.mean((w * x - 2 * x) * x), 0, 0.1, 3)
    assert_page_contains(
        "batch-descent", f"{10 * whole[0]:.3f} = {whole[0]:.3f}", format_numbers(half, ".3f")
    )
    assert_page_contains("batch-descent", f"{whole[1]:.3f} and {whole[2]:.3f}")


def test_stochastic_descent():
    w = 0
    for x, y in [(2, 4), (1, 2)]:
        w -= 0.1 * 2 * (w * x - y) * x
        assert_page_contains("stochastic-descent", f"× {x} = {w:g} ")


def test_mini_batch_descent():
    slopes = [2 * (0 - y) * x for x, y in [(1, 2), (3, 6)]]
    mean = np.mean(slopes)
    assert_page_contains(
        "mini-batch-descent", f"are −{-slopes[0]} and −{-slopes[1]}", f"{-mean:g} = {-0.1 * mean:g}"
    )
