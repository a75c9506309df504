"""One suite that every lab passes."""

import dataclasses
import inspect
import json
import re
from collections import Counter

import numpy as np
import pytest
from support.equation_checker import check_sums
from support.lab_helpers import iter_variants, open_test_view, sample_steps, use_new_run_cache
from support.rendering import assert_renders

from mlscope.labs.core.address import Address
from mlscope.labs.core.compare import compare_views
from mlscope.labs.core.panels import TextPanel
from mlscope.labs.core.reference import describe_lab
from mlscope.labs.core.registry import list_lab_ids, load_lab_class
from mlscope.labs.core.samples import format_query
from mlscope.labs.core.serialization import serialize_value, serialize_view
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.labs.core.view import open_view
from mlscope.tui.rendering.theme import Theme

MAX_CAPTION_LENGTH = 300  # Four lines at 80 columns.
MAX_PROMPT_LENGTH = 230  # Three lines.
TABLES = {"classification": "iris", "regression": "economy"}  # Large values test the digits.
NUMBER_PATTERN = re.compile(r"(-?\d[\d,]*\.?\d*(?:e-?\d+)?)(%?)")
SUPERVISED_LABS = [lab for lab in list_lab_ids() if issubclass(load_lab_class(lab), SupervisedLab)]

pytestmark = pytest.mark.usefixtures("large_run_cache")
every_lab = pytest.mark.parametrize("lab", list_lab_ids())
supervised_labs = pytest.mark.parametrize("lab", SUPERVISED_LABS)


def get_texts(view):
    """Return the caption, and the text of each panel of working."""
    panels = [panel for panel in view.scene.panels if isinstance(panel, TextPanel)]
    return [view.scene.caption, *("\n".join(serialize_value(panel.lines)) for panel in panels)]


def check_equations(view):
    """Check all the arithmetic in a scene's caption and working, and return how much there is."""
    return sum(map(check_sums, get_texts(view)))


def list_task_states(lab):
    for task in load_lab_class(lab).tasks:
        yield f"{lab}:data={'ratings' if lab == 'recommender' else TABLES[task]}"


def fingerprint_scene(view):
    return json.dumps(serialize_value(view.scene))


def assert_next_scene_answers(view):
    """The answer is a number or a name that the next scene shows, and each mistake is named."""
    question, next_view = view.question, open_view(view.address.replace_step(view.step + 1))
    assert len(question.prompt) <= MAX_PROMPT_LENGTH, question.prompt
    assert question.working and question.check_answer(question.answer_text).is_correct
    check_sums(question.working)
    if question.kind == "choice":
        assert len(set(question.choices)) == len(question.distractors) + 1 >= 2
        for distractor in question.distractors:
            verdict = question.check_answer(distractor.answer)
            assert not verdict.is_correct and verdict.feedback.startswith(distractor.mistake)
        return
    text = " ".join(get_texts(next_view)).replace("−", "-")
    numbers = [
        float(digits.replace(",", "")) / (100 if percent else 1)
        for digits, percent in NUMBER_PATTERN.findall(text)
    ]
    errors = np.abs(np.array([*numbers, *next_view.scene.metrics.values()]) - question.answer)
    assert (errors <= question.tolerance + 1e-9).any(), (str(view.address), question.prompt)


@every_lab
def test_each_step_renders_on_a_small_screen(lab):
    first = open_test_view(f"{lab}:step=0")
    assert len(set(first.titles)) == len({p.id for p in first.scene.panels}) == len(first.titles)
    assert len(first.titles) <= 9
    for step in range(first.lab.last_step + 1):
        view = open_test_view(f"{lab}:step={step}")
        assert any(map(str.isdigit, view.scene.caption))
        assert len(view.scene.caption) <= MAX_CAPTION_LENGTH
        assert view.titles == first.titles
        assert_renders(view)
        check_equations(view)


@every_lab
def test_the_run_result_is_frozen(lab):
    result = open_test_view(lab).lab.result
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(result, dataclasses.fields(result)[0].name, None)


@every_lab
def test_each_variant_renders_in_every_theme(lab):
    for address in iter_variants(lab):
        for step in sample_steps(open_view(address)):
            view = open_view(address.replace_step(step))
            assert len(view.scene.caption) <= MAX_CAPTION_LENGTH, str(view.address)
            assert_renders(view, Theme(0, is_ascii=True))
            check_equations(view)
            if view.question:
                assert_next_scene_answers(view)
        assert_renders(view, Theme(16), (24, 6))
        json.dumps(serialize_view(view), allow_nan=False)
        sources = [inspect.getsource(each) for each in view.lab.get_source_objects(step)]
        assert sources and all(sources)


