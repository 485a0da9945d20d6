"""The sets that a query denotes. Each is a list of parts that share no member.

A part holds rows of one table, or values of one type. It is a recipe, so that it can be written
into a statement any number of times.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple, TypeAlias

from sqlglot import exp

from kbqa.algebra import Query
from kbqa_plugins.kbs.sql.catalog import Link, Table
from kbqa_plugins.kbs.sql.digits import either
from kbqa_plugins.kbs.sql.expressions import (
    TRUE,
    Expression,
    all_of,
    any_of,
    column,
    is_present,
    sql,
)
from kbqa_plugins.kbs.sql.rows import Found
from kbqa_plugins.kbs.sql.selects import giving, group_by, named, select_from, union, where
from kbqa_plugins.kbs.sql.storage import Storage


@dataclass(frozen=True, eq=False)
class Row:
    """A table's alias in a SELECT. What is computed for the row is joined to that SELECT."""

    table: Table
    alias: str
    select: exp.Select
    exists: Expression = TRUE
    """It is false where an outer join found no row."""
    joined: "dict[Link, Row]" = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Cell:
    """An expression in a SELECT. It may be NULL."""

    value: Expression
    storage: Storage
    select: exp.Select
    group: exp.Select | None = None
    """If the SELECT has each value once: the query that lists them."""
    is_key: bool = False
    """Whether it is a primary key, in a SELECT that has each row once."""

    @property
    def key(self) -> Expression:
        return self.storage.key(self.value)

    @property
    def operand(self) -> "Cell":
        """What to compute with: a stored value's key, or a computed one with all its digits."""
        storage = self.storage.of_operands
        return self if storage is self.storage else Cell(self.key, storage, self.select)

    @property
    def identity(self) -> Expression:
        """What tells the members of a set apart."""
        return self.key if self.storage.is_computed else self.value


Item: TypeAlias = Row | Cell


@dataclass(frozen=True, eq=False)
class Things:
    table: Table
    test: Callable[[Row], Expression]
    only: Row | None = None
    """Where there is at most one for each member of a measure: that one."""
    found: Found | None = None
    """The row that a form names."""

    def has(self, row: Row) -> Expression:
        return all_of([row.exists, self.test(row)])

    def open(self) -> Row:
        """A new SELECT, with each member once."""
        select, alias = select_from(self.table.source)
        row = Row(self.table, alias, select)
        where(select, self.test(row))
        return row


@dataclass(frozen=True, eq=False)
class Values:
    storage: Storage
    open: Callable[[], Cell]
    """A new SELECT of the members, with repeats and NULLs."""
    only: Cell | None = None
    passed_by: Callable[[Cell, str], Expression] | None = None
    """Of a written value: whether a cell passes a test against it."""


Part: TypeAlias = Things | Values


class Output(NamedTuple):
    """What is fetched for a thing, as `Rows.fetched` has it; or a value."""

    of: Table | Storage
    values: list[Expression]


@dataclass(frozen=True, eq=False)
class Group:
    """A row of a SELECT that has one for each group."""

    select: exp.Select
    keys: list[list[Output]]
    """Each key has the one of its outputs that is not missing, if any."""
    members: Callable[[], list[Part]]
    grouping: exp.Select
    """The table of `select`, with the GROUP BY."""
    member: Item | None
    """A member in `grouping`, if they all are of one part."""
    aggregates: dict[Query, list[Part]] = field(default_factory=dict)


Subject: TypeAlias = Item | Group
"""What a measure is computed for."""


def values_in(parts: Sequence[Part]) -> list[Values]:
    return [part for part in parts if isinstance(part, Values)]


def title_of(value: Expression) -> str:
    """For the column of a subquery."""
    columns = [node.name for node in value.walk() if isinstance(node, exp.Column)]
    return columns[0] if len(set(columns)) == 1 and not value.find(exp.Select) else "value"


def from_query(query: Expression, title: str, storage: Storage) -> Cell:
    select, alias = select_from(query)
    return Cell(column(alias, title), storage, select)


def just(cell: Cell) -> Values:
    def open_() -> Cell:
        return from_query(
            exp.Select(expressions=[named(cell.value, "value")]), "value", cell.storage
        )

    return Values(cell.storage, open_, cell)


def is_there(item: Item) -> Expression:
    return item.exists if isinstance(item, Row) else is_present(item.value)


def members(part: Part) -> Item:
    """A new SELECT with each member once."""
    item = part.open()
    if isinstance(item, Row) or item.group or item.is_key:
        return item
    group, title = where(item.select, is_present(item.value)), title_of(item.value)
    if item.identity is not item.value:
        giving(group, named(sql("MIN(_0)", item.value), title), named(key := item.key, "rounded"))
        return from_query(group_by(group, [key]), title, item.storage)
    giving(group, named(item.value, title), distinct=True)
    return replace(from_query(group, title, item.storage), group=group)


def narrowed(part: Part, test: Callable[[Item], Expression], *, once: bool = True) -> Part:
    """With `once`, the test is made once for each value, and may join to its SELECT."""
    if isinstance(part, Things):
        return Things(part.table, lambda row: all_of([part.test(row), test(row)]))

    def open_() -> Cell:
        cell = members(part) if once else part.open()
        assert isinstance(cell, Cell)
        where(cell.select, test(cell))
        return cell

    return Values(part.storage, open_)


def _either(parts: Sequence[Things]) -> Things:
    return Things(parts[0].table, lambda row: any_of(part.test(row) for part in parts))


def _pooled(parts: Sequence[Values]) -> Values:
    is_alike = all(part.storage is parts[0].storage for part in parts)
    storages = [part.storage if is_alike else part.storage.of_operands for part in parts]
    storage = max(storages, key=lambda s: (s.is_computed, bool(s.digits.noise), len(s.longest)))
    if not is_alike:
        digits = reduce(either, (each.sure_digits for each in storages))
        storage = replace(storage, digits=digits, scanned_digits=None)

    def open_() -> Cell:
        cells = [part.open() if is_alike else part.open().operand for part in parts]
        selects = [giving(cell.select, named(cell.value, "value")) for cell in cells]
        return from_query(union(selects), "value", storage)

    return Values(storage, open_)


def united(parts: Sequence[Part]) -> list[Part]:
    things: dict[Table, list[Things]] = {}
    values: dict[tuple[str, int], list[Values]] = {}
    for part in parts:
        if isinstance(part, Things):
            things.setdefault(part.table, []).append(part)
        else:
            values.setdefault((part.storage.scale, part.storage.precision), []).append(part)
    return [
        *(_either(alike) if alike[1:] else alike[0] for alike in things.values()),
        *(_pooled(alike) if alike[1:] else alike[0] for alike in values.values()),
    ]
