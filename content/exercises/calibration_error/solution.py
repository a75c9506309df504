import numpy as np


def compute_calibration_error(y_true: np.ndarray, probabilities: np.ndarray, n_bins: int) -> float:
    """Return the error. Labels are 0/1, and arrays (n_samples,)."""
    bins = (probabilities * n_bins).astype(int)
    error = 0.0
    for bin_index in np.unique(bins):
        in_bin = bins == bin_index
        gap = probabilities[in_bin].mean() - y_true[in_bin].mean()
        error += in_bin.mean() * abs(gap)
    return error
