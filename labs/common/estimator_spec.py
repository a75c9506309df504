"""An estimator's class and parameters, to be made here or written as scikit-learn code."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

from mlscope import algorithms
from mlscope.algorithms.arrays import Floats, Labels
from mlscope.algorithms.compose import TransformedTargetRegressor
from mlscope.content.errors import UserError
from mlscope.labs.core.script import format_call, format_scaled_model

DEFINITION_SEPARATOR = "\n\n\n"


@dataclass(frozen=True)
class EstimatorSpec:
    estimator_class: Any
    sklearn_module: str | None
    """Where scikit-learn keeps the class of the same name, if it has one."""
    parameters: dict[str, Any]
    is_scaled: bool = False
    is_target_scaled: bool = False
    sklearn_definition: str = ""
    """Code that defines the class from scikit-learn's parts. That class scales its own features."""

    def make_estimator(self) -> Any:
        model = self.estimator_class(**self.parameters)
        if self.is_scaled:
            model = algorithms.make_pipeline(algorithms.StandardScaler(), model)
        if self.is_target_scaled:
            return TransformedTargetRegressor(model, transformer=algorithms.StandardScaler())
        return model

    def fit_estimator(self, X: Floats, y: Labels, **options: Any) -> Any:
        """Return a fitted estimator. If it rejects the rows, raise UserError."""
        try:
            return self.make_estimator().fit(X, y, **options)
        except ValueError as error:
            raise UserError(f"The model cannot be fitted to this table. {error}") from error

    def update(self, **parameters: Any) -> Self:
        return replace(self, parameters=self.parameters | parameters)

    def format_code(self) -> tuple[str, str]:
        """Return the imports and the call that make this model in scikit-learn."""
        name = self.estimator_class.__name__
        if self.sklearn_definition:
            return self.sklearn_definition, format_call(name, **self.parameters)
        if self.sklearn_module is None:
            raise UserError(
                f"scikit-learn has no such {name}, so there is no script for this state."
            )
        parameters = dict(self.parameters)
        if name == "LogisticRegression" and parameters.get("l1_ratio"):
            parameters["solver"] = "saga"  # Its default solver takes no L1 penalty.
        call = format_call(name, **parameters).replace("=inf", "=np.inf")
        imports, code = format_scaled_model(call, self.is_scaled, self.sklearn_module)
        if "estimator" in self.parameters:
            imports += "\nfrom sklearn.tree import DecisionTreeClassifier"
        if self.is_target_scaled:
            imports += "\nfrom sklearn.compose import TransformedTargetRegressor"
            if not self.is_scaled:
                imports += "\nfrom sklearn.preprocessing import StandardScaler"
            code = f"TransformedTargetRegressor({code}, transformer=StandardScaler())"
        return imports, code


def merge_imports(blocks: Iterable[str]) -> str:
    """Join the imports from `format_code`: each line once and sorted, then any class definition."""
    parts = [block.partition(DEFINITION_SEPARATOR) for block in blocks]
    lines = sorted({line for imports, _, _ in parts for line in imports.splitlines()})
    definitions = [definition for _, _, definition in parts if definition]
    return DEFINITION_SEPARATOR.join(["\n".join(lines), *definitions])
