"""A question with a checked answer. Ask mode, calculation cards and exams all use this one type."""

import math
import random
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Literal, Self

from mlscope.content.errors import UserError
from mlscope.labs.core.formatting import format_compact

RELATIVE_TOLERANCE = 0.01
ZERO_TOLERANCE = 0.005
MAX_CHOICES = 5
MAX_ANSWER_LENGTH = 60
THOUSANDS_PATTERN = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


@dataclass(frozen=True)
class Distractor:
    """A wrong answer, and a sentence that names the mistake that leads to it."""

    answer: str | float
    mistake: str


@dataclass(frozen=True)
class Verdict:
    is_correct: bool
    feedback: str


@dataclass(frozen=True)
class Question:
    prompt: str
    answer: str | float
    """One of `choices`, or a number if there are none."""
    working: str
    """How to reach the answer, with the real numbers."""
    choices: tuple[str, ...] = ()
    tolerance: float = 0
    """The largest absolute error that a numeric answer may have."""
    distractors: tuple[Distractor, ...] = ()
    concept: str = ""
    """The id of the page whose mastery the result counts toward; by default the lab's."""
    is_self_contained: bool = False
    """The prompt can be answered without the lab on screen, so an exam may use it."""
    hidden_panels: tuple[str, ...] = ()
    """The ids of panels that would give the answer away, which are hidden while it is asked.

    "caption" and "headline" stand for the caption and for the metrics and notices around it.
    """

    @property
    def kind(self) -> Literal["choice", "number"]:
        return "choice" if self.choices else "number"

    @property
    def answer_text(self) -> str:
        if isinstance(self.answer, str):
            return self.answer
        if not self.tolerance or not self.answer:
            return format_compact(self.answer, 12)
        # One digit beyond the tolerance, so that the printed answer is itself accepted.
        return format_compact(self.answer, max(4, 2 + _log10(self.answer) - _log10(self.tolerance)))

    @property
    def tolerance_text(self) -> str:
        return f"within ±{format_compact(self.tolerance)}" if self.tolerance else "exactly"

    def shuffle_choices(self, seed: str) -> Self:
        choices = sorted(self.choices)
        random.Random(seed).shuffle(choices)
        return replace(self, choices=tuple(choices))

    def check_answer(self, raw_answer: str) -> Verdict:
        """Judge one of `choices`, or a typed number. Text that is no number is a UserError."""
        if self._is_match(raw_answer, self.answer):
            return Verdict(True, f"Correct. {self.working}")
        matches = [d for d in self.distractors if self._is_match(raw_answer, d.answer)]
        if self.kind == "number":  # Several mistakes can lie within the tolerance: nearest first.
            value = parse_number(raw_answer)[-1]
            matches.sort(key=lambda distractor: abs(float(distractor.answer) - value))
        mistake = f"{matches[0].mistake} " if matches else ""
        return Verdict(False, mistake + self.format_solution())

    def format_solution(self) -> str:
        # A choice may begin with a capital or be a whole sentence, so a colon sets it apart.
        return f"The answer is{':' * bool(self.choices)} {self.answer_text}. {self.working}"

    def _is_match(self, raw_answer: str, expected: str | float) -> bool:
        if isinstance(expected, str):
            return raw_answer == expected
        limit = self.tolerance + 1e-12 * abs(expected)
        return any(abs(value - expected) <= limit for value in parse_number(raw_answer))


def make_choice_question(
    prompt: str,
    answer: str,
    working: str,
    mistakes: Mapping[str, str],
    *,
    concept: str = "",
    is_self_contained: bool = False,
    hidden_panels: tuple[str, ...] = (),
) -> Question | None:
    """Return a multiple-choice question, or None if no wrong option differs from the answer.

    `mistakes` maps each wrong option to a sentence that names the mistake behind it.
    """
    distractors = [Distractor(*item) for item in mistakes.items() if item[0] != answer]
    distractors = distractors[: MAX_CHOICES - 1]
    if not distractors:
        return None
    choices = (answer, *(str(distractor.answer) for distractor in distractors))
    question = Question(
        prompt,
        answer,
        working,
        choices,
        0,
        tuple(distractors),
        concept,
        is_self_contained,
        hidden_panels,
    )
    return question.shuffle_choices(prompt)


def make_number_question(
    prompt: str,
    answer: float,
    working: str,
    mistakes: Mapping[float, str] | None = None,
    *,
    tolerance: float | None = None,
    concept: str = "",
    is_self_contained: bool = False,
    hidden_panels: tuple[str, ...] = (),
) -> Question | None:
    """Return a question with a typed answer, or None if the answer is not finite.

    `mistakes` maps the result of each common mistake to a sentence that names it. By default an
    int must be exact and a float within about 1%. The tolerance is rounded up to one digit.
    """
    if not math.isfinite(answer):
        return None
    if tolerance is None and isinstance(answer, Integral):
        tolerance = 0
    elif tolerance is None:
        tolerance = RELATIVE_TOLERANCE * abs(answer) if abs(answer) > 1e-12 else ZERO_TOLERANCE
    if tolerance:
        exponent = _log10(tolerance)
        tolerance = float(f"{math.ceil(tolerance / 10.0**exponent - 1e-9)}e{exponent}")
    distractors = tuple(
        Distractor(float(value), mistake)
        for value, mistake in (mistakes or {}).items()
        if tolerance < abs(value - answer) < math.inf
    )
    return Question(
        prompt,
        float(answer),
        working,
        (),
        tolerance,
        distractors,
        concept,
        is_self_contained,
        hidden_panels,
    )


def parse_number(raw_answer: str) -> list[float]:
    """Return the readings of 0.25, 0,25, 1/4 or 25%. Only a form such as 1,250 has two."""
    text = raw_answer.strip().replace("−", "-")
    scale = 0.01 if text.endswith("%") else 1
    numerator, slash, denominator = text.removesuffix("%").partition("/")
    values = [
        scale * top / bottom
        for top in _parse_decimal(numerator)
        for bottom in (_parse_decimal(denominator) if slash else [1])
        if bottom
    ]
    if not values or len(text) > MAX_ANSWER_LENGTH:
        raise UserError(
            f"{text[:MAX_ANSWER_LENGTH]!r} is not a number. Type one such as 0.25, 1/4 or 25%."
        )
    return values


def _parse_decimal(text: str) -> list[float]:
    text = text.strip()
    spellings = [text.replace(",", ".")]
    if THOUSANDS_PATTERN.fullmatch(text):
        spellings.append(text.replace(",", ""))
    values = []
    for spelling in spellings:
        try:
            values.append(float(spelling))
        except ValueError:
            continue
    return [value for value in values if math.isfinite(value)]


def _log10(value: float) -> int:
    return math.floor(math.log10(abs(value)))
