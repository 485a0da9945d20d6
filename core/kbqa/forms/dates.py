"""The one definition of the functions of dates, and of the periods that they give."""

import datetime
import re
from typing import get_args

from dateutil.relativedelta import relativedelta

from kbqa.forms.literals import DATE_TYPES, XSD, as_date, first_day
from kbqa.forms.tree import Calculation, DatePart, Form, Literal

__all__ = [
    "DATE_PARTS",
    "MONTH_NAMES",
    "PERIOD_KINDS",
    "PRECISION_NEEDED",
    "WEEKDAYS",
    "DatePart",
    "computed_date",
    "date_function",
    "period_kind",
    "period_number",
    "shift_of",
]

DATE_PARTS: tuple[DatePart, ...] = get_args(DatePart)
PERIOD_KINDS = ("quarter", "month", "week", "weekday", "monthname")
"""The functions, in lower case, whose values are neither numbers nor dates."""
PRECISION_NEEDED = {"YEAR": 0, "QUARTER": 1, "MONTH": 1, "MONTHNAME": 1}
"""The least `Date.precision` that a function takes. The others need a day, which is 2."""
WEEKDAYS = tuple("Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split())
MONTH_NAMES = tuple(
    "January February March April May June July August September October November December".split()
)

_PERIOD_TYPE = "urn:kbqa:period#"
_EPOCH = datetime.date(1970, 1, 1)
_MONTHS_IN = {"MONTH": 1, "QUARTER": 3, "YEAR": 12}


def period_kind(value: Literal) -> str:
    """One of `PERIOD_KINDS`, if lowering has made the value a period."""
    return value.datatype.removeprefix(_PERIOD_TYPE) * value.datatype.startswith(_PERIOD_TYPE)


def period_number(text: str, kind: str) -> int | None:
    """Orders the periods of a kind: 2024-Q1 is 20241, 2024-W09 is 202409, and Monday is 1."""
    if kind in ("weekday", "monthname"):
        names = WEEKDAYS if kind == "weekday" else MONTH_NAMES
        return names.index(text) + 1 if text in names else None
    shape = {"quarter": "Q[1-4]", "month": "0[1-9]|1[0-2]", "week": "W[0-5][0-9]"}[kind]
    return int(re.sub(r"\D", "", text)) if re.fullmatch(f"[0-9]{{4}}-({shape})", text) else None


def as_period(value: Literal, kind: str) -> Literal | None:
    """A written value as a period of this kind. A month's name may be given by its number."""
    text = value.text
    if kind == "monthname" and text.isdecimal() and 1 <= int(text) <= len(MONTH_NAMES):
        text = MONTH_NAMES[int(text) - 1]
    text = text.capitalize() if text.isalpha() else text
    is_real = period_number(text, kind) and (kind != "week" or first_day(text))
    return Literal(text, _PERIOD_TYPE + kind) if is_real else None


def shift_of(count: int, unit: str) -> tuple[int, bool]:
    """A `SHIFT` as a number of days or of months, and whether those are months."""
    if unit in _MONTHS_IN:
        return count * _MONTHS_IN[unit], True
    return count * (7 if unit == "WEEK" else 1), False


def _day(value: Literal, function: str) -> datetime.date | None:
    """The day in UTC, in the years 1 to 9999."""
    date = as_date(value)
    if date is None or date.precision < PRECISION_NEEDED.get(function, 2):
        return None
    return _EPOCH + datetime.timedelta(days=date.instant // 86400)


def _part(day: datetime.date, function: str) -> Literal:
    if function == "YEAR":
        return Literal(str(day.year), XSD + "integer")
    if function == "DAY":
        return Literal(day.isoformat(), DATE_TYPES[2])
    week = day.isocalendar()
    texts = {
        "QUARTER": f"{day.year:04d}-Q{(day.month + 2) // 3}",
        "MONTH": f"{day.year:04d}-{day.month:02d}",
        "WEEK": f"{week.year:04d}-W{week.week:02d}",
        "WEEKDAY": WEEKDAYS[day.weekday()],
        "MONTHNAME": MONTH_NAMES[day.month - 1],
    }
    return Literal(texts[function], _PERIOD_TYPE + function.lower())


def _whole_years(start: datetime.date, end: datetime.date) -> int:
    if end < start:
        return -_whole_years(end, start)
    return end.year - start.year - ((end.month, end.day) < (start.month, start.day))


def date_function(function: str, first: Literal, second: Literal | None = None) -> Literal | None:
    """A function of the algebra's `Calculate`, or None where it has no value."""
    try:
        if not (day := _day(first, function)):
            return None
        if second is None:
            return _part(day, function)
        if function in ("SHIFT_DAYS", "SHIFT_MONTHS"):
            count = int(second.text)
            by = relativedelta(days=count) if "DAYS" in function else relativedelta(months=count)
            return _part(day + by, "DAY")
        if not (end := _day(second, function)):
            return None
    except (OverflowError, ValueError):  # Outside the calendar.
        return None
    between = (end - day).days if function == "DAYS" else _whole_years(day, end)
    return Literal(str(between), XSD + "integer")


def computed_date(form: Form, today: str) -> Literal | None:
    """What a function of `TODAY` and of written dates comes to. None for any other form."""
    if not isinstance(form, Calculation):
        return form if isinstance(form, Literal) else None
    if form.operator == "TODAY":
        return Literal(today or datetime.date.today().isoformat(), DATE_TYPES[2])
    if form.operator not in (*DATE_PARTS, "SHIFT", "DAYS", "YEARS"):
        return None
    first, *rest = (computed_date(operand, today) for operand in form.operands)
    if first is None or None in rest:
        return None
    if form.operator == "SHIFT" and rest[0]:
        count, is_months = shift_of(int(rest[0].text), form.unit)
        function = "SHIFT_MONTHS" if is_months else "SHIFT_DAYS"
        return date_function(function, first, Literal(str(count)))
    return date_function(form.operator, first, *rest)
