"""Problems on preparing data, tuning a model and running a project."""

import math
from random import Random
from statistics import fmean, median

from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    draw_case_choice,
    format_list,
    format_sum,
    format_table,
    format_working,
    make_calculation,
    make_choice,
)


def draw_process_choice(rng: Random) -> Problem:
    cases = {
        "includes agreeing with the client what would count as success": "Business understanding",
        "includes plotting each column, and counting its missing values": "Data understanding",
        "includes imputing missing values, and turning categories into numbers": "Data preparation",
        "includes judging whether the finished model meets the client's goal": "Evaluation",
    }
    return draw_case_choice(rng, "In CRISP-DM, which phase {}?", cases)


def draw_finding_choice(rng: Random) -> Problem:
    return make_choice(
        f"In last year's records, customers with the app spent {rng.randint(11, 89)}% more than "
        "the rest. What can an analyst report?",
        "That the app and higher spending go together",
        "Records show an association. To show a cause takes an experiment.",
        {
            "That the app makes its users spend more": "Keen customers may be the ones who get it.",
            "That higher spending makes people get the app": "The records cannot show that either.",
        },
    )


def draw_imputed_value(rng: Random) -> Problem:
    train, test = [*rng.sample(range(10, 40), 3), rng.randint(70, 99)], rng.sample(range(45, 65), 2)
    low, high = sorted(train)[1:3]
    rng.shuffle(train)
    return make_calculation(
        f"A feature's known values are {format_list(train)} in the training rows, and "
        f"{format_list(test)} in the test rows. What does median imputation give a test row "
        "whose value is missing?",
        (low + high) / 2,
        [
            "Only the training rows count.",
            *format_working("median", f"({low} + {high}) / 2", value=(low + high) / 2),
        ],
        {
            median(train + test): "That uses the test rows too, which is a leak.",
            fmean(train): "That is the mean.",
            fmean(test): "That uses the test rows.",
        },
    )


def draw_encoded_width(rng: Random) -> Problem:
    numeric_count, level_counts = rng.randint(2, 9), rng.sample(range(3, 12), 2)
    width = numeric_count + sum(level_counts)
    return make_calculation(
        f"A table has {numeric_count} numeric features, and two categorical ones with "
        f"{level_counts[0]} and {level_counts[1]} categories. How many features has it after "
        "one-hot encoding, with none dropped?",
        width,
        format_working("features", format_sum([numeric_count, *level_counts]), value=width),
        {
            width + 2: "The new features replace the categorical ones.",
            width - 2: "That drops one category of each.",
            sum(level_counts): "The numeric features stay.",
        },
    )


def draw_target_code(rng: Random) -> Problem:
    count = rng.randint(2, 6)
    mean = rng.randint(40, 60)
    overall_mean = rng.randint(10, 30)
    smoothing = rng.choice([8, 10, 20])
    code = (count * mean + smoothing * overall_mean) / (count + smoothing)
    return make_calculation(
        f"A category has {count} training rows, with a mean target of {mean}. The overall mean is "
        f"{overall_mean}. With smoothing m = {smoothing}, what is its target encoding?",
        code,
        format_working(
            "code",
            f"({count} × {mean} + {smoothing} × {overall_mean}) / ({count} + {smoothing})",
            value=code,
        ),
        {
            mean: "That has no smoothing.",
            (mean + overall_mean) / 2: "Weight the two means by n and m.",
        },
    )


def draw_log_value(rng: Random) -> Problem:
    x = rng.randint(2, 20)
    return make_calculation(
        f"A skewed feature is transformed by log1p. What does the value {x} become?",
        math.log1p(x),
        format_working("ln(1 + x)", f"ln(1 + {x})", value=math.log1p(x)),
        {math.log(x): "Add 1 first, so that 0 stays 0.", math.log10(1 + x): "That uses base 10."},
    )


def draw_class_weight(rng: Random) -> Problem:
    total, rare_count = rng.choice([200, 400, 500, 1000]), rng.choice([10, 20, 25, 40, 50])
    weight = total / (2 * rare_count)
    return make_calculation(
        f"Of {total} training rows in two classes, {rare_count} are positive. What weight does "
        "class_weight = balanced give a positive row?",
        weight,
        format_working(
            "weight",
            "rows / (classes × rows of the class)",
            f"{total} / (2 × {rare_count})",
            value=weight,
        ),
        {
            2 * weight: "Divide by the number of classes too.",
            total / (2 * (total - rare_count)): "That is a negative row's weight.",
        },
    )


