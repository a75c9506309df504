"""One row of a table, taken a feature at a time."""

import math
from operator import truediv

import numpy as np

from mlscope.algorithms.distributions import normal_pdf
from mlscope.algorithms.naive_bayes import CategoricalNB, GaussianNB, NaiveBayes
from mlscope.labs.bayes.posterior import MAX_LISTED, PosteriorTrace
from mlscope.labs.bayes.result import FeatureResult
from mlscope.labs.core.formatting import (
    format_class_name,
    format_compact,
    format_count,
    format_equation,
    format_exact,
    format_operands,
    truncate_list,
    truncate_text,
)
from mlscope.labs.core.panels import Bar, BarPanel, Panel, StyledText, TablePanel, TextPanel
from mlscope.labs.core.plots import Axis, Line, Marker, PlotLayer, PlotPanel, ReferenceLine
from mlscope.labs.core.samples import Sample

MAX_BARS = 12
MAX_EXPONENT = 700  # A float holds e to this power.


def trace_sample(result: FeatureResult, sample: Sample | None) -> "RowTrace":
    """Follow a new row, a row of the table, or else the one that the model is least sure of."""
    data = result.data
    if sample and sample.index is None and not np.isnan(sample.raw).all():
        values = {index: x for index, x in enumerate(sample.raw.tolist()) if not math.isnan(x)}
        opening = (
            f"The query gives {format_count(len(values), 'value')}, and each step takes in one."
        )
        if len(values) < len(data.variables):
            opening += " Features that it does not name are left out of the product."
        return RowTrace(result, values, "query", opening)
    index = sample.index if sample else None
    remark = ", the least certain," if index is None else ""
    index = result.least_certain_index if index is None else index
    number, truth = data.row_indices[index] + 1, format_class_name(data.classes[data.y[index]])
    opening = (
        f"Row {number:,}{remark} is really {truth}. Each step takes in one of its "
        f"{format_count(len(data.variables), 'feature')}; set row or query to ask about another."
    )
    return RowTrace(result, dict(enumerate(data.X[index].tolist())), f"row {number:,}", opening)


