"""The tree lab's sentences about one node."""

import math

from mlscope.algorithms.trees.cart import (
    CandidateSplit,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
)
from mlscope.algorithms.trees.pruning import WeakestLink
from mlscope.algorithms.trees.tree import StopReason
from mlscope.labs.core.formatting import (
    format_compact,
    format_count,
    format_equation,
    format_number,
    format_operands,
)
from mlscope.labs.tree.impurity import IMPURITY_NAMES, Partition
from mlscope.labs.tree.result import NodeState


def build_caption(state: NodeState) -> str:
    if state.split and state.partition:
        return _describe_split(state, state.formatter.format_split(*state.split), state.partition)
    if state.requested_feature is not None:
        name = state.result.data.feature_names[state.requested_feature]
        return f"{name} offers no allowed split of this node. {_describe_best(state)}"
    return describe_pruning(state, state.link) if state.link else _describe_leaf(state)


def describe_gain(partition: Partition) -> str:
    name = IMPURITY_NAMES[partition.node.criterion]
    return f"The gain, or decrease in {name}, is {partition.formula}."


def _describe_split(state: NodeState, split: str, partition: Partition) -> str:
    sizes = [len(branch.y) for branch in partition.branches]
    rows = format_count(len(state.row_indices), "row")
    if len(sizes) == 1:
        return f"{split} leaves all {rows} on one side, so it gains 0."
    children = f"{', '.join(f'{size:,}' for size in sizes[:-1])} and {sizes[-1]:,}"
    children = children if len(sizes) <= 3 else f"{len(sizes)} branches"
    effect = f"{rows} into {children}. {describe_gain(partition)}"
    if state.requested_feature is None and state.requested_threshold is None:
        return " ".join([f"{split} splits {effect}", *_list_remarks(state)])
    min_size = state.result.model.min_samples_leaf
    violation = f"min_samples_leaf = {min_size} forbids it. " if min(sizes) < min_size else ""
    return f"{split} would split {effect} {violation}{_describe_best(state)}"


def _describe_best(state: NodeState) -> str:
    if not state.candidates:
        return describe_stop(state)
    best = state.candidates[0]
    among = "" if all(each.is_drawn for each in state.candidates) else " of the features drawn"
    return f"The best{among}, {_format_candidate(state, best)}, gains {format_number(best.gain)}."


def _format_candidate(state: NodeState, candidate: CandidateSplit) -> str:
    return state.formatter.format_split(candidate.feature, candidate.threshold)


def _list_remarks(state: NodeState) -> list[str]:
    """Return up to two remarks on the chosen split: ties, a zero gain, or the runner-up."""
    best, *others = state.candidates
    runner_up = _format_candidate(state, others[0]) if others else ""
    remarks = []
    if tied := [other for other in others if other.is_drawn and other.gain == best.gain]:
        tied_split = _format_candidate(state, tied[0])
        remarks.append(f"It is a tie with {tied_split}: the earlier column wins.")
    elif (threshold := _find_tied_threshold(state, best)) is not None:
        tied_split = state.formatter.format_split(best.feature, threshold)
        remarks.append(f"It is a tie with {tied_split}: the lower threshold wins.")
    elif others and others[0].gain > best.gain:
        gain = format_number(others[0].gain)
        remarks.append(f"{runner_up} gains {gain}, but max_features left it out.")
    predictions = state.formatter.predictions[state.tree.get_children(state.node)]
    if best.gain == 0:
        remarks.append("It gains nothing, but is kept: a later split may need it.")
    elif state.result.data.classes and (predictions == predictions[0]).all():
        remarks.append(
            "Its leaves predict the same class, but are purer on average, so it is kept."
        )
    elif others and not remarks:
        gain = format_number(others[0].gain)
        remarks.append(f"The best on another feature, {runner_up}, gains {gain}.")
    return remarks


