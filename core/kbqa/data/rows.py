"""Rows as files hold them."""

from kbqa.errors import InputError
from kbqa.values import Cells


def rows_in(listed: object, place: str) -> tuple[Cells, ...]:
    """A JSON array of arrays, with each cell as text. `place` starts the message of an error."""
    if not isinstance(listed, list | tuple) or not all(
        isinstance(row, list | tuple) and row for row in listed
    ):
        raise InputError(
            f'{place}: the rows must be a JSON array of arrays, such as [["Emma", 474]].'
        )
    for number, row in enumerate(listed, 1):
        if len(row) != len(listed[0]):
            raise InputError(
                f"{place}: row {number} has {len(row)} cell(s), and the first has "
                f"{len(listed[0])}. Write null for a missing value."
            )
        if not all(isinstance(cell, str | int | float | None) for cell in row):
            raise InputError(f"{place}: in row {number}, a cell must be text, a number or null.")
    return tuple(tuple(map(_text, row)) for row in listed)


def _text(cell: str | float | None) -> str | None:
    if cell is None:
        return None
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
