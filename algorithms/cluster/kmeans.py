"""k-means by Lloyd's algorithm: assign each sample to its nearest center, then move the centers."""

import math
from collections.abc import Generator, Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats, Ints, Seed, find_column_argmax
from mlscope.algorithms.base import Clusterer
from mlscope.algorithms.decomposition import Projection
from mlscope.algorithms.metrics.distance_matrix import (
    compute_squared_norms,
    find_origin,
    iter_blocks,
)
from mlscope.algorithms.validation import (
    check_at_least,
    check_choice,
    check_features,
    check_sample_weight,
    make_rng,
    require,
)


@dataclass(slots=True)
class LloydStep:
    """The state after an assignment or an update. A run starts and ends with an assignment."""

    run_index: int  # Which of the n_init runs.
    iteration: int  # The number of updates so far.
    centers: Floats  # (n_clusters, n_features)
    labels: Ints  # (n_samples,)
    X: Floats = field(repr=False)  # The training data, shared by all steps.
    weights: Floats = field(repr=False)

    @property
    def inertia(self) -> float:
        """The weighted sum of squared distances from each sample to its center."""
        return float(self.weights @ compute_squared_errors(self.X, self.centers, self.labels))


@dataclass(slots=True)
class Assignment(LloydStep):
    """Each sample took the label of its nearest center."""

    changed_count: int  # The samples whose label changed: all of them at first.


@dataclass(slots=True)
class CenterUpdate(LloydStep):
    """Each center moved to the mean of its samples."""

    previous_centers: Floats
    cluster_sizes: Floats  # (n_clusters,): the total weight of each cluster.
    relocated_indices: Ints  # The samples that were moved into empty clusters first.


def compute_squared_errors(X: Floats, centers: Floats, labels: Ints) -> Floats:
    """Return each sample's squared distance to its own center."""
    errors = np.empty(len(X))
    for block in iter_blocks(*X.shape):
        errors[block] = compute_squared_norms(centers.take(labels[block], axis=0) - X[block])
    return errors


def build_columns(X: Floats, origin: Floats) -> Floats:
    """Return (X − origin)ᵀ above a row of ones, with shape (n_features + 1, n_samples).

    The origin preserves precision, and the ones let a matrix product add a constant term.
    """
    columns = np.empty((X.shape[1] + 1, len(X)))
    columns[-1] = 1
    for block in iter_blocks(*X.shape):  # A transposition is faster within the CPU cache.
        np.subtract(X[block].T, origin[:, None], out=columns[:-1, block])
    return columns


def assign_labels(columns: Floats, centers: Floats) -> Ints:
    """Return the index of each sample's nearest center. A tie goes to the first.

    ‖x − c‖² = ‖x‖² − 2 (x·c − ‖c‖²/2), so the nearest center has the largest x·c − ‖c‖²/2.
    columns comes from `build_columns`, and centers are measured from the same origin.
    """
    labels = np.empty(columns.shape[1], dtype=np.intp)
    coefficients = np.concatenate([centers, compute_squared_norms(centers)[:, None] / -2], axis=1)
    for block in iter_blocks(len(labels), len(centers)):
        labels[block] = find_column_argmax(coefficients @ columns[:, block])
    return labels


def compute_sum_changes(
    columns: Floats, weights: Floats, old_labels: Ints, labels: Ints, n_clusters: int
) -> Floats:
    """Return the change in each cluster's weighted sum of samples, a row for each cluster.

    Only the samples whose label changed are read, and after a few iterations those are few.
    An old label of −1 stands for no cluster.
    """
    moved = (labels != old_labels).nonzero()[0]
    changes = np.zeros((n_clusters, len(columns)))
    for block in iter_blocks(len(moved), n_clusters):
        rows = moved[block]
        signs, indices = np.zeros((len(rows), n_clusters + 1)), np.arange(len(rows))
        signs[indices, labels[rows]] = moved_weights = weights[rows]
        signs[indices, old_labels[rows]] = -moved_weights
        changes += signs.T[:-1] @ columns.take(rows, axis=1).T
    return changes


