"""Splits text into words, and reduces the forms of a word to one stem."""

import re
import unicodedata
from functools import lru_cache

ACCENT = re.compile("[\u0300-\u036f]")
LINK_TARGET = re.compile(r'\]\((?>(?:[^\s()]|\([^\s()]*+\))+)(?:\s+"[^"]*+")?\)')
# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD_PATTERN = rf"[{UNSPACED}]|[^\W_{UNSPACED}]+"
"""Left for `re` to compile on first use, because its ranges take milliseconds."""
SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ing|ed|ly|es|(?<![sui])s|e)$")


def tokenize_text(text: str) -> list[str]:
    """Return the words that a reader sees, without letter case or accents: R² becomes r2."""
    plain = unicodedata.normalize("NFKD", LINK_TARGET.sub(" ", text)).casefold()
    # Spelled out, so that SVD++ and k-means++ differ from SVD and k-means.
    return re.findall(WORD_PATTERN, ACCENT.sub("", plain).replace("++", " plus plus "))


def tokenize_with_compounds(text: str) -> list[str]:
    """Return the words, and then each hyphenated compound as one word: trade-off as tradeoff."""
    text = LINK_TARGET.sub(" ", text)
    compounds = [word.replace("-", "") for word in text.split() if "-" in word]
    return tokenize_text(" ".join([text, *compounds]))


def stem_text(text: str) -> list[str]:
    return list(map(stem_word, tokenize_text(text)))


def join_stems(words: list[str]) -> str:
    return "".join(map(stem_word, words))


@lru_cache(maxsize=50_000)
def stem_word(word: str) -> str:
    """Return one stem for all forms of a word, such as regularised and regularization."""
    word = SUFFIX.sub("", re.sub("ie[sd]$", "y", word))
    return re.sub(r"(?<=\w{3})is$", "iz", re.sub(r"([^s])\1$", r"\1", word)).replace("our", "or")


STOP_WORDS = frozenset(
    str.split(
        """a about after all also an and any are as at be because been before being between both
        but by can could define definition describe did do does each explain for from had has have
        how i if in into is it its may mean more most name no not of on one only or other our out s
        should so some such than that the their them then there these they this those to two up us
        use used very was we were what when where which while who why will with would you your"""
    )
)
