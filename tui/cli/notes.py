"""`mlscope notes`: the user's own pages and cards."""

from collections import defaultdict
from pkgutil import resolve_name
from typing import Any

import click

from mlscope.content.concepts.page import Card, Page
from mlscope.content.notes import repository
from mlscope.content.notes.removal import remove_notes
from mlscope.content.storage.store import Store
from mlscope.labs.core.formatting import format_count
from mlscope.tui import terminal
from mlscope.tui.cli.options import add_format_options, ascii_option
from mlscope.tui.cli.printing import draw_paragraph, draw_section_title
from mlscope.tui.rendering.lines import Line, clip_line
from mlscope.tui.rendering.theme import Theme


class NotesGroup(click.Group):
    """Loads `add` lazily, because no other subcommand needs the file readers."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return ["add", *super().list_commands(ctx)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "add":
            return resolve_name("mlscope.tui.cli.notes_add:add_path")
        return super().get_command(ctx, cmd_name)


@click.group("notes", cls=NotesGroup)
@ascii_option
def manage_notes() -> None:
    """Add your own notes and cards, list them, or remove them."""


@manage_notes.command("list")
@add_format_options()
def list_notes(format: str) -> None:
    """List your pages and cards, with their ids and labs. JSON holds the cards alone."""
    store = Store.open()
    cards = repository.list_user_cards(store)
    store.ensure_readable()
    if store.error_message:
        terminal.print_error(store.error_message)
    if format == "json":
        return terminal.print_json(
            [vars(card) | {"lab": get_lab_id(card), "address": card.lab} for card in cards]
        )
    theme = terminal.detect_theme()
    lines = draw_notes(repository.list_user_pages(store), cards, theme)[1:]
    hint = "You have no notes yet. Add some with `mlscope notes add PATH`."
    return terminal.print_lines(lines or draw_paragraph(hint, theme), theme)


@manage_notes.command("remove")
@click.argument("name", metavar="DECK|PATH|ID")
@add_format_options()
def remove_by_name(name: str, format: str) -> None:
    """Remove the copy of a deck, a file, a directory, a page or a card. Your answers are kept."""
    page_count, card_count = remove_notes(Store.open(), name)
    message = f"Removed {format_count(page_count, 'page')} and {format_count(card_count, 'card')}."
    print_result(message, {"pages": page_count, "cards": card_count}, format)


@manage_notes.command("unlink")
@click.argument("note_id", metavar="ID")
@add_format_options()
def unlink_note(note_id: str, format: str) -> None:
    """Unlink a page or a card from its lab."""
    set_linked(note_id, False, format)


@manage_notes.command("relink")
@click.argument("note_id", metavar="ID")
@add_format_options()
def relink_note(note_id: str, format: str) -> None:
    """Link an unlinked page or card to its lab again."""
    set_linked(note_id, True, format)


def set_linked(note_id: str, is_linked: bool, format: str) -> None:
    store = Store.open()
    (repository.relink_note if is_linked else repository.unlink_note)(store, note_id)
    store.ensure_saved()
    card = repository.get_user_card(store, note_id)
    note = (
        card.to_card(is_unlinked=not is_linked)
        if card
        else repository.get_user_page(store, note_id)
    )
    lab_id = get_lab_id(note) if note else None
    status = f"opens beside the {lab_id} lab" if lab_id else "now has no lab"
    print_result(f"{note_id} {status}.", {"id": note_id, "lab": lab_id}, format)


def print_result(message: str, fields: dict[str, Any], format: str) -> None:
    if format == "json":
        return terminal.print_json(fields)
    theme = terminal.detect_theme()
    return terminal.print_lines(draw_paragraph(message, theme), theme)


def get_lab_id(note: Card | Page) -> str | None:
    return note.lab.partition(":")[0] if note.lab else None


def draw_notes(
    pages: list[Page], cards: list[Card], theme: Theme, include_ids: bool = True
) -> list[Line]:
    """Return each deck's pages and cards, with long text truncated to one line."""
    width = terminal.get_text_width()
    lines_by_deck: dict[str, list[Line]] = defaultdict(list)

    def add_entry(deck: str, note: Card | Page, title: str, detail: str) -> None:
        lines = lines_by_deck[deck]
        lines.append(clip_line([theme.make_segment(f"  {title}", bold=True)], width, theme))
        lines.append(clip_line([theme.make_segment(f"    {detail}")], width, theme))
        metadata = [note.id] if include_ids else []
        if note.lab:
            metadata.append(f"beside the {get_lab_id(note)} lab")
        if metadata:
            lines.append([theme.make_segment(f"    {', '.join(metadata)}", "muted")])

    for page in pages:
        add_entry(page.topic, page, f"Page: {page.title}", page.summary)
    for card in cards:
        add_entry(card.deck, card, card.front, card.back)
    return [
        line
        for deck, lines in lines_by_deck.items()
        for line in (*draw_section_title(deck, theme), *lines)
    ]
