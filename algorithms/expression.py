"""Arithmetic that a learner types, such as `x^2 + 3y^2`, with its exact gradient.

The text is parsed by the grammar below into a list of numpy operations. It is never run as code.

    sum     = product {("+" | "-") product}
    product = signed {("*" | "/") signed | power}     so 3x is 3·x, and 1/2x is (1/2)·x
    signed  = ("+" | "-") signed | power              so -x^2 is −(x²)
    power   = atom ["^" signed]                       so 2^3^2 is 2⁹
    atom    = number | variable | "(" sum ")" | function "(" sum ")"
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.activations import sigmoid
from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.validation import require

MAX_LENGTH = 200
MAX_DEPTH = 20
VARIABLE_LETTERS = "xyzuvtwθab"  # In the order that they take in a point.


class Operation(NamedTuple):
    """A function, and its partial derivative by each argument."""

    function: Callable[..., Any]
    partials: tuple[Callable[..., Any], ...]


FUNCTIONS = {
    "abs": Operation(np.abs, (np.sign,)),
    "cos": Operation(np.cos, (lambda u: -np.sin(u),)),
    "exp": Operation(np.exp, (np.exp,)),
    "ln": Operation(np.log, (np.reciprocal,)),
    "log": Operation(np.log, (np.reciprocal,)),
    "sigmoid": Operation(sigmoid, (lambda u: sigmoid(u) * sigmoid(-u),)),
    "sin": Operation(np.sin, (np.cos,)),
    "sqrt": Operation(np.sqrt, (lambda u: 0.5 / np.sqrt(u),)),
    "tan": Operation(np.tan, (lambda u: np.cos(u) ** -2,)),
    "tanh": Operation(np.tanh, (lambda u: np.cosh(u) ** -2,)),
}
_OPERATORS = {
    "+": Operation(np.add, (lambda u, v: 1.0, lambda u, v: 1.0)),
    "-": Operation(np.subtract, (lambda u, v: 1.0, lambda u, v: -1.0)),
    "*": Operation(np.multiply, (lambda u, v: v, lambda u, v: u)),
    "/": Operation(np.divide, (lambda u, v: 1 / v, lambda u, v: -u / v / v)),
    "^": Operation(
        np.power,
        (
            lambda u, v: _multiply_by_derivative(u ** (v - 1), v),
            lambda u, v: _multiply_by_derivative(np.log(u), u**v),
        ),
    ),
}
_NEGATE = Operation(np.negative, (lambda u: -1.0,))
_CONSTANTS = {"e": math.e, "pi": math.pi}
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_NAME = "|".join(sorted([*FUNCTIONS, *_CONSTANTS], key=len, reverse=True))
_TOKEN = re.compile(rf"{_NUMBER}|{_NAME}|[{VARIABLE_LETTERS}][0-9]?|[-+*/^()]")
_ASCII_TRANSLATION = str.maketrans(
    dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻₀₁₂−–×·÷[]", "0123456789-012--**/()", strict=True))
    | {"π": "pi", "√": "sqrt", "½": "(1/2)"}
)


def _multiply_by_derivative(factor: Floats, derivative: Floats) -> Floats:
    """Multiply, with 0 × NaN = 0, so that the ln x in the rule for xʸ does not affect x²."""
    return np.where(derivative == 0, 0.0, factor * derivative)


@dataclass(frozen=True)
class Expression:
    """A function of one or two variables. Points have shape (..., variables).

    Where the function is undefined or overflows, the result is NaN or infinite.
    """

    text: str
    variables: tuple[str, ...]
    program: tuple[float | str | Operation, ...]  # Each operation follows its arguments.

    def value(self, points: ArrayLike) -> Floats:
        """Return the value at each point."""
        return self._evaluate(points)[0][..., 0]

    def gradient(self, points: ArrayLike) -> Floats:
        """Return the partial derivatives at each point."""
        return self._evaluate(points)[1]

    def hessian(self, point: ArrayLike) -> Floats:
        """Return the second derivatives at one point, by central differences of the gradient."""
        center = np.asarray(point, dtype=np.float64)
        step_sizes = np.ldexp(1.0, np.frexp(np.maximum(np.abs(center), 1))[1] - 18)
        with np.errstate(all="ignore"):
            forward, backward = self.gradient(
                [center + np.diag(step_sizes), center - np.diag(step_sizes)]
            )
            return (forward - backward) / (2 * step_sizes[:, None])

    def _evaluate(self, points: ArrayLike) -> tuple[Floats, Floats]:
        """Propagate a value and its gradient through each operation, by the chain rule."""
        coordinates = np.atleast_1d(np.asarray(points, dtype=np.float64))
        n_variables = len(self.variables)
        require(
            coordinates.shape[-1] == n_variables,
            f"A point needs {' and '.join(self.variables)}, got shape {coordinates.shape}.",
        )
        stack: list[tuple[Any, Any]] = []
        with np.errstate(all="ignore"):
            for item in self.program:
                if isinstance(item, float):
                    stack.append((np.float64(item), 0.0))
                elif isinstance(item, str):
                    index = self.variables.index(item)
                    stack.append((coordinates[..., [index]], np.eye(n_variables)[index]))
                else:
                    arguments = [stack.pop() for _ in item.partials][::-1]
                    values, derivatives = zip(*arguments, strict=True)
                    terms = zip(item.partials, derivatives, strict=True)
                    derivative = sum(
                        _multiply_by_derivative(partial(*values), inner) for partial, inner in terms
                    )
                    stack.append((item.function(*values), derivative))
        value, derivative = stack.pop()
        return value, derivative + np.zeros_like(coordinates)


def parse_expression(text: str) -> Expression:
    """Parse a function of one or two variables, or raise a ValueError that names the cause."""
    require(len(text) <= MAX_LENGTH, f"The function is too long: keep to {MAX_LENGTH} characters.")
    require(text.strip(), "The function is empty. Try x^2 + 3y^2.")
    require("=" not in text, "Give only what follows the = sign, such as x^2 + 3y^2.")
    program = _Parser(_tokenize(text)).parse()
    names = {item for item in program if isinstance(item, str)}
    variables = sorted(names, key=lambda name: (VARIABLE_LETTERS.index(name[0]), name))
    variable_list = ", ".join(variables)
    require(variables, "The function needs a variable, such as x.")
    require(
        len(variables) <= 2, f"Use one or two variables, not {len(variables)} ({variable_list})."
    )
    # x1 and x2 are a pair of variables, but x2 + y2 is a pair of squares that lost their ^.
    is_unambiguous = all(name[1:] in ("", "0", "1") or name[0] + "1" in names for name in names)
    require(is_unambiguous, f"Cannot tell what is meant by {variable_list}. Write a power as x^2.")
    return Expression(text.strip(), tuple(variables), tuple(program))


def _tokenize(text: str) -> list[str]:
    normalized = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", r"^(\g<0>)", text.lower()).translate(_ASCII_TRANSLATION)
    normalized = normalized.replace("**", "^").replace("theta", "θ")
    for word in re.findall(r"[^\W\d]+|[^\s\d]", normalized):
        require(
            word == "." or not _TOKEN.sub("", word),
            f"Cannot read {word!r}. Use numbers, x and y, + - * / ^, brackets, pi, e, "
            f"and {', '.join(FUNCTIONS)}.",
        )
    unmatched = _TOKEN.sub("", normalized).strip()
    require(not unmatched, f"Cannot read {unmatched[:1]!r} as part of a number.")
    return _TOKEN.findall(normalized)


class _Parser:
    """One method for each rule of the grammar."""

    def __init__(self, tokens: list[str]) -> None:
        self.remaining = ["", *reversed(tokens)]  # The next token is last, and "" marks the end.
        self.program: list[float | str | Operation] = []
        self.depth = 0

    def parse(self) -> list[float | str | Operation]:
        self.parse_sum()
        require(self.remaining == [""], "A closing bracket has no opening one.")
        return self.program

    def accept(self, *choices: str) -> str:
        """Remove and return the next token if it is one of these."""
        return self.remaining.pop() if self.remaining[-1] in choices else ""

    def parse_sum(self) -> None:
        self.parse_product()
        while sign := self.accept("+", "-"):
            self.parse_product()
            self.program.append(_OPERATORS[sign])

    def parse_product(self) -> None:
        self.parse_signed()
        while (token := self.remaining[-1]) not in ("+", "-", ")", ""):
            require(not re.match(_NUMBER, token), f"An operator is missing before {token}.")
            sign = self.accept("*", "/") or "*"
            self.parse_signed()
            self.program.append(_OPERATORS[sign])

    def parse_signed(self) -> None:
        self.depth += 1
        require(self.depth <= MAX_DEPTH, f"The function is nested more than {MAX_DEPTH} deep.")
        if sign := self.accept("+", "-"):
            self.parse_signed()
            self.program += [_NEGATE] if sign == "-" else []
        else:
            self.parse_power()
        self.depth -= 1

    def parse_power(self) -> None:
        self.parse_atom()
        if self.accept("^"):
            self.parse_signed()
            self.program.append(_OPERATORS["^"])

    def parse_atom(self) -> None:
        token = self.remaining.pop()
        require(token, "The function ends too soon: a number or a variable is missing.")
        if token == "(":
            self.parse_sum()
            require(self.accept(")"), "A bracket is never closed.")
        elif token in FUNCTIONS:
            require(self.remaining[-1] == "(", f"{token} needs brackets, as in {token}(x).")
            self.parse_atom()
            self.program.append(FUNCTIONS[token])
        elif token in _CONSTANTS:
            self.program.append(_CONSTANTS[token])
        elif token[0] in VARIABLE_LETTERS:
            self.program.append(token)
        else:
            require(re.match(_NUMBER, token), f"A number or a variable is missing before {token}.")
            require(math.isfinite(float(token)), f"The number {token} is too large.")
            self.program.append(float(token))
