"""The preprocessing lab's panels."""

import math
from functools import lru_cache

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.labs.core.formatting import format_compact
from mlscope.labs.core.panels import Bar, BarPanel, DeferredPanel, Panel, StyledText, TablePanel
from mlscope.labs.preprocessing.result import PreprocessingResult
from mlscope.labs.preprocessing.transforms import Stage

STAGE_NAMES = ("no transform", "+ imputation", "+ encoding", "+ log", "+ scaling", "+ balancing")
EXAMPLE_ROW_COUNT = 8
MAX_FEATURES = 40


def build_comparison(result: PreprocessingResult, step: int) -> TablePanel:
    """Set one row's features before this step beside those after it."""
    before, after = (
        {name: cells[0] for name, cells in zip(*_transform_rows(result, each), strict=True)}
        for each in (step - 1, step)
    )
    rows: list[list[str | StyledText]] = []
    for name in list(before | after)[:MAX_FEATURES]:
        old, new = before.get(name, ""), after.get(name, "")
        rows.append([name, old, StyledText(new, "plain" if new == old else "accent")])
    rows.sort(key=lambda row: row[2] == StyledText(str(row[1])))
    row_number = result.data.row_indices[_choose_rows(result)[0]] + 1
    note = f"row {row_number:,}; changed values come first"
    return TablePanel("One row", ["feature", "before", "after"], rows, note=note)


def build_table(result: PreprocessingResult, title: str, step: int) -> TablePanel:
    names, columns = _transform_rows(result, step)
    rows = list(zip(*columns[:MAX_FEATURES], strict=True))
    return TablePanel(title, names[:MAX_FEATURES], rows, note=f"{len(rows)} training rows")


def build_score_chart(result: PreprocessingResult, step: int) -> Panel:
    """The caption needs two stages' scores. Until this chart leads, it defers the earlier ones."""

    def build() -> BarPanel:
        bars = [
            Bar(name, result.score_stage(stage), "accent" if stage == step else "train")
            for stage, name in enumerate(STAGE_NAMES[: min(step, result.last_stage) + 1])
        ]
        if step == result.last_step:
            bars.append(Bar("with the leak", result.leaked_score, "bad"))
        return BarPanel("Scores", bars, 1, note=f"cross-validated {result.score_label}")

    is_needed = step > Stage.SCALING or result.is_scored_through(step - 2)
    return build() if is_needed else DeferredPanel("Scores", build)


def _choose_rows(result: PreprocessingResult) -> list[int]:
    """Return a few training rows, starting with one that has a missing value if any has."""
    data = result.data
    first = int(data.train[np.isnan(data.raw[data.train]).any(axis=1).argmax()])
    indices = dict.fromkeys([first, *data.train[:EXAMPLE_ROW_COUNT].tolist()])
    return list(indices)[:EXAMPLE_ROW_COUNT]


@lru_cache(maxsize=4)
def _transform_rows(result: PreprocessingResult, step: int) -> tuple[list[str], list[list[str]]]:
    """Return each column's name and cells. One that no transform has reached is as in the table."""
    data, raw = result.data, result.data.raw[_choose_rows(result)]
    names: list[str] = []
    columns: list[list[str]] = []
    transformed: list[int] = []
    if step > Stage.RAW:
        preprocessor = result.get_pipeline(step).preprocessor
        names = [
            name.removeprefix("log ")
            for name in preprocessor.list_names(data.variables, data.classes)
        ]
        columns = [_format_cells(values) for values in preprocessor.transform(raw).T]
        transformed = [*preprocessor.numeric_columns, *preprocessor.category_columns]
    for column, variable in enumerate(data.variables):
        if column not in transformed:
            names.append(variable.name)
            cells = (
                [variable.levels[int(code)] for code in raw[:, column]] if variable.levels else None
            )
            columns.append(cells or _format_cells(raw[:, column]))
    return names, columns


def _format_cells(values: Floats) -> list[str]:
    return ["missing" if math.isnan(value) else format_compact(value) for value in values]
