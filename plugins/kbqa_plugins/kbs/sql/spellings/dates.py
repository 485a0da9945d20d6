"""Dates in any usual order, with months as numbers or as English words."""

import datetime
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from sqlglot import exp

from kbqa_plugins.kbs.sql.engines.differences import Differences
from kbqa_plugins.kbs.sql.expressions import Expression, literal, sql

_MONTHS = (
    "January February March April May June July August September October November December".split()
)


def _in_any_case(names: list[str]) -> str:
    return f"({'|'.join(f'{name}|{name.upper()}|{name.lower()}' for name in names)})"


# Patterns keep to syntax that every database knows.
_FIELDS = {
    "%Y": "[12][0-9]{3}",
    "%y": "[0-9][0-9]",
    "%m": "(0?[1-9]|1[0-2])",
    "%d": "(0?[1-9]|[12][0-9]|3[01])",
    "%b": _in_any_case([name[:3] for name in _MONTHS]),
    "%B": _in_any_case(_MONTHS),
    "%H": "([01]?[0-9]|2[0-3])",
    "%I": "(0?[1-9]|1[0-2])",
    "%M": "[0-5][0-9]",
    "%S": "[0-5][0-9]",
    "%f": "[0-9]{1,6}",
    "%p": "[AaPp][Mm]",
    ".": "[.]",
}
_ISO_MONTH = "[0-9]{4}-(0[1-9]|1[0-2])"
_ISO_DAY = f"{_ISO_MONTH}-(0[1-9]|[12][0-9]|3[01])"
_ISO_TIME = "[0-2][0-9]:[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?"
_ZONE = "(Z|[-+][0-9][0-9]:[0-9][0-9])"
MONTH, DAY, SPACED, WITH_T, ZONED = "month", "day", "spaced", "with T", "zoned"
_ISO = {
    MONTH: _ISO_MONTH,
    DAY: _ISO_DAY,
    SPACED: f"{_ISO_DAY} {_ISO_TIME}",
    WITH_T: f"{_ISO_DAY}T{_ISO_TIME}",
    ZONED: f"{_ISO_DAY}[ T]{_ISO_TIME}{_ZONE}",
}
_WRITTEN = re.compile(
    r"(\w+)(\.? |[-/.])(\w+)(,? |\. ?|[-/])([0-9]+)"
    r"(?:(,? |T)[0-9]+:[0-9]+(:[0-9]+)?(\.[0-9]+)?( ?[AaPp][Mm])?)?"
)
_YEARS_AHEAD = 10


@lru_cache(maxsize=256)
def _pattern(form: str) -> str:
    return _ISO.get(form) or re.sub(r"%.|\.", lambda field: _FIELDS[field[0]], form)


def _format_of(text: str, *, day_first: bool) -> str | None:
    """A key of `_ISO`, or else a format of strptime."""
    if iso := next((form for form in _ISO if re.fullmatch(_ISO[form], text)), None):
        return iso
    if not (match := _WRITTEN.fullmatch(text)):
        return None
    first, gap, second, next_gap, third, before_time, seconds, fraction, half = match.groups()
    year = "%Y" if len(third) == 4 else "%y"
    month = "%b" if len(first if first.isalpha() else second) == 3 else "%B"
    if first.isalpha() or second.isalpha():
        fields = (month, "%d", year) if first.isalpha() else ("%d", month, year)
    elif len(first) == 4:
        fields = ("%Y", "%m", "%d")
    else:
        fields = ("%d", "%m", year) if day_first else ("%m", "%d", year)
    form = f"{fields[0]}{gap}{fields[1]}{next_gap}{fields[2]}"
    if before_time:
        form += f"{before_time}{'%I' if half else '%H'}:%M{':%S' * bool(seconds)}"
        form += f"{'.%f' * bool(fraction)}{f'{half[:-2]}%p' if half else ''}"
    return form if re.fullmatch(_pattern(form), text) else None


