"""The fitted naive Bayes models: on the features of a table, or on the words of its messages."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats, Ints, Labels
from mlscope.algorithms.feature_extraction.text import (
    CountVectorizer,
    TfidfTransformer,
    compute_document_frequency,
)
from mlscope.algorithms.naive_bayes import MixedNB, MultinomialNB
from mlscope.content.errors import UserError
from mlscope.labs.common.decision_boundary import DecisionBoundaryPlot
from mlscope.labs.common.fitting import iter_fit_steps
from mlscope.labs.common.scores import compute_score, compute_split_scores
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.preparation import get_distinct_values
from mlscope.labs.core.progress import track_progress

MAX_COUNTED_VALUES = 100


@dataclass(frozen=True, eq=False)
class FeatureResult:
    data: Dataset
    boundary: DecisionBoundaryPlot
    model: MixedNB
    scores: tuple[float, float]
    regions: Labels
    least_certain_index: int

    @cached_property
    def ranges(self) -> Floats:
        return np.column_stack([self.data.X.min(axis=0), self.data.X.max(axis=0)])

    @cached_property
    def sample_deviations(self) -> Floats:
        """Each class's standard deviations before smoothing, as (n_classes, n_features)."""
        X, y = self.data.X_train, self.data.y_train
        return np.array([X[y == code].std(axis=0) for code in range(len(self.data.classes))])


@dataclass(frozen=True, eq=False)
class WordResult:
    data: Dataset
    vectorizer: CountVectorizer
    tfidf: TfidfTransformer
    uses_tfidf: bool
    model: MultinomialNB
    document_frequency: Ints
    get_document: Callable[[int], str]

    @cached_property
    def totals(self) -> Floats:
        """Each class's total count of words."""
        return self.model.feature_count_.sum(axis=1)

    @cached_property
    def scores(self) -> tuple[float, float]:
        train, test = (
            compute_score(
                self.data, rows, self.model.predict(self.vectorize(map(self.get_document, rows)))
            )
            if len(rows)
            else np.nan
            for rows in (self.data.train, self.data.test)
        )
        return train, test

    def vectorize(self, documents: Iterable[str]) -> Any:
        counts = self.vectorizer.transform(documents)
        return self.tfidf.transform(counts) if self.uses_tfidf else counts


def fit_features(data: Dataset, boundary: DecisionBoundaryPlot, model: MixedNB) -> FeatureResult:
    for feature in model.categorical_features:
        distinct_count = len(get_distinct_values(data.X_train[:, feature]))
        if not data.variables[feature].levels and distinct_count > MAX_COUNTED_VALUES:
            raise UserError(
                f"{data.feature_names[feature]} has over {MAX_COUNTED_VALUES} different numbers, "
                "too many to count one by one. Set method=gaussian."
            )
    steps = iter_fit_steps(model, data.X_train, data.y_train)
    list(track_progress(steps, len(data.classes), "Learning"))
    probabilities = np.nan_to_num(model.predict_proba(data.X))
    indices = data.scored_indices
    least_certain = int(indices[probabilities[indices].max(axis=1).argmin()])
    scores = compute_split_scores(data, probabilities.argmax(axis=1))
    return FeatureResult(data, boundary, model, scores, model.predict(boundary.X), least_certain)


def fit_words(
    data: Dataset,
    get_document: Callable[[int], str],
    vectorizer: CountVectorizer,
    model: MultinomialNB,
    uses_tfidf: bool,
) -> WordResult:
    indices: Sequence[int] = data.train.tolist()
    counts = vectorizer.fit_transform(
        map(get_document, track_progress(indices, len(indices), "Counting words"))
    )
    tfidf = TfidfTransformer().fit(counts)
    model.fit(tfidf.transform(counts) if uses_tfidf else counts, data.y_train)
    frequency = compute_document_frequency(counts)
    return WordResult(data, vectorizer, tfidf, uses_tfidf, model, frequency, get_document)
