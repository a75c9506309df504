"""The Gaussian mixture lab. Steps alternate between an E step and an M step."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms import mixture as em
from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.cluster.kmeans import KMeans
from mlscope.content.errors import UserError
from mlscope.labs.common.clusters import build_member_list, compare_with_classes
from mlscope.labs.common.deferred import Deferred
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.unsupervised_lab import UnsupervisedLab, format_array
from mlscope.labs.core.lab import DataNotice, TextbookStep
from mlscope.labs.core.panels import Scene
from mlscope.labs.core.progress import track_progress
from mlscope.labs.core.questions import Question
from mlscope.labs.core.script import Script
from mlscope.labs.core.settings import (
    ChoiceSetting,
    IntSetting,
    OptionalFloatSetting,
    TextSetting,
    make_log_range,
)
from mlscope.labs.mixture import panels
from mlscope.labs.mixture.captions import build_caption
from mlscope.labs.mixture.questions import ask_about_step
from mlscope.labs.mixture.result import MixtureResult, MixtureState

MAX_COMPONENTS = 12
MIN_BIC_LENGTH = 6
KMEANS_RUN_COUNT = 3
TOLERANCE = 1e-4
SCRIPT = """\
{means}
k, d = means.shape
model = GaussianMixture(
    k,
    covariance_type={covariance_type!r},
    tol={tolerance!r},
    weights_init=np.full(k, 1 / k),
    means_init=means,
    precisions_init={identity} / {variance!r},
).fit(X)
print("log_likelihood", model.score(X) * len(X))
print("bic", model.bic(X))"""
IDENTITY_SOURCES = {
    "full": "np.array([np.eye(d)] * k)",
    "tied": "np.eye(d)",
    "diag": "np.ones((k, d))",
    "spherical": "np.ones(k)",
}


class MixtureLab(UnsupervisedLab):
    """EM shares each row among Gaussian components, and refits each component to its shares."""

    title = "Gaussian mixture"
    concept = "gaussian-mixture"
    headline = ("log_likelihood",)
    max_rows = 10_000
    max_encoded_features = 100
    result: MixtureResult

    n_components = IntSetting(
        lambda lab: min(3, lab.distinct_row_count),
        "The number of Gaussians",
        1,
        lambda lab: min(MAX_COMPONENTS, lab.distinct_row_count),
        when=lambda lab: not lab.means,
    )
    covariance_type = ChoiceSetting(
        "full",
        "The ellipses: any shape, one shared shape, aligned with the axes, or round",
        em.COVARIANCE_TYPES,
    )
    init = ChoiceSetting(
        "kmeans",
        "Where the means start: at the k-means centroids, or at random rows",
        ("kmeans", "random"),
        when=lambda lab: not lab.means,
    )
    means = TextSetting(
        "",
        "Type the initial means, in the table's units: (1,1) (5,7)",
        ("", "(35,180) (50,220)"),
        is_advanced=True,
    )
    variance = OptionalFloatSetting(
        None,
        "Every component's initial variance; none estimates it from the nearest means",
        1e-12,
        1e50,
        make_log_range(0.01, 100),
        is_advanced=True,
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "penguins", ("bill_length", "flipper")

    @property
    def is_random(self) -> bool:
        return True

    @cached_property
    def initial_means(self) -> Floats:
        if not self.means:
            return self._choose_means(self.n_components)
        means = self.parse_centers(self.means, "means")
        if len(means) > MAX_COMPONENTS:
            raise UserError(f"means has {len(means)} points, and the limit is {MAX_COMPONENTS}.")
        return means

    def _choose_means(self, count: int) -> Floats:
        Z, rng = self.space.Z, self.make_rng(3)
        if self.init == "random":
            return Z[rng.choice(len(Z), count, replace=False)]
        return KMeans(count, n_init=KMEANS_RUN_COUNT, random_state=rng).fit(Z).cluster_centers_

    def _get_initial_variance(self, means: Floats) -> float:
        """Return `variance`, or else each feature's mean squared distance to the nearest mean."""
        squares = np.min([np.square(self.space.Z - mean).mean(axis=1) for mean in means], axis=0)
        return self.variance or max(float(squares.mean()), em.GaussianMixture.reg_covar)

    def _make_model(self, means: Floats) -> em.GaussianMixture:
        """Return a model that starts from round components of equal weight."""
        k, d = means.shape
        identities = {
            "full": np.array([np.eye(d)] * k),
            "tied": np.eye(d),
            "diag": np.ones((k, d)),
            "spherical": np.ones(k),
        }
        return em.GaussianMixture(
            k,
            covariance_type=self.covariance_type,
            tol=TOLERANCE,
            init_params="random_from_data",  # The cheapest, since all of its values are replaced.
            weights_init=np.full(k, 1 / k),
            means_init=means,
            precisions_init=identities[self.covariance_type] / self._get_initial_variance(means),
            random_state=0,
        )

    def run(self) -> MixtureResult:
        Z, model = self.space.Z, self._make_model(self.initial_means)
        try:
            expectations = [
                (record.mixture, record.log_likelihood)
                for record in track_progress(model.steps(Z), 2 * model.max_iter, "Fitting")
                if isinstance(record, em.ExpectationStep)
            ]
        except ValueError as error:
            raise UserError(
                "A component's covariance is singular. Turn scaling on, use fewer components, or "
                "set covariance_type to diag."
            ) from error
        mixtures, scores = zip(*expectations, (model.mixture_, model.score(Z)), strict=True)
        self.add_sampling_notice("the plots")
        if np.linalg.eigvalsh(model.mixture_.get_full_covariances()).min() < 2 * model.reg_covar:
            detail = (
                "A component has almost no variance in some direction, as happens with categories, "
                "repeated values or few rows. That inflates the likelihood and distorts the BIC."
            )
            self.data_notices.append(DataNotice("a component collapsed", detail))
        init = "typed" if self.means else self.init
        log_likelihoods = np.array(scores) * len(Z)
        bics = Deferred(lambda: self._compute_bic_curve(model))
        return MixtureResult(self.space, init, model, list(mixtures), log_likelihoods, bics)

    def _compute_bic_curve(self, model: em.GaussianMixture) -> Floats:
        """Return the BIC of 1, 2, 3 and more components. `model` stands for its own number."""
        k = model.n_components
        counts = range(1, max(k, min(max(MIN_BIC_LENGTH, k + 1), self.distinct_row_count)) + 1)
        return np.array(
            [
                model.bic(self.space.Z) if count == k else self._compute_bic(count)
                for count in track_progress(counts, len(counts), "Trying each number of components")
            ]
        )

    def _compute_bic(self, count: int) -> float:
        """Return the BIC of `count` components, or NaN if their fit is singular."""
        try:
            return self._make_model(self._choose_means(count)).fit(self.space.Z).bic(self.space.Z)
        except ValueError:
            return math.nan

    def build_scene(self, step: int) -> Scene:
        result, state = self.result, MixtureState(self.result, step)
        log_likelihood = result.log_likelihoods[step // 2]
        metrics = {
            "log_likelihood": log_likelihood,
            "mean_log_likelihood": log_likelihood / result.space.row_count,
            "bic": result.compute_bic(step),
            "parameter_count": result.model.count_parameters(),
        } | compare_with_classes(result.space, state.labels)
        scene_panels = [
            panels.build_component_plot(state, self.get_plane()),
            panels.build_likelihood_plot(state),
            panels.build_responsibility_table(state),
            panels.build_parameter_table(state),
            result.bics.build_panel("BIC", lambda _: panels.build_bic_plot(result)),
            build_member_list(result.space, state.labels),
        ]
        deferred = {"best_k": lambda: result.best_component_count}
        return Scene(build_caption(state), metrics, scene_panels, deferred_metrics=deferred)

    def build_question(self, step: int) -> Question | None:
        return ask_about_step(MixtureState(self.result, step + 1))

    def get_textbook_step(self, step: int) -> TextbookStep:
        """The exercises have one feature, so the values are those of the first."""
        state = MixtureState(self.result, step)
        mixture = state.mixture
        suffix = " for the first feature" if self.space.feature_count > 1 else ""
        values = {
            "means": format_vector(mixture.means[:, 0]) + suffix,
            "variances": format_vector(mixture.get_full_covariances()[:, 0, 0]) + suffix,
        }
        if state.is_expectation or not step:
            return TextbookStep(
                "mixture-e-step", values | {"weights": format_vector(mixture.weights)}
            )
        counts = format_vector(state.responsibilities.sum(axis=0))
        return TextbookStep("mixture-m-step", values | {"counts": counts})

    def get_source_objects(self, step: int) -> Sequence[Any]:
        if step and step % 2 == 0:
            return [em.estimate_mixture, em.GaussianMixture._run_em]
        return [em.compute_responsibilities, em.Mixture.compute_log_joint]

    def build_script(self, step: int) -> Script:
        code = SCRIPT.format(
            means=format_array("means", self.initial_means),
            covariance_type=self.covariance_type,
            tolerance=TOLERANCE,
            identity=IDENTITY_SOURCES[self.covariance_type],
            variance=self._get_initial_variance(self.initial_means),
        )
        return self.make_script("from sklearn.mixture import GaussianMixture", code, self.last_step)
