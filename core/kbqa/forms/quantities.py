"""How one relation's values are read: those with a unit, in strings, or of a rarer datatype."""

import datetime
import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

import isodate

from kbqa.forms.dates import PERIOD_KINDS, period_kind, period_number
from kbqa.forms.literals import (
    DATE_TYPES,
    NUMBER_PATTERN,
    NUMBER_TYPES,
    XSD,
    ZONE_PATTERN,
    Date,
    as_date,
    as_number,
    plain_text,
)
from kbqa.forms.tree import Literal

__all__ = [
    "LONG",
    "SCALES",
    "ValueFormat",
    "clock_kind",
    "exact_number",
    "read_clock",
    "read_date",
    "read_number",
    "sort_key",
    "whole_number",
]

DURATION_TYPES = tuple(XSD + name for name in ("duration", "dayTimeDuration", "yearMonthDuration"))
TIME = XSD + "time"
SECONDS_A_MONTH = 2_629_746
LONG = 10**14
"""From here on, integers are compared by `whole_number`: as doubles, neighbours would be equal."""

SCALES = ("number", "date", "duration", "time", "text")
"""Values compare only within one. In a mix, the earlier ones sort first in either direction."""

# These are also pasted into SPARQL, so they keep to syntax that every engine knows.
GROUPED_PATTERN = "[+-]?[0-9][0-9]?[0-9]?(,[0-9][0-9][0-9])+([.][0-9]+)?"
WHOLE_PATTERN = "[+-]?[0-9]+"
TIME_PATTERN = f"[0-2]?[0-9]:[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?{ZONE_PATTERN}?"
DATE_PATTERN = f"[0-9][0-9][0-9][0-9]-([01][0-9]|[01]?[0-9]-[0-3]?[0-9]([T ]{TIME_PATTERN})?)"
DURATION_PATTERN = "-?P([0-9]+Y)?([0-9]+M)?([0-9]+D)?(T([0-9]+H)?([0-9]+M)?([0-9]+([.][0-9]+)?S)?)?"


class ValueFormat(NamedTuple):
    """What is known of a relation's values. With no `kind`, each is taken by its datatype."""

    kind: str = ""
    """integer, float, date, duration, time, boolean or text; for computed values also one of
    `kbqa.forms.dates.PERIOD_KINDS`. Under text, strings are no numbers."""
    units: tuple[str, ...] = ()
    """Of numbers: a datatype's IRI, or the text that stands beside them."""

    @property
    def is_numeric(self) -> bool:
        """Whether the kind is integer or float."""
        return self.kind in ("integer", "float")


def quantity_pattern(units: tuple[str, ...]) -> str:
    """A number with one of these units before or after it, or with none."""
    plain = (unit for unit in units if ":" not in unit)
    listed = "|".join(re.sub(r"[.$*+?()|{}]", r"[\g<0>]", unit) for unit in plain)
    unit = f"({listed})?" if listed else ""
    return f"^ *{unit} *({GROUPED_PATTERN}|{NUMBER_PATTERN}) *{unit} *$"


@cache
def _quantity(units: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    return re.compile(quantity_pattern(units)), re.compile(NUMBER_PATTERN)


def _digits(literal: Literal, value_format: ValueFormat) -> str | None:
    whole, number = _quantity(value_format.units)
    is_other_type = literal.datatype.startswith(XSD) and literal.datatype not in NUMBER_TYPES
    if literal.language or is_other_type or not whole.search(literal.text):
        return None
    found = number.search(literal.text.replace(",", ""))
    return found[0] if found else None


def read_number(literal: Literal, value_format: ValueFormat) -> float | None:
    """The number that a stored value stands for, in its relation's format."""
    if value_format.kind == "text" and not literal.datatype:
        return None
    if (number := as_number(literal)) is not None or not value_format.is_numeric:
        return number
    if literal.datatype in NUMBER_TYPES and literal.text in ("INF", "+INF", "-INF"):
        return float(literal.text)
    digits = _digits(literal, value_format)
    return None if digits is None else as_number(Literal(digits))


def whole_number(literal: Literal, value_format: ValueFormat) -> int | None:
    """The exact value of a number that is written as an integer."""
    digits = _digits(literal, value_format) or ""
    return int(digits) if re.fullmatch(WHOLE_PATTERN, digits) and len(digits) < 1000 else None


def exact_number(literal: Literal, value_format: ValueFormat) -> Decimal | None:
    """The value of a number with all its written digits, which a float may lack."""
    digits = _digits(literal, value_format)
    return None if digits is None else Decimal(digits)


def _padded(text: str) -> str:
    """1999-03-04 09:30 for 1999-3-4 9:30."""
    return re.sub(r"(?<![0-9.])[0-9](?![0-9])", r"0\g<0>", text)


def read_date(literal: Literal, value_format: ValueFormat) -> Date | None:
    """The date that a stored value stands for. Under `date`, any text in ISO's order is one."""
    if (date := as_date(literal)) or value_format.kind != "date":
        return date
    if literal.language or not re.fullmatch(DATE_PATTERN, literal.text):
        return None
    return as_date(Literal(_padded(literal.text).replace(" ", "T"), DATE_TYPES[3]))


def clock_kind(literal: Literal) -> str:
    """`duration` or `time`, if a value has the datatype of one."""
    if literal.datatype in DURATION_TYPES:
        return "duration"
    return "time" if literal.datatype == TIME else ""


def read_clock(literal: Literal, kind: str) -> float | None:
    """The seconds of a `duration`, or of a `time` since midnight in its own zone."""
    text = literal.text
    try:
        if kind == "time" and re.fullmatch(TIME_PATTERN, text):
            time = datetime.time.fromisoformat(_padded(text))
            return 3600 * time.hour + 60 * time.minute + time.second + time.microsecond / 1e6
        if kind == "duration" and re.fullmatch(DURATION_PATTERN, text) and re.search(r"\d", text):
            span = isodate.parse_duration(text)
            months = 12 * getattr(span, "years", 0) + getattr(span, "months", 0)
            return float(months * SECONDS_A_MONTH) + float(span.total_seconds())
    except (ValueError, OverflowError):
        return None
    return None


def sort_key(literal: Literal, value_format: ValueFormat) -> tuple[int, float | str]:
    """The place of a value's scale in `SCALES`, and what orders it there."""
    kind = period_kind(literal) or value_format.kind
    if kind in PERIOD_KINDS and (place := period_number(literal.text, kind)):
        return SCALES.index("number"), place
    if value_format.kind in ("duration", "time"):
        if not literal.language and (seconds := read_clock(literal, value_format.kind)) is not None:
            return SCALES.index(value_format.kind), seconds
    elif (number := read_number(literal, value_format)) is not None:
        exact = whole_number(literal, value_format) if abs(number) >= LONG else None
        return SCALES.index("number"), exact or number
    elif date := read_date(literal, value_format):
        return SCALES.index("date"), date.instant
    return SCALES.index("text"), plain_text(literal).lower()
