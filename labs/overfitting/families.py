"""The families of model whose complexity the overfitting lab increases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mlscope.algorithms import complexity
from mlscope.algorithms.arrays import Floats, Labels
from mlscope.content.errors import UserError
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import format_count
from mlscope.labs.core.plots import Axis
from mlscope.labs.core.script import Script, format_fit_and_score, format_scaled_model

MAX_DEGREE, MAX_KNOTS, MAX_DEPTH = 15, 15, 12
MAX_TERM_COUNT = 100
NEIGHBOR_COUNTS = (100, 50, 30, 20, 15, 10, 7, 5, 3, 2, 1)

BASIS_PIPELINE = """make_pipeline(
    StandardScaler(),
    {basis},
    {model},
)"""


@dataclass(frozen=True)
class Family:
    hyperparameter: str
    values: Sequence[int]
    """The hyperparameter's values, from the simplest model to the most complex, by level."""
    fit_and_predict: Callable[[Floats, Labels, Floats, Sequence[int]], Labels]

    def predict(self, X: Floats, y: Labels, queries: Floats) -> Labels:
        """Fit every level to X and y. Return predictions with shape (n_levels, n_queries)."""
        try:
            return self.fit_and_predict(X, y, queries, self.values)
        except ValueError as error:
            raise UserError(
                "Some rows lie so far from the rest that the arithmetic overflows. "
                "Use method=tree, or leave out the column that holds them."
            ) from error

    def format_level(self, level: int, capitalize: bool = False) -> str:
        name, value = self.hyperparameter, self.values[level]
        if name == "knots":
            return format_count(value, "knot")
        if name == "k":
            return f"k = {value}"
        return f"{name.capitalize() if capitalize else name} {value}"

    def build_axis(self) -> Axis:
        if self.hyperparameter == "k":
            return Axis.from_levels("k (decreasing)", [str(k) for k in self.values])
        return Axis.from_count(self.hyperparameter, self.values[-1])

    def build_script(self, data: Dataset, level: int, step: int) -> Script:
        value, kind = self.values[level], "Classifier" if data.classes else "Regressor"
        tolerance, reason = 0.05, "scikit-learn breaks ties in its own way"
        if value == 0 and self.hyperparameter != "knots":
            imports, model = f"from sklearn.dummy import Dummy{kind}", f"Dummy{kind}()"
            tolerance = 0
        elif self.hyperparameter == "depth":
            imports = f"from sklearn.tree import DecisionTree{kind}"
            model = f"DecisionTree{kind}(max_depth={value}, random_state=0)"
        elif self.hyperparameter == "k":
            imports, model = format_scaled_model(f"KNeighbors{kind}({value})", True, "neighbors")
        else:
            model = f"LinearRegression(tol={complexity.RANK_TOLERANCE})"
            tolerance, reason = 0.001, "nearly collinear terms magnify rounding error"
            if data.classes:  # With almost no penalty, this is least squares on each class.
                model, tolerance = 'RidgeClassifier(alpha=1e-15, solver="svd")', 0.05
            basis = f"PolynomialFeatures({value}, include_bias=False),\n    StandardScaler()"
            if self.hyperparameter == "knots":
                basis = f"SplineTransformer(n_knots={value + 2})"
            imports, _ = format_scaled_model(model, scaling=True)
            basis_name = basis.partition("(")[0]
            imports = imports.replace("import Standard", f"import {basis_name}, Standard")
            model = BASIS_PIPELINE.format(basis=basis, model=model)
        return Script(data, imports, format_fit_and_score(model, data), step, tolerance, reason)


def make_family(method: str, row_count: int, feature_count: int) -> Family:
    """Return a family, with the levels that so many rows and features can support."""
    if method == "tree":
        return Family("depth", range(MAX_DEPTH + 1), complexity.predict_by_depth)
    if method == "knn":
        neighbor_counts = [k for k in NEIGHBOR_COUNTS if k <= row_count]
        return Family("k", neighbor_counts, complexity.predict_by_neighbor_count)
    max_term_count = min(row_count, MAX_TERM_COUNT)
    if method == "spline":  # Each feature has 3 terms, and one more for each interior knot.
        max_knots = min(MAX_KNOTS, max(1, (max_term_count - 1) // feature_count - 3))
        return Family("knots", range(max_knots + 1), complexity.predict_by_knot_count)
    higher_degrees = [
        degree
        for degree in range(2, MAX_DEGREE + 1)
        if complexity.count_polynomial_terms(degree, feature_count) <= max_term_count
    ]
    return Family("degree", [0, 1, *higher_degrees], complexity.predict_by_degree)
