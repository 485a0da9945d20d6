"""Reads a folder in which each CSV or TSV file is a table."""

import itertools
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from dateutil import parser

from kbqa.errors import InputError
from kbqa.files import PACKED_SUFFIXES
from kbqa_plugins.common.spreadsheets.grids import (
    QuoteError,
    all_rows,
    delimited_rows,
    delimited_text,
)
from kbqa_plugins.kbs.tables.margins import header_and_body, is_number
from kbqa_plugins.kbs.tables.table import Cell, Table, identifiers

_SUFFIXES = (".csv", ".tsv")
_SAMPLED_ROWS = 50
_MISSING = frozenset({"", "NULL", "\\N", "#N/A"})
_MISSING_AMONG_NUMBERS = frozenset({"na", "n/a", "nan", "null", "none", "-", "?"})
_DECIMAL_COMMA = re.compile(r"-?(\d+|\d{1,3}(\.\d{3})+)(,\d+)?")
_GROUP_SPACE = re.compile(r"(?<=\d)[ '](?=\d{3}\b)")
_DAY = re.compile(
    r"(\d\d?[./-]\d\d?[./-]\d{4}|\d{4}/\d\d?/\d\d?|\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}|"
    r"[A-Za-z]{3,9}\.? \d\d?, \d{4})( \d\d?:\d\d(:\d\d)?( [AP]M)?)?"
)


def _title(path: Path) -> str | None:
    plain = path.with_suffix("") if path.suffix in PACKED_SUFFIXES else path
    is_table = plain.suffix.lower() in _SUFFIXES and not path.name.startswith((".", "~"))
    return plain.stem if is_table and path.is_file() else None


def csv_files(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.iterdir() if _title(path))
    if not files:
        raise InputError(f"{folder}: no .csv or .tsv file here. Give a folder of them, or a file.")
    return files


def _fit(text: str, delimiter: str, path: Path) -> tuple[int, int]:
    """How many of the first rows have the commonest width, if that is over 1; and the width."""
    widths: Counter[int] = Counter()
    with suppress(QuoteError):
        rows = delimited_rows(text, delimiter, path, quotes=delimiter != "\t")
        for _, cells in itertools.islice(rows, _SAMPLED_ROWS):
            widths[len(cells)] += len(cells) > 1
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _dates(texts: set[str], *, day_first: bool) -> dict[str, str] | None:
    """Each as an ISO date, if all can be read in this order."""
    found = {}
    for text in texts:
        numbers = re.match(r"(\d\d?)[./-](\d\d?)[./-]", text)
        try:
            moment: datetime = parser.parse(text, dayfirst=day_first and bool(numbers))
        except (ValueError, OverflowError):
            return None
        if numbers and int(numbers[1 if day_first else 2]) != moment.day:
            return None
        found[text] = moment.isoformat() if ":" in text else moment.date().isoformat()
    return found


def _respelt(texts: set[str], place: str, notes: list[str]) -> dict[str, str | None]:
    """For the cells that a spreadsheet wrote in its own locale: their plain spelling."""
    gaps = {text for text in texts if text.lower() in _MISSING_AMONG_NUMBERS}
    if not (rest := texts - gaps) or not all(re.search(r"\d", text) for text in rest):
        return {}
    found: dict[str, str | None] = dict.fromkeys(gaps)
    plain = {text: _GROUP_SPACE.sub("", unicodedata.normalize("NFKC", text)) for text in rest}
    is_comma = any(re.fullmatch(r"-?[\d.]+,(\d\d?|\d{4,})|-?0,\d+", t) for t in plain.values())
    if is_comma and all(map(_DECIMAL_COMMA.fullmatch, plain.values())):
        return found | {text: t.replace(".", "").replace(",", ".") for text, t in plain.items()}
    # Phone numbers have spaces too, but no short one stands among them.
    if all(map(is_number, plain.values())) and any(" " not in text for text in rest):
        return found | plain
    if all(map(_DAY.fullmatch, rest)):
        orders = [True] if all("." in text[:3] for text in rest) else [False, True]
        formats = [dates for first in orders if (dates := _dates(rest, day_first=first))]
        if formats and formats[0] == formats[-1]:
            return found | formats[0]
        notes.append(
            f"{place}: dates such as {min(rest)} could start with the day or the month, so they "
            "stay text. Write them as 2024-01-31."
        )
    return found


def _table(path: Path, name: str, notes: list[str]) -> Table:
    text, delimiters = delimited_text(path)
    delimiter = max(delimiters, key=lambda each: _fit(text, each, path))
    rows = all_rows(text, delimiter, path)
    if not rows:
        raise InputError(f"{path}: the file is empty. Give it a header, or remove it.")
    header, body = header_and_body(rows, path, notes)
    names = identifiers([title or f"column {number}" for number, title in enumerate(header, 1)])
    columns: dict[str, list[Cell]] = {}
    for number, column in enumerate(names):
        cells = [row[number] if number < len(row) else "" for row in body]
        new = _respelt(set(cells) - _MISSING, f"{path.name}, column {column}", notes)
        columns[column] = [None if cell in _MISSING else new.get(cell, cell) for cell in cells]
        filled = [str(cell) for cell in columns[column] if cell]
        strays = [cell for cell in filled if not is_number(cell)]
        if 0 < len(strays) < len(filled) / 2:
            notes.append(
                f"{path.name}, column {column}: {len(strays):,} cells, such as '{strays[0]:.40}', "
                "are not numbers as the rest are. Comparisons pass over them."
            )
    titles = {"": _title(path) or name} | {n: t or n for n, t in zip(names, header, strict=True)}
    return Table(name, columns, titles)


def read_csv_folder(folder: Path, notes: list[str]) -> dict[str, Table]:
    files = csv_files(folder)
    names = identifiers([_title(path) or "" for path in files])
    return {name: _table(path, name, notes) for name, path in zip(names, files, strict=True)}