def _find_tied_threshold(state: NodeState, best: CandidateSplit) -> float | None:
    """Return the highest threshold that ties with the best: the lowest on the negated feature."""
    if math.isnan(best.threshold):
        return None
    data, model = state.result.data, state.result.model
    stump = (DecisionTreeClassifier if data.classes else DecisionTreeRegressor)(
        criterion=model.criterion, max_depth=1, min_samples_leaf=model.min_samples_leaf
    )
    x = data.X_train[state.row_indices, best.feature]
    threshold = -float(stump.fit(-x[:, None], state.group.y).tree_.threshold[0])
    return threshold if (x < threshold).sum() > (x <= best.threshold).sum() else None


def _describe_leaf(state: NodeState) -> str:
    prediction, group = state.formatter.format_prediction(state.node).text, state.group
    rows = format_count(len(group.y), "training row")
    if not state.result.data.classes:
        prediction = f"the mean, {prediction}"
    elif (group.counts == group.counts.max()).sum() > 1:
        prediction = f"{prediction}, the first of the tied classes"
    else:
        prediction = f"the majority class, {prediction}"
    if state.node:
        start = f"This leaf of {rows} predicts {prediction}."
        return f"{start} Its {group.formula}. {describe_stop(state)}"
    start = f"All {rows} start in one group, a leaf, which predicts {prediction}."
    if StopReason(state.tree.stop_reason[0]) != StopReason.NONE:
        return f"{start} Its {group.formula}. {describe_stop(state)}"
    return (
        f"{start} Each step splits a leaf by a question, to lower its impurity (how mixed it is). "
        f"Here {group.formula}."
    )


def describe_pruning(state: NodeState, link: WeakestLink) -> str:
    grown, leaf_count, alpha = state.result.grown, link.leaves_removed, format_number(link.alpha, 4)
    (cost,) = format_operands(lambda cost: cost / leaf_count, alpha, link.cost_added, digits=4)
    split = state.formatter.format_split(grown.feature[state.node], grown.threshold[state.node])
    return (
        f"The weakest link, {split}, is pruned. Making it a leaf adds {cost} to the tree's "
        f"weighted impurity and saves {format_count(leaf_count, 'leaf', 'leaves')}, so its "
        f"α = {cost} / {leaf_count} = {alpha}, "
        f"at most ccp_alpha = {format_compact(state.result.model.ccp_alpha)}."
    )


def describe_stop(state: NodeState) -> str:
    """Explain why the node is a leaf."""
    model, stop = state.result.model, StopReason(state.tree.stop_reason[state.node])
    if stop == StopReason.MIN_IMPURITY_DECREASE:
        size, total = len(state.row_indices), len(state.result.data.train)
        gain = state.candidates[0].gain
        product = format_equation(
            f"{size}/{total} × {{}}",
            lambda g: size / total * g,
            format_number(size / total * gain),
            gain,
        )
        return (
            f"It stops: its share of the rows times its best gain is {product}, "
            f"under min_impurity_decrease = {format_compact(model.min_impurity_decrease)}."
        )
    return {
        StopReason.NONE: "A later step splits it.",
        StopReason.PURE: "It stops because it is pure.",
        StopReason.NO_SPLIT: "It stops because no feature tells its rows apart.",
        StopReason.MAX_DEPTH: f"It stops because it lies at max_depth = {model.max_depth}.",
        StopReason.MIN_SAMPLES_SPLIT: (
            f"It stops: it has fewer rows than min_samples_split = {model.min_samples_split}."
        ),
        StopReason.MIN_SAMPLES_LEAF: (
            f"It stops: no split gives each child min_samples_leaf = {model.min_samples_leaf} rows."
        ),
        StopReason.MAX_LEAF_NODES: (
            f"It stops: splitting it would pass max_leaf_nodes = {model.max_leaf_nodes}."
        ),
        StopReason.PRUNED: (
            f"It was split, then pruned at ccp_alpha = {format_compact(model.ccp_alpha)}."
        ),
    }[stop]
