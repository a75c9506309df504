"""A table of ratings: which columns hold users and items, and the part that is drawn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Bools, Floats, Ints, Labels
from mlscope.content.errors import UserError, join_names
from mlscope.content.tables.table import Column
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.encoding import Variable

UNKNOWN_CODE, UNKNOWN_NAME = -1, "(new)"
"""The code and the name of a user or an item that the model was not trained on."""
DRAWN_USER_COUNT, DRAWN_ITEM_COUNT = 5, 9
ROLE_NAMES = {
    "user": "user|customer|member|reader|viewer|listener|reviewer|rater|critic|person|student",
    "item": "item|movie|film|book|isbn|product|place|restaurant|song|track|game|joke|title",
}


def infer_id_column(role: str, columns: Sequence[Column], other: str | None) -> str:
    """Return the one column that clearly holds the users, or the items, or else ask for it."""

    def has_role_name(column: Column, role: str) -> bool:
        pattern = rf"({ROLE_NAMES[role]})s?[\W_]?(id|name|no)?"
        return bool(re.fullmatch(pattern, column.name.casefold()))

    opposite = "item" if role == "user" else "user"
    assigned = [c for c in columns if (c.name == other if other else has_role_name(c, opposite))]
    unassigned = [column for column in columns if column not in assigned]
    matches = [column for column in unassigned if has_role_name(column, role)]
    if not matches and len(assigned) == 1:
        matches = (
            unassigned
            if len(unassigned) == 1
            else [c for c in unassigned if c.kind in ("id", "category")]
        )
    if len(matches) != 1:
        raise UserError(
            "Say which columns hold who rated what, with --set user=COLUMN --set item=COLUMN. "
            f"Choose from {join_names([column.name for column in columns], 12)}."
        )
    return matches[0].name


def add_id_features(data: Dataset, columns: Sequence[Column]) -> Dataset:
    """Return the rows that name both a user and an item, with those two as their features."""
    ids = np.column_stack([column.values[data.row_indices] for column in columns])
    kept = np.isfinite(ids[:, 0]) & np.isfinite(ids[:, 1])
    is_held_out = np.bincount(data.test, minlength=len(kept))[kept] > 0
    if is_held_out.all():
        raise UserError("No training row names both a user and an item. Choose other columns.")
    variables, codes = [], []
    for column, values in zip(columns, ids[kept].T, strict=True):
        distinct, inverse = np.unique(values, return_inverse=True)
        variables.append(Variable(column.name, tuple(map(column.format_value, distinct))))
        codes.append(inverse)
    return replace(
        data,
        variables=tuple(variables),
        raw=np.column_stack(codes).astype(float),
        y=data.y[kept],
        row_indices=data.row_indices[kept],
        train=np.flatnonzero(~is_held_out),
        test=np.flatnonzero(is_held_out),
        category_encoding="codes",
    )


@dataclass(frozen=True, eq=False)
class IdIndex:
    """The users, or the items. The first few of `order` are drawn, and then the unknown one."""

    variable: Variable
    order: Ints
    drawn_count: int

    def get_name(self, code: int) -> str:
        return UNKNOWN_NAME if code == UNKNOWN_CODE else self.variable.levels[code]

    @cached_property
    def codes(self) -> dict[str, int]:
        order = self.order.tolist()
        order.insert(self.drawn_count, UNKNOWN_CODE)
        return {self.get_name(code): code for code in order}

    @cached_property
    def names(self) -> list[str]:
        return list(self.codes)

    def list_drawn(self, chosen: int) -> list[int]:
        """Return those to draw. One chosen from further down takes the last position."""
        codes = [*self.order[: self.drawn_count].tolist(), UNKNOWN_CODE]
        return codes if chosen in codes else [*codes[:-2], chosen, UNKNOWN_CODE]


class Ratings:
    """Ratings by user and item, ordered so that the densest part of their matrix is first."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.pairs: Ints = data.raw.astype(np.intp)
        user, item = self.pairs.T
        self.is_held_out = np.bincount(data.test, minlength=len(user)) > 0
        self.items = IdIndex(data.variables[1], _sort_by_count(np.bincount(item)), DRAWN_ITEM_COUNT)
        is_drawn = self.items.order.argsort()[item] < DRAWN_ITEM_COUNT
        self.users = IdIndex(
            data.variables[0], _order_users(user, is_drawn, data.y), DRAWN_USER_COUNT
        )
        self._by_user = np.split(np.argsort(user, kind="stable"), np.bincount(user).cumsum())

        # The best example is a drawn one with a held-out rating.
        user_rank = self.users.order.argsort()[user]
        is_visible = is_drawn & (user_rank < DRAWN_USER_COUNT)
        deviation = abs(data.y - data.y_train.mean())
        self.example_pair = self.pairs[
            np.lexsort([-user_rank, deviation, self.is_held_out, is_visible])[-1]
        ]

    def get_user_rows(self, user: int, is_held_out: bool = False) -> Ints:
        """Return a user's training or held-out rows. The last list, an unknown user's, is empty."""
        rows = self._by_user[user]
        return rows[self.is_held_out[rows] == is_held_out]

    def collect_ratings(self, user: int, is_held_out: bool = False) -> dict[int, float]:
        """Return a user's rating of each item: the mean, if they rated it more than once."""
        rows = self.get_user_rows(user, is_held_out)
        items = self.pairs[rows, 1]
        counts, sums = np.bincount(items), np.bincount(items, self.data.y[rows])
        return dict(zip(items.tolist(), (sums[items] / counts[items]).tolist(), strict=True))


def _sort_by_count(counts: Ints | Floats) -> Ints:
    return np.argsort(-counts, kind="stable")


def _order_users(user: Ints, is_drawn: Bools, y: Labels) -> Ints:
    """Order users by how many drawn items they rated, after a few active ones who disagree."""
    counts = np.bincount(user, is_drawn)
    order, means = _sort_by_count(counts), np.bincount(user, is_drawn * y) / counts.clip(1)
    active_codes = sorted(order[: 6 * DRAWN_USER_COUNT].tolist(), key=lambda code: -means[code])
    first = [
        active_codes[round(index)]
        for index in np.linspace(0, len(active_codes) - 1, DRAWN_USER_COUNT)
    ]
    return np.array(list(dict.fromkeys([*first, *order.tolist()])))
