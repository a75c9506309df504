"""A scene is what one step looks like, as plain data. Plots have a module of their own."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeAlias, TypeVar

if TYPE_CHECKING:  # Commands that print only text import this module, and numpy is slow to import.
    from mlscope.algorithms.arrays import Floats

T = TypeVar("T")

NamedRole: TypeAlias = Literal[
    "plain", "muted", "accent", "good", "bad", "train", "test", "other", "pinned"
]
StyleRole: TypeAlias = NamedRole | int
"""A semantic style, which decides the color and glyph. A number is a class or a series."""


@dataclass(frozen=True)
class StyledText:
    """Text with a style role. A class's text is drawn after its glyph."""

    text: str
    role: StyleRole = "plain"


@dataclass(frozen=True)
class SettingCursor:
    """Makes ↑ and ↓ in a panel give a setting one of two values, in place of scrolling."""

    setting: str
    up: str
    down: str

    @classmethod
    def from_options(cls, setting: str, options: Sequence[str], index: int) -> Self:
        """Return the cursor between the neighbors of `options[index]`, which stops at each end."""
        return cls(setting, options[max(index - 1, 0)], options[min(index + 1, len(options) - 1)])


def make_panel_id(title: str) -> str:
    return title.strip().casefold().replace(" ", "-")


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    """The standard term, in a word or two and the same at every step. It names the panel's tab."""
    _: KW_ONLY
    id: str = ""
    """What `panel=` in an address names, which never changes. By default, the lowercase title."""
    note: str = ""
    """A short footnote on how to read the panel."""
    cursor: SettingCursor | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", self.id or make_panel_id(self.title))


@dataclass(frozen=True, eq=False)
class TextPanel(Panel):
    """Lines of arithmetic or prose. A long line wraps under its own indent."""

    lines: Sequence[str | StyledText]
    marked: int | None = None
    """The line to keep in view."""


@dataclass(frozen=True, eq=False)
class TablePanel(Panel):
    columns: Sequence[str]
    rows: Sequence[Sequence[str | StyledText | float | None]]
    """Whole numbers are drawn as such, NaN as "undefined" and None as a blank."""
    marked: int | None = None


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    role: StyleRole = "train"
    remark: str = ""


@dataclass(frozen=True, eq=False)
class BarPanel(Panel):
    bars: Sequence[Bar]
    full_scale: float = 0
    """The value of a full bar, unless one is longer. Fix it for a run, so that steps compare."""
    marked: int | None = None


@dataclass(frozen=True, eq=False)
class MatrixPanel(Panel):
    """A matrix with labelled edges. NaN is an empty cell."""

    rows: Sequence[str | StyledText]
    columns: Sequence[str | StyledText]
    values: Floats
    row_title: str = ""
    column_title: str = ""
    decimals: int = 2
    shades: tuple[float, float] | None = None
    """The values of the lowest and the highest shade."""
    labels: Sequence[Sequence[StyledText | None]] | None = None
    """A cell's label is drawn before its value, and gives the value its role."""
    marked: tuple[int, int] | None = None


@dataclass(frozen=True, eq=False)
class TilePanel(Panel):
    """Many short texts, flowed in lines: one for each row of a table, say."""

    tiles: Sequence[StyledText]
    legend: Sequence[StyledText] = ()


@dataclass(frozen=True)
class TreeNode:
    lines: tuple[str, str]
    role: StyleRole
    parent: int | None
    children: Sequence[int]
    edge: str
    """The answer that leads here from the parent."""
    collapsed_label: str = ""
    """What stands for the node and all below it, where there is no room for them."""


@dataclass(frozen=True, eq=False)
class TreePanel(Panel):
    """A top-down tree, whose root is node 0. The marked node is always in view."""

    nodes: Sequence[TreeNode]
    marked: int = 0
    path: Sequence[int] = ()
    """Nodes to highlight, such as those that a row passes through."""


@dataclass(frozen=True)
class DendrogramLink:
    """A merge of two nodes. The leaves are numbered first, and then each link in order."""

    first: int
    second: int
    height: float
    role: StyleRole = "plain"


@dataclass(frozen=True, eq=False)
class DendrogramPanel(Panel):
    """A leaf on each line, with height increasing to the right. It may have several roots."""

    leaves: Sequence[StyledText]
    """From the top, in an order in which no branches cross."""
    links: Sequence[DendrogramLink]
    max_height: float
    cut: float | None = None
    """The height of a dashed line."""
    marked: int | None = None
    """The index of the link to highlight and to keep in view."""


@dataclass(frozen=True)
class NetworkUnit:
    name: str
    value: str = ""
    gradient: str = ""
    weights: Sequence[str] = ()
    """The label of the edge from each unit of the layer before."""


@dataclass(frozen=True, eq=False)
class NetworkPanel(Panel):
    """Fully connected layers, from the inputs on the left. The marked unit is always in view."""

    layers: Sequence[Sequence[NetworkUnit]]
    marked: tuple[int, int] | None = None
    """The indices of a layer and of a unit in it, whose incoming edges are labeled."""
    is_backward: bool = False
    """Label the marked unit's outgoing edges instead."""


@dataclass(frozen=True, eq=False)
class CyclePanel(Panel):
    """An even number of stages, clockwise in two columns from the top left."""

    stages: Sequence[str]
    results: Sequence[StyledText]
    """A few words on each stage that has been carried out."""
    returns: Sequence[tuple[int, int]]
    """The backward edges, as (from, to). Each joins neighbors, or two stages of the left column."""
    marked: int | None = None
    taken: tuple[int, int] | None = None
    """The backward edge to highlight."""


@dataclass(frozen=True, eq=False)
class SliderPanel(Panel):
    """A threshold on a score axis, between the histograms of a negative and a positive class."""

    ends: tuple[float, float]
    threshold: float
    classes: tuple[str, str]
    histograms: Sequence[Floats]
    """Each class's counts, in equal bins between the ends."""
    matrix: Floats
    """The confusion matrix, as [[TN, FP], [FN, TP]]."""


@dataclass(frozen=True, eq=False)
class DeferredPanel(Panel):
    """Stands in for a secondary panel whose many fits would delay the first picture.

    The explorer calls `build` in the background once the panel is on screen, and then opens the
    step again. So the run must keep those fits, and from then on give the real panel directly.
    """

    build: Callable[[], Panel]
    """Returns the real panel, which has the same id."""


@dataclass(frozen=True, eq=False)
class Scene:
    caption: str
    """This step's arithmetic with its real numbers, in at most about 300 characters."""
    metrics: Mapping[str, float]
    panels: Sequence[Panel]
    """The most important first: a small screen shows only that one."""
    main_panel: str = ""
    """The id of a later panel that leads at this step instead. The panels' numbers stay."""
    deferred_metrics: Mapping[str, Callable[[], float]] = field(default_factory=dict)
    """Further metrics, computed on demand since they need fits that this step does not."""


def make_placeholder(title: str, step: int) -> TextPanel:
    """Return the stand-in for a panel that a later step fills."""
    return TextPanel(title, [StyledText(f"Step {step} shows this.", "muted")])


@dataclass(frozen=True)
class VirtualSequence(Sequence[T], Generic[T]):
    """Computes an item from its index on each access, so a huge tree costs only what is drawn."""

    length: int
    compute_item: Callable[[int], T]

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: Any) -> Any:
        return self.compute_item(range(self.length)[index])
