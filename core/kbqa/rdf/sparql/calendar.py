"""The functions of `kbqa.forms.dates`. SPARQL has no arithmetic of dates, so days are numbered."""

from typing import NamedTuple

from kbqa.forms.dates import MONTH_NAMES, WEEKDAYS
from kbqa.rdf.sparql.subqueries import Stages
from kbqa.rdf.sparql.values import string

_NAMES = {"weekday": WEEKDAYS, "monthname": MONTH_NAMES}
_WIDTH = 10


class Day(NamedTuple):
    """Expressions for the parts of a date, and for its ISO text if that is at hand."""

    year: str
    month: str
    day: str
    text: str = ""


def _quotient(number: str, divisor: int) -> str:
    # Virtuoso truncates the quotient of two integers.
    return f"FLOOR(({number}) / {divisor}e0)"


def _integer(number: str) -> str:
    # Oxigraph casts some whole doubles to the integer below.
    return f"xsd:integer({number} + 0.5e0)"


def _padded(number: str, width: int) -> str:
    return f"SUBSTR(STR({_integer(f'{10**width} + {number}')}), 2)"


def day_number(stages: Stages, day: Day) -> str:
    """Days since 1 March of the year 0. In years that start in March, the leap day comes last."""
    year, month = stages.let(
        year=f"{day.year} - IF({day.month} < 3, 1, 0)",
        month=f"{day.month} + IF({day.month} < 3, 9, -3)",
    )
    leap_days = f"{_quotient(year, 4)} - {_quotient(year, 100)} + {_quotient(year, 400)}"
    return f"(365 * {year} + {leap_days} + {_quotient(f'153 * {month} + 2', 5)} + {day.day} - 1)"


def numbered_day(stages: Stages, number: str) -> Day:
    """The reverse of `day_number`."""
    (number,) = stages.let(days=number)
    centuries = _quotient(f"4 * {number} + 3", 146_097)
    # With the leap days that centuries lack, every four years have 1,461 days.
    (days,) = stages.let(days=f"{number} + {centuries} - {_quotient(centuries, 4)}")
    years = _quotient(f"4 * {days} + 3", 1461)
    year, rest = stages.let(year=years, rest=f"{days} - {_quotient(f'1461 * {years}', 4)}")
    month = _quotient(f"5 * {rest} + 2", 153)
    return Day(
        *stages.let(
            year=f"{year} + IF({month} < 10, 0, 1)",
            month=f"{month} + IF({month} < 10, 3, -9)",
            day=f"{rest} - {_quotient(f'153 * {month} + 2', 5)} + 1",
        )
    )


def months_later(stages: Stages, day: Day, count: int) -> Day:
    """A day that the month lacks becomes its last."""
    months = f"12 * {day.year} + {day.month} + ({count - 1})"
    years = _quotient(months, 12)
    year, month = stages.let(year=years, month=f"{months} - 12 * {years} + 1")

    def divides(divisor: int) -> str:
        return f"{year} = {divisor} * {_quotient(year, divisor)}"

    february = f"IF({divides(400)}, 29, IF({divides(100)}, 28, IF({divides(4)}, 29, 28)))"
    is_short = " || ".join(f"{month} = {number}" for number in (4, 6, 9, 11))
    (last,) = stages.let(last=f"IF({month} = 2, {february}, IF({is_short}, 30, 31))")
    return Day(year, month, *stages.let(day=f"IF({day.day} < {last}, {day.day}, {last})"))


def whole_years(start: Day, end: Day) -> str:
    first, last = (f"10000 * {d.year} + 100 * {d.month} + {d.day}" for d in (start, end))
    between = f"({last}) - ({first})"
    return f"(IF({between} < 0, -1, 1) * {_quotient(f'ABS({between})', 10_000)} + 0e0)"


def iso_text(day: Day) -> str:
    parts = _padded(day.year, 4), _padded(day.month, 2), _padded(day.day, 2)
    return day.text or 'CONCAT({}, "-", {}, "-", {})'.format(*parts)


def _listed(kind: str) -> str:
    return string("".join(name.ljust(_WIDTH) for name in _NAMES[kind]))


def _name(kind: str, index: str) -> str:
    start = _integer(f"{_WIDTH} * ({index}) + 1")
    return f'STRBEFORE(SUBSTR({_listed(kind)}, {start}, {_WIDTH}), " ")'


def period_text(stages: Stages, day: Day, kind: str) -> str:
    """Of the period that a day lies in."""
    if kind == "month":
        return f"SUBSTR({iso_text(day)}, 1, 7)"
    if kind == "quarter":
        quarter = f"STR({_integer(_quotient(f'{day.month} + 2', 3))})"
        return f'CONCAT({_padded(day.year, 4)}, "-Q", {quarter})'
    if kind == "monthname":
        return _name(kind, f"{day.month} - 1")
    (number,) = stages.let(days=day_number(stages, day))
    monday = f"(7 * {_quotient(f'{number} + 2', 7)} - 2)"  # Day 0 was a Wednesday.
    if kind == "weekday":
        return _name(kind, f"{number} - {monday}")
    # A week belongs to the year of its Thursday.
    year = numbered_day(stages, f"{monday} + 3").year
    week = _quotient(f"{monday} + 10 - {day_number(stages, Day(year, '1', '1'))}", 7)
    return f'CONCAT({_padded(year, 4)}, "-W", {_padded(week, 2)})'


def period_key(text: str, kind: str) -> str:
    """A number that orders the periods of a kind."""
    if kind in _NAMES:
        return f"STRLEN(STRBEFORE({_listed(kind)}, {text}))"
    return f'xsd:integer(CONCAT("0", REPLACE({text}, "[^0-9]", "")))'
