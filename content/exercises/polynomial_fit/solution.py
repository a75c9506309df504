import numpy as np

from mlscope.content.exercises.least_squares.solution import fit_least_squares


def predict_polynomial(x: np.ndarray, y: np.ndarray, degree: int, x_new: np.ndarray) -> np.ndarray:
    """Return the fitted polynomial's values at x_new, as (n_new,).

    x and y have shape (n_samples,), and degree is at least 1.
    """
    powers = np.arange(1, degree + 1)
    weights = fit_least_squares(x[:, None] ** powers, y)
    return weights[0] + (x_new[:, None] ** powers) @ weights[1:]
