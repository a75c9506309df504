"""Run a replay with the solution and with the learner's function, and say where they diverge."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from mlscope.content.errors import UserError
from mlscope.content.exercises.exercise import Exercise
from mlscope.labs.core.address import Address
from mlscope.labs.core.lab import Lab
from mlscope.labs.core.panels import Panel, StyledText
from mlscope.labs.core.registry import load_lab_class
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.labs.core.view import open_view
from mlscope.study.exercises.cases import Case, compile_solution, format_arguments
from mlscope.study.exercises.checker import describe_error
from mlscope.study.exercises.execution import Outcome
from mlscope.study.exercises.replays.registry import REPLAYS
from mlscope.study.exercises.replays.replay import Function, Replay, Runs
from mlscope.study.exercises.values import convert_to_builtin, describe_non_finite, is_finite

TIMEOUT_SECONDS = 20.0
MAX_STEPS = 200
MAX_INPUTS_LENGTH = 80
UNUSABLE_RESULT_ERRORS = (ArithmeticError, LookupError, RecursionError, TypeError, ValueError)
"""What a replay's loop may raise when it goes on with a wrong result."""


@dataclass(frozen=True)
class Comparison:
    lab: Lab
    runs: Runs
    caption: Sequence[str | StyledText]
    panels: Sequence[Panel]


class StopRunError(Exception):
    """A call gave no result to go on with."""


class CheckedFunction:
    """The learner's function, with each result checked until the first wrong one.

    A valid result is replaced by the reference's, so that rounding and ties cause no divergence.
    """

    def __init__(self, exercise: Exercise, call: Function, reference: Function) -> None:
        self.exercise, self.call, self.reference = exercise, call, reference
        self.step = 0
        self.first_error = ""

    def __call__(self, *arguments: Any) -> Any:
        expected = None if self.first_error else self.reference(*arguments)
        outcome: Outcome = self.call(*arguments)
        if error := outcome.error or describe_non_finite(outcome.value):
            location = " ".join(outcome.traceback.splitlines()[-2:-1])
            raise StopRunError(f"{error} ({location})" if location else error)
        if not self.first_error:
            case = Case(arguments, expected)
            if not (error := describe_error(self.exercise, case, outcome)):
                return expected
            inputs = ", ".join(format_arguments(self.exercise, case))
            inputs = f", for {inputs}" if len(inputs) <= MAX_INPUTS_LENGTH else ""
            self.first_error = f"First wrong result, at step {self.step}{inputs}: {error}"
        return outcome.value


def compare_runs(exercise: Exercise, call: Function, open_address: Address) -> Comparison:
    """Replay a lab on the data of `open_address`. `call` is `FunctionRunner.call`."""
    replay = REPLAYS[exercise.id]
    solution = replay.reference or compile_solution(exercise)

    def reference(*arguments: Any) -> Any:
        value = convert_to_builtin(solution(*arguments))
        if not is_finite(value):
            raise StopRunError("The real run overflows here.")
        return value

    with np.errstate(all="ignore"):
        lab, real_states, notices = run_reference(replay, reference, open_address)
        function, states, stop_reason = CheckedFunction(exercise, call, reference), [], ""
        try:
            for state in islice(replay.iter_states(lab, function), len(real_states)):
                states.append(state)
                function.step = len(states)
        except StopRunError as error:
            stop_reason = f"Your run stops at step {len(states)}. {error}"
        except UNUSABLE_RESULT_ERRORS:
            if not function.first_error:
                raise
            stop_reason = f"The algorithm cannot go on with your result at step {len(states)}."
        runs = Runs(real_states, states)
        details = filter(None, [function.first_error, stop_reason])
        verdict = describe_runs(runs, bool(function.first_error))
        caption: list[str | StyledText] = [verdict, *details, *notices]
        return Comparison(lab, runs, caption, replay.build_panels(lab, runs))


def run_reference(
    replay: Replay, reference: Function, open_address: Address
) -> tuple[Lab, list[Any], list[StyledText]]:
    """Return the lab, its states, and a notice if the open data did not suit the replay."""

    def run_at(address: Address) -> tuple[Lab, list[Any]]:
        lab, states = open_view(address).lab, []
        with suppress(StopRunError):
            for state in islice(replay.iter_states(lab, reference), MAX_STEPS + 1):
                states.append(state)
        if len(states) < 2:
            raise UserError(f"On {lab.subject} the run has no step to compare.")
        return lab, states

    table = {"data": replay.default_data} if replay.default_data else {}
    default_address = Address(replay.lab_id, {**table, **replay.fixed_settings})
    if open_address.lab != replay.lab_id and "data" not in open_address.values:
        return *run_at(default_address), []
    try:
        return *run_at(convert_address(replay, open_address)), []
    except UserError:
        lab, states = run_at(default_address)
        notice = f"The open data does not suit this exercise, so it ran on {lab.subject}."
        return lab, states, [StyledText(notice, "muted")]


def convert_address(replay: Replay, open_address: Address) -> Address:
    """Return the replay's lab with the open table and split, and the settings that it can keep."""
    names = SupervisedLab.get_settings().keys() - {"row", "query"}
    names &= load_lab_class(replay.lab_id).get_settings().keys()
    if open_address.lab == replay.lab_id:
        names |= set(replay.kept_settings)
    values = {name: value for name, value in open_address.values.items() if name in names}
    return Address(replay.lab_id, {**open_address.table, **values, **replay.fixed_settings})


def describe_runs(runs: Runs, has_error: bool) -> StyledText:
    if runs.divergence_step is not None:
        return StyledText(
            f"✗ Your run diverges from the real one at step {runs.divergence_step}.", "bad"
        )
    if has_error:
        return StyledText("✗ Your function is wrong, although this run comes out the same.", "bad")
    return StyledText(f"✓ Your run matches the real one, up to step {len(runs.real) - 1}.", "good")
