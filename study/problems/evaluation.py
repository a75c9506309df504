"""Problems on judging a classifier."""

from random import Random
from typing import NamedTuple

from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    draw_case_choice,
    draw_tenths,
    format_dot_product,
    format_list,
    format_sum,
    format_working,
    make_calculation,
    make_term_choice,
)


class ConfusionCounts(NamedTuple):
    tp: int
    fp: int
    fn: int
    tn: int

    @property
    def lab(self) -> str:
        return f"threshold:tp={self.tp},fp={self.fp},fn={self.fn},tn={self.tn}"

    def format_prompt(self, question: str) -> str:
        return (
            f"{question}\n\n"
            "              predicted no  predicted yes\n"
            f"actually no   {self.tn:12}  {self.fp:13}\n"
            f"actually yes  {self.fn:12}  {self.tp:13}"
        )


def _draw_matrix(rng: Random) -> ConfusionCounts:
    fp, fn = rng.sample([rng.randint(2, 8), rng.randint(12, 19)], 2)
    return ConfusionCounts(rng.randint(9, 40), fp, fn, rng.randint(45, 90))


def _make_score_problem(
    matrix: ConfusionCounts,
    name: str,
    formula: str,
    expression: str,
    value: float,
    mistakes: dict[float, str],
) -> Problem:
    prompt = matrix.format_prompt(f"What is the {name} of a classifier with these results?")
    working = format_working(name, formula, expression, value=value)
    return make_calculation(prompt, value, working, mistakes, matrix.lab)


def draw_accuracy(rng: Random) -> Problem:
    tp, fp, fn, tn = matrix = _draw_matrix(rng)
    total = sum(matrix)
    mistakes = {
        tp / total: "True negatives are correct too.",
        (fp + fn) / total: "That is the error rate.",
    }
    return _make_score_problem(
        matrix,
        "accuracy",
        "(TP + TN) / all rows",
        f"({tp} + {tn}) / {total}",
        (tp + tn) / total,
        mistakes,
    )


def draw_precision(rng: Random) -> Problem:
    tp, fp, fn, _ = matrix = _draw_matrix(rng)
    mistakes = {tp / (tp + fn): "That is recall: precision divides by the predicted positives."}
    return _make_score_problem(
        matrix, "precision", "TP / (TP + FP)", f"{tp} / ({tp} + {fp})", tp / (tp + fp), mistakes
    )


def draw_recall(rng: Random) -> Problem:
    tp, fp, fn, _ = matrix = _draw_matrix(rng)
    mistakes = {tp / (tp + fp): "That is precision: recall divides by the actual positives."}
    return _make_score_problem(
        matrix, "recall", "TP / (TP + FN)", f"{tp} / ({tp} + {fn})", tp / (tp + fn), mistakes
    )


def draw_f1(rng: Random) -> Problem:
    tp, fp, fn, tn = matrix = _draw_matrix(rng)
    mistakes = {
        (tp / (tp + fp) + tp / (tp + fn)) / 2: (
            "That is the plain mean of precision and recall, and F1 is their harmonic mean."
        ),
        (tp + tn) / sum(matrix): "That is accuracy.",
    }
    return _make_score_problem(
        matrix,
        "F1",
        "2 TP / (2 TP + FP + FN)",
        f"2 × {tp} / (2 × {tp} + {fp} + {fn})",
        2 * tp / (2 * tp + fp + fn),
        mistakes,
    )


def draw_false_positive_rate(rng: Random) -> Problem:
    tp, fp, fn, tn = matrix = _draw_matrix(rng)
    mistakes = {
        fp / (fp + tp): "That divides by the predicted positives: use the actual negatives.",
        fn / (fn + tp): "That is the false negative rate.",
    }
    return _make_score_problem(
        matrix,
        "false positive rate",
        "FP / (FP + TN)",
        f"{fp} / ({fp} + {tn})",
        fp / (fp + tn),
        mistakes,
    )


def draw_error_cost(rng: Random) -> Problem:
    _, fp, fn, _ = matrix = _draw_matrix(rng)
    fp_cost, fn_cost = rng.randint(1, 3), rng.choice([5, 10, 20])
    cost = fp_cost * fp + fn_cost * fn
    return make_calculation(
        matrix.format_prompt(
            f"A false positive costs {fp_cost}, and a false negative {fn_cost}. What is the total "
            "cost of these results?"
        ),
        cost,
        format_working("cost", format_dot_product([fp_cost, fn_cost], [fp, fn]), value=cost),
        {
            fp_cost * fn + fn_cost * fp: (
                "That swaps them: a false positive is actually no, predicted yes."
            )
        },
    )


