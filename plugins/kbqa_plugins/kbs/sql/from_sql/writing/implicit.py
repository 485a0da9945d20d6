"""Spells out what SQL leaves implicit, before a selection is written as a form."""

from dataclasses import replace

from kbqa.errors import FormError
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.joins import Joins
from kbqa_plugins.kbs.sql.from_sql.logic import conjuncts, present
from kbqa_plugins.kbs.sql.from_sql.members import follows_from, with_bare_columns
from kbqa_plugins.kbs.sql.from_sql.traversal import (
    bare_cells,
    changed,
    is_aggregated,
    sources_in,
    substituted,
    totals_in,
    with_results,
)
from kbqa_plugins.kbs.sql.from_sql.tree import Cell, Selection, Source, Test, Total, Value


def _without_known_tests(joins: Joins) -> Selection:
    """COUNT(id) is COUNT(*), and a ranking leaves out the rows that have no value anyway."""

    def change(part: object) -> object:
        if not isinstance(part, Total):
            return part if isinstance(part, Selection) else None
        only = tuple(test for test in part.only if not joins.is_known(test))
        return replace(part, value=changed(part.value, change), only=only)

    selection = with_results(joins.selection, change)
    if not (selection.limit and selection.order) or is_aggregated(selection):
        return selection
    ranks = conjuncts(present(selection.order[0].value))
    return replace(selection, where=tuple(test for test in selection.where if test not in ranks))


def spelt_out(selection: Selection, columns: Columns) -> Selection:
    if not selection.sources:
        return selection
    selection = _without_known_tests(joins := Joins(selection, columns))
    if selection.per and not selection.keys:
        return replace(selection, keys=(Cell(joins.root((), counts_rows=True)),))
    if selection.keys:  # A test of the keys alone is one of rows, which can say more.
        of_keys = tuple(
            test
            for test in selection.having
            if not totals_in(test) and follows_from(test, selection.keys, joins)
        )
        having = tuple(test for test in selection.having if test not in of_keys)
        return replace(selection, where=selection.where + of_keys, having=having)
    if is_aggregated(selection):
        return with_bare_columns(selection, joins)
    if selection.having:
        raise FormError("HAVING needs a GROUP BY. Use WHERE.")
    if selection.is_distinct and (selection.offset or (selection.limit or 1) > 1):
        return replace(selection, keys=selection.columns, is_distinct=False)
    return selection


def repeats_rows(joins: Joins, root: Source) -> bool:
    """Whether a table with a row for each of the root's would break the SELECT's DISTINCT."""
    selection, columns = joins.selection, joins.columns
    if not selection.is_distinct or selection.limit:
        return False
    names = columns.name_columns(root.table) if root.table else ()
    shows_name = names and all(
        Cell(root, columns.field_of(n).id) in selection.columns for n in names
    )
    return not (shows_name or root in joins.settled(selection.columns))


def joined_to(root: Source, joins: Joins, column: Value) -> Selection:
    """A subquery for the joined rows of one row of the root, which meets its own conditions."""
    selection, others = joins.selection, {each: Source(each.table) for each in joins.sources}
    met = [test for test in joins.tests if joins.reaches(root, sources_in(test))]
    where = tuple(test for test in selection.where if test not in met)
    found = Selection(selection.sources, where, (column,), selection.optional)
    found = substituted(found, others)
    return replace(found, where=(Test("eq", Cell(others[root]), Cell(root)), *found.where))


def with_subqueries(joins: Joins, asked: object) -> Selection:
    """A cell that no path leads to may still be one for each row, because of the conditions."""
    root = next((each for each in joins.required if joins.is_one_each([Cell(each)])), None)
    if root is None or not bare_cells(asked):
        raise joins.many_to_many()

    def change(part: object) -> object:
        if isinstance(part, Cell) and not joins.reaches(root, [part.source]):
            return joined_to(root, joins, part)
        return part if isinstance(part, Selection) else None

    found = with_results(joins.selection, change)
    if not joins.reaches(root, sources_in((found.columns, found.order))):
        raise joins.many_to_many()
    return replace(found, each=root)
