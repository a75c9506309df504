from typing import Any

import numpy as np


def predict_tree(tree: Any, x: np.ndarray) -> int:
    """Return the label of the leaf that x (n_features,) reaches."""
    while isinstance(tree, tuple):
        feature_index, threshold, left, right = tree
        tree = left if x[feature_index] <= threshold else right
    return tree
