"""Fits a comparison to the kind of its values, as SQL does without being told."""

import re
from dataclasses import replace

from kbqa.errors import FormError
from kbqa.forms import Literal
from kbqa.forms.dates import MONTH_NAMES, WEEKDAYS, date_function
from kbqa.forms.literals import DATE_TYPES, XSD
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.tree import Call, Test, Value
from kbqa_plugins.kbs.sql.from_sql.written import FALSE, TRUE, date_in, number_in, whole_number_in

_TRUTHS = {**dict.fromkeys(("true", "t", "1"), TRUE), **dict.fromkeys(("false", "f", "0"), FALSE)}
_CLOCK = re.compile(r"\d\d:\d\d(:\d\d)?")
_DAY = 2
"""The precision of a date with no time."""
_MIDNIGHT = "T00:00:00"
_FOR_A_START = {"gt": "ge", "le": "lt"}


def _misfit(test: Test, written: Literal, columns: Columns, fix: str) -> FormError:
    field = columns.holder(test.left)
    name = f"{field.table.title}.{field.column.title}" if field else "the value"
    kind = columns.kind(test.left) or "text"
    return FormError(
        f"{name} is read as {kind}, and cannot be compared so with '{written.text:.40}'. {fix}"
    )


def _with_date(test: Test, written: Literal, columns: Columns) -> Test:
    date, has_times = date_in(written), columns.has_times(test.left)
    if not date and test.operator == "eq" and not written.datatype:
        return test  # A cell equals its own spelling.
    field = columns.holder(test.left)
    # A year alone is a number to SQLite, unless the column is one of text.
    is_text = field and re.search("(?i)char|text", f"{field.column.declared} {field.column.stored}")
    if not date or number_in(written) == written or (number_in(written) and not is_text):
        raise _misfit(test, written, columns, "Write the date like '2024-03-01'.")
    precision, day = DATE_TYPES.index(date.datatype), f"{date.text}-01-01"[:10]
    if test.operator == "eq":  # Dates are equal only at the same precision.
        if precision < _DAY or date.text[10:] not in ("", _MIDNIGHT):
            return replace(test, right=date)
        return replace(
            test, right=Literal(day + _MIDNIGHT * has_times, DATE_TYPES[_DAY + has_times])
        )
    # SQLite compares them as text, in which the 1st at midnight comes after "the 1st".
    is_as_text = columns.is_sqlite and not columns.is_for_term
    if precision < _DAY or (precision == _DAY and has_times and is_as_text):
        operator = _FOR_A_START.get(test.operator, test.operator)
        return Test(operator, test.left, Literal(day, DATE_TYPES[_DAY]))
    return replace(test, right=date)


def _with_period(test: Test, function: str, written: Literal, columns: Columns) -> Test:
    number, text = whole_number_in(written), written.text.strip()
    if function == "MONTHNAME" and number in range(1, 13):
        return replace(test, right=Literal(MONTH_NAMES[(number or 0) - 1]))
    if function == "WEEKDAY" and number in range(7) and test.operator == "eq":
        return replace(test, right=Literal(WEEKDAYS[(number or 0) - 1]))
    if function in ("MONTHNAME", "WEEKDAY"):
        if text in (*MONTH_NAMES, *WEEKDAYS) and test.operator == "eq":
            return replace(test, right=Literal(text))
    elif function == "MONTH":
        if (month := date_in(written)) and month.datatype == DATE_TYPES[1]:
            return replace(test, right=month)
    elif re.fullmatch(r"\d{4}-(Q[1-4]|W\d\d)", text):
        return replace(test, right=Literal(text))
    raise _misfit(test, written, columns, "Use = or IN, with a value such as the function gives.")


def _with_start(test: Test, columns: Columns) -> Test:
    """The start of a period is said by the period."""
    left, right = test.left, test.right
    own, other = (
        e if isinstance(e, Call) and e.function == "START" else None for e in (left, right)
    )
    if own and other and own.unit == other.unit:
        return Test(test.operator, Call(own.unit, own.operands), Call(own.unit, other.operands))
    if other and not own and test.operator in ("ge", "lt"):
        return Test(test.operator, Call(other.unit, (left,)), Call(other.unit, other.operands))
    if own and (day := date_in(right)) and (period := date_function(own.unit, day)):
        eve = date_function("SHIFT_DAYS", day, Literal("-1"))
        if eve and date_function(own.unit, eve) != period and day.text[10:] in ("", _MIDNIGHT):
            return fitted(
                Test(test.operator, Call(own.unit, own.operands), Literal(period.text)), columns
            )
    raise FormError(
        "a form compares with the start of a period only as in `day >= start`, `day < start`, or "
        "one start with another."
    )


def _function(value: Value) -> str:
    return value.function if isinstance(value, Call) else ""


def _as_kind(written: Literal, kind: str, *, is_ordered: bool) -> Literal | None:
    """A cell that does not fit its column, such as "n/a" among numbers, equals its spelling."""
    if kind == "boolean":
        return None if is_ordered else _TRUTHS.get(written.text.lower())
    if kind == "time" and _CLOCK.fullmatch(written.text):
        return Literal(f"{written.text}:00"[:8], XSD + "time")
    if kind in ("integer", "float") and (number := number_in(written)):
        return number
    if not kind:
        return number_in(written) or date_in(written) if is_ordered else written
    return None if is_ordered or written in (TRUE, FALSE) else Literal(written.text)


def fitted(test: Test, columns: Columns) -> Test:
    if "START" in map(_function, (test.left, test.right)):
        return _with_start(test, columns)
    kind, written, is_ordered = columns.kind(test.left), test.right, test.operator != "eq"
    is_written = isinstance(written, Literal)
    if is_ordered and "text" in (kind, "" if is_written else columns.kind(written)):
        raise FormError(
            "a form cannot test whether one text comes after another. Use LIKE; or, if the column "
            "holds numbers or dates, set its `value` in schema.yaml."
        )
    if not isinstance(written, Literal):
        kinds = {kind, columns.kind(written)}
        if kinds & {"date", "period"} and kinds & {"integer", "float"}:
            raise FormError("a date cannot be compared with a number. Take its year first.")
        return test
    if kind == "date":
        return _with_date(test, written, columns)
    if kind == "period":
        return _with_period(test, _function(test.left), written, columns)
    if found := _as_kind(written, kind, is_ordered=is_ordered):
        return replace(test, right=found)
    raise _misfit(test, written, columns, "Check the value, or set its `value` in schema.yaml.")
