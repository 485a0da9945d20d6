"""Decides from a sample what kind of value a column holds."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import inflection

from kbqa.forms.quantities import ValueFormat
from kbqa_plugins.kbs.codes import spells_codes
from kbqa_plugins.kbs.sql.catalog import Column, label
from kbqa_plugins.kbs.sql.spellings import dates, numbers
from kbqa_plugins.kbs.sql.spellings.evidence import spread

_DECLARED = {
    "single": "float",
    "timestamp": "date",
    "zoned": "date",
    "array": "text",
}
_OF_TIME = re.compile(
    r"\b(date|day|dt|time|timestamp|datetime|ts|epoch|created|updated|modified|deleted)\b| (at|on)$"
)
_UNIX_SECONDS = (3e8, 4.2e9)  # 1979 to 2103
_SERIAL_DAYS = (18_000, 55_000)  # 1949 to 2050
_DAY_NUMBER = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_SEPARATORS = ",;|"
_LONGEST_PIECE = 30


def ticks_a_second(cells: Collection[float]) -> int:
    """If the numbers could be Unix times: 1 for seconds, 1000 for milliseconds and so on."""
    low, high = min(cells, default=0), max(cells, default=0)
    fitting = (
        n for n in (1, 1000, 10**6) if _UNIX_SECONDS[0] < low / n <= high / n < _UNIX_SECONDS[1]
    )
    return next(fitting, 0)


def are_day_numbers(cells: Collection[Any]) -> bool:
    """Such as 20240131."""
    return bool(cells) and all(_DAY_NUMBER.fullmatch(str(cell)) for cell in cells)


def are_serial_days(column: Column, cells: Collection[float]) -> bool:
    """As a spreadsheet counts them, from 1900."""
    is_in_range = all(_SERIAL_DAYS[0] < cell < _SERIAL_DAYS[1] for cell in cells)
    return bool(cells) and is_in_range and "date" in label(column.title).split()


def _are_times(column: Column, cells: Collection[Any]) -> bool:
    is_so_called = _OF_TIME.search(label(column.title)) or re.match(
        "(?i)date|time", column.declared
    )
    are_dates = ticks_a_second(cells) or are_day_numbers(cells) or are_serial_days(column, cells)
    return bool(is_so_called and are_dates)


def kind_of_texts(texts: Collection[str], title: str) -> ValueFormat:
    """That of most of them. Words such as "n/a" count once, however many cells have them."""
    texts = spread(texts)
    with_digits = [text for text in texts if numbers.has_digits(text)]
    if not with_digits or 2 * len(with_digits) < len(texts):
        return ValueFormat("text")
    counts = {ValueFormat("text"): len(texts) / 2 - 0.1 * (len(with_digits) < len(texts))}
    counts[ValueFormat("time")] = len(dates.TIME_OF_DAY.fitting(with_digits))
    if date := next(filter(None, dates.readings_of(with_digits, title)), None):
        counts[ValueFormat("date")] = len(date.fitting(with_digits))
    if number := next(filter(None, numbers.readings_of(with_digits)), None):
        fitting = number.fitting(with_digits)
        if not spells_codes(fitting, label(title)):
            kind = "integer" if number.is_whole else "float"
            counts[ValueFormat(kind, (number.unit,) if number.unit else ())] = len(fitting)
    return max(counts, key=counts.__getitem__)


def kind_of(column: Column, cells: Sequence[Any]) -> ValueFormat:
    """`cells` has no missing ones."""
    if column.is_code:
        return ValueFormat("text")
    texts = {cell for cell in cells if isinstance(cell, str)}
    plain = {cell for cell in cells if isinstance(cell, int | float)}
    if column.stored in ("text", "other") or (column.stored == "any" and len(texts) > len(plain)):
        found = kind_of_texts(texts, column.title)
    elif column.stored == "any":
        found = ValueFormat(
            "float" if float in map(type, plain) else "integer" if plain else "text"
        )
    else:
        found = ValueFormat(_DECLARED.get(column.stored, column.stored))
    if found.is_numeric and not texts and _are_times(column, plain):
        return ValueFormat("date")
    return found._replace(units=(column.unit,)) if column.unit and found.is_numeric else found


def separator_of(column: Column, cells: Sequence[Any]) -> str:
    """If its cells are lists. "Webb, Ann" and "Salem, Oregon" are none: no part comes first too."""
    texts = {cell for cell in cells if isinstance(cell, str)}
    separator = max(_SEPARATORS, key=lambda each: sum(each in text for text in texts))
    lists = [[piece.strip() for piece in text.split(separator)] for text in texts]
    pieces = {piece for listed in lists for piece in listed}
    first, later = {listed[0] for listed in lists}, {p for listed in lists for p in listed[1:]}
    if not later or any(len(p) > _LONGEST_PIECE or p[:1].isdigit() for p in pieces):
        return ""
    noun = label(column.title).rpartition(" ")[2]
    is_plural = inflection.singularize(noun) != noun and noun not in ("address", "notes", "status")
    recurring = len(first & later)
    return separator * (recurring >= (1 if is_plural else max(2, len(later) / 2)))
