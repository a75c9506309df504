import numpy as np


def find_discoveries(p_values: np.ndarray, alpha: float) -> np.ndarray:
    """Return whether to reject each hypothesis, with shape (m,)."""
    m = len(p_values)
    ordered = np.sort(p_values)
    passing = ordered[ordered <= alpha * np.arange(1, m + 1) / m]
    cutoff = passing.max(initial=-1)
    return p_values <= cutoff
