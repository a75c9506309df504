"""Text that several labs share: the sum b + Σ w·x, lists of values, and notices on scaling."""

from collections.abc import Callable, Iterable, Sequence
from operator import mul

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import (
    add_all,
    format_class_name,
    format_compact,
    format_equation,
    format_number,
    format_operands,
    truncate_list,
    truncate_text,
)
from mlscope.labs.core.lab import DataNotice
from mlscope.labs.core.panels import StyledText

MAX_TERMS = 30


def format_change(before: float, after: float) -> str:
    """Describe how a number changed, with a few more decimals if it takes them to show that."""
    if np.isnan(before) or np.isnan(after):
        return f"is {format_number(after)}"
    for decimals in (3, 4, 5):
        before_text, after_text = format_number(before, decimals), format_number(after, decimals)
        if before_text != after_text:
            return f"{'rises' if after > before else 'falls'} from {before_text} to {after_text}"
    return f"stays at {format_number(after)}"


def format_linear_model(
    intercept: float, coef: Sequence[float] | Floats, names: Sequence[str]
) -> str:
    """Format b + w·x, such as `2.000 − 0.500 × age`."""
    parts = zip(coef, names, strict=True)
    return format_number(intercept) + "".join(
        f" {'−' if w < 0 else '+'} {format_number(abs(w))} × {truncate_text(name)}"
        for w, name in parts
    )


def format_product(a: float, b: float, answer: str) -> str:
    """Format a × b. A large factor magnifies the other's rounding, so each has 6+ digits."""
    return format_equation("{} × {}", mul, answer, a, b, digits=6)


def format_dot_product(weights: Floats, x: Floats, answer: str, *more: tuple[str, float]) -> str:
    """Format Σ w × x. Each further term is its placeholder, such as "{}", and its value."""
    placeholders = ["{} × {}"] * len(x) + [placeholder for placeholder, _ in more]
    numbers = [*np.column_stack([weights, x]).ravel(), *(value for _, value in more)]
    end = 2 * len(x)

    def formula(*operands: float) -> float:
        return sum(map(mul, operands[:end:2], operands[1:end:2]), sum(operands[end:]))

    return format_equation(" + ".join(placeholders), formula, answer, *numbers)


def format_r2(r2: float, error: float, baseline_error: float, sign: str = "/") -> str:
    """Format R² from a model's squared error and that of the mean baseline."""
    return format_equation(
        f"1 − {{}}{sign}{{}}", lambda a, b: 1 - a / b, format_number(r2), error, baseline_error
    )


def find_largest(values: Floats, max_count: int = MAX_TERMS) -> list[int]:
    """Return the indices of the `max_count` largest magnitudes, in ascending order."""
    return sorted(np.argsort(-np.abs(values), kind="stable")[:max_count].tolist())


def list_products(intercept: float, coef: Floats, x: Floats, names: Sequence[str]) -> list[str]:
    """Return a line for each term of one row's sum. The smallest of very many share a line."""
    parts = coef * x
    listed = find_largest(parts)
    addends = intercept, *parts[listed], np.delete(parts, listed).sum()
    first, *texts, others = format_operands(add_all, format_number(sum(addends)), *addends)
    lines = [
        f"{names[j]}: {format_product(coef[j], x[j], texts[position])}"
        for position, j in enumerate(listed)
    ]
    if rest := len(parts) - len(listed):
        lines.append(f"the other {rest}: {others}")
    return [f"intercept: {first}", *lines]


def describe_scaling(scaling: bool) -> DataNotice:
    if scaling:
        return DataNotice(
            "features standardized",
            "Each feature is standardized by its mean and standard deviation in the training rows, "
            "so a penalty treats all alike. Set scaling=off for coefficients in the table's units.",
        )
    return DataNotice(
        "features not scaled",
        "The features keep the table's units, so a penalty shrinks those that vary least the most. "
        "Set scaling=on to standardize them.",
    )


def describe_units(scaling: bool) -> str:
    """Describe the units of the coefficients."""
    return "w per standard deviation" if scaling else "w per unit, not scaled"


def explain_linear_prediction(
    intercept: float, coef: Floats, x: Floats, names: Sequence[str]
) -> list[str | StyledText]:
    """Return the lines that add one row's terms up to its prediction."""
    total = StyledText(f"ŷ = their sum = {format_number(intercept + float(coef @ x))}", "accent")
    return [*list_products(intercept, coef, x, names), total]


def format_target_value(
    data: Dataset, y: float, format_continuous: Callable[[float], str] = format_compact
) -> str:
    """Format a class or a continuous target for use inside a sentence."""
    return format_class_name(data.classes[int(y)]) if data.classes else format_continuous(y)


def format_list(values: Iterable[float]) -> str:
    return ", ".join(map(format_compact, values))


def format_vector(values: Sequence[float] | Floats, max_count: int = 4) -> str:
    """Format the first `max_count` values as a Python list."""
    texts = [format_compact(value).replace(",", "") for value in values[: max_count + 1]]
    return f"[{', '.join(truncate_list(texts, max_count))}]"


def describe_baselines(data: Dataset) -> list[DataNotice]:
    """Name the level that each category's coefficients are compared with, if one is left out."""
    notices = []
    for column, variable in enumerate(data.variables):
        if variable.levels and data.category_encoding == "reference":
            level = f"{variable.name}={variable.levels[int(data.raw[data.train, column].min())]}"
            detail = f"The terms of {variable.name} are differences from {level}."
            notices.append(DataNotice(f"baseline {level}", detail))
    return notices
