import numpy as np


def compute_softmax(logits: np.ndarray) -> np.ndarray:
    """Return the probabilities. Arrays are (n_samples, n_classes)."""
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)
