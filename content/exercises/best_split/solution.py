import numpy as np

from mlscope.content.exercises.gini.solution import compute_gini


def find_best_split(X: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    """Return the (feature_index, threshold) of lowest weighted Gini.

    X has shape (n_samples, n_features), and y has shape (n_samples,).
    """
    candidates = []
    for feature_index, column in enumerate(X.T):
        values = np.unique(column)
        for threshold in (values[:-1] + values[1:]) / 2:
            children = y[column <= threshold], y[column > threshold]
            impurity = sum(len(child) * compute_gini(child) for child in children)
            candidates.append((impurity, feature_index, threshold))
    _, feature_index, threshold = min(candidates)
    return feature_index, threshold
