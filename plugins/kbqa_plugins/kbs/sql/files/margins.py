"""Finds the rows of a sheet that are not data: units, repeated headers, totals and notes."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

_TOTALS = "(?:grand |sub[- ]?)?totals?|sum|summe|gesamt|insgesamt|zwischensumme|totaal|totale"
_MEANS = "average|mean|avg|durchschnitt"
SUSPECT = rf"(?i)\b(?:{_TOTALS}|{_MEANS}|overall)\b"
"""A row with none of these words is taken for a total only if it is the first or the last."""

_NOTE = re.compile(
    r"\(\d+ (rows?|records?)\b|[*#©†]|(sources?|notes?|quelle|generated|exported|printed|created|"
    r"last updated|data from|end of|copyright|page \d)\b.*?(:| \w+ \w| \d|report)",
    re.I,
)
_LEVELS = 50
_FEWEST_WORDS_OF_A_NOTE = 5


class Line(NamedTuple):
    """A row that may not be data. `numbers` has a value for each of its numeric cells."""

    place: int
    cells: Sequence[str | None]
    numbers: Mapping[int, float]


class Run(NamedTuple):
    """Some rows in turn: for each numeric column, their sum and how many have a value."""

    sums: Mapping[int, float]
    counts: Mapping[int, int]


def starts_a_note(cell: str) -> bool:
    return bool(_NOTE.match(cell))


def gives_units(line: Line, numeric: Sequence[int]) -> bool:
    """Words such as EUR, above numbers and nothing else."""
    filled = [number for number, cell in enumerate(line.cells) if cell]
    has_digits = any(re.match(r"[^a-zA-Z]*\d", line.cells[number] or "") for number in filled)
    return bool(filled) and set(filled) <= set(numeric) and not has_digits and len(line.cells) > 1


def notes(tail: Sequence[Line]) -> list[int]:
    """The places of the remarks under a table. `tail` is its last rows, the blank ones too."""
    found, is_after_a_gap = list[int](), False
    for line in tail:
        filled = [cell for cell in line.cells if cell]
        if not filled:
            is_after_a_gap = True
            continue
        is_sparse = len(filled) == 1 < len(line.cells) and not line.numbers
        is_prose = len(filled[0].split()) >= _FEWEST_WORDS_OF_A_NOTE or filled[0].endswith(":")
        is_marked = starts_a_note(filled[0]) and (is_sparse or is_after_a_gap or ":" in filled[0])
        is_full = len(filled) == len(line.cells) > 2 and not is_after_a_gap
        if (is_marked and not is_full) or (is_sparse and (found or is_after_a_gap or is_prose)):
            found.append(line.place)
        else:
            found = []
        is_after_a_gap = False
    return found


def _is_close(stated: float, computed: float) -> bool:
    """The figures of a report are rounded, and their total may not be theirs to the last digit."""
    return bool(stated) and math.isclose(stated, computed, rel_tol=1e-3)


def _spans(runs: Sequence[Run], number: int, column: int) -> Iterator[tuple[float, int]]:
    """The sums and counts of the rows that a total after run `number` may cover."""
    for listed in (runs[number::-1], runs[number + 1 :]):
        total, count = 0.0, 0
        for level, run in enumerate(listed, 1):
            total, count = total + run.sums.get(column, 0), count + run.counts.get(column, 0)
            if count and (level <= _LEVELS or level == len(listed)):
                yield total, count


def _words(line: Line) -> list[str]:
    return [cell.strip(" :") for n, cell in enumerate(line.cells) if cell and n not in line.numbers]


def _is_labelled(line: Line) -> bool:
    return any(re.search(rf"^({_TOTALS}|overall)\b|\b({_TOTALS})$", t, re.I) for t in _words(line))


def _is_mean(line: Line) -> bool:
    return any(re.fullmatch(_MEANS, text, re.I) for text in _words(line))


def may_be_a_total(line: Line) -> bool:
    """It is called one; or it is called "all", or nothing."""
    is_nameless = all(re.match(r"all\b", text, re.I) for text in _words(line))
    is_bare = is_nameless and bool(_words(line) or not all(line.cells))
    return bool(line.numbers) and (_is_labelled(line) or _is_mean(line) or is_bare)


def _sums_up(
    line: Line, spans: Callable[[int], Iterator[tuple[float, int]]], is_at_an_end: bool
) -> bool:
    """A firm may be called Total, so the words alone do not decide."""
    has_gaps, is_labelled, is_mean = not all(line.cells), _is_labelled(line), _is_mean(line)
    if not (may_be_a_total(line) and (is_labelled or is_at_an_end or (is_mean and has_gaps))):
        return False
    if (
        any(re.fullmatch("grand total|sub[- ]?total", text, re.I) for text in _words(line))
        and has_gaps
    ):
        return True
    return any(
        count >= (1 if is_labelled and has_gaps else 2)
        and _is_close(stated, total / count if is_mean else total)
        for column, stated in line.numbers.items()
        for total, count in spans(column)
    )


def totals(lines: Sequence[Line], runs: list[Run]) -> list[int]:
    """The places of the lines that add up others. `runs` has the rows before, between and after."""
    found = []
    for number, line in enumerate(lines):
        sides = runs[: number + 1], runs[number + 1 :]
        is_at_an_end = not all(any(any(run.counts.values()) for run in side) for side in sides)
        if _sums_up(line, partial(_spans, runs, number), is_at_an_end):
            found.append(line.place)
            continue
        sums, counts = dict(runs[number + 1].sums), dict(runs[number + 1].counts)
        for column, value in line.numbers.items():
            sums[column], counts[column] = sums.get(column, 0) + value, counts.get(column, 0) + 1
        runs[number + 1] = Run(sums, counts)
    return found


def seems_merged(cells: Sequence[str | None]) -> bool:
    """Whether a column has each value once, above blanks, as cells that were merged leave it."""
    filled = [cell for cell in cells if cell]
    return bool(cells and cells[0]) and len(set(filled)) == len(filled) <= 2 * len(cells) / 3
