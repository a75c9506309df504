import numpy as np


def compute_precision_recall(y_true: np.ndarray, y_pred: np.ndarray) -> tuple[float, float]:
    """Return (precision, recall). Both arrays are (n_samples,)."""
    tp = np.sum((y_true == 1) & (y_pred == 1))
    precision = tp / y_pred.sum() if y_pred.any() else 0.0
    recall = tp / y_true.sum() if y_true.any() else 0.0
    return precision, recall
