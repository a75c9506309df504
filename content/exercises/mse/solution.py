import numpy as np


def compute_mse(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """Return the mean squared error. Both arrays are (n_samples,)."""
    residuals = y_true - y_pred
    return np.mean(residuals**2)
