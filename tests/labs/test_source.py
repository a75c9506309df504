"""What `s` shows: the textbook version has real variables, and the real code was really called."""

import inspect
import sys

import pytest
from support.lab_helpers import iter_variants, sample_steps

from mlscope.content.exercises.library import load_exercise
from mlscope.labs.core.address import Address
from mlscope.labs.core.registry import list_lab_ids, load_lab_class
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.labs.core.view import clear_run_cache, open_view

TABLES = {"classification": "iris", "regression": "stackloss"}

every_lab = pytest.mark.parametrize("lab", list_lab_ids())


def trace_calls(function, *arguments):
    """Return the result of a call, and the code object of each function that it entered."""
    called = set()
    previous_tracer = sys.gettrace()
    sys.settrace(lambda frame, *_: called.add(frame.f_code))
    try:
        return function(*arguments), called
    finally:
        sys.settrace(previous_tracer)


def list_code_objects(source_object):
    """Return a function's code, or that of each method and property that a class defines."""
    members = vars(source_object).values() if inspect.isclass(source_object) else [source_object]
    functions = (
        getattr(member, "fget", None) or getattr(member, "func", member) for member in members
    )
    return {f.__code__ for f in map(inspect.unwrap, functions) if hasattr(f, "__code__")}


def list_other_tables(lab):
    """Return the lab on a table for each task, because another task may run other code."""
    lab_class = load_lab_class(lab)
    tasks = lab_class.tasks if issubclass(lab_class, SupervisedLab) and lab != "recommender" else ()
    return [Address(lab, {"data": TABLES[task]}) for task in tasks]


@every_lab
def test_each_step_shows_called_code_and_variables_of_the_solution(lab):
    problems = set()
    for address in [*iter_variants(lab), *list_other_tables(lab)]:
        clear_run_cache()
        first_view, called_by_run = trace_calls(open_view, address)
        steps = sample_steps(first_view) if first_view.lab.last_step > 12 else None
        for step in steps or range(first_view.lab.last_step + 1):
            view, called = trace_calls(open_view, address.replace_step(step))
            called_by_run |= called  # A scene may use what an earlier one cached.
            source_objects = view.lab.get_source_objects(step)
            assert source_objects
            problems |= {
                f"{address} never calls {each.__qualname__}"
                for each in source_objects
                if not list_code_objects(each) & called_by_run
            }
            if textbook_step := view.lab.get_textbook_step(step):
                exercise = load_exercise(textbook_step.exercise_id)
                unknown_names = textbook_step.values.keys() - exercise.locate_variables().keys()
                problems |= {f"{exercise.id} has no variable {name}" for name in unknown_names}
    assert not problems, "\n".join(sorted(problems))
