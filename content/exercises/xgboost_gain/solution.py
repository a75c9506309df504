import numpy as np


def compute_split_gain(
    gradients: np.ndarray,
    hessians: np.ndarray,
    is_left: np.ndarray,
    reg_lambda: float,
    gamma: float,
) -> float:
    """Return the gain of a split. Every array is (n_samples,)."""

    def compute_score(mask: np.ndarray) -> float:
        return gradients[mask].sum() ** 2 / (hessians[mask].sum() + reg_lambda)

    parent_score = compute_score(np.full(len(is_left), True))
    child_scores = compute_score(is_left) + compute_score(~is_left)
    return (child_scores - parent_score) / 2 - gamma
