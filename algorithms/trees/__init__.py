"""Decision trees. Many nodes are processed in each array operation, since numpy calls are slow.

In reading order:

    cart, id3     the estimators
    builder       grows trees one level at a time
    node_store    keeps or rejects splits, with `best_first`, and assembles the trees
    splitter      finds each node's best split: `exact_splitter` or `random_splitter`
    criteria      Gini, entropy and squared error, computed from the sums on each side of a split
    *_candidates  those sums for every threshold, by sorting or by histogram
    features      X as ranks and histogram `bins`, and its duplicate rows
    samples       the rows of each node
    tree          the fitted arrays, with `routing` to predict and `pruning` to shrink them
"""
