"""The tree lab's questions about the next split or pruning."""

import numpy as np

from mlscope.algorithms.trees.pruning import WeakestLink
from mlscope.labs.core.formatting import format_compact, format_count, format_number, truncate_text
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.tree.captions import describe_gain, describe_pruning
from mlscope.labs.tree.impurity import IMPURITY_NAMES, Partition, RowGroup
from mlscope.labs.tree.result import NodeState

MAX_CANDIDATES = 3
MAX_COUNTED_CLASSES = 4
MAX_BRANCHES = 4


def ask_about_step(state: NodeState, step: int) -> Question | None:
    """Ask about what `step` does at the node of `state`. Two kinds of question take turns."""
    if state.link:
        return _ask_for_alpha(state, state.link)
    if not state.partition or len(state.partition.branches) > MAX_BRANCHES:
        return None
    question = _ask_for_split(state, state.partition) if step % 2 else None
    return question or _ask_for_gain(state, state.partition)


def _ask_for_split(state: NodeState, best: Partition) -> Question | None:
    assert state.split
    mistakes = {}
    for candidate in state.candidates[1:MAX_CANDIDATES]:
        other = state.partition_by(candidate.feature, candidate.threshold)
        is_distinct = candidate.is_drawn and other.gain < 0.99 * best.gain
        if is_distinct and len(other.branches) <= MAX_BRANCHES:
            option = _format_option(state, candidate.feature, candidate.threshold, other)
            mistakes[option] = (
                f"That gains {format_number(other.gain)}. {_describe_mistake(other, best)}"
            )
    return make_choice_question(
        f"The next leaf to split has {_format_group(state, best.node)}{_format_key(state)}. "
        f"Which split lowers the {IMPURITY_NAMES[best.node.criterion]} most?",
        _format_option(state, *state.split, best),
        describe_gain(best),
        mistakes,
        concept="decision-tree",
        is_self_contained=True,
    )


def _describe_mistake(other: Partition, best: Partition) -> str:
    other_impurities, impurities = ([b.impurity for b in each.branches] for each in (other, best))
    if np.mean(other_impurities) < np.mean(impurities):
        return "It wins only by the unweighted mean: weight each child by its size."
    if min(other_impurities) < min(impurities):
        return "It has the purest child, but every child counts, weighted by its size."
    return "Its children are more mixed, weighted by their sizes."


def _ask_for_gain(state: NodeState, partition: Partition) -> Question | None:
    assert state.split
    node, name = partition.node, IMPURITY_NAMES[partition.node.criterion]
    impurities = [branch.impurity for branch in partition.branches]
    children = " and ".join(_format_group(state, branch) for branch in partition.branches)
    split = truncate_text(state.formatter.format_split(*state.split), 30)
    unit = " (in bits)" if name == "entropy" else ""
    return make_number_question(
        f"Next, {split} splits {_format_group(state, node)} into {children}{_format_key(state)}. "
        f"What is the gain, or decrease in {name}{unit}?",
        partition.gain,
        f"The node's {node.formula}. {describe_gain(partition)}",
        {
            node.impurity - sum(impurities): "That subtracts both children whole: weight them.",
            node.impurity - sum(impurities) / len(impurities): (
                "That uses the unweighted mean of the children: weight each by its size."
            ),
            node.impurity - partition.gain: (
                f"That is the children's weighted {name}: subtract it from the parent's."
            ),
            -partition.gain: "That has the wrong sign: the gain is the parent less the children.",
        },
        tolerance=max(0.02 * partition.gain, 0.004 * node.impurity),
        concept="information-gain" if state.result.data.classes else "regression-tree",
        is_self_contained=True,
    )


def _ask_for_alpha(state: NodeState, link: WeakestLink) -> Question | None:
    return make_number_question(
        f"Pruning the weakest link turns {link.leaves_removed + 1} leaves into one, and adds "
        f"{format_compact(link.cost_added)} to the tree's weighted impurity. What is its α, the "
        "impurity added for each leaf saved?",
        link.alpha,
        describe_pruning(state, link),
        {
            link.cost_added * link.leaves_removed: "That multiplies by the leaves saved: divide.",
            link.cost_added / (link.leaves_removed + 1): "One leaf remains, so one fewer is saved.",
        },
        concept="pruning",
        is_self_contained=True,
    )


def _is_counted(state: NodeState) -> bool:
    return 0 < len(state.result.data.classes) <= MAX_COUNTED_CLASSES


def _format_key(state: NodeState) -> str:
    return " (rows of each class)" if _is_counted(state) else ""


def _format_group(state: NodeState, group: RowGroup) -> str:
    if _is_counted(state):
        return ":".join(map(str, np.bincount(group.y, minlength=len(state.result.data.classes))))
    name = IMPURITY_NAMES[group.criterion]
    return f"{format_count(len(group.y), 'row')} ({name} {format_compact(group.impurity)})"


def _format_option(state: NodeState, feature: int, threshold: float, partition: Partition) -> str:
    children = " and ".join(_format_group(state, branch) for branch in partition.branches)
    return f"{state.formatter.format_split(feature, threshold)}: {children}"
