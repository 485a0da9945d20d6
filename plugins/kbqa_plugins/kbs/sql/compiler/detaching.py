"""Computes a measure for all members at once.

SQLite and PostgreSQL run a subquery that refers to the outer row once for each row. Where it
refers to that row only in equalities, it is grouped by their inner sides and joined instead.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlglot import exp

from kbqa_plugins.kbs.sql.compiler.sets import Cell, Subject, title_of
from kbqa_plugins.kbs.sql.expressions import (
    ONE,
    Expression,
    all_of,
    column,
    equal,
    is_present,
    name,
    not_distinct,
    rebuilt,
    sql,
)
from kbqa_plugins.kbs.sql.selects import (
    aliased,
    aliases_of,
    conditions_of,
    giving,
    group_by,
    in_select,
    join,
    merge,
    named,
    outer_aliases,
    sources_of,
    where,
)


class Detached(NamedTuple):
    """A SELECT that refers to no outer row, once each of `inner` equals its `outer`."""

    select: exp.Select
    inner: list[Expression]
    outer: list[Expression]
    null_safe: list[bool]
    """For each of them, whether two missing values match."""

    def matching(self, columns: Sequence[Expression]) -> Expression:
        """The condition to join it on, once its first columns are `inner`."""
        sides = zip(columns, self.outer, self.null_safe, strict=False)
        return all_of((not_distinct if safe else equal)(own, other) for own, other, safe in sides)


def _sides(condition: Expression, own: set[str]) -> tuple[Expression, Expression] | None:
    if isinstance(condition, exp.EQ | exp.NullSafeEQ):
        sides = condition.this, condition.expression
        for inner, outer in (sides, sides[::-1]):
            is_own = inner is ONE or own >= outer_aliases(inner) != set()
            if is_own and own.isdisjoint(outer_aliases(outer)):
                return inner, outer
    return None


def _join_in(condition: Expression, own: set[str], result: Detached) -> bool:
    """Turns `x IN (a subquery that refers to the outer row)` into a join, if it can."""
    query = condition.args.get("query") if isinstance(condition, exp.In) else None
    inside = detached(query.this) if query and outer_aliases(condition.this) <= own else None
    if not (query and inside) or any(own & outer_aliases(outer) for outer in inside.outer):
        return False
    left = condition.this.expressions if isinstance(condition.this, exp.Tuple) else [condition.this]
    right, inner = query.this.expressions, inside.inner
    if query.this.meta.get("is_key"):  # No row then matches twice.
        merge(result.select, inside.select, all_of(map(equal, left, right)))
    else:
        table, columns = as_table(inside.select, [*right, *inner], distinct=True)
        join(result.select, table, all_of(map(equal, left, columns)))
        inner = columns[len(right) :]
    result.inner.extend(inner)
    result.outer.extend(inside.outer)
    result.null_safe.extend(inside.null_safe)
    return True


def detached(select: exp.Select) -> Detached | None:
    own, joins = set(aliases_of(select)), list(select.args.get("joins", ()))
    result = Detached(exp.Select(from_=select.args.get("from_"), joins=joins), [], [], [])
    for condition in conditions_of(select):
        if outer_aliases(condition) <= own:
            where(result.select, condition)
        elif sides := _sides(condition, own):
            result.inner.append(sides[0])
            result.outer.append(sides[1])
            result.null_safe.append(isinstance(condition, exp.NullSafeEQ))
        elif not _join_in(condition, own, result):
            return None
    giving(result.select, *select.expressions)
    return result if result.inner and not outer_aliases(result.select) else None


def _free_title(title: str, taken: list[str]) -> str:
    numbered = (f"{title}{number if number > 1 else ''}" for number in range(1, len(taken) + 2))
    return next(each for each in numbered if each.lower() not in map(str.lower, taken))


def as_table(
    select: exp.Select, values: list[Expression], *, distinct: bool = False
) -> tuple[Expression, list[Expression]]:
    """The SELECT of these values as a table to join, and its columns."""
    titles: list[str] = []
    for value in values:
        titles.append(_free_title(_aggregate_title(value), titles))
    table = aliased(giving(select, *map(named, values, titles), distinct=distinct))
    return table, [column(table.alias, title) for title in titles]


def exposed(select: exp.Select, alias: str, value: Expression, title: str = "") -> Expression:
    """A value of a SELECT, as a column of the table that it is under this alias."""
    spelt = signature(value)
    found = next((each for each in select.expressions if signature(each.unalias()) == spelt), None)
    if found is None:
        taken = [each.alias_or_name for each in select.expressions]
        found = named(value, _free_title(title or _aggregate_title(value), taken))
        select.set("expressions", [*select.expressions, found])
    return column(alias, found.alias_or_name)


def _aggregate_title(value: Expression) -> str:
    if not isinstance(value, exp.AggFunc | exp.Anonymous):
        return title_of(value)
    function = (
        value.name.lower().removeprefix("f") if isinstance(value, exp.Anonymous) else value.key
    )
    return f"{function}_{title_of(value)}".replace("_value", "_all")


def renamed(tree: Expression, aliases: dict[str, str]) -> Expression:
    def change(node: Expression) -> Expression | None:
        is_alias = isinstance(node, exp.Identifier) and node.this in aliases
        return name(aliases[node.this]) if is_alias else None

    return rebuilt(tree, change)


def signature(tree: Expression) -> str:
    """Equal for queries that differ only in their aliases."""
    defined = (node.name for node in tree.walk() if isinstance(node, exp.TableAlias))
    same = renamed(tree, {alias: f"\0{number}" for number, alias in enumerate(defined)})
    return repr([(node.key, node.name, _settings(node)) for node in same.walk(bfs=False)])


def _settings(node: Expression) -> Sequence[object]:
    """What it holds besides other nodes, such as the type of a cast; and how many of those."""
    held = ((key, value) for key, value in node.args.items() if value)
    return sorted(
        (key, len(value) if isinstance(value, list) else isinstance(value, Expression) or value)
        for key, value in held
    )


def _in_own_group(inside: Detached, aggregate: Expression, member: Cell) -> Expression | None:
    """If the members are the groups of these very rows, the aggregate joins that GROUP BY."""
    group = member.group
    if group is None or len(inside.inner) > 1 or inside.outer[0] is not member.value:
        return None
    rows = where(exp.Select(**inside.select.args), is_present(inside.inner[0]))
    key = group.expressions[0].unalias()

    def spelt(select: exp.Select, key: Expression) -> str:
        parts = [*sources_of(select), *select.args.get("joins", ()), *conditions_of(select), key]
        return signature(exp.Tuple(expressions=parts))

    if spelt(rows, inside.inner[0]) != spelt(group, key):
        return None
    value = renamed(aggregate, dict(zip(aliases_of(rows), aliases_of(group), strict=True)))
    group_by(giving(group, *group.expressions), [key])
    assert isinstance(member.value, exp.Column)
    return exposed(group, member.value.table, value)


def beside(member: Subject | None, select: exp.Select) -> Detached | None:
    """The SELECT, if it can be joined to that of the member."""
    inside = detached(select) if member else None
    own = set(aliases_of(member.select)) if member else set()
    return inside if inside and all(outer_aliases(e) <= own for e in inside.outer) else None


def scalar(select: exp.Select, aggregate: Expression, member: Subject | None) -> Expression:
    """The aggregate over a SELECT, which may refer to the member."""
    if not (member and (inside := beside(member, giving(select, aggregate)))):
        return exp.Subquery(this=giving(select, aggregate))
    if isinstance(member, Cell) and (value := _in_own_group(inside, aggregate, member)):
        return value
    table, (*keys, value) = as_table(inside.select, [*inside.inner, aggregate])
    group_by(inside.select, inside.inner)
    join(member.select, table, inside.matching(keys), "LEFT")
    return sql("COALESCE(_0, 0)", value) if isinstance(aggregate, exp.Count) else value


def exists(select: exp.Select) -> Expression:
    if (inside := detached(giving(select, ONE))) and not any(inside.null_safe):
        return in_select(inside.outer, giving(inside.select, *inside.inner))
    return exp.Exists(this=select)


def median(select: exp.Select, value: Expression, member: Subject | None) -> Expression:
    """For a database that has no such aggregate: the mean of the one or two in the middle."""
    inside = beside(member, giving(where(select, is_present(value)), value))
    rows, keys = (inside.select, inside.inner) if inside else (select, [])
    table, (*columns, number) = as_table(rows, [*keys, value])
    order = exp.Order(expressions=[exp.Ordered(this=value, nulls_first=True)])
    place = exp.Window(this=exp.RowNumber(), partition_by=keys, order=order)
    size = exp.Window(this=sql("COUNT(*)"), partition_by=keys)
    windows = exposed(rows, table.alias, place, "place"), exposed(rows, table.alias, size, "size")
    middle = where(
        exp.Select(from_=exp.From(this=table)), sql("2 * _0 - _1 IN (0, 1, 2)", *windows)
    )
    where(middle, *[inside.matching(columns)] if inside else ())
    return scalar(middle, sql("AVG(_0)", number), member)
