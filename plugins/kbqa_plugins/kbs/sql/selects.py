"""A SELECT while it is being built. Every table in a statement has an alias of its own."""

import itertools
from collections.abc import Sequence

from sqlglot import exp

from kbqa_plugins.kbs.sql.expressions import (
    ONE,
    TRUE,
    Expression,
    all_of,
    column,
    conjuncts,
    equal,
    literal,
    name,
    rebuilt,
)

_numbers = itertools.count(1)


def new_alias() -> str:
    return f"t{next(_numbers)}"


def aliased(source: Expression) -> Expression:
    """A table, a SELECT or an UNNEST, under a new alias. The column of an UNNEST is `value`."""
    alias = exp.TableAlias(this=name(new_alias()))
    if isinstance(source, exp.Unnest):
        alias.set("columns", [name("value")])
    if isinstance(source, exp.Select | exp.Union):
        return exp.Subquery(this=source, alias=alias)
    return type(source)(**source.args | {"alias": alias})


def select_from(source: Expression) -> tuple[exp.Select, str]:
    source = aliased(source)
    return exp.Select(from_=exp.From(this=source)), source.alias


def join(select: exp.Select, source: Expression, on: Expression | None, side: str = "") -> None:
    kind = None if on else "CROSS"
    select.append("joins", exp.Join(this=source, on=on, side=side or None, kind=kind))


def conditions_of(select: exp.Select) -> list[Expression]:
    clause = select.args.get("where")
    return conjuncts(clause.this) if clause else []


def where(select: exp.Select, *conditions: Expression) -> exp.Select:
    condition = all_of([*conditions_of(select), *conditions])
    select.set("where", None if condition is TRUE else exp.Where(this=condition))
    return select


def giving(
    select: exp.Select, *columns: Expression, distinct: bool = False, limit: int | None = None
) -> exp.Select:
    select.set("expressions", list(columns))
    select.set("distinct", exp.Distinct() if distinct else None)
    return select if limit is None else limited(select, limit)


def limited(select: exp.Select, most: int) -> exp.Select:
    select.set("limit", exp.Limit(expression=literal(most)))
    return select


def ordered(select: exp.Select, *keys: Expression, descending: bool = False) -> exp.Select:
    listed = [exp.Ordered(this=key, desc=descending or None, nulls_first=False) for key in keys]
    select.set("order", exp.Order(expressions=listed))
    return select


def group_by(select: exp.Select, keys: Sequence[Expression]) -> exp.Select:
    """A constant or a subquery must be among its columns, as it can only go by its position."""
    columns = [each.unalias() for each in select.expressions]

    def spelt(key: Expression) -> Expression:
        if key.find(exp.Column) and not key.find(exp.Select):
            return key
        places = (number for number, each in enumerate(columns, 1) if each is key)
        return next(map(literal, places), key)

    select.set("group", exp.Group(expressions=list(map(spelt, keys))))
    return select


def merge(select: exp.Select, other: exp.Select, on: Expression | None = None) -> None:
    """Joins the other's tables to the SELECT, and adds its conditions."""
    join(select, sources_of(other)[0], on)
    for each in other.args.get("joins", ()):
        select.append("joins", each)
    where(select, *conditions_of(other))


def turns(count: int) -> tuple[Expression, Expression]:
    """A table of the numbers from 0 that are less than `count`, and its column."""
    numbers = (named(literal(number), "turn") for number in range(count))
    table = aliased(union([giving(exp.Select(), number) for number in numbers]))
    return table, column(table.alias, "turn")


def named(value: Expression, title: str) -> Expression:
    is_so_named = isinstance(value, exp.Column) and value.name == title
    return value if is_so_named else exp.Alias(this=value, alias=name(title))


def in_select(values: Sequence[Expression], select: exp.Select) -> Expression:
    left = exp.Tuple(expressions=list(values)) if values[1:] else values[0]
    return exp.In(this=left, query=exp.Subquery(this=select))


def without_row_values(node: Expression) -> Expression | None:
    """For `rebuilt`: `(a, b) IN (SELECT ...)` as an EXISTS."""
    if not (isinstance(node, exp.In) and isinstance(node.this, exp.Tuple)):
        return None
    select = exp.Select(**node.args["query"].this.args)
    where(select, *map(equal, select.expressions, node.this.expressions))
    return rebuilt(exp.Exists(this=giving(select, ONE)), without_row_values)


def union(selects: Sequence[exp.Select]) -> Expression:
    found: Expression = selects[0]
    for select in selects[1:]:
        found = exp.Union(this=found, expression=select, distinct=False)
    return found


def sources_of(select: exp.Select) -> list[Expression]:
    clauses = (select.args.get("from_"), *select.args.get("joins", ()))
    return [clause.this for clause in clauses if clause]


def aliases_of(select: exp.Select) -> list[str]:
    return [source.alias for source in sources_of(select)]


def outer_aliases(tree: Expression) -> set[str]:
    """Those that a tree uses and does not define."""
    used, defined = set(), set()
    for node in tree.walk():
        if isinstance(node, exp.Column):
            used.add(node.table)
        elif isinstance(node, exp.TableAlias):
            defined.add(node.name)
    return used - defined
