"""Brings the cells of a result and of its gold to one spelling, with the graph's help."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from kbqa.errors import FormError
from kbqa.evaluation.answer_names import spelt_as_in
from kbqa.evaluation.numerals import codes_in
from kbqa.evaluation.rows import are_right, distinct, plain, respelt, spelt_alike
from kbqa.evaluation.scoring import overlap
from kbqa.interfaces import KnowledgeBase
from kbqa.values import Gold, Rows

_LIKE_AN_ID = re.compile(r"<?[\w+.-]*:\S+")


def names_of(cells: Iterable[str | None], kb: KnowledgeBase | None) -> dict[str, str]:
    """The display name of each cell that is a thing."""
    if kb is None:
        return {}
    texts = (cell for cell in dict.fromkeys(cells) if cell and " " not in cell)
    ids = {t: kb.answer_id(t) for t in texts if kb.may_be_thing(t)}
    labels = kb.labels(list(ids.values()))
    return {text: labels[name] for text, name in ids.items() if name in labels}


def _cells(rows: Iterable[Sequence[str | None]]) -> list[str]:
    return list(dict.fromkeys(cell for row in rows for cell in row if cell is not None))


def _respelt(gold: Rows, spelling: dict[str, str]) -> Rows:
    return replace(gold, rows=respelt(gold.rows, spelling), ties=respelt(gold.ties, spelling))


def _with_names(gold: Rows, kb: KnowledgeBase | None) -> Rows:
    """Each id, prefixed or not, becomes the thing's name; or its IRI, if it has none."""
    if kb is None:
        return gold
    iris = {}
    for cell in filter(_LIKE_AN_ID.fullmatch, _cells(gold.rows + gold.ties)):
        with suppress(FormError):
            iris[cell] = kb.answer(cell)
    gold = _respelt(gold, iris)
    return _respelt(gold, names_of(_cells(gold.rows + gold.ties), kb))


def _as_a_person_wrote(
    cells: list[str], rows: Rows, gold: Gold, kb: KnowledgeBase | None, warn: Callable[[str], None]
) -> dict[str, str]:
    """For cells that the gold writes another way, such as 12 Mar 2021: that way."""
    listed = _cells(rows.rows + rows.ties)
    matched = {*map(plain, cells)} & {*map(plain, listed)}
    cells = [cell for cell in cells if plain(cell) not in matched]
    written = Gold(answers=tuple(c for c in listed if plain(c) not in matched), place=gold.place)
    spelt = spelt_as_in(written, cells, kb, warn, lists=False)
    return {cell: text for cell, text in zip(cells, spelt, strict=True) if text != cell}


def compare_rows(
    answers: Sequence[str | None],
    rows: Sequence[Sequence[str | None]] | None,
    gold: Gold,
    kb: KnowledgeBase | None,
    warn: Callable[[str], None] = lambda _: None,
) -> tuple[bool, float]:
    """Whether the rows are right, and their F1. Without rows, the answers are one column."""
    assert gold.rows is not None
    rows = [[answer] for answer in answers] if rows is None else rows
    wanted, names = _with_names(gold.rows, kb), names_of(_cells(rows), kb)
    is_code = codes_in(kb)
    given, listed = spelt_alike(rows, wanted, names, is_code)
    if gold.place and not are_right(given, listed):
        values = [cell for cell in _cells(rows) if cell not in names]
        names |= _as_a_person_wrote(values, wanted, gold, kb, warn)
        given, listed = spelt_alike(rows, wanted, names, is_code)
    if are_right(given, listed):
        return True, 1.0
    found, expected = (
        [repr(sorted(map(repr, row))) for row in distinct(side)] for side in (given, listed.rows)
    )
    return False, overlap(found, expected)[2]
