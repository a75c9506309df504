"""Classical machine learning in numpy, with scikit-learn's names, parameters and defaults."""

import ast
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mlscope.algorithms.base import clone
    from mlscope.algorithms.calibration import calibration_curve
    from mlscope.algorithms.cluster.agglomerative import AgglomerativeClustering
    from mlscope.algorithms.cluster.dbscan import DBSCAN
    from mlscope.algorithms.cluster.kmeans import KMeans
    from mlscope.algorithms.compose import ColumnTransformer, make_column_transformer
    from mlscope.algorithms.decomposition import PCA
    from mlscope.algorithms.discriminant_analysis import (
        LinearDiscriminantAnalysis,
        QuadraticDiscriminantAnalysis,
    )
    from mlscope.algorithms.ensembles.adaboost import AdaBoostClassifier
    from mlscope.algorithms.ensembles.bagging import BaggingClassifier, BaggingRegressor
    from mlscope.algorithms.ensembles.forest import (
        ExtraTreesClassifier,
        ExtraTreesRegressor,
        RandomForestClassifier,
        RandomForestRegressor,
    )
    from mlscope.algorithms.ensembles.gradient_boosting import (
        GradientBoostingClassifier,
        GradientBoostingRegressor,
    )
    from mlscope.algorithms.ensembles.stacking import StackingClassifier, StackingRegressor
    from mlscope.algorithms.ensembles.xgboost import XGBClassifier, XGBRegressor
    from mlscope.algorithms.feature_extraction.text import (
        CountVectorizer,
        TfidfTransformer,
        TfidfVectorizer,
    )
    from mlscope.algorithms.feature_selection import RFE
    from mlscope.algorithms.impute import SimpleImputer
    from mlscope.algorithms.inspection import partial_dependence, permutation_importance
    from mlscope.algorithms.linear.huber import HuberRegressor
    from mlscope.algorithms.linear.lasso import ElasticNet, Lasso
    from mlscope.algorithms.linear.least_squares import LinearRegression
    from mlscope.algorithms.linear.logistic import LogisticRegression
    from mlscope.algorithms.linear.ridge import Ridge
    from mlscope.algorithms.metrics import (
        accuracy_score,
        auc,
        average_precision_score,
        balanced_accuracy_score,
        brier_score_loss,
        classification_report,
        confusion_matrix,
        f1_score,
        log_loss,
        make_scorer,
        mean_absolute_error,
        mean_squared_error,
        precision_recall_curve,
        precision_score,
        r2_score,
        recall_score,
        roc_auc_score,
        roc_curve,
        root_mean_squared_error,
    )
    from mlscope.algorithms.metrics.cluster import (
        adjusted_rand_score,
        silhouette_samples,
        silhouette_score,
    )
    from mlscope.algorithms.mixture import GaussianMixture
    from mlscope.algorithms.model_selection import (
        GridSearchCV,
        GroupKFold,
        KFold,
        LeaveOneOut,
        RandomizedSearchCV,
        StratifiedKFold,
        TimeSeriesSplit,
        cross_val_predict,
        cross_val_score,
        cross_validate,
        learning_curve,
        train_test_split,
        validation_curve,
    )
    from mlscope.algorithms.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB
    from mlscope.algorithms.neighbors import KNeighborsClassifier, KNeighborsRegressor
    from mlscope.algorithms.neural_network import MLPClassifier, MLPRegressor
    from mlscope.algorithms.pipeline import Pipeline, make_pipeline
    from mlscope.algorithms.preprocessing.basis import PolynomialFeatures, SplineTransformer
    from mlscope.algorithms.preprocessing.encoders import (
        LabelEncoder,
        OneHotEncoder,
        OrdinalEncoder,
    )
    from mlscope.algorithms.preprocessing.function import FunctionTransformer
    from mlscope.algorithms.preprocessing.scaling import MinMaxScaler, StandardScaler
    from mlscope.algorithms.preprocessing.target_encoder import TargetEncoder
    from mlscope.algorithms.recommender import SVD, SVDpp
    from mlscope.algorithms.svm.classifier import SVC
    from mlscope.algorithms.trees.cart import DecisionTreeClassifier, DecisionTreeRegressor
    from mlscope.algorithms.trees.id3 import ID3Classifier

__all__ = [
    "DBSCAN",
    "PCA",
    "RFE",
    "SVC",
    "SVD",
    "AdaBoostClassifier",
    "AgglomerativeClustering",
    "BaggingClassifier",
    "BaggingRegressor",
    "CategoricalNB",
    "ColumnTransformer",
    "CountVectorizer",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ElasticNet",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "FunctionTransformer",
    "GaussianMixture",
    "GaussianNB",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "GridSearchCV",
    "GroupKFold",
    "HuberRegressor",
    "ID3Classifier",
    "KFold",
    "KMeans",
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "LabelEncoder",
    "Lasso",
    "LeaveOneOut",
    "LinearDiscriminantAnalysis",
    "LinearRegression",
    "LogisticRegression",
    "MLPClassifier",
    "MLPRegressor",
    "MinMaxScaler",
    "MultinomialNB",
    "OneHotEncoder",
    "OrdinalEncoder",
    "Pipeline",
    "PolynomialFeatures",
    "QuadraticDiscriminantAnalysis",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "RandomizedSearchCV",
    "Ridge",
    "SVDpp",
    "SimpleImputer",
    "SplineTransformer",
    "StackingClassifier",
    "StackingRegressor",
    "StandardScaler",
    "StratifiedKFold",
    "TargetEncoder",
    "TfidfTransformer",
    "TfidfVectorizer",
    "TimeSeriesSplit",
    "XGBClassifier",
    "XGBRegressor",
    "accuracy_score",
    "adjusted_rand_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "calibration_curve",
    "classification_report",
    "clone",
    "confusion_matrix",
    "cross_val_predict",
    "cross_val_score",
    "cross_validate",
    "f1_score",
    "learning_curve",
    "log_loss",
    "make_column_transformer",
    "make_pipeline",
    "make_scorer",
    "mean_absolute_error",
    "mean_squared_error",
    "partial_dependence",
    "permutation_importance",
    "precision_recall_curve",
    "precision_score",
    "r2_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "root_mean_squared_error",
    "silhouette_samples",
    "silhouette_score",
    "train_test_split",
    "validation_curve",
]


@cache
def _read_export_modules() -> dict[str, str]:
    """Return the module of each name that is imported above."""
    nodes = ast.walk(ast.parse(Path(__file__).read_bytes()))
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom))
    return {alias.name: str(node.module) for node in imports for alias in node.names}


if not TYPE_CHECKING:  # Hidden from type checkers, which would accept any name.

    def __getattr__(name: str) -> Any:
        # Importing on demand lets a command load only the algorithms that it runs.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_read_export_modules()[name]), name)


def __dir__() -> list[str]:
    return __all__
