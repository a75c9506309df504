"""Pages that are made on demand: for a card, a challenge in progress or a faulty handout."""

from collections.abc import Sequence

from mlscope.content.concepts.page import Card, Page
from mlscope.content.latex.formulas import convert_formulas
from mlscope.content.markdown_escape import escape_markdown
from mlscope.labs.core.formatting import format_count
from mlscope.study.challenges import Attempt, format_portable_address

HINT_LINK, RESTART_LINK, SUBMIT_LINK = "challenge:hint", "challenge:restart", "challenge:submit"
MAX_LISTED_PROBLEMS = 5
HAND_IN_INSTRUCTIONS = (
    "To hand in, quit and run `mlscope handout submit FILE --name NAME --output answers.json`, "
    "with the handout's file and your name."
)


def build_card_page(card: Card) -> Page:
    link = f"\n\nSee [its concept](concept:{card.concept})." if card.concept else ""
    front, back = (escape_markdown(convert_formulas(side)) for side in (card.front, card.back))
    body = f"{front}\n\n---\n\n{back}{link}"
    return Page(card.id, "Card", card.deck, body, card.lab)


def format_handout_problems(problems: Sequence[str]) -> str:
    heading = f"**This handout has {format_count(len(problems), 'problem')}:**"
    items = [f"- {escape_markdown(problem)}" for problem in problems[:MAX_LISTED_PROBLEMS]]
    suffix = (
        ["`mlscope handout check` lists them all."] if len(problems) > MAX_LISTED_PROBLEMS else []
    )
    return "\n\n".join([heading, "\n".join(items), *suffix, "---", ""])


def build_challenge_page(attempt: Attempt, has_hint: bool, forbidden_names: Sequence[str]) -> Page:
    """`forbidden_names` are the settings that have changed although the stage fixes them."""
    challenge, directory = attempt.challenge, attempt.directory
    wrong_count = f"Wrong submissions: {attempt.wrong_count}." if attempt.wrong_count else ""
    if attempt.is_solved:
        address = format_portable_address(attempt.base, directory)
        parts = [
            challenge.explanation,
            f"Solved at `{address}`",
            wrong_count,
            "`c` offers another.",
            HAND_IN_INSTRUCTIONS if directory else "",
        ]
        return Page(challenge.id, "✓ Solved", "", "\n\n".join(parts), directory=directory)

    parts = []
    if attempt.feedback:
        parts.append(f"**{escape_markdown(attempt.feedback)}** {wrong_count}")
    elif forbidden_names:
        names = escape_markdown(", ".join(forbidden_names))
        parts.append(f"**You changed {names}, which this challenge does not allow.**")
    parts.append(escape_markdown(convert_formulas(challenge.goal)))
    if len(challenge.stages) > 1:
        parts.append(f"This is part {attempt.stage_index + 1} of {len(challenge.stages)}.")
    allowed = ", ".join(f"`{name}`" for name in attempt.stage.change)
    rule = f"You may step, and change {allowed}." if allowed else "You may only step."
    parts.append(f"{rule} Then press `u` to submit. {'' if attempt.feedback else wrong_count}")
    if challenge.hint:
        parts.append(f"Hint: {challenge.hint}" if has_hint else f"[Show a hint]({HINT_LINK})")
    parts.append(f"[Submit this state]({SUBMIT_LINK}) or [start again]({RESTART_LINK}).")
    return Page(challenge.id, "Challenge", "", "\n\n".join(parts), directory=directory)
