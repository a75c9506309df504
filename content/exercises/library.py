"""Load the built-in exercises. Nothing here imports numpy or runs a solution."""

import tomllib
from functools import cache

from mlscope.content.concepts.parse import split_front_matter
from mlscope.content.errors import find_name
from mlscope.content.exercises.exercise import EXERCISES_DIRECTORY, Exercise, Mistake


@cache
def load_exercise_topics() -> dict[str, str]:
    """Return each exercise's topic by its id, in the recommended order."""
    index = tomllib.loads((EXERCISES_DIRECTORY / "index.toml").read_text(encoding="utf-8"))
    return {exercise_id: topic for topic, ids in index.items() for exercise_id in ids}


@cache
def load_exercise(name: str) -> Exercise:
    """Return the exercise whose id is `name`, or raise a UserError with the nearest id."""
    exercise_id = find_name(name, load_exercise_topics(), "exercise")
    path = EXERCISES_DIRECTORY / exercise_id.replace("-", "_") / "exercise.md"
    fields, statement = split_front_matter(path.read_text(encoding="utf-8"), exercise_id)
    return Exercise(
        id=exercise_id,
        title=fields["title"],
        topic=load_exercise_topics()[exercise_id],
        concept=fields["concept"],
        statement=statement,
        hints=tuple(fields["hints"]),
        mistakes=tuple(Mistake(**mistake) for mistake in fields["mistakes"]),
        labs=tuple(fields.get("labs", ())),
        has_variable_shape=fields.get("has_variable_shape", False),
    )


def list_exercises(concept: str | None = None, lab: str | None = None) -> list[Exercise]:
    """Return the exercises in order: all, those on `concept`, or those that are a step of `lab`."""
    return [
        exercise
        for exercise in map(load_exercise, load_exercise_topics())
        if concept in (None, exercise.concept) and lab in (None, *exercise.labs)
    ]
