import numpy as np


def encode_one_hot(train_values: np.ndarray, test_values: np.ndarray) -> np.ndarray:
    """Return a 0/1 (n_test, n_categories) matrix, for 1-D inputs."""
    categories = np.unique(train_values)
    return (test_values[:, None] == categories).astype(int)
