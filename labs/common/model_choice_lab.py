"""A lab that works on any model of the registry. The chosen model's own settings then apply."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from mlscope.algorithms.activations import ACTIVATIONS
from mlscope.labs.common.estimator_spec import EstimatorSpec
from mlscope.labs.common.explanations import explain_by_substitution
from mlscope.labs.common.models import METHODS, MODELS, make_spec
from mlscope.labs.common.network_settings import make_layers_setting
from mlscope.labs.common.scaling import make_scaling_setting
from mlscope.labs.common.tree_settings import (
    NODE_SIZES,
    MaxFeaturesSetting,
    make_depth_setting,
    make_leaf_size_setting,
)
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.panels import StyledText
from mlscope.labs.core.progress import report_progress
from mlscope.labs.core.samples import Sample
from mlscope.labs.core.script import Script, format_fit_and_score
from mlscope.labs.core.settings import (
    BoolSetting,
    ChoiceSetting,
    FloatSetting,
    IntLimitSetting,
    IntSetting,
    OptionalFloatSetting,
    make_linear_range,
    make_log_range,
)
from mlscope.labs.core.supervised_lab import SupervisedLab

SHARES = make_linear_range(0.1, 1, 0.1)
STRENGTHS = make_log_range(0.0001, 1000)
LIBRARY_DIFFERENCES = "scikit-learn breaks ties, draws at random and stops iterating in its own way"
MODEL_SETTINGS = {name for definition in MODELS.values() for name in definition.defaults}


def make_model_default(name: str) -> Callable[[Any], Any]:
    """Return the default of a setting as a function of the lab, since it depends on the model."""
    fallback = next(each.defaults[name] for each in MODELS.values() if name in each.defaults)
    return lambda lab: MODELS[lab.model].defaults.get(name, fallback)


def _is_xgboost(lab: Any) -> bool:
    return lab.method == "xgboost"


class ModelChoiceLab(SupervisedLab):
    model = ChoiceSetting(
        lambda lab: lab.default_model,
        "The model; its own settings then apply",
        lambda lab: [name for name, each in MODELS.items() if lab.task in each.tasks],
    )
    method = ChoiceSetting(
        make_model_default("method"),
        "The variant of the model",
        lambda lab: METHODS.get(lab.model, ()),
    )
    C = FloatSetting(
        make_model_default("C"),
        "The inverse of the penalty's strength: a small C makes a simpler model",
        1e-9,
        1e12,
        STRENGTHS,
        when=lambda lab: lab.model != "logistic" or lab.penalty != "none",
    )
    penalty = ChoiceSetting(
        make_model_default("penalty"),
        "The penalty on the coefficients: l2 is ridge, l1 is lasso, and elasticnet mixes them",
        ("l2", "l1", "elasticnet", "none"),
    )
    alpha = FloatSetting(
        make_model_default("alpha"),
        "The strength of the penalty",
        0,
        1e12,
        (0, *STRENGTHS),
        when=lambda lab: lab.model != "linear" or lab.penalty != "none",
    )
    l1_ratio = FloatSetting(
        make_model_default("l1_ratio"),
        "The share of the penalty that is L1",
        0,
        1,
        SHARES,
        when=lambda lab: lab.penalty == "elasticnet",
    )
    n_estimators = IntSetting(
        make_model_default("n_estimators"),
        "How many trees",
        1,
        500,
        (1, 2, 5, 10, 20, 30, 40, 100, 200),
    )
    learning_rate = FloatSetting(
        make_model_default("learning_rate"),
        "How much of each tree is added",
        0.001,
        3,
        make_log_range(0.01, 2),
    )
    max_depth = make_depth_setting(make_model_default("max_depth"))
    min_samples_leaf = make_leaf_size_setting()
    max_features = MaxFeaturesSetting(
        make_model_default("max_features"), "How many features a node draws"
    )
    n_neighbors = IntSetting(
        lambda lab: min(5, max(1, len(lab.data.train) // 2)),
        "How many neighbors vote",
        1,
        lambda lab: min(500, len(lab.data.train)),
        (1, 3, 5, 10, 15, 25, 50, 100),
    )
    weights = ChoiceSetting(
        "uniform", "A neighbor's vote: one, or 1 / distance", ("uniform", "distance")
    )
    hidden_layer_sizes = make_layers_setting(MODELS["network"].defaults["hidden_layer_sizes"])
    activation = ChoiceSetting("relu", "The hidden units' non-linearity", tuple(ACTIVATIONS))
    kernel = ChoiceSetting(
        "rbf", "The similarity between rows", ("rbf", "linear", "poly", "sigmoid")
    )
    degree = IntSetting(
        3, "The polynomial kernel's degree", 1, 10, when=lambda lab: lab.kernel == "poly"
    )
    reg_param = FloatSetting(
        0.0,
        "Shrinks each covariance toward the identity",
        0,
        1,
        (0, 0.01, *SHARES),
        when=lambda lab: lab.method == "qda",
    )
    scaling = make_scaling_setting()

    criterion = ChoiceSetting(
        "gini",
        "How impurity is measured",
        ("gini", "entropy"),
        when=lambda lab: lab.task == "classification",
        is_advanced=True,
    )
    max_leaf_nodes = IntLimitSetting(
        None, "The most leaves", 2, 10**6, range(2, 33), is_advanced=True
    )
    min_samples_split = IntSetting(
        2, "The fewest rows of a node that may be split", 2, 10**6, NODE_SIZES, is_advanced=True
    )
    min_impurity_decrease = FloatSetting(
        0.0, "The minimum weighted gain of a split", 0, 1e100, (0, *STRENGTHS), is_advanced=True
    )
    ccp_alpha = FloatSetting(
        0.0, "The penalty for a leaf, in pruning", 0, 1e100, (0, *STRENGTHS), is_advanced=True
    )
    bootstrap = BoolSetting(True, "Whether rows are drawn with replacement", is_advanced=True)
    max_samples = FloatSetting(
        1.0, "The share of rows for a tree", 0.01, 1, SHARES, is_advanced=True
    )
    subsample = FloatSetting(
        1.0,
        "The share of rows for a round",
        0.01,
        1,
        SHARES,
        when=lambda lab: lab.method != "adaboost",
        is_advanced=True,
    )
    reg_lambda = FloatSetting(
        1.0, "The L2 penalty on leaf values", 0, 1e12, STRENGTHS, when=_is_xgboost, is_advanced=True
    )
    min_child_weight = FloatSetting(
        1.0,
        "The minimum sum of Hessians in a leaf",
        0,
        1e12,
        STRENGTHS,
        when=_is_xgboost,
        is_advanced=True,
    )
    gamma = OptionalFloatSetting(
        None,
        "XGBoost's minimum gain, or how narrow an SVM's kernel is; none is automatic",
        0,
        1e100,
        STRENGTHS,
        when=lambda lab: _is_xgboost(lab) if lab.model == "boosting" else lab.kernel != "linear",
    )
    p = FloatSetting(2.0, "The Minkowski power", 0.25, math.inf, (1, 2, 3, 10), is_advanced=True)
    var_smoothing = FloatSetting(
        1e-9,
        "The share of a feature's variance that is added to each class's",
        0,
        1e6,
        (1e-9, *STRENGTHS),
        is_advanced=True,
    )
    learning_rate_init = FloatSetting(
        make_model_default("learning_rate_init"),
        "The learning rate",
        1e-6,
        100,
        STRENGTHS,
        is_advanced=True,
    )
    max_iter = IntSetting(
        make_model_default("max_iter"),
        "How many epochs",
        1,
        1000,
        (10, 40, 100, 500),
        is_advanced=True,
    )
    dropout = FloatSetting(
        0.0, "The share of hidden units dropped", 0, 0.9, (0, *SHARES), is_advanced=True
    )
    solver = ChoiceSetting("adam", "The optimizer", ("adam", "sgd"), is_advanced=True)
    batch_size = IntSetting(
        200, "The rows behind an update", 1, 10**6, (8, 32, 64, 200), is_advanced=True
    )

    @property
    def default_model(self) -> str:
        return "logistic" if self.task == "classification" else "linear"

    @property
    def row_limit(self) -> int:
        return min(self.max_rows, MODELS[self.model].max_rows)

    def is_setting_active(self, name: str) -> bool:
        is_relevant = name not in MODEL_SETTINGS or name in MODELS[self.model].defaults
        return is_relevant and super().is_setting_active(name)

    @property
    def model_settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in MODELS[self.model].defaults}

    @cached_property
    def spec(self) -> EstimatorSpec:
        return make_spec(self.model, self.data, self.seed, **self.model_settings)

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        return explain_by_substitution(self.data, partial(self.predict_raw, step), sample)

    def get_model_settings(self, step: int) -> dict[str, str]:
        names = ["model", *MODELS[self.model].defaults]
        return {name: value for name, value in self.address.values.items() if name in names} | {
            "model": self.model
        }


def fit_model(spec: EstimatorSpec, data: Dataset) -> Any:
    """Return the estimator, fitted to the training rows."""
    report_progress("Fitting", 0)
    return spec.fit_estimator(data.X_train, data.y_train)


def build_model_script(spec: EstimatorSpec, data: Dataset, step: int) -> Script:
    imports, model = spec.format_code()
    return Script(data, imports, format_fit_and_score(model, data), step, 0.05, LIBRARY_DIFFERENCES)
