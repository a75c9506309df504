"""Grade a directory of submissions by replaying each address under its challenge's rules."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from mlscope.content.concepts.page import Challenge, Page, Stage
from mlscope.content.errors import UserError
from mlscope.content.notes.paths import format_path
from mlscope.labs.core.progress import report_progress
from mlscope.labs.core.routing import resolve_page_address
from mlscope.study.challenges import start_attempt
from mlscope.study.handouts.submissions import Submission, get_local_id, read_submission


@dataclass(frozen=True)
class Grade:
    name: str
    challenges: dict[str, bool]
    rejections: dict[str, str]
    """Why each address that was submitted but not accepted fails, by challenge id."""

    @property
    def score(self) -> int:
        return sum(self.challenges.values())


def read_submissions(directory: Path) -> tuple[list[Submission], list[str]]:
    """Return the submissions under `directory` in order of name, and warnings about its files."""
    if not os.path.isdir(directory):  # noqa: PTH112 Path's can raise.
        raise UserError(f"{format_path(directory)[-80:]} is not a directory of submissions.")
    submissions, warnings = [], []
    # A course platform downloads each student's file into a subdirectory.
    for path in sorted(directory.rglob("*")):
        relative_path = path.relative_to(directory)
        if os.path.isdir(path) or any(part.startswith(".") for part in relative_path.parts):  # noqa: PTH112
            continue
        try:
            submissions.append(read_submission(path))
        except UserError as error:
            warnings.append(f"{format_path(relative_path)} is not graded. {error}")
    name_counts = Counter(submission.name for submission in submissions)
    warnings += [f"{name} has {n} submissions." for name, n in name_counts.items() if n > 1]
    return sorted(submissions, key=lambda submission: submission.name.casefold()), warnings


def grade_submissions(page: Page, submissions: list[Submission]) -> list[Grade]:
    rejections: dict[str, dict[str, str | None]] = {}
    for challenge in page.challenges:
        challenge_id = get_local_id(challenge)
        addresses = {
            s.challenges[challenge_id] for s in submissions if challenge_id in s.challenges
        }
        rejections[challenge_id] = _replay_addresses(page, challenge, addresses)
    grades = []
    for name, submitted in submissions:
        reasons = {id: rejections[id][submitted[id]] for id in rejections if id in submitted}
        is_solved = {id: id in reasons and reasons[id] is None for id in rejections}
        grades.append(Grade(name, is_solved, {id: text for id, text in reasons.items() if text}))
    return grades


def _replay_addresses(
    page: Page, challenge: Challenge, raw_addresses: Iterable[str]
) -> dict[str, str | None]:
    """Return why each address is rejected, or None if it solves the challenge.

    An address is the state after the last stage, so any stage's settings may have changed.
    """
    allowed_names = tuple(name for stage in challenge.stages for name in stage.change)
    last_stage = Stage(challenge.stages[-1].check, allowed_names)
    attempt = start_attempt(replace(challenge, stages=(last_stage,)), page)
    rejections: dict[str, str | None] = {}
    # In sorted order, the addresses that share a run are adjacent and reuse it.
    ordered_addresses = sorted(raw_addresses)
    for index, raw_address in enumerate(ordered_addresses):
        report_progress(f"Grading {get_local_id(challenge)}", index / len(ordered_addresses))
        try:
            outcome = attempt.judge_address(resolve_page_address(page, raw_address))
            rejections[raw_address] = None if outcome.is_solved else outcome.feedback
        except UserError as error:
            rejections[raw_address] = str(error)
        except Exception as error:  # One student's address must not stop the class's grades.
            rejections[raw_address] = f"The lab failed with {type(error).__name__}."
    return rejections
