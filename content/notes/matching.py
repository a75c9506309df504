"""Match new cards and pages with those added before, so that they keep their ids."""

import os
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path

from mlscope.content.concepts.tokenizer import tokenize_text
from mlscope.content.notes.paths import is_within
from mlscope.content.notes.repository import (
    PAGE_KEY,
    Fingerprint,
    StoredCard,
    StoredNote,
    StoredPage,
    compute_digest,
    make_fingerprint,
)

MIN_SIMILARITY = 0.7
"""The share of its words that an edited note must keep to be recognized by them."""
SEARCH_RADIUS = 20
"""How many unmatched notes on either side are compared, which keeps matching linear."""


def make_page_id(file: str) -> str:
    """Return an id that needs no quotes in an address, and that no built-in page has."""
    words = [word for word in tokenize_text(Path(file).stem) if word.isascii()]
    return f"{'-'.join(words)[:30].strip('-') or 'note'}-{compute_digest(file)}"


class IdAllocator:
    def __init__(self, used_ids: Iterable[str] = ()) -> None:
        self.used_ids = set(used_ids)
        self._last_ids: dict[str, str] = {}

    def allocate_id(self, preferred_id: str) -> str:
        """Return the first unused id in a hash chain, resuming where the last call stopped."""
        note_id = self._last_ids.get(preferred_id, preferred_id)
        while note_id in self.used_ids:
            note_id = f"{preferred_id}-{compute_digest(note_id)}"
        self.used_ids.add(note_id)
        self._last_ids[preferred_id] = note_id
        return note_id


def find_superseded_files(root: str, old: list[StoredNote], new: list[StoredNote]) -> set[str]:
    """Return the stored files that no longer exist, and were under `root` or have moved into it.

    A file has moved if a new file has most of its notes, or has its name and any of them.
    """
    missing_files = {file for file in {note.file for note in old} if not os.path.lexists(file)}
    files_by_content = {_get_identity(note): note.file for note in new}
    pages_by_title = {note.title: note for note in new if isinstance(note, StoredPage)}
    destinations: dict[str, Counter[str | None]] = defaultdict(Counter)
    for note in (note for note in old if note.file in missing_files):
        destination = files_by_content.get(_get_identity(note))
        page = isinstance(note, StoredPage) and pages_by_title.get(note.title)
        if page and _compute_similarity(_get_words(note), _get_words(page)) >= MIN_SIMILARITY:
            destination = page.file
        destinations[note.file][destination] += 1
    return {
        file
        for file, counts in destinations.items()
        if is_within(file, root)
        or any(
            destination and (count > counts.total() / 2 or _has_same_name(file, destination))
            for destination, count in counts.items()
        )
    }


class Matcher:
    """Gives new notes old ids, in passes from the strongest evidence to the weakest."""

    def __init__(self, new_notes: Sequence[StoredNote]) -> None:
        self.new = [make_fingerprint(note) for note in new_notes]
        self.matches: dict[int, Fingerprint] = {}
        """The old note that each new one continues, by the new one's index."""

    def get_claimed_ids(self) -> set[str]:
        return {old.id for old in self.matches.values()}

    def match_by(
        self, get_feature: Callable[[Fingerprint], Hashable], old_notes: Sequence[Fingerprint]
    ) -> None:
        """Pair notes that share a feature, in order. A falsy feature pairs nothing."""
        claimed_ids = self.get_claimed_ids()
        candidates = defaultdict(list)
        for old in reversed(old_notes):
            candidates[get_feature(old)].append(old)
        for index, new in enumerate(self.new):
            feature = index not in self.matches and get_feature(new)
            while feature and index not in self.matches and candidates.get(feature):
                if (old := candidates[feature].pop()).id not in claimed_ids:
                    self.matches[index] = old
                    claimed_ids.add(old.id)

    def match_by_unique_back(self, old_notes: Sequence[Fingerprint]) -> None:
        """An answer that several cards share, such as "yes", identifies none of them."""
        counts = Counter(old.back_digest for old in old_notes)
        counts |= Counter(new.back_digest for new in self.new)
        self.match_by(lambda note: counts[note.back_digest] == 1 and note.back_digest, old_notes)


