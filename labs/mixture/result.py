"""What a run of expectation-maximization computes, and its state at one step."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.mixture import GaussianMixture, Mixture, compute_responsibilities
from mlscope.labs.common.deferred import Deferred
from mlscope.labs.common.feature_space import FeatureSpace

EXAMPLE_RESPONSIBILITIES = (0.75, 0.6, 0.9, 0.68, 0.82, 0.55, 0.95)
"""Successive worked examples take a row near each of these, so that the answers vary."""


@dataclass(frozen=True, eq=False)
class MixtureResult:
    """Step 0 is the initial mixture. Odd steps are E steps, and even steps are M steps."""

    space: FeatureSpace
    init: str
    """One of the `init` setting's values, or "typed"."""
    model: GaussianMixture
    mixtures: list[Mixture]
    """The initial parameters, and then those after each M step."""
    log_likelihoods: Floats
    """Of each of `mixtures`, summed over the rows."""
    bics: Deferred[Floats]
    """For 1, 2, 3 and more components. NaN where the fit is singular."""

    @property
    def last_step(self) -> int:
        return 2 * len(self.mixtures) - 1  # A last E step gives the final responsibilities.

    @property
    def best_component_count(self) -> int:
        return 1 + int(np.nanargmin(self.bics.value))

    def compute_bic(self, step: int) -> float:
        penalty = self.model.count_parameters() * np.log(self.space.row_count)
        return float(penalty - 2 * self.log_likelihoods[step // 2])


@dataclass(frozen=True, eq=False)
class MixtureState:
    result: MixtureResult
    step: int

    @property
    def space(self) -> FeatureSpace:
        return self.result.space

    @property
    def is_expectation(self) -> bool:
        return self.step % 2 == 1

    @property
    def mixture(self) -> Mixture:
        return self.result.mixtures[self.step // 2]

    @property
    def expectation_mixture(self) -> Mixture:
        """The parameters that the latest E step used, or at step 0 those that the first will."""
        return self.result.mixtures[max(self.step - 1, 0) // 2]

    @cached_property
    def responsibilities(self) -> Floats:
        """From the latest E step, with shape (n_samples, n_components)."""
        return compute_responsibilities(self.space.Z.T, self.expectation_mixture)[0].T

    @cached_property
    def labels(self) -> Ints | None:
        return self.responsibilities.argmax(axis=1) if self.step else None

    @cached_property
    def uncertain_order(self) -> Ints:
        """The rows by increasing largest responsibility."""
        return np.argsort(self.responsibilities.max(axis=1), kind="stable")

    @cached_property
    def example_row(self) -> tuple[int, int]:
        """The (row, component) of an E step's worked example, a row with no dominant component."""
        target = EXAMPLE_RESPONSIBILITIES[self.step // 2 % len(EXAMPLE_RESPONSIBILITIES)]
        index = int(np.abs(self.responsibilities.max(axis=1) - target).argmin())
        return index, int(self.responsibilities[index].argmax())

    @cached_property
    def example_coordinate(self) -> tuple[int, int]:
        """The (component, feature) of the mean that this M step moved the most."""
        shifts = np.abs(self.mixture.means - self.expectation_mixture.means)
        component, feature = np.unravel_index(shifts.argmax(), shifts.shape)
        return int(component), int(feature)

    def compute_joint_densities(self, index: int) -> tuple[Floats, bool]:
        """Return a row's weight × density for each component, and whether they were rescaled."""
        log_joint = self.expectation_mixture.compute_log_joint(self.space.Z[index, :, None])[:, 0]
        is_rescaled = bool(abs(log_joint.max()) > 200)  # They would overflow or underflow.
        offset = log_joint.max() if is_rescaled else 0.0
        return np.exp(log_joint - offset), is_rescaled
