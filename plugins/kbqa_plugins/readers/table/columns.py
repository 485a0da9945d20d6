"""Finds the header of a table of questions, and what each column means."""

import re
from collections.abc import Iterable
from pathlib import Path

from kbqa.errors import InputError
from kbqa_plugins.common.spreadsheets import grids
from kbqa_plugins.readers.table.saved import SAVED_COLUMNS

# The spellings of each column's heading: the plain ones, then those that serve in their absence.
_COLUMNS = {
    "qid": ("qid questionid", "id"),
    "question": ("question questions", "text utterance"),
    "form": ("form logicalform sexpression sexpr", ""),
    "sparql": ("sparql sparqlquery", "sparqlwikidata"),
    "sql": ("sql sqlquery", "goldsql"),
    "answer": (
        "answer answers",
        "expectedanswer expectedanswers goldanswer correctanswer expected",
    ),
    "rows": ("rows", "expectedrows goldrows"),
    "level": ("level", ""),
    **{name: (name.replace("_", ""), "") for name in SAVED_COLUMNS},
}
_MEANINGS = {
    spelling: (name, rank)
    for name, ranks in _COLUMNS.items()
    for rank, spellings in enumerate(ranks)
    for spelling in spellings.split()
}
_MOST_TITLE_ROWS = 20


def meaning_of(heading: str) -> tuple[str, int] | None:
    return _MEANINGS.get(re.sub("[^a-z]", "", heading.lower()))


def columns_of(headings: Iterable[str], place: str) -> dict[str, str]:
    """The heading that serves for each column."""
    meant = sorted((meaning, heading) for heading in headings if (meaning := meaning_of(heading)))
    found: dict[str, str] = {}
    for (name, rank), heading in meant:
        if name in found and meaning_of(found[name]) == (name, rank):
            raise InputError(
                f"{place}: '{found[name]}' and '{heading}' mean the same. Rename or remove one."
            )
        found.setdefault(name, heading)
    return found


def _fit(cells: list[str]) -> int:
    """How much like a header a row is. A title such as "Questions" has fewer columns."""
    names = {meaning[0] for meaning in filter(None, map(meaning_of, cells))}
    return len(names) + sum(map(bool, cells)) if "question" in names else 0


def header_of(rows: list[grids.Row]) -> tuple[int, int]:
    """How well the likeliest header fits, and its place. Rows above it are titles."""
    fits = [_fit(cells) for _, cells in rows[:_MOST_TITLE_ROWS]]
    if not any(fits):
        return 0, 0
    number = fits.index(max(fits))
    return max(fits), number + (fits[number + 1 : number + 2] == [max(fits)])


def delimited(path: Path) -> tuple[str, list[grids.Row]]:
    """The separator and the rows. A file of one column gets commas."""
    text = grids.delimited(path)
    return text.delimiter.replace(grids.NO_DELIMITER, ","), list(text.rows())
