"""Add a file or directory of notes to the store, or open a page without adding it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from mlscope.content.concepts.library import load_all_pages
from mlscope.content.concepts.page import Card, Page
from mlscope.content.concepts.tokenizer import tokenize_text
from mlscope.content.encoding import LEGACY_ENCODINGS
from mlscope.content.errors import UserError
from mlscope.content.notes import matching, repository
from mlscope.content.notes.files import read_note, read_notes
from mlscope.content.notes.linking import get_built_in_linker
from mlscope.content.notes.markdown import resolve_links
from mlscope.content.notes.parsed_note import ParsedNote
from mlscope.content.notes.paths import format_path, resolve_path
from mlscope.content.notes.repository import StoredCard, StoredNote, StoredPage
from mlscope.content.storage.store import Store

MIN_STANDALONE_NOTES = 8
"""A file with fewer notes has its subject inferred together with the rest of its directory."""


@dataclass(frozen=True)
class ImportReport:
    """What an import found, and what it did or would do to the cards. The fields are JSON keys."""

    formats: dict[str, int]
    """How many files were read in each format."""
    pages: list[Page]
    cards: list[Card]
    new: int
    updated: int
    removed: int
    skipped: list[str]
    encodings: list[str]
    """The legacy encodings that files were read in."""

    @property
    def summary(self) -> str:
        counts = {
            "new": self.new,
            "updated": self.updated,
            "unchanged": len(self.cards) - self.new - self.updated,
            "removed": self.removed,
            "beside a lab": sum(bool(card.lab) for card in self.cards),
        }
        changes = ", ".join(f"{count:,} {label}" for label, count in counts.items() if count)
        totals = " and ".join(
            f"{len(notes):,} {noun}{'' if len(notes) == 1 else 's'}"
            for noun, notes in (("page", self.pages), ("card", self.cards))
        )
        formats = " and ".join(self.formats)
        summary = f"Found {totals}{changes and f' ({changes})'}, read as {formats}."
        if self.encodings:
            summary += f" The encoding is {' and '.join(self.encodings)}; --encoding names another."
        if formats == "prose":
            summary += " If it holds cards, name their format with --as."
        return summary


def add_notes(
    store: Store,
    path: Path | str,
    *,
    format: str | None = None,
    cloze: bool = False,
    dry_run: bool = False,
    encoding: str | None = None,
) -> ImportReport:
    """Copy the notes at `path` into the store, replacing any earlier copy of the same files."""
    root = resolve_path(path)
    notes, skipped = read_notes(root, format, cloze, encoding)
    pages, cards = _build_rows(
        notes, format_path(root.stem if root in notes else root.name), skipped
    )
    if not pages and not cards:
        advice = f"Skipped {skipped[0]}" if skipped else "Name the format with --as."
        raise UserError(f"Found no pages or cards in {format_path(root.name)}. {advice}")

    store.ensure_readable()
    old_pages, old_cards = repository.list_stored_pages(store), repository.list_stored_cards(store)
    removed_notes = repository.list_removed_notes(store)
    files = set(map(format_path, notes)) | matching.find_superseded_files(
        format_path(root), [*old_pages, *old_cards], [*pages, *cards]
    )
    replaced_pages = [page for page in old_pages if page.file in files]
    replaced_cards = [card for card in old_cards if card.file in files]
    other_pages = [page for page in old_pages if page.file not in files]
    other_cards = [card for card in old_cards if card.file not in files]

    # Copies of one card in several files or decks are matched once, and share the id.
    distinct_cards = list({card.content: card for card in reversed(cards)}.values())[::-1]
    page_matches = matching.match_pages(pages, replaced_pages, other_pages, removed_notes)
    card_matches = matching.match_cards(distinct_cards, replaced_cards, other_cards, removed_notes)
    allocator = matching.IdAllocator(
        note.id
        for group in (old_pages, old_cards, page_matches.values(), card_matches.values())
        for note in group
    )
    pages = [
        page._replace(
            id=page_matches[n].id if n in page_matches else allocator.allocate_id(page.id)
        )
        for n, page in enumerate(pages)
    ]
    card_ids = {
        card.content: card_matches[n].id if n in card_matches else allocator.allocate_id(card.id)
        for n, card in enumerate(distinct_cards)
    }
    cards = [card._replace(id=card_ids[card.content]) for card in cards]
    pages, cards = _link_notes(pages, cards, other_pages)
    if not dry_run:
        repository.replace_notes(store, [*replaced_pages, *replaced_cards], [*pages, *cards])

    unlinked_ids = repository.get_unlinked_ids(store)
    listed_cards = repository.convert_stored_cards(cards, unlinked_ids)
    old_ids, old_versions = {c.id for c in old_cards}, {(c.id, *c.content) for c in old_cards}
    changed_ids = [c.id for c in listed_cards if (c.id, c.front, c.back) not in old_versions]
    return ImportReport(
        formats=dict(Counter(note.format for note in notes.values())),
        pages=[page.to_page(is_unlinked=page.id in unlinked_ids) for page in pages],
        cards=listed_cards,
        new=sum(card_id not in old_ids for card_id in changed_ids),
        updated=sum(card_id in old_ids for card_id in changed_ids),
        removed=len({card.id for card in replaced_cards} - set(card_ids.values())),
        skipped=skipped,
        encodings=sorted({note.encoding for note in notes.values()} & set(LEGACY_ENCODINGS)),
    )


def open_handout(path: Path | str) -> Page:
    """Return a Markdown file as a page, with the ids that adding it would give, unsaved."""
    path = resolve_path(path)
    try:
        note = read_note(path, "markdown")
    except UserError as error:
        raise UserError(f"{format_path(path.name)[-80:]}: {error}") from error
    pages, cards = _build_rows({path: note}, format_path(path.stem), [])
    allocator = matching.IdAllocator()
    cards = [card._replace(id=allocator.allocate_id(card.id)) for card in cards]
    (page,), cards = _link_notes(pages, cards, [])
    handout = page.to_page(tuple(card.to_card() for card in cards))
    return replace(handout, directory=path.parent, path=path)


def _build_rows(
    notes: dict[Path, ParsedNote], default_deck: str, skipped: list[str]
) -> tuple[list[StoredPage], list[StoredCard]]:
    """Return rows that have their preferred ids. Repeated cards are reported in `skipped`."""
    pages = []
    cards: dict[tuple[str, ...], StoredCard] = {}
    for path, note in notes.items():
        file = format_path(path)
        page_id = matching.make_page_id(file)
        if page := note.page:
            extras = repository.serialize_extras(page)
            pages.append(
                StoredPage(
                    page_id, file, default_deck, page.title, page.body, None, page.lab, extras
                )
            )
        for front, back, deck, lab, key in note.cards:
            name = key[3:] if key.startswith("id:") else repository.compute_digest(key or front)
            deck = deck or default_deck
            card = StoredCard(f"{page_id}/{name}", file, deck, front, back, None, lab, key)
            if cards.setdefault((file, deck, front, back), card) is not card:
                skipped.append(f"{format_path(path.name)}: {front[:40]!r} repeats an earlier card")
    return pages, list(cards.values())


def _link_notes(
    pages: list[StoredPage], cards: list[StoredCard], other_pages: list[StoredPage]
) -> tuple[list[StoredPage], list[StoredCard]]:
    """Resolve [[links]], and give each note its concept."""
    notes: list[StoredNote] = [*pages, *cards]
    group_paths = {
        file: file if note_count >= MIN_STANDALONE_NOTES else str(Path(file).parent)
        for file, note_count in Counter(note.file for note in notes).items()
    }
    groups = defaultdict(list)
    for note in notes:
        groups[note.deck, group_paths[note.file]].append(note)
    concepts: dict[str, str | None] = {}
    for group in groups.values():
        group_concepts = get_built_in_linker().link_notes([note.content for note in group])
        concepts.update(zip((note.id for note in group), group_concepts, strict=True))

    def normalize_name(name: str) -> str:
        return " ".join(tokenize_text(name))

    # Later names win, so the user's own pages take precedence over the built-in ones.
    ids_by_name = {
        normalize_name(name): page.id
        for page in (*load_all_pages(), *(row.to_page() for row in other_pages + pages))
        for name in (*page.aliases, page.id, page.title)
    }
    ids_by_name |= {normalize_name(Path(row.file).stem): row.id for row in other_pages + pages}
    ids_by_name.pop("", None)
    return [
        page._replace(
            body=resolve_links(page.body, lambda name: ids_by_name.get(normalize_name(name))),
            concept=concepts[page.id],
        )
        for page in pages
    ], [card._replace(concept=concepts[card.id]) for card in cards]
