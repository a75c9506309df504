"""The naive Bayes lab. Each step takes in one more word of a message, or feature of a row."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, product
from typing import Any, Self

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.feature_extraction.text import CountVectorizer
from mlscope.algorithms.naive_bayes import GaussianNB, MixedNB, MultinomialNB, NaiveBayes
from mlscope.content.errors import UserError, join_names
from mlscope.content.tables.table import Column, Table
from mlscope.labs.bayes.message_posterior import MessageTrace
from mlscope.labs.bayes.posterior import PosteriorTrace
from mlscope.labs.bayes.questions import ask_about_evidence
from mlscope.labs.bayes.result import FeatureResult, WordResult, fit_features, fit_words
from mlscope.labs.bayes.row_posterior import trace_sample
from mlscope.labs.bayes.script import build_feature_script, build_word_script
from mlscope.labs.common.binary_gaussian_nb import has_discrete_features
from mlscope.labs.common.decision_boundary import DecisionBoundaryLab
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.models import format_model_settings
from mlscope.labs.core.address import Address
from mlscope.labs.core.encoding import CategoryEncoding
from mlscope.labs.core.formatting import format_compact, format_count
from mlscope.labs.core.lab import DataNotice, TextbookStep
from mlscope.labs.core.panels import Scene, StyledText
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample, format_query
from mlscope.labs.core.script import Script
from mlscope.labs.core.settings import (
    ChoiceSetting,
    FloatSetting,
    IntSetting,
    TextSetting,
    make_log_range,
)
from mlscope.labs.core.table_lab import MAX_CELLS

DEFAULT_DATASETS: dict[str, tuple[str, Sequence[str]]] = {
    "multinomial": ("messages", ()),
    "gaussian": ("penguins", ("bill_length", "bill_depth", "flipper", "mass")),
    "categorical": ("picnic", ()),
}
MESSAGES = (
    "good news mum, call now to claim your free lunch",
    "claim your free prize now, mum",
    "free free free tickets for you",
    "see you at the match",
    "free",
)
MAX_SUGGESTED_QUERIES = 100


def _uses_words(lab: "BayesLab") -> bool:
    return lab.method == "multinomial"


class BayesLab(DecisionBoundaryLab):
    """Bayes' theorem turns a prior into a posterior, one word or feature at a time."""

    title = "Naive Bayes"
    concept = "naive-bayes"
    tasks = ("classification",)
    max_encoded_features = 500
    result: FeatureResult | WordResult
    trace: PosteriorTrace

    message = TextSetting(
        lambda lab: lab.messages[0],
        "Type a message to classify",
        lambda lab: lab.messages,
        when=lambda lab: _uses_words(lab) and lab.explained_index is None,
        view=True,
    )
    query = TextSetting(
        "",
        "Type values to classify, in order or as NAME=VALUE, with commas between",
        lambda lab: lab.queries,
        when=lambda lab: not _uses_words(lab),
        view=True,
    )
    alpha = FloatSetting(
        1.0,
        "Smoothing: added to the count of every word or category, in every class",
        0,
        1e6,
        (0, *make_log_range(0.01, 1000, (1, 3))),
        when=lambda lab: _uses_words(lab) or bool(lab.counted_indices),
    )
    weighting = ChoiceSetting(
        "counts", "Count each word, or weigh it by tf-idf", ("counts", "tfidf"), when=_uses_words
    )
    ngrams = IntSetting(
        1,
        "Also count runs of up to this many words; 2 adds pairs such as 'call now'",
        1,
        3,
        when=_uses_words,
    )
    var_smoothing = FloatSetting(
        1e-9,
        "The share of a feature's variance that is added to each class's, so that none is 0",
        0,
        1e6,
        make_log_range(1e-9, 1, (1,)),
        when=lambda lab: len(lab.counted_indices) < len(lab.columns),
        is_advanced=True,
    )
    prior = ChoiceSetting(
        "data",
        "Start from the classes' shares of the training rows, or from equal probabilities",
        ("data", "uniform"),
    )
    method = ChoiceSetting(
        lambda lab: lab.inferred_method,
        "Count words; fit normal densities to numbers and count categories; "
        "or count every feature's values",
        ("multinomial", "gaussian", "categorical"),
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return DEFAULT_DATASETS[self.method if "method" in self.address.values else "multinomial"]

    @property
    def category_encoding(self) -> CategoryEncoding:
        return "codes"

    @cached_property
    def candidate_columns(self) -> list[Column]:
        """The columns that were asked for, or else all but the target."""
        named = [self.table.get_column(name) for name in self.address.features]
        return [column for column in named or self.table.columns if column is not self.target]

    @property
    def inferred_method(self) -> str:
        usable = [column for column in self.candidate_columns if not column.exclusion_reason]
        if not usable and any(column.kind == "text" for column in self.candidate_columns):
            return "multinomial"
        return "categorical" if usable and all(column.levels for column in usable) else "gaussian"

    @cached_property
    def counted_indices(self) -> list[int]:
        """The indices of the columns whose values are counted."""
        is_all_counted = self.method == "categorical"
        return [
            index for index, column in enumerate(self.columns) if is_all_counted or column.levels
        ]

    @cached_property
    def queries(self) -> list[str]:
        """The first combinations of the categories, with each number at its median."""
        variables = zip(self.data.variables, self.data.encoder.typical, strict=True)
        choices = [variable.levels or [f"{median:.6g}"] for variable, median in variables]
        queries = map(format_query, islice(product(*choices), MAX_SUGGESTED_QUERIES))
        return ["", *(query for query in queries if len(query) <= TextSetting.max_length)]

    @cached_property
    def text_column(self) -> Column:
        """The column of messages. In a small table they may have been read as categories."""
        texts = [column for column in self.candidate_columns if column.kind == "text"]
        if not texts and (self.address.features or len(self.candidate_columns) == 1):
            texts = [column for column in self.candidate_columns if column.levels]
        if not texts:
            raise UserError(
                f"multinomial counts words, and {self.table.name} offers no free text. "
                "Name a column of words with --features, or set method=gaussian."
            )
        return max(texts, key=lambda column: sum(map(len, column.levels)))

    @cached_property
    def columns(self) -> list[Column]:
        return [] if _uses_words(self) else super().columns

    @cached_property
    def ranked_columns(self) -> list[str]:
        return [self.text_column.name] if _uses_words(self) else super().ranked_columns

    def get_document(self, row: int) -> str:
        return self.text_column.format_value(self.text_column.values[self.data.row_indices[row]])

    @cached_property
    def messages(self) -> Sequence[str]:
        """Messages to try: some that make a point, or else held-out ones, of rare classes first."""
        if self.entry or not _uses_words(self):
            return MESSAGES
        rows = self.data.scored_indices
        rows = rows[np.argsort(np.bincount(self.data.y)[self.data.y[rows]], kind="stable")]
        rows = np.append(rows[:10], rows[-10:])
        texts = (self.get_document(row)[: TextSetting.max_length].strip() for row in rows.tolist())
        return list(dict.fromkeys(texts))

    def run(self) -> FeatureResult | WordResult:
        fit_prior = self.prior == "data"
        if not _uses_words(self):
            self.data_notices += self._describe_counting()
            model = MixedNB(
                categorical_features=self.counted_indices,
                alpha=self.alpha,
                var_smoothing=self.var_smoothing,
                fit_prior=fit_prior,
            )
            return fit_features(self.data, self.boundary, model)
        max_words = MAX_CELLS // len(self.data.classes)
        vectorizer = CountVectorizer(max_features=max_words, ngram_range=(1, self.ngrams))
        word_model = MultinomialNB(alpha=self.alpha, fit_prior=fit_prior)
        try:
            result = fit_words(
                self.data, self.get_document, vectorizer, word_model, self.weighting == "tfidf"
            )
        except ValueError as error:
            raise UserError(
                f"{self.text_column.name} has no words of two letters or more to count."
            ) from error
        self.data_notices += self._describe_vocabulary(len(vectorizer.vocabulary_))
        return result

    def _describe_counting(self) -> list[DataNotice]:
        alpha = format_compact(self.alpha)
        names = join_names([self.data.feature_names[index] for index in self.counted_indices])
        detail = f"Counted, with alpha = {alpha} added to each count: {names}."
        if self.alpha:
            detail += " For a textbook's plain counts, set alpha=0."
        return [DataNotice(f"counted with alpha {alpha}", detail)] if self.counted_indices else []

    def _describe_vocabulary(self, word_count: int) -> list[DataNotice]:
        words = format_count(word_count, "word" if self.ngrams == 1 else "n-gram")
        detail = f"The vocabulary is the {words} of {self.text_column.name} in the training rows."
        notices = [DataNotice(words, detail)]
        others = [each.name for each in self.candidate_columns if each is not self.text_column]
        if others:
            summary = f"{format_count(len(others), 'column')} left out"
            notices.append(
                DataNotice(summary, f"Only words count. Left out: {join_names(others)}.")
            )
        if self.text_column.missing_count:
            summary = format_count(self.text_column.missing_count, "empty message")
            notices.append(DataNotice(summary, f"{summary}: with no words, the prior decides."))
        return notices

    @property
    def sample(self) -> Sample | None:
        sample = super().sample
        return replace(sample, is_imputed=False) if sample and sample.index is None else sample

    def apply_view_settings(self, address: Address) -> Self:
        """A new message has steps of its own, but needs no new fit."""
        lab = super().apply_view_settings(address)
        if isinstance(self.result, WordResult):
            index = lab.explained_index
            lab.trace = MessageTrace(
                self.result, lab.message if index is None else lab.get_document(index)
            )
        else:
            lab.trace = trace_sample(self.result, lab.sample)
        lab.last_step = len(lab.trace.names)
        return lab

    def build_scene(self, step: int) -> Scene:
        scores = self.data.build_score_metrics(*self.result.scores)
        metrics = scores | self.trace.build_metrics(step)
        return Scene(self.trace.build_caption(step), metrics, self.trace.build_panels(step))

    def build_question(self, step: int) -> Question | None:
        return ask_about_evidence(self.trace, step + 1)

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        return self.trace.list_posteriors(step)

    def predict_table(self, step: int, table: Table) -> tuple[Predictions, list[str]]:
        if not isinstance(self.result, WordResult):
            return super().predict_table(step, table)
        column = table.get_column(self.text_column.name)
        X = self.result.vectorize(map(column.format_value, column.values))
        return Predictions.from_model(self.result.model, X), []

    def predict_sample(self, step: int, sample: Sample) -> Predictions:
        return Predictions(self.trace.joint[[step]].argmax(axis=1), self.trace.posteriors[[step]])

    def predict(self, step: int, X: Floats) -> Predictions:
        """Before the last step, only the first `step` features count."""
        model = self.result.model
        if step == self.last_step:
            return Predictions.from_model(model, X)
        terms = map(model.compute_log_likelihood_terms, X)
        probabilities = np.array([model.compute_posteriors(each)[step] for each in terms])
        return Predictions(probabilities.argmax(axis=1), probabilities)

    def get_model_settings(self, step: int) -> dict[str, str]:
        is_gaussian = not (_uses_words(self) or self.counted_indices)
        if not is_gaussian or self.prior != "data" or has_discrete_features(self.data):
            raise UserError(
                "Only naive Bayes on continuous features, with prior=data, can be evaluated."
            )
        return format_model_settings("bayes", {"var_smoothing": self.var_smoothing})

    def get_textbook_step(self, step: int) -> TextbookStep:
        trace, model_class = self.trace, self.trace.get_model_class(step)
        values = {"priors": format_vector(trace.posteriors[0])}
        if model_class is MultinomialNB:
            log_scores = f"{format_vector(trace.joint[step])} after {format_count(step, 'word')}"
            return TextbookStep("naive-bayes", values | {"log_scores": log_scores})
        if not step:
            return TextbookStep("bayes-rule", values)
        likelihoods = np.exp(trace.terms[step - 1])
        evidence = f"{format_vector(likelihoods)} for {trace.names[step - 1]}"
        if model_class is GaussianNB:
            joint = (
                f"{format_vector(np.exp(trace.joint[step]))} after {format_count(step, 'feature')}"
            )
            return TextbookStep(
                "gaussian-naive-bayes", values | {"densities": evidence, "joint": joint}
            )
        priors = trace.posteriors[step - 1]
        values = {"priors": format_vector(priors), "likelihoods": evidence}
        return TextbookStep("bayes-rule", values | {"joint": format_vector(priors * likelihoods)})

    def get_source_objects(self, step: int) -> Sequence[Any]:
        model_class = self.trace.get_model_class(step)
        terms = (
            [model_class.compute_log_likelihood_terms] if model_class is not MultinomialNB else []
        )
        return [model_class.steps, *terms, NaiveBayes.compute_posteriors]

    def build_script(self, step: int) -> Script:
        if isinstance(self.result, WordResult):
            return build_word_script(self.result, step)
        return build_feature_script(self.data, self.result.model, step)
