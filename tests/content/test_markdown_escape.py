import pytest

from mlscope.content.markdown_escape import escape_markdown
from mlscope.tui.rendering.output import format_text
from mlscope.tui.rendering.page import draw_page
from mlscope.tui.rendering.theme import Theme


def render_escaped(text):
    return format_text(draw_page(escape_markdown(text), 100, Theme(0, False)).lines).rstrip()


@pytest.mark.parametrize(
    "text",
    [
        r"2*3*4 <b>and</b> [x](tree:step=1) &amp; a_b_ \(y\) `z` ~~no~~",
        "[x^2] and [{a}] cost $5 and $6",
        "12. twelve\n3) three\n- dash\n+ plus\n# hash\n> quote\n===",
        "a | b\n--|--\n1 | 2",
    ],
)
def test_text_is_shown_as_written(text):
    assert render_escaped(text) == text


def test_formulas_are_converted_or_else_shown_as_written():
    assert render_escaped(r"$\alpha_i$ *is* $\unknown_i$") == r"αᵢ *is* $\unknown_i$"
