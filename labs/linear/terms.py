"""The terms of a linear regression: the features, and their powers and products."""

import math
from collections import Counter

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.preprocessing.basis import PolynomialFeatures
from mlscope.content.errors import UserError
from mlscope.labs.core.dataset import Dataset

MAX_TERM_COUNT = 400
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Terms:
    def __init__(self, data: Dataset, degree: int, interaction_only: bool) -> None:
        self.features = data.encoder.features
        feature_count = len(self.features)
        term_count = sum(
            math.comb(feature_count if interaction_only else feature_count + power - 1, power)
            for power in range(1, degree + 1)
        )
        if term_count > MAX_TERM_COUNT:
            raise UserError(
                f"degree={degree} makes {term_count:,} terms, and this lab takes at most "
                f"{MAX_TERM_COUNT}. Lower the degree, or choose fewer columns with --features."
            )
        self.polynomial = PolynomialFeatures(degree, interaction_only, include_bias=False)
        products = self.polynomial.fit(data.X_train[:1]).terms_
        self.indices = [i for i, product in enumerate(products) if not self._is_redundant(product)]
        """The columns of the polynomial's output that are used."""
        self.redundant_count = len(products) - len(self.indices)
        self.names = [self._format_product(products[index]) for index in self.indices]

    def transform(self, X: Floats) -> Floats:
        return self.polynomial.transform(X)[:, self.indices]

    def _is_redundant(self, product: tuple[int, ...]) -> bool:
        """A 0/1 feature squared is itself, and two levels of one category multiply to 0."""
        factors = [self.features[index] for index in product]
        categories = [factor.column for factor in factors if factor.level is not None]
        return len(set(categories)) < len(categories)

    def _format_product(self, product: tuple[int, ...]) -> str:
        return "×".join(
            self.features[index].name + str(power).translate(SUPERSCRIPTS) * (power > 1)
            for index, power in Counter(product).items()
        )
