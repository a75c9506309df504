"""Plain text: prose, or paragraphs that alternate between the front and the back of a card."""

import re
from statistics import fmean, median
from typing import NamedTuple

from mlscope.content.concepts.page import Page
from mlscope.content.markdown_escape import escape_markdown
from mlscope.content.notes.parsed_note import ParsedCard, ParsedNote

BULLET = re.compile(r"(\s*)(?:[•◦▪‣·*–-]|(\d{1,3})[.)])\s+(.*)")
PROMPT_ENDING = re.compile(r"(?:[?？:…]|\.\.\.)\W*$")
SENTENCE_ENDING = re.compile(r"[.!。][\"'”)]?$")
MAX_HEADING_LENGTH = 70


class Paragraph(NamedTuple):
    line_number: int
    text: str


def split_paragraphs(text: str) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    lines: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if line.strip():
            lines.append(line.rstrip())
        elif lines:
            paragraphs.append(Paragraph(number - len(lines), "\n".join(lines)))
            lines = []
    return paragraphs


def is_prompt(text: str) -> bool:
    """Return whether `text` reads like a question or a term, and not like a statement or a list."""
    if BULLET.match(text) and "\n" in text:
        return False
    return bool(PROMPT_ENDING.search(text[-20:])) or (
        len(text) < 150 and not SENTENCE_ENDING.search(text)
    )


def pair_paragraphs(paragraphs: list[Paragraph]) -> list[tuple[Paragraph, Paragraph]]:
    """Pair the paragraphs, skipping a title if that makes better cards."""

    def score_pairing(start: int) -> tuple[float, bool]:
        fronts, backs = paragraphs[start::2], paragraphs[start + 1 :: 2]
        scores = [
            is_prompt(front.text) + front.text.endswith("?") - back.text.endswith("?")
            for front, back in zip(fronts, backs, strict=False)
        ]
        # A paragraph left over at the end counts against a pairing.
        return sum(scores) - 1.5 * (len(fronts) - len(backs)), not start

    start = max((0, 1), key=score_pairing) if len(paragraphs) > 2 else 0
    return list(zip(paragraphs[start::2], paragraphs[start + 1 :: 2], strict=False))


def has_card_pairs(text: str) -> bool:
    pairs = [(front.text, back.text) for front, back in pair_paragraphs(split_paragraphs(text))]
    if not pairs:
        return False
    question_share = fmean(
        bool(PROMPT_ENDING.search(front[-20:])) and front[-1] != ":" for front, _ in pairs
    )
    if question_share > 0.6:
        return True
    # Headings over lists or long paragraphs alternate too, but they ask nothing.
    list_share = fmean(bool(BULLET.match(back)) for _, back in pairs)
    has_short_backs = median(len(back) for _, back in pairs) < (
        400 if question_share > 0.1 else 150
    )
    return (
        len(pairs) >= 3
        and fmean(is_prompt(front) for front, _ in pairs) >= 0.85
        and fmean(len(front) < len(back) for front, back in pairs) >= 0.6
        and list_share < 0.3
        and has_short_backs
    )


def read_pairs(text: str) -> ParsedNote:
    note = ParsedNote("pairs")
    paragraphs = split_paragraphs(text)
    pairs = pair_paragraphs(paragraphs)
    for front, back in pairs:
        note.add_card(front.line_number, ParsedCard(front.text, back.text))
    for line_number, text in sorted(set(paragraphs).difference(*pairs)):
        is_title = pairs and line_number < pairs[0][0].line_number
        note.report_skipped(line_number, text, "is taken as a title" if is_title else "has no back")
    return note


def read_prose(text: str, name: str) -> ParsedNote:
    """Make Markdown that shows the text as it is, with its headings and lists."""
    paragraphs = [paragraph.text for paragraph in split_paragraphs(text.expandtabs(4))]
    title = paragraphs.pop(0).strip() if len(paragraphs) > 1 and is_heading(paragraphs[0]) else name
    blocks = [
        f"## {escape_markdown(paragraph)}"
        if is_heading(paragraph) and number < len(paragraphs)
        else convert_paragraph(paragraph)
        for number, paragraph in enumerate(paragraphs, 1)
    ]
    return ParsedNote("prose", page=Page(name, title, "", "\n\n".join(blocks)))


def is_heading(text: str) -> bool:
    is_short = len(text) <= MAX_HEADING_LENGTH and "\n" not in text
    return is_short and not BULLET.match(text) and not re.search(r"[.,;:!。=]\W*$|=", text)


def convert_paragraph(paragraph: str) -> str:
    lines = []
    indents: list[int] = []
    for line in paragraph.split("\n"):
        if item := BULLET.match(line):
            indents = [*(indent for indent in indents if indent < len(item[1])), len(item[1])]
            marker = f"{item[2]}." if item[2] else "-"
            lines.append(f"{'    ' * (len(indents) - 1)}{marker} {escape_markdown(item[3])}")
        else:
            # A short line was ended on purpose; a long one was only wrapped.
            lines.append(escape_markdown(line) + ("  " if len(line) < 60 else ""))
    return "\n".join(lines).rstrip()
