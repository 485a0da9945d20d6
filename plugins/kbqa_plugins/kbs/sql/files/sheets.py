"""Gives each table of a file as plain CSV with one header line, which DuckDB can read.

A file that is such already is read where it lies. Any other is written out again.
"""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import chardet

from kbqa.errors import InputError
from kbqa.files import PACKED_SUFFIXES, open_unpacked
from kbqa_plugins.common.spreadsheets import grids
from kbqa_plugins.kbs.sql.catalog import Doubt
from kbqa_plugins.kbs.sql.engines.duck import quoted
from kbqa_plugins.kbs.sql.files.margins import starts_a_note
from kbqa_plugins.kbs.sql.sources import unpacked_name

HEAD_ROWS = 40

# Code pages of the same script cannot be told apart in a short file, so each has its commonest.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp1253".split()
_RESERVED = ("rowid", "ordinality")
_DATUM = re.compile(r"[-+(]?[$€£]?\d[\d.,/:T -]*[%€)]?")
_PERIOD = re.compile(r"(19|20)\d\d([-/]\d\d?([-/]\d\d?)?)?|\d\d?/\d\d?/\d\d(\d\d)?")


@dataclass
class Sheet:
    title: str
    path: Path
    columns: list[str]
    delimiter: str
    """That of the user's file, which tells something of how it writes numbers."""
    head: list[list[str]]
    """Its first rows."""
    rest: Iterator[grids.Row]
    is_plain: bool = False
    """Whether the file looks as if DuckDB could read it as it is."""
    doubts: list[Doubt] = field(default_factory=list)

    def write(self, target: Path) -> None:
        """A gap in the lines stays, as a blank row."""
        width, last = len(self.columns), None
        with target.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.writer(stream, lineterminator="\n")
            writer.writerow(self.columns)
            for line, cells in self.rest:
                if len(cells) > width and not starts_a_note(cells[0]):
                    grids.check_width((line, cells), self.columns, self.path)
                if last and line > last + 1 and not any("\n" in cell for cell in cells):
                    writer.writerow([""] * width)
                writer.writerow([*cells[:width], *[""] * (width - len(cells))])
                last = line


def read_csv(path: Path, delimiter: str = ",") -> str:
    options = (
        "header = true, skip = 0, all_varchar = true, quote = '\"', escape = '\"', comment = ''"
    )
    return f"read_csv({quoted(path)}, delim = {quoted(delimiter)}, {options})"


def _encoding(path: Path) -> str:
    with open_unpacked(path) as stream:
        content = stream.read()
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(f"{path}: this is not text. Save it as CSV UTF-8, or set kb.encoding.")
    return found["encoding"].lower()


def _is_data(row: list[str], below: list[list[str]]) -> bool:
    """A header has words, or else periods, above the columns of numbers and dates."""
    data = [number for number, cell in enumerate(row) if _DATUM.fullmatch(cell)]
    periods = [row[number] for number in data if _PERIOD.fullmatch(row[number])]
    are_below = any(
        _PERIOD.fullmatch(cell) for other in below for n in data for cell in other[n : n + 1]
    )
    are_headings = len(periods) == len(data) and not are_below
    numbered = [row[n] for n in data] == [str(n) for n in range(1, len(data) + 1)] and data[2:]
    return bool(data) and not (are_headings or numbered)


def _header_place(rows: list[list[str]]) -> int:
    """A title, or a row of group names, fills at most half of the width."""
    filled = [sum(map(bool, cells)) for cells in rows]
    first_full = next(place for place, count in enumerate(filled) if 2 * count > max(filled))
    is_header_above = first_full and filled[first_full - 1] > 1
    return first_full - bool(is_header_above and _is_data(rows[first_full], rows[first_full + 1 :]))


def _distinct(titles: Iterable[str]) -> list[str]:
    taken, found = set(_RESERVED), []
    for number, title in enumerate(titles, 1):
        title = " ".join(title.split()) or f"column {number}"
        while title.lower() in taken:
            title += "_"
        taken.add(title.lower())
        found.append(title)
    return found


def _sheet(title: str, path: Path, rows: Iterator[grids.Row], delimiter: str) -> Sheet:
    top = list(itertools.islice(rows, HEAD_ROWS))
    if not top:
        raise InputError(f"{path}: the file is empty. Give it a header, or remove it.")
    place = _header_place([cells for _, cells in top])
    (line, header), body = top[place], top[place + 1 :]
    doubts = []
    if _is_data(header, [cells for _, cells in body]):
        header, body, line = [""] * len(header), top[place:], 0
        doubts.append(Doubt(f"{path.name} seems to have no header, so its first line is a row"))
    columns = _distinct(header)
    head, rest = [cells for _, cells in body], itertools.chain(body, rows)
    return Sheet(
        title, path, columns, delimiter, head, rest, line == 1 and columns == header, doubts
    )


def _of_text(path: Path, given_encoding: str | None) -> Sheet:
    encoding = given_encoding or _encoding(path)
    try:
        text = grids.delimited(path, encoding)
    except LookupError:
        raise InputError(
            f"kb.encoding: {encoding} is no encoding. Write one such as cp1252."
        ) from None
    top = [cells for _, cells in itertools.islice(text.rows(), HEAD_ROWS)]
    if len(top) > 1 and len(top[0]) == 1 and _is_data(top[1], top[2:]) and max(map(len, top)) == 2:
        text = text._replace(delimiter=grids.NO_DELIMITER)  # One column, with decimal commas.
    sheet = _sheet(unpacked_name(path).stem, path, text.rows(), text.delimiter)
    is_utf8 = encoding in ("ascii", "utf-8", "utf-8-sig")
    sheet.is_plain &= (
        is_utf8 and path.suffix not in PACKED_SUFFIXES and not re.search(r"[*?[]", str(path))
    )
    if not (given_encoding or is_utf8 or encoding.startswith("utf")):
        remedy = "If its accents look wrong, set kb.encoding"
        sheet.doubts.append(
            Doubt(f"{path.name} is not in Unicode, and was read as {encoding}. {remedy}")
        )
    return sheet


def sheets_of(path: Path, encoding: str | None) -> list[Sheet]:
    if path.suffix.lower() not in grids.WORKBOOKS:
        return [_of_text(path, encoding)]
    filled = [(name, rows) for name, rows in grids.sheets(path) if rows[1:]]
    if not filled:
        raise InputError(f"{path}: no sheet has a header and a row. Fill one, or remove the file.")
    found = [
        _sheet(name if filled[1:] else path.stem, path, iter(rows), ",") for name, rows in filled
    ]
    for sheet in found:
        sheet.is_plain = False
    return found
