"""Recommendation by matrix factorization, with the parameters of the Surprise library.

    SVD    r̂ = μ + bᵤ + bᵢ + qᵢ·pᵤ
    SVD++  r̂ = μ + bᵤ + bᵢ + qᵢ·(pᵤ + |Iᵤ|^−½ Σ yⱼ), over the items j in Iᵤ, those that u rated

X has two columns, user and item, whose ids may be of any type; y is the rating. Surprise updates
after each rating. Here a block of users is one update, computed as products of small matrices.
"""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlscope.algorithms.arrays import Floats, Ints, Labels, Seed
from mlscope.algorithms.base import Regressor, Unweighted
from mlscope.algorithms.validation import check_at_least, check_float_column, make_rng, require

# Ratings need few digits, and float32 is twice as fast.
Floats32: TypeAlias = NDArray[np.float32]
MAX_BLOCK_CELLS = 2**14
MIN_BLOCK_USERS, MAX_BLOCK_USERS = 32, 160


class Epoch(NamedTuple):
    """One pass over the ratings, and the RMSE of its errors before each update."""

    number: int
    rmse: float


class PredictionTerms(NamedTuple):
    """The terms of each prediction. A term that needs an unknown user or item is 0."""

    mean: Floats
    user_bias: Floats
    item_bias: Floats
    interaction: Floats
    implicit: Floats


class _UserBlock:
    """The ratings of consecutive users, as a small matrix of those users by their rated items."""

    def __init__(self, user: Ints, item: Ints, ratings: Floats) -> None:
        self.users = slice(user[0], user[-1] + 1)
        self.row_indices = user - user[0]
        self.items, self.column_indices = np.unique(item, return_inverse=True)
        self.flat_indices = self.row_indices * len(self.items) + self.column_indices
        self.ratings = ratings.astype(np.float32)
        self.user_counts = np.bincount(self.row_indices).astype(np.float32)
        self.item_counts = np.bincount(self.column_indices).astype(np.float32)
        # Every rating by a user updates the y of every item that the user rated.
        self.implicit_counts = np.bincount(
            self.column_indices, self.user_counts[self.row_indices]
        ).astype(np.float32)
        self._norm_factors = (self.user_counts**-0.5)[self.row_indices]

    def build_matrix(self, values: Floats32) -> Floats32:
        """Return the matrix with a value for each rating, and 0 where there is none."""
        matrix = np.zeros(len(self.user_counts) * len(self.items), np.float32)
        np.add.at(matrix, self.flat_indices, values)
        return matrix.reshape(len(self.user_counts), -1)

    def build_implicit_matrix(self) -> Floats32:
        """Return the matrix M with |Iᵤ|^−½ for each rating, so that M @ y is |Iᵤ|^−½ Σ yⱼ."""
        return self.build_matrix(self._norm_factors)