@dataclass(frozen=True)
class DateSpelling:
    formats: tuple[str, ...]
    last_year: int
    """The latest that a year of two digits can stand for."""

    @property
    def pattern(self) -> str:
        return "|".join(map(_pattern, self.formats))

    @property
    def glob(self) -> str:
        """A quicker test that most of its texts pass, if there is one."""
        day = "[12][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]"
        shapes = {SPACED: f"{day} [0-2][0-9]:[0-5][0-9]:[0-5][0-9]", DAY: day}
        return next((shapes[form] for form in shapes if form in self.formats), "")

    def fitting(self, texts: Collection[str]) -> list[str]:
        return list(filter(re.compile(self.pattern).fullmatch, texts))

    @property
    def precision(self) -> int:
        """As in `kbqa.forms.literals.Date`."""
        if any(":" in _pattern(form) for form in self.formats):
            return 3
        return 1 if self.formats == (MONTH,) else 2

    @property
    def sorts_as_text(self) -> bool:
        return set(self.formats) <= {MONTH, DAY, SPACED} or set(self.formats) <= {DAY, WITH_T}

    @property
    def has_short_years(self) -> bool:
        return any("%y" in form for form in self.formats)

    def readable_in(self, differences: Differences) -> "DateSpelling":
        """SQLite has no strptime, and its SQL is too long for a time that is not in ISO's order."""
        kept = (f for f in self.formats if differences.dates == "native" or ":" not in f)
        return DateSpelling(tuple(kept), self.last_year)

    def value(self, text: Expression, differences: Differences) -> Expression:
        """A date or a timestamp; or text in ISO's order, in a database that has neither."""
        read = self._as_text if differences.dates == "text" else self._as_date
        formats = {f"{read(text, form, differences)}": form for form in self.formats}
        *others, last = [form for form in self.formats if form in formats.values()]
        found = read(text, last, differences)
        for form in others:
            alike = [f for f in self.formats if formats[f"{read(text, f, differences)}"] == form]
            fits = differences.sql(differences.matches, text, "|".join(map(_pattern, alike)))
            found = sql(
                "CASE WHEN _0 THEN _1 ELSE _2 END", fits, read(text, form, differences), found
            )
        return found

    def _as_date(self, text: Expression, form: str, differences: Differences) -> Expression:
        kind = "TIMESTAMP" if self.precision == 3 else "DATE"
        if form == ZONED:
            return sql("TRY_CAST(_0 AS TIMESTAMPTZ) AT TIME ZONE 'UTC'", text)
        if form in _ISO:
            return sql(
                f"TRY_CAST(_0 AS {kind})", sql("_0 || '-01'", text) if form == MONTH else text
            )
        found: Expression = exp.StrToTime(this=text, format=literal(form), safe=True)
        if "%y" in form:
            century = "CAST(FLOOR((_1 - EXTRACT(YEAR FROM _0)) / 100.0) AS INT)"
            found = sql(f"_0 + {century} * INTERVAL '100' YEAR", found, self.last_year)
        return sql(f"CAST(_0 AS {kind})", found)

    def _as_text(self, text: Expression, form: str, differences: Differences) -> Expression:
        write = differences.sql
        if form not in _ISO:
            rest, fields = text, {}
            for field, gap in re.findall("%(.)([^%]*)", form):
                fields[field] = rest
                rest = write("SUBSTR(_0, INSTR(_0, _1) + _2)", rest, gap, len(gap))
            year = fields.get("Y") or write("_1 - (_1 - _0) % 100", fields["y"], self.last_year)
            month = fields.get("m") or write(
                "(INSTR(_1, UPPER(SUBSTR(_0, 1, 3))) + 2) / 3",
                fields.get("b") or fields["B"],
                "".join(name[:3] for name in _MONTHS).upper(),
            )
            # PRINTF takes NULL for 0.
            printed = "NULLIF(PRINTF('%04d-%02d-%02d', _0, _1, _2), '0000-00-00')"
            text = write(printed, year, month, fields["d"])
        elif form == MONTH:
            text = write("_0 || '-01'", text)
        return write("STRFTIME('%Y-%m-%d %H:%M:%f', _0)", text) if self.precision == 3 else text


TIME_OF_DAY = DateSpelling(("%H:%M", "%H:%M:%S"), 0)


class Readings(NamedTuple):
    """With the month first and with the day first. One that fits fewer texts is left out."""

    month_first: DateSpelling | None
    day_first: DateSpelling | None

    @property
    def order(self) -> str:
        """`month` or `day`, if the texts prove which comes first."""
        if bool(self.month_first) == bool(self.day_first):
            return ""
        return "month" if self.month_first else "day"

    def chosen(self, day_first: bool | None) -> DateSpelling | None:
        return (self.day_first if day_first else None) or self.month_first or self.day_first

    @property
    def is_ambiguous(self) -> bool:
        return not self.order and self.month_first != self.day_first


def readings_of(texts: Collection[str], title: str) -> Readings:
    is_past = bool(re.search("birth|born|dob", title, re.I))
    last_year = datetime.date.today().year + (0 if is_past else _YEARS_AHEAD)
    found = [[_format_of(text, day_first=first) for text in texts] for first in (False, True)]
    counts = [sum(map(bool, formats)) for formats in found]
    if counts[0] == counts[1] and all("%m" not in f or f[2] == "." for f in found[1] if f):
        found[0] = found[1]  # No country writes the month first with dots.
    return Readings(
        *(
            DateSpelling(tuple(sorted({*filter(None, formats)})), last_year)
            if count == max(counts) > 0
            else None
            for formats, count in zip(found, counts, strict=True)
        )
    )
