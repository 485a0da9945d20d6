"""What a literal means: the one definition of number and date comparison for every backend."""

import datetime
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from kbqa.forms.tree import Comparison, Literal, Relation

__all__ = [
    "BOOLEAN",
    "COMPUTED_DIGITS",
    "DATE_TYPES",
    "FLOAT",
    "INTEGER_TYPES",
    "NOW",
    "NUMBER_PATTERN",
    "NUMBER_TYPES",
    "XSD",
    "ZONE_PATTERN",
    "Date",
    "Interval",
    "Period",
    "as_date",
    "as_number",
    "equal_numbers",
    "first_day",
    "number_text",
    "overlap_tests",
    "period",
    "plain_text",
    "spellings",
    "stored_number",
]

XSD = "http://www.w3.org/2001/XMLSchema#"
FLOAT = XSD + "float"
BOOLEAN = XSD + "boolean"
_INTEGERS = (
    "integer int long short byte nonNegativeInteger positiveInteger nonPositiveInteger "
    "negativeInteger unsignedLong unsignedInt unsignedShort unsignedByte"
)
INTEGER_TYPES = frozenset(XSD + name for name in _INTEGERS.split())
NUMBER_TYPES = INTEGER_TYPES | {FLOAT, XSD + "double", XSD + "decimal"}
DATE_TYPES = tuple(XSD + name for name in ("gYear", "gYearMonth", "date", "dateTime"))
"""By rising precision."""

# These two are also pasted into SPARQL, so they keep to syntax that every engine knows.
NUMBER_PATTERN = "[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?"
ZONE_PATTERN = "(Z|[+-][0-9][0-9]:[0-9][0-9])"

COMPUTED_DIGITS = 13
"""A sum or an average that is not whole is rounded to so many, so that 0.1 + 0.2 is 0.3.

A long one still keeps four decimal places.
"""
NOW = "2015-08-10"
"""The day that `NOW` stands for in WebQSP, and so on Freebase. See `KnowledgeBase.today`."""
_LEAST_PLACES = 4
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_DATE = re.compile(
    r"(-?\d{1,9})(?:-(\d\d)(?:-(\d\d)(?:T(\d\d):(\d\d)(?::(\d\d(?:\.\d+)?))?)?)?)?"
    + f"{ZONE_PATTERN}?",
    re.ASCII,
)
_DOUBLE_TOLERANCE = 1e-15
_LARGEST_SINGLE = 3.4e38
_INTERVAL_ENDS = (
    ("from_date", "to_date"),
    ("start_date", "end_date"),
    ("startDate", "endDate"),
    ("from", "to"),
    ("start", "end"),
)


class Interval(NamedTuple):
    """The numbers from `low` to `high`, both included."""

    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Date:
    """`precision` indexes `DATE_TYPES`; `instant` is the first instant, in seconds of UTC."""

    precision: int
    instant: float
    text: str
    timestamp: str


def as_number(literal: Literal) -> float | None:
    """The value of a number, which may be stored as an untagged string."""
    if literal.language or (literal.datatype and literal.datatype not in NUMBER_TYPES):
        return None
    if not _NUMBER.fullmatch(literal.text):
        return None
    value = float(literal.text)
    return value if math.isfinite(value) else None


def stored_number(literal: Literal) -> float | None:
    """The value that a triple store holds: an `xsd:float` has single precision."""
    value = as_number(literal)
    if value is not None and literal.datatype == FLOAT and abs(value) < _LARGEST_SINGLE:
        return float(np.float32(value))
    return value


def equal_numbers(value: float, *, single: bool) -> Interval:
    """The stored numbers that count as equal to `value`, for `xsd:float` or any other type."""
    if not single or abs(value) >= _LARGEST_SINGLE:
        margin = abs(value) * _DOUBLE_TOLERANCE
        return Interval(value - margin, value + margin)
    nearest = np.float32(value)
    below, above = (float(np.nextafter(nearest, np.float32(end))) for end in (-np.inf, np.inf))
    return Interval((below + float(nearest)) / 2, (above + float(nearest)) / 2)


