"""Ranked search over pages and cards, for a few typed letters or a whole question."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import chain

from mlscope.content.concepts.library import load_all_pages
from mlscope.content.concepts.page import Card, Page, get_names
from mlscope.content.concepts.relevance import ConceptProfile
from mlscope.content.concepts.scope import describe_uncovered_subject
from mlscope.content.concepts.tokenizer import (
    STOP_WORDS,
    join_stems,
    stem_text,
    stem_word,
    tokenize_text,
    tokenize_with_compounds,
)

MAX_QUERY_LENGTH = 200
MIN_TYPO_LENGTH = 5
MIN_UNFINISHED_TYPO_LENGTH = 7
MIN_TYPO_SIMILARITY = 0.83
MIN_COVERAGE = 0.7
"""The share of a query's weight that a concept's page must contain..."""
MIN_NAMED_COVERAGE = 0.4
"""...or the share if the query includes one of the concept's names."""
MIN_RELATIVE_RELEVANCE = 0.45
IGNORED_WORDS = STOP_WORDS | set(
    str.split(
        """actually affect am best better bad calculate calculated choose compare compared compute
        computed concept deal dealing differ difference differences example exactly get give
        good handle handling happen happens help idea important interpret intuition just know like
        main make matter me meaning meant much my need needed please problem purpose really s tell
        understand useful using versus vs want way ways work works"""
    )
)
"""The words of a question that do not say what it is about."""


def extract_keywords(text: str) -> list[str]:
    """Return the words that say what a query is about, or all of them if none does."""
    words = tokenize_text(text)
    return [word for word in words if word not in IGNORED_WORDS] or words


