"""Gaussian mixtures, fitted by expectation-maximization (EM).

The kernels take `columns`, which is X transposed, because numpy is fastest along a long last axis.
"""

from collections.abc import Generator, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Floats, Ints, Seed, use_small_buffers
from mlscope.algorithms.base import Unweighted
from mlscope.algorithms.cluster.kmeans import KMeans, build_columns, choose_kmeans_plusplus
from mlscope.algorithms.metrics.distance_matrix import find_origin, iter_blocks
from mlscope.algorithms.validation import check_at_least, check_choice, make_rng, require

COVARIANCE_TYPES = ("full", "tied", "diag", "spherical")
INIT_METHODS = ("kmeans", "k-means++", "random", "random_from_data")
MIN_LOG_RATIO = -200.0  # Smaller responsibilities lead to subnormal floats, which are slow.
# Expanding (x − μ)² into x² − 2xμ + μ² is fast, but loses digits as μ² / variance grows.
MAX_CANCELLATION = 1e6


def sum_scaled_squares(columns: Floats, means: Floats, precisions: Floats) -> Floats:
    """Return Σ precision · (x − mean)², shape (k, n_samples). means and precisions are (k, d)."""
    constants = (precisions * means**2).sum(axis=1, keepdims=True)
    if constants.max() <= MAX_CANCELLATION:
        return precisions @ columns**2 - (2 * precisions * means) @ columns + constants
    components = zip(means, precisions, strict=True)
    return np.array([precision @ (columns - mean[:, None]) ** 2 for mean, precision in components])


def estimate_variances(columns: Floats, shares: Floats, means: Floats) -> Floats:
    """Return Σ share · (x − mean)², with shape (k, d). Each row of shares sums to 1."""
    variances = shares @ (columns**2).T - means**2
    if (means**2 <= MAX_CANCELLATION * variances).all():
        return variances
    components = zip(means, shares, strict=True)
    return np.array([(columns - mean[:, None]) ** 2 @ share for mean, share in components])


def iter_deviations(columns: Floats, means: Floats) -> Iterator[tuple[slice, Floats]]:
    """Yield each block of samples, and its x − mean with shape (k, d, block size)."""
    for block in iter_blocks(columns.shape[1], min(means.size, 128)):
        yield block, columns[:, block] - means[:, :, None]


def estimate_covariances(columns: Floats, shares: Floats, means: Floats) -> Floats:
    """Return Σ share · (x − mean)(x − mean)ᵀ, with shape (k, d, d)."""
    covariances = np.zeros((*means.shape, len(columns)))
    for block, deviations in iter_deviations(columns, means):
        deviations *= np.sqrt(shares[:, None, block])
        covariances += deviations @ deviations.mT
    return covariances


