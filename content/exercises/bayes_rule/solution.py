import numpy as np


def compute_posterior(priors: np.ndarray, likelihoods: np.ndarray) -> np.ndarray:
    """Return each class's posterior. Every array is (n_classes,)."""
    joint = priors * likelihoods
    return joint / joint.sum()
