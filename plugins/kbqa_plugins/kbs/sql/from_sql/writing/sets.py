"""The rows that meet conditions, within a join."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import assert_never

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Class, Form, It, Literal, follow
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.joins import reverse
from kbqa_plugins.kbs.sql.from_sql.logic import any_of, conjuncts, needed_cells, present
from kbqa_plugins.kbs.sql.from_sql.traversal import bare_cells, is_aggregated, sources_in
from kbqa_plugins.kbs.sql.from_sql.tree import Cell, Condition, Source, Test
from kbqa_plugins.kbs.sql.from_sql.writing.comparisons import having, lookup, prepared
from kbqa_plugins.kbs.sql.from_sql.writing.frames import Frame, Shortcut
from kbqa_plugins.kbs.sql.from_sql.writing.measures import measure
from kbqa_plugins.kbs.sql.from_sql.written import ZERO, integer
from kbqa_plugins.kbs.sql.mapping import class_id

_LONGEST_CHAIN = 4
_ANY_VALUE = Class("")


def whole(frame: Frame) -> Form:
    return Class(class_id(frame.root.table)) if frame.root and frame.root.table else _ANY_VALUE


def both(members: Form, others: Form, frame: Frame) -> Form:
    """A table's class is left out where the other set has only rows of it."""
    for one, other in ((members, others), (others, members)):
        is_led_to = isinstance(other, forms.Join) and other.relation.reverse
        field = frame.columns.mapping.fields.get(other.steps()[0].id) if is_led_to else None
        if one == whole(frame) and (
            one == _ANY_VALUE or not (field and frame.columns.has_strays(field))
        ):
            return other
    return members if members == others else forms.And(members, others)


def _union(sets: Sequence[Form]) -> Form:
    """A long one is halved, to stay within the limit of nesting."""
    if len(sets) == 1:
        return sets[0]
    half = 1 if len(sets) <= _LONGEST_CHAIN else len(sets) // 2
    return forms.Or(_union(sets[:half]), _union(sets[half:]))


def _with_named_row(tests: Sequence[Condition], frame: Frame) -> list[Condition]:
    """A first name and a last name together may name one row."""
    columns, found = frame.columns, list(tests)
    texts = {
        test.left: test
        for test in tests
        if isinstance(test, Test) and test.operator == "eq" and isinstance(test.right, Literal)
    }
    for source in sources_in(tuple(texts)):
        names = columns.name_columns(source.table) if source.table else ()
        own = [texts.get(Cell(source, columns.field_of(each).id)) for each in names]
        given = [test.right.text for test in own if test and isinstance(test.right, Literal)]
        is_named = names[1:] and len(given) == len(names) and frame.writer.takes(Shortcut.IDS)
        table = source.table if is_named else None
        if table and (row := columns.row_with(table, dict(zip(names, given, strict=True)))):
            found = [tree.Among(Cell(source), row), *(t for t in found if t not in own)]
    return found


def _spelt_out(test: Condition, frame: Frame) -> Iterator[Condition]:
    """What the language has no one test for, in tests that it has."""
    columns = frame.columns
    match test:
        case Test("LIKE", left, Literal(text)):
            field = columns.holder(left)
            spellings = (field and columns.spellings(field, text)) or [text]
            tests = (Test("eq", left, Literal(each)) for each in spellings)
            yield from _spelt_out(any_of(*tests), frame)
        case Test("eq", left, Literal(text)) if separator := columns.separator(left):
            items = dict.fromkeys(item.strip() for item in text.split(separator))
            yield from (Test("ITEM", left, Literal(item)) for item in items)
            yield Test("ITEMS", left, integer(len(items)))
        case Test("eq", left, tree.Call("TODAY" | "SHIFT") as day) if columns.has_times(left):
            yield from (Test("ge", left, day), Test("le", left, day))
        case Test("ITEM" | "ITEMS"):
            yield test
        case Test():
            yield prepared(test, frame)
        case tree.Present(value) if present(value) != test:
            for part in conjuncts(present(value)):
                yield from _spelt_out(part, frame)
        case _:
            yield test


def _as_set(test: Condition, frame: Frame) -> Form | None:
    """All that meet it, if that is said without the set that it narrows."""
    match test:
        case Test("ITEM", Cell() as cell, Literal() as item):
            return follow(item, reverse(frame.path(cell)))
        case Test(operator) if operator != "ITEMS":
            return lookup(test, frame)
        case tree.Among(row, members):
            return follow(members, reverse(frame.path(row)))
        case tree.AnyOf(parts) if parts and whole(frame) != _ANY_VALUE:
            return _union([narrowed(whole(frame), conjuncts(part), frame) for part in parts])
    return None


def _counted(value: tree.Value, frame: Frame) -> Form:
    """How many values a member has."""
    if not isinstance(value, Cell):
        return forms.Count(measure(value, frame))
    path, field = frame.path(value), frame.columns.field(value)
    beyond = len(frame.columns.value_path(field)) - 1 if field else 0
    return forms.Count(follow(It(), path[: len(path) - beyond]))


