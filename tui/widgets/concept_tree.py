"""The concept list: topics that fold, their pages, and the user's own decks."""

from collections.abc import Mapping
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import Tree
from textual.widgets.tree import TreeNode

from mlscope.labs.core.panels import NamedRole
from mlscope.tui.rendering.lines import justify_ends
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.widgets.pane import convert_to_text

MARK_GLYPHS: dict[str, tuple[str, NamedRole]] = {
    "read": ("·", "muted"),
    "learned": ("✓", "good"),
    "due": ("!", "bad"),
}
CONTEXT_ROW_COUNT = 3


class ConceptTree(Tree[str], inherit_bindings=False):
    """A page's node holds its id. The stock bindings would take the lab's keys."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "cursor_down"),
        Binding("up,k", "cursor_up"),
        Binding("pagedown", "page_down"),
        Binding("pageup", "page_up"),
        Binding("enter", "select_cursor"),
    ]

    def __init__(self, theme: Theme, id: str | None = None) -> None:
        self.render_theme = theme
        self._topics: Mapping[str, Mapping[str, str]] = {}
        self._titles: dict[TreeNode[str], Mapping[str, str]] = {}
        """Each topic node's page titles, by id."""
        self._marks: Mapping[str, str] = {}
        self._page_id = ""
        super().__init__("", id=id, classes="box")
        self.show_root, self.show_guides, self.guide_depth = False, False, 2
        self.border_title = Text("Concepts", "bold")

    def show_topics(
        self, topics: Mapping[str, Mapping[str, str]], marks: Mapping[str, str], page_id: str
    ) -> None:
        """`topics` maps each topic to its page titles by id. `page_id` is the open page."""
        if topics is self._topics and (marks, page_id) == (self._marks, self._page_id):
            return
        needs_reveal = page_id != self._page_id or topics is not self._topics
        if topics is not self._topics:
            self.clear()
            self._titles = {self.root.add(Text(topic)): topics[topic] for topic in topics}
        self._topics, self._marks, self._page_id = topics, marks, page_id
        legend = self.render_theme.sanitize_text("· read ✓ learned ! due")
        self.border_subtitle = Text(legend) if marks else None
        self.root.expand()  # Also discards the cached lines, whose labels show the marks.
        if needs_reveal:
            self._reveal_open_page()

    def _reveal_open_page(self) -> None:
        for topic_node, titles in self._titles.items():
            if self._page_id in titles:
                self._add_pages(topic_node)
                topic_node.expand()
                self.get_node_at_line(0)  # Renumbers the lines after the expansion.
                self.cursor_line = topic_node.children[list(titles).index(self._page_id)].line
                self._scroll_to_cursor()
                return

    def on_tree_node_expanded(self, event: Tree.NodeExpanded[str]) -> None:
        self._add_pages(event.node)

    def _add_pages(self, topic_node: TreeNode[str]) -> None:
        """A topic gets its pages when it is first expanded, which keeps start-up short."""
        if not topic_node.children:
            for id, title in self._titles.get(topic_node, {}).items():
                topic_node.add_leaf(Text(title), id)

    def _scroll_to_cursor(self) -> None:
        context_count = min(CONTEXT_ROW_COUNT, max(0, self.size.height - 2))
        self.scroll_to(y=self.cursor_line - context_count, animate=False, force=True)

    def on_mouse_scroll_down(self) -> None:
        self.action_cursor_down()

    def on_mouse_scroll_up(self) -> None:
        self.action_cursor_up()

    def on_resize(self) -> None:
        if not 0 <= self.cursor_line - self.scroll_offset.y < self.size.height:
            self._scroll_to_cursor()

    def get_label_width(self, node: TreeNode[str]) -> int:
        return 1  # Labels are cut to the pane's width, so there is no need to measure them.

    def render_label(self, node: TreeNode[str], base_style: Style, style: Style) -> Text:
        theme, title = self.render_theme, str(node.label)
        is_cursor = self.has_focus and node is self.cursor_node
        if node.data is None:
            is_due = any(self._marks.get(id) == "due" for id in self._titles.get(node, ()))
            mark, text = "due" if is_due else "", f"{'▾' if node.is_expanded else '▸'} {title}"
            label = theme.make_segment(text, bold=True, reverse=is_cursor)
        else:
            mark, is_open = self._marks.get(node.data, ""), node.data == self._page_id
            text = f"{'›' if is_open else ' '} {title}"
            label = theme.make_segment(text, "accent" if is_open else "plain", reverse=is_cursor)
        glyphs = [theme.make_segment(*MARK_GLYPHS[mark])] if mark in MARK_GLYPHS else []
        width = self.size.width - (0 if node.data is None else self.guide_depth)
        return convert_to_text(justify_ends([label], glyphs, max(width, 1), theme))
