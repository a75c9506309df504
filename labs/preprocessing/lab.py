"""The preprocessing lab. Each step adds one transform, and scores the chosen model again."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.preprocessing.scaling import StandardScaler
from mlscope.content.errors import UserError
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.folds import make_cv_setting
from mlscope.labs.common.model_choice_lab import ModelChoiceLab
from mlscope.labs.common.models import make_spec
from mlscope.labs.common.scores import compute_split_scores
from mlscope.labs.core.encoding import CategoryEncoding
from mlscope.labs.core.formatting import truncate_text
from mlscope.labs.core.lab import DataNotice, TextbookStep
from mlscope.labs.core.panels import Scene
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions
from mlscope.labs.core.script import Script
from mlscope.labs.core.settings import BoolSetting, ChoiceSetting
from mlscope.labs.preprocessing import captions, panels
from mlscope.labs.preprocessing.result import PreprocessingResult
from mlscope.labs.preprocessing.script import build_pipeline_script
from mlscope.labs.preprocessing.transforms import Options, Stage, fit_preprocessor

DISTANCE_MODELS = ("knn", "svm")
UNWEIGHTED_MODELS = ("knn", "lda")


class PreprocessingLab(ModelChoiceLab):
    """A table is prepared one transform a step, with the effect of each on any model."""

    title = "Preprocessing"
    concept = "imputation"
    headline = ("features", "cv_score")
    max_rows = 5_000
    max_classes = 20
    max_encoded_features = 500
    result: PreprocessingResult

    encoder = ChoiceSetting(
        "one-hot",
        "How categories become numbers",
        ("one-hot", "ordinal", "target"),
        when=lambda lab: any(column.levels for column in lab.columns),
    )
    scaler = ChoiceSetting(
        "standard",
        "Scale to mean 0 and standard deviation 1, or to 0–1",
        ("standard", "minmax", "none"),
    )
    imbalance = ChoiceSetting(
        "oversample",
        "Even out the classes by repeating rows, dropping rows, or weighting them",
        lambda lab: (
            ("oversample", "undersample", "none")
            if lab.model in UNWEIGHTED_MODELS
            else ("oversample", "undersample", "weights", "none")
        ),
        when=lambda lab: lab.task == "classification",
    )
    strategy = ChoiceSetting("median", "What imputes a missing number", ("median", "mean"))
    log = BoolSetting(True, "Take ln(1 + x) of each column with a long right tail")
    cv = make_cv_setting()

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return ("houses" if self.address.values.get("model") == "linear" else "customers"), ()

    @property
    def default_model(self) -> str:
        return "knn"

    @property
    def category_encoding(self) -> CategoryEncoding:
        return "codes"

    def is_setting_active(self, name: str) -> bool:
        return name != "scaling" and super().is_setting_active(name)

    @property
    def notices(self) -> list[DataNotice]:
        """Imputation is a step of this lab, so the table's own notice of it would mislead."""
        return [notice for notice in super().notices if not notice.summary.endswith("imputed")]

    def run(self) -> PreprocessingResult:
        settings = self.model_settings | {"scaling": False}
        spec = make_spec(self.model, self.data, self.seed, **settings)
        options = Options(
            self.strategy, self.encoder, self.log, self.scaler, self.imbalance, self.seed
        )
        return PreprocessingResult(self.data, spec, options, self.cv, self.model in DISTANCE_MODELS)

    def build_scene(self, step: int) -> Scene:
        result, data, is_last = self.result, self.data, step == self.last_step
        pipeline = result.get_pipeline(step)
        scores = compute_split_scores(data, pipeline.predict_values(data.raw))
        metrics = data.build_score_metrics(*scores) | {
            "cv_score": result.score_stage(min(step, result.last_stage)),
            "leaked_score": result.leaked_score if is_last else math.nan,
            "features": len(pipeline.preprocessor.list_names(data.variables, data.classes)),
        }
        metrics["leak"] = metrics["leaked_score"] - metrics["cv_score"]
        scene_panels = [
            panels.build_comparison(result, step),
            panels.build_score_chart(result, step),
            panels.build_table(result, "Before", step - 1),
            panels.build_table(result, "After", step),
        ]
        main_panel = "scores" if step > Stage.SCALING else ""
        return Scene(captions.build_caption(result, step), metrics, scene_panels, main_panel)

    def build_question(self, step: int) -> Question | None:
        return captions.build_example(self.result, step + 1).question

    def predict(self, step: int, X: Floats) -> Predictions:
        return self.result.get_pipeline(step).predict(X)

    def predict_raw(self, step: int, raw: Floats) -> Predictions:
        """A missing number is left for the lab's own imputer."""
        is_numeric = [not variable.levels for variable in self.data.variables]
        return self.predict(step, np.where(is_numeric, raw, self.data.encoder.impute(raw)))

    def get_model_settings(self, step: int) -> dict[str, str]:
        """The evaluation lab imputes medians, one-hot encodes and standardizes, and no more."""
        result = self.result
        is_plain = (self.strategy, self.encoder) == ("median", "one-hot")
        is_plain &= self.scaler != "minmax"
        is_plain &= not result.get_pipeline(step).preprocessor.log_positions
        is_plain &= step < Stage.IMBALANCE or not self.data.classes or self.imbalance == "none"
        if step < Stage.ENCODING or not is_plain:
            raise UserError(
                "The evaluation lab only imputes medians, one-hot encodes and standardizes. "
                "Go past step 1, with log=off, imbalance=none and the other defaults."
            )
        scaling = "on" if step >= Stage.SCALING and self.scaler == "standard" else "off"
        settings = super().get_model_settings(step)
        return settings | {"scaling": scaling} if "scaling" in self.model_settings else settings

    def get_textbook_step(self, step: int) -> TextbookStep | None:
        preprocessor = self.result.get_pipeline(step).preprocessor
        imputer, scaler = preprocessor.imputer, preprocessor.scaler
        if step == Stage.IMPUTATION and imputer and self.strategy == "median":
            return TextbookStep("impute-median", {"medians": format_vector(imputer.statistics_, 6)})
        if (
            step == Stage.ENCODING
            and preprocessor.encoder
            and self.encoder in ("one-hot", "target")
        ):
            variable = next(each for each in self.data.variables if each.levels)
            levels = (
                f"the levels of {variable.name}: {truncate_text(', '.join(variable.levels), 60)}"
            )
            if self.encoder == "target":
                return TextbookStep("target-encoding", {"category": f"one of {levels}"})
            return TextbookStep("one-hot", {"categories": levels})
        if step == Stage.SCALING and isinstance(scaler, StandardScaler):
            values = {
                "means": format_vector(scaler.mean_),
                "deviations": format_vector(scaler.scale_),
            }
            return TextbookStep("standardize", values)
        return None

    def get_source_objects(self, step: int) -> Sequence[Any]:
        preprocessor = self.result.get_pipeline(step).preprocessor
        by_stage: dict[int, object] = {
            Stage.IMPUTATION: preprocessor.imputer,
            Stage.ENCODING: preprocessor.encoder,
            Stage.SCALING: preprocessor.scaler,
        }
        transformer = by_stage.get(step)
        return [type(transformer), fit_preprocessor] if transformer else [fit_preprocessor]

    def build_script(self, step: int) -> Script:
        return build_pipeline_script(self.result)
