"""Naive Bayes: P(class | x) ∝ P(class) · Π P(xⱼ | class), as if features were independent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.activations import log_softmax, softmax
from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.base import Classifier
from mlscope.algorithms.sparse import CsrMatrix
from mlscope.algorithms.validation import (
    check_at_least,
    check_counts,
    check_features,
    check_float_column,
    check_sample_weight,
    encode_classes,
    require,
)

BLOCK_SIZE = 2048  # Samples that stay in the CPU cache while every class is scored.
MAX_CATEGORY_CODE = 10_000_000


class ClassSummary(NamedTuple):
    """One fitted class, and the total weight of its samples."""

    label: Any
    weight: float


class NaiveBayes(Classifier):
    """Adds log-likelihoods to the log prior. If every likelihood is 0, the posterior is NaN."""

    class_prior_: Floats

    @property
    def class_log_prior_(self) -> Floats:
        return _compute_log(self.class_prior_)

    def compute_log_likelihood_terms(self, row: Any) -> Floats:
        """Return each ln P(xⱼ | class) of one sample, with shape (n_features, n_classes)."""
        raise NotImplementedError

    def compute_posteriors(self, terms: ArrayLike) -> Floats:
        """Return the prior, then the posterior after each term: shape (1 + n_terms, n_classes)."""
        return _normalize(np.vstack([self.class_log_prior_, terms]).cumsum(axis=0))

    def predict_joint_log_proba(self, X: ArrayLike) -> Floats:
        """Return ln P(class) + ln P(x | class), with shape (n_samples, n_classes)."""
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> Labels:
        codes = self.predict_joint_log_proba(X).argmax(axis=1)
        return self.classes_[codes]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the posterior, with shape (n_samples, n_classes)."""
        return _normalize(self.predict_joint_log_proba(X))

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Return the log posterior, which distinguishes a tiny probability from 0."""
        joint = self.predict_joint_log_proba(X)
        with np.errstate(invalid="ignore"):
            return log_softmax(joint)

    def _fit_prior(
        self, y: ArrayLike, sample_weight: ArrayLike | None, n_samples: int, prior: ArrayLike | None
    ) -> tuple[Ints, Floats]:
        """Learn the classes and their prior. Return each sample's class index and weight."""
        self.classes_, codes = encode_classes(y, n_samples)
        weights = check_sample_weight(sample_weight, n_samples)
        self.class_count_ = np.bincount(codes, weights)
        if prior is None:
            prior = self.class_count_ / self.class_count_.sum()
        self.class_prior_ = check_float_column(prior, len(self.classes_), "The prior")
        is_valid = self.class_prior_.min() >= 0 and abs(self.class_prior_.sum() - 1) < 1e-5
        if not is_valid:
            raise ValueError(f"The prior must be >= 0 and sum to 1, got {self.class_prior_}.")
        return codes, weights

    def _check_row(self, row: ArrayLike) -> Floats:
        """Return one sample with shape (1, n_features)."""
        return self._check_features(np.reshape(np.asarray(row), (1, -1)))


@dataclass(eq=False, kw_only=True)
class GaussianNB(NaiveBayes):
    """Within a class, each feature is normal, with mean `theta_` and variance `var_`.

    `var_` is `unsmoothed_var_` plus `epsilon_`, so that none is 0. As in scikit-learn, `epsilon_`
    is `var_smoothing` times the largest feature variance, which can exceed a small feature's own.
    `per_feature_smoothing` uses each feature's variance, as if the features were standardized.
    """

    priors: ArrayLike | None = None
    var_smoothing: float = 1e-9
    per_feature_smoothing: bool = False

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[ClassSummary]:
        """Fit the means and variances of one class a step. It can predict only after the last."""
        check_at_least(0, var_smoothing=self.var_smoothing)
        X = self._check_fit_features(X)
        codes, weights = self._fit_prior(y, sample_weight, len(X), self.priors)
        self.theta_, self.unsmoothed_var_ = np.empty((2, len(self.classes_), X.shape[1]))
        for code, label in enumerate(self.classes_):
            rows = (codes == code).nonzero()[0]
            fractions = weights[rows] / (self.class_count_[code] or 1)
            # Measured from one of the class's samples, a constant feature's variance is exactly 0.
            deviations, origin = X.take(rows, axis=0), X[rows[fractions.argmax()]]
            deviations -= origin
            shift = fractions.dot(deviations)
            mean_squares = fractions.dot(np.square(deviations, out=deviations))
            self.theta_[code], self.unsmoothed_var_[code] = origin + shift, mean_squares - shift**2
            yield ClassSummary(label, float(self.class_count_[code]))
        variances = self._compute_total_variances()
        reference = variances if self.per_feature_smoothing else variances.max()
        self.epsilon_ = self.var_smoothing * np.where(reference > 0, reference, 1.0)[()]
        self.var_ = self.unsmoothed_var_ + self.epsilon_
        require(
            self.var_.all(),
            f"A feature is constant within a class: raise var_smoothing from {self.var_smoothing}.",
        )

    def _compute_total_variances(self) -> Floats:
        """Return each feature's variance within the classes plus that between them."""
        fractions, means = self.class_count_ / self.class_count_.sum(), self.theta_ - self.theta_[0]
        return fractions @ (self.unsmoothed_var_ + (means - fractions @ means) ** 2)

    def compute_log_likelihood_terms(self, row: ArrayLike) -> Floats:
        """Return ln of the normal density, −½ ln(2πσ²) − (x − μ)² / 2σ², by feature and class."""
        x = self._check_row(row)
        return -0.5 * (np.log(2 * np.pi * self.var_) + (x - self.theta_) ** 2 / self.var_).T

    def predict_joint_log_proba(self, X: ArrayLike) -> Floats:
        X = self._check_features(X)
        joint = np.empty((len(self.classes_), len(X)))
        factors = -0.5 / self.var_
        for start in range(0, len(X), BLOCK_SIZE):
            block = slice(start, start + BLOCK_SIZE)
            columns = X[block].T.copy()
            for code, mean in enumerate(self.theta_):
                deviations = columns - mean[:, None]
                joint[code, block] = factors[code] @ np.square(deviations, out=deviations)
        return joint.T + (self.class_log_prior_ - 0.5 * np.log(2 * np.pi * self.var_).sum(axis=1))


