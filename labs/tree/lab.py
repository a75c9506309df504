"""The tree lab. Each step makes one split; with `ccp_alpha`, the last steps prune."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.trees import impurity
from mlscope.algorithms.trees.builder import TreeBuilder
from mlscope.algorithms.trees.cart import DecisionTreeClassifier, DecisionTreeRegressor
from mlscope.algorithms.trees.id3 import ID3Classifier
from mlscope.algorithms.trees.pruning import find_links_to_prune, iter_weakest_links
from mlscope.algorithms.trees.splitter import Splitter
from mlscope.content.errors import UserError
from mlscope.labs.common.decision_boundary import DecisionBoundaryLab
from mlscope.labs.common.models import format_model_settings
from mlscope.labs.common.tree_formatter import TreeFormatter, build_importance_chart
from mlscope.labs.common.tree_settings import (
    NODE_SIZES,
    MaxFeaturesSetting,
    make_depth_setting,
    make_leaf_size_setting,
)
from mlscope.labs.core.encoding import CategoryEncoding
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import Scene, StyledText
from mlscope.labs.core.progress import track_progress
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample
from mlscope.labs.core.script import Script, format_call, format_fit_and_score
from mlscope.labs.core.settings import (
    ChoiceSetting,
    FloatSetting,
    IntLimitSetting,
    IntSetting,
    OptionalFloatSetting,
    OptionalIntSetting,
    make_log_range,
)
from mlscope.labs.tree import captions, panels
from mlscope.labs.tree.questions import ask_about_step
from mlscope.labs.tree.result import NodeState, TreeResult, get_node_state
from mlscope.labs.tree.scores import compute_scores_by_step
from mlscope.labs.tree.textbook import build_textbook_step

MAX_FULL_GROWTH_ROWS = 2_000
LARGE_TABLE_DEPTH = 4  # Grown in full, a large table's tree has thousands of steps.


class TreeLab(DecisionBoundaryLab):
    """A decision tree grows one split a step, with the arithmetic that chose it."""

    title = "Decision tree"
    concept = "decision-tree"
    result: TreeResult

    max_depth = make_depth_setting(lambda lab: LARGE_TABLE_DEPTH if lab.is_depth_limited else None)
    criterion = ChoiceSetting(
        lambda lab: "entropy" if lab.method == "id3" else lab.criteria[0],
        "How impurity is measured; squared_error is the variance",
        lambda lab: lab.criteria,
    )
    method = ChoiceSetting(
        "cart", "CART splits in two; ID3 makes a branch for each category", ("cart", "id3")
    )
    max_leaf_nodes = IntLimitSetting(
        None, "The most leaves; the best split anywhere then goes first", 2, 10**6, range(2, 33)
    )
    min_samples_split = IntSetting(
        2, "The fewest rows of a node that may be split", 2, 10**6, NODE_SIZES
    )
    min_samples_leaf = make_leaf_size_setting()
    max_features = MaxFeaturesSetting(
        None, "How many features each node draws at random to choose from"
    )
    min_impurity_decrease = FloatSetting(
        0.0,
        "The minimum gain, times the node's share of the rows, that a split needs",
        0,
        1e100,
        lambda lab: lab.impurity_values,
    )
    ccp_alpha = FloatSetting(
        0.0,
        "The penalty for a leaf: a subtree is pruned if it removes less impurity per leaf added",
        0,
        1e100,
        lambda lab: lab.impurity_values,
    )
    node = OptionalIntSetting(
        None,
        "The node to look into, numbered as made; none follows the latest",
        0,
        lambda lab: len(lab.result.grown) - 1,
        view=True,
        resets_on_step=True,
        is_advanced=True,
    )
    candidate = ChoiceSetting(
        "best",
        "The feature whose split of this node is worked through",
        lambda lab: ["best", *lab.data.feature_names],
        view=True,
        resets_on_step=True,
        is_advanced=True,
    )
    cut = OptionalFloatSetting(
        None,
        "Type a threshold to try on the candidate; none takes its best",
        -1e100,
        1e100,
        lambda lab: lab.threshold_values,
        view=True,
        resets_on_step=True,
        is_advanced=True,
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "penguins", ("flipper", "bill_length")

    @property
    def category_encoding(self) -> CategoryEncoding:
        return "codes" if self.method == "id3" else "one-hot"

    @property
    def is_depth_limited(self) -> bool:
        """Whether the default has a depth limit: on a large table, if no other limit is set."""
        limits = {"max_leaf_nodes", "min_samples_split", "min_samples_leaf", "ccp_alpha"}
        has_limit = bool(self.address.values.keys() & {*limits, "min_impurity_decrease"})
        return len(self.data.train) > MAX_FULL_GROWTH_ROWS and not has_limit

    @property
    def candidate_index(self) -> int | None:
        return None if self.candidate == "best" else self.data.feature_names.index(self.candidate)

    @property
    def criteria(self) -> Sequence[str]:
        return ("gini", "entropy") if self.data.classes else ("squared_error",)

    @cached_property
    def impurity_values(self) -> list[float]:
        root = 1 if self.data.classes else impurity.variance(self.data.y) or 1
        return [0, *make_log_range(root / 2000, root / 2)]

    @property
    def threshold_values(self) -> list[float]:
        feature = self.candidate_index
        x = self.data.X_train[:, self.result.grown.feature[0] if feature is None else feature]
        return [float(f"{cut:.4g}") for cut in np.linspace(x.min(), x.max(), 22)[1:-1]]

    @property
    def parameters(self) -> dict[str, Any]:
        """The settings that the model takes under the same names."""
        names = DecisionTreeClassifier().get_params()
        shared = {name: getattr(self, name) for name in names if name in self.get_settings()}
        return shared | {"random_state": self.seed}

    def run(self) -> TreeResult:
        data = self.data
        model = (DecisionTreeClassifier if data.classes else DecisionTreeRegressor)(
            **self.parameters
        )
        if self.method == "id3":
            if not data.classes:
                raise UserError(f"ID3 predicts classes, and {data.target} is continuous. Use cart.")
            categorical = [index for index, each in enumerate(data.variables) if each.levels]
            model = ID3Classifier(categorical_features=categorical, **self.parameters)
        expected_splits = len(data.train) // (5 if data.classes else 1)
        list(track_progress(model.steps(data.X_train, data.y_train), expected_splits, "Growing"))
        links = find_links_to_prune(model.grown_tree_, self.ccp_alpha)
        formatter, pruned = TreeFormatter(model.grown_tree_, data), [link.node for link in links]
        train, test = (
            compute_scores_by_step(formatter, pruned, i) for i in (data.train, data.test)
        )
        return TreeResult(data, self.boundary, model, links, train, test)

    def build_scene(self, step: int) -> Scene:
        result, state, sample = self.result, self._get_state(step), self.sample
        tree, names = state.tree, self.data.feature_names
        scores = result.train_scores[step], result.test_scores[step]
        metrics = self.data.build_score_metrics(*scores) | {
            "leaves": tree.n_leaves,
            "depth": tree.max_depth,
            "smallest_leaf": int(tree.n_node_samples[tree.leaves].min()),
            "features_used": len(set(tree.feature[tree.split_nodes].tolist())),
            "impurity": state.group.impurity,
            "gain": state.partition.gain if state.partition else math.nan,
        }
        regions = state.formatter.predictions[tree.apply(result.boundary.X)]
        scene_panels = [
            panels.build_diagram(state, tree.get_path(sample.x) if sample else []),
            result.boundary.build_plot("Predictions", regions, sample=sample, id="rows"),
            panels.build_working(state),
            panels.build_score_plot(result, step),
            panels.build_gain_chart(state),
            panels.build_rules(state),
            build_importance_chart(names, tree.compute_importances(len(names))),
        ]
        return Scene(captions.build_caption(state), metrics, scene_panels)

    def build_question(self, step: int) -> Question | None:
        state = get_node_state(self.result, step + 1, None, None, None)
        question = ask_about_step(state, step + 1)
        if question and self._get_state(step).node == state.node:
            return replace(question, hidden_panels=(panels.CANDIDATES_PANEL_ID,))
        return question

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        return TreeFormatter(self.result.get_tree(step), self.data).describe_path(sample)

    def predict(self, step: int, X: Floats) -> Predictions:
        return TreeFormatter(self.result.get_tree(step), self.data).predict(X)

    def get_model_settings(self, step: int) -> dict[str, str]:
        if self.method == "id3" or not step:
            raise UserError("Only a CART tree with at least one split can be evaluated.")
        if step != self.last_step and self.max_leaf_nodes is None:
            raise UserError("A tree is evaluated once it is grown. Press End first.")
        leaf_limit = {"max_leaf_nodes": step + 1} if step < self.result.split_count else {}
        return format_model_settings("tree", self.parameters | leaf_limit)

    def get_textbook_step(self, step: int) -> TextbookStep | None:
        is_pruning = step > self.result.split_count
        return None if is_pruning else build_textbook_step(self._get_state(step))

    def get_source_objects(self, step: int) -> Sequence[Any]:
        return (
            [iter_weakest_links]
            if step > self.result.split_count
            else [Splitter.find_best_splits, TreeBuilder.grow]
        )

    def build_script(self, step: int) -> Script:
        if self.method == "id3":
            return super().build_script(step)
        name = type(self.result.model).__name__
        code = format_fit_and_score(format_call(name, **self.parameters), self.data)
        imports = f"from sklearn.tree import {name}"
        reason = "scikit-learn breaks ties, and draws features, at random"
        return Script(self.data, imports, code, self.last_step, 0.05, reason)

    def _get_state(self, step: int) -> NodeState:
        return get_node_state(self.result, step, self.node, self.candidate_index, self.cut)
