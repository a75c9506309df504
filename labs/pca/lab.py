"""The principal component analysis lab. Step k keeps k components."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlscope.algorithms.centering import CenteredMatrix
from mlscope.algorithms.decomposition import PCA, compute_principal_axes
from mlscope.content.errors import UserError
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.unsupervised_lab import UnsupervisedLab
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import Scene, make_placeholder
from mlscope.labs.core.questions import Question
from mlscope.labs.core.script import Script
from mlscope.labs.core.settings import FloatSetting, IntSetting
from mlscope.labs.pca import captions, panels
from mlscope.labs.pca.questions import ask_about_component
from mlscope.labs.pca.result import PcaResult, TrialAxis

SCRIPT = """\
model = PCA({k}, svd_solver="full").fit(X)
print("explained_variance_ratio", model.explained_variance_ratio_.sum())
print("variance", model.explained_variance_[-1])"""


class PcaLab(UnsupervisedLab):
    """Each step keeps one more direction of greatest variance, and rebuilds the rows from them."""

    title = "Principal components"
    concept = "pca"
    headline = ("explained_variance_ratio",)
    result: PcaResult

    angle = FloatSetting(
        0.0,
        "Turns an axis of your own through the plot, in degrees",
        0,
        180,
        range(0, 181, panels.ANGLE_INTERVAL),
        when=lambda lab: lab.space.feature_count > 1,
        view=True,
        resets_on_step=True,
    )
    row = IntSetting(
        1,
        "The row to score and rebuild, counted among the rows in use",
        1,
        lambda lab: lab.space.row_count,
        view=True,
        is_advanced=True,
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "penguins", ("bill_length", "bill_depth", "flipper", "mass")

    def list_axis_names(self) -> list[str]:
        """Return the features, with those that load most on PC1 first."""
        names = self.data.feature_names
        order = np.argsort(-np.abs(self.space.pca.components_[0]), kind="stable")
        return [names[index] for index in order] if len(names) > 2 else names

    def run(self) -> PcaResult:
        model, Z = PCA(), self.space.Z
        components = list(model.steps(Z))
        if not components[0].total_variance:
            raise UserError("The rows have no variance, so PCA has no direction to find.")
        self.add_sampling_notice("the plots")
        return PcaResult(self.space, model, components, model.transform(Z))

    def build_scene(self, step: int) -> Scene:
        result, plane, row_index = self.result, self.get_plane(), self.row - 1
        axis = TrialAxis(plane, self.angle)
        if result.space.feature_count > 1 and (not step or "angle" in self.address.values):
            caption, plot = captions.describe_axis(axis, not step), panels.build_axis_plot(axis)
        else:
            caption = captions.build_caption(result, step)
            plot = panels.build_reconstruction_plot(result, step, plane)
        metrics = {
            "explained_variance_ratio": result.get_explained_ratio(step),
            "component_ratio": result.components[step - 1].variance_ratio if step else 0.0,
            "variance": result.components[step - 1].variance if step else 0.0,
            "reconstruction_error": result.get_residual_variance(step),
            "axis_ratio": axis.variance_ratio,
        }
        scene_panels = [
            plot,
            panels.build_score_plot(result, step, row_index)
            if step
            else make_placeholder("Scores", 1),
            panels.build_scree_chart(result, step),
            panels.build_loading_matrix(result, step) if step else make_placeholder("Loadings", 1),
            panels.build_reconstruction_table(result, step, row_index),
            panels.build_svd_working(result, step, row_index),
            panels.build_angle_plot(axis),
            panels.build_score_table(result, step, row_index),
        ]
        return Scene(caption, metrics, scene_panels)

    def build_question(self, step: int) -> Question | None:
        return ask_about_component(self.result, step + 1, self.row - 1)

    def get_textbook_step(self, step: int) -> TextbookStep:
        model = self.result.model
        centered = f"[{format_vector(self.space.Z[0] - model.mean_)}, …]"
        if step <= 1:
            return TextbookStep("principal-component", {"centered": centered})
        values = {
            "centered": centered,
            "singular_values": format_vector(model.singular_values_),
            "variances": format_vector(model.explained_variance_),
        }
        return TextbookStep("explained-variance", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        return [PCA.steps, CenteredMatrix, compute_principal_axes, PCA.transform]

    def build_script(self, step: int) -> Script:
        k = step or self.last_step
        return self.make_script("from sklearn.decomposition import PCA", SCRIPT.format(k=k), k)
