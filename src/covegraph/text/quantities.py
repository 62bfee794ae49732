"""Find numbers and their units in English text, and compare them."""

import math
import re
from typing import NamedTuple

from covegraph.text.dates import Agreement


class Unit(NamedTuple):
    measures: str
    size: float
    zero: float = 0


class Quantity(NamedTuple):
    start: int
    end: int
    value: float
    step: float  # the place of the last stated digit
    unit: Unit | None
    ordinal: bool
    hedge: str  # "about", "over", "under", "range" or ""


_METRE = "met(?:er|re)s?"
_HOURLY = "(?: per | an |/)h(?:our|r)?"
_DEGREES = "(?:[°º] ?|degrees? )"
# Longer spellings come first, because the first match wins.
_UNITS = {
    f"(?:km|kilo{_METRE}){_HOURLY}|kph": Unit("speed", 1 / 3.6),
    f"miles?{_HOURLY}|mph": Unit("speed", 0.44704),
    f"(?:km|kilo{_METRE})(?:/s| per second)": Unit("speed", 1000),
    "miles per second": Unit("speed", 1609.344),
    f"(?:m|{_METRE})(?:/s| per second)": Unit("speed", 1),
    "knots?": Unit("speed", 0.514444),
    f"km[²2]|(?:square|sq) (?:km|kilo{_METRE})": Unit("area", 1e6),
    f"m[²2]|(?:square|sq) (?:m|{_METRE})": Unit("area", 1),
    "(?:square|sq) mi(?:les?)?": Unit("area", 2_589_988),
    "hectares?|ha": Unit("area", 1e4),
    "acres?": Unit("area", 4046.856),
    "light[ -]years?": Unit("length", 9.4607e15),
    f"km|kilo{_METRE}": Unit("length", 1000),
    f"cm|centi{_METRE}": Unit("length", 0.01),
    f"mm|milli{_METRE}": Unit("length", 0.001),
    f"(?-i:m)|{_METRE}": Unit("length", 1),
    "miles?|mi": Unit("length", 1609.344),
    "yards?|yd": Unit("length", 0.9144),
    "feet|foot|ft": Unit("length", 0.3048),
    "inch(?:es)?": Unit("length", 0.0254),
    "kg|kilo(?:gram)?s?": Unit("mass", 1),
    "mg|milligrams?": Unit("mass", 1e-6),
    "(?-i:g)|grams?": Unit("mass", 0.001),
    "tonnes?|(?:metric )?tons?": Unit("mass", 1000),
    "pounds?|lbs?": Unit("mass", 0.45359237),
    "ounces?|oz": Unit("mass", 0.0283495),
    "lit(?:er|re)s?": Unit("volume", 1),
    "ml|millilit(?:er|re)s?": Unit("volume", 0.001),
    "seconds?|secs?": Unit("time", 1),
    "minutes?|mins?": Unit("time", 60),
    "hours?|hrs?|(?-i:h)": Unit("time", 3600),
    "days?": Unit("time", 86_400),
    "weeks?": Unit("time", 604_800),
    "months?": Unit("time", 2_629_800),
    "years?": Unit("time", 31_557_600),
    "decades?": Unit("time", 315_576_000),
    "centuries": Unit("time", 3_155_760_000),
    f"{_DEGREES}?(?:celsius|centigrade|(?-i:C))|℃": Unit("temperature", 1),
    f"{_DEGREES}?(?:fahrenheit|(?-i:F))|℉": Unit("temperature", 5 / 9, 32),
    "kelvins?|(?<= )(?-i:K)": Unit("temperature", 1, 273.15),
    "%|per ?cent": Unit("share", 1),
    r"\$|(?:US )?dollars?|USD": Unit("dollars", 1),
    "€|euros?|EUR": Unit("euros", 1),
    "£|GBP": Unit("sterling", 1),
    "¥|yen": Unit("yen", 1),
}


def _numbered(words: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * index for index, word in enumerate(words.split())}


_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = _numbered(
    f"zero one two three four five six seven eight nine ten eleven twelve {_TEENS}", 0
)
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6}
_SCALES |= {"billion": 10**9, "bn": 10**9, "trillion": 10**12}
_ORDINALS = (
    _numbered(
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth", 1
    )
    | _numbered(_TEENS.replace("teen", "teenth"), 13)
    | _numbered(_TENS.replace("ty", "tieth"), 20, 10)
)
_WORDS = _SMALL | _numbered(_TENS, 20, 10) | _ORDINALS
_HEDGES = {
    "about": r"about|around|approx(?:imately|\.)?|roughly|nearly|almost|circa|some|close to",
    "over": "over|more than|at least|above|greater than",
    "under": "under|less than|fewer than|at most|up to|below",
}

_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_FIRSTS = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth"
_TO_99 = rf"(?:(?:{_TENS.replace(' ', '|')})[ -](?:{_ONES}|{_FIRSTS})|{'|'.join(_WORDS)})\b"
_QUANTITY = re.compile(
    r"(?<![^\W\u3040-\u9fff])(?<!\d[.,])"
    rf"(?:(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _HEDGES.items())}) |(?P<tilde>~))?"
    r"(?P<minus>(?<![\w%])[-−]|minus )?(?:(?:US)?(?P<currency>[$€£¥]))?"
    r"(?:(?P<digits>(?:\d{1,3}(?:[, \u00a0\u202f]\d{3}(?!\d)){1,8}|\d{1,30}(?!\d))(?:\.\d{1,30})?)"
    rf"(?P<nth>st|nd|rd|th)?(?P<scales>(?: ?{_SCALE}){{0,2}})"
    rf"|(?P<words>(?!(?<=no )one|one of\b)(?:{_TO_99}|a(?= {_SCALE}))"
    rf"(?: {_SCALE}(?: (?:and )?{_TO_99})?){{0,8}}))"
    r"(?P<half> and a half(?! [mb]illion))?"
    rf"(?:[ \u00a0-]?(?P<unit>{'|'.join(_UNITS)}))?(?![^\W\u3040-\u9fff])",
    re.IGNORECASE,
)
_RANGE = re.compile(r" ?[-–—] ?| to ")


