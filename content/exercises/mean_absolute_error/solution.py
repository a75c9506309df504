import numpy as np


def compute_mae(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """Return the mean absolute error. Both arrays are (n_samples,)."""
    residuals = y_true - y_pred
    return np.mean(np.abs(residuals))
