"""`mlscope notes add`."""

from shlex import quote
from typing import Any

import click

from mlscope.content.notes.importer import add_notes
from mlscope.content.storage.store import Store
from mlscope.tui import terminal
from mlscope.tui.cli.notes import draw_notes
from mlscope.tui.cli.options import add_format_options
from mlscope.tui.cli.printing import draw_paragraph, draw_section_title

MAX_SKIPPED_COUNT = 20
PREVIEW_COUNT = 5


@click.command("add")
@click.argument("path", type=click.Path(readable=False))
@click.option("--dry-run", is_flag=True, help="Show what would be added, and keep nothing.")
@click.option(
    "--as",
    "file_format",
    metavar="FORMAT",
    help="markdown, anki, quizlet, pairs, prose or notebook.",
)
@click.option("--cloze", is_flag=True, help="Make a card of each ==highlight==.")
@click.option("--encoding", metavar="NAME", help="The files' encoding, such as cp1252.")
@add_format_options()
def add_path(
    path: str, file_format: str | None, dry_run: bool, format: str, **read_options: Any
) -> None:
    """Copy in a file or a directory. Adding it again updates the copy."""
    report = add_notes(Store.open(), path, format=file_format, dry_run=dry_run, **read_options)
    if format == "json":
        counts = {"pages": len(report.pages), "cards": len(report.cards), "dry_run": dry_run}
        return terminal.print_json(vars(report) | counts)
    theme = terminal.detect_theme()
    lines = draw_paragraph(report.summary, theme)
    if report.skipped:
        reasons = report.skipped if dry_run else report.skipped[:MAX_SKIPPED_COUNT]
        lines += draw_section_title(f"Skipped {len(report.skipped):,}", theme)
        lines += [line for reason in reasons for line in draw_paragraph(f"  {reason}", theme, 4)]
        if len(reasons) < len(report.skipped):
            lines += draw_paragraph("  --dry-run lists them all.", theme)
    if dry_run:
        pages, cards = report.pages[:PREVIEW_COUNT], report.cards[:PREVIEW_COUNT]
        lines += draw_notes(pages, cards, theme, include_ids=False)
        hint = "This was a dry run: nothing was saved."
        if max(len(report.pages), len(report.cards)) > PREVIEW_COUNT:
            hint = f"Those are the first few. {hint}"
    elif report.cards:
        hint = f"Study the cards with: mlscope quiz --deck {quote(report.cards[0].deck)}"
    else:
        hint = "Your pages are at the end of the explorer's list, and in its search."
    return terminal.print_lines([*lines, [], [theme.make_segment(hint)]], theme)
