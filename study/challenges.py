"""A challenge is solved by submitting a lab state that meets each of its stages in turn."""

import os
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from mlscope.content.concepts.page import Challenge, Page, Stage
from mlscope.content.errors import UserError
from mlscope.content.storage.store import Statement, Store
from mlscope.content.tables.catalog import BUILT_IN
from mlscope.labs.core.address import TABLE_KEYS, Address
from mlscope.labs.core.conditions import (
    evaluate_condition,
    list_condition_names,
    resolve_name,
    split_condition,
)
from mlscope.labs.core.formatting import format_compact
from mlscope.labs.core.metric_names import format_metric_name
from mlscope.labs.core.registry import load_lab_class
from mlscope.labs.core.routing import resolve_page_address
from mlscope.labs.core.settings import format_setting
from mlscope.labs.core.view import View, open_view, validate_address


@dataclass(frozen=True)
class Attempt:
    challenge: Challenge
    directory: Path | None
    """The directory of the handout that sets the challenge. None for a built-in one."""
    base: Address
    """The state in which the current stage began, or the solution once all stages are met."""
    stage_index: int = 0
    wrong_count: int = 0
    feedback: str = ""
    """The response to the last submission."""

    @property
    def is_solved(self) -> bool:
        return self.stage_index == len(self.challenge.stages)

    @property
    def stage(self) -> Stage:
        return self.challenge.stages[self.stage_index]

    def judge_address(self, address: Address) -> Self:
        """Return the attempt after `address` is submitted. Nothing is recorded."""
        if self.is_solved:
            return self
        if forbidden_names := self.find_forbidden_changes(address):
            return self._reject(_describe_forbidden_changes(forbidden_names))
        view = open_view(address, otherwise="last", clamp=True, defer=True)
        if failure := _describe_failure(self.stage.check, view):
            return self._reject(failure)
        # A view setting, such as the row to explain, may differ only if the check ignores it.
        view_names = self._list_changed_settings(view.address, is_view=True)
        base_values = {k: v for k, v in self.base.values.items() if k in view_names}
        reverted = view.address.without(*view_names)
        reverted = replace(reverted, values={**reverted.values, **base_values})
        if view_names and _describe_failure(
            self.stage.check, open_view(reverted, clamp=True, defer=True)
        ):
            return self._reject(_describe_forbidden_changes(view_names))
        stage_index, stage_count = self.stage_index + 1, len(self.challenge.stages)
        feedback = (
            "Solved."
            if stage_index == stage_count
            else f"Correct: {stage_index} of {stage_count} parts done."
        )
        return replace(self, base=view.address, stage_index=stage_index, feedback=feedback)

    def find_forbidden_changes(self, address: Address) -> list[str]:
        """Return what differs from `base` although the stage does not allow it.

        It runs no lab, and reads no table but the challenge's own.
        """
        address = validate_address(address)
        if address.lab != self.base.lab:
            return ["the lab"]
        table, base_table = _normalize_table(address), _normalize_table(self.base)
        changed_keys = [key for key in TABLE_KEYS if table.get(key) != base_table.get(key)]
        if "data" in changed_keys and not self._is_available_table(table.get("data")):
            return ["data"]
        forbidden_keys = [key for key in changed_keys if key not in self.stage.change]
        return forbidden_keys or self._list_changed_settings(address, is_view=False)

    def _list_changed_settings(self, address: Address, is_view: bool) -> list[str]:
        lab_class = load_lab_class(address.lab)
        names = [
            name
            for name, setting in lab_class.get_settings().items()
            if setting.view == is_view and name not in self.stage.change
            if address.values.get(name) != self.base.values.get(name)
            if name in address.values or not setting.resets_on_step
        ]
        if is_view:
            return names
        # Parsed values are compared, so that typing a default is no change.
        lab, base_lab = lab_class(address), lab_class(self.base)
        return [name for name in names if getattr(lab, name) != getattr(base_lab, name)]

    def _is_available_table(self, source: str | None) -> bool:
        """A handout that lets `data` change offers the built-in tables and the files beside it."""
        if self.directory is None or source is None or source in BUILT_IN:
            return True
        return Path(source).is_relative_to(self.directory)

    def _reject(self, feedback: str) -> Self:
        return replace(self, wrong_count=self.wrong_count + 1, feedback=feedback)


def start_attempt(challenge: Challenge, page: Page) -> Attempt:
    """Begin a challenge of `page`. The attempt's `base` is the address to open."""
    start = validate_address(resolve_page_address(page, challenge.start))
    return Attempt(challenge, page.directory, start)


def submit_attempt(store: Store, attempt: Attempt, address: Address) -> Attempt:
    """Judge the lab state at `address`, record the submission, and return the new attempt."""
    if attempt.is_solved:
        return attempt
    judged = attempt.judge_address(address)
    challenge, now = attempt.challenge, time.time()
    is_correct = judged.stage_index > attempt.stage_index
    portable_address = format_portable_address(address, attempt.directory)
    row = (challenge.id, challenge.goal, portable_address, is_correct, now)
    statements: list[Statement] = [("INSERT INTO submissions VALUES (NULL, ?, ?, ?, ?, ?)", row)]
    if judged.is_solved:
        solution = (challenge.id, portable_address, now)
        statements.append(("REPLACE INTO solved VALUES (?, ?, ?)", solution))
    store.write(statements)
    return judged


def format_portable_address(address: Address, directory: Path | None) -> str:
    """Name a handout's table relative to `directory`, as the handout itself does."""
    table_path = Path(address.values.get("data", ""))
    if directory and table_path.is_relative_to(directory):
        address = address.set("data", table_path.relative_to(directory).as_posix())
    return str(address)


def _normalize_table(address: Address) -> dict[str, str]:
    table = address.table
    return table | {"data": os.path.normpath(table["data"])} if "data" in table else table


def _describe_forbidden_changes(names: list[str]) -> str:
    return f"You changed {', '.join(names)}, which this challenge does not allow."


def _format_fact(name: str, value: object, view: View) -> str:
    """A setting keeps the name under which it is listed, and a metric is put in words."""
    label = name if name in view.lab.get_settings() else format_metric_name(name)
    text = format_compact(value) if isinstance(value, float) else format_setting(value)
    return f"{label} = {text}"


def _describe_failure(check: str, view: View) -> str | None:
    """Name the values that fail `check`, but not the bounds, which may be the answer."""
    for clause in split_condition(check):
        names = list_condition_names(clause)
        try:
            if evaluate_condition(clause, view):
                continue
            values = {name: resolve_name(name, view) for name in names}
        except UserError as error:  # A metric may exist only at some steps.
            return f"This state cannot meet the goal. {error}"
        facts = [
            _format_fact(name, value, view)
            for name, value in values.items()
            if name not in ("caption", "steps")
        ]
        if "steps" in names and "step" in names and view.step < view.lab.last_step:
            return "Not yet: submit a later step, such as the last."
        return f"Not yet: the goal is not met{' with ' * bool(facts)}{' and '.join(facts)}."
    return None