class SearchIndex:
    """The built-in pages, and the user's pages and cards. Build it once, and search at each key."""

    def __init__(self, pages: Iterable[Page] = (), cards: Iterable[Card] = ()) -> None:
        concepts = load_all_pages()
        self.items: list[Page | Card] = [*concepts, *pages, *cards]
        self.profiles = [ConceptProfile(page) for page in concepts]
        # Each of these maps to indices in `items`.
        self.by_whole_name: dict[str, set[int]] = defaultdict(set)
        by_name_word: dict[str, list[int]] = defaultdict(list)
        by_any_word: dict[str, list[int]] = defaultdict(list)
        for index, item in enumerate(self.items):
            names = get_names(item)
            name_words = tokenize_with_compounds(" ".join(names))
            if index < len(concepts):
                keys, words = chain(*map(list_name_keys, names)), self.profiles[index].words
            else:
                text = item.body if isinstance(item, Page) else item.back
                keys = chain("".join(tokenize_text(name)) for name in names)
                words = {*name_words, *tokenize_with_compounds(text)}
            for key in keys:
                self.by_whole_name[key].add(index)
            for word in name_words:
                by_name_word[word].append(index)
            for word in words:
                by_any_word[word].append(index)
        self.by_name_stem, self.by_any_stem = map(merge_by_stem, (by_name_word, by_any_word))
        self.words = set(by_any_word)
        # A word that merely occurs in a built-in page is not offered as a completion.
        user_words = (word for word, indices in by_any_word.items() if indices[-1] >= len(concepts))
        self.completable_words = sorted({*by_name_word, *user_words})
        self.concept_words = set(tokenize_text(" ".join(chain(*map(get_names, concepts)))))
        self.page_counts = Counter(stem for profile in self.profiles for stem in profile.counts)

    def search(self, query: str, limit: int = 50) -> list[Page | Card]:
        """Return what the query is about, best first.

        A whole name beats words of a name, which beat their prefixes and typos, which beat the
        text. Among equals, concepts come first, then the user's pages, then cards.
        """
        query = query[:MAX_QUERY_LENGTH]
        first_index = len(self.profiles) if describe_uncovered_subject(query) else 0
        indices: dict[int, None] = {}
        for tier in self._iter_tiers(query) if tokenize_text(query) else ():
            indices |= dict.fromkeys([index for index in tier if index >= first_index][:limit])
            if len(indices) >= limit:
                break
        return [self.items[index] for index in indices][:limit]

    def find_named_page(self, name: str) -> Page | None:
        """Return the concept that has this title, alias or id."""
        return self._get_first_concept(self._rank(self._match_whole_name(name), name))

    def find_best_page(self, query: str) -> Page | None:
        """Return the one concept that answers a query, with no guess at a prefix or a typo."""
        query = query[:MAX_QUERY_LENGTH]
        stems = [self._get_exact_stems(word) for word in extract_keywords(query)]
        if not stems:
            return None
        # One word that is in a page's text, but in none of its names, does not make it the answer.
        indices = [
            index
            for index in self._match_concept_text(query, stems)
            if len(stems) > 1 or stems[0] & self.profiles[index].name_stems
        ]
        return self.find_named_page(query) or self._get_first_concept(self._rank(indices, query))

    def _get_first_concept(self, indices: list[int]) -> Page | None:
        item = self.items[indices[0]] if indices and indices[0] < len(self.profiles) else None
        return item if isinstance(item, Page) else None

    def _iter_tiers(self, query: str) -> Iterator[list[int]]:
        """Yield ever weaker matches, so that a full list of good ones skips the rest."""
        yield self._rank(self._match_whole_name(query), query)
        words = extract_keywords(query)
        exact, fuzzy = (
            list(map(self._get_exact_stems, words)),
            list(map(self._get_fuzzy_stems, words)),
        )
        for word, stems in zip(words, fuzzy, strict=True):
            if stems and not any(stem.startswith(stem_word(word)) for stem in stems):
                query += f" {min(stems)}"  # Ranks a typo's matches by the word that was meant.
        # One or two letters are a prefix far more often than they are a word.
        for stem_sets in (exact, fuzzy) if len(words[-1]) > 2 else (fuzzy,):
            yield self._rank(match_all(self.by_name_stem, stem_sets), query)
        user_indices = {i for i in match_all(self.by_any_stem, fuzzy) if i >= len(self.profiles)}
        stem_sets = [known or guessed for known, guessed in zip(exact, fuzzy, strict=True)]
        yield self._rank([*self._match_concept_text(query, stem_sets), *user_indices], query)

    def _match_whole_name(self, query: str) -> set[int]:
        matches = (self.by_whole_name.get(key) for key in list_name_keys(query))
        return next(filter(None, matches), set())

    def _match_concept_text(self, query: str, stem_sets: list[set[str]]) -> list[int]:
        """Return the concepts that contain enough of the query, where a rare word weighs most."""
        stems = stem_text(query)
        weights = [min(map(self._get_idf, stem_set or {""})) for stem_set in stem_sets]
        relevances = {}
        for index, profile in enumerate(self.profiles):
            pairs = zip(weights, stem_sets, strict=True)
            matched = sum(weight for weight, each in pairs if profile.counts.keys() & each)
            min_coverage = MIN_NAMED_COVERAGE if profile.find_named_stems(stems) else MIN_COVERAGE
            if matched >= min_coverage * sum(weights):
                relevances[index] = self._compute_relevance(index, query)
        # The words of a longer query can all occur, by chance, in a page about something else.
        share = MIN_RELATIVE_RELEVANCE if len(stem_sets) > 1 else 0
        cutoff = share * max(relevances.values(), default=0)
        return [index for index, relevance in relevances.items() if relevance >= cutoff]

    def _rank(self, indices: Iterable[int], query: str) -> list[int]:
        """Sort the concepts by relevance, and leave the user's items after them in their order."""
        ordered = sorted(indices)
        count = bisect_left(ordered, len(self.profiles))
        concepts = sorted(ordered[:count], key=lambda index: -self._compute_relevance(index, query))
        return concepts + ordered[count:]

    def _compute_relevance(self, index: int, query: str) -> float:
        weights = {stem: self._get_idf(stem) for stem in map(stem_word, extract_keywords(query))}
        return self.profiles[index].compute_relevance(stem_text(query), weights)

    def _get_idf(self, stem: str) -> float:
        return math.log(1 + len(self.profiles) / (1 + self.page_counts[stem]))

    def _get_exact_stems(self, word: str) -> set[str]:
        """Return the word's stem if it is known. A bare stem, as "shap" is of "shape", is not."""
        stem = stem_word(word)
        is_known = word in self.words or (word != stem and stem in self.by_any_stem)
        return {stem} if is_known else set()

    def _get_fuzzy_stems(self, word: str) -> set[str]:
        """Return the stems of the words that start with this one, or else that it may misspell."""
        stems = self._get_exact_stems(word).union(map(stem_word, self._list_completions(word)))
        if stems or len(word) < MIN_TYPO_LENGTH:
            return stems
        candidates = self._list_completions(word[0])  # A typo is seldom in the first letter.
        matches = get_close_matches(word, candidates, cutoff=MIN_TYPO_SIMILARITY)
        if not matches and len(word) >= MIN_UNFINISHED_TYPO_LENGTH:
            prefixes = {
                each[: len(word)]: each for each in candidates if each in self.concept_words
            }
            close_prefixes = get_close_matches(word, prefixes, cutoff=MIN_TYPO_SIMILARITY)
            matches = [prefixes[prefix] for prefix in close_prefixes]
        return set(map(stem_word, matches))

    def _list_completions(self, prefix: str) -> list[str]:
        start = bisect_left(self.completable_words, prefix)
        end = bisect_left(self.completable_words, prefix + "\U0010ffff", start)
        return self.completable_words[start:end]


def list_name_keys(name: str) -> list[str]:
    """Return keys that are equal for spellings that differ only in spaces or suffixes."""
    words = tokenize_text(name)
    return ["".join(words), join_stems(words), join_stems(extract_keywords(name))]


def merge_by_stem(postings: dict[str, list[int]]) -> dict[str, list[int]]:
    merged: dict[str, list[int]] = {}
    for word, indices in postings.items():
        merged.setdefault(stem_word(word), []).extend(indices)
    return merged


def match_all(postings: dict[str, list[int]], stem_sets: list[set[str]]) -> set[int]:
    """Return the items that have at least one stem of every word."""
    return set.intersection(
        *(set().union(*(postings.get(stem, ()) for stem in stems)) for stems in stem_sets)
    )
