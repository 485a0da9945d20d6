"""The date functions of SQLite, DuckDB and PostgreSQL, whichever of them holds the data."""

import re
from collections.abc import Sequence

from kbqa.errors import FormError
from kbqa.forms import Literal
from kbqa_plugins.kbs.sql.from_sql.binding.arithmetic import calculated
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.tree import Call, Value
from kbqa_plugins.kbs.sql.from_sql.written import date_in, integer, whole_number_in

TODAY = Call("TODAY")
FUNCTIONS = frozenset(
    "AGE CURDATE DATE DATEADD DATEDIFF DATEPART DATETIME DATETRUNC DATE_ADD DATE_DIFF DATE_FORMAT "
    "DATE_PART DATE_SUB DATE_TRUNC DAY DAYNAME DAYOFWEEK GETDATE JULIANDAY MONTH MONTHNAME NOW "
    "QUARTER STRFTIME TIMESTAMPDIFF TODAY TO_CHAR WEEK YEAR".split()
)
UNITS = ("DAY", "WEEK", "MONTH", "QUARTER", "YEAR")

_FORMATS = {
    **dict.fromkeys(("%Y", "YYYY"), "YEAR"),
    **dict.fromkeys(("%Y-%m", "YYYY-MM"), "MONTH"),
    **dict.fromkeys(("%Y-%m-%d", "%F", "YYYY-MM-DD"), "DAY"),
    **dict.fromkeys(("%m", "%B", "MM", "FMMonth", "Month"), "MONTHNAME"),
    **dict.fromkeys(("%w", "%A", "FMDay", "Day"), "WEEKDAY"),
    **dict.fromkeys(("%G-W%V", 'IYYY-"W"IW'), "WEEK"),
    'YYYY-"Q"Q': "QUARTER",
    "%J": "JULIANDAY",
}
_PARTS = {"YEAR": "YEAR", "MONTH": "MONTHNAME", "DOW": "WEEKDAY", "DAYOFWEEK": "WEEKDAY"}
_SPAN = re.compile(r"\s*([+-]?\s*[0-9]{1,6})\s*(day|week|month|quarter|year)s?\s*", re.IGNORECASE)
_NOT_MIDNIGHT = re.compile(r"[ T](?!00:00(:00(\.0*)?)?(Z|\+00:00)?$)\d\d?:\d\d")


def dated(value: Value) -> Value:
    """SQL takes 'now' and '2024-03-01' for dates where one is needed."""
    if not isinstance(value, Literal):
        return value
    if found := TODAY if value.text.lower() in ("now", "today") else date_in(value):
        return found
    raise FormError(f"'{value.text:.40}' is not a date. Write it like '2024-03-01'.")


def part(function: str, value: Value) -> Value:
    date = dated(value)
    is_day = isinstance(date, Call) and date.function in ("DAY", "SHIFT", "TODAY")
    if function == "DAY" and isinstance(date, Literal):
        return date_in(Literal(date.text[:10])) or date
    return date if function == "DAY" and is_day else Call(function, (date,))


def shifted(value: Value, span: str, sign: int = 1) -> Value:
    """By a span such as '-1 year' or '1 year 2 months'."""
    if not span or _SPAN.sub("", span):
        raise FormError(
            f"a form cannot move a date by '{span:.40}'. It moves one by a written number of days, "
            "weeks, months, quarters or years."
        )
    for count, unit in _SPAN.findall(span):
        by = integer(sign * int("".join(count.split())))
        value = _shift(dated(value), by, unit.upper())
    return value


def _shift(date: Value, by: Literal, unit: str) -> Value:
    """A month before the start of this month is the start of the month of a month ago."""
    if isinstance(date, Call) and date.function == "START":
        is_whole = unit == date.unit or UNITS.index(unit) > UNITS.index(date.unit) > 1
        if is_whole:
            return Call("START", (_shift(date.operands[0], by, unit),), date.unit)
    return Call("SHIFT", (_without_day(date), by), unit)


def _without_day(value: Value) -> Value:
    """For the functions that drop the time of day themselves."""
    return value.operands[0] if isinstance(value, Call) and value.function == "DAY" else value


def _between(function: str, start: Value, end: Value) -> Value:
    return Call(function, (_without_day(dated(start)), _without_day(dated(end))))


def extracted(unit: str, value: Value) -> Value | None:
    """`EXTRACT(unit FROM value)`."""
    unit = unit.upper().removesuffix("S")
    if isinstance(value, Call) and value.function == "AGE":
        return _between("YEARS", *reversed(value.operands)) if unit == "YEAR" else None
    if isinstance(value, Call) and value.function == "DAYS":
        return value if unit == "DAY" else None
    return part(_PARTS[unit], value) if unit in _PARTS else None


def _modified(value: Value, modifiers: Sequence[Value]) -> Value | None:
    """SQLite's. The start of a period stands for that period."""
    for modifier in modifiers:
        if not isinstance(modifier, Literal):
            return None
        unit = modifier.text.upper().removeprefix("START OF ")
        if unit in ("DAY", "MONTH", "YEAR"):
            value = part("DAY", value) if unit == "DAY" else Call("START", (dated(value),), unit)
        elif unit != "LOCALTIME" or dated(value) != TODAY:
            value = shifted(value, modifier.text)
    return dated(value)


