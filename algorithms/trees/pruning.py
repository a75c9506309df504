"""Cost-complexity pruning: remove the subtrees that decrease impurity the least for their size."""

import heapq
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.trees.criteria import TIE_TOLERANCE
from mlscope.algorithms.trees.tree import Tree


class WeakestLink(NamedTuple):
    """A node to prune to a leaf. Its effective alpha is cost_added / leaves_removed."""

    node: int
    alpha: float
    leaves_removed: int
    cost_added: float


class PruningPath(NamedTuple):
    """Each alpha at which the tree shrinks, and the leaves' total weighted impurity then."""

    ccp_alphas: Floats
    impurities: Floats


def iter_weakest_links(tree: Tree) -> Iterator[WeakestLink]:
    """Yield the node with the lowest alpha, as if pruning each in turn, until the root."""
    parent, split_nodes = tree.parent.tolist(), tree.split_nodes.tolist()
    # For each subtree: its total impurity decrease, and its number of leaves minus 1.
    decrease = tree.impurity_decrease.tolist()
    extra_leaves = np.maximum(tree.n_children - 1, 0).tolist()
    for node in reversed(split_nodes[1:]):
        decrease[parent[node]] += decrease[node]
        extra_leaves[parent[node]] += extra_leaves[node]

    # Pruning can only raise its ancestors' alphas, so a stale entry is updated when it is popped.
    heap = [(decrease[node] / extra_leaves[node], node, extra_leaves[node]) for node in split_nodes]
    heapq.heapify(heap)
    max_alpha = 0.0
    while heap:
        alpha, node, leaves_removed = heapq.heappop(heap)
        if not extra_leaves[node]:
            continue
        if leaves_removed != extra_leaves[node]:
            heapq.heappush(heap, (decrease[node] / extra_leaves[node], node, extra_leaves[node]))
            continue
        # Rounding error must not make alpha decrease, or the cost negative.
        max_alpha, cost_added = max(max_alpha, alpha), max(decrease[node], 0.0)
        yield WeakestLink(node, max_alpha, leaves_removed, cost_added)
        subtree = [node]
        for descendant in subtree:
            if extra_leaves[descendant]:
                extra_leaves[descendant] = 0
                subtree.extend(tree.get_children(descendant))
        while (node := parent[node]) >= 0:
            decrease[node] -= cost_added
            extra_leaves[node] -= leaves_removed


def find_links_to_prune(tree: Tree, ccp_alpha: float) -> list[WeakestLink]:
    """Return the weakest links that ccp_alpha prunes. An alpha of 0 prunes nothing."""
    if ccp_alpha == 0:
        return []
    max_alpha = ccp_alpha * (1 + TIE_TOLERANCE)
    return list(takewhile(lambda link: link.alpha <= max_alpha, iter_weakest_links(tree)))


def prune_tree(tree: Tree, ccp_alpha: float) -> Tree:
    """Return the subtree that minimizes its leaves' weighted impurity + ccp_alpha × n_leaves."""
    links = find_links_to_prune(tree, ccp_alpha)
    return tree.prune_nodes([link.node for link in links]) if links else tree


def compute_pruning_path(tree: Tree) -> PruningPath:
    """Return the alphas and impurities, from the whole tree to its root alone."""
    links = list(iter_weakest_links(tree))
    costs = [tree.cost[tree.leaves].sum(), *(link.cost_added for link in links)]
    return PruningPath(np.array([0.0, *(link.alpha for link in links)]), np.cumsum(costs))
