"""The network lab's plots."""

import numpy as np

from mlscope.algorithms.neural_network import MLP
from mlscope.labs.common.scores import build_train_test_lines
from mlscope.labs.core.plots import Axis, Line, PlotLayer, PlotPanel, ReferenceLine
from mlscope.labs.core.samples import Sample
from mlscope.labs.network.result import NetworkResult


def build_boundary_plot(
    result: NetworkResult, title: str, network: MLP, sample: Sample | None, id: str = ""
) -> PlotPanel:
    predictions = result.scaled.predict(network, result.plot_features)
    return result.boundary.build_plot(title, predictions, sample=sample, id=id)


def build_loss_plot(result: NetworkResult, step: int) -> PlotPanel:
    checkpoints = result.training.checkpoints[: step + 1]
    train, test = np.transpose([(each.train_loss, each.test_loss) for each in checkpoints])
    # A logarithmic axis ignores the 0, which keeps a linear one steady as the loss falls.
    y = Axis.from_values(result.loss_name, 0, train, test, log=bool(train.max() > 100 * train[0]))
    lines = build_train_test_lines(np.arange(len(train)), train, test, step)
    return PlotPanel("Loss", Axis.from_count("epoch", result.last_step), y, lines)


def build_score_plot(result: NetworkResult, step: int) -> PlotPanel:
    trainings = {"network": result.training}
    if result.scratch_training:
        trainings = {"transfer": result.training, "from scratch": result.scratch_training}
    curves = {
        name: np.array([each.score for each in training.checkpoints[: step + 1]])
        for name, training in trainings.items()
    }
    if result.training.validation_scores and not result.scratch_training:
        curves["validation"] = np.array([np.nan, *result.training.validation_scores])
    layers: list[PlotLayer] = [ReferenceLine(y=result.forest.score, label="forest")]
    for index, (name, scores) in enumerate(curves.items()):
        layers.append(
            Line(np.arange(len(scores)), scores, name, "other" if index else "test", step)
        )
    label = f"{'test' if len(result.data.test) else 'train'} {result.data.score_label}"
    y = Axis.from_values(label, 1, result.forest.score, *(y.clip(-1) for y in curves.values()))
    return PlotPanel("Scores", Axis.from_count("epoch", result.last_step), y, layers)
