"""The network lab's sentences."""

import math

import numpy as np

from mlscope.labs.common.equations import format_change
from mlscope.labs.core.formatting import format_count, format_number, format_percent
from mlscope.labs.network.result import NetworkResult


def build_caption(result: NetworkResult, step: int) -> str:
    data, training = result.data, result.training
    summary = _describe_epoch(result, step) if step else _describe_start(result)
    if training.validation_scores and step == result.last_step:
        best = int(np.argmax(training.validation_scores))
        summary = (
            f"Early stopping: {data.score_label} on the validation rows was highest after epoch "
            f"{best + 1}, at {format_number(training.validation_scores[best])}, "
            "so those weights are restored."
        )
    if training.has_diverged and step == result.last_step:
        return f"{summary} In the next epoch the numbers overflow. Lower learning_rate_init."
    references = f"{format_number(result.forest.score)} for a random forest"
    if result.scratch_training:
        score = result.scratch_training.get_checkpoint(step).score
        references = f"{format_number(score)} from scratch and {references}"
    split = "Held-out" if len(data.test) else "Training"
    score = training.checkpoints[step].score
    return f"{summary} {split} {data.score_label} is {format_number(score)}, against {references}."


def count_updates(result: NetworkResult) -> int:
    return math.ceil(result.epoch_row_count / result.get_network(0).batch_size)


def _describe_start(result: NetworkResult) -> str:
    network = result.get_network(0)
    loss = result.training.checkpoints[0].train_loss
    terms = " + ".join(f"({W.shape[0]} + 1) × {W.shape[1]}" for W in network.coefs_)
    origin = (
        "with the hidden layers from the first task" if result.scratch_training else "all at random"
    )
    return (
        f"The network starts with {terms} = {len(network.weights_):,} weights and biases, "
        f"{origin}. The training {result.loss_name} is {format_number(loss)}."
    )


def _describe_epoch(result: NetworkResult, step: int) -> str:
    network = result.get_network(0)
    before, after = (each.train_loss for each in result.training.checkpoints[step - 1 : step + 1])
    weights = "the output layer's weights" if network.freeze_hidden else "the weights"
    dropout = f", each with {format_percent(network.dropout)} dropout" if network.dropout else ""
    return (
        f"Epoch {step}: {format_count(result.epoch_row_count, 'row')} in batches of up to "
        f"{network.batch_size:,} make {format_count(count_updates(result), 'update')} of "
        f"{weights}{dropout}. The training {result.loss_name} {format_change(before, after)}."
    )
