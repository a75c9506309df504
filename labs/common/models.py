"""The registry of models: each one's name, tasks, settings, estimator and script."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from mlscope import algorithms
from mlscope.content.errors import UserError
from mlscope.labs.common.binary_gaussian_nb import (
    SKLEARN_DEFINITION,
    BinaryGaussianNB,
    has_discrete_features,
)
from mlscope.labs.common.estimator_spec import EstimatorSpec
from mlscope.labs.common.network_settings import parse_layer_sizes
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.settings import format_setting

Parameters = Mapping[str, Any]
MAX_SVM_UPDATES = 200_000
MIN_QDA_EIGENVALUE = 1e-10  # The default, 1e-4, refuses features that are merely correlated.
METHODS = {
    "forest": ("bagging", "extra"),
    "boosting": ("gradient", "adaboost", "xgboost"),
    "lda": ("lda", "qda"),
}
BOTH_TASKS = ("classification", "regression")


@dataclass(frozen=True)
class ModelDefinition:
    tasks: tuple[str, ...]
    defaults: Parameters
    """The model's own settings. Their names are those of its lab, and of scikit-learn."""
    build: Callable[[dict[str, Any], Dataset, int], EstimatorSpec]
    """Takes the settings, the dataset and the seed."""
    max_rows: int = 200_000
    """A larger table is sampled."""


def make_spec(name: str, data: Dataset, seed: int, **settings: Any) -> EstimatorSpec:
    """Return a registered model, with its defaults for the settings that are not given."""
    definition = MODELS[name]
    settings = {**definition.defaults, **settings}
    is_scaled = settings.pop("scaling", False)
    spec = definition.build(settings, data, seed)
    return replace(spec, is_scaled=is_scaled)


def format_model_settings(name: str, parameters: Parameters) -> dict[str, str]:
    """Return the address values that choose a model, keeping those parameters that it has."""
    settings = {key: value for key, value in parameters.items() if key in MODELS[name].defaults}
    if settings.get("criterion") == "squared_error":  # It is the only one for regression.
        del settings["criterion"]
    if "max_samples" in settings:
        settings["max_samples"] = settings["max_samples"] or 1.0
    return {"model": name} | {key: format_setting(value) for key, value in settings.items()}


def get_forest_class(method: str, is_classification: bool) -> Any:
    if method == "extra":
        return (
            algorithms.ExtraTreesClassifier if is_classification else algorithms.ExtraTreesRegressor
        )
    return (
        algorithms.RandomForestClassifier if is_classification else algorithms.RandomForestRegressor
    )


def _build_linear(settings: dict[str, Any], data: Dataset, seed: int) -> EstimatorSpec:
    penalty, alpha = settings["penalty"], settings["alpha"]
    if penalty == "none" or not alpha:
        return EstimatorSpec(algorithms.LinearRegression, "linear_model", {})
    if penalty == "l2":
        return EstimatorSpec(algorithms.Ridge, "linear_model", {"alpha": alpha})
    if penalty == "elasticnet":
        parameters = {"alpha": alpha, "l1_ratio": settings["l1_ratio"]}
        return EstimatorSpec(algorithms.ElasticNet, "linear_model", parameters)
    return EstimatorSpec(algorithms.Lasso, "linear_model", {"alpha": alpha})


def _build_logistic(settings: dict[str, Any], data: Dataset, seed: int) -> EstimatorSpec:
    penalty = settings["penalty"]
    parameters = {
        "C": math.inf if penalty == "none" else settings["C"],
        "tol": 1e-8,
        "max_iter": 5000,
    }
    if penalty in ("l1", "elasticnet"):
        parameters["l1_ratio"] = 1.0 if penalty == "l1" else settings["l1_ratio"]
    return EstimatorSpec(algorithms.LogisticRegression, "linear_model", parameters)


def _build_tree(settings: dict[str, Any], data: Dataset, seed: int) -> EstimatorSpec:
    if not data.classes:
        settings["criterion"] = "squared_error"
    tree = algorithms.DecisionTreeClassifier if data.classes else algorithms.DecisionTreeRegressor
    return EstimatorSpec(tree, "tree", settings | {"random_state": seed})


def _build_forest(settings: dict[str, Any], data: Dataset, seed: int) -> EstimatorSpec:
    forest = get_forest_class(settings.pop("method"), bool(data.classes))
    if settings["max_samples"] == 1:
        settings["max_samples"] = None
    return EstimatorSpec(forest, "ensemble", settings | {"random_state": seed})


def _build_boosting(settings: dict[str, Any], data: Dataset, seed: int) -> EstimatorSpec:
    method = settings.pop("method")
    settings["random_state"] = seed
    if method == "xgboost":
        settings["gamma"] = settings["gamma"] or 0.0
        booster = algorithms.XGBClassifier if data.classes else algorithms.XGBRegressor
        return EstimatorSpec(booster, None, settings)
    for name in ("reg_lambda", "gamma", "min_child_weight"):
        del settings[name]
    if method == "gradient":
        classifier, regressor = (
            algorithms.GradientBoostingClassifier,
            algorithms.GradientBoostingRegressor,
        )
        return EstimatorSpec(classifier if data.classes else regressor, "ensemble", settings)
    if not data.classes:
        raise UserError("AdaBoost predicts only classes. Use method=gradient or xgboost.")
    del settings["subsample"]
    settings["estimator"] = algorithms.DecisionTreeClassifier(max_depth=settings.pop("max_depth"))
    return EstimatorSpec(algorithms.AdaBoostClassifier, "ensemble", settings)


