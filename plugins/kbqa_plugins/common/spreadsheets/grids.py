"""Reads the cells of a table as people save one: CSV, TSV or a workbook."""

import csv
import datetime
import io
import re
from collections.abc import Iterator
from pathlib import Path

from kbqa.errors import InputError
from kbqa.files import read_text

DELIMITERS = ",\t;|"
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

# A row's line, or its number in a sheet, and its cells.
Row = tuple[int, list[str]]

_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*\n')

csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))


class QuoteError(InputError):
    """The quotes do not pair up."""


def delimited_text(path: Path) -> tuple[str, str]:
    """The text, and the delimiters that it may have. Excel takes a first line such as `sep=;`."""
    text = read_text(path)
    declared = _DECLARED_DELIMITER.match(text)
    return (f"\n{text[declared.end() :]}", declared[1]) if declared else (text, DELIMITERS)


def delimited_rows(text: str, delimiter: str, path: Path, *, quotes: bool = True) -> Iterator[Row]:
    """The rows that are not blank. Without `quotes`, a quotation mark is text like any other."""
    rows = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
    )
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if any(cells) and not (len(cells) == 1 and cells[0].startswith("```")):
                yield rows.line_num, cells
    except csv.Error as error:
        raise QuoteError(
            f"{path}:{rows.line_num}: not valid CSV ({error}). Close the quote, and write a quote "
            'inside a cell as "".'
        ) from None


def all_rows(text: str, delimiter: str, path: Path) -> list[Row]:
    """Programs that write tab-separated files often quote nothing."""
    try:
        return list(delimited_rows(text, delimiter, path))
    except QuoteError:
        if delimiter != "\t":
            raise
        return list(delimited_rows(text, delimiter, path, quotes=False))


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value).strip()


def sheets(path: Path) -> Iterator[list[Row]]:
    """The rows of each sheet of a workbook."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_path(path)
        for name in workbook.sheet_names:
            grid = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
            rows = ((number, list(map(_cell_text, row))) for number, row in enumerate(grid, 1))
            yield [(number, cells) for number, cells in rows if any(cells)]
    except (CalamineError, OSError) as error:
        raise InputError(f"{path}: not a workbook that opens ({error}). Save it again.") from None


def check_width(row: Row, header: list[str], path: Path) -> None:
    if any(row[1][len(header) :]):
        raise InputError(
            f"{path}:{row[0]}: more cells than the header has columns. Put quotes around a cell "
            "that holds the separator."
        )
