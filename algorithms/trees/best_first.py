"""`max_leaf_nodes`: choose the splits that best-first growth would make, and their order."""

import heapq

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints


class BestFirstSelector:
    """Always splits the leaf that removes the most impurity. A tie goes to the oldest leaf.

    Trees still grow by level. More nodes can only displace a binary split from the selection, so
    one that is not selected now never will be, and its children need no search.
    """

    def __init__(self, n_trees: int, max_leaves: int) -> None:
        self._n_trees, self._max_leaves = n_trees, max_leaves
        self._splits: dict[int, tuple[float, range]] = {}

    def add_splits(
        self, node_ids: Ints, decreases: Floats, first_child_ids: Ints, n_children: Ints
    ) -> None:
        """Store the splits that these nodes could make."""
        fields = node_ids, decreases, first_child_ids, n_children
        for node, decrease, first, count in zip(*(f.tolist() for f in fields), strict=True):
            # Rounding the decrease makes ties exact.
            self._splits[node] = float(f"{decrease:.10e}"), range(first, first + count)

    def select_nodes(self) -> Ints:
        """Return the nodes to split, in order, for each tree in turn."""
        selected = []
        for root in range(self._n_trees):
            heap: list[tuple[float, int, int]] = []
            new_leaves, n_leaves, age = range(root, root + 1), 1, 0
            while n_leaves < self._max_leaves:
                for leaf in new_leaves:
                    if leaf in self._splits:
                        heapq.heappush(heap, (-self._splits[leaf][0], age := age + 1, leaf))
                if not heap:
                    break
                node = heapq.heappop(heap)[-1]
                new_leaves = self._splits[node][1]
                if n_leaves + len(new_leaves) - 1 > self._max_leaves:
                    new_leaves = range(0)
                else:
                    n_leaves += len(new_leaves) - 1
                    selected.append(node)
        return np.array(selected, dtype=np.intp)