def _build_knn(settings: dict[str, Any], data: Dataset, seed: int) -> EstimatorSpec:
    model = algorithms.KNeighborsClassifier if data.classes else algorithms.KNeighborsRegressor
    return EstimatorSpec(model, "neighbors", settings)


def _build_bayes(settings: dict[str, Any], data: Dataset, seed: int) -> EstimatorSpec:
    if has_discrete_features(data):
        return EstimatorSpec(
            BinaryGaussianNB, None, settings, sklearn_definition=SKLEARN_DEFINITION
        )
    # Standardized, a feature with a large variance cannot set the smoothing of a small one.
    return EstimatorSpec(algorithms.GaussianNB, "naive_bayes", settings)


def _build_discriminant(settings: dict[str, Any], data: Dataset, seed: int) -> EstimatorSpec:
    if settings["method"] == "lda":
        return EstimatorSpec(algorithms.LinearDiscriminantAnalysis, "discriminant_analysis", {})
    parameters = {"reg_param": settings["reg_param"], "tol": MIN_QDA_EIGENVALUE}
    return EstimatorSpec(
        algorithms.QuadraticDiscriminantAnalysis, "discriminant_analysis", parameters
    )


def _build_svm(settings: dict[str, Any], data: Dataset, seed: int) -> EstimatorSpec:
    settings["gamma"] = "scale" if settings["gamma"] is None else settings["gamma"]
    return EstimatorSpec(algorithms.SVC, "svm", settings | {"max_iter": MAX_SVM_UPDATES})


def _build_network(settings: dict[str, Any], data: Dataset, seed: int) -> EstimatorSpec:
    settings["hidden_layer_sizes"] = parse_layer_sizes(settings["hidden_layer_sizes"])
    network = algorithms.MLPClassifier if data.classes else algorithms.MLPRegressor
    module = "neural_network" if not settings["dropout"] else None
    if module:
        del settings["dropout"]
    settings |= {"n_iter_no_change": settings["max_iter"], "random_state": seed}
    return EstimatorSpec(network, module, settings, is_target_scaled=not data.classes)


MODELS = {
    "linear": ModelDefinition(
        ("regression",),
        {"penalty": "none", "alpha": 1.0, "l1_ratio": 0.5, "scaling": True},
        _build_linear,
    ),
    "logistic": ModelDefinition(
        ("classification",),
        {"C": 1.0, "penalty": "l2", "l1_ratio": 0.5, "scaling": True},
        _build_logistic,
    ),
    "tree": ModelDefinition(
        BOTH_TASKS,
        {
            "max_depth": None,
            "min_samples_leaf": 1,
            "criterion": "gini",
            "max_leaf_nodes": None,
            "min_samples_split": 2,
            "max_features": None,
            "min_impurity_decrease": 0.0,
            "ccp_alpha": 0.0,
        },
        _build_tree,
    ),
    "forest": ModelDefinition(
        BOTH_TASKS,
        {
            "method": "bagging",
            "n_estimators": 30,
            "max_features": "sqrt",
            "max_depth": None,
            "min_samples_leaf": 1,
            "bootstrap": True,
            "max_samples": 1.0,
        },
        _build_forest,
        25_000,
    ),
    "boosting": ModelDefinition(
        BOTH_TASKS,
        {
            "method": "gradient",
            "n_estimators": 40,
            "learning_rate": 0.2,
            "max_depth": 3,
            "subsample": 1.0,
            "reg_lambda": 1.0,
            "gamma": None,
            "min_child_weight": 1.0,
        },
        _build_boosting,
        50_000,
    ),
    "knn": ModelDefinition(
        BOTH_TASKS,
        {"n_neighbors": 5, "weights": "uniform", "p": 2.0, "scaling": True},
        _build_knn,
        5_000,
    ),
    "bayes": ModelDefinition(
        ("classification",), {"var_smoothing": 1e-9, "scaling": True}, _build_bayes
    ),
    "lda": ModelDefinition(
        ("classification",),
        {"method": "lda", "reg_param": 0.0, "scaling": True},
        _build_discriminant,
    ),
    "svm": ModelDefinition(
        ("classification",),
        {"C": 1.0, "kernel": "rbf", "gamma": None, "degree": 3, "scaling": True},
        _build_svm,
        5_000,
    ),
    "network": ModelDefinition(
        BOTH_TASKS,
        {
            "hidden_layer_sizes": "16",
            "activation": "relu",
            "learning_rate_init": 0.02,
            "max_iter": 100,
            "alpha": 0.0001,
            "dropout": 0.0,
            "solver": "adam",
            "batch_size": 200,
            "scaling": True,
        },
        _build_network,
        20_000,
    ),
}
