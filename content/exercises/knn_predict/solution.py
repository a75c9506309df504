import numpy as np


def predict_knn(X: np.ndarray, y: np.ndarray, query: np.ndarray, k: int) -> int:
    """Return the predicted label of query, which is (n_features,).

    X has shape (n_samples, n_features), and y has shape (n_samples,).
    """
    distances = np.sqrt(np.sum((X - query) ** 2, axis=1))
    neighbors = np.argsort(distances)[:k]
    return int(np.bincount(y[neighbors]).argmax())
