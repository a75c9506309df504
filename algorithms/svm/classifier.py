"""The support vector classifier: the boundary with the widest soft margin."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.base import Classifier
from mlscope.algorithms.metrics.distance_matrix import find_origin, iter_blocks
from mlscope.algorithms.svm.kernels import KERNELS, Kernel
from mlscope.algorithms.svm.smo import SmoSolver, Update
from mlscope.algorithms.validation import (
    apply_class_weight,
    check_at_least,
    check_choice,
    check_sample_weight,
    encode_classes,
    require,
)


@dataclass(eq=False, kw_only=True)
class SVC(Classifier):
    """Minimize ½‖w‖² + C · Σ hinge loss, in the feature space of a kernel.

    gamma is a number, "scale" for 1 / (n_features · X.var()), or "auto" for 1 / n_features.
    With more than two classes, each pair of classes has a model, and the models vote. Kernel rows
    are cached in cache_size megabytes. max_iter limits each model's updates; −1 is no limit.
    """

    C: float = 1.0
    kernel: str = "rbf"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    tol: float = 1e-3
    cache_size: float = 200
    class_weight: Mapping[Any, float] | str | None = None
    max_iter: int = -1
    decision_function_shape: str = "ovr"

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[Update]:
        """Yield each solver update, for one pair of classes after another."""
        X, codes, bounds = self._prepare_problem(X, y, sample_weight)
        solutions = []
        for solver in self._iter_solvers(X, codes, bounds):
            yield from solver.iter_updates(self.tol, np.inf if self.max_iter < 0 else self.max_iter)
            solutions.append(solver)
        self._store_solutions(X, codes, solutions)

    def copy_after_updates(
        self,
        updates: Sequence[Update],
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Return the model as it was after the first updates of `steps(X, y, sample_weight)`."""
        model = copy(self)
        X, codes, bounds = model._prepare_problem(X, y, sample_weight)
        solvers = list(model._iter_solvers(X, codes, bounds))
        for solver in solvers:
            solver.replay([u for u in updates if u.class_indices == solver.class_indices])
        model._store_solutions(X, codes, solvers)
        return model

    def _prepare_problem(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[Floats, Ints, Floats]:
        """Validate the input. Return X, the class indices and each sample's upper bound on α."""
        X = self._check_fit_features(X)
        check_choice("kernel", self.kernel, KERNELS)
        check_choice("decision_function_shape", self.decision_function_shape, ["ovr", "ovo"])
        check_at_least(0, degree=self.degree, cache_size=self.cache_size)
        check_at_least(-1, max_iter=self.max_iter)
        require(0 < self.C < np.inf, f"C must be finite and > 0, got {self.C}.")
        require(self.tol > 0, f"tol must be > 0, got {self.tol}.")
        require(np.isfinite(self.coef0), f"coef0 must be finite, got {self.coef0}.")
        self.classes_, codes = encode_classes(y, len(X))
        require(len(self.classes_) > 1, "y has only one class, but at least 2 are required.")
        weights = check_sample_weight(sample_weight, len(X))
        weights = apply_class_weight(self.class_weight, self.classes_, codes, weights)
        require(np.bincount(codes, weights).all(), "Every class needs a sample_weight > 0.")
        gamma = self._resolve_gamma(X)
        self.kernel_ = Kernel(self.kernel, gamma, self.degree, self.coef0, find_origin(X))
        return X, codes, self.C * weights

    def _resolve_gamma(self, X: Floats) -> float:
        if not isinstance(self.gamma, str):
            check_at_least(0, gamma=self.gamma)
            return self.gamma
        check_choice("gamma", self.gamma, ["scale", "auto"])
        return 1 / ((X.shape[1] * (float(X.var()) if self.gamma == "scale" else 1)) or 1)

    def list_class_pairs(self) -> list[tuple[int, int]]:
        """Return each model's (positive, negative) class indices, in scikit-learn's order."""
        n_classes = len(self.classes_)
        return [(1, 0)] if n_classes == 2 else list(combinations(range(n_classes), 2))

    def _iter_solvers(self, X: Floats, codes: Ints, bounds: Floats) -> Iterator[SmoSolver]:
        for pair in self.list_class_pairs():
            rows = np.flatnonzero(((codes == pair[0]) | (codes == pair[1])) & (bounds > 0))
            signed_bounds = np.where(codes[rows] == pair[0], bounds[rows], -bounds[rows])
            yield SmoSolver(X[rows], signed_bounds, self.kernel_, self.cache_size * 1e6, pair, rows)

    def _store_solutions(self, X: Floats, codes: Ints, solvers: list[SmoSolver]) -> None:
        """Set the fitted attributes. A sample has one row of dual_coef_ for each other class."""
        n_classes = len(self.classes_)
        coefficients = np.zeros((n_classes - 1, len(X)))
        for solver in solvers:
            rows = solver.sample_indices
            other_class = sum(solver.class_indices) - codes[rows]
            coefficients[other_class - (other_class > codes[rows]), rows] = solver.coefficients
        support = np.flatnonzero(coefficients.any(axis=0))
        self.support_ = support[np.argsort(codes[support], kind="stable")]
        self.support_vectors_, self.dual_coef_ = X[self.support_], coefficients[:, self.support_]
        self.n_support_ = np.bincount(codes[support], minlength=n_classes)
        self.intercept_ = np.array([solver.compute_intercept() for solver in solvers])
        self.n_iter_ = np.array([solver.update_count for solver in solvers])

    def _sum_over_support(self, values: Floats) -> Floats:
        """Return Σ β · values for each model: (n_rows, n_support) to (n_rows, n_models)."""
        stops = self.n_support_.cumsum()
        classes = map(slice, stops - self.n_support_, stops)
        sums = [values[:, vectors] @ self.dual_coef_[:, vectors].T for vectors in classes]
        pairs = map(sorted, self.list_class_pairs())
        return np.column_stack([sums[a][:, b - 1] + sums[b][:, a] for a, b in pairs])

    @property
    def coef_(self) -> Floats:
        """The weights w = Σ β x of a linear kernel, with shape (n_models, n_features)."""
        if self.kernel != "linear":
            raise AttributeError(f"coef_ requires kernel='linear', got {self.kernel!r}.")
        self._check_fitted()
        return self._sum_over_support(self.support_vectors_.T).T

    @property
    def predict_proba(self) -> NoReturn:
        """Absent, so that `hasattr` is false: a margin is not a probability."""
        raise AttributeError("SVC has no predict_proba. Use decision_function.")

    def compute_pair_scores(self, X: ArrayLike) -> Floats:
        """Return Σ β K(support vector, x) + b, with shape (n_samples, n_models)."""
        X = self._check_features(X)
        if self.kernel == "linear":
            return X @ self.coef_.T + self.intercept_
        left, right = self.kernel_.factor(X)[0], self.kernel_.factor(self.support_vectors_)[1]
        blocks = iter_blocks(len(X), len(self.support_) // 4)
        sums = [self._sum_over_support(self.kernel_.apply(left[rows] @ right)) for rows in blocks]
        return np.concatenate(sums) + self.intercept_

    def _count_votes(self, scores: Floats) -> tuple[Floats, Floats]:
        """Return each class's votes and summed scores, both with shape (n_samples, n_classes)."""
        positive, negative = np.eye(len(self.classes_))[np.transpose(self.list_class_pairs())]
        return (scores > 0) @ positive + (scores <= 0) @ negative, scores @ (positive - negative)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return scores with shape (n_samples,) for two classes, positive for the second.

        With more classes, "ovo" gives each model's score. "ovr" gives each class's votes, plus
        its summed scores mapped into (−⅓, ⅓).
        """
        scores = self.compute_pair_scores(X)
        if len(self.classes_) == 2:
            return scores[:, 0]
        if self.decision_function_shape == "ovo":
            return scores
        votes, totals = self._count_votes(scores)
        return votes + totals / (3 * (np.abs(totals) + 1))

    def predict(self, X: ArrayLike) -> Labels:
        """Return the class with the most votes. A tie goes to the first class."""
        votes = self._count_votes(self.compute_pair_scores(X))[0]
        return self.classes_[votes.argmax(axis=1)]
