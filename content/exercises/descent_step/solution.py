import numpy as np


def update_weights(weights: np.ndarray, gradient: np.ndarray, learning_rate: float) -> np.ndarray:
    """Return the weights after a step. Arrays are (n_weights,)."""
    step = learning_rate * gradient
    return weights - step