def fill_empty_clusters(X: Floats, weights: Floats, centers: Floats, labels: Ints) -> Ints:
    """Return labels in which each empty cluster has one of the samples farthest from a center."""
    empty_clusters = np.flatnonzero(np.bincount(labels, weights, len(centers)) == 0)
    errors = compute_squared_errors(X, centers, labels)
    farthest = np.argsort(-errors * (weights > 0), kind="stable")[: len(empty_clusters)]
    # A sample that is at its center, up to rounding, would only duplicate that center.
    farthest = farthest[errors[farthest] > 1e-24 * compute_squared_norms(X[farthest])]
    labels = labels.copy()
    labels[farthest] = empty_clusters[: len(farthest)]
    return labels


def choose_kmeans_plusplus(
    columns: Floats, n_clusters: int, weights: Floats, rng: np.random.Generator
) -> Ints:
    """Return the indices of n_clusters samples, chosen by greedy k-means++.

    Candidates are drawn with probability proportional to their squared distance from the nearest
    center so far. The candidate that lowers the inertia most becomes the next center.
    columns comes from `build_columns`.
    """

    def draw_indices(masses: Floats, count: int) -> Ints:
        cumulative = masses.cumsum()
        return cumulative.searchsorted(rng.random(count) * cumulative[-1])

    def compute_squares(indices: Ints | list[int]) -> Floats:
        """Return −2 x·c + ‖c‖² + ‖x‖² = ‖x − c‖², with one row for each sample c in indices."""
        coefficients = -2 * columns.T[indices]
        coefficients[:, -1] = norms[indices]
        squares = coefficients.dot(columns)
        squares += norms
        return squares

    norms = compute_squared_norms(columns[:-1].T)
    indices = draw_indices(weights, 1).tolist()
    nearest_squares = compute_squares(indices)[0]
    for _ in range(1, n_clusters):
        masses = weights * np.maximum(nearest_squares, 0)
        candidates = draw_indices(masses, 2 + int(math.log(n_clusters)))
        squares = compute_squares(candidates)
        best = np.minimum(squares, nearest_squares, out=squares).dot(weights).argmin()
        indices.append(candidates[best])
        nearest_squares = squares[best]
    return np.array(indices)