def _difference(unit: str, start: Value, end: Value, *, is_completed: bool) -> Value | None:
    if unit == "YEAR" and not is_completed:
        return calculated("SUB", part("YEAR", end), part("YEAR", start))
    return _between(f"{unit}S", start, end) if unit in ("DAY", "YEAR") else None


def called(name: str, given: Sequence[Value]) -> Value | None:
    """None if the language has nothing like it."""
    texts = [each.text if isinstance(each, Literal) else "" for each in given]
    unit = texts[0].upper().removesuffix("S") if given else ""
    match name, given:
        case "NOW" | "TODAY" | "CURDATE" | "GETDATE" | "DATE" | "DATETIME", []:
            return TODAY
        case "DATE" | "DATETIME" | "JULIANDAY", [value, *modifiers]:
            found = _modified(value, modifiers)
            if not found or name == "DATETIME":
                return found
            is_start = isinstance(found, Call) and found.function == "START"
            return found if is_start else part("DAY" if name == "DATE" else name, found)
        case "STRFTIME", [_, value, *modifiers] if texts[0] in _FORMATS:
            found = _modified(value, modifiers)
            return found and part(_FORMATS[texts[0]], found)
        case "STRFTIME" | "TO_CHAR" | "DATE_FORMAT", [value, _] if texts[1] in _FORMATS:
            return part(_FORMATS[texts[1]], value)
        case "YEAR" | "MONTH" | "DAYOFWEEK", [value]:
            return extracted(name, value)
        case "MONTHNAME" | "DAYNAME", [value]:
            return part("WEEKDAY" if name == "DAYNAME" else name, value)
        case "DATE_PART" | "DATEPART", [_, value]:
            return extracted(unit, value)
        case "DATE_TRUNC" | "DATETRUNC", [_, value] if unit in UNITS:
            return part(unit, value) if unit == "DAY" else Call("START", (dated(value),), unit)
        case "AGE", [value, *earlier] if not earlier[1:]:
            return Call("AGE", (value, *earlier) if earlier else (TODAY, value))
        case "DATEDIFF", [end, start]:
            return _between("DAYS", start, end)
        case "DATEDIFF" | "DATE_DIFF" | "DATE_SUB" | "TIMESTAMPDIFF", [_, start, end]:
            return _difference(unit, start, end, is_completed=name in ("DATE_SUB", "TIMESTAMPDIFF"))
        case "DATEADD", [_, _, value] if whole_number_in(given[1]) is not None:
            return shifted(value, f"{texts[1]} {unit}")
        case "DATE_ADD" | "DATE_SUB", [value, Call("INTERVAL", unit=span)]:
            return shifted(value, span, 1 if name == "DATE_ADD" else -1)
    return None


def _is_call(value: Value, function: str) -> bool:
    return isinstance(value, Call) and value.function == function


def _in_whole_days(start: Value, end: Value, columns: Columns) -> Value:
    for field in filter(None, map(columns.holder, (start, end))):
        if any(_NOT_MIDNIGHT.search(str(cell)) for cell in columns.cells(field)):
            raise FormError(
                f"a form counts whole days between dates, and {field.column.title} has times of "
                f"day. Write DATE({field.column.title})."
            )
    return _between("DAYS", start, end)


def _leading_year(value: Value, columns: Columns) -> Value | None:
    """SQLite computes with the number that a text starts with."""
    if columns.kind(value) != "date":
        return value if 1000 <= (whole_number_in(value) or 0) <= 9999 else None
    cells = columns.cells(field) if (field := columns.holder(value)) else []
    is_iso = all(re.match(r"\d{4}-", str(cell)) for cell in cells)
    return part("YEAR", _without_day(value)) if is_iso else None


def added(left: Value, right: Value, sign: int, columns: Columns) -> Value | None:
    """`left + right` or `left - right`, if either is a date."""
    if sign > 0 and _is_call(left, "INTERVAL"):
        left, right = right, left
    if isinstance(right, Call) and right.function == "INTERVAL":
        return shifted(left, right.unit, sign)
    match left, right:
        case Call("JULIANDAY", (end,)), Call("JULIANDAY", (start,)) if sign < 0:
            return _in_whole_days(start, end, columns)
    dates = [columns.kind(each) == "date" for each in (left, right)]
    if not any(dates):
        return None
    days = whole_number_in(right)
    if columns.is_sqlite and not columns.is_for_term:
        years = [_leading_year(each, columns) for each in (left, right)]
        if sign < 0 and years[0] and years[1]:
            return calculated("SUB", years[0], years[1])
        raise FormError(
            "in SQLite, + and - take a date for the number of its year. For days, write "
            "JULIANDAY(a) - JULIANDAY(b) or DATE(a, '+7 days'); for years, use STRFTIME('%Y', a)."
        )
    if days is not None and dates[0]:
        return shifted(left, f"{days} days", sign)
    if sign > 0:
        raise FormError(
            "a form moves a date only by a written number, as in a + INTERVAL '7 days'."
        )
    return _in_whole_days(right, left, columns)
