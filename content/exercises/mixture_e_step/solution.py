import numpy as np


def compute_responsibilities(
    x: np.ndarray, weights: np.ndarray, means: np.ndarray, variances: np.ndarray
) -> np.ndarray:
    """Return the responsibilities, as (n_samples, n_components).

    x has shape (n_samples,), and the other arrays (n_components,).
    """
    exponents = -((x[:, None] - means) ** 2) / (2 * variances)
    densities = np.exp(exponents) / np.sqrt(2 * np.pi * variances)
    joint = weights * densities
    return joint / joint.sum(axis=1, keepdims=True)
