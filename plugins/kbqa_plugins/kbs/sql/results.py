"""Runs statements, and gives their rows as text and in order."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from sqlglot import exp

from kbqa.forms.quantities import SCALES
from kbqa.values import Cells
from kbqa_plugins.kbs.sql.catalog import Table
from kbqa_plugins.kbs.sql.cells import cell_text, computed_text
from kbqa_plugins.kbs.sql.compiler.sets import Output
from kbqa_plugins.kbs.sql.compiler.sharing import with_groups_once
from kbqa_plugins.kbs.sql.compiler.statements import Statement
from kbqa_plugins.kbs.sql.engines.base import Engine, Record
from kbqa_plugins.kbs.sql.expressions import ONE, Expression
from kbqa_plugins.kbs.sql.rows import Rows
from kbqa_plugins.kbs.sql.selects import giving
from kbqa_plugins.kbs.sql.storage import Storage, as_it_is

_TEXT = SCALES.index("text")

# The place of a value's scale, what orders it there, and its text.
_Cell = tuple[int, Any, str | None]
_MISSING: _Cell = (-1, 0, None)


class Result(NamedTuple):
    cells: tuple[_Cell, ...]
    scale: int
    """That of its place in the form's order. Those with no place come last."""
    place: Any
    sections: tuple[_Cell, ...]


def _sortable(scale: str, key: Any) -> tuple[int, Any]:
    if scale not in SCALES or scale == "text":
        return _TEXT, key
    return SCALES.index(scale), key if scale in ("number", "duration") else str(key)


def _fetched_values(output: Output) -> list[Expression]:
    """A value comes with its key, which orders it."""
    of, values = output
    has_key = isinstance(of, Storage) and of.key is not as_it_is and not of.is_computed
    return [*values, of.key(values[0])] if has_key and isinstance(of, Storage) else values


def _computed(storage: Storage, value: Any) -> _Cell:
    text = computed_text(storage.digits.cleaned(value) if isinstance(value, float) else value)
    return *_sortable("number", value if isinstance(value, int) else float(text)), text


def _cells(output: Output, records: Sequence[Record], rows: Rows, each_once: bool) -> list[_Cell]:
    if isinstance(output.of, Table):
        answers = rows.answers(output.of, records, each_once=each_once)
        return [(_TEXT, answer, answer) if answer else _MISSING for answer in answers]
    storage, scale = output.of, output.of.scale

    def cell(value: Any, key: Any) -> _Cell:
        if storage.is_computed:
            return _computed(storage, value)
        text = cell_text(value)
        is_text = key is None or scale in ("text", "boolean")
        return (_TEXT, text, text) if is_text else (*_sortable(scale, key), text)

    return [_MISSING if record[0] is None else cell(record[0], record[-1]) for record in records]


def fetched(statement: Statement, engine: Engine, rows: Rows, most: int) -> list[Result]:
    """Up to `most`, in no order, but the first ones if the form has an order."""
    place, listed = statement.place, [*statement.columns, *statement.sections]
    values = [v for column in listed for output in column for v in _fetched_values(output)]
    select = giving(
        exp.Select(**statement.select.args), *values, place.key if place else ONE, limit=most
    )
    records, start, columns = engine.rows(with_groups_once(statement.ordering(select))), 0, []
    each_once = statement.has_one_row_each
    for column in listed:
        cells = [_MISSING] * len(records)
        for output in column:
            end = start + len(_fetched_values(output))
            own = [record[start:end] for record in records]
            found = _cells(output, own, rows, each_once and len(statement.columns) == 1)
            cells = [new if old is _MISSING else old for old, new in zip(cells, found, strict=True)]
            start = end
        columns.append(cells)
    places = (
        _sortable(place.storage.scale, record[-1])
        if place and record[-1] is not None
        else (_TEXT + 1, 0)
        for record in records
    )
    width, found_rows = len(statement.columns), zip(*columns, strict=True)
    return [
        Result(cells[:width], scale, key, cells[width:])
        for cells, (scale, key) in zip(found_rows, places, strict=True)
    ]


def in_order(results: list[Result], *, descending: bool, is_table: bool) -> list[Cells]:
    """By the form's order; then a table's rows by their values, and a set's members as text."""
    if not is_table:
        results = [result for result in results if result.cells[0] is not _MISSING]
    results.sort(key=itemgetter(0) if is_table else lambda result: result.cells[0][2])
    by_scale: dict[tuple[tuple[_Cell, ...], int], list[Result]] = {}
    for result in results:
        by_scale.setdefault((result.sections, result.scale), []).append(result)
    return [
        tuple(cell[2] for cell in result.cells)
        for _, alike in sorted(by_scale.items())
        for result in sorted(alike, key=itemgetter(2), reverse=descending)
    ]
