"""The regularization lab. Each step raises λ, and the last returns to the λ that is chosen."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.linear import lasso
from mlscope.algorithms.linear.moments import PathPoint
from mlscope.algorithms.linear.ridge import iter_ridge_fits
from mlscope.algorithms.preprocessing.scaling import StandardScaler
from mlscope.content.errors import UserError
from mlscope.labs.common import equations
from mlscope.labs.common.folds import make_cv_setting, split_folds
from mlscope.labs.common.models import format_model_settings
from mlscope.labs.common.scaling import fit_scaler, make_scaling_setting
from mlscope.labs.common.scores import compute_error, compute_split_scores
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import format_exact
from mlscope.labs.core.lab import DataNotice, TextbookStep
from mlscope.labs.core.panels import Scene, StyledText
from mlscope.labs.core.progress import track_progress
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample
from mlscope.labs.core.script import Script, format_call, format_fit_and_score, format_scaled_model
from mlscope.labs.core.settings import (
    ChoiceSetting,
    FloatSetting,
    OptionalFloatSetting,
    make_linear_range,
    make_log_range,
)
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.labs.regularization import captions, panels
from mlscope.labs.regularization.questions import ask_about_alpha
from mlscope.labs.regularization.result import Fit, Penalty, RegularizationResult

MAX_ALPHA_COUNT = 60
MIN_PATH_L1_RATIO = 0.01  # Nearer 0, the λ that zeroes every coefficient grows without bound.
ESTIMATOR_NAMES = {"lasso": "Lasso", "ridge": "Ridge", "elasticnet": "ElasticNet"}
PENALTY_NAMES = {"lasso": "l1", "ridge": "l2", "elasticnet": "elasticnet"}


class RegularizationLab(SupervisedLab):
    """A growing penalty shrinks the coefficients, and cross-validation says where to stop."""

    title = "Ridge and lasso"
    concept = "lasso"
    tasks = ("regression",)
    max_rows = 100_000
    max_encoded_features = 400
    result: RegularizationResult

    method = ChoiceSetting(
        lambda lab: "elasticnet" if "l1_ratio" in lab.address.values else "lasso",
        "The penalty: λ·Σ|w| for lasso, λ·Σw² for ridge, or a mix for the elastic net",
        tuple(ESTIMATOR_NAMES),
    )
    l1_ratio = FloatSetting(
        0.5,
        "The share of the penalty that is L1",
        0,
        1,
        make_linear_range(0, 1, 0.1),
        when=lambda lab: lab.method == "elasticnet",
    )
    alpha = OptionalFloatSetting(
        None,
        "The λ of the last step; none takes the best by cross-validation",
        0,
        1e100,
        lambda lab: lab.path_alphas,
    )
    scaling = make_scaling_setting()
    cv = make_cv_setting()

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "sparse", ()

    @cached_property
    def penalty(self) -> Penalty:
        return Penalty(self.method, self.l1_ratio if self.method == "elasticnet" else 1.0)

    @cached_property
    def scaler(self) -> StandardScaler:
        return fit_scaler(self.data, self.scaling)

    @cached_property
    def path_alphas(self) -> list[float]:
        """Round values of λ, from one that hardly shrinks to one that leaves almost nothing."""
        X, y = self.scaler.transform(self.data.X_train), self.data.y_train
        stds = X.std(axis=0)
        stds = stds[stds > 1e-6 * stds.max()] if stds.any() else np.ones(1)
        ratio = stds.min() / stds.max()
        if self.method == "ridge":
            high = 100 * len(X) * stds.max() ** 2
            low, mantissas = high * ratio**2 / 1e6, [1, 1.5, 2, 3, 5, 7]
        else:
            # The next round number up is within a factor of 1.3.
            high = 1.3 * (lasso.compute_max_alpha(X, y) or 1)
            low, mantissas = high * ratio / 1000, [1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.5, 8]
            if self.penalty.l1_ratio < 1:  # The L2 part's effect depends on X's scale, not y's.
                low = min(low, stds.min() ** 2 / 100)
                high /= max(self.penalty.l1_ratio, MIN_PATH_L1_RATIO)
        if not low > 1e-200:
            raise UserError("The values are too small to square. Rescale the columns.")
        alphas = make_log_range(low, high, mantissas)
        return alphas[:: -(1 + len(alphas) // MAX_ALPHA_COUNT)][::-1]

    def run(self) -> RegularizationResult:
        data, X = self.data, self.scaler.transform(self.data.X)
        alphas = [*self.path_alphas, 0.0, *([] if self.alpha is None else [self.alpha])]
        folds = track_progress(split_folds(data, self.cv, self.seed), self.cv, "Cross-validating")
        fold_mse = np.transpose([self._validate_fold(fold, alphas) for fold in folds])
        points = self.penalty.fit_path(X[data.train], data.y_train, alphas)
        fits = [
            self._score_fit(point, X, fold_mse[index])
            for index, point in enumerate(track_progress(points, len(points), "Scoring"))
        ]
        detail = f"λ is judged on {self.cv:,} folds of the training rows, never on the test rows."
        self.data_notices.append(equations.describe_scaling(self.scaling))
        self.data_notices.append(DataNotice(f"{self.cv:,} folds", detail))
        path_length = len(self.path_alphas)
        requested = None if self.alpha is None else fits[-1]
        return RegularizationResult(
            data, self.penalty, self.scaler, fits[:path_length], fits[path_length], requested
        )

    def _validate_fold(self, fold: Dataset, alphas: Sequence[float]) -> Floats:
        """Return each λ's MSE on a fold that has no part in the imputation, scaling or fit."""
        X = fit_scaler(fold, self.scaling).transform(fold.X)
        points = self.penalty.fit_path(X[fold.train], fold.y_train, alphas)
        _, coefs, intercepts = zip(*points, strict=True)
        predictions = X[fold.test] @ np.transpose(coefs) + intercepts
        squared_errors = (fold.y_test[:, None] - predictions) ** 2
        return np.average(squared_errors, axis=0, weights=fold.get_weights(fold.test))

    def _score_fit(self, point: PathPoint, X: Floats, fold_mse: Floats) -> Fit:
        data, predictions = self.data, X @ point.coef + point.intercept
        mse = compute_error(data, data.train, predictions[data.train])
        error = self.penalty.compute_error(mse, len(data.train))
        norm = self.penalty.compute_norm(point.coef)
        scores = compute_split_scores(data, predictions)
        return Fit(*point, error, norm, mse, scores, fold_mse)

    def build_scene(self, step: int) -> Scene:
        result, fit = self.result, self.result.get_fit(step)
        metrics = self.data.build_score_metrics(*fit.scores) | {
            "alpha": fit.alpha,
            "best_alpha": result.best.alpha,
            "nonzero": int(np.count_nonzero(fit.coef)),
            "size": fit.norm,
            "cost": fit.cost,
            "train_mse": fit.train_mse,
            "validation_mse": fit.validation_mse,
        }
        scene_panels = [
            panels.build_path_plot(result, step),
            panels.build_validation_plot(result, step),
            panels.build_coefficient_chart(result, fit),
            panels.build_working(result, fit),
        ]
        return Scene(captions.build_caption(result, step), metrics, scene_panels)

    def build_question(self, step: int) -> Question | None:
        return ask_about_alpha(self.result, step + 1)

    def predict(self, step: int, X: Floats) -> Predictions:
        fit = self.result.get_fit(step)
        return Predictions(self.scaler.transform(X) @ fit.coef + fit.intercept)

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        fit, x = self.result.get_fit(step), self.scaler.transform(sample.x[None])[0]
        names = self.data.feature_names
        return equations.explain_linear_prediction(fit.intercept, fit.coef, x, names)

    @property
    def explanation_note(self) -> str:
        return "values are standardized" * self.scaling

    def get_model_settings(self, step: int) -> dict[str, str]:
        settings = {"penalty": PENALTY_NAMES[self.method], "scaling": self.scaling}
        return format_model_settings("linear", settings | self._get_parameters(step))

    def get_textbook_step(self, step: int) -> TextbookStep:
        values = {name: format_exact(value) for name, value in self._get_parameters(step).items()}
        if self.method == "ridge":
            return TextbookStep("ridge", values)
        values["weights"] = equations.format_vector(self.result.get_fit(step).coef)
        return TextbookStep("lasso-step" if self.method == "lasso" else "elastic-net", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        if self.method == "ridge" or not self.result.get_fit(step).alpha:
            return [iter_ridge_fits]
        return [lasso.iter_lasso_path, lasso.soft_threshold, lasso.iter_l1_solutions]

    def build_script(self, step: int) -> Script:
        parameters = self._get_parameters(step)
        precision = {} if self.method == "ridge" else {"tol": 1e-10, "max_iter": 1_000_000}
        model = format_call(ESTIMATOR_NAMES[self.method], **parameters, **precision)
        model = model if parameters["alpha"] else "LinearRegression()"
        imports, model = format_scaled_model(model, self.scaling)
        return Script(self.data, imports, format_fit_and_score(model, self.data), step)

    def _get_parameters(self, step: int) -> dict[str, float]:
        mix = {"l1_ratio": self.l1_ratio} if self.method == "elasticnet" else {}
        return {"alpha": self.result.get_fit(step).alpha, **mix}
