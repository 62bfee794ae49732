"""Figures that look alike and are not: 50 mg and 50 mcg, $4.2B and $4.2M, 9 p.m. and 9 a.m.

A judge sees that 50 is not 60, but may take the same digits for the same amount.
"""

import re
from functools import cache
from typing import Any, NamedTuple

_SCALES = {"k": 3, "thousand": 3, "万": 4, "m": 6, "million": 6, "亿": 8}
_SCALES |= {"b": 9, "bn": 9, "billion": 9, "trillion": 12}
_FIGURE = re.compile(
    r"(?P<minus>(?<![\w)])[-−])?(?P<currency>[$£€¥])?(?<![\d.,:])(?P<digits>\d+(?:[.,:]\d+)*)"
    r"(?: ?(?P<scale>thousand|[mb]illion|trillion|bn|万|亿|(?(currency)[kmb]\b|(?!))))?"
    r"(?: ?(?P<half>[ap])\.?m\b| ?(?P<unit>(?:°|degrees )?[a-zµμ/]+))?",
    re.IGNORECASE,
)
_TIME = re.compile(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]?\d)(?![\d:])")
_NUMBERS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_SPELLED = re.compile(rf"\b(?:{'|'.join(_NUMBERS)})\b", re.IGNORECASE | re.ASCII)
_TEMPERATURE = re.compile(r"degrees ([cfk]|celsius|centigrade|fahrenheit|kelvin)", re.IGNORECASE)
_NO_UNITS = {"a", "as", "at", "in"}  # to a library of units, these are years, inches and so on


class _Figure(NamedTuple):
    digits: str
    minus: bool
    scale: int
    currency: str
    half: str  # of the day
    unit: str


def lookalike(statement: str, source: str) -> bool:
    """Whether the source has the digits of a figure in the statement only as another amount."""
    theirs = _figures(source)
    for ours in _figures(statement):
        twins = [figure for figure in theirs if figure.digits == ours.digits]
        if twins and all(_differ(ours, twin) for twin in twins):
            return True
    return False


def on_its_clock(statement: str, source: str) -> str:
    """The source with 21:00 as 9:00 p.m., if the statement tells the time in that way."""

    def twelve_hour(time: re.Match[str]) -> str:
        hour = int(time[1])
        return f"{hour % 12 or 12}:{int(time[2]):02} {'a' if hour < 12 else 'p'}.m."

    is_twelve_hour = any(figure.half for figure in _figures(statement))
    has_own = any(figure.half for figure in _figures(source))
    return _TIME.sub(twelve_hour, source) if is_twelve_hour and not has_own else source


def spellings(text: str) -> set[str]:
    """The digits with which the text's figures may be restated: rounded, or on another clock."""
    found = set()
    for figure in _figures(text):
        hour, colon, _ = figure.digits.partition(":")
        if (colon or figure.half) and hour.isdigit() and len(hour) <= 2:
            found |= {str(int(hour) % 12 or 12), str(int(hour) % 12 + 12), "00"}
        elif re.fullmatch(r"\d{1,9}(\.\d+)?", figure.digits):
            found |= {f"{float(figure.digits):.{places}f}" for places in range(3)}
    return found | {each.replace(".", ",") for each in found}


def in_digits(text: str) -> str:
    return _SPELLED.sub(lambda word: str(_NUMBERS.index(word[0].lower()) + 2), text)


def _figures(text: str) -> list[_Figure]:
    return [
        _Figure(
            found["digits"].replace(",", "."),
            bool(found["minus"]),
            _SCALES.get((found["scale"] or "").lower(), 0),
            found["currency"] or "",
            (found["half"] or "").lower(),
            found["unit"] or "",
        )
        for found in _FIGURE.finditer(text)
    ]


def _differ(one: _Figure, other: _Figure) -> bool:
    """What only one of them states, such as a currency, is no difference."""
    pairs = (one.scale, other.scale), (one.currency, other.currency), (one.half, other.half)
    if one.minus != other.minus or any(a and b and a != b for a, b in pairs):
        return True
    if not (one.unit and other.unit) or one.unit == other.unit:
        return False
    ours, theirs = _unit(one.unit), _unit(other.unit)
    return bool(ours and theirs and ours != theirs and ours.is_compatible_with(theirs))


@cache
def _unit(word: str) -> Any:
    if scale := _TEMPERATURE.fullmatch(word):
        word = f"°{scale[1][0].upper()}"
    try:
        return None if word in _NO_UNITS else _units().parse_units(word)
    except Exception:  # most words after a number are no unit, which pint reports in many ways
        return None


@cache
def _units() -> Any:
    from pint import UnitRegistry  # here, since it takes half a second

    return UnitRegistry()
