"""The random forest that the network is compared with."""

from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from mlscope.algorithms.arrays import Labels
from mlscope.algorithms.ensembles.forest import RandomForestClassifier, RandomForestRegressor
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.common.scores import compute_score
from mlscope.labs.core.progress import track_progress

FOREST_TREE_COUNT = 30


class ForestResult(NamedTuple):
    score: float
    """On the test rows, or on the training rows if there are none."""
    regions: Labels


@dataclass(frozen=True)
class ForestInput:
    """A cache key. Two are equal if the digests of their rows and their seeds are."""

    digest: bytes
    seed: int
    boundary: DecisionBoundaryPlot = field(compare=False)


def fit_reference_forest(boundary: DecisionBoundaryPlot, seed: int) -> ForestResult:
    """The network's own settings do not affect the forest, so the latest result is reused."""
    data, digest = boundary.data, blake2b()
    for array in data.X, data.y, data.train, data.test, data.weights, boundary.X:
        digest.update(b"" if array is None else array.tobytes() + str(array.shape).encode())
    return _fit_forest(ForestInput(digest.digest(), seed, boundary))


@lru_cache(maxsize=1)
def _fit_forest(forest_input: ForestInput) -> ForestResult:
    boundary, data = forest_input.boundary, forest_input.boundary.data
    forest_class = RandomForestClassifier if data.classes else RandomForestRegressor
    forest = forest_class(FOREST_TREE_COUNT, random_state=forest_input.seed)
    rounds = forest.steps(data.X_train, data.y_train)
    for _ in track_progress(rounds, FOREST_TREE_COUNT, "Growing the forest"):
        pass
    indices = data.scored_indices
    score = compute_score(data, indices, forest.predict(data.X[indices]))
    return ForestResult(score, forest.predict(boundary.X))