def draw_fit_count(rng: Random) -> Problem:
    (first, second), fold_count = rng.sample(range(3, 8), 2), rng.choice([3, 5, 10])
    count = first * second * fold_count
    return make_calculation(
        f"A grid search tries {first} values of one hyperparameter and {second} of another, with "
        f"{fold_count} folds. How many models does it fit before the final refit?",
        count,
        format_working(
            "fits", "candidates × folds", f"{first} × {second} × {fold_count}", value=count
        ),
        {
            (first + second) * fold_count: "A grid tries every combination, so multiply.",
            first * second: "Each candidate is fitted once for each fold.",
        },
    )


def draw_gap_change(rng: Random) -> Problem:
    train = [rng.randint(96, 99), rng.randint(88, 93)]
    validation = [rng.randint(60, 72), rng.randint(80, 86)]
    gaps = [(a - b) / 100 for a, b in zip(train, validation, strict=True)]
    return make_calculation(
        "From this learning curve, by how much does the gap between the two scores narrow?"
        + format_table(
            {
                "": ["few", "many"],
                "training": [n / 100 for n in train],
                "validation": [n / 100 for n in validation],
            }
        ),
        gaps[0] - gaps[1],
        [
            *(
                f"gap = {a / 100} − {b / 100} = {gap}"
                for a, b, gap in zip(train, validation, gaps, strict=True)
            ),
            *format_working("change", f"{gaps[0]} − {gaps[1]}", value=gaps[0] - gaps[1]),
        ],
        {
            gaps[1]: "That is the gap that remains.",
            (validation[1] - validation[0]) / 100: "The training score falls too.",
        },
    )


def draw_optimism(rng: Random) -> Problem:
    best, scores = rng.randint(86, 95) / 100, [n / 100 for n in rng.sample(range(72, 84), 4)]
    return make_calculation(
        f"A search's best validation score is {best}. In nested cross-validation, the outer folds "
        f"score {format_list(scores)}. How optimistic is the best score?",
        best - fmean(scores),
        format_working(
            "optimism", f"{best} − ({format_sum(scores)}) / 4", value=best - fmean(scores)
        ),
        {
            best - max(scores): "The nested score is the mean of the outer folds.",
            fmean(scores): "That is the nested score: subtract it from the best.",
        },
    )


def draw_leak_choice(rng: Random) -> Problem:
    count = rng.choice([10, 20, 30, 50])
    return make_choice(
        f"You keep the {count} features that correlate most with the target, and then "
        "cross-validate a model on them. Which rows should choose the features?",
        "Each fold's own training rows",
        "Choosing features is part of training, so it must not see the rows that score it.",
        {
            "All the rows, once, beforehand": (
                "The validation rows' targets then leak into the choice."
            ),
            "Each fold's own validation rows": (
                "Those rows must stay unseen until they score the model."
            ),
        },
    )


def draw_time_split_choice(rng: Random) -> Problem:
    count = rng.randint(20, 60)
    return make_choice(
        f"You have {count} months of sales, and will forecast the next. How do you validate the "
        "model?",
        "Train on earlier months, and validate on later ones",
        "Validation should imitate use, in which only the past is known.",
        {
            "Shuffle the months, and split them into equal folds": (
                "The model would train on the future of its validation rows."
            ),
            "Train on later months, and validate on earlier ones": (
                "That predicts the past from the future."
            ),
        },
    )


CALCULATIONS: GeneratorsByConcept = {
    "imputation": draw_imputed_value,
    "one-hot-encoding": draw_encoded_width,
    "target-encoding": draw_target_code,
    "log-transform": draw_log_value,
    "resampling": draw_class_weight,
    "grid-search": draw_fit_count,
    "learning-curve": draw_gap_change,
    "nested-cross-validation": draw_optimism,
}
CHOICES: GeneratorsByConcept = {
    "crisp-dm": draw_process_choice,
    "data-analyst": draw_finding_choice,
    "data-leakage": draw_leak_choice,
    "time-series-split": draw_time_split_choice,
}
