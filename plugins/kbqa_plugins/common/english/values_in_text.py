"""Finds the numbers and dates that a question mentions."""

import re
from collections.abc import Container, Iterator
from datetime import datetime

from dateutil.parser import parse, parserinfo

from kbqa.forms import Literal
from kbqa.forms.literals import DATE_TYPES, FLOAT, XSD, as_date, as_number
from kbqa.forms.quantities import clock_kind
from kbqa.values import LiteralLink

_MONTH = rf"\b(?:{'|'.join(name.lower() for names in parserinfo.MONTHS for name in names)})\b\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "mil": 10**6, "b": 10**9, "bn": 10**9}
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_NUMBER = re.compile(
    r"(?P<sign>(?<![\w.)-])-)?"
    r"(?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
    rf"(?P<exponent>e[+-]?\d+)?"
    rf"(?: (?P<scale>{'|'.join(_SCALES)})\b|(?P<short>{'|'.join(_SHORT_SCALES)})(?![\w/]))?",
    re.ASCII,
)
_PERIOD = re.compile(rf" ?({'|'.join(_SECONDS)})s?\b")
_TIME = re.compile(r"(?<![\d:])(?:\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?|\d\d? ?[ap]m\b)(?![\d:])")
_YEARS = range(100, 2200)


_TIMESTAMP, _DAYS, _MONTHS = 3, 2, 1
# Where a date stands, and its precision. dateutil reads it.
_DATE_PATTERNS = (
    (r"\d{4}-\d\d-\d\dt\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:\d\d)?", _TIMESTAMP),
    (r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?/\d\d?/\d{4}|\d\d?\.\d\d?\.\d{4}", _DAYS),
    (rf"{_MONTH} ?(?:the )?{_DAY}(?: ?, ?| )\d{{4}}", _DAYS),
    (rf"{_DAY} (?:of )?{_MONTH},? \d{{4}}", _DAYS),
    (rf"{_MONTH},? (?:of )?\d{{4}}|(?:0?[1-9]|1[0-2])/\d{{4}}|\d{{4}}-(?:0[1-9]|1[0-2])", _MONTHS),
)
_DATES = [(re.compile(rf"(?<!\d)(?:{p})(?!\d)", re.ASCII), kind) for p, kind in _DATE_PATTERNS]


def _moment(text: str) -> datetime | None:
    """With dots the day comes first, and with slashes the month."""
    plain = text.replace("the ", "").replace(",", ", ")
    try:
        return parse(plain, default=datetime(2000, 1, 1), dayfirst=text.count(".") == 2)
    except (ValueError, OverflowError):
        return None


def _date(text: str, precision: int) -> Literal | None:
    if precision == _TIMESTAMP:
        stamp = Literal(text.upper(), DATE_TYPES[_TIMESTAMP])
        return stamp if as_date(stamp) else None
    if (moment := _moment(text)) is None:
        return None
    day = moment.date().isoformat()
    return Literal(day if precision == _DAYS else day[:-3], DATE_TYPES[precision])


def _numbers(match: re.Match[str]) -> Iterator[Literal]:
    """A whole number may be an integer or a year. The relation it meets decides."""
    digits = match["digits"].replace(",", "")
    text = (match["sign"] or "") + ("0" if digits.startswith(".") else "") + digits
    text += match["exponent"] or ""
    value = as_number(Literal(text))
    if value is None:
        return
    if match["scale"]:
        text = f"{value * _SCALES[match['scale']]:.15g}"
    if match["short"]:
        yield _number(f"{value * _SHORT_SCALES[match['short']]:.15g}")
    yield _number(text)
    if match[0].isdigit() and int(text) in _YEARS:
        yield Literal(text.zfill(4), DATE_TYPES[0])


def _number(text: str) -> Literal:
    is_whole = text.lstrip("-").isdigit()
    return Literal(str(int(text)), XSD + "integer") if is_whole else Literal(text, FLOAT)


def find_values(text: str) -> tuple[LiteralLink, ...]:
    """The numbers and dates in folded text, in order. Dates with slashes are month first.

    One span may have several readings: "1999" is a number or a year, and "5m" millions or metres.
    """
    found: list[tuple[tuple[int, int], Literal]] = []
    rest = text
    for pattern, precision in _DATES:
        for match in pattern.finditer(rest):
            if date := _date(match[0], precision):
                found.append((match.span(), date))
                rest = rest[: match.start()] + " " * len(match[0]) + rest[match.end() :]
    for match in _NUMBER.finditer(rest):
        found += [(match.span(), number) for number in _numbers(match)]
    found.sort(key=lambda item: item[0])
    return tuple(LiteralLink(value, text[slice(*span)], span) for span, value in found)


def find_clock_values(text: str, kinds: Container[str]) -> list[LiteralLink]:
    """The times of day and the durations in folded text, for a graph with these kinds of value."""
    found = []
    for match in _TIME.finditer(text) if "time" in kinds else ():
        if moment := _moment(match[0]):
            time = Literal(moment.time().isoformat(), XSD + "time")
            found.append(LiteralLink(time, match[0], match.span()))
    for match in _NUMBER.finditer(text) if "duration" in kinds else ():
        if period := _PERIOD.match(text, match.end()):
            seconds = float(match["digits"].replace(",", "")) * _SECONDS[period[1]]
            length = Literal(f"PT{seconds:.0f}S", XSD + "duration")
            found.append(LiteralLink(length, match[0], match.span()))
    return found


def fitted_to(value: Literal, kind: str) -> Literal | None:
    """The value as a relation with this kind of value would hold it; None if it cannot."""
    if clock_kind(value):
        return value if kind == clock_kind(value) else None
    if value.datatype in DATE_TYPES:
        return value if kind == "date" else None
    if not value.datatype or as_number(value) is None:
        return value if kind in ("text", "boolean") else None
    if kind == "float" and value.datatype == XSD + "integer":
        return Literal(f"{value.text}.0", FLOAT)
    return value if kind in ("integer", "float") else None
