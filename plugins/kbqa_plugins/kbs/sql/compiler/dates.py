"""Functions of dates: the periods that they lie in, the time between two, and shifts."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from dateutil.relativedelta import relativedelta

from kbqa.forms.dates import DATE_PARTS, MONTH_NAMES, PERIOD_KINDS, PRECISION_NEEDED, WEEKDAYS
from kbqa_plugins.kbs.sql.compiler.sets import Cell
from kbqa_plugins.kbs.sql.digits import Digits
from kbqa_plugins.kbs.sql.engines.differences import Differences
from kbqa_plugins.kbs.sql.expressions import Expression, literal, sql
from kbqa_plugins.kbs.sql.storage import FULL_TIME, Storage

FUNCTIONS = (*DATE_PARTS, "DAYS", "YEARS", "SHIFT_DAYS", "SHIFT_MONTHS")


def _named(kind: str, names: Sequence[str]) -> Storage:
    order = "".join(name[:3] for name in names)
    return Storage(kind, key=partial(sql, f"STRPOS('{order}', SUBSTR(_0, 1, 3))"), is_text=True)


PERIODS = {kind: Storage(kind, is_text=True) for kind in PERIOD_KINDS} | {
    "weekday": _named("weekday", WEEKDAYS),
    "monthname": _named("monthname", MONTH_NAMES),
}
_WHOLE = Storage("number", digits=Digits(magnitude=3, is_signed=True), is_computed=True)
_DAYS = {
    "native": Storage("date", precision=2),
    "text": Storage("date", precision=2, longest=FULL_TIME[:10]),
}
_CENTURIES = 500


def takes(function: str, storage: Storage) -> bool:
    return storage.scale == "date" and storage.precision >= PRECISION_NEEDED.get(function, 2)


def _date(cell: Cell) -> Expression:
    is_month = len(cell.storage.longest) == len("2024-03")
    return sql("_0 || '-01'", cell.key) if is_month else cell.key


def _day(cell: Cell, differences: Differences) -> Expression:
    has_time = cell.storage.precision > 2
    return differences.sql(differences.calendar.day, cell.key) if has_time else cell.key


def _shifted(cell: Cell, count: int, function: str, differences: Differences) -> Expression:
    """A date that would leave the years 1 to 9999 gives nothing."""
    calendar, day = differences.calendar, _day(cell, differences)
    template = calendar.shift_days if function == "SHIFT_DAYS" else calendar.shift_months
    shifted = differences.sql(template.format(count, count + 1), day)
    back = relativedelta(days=-count) if function == "SHIFT_DAYS" else relativedelta(months=-count)
    if not cell.storage.has_far_dates and abs(back.years + back.days / 365) < _CENTURIES:
        return shifted
    with suppress(OverflowError, ValueError):
        limit = (datetime.date.max if count > 0 else datetime.date.min) + back
        limit += relativedelta(day=31 if count > 0 and function == "SHIFT_MONTHS" else None)
        test = sql("_0 <= _1" if count > 0 else "_0 >= _1", day, literal(limit.isoformat()))
        return sql("CASE WHEN _0 THEN _1 END", test, shifted)
    return sql("NULLIF(_0, _0)", day)


def calculated(function: str, operands: list[Cell], differences: Differences) -> Cell:
    """The operands are in one SELECT. The second of a shift is a written number."""
    first, second, days = operands[0], operands[-1], _DAYS[differences.dates]
    if function == "DAY":
        return Cell(_day(first, differences), days, first.select)
    if function.startswith("SHIFT"):
        value = _shifted(first, int(second.value.name), function, differences)
        return Cell(value, days, first.select)
    dates = [_day(each, differences) for each in operands] if operands[1:] else [_date(first)]
    value = differences.sql(getattr(differences.calendar, function.lower()), *dates)
    return Cell(value, PERIODS.get(function.lower(), _WHOLE), first.select)
