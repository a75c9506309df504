import numpy as np


def estimate_word_probabilities(counts: np.ndarray, alpha: float) -> np.ndarray:
    """Return probabilities shaped like counts: (n_classes, n_words)."""
    smoothed = counts + alpha
    return smoothed / smoothed.sum(axis=1, keepdims=True)
