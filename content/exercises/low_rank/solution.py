import numpy as np


def approximate_matrix(matrix: np.ndarray, rank: int) -> np.ndarray:
    """Return the best approximation of that rank, in the same shape."""
    U, s, Vt = np.linalg.svd(matrix, full_matrices=False)
    return (U[:, :rank] * s[:rank]) @ Vt[:rank]
