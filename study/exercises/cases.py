"""An exercise's test cases, with the results that its solution gives."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from mlscope.content import exercises
from mlscope.content.exercises.exercise import Exercise, Mistake
from mlscope.study.exercises.values import convert_to_builtin, format_value

SEED = 0


@dataclass(frozen=True)
class Case:
    arguments: tuple[Any, ...]
    expected: Any

    @property
    def size(self) -> int:
        """The number of array elements. Any other argument counts by the length of its text."""
        return sum(
            len(repr(argument)) if isinstance(argument, str | tuple) else np.size(argument)
            for argument in self.arguments
        )


def import_cases_module(exercise: Exercise) -> ModuleType:
    return import_module(f"{exercises.__name__}.{exercise.package_name}.cases")


def build_mistake_source(exercise: Exercise, mistake: Mistake) -> str:
    return exercise.module_source.replace(mistake.old, mistake.new)


def compile_solution(exercise: Exercise, mistake: Mistake | None = None) -> Callable[..., Any]:
    """Return the built-in solution, or its variant with `mistake`. It runs no user's code."""
    namespace: dict[str, Any] = {}
    exec(build_mistake_source(exercise, mistake) if mistake else exercise.module_source, namespace)
    return namespace[exercise.function_name]


@cache
def build_cases(exercise: Exercise, seed: int = SEED) -> list[Case]:
    """Return the cases. The first is the statement's example."""
    solution, cases = compile_solution(exercise), []
    for values in import_cases_module(exercise).generate_cases(np.random.default_rng(seed)):
        arguments = tuple(np.array(value) if isinstance(value, list) else value for value in values)
        cases.append(Case(arguments, convert_to_builtin(solution(*deepcopy(arguments)))))
    return cases


def format_arguments(exercise: Exercise, case: Case) -> list[str]:
    return [
        f"{name} = {format_value(argument)}"
        for name, argument in zip(exercise.parameter_names, case.arguments, strict=True)
    ]


def format_example(exercise: Exercise) -> list[str]:
    """Return one line for each argument of the example, and one for its result."""
    case = build_cases(exercise)[0]
    return [*format_arguments(exercise, case), f"returns {format_value(case.expected)}"]
