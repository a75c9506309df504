"""The network lab's questions about the next epoch."""

import numpy as np

from mlscope.algorithms.activations import ACTIVATIONS
from mlscope.labs.common.equations import format_list
from mlscope.labs.core.formatting import format_compact, format_number
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.core.samples import Sample
from mlscope.labs.network.captions import count_updates
from mlscope.labs.network.result import NetworkResult

MAX_INPUTS = 4


def ask_about_epoch(result: NetworkResult, step: int, sample: Sample, unit: int) -> Question | None:
    """Ask about the epoch that `step` runs, or about `sample` in the network that it leaves."""
    network = result.get_network(step)
    if network.early_stopping and step == result.last_step:
        return None
    if step % 10 == 1:
        row_count, batch_size = result.epoch_row_count, network.batch_size
        return make_number_question(
            f"An epoch passes once over {row_count:,} rows, in batches of up to {batch_size:,}. "
            "How many times does it update the weights?",
            count_updates(result),
            f"Once for each batch: {row_count:,} over {batch_size:,}, rounded up.",
            {
                row_count // batch_size: "The last, smaller batch makes an update too.",
                1: "That is batch gradient descent. Here each mini-batch makes an update.",
                row_count: "That is an update for each row, which needs a batch size of 1.",
            },
            is_self_contained=True,
            hidden_panels=("caption",),
        )
    z = result.scaled.scaler.transform(sample.x[None])
    index = min(unit, network.coefs_[0].shape[1]) - 1
    if index != unit - 1:  # Only a unit of the first layer reads the features.
        return None
    weights, bias = network.coefs_[0][:, index], network.intercepts_[0][index]
    weighted_sum = float(z[0] @ weights)
    output = float(network.compute_hidden_activations(z)[0][0, index])
    facts = f"Σ weight × input = {format_compact(weighted_sum)}"
    if len(weights) <= MAX_INPUTS:
        facts = f"weights ({format_list(weights)}), inputs ({format_list(z[0])})"
    activate = ACTIVATIONS[network.activation].function
    return make_number_question(
        f"After epoch {step}, for {sample.name}, unit {unit} has {facts} and bias "
        f"{format_compact(bias)}. Its activation is {network.activation}. What does it output?",
        output,
        f"The weighted sum with the bias is {format_number(weighted_sum + bias)}, and "
        f"{network.activation} makes that {format_number(output)}.",
        {
            weighted_sum + bias: "That is the sum before the activation function.",
            float(activate(np.array([weighted_sum]))[0]): "That leaves out the bias.",
        },
        tolerance=max(0.01, 0.01 * abs(output)),
        hidden_panels=("forward-pass", "why"),  # An epoch changes the output very little.
        is_self_contained=True,
    )


def ask_about_transfer(mode: str) -> Question | None:
    options = {
        "Only the output layer's": "That is so when the hidden layers are frozen.",
        "Those of every layer": "That is fine-tuning. Frozen layers keep their weights.",
        "Only the hidden layers'": "The output layer is new, so it always has to learn.",
    }
    return make_choice_question(
        f"The hidden layers are pretrained, and transfer is set to {mode}. Whose weights will the "
        "next epoch change?",
        list(options)[0 if mode == "freeze" else 1],
        "Freezing keeps the pretrained layers fixed; fine-tuning trains them further.",
        options,
        concept="transfer-learning",
    )
