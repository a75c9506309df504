"""The tuning lab. Each step tries one candidate of a grid or random search."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.model_selection import KFold
from mlscope.content.errors import UserError
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.folds import make_cv_setting
from mlscope.labs.common.model_choice_lab import MODEL_SETTINGS, ModelChoiceLab, build_model_script
from mlscope.labs.common.models import format_model_settings
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import Scene
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions
from mlscope.labs.core.script import Script
from mlscope.labs.core.settings import ChoiceSetting, IntSetting, TextSetting
from mlscope.labs.tuning import captions, panels
from mlscope.labs.tuning.cross_validation import CrossValidator
from mlscope.labs.tuning.questions import ask_about_step
from mlscope.labs.tuning.result import SearchAxis, TuningResult, list_splits

MAX_AXIS_VALUES = 10
MIN_TRAINING_ROWS = 20
DEPTHS, LEAF_SIZES, STRENGTHS = (1, 2, 4, 6, 10), (1, 5, 20), (0.01, 0.1, 1.0, 10.0, 100.0)
SEARCH_SPACES: dict[str, dict[str, Sequence[Any]]] = {
    "linear": {"alpha": STRENGTHS, "penalty": ("l2", "l1"), "scaling": (True, False)},
    "logistic": {"C": STRENGTHS, "penalty": ("l2", "l1"), "scaling": (True, False)},
    "tree": {"max_depth": DEPTHS, "min_samples_leaf": LEAF_SIZES, "max_leaf_nodes": (4, 8, 16, 32)},
    "forest": {
        "max_depth": (2, 4, 8, 16),
        "min_samples_leaf": LEAF_SIZES,
        "n_estimators": (5, 10, 30),
    },
    "boosting": {
        "learning_rate": (0.03, 0.1, 0.3, 1.0),
        "max_depth": (1, 2, 4),
        "n_estimators": (10, 30, 100),
    },
    "knn": {"n_neighbors": (1, 3, 5, 9, 15), "weights": ("uniform", "distance"), "p": (1.0, 2.0)},
    "bayes": {"var_smoothing": (1e-9, 0.01, 0.1, 1.0), "scaling": (True, False)},
    "lda": {"reg_param": (0.001, 0.01, 0.1, 0.5), "method": ("qda", "lda")},
    "svm": {
        "C": (0.1, 1.0, 10.0, 100.0),
        "gamma": (0.01, 0.1, 1.0, 10.0),
        "kernel": ("rbf", "poly"),
    },
    "network": {
        "alpha": (0.0001, 0.01, 1.0),
        "hidden_layer_sizes": ("4", "16", "16x16"),
        "learning_rate_init": (0.002, 0.02, 0.2),
    },
}
"""Each model's hyperparameters, with the values to try. The first two are the default axes."""


