import numpy as np

from mlscope.content.exercises.least_squares.solution import fit_least_squares


def compute_t_statistics(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return t for the intercept and each feature: (n_features + 1,).

    X has shape (n_samples, n_features), and y has shape (n_samples,).
    """
    n_samples, n_features = X.shape
    design = np.column_stack([np.ones(n_samples), X])
    weights = fit_least_squares(X, y)
    rss = np.sum((y - design @ weights) ** 2)
    noise_variance = rss / (n_samples - n_features - 1)
    covariance = noise_variance * np.linalg.inv(design.T @ design)
    return weights / np.sqrt(np.diag(covariance))
