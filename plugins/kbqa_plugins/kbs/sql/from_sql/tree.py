"""A SQL query once its names are resolved, its functions are the language's, and NOT is gone."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, TypeAlias, TypeVar

from kbqa.forms import Chain, Class, Entity, Literal
from kbqa_plugins.kbs.sql.catalog import Table

_Part = TypeVar("_Part")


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
_CLOSED = (Selection, Total, Derived)


def parts_of(part: object) -> tuple[object, ...]:
    if isinstance(part, Node):
        return tuple(vars(part).values())
    return part if isinstance(part, tuple) else ()


def walk(part: object, stop_at: tuple[type, ...] = ()) -> Iterator[object]:
    """It and all that it holds, but nothing inside those of the types to stop at."""
    pending = [part]
    while pending:
        yield (found := pending.pop())
        if not isinstance(found, stop_at):
            pending += reversed(parts_of(found))


def changed(part: _Part, change: Callable[[Any], Any]) -> _Part:
    """A copy, in which whatever `change` gives something for is replaced by that."""
    found: Any = change(part)
    if found is None:
        found = part
        if type(part) is tuple:
            found = tuple(changed(each, change) for each in part)
        elif isinstance(part, Node):
            node: Any = part
            held = {f.name: changed(getattr(node, f.name), change) for f in fields(node)}
            found = replace(node, **held)
    copy: _Part = found
    return copy


def substituted(part: _Part, others: Mapping[Any, Any]) -> _Part:
    return changed(part, others.get)


def with_results(selection: Selection, change: Callable[[Any], Any]) -> Selection:
    """With its columns, its HAVING and its order `changed`."""
    columns, having, order = changed((selection.columns, selection.having, selection.order), change)
    return replace(selection, columns=columns, having=having, order=order)


def sources_in(part: object) -> list[Source]:
    """Those that it names, less those of its own subqueries."""
    found: list[Source] = []
    for each in walk(part, (Selection,)):
        if isinstance(each, Selection):
            found += (source for source in sources_in(parts_of(each)) if source not in each.sources)
        elif isinstance(each, Source):
            found.append(each)
    return list(dict.fromkeys(found))


def totals_in(part: object) -> list[Total]:
    """Its own aggregates, and not those of its subqueries."""
    return [each for each in walk(part, _CLOSED) if isinstance(each, Total)]


def bare_cells(part: object) -> list[Cell]:
    """The cells outside its aggregates and subqueries."""
    return [each for each in walk(part, _CLOSED) if isinstance(each, Cell)]


def is_aggregated(selection: Selection) -> bool:
    return bool(selection.keys or totals_in((selection.columns, selection.having, selection.order)))


def conjuncts(*conditions: Condition) -> tuple[Condition, ...]:
    found: list[Condition] = []
    for each in conditions:
        found += conjuncts(*each.parts) if isinstance(each, AllOf) else (each,)
    return tuple(dict.fromkeys(found))


def all_of(*conditions: Condition) -> Condition:
    parts = conjuncts(*conditions)
    return parts[0] if len(parts) == 1 else AllOf(parts)


def any_of(*conditions: Condition) -> Condition:
    found: list[Condition] = []
    for each in conditions:
        found += each.parts if isinstance(each, AnyOf) else (each,)
    parts = tuple(dict.fromkeys(found))
    return parts[0] if len(parts) == 1 else AnyOf(parts)


def unless(condition: Condition) -> Condition:
    if condition in (ALWAYS, NEVER):
        return NEVER if condition == ALWAYS else ALWAYS
    return condition.condition if isinstance(condition, Unless) else Unless(condition)


def present(value: Value) -> Condition:
    """The condition that it is not NULL."""
    if isinstance(value, Literal | Null):
        return NEVER if value == NULL else ALWAYS
    if isinstance(value, Total) and value.function == "COUNT":
        return ALWAYS
    if isinstance(value, Case):
        if value.is_complete and all(present(then) == ALWAYS for _, then in value.branches):
            return ALWAYS
        return any_of(*(all_of(test, present(then)) for test, then in value.branches))
    if isinstance(value, Call) and value.function not in ("DIV", "PERCENT"):
        parts = [present(operand) for operand in value.operands]
        if value.function != "ELSE":
            return all_of(*parts)
        return ALWAYS if ALWAYS in parts else any_of(*parts)
    return Present(value)


def exists(selection: Selection) -> Condition:
    """If one equality ties it to the query around it, the same is said more simply by IN."""
    if is_aggregated(selection) or selection.offset:
        return Exists(selection)
    rows = replace(selection, columns=(), order=(), limit=None, is_distinct=False)
    ties = [each for each in rows.where if not set(sources_in(each)) <= set(rows.sources)]
    rest = replace(rows, where=tuple(each for each in rows.where if each not in ties))
    match ties:
        case [Test("eq", Cell() as left, Cell() as right)] if not sources_in(rest):
            own, other = (left, right) if left.source in rows.sources else (right, left)
            if own.source in rows.sources:
                return Test("eq", other, replace(rest, columns=(own,)))
    return Exists(rows)


def needed_cells(part: object) -> set[Cell]:
    """The cells without which a condition is not met, or a value is NULL."""
    match part:
        case Cell():
            return {part}
        case Test(_, left, right):
            return needed_cells(left) | needed_cells(right)
        case Present(value):
            return needed_cells(value)
        case Call(function, operands) if function != "ELSE":
            return set().union(*map(needed_cells, operands))
        case AllOf(parts):
            return set().union(*map(needed_cells, parts))
        case AnyOf(parts) if parts:
            return set.intersection(*map(needed_cells, parts))
    return set()
