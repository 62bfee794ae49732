"""Find dates in English text, and compare them."""

import re
from typing import Literal, NamedTuple

Agreement = Literal["agree", "differ", "unknown"]


class Date(NamedTuple):
    start: int
    end: int
    years: tuple[int, int] | None  # first and last; negative before the common era
    month: int | None = None
    day: int | None = None
    # "period" is some time in a decade or century; "swappable" is 4/5/1929.
    form: Literal["point", "range", "period", "swappable"] = "point"


_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?P<month>january|february|march|april|may|june|july|august|september|october|november"
    r"|december|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)"
)
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_ERA = r"(?: ?(?P<era>BCE?|B\.C\.(?:E\.)?|AD|A\.D\.|CE))"
_YEAR = rf"(?P<year>\d{{3,4}}|\d\d?(?= ?B\.?C| ?AD)){_ERA}?"
_RECENT = r"(?:1\d|20)\d\d"
_FORMS = [
    re.compile(rf"(?<![\w$€£¥])(?<!\d[.,]){form}(?![^\W\u3040-\u9fff]|[.,]\d|%)", re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})[-/](?P<month>1[0-2]|0?[1-9])[-/](?P<day>3[01]|[12]\d|0?[1-9])",
        rf"{_DAY}[/.-](?P<either>3[01]|[12]\d|0?[1-9])[/.-](?P<year>\d{{4}})",
        rf"{_DAY}\s(?:of\s)?{_MONTH},?\s{_YEAR}",
        rf"{_MONTH}\s(?:the\s)?{_DAY},?\s{_YEAR}",
        rf"(?P<year>{_RECENT}),?\s{_MONTH}\s{_DAY}",
        rf"{_MONTH},?\s(?:of\s)?{_YEAR}",
        rf"{_DAY}\s(?:of\s)?(?!(?-i:may)){_MONTH}",
        rf"{_MONTH}\s{_DAY}",
        rf"(?:between (?=\d+ and))?(?P<year>{_RECENT})"
        rf"(?: ?[-–—] ?| to | until |(?<=between \d{{4}}) and )(?P<last>{_RECENT}|\d\d){_ERA}?",
        r"(?P<decade>(?:1\d|20)\d0)['’]?s",
        rf"(?P<century>\d\d?)(?:st|nd|rd|th)[ -]century{_ERA}?",
        rf"(?P<year>\d{{1,4}}){_ERA}",
        r"(?-i:AD) (?P<year>\d{1,4})",
        rf"(?P<year>{_RECENT})",
    )
]


def find_dates(text: str) -> list[Date]:
    """Dates in order. Any number from 1000 to 2099 with no separator counts as a year."""
    dates: list[Date] = []

    def take(match: re.Match[str]) -> str:
        dates.append(_read(match))
        return "|" * len(match[0])

    if re.search(r"\d", text):
        for form in _FORMS:
            text = form.sub(take, text)
    return sorted(dates, key=lambda date: date.start)


def _read(match: re.Match[str]) -> Date:
    part = {name: value for name, value in match.groupdict().items() if value}
    start, end = match.span()
    sign = -1 if part.get("era", "").lower().startswith("b") else 1
    if "decade" in part:
        first = int(part["decade"])
        return Date(
            start, end, (first, first + (9 if first % 100 or first == 2000 else 99)), form="period"
        )
    if "century" in part:
        last = int(part["century"]) * 100
        years = (last - 100, last) if sign > 0 else (-last, 100 - last)
        return Date(start, end, years, form="period")
    if "last" in part:
        last = int(part["year"][: -len(part["last"])] + part["last"])
        return Date(start, end, (sign * int(part["year"]), sign * last), form="range")
    year = (sign * int(part["year"]),) * 2 if "year" in part else None
    if "either" in part:
        month, day = sorted((int(part["day"]), int(part["either"])))
        return Date(start, end, year, month, day, "swappable" if month < day <= 12 else "point")
    name = part.get("month", "0")
    month = int(name) if name.isdigit() else _MONTHS.index(name.casefold()[:3]) + 1
    return Date(start, end, year, month or None, int(part.get("day", 0)) or None)


def compare_dates(claimed: Date, answer: Date) -> Agreement:
    """An answer agrees if it is the claimed date, or a more exact date within it."""
    if claimed.years and answer.years:
        (first, last), (start, end) = claimed.years, answer.years
        if end < first or last < start:
            return "differ"
        if claimed.form == answer.form == "range":
            return "agree" if claimed.years == answer.years else "differ"
        if "range" in (claimed.form, answer.form) or start < first or last < end:
            return "unknown"
    pairs = [(claimed.month, answer.month), (claimed.day, answer.day)]
    if "swappable" in (claimed.form, answer.form) and claimed.day and answer.day:
        return "agree" if {claimed.month, claimed.day} == {answer.month, answer.day} else "differ"
    if any(ours and theirs and ours != theirs for ours, theirs in pairs):
        return "differ"
    if any(ours and not theirs for ours, theirs in [*pairs, (claimed.years, answer.years)]):
        return "unknown"
    return "agree"