def draw_missing_cell(rng: Random) -> Problem:
    tp, fp, fn, tn = matrix = _draw_matrix(rng)
    return make_calculation(
        f"Of {sum(matrix)} rows, {tp + fn} are positive. A classifier predicts positive for "
        f"{tp + fp} rows, and is right about {tp} of those. How many true negatives has it?",
        tn,
        [
            f"FP = {tp + fp} − {tp} = {fp}",
            *format_working(
                "TN", "actual negatives − FP", f"{sum(matrix)} − {tp + fn} − {fp}", value=tn
            ),
        ],
        {
            tn + fp: "Those are all the actual negatives.",
            tn + fn: "Those are all the predicted negatives.",
        },
        matrix.lab,
    )


def draw_positive_share(rng: Random) -> Problem:
    scores = draw_tenths(rng, 5)
    threshold = sorted(scores)[rng.randint(1, 4)]
    count = sum(score >= threshold for score in scores)
    return make_calculation(
        f"Five rows have the scores {format_list(scores)}. A score at or above the threshold is "
        f"positive. At a threshold of {threshold}, what share of the rows is predicted positive?",
        count / 5,
        [
            f"Positive: {format_list(s for s in scores if s >= threshold)}",
            *format_working("share", f"{count} / 5", value=count / 5),
        ],
        {
            (count - 1) / 5: "A score equal to the threshold is positive too.",
            1 - count / 5: "Those are predicted negative.",
        },
    )


def draw_auc(rng: Random) -> Problem:
    scores = draw_tenths(rng, 5)
    positives, negatives = sorted(scores[:3]), sorted(scores[3:])
    wins = [sum(positive > negative for negative in negatives) for positive in positives]
    return make_calculation(
        f"The positive rows have the scores {format_list(positives)}, and the negative rows "
        f"{format_list(negatives)}. What is the AUC?",
        sum(wins) / 6,
        [
            "Count the negatives that each positive outscores.",
            *format_working("AUC", f"({format_sum(wins)}) / (3 × 2)", value=sum(wins) / 6),
        ],
        {1 - sum(wins) / 6: "That counts the pairs in which the negative wins."},
    )


def draw_majority_accuracy(rng: Random) -> Problem:
    row_count, positive_count = rng.choice([200, 250, 400, 500]), rng.randint(12, 40)
    accuracy = 1 - positive_count / row_count
    return make_calculation(
        f"Of {row_count} payments, {positive_count} are fraud. What is the accuracy of a model "
        "that never predicts fraud?",
        accuracy,
        format_working(
            "accuracy", f"({row_count} − {positive_count}) / {row_count}", value=accuracy
        ),
        {0: "That is its recall.", 1 - accuracy: "That is its error rate."},
    )


def draw_threshold_choice(rng: Random) -> Problem:
    thresholds = draw_tenths(rng, 2)
    return make_term_choice(
        f"A classifier's threshold moves from {thresholds[0]} to {thresholds[1]}. What is certain?",
        "Recall does not fall" if thresholds[1] < thresholds[0] else "Recall does not rise",
        {
            "Recall does not fall": (
                "A lower threshold only adds predicted positives, so TP cannot fall."
            ),
            "Recall does not rise": (
                "A higher threshold only removes predicted positives, so TP cannot rise."
            ),
            "Precision does not fall": "Precision can move either way.",
            "Precision does not rise": "Precision can move either way.",
        },
    )


def draw_cell_choice(rng: Random) -> Problem:
    cases = {
        "is ill, and the test says ill": "A true positive",
        "is well, and the test says ill": "A false positive",
        "is ill, and the test says well": "A false negative",
        "is well, and the test says well": "A true negative",
    }
    template = "Being ill is the positive class. A patient {}. What is that?"
    return draw_case_choice(rng, template, cases)


CALCULATIONS: GeneratorsByConcept = {
    "classification-metrics": draw_positive_share,
    "confusion-matrix": draw_missing_cell,
    "accuracy": draw_accuracy,
    "precision": draw_precision,
    "recall": draw_recall,
    "precision-recall-tradeoff": draw_error_cost,
    "f1": draw_f1,
    "roc-curve": draw_false_positive_rate,
    "auc": draw_auc,
    "class-imbalance": draw_majority_accuracy,
}
CHOICES: GeneratorsByConcept = {
    "confusion-matrix": draw_cell_choice,
    "precision-recall-tradeoff": draw_threshold_choice,
}
