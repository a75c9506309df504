"""The discriminant lab. A step fits one class; the last ones draw the boundary and compare."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.discriminant_analysis import (
    BaseDiscriminantAnalysis,
    ClassFit,
    fit_class_gaussian,
)
from mlscope.algorithms.naive_bayes import GaussianNB
from mlscope.content.errors import UserError
from mlscope.labs.common.binary_gaussian_nb import has_discrete_features
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.estimator_spec import EstimatorSpec
from mlscope.labs.common.labeled_points import LabeledPointsLab
from mlscope.labs.common.models import MODELS, format_model_settings, make_spec
from mlscope.labs.common.scaling import fit_scaler
from mlscope.labs.common.scores import compute_baseline, compute_split_scores
from mlscope.labs.core.encoding import CategoryEncoding
from mlscope.labs.core.lab import DataNotice, TextbookStep
from mlscope.labs.core.panels import Panel, Scene, StyledText, TextPanel
from mlscope.labs.core.progress import track_progress
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample, get_table_sample
from mlscope.labs.core.script import Script, format_fit_and_score
from mlscope.labs.core.settings import ChoiceSetting, FloatSetting
from mlscope.labs.discriminant import captions, panels
from mlscope.labs.discriminant.questions import ask_about_step
from mlscope.labs.discriminant.result import (
    METHOD_NAMES,
    DiscriminantResult,
    MethodFit,
    count_parameters,
)

SINGULAR_REG_PARAM = 0.01
SINGULAR_REASON = (
    "a class's covariance cannot be inverted: the class has too few rows, or a feature that is "
    "constant or collinear in it"
)
EXAMPLE_POSTERIOR = 0.75
"""The worked row is the one whose largest posterior is nearest to this."""


class DiscriminantLab(LabeledPointsLab):
    """Fit a Gaussian to each class, then compare LDA, QDA, naive Bayes and logistic regression."""

    title = "Discriminant analysis"
    concept = "linear-discriminant-analysis"
    max_rows = 50_000
    max_classes = 50
    max_encoded_features = 300
    result: DiscriminantResult

    method = ChoiceSetting(
        "lda",
        "One shared covariance, one for each class, variances only (naive Bayes), or no Gaussians",
        tuple(METHOD_NAMES),
    )
    reg_param = FloatSetting(
        lambda lab: SINGULAR_REG_PARAM if lab.is_covariance_singular else 0.0,
        "Shrinks QDA's covariances toward the identity, and adds to naive Bayes' variances",
        0,
        1,
        (0, 0.001, 0.01, 0.05, 0.1, 0.2, 0.5, 1),
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "ellipses", ()

    @property
    def category_encoding(self) -> CategoryEncoding:
        return "reference"  # A full set of one-hot columns has a singular covariance.

    @cached_property
    def is_covariance_singular(self) -> bool:
        """Whether some class has a covariance that QDA cannot invert unless it is shrunk."""
        model = make_spec("lda", self.data, self.seed, method="qda").make_estimator()
        try:
            model.fit(self.data.X_train, self.data.y_train)
        except ValueError as error:
            return isinstance(error, np.linalg.LinAlgError)
        return False

    @property
    def notices(self) -> list[DataNotice]:
        if "reg_param" in self.address.values or not self.is_covariance_singular:
            return super().notices
        summary = f"QDA and naive Bayes use reg_param={SINGULAR_REG_PARAM}"
        return [DataNotice(summary, f"{summary}, since {SINGULAR_REASON}."), *super().notices]

    @property
    def var_smoothing(self) -> float:
        """What naive Bayes adds to each variance of the standardized features."""
        return self.reg_param or MODELS["bayes"].defaults["var_smoothing"]

    def get_registered_model(self, method: str) -> tuple[str, dict[str, Any]]:
        """Return the name and the settings that a method has in the registry of models."""
        if method == "qda":
            return "lda", {"method": method, "reg_param": self.reg_param}
        return method, {"var_smoothing": self.var_smoothing} if method == "bayes" else {}

    def make_method_spec(self, method: str) -> EstimatorSpec:
        name, settings = self.get_registered_model(method)
        if method == "bayes":  # The registry's model would count binary features instead.
            return EstimatorSpec(GaussianNB, "naive_bayes", settings, is_scaled=True)
        return make_spec(name, self.data, self.seed, **settings)

    def run(self) -> DiscriminantResult:
        data, scales = self.data, fit_scaler(self.data, True).scale_
        names = track_progress(METHOD_NAMES, len(METHOD_NAMES), "Fitting")
        methods = {name: self._fit_method(name) for name in names}
        model = methods[self.method].model
        priors = np.bincount(data.y_train) / len(data.train)
        fits = [
            fit_class_gaussian(data.X_train[data.y_train == class_index], class_index, prior)
            for class_index, prior in enumerate(priors.tolist())
            if self.method != "logistic"
        ]
        gaps = np.abs(model.predict_proba(data.X).max(axis=1) - EXAMPLE_POSTERIOR)
        return DiscriminantResult(
            data,
            self.boundary,
            self.method,
            fits,
            self._apply_assumption(fits, scales),
            scales,
            methods,
            model.predict(self.boundary.X),
            int(gaps.argmin()),
        )

    def _fit_method(self, method: str) -> MethodFit:
        data, model = self.data, self.make_method_spec(method).make_estimator()
        parameter_count = count_parameters(method, len(data.classes), data.X.shape[1])
        try:
            model.fit(data.X_train, data.y_train)
        except ValueError as error:
            if method == self.method:
                raise UserError(self._describe_failure(error)) from error
            return MethodFit(None, parameter_count, math.nan, math.nan)
        return MethodFit(model, parameter_count, *compute_split_scores(data, model.predict(data.X)))

    def _describe_failure(self, error: ValueError) -> str:
        counts = np.bincount(self.data.y_train)
        if self.method == "qda" and counts.min() < 2:
            name = self.data.classes[counts.argmin()]
            return f"QDA needs 2 training rows of each class, and {name} has 1. Set method=lda."
        if isinstance(error, np.linalg.LinAlgError):
            return f"QDA needs a higher reg_param, such as 0.1, since {SINGULAR_REASON}."
        return f"{METHOD_NAMES[self.method]} cannot be fitted. {error}"

    def _apply_assumption(self, fits: list[ClassFit], scales: Floats) -> Floats:
        """Return the covariance that the method uses for each class, in the table's units."""
        own, identity = np.array([fit.covariance for fit in fits]), np.diag(scales**2)
        if self.method == "lda":
            return np.broadcast_to(np.tensordot([fit.prior for fit in fits], own, 1), own.shape)
        if self.method == "qda":
            return (1 - self.reg_param) * own + self.reg_param * identity
        if self.method == "bayes":
            return own * np.eye(len(scales)) + self.var_smoothing * identity
        return own

    def get_worked_sample(self) -> Sample:
        return self.sample or get_table_sample(self.data, self.result.example_index)

    def build_scene(self, step: int) -> Scene:
        result, sample = self.result, self.get_worked_sample()
        fit = result.methods[self.method]
        scores = fit.train_accuracy, fit.test_accuracy
        metrics: dict[str, float] = {"parameter_count": fit.parameter_count}
        if step >= result.boundary_step:
            metrics = self.data.build_score_metrics(*scores) | metrics
            metrics["posterior"] = float(result.model.predict_proba(sample.x[None]).max())
        marked_sample = sample if step == result.boundary_step else self.sample
        scene_panels: list[Panel] = [panels.build_boundary_plot(result, step, marked_sample)]
        if result.class_fits:
            scene_panels += [
                panels.build_density_plot(result, step),
                panels.build_class_table(result, step),
                panels.build_covariance_matrix(result, step),
            ]
        scene_panels += [
            panels.build_posterior_chart(result, step, sample),
            TextPanel("Scores", captions.explain_prediction(result, step, sample)),
            panels.build_method_table(result, step),
        ]
        return Scene(captions.build_caption(result, step, sample), metrics, scene_panels)

    def build_question(self, step: int) -> Question | None:
        return ask_about_step(self.result, step + 1, self.get_worked_sample())

    def predict(self, step: int, X: Floats) -> Predictions:
        if step < self.result.boundary_step:
            return Predictions(np.full(len(X), compute_baseline(self.data)))
        return Predictions.from_model(self.result.model, X)

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        return captions.explain_prediction(self.result, step, sample)

    def get_model_settings(self, step: int) -> dict[str, str]:
        if self.method == "bayes" and has_discrete_features(self.data):
            raise UserError(
                "The evaluation lab's naive Bayes counts categories, and this one fits Gaussians "
                "to them. Choose continuous features with --features."
            )
        return format_model_settings(*self.get_registered_model(self.method))

    def get_textbook_step(self, step: int) -> TextbookStep | None:
        fits = self.result.class_fits
        if not fits:
            return None
        means = f"[{format_vector(fits[0].mean)}, …]"
        if self.method == "lda" and step < self.result.boundary_step:
            return TextbookStep("pooled-covariance", {"n_classes": str(len(fits)), "means": means})
        values = {
            "x": format_vector(self.get_worked_sample().x),
            "priors": format_vector([fit.prior for fit in fits]),
            "means": means,
        }
        return TextbookStep("lda-scores" if self.method == "lda" else "qda-scores", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        model_class = self.make_method_spec(self.method).estimator_class
        if issubclass(model_class, BaseDiscriminantAnalysis):
            return [fit_class_gaussian, model_class.steps, model_class.compute_discriminants]
        return [model_class.steps, model_class.predict_proba]

    def build_script(self, step: int) -> Script:
        imports, model = self.make_method_spec(self.method).format_code()
        return Script(self.data, imports, format_fit_and_score(model, self.data), self.last_step)
