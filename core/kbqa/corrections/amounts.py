"""Reads some words of a question as one number or one period, if that is all that they say."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache

from dateutil.relativedelta import relativedelta
from text_to_num import text2num

_SCALES = {"": 1, "k": 10**3, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_NUMBER = re.compile(
    r"(-?(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,29}|0|(?=\.))(?:\.\d{1,30})?)"
    r"(?: ?(k|thousand|million|billion))?",
    re.ASCII,
)
_QUARTER = re.compile(r"q([1-4]) (\d{4})|(\d{4}) q([1-4])", re.ASCII)
_LIKE_A_PERIOD = re.compile(
    r"(?=.*[12]\d{3})(?:[\d./ -]|q\d|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]* )+"
)
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)$")
# By the length of the ISO text that they give.
_DATE_FORMATS = {
    4: ("%Y",),
    7: ("%B %Y", "%b %Y", "%Y-%m", "%m/%Y"),
    10: (
        *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y"),
        *("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"),
    ),
}


def number_said(words: Sequence[str]) -> Decimal | None:
    """1200 for "1,200", "1.2k" or "twelve hundred"."""
    text = " ".join(words)
    if match := _NUMBER.fullmatch(text):
        return Decimal(match[1].replace(",", "")) * _SCALES[match[2] or ""]
    # The library also takes "millions" and "o", and passes over an "and" at either end.
    if all(map(str.isalpha, words)) and not {words[0], words[-1]} & {"o", "and"}:
        with suppress(ValueError):
            return None if text.endswith("s") else Decimal(text2num(text, "en"))
    return None


@lru_cache(maxsize=1 << 12)
def period_said(words: tuple[str, ...]) -> str | None:
    """A year, quarter, month or day, as a form writes it. 3/4/2024 may be two days, so is none."""
    text = " ".join(_ORDINAL.sub("", word) for word in words if word != "of")
    if "of" in (words[0], words[-1]) or not _LIKE_A_PERIOD.fullmatch(text):
        return None
    if match := _QUARTER.fullmatch(text):
        return f"{match[2] or match[3]}-Q{match[1] or match[4]}"
    found = set()
    for length, layouts in _DATE_FORMATS.items():
        for layout in layouts:
            with suppress(ValueError):
                found.add(datetime.strptime(text, layout).date().isoformat()[:length])
    return found.pop() if len(found) == 1 else None


def period_spellings(period: str) -> tuple[str, ...]:
    """The dates that a form may say it with: itself, its first and last days, and the day after."""
    year, month, day = (*period.split("-"), "", "")[:3]
    if month.startswith("Q"):
        first, length = date(int(year), 3 * int(month[1]) - 2, 1), relativedelta(months=3)
    else:
        first = date(int(year), int(month or 1), int(day or 1))
        length = relativedelta(days=1) if day else relativedelta(months=1 if month else 12)
    after = first + length
    return period, *(d.isoformat() for d in (first, after - timedelta(days=1), after))
