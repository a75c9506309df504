"""Search, data, challenges, export, source and help, through real key presses."""

import json

import pytest
from support.app_driver import LARGE, open_explorer

from mlscope.content.concepts.library import load_page
from mlscope.study.results import get_solved_challenges
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.screens.explorer_keys import describe_explorer_keys


@pytest.fixture(autouse=True)
def work_directory(tmp_path, monkeypatch):
    (work := tmp_path / "work").mkdir()
    monkeypatch.chdir(work)
    return work


@pytest.mark.parametrize(
    ("query", "concept"),
    [
        ("OOB", "out-of-bag"),
        ("L1", "lasso"),
        ("SGD", "stochastic-descent"),
        ("sensitivity", "recall"),
    ],
)
async def test_search_finds_other_names(query, concept):
    async with open_explorer() as ui:
        await ui.press("/", *query, "enter")
        assert ui.page.id == concept
        assert ui.view.address.lab == load_page(concept).lab.partition(":")[0]


async def test_search_says_what_is_outside_the_syllabus_and_takes_every_printable_key():
    async with open_explorer() as ui:
        await ui.press("/", *"LSTM")
        assert "outside this syllabus" in ui.words
        await ui.press("ctrl+u", *"q[b]?", "left", "backspace")
        assert "q[b?" in ui.screen
        await ui.press("end", *["backspace"] * 5)
        assert len(ui.app.screen_stack) == 1


async def test_the_palette_opens_labs_and_runs_commands():
    async with open_explorer("tree:data=iris") as ui:
        await ui.press("ctrl+p", *"bagging", "enter")
        assert ui.view.address.lab == "bagging" and "iris" in ui.screen
        await ui.press("ctrl+p", *"last step", "enter")
        assert ui.view.step == ui.view.lab.last_step


async def test_a_built_in_table_keeps_the_settings_that_suit_it():
    async with open_explorer("tree:max_depth=2,criterion=entropy") as ui:
        await ui.press("d", *"moons", "enter")
        assert "moons" in ui.screen and ui.view.lab.max_depth == 2
        await ui.press("d", *"curve", "enter")
        assert "curve" in ui.screen and ui.view.lab.criterion == "squared_error"


async def test_browsing_to_a_file_previews_it_and_asks_for_the_target(work_directory):
    (work_directory / "sub").mkdir()
    rows = [f"{k}.5;{k % 3}.25;{'ab'[k > 4]}" for k in range(10)]
    (work_directory / "sub" / "my table.csv").write_text("\n".join(["[b]size;noise;kind", *rows]))
    async with open_explorer() as ui:
        await ui.press("d", *"./s", "enter", "enter")
        assert "Which column" in ui.screen and "10 rows" in ui.screen and "0.5, 1.5" in ui.screen
        await ui.press(*"kind", "enter", *"noise", "enter", "ctrl+u", "enter", "right")
        assert ui.view.lab.data.feature_names == ["[b]size"] and "[b]size ≤ 5" in ui.words
        await ui.press("d", *"absent.csv", "enter")
        assert "absent.csv" in ui.words and "my table.csv" in ui.screen


async def test_a_challenge_gives_a_hint_and_is_solved_only_by_submitting():
    async with open_explorer("information-gain") as ui:
        await ui.press("c", "enter")
        assert "picnic" in ui.screen and "Show a hint" in ui.screen
        await ui.press("enter")
        assert "Hint: " in ui.screen
        await ui.press("u", "u")
        assert "Not yet" in ui.screen and "Wrong submissions: 2" in ui.read_pane("#page")
        await ui.press("-", "-")
        assert "Not yet" not in ui.screen and not get_solved_challenges(ui.state.store)
        await ui.press("u")
        assert "✓ Solved" in ui.screen
        solutions = get_solved_challenges(ui.state.store)
        assert "candidate=day" in solutions["information-gain/worst-question"]
        await ui.press("b")
        assert ui.page.title == "Information gain"
        await ui.press("u")
        assert "no challenge to submit to" in ui.screen