class RowTrace(PosteriorTrace):
    """The evidence is one feature's value: a number has a normal density, a category a count."""

    def __init__(
        self, result: FeatureResult, values: dict[int, float], name: str, opening: str
    ) -> None:
        self.result, self.values, self.name, self.opening = result, values, name, opening
        data, self.model, self.features = result.data, result.model, list(values)
        x = [values.get(index, typical) for index, typical in enumerate(data.encoder.typical)]
        terms = self.model.compute_log_likelihood_terms(x)[self.features]
        super().__init__(
            data, self.model, [data.feature_names[index] for index in self.features], terms
        )

    def get_model_class(self, step: int) -> type[NaiveBayes]:
        is_counted = self.features[max(step - 1, 0)] in self.model.categories_
        return CategoricalNB if is_counted else GaussianNB

    def _format_value(self, feature: int, value: float) -> str:
        levels = self.data.variables[feature].levels
        return truncate_text(levels[int(value)], 16) if levels else format_compact(value, 6)

    def _format_evidence(self, term_index: int) -> str:
        feature = self.features[term_index]
        value = self._format_value(feature, self.values[feature])
        return f"{truncate_text(self.names[term_index], 16)} = {value}"

    def describe_unknown(self, term_index: int) -> str:
        feature = self.features[term_index]
        observed = self.model.categories_.get(feature)
        if observed is None or self.values[feature] in observed:
            return ""
        return f"No training row has {self._format_evidence(term_index)}"

    def describe_likelihood(self, term_index: int, label: int) -> str:
        feature, name = self.features[term_index], self.classes[label]
        value = _format_exp(self.terms[term_index, label])
        if feature in self.model.categories_:
            fraction = self._format_fraction(feature, label, self.values[feature])
            return f"P({self._format_evidence(term_index)} | {name}) = {fraction} = {value}."
        mean, std = (values[label] for values in self.model.get_normal_parameters(feature))
        return (
            f"At {self._format_evidence(term_index)}, the normal density of {name} "
            f"(mean {format_compact(mean, 5)}, sd {format_compact(std)}) is {value}."
        )

    def _format_fraction(
        self, feature: int, label: int, value: float, is_compact: bool = False
    ) -> str:
        observed = self.model.categories_[feature]
        counts = self.model.get_category_counts(feature)[label]
        count, total, alpha = counts[observed == value].sum(), counts.sum(), self.model.alpha
        if is_compact or not alpha:
            return (
                f"{format_compact(count + alpha)}/{format_compact(total + alpha * len(observed))}"
            )
        smoothing = format_exact(alpha)
        denominator = f"{format_compact(total)} + {smoothing} × {len(observed)}"
        return f"({format_compact(count)} + {smoothing})/({denominator})"

    def build_panels(self, step: int) -> list[Panel]:
        term_index, labels = max(step - 1, 0), self.list_likeliest(step)
        is_counted = self.features[term_index] in self.model.categories_
        note = f"feature {step} of {len(self.names)}" if step else "the first feature, not yet used"
        build = self._build_count_panels if is_counted else self._build_density_panels
        likelihood, fit = build(term_index, labels, note)
        updates = self.build_posterior_chart(step), self.build_update_table(step)
        product, boundary = self._build_product_working(step), self._build_boundary_plot()
        if len(self.model.categories_) == len(self.data.variables):
            return [likelihood, product, *updates, fit, boundary]
        return [likelihood, boundary, *updates, fit, product]

    def _build_density_panels(
        self, term_index: int, labels: list[int], note: str
    ) -> tuple[Panel, Panel]:
        feature = self.features[term_index]
        value, (means, stds) = self.values[feature], self.model.get_normal_parameters(feature)
        x_axis = Axis.from_values(self.names[term_index], self.result.ranges[feature], value)
        x = x_axis.get_cell_centers(160)
        densities = [normal_pdf(x, means[label], stds[label]) for label in labels]
        layers: list[PlotLayer] = [
            Line(x, density, role=label) for label, density in zip(labels, densities, strict=True)
        ]
        layers.append(ReferenceLine(value, label=format_compact(value, 6), role="accent"))
        y_axis = Axis("density", 0, 1.05 * float(np.max(densities)) or 1)
        deviations = self.result.sample_deviations[:, feature]
        fits = [
            [self.data.format_target(index), means[index], deviations[index], stds[index]]
            for index in labels
        ]
        columns = [self.names[term_index], "mean", "sd", "smoothed"]
        return (
            PlotPanel("Likelihood", x_axis, y_axis, layers, self.data.classes, note=note),
            TablePanel("Fit", columns, fits, note="training rows; the model uses smoothed sd"),
        )

    def _build_count_panels(
        self, term_index: int, labels: list[int], note: str
    ) -> tuple[Panel, Panel]:
        feature = self.features[term_index]
        observed, counts = self.model.categories_[feature], self.model.get_category_counts(feature)
        value_index = next(iter(np.flatnonzero(observed == self.values[feature]).tolist()), None)
        listed = range(len(observed))[max(0, (value_index or 0) - MAX_LISTED // 2) :][:MAX_LISTED]
        rows: list[list[str | StyledText | float]] = [
            [self._format_value(feature, observed[index]), *map(int, counts[labels, index])]
            for index in listed
        ]
        rows.append([StyledText("all", "muted"), *map(int, counts[labels].sum(axis=1))])
        columns = [self.names[term_index], *(self.classes[label] for label in labels)]
        marked = None if value_index is None else value_index - listed[0]
        table = TablePanel("Fit", columns, rows, marked, note="training rows, counted")
        if value_index is None:
            sentence = f"{self.describe_unknown(term_index)}."
            return TextPanel("Likelihood", [sentence], note=note), table
        value_count = max(1, MAX_BARS // len(labels))
        first = max(0, min(value_index - value_count // 2, len(observed) - value_count))
        probabilities = self.model.get_category_probabilities(feature)
        bars = [
            Bar(
                f"{self._format_value(feature, observed[index])} | {self.classes[label]}",
                probabilities[label, index],
                label if index == value_index else "muted",
                self._format_fraction(feature, label, observed[index], is_compact=True),
            )
            for index in range(len(observed))[first : first + value_count]
            for label in labels
        ]
        note = f"P({truncate_text(self.names[term_index], 16)} | class)"
        marked_bar = (value_index - first) * len(labels)
        return BarPanel("Likelihood", bars, 1, marked_bar, note=note), table

    def _build_boundary_plot(self) -> PlotPanel:
        boundary = self.result.boundary
        x, y, *_ = *(self.values.get(column, math.nan) for column in boundary.columns), math.nan
        mark = (
            ReferenceLine(x, label=self.name, role="accent")
            if math.isnan(y)
            else Marker(x, y, self.name)
        )
        marks = [mark] if math.isfinite(x) else []
        return boundary.build_plot("Predictions", self.result.regions, *marks, id="rows")

    def _build_product_working(self, step: int) -> TextPanel:
        """Each class's prior times its likelihoods so far, as an exercise would set them out."""
        lines: list[str | StyledText] = []
        for label in self.list_likeliest(step):
            factors = [self.posteriors[0, label], *np.exp(self.terms[:step, label])]
            product = _format_exp(self.joint[step, label])
            texts = format_operands(
                lambda *operands: math.prod(operands), product, *factors, digits=4
            )
            lines += [
                self.data.format_target(label),
                f"  {' × '.join(truncate_list(texts, MAX_LISTED))}",
                f"  = {product}",
            ]
        total = np.logaddexp.reduce(self.joint[step])
        log_joint = self.joint[step, self.followed_class]
        probability = format_compact(self.posteriors[step, self.followed_class])
        division = f"{_format_exp(log_joint)}/{_format_exp(total)} = {probability}"
        if max(abs(log_joint), abs(total)) <= MAX_EXPONENT:
            division = format_equation(
                "{}/{}", truediv, probability, *np.exp([log_joint, total]), digits=4
            )
        lines += [
            f"All classes add up to {_format_exp(total)}",
            StyledText(f"{self.probability_name} = {division}", "accent"),
        ]
        return TextPanel("Product", lines, note="prior × each likelihood")


def _format_exp(exponent: float) -> str:
    """Write e to a power, as a plain number if a float can hold it."""
    is_out_of_range = MAX_EXPONENT < abs(exponent) < math.inf
    return (
        f"e^{format_compact(exponent, 6)}" if is_out_of_range else format_compact(np.exp(exponent))
    )
