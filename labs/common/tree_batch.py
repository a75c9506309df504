"""Shortcuts for many fits of a tree: a batch on the same rows, and every depth from one fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.trees.impurity import proportions
from mlscope.algorithms.trees.parameters import draw_seeds

MAX_BATCH_CELLS = 100_000
"""Of X, times the trees. Beyond it a batch saves little, and delays progress and cancellation."""


def fit_tree_batch(template: Any, X: Floats, y: Labels, counts: Ints) -> list[Any]:
    """Fit a copy of a decision tree for each row of `counts`, with shape (n_trees, n_samples).

    A count is how often that tree trains on that sample. A continuous y may have the same shape.
    """
    features, targets = template.prepare_data(X, y if y.ndim == 1 else y[0])
    seeds = draw_seeds(template.random_state, 1).repeat(len(counts))
    return list(template.fit_copies(features, targets if y.ndim == 1 else y, counts, seeds))


def predict_truncated(model: Any, queries: Floats, depths: Sequence[int]) -> Labels:
    """Predict with a tree or a forest cut at each depth. The shape is (n_depths, n_queries)."""
    trees = [member.tree_ for member in getattr(model, "estimators_", [model])]
    # The trees' nodes are numbered consecutively, so that one array operation serves them all.
    pairs = list(zip(trees, np.cumsum([0, *map(len, trees[:-1])]), strict=True))
    leaves = np.array([root + tree.apply(queries) for tree, root in pairs])
    parents = np.concatenate([root + tree.parent for tree, root in pairs])
    node_depths = np.concatenate([tree.depth for tree in trees])
    values, classes = np.vstack([tree.value for tree in trees]), getattr(model, "classes_", None)
    values = values if classes is None else proportions(values)

    ancestors, predictions = np.arange(len(values)), {}
    for depth in range(max(node_depths.max(), *depths), min(depths) - 1, -1):
        ancestors = np.where(node_depths[ancestors] > depth, parents[ancestors], ancestors)
        if depth in depths:
            sums = values.take(ancestors.take(leaves), axis=0).sum(axis=0)
            predictions[depth] = (
                sums[:, 0] / len(trees) if classes is None else classes[sums.argmax(axis=1)]
            )
    return np.array([predictions[depth] for depth in depths])
