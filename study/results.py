"""Checked answers, exam scores, challenge submissions and passed exercises, in the store."""

import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from mlscope.content.storage.store import Statement, Store


@dataclass(frozen=True)
class ExamScore:
    title: str
    date: str
    seed: int
    score: int
    max_score: int


def record_answer(store: Store, concept: str, prompt: str, response: str, is_correct: bool) -> None:
    """Record an answer in ask mode, which counts toward the mastery of `concept`."""
    store.write([build_answer_statement(None, prompt, concept, response, is_correct)])


def build_answer_statement(
    exam_id: str | None, question: str, concept: str, response: str, is_correct: bool
) -> Statement:
    """Return the insert for one answer. In an exam it replaces the question's earlier answer."""
    values = (exam_id, question, concept, response, bool(is_correct), time.time())
    return "REPLACE INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?)", values


def get_answers_by_concept(store: Store) -> dict[str, list[bool]]:
    """Return whether each checked answer was correct, oldest first."""
    answers = defaultdict(list)
    for concept, is_correct in store.read("SELECT concept, is_correct FROM answers ORDER BY id"):
        answers[concept].append(bool(is_correct))
    return dict(answers)


def get_exam_scores(store: Store) -> list[ExamScore]:
    """Return the score of every exam and topic test, newest first."""
    rows = store.read(
        "SELECT title, exams.at, seed, sum(is_correct), question_count"
        " FROM exams JOIN answers ON exam = exams.id GROUP BY exams.id ORDER BY exams.rowid DESC"
    )
    return [
        ExamScore(title, str(date.fromtimestamp(started_at)), seed, score, question_count)
        for title, started_at, seed, score, question_count in rows
    ]


def get_solved_challenges(store: Store) -> dict[str, str]:
    """Return the address that solved each solved challenge, by its id, oldest first."""
    return dict(store.read("SELECT challenge, address FROM solved ORDER BY at"))


def count_wrong_submissions(store: Store) -> dict[str, int]:
    query = "SELECT challenge, count() FROM submissions WHERE NOT is_correct GROUP BY challenge"
    return dict(store.read(query))


def get_submitted_goals(store: Store) -> dict[str, str]:
    """Return the goal of each challenge that has a submission, by its id."""
    return dict(store.read("SELECT challenge, goal FROM submissions ORDER BY id"))


def record_passed_exercise(store: Store, exercise_id: str) -> None:
    statement = "INSERT OR IGNORE INTO passed_exercises VALUES (?, ?)"
    store.write([(statement, (exercise_id, time.time()))])


def get_passed_exercises(store: Store) -> list[str]:
    """Return the ids of the passed exercises, in the order in which they first passed."""
    return [row[0] for row in store.read("SELECT exercise FROM passed_exercises ORDER BY rowid")]
