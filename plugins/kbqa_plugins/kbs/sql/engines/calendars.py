"""The functions of dates in each database. `kbqa.forms.dates` defines them.

Each is a template of the date _0, and perhaps of a later one, _1. In a shift, `{0}` is the number
of days or months, and `{1}` is one more.
"""

from typing import NamedTuple

from kbqa.forms.dates import MONTH_NAMES, WEEKDAYS


class Calendar(NamedTuple):
    year: str
    quarter: str
    month: str
    week: str
    weekday: str
    monthname: str
    day: str
    days: str
    """This and those that follow are given no time of day."""
    years: str
    shift_days: str
    shift_months: str


def _named(field: str, names: dict[str, str]) -> str:
    cases = " ".join(f"WHEN '{number}' THEN '{name}'" for number, name in names.items())
    return f"CASE STRFTIME('{field}', _0) {cases} END"


_THURSDAY = "_0, '-3 days', 'weekday 4'"  # An ISO week belongs to the year of its Thursday.

SQLITE = Calendar(
    year="CAST(STRFTIME('%Y', _0) AS INTEGER)",
    quarter="STRFTIME('%Y-Q', _0) || ((STRFTIME('%m', _0) + 2) / 3)",
    month="STRFTIME('%Y-%m', _0)",
    week=f"STRFTIME('%Y-W', DATE({_THURSDAY})) || "
    f"PRINTF('%02d', (STRFTIME('%j', DATE({_THURSDAY})) + 6) / 7)",
    weekday=_named("%w", {str(n % 7): name for n, name in enumerate(WEEKDAYS, 1)}),
    monthname=_named("%m", {f"{n:02d}": name for n, name in enumerate(MONTH_NAMES, 1)}),
    day="DATE(_0)",
    days="CAST(JULIANDAY(_1) - JULIANDAY(_0) AS INTEGER)",
    years="(STRFTIME('%Y%m%d', _1) - STRFTIME('%Y%m%d', _0)) / 10000",
    shift_days="DATE(_0, '{0:+} days')",
    # SQLite runs over into the next month where this one is too short.
    shift_months="MIN(DATE(_0, '{0:+} months'), DATE(_0, 'start of month', '{1:+} months', "
    "'-1 day'))",
)
DUCKDB = Calendar(
    year="YEAR(_0)",
    quarter="STRFTIME(_0, '%Y-Q') || QUARTER(_0)",
    month="STRFTIME(_0, '%Y-%m')",
    week="STRFTIME(_0, '%G-W%V')",
    weekday="DAYNAME(_0)",
    monthname="MONTHNAME(_0)",
    day="CAST(_0 AS DATE)",
    days="_1 - _0",
    years="YEAR(AGE(_1, _0))",
    shift_days="_0 + {0}",
    shift_months="CAST(_0 + INTERVAL '{0}' MONTH AS DATE)",
)
POSTGRES = DUCKDB._replace(
    year="CAST(EXTRACT(YEAR FROM _0) AS INT)",
    quarter="""TO_CHAR(_0, 'YYYY-"Q"Q')""",
    month="TO_CHAR(_0, 'YYYY-MM')",
    week="""TO_CHAR(_0, 'IYYY-"W"IW')""",
    weekday="TO_CHAR(_0, 'FMDay')",
    monthname="TO_CHAR(_0, 'FMMonth')",
    years="CAST(EXTRACT(YEAR FROM AGE(_1, _0)) AS INT)",
)
