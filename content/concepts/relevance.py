"""How well a built-in page answers a query."""

from collections import Counter

from mlscope.content.concepts.page import Page, get_names
from mlscope.content.concepts.tokenizer import stem_text, stem_word, tokenize_with_compounds

TITLE_WEIGHT = 3.0
# The score of each word of a query, in units of its inverse document frequency.
MAX_TEXT_WEIGHT = 2.0
NAME_WORD_WEIGHT = 0.5
WHOLE_NAME_WEIGHT = 1.5
HALF_SATURATION_COUNT = 2
"""A word that occurs this often in the text scores half of MAX_TEXT_WEIGHT."""


class ConceptProfile:
    """The stems of a page, by where they occur. Its cards count as part of its text."""

    def __init__(self, page: Page) -> None:
        names = " ".join(get_names(page))
        cards = " ".join(f"{card.front} {card.back}" for card in page.cards)
        word_counts = Counter(tokenize_with_compounds(f"{names} {page.body} {cards}"))
        self.words = set(word_counts)
        self.counts: Counter[str] = Counter()
        for word, count in word_counts.items():
            self.counts[stem_word(word)] += count
        self.title = stem_text(page.title)
        self.names = {f" {' '.join(stem_text(name))} " for name in get_names(page)}
        self.name_stems = set(map(stem_word, tokenize_with_compounds(names)))

    def find_named_stems(self, stems: list[str]) -> set[str]:
        """Return the stems of each of the page's names that occurs whole in `stems`."""
        text = f" {' '.join(stems)} "
        return {stem for name in self.names if name in text for stem in name.split()}

    def compute_relevance(self, stems: list[str], weights: dict[str, float]) -> float:
        """Score a query, given all its `stems` in order, and the `weights` of its keywords."""
        named_stems = self.find_named_stems(stems)
        title_share = sum(stem.startswith(tuple(weights)) for stem in self.title) / len(self.title)
        return TITLE_WEIGHT * title_share + sum(
            weight
            * (
                MAX_TEXT_WEIGHT * self.counts[stem] / (self.counts[stem] + HALF_SATURATION_COUNT)
                + NAME_WORD_WEIGHT * (stem in self.name_stems)
                + WHOLE_NAME_WEIGHT * (stem in named_stems)
            )
            for stem, weight in weights.items()
        )
