import numpy as np


def compute_hinge_loss(y_true: np.ndarray, scores: np.ndarray) -> float:
    """Return the mean hinge loss. Both arrays are (n_samples,)."""
    margins = y_true * scores
    return np.mean(np.maximum(0, 1 - margins))
