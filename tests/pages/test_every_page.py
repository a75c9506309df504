"""Every link opens, every claim holds, and every challenge can be solved with the keys."""

import re

import numpy as np
import pytest
from sklearn.model_selection import train_test_split
from support.lab_helpers import open_test_view

from mlscope.content.concepts.library import get_concept_topics, load_all_pages, load_page
from mlscope.content.concepts.parse import find_links
from mlscope.labs.core.address import Address
from mlscope.labs.core.conditions import evaluate_condition
from mlscope.labs.core.registry import list_lab_ids
from mlscope.labs.core.view import move_to_step, open_view
from mlscope.study.challenges import start_attempt

PAGES = load_all_pages()
CHALLENGES = [challenge for page in PAGES for challenge in page.challenges]
PYTHON_BLOCK = re.compile(r"```python\n(.*?)```", re.DOTALL)
PANEL_MENTION = re.compile(r"\b[Tt]he ([A-Z][\w-]*(?: [a-z]+)?) panel")
pytestmark = pytest.mark.usefixtures("large_run_cache")
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.id)


def test_every_concept_has_a_page_and_every_lab_two_challenges():
    assert [page.id for page in PAGES] == list(get_concept_topics())
    labs = [Address.parse(challenge.start).lab for challenge in CHALLENGES]
    assert all(labs.count(lab) >= 2 for lab in list_lab_ids())


@every_page
def test_a_page_has_a_summary_a_formula_cards_and_valid_labs(page):
    assert len(page.summary) <= 220 and page.summary.endswith(".")
    assert 120 <= len(page.body.split()) <= 480
    assert page.formula and len(page.cards) >= 2
    assert set(page.prerequisites) <= get_concept_topics().keys() - {page.id}
    for address in {page.lab, *(card.lab for card in page.cards)}:
        assert open_view(Address.parse(address)).scene.caption


@every_page
def test_links_open_and_their_claims_hold(page):
    lab_links = [link for link in find_links(page.body) if not link.address.startswith("concept:")]
    assert lab_links
    for link in find_links(page.body):
        if link not in lab_links:
            assert link.address.removeprefix("concept:") in get_concept_topics()
            continue
        view = open_view(Address.parse(link.address))
        assert link.condition, f"{link.text!r} claims nothing"
        assert evaluate_condition(link.condition, view), (link, view.scene.metrics)


@pytest.mark.parametrize("page", [p for p in PAGES if "```python" in p.body], ids=lambda p: p.id)
@pytest.mark.filterwarnings("error::FutureWarning")
def test_python_blocks_run(page):
    X = np.random.default_rng(0).normal(size=(80, 5))
    y = (X[:, 0] + X[:, 1] > 0).astype(int)
    names = ("X", "y", "X_train", "X_test", "y_train", "y_test")
    values = (X, y, *train_test_split(X, y, random_state=0))
    for source in PYTHON_BLOCK.findall(page.body):
        exec(source, dict(zip(names, values, strict=True)))


@every_page
def test_the_panels_that_a_page_names_exist(page):
    addresses = [link.address for link in find_links(page.body)]
    addresses += [page.lab, *(challenge.start for challenge in page.challenges)]
    views = [open_view(Address.parse(each)) for each in addresses if "concept:" not in each]
    titles = tuple({title for view in views for title in view.titles})
    texts = [page.body, *(f"{c.goal} {c.hint} {c.explanation}" for c in page.challenges)]
    for words in PANEL_MENTION.findall(" ".join(texts)):
        assert words.endswith(titles), words


def is_reachable(control, expected):
    """Return whether repeated presses of - or + lead to the expected value."""
    for direction in (1, -1):
        value = control.value
        for _ in range(len(control.values) + 1):
            if (value := control.get_adjacent_value(value, direction)) == expected:
                return True
    return False


@pytest.mark.parametrize("challenge", CHALLENGES, ids=lambda challenge: challenge.id)
def test_a_challenge_starts_unsolved_and_can_be_solved(challenge):
    assert challenge.hint and challenge.explanation
    view = open_view(Address.parse(challenge.start))
    attempt = start_attempt(challenge, load_page(challenge.id.partition("/")[0]))
    for stage_index, stage in enumerate(challenge.stages):
        attempt = attempt.judge_address(view.address)
        assert attempt.stage_index == stage_index
        solution = Address.parse(f":{stage.solution}")
        for name, value in solution.values.items():
            control = next(control for control in view.controls if control.name == name)
            assert is_reachable(control, value), f"{value} is not one of {name}'s slider values"
            view = open_view(view.address.set(name, value), clamp=True)
        if solution.step is not None:
            view = open_test_view(str(move_to_step(view.address, solution.step)))
        attempt = attempt.judge_address(view.address)
        assert attempt.stage_index == stage_index + 1, (attempt.feedback, view.scene.metrics)
    assert attempt.is_solved
