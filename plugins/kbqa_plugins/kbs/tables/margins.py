"""Parts a sheet's data from the titles, units and totals around it."""

import math
import re
from pathlib import Path

from kbqa_plugins.common.spreadsheets.grids import Row, check_width

_MOST_TITLE_ROWS = 20
_NUMBER = re.compile(r"[-+]?[$€£¥]?\d+([.,]\d{3})*([.,]\d+)?([eE][-+]?\d+)?%?", re.ASCII)
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum):?", re.IGNORECASE)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _header_place(rows: list[list[str]]) -> int:
    """A title, or a row of group names, fills at most half of the width."""
    filled = [sum(map(bool, cells)) for cells in rows[:_MOST_TITLE_ROWS]]
    first_full = next(place for place, count in enumerate(filled) if 2 * count > max(filled))
    return 0 if any(map(is_number, rows[first_full])) and filled[0] > 1 else first_full


def _column(body: list[list[str]], number: int) -> list[str]:
    return [row[number] for row in body if number < len(row) and row[number]]


def _gives_units(row: list[str], rest: list[list[str]]) -> bool:
    columns = [_column(rest, number) for number, cell in enumerate(row) if cell]
    is_numeric = all(cells and all(map(is_number, cells)) for cells in columns)
    return is_numeric and not any(re.match(r"[^a-zA-Z]*\d", cell) for cell in row)


def _gives_totals(row: list[str], rest: list[list[str]]) -> bool:
    """A firm may be called Total, so some cell must be the sum of its column."""

    def amount(cell: str) -> float:
        digits = re.sub(r"[^\d.-]", "", cell.replace(",", "."))
        return float(digits) if re.fullmatch(r"-?\d+(\.\d+)?", digits) else math.nan

    sums = (
        (amount(cell), sum(map(amount, _column(rest, number))))
        for number, cell in enumerate(row)
        if is_number(cell)
    )
    is_marked = any(map(_TOTAL.fullmatch, row))
    return is_marked and any(math.isclose(*pair, rel_tol=1e-3) for pair in sums)


def header_and_body(
    rows: list[Row], path: Path, notes: list[str]
) -> tuple[list[str], list[list[str]]]:
    (_, header), *under = rows[_header_place([cells for _, cells in rows]) :]
    for row in under:
        check_width(row, header, path)
    body = [cells for _, cells in under if cells != header]
    if body and _gives_units(body[0], body[1:]):
        notes.append(f"{path.name}: the row under the header gives units, and is left out.")
        del body[0]
    if body and _gives_totals(body[-1], body[:-1]):
        notes.append(f"{path.name}: the last row gives totals, and is left out.")
        del body[-1]
    return header, body
