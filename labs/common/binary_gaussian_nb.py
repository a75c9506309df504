"""The registry's naive Bayes for a table with categories, here and in scikit-learn."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlscope import algorithms
from mlscope.algorithms.activations import softmax
from mlscope.algorithms.arrays import Bools, Floats
from mlscope.algorithms.base import Classifier
from mlscope.labs.core.dataset import Dataset

SKLEARN_DEFINITION = '''\
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler


class BinaryGaussianNB(ClassifierMixin, BaseEstimator):
    """BernoulliNB on the features with two values, and GaussianNB on the others."""

    def __init__(self, var_smoothing):
        self.var_smoothing = var_smoothing

    def fit(self, X, y):
        low, high = X.min(axis=0), X.max(axis=0)
        is_binary = ((X == low) | (X == high)).all(axis=0)
        parts = [
            (is_binary & (low < high), MinMaxScaler(), BernoulliNB(binarize=0.5)),
            (~is_binary, StandardScaler(), GaussianNB(var_smoothing=self.var_smoothing)),
        ]
        self.models_ = [
            (columns, make_pipeline(*steps).fit(X[:, columns], y))
            for columns, *steps in parts
            if columns.any()
        ]
        self.classes_, counts = np.unique(y, return_counts=True)
        self.log_prior_ = np.log(counts / len(y))
        return self

    def predict_proba(self, X):
        joint = np.tile(self.log_prior_, (len(X), 1))
        for columns, model in self.models_:
            joint += model.predict_log_proba(X[:, columns]) - self.log_prior_
        return softmax(joint, axis=1)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
'''


@dataclass(eq=False, kw_only=True)
class BinaryGaussianNB(Classifier):
    """Counts the values of each binary feature, and fits normal densities to the others.

    A one-hot feature is often constant within a class. Its normal density is then a spike, which
    outweighs every other feature.
    """

    var_smoothing: float = 1e-9

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[Any]:
        """Fit one of the two models a step."""
        X = self._check_fit_features(X)
        self.is_binary_ = find_binary_features(X)
        self.midpoints_ = (X.min(axis=0) + X.max(axis=0)) / 2
        self.categorical_ = algorithms.CategoricalNB()
        self.gaussian_ = algorithms.GaussianNB(
            var_smoothing=self.var_smoothing, per_feature_smoothing=True
        )
        for model, columns in self._iter_models(X):
            model.fit(columns, y, sample_weight)
            self.classes_, self.class_log_prior_ = model.classes_, model.class_log_prior_
            yield model

    def predict_proba(self, X: ArrayLike) -> Floats:
        log_likelihoods = (
            model.predict_joint_log_proba(columns) - self.class_log_prior_
            for model, columns in self._iter_models(self._check_features(X))
        )
        return softmax(sum(log_likelihoods, self.class_log_prior_))

    def _iter_models(self, X: Floats) -> Iterator[tuple[Any, Floats]]:
        """Yield each model that has features, with its columns."""
        if self.is_binary_.any():
            yield self.categorical_, 1.0 * np.greater(X, self.midpoints_)[:, self.is_binary_]
        if not self.is_binary_.all():
            yield self.gaussian_, X[:, ~self.is_binary_]


def find_binary_features(X: Floats) -> Bools:
    """Return whether each column has at most two distinct values, as after scaling a 0/1 one."""
    return np.all(np.equal(X, X.min(axis=0)) | np.equal(X, X.max(axis=0)), axis=0)


def has_discrete_features(data: Dataset) -> bool:
    """Return whether any feature is a category, or a number with at most two values."""
    has_categories = any(variable.levels for variable in data.variables)
    return has_categories or bool(find_binary_features(data.X_train).any())