@dataclass(frozen=True, slots=True)
class Mixture:
    """The parameters of k Gaussians in d dimensions."""

    weights: Floats  # (k,)
    means: Floats  # (k, d)
    covariances: Floats  # "full": (k, d, d); "tied": (d, d); "diag": (k, d); "spherical": (k,)
    covariance_type: str

    @property
    def has_matrices(self) -> bool:
        """Whether `covariances` holds matrices, and not only variances."""
        return self.covariance_type in ("full", "tied")

    def get_full_covariances(self) -> Floats:
        """Return the covariance matrices with shape (k, d, d), for every covariance_type."""
        k, d = self.means.shape
        if self.has_matrices:
            return np.broadcast_to(self.covariances, (k, d, d))
        return self.covariances.reshape(k, -1, 1) * np.eye(d)

    def factor_precisions(self) -> Floats:
        """Return upper triangular factors P with P Pᵀ = Σ⁻¹, in the shape of `covariances`."""
        message = "A component's covariance is singular. Increase reg_covar, or scale the features."
        if not self.has_matrices:
            require(self.covariances.min() > 0, message)
            return 1 / np.sqrt(self.covariances)
        try:
            return np.linalg.inv(np.linalg.cholesky(self.covariances).mT)
        except np.linalg.LinAlgError:
            raise ValueError(message) from None

    def compute_log_joint(self, columns: Floats) -> Floats:
        """Return ln(weight · density), with shape (k, n_samples). columns is (d, n_samples)."""
        k, d = self.means.shape
        factors = self.factor_precisions()
        if self.covariance_type == "full":
            diagonals = factors.diagonal(axis1=1, axis2=2)
            squares = np.empty((k, columns.shape[1]))  # Squared Mahalanobis distances.
            for block, deviations in iter_deviations(columns, self.means):
                whitened = factors.mT @ deviations
                np.einsum("kij,kij->kj", whitened, whitened, out=squares[:, block])
        elif self.covariance_type == "tied":
            diagonals = np.broadcast_to(factors.diagonal(), (k, d))
            whitened = factors.T @ columns
            squares = sum_scaled_squares(whitened, self.means @ factors, np.ones((k, d)))
        else:
            diagonals = np.broadcast_to(factors.reshape(k, -1), (k, d))
            squares = sum_scaled_squares(columns, self.means, diagonals**2)
        with np.errstate(divide="ignore"):
            log_scales = np.log(self.weights) + np.log(diagonals / np.sqrt(2 * np.pi)).sum(axis=1)
        squares *= -0.5
        squares += log_scales[:, None]
        return squares


@dataclass(frozen=True, slots=True)
class ExpectationStep:
    """Each sample was shared among the components, in proportion to weight · density."""

    run_index: int  # Which of the n_init runs.
    iteration: int  # From 1.
    mixture: Mixture
    responsibilities: Floats  # (n_samples, n_components); each row sums to 1.
    log_likelihood: float  # The mean over the samples, under `mixture`.


@dataclass(frozen=True, slots=True)
class MaximizationStep:
    """Each component was refitted to the samples, weighted by its responsibilities."""

    run_index: int
    iteration: int
    mixture: Mixture  # The new parameters.
    component_sizes: Floats  # (n_components,): the sums of the responsibilities.
    is_converged: bool


@use_small_buffers()
def compute_responsibilities(columns: Floats, mixture: Mixture) -> tuple[Floats, Floats]:
    """The E step: return the responsibilities (k, n_samples) and log densities (n_samples,)."""
    log_joint = mixture.compute_log_joint(columns)
    largest = log_joint.max(axis=0)
    log_joint -= largest
    ratios = np.exp(log_joint.clip(MIN_LOG_RATIO, 0, out=log_joint), out=log_joint)
    totals = ratios.sum(axis=0)
    ratios /= totals
    return ratios, largest + np.log(totals)


@use_small_buffers()
def estimate_mixture(
    columns: Floats, responsibilities: Floats, covariance_type: str, reg_covar: float
) -> Mixture:
    """The M step: return the weighted proportions, means and covariances."""
    sizes = responsibilities.sum(axis=1) + 10 * np.finfo(float).eps  # Never 0.
    weights = sizes / sizes.sum()
    means = responsibilities @ columns.T / sizes[:, None]
    shares, ridge = responsibilities / sizes[:, None], reg_covar * np.eye(len(columns))
    if covariance_type == "full":
        covariances = estimate_covariances(columns, shares, means) + ridge
    elif covariance_type == "tied":
        covariances = (columns * (weights @ shares)) @ columns.T - (means.T * weights) @ means
        if np.square(means).max() > MAX_CANCELLATION * np.linalg.eigvalsh(covariances)[0]:
            covariances = np.tensordot(weights, estimate_covariances(columns, shares, means), 1)
        covariances = (covariances + covariances.T) / 2 + ridge
    else:
        variances = estimate_variances(columns, shares, means) + reg_covar
        covariances = variances if covariance_type == "diag" else variances.mean(axis=1)
    return Mixture(weights, means, covariances, covariance_type)


def _check_initial_value(name: str, value: ArrayLike, expected_shape: tuple[int, ...]) -> Floats:
    array = np.array(value, dtype=np.float64)
    require(
        array.shape == expected_shape and np.isfinite(array).all(),
        f"{name} must be finite with shape {expected_shape}, got shape {array.shape}.",
    )
    return array


