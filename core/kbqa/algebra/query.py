"""The nodes of a query.

Every node but `Project` and `Exists` denotes a set of things or values. A *measure* is a query
that is evaluated once for each member of a source, with `Member` standing for that member. So one
recursive type serves for sets and for value expressions: a path, a count and a constant can each
be filtered on, ranked by, aggregated or shown in a column. No step in a query `repeats`.
"""

import typing
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from kbqa.forms import Chain, Comparator, Entity, Literal, Relation
from kbqa.forms.tree import Arithmetic, DatePart, Summing

TEXT_TESTS = ("CONTAINS", "STARTS", "ENDS")
"""Their bound is a constant string. They ignore letter case."""
DATE_TESTS = ("WITHIN", "BEFORE", "AFTER")
"""Their bound is a constant whose text is a period: see `kbqa.forms.literals.period`."""

Comparison: TypeAlias = Comparator | typing.Literal["eq"]
Test: TypeAlias = (
    Comparison | typing.Literal["CONTAINS", "STARTS", "ENDS", "WITHIN", "BEFORE", "AFTER"]
)


class _Node:
    __slots__ = ()

    input_fields: ClassVar[tuple[str, ...]] = ()
    """The fields that hold a query, or a tuple of them, with the same `Member` as this node."""
    measure_fields: ClassVar[tuple[str, ...]] = ()
    """The fields that hold a measure of `source`, or a tuple of them."""

    def inputs(self) -> "list[Query]":
        return self._held(self.input_fields)

    def measures(self) -> "list[Query]":
        return self._held(self.measure_fields)

    def _held(self, names: tuple[str, ...]) -> "list[Query]":
        found: list[Query] = []
        for name in names:
            held = getattr(self, name)
            found += held if isinstance(held, tuple) else (held,)
        return found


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
    """The member that the nearest measure is evaluated for. For a group: all of its members."""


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
class Reach(_Node):
    """The things that one or more of `step` lead to from `source`. It ends on cycles."""

    source: "Query"
    step: Relation

    input_fields = ("source",)


@dataclass(frozen=True, slots=True)
class Apply(_Node):
    """The distinct values of `measure`, over all the members."""

    source: "Query"
    measure: "Query"

    input_fields = ("source",)
    measure_fields = ("measure",)


@dataclass(frozen=True, slots=True)
class Calculate(_Node):
    """A value for each combination of the operands' values, where the function has one.

    `ELSE` gives the numbers of the second operand only if the first has none. The second operand
    of `ROUND` and of a shift is a whole constant. `kbqa.forms.dates` defines the date functions.
    """

    function: Arithmetic | DatePart | typing.Literal["DAYS", "YEARS", "SHIFT_DAYS", "SHIFT_MONTHS"]
    operands: "tuple[Query, ...]"

    input_fields = ("operands",)


@dataclass(frozen=True, slots=True)
class Groups(_Node):
    """A group for each combination of the keys' values that some member has, missing ones too.

    It has no `Member` of a measure around it. It stands only as the source of a `Filter`, a
    `Compare`, a `Rank`, an `Aggregate` or a `Project`. Their measures then have one value at most.
    """

    source: "Query"
    keys: "tuple[Query, ...]"

    input_fields = ("source",)
    measure_fields = ("keys",)


@dataclass(frozen=True, slots=True)
class Key(_Node):
    """In a measure of a group, the value of one of its keys. `of` only tells its type."""

    index: int
    of: "Query"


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
    measure_fields = ("measure",)


@dataclass(frozen=True, slots=True)
class Compare(_Node):
    """The members with a value of `measure` that passes `test` against one of their `other`."""

    source: "Query"
    measure: "Query"
    test: Comparison
    other: "Query"

    input_fields = ("source",)
    measure_fields = ("measure", "other")


@dataclass(frozen=True, slots=True)
class Rank(_Node):
    """The members by a measure: `all` in order, the first so many with ties, or the `extremes`.

    Numbers and dates each have an extreme of their own, and text has none.
    """

    source: "Query"
    measure: "Query"
    descending: bool
    keep: int | typing.Literal["all", "extremes"]
    nth: bool = False
    """Only the members whose value is the `keep`-th distinct one."""
    per: tuple[int, ...] = ()
    """Of groups: only those that share these keys are rivals."""

    input_fields = ("source",)
    measure_fields = ("measure",)


@dataclass(frozen=True, slots=True)
class Aggregate(_Node):
    """One value, from each member's distinct values of `measure`. A count's is `Member()`."""

    function: Summing | typing.Literal["COUNT"]
    source: "Query"
    measure: "Query"

    input_fields = ("source",)
    measure_fields = ("measure",)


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
    measure_fields = ("columns",)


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
    | Reach
    | Apply
    | Calculate
    | Groups
    | Key
    | Combine
    | Filter
    | Compare
    | Rank
    | Aggregate
    | Exclude
    | Project
    | Exists
)
"""Any query. End a `match` in `assert_never`, so that mypy finds it when a node is added."""

ONE_ROW = Constant(Literal(""))
"""The source of a `Project` that has a single row of scalars."""
