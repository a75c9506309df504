"""The tree lab's panels."""

from collections.abc import Sequence

import numpy as np

from mlscope.labs.common.scores import build_train_test_lines
from mlscope.labs.core.panels import (
    Bar,
    BarPanel,
    SettingCursor,
    StyledText,
    TextPanel,
    TreePanel,
    VirtualSequence,
)
from mlscope.labs.core.plots import Axis, PlotPanel
from mlscope.labs.tree.captions import describe_stop
from mlscope.labs.tree.result import NodeState, TreeResult

MAX_CANDIDATES = 40
MAX_RULES = 24
MAX_LINEAR_AXIS_STEPS = 200  # The first few matter most, so a longer run gets a log axis.
CANDIDATES_PANEL_ID = "rivals"


def build_diagram(state: NodeState, path: Sequence[int]) -> TreePanel:
    nodes = np.flatnonzero(state.tree.is_reachable)
    index = int(np.searchsorted(nodes, state.node))
    previous, following = nodes[max(index - 1, 0)], nodes[min(index + 1, len(nodes) - 1)]
    cursor = SettingCursor("node", str(previous), str(following))
    return state.formatter.build_diagram("Tree", path[-1] if path else state.node, path, cursor)


def build_working(state: NodeState) -> TextPanel:
    if state.partition:
        return TextPanel("Working", state.partition.lines)
    return TextPanel("Working", [*state.group.lines, StyledText(describe_stop(state), "accent")])


def build_score_plot(result: TreeResult, step: int) -> PlotPanel:
    x = Axis.from_count("step", result.last_step)
    if result.last_step > MAX_LINEAR_AXIS_STEPS:
        x = Axis("step", 1, result.last_step, log=True)
    steps = np.arange(int(x.low), result.last_step + 1)
    lines = build_train_test_lines(
        steps, result.train_scores[steps], result.test_scores[steps], step
    )
    y = Axis.from_values(result.data.score_label, result.train_scores, result.test_scores)
    return PlotPanel("Scores", x, y, lines)


def build_gain_chart(state: NodeState) -> BarPanel:
    candidates = state.candidates[:MAX_CANDIDATES]
    bars = [
        Bar(
            state.formatter.format_split(candidate.feature, candidate.threshold),
            candidate.gain,
            "accent" if rank == 0 else "train" if candidate.is_drawn else "muted",
            "" if candidate.is_drawn else "not drawn",
        )
        for rank, candidate in enumerate(candidates)
    ]
    features = [candidate.feature for candidate in candidates]
    index = features.index(state.split[0]) if state.split and state.split[0] in features else None
    names = [state.result.data.feature_names[feature] for feature in features]
    cursor = None
    if names:
        previous = names[index - 1] if index and index > 1 else "best"
        following = names[0 if index is None else min(index + 1, len(names) - 1)]
        cursor = SettingCursor("candidate", previous, following)
    note = "each feature's best gain at this node"
    return BarPanel(
        "Candidate splits", bars, marked=index, id=CANDIDATES_PANEL_ID, note=note, cursor=cursor
    )


def build_rules(state: NodeState) -> TextPanel:
    leaves, formatter = state.tree.leaves, state.formatter
    start = max(0, min(int(np.searchsorted(leaves, state.node)), len(leaves) - MAX_RULES))
    listed = leaves[start : start + MAX_RULES].tolist()
    lines = VirtualSequence(2 * len(listed), lambda i: formatter.format_rule(listed[i // 2])[i % 2])
    note = formatter.counted_classes and f"row counts: {formatter.counted_classes}"
    if len(listed) < len(leaves):
        note = f"{len(listed)} of {len(leaves):,} rules; set node to see others"
    return TextPanel("Rules", lines, note=note)
