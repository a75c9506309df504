"""ID3: a tree that gives every category its own branch, chosen by information gain."""

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.typing import ArrayLike

from mlscope.algorithms.arrays import Array, Floats
from mlscope.algorithms.trees.cart import DecisionTreeClassifier
from mlscope.algorithms.trees.features import TrainingFeatures
from mlscope.algorithms.validation import require


@dataclass(eq=False, kw_only=True)
class ID3Classifier(DecisionTreeClassifier):
    """A branch for each category present at a node. Other features split at a threshold.

    `categorical_features` lists the columns that hold category codes: 0, 1, 2 and so on. A sample
    whose category has no branch is predicted by the node at which it stops.
    """

    criterion: str = "entropy"
    categorical_features: Sequence[int] = ()

    def prepare_data(self, X: Floats, y: ArrayLike) -> tuple[TrainingFeatures, Array]:
        for feature in self.categorical_features:
            require(
                feature in range(X.shape[1]),
                f"categorical_features holds {feature!r}, but X has columns 0 to {X.shape[1] - 1}.",
            )
            codes = X[:, feature]
            if len(invalid := codes[(codes < 0) | (codes >= 2**53) | (codes % 1 != 0)]):
                raise ValueError(
                    f"Categorical column {feature} must hold codes 0, 1, 2, …, got {invalid[0]}."
                )
        features, targets = super().prepare_data(X, y)
        features.categorical = list(self.categorical_features)
        return features, targets
