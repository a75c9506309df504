import numpy as np


def compute_entropy(counts: np.ndarray) -> float:
    """Return the entropy in bits, for class counts (n_classes,)."""
    p = counts[counts > 0] / counts.sum()
    return -np.sum(p * np.log2(p))
