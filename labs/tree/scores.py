"""A tree's scores after each split and each pruning, without predicting afresh each time."""

import math
from collections.abc import Sequence

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints
from mlscope.labs.common.tree_formatter import TreeFormatter


def compute_scores_by_step(
    formatter: TreeFormatter, pruned: Sequence[int], indices: Ints
) -> Floats:
    """Return accuracy or R² at the root, after each split, and after each node is pruned."""
    tree, data = formatter.tree, formatter.data
    X, y, weights = data.X[indices], data.y[indices], data.get_weights(indices)
    if not len(y):
        return np.full(1 + len(tree.split_nodes) + len(pruned), math.nan)

    weights = np.ones(len(y)) if weights is None else weights

    def compute_losses(nodes: Ints, rows: Ints) -> Floats:
        errors = formatter.predictions[nodes] - y[rows]
        return weights[rows] * (errors != 0 if data.classes else errors**2)

    # Walk each row up from its leaf, crediting each split with the change in that row's loss.
    change = np.zeros(len(tree))
    nodes, rows = tree.apply(X), np.arange(len(y))
    while (is_below_root := nodes > 0).any():
        nodes, rows = nodes[is_below_root], rows[is_below_root]
        parents = tree.parent[nodes]
        change += np.bincount(
            parents, compute_losses(nodes, rows) - compute_losses(parents, rows), len(tree)
        )
        nodes = parents

    # A split is undone when it, or a node above it, is first pruned.
    pruning_steps = np.full(len(tree), len(pruned))
    pruning_steps[list(pruned)] = np.arange(len(pruned))
    for _ in range(tree.max_depth if pruned else 0):
        pruning_steps[1:] = np.minimum(pruning_steps[1:], pruning_steps[tree.parent[1:]])
    pruning_changes = -np.bincount(pruning_steps, change, len(pruned) + 1)[:-1]

    root_loss = compute_losses(np.zeros(len(y), dtype=np.intp), np.arange(len(y))).sum()
    losses = np.cumsum(np.concatenate([[root_loss], change[tree.split_nodes], pruning_changes]))
    baseline = weights.sum()
    if not data.classes:
        baseline = weights @ (y - np.average(y, weights=weights)) ** 2
    return (1 - losses.clip(0) / (baseline or math.nan)).round(12)  # The mean scores exactly 0.