async def test_a_challenge_is_not_solved_by_other_settings():
    async with open_explorer("information-gain", LARGE) as ui:
        await ui.press("c", "enter", "-", "-")
        while ui.state.selected_control.name != "min_samples_leaf":
            await ui.press("]")
        await ui.press("+")
        assert "You changed min_samples_leaf" in ui.read_pane("#page")
        await ui.press("u")
        assert "Wrong submission 1" in ui.screen and not get_solved_challenges(ui.state.store)
        await ui.click("start again")
        assert "min_samples_leaf" not in ui.view.address.values


async def test_an_export_asks_before_it_overwrites(work_directory):
    async with open_explorer("tree:step=2") as ui:
        file = work_directory / "tree_step_2.json"
        await ui.press("e", *"json", "enter", "enter")
        assert json.loads(file.read_text())["caption"] == ui.view.scene.caption
        file.write_text("mine")
        await ui.press("e", *"json", "enter", "enter", "enter", "escape")
        assert file.read_text() == "mine"
        await ui.press("e", *"json", "enter", "enter", "down", "enter")
        assert json.loads(file.read_text())["step"] == 2
        await ui.press("e", *"svg", "enter", *"absent/x.svg", "enter")
        assert "Could not write" in ui.screen


async def test_the_command_is_copied_through_the_terminal():
    async with open_explorer("tree:max_depth=2,step=1") as ui:
        await ui.press("e", "enter")
        assert ui.app.clipboard == "mlscope tree:max_depth=2,step=1"


async def test_source_and_help_open_and_close():
    async with open_explorer("tree:step=1", (100, 80)) as ui:
        before = ui.screen
        await ui.press("s")
        assert "def " in ui.screen
        await ui.press("q", "?")
        for title, descriptions in describe_explorer_keys().items():
            assert all(text in ui.words for text in (title, *descriptions.values()))
        assert "ccp_alpha" in ui.screen
        await ui.press("q")
        assert ui.screen == before


async def test_source_is_not_broken_inside_a_name():
    async with open_explorer("bagging:step=3") as ui:
        await ui.press("s", "s")
        assert "self." in ui.screen and "self. ┃" not in ui.words


async def test_wide_help_has_two_columns():
    async with open_explorer("tree", LARGE) as ui:
        await ui.press("?")
        assert "Steps Data and models" in ui.words


async def test_a_subject_outside_the_syllabus_brings_no_stray_pages():
    async with open_explorer() as ui:
        await ui.press("/", *"LSTM")
        assert len(ui.app.screen_stack[-1].items) == 1
        assert "outside this syllabus" in ui.words


async def test_leaving_a_challenge_is_announced():
    async with open_explorer("information-gain") as ui:
        await ui.press("c", "enter")
        assert "- + change" in ui.screen and "b give up" in ui.screen
        await ui.press("escape")
        assert "You left the challenge" in ui.screen


@pytest.fixture
def people_table(work_directory):
    rows = [f"{k + 1},{k % 7}.5,{k % 3}.25,{'ab'[k % 7 > 3]}" for k in range(60)]
    (work_directory / "people.csv").write_text("\n".join(["id,size,noise,kind", *rows]))


async def test_space_ticks_a_feature_and_escape_returns_to_the_target(people_table):
    async with open_explorer() as ui:
        await ui.press("d", *"people.csv", "enter", "enter")
        assert "Predicting size" in ui.screen  # An id is not the first target on offer.
        await ui.press("escape", "down", "down", "enter", "down", "down", "down", "space")
        assert "[ ] noise" in ui.screen
        await ui.press("pageup", "enter")
        assert ui.view.lab.data.feature_names == ["size"] and len(ui.app.screen_stack) == 1


@pytest.mark.parametrize(
    ("keys", "highlighted", "other"),
    [(["d", "down"], "Your own file", "This table"), (["a", "right", "down"], "2) ", "1) ")],
)
async def test_the_highlighted_option_is_reversed_without_color(keys, highlighted, other):
    async with open_explorer("hierarchical:data=iris", theme=Theme(0)) as ui:
        await ui.press(*keys)
        positions = [ui.find_text(text) for text in (highlighted, other)]
        assert ["7" in ui.app.frame[y][x][1].attributes for x, y in positions] == [True, False]
