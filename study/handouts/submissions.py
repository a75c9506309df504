"""A student's submission: a name, and the address that solved each challenge."""

import json
from pathlib import Path
from typing import NamedTuple

from mlscope.content.concepts.page import Challenge, Page
from mlscope.content.concepts.parse import escape_control_characters
from mlscope.content.errors import UserError
from mlscope.content.storage.store import Store
from mlscope.study.results import get_solved_challenges, get_submitted_goals

MAX_SUBMISSION_BYTES = 1_000_000
MAX_NAME_LENGTH = 200


class Submission(NamedTuple):
    name: str
    challenges: dict[str, str]
    """Addresses, by the challenge's id as the handout writes it."""


def get_local_id(challenge: Challenge) -> str:
    """Return a challenge's id without its page's, which depends on where the file is."""
    return challenge.id.partition("/")[2]


def build_submission(store: Store, page: Page, name: str) -> Submission:
    solved, goals = get_solved_challenges(store), get_submitted_goals(store)
    store.ensure_readable()
    # A handout that was moved or downloaded again has a new page id, but the same goals.
    addresses_by_goal = {
        (challenge_id.partition("/")[2], goals.get(challenge_id)): address
        for challenge_id, address in solved.items()
    }
    addresses = {}
    for challenge in page.challenges:
        local_id = get_local_id(challenge)
        if address := solved.get(challenge.id) or addresses_by_goal.get((local_id, challenge.goal)):
            addresses[local_id] = address
    return Submission(_validate_name(name), addresses)


def read_submission(path: Path) -> Submission:
    """Return the name and the addresses in a file. Whatever else it holds is ignored."""
    try:
        if not path.is_file():
            raise UserError("It is not a regular file.")
        if path.stat().st_size > MAX_SUBMISSION_BYTES:
            raise UserError(f"It is over {MAX_SUBMISSION_BYTES // 10**6} MB.")
        fields = json.loads(path.read_bytes())
    except OSError as error:
        raise UserError(f"{error.strerror}.") from None
    except (ValueError, RecursionError):
        raise UserError("It is not the JSON that `handout submit` prints.") from None
    match fields:
        case {"name": str(name), "challenges": dict(addresses)}:
            text_addresses = {id: text for id, text in addresses.items() if isinstance(text, str)}
            return Submission(_validate_name(name), text_addresses)
    raise UserError('It needs a "name" and "challenges", as `handout submit` prints them.')


def _validate_name(raw_name: str) -> str:
    name = escape_control_characters(" ".join(raw_name.split()))
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise UserError(f"A name has from 1 to {MAX_NAME_LENGTH} characters, not {len(name):,}.")
    return name
