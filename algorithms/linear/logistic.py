"""Logistic regression: a linear score, mapped to a probability and fitted by maximum likelihood."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.activations import sigmoid, softmax
from mlscope.algorithms.arrays import Floats, Labels, Seed, find_column_argmax
from mlscope.algorithms.base import Classifier
from mlscope.algorithms.linear.base import check_linear_features
from mlscope.algorithms.linear.log_loss import LogLoss, SparseLogLoss
from mlscope.algorithms.linear.newton import minimize_log_loss, minimize_sparse_log_loss
from mlscope.algorithms.sparse import CsrMatrix
from mlscope.algorithms.validation import (
    apply_class_weight,
    check_at_least,
    check_choice,
    check_sample_weight,
    check_sparse_features,
    encode_classes,
    require,
)

SOLVERS = ("lbfgs", "newton-cg", "newton-cholesky", "sag", "saga")


class Iteration(NamedTuple):
    """The model after `number` iterations. At 0 every coefficient is 0."""

    number: int
    coef: Floats  # Shape (1, n_features) for two classes, and otherwise (n_classes, n_features).
    intercept: Floats
    log_likelihood: float  # Σ ln(the probability of each sample's true class).
    penalty: float  # The solver minimizes penalty − log_likelihood.
    method: str  # "start", "newton", "quasi-newton" for a large X, "proximal" for a sparse one.
    converged: bool
    separable: bool  # Known by now to have no finite optimum. Never true with a penalty.


@dataclass(eq=False, kw_only=True)
class LogisticRegression(Classifier):
    """Minimize −log-likelihood + (l1_ratio · Σ|w| + (1 − l1_ratio) · ½Σw²) / C.

    `l1_ratio` is 0 for the L2 penalty and 1 for L1, and `C=np.inf` means no penalty. Without one,
    classes that a hyperplane separates, even in part, have no finite optimum: the solver stops
    when the decrease is negligible, and `separable_` is true.

    `solver` and `random_state` are accepted for scikit-learn's sake and have no effect: each of
    SOLVERS has the same optimum, and Newton's method finds it.
    """

    C: float = 1.0
    l1_ratio: float = 0.0
    tol: float = 1e-4
    fit_intercept: bool = True
    class_weight: Mapping[Any, float] | str | None = None
    max_iter: int = 100
    random_state: Seed = None
    solver: str = "lbfgs"

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[Iteration]:
        """Yield the start, and then each iteration of Newton's method."""
        loss = self._build_loss(X, y, sample_weight)
        if isinstance(loss, LogLoss):
            states = minimize_log_loss(loss, self.tol)
        else:
            states = minimize_sparse_log_loss(loss, self.tol)
        uncentering = np.append(-loss.means, 1)[: loss.shape[1]]  # b = centered b − w·means
        for number, state in enumerate(islice(states, self.max_iter + 1)):
            evaluation = state.evaluation
            coef, intercept = evaluation.coef[:, : len(loss.means)], evaluation.coef @ uncentering
            if len(coef) > 1:  # Softmax ignores a common shift.
                intercept -= intercept.sum() / len(coef)
            iteration = Iteration(
                number,
                coef,
                intercept,
                evaluation.log_likelihood,
                evaluation.cost + evaluation.log_likelihood,
                state.method,
                state.is_finished and not state.is_separable,
                state.is_separable,
            )
            self.coef_, self.intercept_, self.n_iter_ = coef, intercept, np.array([number])
            self.converged_, self.separable_ = iteration.converged, iteration.separable
            yield iteration

    def _build_loss(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> LogLoss | SparseLogLoss:
        require(self.C > 0, f"C must be > 0, got {self.C}. Use np.inf for no penalty.")
        require(0 <= self.l1_ratio <= 1, f"l1_ratio must be in [0, 1], got {self.l1_ratio}.")
        check_choice("solver", self.solver, SOLVERS)
        check_at_least(0, max_iter=self.max_iter, tol=self.tol)
        X = self._check_fit_features(X, check_linear_features)
        self.classes_, codes = encode_classes(y, len(X))
        n_classes = len(self.classes_)
        require(n_classes > 1, f"y must have at least 2 classes, got {n_classes} class.")
        weights = check_sample_weight(sample_weight, len(X))
        weights = apply_class_weight(self.class_weight, self.classes_, codes, weights)
        if not weights.all():
            X, codes, weights = X[weights > 0], codes[weights > 0], weights[weights > 0]
        l1, l2 = self.l1_ratio / self.C, (1 - self.l1_ratio) / self.C
        loss_class = SparseLogLoss if isinstance(X, CsrMatrix) else LogLoss
        return loss_class(X, codes, n_classes, weights, l1, l2, self.fit_intercept)

    def _compute_scores(self, X: ArrayLike) -> Floats:
        """Return w·x + b with shape (n_outputs, n_samples), the layout that numpy sums fastest."""
        features = self._check_features(X, check_sparse_features)
        is_sparse = isinstance(features, CsrMatrix)
        scores = (features @ self.coef_.T).T if is_sparse else self.coef_ @ np.transpose(features)
        scores += self.intercept_[:, None]
        return scores

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the second class's log-odds, or scores with shape (n_samples, n_classes)."""
        scores = self._compute_scores(X)
        return scores[0] if len(scores) == 1 else scores.T

    def predict_proba(self, X: ArrayLike) -> Floats:
        scores = self._compute_scores(X)
        if len(scores) == 1:
            return sigmoid(np.concatenate([-scores, scores])).T
        return softmax(scores, axis=0).T

    def predict(self, X: ArrayLike) -> Labels:
        scores = self.decision_function(X)
        return self.classes_.take(scores > 0 if scores.ndim == 1 else find_column_argmax(scores.T))
