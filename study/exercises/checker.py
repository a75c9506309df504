"""Check a learner's function against an exercise's cases, and explain the smallest failure."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from textwrap import indent

import numpy as np

from mlscope.content.exercises.exercise import Exercise
from mlscope.study.exercises.cases import (
    Case,
    build_cases,
    compile_solution,
    format_arguments,
    import_cases_module,
)
from mlscope.study.exercises.execution import Outcome, call_function
from mlscope.study.exercises.runner import TIMEOUT_SECONDS, FunctionRunner
from mlscope.study.exercises.values import (
    describe_non_finite,
    describe_shape_error,
    describe_value_error,
    format_value,
    is_finite,
)


@dataclass(frozen=True)
class Failure:
    message: str
    mistake: str | None = None
    """The explanation of a common mistake that gives the same results."""
    arguments: tuple[str, ...] = ()
    """One `name = value` for each argument. Empty if the file failed to load."""
    expected: str | None = None
    actual: str | None = None
    traceback: str = ""


@dataclass(frozen=True)
class CheckResult:
    failure: Failure | None
    passed_count: int
    case_count: int
    output: str = ""
    """What the file printed while it loaded, and on the failing case or else the example."""

    @property
    def passed(self) -> bool:
        return self.failure is None


def check_source(
    exercise: Exercise,
    source: str,
    filename: str | None = None,
    timeout_seconds: float = TIMEOUT_SECONDS,
) -> CheckResult:
    """Run `source` in a subprocess and check it. Tracebacks name `filename`, by default ID.py."""
    filename = filename or f"{exercise.id}.py"
    with FunctionRunner(source, filename, exercise.function_name, timeout_seconds) as runner:
        return check_runner(exercise, runner)


def check_runner(exercise: Exercise, runner: FunctionRunner) -> CheckResult:
    """Check the function that `runner` has loaded."""
    load_outcome = runner.load_outcome
    if load_outcome.error:
        failure = Failure(load_outcome.error, traceback=load_outcome.traceback)
        return CheckResult(failure, 0, len(build_cases(exercise)), load_outcome.output)
    result = check_calls(exercise, runner.call)
    return replace(result, output=load_outcome.output + result.output)


def check_calls(exercise: Exercise, call: Callable[..., Outcome]) -> CheckResult:
    """Make one `call` for each case, from the smallest up, and report the first that fails."""
    example = build_cases(exercise)[0]
    cases = sorted(build_cases(exercise), key=lambda case: case.size)
    calls = [(case, call(*case.arguments)) for case in cases]
    failed_calls = [
        (case, outcome, message)
        for case, outcome in calls
        if (message := describe_error(exercise, case, outcome))
    ]
    if not failed_calls:
        output = next(outcome.output for case, outcome in calls if case is example)
        return CheckResult(None, len(cases), len(cases), output)
    case, outcome, message = failed_calls[0]
    failure = Failure(
        message,
        mistake=recognize_mistake(exercise, case, calls),
        arguments=tuple(format_arguments(exercise, case)),
        expected=format_value(case.expected),
        actual=None if outcome.error else format_value(outcome.value),
        traceback=outcome.traceback,
    )
    return CheckResult(failure, len(cases) - len(failed_calls), len(cases), outcome.output)


def describe_error(exercise: Exercise, case: Case, outcome: Outcome) -> str | None:
    """Return why `outcome` is wrong for `case`, or None if it is a valid answer."""
    if outcome.error:
        return outcome.error
    if outcome.mutated_indices:
        name = exercise.parameter_names[outcome.mutated_indices[0]]
        return (
            f"The function mutated its argument {name}, which the caller still needs. "
            f"Operations such as `{name} -= ...` and `{name}[i] = ...` work in place: use a copy."
        )
    actual = outcome.value
    if not exercise.has_variable_shape and (error := describe_shape_error(actual, case.expected)):
        return error
    if error := describe_non_finite(actual):
        return error
    # An exercise with several valid answers has its own validator.
    if validate := getattr(import_cases_module(exercise), "describe_error", None):
        return validate(actual, case.expected, *case.arguments)
    return describe_value_error(actual, case.expected)


def recognize_mistake(
    exercise: Exercise, failed_case: Case, calls: list[tuple[Case, Outcome]]
) -> str | None:
    """Return the message of the mistake that best explains the learner's outcomes, if any does.

    Many mistakes agree on one small input, so one must reproduce `failed_case` and every finite
    result. An exception or a NaN on another case may come from a second mistake.
    """
    is_required = np.array(
        [
            case is failed_case or (not outcome.error and is_finite(outcome.value))
            for case, outcome in calls
        ]
    )
    match_counts = {}
    for mistake in exercise.mistakes:
        function = compile_solution(exercise, mistake)
        with np.errstate(all="ignore"):
            is_match = np.array(
                [
                    are_equivalent(
                        exercise,
                        case,
                        outcome,
                        call_function(function, deepcopy(case.arguments), ""),
                    )
                    for case, outcome in calls
                ]
            )
        if is_match[is_required].all():
            match_counts[mistake.message] = is_match.sum()
    return max(match_counts, key=lambda message: match_counts[message], default=None)


def are_equivalent(exercise: Exercise, case: Case, actual: Outcome, expected: Outcome) -> bool:
    if actual.error or expected.error:
        return actual.error == expected.error
    values = actual.value, expected.value
    if not (describe_shape_error(*values) or describe_value_error(*values)):
        return True
    # Where answers vary, as two thresholds that split alike do, compare the validator's verdicts.
    return hasattr(import_cases_module(exercise), "describe_error") and (
        describe_error(exercise, case, actual) == describe_error(exercise, case, expected)
    )


def format_report(result: CheckResult) -> str:
    """Return the failure, if any, and the printed output, as plain text."""
    sections = []
    if failure := result.failure:
        sections.append("\n".join(filter(None, [failure.message, failure.mistake])))
        if failure.traceback:
            sections.append(indent(failure.traceback, "  "))
        if failure.arguments:
            lines = ["Smallest failing input:", *(f"  {line}" for line in failure.arguments)]
            lines.append(f"Expected: {failure.expected}")
            lines += [f"Actual:   {failure.actual}"] if failure.actual else []
            sections.append("\n".join(lines))
    if result.output.strip():
        sections.append(f"Printed:\n{indent(result.output.rstrip(), '  ')}")
    return "\n\n".join(sections)
