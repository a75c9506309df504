import numpy as np


def assign_folds(n_samples: int, n_folds: int) -> np.ndarray:
    """Return each sample's fold number, with shape (n_samples,)."""
    sizes = np.full(n_folds, n_samples // n_folds)
    sizes[: n_samples % n_folds] += 1
    return np.repeat(np.arange(n_folds), sizes)
