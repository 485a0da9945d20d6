"""Aggregates of all the rows of a join, or of all its groups."""

from collections.abc import Callable
from dataclasses import replace

from kbqa.forms import Form
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.joins import Joins
from kbqa_plugins.kbs.sql.from_sql.tree import Call, Selection, Total, Value
from kbqa_plugins.kbs.sql.from_sql.writing.frames import Frame
from kbqa_plugins.kbs.sql.from_sql.writing.groups import Groups, counts_rows
from kbqa_plugins.kbs.sql.from_sql.writing.measures import calculation, measure, total_of
from kbqa_plugins.kbs.sql.from_sql.writing.sets import narrowed, rows


def _with_totals(value: Value, write: Callable[[Total], Form], outer: Frame) -> Form:
    if isinstance(value, Total):
        return write(value)
    if isinstance(value, Call) and tree.totals_in(value):
        return calculation(value, outer, lambda operand: _with_totals(operand, write, outer))
    return measure(value, replace(outer, is_group=False))


def of_rows(column: Value, selection: Selection, outer: Frame) -> Form:
    """Each aggregate has a root of its own, and its conditions join those of the query."""

    def write(total: Total) -> Form:
        needed = tree.needed_cells(total.value) if total.value else ()
        optional = dict(selection.optional)
        joined = (tree.Present(cell) for cell in needed if cell.source in optional)
        where = tree.conjuncts(*selection.where, *total.only, *joined)
        joins = Joins(replace(selection, where=where, columns=(total,)), outer.columns)
        root = joins.root(total.value, counts_rows=counts_rows(total))
        frame = Frame(outer.writer, joins, root, outer)
        return total_of(rows(frame), total, frame)

    return _with_totals(column, write, outer)


def of_groups(selection: Selection, outer: Frame, *, is_dense: bool) -> tuple[Form, ...]:
    def write(total: Total) -> Form:
        used = (total.value,) if total.value else ()
        is_cut = selection.limit or selection.offset
        own = selection if is_cut else replace(selection, order=())
        groups = Groups(Joins(own, outer.columns), (*used, *total.only), outer)
        kept = narrowed(groups.form((), is_dense=is_dense)[0], total.only, groups.frame)
        return total_of(kept, total, groups.frame, of_groups=True)

    return tuple(_with_totals(column, write, outer) for column in selection.columns)
