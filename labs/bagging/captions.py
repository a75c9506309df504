"""The bagging lab's sentences."""

import math

import numpy as np

from mlscope.algorithms import ExtraTreesClassifier, ExtraTreesRegressor
from mlscope.labs.bagging.result import BaggingResult
from mlscope.labs.common.ensembles import convert_outputs, keep_latest, list_class_totals
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import (
    format_count,
    format_equation,
    format_mean,
    format_number,
    format_percent,
    truncate_text,
)
from mlscope.labs.core.panels import StyledText
from mlscope.labs.core.samples import Sample


def build_caption(result: BaggingResult, step: int) -> str:
    if not step:
        return _describe_single_tree(result)
    data, current = result.data, result.rounds[step]
    sentences = [describe_sample(result, step)]
    if current.oob_row_count:
        score = "1.0" if current.oob.score == 1 else format_number(current.oob.score)
        rest = "; the rest were in every sample" if current.oob_row_count < len(data.train) else ""
        rows = f"{current.oob_row_count:,} of {len(data.train):,} rows"
        sentences.append(f"Out-of-bag {data.score_label} is {score} on {rows}{rest}.")
    else:
        sentences.append("No row has been out of bag, so there is no out-of-bag score.")
    if len(data.test):
        sentences.append(
            f"Held out, the ensemble scores {format_number(current.test.score)} and the single "
            f"tree {format_number(result.rounds[0].test.score)}."
        )
    if not math.isnan(current.agreement):
        format_value = format_percent if data.classes else format_number
        template = "agree on {} of rows" if data.classes else "correlate at {}"
        reference = current.all_feature_agreement
        contrast = (
            f" ({format_value(reference)} with all features)" if not math.isnan(reference) else ""
        )
        sentences.append(
            f"Pairs of trees {template.format(format_value(current.agreement))}{contrast}."
        )
    return " ".join(sentences)


def describe_sample(result: BaggingResult, step: int) -> str:
    counts = result.get_draw_counts(step)
    oob_count = int((counts == 0).sum())
    if not oob_count and counts.max() == 1:
        if isinstance(result.forest, ExtraTreesClassifier | ExtraTreesRegressor):
            return f"Tree {step} sees all {len(counts):,} rows, and draws its thresholds at random."
        return f"Tree {step} sees each of the {len(counts):,} rows once, so 0% are out of bag."
    return (
        f"Tree {step}'s {format_count(counts.sum(), 'draw')} left {oob_count:,} of "
        f"{len(counts):,} rows out of bag ({format_percent(oob_count / len(counts))})."
    )


def format_output_name(data: Dataset) -> str:
    return f"P({truncate_text(data.class_names[-1])})" if data.classes else "prediction"


def format_running_mean(previous_mean: float, output: float, count: int) -> str:
    def compute_mean(previous_mean: float, output: float) -> float:
        return ((count - 1) * previous_mean + output) / count

    template, mean = f"({count - 1} × {{}} + {{}}) / {count}", compute_mean(previous_mean, output)
    return format_equation(template, compute_mean, format_number(mean), previous_mean, output)


def _describe_single_tree(result: BaggingResult) -> str:
    data, single = result.data, result.rounds[0]
    leaves = format_count(single.tree.n_leaves, "leaf", "leaves")
    held_out = f" and {format_number(single.test.score)} on held-out rows" if len(data.test) else ""
    source = "a random sample of the rows, its bag"
    if (result.get_draw_counts(1) == 1).all():
        source = "all the rows"
    return (
        f"The baseline is a single tree on all {format_count(len(data.train), 'training row')}. "
        f"With {leaves}, its {data.score_label} is {format_number(single.train.score)} on "
        f"those{held_out}. From here, each step grows a tree on {source}, "
        f"and {'they vote' if data.classes else 'they are averaged'}."
    )


def explain_vote(result: BaggingResult, step: int, sample: Sample) -> list[str | StyledText]:
    data, trees = result.data, format_count(step, "tree")
    outputs = np.vstack(list(result.iter_tree_outputs(step, sample.x[None])))
    mean = outputs.mean(axis=0)
    if data.classes:
        lines = [f"Mean probability over {trees}:", *list_class_totals(data, mean)]
    else:
        prediction = f"predicts {format_mean(mean[0], step, ' / ')}"
        lines = [f"The mean of {trees}", StyledText(prediction, "accent")]
    is_sample, votes = data.train == sample.index, []
    for number, output in enumerate(convert_outputs(data, outputs), 1):
        vote = data.format_outcome(output)
        is_oob = (result.get_draw_counts(number)[is_sample] == 0).any()
        suffix = " (out of bag)" if is_oob else ""
        votes.append(StyledText(f"tree {number}: {vote.text}{suffix}", vote.role))
    return [*lines, "", *keep_latest(votes)]
