"""The pickers that open a page: search, a deck's cards, challenges and a typed route."""

from functools import lru_cache, partial

from mlscope.content.concepts.library import load_all_pages
from mlscope.content.concepts.page import Card, Page
from mlscope.content.concepts.scope import describe_uncovered_subject
from mlscope.content.concepts.search import SearchIndex
from mlscope.content.errors import UserError
from mlscope.content.latex.formulas import convert_formulas
from mlscope.content.notes import repository
from mlscope.content.storage.store import Store
from mlscope.labs.core.address import parse_step
from mlscope.labs.core.routing import resolve_route
from mlscope.study.results import get_solved_challenges
from mlscope.tui.explorer.generated_pages import build_card_page
from mlscope.tui.explorer.state import ExplorerState
from mlscope.tui.screens.picker import Item, Picker, make_filter


def build_search_picker(state: ExplorerState) -> Picker:
    unlinked_ids = frozenset(repository.get_unlinked_ids(state.store))

    def find_items(text: str) -> list[Item]:
        if not text.strip():
            return [_make_item(state, page) for page in load_all_pages()]
        results = _build_search_index(state.store, unlinked_ids).search(text)
        items = [_make_item(state, result) for result in results]
        explanation = describe_uncovered_subject(text)
        return [Item(explanation), *items] if explanation else items

    return Picker("Search", find_items)


@lru_cache(maxsize=1)
def _build_search_index(store: Store, unlinked_ids: frozenset[str]) -> SearchIndex:
    """`unlinked_ids` is only part of the cache key."""
    return SearchIndex(repository.list_user_pages(store), repository.list_user_cards(store))


def _make_item(state: ExplorerState, result: Page | Card) -> Item:
    if isinstance(result, Page):
        return Item(result.title, result.topic, partial(state.open_page_by_id, result.id))
    front, back = convert_formulas(result.front), convert_formulas(result.back)
    return Item(front, back, lambda: state.open_page(build_card_page(result), True))


def build_deck_picker(state: ExplorerState, deck: str) -> Picker:
    cards = [card for card in repository.list_user_cards(state.store) if card.deck == deck]
    if not cards:
        raise UserError(f"{deck} has no cards.")
    return Picker(deck, make_filter(_make_item(state, card) for card in cards))


def build_challenge_picker(state: ExplorerState) -> Picker:
    """List a handout's challenges first, then the open page's, the open lab's and the rest."""
    handout = state.browser.handout
    pages = [*filter(None, [handout]), *load_all_pages(), *repository.list_user_pages(state.store)]
    solved_ids = get_solved_challenges(state.store)
    page_id = state.browser.page.id.partition("/")[0]
    ranked_items = []
    for page in pages:
        for challenge in page.challenges:
            lab_id, is_solved = challenge.start.partition(":")[0], challenge.id in solved_ids
            is_unrelated = page.id != page_id and lab_id != state.lab.address.lab
            source = "handout" if page is handout else lab_id
            label = f"{'✓' if is_solved else '○'} {source}: {convert_formulas(challenge.goal)}"
            item = Item(label, action=partial(state.start_challenge, challenge, page))
            group = 0 if page is handout else 1 + is_unrelated
            ranked_items.append(((group, is_solved, page.id != page_id), item))
    items = [item for _, item in sorted(ranked_items, key=lambda pair: pair[0])]
    solved_count = sum(rank[1] for rank, _ in ranked_items)
    return Picker(f"Challenges: {solved_count} of {len(items)} solved", make_filter(items))


def build_route_picker(state: ExplorerState) -> Picker:
    def open_route(text: str) -> None:
        if text.isdecimal() or text == "last":
            state.go_to_step(parse_step(text))
            return
        page, address = resolve_route(text.removeprefix("mlscope "))
        if page and page.path:
            state.open_handout(page)
        elif page:
            state.open_page(page, remember=True)
        elif address:
            state.open_typed_address(address)

    def find_items(text: str) -> list[Item]:
        if text.strip():
            return [Item(f"Go to {text}", action=partial(open_route, text.strip()))]
        address = str(state.lab.address)
        return [Item(address, "this address: Enter to edit it", completion=address)]

    return Picker("Go to", find_items, ["Type a step's number, a lab, a concept, or an address."])
