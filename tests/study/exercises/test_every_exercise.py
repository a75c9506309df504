"""Each starter fails, each solution and oracle passes, and each mistake fails and is named."""

import pytest
from support.exercise_helpers import check_function, check_in_process
from support.exercise_oracles import ORACLES

from mlscope.content.exercises.library import list_exercises
from mlscope.study.exercises.cases import build_mistake_source
from mlscope.study.exercises.checker import format_report
from mlscope.study.exercises.workspace import build_starter

pytestmark = pytest.mark.parametrize("exercise", list_exercises(), ids=lambda each: each.id)


def test_starter_fails(exercise):
    result = check_in_process(exercise.id, build_starter(exercise))
    assert result.passed_count == 0
    assert "not written yet" in result.failure.message


def test_solution_passes_without_importing_mlscope(exercise):
    assert "mlscope" not in exercise.solution
    result = check_in_process(exercise.id, exercise.solution)
    assert result.passed, format_report(result)
    assert result.case_count >= 6


def test_independent_oracle_passes(exercise):
    result = check_function(exercise.id, ORACLES[exercise.id])
    assert result.passed, format_report(result)


def test_each_mistake_fails_and_is_named(exercise):
    assert len(exercise.mistakes) >= 2
    for mistake in exercise.mistakes:
        assert mistake.old in exercise.module_source
        failure = check_in_process(exercise.id, build_mistake_source(exercise, mistake)).failure
        assert failure, mistake
        assert failure.mistake == mistake.message, failure
        assert failure.arguments and failure.actual != failure.expected
