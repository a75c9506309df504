"""Markdown that shows plain text as it was written."""

import re

from mlscope.content.latex.formulas import FORMULA

SYNTAX = re.compile(r"[\\`*_^{}\[\]<>#|~&]|^[=+-]|^\d+[.)](?= |$)")


def escape_markdown(text: str) -> str:
    """Keep the line breaks, and leave each `$formula$` for the page to convert."""
    return "  \n".join(_escape_line(line.strip()) for line in text.strip().split("\n"))


def _escape_line(line: str) -> str:
    formulas = (match for match in FORMULA.finditer(line) if match[0].startswith("$"))
    formula_indices = {index for match in formulas for index in range(*match.span())}

    def escape_match(match: re.Match[str]) -> str:
        return match[0] if match.start() in formula_indices else f"{match[0][:-1]}\\{match[0][-1]}"

    return SYNTAX.sub(escape_match, line)
