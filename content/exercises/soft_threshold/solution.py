import numpy as np


def apply_soft_threshold(values: np.ndarray, threshold: float) -> np.ndarray:
    """Return the shrunken values, in the same shape. threshold >= 0."""
    magnitudes = np.maximum(np.abs(values) - threshold, 0)
    return np.sign(values) * magnitudes
