"""Discriminant analysis: fit a Gaussian to each class, and classify by Bayes' rule.

Covariances are maximum-likelihood estimates, as in scikit-learn: they divide by the sample count.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.activations import log_softmax, softmax
from mlscope.algorithms.arrays import Floats, Labels
from mlscope.algorithms.base import Classifier, Unweighted
from mlscope.algorithms.centering import CenteredMatrix
from mlscope.algorithms.decomposition import Projection, compute_principal_axes
from mlscope.algorithms.metrics.distance_matrix import compute_squared_norms
from mlscope.algorithms.validation import check_choice, check_float_column, encode_classes, require

MIN_COVARIANCE_TOL = 1e-4  # A covariance matrix keeps about 7 digits of a spread this small.


@dataclass(frozen=True, slots=True)
class ClassFit:
    """The Gaussian of one class."""

    class_index: int  # Into classes_.
    sample_count: int
    prior: float
    mean: Floats  # (n_features,)
    deviations: CenteredMatrix = field(repr=False)

    @property
    def covariance(self) -> Floats:
        """The class's own covariance, before any pooling or regularization."""
        return self.deviations.gram / self.sample_count


def fit_class_gaussian(X: Floats, class_index: int, prior: float) -> ClassFit:
    """Return the Gaussian of one class's rows X, with shape (n_samples, n_features)."""
    deviations = CenteredMatrix(X)
    return ClassFit(class_index, len(X), prior, deviations.mean, deviations)


def shrink_covariance(fit: ClassFit, shrinkage: float | str) -> Floats:
    """Return (1 − shrinkage) Σ + shrinkage · mean variance · I.

    "auto" takes Ledoit and Wolf's estimate of the best shrinkage, on standardized features.
    """
    covariance = fit.covariance
    identity = np.eye(len(covariance))
    scales = np.ones(len(covariance))
    if isinstance(shrinkage, str):
        scales = np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), 1))
        covariance = covariance / np.outer(scales, scales)
    target = covariance.diagonal().mean() * identity
    if isinstance(shrinkage, str):
        fourth_moment = np.mean(compute_squared_norms(fit.deviations.to_array() / scales) ** 2)
        sampling_error = (fourth_moment - np.sum(covariance**2)) / fit.sample_count
        distance = np.sum((covariance - target) ** 2)
        shrinkage = float(min(sampling_error, distance) / distance) if distance else 0.0
    return ((1 - shrinkage) * covariance + shrinkage * target) * np.outer(scales, scales)


