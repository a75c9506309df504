import numpy as np


def update_predictions(
    y: np.ndarray, predictions: np.ndarray, leaves: np.ndarray, learning_rate: float
) -> np.ndarray:
    """Return the new predictions. Every array is (n_samples,)."""
    residuals = y - predictions
    steps = np.zeros(len(y))
    for leaf in np.unique(leaves):
        steps[leaves == leaf] = residuals[leaves == leaf].mean()
    return predictions + learning_rate * steps
