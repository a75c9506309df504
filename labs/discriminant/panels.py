"""The discriminant lab's panels."""

from dataclasses import replace

import numpy as np

from mlscope.algorithms.activations import softmax
from mlscope.algorithms.distributions import normal_pdf
from mlscope.labs.common.ellipse import compute_ellipse
from mlscope.labs.core.panels import (
    Bar,
    BarPanel,
    MatrixPanel,
    Panel,
    StyledText,
    TablePanel,
    TextPanel,
)
from mlscope.labs.core.plots import Axis, Line, PlotLayer, PlotPanel
from mlscope.labs.core.samples import Sample
from mlscope.labs.discriminant import captions
from mlscope.labs.discriminant.result import METHOD_NAMES, DiscriminantResult

MAX_LISTED_FEATURES = 8
MAX_DRAWN_CLASSES = 8
CURVE_POINT_COUNT = 120


def build_boundary_plot(result: DiscriminantResult, step: int, sample: Sample | None) -> PlotPanel:
    features, ellipses = result.find_plotted_features(), []
    if len(features) == 2:
        for k, covariance in enumerate(result.list_covariances(step)[:MAX_DRAWN_CLASSES]):
            mean = result.class_fits[k].mean[features]
            x, y = compute_ellipse(mean, covariance[np.ix_(features, features)])
            ellipses.append(Line(x, y, role=k))
    boundary, is_drawn = result.boundary, step >= result.boundary_step
    # Faded rows leave the new ellipse in view.
    is_faded = result.data.y[boundary.plotted_indices] != step - 1
    plot = boundary.build_plot(
        "Boundary",
        result.regions if is_drawn else None,
        emphasis=-is_faded.astype(np.intp) if 0 < step <= len(result.class_fits) else None,
        sample=sample,
        note="ellipses: 2 standard deviations" if ellipses else "",
    )
    return replace(plot, layers=[*plot.layers[:is_drawn], *ellipses, *plot.layers[is_drawn:]])


def build_density_plot(result: DiscriminantResult, step: int) -> PlotPanel:
    feature, data = result.example_feature, result.data
    x_axis = Axis.from_values(data.feature_names[feature], data.X[:, feature])
    x = x_axis.get_cell_centers(CURVE_POINT_COUNT)

    def compute_curves(curve_step: int) -> list[Line]:
        covariances = result.list_covariances(curve_step)[:MAX_DRAWN_CLASSES]
        return [
            Line(x, fit.prior * normal_pdf(x, fit.mean[feature], std), role=fit.class_index)
            for fit, covariance in zip(result.class_fits, covariances, strict=False)
            if (std := covariance[feature, feature] ** 0.5) > 0
        ]

    every_curve = compute_curves(len(result.class_fits)) + compute_curves(result.last_step)
    y_axis = Axis.from_values("prior × density", [0], *(line.y for line in every_curve))
    layers: list[PlotLayer] = [*compute_curves(step)]
    note = "on this feature, the highest curve wins"
    return PlotPanel("Densities", x_axis, y_axis, layers, data.classes, note=note)


def build_class_table(result: DiscriminantResult, step: int) -> TablePanel:
    features = result.find_plotted_features() or [0]
    rows: list[list[StyledText | float]] = [
        [result.data.format_target(fit.class_index), fit.prior, *fit.mean[features]]
        for fit in result.class_fits[:step]
    ]
    names = [result.data.feature_names[feature] for feature in features]
    marked = step - 1 if step == len(rows) > 0 else None
    return TablePanel("Means", ["class", "prior", *names], rows, marked)


def build_covariance_matrix(result: DiscriminantResult, step: int) -> Panel:
    covariances = result.list_covariances(step)
    if not covariances:
        return TextPanel("Covariance", ["No class has been fitted yet."])
    candidates = [*result.find_plotted_features(), *range(len(covariances[0]))]
    features = list(dict.fromkeys(candidates))[:MAX_LISTED_FEATURES]
    names = [result.data.feature_names[feature] for feature in features]
    owners = [captions.get_class_name(result, k) for k in range(len(covariances))]
    if step <= len(result.class_fits):
        owners, covariances = owners[-1:], covariances[-1:]
    elif result.method == "lda":
        owners, covariances = ["pooled"], covariances[:1]
    rows = [f"{owner}: {name}" for owner in owners for name in names]
    values = np.vstack([covariance[np.ix_(features, features)] for covariance in covariances])
    note = captions.describe_divisor(result, step)
    return MatrixPanel("Covariance", rows, names, values, decimals=3, note=note)


def build_posterior_chart(result: DiscriminantResult, step: int, sample: Sample) -> BarPanel:
    data = result.data
    shares, note = np.bincount(data.y_train) / len(data.train), "the priors, before x is seen"
    if step >= result.boundary_step:
        shares = softmax(captions.compute_class_scores(result, sample.x))
        note = f"P(class | x) for {sample.name}"
    bars = [Bar(data.classes[k], round(share, 3), k) for k, share in enumerate(shares.tolist())]
    return BarPanel("Posterior", bars, 1, int(shares.argmax()), note=note)


def build_method_table(result: DiscriminantResult, step: int) -> TablePanel:
    rows: list[list[str | float | None]] = []
    for name, fit in result.methods.items():
        is_visible = step == result.last_step or (
            step == result.boundary_step and name == result.method
        )
        scores = [fit.train_accuracy, fit.test_accuracy] if is_visible else [None, None]
        rows.append([METHOD_NAMES[name], fit.parameter_count, *scores])
    marked = list(result.methods).index(result.method)
    note = "accuracy" if step == result.last_step else "the last step gives every accuracy"
    return TablePanel("Methods", ["method", "parameters", "train", "test"], rows, marked, note=note)