class TuningLab(ModelChoiceLab):
    """A search tries hyperparameters by cross-validation, and only its winner is tested."""

    title = "Tuning"
    concept = "grid-search"
    headline = ("best_score", "test_accuracy", "test_r2")
    max_rows = 5_000
    max_classes = 20
    result: TuningResult

    search = ChoiceSetting("grid", "Try every combination, or a random few", ("grid", "random"))
    n_iter = IntSetting(
        6, "How many combinations to draw", 1, 100, when=lambda lab: lab.search == "random"
    )
    x_param = ChoiceSetting(
        lambda lab: next(iter(SEARCH_SPACES[lab.model])),
        "The first hyperparameter to search, which the validation curve follows",
        lambda lab: list(SEARCH_SPACES[lab.model]),
    )
    y_param = ChoiceSetting(
        lambda lab: lab.other_parameters[0],
        "The second hyperparameter to search",
        lambda lab: lab.other_parameters,
    )
    split = ChoiceSetting(
        "shuffled",
        "How folds are cut: at random, by the group column, or in the table's order",
        lambda lab: list_splits(has_groups=lab.group != "none"),
    )
    group = ChoiceSetting(
        "none",
        "The column that says which rows belong together, such as a patient's",
        lambda lab: ["none", *lab.group_candidates],
        when=lambda lab: bool(lab.group_candidates),
    )
    cv = make_cv_setting()
    x_values = TextSetting(
        "", "Your own values of x_param, joined by +", ("", "2+3"), is_advanced=True
    )
    y_values = TextSetting(
        "", "Your own values of y_param, joined by +", ("", "2+3"), is_advanced=True
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return ("houses" if self.address.values.get("model") == "linear" else "overlap"), ()

    @property
    def default_model(self) -> str:
        return "tree"

    @property
    def other_parameters(self) -> list[str]:
        return [name for name in SEARCH_SPACES[self.model] if name != self.x_param]

    @cached_property
    def group_candidates(self) -> list[str]:
        columns = [column for column in self.table.columns if column is not self.target]
        return [column.name for column in columns if column.kind in ("category", "id")]

    def is_setting_active(self, name: str) -> bool:
        is_searched = name in MODEL_SETTINGS and name in (self.x_param, self.y_param)
        return not is_searched and super().is_setting_active(name)

    def run(self) -> TuningResult:
        if len(self.data.train) < MIN_TRAINING_ROWS:
            raise UserError(
                f"Tuning needs at least {MIN_TRAINING_ROWS} training rows. Use a larger table."
            )
        x, y = (
            self._parse_axis(self.x_param, self.x_values),
            self._parse_axis(self.y_param, self.y_values),
        )
        cells = [(i, j) for j in range(len(y.values)) for i in range(len(x.values))]
        if self.search == "random":
            cells = [
                cells[index] for index in self.make_rng(4).permutation(len(cells))[: self.n_iter]
            ]
        groups = self._encode_groups()
        return TuningResult(
            self.data,
            x,
            y,
            cells,
            self.model,
            self.model_settings,
            self.split,
            self.cv,
            groups,
            self.seed,
        )

    def _parse_axis(self, name: str, raw_values: str) -> SearchAxis:
        fields = [
            field.strip() for field in raw_values.replace(",", "+").split("+") if field.strip()
        ]
        if len(fields) > MAX_AXIS_VALUES:
            raise UserError(
                f"A search takes at most {MAX_AXIS_VALUES} values of {name}, not {len(fields)}."
            )
        values = [self.get_settings()[name].parse(field, self) for field in fields]
        return SearchAxis(name, list(dict.fromkeys(values)) or SEARCH_SPACES[self.model][name])

    def _encode_groups(self) -> Ints | None:
        if self.group == "none":
            return None
        values = self.table.get_column(self.group).values[self.data.row_indices]
        return np.unique(values, return_inverse=True)[1]

    def build_scene(self, step: int) -> Scene:
        result, data = self.result, self.data
        means, later_count = result.compute_means(step), max(0, step - len(result.cells))
        # The caption comes first: the fits that it reads make this step's own panel a real one.
        caption = captions.build_caption(result, step)
        winner_panels = panels.build_winner_panels(result, step)
        scene_panels = [
            panels.build_heat_map(result, step),
            panels.build_validation_curve(result, step),
            panels.build_ranking(result, step),
            *winner_panels,
        ]
        # The test rows are scored only once the search has ended.
        scores = math.nan, math.nan
        if step >= len(result.cells):
            scores = result.final_scores
        split_scores = result.split_scores if later_count > 2 else {}
        metrics = data.build_score_metrics(*scores) | {
            "score": means[-1] if step else math.nan,
            "best_score": means[result.find_best_so_far(step)] if step else math.nan,
            "best_step": result.find_best_so_far(step) + 1 if step else math.nan,
            **{
                f"{name}_score": split_scores.get(name, math.nan)
                for name in ("shuffled", "grouped", "time")
            },
        }
        deferred = {
            "nested_score": lambda: (
                result.nested_scores.value.mean() if later_count > 1 else math.nan
            )
        }
        main_panel = winner_panels[later_count - 1].id if later_count else ""
        return Scene(caption, metrics, scene_panels, main_panel, deferred)

    def build_question(self, step: int) -> Question | None:
        return ask_about_step(self.result, step + 1)

    def predict(self, step: int, X: Floats) -> Predictions:
        return Predictions.from_model(self.result.get_model(step), X)

    def get_model_settings(self, step: int) -> dict[str, str]:
        if not step:
            raise UserError(
                "No candidate has been tried yet. Go to step 1 or later to evaluate the best."
            )
        parameters = self.result.get_parameters(self.result.find_best_so_far(step))
        return super().get_model_settings(step) | format_model_settings(self.model, parameters)

    def get_textbook_step(self, step: int) -> TextbookStep | None:
        result = self.result
        if step == self.last_step:
            return TextbookStep("time-series-split", {"n_samples": f"{len(self.data.train):,}"})
        if step > len(result.cells):
            return None
        values = {"n_folds": str(len(result.folds))}
        if step:
            scores = format_vector(result.score_candidate(step - 1).validation, 5)
            values["alpha"] = f"in this lab, the candidate {result.format_candidate(step - 1)}"
            values["errors"] = f"in this lab, each fold's {self.data.score_label}: {scores}"
        return TextbookStep("grid-search", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        return [CrossValidator.score, KFold] if step else [KFold]

    def build_script(self, step: int) -> Script:
        return build_model_script(
            self.result.specs[self.result.best_index], self.data, len(self.result.cells)
        )
