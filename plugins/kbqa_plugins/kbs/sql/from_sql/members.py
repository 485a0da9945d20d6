"""Says a GROUP BY as a selection of things or values, each with aggregates of its own rows.

"Customers by their number of orders" is then about customers, as it is in the question.
"""

from collections.abc import Mapping
from dataclasses import replace

from kbqa.errors import FormError
from kbqa.forms.literals import as_number
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.joins import Joins
from kbqa_plugins.kbs.sql.from_sql.logic import present
from kbqa_plugins.kbs.sql.from_sql.traversal import (
    bare_cells,
    parts_of,
    sources_in,
    substituted,
    totals_in,
    with_results,
)
from kbqa_plugins.kbs.sql.from_sql.tree import Cell, Selection, Source, Test, Total, Value
from kbqa_plugins.kbs.sql.from_sql.written import number_in


def plain_parts(part: object) -> list[Value]:
    """The largest values in it that depend on a row, and hold no aggregate."""
    if isinstance(part, Total | tree.Query) or not bare_cells(part):
        return []
    if isinstance(part, Cell | tree.Call | tree.Case) and not totals_in(part):
        return [part]
    return [value for each in parts_of(part) for value in plain_parts(each)]


def follows_from(
    value: object, keys: tuple[Value, ...], joins: Joins, *, surely: bool = False
) -> bool:
    """Whether all joined rows that share the keys share the value."""
    known = joins.settled(keys, surely=surely)
    others = bare_cells(substituted(value, dict.fromkeys(keys, tree.NULL)))
    return all(c in known or c.source in known or not joins.is_local(c) for c in others)


def check_grouped(asked: object, joins: Joins) -> None:
    for cell in plain_parts(asked):
        if not follows_from(cell, joins.selection.keys, joins):
            field = joins.columns.field(bare_cells(cell)[0])
            raise FormError(
                f"{field.column.title if field else 'a column'} may differ within a group, so SQL "
                "takes any one of its values. Add it to GROUP BY, or aggregate it."
            )


def with_bare_columns(selection: Selection, joins: Joins) -> Selection:
    """Beside aggregates, a column must be the same in all rows; or SQLite takes it from the MAX."""
    plain = tuple(dict.fromkeys(filter(joins.is_local, plain_parts(selection.columns))))
    if not plain:
        return selection
    if follows_from(plain, (), joins):
        return replace(selection, keys=plain, order=(), limit=None)
    totals = totals_in((selection.columns, selection.order))
    match list(dict.fromkeys(totals)), selection.having:
        case [Total("MIN" | "MAX" as function, value, ()) as total], () if value:
            columns = substituted(selection.columns, {total: value})
            order = (tree.Order(value, function == "MAX"),)
            return replace(selection, columns=columns, order=order, limit=1)
    raise FormError(
        "beside an aggregate, SQL takes a column from any one row. Add it to a GROUP BY, or leave "
        "it out."
    )


def _grouped_source(joins: Joins) -> Source | None:
    """The source that has one row for each group."""
    keys = joins.selection.keys
    known = joins.settled(keys, surely=True)
    if not all(joins.is_known(present(key)) or not joins.columns.field(key) for key in keys):
        return None
    for source in joins.required:
        near = [each for each in joins.sources if joins.reaches(source, [each], surely=True)]
        is_same = source in known and follows_from(keys, tuple(map(Cell, near)), joins, surely=True)
        if is_same and source not in joins.settled((), surely=True):
            return source
    return None


def _with_referred_table(joins: Joins, may_lose_null: bool) -> Selection | None:
    """A foreign key as the only key: its table is joined, if that loses no group."""
    selection, columns = joins.selection, joins.columns
    field = columns.field(key := selection.keys[0])
    if selection.keys[1:] or not (field and field.link and isinstance(key, Cell)):
        return None
    target = field.link.target
    is_in_all_rows = may_lose_null or joins.is_known(tree.Present(key))
    if target.columns[1:] or columns.has_strays(field) or not is_in_all_rows:
        return None
    own = Cell(Source(target.table), columns.field_of(target.columns[0]).id)
    where = (*selection.where, Test("eq", key, own))
    return replace(selection, sources=(*selection.sources, own.source), where=where)


