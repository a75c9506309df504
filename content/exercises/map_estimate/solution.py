import numpy as np


def estimate_map(flips: np.ndarray, a: float, b: float) -> float:
    """Return the MAP estimate of P(heads), for flips (n_flips,)."""
    alpha = a + np.sum(flips == 1)
    beta = b + np.sum(flips == 0)
    return (alpha - 1) / (alpha + beta - 2)
