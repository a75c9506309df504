"""What the four counts of a confusion matrix determine, with each formula filled in."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mlscope.algorithms.metrics import ConfusionCounts, divide_or_nan
from mlscope.labs.core.formatting import format_number
from mlscope.labs.core.panels import StyledText

MAX_SUBSTITUTED_TOTAL = 10**7
"""With more rows than this, a caption has no room to put each count into its formula."""


@dataclass(frozen=True)
class Formula:
    name: str
    label: str
    symbols: str
    meaning: str
    get_fraction: Callable[[ConfusionCounts], tuple[float | str, float | str]]
    """The numerator and the denominator. Text keeps one exact where a decimal would round it."""

    def compute_value(self, counts: ConfusionCounts) -> float:
        if self.name == "baseline_accuracy":
            return divide_or_nan(counts.tn + counts.fp, counts.total)
        return float(getattr(counts, self.name))

    def format_fraction(self, counts: ConfusionCounts) -> str:
        top, bottom = (
            part if isinstance(part, str) else f"{part:,}" for part in self.get_fraction(counts)
        )
        return f"{top}/{bottom} = {format_number(self.compute_value(counts))}"

    def describe(self, counts: ConfusionCounts) -> str:
        def substitute_count(name: re.Match[str]) -> str:
            return f"{counts.total if name[0] == 'all' else getattr(counts, name[0].lower()):,}"

        numbers = re.sub(
            r"\b([TF][PN]|all)\b", substitute_count, self.symbols.replace("2TP", "2·TP")
        )
        is_substituted = counts.total < MAX_SUBSTITUTED_TOTAL and not re.search("[a-z]", numbers)
        forms = [self.label, self.symbols, *([numbers] if is_substituted else [])]
        return f"{' = '.join(forms)} = {self.format_fraction(counts)}. It is {self.meaning}."


MAIN_FORMULAS = (
    Formula(
        "accuracy",
        "accuracy",
        "(TP+TN)/all",
        "the share of all rows that are classified correctly",
        lambda c: (c.tp + c.tn, c.total),
    ),
    Formula(
        "precision",
        "precision",
        "TP/(TP+FP)",
        "the share of the rows predicted positive that really are",
        lambda c: (c.tp, c.tp + c.fp),
    ),
    Formula(
        "recall",
        "recall",
        "TP/(TP+FN)",
        "the share of the actual positives that are found: sensitivity, or true positive rate",
        lambda c: (c.tp, c.tp + c.fn),
    ),
    Formula(
        "f1",
        "F1",
        "2TP/(2TP+FP+FN)",
        "the harmonic mean of precision and recall, and takes no account of TN",
        lambda c: (2 * c.tp, 2 * c.tp + c.fp + c.fn),
    ),
)
BASELINE_FORMULAS = (
    Formula(
        "baseline_accuracy",
        "baseline accuracy",
        "(TN+FP)/all",
        "the accuracy of predicting every row negative, which needs no model",
        lambda c: (c.tn + c.fp, c.total),
    ),
    Formula(
        "prevalence",
        "prevalence",
        "(TP+FN)/all",
        "the share of all rows that are actually positive",
        lambda c: (c.tp + c.fn, c.total),
    ),
)
RATE_FORMULAS = (
    Formula(
        "specificity",
        "specificity",
        "TN/(TN+FP)",
        "the share of the actual negatives that are predicted negative",
        lambda c: (c.tn, c.tn + c.fp),
    ),
    Formula(
        "false_positive_rate",
        "FPR",
        "FP/(FP+TN)",
        "the false positive rate: the share of the actual negatives that are predicted positive",
        lambda c: (c.fp, c.fp + c.tn),
    ),
    Formula(
        "false_negative_rate",
        "FNR",
        "FN/(FN+TP)",
        "the false negative rate: the share of the actual positives that are predicted negative",
        lambda c: (c.fn, c.fn + c.tp),
    ),
    Formula(
        "negative_predictive_value",
        "NPV",
        "TN/(TN+FN)",
        "the negative predictive value: the share of the rows predicted negative that really are",
        lambda c: (c.tn, c.tn + c.fn),
    ),
)
OTHER_FORMULAS = (
    Formula(
        "balanced_accuracy",
        "balanced accuracy",
        "(recall+specificity)/2",
        "the accuracy that two classes of equal size would get",
        lambda c: (f"({c.tp:,}/{c.tp + c.fn:,}+{c.tn:,}/{c.tn + c.fp:,})", 2),
    ),
    Formula(
        "mcc",
        "MCC",
        "(TP·TN−FP·FN) / √((TP+FP)(TP+FN)(TN+FP)(TN+FN))",
        "Matthews' correlation between the actual and the predicted class",
        lambda c: (
            c.tp * c.tn - c.fp * c.fn,
            f"√{(c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn):,}",
        ),
    ),
)
FORMULAS = (*MAIN_FORMULAS, *BASELINE_FORMULAS, *RATE_FORMULAS, *OTHER_FORMULAS)


def list_working(counts: ConfusionCounts, formulas: Sequence[Formula]) -> list[str | StyledText]:
    """Return two lines for each formula: in symbols, and in numbers."""
    lines: list[str | StyledText] = []
    for formula in formulas:
        lines.append(StyledText(f"{formula.label} = {formula.symbols}", "accent"))
        lines.append(f"  = {formula.format_fraction(counts)}")
    return lines
