"""A SQL query once its names are resolved, its functions are the language's, and NOT is gone."""

from dataclasses import dataclass
from typing import TypeAlias

from kbqa.forms import Chain, Class, Entity, Literal
from kbqa_plugins.kbs.sql.catalog import Table


@dataclass(frozen=True, eq=False)
class Source:
    """One use of a table. With no table, it ranges over values."""

    table: Table | None


class Node:
    __slots__ = ()


@dataclass(frozen=True)
class Cell(Node):
    """What a relation gives for a source's row, or for the row that `way` leads to from there.

    With no relation, it is the row itself.
    """

    source: Source
    relation: str = ""
    way: Chain = ()


@dataclass(frozen=True)
class Null(Node):
    pass


@dataclass(frozen=True)
class Call(Node):
    """A function of the language, or one that it can say only in some places, such as LOWER."""

    function: str
    operands: "tuple[Value, ...]" = ()
    unit: str = ""


@dataclass(frozen=True)
class Total(Node):
    """An aggregate, of the rows that meet `only`. A count of rows has no value."""

    function: str
    value: "Value | None" = None
    only: "tuple[Condition, ...]" = ()
    is_distinct: bool = False


@dataclass(frozen=True)
class Case(Node):
    """No row meets the conditions of two branches. One that meets none has no value."""

    branches: "tuple[tuple[Condition, Value], ...]"
    is_complete: bool = False
    """Whether every row meets one."""


@dataclass(frozen=True)
class Derived(Node):
    """A column of a subquery in FROM, until that is merged with the SELECT around it."""

    value: "Value"


@dataclass(frozen=True)
class Order(Node):
    value: "Value"
    is_descending: bool


@dataclass(frozen=True)
class Place(Node):
    """A row's rank among those that share the values of `partition`."""

    partition: "tuple[Value, ...]"
    order: tuple[Order, ...]


@dataclass(frozen=True)
class Test(Node):
    """`operator` is a comparison, a test of text, or LIKE for equality in any letter case."""

    operator: str
    left: "Value"
    right: "Value"


@dataclass(frozen=True)
class Present(Node):
    value: "Value"


@dataclass(frozen=True)
class Among(Node):
    """The row is this thing, or is in this set of the owner's."""

    row: Cell
    members: Class | Entity


@dataclass(frozen=True)
class Exists(Node):
    selection: "Selection"


@dataclass(frozen=True)
class AllOf(Node):
    parts: "tuple[Condition, ...]"


@dataclass(frozen=True)
class AnyOf(Node):
    parts: "tuple[Condition, ...]"


@dataclass(frozen=True)
class Unless(Node):
    """Unlike SQL's NOT, it also holds where its condition is unknown."""

    condition: "Condition"


@dataclass(frozen=True)
class Selection(Node):
    """A SELECT. As a value, it is a subquery."""

    sources: tuple[Source, ...] = ()
    where: "tuple[Condition, ...]" = ()
    """With the conditions of its inner joins."""
    columns: "tuple[Value, ...]" = ()
    optional: "tuple[tuple[Source, tuple[Condition, ...]], ...]" = ()
    """Those of the sources that a LEFT JOIN brings, each with its ON."""
    keys: "tuple[Value, ...]" = ()
    having: "tuple[Condition, ...]" = ()
    order: tuple[Order, ...] = ()
    limit: int | None = None
    offset: int = 0
    per: "tuple[Value, ...]" = ()
    """The limit holds for each combination of these."""
    is_distinct: bool = False
    each: Source | None = None
    """If given, the result has one row for each of this source's, however many are joined to it."""
    sums_up_groups: bool = False
    """Whether the columns are aggregates of all the groups, and not of each."""


@dataclass(frozen=True)
class Combination(Node):
    """UNION, INTERSECT or EXCEPT, by the name of the operator that says it."""

    operator: str
    left: "Query"
    right: "Query"


Query: TypeAlias = Selection | Combination
Value: TypeAlias = Cell | Literal | Null | Call | Total | Case | Derived | Place | Query
Condition: TypeAlias = Test | Present | Among | Exists | AllOf | AnyOf | Unless

NULL, ALWAYS, NEVER = Null(), AllOf(()), AnyOf(())
MIRRORED = {"eq": "eq", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
