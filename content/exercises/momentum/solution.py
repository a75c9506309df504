import numpy as np


def apply_momentum(
    weights: np.ndarray,
    velocity: np.ndarray,
    gradient: np.ndarray,
    learning_rate: float,
    momentum: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the new (weights, velocity). Arrays are (n_weights,)."""
    new_velocity = momentum * velocity - learning_rate * gradient
    return weights + new_velocity, new_velocity
