"""The exercises' metadata, and the files that are derived from their solutions."""

import ast

import pytest

from mlscope.content.concepts.library import get_concept_topics
from mlscope.content.errors import UserError
from mlscope.content.exercises.exercise import EXERCISES_DIRECTORY
from mlscope.content.exercises.library import list_exercises, load_exercise
from mlscope.labs.core.registry import list_lab_ids


def test_index_lists_every_directory():
    directories = {path.parent.name for path in EXERCISES_DIRECTORY.glob("*/exercise.md")}
    assert {exercise.package_name for exercise in list_exercises()} == directories


def test_every_exercise_has_a_concept_hints_and_a_short_documented_solution():
    for exercise in list_exercises():
        assert exercise.concept in get_concept_topics(), exercise.id
        assert len(exercise.hints) in (2, 3), exercise.id
        assert 3 <= len(exercise.function_source.splitlines()) <= 30, exercise.id
        assert ast.get_docstring(exercise.definition), exercise.id
        assert exercise.solution.isascii(), exercise.id


def test_every_lab_has_an_exercise():
    assert [lab for lab in list_lab_ids() if not list_exercises(lab=lab)] == []


def test_an_exercise_builds_only_on_earlier_ones():
    earlier_names = set()
    for exercise in list_exercises():
        functions = [n for n in ast.parse(exercise.stub).body if isinstance(n, ast.FunctionDef)]
        assert functions[0].name == exercise.function_name not in earlier_names
        assert {function.name for function in functions[1:]} <= earlier_names, exercise.id
        earlier_names.add(exercise.function_name)


@pytest.mark.parametrize(
    ("exercise_id", "function_name", "parameter_names"),
    [
        ("entropy", "compute_entropy", ["counts"]),
        ("best-split", "find_best_split", ["X", "y"]),
        ("roc-auc", "compute_auc", ["y_true", "scores"]),
        ("kmeans-step", "update_centroids", ["X", "centroids"]),
    ],
)
def test_documented_signatures(exercise_id, function_name, parameter_names):
    exercise = load_exercise(exercise_id)
    assert (exercise.function_name, exercise.parameter_names) == (function_name, parameter_names)


def test_stub_includes_indirect_dependencies():
    stub = load_exercise("grow-tree").stub
    assert "def find_best_split(" in stub and "def compute_gini(" in stub


def test_filter_by_concept():
    assert [exercise.id for exercise in list_exercises(concept="auc")] == ["roc-auc"]


def test_unknown_id_suggests_the_nearest():
    with pytest.raises(UserError, match="Did you mean 'entropy'"):
        load_exercise("entorpy")
