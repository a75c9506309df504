"""A problem is a checked question that a function draws from a seeded random generator."""

from collections.abc import Callable, Iterable, Mapping
from random import Random
from typing import NamedTuple, TypeAlias

from mlscope.labs.core.formatting import format_number, parenthesize_negative
from mlscope.labs.core.questions import (
    Question,
    make_choice_question,
    make_number_question,
)

TOLERANCES = ((10, 0.1), (1, 0.02), (0.1, 0.005), (0.01, 0.001), (1e-9, 0.0001), (0, 0.005))
"""By the minimum magnitude of the answer. A finer scale would reveal the answer's first digit."""


class Problem(NamedTuple):
    question: Question
    lab: str | None = None
    """The address of a lab state with these very numbers, if there is one."""


ProblemGenerator: TypeAlias = Callable[[Random], Problem]
GeneratorsByConcept: TypeAlias = dict[str, ProblemGenerator]


def make_calculation(
    prompt: str,
    answer: float,
    working: list[str],
    mistakes: Mapping[float, str],
    lab: str | None = None,
    tolerance: float | None = None,
) -> Problem:
    """`mistakes` maps the result of each common mistake to a sentence that names it.

    An int must be exact. Give a `tolerance` where rounding a logarithm would exceed the default.
    """
    if tolerance is None and isinstance(answer, float):
        tolerance = next(value for magnitude, value in TOLERANCES if abs(answer) >= magnitude)
    question = make_number_question(
        prompt, answer, "\n".join(working), mistakes, tolerance=tolerance, is_self_contained=True
    )
    assert question
    return Problem(question, lab)


def make_choice(prompt: str, answer: str, working: str, mistakes: Mapping[str, str]) -> Problem:
    """`mistakes` maps each wrong choice to a sentence that says why it is wrong."""
    question = make_choice_question(prompt, answer, working, mistakes, is_self_contained=True)
    assert question
    return Problem(question)


def make_term_choice(prompt: str, answer: str, definitions: Mapping[str, str]) -> Problem:
    """Ask which of several terms fits a case. The feedback gives the terms' `definitions`."""
    return make_choice(prompt, answer, definitions[answer], definitions)


def draw_case_choice(rng: Random, template: str, terms_by_case: Mapping[str, str]) -> Problem:
    """Put a random case in `template`, and ask for its term. A case continues "TERM ..."."""
    case = rng.choice(list(terms_by_case))
    definitions = {term: f"{term} {text}." for text, term in terms_by_case.items()}
    return make_term_choice(template.format(case), terms_by_case[case], definitions)


def format_working(name: str, *expressions: str, value: float) -> list[str]:
    """Return `name = ...`, one line for each expression and a last line for the value."""
    result = str(value) if isinstance(value, int) else format_number(value)
    first, *rest = (*expressions, result)
    return [f"{name} = {first}", *(f"{' ' * len(name)} = {text}" for text in rest)]


def format_operand(value: float) -> str:
    """Write a given number so that it can follow an operator."""
    return parenthesize_negative(f"{round(value, 10) + 0:g}")


def format_list(values: Iterable[float]) -> str:
    return ", ".join(f"{value:g}" for value in values)


def format_sum(values: Iterable[float], template: str = "{}") -> str:
    return " + ".join(template.format(format_operand(value)) for value in values)


def format_dot_product(left: Iterable[float], right: Iterable[float]) -> str:
    pairs = zip(left, right, strict=True)
    return " + ".join(f"{format_operand(a)} × {format_operand(b)}" for a, b in pairs)


def format_table(rows: Mapping[str, Iterable[float | str]]) -> str:
    """Return labelled rows of aligned cells, to follow a prompt after a blank line."""
    width = max(map(len, rows))
    lines = (
        f"{name:{width}}" + "".join(f"{cell:>6}" for cell in row) for name, row in rows.items()
    )
    return "\n\n" + "\n".join(lines)


def draw_tenths(rng: Random, count: int, low: int = 1, high: int = 9) -> list[float]:
    """Return `count` distinct nonzero multiples of 0.1, from low / 10 to high / 10."""
    return [n / 10 for n in rng.sample([n for n in range(low, high + 1) if n], count)]


def draw_whole_mean_sample(rng: Random, count: int) -> list[int]:
    """Return `count` distinct small integers whose mean is an integer."""
    values = rng.sample(range(3, 16), count - 1)
    values.append(16 + -(sum(values) + 16) % count)
    rng.shuffle(values)
    return values