def _decompose_covariance(covariance: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the features' scales, and the standardized features' principal spreads and axes."""
    scales = np.sqrt(covariance.diagonal())
    scales[scales == 0] = 1
    eigenvalues, eigenvectors = np.linalg.eigh(covariance / scales / scales[:, None])
    return scales, np.sqrt(np.abs(eigenvalues[::-1])), eigenvectors.T[::-1]


def _decompose_pooled_deviations(fits: list[ClassFit], tol: float) -> tuple[Floats, Floats, Floats]:
    """Decompose the within-class covariance, from the samples if it is large or too imprecise."""
    n_samples = sum(fit.sample_count for fit in fits)
    if n_samples > len(fits[0].mean) and tol >= MIN_COVARIANCE_TOL:
        return _decompose_covariance(reduce(np.add, (f.deviations.gram for f in fits)) / n_samples)
    deviations = np.concatenate([fit.deviations.to_array() for fit in fits]) / np.sqrt(n_samples)
    scales = np.sqrt(compute_squared_norms(deviations.T))
    scales[scales == 0] = 1
    return scales, *np.linalg.svd(deviations / scales, full_matrices=False)[1:]


class BaseDiscriminantAnalysis(Unweighted, Classifier):
    """A subclass turns the classes' Gaussians into discriminant functions."""

    priors: ArrayLike | None

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[ClassFit]:
        """Yield each class's Gaussian. The model can predict once the steps are exhausted."""
        X = self._check_fit_features(X)
        require(sample_weight is None, f"{type(self).__name__} does not support sample_weight.")
        self.classes_, codes = encode_classes(y, len(X))
        require(len(self.classes_) > 1, "y has only one class, but at least 2 are required.")
        self.priors_ = np.bincount(codes) / len(X)
        if self.priors is not None:
            priors = check_float_column(self.priors, len(self.classes_), "priors")
            require(priors.min() >= 0 < priors.sum(), f"priors must be >= 0, got {priors}.")
            self.priors_ = priors / priors.sum()
        with np.errstate(divide="ignore"):
            self._log_priors = np.log(self.priors_)
        fits = []
        for class_index, prior in enumerate(self.priors_.tolist()):
            rows = X.take((codes == class_index).nonzero()[0], axis=0)
            fits.append(fit_class_gaussian(rows, class_index, prior))
            yield fits[-1]
        self.means_ = np.array([fit.mean for fit in fits])
        self._fit_discriminants(fits)

    def _fit_discriminants(self, fits: list[ClassFit]) -> None:
        raise NotImplementedError

    def compute_discriminants(self, X: ArrayLike) -> Floats:
        """Return ln(prior · density) up to a constant a row, with shape (n_samples, n_classes)."""
        raise NotImplementedError

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the discriminants, or for two classes the log-odds of the second."""
        scores = self.compute_discriminants(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the posterior probabilities, with shape (n_samples, n_classes)."""
        return softmax(self.compute_discriminants(X))

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Return the logarithms of the posterior probabilities."""
        return log_softmax(self.compute_discriminants(X))

    def predict(self, X: ArrayLike) -> Labels:
        """Return the class with the largest discriminant."""
        codes = self.compute_discriminants(X).argmax(axis=1)
        return self.classes_[codes]


@dataclass(eq=False)
class LinearDiscriminantAnalysis(BaseDiscriminantAnalysis, Projection):
    """All classes share one covariance, so the decision boundaries are linear.

    solver="svd" ignores the directions in which the standardized within-class deviation is at
    most tol. "lsqr" and "eigen" are one method here, which accepts shrinkage: "auto", or 0 to 1.
    `transform` projects onto the n_components directions that best separate the class means.
    """

    solver: str = "svd"
    shrinkage: float | str | None = None
    priors: ArrayLike | None = None
    n_components: int | None = None
    store_covariance: bool = False
    tol: float = 1e-4

    def _fit_discriminants(self, fits: list[ClassFit]) -> None:
        check_choice("solver", self.solver, ["svd", "lsqr", "eigen"])
        max_components = min(len(fits) - 1, self.n_features_in_)
        require(
            self.n_components is None or 1 <= self.n_components <= max_components,
            f"n_components must be between 1 and min(n_features, n_classes - 1)={max_components}, "
            f"got {self.n_components}.",
        )
        whitening = self._compute_whitening(fits)
        self.xbar_ = self.priors_ @ self.means_
        whitened_means = (self.means_ - self.xbar_) @ whitening

        # After whitening, the discriminant directions are the principal axes of the class means.
        weighted_means = np.sqrt(self.priors_)[:, None] * whitened_means
        _, spreads, axes = np.linalg.svd(weighted_means, full_matrices=False)
        self.scalings_ = whitening @ axes[spreads > self.tol * spreads[0]].T
        self._n_outputs = self.n_components or max_components
        self.explained_variance_ratio_ = (spreads**2 / (spreads @ spreads or 1))[: self._n_outputs]

        self._class_coef = whitened_means @ whitening.T
        self._class_offsets = self._log_priors - compute_squared_norms(whitened_means) / 2
        self.coef_ = self._class_coef
        self.intercept_ = self._class_offsets - self._class_coef @ self.xbar_
        if len(fits) == 2:
            self.coef_, self.intercept_ = np.diff(self.coef_, axis=0), np.diff(self.intercept_)

    def _compute_whitening(self, fits: list[ClassFit]) -> Floats:
        """Return W (n_features, rank), such that X @ W has the identity as shared covariance."""
        shrinkage = self.shrinkage or 0.0
        require(
            shrinkage == "auto" if isinstance(shrinkage, str) else 0 <= shrinkage <= 1,
            f"shrinkage must be None, 'auto' or between 0 and 1, got {shrinkage!r}.",
        )
        if self.store_covariance or self.solver != "svd":
            self.covariance_ = np.sum([f.prior * shrink_covariance(f, shrinkage) for f in fits], 0)
        if self.solver == "svd":
            require(not shrinkage, "shrinkage requires solver='lsqr' or solver='eigen'.")
            scales, spreads, axes = _decompose_pooled_deviations(fits, self.tol)
        else:
            scales, spreads, axes = _decompose_covariance(self.covariance_)
        is_kept = spreads > self.tol
        require(is_kept.any(), "No feature of X varies within a class, so the covariance is 0.")
        return (axes[is_kept] / scales).T / spreads[is_kept]

    def compute_discriminants(self, X: ArrayLike) -> Floats:
        """Return xᵀΣ⁻¹μ − ½ μᵀΣ⁻¹μ + ln prior, with x and μ measured from `xbar_`."""
        centered = self._check_features(X) - self.xbar_
        return (self._class_coef @ centered.T).T + self._class_offsets

    def transform(self, X: ArrayLike) -> Floats:
        """Return the discriminant coordinates, with shape (n_samples, n_components)."""
        return (self._check_features(X) - self.xbar_) @ self.scalings_[:, : self._n_outputs]


@dataclass(eq=False, kw_only=True)
class QuadraticDiscriminantAnalysis(BaseDiscriminantAnalysis):
    """Each class has its own covariance, so the decision boundaries are quadratic.

    A covariance Σ becomes (1 − reg_param) Σ + reg_param · I. Its eigenvalues are `scalings_`,
    and its eigenvectors `rotations_`. An eigenvalue <= tol is refused as singular.
    """

    priors: ArrayLike | None = None
    reg_param: float = 0.0
    store_covariance: bool = False
    tol: float = 1e-4

    def _fit_discriminants(self, fits: list[ClassFit]) -> None:
        reg_param, n_features = self.reg_param, self.n_features_in_
        require(0 <= reg_param <= 1, f"reg_param must be between 0 and 1, got {reg_param}.")
        self.scalings_: list[Floats] = []
        self.rotations_: list[Floats] = []
        for fit, label in zip(fits, self.classes_.tolist(), strict=True):
            require(fit.sample_count > 1, f"Class {label!r} has 1 sample, so it has no covariance.")
            deviations = fit.deviations
            if fit.sample_count < n_features:  # Rows of zeros give it all n_features axes.
                padding = np.zeros((n_features - fit.sample_count, n_features))
                deviations = CenteredMatrix(np.vstack([deviations.to_array(), padding]))
            floor = reg_param * fit.sample_count
            singular_values, axes = compute_principal_axes(deviations, floor)
            variances = (1 - reg_param) * singular_values**2 / fit.sample_count + reg_param
            if variances[-1] <= self.tol:
                raise np.linalg.LinAlgError(
                    f"The covariance matrix of class {label!r} is not full rank: it has the "
                    f"eigenvalue {variances[-1]:.3g} <= tol={self.tol}. Increase reg_param."
                )
            self.scalings_.append(variances)
            self.rotations_.append(axes.T)
        if self.store_covariance:
            pairs = zip(self.rotations_, self.scalings_, strict=True)
            self.covariance_ = [rotation * variances @ rotation.T for rotation, variances in pairs]

    def compute_discriminants(self, X: ArrayLike) -> Floats:
        """Return −½ (x − μ)ᵀΣ⁻¹(x − μ) − ½ ln|Σ| + ln prior."""
        X = self._check_features(X)
        scores = []
        classes = zip(self.means_, self.rotations_, self.scalings_, strict=True)
        for mean, rotation, variances in classes:
            whitened = (X - mean) @ (rotation / np.sqrt(variances))
            scores.append(-(compute_squared_norms(whitened) + np.log(variances).sum()) / 2)
        return np.array(scores).T + self._log_priors
