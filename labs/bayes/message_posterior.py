"""One message, taken a word at a time."""

import math
from collections import Counter
from functools import lru_cache

import numpy as np

from mlscope.algorithms.naive_bayes import MultinomialNB, NaiveBayes
from mlscope.algorithms.sparse import CsrMatrix
from mlscope.labs.bayes.posterior import MAX_CLASSES, MAX_LISTED, PosteriorTrace
from mlscope.labs.bayes.result import WordResult
from mlscope.labs.core.formatting import (
    format_compact,
    format_count,
    format_exact,
    format_operands,
    truncate_text,
)
from mlscope.labs.core.panels import Bar, BarPanel, Panel, StyledText, TablePanel, TextPanel

WORDS_PER_CLASS = 5


class MessageTrace(PosteriorTrace):
    """The evidence is a word with all its repeats. An unknown word has a step, but no effect."""

    def __init__(self, result: WordResult, message: str) -> None:
        self.result, model = result, result.model
        self.word_counts = Counter(result.vectorizer.build_analyzer()(message))
        self.columns = [result.vectorizer.vocabulary_.get(word) for word in self.word_counts]
        counts = result.vectorizer.transform([message])
        self.tfidf = _index_by_column(result.tfidf.transform(counts))
        self.powers = _index_by_column(result.vectorize([message]))
        terms = np.zeros((len(self.word_counts), len(model.classes_)))
        for term_index, column in enumerate(self.columns):
            if column is not None:
                terms[term_index] = self.powers[column] * model.feature_log_prob_[:, column]
        super().__init__(result.data, model, list(self.word_counts), terms)
        self.opening = "The message has no word of two letters or more, so the prior decides."
        if self.word_counts:
            text = truncate_text(" ".join(message.split()), 100)
            self.opening = f"Each step takes in one more word of “{text}”."

    def describe_unknown(self, term_index: int) -> str:
        if self.columns[term_index] is not None:
            return ""
        known = format_count(len(self.result.vectorizer.vocabulary_), "word")
        word = truncate_text(self.names[term_index])
        return f"“{word}” is not among the {known} of the training rows"

    def get_model_class(self, step: int) -> type[NaiveBayes]:
        return MultinomialNB

    def describe_likelihood(self, term_index: int, label: int) -> str:
        column = self.columns[term_index]
        assert column is not None
        text = f"P({truncate_text(self.names[term_index], 16)} | {self.classes[label]}) = "
        text += " = ".join(self._format_fraction(column, label))
        if (power := self.powers[column]) != 1:
            exponent_name = "weight" if self.result.uses_tfidf else "count"
            text += f", raised to its {exponent_name}, {format_compact(power)}: "
            text += format_compact(np.exp(self.terms[term_index, label]))
        return f"{text}."

    def _format_fraction(self, column: int, label: int) -> tuple[str, str]:
        """Return P(word | class) as a fraction and as a number."""
        result, model = self.result, self.result.model
        alpha, words = model.alpha, len(result.vectorizer.vocabulary_)
        value = format_compact(np.exp(model.feature_log_prob_[label, column]))
        counts = model.feature_count_[label, column], result.totals[label]
        observed, total = format_operands(
            lambda observed, total: (observed + alpha) / (total + alpha * words),
            value,
            *counts,
            digits=4,
        )
        return (
            f"({observed} + {format_exact(alpha)})/({total} + {format_exact(alpha)} × {words:,})",
            value,
        )

    def build_metrics(self, step: int) -> dict[str, float]:
        column = self.columns[step - 1] if step else None
        return super().build_metrics(step) | {
            "vocabulary": len(self.result.vectorizer.vocabulary_),
            "idf": math.nan if column is None else self.result.tfidf.idf_[column],
            "weight": math.nan if column is None else self.powers[column],
        }

    def build_panels(self, step: int) -> list[Panel]:
        return [
            self.build_posterior_chart(step),
            self._build_counts(step),
            self.build_update_table(step),
            _build_informative_words(self.result),
            self._build_tfidf_table(step),
        ]

    def _build_counts(self, step: int) -> TextPanel:
        lines: list[str | StyledText] = [
            StyledText("P(word | class) =", "muted"),
            StyledText("  (count + α)/(total + α × words)", "muted"),
        ]
        column = self.columns[step - 1] if step else None
        if step:
            word = f"“{self.names[step - 1]}”"
            lines.append(StyledText(f"{word} is unknown" if column is None else word, "accent"))
        for label in self.list_likeliest(step):
            lines.append(self.data.format_target(label))
            if column is None:
                lines.append(f"  total = {format_compact(self.result.totals[label])}")
            else:
                lines.append(f"  {' = '.join(self._format_fraction(column, label))}")
        return TextPanel("Counts", lines)

    def _build_tfidf_table(self, step: int) -> TablePanel:
        result, rows = self.result, list[list[str | float | None]]()
        start = max(0, step - MAX_LISTED)
        for word, column in list(zip(self.names, self.columns, strict=True))[start:][:MAX_LISTED]:
            rest: list[float | None] = [0, None, None]
            if column is not None:
                rest = [
                    result.document_frequency[column],
                    result.tfidf.idf_[column],
                    self.tfidf[column],
                ]
            rows.append([word, self.word_counts[word], *rest])
        note = f"n = {len(self.data.train):,}; scaled to length 1"
        if not result.uses_tfidf:
            note = "unused until weighting=tfidf"
        marked = step - 1 - start if step else None
        return TablePanel("tf-idf", ["word", "tf", "df", "idf", "weight"], rows, marked, note=note)


def _index_by_column(row: CsrMatrix) -> dict[int, float]:
    return dict(zip(row.indices.tolist(), row.data.tolist(), strict=True))


@lru_cache(maxsize=2)
def _build_informative_words(result: WordResult) -> BarPanel:
    logs, words = result.model.feature_log_prob_, list(result.vectorizer.vocabulary_)
    bars = []
    for label in range(min(len(logs), MAX_CLASSES)):
        ratios = np.exp(logs[label] - np.delete(logs, label, axis=0).max(axis=0))
        best = np.lexsort([-logs[label], -ratios])[:WORDS_PER_CLASS]
        bars += [Bar(words[index], ratios[index], label) for index in best if ratios[index] > 1]
    return BarPanel(
        "Informative words",
        bars,
        id="telling",
        note="times likelier than in any other class",
    )