def find_quantities(text: str) -> list[Quantity]:
    """Numbers in order, in digits or words. Each end of "10 to 20 km" is one."""
    found: list[Quantity] = []
    for match in _QUANTITY.finditer(text):
        quantity = _read(match)
        if found and _is_range(text, found[-1], quantity):
            found[-1] = found[-1]._replace(hedge="range", unit=found[-1].unit or quantity.unit)
            quantity = quantity._replace(hedge="range")
        found.append(quantity)
    return found


def _is_range(text: str, low: Quantity, high: Quantity) -> bool:
    link = text[low.end : high.start]
    between = link == " and " and text[max(0, low.start - 8) : low.start].lower() == "between "
    return between or bool(_RANGE.fullmatch(link))


def _read(match: re.Match[str]) -> Quantity:
    words = re.findall(r"\w+", (match["words"] or match["scales"]).casefold())
    if match["digits"]:
        digits = re.sub(r"[,\s]", "", match["digits"])
        scale = math.prod(_SCALES.get(word, 1) for word in words)
        value, step = float(digits) * scale, scale / 10 ** len(digits.partition(".")[2])
    else:
        value, step = _add_up(words), _SCALES.get(words[-1], 1)
    if match["half"]:
        value, step = value + step / 2, step / 10
    spelling = match["currency"] or match["unit"] or ""
    units = (
        unit for form, unit in _UNITS.items() if re.fullmatch(f"(?i) (?:{form})", f" {spelling}")
    )
    return Quantity(
        *match.span(),
        value=-value if match["minus"] else value,
        step=step if step >= 1000 else min(step, 1),  # "two dozen" is exact
        unit=next(units, None) if spelling else None,
        ordinal=bool(match["nth"] or _ORDINALS.keys() & words),
        hedge=next((name for name in _HEDGES if match[name]), "about" if match["tilde"] else ""),
    )


def _add_up(words: list[str]) -> float:
    total = group = 0
    for word in words:
        scale = _SCALES.get(word)
        if scale is None:
            group += _WORDS.get(word, 0)
        elif scale < 1000:
            group = (group or 1) * scale
        else:
            total, group = total + (group or 1) * scale, 0
    return float(total + group)


def compare_quantities(claimed: Quantity, answer: Quantity) -> Agreement:
    """An answer agrees if, in the claim's unit, it rounds to the claimed number."""
    value, step = answer.value, answer.step
    converted = False
    if claimed.unit and answer.unit and claimed.unit != answer.unit:
        if claimed.unit.measures != answer.unit.measures:
            return "unknown"
        ratio = answer.unit.size / claimed.unit.size
        value, step = (value - answer.unit.zero) * ratio + claimed.unit.zero, step * ratio
        converted = True
    gap = abs(value - claimed.value)
    equal = math.isclose(value, claimed.value)
    if {claimed.hedge, answer.hedge} - {"", "about"}:
        return (
            "agree"
            if equal and claimed.hedge == answer.hedge
            else _compare_bound(claimed, value, answer)
        )
    if equal:
        return "agree"
    if converted and claimed.value == answer.value:
        return "differ"
    if claimed.ordinal != answer.ordinal:
        return "unknown"
    near = gap <= 0.05 * abs(claimed.value)
    if gap < claimed.step / 2 and (near or not converted):
        return "agree"
    if claimed.hedge and gap <= 0.1 * abs(claimed.value):
        return "agree"
    if near and (
        answer.hedge or _is_rounded(claimed, gap) or _is_rounded(answer, gap * answer.step / step)
    ):
        return "agree"
    if gap < max(step, claimed.step) / 2:
        return "agree" if near else "unknown"
    loose = (claimed.hedge or answer.hedge) and gap <= 0.25 * abs(claimed.value)
    # Without both units, 330 and 1,083 feet may be one height.
    return "unknown" if loose or _one_lacks_unit(claimed, answer) else "differ"


def _one_lacks_unit(claimed: Quantity, answer: Quantity) -> bool:
    units = [unit for unit in (claimed.unit, answer.unit) if unit]
    return len(units) == 1 and units[0].measures in (
        "length",
        "mass",
        "speed",
        "area",
        "temperature",
    )


def _is_rounded(quantity: Quantity, gap: float) -> bool:
    """Whether the zeros that end a large number such as 300,000 account for the gap."""
    digits = f"{abs(quantity.value):.0f}"
    zeros = len(digits) - len(digits.rstrip("0"))
    return len(digits) > 3 and zeros > 1 and gap < math.pow(10, zeros) / 2


def _compare_bound(claimed: Quantity, value: float, answer: Quantity) -> Agreement:
    if answer.hedge or claimed.hedge == "range" or value == claimed.value:
        return "unknown"
    return "agree" if (value > claimed.value) == (claimed.hedge == "over") else "differ"
