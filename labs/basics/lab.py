"""The basics lab. Its steps go from a dataset, through a baseline and training, to a test."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.metrics import accuracy_score, mean_absolute_error
from mlscope.labs.basics import captions, panels
from mlscope.labs.basics.questions import ask_about_step
from mlscope.labs.basics.result import (
    BASELINE_STEP,
    LOSS_STEP,
    BasicsResult,
    LineModel,
    train_models,
)
from mlscope.labs.common.decision_boundary import rank_features
from mlscope.labs.common.equations import format_target_value, format_vector
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import Scene
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample
from mlscope.labs.core.script import Script
from mlscope.labs.core.settings import ChoiceSetting, IntSetting
from mlscope.labs.core.supervised_lab import SupervisedLab

DEFAULT_ROW_COUNT = 12
MIN_HOLDOUT_ROWS = 8
BASELINE_CODE = """\
baseline = {estimator}().fit(X[~held_out], y[~held_out])
predictions = baseline.predict(X[~held_out])
print("train_loss", {metric}(y[~held_out], predictions))"""


class BasicsLab(SupervisedLab):
    """From a table to a tested model, with one new idea a step."""

    title = "Machine learning basics"
    concept = "machine-learning"
    headline = ("train_loss", "test_loss")
    result: BasicsResult

    tries = IntSetting(8, "How many models are tried in training", 1, 50, (1, 2, 4, 8, 12, 20, 50))
    feature = ChoiceSetting(
        lambda lab: lab.data.feature_names[rank_features(lab.data, lab.make_rng(2))[0]],
        "The one feature that the model predicts from",
        lambda lab: lab.data.feature_names,
        when=lambda lab: len(lab.data.feature_names) > 1,
    )
    # The default table is small enough to check by hand, and still has a test set.
    holdout = replace(
        SupervisedLab.get_settings()["holdout"],
        default=lambda lab: 0.25 if lab.table.row_count >= MIN_HOLDOUT_ROWS else 0.0,
    )
    rows = replace(
        SupervisedLab.get_settings()["rows"],
        default=lambda lab: (
            lab.entry.row_count if lab.entry and "data" in lab.address.values else DEFAULT_ROW_COUNT
        ),
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "line", ()

    def run(self) -> BasicsResult:
        feature_index = self.data.feature_names.index(self.feature)
        return train_models(self.data, feature_index, self.tries, self.make_rng(3))

    def build_scene(self, step: int) -> Scene:
        result, data = self.result, self.data
        model_index = result.get_model_index(step)
        model = result.models[model_index]
        metrics: dict[str, float] = {"train_rows": len(data.train), "test_rows": len(data.test)}
        if step >= BASELINE_STEP:
            metrics["baseline"] = result.predict_row(BASELINE_STEP, 0)
        if step >= LOSS_STEP:
            metrics |= {"train_loss": result.losses[model_index], "baseline_loss": result.losses[0]}
        if model_index:
            metrics |= (
                asdict(model) if isinstance(model, LineModel) else {"threshold": model.threshold}
            )
        if step == result.last_step:
            metrics["test_loss"] = result.compute_test_loss(model_index)
            metrics["baseline_test_loss"] = result.compute_test_loss(0)
        scene_panels = [
            panels.build_plot(result, step),
            panels.build_table(result, step),
            panels.build_error_table(result, step),
            panels.build_loss_chart(result, step),
        ]
        return Scene(captions.build_caption(result, step), metrics, scene_panels)

    def build_question(self, step: int) -> Question | None:
        return ask_about_step(self.result, step + 1)

    def predict(self, step: int, X: Floats) -> Predictions:
        model = self.result.models[self.result.get_model_index(step)]
        return Predictions(model.predict(X[:, self.result.feature_index]))

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str]:
        result = self.result
        model = result.models[result.get_model_index(step)]
        prediction = captions.format_prediction(result, model, sample.x[result.feature_index])
        return [f"The model: {captions.format_model(result, model)}.", f"It predicts {prediction}."]

    def get_textbook_step(self, step: int) -> TextbookStep:
        data = self.data
        if data.classes:
            majority_class = format_target_value(data, self.result.predict_row(0, 0))
            return TextbookStep("majority-baseline", {"majority_class": majority_class})
        indices = data.test if step == self.last_step and len(data.test) else data.train
        residuals = data.y[indices] - self.predict(step, data.X[indices]).values
        return TextbookStep("mean-absolute-error", {"residuals": format_vector(residuals, 3)})

    def get_source_objects(self, step: int) -> Sequence[Any]:
        return [accuracy_score if self.data.classes else mean_absolute_error]

    def build_script(self, step: int) -> Script:
        """Return the baseline: scikit-learn has no model that is trained by this search."""
        estimator, metric = "DummyRegressor", "mean_absolute_error"
        if self.data.classes:
            estimator, metric = "DummyClassifier", "zero_one_loss"
        imports = f"from sklearn.dummy import {estimator}\nfrom sklearn.metrics import {metric}"
        code = BASELINE_CODE.format(estimator=estimator, metric=metric)
        return Script(self.data, imports, code, LOSS_STEP)
