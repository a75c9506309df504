import numpy as np

from mlscope.content.exercises.core_points.solution import find_core_points


def expand_cluster(X: np.ndarray, start: int, eps: float, min_samples: int) -> np.ndarray:
    """Return whether each row is in the cluster, as (n_samples,)."""
    is_core = find_core_points(X, eps, min_samples)
    is_member = np.arange(len(X)) == start
    pending = [start]
    while pending:
        distances = np.linalg.norm(X - X[pending.pop()], axis=1)
        is_new = (distances <= eps) & ~is_member
        is_member |= is_new
        pending += np.flatnonzero(is_new & is_core).tolist()
    return is_member
