"""CRISP-DM from the model on: comparing, testing and deploying."""

import math

from mlscope.algorithms.metrics import confusion_matrix
from mlscope.labs.common.equations import format_r2
from mlscope.labs.common.folds import format_fold_mean
from mlscope.labs.common.prediction_panels import build_confusion_matrix, build_prediction_plot
from mlscope.labs.core.formatting import format_count, format_number
from mlscope.labs.core.panels import (
    Bar,
    BarPanel,
    Panel,
    StyledText,
    StyleRole,
    TablePanel,
    TextPanel,
)
from mlscope.labs.workflow.data_phases import Phase, describe_leak
from mlscope.labs.workflow.result import WorkflowResult

IMBALANCED_BASELINE = 0.9


def build_modeling_phase(result: WorkflowResult) -> Phase:
    comparison = result.comparison
    names, name = [*comparison.candidates, "baseline"], comparison.winner
    means, (best, second, *_) = comparison.fold_scores.mean(axis=1), comparison.ranking
    working = format_fold_mean(comparison.fold_scores[best].tolist())
    runner_up = f"Next is {names[second]}, at {format_number(means[second])}"
    if math.isclose(means[best], means[second]):
        runner_up = f"It ties with {names[second]}, and is listed first"
    if comparison.row_count < len(result.data.train):
        runner_up += f" (on a sample of {comparison.row_count:,} rows)"
    rows = [
        [model, mean, each.min(), each.max()]
        for model, mean, each in zip(names, means, comparison.fold_scores, strict=True)
    ]
    roles: list[StyleRole] = [
        "accent" if index == best else "train" for index in range(len(names) - 1)
    ]
    bars = [Bar(*bar) for bar in zip(names, means, [*roles, "muted"], strict=True)]
    note = f"{result.data.score_label} over {comparison.fold_scores.shape[1]} folds"
    return Phase(
        f"Of {len(comparison.candidates)} models, {name} has the best mean {note}: "
        f"{working}. {runner_up}; the baseline has {format_number(means[-1])}.",
        StyledText(f"{name} {means[best]:.3f}", "train"),
        f"Cross-validation chooses {name}, at {format_number(means[best])}.",
        TablePanel("Details", ["model", "mean", "worst", "best"], rows, best, note=note),
        BarPanel("Chart", bars, 1, note=f"mean {note}"),
    )


def build_evaluation_phase(result: WorkflowResult) -> Phase:
    data, goal, final = result.data, format_number(result.goal), format_number(result.final_score)
    name = f"the {result.comparison.winner} model"
    verdict = f"That meets the goal of {goal}."
    if not result.is_ready:
        verdict = f"That does not reach the goal of {goal}, so go back to phase 1."
    if not result.beats_baseline:
        clearly = "clearly " if result.final_score > result.baseline else ""
        baseline = format_number(result.baseline)
        verdict = f"It does not {clearly}beat the baseline, {baseline}, so go back to phase 1."
    elif result.leaking_names:
        verdict = f"{describe_leak(result)} Go back to phase 1."
    if not len(data.test):
        test = (
            f"No rows are held out, so the only evidence for {name} is the {data.score_label} of "
            f"{final} that chose it, which tends to be optimistic."
        )
    else:
        y, predicted = data.y_test, result.model.predictions[data.test]
        if data.classes:
            working = f"{int((predicted == y).sum()):,} / {len(y):,} = {final}"
            working = working if data.weights is None else f"{final}, weighted"
            if result.baseline > IMBALANCED_BASELINE:
                minority_count = (y != result.baseline_prediction).sum()
                correct_count = result.discordant_counts[0]
                working += f", with {correct_count:,} of {minority_count:,} minority rows right"
        else:
            mse = ((y - predicted) ** 2).mean()
            working = f"1 − MSE / variance = {format_r2(result.final_score, mse, y.var(), ' / ')}"
        test = (
            f"Refitted on all the training rows, {name} is scored on "
            f"{format_count(len(y), 'test row')}: {data.score_label} = {working}."
        )
    role: StyleRole = "good" if result.is_ready else "bad"
    return Phase(
        f"{test} {verdict}",
        StyledText(f"{'test' if len(data.test) else 'folds'} {final}", role),
        f"It scores {final} {'on the test rows' if len(data.test) else 'in the folds'}. {verdict}",
        _build_score_chart(result, "Details"),
        _build_error_chart(result),
    )


def _build_score_chart(result: WorkflowResult, title: str) -> BarPanel:
    bars = [
        Bar("train", result.model.train_score, "train"),
        Bar("folds", result.comparison.best_score, "other"),
        Bar("test", result.model.test_score, "test"),
        Bar("goal", result.goal, "accent"),
        Bar("baseline", result.baseline, "muted"),
    ]
    return BarPanel(title, bars, 1, note=f"{result.data.score_label} of {result.comparison.winner}")


def _build_error_chart(result: WorkflowResult) -> Panel:
    data = result.data
    rows, note = (data.test, "test rows") if len(data.test) else (data.train, "training rows")
    y, predicted = data.y[rows], result.model.predictions[rows]
    if data.classes:
        counts = confusion_matrix(y, predicted, labels=range(len(data.classes)))
        return build_confusion_matrix("Chart", data.classes, counts, note)
    return build_prediction_plot("Chart", y, predicted, note)


def build_deployment_phase(result: WorkflowResult) -> Phase:
    data, name = result.data, f"the {result.comparison.winner} model"
    inputs = format_count(len(data.variables), "column")
    score, goal, baseline = map(format_number, (result.final_score, result.goal, result.baseline))
    summary = f"{data.score_label} {score} (goal {goal}, baseline {baseline})"
    if result.is_ready:
        caption = (
            f"With {summary}, {name} can ship, together with the preprocessing of its "
            f"{inputs}. Keep scoring it on new rows, and start again when it falls short."
        )
    elif result.leaking_names:
        caption = f"Despite {summary}, {name} should not ship. {describe_leak(result)}"
    else:
        caption = (
            f"With {summary}, {name} should not ship. Go back for a better question or better "
            "data, and judge the next model on fresh rows. Details lists what shipping would need."
        )
    lines: list[str | StyledText] = [
        StyledText("Ship", "accent"),
        f"  {name} and phase 3's preprocessing",
        StyledText("Supply", "accent"),
        f"  {inputs}, all known before the answer",
        "  one that is known only later is a leak",
        StyledText("Watch", "accent"),
        f"  for {data.score_label} below {format_number(result.goal)} on new rows",
        "  for values that phase 2 never saw",
        StyledText("Plan", "accent"),
        "  who acts on it, and who retrains it",
    ]
    return Phase(
        caption,
        StyledText("ready", "good") if result.is_ready else StyledText("on hold", "bad"),
        "Ship it with its preprocessing, and watch it."
        if result.is_ready
        else "Do not ship it yet.",
        TextPanel("Details", lines),
        _build_score_chart(result, "Chart"),
    )
