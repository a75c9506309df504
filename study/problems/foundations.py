"""The first problems, which assume only school algebra."""

from random import Random

from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    draw_whole_mean_sample,
    format_list,
    format_sum,
    format_table,
    format_working,
    make_calculation,
    make_choice,
    make_term_choice,
)

TASKS = {
    "the price of a house": "Regression",
    "tomorrow's temperature": "Regression",
    "how many minutes a delivery will take": "Regression",
    "whether an email is spam": "Classification",
    "the species of a flower": "Classification",
    "which of three bus routes, numbered 1, 2 and 3, a rider will take": "Classification",
}


def draw_model_prediction(rng: Random) -> Problem:
    w, b, x = rng.randint(2, 9), rng.randint(10, 40), rng.randint(3, 12)
    return make_calculation(
        f"A model predicts a mark as {w} × hours + {b}. What does it predict for {x} hours?",
        w * x + b,
        format_working("mark", f"{w} × {x} + {b}", value=w * x + b),
        {w * x: f"That leaves out the {b}.", w * (x + b): "Multiply first, and then add."},
    )


def draw_absolute_loss(rng: Random) -> Problem:
    targets = rng.sample(range(5, 20), 3)
    errors = rng.sample([-rng.randint(1, 4), *rng.sample(range(1, 5), 2)], 3)
    predictions = [target - error for target, error in zip(targets, errors, strict=True)]
    total = sum(map(abs, errors))
    return make_calculation(
        "What is the mean absolute error, MAE, of these predictions?"
        + format_table({"target": targets, "prediction": predictions}),
        total / 3,
        format_working("MAE", f"({format_sum(map(abs, errors))}) / 3", value=total / 3),
        {
            total: "That is the total: divide it by 3.",
            sum(errors) / 3: "Drop each error's minus sign first, or the errors cancel.",
        },
    )


def draw_baseline_prediction(rng: Random) -> Problem:
    targets = draw_whole_mean_sample(rng, 4)
    mean = sum(targets) // 4
    return make_calculation(
        f"The training targets of a regression are {format_list(targets)}. "
        "What does the baseline predict for every row?",
        mean,
        format_working("the mean", f"({format_sum(targets)}) / 4", value=mean),
        {sum(targets): "That is the total: divide it by the number of rows."},
    )


def draw_training_size(rng: Random) -> Problem:
    row_count, percent = 20 * rng.randint(3, 30), rng.choice([10, 20, 25, 30])
    test_count = row_count * percent // 100
    expression = f"{row_count} − {row_count} × {percent / 100}"
    return make_calculation(
        f"A dataset has {row_count} rows, and {percent}% are kept as the test set. "
        "How many rows does the model learn from?",
        row_count - test_count,
        format_working("training rows", expression, value=row_count - test_count),
        {test_count: "Those are the test rows.", row_count: "It never learns from the test rows."},
    )


def draw_learning_choice(rng: Random) -> Problem:
    return make_choice(
        "Which of these spam filters uses machine learning?",
        f"One that works out its rule from {100 * rng.randint(5, 90):,} labelled emails",
        "In machine learning, the rule is worked out from examples.",
        {
            "One that blocks every email with a word from a list that a person wrote": (
                "A person wrote that rule, so nothing was learned."
            ),
            f"One that blocks the {rng.randint(20, 90)} senders that its user has typed in": (
                "That follows instructions, and learns nothing from examples."
            ),
        },
    )


def draw_column_role(rng: Random) -> Problem:
    columns = rng.sample(["rent", "floor area", "age", "distance to the centre"], 3)
    asked = rng.choice(columns[:2])
    return make_term_choice(
        f"A dataset has one row for each of {rng.randint(40, 900)} flats. A model predicts "
        f"{columns[0]} from {columns[1]} and {columns[2]}. What is {asked}?",
        "The target" if asked == columns[0] else "A feature",
        {
            "The target": "The target is the column that is predicted.",
            "A feature": "A feature is a column that the prediction is made from.",
            "A row": "A row is one example, here one flat.",
        },
    )


def draw_supervision_choice(rng: Random) -> Problem:
    count = 10 * rng.randint(20, 90)
    cases = {
        f"from {count} photos, each marked cat or dog, to mark new ones": "Supervised",
        f"from {count} past sales, with their prices, to price a new house": "Supervised",
        f"to sort {count} shoppers into similar groups, with no groups given": "Unsupervised",
        f"to find the themes in {count} articles that nobody has marked": "Unsupervised",
    }
    case = rng.choice(list(cases))
    return make_term_choice(
        f"A program learns {case}. What kind of learning is that?",
        cases[case],
        {
            "Supervised": "Supervised learning has the right answer, a target, for every example.",
            "Unsupervised": "Unsupervised learning has no target, and looks for structure.",
        },
    )


def draw_task_choice(rng: Random) -> Problem:
    target = rng.choice(list(TASKS))
    return make_term_choice(
        f"A model predicts {target}. What kind of task is that?",
        TASKS[target],
        {
            "Regression": "Regression predicts a number on a scale.",
            "Classification": "Classification predicts one of a few classes, even if numbered.",
        },
    )


def draw_parameter_choice(rng: Random) -> Problem:
    cases = {
        f"Training finds that a line's slope should be {rng.randint(11, 49) / 10}": "A parameter",
        f"Before training, you decide that it may take {rng.randint(5, 50)} steps": (
            "A hyperparameter"
        ),
    }
    case = rng.choice(list(cases))
    return make_term_choice(
        f"{case}. What is that number?",
        cases[case],
        {
            "A parameter": "A parameter is a number that training sets, from the data.",
            "A hyperparameter": "A hyperparameter is chosen before training.",
            "A feature": "A feature is a column of the dataset.",
        },
    )


CALCULATIONS: GeneratorsByConcept = {
    "model": draw_model_prediction,
    "loss-function": draw_absolute_loss,
    "baseline": draw_baseline_prediction,
    "train-and-test": draw_training_size,
}
CHOICES: GeneratorsByConcept = {
    "machine-learning": draw_learning_choice,
    "dataset": draw_column_role,
    "supervised-learning": draw_supervision_choice,
    "regression-and-classification": draw_task_choice,
    "hyperparameter": draw_parameter_choice,
}
