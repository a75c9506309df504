"""The panels that every method of boosting has."""

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.labs.boosting.presenter import RoundPresenter
from mlscope.labs.boosting.result import BoostingResult
from mlscope.labs.common.ensembles import build_round_plot
from mlscope.labs.common.scores import build_train_test_lines
from mlscope.labs.core.panels import Panel, StyledText, TextPanel
from mlscope.labs.core.plots import Axis, Line, Marker, PlotPanel
from mlscope.labs.core.samples import Sample


def build_loss_plot(presenter: RoundPresenter, step: int) -> PlotPanel:
    result = presenter.result
    losses, best_step = result.get_losses(step), result.find_best_step(step)
    # A diverging loss leaves the plot, so that it cannot flatten the rest.
    y = Axis.from_values(presenter.loss_name, 0, losses.clip(0, 3 * np.nanmax(losses[:, 0])))
    markers = (
        [] if best_step is None else [Marker(best_step, losses[1, best_step], "lowest test loss")]
    )
    return build_round_plot("Loss", y, _build_curves(losses), step, result.last_step, *markers)


def build_score_plot(result: BoostingResult, step: int) -> PlotPanel:
    scores = np.transpose([each.scores for each in result.rounds[: step + 1]])
    y = Axis.from_values(result.data.score_label, 1, scores.clip(-1))
    return build_round_plot("Scores", y, _build_curves(scores), step, result.last_step)


def build_working(presenter: RoundPresenter, step: int) -> TextPanel:
    lines, best_step = presenter.build_working(step), presenter.result.find_best_step(step)
    if step and best_step is not None:
        warning = (
            f"So far the held-out loss is lowest at round {best_step}. If you choose the round by "
            "it, it becomes a validation score, and no longer a fair test."
        )
        lines += ["", StyledText(warning, "muted")]
    return TextPanel("Working", lines)


def build_diagram(presenter: RoundPresenter, step: int, sample: Sample | None) -> Panel:
    if not step:
        return TextPanel("Tree", ["No learner has been added yet."])
    formatter = presenter.get_formatter(step)
    path = formatter.tree.get_path(sample.x) if sample else []
    return formatter.build_diagram("Tree", path[-1] if path else 0, path)


def _build_curves(values: Floats) -> list[Line]:
    return build_train_test_lines(np.arange(values.shape[1]), values[0], values[1], None)
