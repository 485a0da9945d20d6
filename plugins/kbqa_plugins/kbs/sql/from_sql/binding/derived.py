"""Merges a subquery in FROM with the SELECT around it."""

from dataclasses import replace

from kbqa.errors import FormError
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.joins import Joins
from kbqa_plugins.kbs.sql.from_sql.members import by_member, with_bare_columns
from kbqa_plugins.kbs.sql.from_sql.traversal import (
    changed,
    is_aggregated,
    sources_in,
    substituted,
    walk,
)
from kbqa_plugins.kbs.sql.from_sql.tree import Cell, Derived, Place, Selection, Test
from kbqa_plugins.kbs.sql.from_sql.written import whole_number_in


def _has_place(part: object) -> bool:
    return any(isinstance(each, Place) for each in walk(part, (Selection,)))


def _is_cut(selection: Selection) -> bool:
    return bool(selection.limit or selection.offset)


def with_own_rows(inner: Selection, columns: Columns) -> Selection:
    """A MAX decides the row of the columns beside it, also if the outer SELECT leaves it out."""
    if not (inner.sources and is_aggregated(inner)) or inner.keys:
        return inner
    return with_bare_columns(inner, Joins(inner, columns))


def is_plain(inner: Selection) -> bool:
    """Whether it has a row for each row of its join."""
    is_reduced = is_aggregated(inner) or _is_cut(inner) or inner.is_distinct or inner.each
    return not (is_reduced or _has_place(inner.columns))


def _opened(outer: Selection) -> Selection:
    return changed(outer, lambda part: part.value if isinstance(part, Derived) else None)


def _grouped(inner: Selection) -> Selection:
    if not inner.is_distinct:
        return inner
    if is_aggregated(inner) and not set(inner.keys) <= set(inner.columns):
        raise FormError("a form cannot select from a subquery with both DISTINCT and GROUP BY.")
    return replace(
        inner, keys=inner.keys if is_aggregated(inner) else inner.columns, is_distinct=False
    )


def joinable(inner: Selection, columns: Columns) -> Selection:
    """The same rows, as tables and conditions alone."""
    inner = _grouped(inner)
    if inner.sums_up_groups or (is_aggregated(inner) and not inner.keys):
        return Selection(columns=tuple(replace(inner, columns=(each,)) for each in inner.columns))
    found = by_member(inner, columns, of_values=True) if inner.keys else inner
    if found is None or found.per or _has_place(found.columns):
        raise FormError(
            "a subquery in FROM can be joined or grouped again only if it has a row for each row "
            "of a table, or for each value of one column."
        )
    root = found.each or Joins(found, columns).root(found.order, counts_rows=True)
    if not (_is_cut(found) or found.each):
        return found
    is_kept = Test("eq", Cell(root), replace(found, columns=(Cell(root),)))
    if set(sources_in(found.columns)) <= {root}:
        return Selection((root,), (is_kept,), found.columns)
    joins = Joins(found, columns)
    near = tuple(each for each in found.sources if joins.reaches(root, [each]))
    sources = near if found.each else found.sources
    where = tuple(t for t in found.where if set(sources_in(t)) <= set(sources))
    where = tuple(t for t in where if t not in joins.tests or sources != near)
    optional = tuple(each for each in found.optional if each[0] in sources)
    return Selection(sources, (*where, is_kept), found.columns, optional)


def placed(inner: Selection, outer: Selection) -> Selection:
    """The rows whose ROW_NUMBER or RANK is one, or at most a number."""
    match outer.where:
        case [Test("eq" | "le" | "lt" as test, Place(partition, order) as place, bound)]:
            last = (whole_number_in(bound) or 0) - (test == "lt")
            as_sorted = [*partition, place][: len(outer.order)]
            is_in_order = list(outer.order) == [tree.Order(each, False) for each in as_sorted]
            is_changed = _is_cut(outer) or _is_cut(inner) or inner.is_distinct
            if last > 0 and is_in_order and not (is_changed or _has_place(outer.columns)):
                limit, offset = (1, last - 1) if test == "eq" else (last, 0)
                ranked = replace(inner, order=order, limit=limit, offset=offset, per=partition)
                return replace(ranked, columns=outer.columns)
    raise FormError(
        "a form can only keep the first few of a ROW_NUMBER or a RANK, as in WHERE place <= 3, "
        "with no other condition beside it. It cannot show the number."
    )


def _of_groups(inner: Selection, outer: Selection) -> Selection | None:
    """The outer WHERE is then a HAVING, and its aggregates are those of the groups."""
    opened, sums_up = _opened(outer), is_aggregated(outer)
    if not inner.keys or inner.sums_up_groups or inner.per or outer.keys or outer.having:
        return None
    merged = replace(inner, columns=opened.columns, having=inner.having + opened.where)
    if sums_up:
        parts = walk(outer.columns, (tree.Total, Selection))
        has_bare = any(isinstance(part, Derived) for part in parts)
        is_sound = not (has_bare or outer.offset or (_is_cut(inner) and outer.where))
        return replace(merged, sums_up_groups=True) if is_sound else None
    if _is_cut(inner) or (outer.is_distinct and _is_cut(outer)):
        return None
    return replace(merged, order=opened.order, limit=outer.limit, offset=outer.offset)


def around(
    inner: Selection, outer: Selection, columns: Columns, *, is_outermost: bool
) -> Selection:
    """`outer` has no tables of its own."""
    opened = _opened(outer)
    if _has_place(inner.columns) and not is_aggregated(outer):
        return placed(inner, opened)
    if not (is_aggregated(outer) or outer.where or outer.order or _is_cut(outer)):
        return replace(_grouped(inner), columns=opened.columns)
    if is_outermost and not any(is_aggregated(each) or _is_cut(each) for each in (inner, outer)):
        # All that is left is a DISTINCT.
        where, opened = inner.where + opened.where, replace(opened, is_distinct=True)
        return replace(opened, sources=inner.sources, where=where, optional=inner.optional)
    if found := _of_groups(_grouped(inner), outer):
        return found
    tables = joinable(inner, columns)
    others = dict(zip(map(Derived, inner.columns), tables.columns, strict=True))
    merged = replace(substituted(outer, others), sources=tables.sources)
    return replace(merged, where=tables.where + merged.where, optional=tables.optional)