@dataclass(eq=False)
class KMeans(Clusterer, Projection):
    """Find n_clusters centers that locally minimize the inertia.

    `init` is "k-means++", "random" or an array of shape (n_clusters, n_features). Of n_init runs,
    the one with the lowest inertia is kept; "auto" is 10 runs for "random" and otherwise 1. A run
    stops when no label changes, or when the centers' total squared shift is at most tol times
    the mean variance of the features.
    """

    n_clusters: int = 8
    _: KW_ONLY
    init: str | ArrayLike = "k-means++"
    n_init: int | str = "auto"
    max_iter: int = 300
    tol: float = 1e-4
    random_state: Seed = None

    def steps(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Iterator[Assignment | CenterUpdate]:
        """Yield each assignment and each update of every run. y is ignored."""
        X = self._check_fit_features(X)
        weights = check_sample_weight(sample_weight, len(X))
        check_at_least(1, n_clusters=self.n_clusters, max_iter=self.max_iter)
        check_at_least(0, tol=self.tol)
        require(
            self.n_clusters <= len(X),
            f"n_samples={len(X)} should be >= n_clusters={self.n_clusters}.",
        )
        rng = make_rng(self.random_state)
        self._origin = find_origin(X)
        columns = build_columns(X, self._origin)
        for run_index in range(self._count_runs()):
            centers = self._initialize_centers(X, columns, weights, rng)
            result, n_iter = yield from self._run_lloyd(X, columns, weights, centers, run_index)
            inertia = result.inertia
            if run_index == 0 or inertia < self.inertia_:
                self.inertia_: float = inertia
                self.cluster_centers_, self.labels_ = result.centers, result.labels
                self.n_iter_, self.best_run_index_ = n_iter, run_index

    def _count_runs(self) -> int:
        if isinstance(self.n_init, str):
            check_choice("n_init", self.n_init, ["auto"])
            return 10 if isinstance(self.init, str) and self.init == "random" else 1
        check_at_least(1, n_init=self.n_init)
        return self.n_init if isinstance(self.init, str) else 1

    def _initialize_centers(
        self, X: Floats, columns: Floats, weights: Floats, rng: np.random.Generator
    ) -> Floats:
        if not isinstance(self.init, str):
            shape, expected = np.shape(self.init), (self.n_clusters, X.shape[1])
            require(shape == expected, f"init must have shape {expected}, got {shape}.")
            return check_features(self.init)
        check_choice("init", self.init, ["k-means++", "random"])
        if self.init == "random":
            return X[rng.choice(len(X), self.n_clusters, replace=False, p=weights / weights.sum())]
        return X[choose_kmeans_plusplus(columns, self.n_clusters, weights, rng)]

    def _run_lloyd(
        self, X: Floats, columns: Floats, weights: Floats, centers: Floats, run_index: int
    ) -> Generator[Assignment | CenterUpdate, None, tuple[Assignment, int]]:
        """Yield one run's steps. Return its last assignment and its number of iterations."""
        origin, n_clusters = self._origin, self.n_clusters
        variances = compute_squared_norms(columns) / len(X) - (columns @ columns[-1] / len(X)) ** 2
        max_shift = self.tol * variances[:-1].sum() / X.shape[1]

        labels = assign_labels(columns, centers - origin)
        yield Assignment(run_index, 0, centers, labels, X, weights, len(X))
        sums, members = np.zeros((n_clusters, len(columns))), np.full(len(X), -1)
        for iteration in range(1, self.max_iter + 1):
            old_members, members, relocated = members, labels, labels[:0]
            sizes: Any = np.bincount(labels, weights, n_clusters)
            if np.count_nonzero(sizes) < n_clusters:
                members = fill_empty_clusters(X, weights, centers, labels)
                sizes = np.bincount(members, weights, n_clusters)
                relocated = (members != labels).nonzero()[0]
            sums += compute_sum_changes(columns, weights, old_members, members, n_clusters)
            previous, divisors = centers, sizes[:, None]
            offsets = np.divide(sums[:, :-1], divisors, out=centers - origin, where=divisors > 0)
            centers = origin + offsets  # A cluster that is still empty keeps its center.
            yield CenterUpdate(
                run_index, iteration, centers, members, X, weights, previous, sizes, relocated
            )

            labels = assign_labels(columns, centers - origin)
            changed_count = int(np.count_nonzero(labels != members))
            result = Assignment(run_index, iteration, centers, labels, X, weights, changed_count)
            yield result
            if np.vdot(shifts := centers - previous, shifts) <= max_shift:
                break
            if changed_count == 0:  # scikit-learn counts this assignment as an iteration.
                return result, min(iteration + 1, self.max_iter)
        return result, iteration

    def predict(self, X: ArrayLike) -> Ints:
        """Return the index of each sample's nearest center."""
        columns = build_columns(self._check_features(X), self._origin)
        return assign_labels(columns, self.cluster_centers_ - self._origin)

    def transform(self, X: ArrayLike) -> Floats:
        """Return the distances to the centers, with shape (n_samples, n_clusters)."""
        X = self._check_features(X)
        return np.sqrt([compute_squared_norms(X - center) for center in self.cluster_centers_]).T

    def score(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the inertia of X."""
        labels = self.predict(X)
        errors = compute_squared_errors(check_features(X), self.cluster_centers_, labels)
        return -float(check_sample_weight(sample_weight, len(errors)) @ errors)
