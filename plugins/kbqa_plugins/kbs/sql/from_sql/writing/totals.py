"""Aggregates of all the rows of a join, or of all its groups."""

from collections.abc import Callable
from dataclasses import replace

from kbqa.forms import Form
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.joins import Joins
from kbqa_plugins.kbs.sql.from_sql.logic import conjuncts, needed_cells, present
from kbqa_plugins.kbs.sql.from_sql.traversal import sources_in, totals_in
from kbqa_plugins.kbs.sql.from_sql.tree import Call, Cell, Selection, Source, Total, Value
from kbqa_plugins.kbs.sql.from_sql.writing.frames import Frame, Shortcut
from kbqa_plugins.kbs.sql.from_sql.writing.groups import Groups, counts_rows
from kbqa_plugins.kbs.sql.from_sql.writing.implicit import joined_to
from kbqa_plugins.kbs.sql.from_sql.writing.measures import calculation, measure, total_of
from kbqa_plugins.kbs.sql.from_sql.writing.sets import narrowed, rows
from kbqa_plugins.kbs.sql.from_sql.written import ZERO


def _with_totals(value: Value, write: Callable[[Total], Form], outer: Frame) -> Form:
    if isinstance(value, Total):
        return write(value)
    if isinstance(value, Call) and totals_in(value):
        return calculation(value, outer, lambda operand: _with_totals(operand, write, outer))
    return measure(value, outer.inside)


def _repeated_root(total: Total, joins: Joins) -> Source:
    """Where two branches each have many rows: the source of one, if one source gives the other."""
    used = sources_in((total.value, *(t for t in joins.tests if _is_correlated(t, joins))))
    for root in joins.required if total.function != "MEDIAN" else ():
        is_whole = (joins.is_one_each([Cell(root), Cell(each)]) for each in joins.required)
        if joins.reaches(root, used) and any(is_whole):
            return root
    raise joins.many_to_many()


def _is_correlated(test: tree.Condition, joins: Joins) -> bool:
    return not set(sources_in(test)) <= set(joins.sources)


def _weighted(total: Total, frame: Frame) -> Form:
    """Each row of the root counts as often as it is joined."""
    assert frame.joins and frame.root and frame.root.table
    if frame.columns.has_rows(frame.root.table) and frame.writer.takes(Shortcut.EACH_ONCE):
        return total_of(rows(frame), total, frame)
    times = joined_to(frame.root, frame.joins, Total("COUNT"))
    if total.value is None:
        weighted: Value = Call("ELSE", (Total("SUM", times), ZERO))
    else:
        weighted = Total("SUM", Call("MUL", (total.value, times)))
    if total.value and total.function == "AVG":
        known = conjuncts(present(total.value))
        weighted = Call("DIV", (weighted, Total("SUM", times, known)))

    def write(part: Total) -> Form:
        return total_of(narrowed(rows(frame), part.only, frame), part, frame)

    return _with_totals(weighted, write, frame.around)


def of_rows(column: Value, selection: Selection, outer: Frame) -> Form:
    """Each aggregate has a root of its own, and its conditions join those of the query."""

    def write(total: Total) -> Form:
        needed, optional = needed_cells(total.value), dict(selection.optional)
        joined = (tree.Present(cell) for cell in needed if cell.source in optional)
        where = conjuncts(*selection.where, *total.only, *joined)
        own = replace(selection, where=where, columns=(replace(total, only=()),), order=())
        joins = Joins(own, outer.columns)
        if counts_rows(total) and not joins.find_root(total.value, counts_rows=True):
            return _weighted(total, Frame(outer.writer, joins, _repeated_root(total, joins), outer))
        root = joins.root(total.value, counts_rows=counts_rows(total))
        frame = Frame(outer.writer, joins, root, outer)
        return total_of(rows(frame), total, frame)

    return _with_totals(column, write, outer)


def of_groups(selection: Selection, outer: Frame) -> tuple[Form, ...]:
    is_cut = selection.limit or selection.offset
    joins = Joins(selection if is_cut else replace(selection, order=()), outer.columns)

    def write(total: Total) -> Form:
        groups = Groups(joins, (total.value, total.only), outer.writer)
        kept = narrowed(groups.form(())[0], total.only, groups.frame)
        return total_of(kept, total, groups.frame, of_groups=True)

    return tuple(_with_totals(column, write, outer) for column in selection.columns)
