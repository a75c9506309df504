"""Opens an address as a view, for the explorer, `show` and exports alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from mlscope.content.errors import UserError, find_name
from mlscope.labs.core.address import Address, Step
from mlscope.labs.core.lab import DataNotice, Lab
from mlscope.labs.core.panels import DeferredPanel, Scene, StyledText, TextPanel, make_panel_id
from mlscope.labs.core.questions import Question
from mlscope.labs.core.registry import list_lab_ids, load_lab_class
from mlscope.labs.core.settings import SettingControl
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.labs.core.table_lab import TableLab


@dataclass(frozen=True, eq=False)
class View:
    lab: Lab
    step: int
    scene: Scene
    controls: Sequence[SettingControl]
    notices: Sequence[DataNotice]

    @property
    def address(self) -> Address:
        return self.lab.address.replace_step(self.step)

    @property
    def titles(self) -> list[str]:
        return [panel.title for panel in self.scene.panels]

    @property
    def panel_order(self) -> list[int]:
        """The panels' indices, with the one that the address names first."""
        front = self.find_panel_index(self.address.values.get("panel", self.scene.main_panel))
        return sorted(range(len(self.scene.panels)), key=lambda index: index != front)

    def find_panel_index(self, name: str) -> int | None:
        """Look a panel up by its id or else by its title, with spaces or hyphens, in any case."""
        names = [make_panel_id(text) for text in (*(p.id for p in self.scene.panels), *self.titles)]
        name = make_panel_id(name)
        return names.index(name) % len(self.titles) if name in names else None

    def build_deferred_panels(self) -> "View":
        """Return this view with a real panel in place of each `DeferredPanel`, and all metrics."""
        with np.errstate(all="ignore"):
            panels = [p.build() if isinstance(p, DeferredPanel) else p for p in self.scene.panels]
            metrics = {name: compute() for name, compute in self.scene.deferred_metrics.items()}
        metrics = {**self.scene.metrics, **metrics}
        scene = replace(self.scene, panels=panels, metrics=metrics, deferred_metrics={})
        return replace(self, scene=scene)

    @cached_property
    def question(self) -> Question | None:
        """A question about the next step, if the lab has one."""
        if self.step >= self.lab.last_step:
            return None
        with np.errstate(all="ignore"):
            question = self.lab.build_question(self.step)
        if question is None:
            return None
        question = replace(question, concept=question.concept or self.lab.concept)
        return question.shuffle_choices(
            f"{get_run_key(self.address)} {self.step} {question.prompt}"
        )


def open_run(address: Address, otherwise: Step = 0, clamp: bool = False) -> tuple[Lab, int]:
    """Run a lab, or reuse a recent run, and return it with the address's step.

    `otherwise` is the step if the address names none. `clamp` limits the step to the last one.
    """
    address = validate_address(address)
    # A diverging run overflows on purpose, and its caption says so better than a warning would.
    with np.errstate(all="ignore"):
        lab = _run_lab(get_run_key(address)).apply_view_settings(address)
        step = next(s for s in (address.step, lab.default_step, otherwise) if s is not None)
    if step == "last" or (clamp and step > lab.last_step):
        return lab, lab.last_step
    if step > lab.last_step:
        raise UserError(f"There is no step {step}: the last is {lab.last_step}.")
    return lab, step


def open_view(
    address: Address, otherwise: Step = 0, clamp: bool = False, defer: bool = False
) -> View:
    """Build the scene of the step that `open_run` returns.

    With `clamp`, a panel name that the scene lacks is ignored.
    With `defer`, the scene may hold a `DeferredPanel`.
    """
    lab, step = open_run(address, otherwise, clamp)
    with np.errstate(all="ignore"):
        scene, notices = lab.build_full_scene(step), lab.notices
        lines: list[str | StyledText] = [notice.detail for notice in notices]
        if isinstance(lab, TableLab) and lab.uses_table:
            reading = "; ".join(f"{key}: {value}" for key, value in lab.table.reading)
            lines.append(StyledText(lab.table.description or f"Read as {reading}.", "muted"))
        if lines:
            scene = replace(scene, panels=[*scene.panels, TextPanel("Data", lines)])
        view = View(lab, step, scene, lab.build_controls(), notices)
    panel_name = lab.address.values.get("panel")
    if panel_name is not None and not clamp and view.find_panel_index(panel_name) is None:
        find_name(panel_name, [panel.id for panel in scene.panels], "panel")
    return view if defer else view.build_deferred_panels()


def validate_address(address: Address) -> Address:
    """Return the address as its lab spells it, or reject an unknown lab or setting."""
    lab_id = find_name(address.lab, list_lab_ids(), "lab")
    return load_lab_class(lab_id).validate_address(replace(address, lab=lab_id))


def get_run_key(address: Address) -> str:
    """Return the part of an address that decides the run."""
    settings = load_lab_class(address.lab).get_settings()
    view_names = [name for name, setting in settings.items() if setting.view]
    return str(address.without("panel", *view_names).replace_step(None))


def move_to_step(address: Address, step: Step) -> Address:
    """Return the address of another step, without the settings that belonged to this one."""
    settings = load_lab_class(address.lab).get_settings()
    expired_names = [name for name, setting in settings.items() if setting.resets_on_step]
    return address.without(*expired_names).replace_step(step)


def get_evaluation_address(view: View) -> Address:
    """Return the state of the evaluation lab that has this view's model, table and split."""
    lab = view.lab
    if not isinstance(lab, SupervisedLab) or not lab.uses_table:
        raise UserError("Only a model that predicts a table's target can be evaluated.")
    values = view.address.table | {"data": lab.source_name}
    defaults = load_lab_class("evaluation")(Address("evaluation", values))
    for control in view.controls:
        is_shared = control.name in SupervisedLab.get_settings() and control.name != "row"
        if is_shared and getattr(lab, control.name) != getattr(defaults, control.name):
            values[control.name] = control.value
    address = Address("evaluation", values | lab.get_model_settings(view.step))
    if "data" not in view.address.values and lab.get_default_dataset()[1] and not address.features:
        return address.with_features([column.name for column in lab.columns])
    return address


def has_same_sample(view: View, address: Address) -> bool:
    """Return whether another lab takes as many of this view's table's rows as its own does."""
    first, second = view.lab, load_lab_class(address.lab)(address)
    assert isinstance(first, TableLab) and isinstance(second, TableLab)
    return len({min(lab.row_limit, first.table.row_count) for lab in (first, second)}) == 1


@lru_cache(maxsize=3)  # The open run, a pinned one, and the one before.
def _run_lab(run_key: str) -> Lab:
    address = Address.parse(run_key)
    lab = load_lab_class(address.lab)(address)
    lab.validate_values(view=False)
    lab.result = lab.run()
    lab.build_controls()  # Caches the defaults once, for all the views that copy this run.
    return lab


clear_run_cache = _run_lab.cache_clear