def as_date(literal: Literal) -> Date | None:
    """The value of a date. Its text decides the precision, as files often mislabel it."""
    match = _DATE.fullmatch(literal.text) if literal.datatype in DATE_TYPES else None
    if match is None:
        return None
    year, month, day, hour, minute, second, zone = match.groups()
    try:
        sign = "-" if int(year) < 0 else ""
        first_day = f"{sign}{abs(int(year)):04d}-{month or '01'}-{day or '01'}"
        instant = float(np.datetime64(first_day, "D").astype(np.int64)) * 86400
    except ValueError:
        return None
    if hour is None:
        precision = (month is not None) + (day is not None)
        text = first_day[: len(first_day) - 3 * (2 - precision)]
        return Date(precision, instant, text, f"{first_day}T00:00:00Z")
    if int(hour) > 24 or int(minute) > 59 or float(second or 0) >= 60:
        return None
    instant += int(hour) * 3600 + int(minute) * 60 + float(second or 0)
    if zone and zone != "Z":
        instant -= int(zone[0] + "1") * (int(zone[1:3]) * 3600 + int(zone[4:]) * 60)
    clock = f"{first_day}T{hour}:{minute}:{second or '00'}"
    return Date(3, instant, clock + (zone or ""), clock + (zone or "Z"))


class Period(NamedTuple):
    """Its first instant, the next period's, and the years and months that it covers in part."""

    start: Date
    end: Date
    around: tuple[Date, ...]


def first_day(when: str) -> datetime.date | None:
    """Of a quarter such as 2024-Q1, or an ISO week such as 2024-W09; else None."""
    if not (parts := re.fullmatch(r"([0-9]{4})-(Q[1-4]|W[0-9]{2})", when)):
        return None
    year, number = int(parts[1]), int(parts[2][1:])
    try:
        if "Q" in when:
            return datetime.date(year, 3 * number - 2, 1)
        return datetime.date.fromisocalendar(year, number, 1)
    except ValueError:
        return None


def period(when: str) -> Period:
    """The period of a `DateTest`."""

    def date(moment: np.datetime64) -> Date:
        found = as_date(Literal(str(moment), DATE_TYPES[0]))
        assert found is not None
        return found

    if day := first_day(when):
        start, length = (np.datetime64(day, "M"), 3) if "Q" in when else (np.datetime64(day), 7)
    else:
        start, length = np.datetime64(when), 1
    longer, ends = "YM"[: date(start).precision], (start, start + length - 1)
    around = (date(end.astype(f"datetime64[{unit}]")) for unit in longer for end in ends)
    return Period(date(start), date(start + length), tuple(dict.fromkeys(around)))


def plain_text(literal: Literal) -> str:
    """A value as it stands in an answer: a date loses its zone unless it has a time."""
    if date := as_date(literal):
        return date.text
    return spellings(literal)[0]


def number_text(number: float | Decimal) -> str:
    """A computed number as it stands in an answer. A `Decimal` is taken to be exact."""
    if not math.isfinite(number):
        return repr(float(number))
    if -1e15 < number < 1e15 and number == int(number):  # Counts, which are many.
        return str(int(number))
    exact = number if isinstance(number, Decimal) else Decimal(repr(float(number)))
    if exact != exact.to_integral_value():
        places = max(COMPUTED_DIGITS - 1 - exact.adjusted(), _LEAST_PLACES)
        exact = Decimal(f"{exact:.{places}f}")
    is_whole, short = exact == exact.to_integral_value(), repr(float(exact))
    if Decimal(short) == exact and not (is_whole and abs(exact) < 1e18):
        return short
    return str(int(exact)) if is_whole else f"{exact:f}".rstrip("0")


def spellings(literal: Literal) -> tuple[str, ...]:
    """The stored texts that equal a literal which is neither number nor date."""
    if literal.datatype == BOOLEAN:
        return ("true", "1") if literal.text.lower() in ("true", "1") else ("false", "0")
    return (literal.text,)


def _interval_relations(relation: Relation) -> tuple[Relation, Relation]:
    """The start and end relations of the interval that `relation` is one end of."""
    for ends in _INTERVAL_ENDS:
        if match := re.fullmatch(rf"(.*[._/#:])(?:{'|'.join(ends)})(>?)", relation.id):
            start, end = (Relation(match[1] + name + match[2], relation.reverse) for name in ends)
            return start, end
    return relation, relation


def overlap_tests(relation: Relation, when: str, now: str = "") -> tuple[Comparison, Comparison]:
    """What the start and the end of an interval must pass for it to overlap a year, or NOW.

    `now` is the graph's `today`, and by default the clock's.
    """
    start, end = _interval_relations(relation)
    now = now or datetime.date.today().isoformat()
    first, last = (now, now) if when == "NOW" else (f"{when}-01-01", f"{when}-12-31")
    return (
        Comparison("le", (start,), Literal(f"{last}T23:59:59Z", DATE_TYPES[3])),
        Comparison("ge", (end,), Literal(first, DATE_TYPES[2])),
    )
