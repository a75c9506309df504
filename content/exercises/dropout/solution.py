import numpy as np


def apply_dropout(activations: np.ndarray, uniforms: np.ndarray, rate: float) -> np.ndarray:
    """Return the new activations. Arrays are (n_samples, n_units)."""
    is_kept = uniforms >= rate
    return activations * is_kept / (1 - rate)