@dataclass(eq=False)
class GaussianMixture(Unweighted):
    """Model the density as a weighted sum of n_components Gaussians.

    Each has its own covariance matrix ("full"), a shared one ("tied"), a diagonal one ("diag") or
    a single variance ("spherical"). reg_covar is added to every variance. A run stops when the mean
    log-likelihood changes by less than tol; of n_init runs, the most likely is kept.
    """

    n_components: int = 1
    _: KW_ONLY
    covariance_type: str = "full"
    tol: float = 1e-3
    reg_covar: float = 1e-6
    max_iter: int = 100
    n_init: int = 1
    init_params: str = "kmeans"
    weights_init: ArrayLike | None = None
    means_init: ArrayLike | None = None
    precisions_init: ArrayLike | None = None
    random_state: Seed = None

    def steps(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Iterator[ExpectationStep | MaximizationStep]:
        """Yield the E step and the M step of each iteration of every run. y is ignored."""
        X = self._check_fit_features(X)
        require(sample_weight is None, "GaussianMixture does not support sample_weight.")
        check_choice("covariance_type", self.covariance_type, COVARIANCE_TYPES)
        check_choice("init_params", self.init_params, INIT_METHODS)
        check_at_least(1, n_components=self.n_components, n_init=self.n_init)
        check_at_least(0, tol=self.tol, reg_covar=self.reg_covar, max_iter=self.max_iter)
        require(
            len(X) >= max(2, self.n_components),
            f"n_samples={len(X)} must be >= 2 and >= n_components={self.n_components}.",
        )
        columns: Floats = X.T.copy()
        rng = make_rng(self.random_state)
        for run_index in range(self.n_init):
            start = self._initialize_mixture(X, columns, rng)
            mixture, bounds, is_converged = yield from self._run_em(columns, start, run_index)
            lower_bound = bounds[-1] if bounds else -np.inf
            if run_index == 0 or lower_bound > self.lower_bound_:
                self.lower_bound_: float = lower_bound
                self.lower_bounds_, self.n_iter_ = bounds, len(bounds)
                self.converged_, self.best_run_index_ = is_converged, run_index
                self._set_mixture(mixture)

    def _run_em(
        self, columns: Floats, mixture: Mixture, run_index: int
    ) -> Generator[ExpectationStep | MaximizationStep, None, tuple[Mixture, list[float], bool]]:
        """Yield one run's steps. Return its mixture, log-likelihoods and whether it converged."""
        history: list[float] = []
        for iteration in range(1, self.max_iter + 1):
            responsibilities, log_densities = compute_responsibilities(columns, mixture)
            history.append(float(log_densities.sum()) / len(log_densities))
            yield ExpectationStep(run_index, iteration, mixture, responsibilities.T, history[-1])

            mixture = estimate_mixture(
                columns, responsibilities, self.covariance_type, self.reg_covar
            )
            is_converged = iteration > 1 and abs(history[-1] - history[-2]) < self.tol
            sizes = mixture.weights * columns.shape[1]
            yield MaximizationStep(run_index, iteration, mixture, sizes, is_converged)
            if is_converged:
                return mixture, history, True
        return mixture, history, False

    def _draw_responsibilities(self, X: Floats, rng: np.random.Generator) -> Floats:
        n_samples, k = len(X), self.n_components
        if self.init_params == "random":
            shares = rng.random((k, n_samples))
            return shares / shares.sum(axis=0)
        if self.init_params == "kmeans":
            labels = KMeans(k, random_state=rng).fit(X).labels_
            return (labels == np.arange(k)[:, None]).astype(np.float64)
        if self.init_params == "k-means++":
            indices = choose_kmeans_plusplus(
                build_columns(X, find_origin(X)), k, np.ones(n_samples), rng
            )
        else:
            indices = rng.choice(n_samples, k, replace=False)
        return (indices[:, None] == np.arange(n_samples)).astype(np.float64)

    def _initialize_mixture(self, X: Floats, columns: Floats, rng: np.random.Generator) -> Mixture:
        responsibilities = self._draw_responsibilities(X, rng)
        mixture = estimate_mixture(columns, responsibilities, self.covariance_type, self.reg_covar)
        if self.weights_init is not None:
            weights = _check_initial_value("weights_init", self.weights_init, mixture.weights.shape)
            is_valid = weights.min() >= 0 and np.isclose(weights.sum(), 1)
            require(is_valid, f"weights_init must be >= 0 and sum to 1, got {weights}.")
            mixture = replace(mixture, weights=weights)
        if self.means_init is not None:
            means = _check_initial_value("means_init", self.means_init, mixture.means.shape)
            mixture = replace(mixture, means=means)
        if self.precisions_init is not None:
            shape = mixture.covariances.shape
            precisions = _check_initial_value("precisions_init", self.precisions_init, shape)
            eigenvalues = np.linalg.eigvalsh(precisions) if mixture.has_matrices else precisions
            require(eigenvalues.min() > 0, "precisions_init must be positive definite.")
            covariances = np.linalg.inv(precisions) if mixture.has_matrices else 1 / precisions
            mixture = replace(mixture, covariances=np.asarray(covariances, np.float64))
        return mixture

    def _set_mixture(self, mixture: Mixture) -> None:
        self.mixture_, self.weights_, self.means_ = mixture, mixture.weights, mixture.means
        self.covariances_ = mixture.covariances
        factors = self.precisions_cholesky_ = mixture.factor_precisions()
        has_matrices = mixture.has_matrices
        self.precisions_ = factors @ factors.mT if has_matrices else factors**2

    def _evaluate(self, X: ArrayLike) -> tuple[Floats, Floats]:
        return compute_responsibilities(self._check_features(X).T.copy(), self.mixture_)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the responsibilities, with shape (n_samples, n_components)."""
        return self._evaluate(X)[0].T

    def predict(self, X: ArrayLike) -> Ints:
        """Return the index of each sample's most responsible component."""
        return self.predict_proba(X).argmax(axis=1)

    def fit_predict(self, X: ArrayLike, y: Any = None) -> Ints:
        """Fit to X, and return its samples' components."""
        return self.fit(X).predict(X)

    def score_samples(self, X: ArrayLike) -> Floats:
        """Return the logarithm of the mixture's density at each sample."""
        return self._evaluate(X)[1]

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """Return the mean log-likelihood of the samples."""
        return float(self.score_samples(X).mean())

    def count_parameters(self) -> int:
        """Return the number of free parameters: weights, means and covariances."""
        self._check_fitted()
        k, d = self.means_.shape
        triangle = d * (d + 1) // 2
        covariance_counts = {"full": k * triangle, "tied": triangle, "diag": k * d, "spherical": k}
        return k - 1 + k * d + covariance_counts[self.mixture_.covariance_type]

    def bic(self, X: ArrayLike) -> float:
        """Return −2 ln L + parameters · ln n_samples. Lower is better."""
        log_densities = self.score_samples(X)
        penalty = self.count_parameters() * np.log(len(log_densities))
        return float(penalty - 2 * log_densities.sum())

    def aic(self, X: ArrayLike) -> float:
        """Return −2 ln L + 2 · parameters. Lower is better."""
        return float(2 * self.count_parameters() - 2 * self.score_samples(X).sum())

    def sample(self, n_samples: int = 1) -> tuple[Floats, Ints]:
        """Draw samples (n_samples, n_features), and return them with their sorted components."""
        self._check_fitted()
        check_at_least(1, n_samples=n_samples)
        rng = make_rng(self.random_state)
        counts = rng.multinomial(n_samples, self.weights_)
        components = zip(self.means_, self.mixture_.get_full_covariances(), counts, strict=True)
        samples = np.vstack([rng.multivariate_normal(*component) for component in components])
        return samples, np.repeat(np.arange(len(counts)), counts)
