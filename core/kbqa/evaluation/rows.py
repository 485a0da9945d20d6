"""Whether a result has the right rows."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from kbqa.values import Cells, Rows

__all__ = ["has_right_rows"]

_MOST_COLUMN_ORDERS = 5000
_BEFORE_A_TIME = re.compile(r"(?<=\d)T(?=\d\d:)")


def plain(text: str) -> str:
    """One spelling for numbers that agree to six digits, and for text in any case and spacing."""
    try:
        number = float(text)
    except ValueError:
        return " ".join(_BEFORE_A_TIME.sub(" ", text).lower().split())
    return str(int(number)) if number.is_integer() else f"{number:.6g}"


def _plain_row(row: Sequence[str | None], labels: Mapping[str, str]) -> Cells:
    return tuple(None if cell is None else plain(labels.get(cell, cell)) for cell in row)


def plain_rows(rows: Iterable[Sequence[str | None]], labels: Mapping[str, str]) -> list[Cells]:
    """The rows as they are compared, without repeated and blank ones."""
    distinct = dict.fromkeys(_plain_row(row, labels) for row in rows)
    return [row for row in distinct if any(cell is not None for cell in row)]


def _column_orders(given: list[Cells], allowed: set[Cells]) -> Iterator[tuple[int, ...]]:
    """Each way to fill the gold's columns with given ones that hold no stray value."""
    own = [set(column) for column in zip(*given, strict=True)]
    choices = [
        [number for number, values in enumerate(own) if values <= wanted]
        for wanted in map(set, zip(*allowed, strict=True))
    ]
    tried = itertools.islice(itertools.product(*choices), _MOST_COLUMN_ORDERS)
    return (order for order in tried if len(set(order)) == len(order))


def _is_in_order(rows: list[Cells], gold: Rows) -> bool:
    """A row that the gold repeats belongs at its first place."""
    places: dict[Cells, int] = {}
    for row, rank in zip(gold.rows, gold.ranks, strict=False):
        cells = _plain_row(row, {})
        places[cells] = min(rank, places.get(cells, rank))
    ranks = [places[row] for row in rows if row in places]
    return ranks == sorted(ranks)


def has_right_rows(
    rows: Iterable[Sequence[str | None]], gold_rows: Rows, labels: Mapping[str, str]
) -> bool:
    """Whether `rows` are exactly the gold's. A cell that `labels` lists counts as its label.

    Repeated rows, the order of columns and letter case do not matter. The order of rows does where
    the gold has ranks. A tie may be given whole or cut. A set of answers is one column.
    """
    given, wanted = plain_rows(rows, labels), plain_rows(gold_rows.rows, {})
    if not given or not wanted:
        return not given and not wanted
    if len(given[0]) != len(wanted[0]):
        return False
    cut, whole = set(wanted), {*wanted, *plain_rows(gold_rows.ties, {})}
    for order in _column_orders(given, whole):
        arranged = [tuple(row[number] for number in order) for row in given]
        if set(arranged) in (cut, whole) and _is_in_order(arranged, gold_rows):
            return True
    return False
