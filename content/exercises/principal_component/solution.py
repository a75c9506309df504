import numpy as np


def find_first_component(X: np.ndarray) -> np.ndarray:
    """Return a unit vector, for X of shape (n_samples, n_features)."""
    centered = X - X.mean(axis=0)
    covariance = centered.T @ centered / (len(X) - 1)
    _, eigenvectors = np.linalg.eigh(covariance)
    return eigenvectors[:, -1]
