"""The linear regression lab. Each step adds one term to a least-squares fit, or removes one."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from operator import sub
from typing import Any

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.linear import selection
from mlscope.algorithms.linear.inference import summarize
from mlscope.algorithms.linear.least_squares import LeastSquares
from mlscope.content.errors import UserError
from mlscope.labs.common import equations
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.common.lazy_sequence import LazySequence
from mlscope.labs.common.scores import evaluate_rows
from mlscope.labs.core.encoding import CategoryEncoding
from mlscope.labs.core.formatting import format_equation, format_number
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import Scene, StyledText
from mlscope.labs.core.progress import track_progress
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample
from mlscope.labs.core.script import Script, format_call, format_fit_and_score, format_scaled_model
from mlscope.labs.core.settings import BoolSetting, ChoiceSetting, FloatSetting, IntSetting
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.labs.linear import captions, panels
from mlscope.labs.linear.questions import ask_about_fit
from mlscope.labs.linear.result import STEPS_PER_BLOCK, Fit, LinearResult, ScoredStep
from mlscope.labs.linear.terms import MAX_TERM_COUNT, Terms

METHODS: dict[str, Callable[..., Iterator[selection.SelectionStep]]] = {
    "forward": selection.forward_selection,
    "listed": selection.add_features_in_order,
    "backward": selection.backward_elimination,
    "rfe": selection.recursive_elimination,
}


class LinearLab(SupervisedLab):
    """Least squares gains or loses one term a step, with its errors and its t-tests."""

    title = "Linear regression"
    concept = "linear-regression"
    tasks = ("regression",)
    max_rows = 100_000
    max_encoded_features = MAX_TERM_COUNT
    result: LinearResult

    method = ChoiceSetting(
        "forward",
        "Add the best term, or the next listed; remove one by its p-value, or by RFE",
        tuple(METHODS),
    )
    degree = IntSetting(1, "Adds the features' powers and products, up to this degree", 1, 12)
    interaction_only = BoolSetting(
        False,
        "Keeps the products of different features, and leaves out the powers",
        when=lambda lab: lab.degree > 1 and len(lab.data.feature_names) > 1,
    )
    significance = FloatSetting(
        0.05,
        "Terms are removed while one has a p-value above this",
        0,
        1,
        (0, 0.001, 0.01, 0.05, 0.1, 0.2, 0.5, 1),
        when=lambda lab: lab.method == "backward",
    )
    n_features_to_select = IntSetting(
        lambda lab: max(1, len(lab.terms.names) // 2),
        "How many terms recursive feature elimination (RFE) keeps",
        1,
        lambda lab: len(lab.terms.names),
        when=lambda lab: lab.method == "rfe",
    )
    term = ChoiceSetting(
        "auto",
        "The term whose t-test is shown; auto takes the latest or the least significant",
        lambda lab: ["auto", "intercept", *lab.terms.names],
        view=True,
        is_advanced=True,
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "houses", ("area", "rooms", "age", "distance", "door_number")

    @property
    def category_encoding(self) -> CategoryEncoding:
        return "reference"

    @cached_property
    def terms(self) -> Terms:
        interaction_only = self.is_setting_active("interaction_only") and self.interaction_only
        return Terms(self.data, self.degree, interaction_only)

    def run(self) -> LinearResult:
        data, boundary = self.data, DecisionBoundaryPlot(self.data, [0], self.make_rng(3))
        with _reject_overflow():
            X = self.terms.transform(data.X)
            problem = LeastSquares(X[data.train], data.y_train)
        steps = self._fit_steps(problem, X[data.test], X[boundary.plotted_indices])
        correlations = problem.compute_correlations()
        result = LinearResult(
            data, boundary, self.terms, self.method, self.significance, steps, correlations
        )
        # The order of the terms decides which count as collinear. A long run has no order yet.
        if result.adds_terms and result.last_step > STEPS_PER_BLOCK:
            with _reject_overflow():
                full_solution = problem.solve()
        else:
            full_solution = steps[-1 if result.adds_terms else 0].selection.summary.solution
        self.data_notices += captions.iter_notices(result, full_solution)
        self.data_notices += equations.describe_baselines(data)
        return result

    def _fit_steps(
        self, problem: LeastSquares, X_test: Floats, X_plotted: Floats
    ) -> Sequence[ScoredStep]:
        def iter_steps() -> Iterator[ScoredStep]:
            with _reject_overflow():
                for each in self._select_terms(problem):
                    mse, r2 = evaluate_rows(self.data, self.data.test, each.summary.predict(X_test))
                    yield ScoredStep(each, r2, math.sqrt(mse), each.summary.predict(X_plotted))

        step_count = problem.n_features + 1
        if self.method == "backward":  # Only the fits tell how many steps there are.
            return list(track_progress(iter_steps(), step_count, "Fitting"))
        if self.method == "rfe":
            step_count -= self.n_features_to_select
        return LazySequence(iter_steps(), step_count, "Fitting")

    def _select_terms(self, problem: LeastSquares) -> Iterator[selection.SelectionStep]:
        if self.method == "backward":
            return selection.backward_elimination(problem, self.significance)
        if self.method == "rfe":
            return selection.recursive_elimination(problem, self.n_features_to_select)
        return METHODS[self.method](problem)

    def build_scene(self, step: int) -> Scene:
        result, fit, sample = self.result, Fit(self.result, step, self.term), self.sample
        summary, test = fit.summary, fit.selected_test
        metrics = self.data.build_score_metrics(summary.r2, fit.scored.test_r2) | {
            "r2": summary.r2,
            "adjusted_r2": summary.adjusted_r2,
            "rss": summary.rss,
            "mse": fit.mse,
            "rmse": math.sqrt(fit.mse),
            "test_rmse": fit.scored.test_rmse,
            "terms": len(summary.columns),
            "estimate": test.estimate,
            "t": test.t,
            "p": test.p,
            "correlation": math.nan
            if test.feature is None
            else result.correlations[test.feature, -1],
            "f_statistic": summary.f_statistic,
            "f_p_value": summary.f_p_value,
        }
        scene_panels = [
            panels.build_fit_plot(fit, sample),
            panels.build_coefficient_table(fit),
            panels.build_error_working(fit),
            panels.build_residual_plot(fit, sample),
            panels.build_score_plot(result, step),
            panels.build_t_test_working(fit),
            panels.build_candidate_chart(fit),
            panels.build_correlation_matrix(fit),
        ]
        return Scene(captions.build_caption(fit), metrics, scene_panels)

    def build_question(self, step: int) -> Question | None:
        return ask_about_fit(Fit(self.result, step + 1, self.term))

    def predict(self, step: int, X: Floats) -> Predictions:
        return Predictions(Fit(self.result, step).summary.predict(self.terms.transform(X)))

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        solution = Fit(self.result, step).summary.solution
        kept = sorted(solution.kept)
        coef, x = solution.coef[kept], self.terms.transform(sample.x[None])[0, kept]
        names = [self.terms.names[index] for index in kept]
        lines = equations.explain_linear_prediction(solution.intercept, coef, x, names)
        if sample.index is None:
            return lines
        y, prediction = self.data.y[sample.index], float(solution.intercept + coef @ x)
        residual = format_equation("{} − {}", sub, format_number(y - prediction), y, prediction)
        return [*lines, f"residual = {residual}"]

    def get_model_settings(self, step: int) -> dict[str, str]:
        """The evaluation lab takes whole columns, so it cannot fit every subset of the terms."""
        features = self.data.encoder.features
        term_indices = Fit(self.result, step).summary.columns
        term_indices = term_indices or Fit(self.result, self.last_step).summary.columns
        if self.degree > 1 or not term_indices:
            raise UserError(
                "The evaluation lab fits columns, not a degree. "
                "Set degree=1, and give powers or products as features, such as TV*Radio."
            )
        columns = sorted({features[index].column for index in term_indices})
        if sum(feature.column in columns for feature in features) > len(term_indices):
            raise UserError(
                "This fit has only some levels of a category, and the evaluation lab fits whole "
                "columns. Go to a step that has all of its levels."
            )
        names = [self.data.variables[column].name for column in columns]
        joined_names = self.address.with_features(names).values["features"]
        return {"model": "linear", "penalty": "none", "features": joined_names}

    def get_textbook_step(self, step: int) -> TextbookStep:
        row_count = len(self.data.train)
        term_count = len(Fit(self.result, step).summary.solution.kept)
        values = {
            "X": f"shape ({row_count}, {term_count})",
            "y": equations.format_vector(self.data.y_train),
            "design": f"shape ({row_count}, {term_count + 1})",
        }
        return TextbookStep("least-squares", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        return [METHODS[self.method], summarize, LeastSquares.solve]

    def build_script(self, step: int) -> Script:
        kept = sorted(Fit(self.result, step).summary.solution.kept)
        if not kept:
            code = format_fit_and_score("DummyRegressor()  # Predicts the mean.", self.data)
            return Script(self.data, "from sklearn.dummy import DummyRegressor", code, step)
        # Scaling changes no prediction. It keeps scikit-learn from dropping a small column.
        model = format_call("LinearRegression", tol=1e-12)
        imports, model = format_scaled_model(model, scaling=True)
        columns = [self.terms.indices[index] for index in kept]
        lines = [f"X = X[:, {columns}]  # The terms at this step."]
        if self.degree > 1:
            imports = imports.replace("import Standard", "import PolynomialFeatures, Standard")
            powers = format_call("PolynomialFeatures", **self.terms.polynomial.get_params())
            lines.insert(0, f"X = {powers}.fit_transform(X)")
        code = "\n".join([*lines, format_fit_and_score(model, self.data)])
        return Script(self.data, imports, code, step)


@contextmanager
def _reject_overflow() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise UserError(
            "The terms or coefficients overflow. Lower the degree, or rescale the columns."
        ) from error
