"""Remove notes from the store."""

from mlscope.content.errors import UserError, suggest_name
from mlscope.content.notes import repository
from mlscope.content.notes.paths import format_path, is_within, resolve_path
from mlscope.content.notes.repository import StoredCard, StoredNote, StoredPage
from mlscope.content.storage.store import Store


def remove_notes(store: Store, name: str) -> tuple[int, int]:
    """Remove a page or card by its id, or a deck, a file or a directory. Reviews are kept.

    Return the number of pages and of cards removed.
    """
    store.ensure_readable()
    pages = repository.list_stored_pages(store)
    notes: list[StoredNote] = [*pages, *repository.list_stored_cards(store)]
    path, deck_prefix = format_path(resolve_path(name)), f"{name}::".casefold()
    page_files = {page.file for page in pages if page.id == name}
    selected = (
        [note for note in notes if note.id == name or note.file in page_files]
        or [note for note in notes if f"{note.deck}::".casefold().startswith(deck_prefix)]
        or [note for note in notes if name.strip() and is_within(note.file, path)]
    )
    if not selected:
        decks = list(repository.list_user_titles(store))
        advice = suggest_name(name, decks) or "You have added no notes."
        raise UserError(f"There is no deck, file or id {name[:60]!r} in your notes. {advice}")
    repository.replace_notes(store, selected, [])
    card_ids = {note.id for note in selected if isinstance(note, StoredCard)}
    return sum(isinstance(note, StoredPage) for note in selected), len(card_ids)
