"""Whether a result has the right rows."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from kbqa.evaluation.numerals import IsCode, one_spelling
from kbqa.text import fold
from kbqa.values import Cells, Rows

__all__ = ["has_right_rows"]

_MOST_COLUMN_ORDERS = 5000
_BEFORE_A_TIME = re.compile(r"(?<=\d)T(?=\d\d:)")


Lines = Iterable[Sequence[str | None]]


def plain(text: str) -> str:
    """One spelling for text in any case and spacing, and for a time with or without its T."""
    return fold(_BEFORE_A_TIME.sub(" ", text))


def _plain_rows(rows: Lines, labels: Mapping[str, str]) -> list[Cells]:
    return [tuple(None if c is None else plain(labels.get(c, c)) for c in row) for row in rows]


def respelt(rows: Lines, spelling: Mapping[str, str]) -> tuple[Cells, ...]:
    return tuple(tuple(cell and spelling.get(cell, cell) for cell in row) for row in rows)


def spelt_alike(
    rows: Lines, gold: Rows, labels: Mapping[str, str], is_code: IsCode
) -> tuple[list[Cells], Rows]:
    """The rows and the gold, with the same text in cells that count as the same."""
    sides = _plain_rows(rows, labels), _plain_rows(gold.rows, {}), _plain_rows(gold.ties, {})
    numbers = one_spelling((c for side in sides for row in side for c in row if c), is_code)
    given, wanted, ties = (respelt(side, numbers) for side in sides)
    return list(given), Rows(wanted, gold.ranks, ties)


def distinct(rows: Iterable[Cells]) -> list[Cells]:
    """Without repeated and blank ones."""
    return [row for row in dict.fromkeys(rows) if any(cell is not None for cell in row)]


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
        places[row] = min(rank, places.get(row, rank))
    ranks = [places[row] for row in rows if row in places]
    return ranks == sorted(ranks)


def has_right_rows(
    rows: Iterable[Sequence[str | None]], gold_rows: Rows, labels: Mapping[str, str]
) -> bool:
    """Whether `rows` are exactly the gold's. A cell that `labels` lists counts as its label.

    Repeated rows, the order of columns and letter case do not matter. The order of rows does where
    the gold has ranks. A tie may be given whole or cut. A set of answers is one column. Numbers
    must be equal but for the noise of floats, and a code such as 06800 is no number.
    """
    return are_right(*spelt_alike(rows, gold_rows, labels, is_code=lambda *_: False))


def are_right(rows: list[Cells], gold: Rows) -> bool:
    """For rows that are `spelt_alike`."""
    given, wanted = distinct(rows), distinct(gold.rows)
    if not given or not wanted:
        return not given and not wanted
    if len(given[0]) != len(wanted[0]):
        return False
    cut, whole = set(wanted), {*wanted, *distinct(gold.ties)}
    for order in _column_orders(given, whole):
        arranged = [tuple(row[number] for number in order) for row in given]
        if set(arranged) in (cut, whole) and _is_in_order(arranged, gold):
            return True
    return False