@dataclass(eq=False, kw_only=True)
class SVD(Unweighted, Regressor):
    """Learns `global_mean_`, `bu_`, `bi_`, `pu_` and `qi_`.

    `users_` and `items_` map an id to its row in those. Despite its name it does no singular value
    decomposition, which would need every rating to be known.
    """

    n_factors: int = 100
    n_epochs: int = 20
    init_mean: float = 0.0
    init_std_dev: float = 0.1
    lr_all: float = 0.005
    reg_all: float = 0.02
    random_state: Seed = None

    # X holds pairs of ids, not a numeric matrix.
    _input_tags: ClassVar = {"two_d_array": False, "sparse": False, "string": True}

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[Epoch]:
        """Yield each epoch. After each the model can predict; `n_epochs=0` only initializes it."""
        require(sample_weight is None, "A recommender takes no sample_weight.")
        require(self.lr_all > 0, f"lr_all must be > 0, got {self.lr_all}.")
        check_at_least(1, n_factors=self.n_factors)
        check_at_least(
            0, n_epochs=self.n_epochs, init_std_dev=self.init_std_dev, reg_all=self.reg_all
        )
        users, items = self._check_fit_features(X, _check_pairs).T.tolist()
        ratings = check_float_column(y, len(users))
        self.users_, self.items_ = _index_ids(users), _index_ids(items)
        has_all_ids = all(id_ is not None and id_ == id_ for id_ in [*self.users_, *self.items_])
        require(has_all_ids, "X has a missing user or item. Drop those rows first.")
        self.global_mean_ = float(ratings.mean())
        self.rating_scale_ = float(ratings.min()), float(ratings.max())
        self._blocks = _build_blocks(*self._find_indices(users, items), ratings - self.global_mean_)
        self._initialize_factors(make_rng(self.random_state))
        for number in range(1, self.n_epochs + 1):
            with np.errstate(over="ignore", invalid="ignore"):
                squared_error = sum(self._fit_block(block) for block in self._blocks)
            require(
                math.isfinite(squared_error),
                f"The factors diverged at lr_all={self.lr_all}. Lower it, or scale the ratings.",
            )
            yield Epoch(number, math.sqrt(squared_error / len(ratings)))

    def compute_prediction_terms(self, X: ArrayLike) -> PredictionTerms:
        """Return μ, bᵤ, bᵢ, qᵢ·pᵤ and the implicit term of each (user, item) pair."""
        user, item = self._find_indices(*self._check_features(X, _check_pairs).T.tolist())
        is_known_pair = (user >= 0) & (item >= 0)
        return PredictionTerms(
            np.full(len(user), self.global_mean_),
            np.where(user >= 0, self.bu_[user], np.float64(0)),
            np.where(item >= 0, self.bi_[item], np.float64(0)),
            np.where(is_known_pair, _compute_row_dot_products(self.pu_, user, self.qi_, item), 0),
            np.where(is_known_pair, self._compute_implicit_terms(user, item), 0),
        )

    def predict(self, X: ArrayLike) -> Floats:
        """Return the sum of the terms, clipped to the range of the training ratings."""
        return np.clip(np.sum(self.compute_prediction_terms(X), axis=0), *self.rating_scale_)

    def make_snapshot(self, unit: float = 1) -> Self:
        """Return a copy with the current parameters, which later epochs do not change.

        If the model is fitted to ratings divided by `unit`, the copy predicts the undivided ones.
        """
        snapshot = copy(self)
        vars(snapshot).update(
            {k: v.copy() for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        )
        if unit != 1:
            factor: Any = np.float64(unit)  # Each term is linear in exactly one of these four.
            snapshot.global_mean_, snapshot.qi_ = factor * self.global_mean_, factor * self.qi_
            snapshot.bu_, snapshot.bi_ = factor * self.bu_, factor * self.bi_
            snapshot.rating_scale_ = unit * self.rating_scale_[0], unit * self.rating_scale_[1]
        return snapshot

    def _find_indices(self, users: list[Any], items: list[Any]) -> tuple[Ints, Ints]:
        """Return each user's and item's index, or -1 for an id that is not in the training set."""
        return (
            np.fromiter(map(self.users_.get, users, repeat(-1)), np.intp, len(users)),
            np.fromiter(map(self.items_.get, items, repeat(-1)), np.intp, len(items)),
        )

    def _initialize_factors(self, rng: np.random.Generator) -> None:
        self.bu_ = np.zeros(len(self.users_), np.float32)
        self.bi_ = np.zeros(len(self.items_), np.float32)
        self.pu_ = self._draw_factors(len(self.users_), rng)
        self.qi_ = self._draw_factors(len(self.items_), rng)

    def _draw_factors(self, n_rows: int, rng: np.random.Generator) -> Floats32:
        noise = rng.standard_normal((n_rows, self.n_factors), np.float32)
        return np.float32(self.init_mean) + np.float32(self.init_std_dev) * noise

    def _fit_block(self, block: _UserBlock) -> float:
        """Take a gradient step on one block's cost, and return its squared error."""
        return self._update_factors(block, 0.0)[0]

    def _update_factors(
        self, block: _UserBlock, feedback: Floats32 | float
    ) -> tuple[float, Floats32, float]:
        """Update b, p and q. Return Σ error², each user's Σ error · q, and the curvature."""
        bu, p = self.bu_[block.users], self.pu_[block.users]
        bi, q = self.bi_[block.items], self.qi_.take(block.items, axis=0)
        errors = block.ratings - ((p + feedback) @ q.T).take(block.flat_indices)
        errors -= bu[block.row_indices] + bi[block.column_indices]
        E = block.build_matrix(errors)
        error_term, curvature = E @ q, _estimate_curvature(q, block.column_indices)
        self._apply_gradient(p, error_term, block.user_counts, curvature)
        user_vectors = p + feedback  # Per-rating updates would also use the updated p.
        self._apply_gradient(
            q,
            E.T @ user_vectors,
            block.item_counts,
            _estimate_curvature(user_vectors, block.row_indices),
        )
        self._apply_gradient(bu, np.bincount(block.row_indices, errors), block.user_counts, 1)
        self._apply_gradient(bi, np.bincount(block.column_indices, errors), block.item_counts, 1)
        self.bi_[block.items], self.qi_[block.items] = bi, q
        return float(errors @ errors), error_term, curvature

    def _apply_gradient(
        self, values: Floats32, error_term: NDArray[Any], count: Floats32, curvature: float
    ) -> None:
        """Take each row's `count` steps of values += lr · (error term − reg · values) at once.

        Sequential steps would each reduce the error for the next. Simultaneous ones can overshoot,
        so the rate is capped where they would remove over a quarter of the error.
        """
        rate = 1 / np.maximum(4 * (curvature + self.reg_all) * count, 1 / self.lr_all)
        columns = values.T
        columns *= 1 - self.reg_all * count * rate
        columns += rate * error_term.T

    def _compute_implicit_terms(self, user: Ints, item: Ints) -> Floats:
        return np.zeros(len(user))


@dataclass(eq=False, kw_only=True)
class SVDpp(SVD):
    """Adds implicit feedback: the set of items that a user rated, whatever the ratings."""

    n_factors: int = 20
    lr_all: float = 0.007

    @cached_property
    def feedback_(self) -> Floats32:
        """Each user's |Iᵤ|^−½ Σ yⱼ. The cache is cleared whenever y changes."""
        return np.vstack(
            [block.build_implicit_matrix() @ self.yj_[block.items] for block in self._blocks]
        )

    def _initialize_factors(self, rng: np.random.Generator) -> None:
        super()._initialize_factors(rng)
        self.yj_ = self._draw_factors(len(self.items_), rng)
        vars(self).pop("feedback_", None)

    def _fit_block(self, block: _UserBlock) -> float:
        implicit_matrix, y = block.build_implicit_matrix(), self.yj_.take(block.items, axis=0)
        squared_error, error_term, curvature = self._update_factors(block, implicit_matrix @ y)
        self._apply_gradient(y, implicit_matrix.T @ error_term, block.implicit_counts, curvature)
        self.yj_[block.items] = y
        vars(self).pop("feedback_", None)
        return squared_error

    def _compute_implicit_terms(self, user: Ints, item: Ints) -> Floats:
        return _compute_row_dot_products(self.feedback_, user, self.qi_, item)


def _check_pairs(X: ArrayLike) -> Labels:
    pairs = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
    is_valid = pairs.ndim == 2 and pairs.shape[1] == 2 and len(pairs)
    require(is_valid, f"X must be (user, item) pairs, with shape (n, 2), got {pairs.shape}.")
    return pairs


def _index_ids(ids: list[Any]) -> dict[Any, int]:
    return {id_: row for row, id_ in enumerate(dict.fromkeys(ids))}


def _build_blocks(user: Ints, item: Ints, ratings: Floats) -> list[_UserBlock]:
    """Group the ratings by user, into blocks whose matrices stay small."""
    # A block of n users has rated at most about n × ratings_per_user items.
    ratings_per_user = len(user) / (user.max() + 1)
    size = max(MAX_BLOCK_CELLS / (item.max() + 1), (MAX_BLOCK_CELLS / ratings_per_user) ** 0.5)
    size = int(min(max(size, MIN_BLOCK_USERS), MAX_BLOCK_USERS))
    order = np.argsort(user, kind="stable")  # Otherwise ties depend on the processor.
    boundaries = user[order].searchsorted(np.arange(size, user.max() + 1, size))
    return [
        _UserBlock(user[rows], item[rows], ratings[rows]) for rows in np.split(order, boundaries)
    ]


def _estimate_curvature(factors: Floats32, rows: Ints) -> float:
    """Estimate an upper bound on the largest eigenvalue of these rows' second moment."""
    sample = factors.take(rows[:: len(rows) // 32 + 1], axis=0)
    products = sample.dot(sample.T).ravel()
    return math.sqrt(products @ products) / len(sample)


def _compute_row_dot_products(a: Floats32, a_rows: Ints, b: Floats32, b_rows: Ints) -> Floats:
    """Return a[i]·b[j] for each pair of rows, in blocks so that no copy is large."""
    blocks = (slice(start, start + 1024) for start in range(0, len(a_rows), 1024))
    return np.concatenate([np.vecdot(a[a_rows[s]], b[b_rows[s]]) for s in blocks], dtype=np.float64)
