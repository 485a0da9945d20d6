"""Orders stored dates by their text, as a number.

Virtuoso fails a whole query if it casts one odd date, such as the year 0, the year 12000, a day of
the calendar reform or a day that does not exist. It also misorders the years before 0.
"""

import re

import numpy as np

from kbqa.forms.literals import ZONE_PATTERN, Date

_DAY = 86_400
_MONTH = 31 * _DAY  # Only the order counts, so every month may be as long.
_YEAR = 12 * _MONTH
_LEAP_YEAR = "[0-9]*(0[48]|[2468][048]|[13579][26]|([02468][048]|[13579][26])00)"
_CLOCK_PARTS = (("^.*[T ]([0-9]+)", 3600), ("^.*[T ][0-9]+:([0-9]+)", 60))


def real_date(*, padded: bool = True) -> str:
    """The pattern of a year, a month, a day or a moment that exists."""
    zero, between = ("0", "T") if padded else ("0?", "[T ]")
    month = f"({zero}[1-9]|1[0-2])"
    late = f"({zero}[13-9]|1[0-2])-(29|30)|({zero}[13578]|1[02])-31"
    days = f"{month}-({zero}[1-9]|1[0-9]|2[0-8])|{late}"
    clock = f"{between}({zero}[0-9]|1[0-9]|2[0-4]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?"
    day = f"([0-9]+-({days})|{_LEAP_YEAR}-{zero}2-29)"
    return f"^-?([0-9]+(-{month})?|{day}({clock})?){ZONE_PATTERN}?$"


def _part(text: str, pattern: str) -> str:
    """The number in the pattern's last group."""
    return f'xsd:double(REPLACE({text}, "{pattern}.*$", "${re.compile(pattern).groups}"))'


def _has(text: str, pattern: str) -> str:
    return f'REGEX({text}, "{pattern}")'


def _clock(text: str) -> str:
    """Seconds from the day's start in UTC. A zone can take them below 0, or past a day."""
    hours, minutes = (f"{size} * {_part(text, pattern)}" for pattern, size in _CLOCK_PARTS)
    second = "^.*[T ][0-9]+:..:([0-9.]+)"
    seconds = f"IF({_has(text, second)}, {_part(text, second)}, 0)"
    shift = f"3600 * {_part(text, '^.*[+-](..):')} + 60 * {_part(text, '^.*:(..)')}"
    sign = f"IF({_has(text, '[+]')}, -1, 1)"
    zone = f"IF({_has(text, '[+-]..:..$')}, {sign} * ({shift}), 0)"
    return f"({hours} + {minutes} + {seconds} + {zone})"


def _days_skipped(text: str) -> str:
    """Those that a short month lacks, if the zone may carry the moment over its end."""
    onward, back = "[T ][^+]*$", "[T ].*[+]"
    thirty = _has(text, f"-(0?[469]|11)-30{onward}|-(0?[57]|1[02])-0?1{back}")
    leap = _has(text, f"-0?2-29{onward}|-0?3-0?1{back}")
    common = _has(text, f"-0?2-28{onward}|-0?3-0?1{back}")
    in_february = f"IF({_has(text, f'^-?{_LEAP_YEAR}-')}, IF({leap}, 2, 0), IF({common}, 3, 0))"
    return f"IF({thirty}, 1, {in_february})"


def _calendar_parts(text: str) -> tuple[str, str, str]:
    """The year, the month and the day. One that the text lacks is 1."""
    filled, up_to_month = f'CONCAT({text}, "-1-1")', f"^-?[0-9]+{ZONE_PATTERN}?-([0-9]+)"
    day = _part(filled, f"{up_to_month}{ZONE_PATTERN}?-([0-9]+)")
    return _part(text, "^(-?[0-9]+)"), _part(filled, up_to_month), day


def parts(text: str) -> tuple[str, str, str, str]:
    """Of a text that matches `real_date`: its parts, and the days to add to reach UTC's."""
    return *_calendar_parts(text), f"IF({_has(text, '[T ]')}, FLOOR({_clock(text)} / {_DAY}), 0)"


def is_in_calendar(text: str, precision: int) -> str:
    """That a text which matches `real_date` has a year up to 9999 (0), a month (1) or a day (2)."""
    return _has(text, f"^0*[1-9][0-9]?[0-9]?[0-9]?{'-[0-9]+' * precision}([-+Z T].*)?$")


def stored_key(value: str) -> str:
    """Of a value that matches `real_date`."""
    text = f"STR({value})"
    year, month, day = _calendar_parts(text)
    days = f"{_YEAR} * ({year} - 2000) + {_MONTH} * {month} + {_DAY} * {day}"
    carried = f"{_DAY} * FLOOR({_clock(text)} / {_DAY}) * {_days_skipped(text)}"
    return f"({days} + IF({_has(text, '[T ]')}, {_clock(text)} + {carried}, 0))"


def key_of(date: Date) -> str:
    """What `stored_key` gives for this date."""
    days, clock = divmod(date.instant, _DAY)
    year, month, day = map(int, str(np.datetime64(int(days), "D")).rsplit("-", 2))
    return f"{_YEAR * (year - 2000) + _MONTH * month + _DAY * day + clock:.16e}"
