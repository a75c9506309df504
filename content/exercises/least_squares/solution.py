import numpy as np


def fit_least_squares(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the intercept, then the coefficients: (n_features + 1,).

    X has shape (n_samples, n_features), and y has shape (n_samples,).
    """
    design = np.column_stack([np.ones(len(X)), X])
    return np.linalg.solve(design.T @ design, design.T @ y)
