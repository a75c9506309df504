"""Formatting of numbers, equations and names for captions and panels."""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal, InvalidOperation

MAX_DIGITS = 15


def format_number(value: float, decimals: int = 3) -> str:
    """Format a number so that working can be checked by hand; 0/0 reads "undefined"."""
    magnitude = abs(value)
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if magnitude >= 1e12 or 0 < magnitude < 1e-4:
        return _format_scientific(value, decimals)
    if 0 < magnitude < 0.1:
        decimals -= math.floor(math.log10(magnitude)) + 1  # As many digits as other numbers have.
    elif magnitude >= 1e7:
        decimals = max(decimals - 4, 0)
    elif magnitude >= 1e4:
        decimals = max(decimals - 2, 1)
    return f"{value + 0.0:,.{decimals if magnitude else 3}f}"


def _format_scientific(value: float, decimals: int) -> str:
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.{decimals}e}")


def format_compact(value: float, digits: int = 4) -> str:
    """Format a number in few characters, for a label: 0.25, 206.5, 12,345."""
    if not math.isfinite(value):
        return format_number(value)
    if abs(value) >= 1e9 or 0 < abs(value) < 1e-4:
        return re.sub(r"\.?0*e", "e", _format_scientific(value, digits - 1))
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value + 0.0:.{digits}g}"


def format_exact(value: float) -> str:
    """Format a setting's value in full, as working needs it."""
    return format_compact(value, 12)


def parenthesize_negative(text: str) -> str:
    """Parenthesize a formatted number that is negative, so that it can follow an operator."""
    return f"({text})" if text.startswith("-") else text


def format_operands(
    formula: Callable[..., float], answer: str, *numbers: float, digits: int = 0
) -> list[str]:
    """Format `numbers` with the fewest digits for which `formula` still gives `answer`.

    It uses `format_number` or, if `digits` gives a minimum digit count, `format_compact`.
    """
    format_operand, min_digits = (format_compact, digits) if digits else (format_number, 3)
    for digit_count in range(min_digits, MAX_DIGITS + 1):
        texts = [format_operand(number, digit_count) for number in numbers]
        if not _is_inconsistent(formula, answer, texts):
            return texts
    return [format_operand(number, min_digits) for number in numbers]


def format_equation(
    template: str, formula: Callable[..., float], answer: str, *numbers: float, digits: int = 0
) -> str:
    """Format `template = answer` so that it holds as printed. Each {} takes one of `numbers`."""
    first, *rest = format_operands(formula, answer, *numbers, digits=digits)
    # At the limit of float precision, no digit count gives the answer.
    sign = "≈" if _is_inconsistent(formula, answer, [first, *rest]) else "="
    return f"{template.format(first, *map(parenthesize_negative, rest))} {sign} {answer}"


def format_mean(mean: float, count: int, sign: str = "/") -> str:
    """Format a mean as its total over `count`: `7.500/3 = 2.500`."""
    return format_equation(
        f"{{}}{sign}{count:,}", lambda total: total / count, format_number(mean), mean * count
    )


def add_all(*numbers: float) -> float:
    """The formula of a plain sum."""
    return sum(numbers)


def _is_inconsistent(formula: Callable[..., float], answer: str, texts: list[str]) -> bool:
    """Return whether `formula` of the rounded operands in `texts` differs from `answer`."""
    try:
        expected, *numbers = (Decimal(text.replace(",", "")) for text in (answer, *texts))
    except InvalidOperation:  # Such as "undefined" or "∞", which no digits can help.
        return False
    try:
        error = abs(formula(*map(float, numbers)) - float(expected))
    except (ArithmeticError, ValueError):
        return True
    return error > 0.50001 * 10.0 ** int(expected.as_tuple().exponent)


def format_percent(fraction: float) -> str:
    """Format a fraction as a percentage, which is 0% or 100% only when it is exactly so."""
    if math.isnan(fraction):
        return "undefined"
    decimals = 1
    while 0 < fraction < 1 and round(100 * fraction, decimals) in (0, 100) and decimals < 6:
        decimals += 1
    return f"{100 * fraction:.{decimals}f}".removesuffix(".0") + "%"


def format_count(number: float, noun: str, plural: str = "") -> str:
    """Return "1 row" or "1,024 rows"."""
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def truncate_text(text: str, max_length: int = 20) -> str:
    return text if len(text) <= max_length else f"{text[: max_length - 1]}…"


def truncate_list(texts: Sequence[str], max_count: int) -> list[str]:
    """Return the first `max_count` texts, and an ellipsis if there are more."""
    return [*texts[:max_count], "…"] if len(texts) > max_count else list(texts)


def format_class_name(name: str, max_length: int = 20) -> str:
    """Name a class so that it cannot be mistaken for one of the numbers around it."""
    return truncate_text(f"class {name}" if name.lstrip("-")[:1].isdigit() else name, max_length)
