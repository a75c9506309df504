"""The stacking lab. Each step adds a base model, and refits the meta-learner."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.ensembles.stacking import (
    BaseStacking,
    StackingClassifier,
    StackingRegressor,
)
from mlscope.algorithms.linear.least_squares import LinearRegression
from mlscope.algorithms.linear.logistic import LogisticRegression
from mlscope.algorithms.model_selection import KFold, StratifiedKFold, cross_val_predict
from mlscope.algorithms.pipeline import make_pipeline
from mlscope.content.errors import UserError, find_name
from mlscope.labs.common.decision_boundary import DecisionBoundaryLab
from mlscope.labs.common.ensembles import (
    get_chance_tolerance,
    make_predictions,
)
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.estimator_spec import EstimatorSpec, merge_imports
from mlscope.labs.common.folds import make_cv_setting
from mlscope.labs.common.lazy_sequence import LazySequence
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import (
    Scene,
    StyledText,
)
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample
from mlscope.labs.core.script import Script, format_call, format_fit_and_score
from mlscope.labs.core.settings import BoolSetting, IntLimitSetting, IntSetting, TextSetting
from mlscope.labs.stacking import captions, panels
from mlscope.labs.stacking.base_models import EncodingStep, make_base_specs
from mlscope.labs.stacking.questions import ask_about_model
from mlscope.labs.stacking.result import StackingResult, iter_rounds


class StackingLab(DecisionBoundaryLab):
    """Different kinds of model join one by one, and a meta-learner learns how far to trust each."""

    title = "Stacking"
    concept = "stacking"
    max_rows = 10_000
    max_classes = 20
    max_encoded_features = 200
    result: StackingResult

    out_of_fold = BoolSetting(
        True, "Whether the meta-learner learns from predictions for rows that a model never saw"
    )
    models = TextSetting(
        lambda lab: lab.model_lists[0],
        "The base models in order, joined by +: linear, tree, knn, bayes, forest",
        lambda lab: lab.model_lists,
    )
    max_depth = IntLimitSetting(
        None, "The tree's depth", 1, 1000, range(1, 13), when=lambda lab: "tree" in lab.names
    )
    n_neighbors = IntSetting(
        lambda lab: min(15, math.ceil(lab.min_fold_rows / 4)),
        "How many neighbors vote in knn",
        1,
        lambda lab: lab.min_fold_rows,
        (1, 2, 3, 5, 9, 15, 25, 50, 100),
        when=lambda lab: "knn" in lab.names,
    )
    cv = make_cv_setting()

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "overlap", ()

    @property
    def model_lists(self) -> list[str]:
        fourth = "bayes" if self.data.classes else "forest"
        return [f"linear+tree+knn+{fourth}", "knn+tree+linear", "tree+forest", "linear+forest+knn"]

    @property
    def base_specs(self) -> dict[str, EstimatorSpec]:
        return make_base_specs(self.data, self.max_depth, self.n_neighbors, self.seed)

    @cached_property
    def names(self) -> list[str]:
        specs = list(self.base_specs)
        raw_names = self.models.replace(",", "+").split("+")
        return list(dict.fromkeys(find_name(name.strip(), specs, "model") for name in raw_names))

    @property
    def min_fold_rows(self) -> int:
        """The fewest rows that a fold's model learns from."""
        return len(self.data.train) - math.ceil(len(self.data.train) / self.cv)

    def run(self) -> StackingResult:
        data, specs = self.data, self.base_specs
        is_stratified = data.classes and self.cv < len(data.train)
        splitter = (StratifiedKFold if is_stratified else KFold)(
            self.cv, shuffle=True, random_state=self.seed
        )
        stack = (StackingClassifier if data.classes else StackingRegressor)(
            [
                (name, make_pipeline(EncodingStep(data.variables), specs[name].make_estimator()))
                for name in self.names
            ],
            LogisticRegression() if data.classes else LinearRegression(),
            splitter,
        )
        if data.classes and "linear" in self.names:  # Logistic regression needs two classes.
            splits = splitter.split(data.train, data.y_train)
            if not all(np.ptp(data.y_train[train]) for train, _ in splits):
                raise UserError(
                    f"One of the {self.cv:,} folds would learn from a single class of "
                    f"{data.target}. Use more rows or another target."
                )
        rounds = iter_rounds(stack, data, self.boundary, self.out_of_fold)
        lazy_rounds = LazySequence(rounds, len(self.names), "Cross-validating")
        return StackingResult(data, self.boundary, stack, self.out_of_fold, lazy_rounds)

    def build_scene(self, step: int) -> Scene:
        result, sample = self.result, self.sample
        stack, weights = result.get_stack_scores(step), result.compute_weights(step)
        metrics = self.data.build_score_metrics(stack.train, stack.test)
        metrics["best_alone"] = max(
            (each.base_scores.test for each in result.rounds[:step]), default=math.nan
        )
        for index, name in enumerate(self.names):
            metrics[f"weight_{name}"] = weights[index] if index < step else math.nan
        latest = result.rounds[step - 1].base_scores.regions if step else None
        note = f"{self.names[step - 1]} alone" if step else "no model yet"
        scene_panels = [
            panels.build_prediction_matrix(result, step),
            result.boundary.build_plot("Stack", stack.regions, sample=sample),
            panels.build_weight_chart(result, step, weights),
            panels.build_score_table(result, step),
            result.boundary.build_plot(
                "Latest model", latest, sample=sample, note=note, id="newest"
            ),
        ]
        return Scene(captions.build_caption(result, step, weights), metrics, scene_panels)

    def build_question(self, step: int) -> Question | None:
        return ask_about_model(self.result, step + 1)

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        return captions.explain_stack(self.result, step, sample)

    def predict(self, step: int, X: Floats) -> Predictions:
        return make_predictions(self.data, self.result.predict_outputs(step, X))

    def get_textbook_step(self, step: int) -> TextbookStep | None:
        """The exercise's base model is least squares. Here it is the model that this step adds."""
        result = self.result
        if not result.is_out_of_fold:
            return None
        values = {"y": format_vector(self.data.y_train), "n_folds": str(result.fold_count)}
        if step:
            predictions = result.rounds[step - 1].meta_features[:, -1]
            source = result.names[step - 1] + (" (probabilities)" if self.data.classes else "")
            values["predictions"] = f"{format_vector(predictions)} from {source}"
        return TextbookStep("out-of-fold-predictions", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        return [BaseStacking.steps, cross_val_predict] if step else [KFold]

    def build_script(self, step: int) -> Script:
        if self.data.classes and self.out_of_fold:
            largest_class_size = np.bincount(self.data.y_train).max()
            if largest_class_size < self.cv < len(self.data.train):
                raise UserError(
                    f"scikit-learn needs a class with a row for each of the {self.cv} folds, and "
                    f"the largest has {largest_class_size}. Lower cv, or use more rows."
                )
        step, specs = step or self.last_step, self.base_specs
        chosen = {name: specs[name].format_code() for name in self.names[:step]}
        stack, final, folds = (
            type(part).__name__
            for part in (self.result.stack, self.result.stack.final_estimator, self.result.stack.cv)
        )
        imports = {block for block, _ in chosen.values()}
        imports.add(f"from sklearn.ensemble import {stack}")
        imports.add(f"from sklearn.linear_model import {final}")
        code = "bases = [\n"
        code += "".join(f"    ({name!r}, {model}),\n" for name, (_, model) in chosen.items())
        if self.out_of_fold:
            imports.add(f"from sklearn.model_selection import {folds}")
            cv = format_call(folds, n_splits=self.cv, shuffle=True, random_state=self.seed)
            code += f"]\ncv = {cv}\n"
        else:
            code += "]\nfor _, base in bases:\n    base.fit(X[~held_out], y[~held_out])\n"
            code += (
                'cv = "prefit"  # The leak: the meta-learner learns from in-sample predictions.\n'
            )
        code += format_fit_and_score(f"{stack}(bases, {final}(), cv=cv)", self.data)
        reason = "scikit-learn draws other folds, and breaks ties at random"
        tolerance = get_chance_tolerance(self.data)
        return Script(self.data, merge_imports(imports), code, step, tolerance, reason)
