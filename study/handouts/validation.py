"""Find the mistakes in a handout by opening its addresses and submitting its solutions."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mlscope.content.concepts.library import get_concept_topics
from mlscope.content.concepts.page import Page, Stage
from mlscope.content.concepts.parse import FrontMatterError, KeyPath, Link, split_front_matter
from mlscope.content.errors import UserError, find_name
from mlscope.content.notes.files import read_text
from mlscope.content.notes.importer import open_handout
from mlscope.content.notes.paths import format_path, resolve_path
from mlscope.labs.core.address import Address, Step
from mlscope.labs.core.conditions import (
    evaluate_condition,
    list_condition_names,
    split_condition,
)
from mlscope.labs.core.routing import resolve_page_address
from mlscope.labs.core.view import View, move_to_step, open_view
from mlscope.study.challenges import Attempt, start_attempt
from mlscope.study.handouts.line_numbers import SourceMap

COMPARISON = re.compile(r"[<>]|[=!]=")
ESCAPED_COMMAND = re.compile(r"\$[^$]*(?:[\b\f\r\t][a-z]|\n(?:abla|eq|u)(?![a-z]))[^$]*\$")
"""A formula in which TOML has read the start of \\beta, \\frac or the like as an escape."""
BACKSLASH_ADVICE = "Put text with a backslash, such as LaTeX, in 'single quotes'."


class HandoutProblem(NamedTuple):
    line: int
    message: str
    prevents_grading: bool = False


def check_handout(path: Path | str) -> list[HandoutProblem]:
    """Return the problems in line order. A file that cannot be read raises UserError."""
    try:
        text, _ = read_text(resolve_path(path))
    except UserError as error:
        raise UserError(f"{format_path(path)[-80:]}: {error}") from None
    source = SourceMap(text)
    try:
        values, _ = split_front_matter(text, format_path(Path(path).stem))
        page = open_handout(path)
    except UserError as error:
        return [_locate_parse_error(error, source)]
    checker = HandoutChecker(page, source)
    checker.check_formulas(values)
    checker.check_address(source.find_key(("lab",)), values.get("lab") or page.lab)
    for index, card in enumerate(values.get("cards", [])):
        checker.check_address(source.find_key(("cards", index, "lab")), card.get("lab"))
    for index, fields in enumerate(values.get("challenges", [])):
        checker.check_challenge(index, has_start="start" in fields, has_stages="stages" in fields)
    for line_number, link in source.iter_links():
        checker.check_link(line_number, link)
    # One bad table fails every address that inherits it, and is reported only where it is named.
    problems: dict[tuple[int, str], HandoutProblem] = {}
    page_errors = {p.message for p in checker.problems if p.line == source.find_key(("lab",))}
    for problem in checker.problems:
        line = source.find_key(("lab",)) if problem.message in page_errors else problem.line
        earlier = problems.get((line, problem.message), problem)
        prevents_grading = problem.prevents_grading or earlier.prevents_grading
        problems[line, problem.message] = HandoutProblem(line, problem.message, prevents_grading)
    return sorted(problems.values())


def _locate_parse_error(error: UserError, source: SourceMap) -> HandoutProblem:
    match error.__cause__:
        case FrontMatterError() as cause:
            return HandoutProblem(source.find_key(cause.key_path), str(cause), True)
        case tomllib.TOMLDecodeError() as cause:
            reason = re.sub(r" \(at .*\)$", "", str(cause))
            line = source.find_syntax_error(cause)
            advice = f" {BACKSLASH_ADVICE}" if "\\" in source.lines[line - 1] else ""
            message = f"The front matter is not valid TOML: {reason}.{advice}"
            return HandoutProblem(line, message, True)
    return HandoutProblem(1, str(error), True)


class HandoutChecker:
    def __init__(self, page: Page, source: SourceMap) -> None:
        self.page, self.source = page, source
        self.problems: list[HandoutProblem] = []

    @contextmanager
    def report_errors(self, line: int, prevents_grading: bool = False) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.problems.append(HandoutProblem(line, str(error), prevents_grading))

    def check_formulas(self, value: object, key_path: KeyPath = ()) -> None:
        """Check each string in `value`, which is the front matter or its part at `key_path`."""
        if isinstance(value, dict | list):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                self.check_formulas(item, (*key_path, key))
        elif isinstance(value, str) and ESCAPED_COMMAND.search(value):
            message = f"In double quotes, this formula loses a backslash. {BACKSLASH_ADVICE}"
            self.problems.append(HandoutProblem(self.source.find_key(key_path), message))

    def check_address(self, line: int, raw_address: str | None) -> None:
        if raw_address:
            with self.report_errors(line):
                open_view(resolve_page_address(self.page, raw_address))

    def check_link(self, line: int, link: Link) -> None:
        with self.report_errors(line):
            if link.address.startswith("concept:"):
                find_name(link.address.removeprefix("concept:"), get_concept_topics(), "concept")
                return
            view = open_view(resolve_page_address(self.page, link.address))
            if COMPARISON.search(link.condition) and not evaluate_condition(link.condition, view):
                raise UserError(f"The link's condition {link.condition[:80]!r} does not hold.")

    def check_challenge(self, index: int, has_start: bool, has_stages: bool) -> None:
        challenge, key_path = self.page.challenges[index], ("challenges", index)
        start_line = self.source.find_key((*key_path, "start") if has_start else ("lab",))
        with self.report_errors(start_line, prevents_grading=True):
            attempt = start_attempt(challenge, self.page)
            attempt = replace(attempt, base=open_view(attempt.base).address)
            for stage_index in range(len(challenge.stages)):
                stage_path = (*key_path, "stages", stage_index) if has_stages else key_path
                attempt = self._check_stage(replace(attempt, stage_index=stage_index), stage_path)

    def _check_stage(self, attempt: Attempt, key_path: KeyPath) -> Attempt:
        """Return the attempt after the stage's solution, or unchanged if there is no valid one."""
        stage, base = attempt.stage, attempt.base
        change_line, check_line, solution_line = (
            self.source.find_key((*key_path, key)) for key in ("change", "check", "solution")
        )
        views = [open_view(base), open_view(move_to_step(base, "last"), clamp=True)]
        lab, problem_count = views[0].lab, len(self.problems)
        for name in stage.change:
            with self.report_errors(change_line, prevents_grading=True):
                find_name(name, [*lab.get_settings(), *lab.keys, "step"], f"{base.lab} setting")
        solution_views = []
        with self.report_errors(solution_line):
            solution_views = [open_view(a, clamp=True) for a in self._apply_solution(stage, base)]
        with self.report_errors(check_line, prevents_grading=True):
            _validate_condition(stage.check, views + solution_views)
        if len(self.problems) > problem_count:
            return attempt
        # A later stage begins where the one before ends, which only a solution can tell.
        is_base_known = all(
            each.solution for each in attempt.challenge.stages[: attempt.stage_index]
        )
        if is_base_known and attempt.judge_address(base).stage_index > attempt.stage_index:
            message = "The check already holds at the start, so there is nothing to solve."
            self.problems.append(HandoutProblem(check_line, message))
        outcomes = [attempt.judge_address(view.address) for view in solution_views]
        accepted = [each for each in outcomes if each.stage_index > attempt.stage_index]
        if outcomes and not accepted and is_base_known:
            message = f"The solution fails. A student would be told: {outcomes[-1].feedback}"
            self.problems.append(HandoutProblem(solution_line, message))
        return accepted[0] if accepted else attempt

    def _apply_solution(self, stage: Stage, base: Address) -> list[Address]:
        """Return the solved state. If it names no step, the current and the last are both tried."""
        if not stage.solution:
            return []
        solution = Address.parse(f"{base.lab}:{stage.solution.removeprefix(f'{base.lab}:')}")
        solution = solution.resolve_data_path(self.page.directory)
        steps: list[Step] = [base.step, "last"] if solution.step is None else [solution.step]
        addresses = [base if step == base.step else move_to_step(base, step) for step in steps]
        return [replace(each, values={**each.values, **solution.values}) for each in addresses]


def _validate_condition(condition: str, views: list[View]) -> None:
    """Raise UserError for a name or a clause that none of `views` can evaluate."""
    known_names = ["step", "steps", "caption", *views[0].lab.get_settings(), *views[0].lab.keys]
    known_names += [name for view in views for name in view.scene.metrics]
    for name in list_condition_names(condition, include_neighbors=True):
        find_name(name, dict.fromkeys(known_names), "metric or setting")
    for clause in split_condition(condition):
        errors = []
        for view in views:
            try:
                evaluate_condition(clause, view)
                break
            except UserError as error:
                errors.append(error)
        else:
            raise errors[0]
