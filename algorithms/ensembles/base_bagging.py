"""The base of bagging and forests: bootstrap samples, averaging and out-of-bag predictions."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats, Ints, Labels, Seed
from mlscope.algorithms.base import Classifier, Estimator, Regressor, is_classifier
from mlscope.algorithms.ensembles.base import (
    MAX_BATCH_SAMPLES,
    fit_clone,
    is_cart,
)
from mlscope.algorithms.metrics import accuracy_score, r2_score
from mlscope.algorithms.trees.impurity import proportions
from mlscope.algorithms.trees.parameters import check_integer, draw_seeds, resolve_count
from mlscope.algorithms.trees.routing import TreeSum
from mlscope.algorithms.trees.tree import Tree
from mlscope.algorithms.validation import (
    check_column,
    check_sample_weight,
    encode_classes,
    require,
)

# A fitted estimator, the indices of its features, and its bag.
FittedMember: TypeAlias = tuple[Any, Ints, Ints]


class BaggingRound(NamedTuple):
    """One more member, `estimators_[number − 1]`, and the distinct rows in and out of its bag."""

    number: int
    in_bag: int
    out_of_bag: int


class OutOfBagPrediction(NamedTuple):
    """The rows that some bag left out, each predicted by the members that were not fitted to it."""

    row_indices: Ints
    prediction: Labels
    average: Floats  # (len(row_indices), n_classes or 1)


@dataclass(eq=False, kw_only=True)
class BaseBagging(Estimator):
    """An average of estimators. With `bootstrap`, sample weights set the draw probabilities."""

    max_samples: int | float | None = None
    bootstrap: bool = True
    oob_score: bool = False
    random_state: Seed = None

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[BaggingRound]:
        """Add one member a step. The first k members do not depend on `n_estimators`."""
        self.n_estimators: int  # Each subclass has its own default.
        X = self._check_fit_features(X)
        self._n_samples = n_samples = len(X)
        y = check_column(y, n_samples)
        check_integer("n_estimators", self.n_estimators, 1)
        self._bag_size = resolve_count("max_samples", self.max_samples, n_samples)
        self._weights = None
        if sample_weight is not None:
            self._weights = check_sample_weight(sample_weight, n_samples)
        require(
            self.bootstrap or not self.oob_score or self._bag_size < n_samples,
            f"oob_score needs bootstrap=True or max_samples < {n_samples}, to leave rows out.",
        )
        self._seeds = draw_seeds(self.random_state, self.n_estimators)
        self._store_classes(y)
        self.estimators_: list[Any] = []
        self.estimators_features_: list[Ints] = []
        self._tree_sum: TreeSum | None = None

        template = self._create_template()
        is_batched = is_cart(template) and self._count_member_features() == X.shape[1]
        fit_members = self._fit_tree_batches if is_batched else self._fit_each_member
        for member, feature_indices, bag in fit_members(template, X, y):
            self.estimators_.append(member)
            self.estimators_features_.append(feature_indices)
            n_in_bag = int(np.count_nonzero(bag))
            yield BaggingRound(len(self.estimators_), n_in_bag, n_samples - n_in_bag)
        if is_batched:
            trees = [member.tree_ for member in self.estimators_]
            self._tree_sum = TreeSum(trees, map(self._get_node_outputs, trees))
        if self.oob_score:
            self._compute_oob_score(X, y)

    def draw_bag(self, index: int) -> Ints:
        """Return how many times each training row was drawn for `estimators_[index]`."""
        rng, n_samples = np.random.default_rng(self._seeds[index]), self._n_samples
        if self.bootstrap:
            probabilities = None if self._weights is None else proportions(self._weights)
            rows = rng.choice(n_samples, self._bag_size, p=probabilities)
        else:
            rows = np.arange(n_samples) if self._weights is None else np.flatnonzero(self._weights)
            if self._bag_size < len(rows):
                rows = rng.permutation(rows)[: self._bag_size]
        return np.bincount(rows, minlength=n_samples)

    def predict_member(self, index: int, X: ArrayLike) -> Floats:
        """Return one member's probabilities or predictions: (n_samples, n_classes or 1)."""
        X, feature_indices = self._check_features(X), self.estimators_features_[index]
        if len(feature_indices) < X.shape[1]:
            X = X[:, feature_indices]
        return self._predict_output(self.estimators_[index], X)

    def staged_predict(self, X: ArrayLike) -> Iterator[Labels]:
        """Yield the predictions of the first 1, 2, … members."""
        return map(self._convert_to_prediction, self._iter_staged_averages(X))

    def staged_predict_oob(self, X: ArrayLike) -> Iterator[OutOfBagPrediction]:
        """Yield the out-of-bag predictions of the first 1, 2, … members. X: the training data."""
        X = self._check_features(X)
        require(
            len(X) == self._n_samples,
            f"X must be the training data, with {self._n_samples} samples, got {len(X)}.",
        )
        sums = np.zeros((len(X), self.predict_member(0, X[:1]).shape[1]))
        member_counts = np.zeros(len(X))
        for index, _ in enumerate(self.estimators_):  # It may still be growing, in `steps`.
            if len(out_of_bag := np.flatnonzero(self.draw_bag(index) == 0)):
                sums[out_of_bag] += self.predict_member(index, X[out_of_bag])
                member_counts[out_of_bag] += 1
            rows = np.flatnonzero(member_counts)
            average = sums[rows] / member_counts[rows, None]
            yield OutOfBagPrediction(rows, self._convert_to_prediction(average), average)

    @property
    def feature_importances_(self) -> Floats:
        """The mean of the members' importances, scaled to sum to 1."""
        self._check_fitted()
        sums = np.zeros(self.n_features_in_)
        for member, indices in zip(self.estimators_, self.estimators_features_, strict=True):
            sums[indices] += member.feature_importances_
        return proportions(sums)

    def _fit_tree_batches(self, template: Any, X: Floats, y: Labels) -> Iterator[FittedMember]:
        """Grow batches of trees on one sort of the features, with each bag as a set of weights."""
        features, targets = template.prepare_data(X, y)
        all_features, batch_size = np.arange(X.shape[1]), max(1, MAX_BATCH_SAMPLES // len(X))
        for start in range(0, self.n_estimators, batch_size):
            seeds = self._seeds[start : start + batch_size]
            bags = np.array([self.draw_bag(start + index) for index in range(len(seeds))])
            trees = template.fit_copies(features, targets, self._get_bag_weights(bags), seeds)
            yield from ((tree, all_features, bag) for tree, bag in zip(trees, bags, strict=True))

    def _fit_each_member(self, template: Any, X: Floats, y: Labels) -> Iterator[FittedMember]:
        """Fit any estimator to a copy of its rows and features."""
        # `min_samples_leaf` counts distinct rows, as in a forest, so trees get repeats as weights.
        is_weighted = "min_samples_leaf" in template.get_params()
        for index, seed in enumerate(self._seeds):
            rng, bag = np.random.default_rng([seed, 1]), self.draw_bag(index)
            columns = np.sort(rng.permutation(X.shape[1])[: self._count_member_features()])
            if is_weighted or (self._weights is not None and not self.bootstrap):
                rows = np.flatnonzero(bag)
                weights = self._get_bag_weights(bag)[rows]
            else:
                rows, weights = np.arange(len(X)).repeat(bag), None
            member = fit_clone(template, X[np.ix_(rows, columns)], y[rows], weights, seed)
            yield member, columns, bag

    def _get_bag_weights(self, bag: Ints) -> Ints | Floats:
        """Return the weights to fit with. A bootstrap sample already reflects sample_weight."""
        return bag if self.bootstrap or self._weights is None else bag * self._weights

    def _compute_oob_score(self, X: Floats, y: Labels) -> None:
        ((rows, prediction, average),) = deque(self.staged_predict_oob(X), maxlen=1)
        self._oob_average = np.full((len(X), average.shape[1]), np.nan)
        self._oob_average[rows] = average
        self.oob_rows_, self.oob_score_ = rows, np.nan
        weights = check_sample_weight(self._weights, len(X))[rows]
        if weights.any():
            metric = accuracy_score if is_classifier(self) else r2_score
            self.oob_score_ = metric(y[rows], prediction, sample_weight=weights)

    def _iter_staged_averages(self, X: ArrayLike) -> Iterator[Floats]:
        X, sums = self._check_features(X), np.zeros(1)
        for index in range(len(self.estimators_)):
            sums = sums + self.predict_member(index, X)
            yield sums / (index + 1)

    def _predict_average(self, X: ArrayLike) -> Floats:
        X = self._check_features(X)
        if self._tree_sum is None:
            return deque(self._iter_staged_averages(X), maxlen=1)[0]
        return self._tree_sum.predict(X) / len(self.estimators_)

    def _create_template(self) -> Any:
        """Return the unfitted estimator that each member copies."""
        raise NotImplementedError

    def _count_member_features(self) -> int:
        return self.n_features_in_

    def _store_classes(self, y: Labels) -> None:
        pass

    def _get_node_outputs(self, tree: Tree) -> Floats:
        return tree.value

    def _predict_output(self, member: Any, X: Floats) -> Floats:
        return member.predict(X)[:, None]

    def _convert_to_prediction(self, average: Floats) -> Labels:
        return average[:, 0]


class BaseBaggingClassifier(BaseBagging, Classifier):
    """Averages its members' class probabilities, or their votes if they give none."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self._predict_average(X)

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Floats]:
        """Yield the probabilities of the first 1, 2, … members."""
        return self._iter_staged_averages(X)

    @property
    def oob_decision_function_(self) -> Floats:
        """Out-of-bag probabilities, or NaN for a row that was in every bag."""
        return self._oob_average

    def _store_classes(self, y: Labels) -> None:
        self.classes_, _ = encode_classes(y, len(y))

    def _get_node_outputs(self, tree: Tree) -> Floats:
        return tree.value / tree.weight[:, None]

    def _predict_output(self, member: Any, X: Floats) -> Floats:
        if not hasattr(member, "predict_proba"):
            return (member.predict(X)[:, None] == self.classes_).astype(np.float64)
        output = np.zeros((len(X), len(self.classes_)))  # A bag may lack a class.
        output[:, self.classes_.searchsorted(member.classes_)] = member.predict_proba(X)
        return output

    def _convert_to_prediction(self, average: Floats) -> Labels:
        return self.classes_[average.argmax(axis=1)]


class BaseBaggingRegressor(BaseBagging, Regressor):
    """Averages its members' predictions."""

    def predict(self, X: ArrayLike) -> Floats:
        return self._convert_to_prediction(self._predict_average(X))

    @property
    def oob_prediction_(self) -> Floats:
        """Out-of-bag predictions, or NaN for a row that was in every bag."""
        return self._convert_to_prediction(self._oob_average)
