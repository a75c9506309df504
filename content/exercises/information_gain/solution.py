import numpy as np

from mlscope.content.exercises.entropy.solution import compute_entropy


def compute_information_gain(y: np.ndarray, is_left: np.ndarray) -> float:
    """Return the gain in bits of sending the is_left samples left.

    y holds labels and is_left booleans. Both have shape (n_samples,).
    """
    gain = compute_entropy(np.bincount(y))
    for child in (y[is_left], y[~is_left]):
        if len(child) > 0:
            gain -= len(child) / len(y) * compute_entropy(np.bincount(child))
    return gain
