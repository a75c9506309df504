import numpy as np


def compute_huber_loss(y_true: np.ndarray, y_pred: np.ndarray, delta: float) -> float:
    """Return the mean Huber loss. Both arrays are (n_samples,)."""
    errors = np.abs(y_true - y_pred)
    quadratic = errors**2 / 2
    linear = delta * (errors - delta / 2)
    return np.where(errors <= delta, quadratic, linear).mean()
