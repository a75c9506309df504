import numpy as np


def compute_variance_reduction(y: np.ndarray, is_left: np.ndarray) -> float:
    """Return the gain, for targets and booleans (n_samples,)."""
    gain = np.var(y)
    for child in (y[is_left], y[~is_left]):
        gain -= len(child) / len(y) * np.var(child)
    return gain