def _filtered(members: Form, test: Condition, frame: Frame) -> Form:
    match test:
        case Test("ITEMS", left, Literal() as count):
            return forms.Having(members, "eq", _counted(left, frame), count)
        case Test():
            return having(members, test, frame)
        case tree.Present(Cell() as cell) if _is_always_there(cell, frame):
            return members
        case tree.Present(value):
            return forms.Having(members, "gt", _counted(value, frame), ZERO)
        case tree.Exists(selection):
            if is_aggregated(selection) or selection.offset:
                raise FormError("a form cannot say EXISTS of groups. Use IN (SELECT key ...).")
            some = replace(selection, columns=(tree.Total("COUNT", is_distinct=True),))
            return forms.Having(members, "gt", measure(some, frame), ZERO)
        case tree.Unless(tree.Present() | tree.Exists() as inner):
            found = _filtered(members, inner, frame)
            if isinstance(found, forms.Having) and found.operand is members:
                return replace(found, test="eq")
            return forms.Having(members, "eq", _counted(bare_cells(inner)[0], frame), ZERO)
        case tree.AnyOf(()) | tree.Unless() | tree.AnyOf() | tree.AllOf() | tree.Among():
            return _combined(members, test, frame)
        case _:
            assert_never(test)


def _is_always_there(cell: Cell, frame: Frame) -> bool:
    field, path = frame.columns.field(cell), frame.path(cell)
    if not (field and frame.joins):
        return not path
    is_joined = cell.source in frame.joins.required and not cell.way
    return is_joined and frame.columns.is_filled(field)


def _combined(members: Form, test: Condition, frame: Frame) -> Form:
    if frame.is_group:
        raise FormError("a form can only narrow groups by tests that all hold: no OR, NOT or <>.")
    if isinstance(test, tree.Unless):
        base = members if whole(frame) == _ANY_VALUE else whole(frame)
        return forms.Minus(members, narrowed(base, conjuncts(test.condition), frame))
    if isinstance(test, tree.AnyOf) and test.parts:
        return _union([narrowed(members, conjuncts(part), frame) for part in test.parts])
    raise FormError("the SQL has a condition that no row can meet. For NULL, write IS NULL.")


def _as_superlative(members: Form, test: Condition, frame: Frame) -> Form | None:
    """`price = (SELECT MAX(price) ...)`, of these members or of the whole table."""
    assert isinstance(test, Test) and isinstance(test.right, tree.Selection)
    if frame.is_local(test.right) or frame.columns.kind(test.left) in ("text", "period"):
        return None
    best, own = frame.writer.reached(test.right, frame.around).form, measure(test.left, frame)
    if not (isinstance(best, forms.Aggregate | forms.Summary) and best.operator in ("MIN", "MAX")):
        return None
    of = follow(It(), best.chain) if isinstance(best, forms.Aggregate) else best.measure
    if of != own or best.operand not in (members, whole(frame)):
        return None
    extreme = superlative(best.operand, own, is_descending=best.operator == "MAX")
    return extreme if best.operand == members else both(members, extreme, frame)


def superlative(members: Form, of: Form, *, is_descending: bool) -> Form:
    operator: forms.Extreme = "ARGMAX" if is_descending else "ARGMIN"
    path = forms.path_of(of)
    return (
        forms.Superlative(operator, members, path)
        if path
        else forms.Extremes(operator, members, of)
    )


def _is_extreme(test: Condition) -> bool:
    match test:
        case Test("eq", _, tree.Selection(columns=(tree.Total("MIN" | "MAX"),))):
            return True
    return False


def narrowed(
    members: Form, conditions: Sequence[Condition], frame: Frame, joined: Sequence[Form] = ()
) -> Form:
    """`joined` are further sets that the members must be in."""
    tests = [t for each in _with_named_row(conditions, frame) for t in _spelt_out(each, frame)]
    needed = needed_cells(tree.AllOf((*(t for t in tests if not isinstance(t, tree.Present)),)))
    tests = [t for t in tests if not (isinstance(t, tree.Present) and t.value in needed)]
    sets = {t: None if frame.is_group or _is_extreme(t) else _as_set(t, frame) for t in tests}
    for others in (*filter(None, sets.values()), *joined):
        members = both(members, others, frame)
    for test in sorted((t for t in tests if not sets[t]), key=_is_extreme):
        if _is_extreme(test) and (best := _as_superlative(members, test, frame)):
            members = best
        elif _is_extreme(test) and not frame.is_group and (passing := _as_set(test, frame)):
            members = both(members, passing, frame)
        else:
            members = _filtered(members, test, frame)
    return members


def rows(frame: Frame, start: Form | None = None, skipped: Collection[Source] = ()) -> Form:
    """The root's rows that take part in the join, leaving out its edges to `skipped`."""
    joins, root = frame.joins, frame.root
    assert joins and root
    joined = []
    for edge in joins.edges[root]:
        if edge.end in joins.required and edge.end not in skipped:
            there = replace(frame, root=edge.end)
            found = rows(there, skipped=[root])
            if found != whole(there) or not frame.columns.is_total(edge.path):
                joined.append(follow(found, reverse(edge.path)))
    own = [test for test in joins.tests if not joins.is_known(test) and joins.root(test) is root]
    return narrowed(start or whole(frame), own, frame, joined)


def moved(members: Form, frame: Frame, target: Source) -> Form:
    """The target's rows that are joined to these of the root."""
    joins, root = frame.joins, frame.root
    assert joins and root
    route, is_many = joins.route(root, target), False
    for edge in route:
        members, there = follow(members, edge.path), replace(frame, root=edge.end)
        is_many = is_many or not joins.leads_to_one(edge)
        if is_many:
            skipped = [root, *(each.end for each in route)]
            members = rows(there, both(whole(there), members, there), skipped)
    return members