@every_lab
def test_most_steps_ask_what_the_next_scene_shows(lab):
    last_step = open_test_view(lab).lab.last_step
    views = [open_test_view(f"{lab}:step={step}") for step in range(last_step)]
    views_with_questions = [view for view in views if view.question]
    assert len(views_with_questions) > last_step / 2
    for view in views_with_questions:
        assert_next_scene_answers(view)
    assert open_test_view(f"{lab}:step={last_step}").question is None


def test_the_right_choice_has_no_predictable_position():
    counts, expected = Counter(), Counter()
    for lab in list_lab_ids():
        for step in range(min(30, open_test_view(lab).lab.last_step)):
            question = open_test_view(f"{lab}:step={step}").question
            if question and question.choices:
                counts[question.choices.index(question.answer)] += 1
                expected.update(
                    dict.fromkeys(range(len(question.choices)), 1 / len(question.choices))
                )
    assert counts.total() > 50
    for position, mean in expected.items():
        assert abs(counts[position] - mean) <= 3 * mean**0.5 + 1


@supervised_labs
def test_an_explained_row_adds_up_and_takes_one_panel(lab):
    equation_count = 0
    for state in list_task_states(lab):
        unexplained = open_test_view(state)
        for step in sample_steps(unexplained):
            view = open_test_view(f"{state},row=2,step={step}")
            equation_count += check_equations(view)
            assert view.titles == ["Why", *unexplained.titles]
            if (view := open_test_view(f"{state},step={step}")).question:
                assert_next_scene_answers(view)
    assert equation_count


@supervised_labs
def test_a_new_row_gets_the_prediction_of_the_same_row_of_the_table(lab):
    for state in list_task_states(lab):
        view = open_test_view(state)
        data = view.lab.data
        fields = [
            variable.levels[int(value)] if variable.levels else repr(float(value))
            for variable, value in zip(data.variables, data.raw[1], strict=True)
        ]
        for step in sample_steps(view):
            new = open_view(view.address.replace_step(step).set("query", format_query(fields)))
            expected = view.lab.predict(step, data.X[:3]).values[1]
            assert new.scene.metrics["prediction"] == pytest.approx(expected)
            assert new.titles[0] == "Why"
            check_equations(new)
            assert_renders(new)


@pytest.mark.parametrize(
    "state",
    [
        "bagging:data=engel,max_depth=1,holdout=0.3,n_estimators=23,row=1",
        "boosting:data=blobs,learning_rate=2,noise=0,holdout=0.4,seed=50,step=4",
        "boosting:data=five,method=gradient,task=classification,learning_rate=1,step=20",
        "boosting:data=longley,method=xgboost,subsample=0.9,seed=82,step=2",
        "knn:data=houses,p=0.5,weights=distance,step=1",
        "linear:degree=3,holdout=0,row=300,step=35",
        "overfitting:noise=7,row=1,step=3",
    ],
)
def test_equations_that_magnify_rounding_add_up(state):
    assert check_equations(open_test_view(state))


@every_lab
def test_going_back_equals_going_forward(lab):
    steps = sample_steps(open_test_view(lab))
    forward = [fingerprint_scene(open_test_view(f"{lab}:step={step}")) for step in steps]
    with use_new_run_cache():
        back = [fingerprint_scene(open_test_view(f"{lab}:step={step}")) for step in steps[::-1]]
    assert forward == back[::-1]
    assert len(set(forward)) == len(steps)


@every_lab
def test_each_setting_changes_the_scene(lab):
    def changes_scene(address, control):
        before = fingerprint_scene(open_view(address, "last"))
        adjacent = [control.get_adjacent_value(control.value, sign) for sign in (-1, 1)]
        extremes = map(str, [*control.values[:1], *control.values[-1:]])
        values = [
            value for value in dict.fromkeys([*adjacent, *extremes]) if value != control.value
        ]
        views = (open_view(address.set(control.name, value), "last") for value in values)
        return any(fingerprint_scene(view) != before for view in views)

    listed, effective = set(), {"query"}  # It has no values to move through, and its own test.
    for address in iter_variants(lab):
        if lab == "tuning":  # Each run is a whole search, so fit fewer models to fewer rows.
            address = address.set("rows", "100").set("cv", "2")
        for control in open_view(address).controls:
            listed.add(control.name)
            if control.name not in effective and changes_scene(address, control):
                effective.add(control.name)
    assert listed | {"query"} == effective


@every_lab
def test_two_runs_compare(lab):
    view = compare_views(open_test_view(f"{lab}:step=1"), open_test_view(lab))
    assert "Compare" in view.titles
    assert_renders(view)


@every_lab
def test_the_reference_gives_the_defaults_that_the_lab_opens_with(lab):
    opened = open_view(Address(lab)).lab
    expected = {name: serialize_value(getattr(opened, name)) for name in opened.get_settings()}
    assert {each["name"]: each["default"] for each in describe_lab(lab)["settings"]} == expected
