"""The bagging lab's questions about the next tree."""

import numpy as np

from mlscope.labs.bagging.captions import describe_sample, format_output_name, format_running_mean
from mlscope.labs.bagging.result import BaggingResult
from mlscope.labs.core.formatting import format_compact, format_count
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question


def ask_about_tree(result: BaggingResult, step: int) -> Question | None:
    """Ask about the tree that `step` adds. Three kinds of question take turns."""
    if (result.get_draw_counts(step) == 1).all():  # The tree draws no sample to ask about.
        return _ask_for_vote(result, step) if step > 1 else None
    if step % 3 == 1:
        return _ask_for_oob_share(result, step)
    question = _ask_for_vote(result, step) if step % 3 == 2 else _ask_for_oob_rows(result, step)
    return question or _ask_for_oob_share(result, step)


def _ask_for_oob_share(result: BaggingResult, step: int) -> Question | None:
    counts = result.get_draw_counts(step)
    row_count, draw_count, drawn_count = len(counts), counts.sum(), np.count_nonzero(counts)
    return make_number_question(
        f"Tree {step} makes {draw_count:,} draws from {row_count:,} rows, and they hit "
        f"{drawn_count:,} different rows. What share of the rows is out of bag?",
        1 - drawn_count / row_count,
        describe_sample(result, step),
        {
            drawn_count / row_count: "That is the share in the bag. Out of bag means never drawn.",
            1 - draw_count / row_count: "That counts draws, but a row can be drawn twice.",
        },
        is_self_contained=True,
    )


def _ask_for_oob_rows(result: BaggingResult, step: int) -> Question | None:
    counts = result.get_draw_counts(step)
    distinct_counts, indices = np.unique(counts, return_index=True)
    if distinct_counts[0] or len(distinct_counts) < 3:
        return None
    row_numbers = result.data.row_indices[result.data.train[indices]] + 1
    options = [
        f"Row {number}, drawn {'once' if count == 1 else f'{count} times'}"
        for number, count in zip(row_numbers, distinct_counts[:3], strict=False)
    ]
    return make_choice_question(
        f"Which of these rows can give a fair test of tree {step}, in the out-of-bag score?",
        options[0],
        f"A tree is tested only on rows that it never drew. {describe_sample(result, step)}",
        dict.fromkeys(options[1:], "The tree was trained on that row, so it is in the bag."),
        concept="out-of-bag",
        is_self_contained=True,
    )


def _ask_for_vote(result: BaggingResult, step: int) -> Question | None:
    """Ask for the ensemble's output on the row where the new tree disagrees with it most."""
    data = result.data
    index, before, output = result.find_most_changed(step)
    if before == output:
        return None
    after, subject = (before * (step - 1) + output) / step, format_output_name(data)
    return make_number_question(
        f"For row {data.row_indices[index] + 1:,}, the mean {subject} of "
        f"{format_count(step - 1, 'tree')} is {format_compact(before, 5)}. Tree {step} then gives "
        f"{format_compact(output, 5)}. What is the ensemble's {subject} now?",
        after,
        f"Every tree counts equally: {format_running_mean(before, output, step)}.",
        {
            (before + output) / 2: "That counts the new tree as much as all the others together.",
            before + output: "That adds the tree, as boosting does. Bagging averages.",
            output: "That is the new tree alone.",
        },
        tolerance=abs(after - before) / 5,
        is_self_contained=True,
    )
