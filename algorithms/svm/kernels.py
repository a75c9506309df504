"""Kernels: dot products in a feature space that is never constructed."""

from dataclasses import dataclass

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.metrics.distance_matrix import (
    compute_squared_norms,
    factor_squared_distances,
)

KERNELS = ("linear", "poly", "rbf", "sigmoid")
MIN_EXPONENT = -200.0  # Smaller exponents lead to subnormal floats, which are slow.
MIN_SINGLE_PRECISION_LENGTH = 200  # From here, the faster exp outweighs the conversions.


@dataclass(frozen=True, slots=True)
class Kernel:
    """K(a, b) is a·b, (γ a·b + coef0)^degree, exp(−γ‖a − b‖²) or tanh(γ a·b + coef0)."""

    name: str
    gamma: float
    degree: int
    coef0: float
    origin: Floats  # (n_features,): a central point, from which "rbf" measures for precision.

    def factor(self, X: Floats) -> tuple[Floats, Floats]:
        """Return (left, right), such that `apply(left @ right)` is the kernel matrix of X."""
        if self.name == "rbf":
            left, right = factor_squared_distances(X - self.origin)
            return -self.gamma * left, right
        return (X if self.name == "linear" else self.gamma * X), X.T.copy()

    def apply(self, products: Floats) -> Floats:
        """Return the kernel values for products of `factor`'s matrices, which it may overwrite."""
        if self.name == "rbf":
            return np.exp(np.maximum(products, MIN_EXPONENT, out=products), out=products)
        if self.name == "sigmoid":
            return np.tanh(products + self.coef0)
        if self.name == "poly":
            base, power = products + self.coef0, np.ones_like(products)
            for _ in range(self.degree):  # Many times faster than ** on negative numbers.
                power *= base
            return power
        return products

    def apply_to_row(self, products: Floats) -> Floats:
        """Return `apply(products)`. A long "rbf" row has single precision, as in libsvm."""
        if self.name == "rbf" and len(products) >= MIN_SINGLE_PRECISION_LENGTH:
            return np.exp(products, out=products, dtype=np.float32)
        return self.apply(products)

    def compute_matrix(self, A: Floats, B: Floats) -> Floats:
        """Return K(a, b) for all rows of A and B, with shape (len(A), len(B))."""
        return self.apply(self.factor(A)[0] @ self.factor(B)[1])

    def compute_diagonal(self, X: Floats) -> Floats:
        """Return K(x, x) for each row of X."""
        if self.name == "rbf":
            return np.ones(len(X))
        return self.apply(compute_squared_norms(X) * (1 if self.name == "linear" else self.gamma))
