"""What a discriminant run computes, and the terms of Bayes' rule for one row."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mlscope.algorithms.arrays import Floats, Labels
from mlscope.algorithms.discriminant_analysis import ClassFit
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.core.dataset import Dataset

METHOD_NAMES = {"lda": "LDA", "qda": "QDA", "bayes": "naive Bayes", "logistic": "logistic"}
MIN_RELATIVE_EIGENVALUE = 1e-12


class MethodFit(NamedTuple):
    model: Any
    """None if the method cannot fit these rows."""
    parameter_count: int
    train_accuracy: float
    test_accuracy: float


class BayesTerms(NamedTuple):
    """Each array has one value for each class."""

    squared_distances: Floats
    log_determinants: Floats
    scores: Floats


@dataclass(frozen=True, eq=False)
class DiscriminantResult:
    """The steps fit each class, then constrain the covariances, draw the boundary and compare."""

    data: Dataset
    boundary: DecisionBoundaryPlot
    method: str
    class_fits: list[ClassFit]
    """In the table's units. Logistic regression has none."""
    covariances: Floats
    """As the method uses them, with shape (n_classes, n_features, n_features)."""
    scales: Floats
    """Each feature's standard deviation."""
    methods: dict[str, MethodFit]
    regions: Labels
    example_index: int
    """The row that Bayes' rule is worked for: one with an uncertain class."""

    @property
    def model(self) -> Any:
        return self.methods[self.method].model

    @property
    def boundary_step(self) -> int:
        return len(self.class_fits) + 2 if self.class_fits else 1

    @property
    def last_step(self) -> int:
        return self.boundary_step + 1

    def list_covariances(self, step: int) -> list[Floats]:
        """Return the covariance of each class that has been fitted by this step."""
        if step <= len(self.class_fits):
            return [fit.covariance for fit in self.class_fits[:step]]
        return list(self.covariances)

    def compute_bayes_terms(self, x: Floats) -> BayesTerms:
        """Return ln prior − ½ (d² + ln|Σ|). LDA's shared ln|Σ| cancels, so it is left out."""
        standardized = self.covariances / np.outer(self.scales, self.scales)
        deviations = (x - np.array([fit.mean for fit in self.class_fits])) / self.scales
        inverses = np.linalg.pinv(standardized, MIN_RELATIVE_EIGENVALUE, hermitian=True)
        distances = np.einsum("ki,kij,kj->k", deviations, inverses, deviations)
        log_determinants = np.zeros(len(distances))
        if self.method != "lda":
            log_determinants = np.linalg.slogdet(standardized)[1] + 2 * np.log(self.scales).sum()
        log_priors = np.log([fit.prior for fit in self.class_fits])
        return BayesTerms(
            distances, log_determinants, log_priors - (distances + log_determinants) / 2
        )

    def find_plotted_features(self) -> list[int]:
        """Return the index in X of each numeric feature on the plot's axes."""
        features = self.data.encoder.features
        return [
            index
            for column in self.boundary.columns
            for index, feature in enumerate(features)
            if feature.column == column and feature.level is None
        ]

    @property
    def example_feature(self) -> int:
        """The index in X of the feature that captions work with."""
        return next(iter(self.find_plotted_features()), 0)


def count_parameters(method: str, class_count: int, feature_count: int) -> int:
    """Return the free parameters: priors, means and covariances, or weights and intercepts."""
    if method == "logistic":
        return (class_count - 1) * (feature_count + 1)
    matrix_size = feature_count * (feature_count + 1) // 2
    covariance_counts = {
        "lda": matrix_size,
        "qda": class_count * matrix_size,
        "bayes": class_count * feature_count,
    }
    return class_count - 1 + class_count * feature_count + covariance_counts[method]
