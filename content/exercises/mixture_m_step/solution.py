import numpy as np


def fit_components(x: np.ndarray, responsibilities: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return (weights, means, variances), each (n_components,).

    x is (n_samples,), and responsibilities (n_samples, n_components).
    """
    counts = responsibilities.sum(axis=0)
    means = x @ responsibilities / counts
    squared_deviations = (x[:, None] - means) ** 2
    variances = np.sum(responsibilities * squared_deviations, axis=0) / counts
    return counts / len(x), means, variances