@dataclass(eq=False, kw_only=True)
class DiscreteNB(NaiveBayes):
    """The base of the models that count. `alpha` is added to every count (Laplace smoothing)."""

    alpha: float = 1.0
    fit_prior: bool = True
    class_prior: ArrayLike | None = None

    def _fit_classes(
        self, y: ArrayLike, sample_weight: ArrayLike | None, n_samples: int
    ) -> tuple[Ints, Floats]:
        check_at_least(0, alpha=self.alpha)
        codes, weights = self._fit_prior(y, sample_weight, n_samples, self.class_prior)
        if self.class_prior is None and not self.fit_prior:
            self.class_prior_ = np.full(len(self.classes_), 1 / len(self.classes_))
        return codes, weights

    def _compute_log_probabilities(self, counts: Floats) -> Floats:
        """Return ln of each smoothed count's fraction of its row, with a row for each class."""
        smoothed = counts + self.alpha
        totals = smoothed.sum(axis=1, keepdims=True)
        return _compute_log(smoothed / np.where(totals > 0, totals, 1))


@dataclass(eq=False, kw_only=True)
class MultinomialNB(DiscreteNB):
    """P(word | class) = (its count in the class + α) / (all counts in the class + α · n_words).

    With α = 0, one word that a class never had gives that class probability 0. X may be sparse.
    """

    _input_tags: ClassVar = {"positive_only": True}

    def steps(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[ClassSummary]:
        """Count the words of one class a step. It can predict only after the last."""
        counts = self._check_fit_features(X, check_counts)
        codes, weights = self._fit_classes(y, sample_weight, len(counts))
        self.feature_count_ = np.empty((len(self.classes_), counts.shape[1]))
        for code, label in enumerate(self.classes_):
            rows = np.flatnonzero(codes == code)
            self.feature_count_[code] = weights[rows] @ counts[rows]
            yield ClassSummary(label, float(self.class_count_[code]))
        self.feature_log_prob_ = self._compute_log_probabilities(self.feature_count_)

    def compute_log_likelihood_terms(self, row: ArrayLike | CsrMatrix) -> Floats:
        """Return count × ln P(word | class), by word and class. An absent word adds 0."""
        x = np.asarray(check_counts(self._check_row(row)))
        return (x * np.where(x > 0, self.feature_log_prob_, 0)).T

    def predict_joint_log_proba(self, X: ArrayLike | CsrMatrix) -> Floats:
        counts = self._check_features(X, check_counts)
        is_impossible = np.isneginf(self.feature_log_prob_.T)  # Separate, since 0 × −∞ is NaN.
        joint = _multiply_counts(counts, np.where(is_impossible, 0, self.feature_log_prob_.T))
        if is_impossible.any():
            joint[_multiply_counts(counts, is_impossible.astype(np.float64)) > 0] = -np.inf
        joint += self.class_log_prior_
        return joint

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # On features that are not counts.
        return tags


@dataclass(eq=False, kw_only=True)
class CategoricalNB(DiscreteNB):
    """P(category | class) = (its count in the class + α) / (the class's count + α · n_categories).

    Categories are numbered from 0, and fractions are truncated, as in scikit-learn. A number beyond
    those of the training set is an error there; here it is no evidence, and adds 0.
    """

    _input_tags: ClassVar = {"positive_only": True, "categorical": True}

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[ClassSummary]:
        """Count the categories of one class a step. It can predict only after the last."""
        columns = self._check_fit_features(X, _check_category_codes).T
        codes, weights = self._fit_classes(y, sample_weight, columns.shape[1])
        self.n_categories_: Ints = columns[:, weights > 0].max(axis=1) + 1
        self.category_count_ = [np.empty((len(self.classes_), n)) for n in self.n_categories_]
        for code, label in enumerate(self.classes_):
            rows = np.flatnonzero((codes == code) & (weights > 0))
            for counts, column in zip(self.category_count_, columns, strict=True):
                counts[code] = np.bincount(column[rows], weights[rows], counts.shape[1])
            yield ClassSummary(label, float(self.class_count_[code]))
        self.feature_log_prob_ = list(map(self._compute_log_probabilities, self.category_count_))

    def compute_log_likelihood_terms(self, row: ArrayLike) -> Floats:
        """Return ln P(category | class), by feature and class."""
        return np.vstack(list(self._iter_terms(self._check_row(row))))

    def predict_joint_log_proba(self, X: ArrayLike) -> Floats:
        return sum(self._iter_terms(X), np.zeros(1)) + self.class_log_prior_

    def _iter_terms(self, X: ArrayLike) -> Iterator[Floats]:
        """Yield each feature's log-likelihoods, with shape (n_samples, n_classes)."""
        columns = self._check_features(X, _check_category_codes).T
        for column, log_p in zip(columns, self.feature_log_prob_, strict=True):
            yield np.vstack([log_p.T, np.zeros(len(log_p))]).take(column, axis=0, mode="clip")


@dataclass(eq=False, kw_only=True)
class MixedNB(DiscreteNB):
    """CategoricalNB on `categorical_features`, and GaussianNB, smoothed per feature, on the rest.

    `categories_` has each categorical feature's training values. scikit-learn has no such model.
    """

    categorical_features: Sequence[int] = ()
    var_smoothing: float = 1e-9

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[ClassSummary]:
        """Fit one class a step, in both models. It can predict only after the last."""
        X = self._check_fit_features(X)
        self._fit_classes(y, sample_weight, len(X))
        self.categories_ = {
            index: np.unique(X[:, index], return_counts=True)[0]
            for index in self.categorical_features
        }
        self.numeric_features_ = [i for i in range(X.shape[1]) if i not in self.categories_]
        self.gaussian_ = GaussianNB(var_smoothing=self.var_smoothing, per_feature_smoothing=True)
        self.categorical_ = CategoricalNB(alpha=self.alpha)
        fits = [model.steps(columns, y, sample_weight) for model, columns in self._iter_models(X)]
        for summaries in zip(*fits, strict=True):
            yield summaries[0]

    def get_normal_parameters(self, feature: int) -> tuple[Floats, Floats]:
        """Return a numeric feature's mean and smoothed standard deviation in each class."""
        index = self.numeric_features_.index(feature)
        return self.gaussian_.theta_[:, index], np.sqrt(self.gaussian_.var_[:, index])

    def get_category_counts(self, feature: int) -> Floats:
        """Return a categorical feature's counts, with shape (n_classes, n_categories)."""
        return self.categorical_.category_count_[list(self.categories_).index(feature)]

    def get_category_probabilities(self, feature: int) -> Floats:
        """Return a categorical feature's P(category | class), in the same shape."""
        return np.exp(self._compute_log_probabilities(self.get_category_counts(feature)))

    def compute_log_likelihood_terms(self, row: ArrayLike) -> Floats:
        models = self._iter_models(self._check_row(row))
        terms = np.vstack(
            [model.compute_log_likelihood_terms(columns) for model, columns in models]
        )
        return terms[np.argsort([*self.numeric_features_, *self.categories_])]

    def predict_joint_log_proba(self, X: ArrayLike) -> Floats:
        """Add the two models' log-likelihoods, so that the prior counts once."""
        log_likelihoods = (
            model.predict_joint_log_proba(columns) - model.class_log_prior_
            for model, columns in self._iter_models(self._check_features(X))
        )
        return sum(log_likelihoods, self.class_log_prior_)

    def _iter_models(self, X: Floats) -> Iterator[tuple[NaiveBayes, Floats]]:
        """Yield each model with its columns. An unseen category gets a code beyond the rest."""
        if self.numeric_features_:
            yield self.gaussian_, X[:, self.numeric_features_]
        if self.categories_:
            codes = [_find_codes(X[:, index], values) for index, values in self.categories_.items()]
            yield self.categorical_, np.array(codes, np.float64).T


def _check_category_codes(X: ArrayLike) -> Ints:
    codes = check_features(X)
    require(
        codes.min() >= 0,
        f"Negative values in data: X must number the categories from 0, got {codes.min()}.",
    )
    require(
        codes.max() < MAX_CATEGORY_CODE,
        f"X must hold category codes below {MAX_CATEGORY_CODE:,}, got {codes.max()}.",
    )
    return codes.astype(np.intp)


def _find_codes(values: Floats, categories: Floats) -> Ints:
    codes = categories.searchsorted(values)
    return np.where(categories.take(codes, mode="clip") == values, codes, len(categories))


def _multiply_counts(counts: Floats | CsrMatrix, matrix: Floats) -> Floats:
    """Return counts @ matrix, in column-major order, which is faster for few classes."""
    return counts @ matrix if isinstance(counts, CsrMatrix) else (matrix.T @ counts.T).T


def _compute_log(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def _normalize(joint: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return softmax(np.asfortranarray(joint))  # Column-major sums over few classes are faster.
