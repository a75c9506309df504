"""The bagging lab. Step 0 is a single tree on all the rows; each later step adds a bagged one."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.ensembles.base_bagging import BaseBagging
from mlscope.algorithms.trees.builder import TreeBuilder
from mlscope.algorithms.trees.cart import DecisionTreeClassifier, DecisionTreeRegressor
from mlscope.algorithms.trees.impurity import proportions
from mlscope.labs.bagging import captions, panels
from mlscope.labs.bagging.questions import ask_about_tree
from mlscope.labs.bagging.result import BaggingResult, evaluate_tree, iter_rounds
from mlscope.labs.common.decision_boundary import DecisionBoundaryLab
from mlscope.labs.common.ensembles import (
    ROUND_COUNTS,
    get_chance_tolerance,
    make_predictions,
)
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.lazy_sequence import LazySequence
from mlscope.labs.common.models import format_model_settings, get_forest_class
from mlscope.labs.common.tree_formatter import TreeFormatter, build_importance_chart
from mlscope.labs.common.tree_settings import (
    MaxFeaturesSetting,
    make_depth_setting,
    make_leaf_size_setting,
)
from mlscope.labs.core.formatting import format_count
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import Scene, StyledText
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample
from mlscope.labs.core.script import Script, format_call, format_fit_and_score
from mlscope.labs.core.settings import (
    BoolSetting,
    ChoiceSetting,
    FloatSetting,
    IntSetting,
    make_linear_range,
)

MAX_BAGGED_ROWS = 2_000_000  # Over all the trees, which bounds their time and memory.


class BaggingLab(DecisionBoundaryLab):
    """Trees grown on random bags of rows vote together; with max_features, a random forest."""

    title = "Bagging and forests"
    concept = "bagging"
    max_rows = 25_000
    max_classes = 50
    result: BaggingResult

    method = ChoiceSetting(
        "bagging",
        "Bagged trees, or extra trees, which draw thresholds at random and use every row",
        ("bagging", "extra"),
    )
    max_features = MaxFeaturesSetting(
        None, "How many features each node draws; fewer than all makes a random forest"
    )
    n_estimators = IntSetting(
        30,
        "How many trees to grow",
        1,
        lambda lab: min(500, MAX_BAGGED_ROWS // len(lab.data.train)),
        ROUND_COUNTS,
    )
    max_depth = make_depth_setting()
    bootstrap = BoolSetting(
        lambda lab: lab.method != "extra", "Whether a row can be drawn more than once for a bag"
    )
    max_samples = FloatSetting(
        1.0,
        "A bag's draws, as a share of the training rows",
        0.01,
        1,
        make_linear_range(0.1, 1, 0.1),
    )
    min_samples_leaf = make_leaf_size_setting()

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "moons", ()

    @property
    def parameters(self) -> dict[str, Any]:
        names = ["n_estimators", "max_features", "max_depth", "min_samples_leaf", "bootstrap"]
        max_samples = None if self.max_samples == 1 else self.max_samples
        shared = {name: getattr(self, name) for name in names}
        return shared | {"max_samples": max_samples, "random_state": self.seed}

    def run(self) -> BaggingResult:
        data, boundary = self.data, self.boundary
        tree_class = DecisionTreeClassifier if data.classes else DecisionTreeRegressor
        single = tree_class(max_depth=self.max_depth, min_samples_leaf=self.min_samples_leaf)
        forest_class = get_forest_class(self.method, bool(data.classes))
        forest = forest_class(**self.parameters)
        reference = forest_class(**self.parameters | {"max_features": None})
        single.fit(data.X_train, data.y_train)
        rounds = chain([evaluate_tree(single, boundary)], iter_rounds(forest, reference, boundary))
        return BaggingResult(
            data, boundary, forest, LazySequence(rounds, self.n_estimators + 1, "Growing")
        )

    def build_scene(self, step: int) -> Scene:
        result, data, sample = self.result, self.data, self.sample
        current = result.rounds[step]
        tree = current.tree
        metrics = data.build_score_metrics(current.train.score, current.test.score) | {
            f"oob_{data.score_name}": current.oob.score,
            f"single_test_{data.score_name}": result.rounds[0].test.score,
            "oob_rows": current.oob_row_count,
            "out_of_bag_share": float((result.get_draw_counts(step) == 0).mean()),
            "agreement": current.agreement,
        }
        path = tree.get_path(sample.x) if sample else []
        members = result.rounds[min(step, 1) : step + 1]
        importances = proportions(np.sum([each.importances for each in members], axis=0))
        title = "Vote" if data.classes else "Average"
        scene_panels = [
            result.boundary.build_plot(title, current.regions, sample=sample),
            panels.build_latest_tree_plot(result, step, sample),
            panels.build_error_plot(result, step),
            panels.build_bag_tiles(result, step),
            panels.build_agreement_plot(result, step),
            TreeFormatter(tree, data).build_diagram("Tree", path[-1] if path else 0, path),
            build_importance_chart(data.feature_names, importances),
            panels.build_working(result, step),
        ]
        return Scene(captions.build_caption(result, step), metrics, scene_panels)

    def build_question(self, step: int) -> Question | None:
        return ask_about_tree(self.result, step + 1)

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        if not step:
            return TreeFormatter(self.result.rounds[0].tree, self.data).describe_path(sample)
        return captions.explain_vote(self.result, step, sample)

    def predict(self, step: int, X: Floats) -> Predictions:
        if not step:
            return TreeFormatter(self.result.rounds[0].tree, self.data).predict(X)
        mean = sum(self.result.iter_tree_outputs(step, X)) / step
        return make_predictions(self.data, np.asarray(mean))

    def get_model_settings(self, step: int) -> dict[str, str]:
        if not step:
            return format_model_settings("tree", self.parameters | {"max_features": None})
        return format_model_settings(
            "forest", self.parameters | {"n_estimators": step, "method": self.method}
        )

    def get_textbook_step(self, step: int) -> TextbookStep | None:
        data, result = self.data, self.result
        if not step:
            values = {"X": f"shape {data.X_train.shape}", "max_depth": str(self.max_depth)}
            return TextbookStep("grow-tree", values) if data.classes else None
        if not data.classes:
            counts = sum(result.get_draw_counts(each) == 0 for each in range(1, step + 1))
            values = {"predictions": f"shape ({step}, {len(data.train)})"}
            return TextbookStep("out-of-bag", values | {"counts": format_vector(np.array(counts))})
        x = self.sample.x if self.sample else data.X[0]
        votes = [int(output.argmax()) for output in result.iter_tree_outputs(step, x[None])]
        values = {"trees": format_count(step, "tree"), "x": f"{format_vector(x)}, for example"}
        return TextbookStep("bagged-vote", values | {"votes": format_vector(votes, 12)})

    def get_source_objects(self, step: int) -> Sequence[Any]:
        return (
            [BaseBagging.draw_bag, BaseBagging.steps, BaseBagging.staged_predict_oob]
            if step
            else [TreeBuilder.grow]
        )

    def build_script(self, step: int) -> Script:
        if not self.bootstrap and self.max_samples < 1:
            return super().build_script(step)
        name, step = type(self.result.forest).__name__, step or self.last_step
        code = format_fit_and_score(
            format_call(name, **self.parameters | {"n_estimators": step}), self.data
        )
        reason = "scikit-learn draws other bags and features"
        tolerance = get_chance_tolerance(self.data) * (1 if step >= 20 else 2)
        return Script(
            self.data, f"from sklearn.ensemble import {name}", code, step, tolerance, reason
        )
