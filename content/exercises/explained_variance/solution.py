import numpy as np


def compute_explained_variance(X: np.ndarray) -> np.ndarray:
    """Return (n_features,) ratios, for X (n_samples, n_features)."""
    centered = X - X.mean(axis=0)
    singular_values = np.linalg.svd(centered, compute_uv=False)
    variances = singular_values**2 / (len(X) - 1)
    return variances / variances.sum()
