"""The stock `OptionList`, with a highlight that needs no color."""

from textual.style import Style
from textual.widgets import OptionList


class ReverseVideoOptionList(OptionList, inherit_bindings=False):
    def get_visual_style(self, *component_classes: str, partial: bool = False) -> Style:
        """Textual ignores `text-style: reverse` on an option."""
        style = super().get_visual_style(*component_classes, partial=partial)
        is_highlighted = "option-list--option-highlighted" in component_classes
        return style + Style(reverse=True) if is_highlighted else style
