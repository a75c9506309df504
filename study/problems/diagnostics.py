"""Problems on evaluating and inspecting a fitted model."""

from random import Random
from statistics import fmean

from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    format_list,
    format_sum,
    format_table,
    format_working,
    make_calculation,
    make_term_choice,
)


def draw_macro_recall(rng: Random) -> Problem:
    sizes = [rng.choice([50, 80]), 20, 10]
    correct_counts = [sizes[0] - rng.randint(2, 8), rng.randint(10, 16), rng.randint(1, 5)]
    value = fmean(
        correct_count / size for correct_count, size in zip(correct_counts, sizes, strict=True)
    )
    terms = " + ".join(
        f"{correct_count}/{size}" for correct_count, size in zip(correct_counts, sizes, strict=True)
    )
    return make_calculation(
        "What is the macro average of recall over these three classes?"
        + format_table({"class": "ABC", "rows": sizes, "correct": correct_counts}),
        value,
        format_working("macro recall", f"({terms}) / 3", value=value),
        {
            sum(correct_counts) / sum(sizes): (
                "That weights each class by its rows, and macro counts them equally."
            )
        },
    )


def draw_calibration_gap(rng: Random) -> Problem:
    count, probability = rng.choice([20, 40, 50]), rng.choice([0.7, 0.8, 0.9])
    positive_count = round(count * (probability - rng.choice([0.15, 0.2, 0.3])))
    gap = probability - positive_count / count
    return make_calculation(
        f"A classifier gives {count} rows a probability of {probability}, and {positive_count} of "
        "them are positive. By how much is that probability too high?",
        gap,
        format_working(
            "gap", "predicted − observed", f"{probability} − {positive_count} / {count}", value=gap
        ),
        {positive_count / count: "That is the observed share: subtract it from the probability."},
    )


def draw_residual(rng: Random) -> Problem:
    actual, predicted = rng.sample(range(20, 90), 2)
    return make_calculation(
        f"A row's target is {actual}, and the model predicts {predicted}. At what height is it on "
        "a residual plot?",
        actual - predicted,
        format_working(
            "residual", "actual − predicted", f"{actual} − {predicted}", value=actual - predicted
        ),
        {predicted - actual: "Subtract the prediction from the actual value."},
    )


def draw_permutation_importance(rng: Random) -> Problem:
    score, shuffled = rng.randint(85, 97) / 100, [n / 100 for n in rng.sample(range(55, 74), 3)]
    value = score - fmean(shuffled)
    return make_calculation(
        f"A model scores {score}. With one feature shuffled, three repeats score "
        f"{format_list(shuffled)}. What is that feature's permutation importance?",
        value,
        format_working("importance", f"{score} − ({format_sum(shuffled)}) / 3", value=value),
        {
            -value: "Subtract the shuffled score from the original.",
            fmean(shuffled): "That is the score with the feature shuffled.",
        },
    )


def draw_partial_dependence(rng: Random) -> Problem:
    w = rng.randint(2, 5)
    xs = rng.sample(range(1, 6), 3)
    zs = rng.sample(range(1, 9), 3)
    x = rng.randint(6, 9)
    value = w * x * fmean(zs)
    return make_calculation(
        f"A model predicts {w} × x × z. Over these rows, what is its partial dependence on x at x "
        f"= {x}?" + format_table({"x": xs, "z": zs}),
        value,
        [
            f"Set x to {x} in every row, and keep each row's z.",
            *format_working("PD", f"{w} × {x} × ({format_sum(zs)}) / 3", value=value),
        ],
        {
            3 * value: "Take the mean of the rows' predictions.",
            fmean(w * a * z for a, z in zip(xs, zs, strict=True)): "That keeps each row's own x.",
        },
    )


def draw_residual_pattern(rng: Random) -> Problem:
    cases = {
        "form a U": "The model misses a curve",
        "fan out to the right": "The noise grows with the prediction",
        "form an even band around 0": "No pattern is left to model",
    }
    case = rng.choice(list(cases))
    return make_term_choice(
        f"Plotted against the predictions, {10 * rng.randint(8, 40)} residuals {case}. What does "
        "that show?",
        cases[case],
        {finding: f"{finding} when the residuals {shape}." for shape, finding in cases.items()},
    )


CALCULATIONS: GeneratorsByConcept = {
    "multiclass-metrics": draw_macro_recall,
    "calibration": draw_calibration_gap,
    "residual-plots": draw_residual,
    "permutation-importance": draw_permutation_importance,
    "partial-dependence": draw_partial_dependence,
}
CHOICES: GeneratorsByConcept = {
    "residual-plots": draw_residual_pattern,
}
