"""The nodes of a query.

Every node but `Project` and `Exists` denotes a set of things or values. A *measure* is a query
that is evaluated once for each member of a source, with `Member` standing for that member. So one
recursive type serves for sets and for value expressions: a path, a count and a constant can each
be filtered on, ranked by, aggregated or shown in a column.
"""

import typing
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from kbqa.forms import Chain, Comparator, Entity, Literal, Relation

TEXT_TESTS = ("CONTAINS", "STARTS", "ENDS")
"""Their bound is a constant string. They ignore letter case."""
DATE_TESTS = ("WITHIN", "BEFORE", "AFTER")
"""Their bound is a constant whose text is a year, a month or a day."""

Comparison: TypeAlias = Comparator | typing.Literal["eq"]
Test: TypeAlias = (
    Comparison | typing.Literal["CONTAINS", "STARTS", "ENDS", "WITHIN", "BEFORE", "AFTER"]
)


class _Node:
    __slots__ = ()

    input_fields: ClassVar[tuple[str, ...]] = ()
    """The fields that hold a query with the same `Member` as this node."""
    measure_field: ClassVar[str] = ""
    """The field that holds one measure of `source`, or a tuple of them."""

    def inputs(self) -> "list[Query]":
        return [getattr(self, name) for name in self.input_fields]

    def measures(self) -> "tuple[Query, ...]":
        held = getattr(self, self.measure_field, ())
        return held if isinstance(held, tuple) else (held,)


@dataclass(frozen=True, slots=True)
class Scan(_Node):
    """The instances of a class."""

    id: str


@dataclass(frozen=True, slots=True)
class Constant(_Node):
    """One thing or value."""

    term: Entity | Literal


@dataclass(frozen=True, slots=True)
class Member(_Node):
    """The member that the nearest measure is evaluated for."""


@dataclass(frozen=True, slots=True)
class Lookup(_Node):
    """Whatever has a value along `path` that passes `test` against some member of `bound`."""

    path: Chain
    test: Test
    bound: "Query"

    input_fields = ("bound",)


@dataclass(frozen=True, slots=True)
class Follow(_Node):
    """What `step` leads to from the members of `source`."""

    source: "Query"
    step: Relation

    input_fields = ("source",)


@dataclass(frozen=True, slots=True)
class Combine(_Node):
    """What is in both sets, in either, or in `left` alone."""

    operation: typing.Literal["intersection", "union", "difference"]
    left: "Query"
    right: "Query"

    input_fields = ("left", "right")


@dataclass(frozen=True, slots=True)
class Filter(_Node):
    """The members with a value of `measure` that passes `test` against some member of `bound`.

    With `or_missing`, so do those with no value. The measure is then a path, and the bound a value.
    """

    source: "Query"
    measure: "Query"
    test: Comparison
    bound: "Query"
    or_missing: bool = False

    input_fields = ("source", "bound")
    measure_field = "measure"


@dataclass(frozen=True, slots=True)
class Rank(_Node):
    """The members by a measure: `all` in order, the first so many with ties, or the `extremes`.

    Numbers and dates each have an extreme of their own, and text has none.
    """

    source: "Query"
    measure: "Query"
    descending: bool
    keep: int | typing.Literal["all", "extremes"]

    input_fields = ("source",)
    measure_field = "measure"


@dataclass(frozen=True, slots=True)
class Aggregate(_Node):
    """One value, from each member's distinct values of `measure`. A count's is `Member()`."""

    function: typing.Literal["COUNT", "SUM", "AVG", "MIN", "MAX"]
    source: "Query"
    measure: "Query"

    input_fields = ("source",)
    measure_field = "measure"


@dataclass(frozen=True, slots=True)
class Exclude(_Node):
    """The members, less these entities. Only GrailQA's forms give one: see `has_fast_path`."""

    source: "Query"
    entities: tuple[str, ...]

    input_fields = ("source",)


@dataclass(frozen=True, slots=True)
class Project(_Node):
    """A row for each member and combination of its columns' values. Outermost only."""

    source: "Query"
    columns: "tuple[Query, ...]"

    input_fields = ("source",)
    measure_field = "columns"


@dataclass(frozen=True, slots=True)
class Exists(_Node):
    """`true` if the source has a member, else `false`. Outermost only."""

    source: "Query"

    input_fields = ("source",)


Query: TypeAlias = (
    Scan
    | Constant
    | Member
    | Lookup
    | Follow
    | Combine
    | Filter
    | Rank
    | Aggregate
    | Exclude
    | Project
    | Exists
)
"""Any query. End a `match` in `assert_never`, so that mypy finds it when a node is added."""

ONE_ROW = Constant(Literal(""))
"""The source of a `Project` that has a single row of scalars."""
