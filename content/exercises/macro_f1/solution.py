import numpy as np


def compute_macro_f1(matrix: np.ndarray) -> float:
    """Return the macro F1 of an (n_classes, n_classes) matrix."""
    tp = np.diag(matrix)
    true_counts = matrix.sum(axis=1)
    predicted_counts = matrix.sum(axis=0)
    scores = 2 * tp / (true_counts + predicted_counts)
    return scores.mean()
