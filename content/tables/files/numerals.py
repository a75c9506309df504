"""Parse one formatted number: 1,234.5 or 1.234,5 or ($12) or 15% or −3 kg."""

import re
from typing import Literal, NamedTuple

DecimalMark = Literal[".", ","]

CURRENCY = r"(?:[A-Z]{0,2}[$¢£¥\u20a0-\u20bf]|USD|EUR|GBP|CHF|INR|Rs\.?)"
OPTIONAL_UNIT = re.compile(rf"{CURRENCY}|%|")
UNIT = rf"{CURRENCY}|%|°[CF]?|[kcm]?m|[km]?g|ml|ms|lbs?|(?<= )[^\W\d]{{1,10}}(?:/[a-z]+)?"
NUMERAL = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+]?) ?(?P<before>{CURRENCY})? ?(?P<inner>-?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<power>[eE][-+]?[0-9]+)?"
    rf"(?P<trailing>-?) ?(?P<after>{UNIT})?(?(open)\))"
)
# Digit groups have three digits or, in the Indian system, two before the last three.
DIGITS = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}(?:([{other}' ])(?:[0-9]{{3}}\2)*|,(?:[0-9]{{2}},)+)[0-9]{{3}})"
        rf"(?:[{mark}]([0-9]*))?"
    )
    for mark, other in (".,", ",.")
}
OTHER_DECIMAL_MARK: dict[DecimalMark, DecimalMark] = {".": ",", ",": "."}
# A censored value: 90+, <0.01, "under 18" or "65 and over".
BOUND = re.compile(
    r"(?:[<>]=?|[≤≥＜＞]|(?:over|under|above|below|(?:more|less) than) )(.+)"
    r"|(.+?)(?:[+＋]|以上|以下"
    r"| (?:or|and|&) (?:more|less|over|under|above|below|older|younger|up))",
    re.IGNORECASE,
)
INFINITY = re.compile(r"[-+]?(?:inf|infinity|∞)", re.IGNORECASE)
TO_ASCII = str.maketrans(
    "−–’％，．－０１２３４５６７８９\u00a0\u202f\u2009", "--'%,.-0123456789   "
)


class Numeral(NamedTuple):
    value: float
    unit: str = ""
    is_grouped: bool = False
    """Whether it has thousands separators."""
    is_accounting: bool = False
    """Whether it is negative by parentheses or by a trailing minus sign."""
    mark: DecimalMark | None = None
    """The decimal mark that it was read with, if it holds a point or a comma."""
    is_bound: bool = False
    """Whether the true value is only known to lie beyond it."""


def parse_numeral(cell: str, mark: DecimalMark = ".") -> Numeral | None:
    """Parse a cell with the decimal mark `mark` or, if that fails, with the other one."""
    cell = cell.strip() if cell.isascii() else cell.strip().translate(TO_ASCII)
    match = NUMERAL.fullmatch(cell) if len(cell) < 400 else None
    if match is None:
        return Numeral(float("inf")) if INFINITY.fullmatch(cell) else None
    bracket, sign, before, inner, digits, power, trailing, after = match.groups("")
    minus_count = len(bracket + inner + trailing) + (sign == "-")
    if not (parts := DIGITS[mark].fullmatch(digits)):
        mark = OTHER_DECIMAL_MARK[mark]
        parts = DIGITS[mark].fullmatch(digits)
    if parts is None or minus_count > 1:
        return None
    whole, separator, fraction = parts.groups("")
    is_grouped = bool(separator) or "," in whole
    value = float(f"{'-' * minus_count}{whole.replace(separator or ',', '')}.{fraction}{power}")
    has_mark = "." in digits or "," in digits
    return Numeral(
        value, before + after, is_grouped, bool(bracket or trailing), mark if has_mark else None
    )


def parse_bound(cell: str, mark: DecimalMark = ".") -> Numeral | None:
    match = BOUND.fullmatch(cell) if len(cell) < 40 else None
    numeral = parse_numeral(match[1] or match[2], mark) if match else None
    return numeral and numeral._replace(is_bound=True)


def is_number(cell: str) -> bool:
    return parse_numeral(cell) is not None


def format_stored_number(value: float) -> str:
    """Return text for a value that was stored as a number, which no decimal mark can misread."""
    text = repr(value).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