def match_cards(
    new_cards: list[StoredCard],
    replaced_cards: list[StoredCard],
    other_cards: list[StoredCard],
    removed_notes: list[Fingerprint],
) -> dict[int, Fingerprint]:
    """An edited card is sought among those being replaced, and an unchanged one among all."""
    replaced = [make_fingerprint(card) for card in replaced_cards]
    stored = replaced + [make_fingerprint(card) for card in other_cards]
    stored_ids, files = {note.id for note in stored}, {card.file for card in new_cards}
    removed = [note for note in removed_notes if note.key != PAGE_KEY and note.id not in stored_ids]
    removed_here = [note for note in removed if note.file in files]
    matcher = Matcher(new_cards)
    matcher.match_by(lambda note: note.key and (note.file, note.key), replaced + removed_here)
    matcher.match_by(lambda note: note.key.startswith("anki:") and note.key, stored + removed)
    matcher.match_by(lambda note: (note.front_digest, note.back_digest), stored + removed)
    matcher.match_by(lambda note: (note.file, note.front_digest), replaced + removed_here)
    matcher.match_by(lambda note: note.front_digest, replaced)
    matcher.match_by_unique_back(replaced or removed_here)
    _match_reworded_notes(matcher, new_cards, replaced_cards)
    return matcher.matches


def match_pages(
    new_pages: list[StoredPage],
    replaced_pages: list[StoredPage],
    other_pages: list[StoredPage],
    removed_notes: list[Fingerprint],
) -> dict[int, Fingerprint]:
    replaced = [make_fingerprint(page) for page in replaced_pages]
    stored_ids = {page.id for page in replaced_pages + other_pages}
    removed = [note for note in removed_notes if note.key == PAGE_KEY and note.id not in stored_ids]
    matcher = Matcher(new_pages)
    matcher.match_by(lambda note: note.file, replaced + removed)
    matcher.match_by(lambda note: note.back_digest, replaced)
    matcher.match_by(lambda note: note.front_digest, replaced)
    matcher.match_by(lambda note: (note.front_digest, note.back_digest), removed)
    _match_reworded_notes(matcher, new_pages, replaced_pages)
    return matcher.matches


def _match_reworded_notes(
    matcher: Matcher, new_notes: Sequence[StoredNote], replaced_notes: Sequence[StoredNote]
) -> None:
    claimed_ids = matcher.get_claimed_ids()
    unclaimed = {note.id: n for n, note in enumerate(replaced_notes) if note.id not in claimed_ids}
    candidates = [(n, _get_words(replaced_notes[n])) for n in sorted(unclaimed.values())]
    for index, note in enumerate(new_notes):
        if index in matcher.matches or not candidates:
            continue
        words = _get_words(note)
        middle = bisect_left(candidates, index, key=lambda candidate: candidate[0])
        nearby = range(max(0, middle - SEARCH_RADIUS), min(len(candidates), middle + SEARCH_RADIUS))
        similarity, best = max((_compute_similarity(words, candidates[n][1]), n) for n in nearby)
        if similarity >= MIN_SIMILARITY:
            matcher.matches[index] = make_fingerprint(replaced_notes[candidates.pop(best)[0]])


def _get_identity(note: StoredNote) -> Hashable:
    return note.body if isinstance(note, StoredPage) else note.content


def _get_words(note: StoredNote) -> set[str]:
    return set(tokenize_text(" ".join(note.content)))


def _compute_similarity(words: set[str], other_words: set[str]) -> float:
    """Return the Dice coefficient."""
    return 2 * len(words & other_words) / (len(words) + len(other_words) or 1)


def _has_same_name(file: str, other_file: str) -> bool:
    """Compare file stems, ignoring the " (2)" of a second download."""
    return len({re.sub(r" ?\(\d+\)$", "", Path(each).stem) for each in (file, other_file)}) == 1
