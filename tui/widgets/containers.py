"""Containers that their children cover, so that Textual need not style them for each frame."""

from textual.containers import Horizontal, Vertical


class Column(Vertical):
    BLANK = True


class Row(Horizontal):
    BLANK = True
