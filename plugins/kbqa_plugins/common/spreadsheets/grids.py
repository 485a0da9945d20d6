"""Reads the cells of a table as people save one: CSV, TSV or a workbook."""

import csv
import datetime
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from kbqa.errors import InputError
from kbqa.files import open_text

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
NO_DELIMITER = "\x1f"

# A row's line, or its number in a sheet, and its cells.
Row = tuple[int, list[str]]

_DELIMITERS = ",\t;|"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*\n')
_SAMPLED_LINES, _SAMPLED_CHARACTERS = 60, 1 << 16

csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))


class Delimited(NamedTuple):
    path: Path
    encoding: str | None
    delimiter: str

    def rows(self) -> Iterator[Row]:
        """Those that are not blank."""
        with open_text(self.path, self.encoding) as text:
            first = next(text, "")
            lines = itertools.chain(["\n" if _DECLARED_DELIMITER.match(first) else first], text)
            rows = csv.reader(
                lines,
                delimiter=self.delimiter,
                skipinitialspace=True,
                strict=True,
                quoting=csv.QUOTE_MINIMAL if self._has_quotes() else csv.QUOTE_NONE,
            )
            try:
                for row in rows:
                    cells = [cell.strip() for cell in row]
                    if any(cells) and not (len(cells) == 1 and cells[0].startswith("```")):
                        yield rows.line_num, cells
            except csv.Error as error:
                raise InputError(
                    f"{self.path}:{rows.line_num}: not valid CSV ({error}). Close the quote, and "
                    'write a quote inside a cell as "".'
                ) from None

    def _has_quotes(self) -> bool:
        """Programs that write tab-separated files often quote nothing."""
        if self.delimiter == "\t":
            with open_text(self.path, self.encoding) as text:
                try:
                    sum(
                        1 for _ in csv.reader(text, "excel-tab", strict=True, skipinitialspace=True)
                    )
                except csv.Error:
                    return False
        return True


def delimited(path: Path, encoding: str | None = None) -> Delimited:
    """Excel takes the delimiter from a first line such as `sep=;`. Otherwise CleverCSV finds it."""
    from clevercsv import Detector

    with open_text(path, encoding) as text:
        sample = "".join(text.read(_SAMPLED_CHARACTERS).splitlines(True)[:_SAMPLED_LINES])
    # CleverCSV would try these two as quotes, and could then not choose.
    sample = re.sub("['~\0]", "", sample)
    if declared := _DECLARED_DELIMITER.match(sample):
        return Delimited(path, encoding, declared[1])
    dialect = Detector().detect(sample, list(_DELIMITERS)) if sample.strip() else None
    if dialect is None and not set(_DELIMITERS).isdisjoint(sample.partition("\n")[0]):
        raise InputError(
            f"{path}:1: it is unclear what separates the columns. Add a first line such as sep=;"
        )
    delimiter = dialect.delimiter if dialect and dialect.delimiter else NO_DELIMITER
    rows = csv.reader(sample.splitlines(), delimiter=delimiter)
    are_split = [len(row) > 1 for row in rows if any(row)] or [False]
    # A list of titles may have a semicolon or two, and yet only one column.
    is_a_list = not are_split[0] and not any(map(all, itertools.pairwise(are_split)))
    return Delimited(path, encoding, NO_DELIMITER if is_a_list else delimiter)


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def _with_merged_cells(sheet: Any) -> list[list[Any]]:
    """A text that is merged over several rows stands for each. A number would count twice."""
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row) and isinstance(grid[top][left], str) and any(row):
                row[left] = grid[top][left]
    return grid


def sheets(path: Path) -> Iterator[tuple[str, list[Row]]]:
    """The name and the rows of each sheet of a workbook."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_path(path)
        for name in workbook.sheet_names:
            grid = _with_merged_cells(workbook.get_sheet_by_name(name))
            rows = ((number, list(map(_cell_text, row))) for number, row in enumerate(grid, 1))
            yield name, [(number, cells) for number, cells in rows if any(cells)]
    except (CalamineError, OSError) as error:
        raise InputError(f"{path}: not a workbook that opens ({error}). Save it again.") from None


def check_width(row: Row, header: list[str], path: Path) -> None:
    if any(row[1][len(header) :]):
        raise InputError(
            f"{path}:{row[0]}: more cells than the header has columns. Put quotes around a cell "
            "that holds the separator."
        )
