"""Finds the numbers and dates that a question mentions."""

import re
from collections.abc import Callable, Iterator

from kbqa.forms import Literal
from kbqa.forms.literals import DATE_TYPES, FLOAT, XSD, as_date, as_number
from kbqa.values import LiteralLink

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = [name[:3] for name in _MONTH_NAMES.split()]
_MONTH = rf"\b(?P<name>{'|'.join([*_MONTH_NAMES.split(), 'sept', *_MONTHS])})\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_NUMBER = re.compile(
    r"(?P<sign>(?<![\w.)-])-)?"
    r"(?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
    rf"(?P<exponent>e[+-]?\d+)?(?: (?P<scale>{'|'.join(_SCALES)})\b)?",
    re.ASCII,
)
_YEARS = range(100, 2200)


def _timestamp(match: re.Match[str]) -> list[Literal]:
    return [Literal(match[0].upper(), DATE_TYPES[3])]


def _calendar_date(match: re.Match[str]) -> list[Literal]:
    parts = match.groupdict()
    month = _MONTHS.index(parts["name"][:3]) + 1 if "name" in parts else int(parts["month"])
    if "day" not in parts:
        return [Literal(f"{parts['year']}-{month:02d}", DATE_TYPES[1])]
    day = int(parts["day"])
    if month > 12:  # so it is dd/mm/yyyy
        month, day = day, month
    return [Literal(f"{parts['year']}-{month:02d}-{day:02d}", DATE_TYPES[2])]


_Reading = Callable[[re.Match[str]], list[Literal]]
_DATE_PATTERNS: list[tuple[str, _Reading]] = [
    (r"\d{4}-\d\d-\d\dt\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:\d\d)?", _timestamp),
    (rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)", _calendar_date),
    (rf"(?P<month>\d\d?)/(?P<day>\d\d?)/{_YEAR}", _calendar_date),
    (rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}", _calendar_date),
    (rf"{_MONTH} ?(?:the )?{_DAY}(?: ?, ?| ){_YEAR}", _calendar_date),
    (rf"{_DAY} (?:of )?{_MONTH},? {_YEAR}", _calendar_date),
    (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar_date),
    (rf"(?P<month>\d\d?)/{_YEAR}", _calendar_date),
    (rf"{_YEAR}-(?P<month>\d\d)", _calendar_date),
]
_DATES = [(re.compile(rf"(?<!\d){p}(?!\d)", re.ASCII), read) for p, read in _DATE_PATTERNS]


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
    if not text.lstrip("-").isdigit():
        yield Literal(text, FLOAT)
        return
    yield Literal(str(int(text)), XSD + "integer")
    if match[0].isdigit() and int(text) in _YEARS:
        yield Literal(text.zfill(4), DATE_TYPES[0])


def find_values(text: str) -> tuple[LiteralLink, ...]:
    """The values in folded text, in their order. Dates with slashes are month first."""
    found: list[tuple[tuple[int, int], Literal]] = []
    rest = text
    for pattern, read in _DATES:
        for match in pattern.finditer(rest):
            if dates := [date for date in read(match) if as_date(date)]:
                found += [(match.span(), date) for date in dates]
                rest = rest[: match.start()] + " " * len(match[0]) + rest[match.end() :]
    for match in _NUMBER.finditer(rest):
        found += [(match.span(), number) for number in _numbers(match)]
    found.sort(key=lambda item: item[0])
    return tuple(LiteralLink(value, text[slice(*span)], span) for span, value in found)


def fitted_to(value: Literal, kind: str) -> Literal | None:
    """The value as a relation with this kind of value would hold it; None if it cannot."""
    if value.datatype in DATE_TYPES:
        return value if kind == "date" else None
    if not value.datatype or as_number(value) is None:
        return value if kind in ("text", "boolean") else None
    if kind == "float" and value.datatype == XSD + "integer":
        return Literal(f"{value.text}.0", FLOAT)
    return value if kind in ("integer", "float") else None
