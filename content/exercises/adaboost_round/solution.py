import numpy as np


def update_adaboost(
    y_true: np.ndarray, y_pred: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return (alpha, new_weights). Every array is (n_samples,)."""
    error = weights[y_true != y_pred].sum()
    alpha = np.log((1 - error) / error) / 2
    updated = weights * np.exp(-alpha * y_true * y_pred)
    return alpha, updated / updated.sum()