def _needs_rows(selection: Selection, *, is_filtered: bool) -> bool:
    """Whether its tests or its ranking leave out a member that has no rows."""
    for test in selection.having:
        if isinstance(test, Test) and isinstance(test.left, Total):
            written = number_in(test.right)
            least = as_number(written) if written else None
            is_some = least is not None and (least > 0 or (least == 0 and test.operator == "gt"))
            if test.left.function != "COUNT" or (is_some and test.operator in ("gt", "ge", "eq")):
                return True
    if not (selection.limit and selection.order and isinstance(selection.order[0].value, Total)):
        return False
    first = selection.order[0]
    is_most = first.is_descending and selection.limit == 1 and not (is_filtered or selection.offset)
    return is_most or any(total.function != "COUNT" for total in totals_in(first))


def _with_own_totals(
    selection: Selection, members: Selection, rows: Selection, renamed: dict[Source, Source]
) -> Selection:
    def as_subquery(part: object) -> object:
        if isinstance(part, Total):
            return replace(rows, columns=(substituted(part, renamed),))
        return part if isinstance(part, Selection) else None

    found = with_results(selection, as_subquery)
    members = replace(members, order=found.order, limit=found.limit, offset=found.offset)
    return replace(members, where=members.where + found.having, columns=found.columns)


def _outside_totals(selection: Selection, others: Mapping[object, Cell]) -> Selection:
    """With other cells in the place of the keys."""

    def change(part: object) -> object:
        return part if isinstance(part, Total | Selection) else others.get(part)

    return with_results(selection, change)


def _of_things(joins: Joins, source: Source) -> Selection | None:
    selection = joins.selection
    near = tuple(each for each in joins.sources if joins.reaches(source, [each], surely=True))
    pairs = (pair for edge in joins.edges[source] for pair in edge.pairs)
    selection = _outside_totals(
        selection, {far: own for own, far in pairs if far.source not in near}
    )
    if not set(
        sources_in((*plain_parts((selection.columns, selection.having, selection.order)),))
    ) <= set(near):
        return None
    about_near = tuple(t for t in selection.where if set(sources_in(t)) <= set(near))
    far_tests = [test for test in joins.tests if test not in about_near]
    members = Selection(selection.sources, selection.where, each=source)
    members = replace(members, optional=tuple(e for e in selection.optional if e[0] in near))
    is_filtered = bool(joins.tests or any(total.only for total in totals_in(selection.order)))
    if _needs_rows(selection, is_filtered=is_filtered):
        members = replace(members, sources=near, where=about_near)
    else:
        kept = tuple(each for each in joins.sources if each in near or each in joins.required)
        members = replace(members, sources=kept)
    renamed = {source: Source(source.table)}
    where = tuple(t for t in selection.where if t in far_tests or t not in joins.tests)
    rows = substituted(Selection(selection.sources, where, (), selection.optional), renamed)
    rows = replace(rows, where=(Test("eq", Cell(renamed[source]), Cell(source)), *rows.where))
    return _with_own_totals(selection, members, rows, renamed)


def _of_values(selection: Selection, key: Cell) -> Selection:
    member = Cell(Source(None))
    rows = Selection(selection.sources, selection.where, optional=selection.optional)
    members = Selection((member.source,), (Test("eq", member, replace(rows, columns=(key,))),))
    selection = _outside_totals(selection, {key: member})
    rows = replace(rows, where=(Test("eq", key, member), *rows.where))
    return _with_own_totals(selection, replace(members, each=member.source), rows, {})


def by_member(selection: Selection, columns: Columns, *, of_values: bool) -> Selection | None:
    """With `of_values`, any one column will do as the key, but rows that lack it form no group."""
    joins = Joins(selection, columns)
    asked = (selection.columns, selection.having, selection.order)
    check_grouped(asked, joins)
    if selection.per:
        return None
    if not (source := _grouped_source(joins)) and (wider := _with_referred_table(joins, of_values)):
        source = _grouped_source(wider_joins := Joins(wider, columns))
        joins = wider_joins if source else joins
    if source:
        return _of_things(joins, source)
    key = selection.keys[0]
    is_alone = set(plain_parts(asked)) <= {key}
    if of_values and isinstance(key, Cell) and is_alone and not selection.keys[1:]:
        return _of_values(joins.selection, key)
    return None
