"""The typed tree of a logical form."""

import typing
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, fields
from string import Formatter
from typing import ClassVar, NamedTuple, TypeAlias, dataclass_transform

Comparator: TypeAlias = typing.Literal["lt", "le", "gt", "ge"]
Test: TypeAlias = Comparator | typing.Literal["eq"]
Extreme: TypeAlias = typing.Literal["ARGMAX", "ARGMIN"]
Summing: TypeAlias = typing.Literal["SUM", "AVG", "MEDIAN", "MIN", "MAX"]
Arithmetic: TypeAlias = typing.Literal["ADD", "SUB", "MUL", "DIV", "ABS", "ROUND", "ELSE"]
DatePart: TypeAlias = typing.Literal[
    "YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "WEEKDAY", "MONTHNAME"
]
Function: TypeAlias = (
    Arithmetic | DatePart | typing.Literal["PERCENT", "DAYS", "YEARS", "SHIFT", "TODAY"]
)
COMPARATORS: tuple[Comparator, ...] = ("lt", "le", "gt", "ge")
EXTREMES: tuple[Extreme, ...] = ("ARGMAX", "ARGMIN")


class Relation(NamedTuple):
    """Leads from subjects to objects, or back if `reverse`; once, or any number of times."""

    id: str
    reverse: bool = False
    repeats: bool = False
    """`(PLUS r)`: one or more steps."""

    def flipped(self) -> "Relation":
        """The same relation, the other way."""
        return Relation(self.id, not self.reverse, self.repeats)

    def __repr__(self) -> str:
        # Stored indexes are found by this text.
        return f"Relation(id={self.id!r}, reverse={self.reverse}{', repeats=True' * self.repeats})"


Chain: TypeAlias = tuple[Relation, ...]
"""Relations to follow one after another."""


class Node:
    """Base of every form. A node declares what it holds, so `walk` and `rewrite` serve them all."""

    __slots__ = ()

    child_fields: ClassVar[tuple[str, ...]]
    """The fields that hold forms, in the order of the text. No node may leave it unsaid."""
    measure_fields: ClassVar[tuple[str, ...]] = ()
    """Those of them in which `It` stands for each member of `operand`."""
    step_fields: ClassVar[tuple[str, ...]] = ()
    """The fields that hold a relation or a chain."""

    @property
    def function(self) -> str | None:
        """The operator, unless it is AND or JOIN."""
        return getattr(self, "operator", None)

    def children(self) -> "list[Form]":
        """The forms directly inside this one."""
        return self.held(self.child_fields)

    def held(self, names: Iterable[str]) -> "list[Form]":
        """The forms in these fields, each of which has one or a tuple."""
        found: list[Form] = []
        for name in names:
            held = getattr(self, name)
            found += held if isinstance(held, tuple) else (held,)
        return found

    def steps(self) -> list[Relation]:
        """The relations that this node itself follows."""
        found: list[Relation] = []
        for name in self.step_fields:
            held = getattr(self, name)
            found += [held] if isinstance(held, Relation) else held
        return found


@dataclass(frozen=True, slots=True)
class Class(Node):
    """The instances of a class."""

    id: str

    child_fields = ()


@dataclass(frozen=True, slots=True)
class Entity(Node):
    """One node of the graph."""

    id: str

    child_fields = ()


@dataclass(frozen=True, slots=True)
class Literal(Node):
    """A value. `datatype` is an IRI, and empty for a quoted string."""

    text: str
    datatype: str = ""
    language: str = ""

    child_fields = ()


@dataclass(frozen=True, slots=True)
class And(Node):
    """The members of both sets."""

    left: "Form"
    right: "Form"

    child_fields = ("left", "right")


@dataclass(frozen=True, slots=True)
class Join(Node):
    """Whatever `relation` leads from, into `operand`."""

    relation: Relation
    operand: "Form"

    child_fields = ("operand",)
    step_fields = ("relation",)


@dataclass(frozen=True, slots=True)
class Count(Node):
    """The number of distinct answers."""

    operand: "Form"

    operator: ClassVar[str] = "COUNT"
    child_fields = ("operand",)


@dataclass(frozen=True, slots=True)
class Superlative(Node):
    """The members whose value along `chain` is the greatest or the least."""

    operator: Extreme
    operand: "Form"
    chain: Chain

    child_fields = ("operand",)
    step_fields = ("chain",)


@dataclass(frozen=True, slots=True)
class Comparison(Node):
    """The things that have a value along `chain` which passes against `value`."""

    operator: Comparator
    chain: Chain
    value: Literal

    child_fields = ("value",)
    step_fields = ("chain",)


@dataclass(frozen=True, slots=True)
class During(Node):
    """`(TC operand relation when)`, where `when` is a year or `NOW`."""

    operand: "Form"
    relation: Relation
    when: str

    operator: ClassVar[str] = "TC"
    child_fields = ("operand",)
    step_fields = ("relation",)


@dataclass(frozen=True, slots=True)
class It(Node):
    """The member that the nearest measure is about. A path as a measure is `follow(It(), path)`."""

    child_fields = ()


@dataclass(frozen=True, slots=True)
class Or(Node):
    """The members of either set."""

    left: "Form"
    right: "Form"

    operator: ClassVar[str] = "OR"
    child_fields = ("left", "right")


@dataclass(frozen=True, slots=True)
class Minus(Node):
    """The members of `left` that are not in `right`."""

    left: "Form"
    right: "Form"

    operator: ClassVar[str] = "MINUS"
    child_fields = ("left", "right")


@dataclass(frozen=True, slots=True)
class Versus(Node):
    """A `Comparison` against some value of a form."""

    operator: Test
    chain: Chain
    bound: "Form"

    child_fields = ("bound",)
    step_fields = ("chain",)


@dataclass(frozen=True, slots=True)
class TextTest(Node):
    """The things with a value along `chain` whose text has `value`, in any letter case."""

    operator: typing.Literal["CONTAINS", "STARTS", "ENDS"]
    chain: Chain
    value: Literal

    child_fields = ("value",)
    step_fields = ("chain",)


@dataclass(frozen=True, slots=True)
class DateTest(Node):
    """The things with a date along `chain` in, before or after the year, month or day `when`."""

    operator: typing.Literal["WITHIN", "BEFORE", "AFTER"]
    chain: Chain
    when: str

    child_fields = ()
    step_fields = ("chain",)


@dataclass(frozen=True, slots=True)
class Having(Node):
    """The members with a `measure` that passes `test` against some value of `bound`."""

    operand: "Form"
    test: Test
    measure: "Form"
    bound: "Form"

    operator: ClassVar[str] = "HAVING"
    child_fields = ("operand", "measure", "bound")
    measure_fields = ("measure",)


@dataclass(frozen=True, slots=True)
class Extremes(Node):
    """A `Superlative` by `IT` or by a scalar."""

    operator: Extreme
    operand: "Form"
    measure: "Form"

    child_fields = ("operand", "measure")
    measure_fields = ("measure",)


@dataclass(frozen=True, slots=True)
class Ordered(Node):
    """The members in the order of a measure. Those with no value come last."""

    operator: typing.Literal["ASC", "DESC"]
    operand: "Form"
    measure: "Form"

    child_fields = ("operand", "measure")
    measure_fields = ("measure",)


@dataclass(frozen=True, slots=True)
class First(Node):
    """The first `count` members that have a value, and any that tie with the last."""

    count: int
    operand: Ordered

    operator: ClassVar[str] = "FIRST"
    child_fields = ("operand",)


@dataclass(frozen=True, slots=True)
class Aggregate(Node):
    """One value, from each member's distinct values along `chain`."""

    operator: Summing
    operand: "Form"
    chain: Chain

    child_fields = ("operand",)
    step_fields = ("chain",)


@dataclass(frozen=True, slots=True)
class Summary(Node):
    """An `Aggregate` of a measure that is no path."""

    operator: Summing
    operand: "Form"
    measure: "Form"

    child_fields = ("operand", "measure")
    measure_fields = ("measure",)


@dataclass(frozen=True, slots=True)
class Calculation(Node):
    """A value for each combination of its operands' values. `unit` is that of a `SHIFT`."""

    operator: Function
    operands: "tuple[Form, ...]" = ()
    unit: str = ""

    child_fields = ("operands",)


@dataclass(frozen=True, slots=True)
class Compared(Node):
    """A `Having` that tests one measure of a member against another of the same member."""

    operand: "Form"
    test: Test
    measure: "Form"
    other: "Form"

    operator: ClassVar[str] = "HAVING"
    child_fields = ("operand", "measure", "other")
    measure_fields = ("measure", "other")


@dataclass(frozen=True, slots=True)
class PeriodTest(Node):
    """A `DateTest` against a period or a day that a form computes."""

    operator: typing.Literal["WITHIN", "BEFORE", "AFTER"]
    chain: Chain
    period: "Form"

    child_fields = ("period",)
    step_fields = ("chain",)


@dataclass(frozen=True, slots=True)
class Nth(Node):
    """The members whose value is the `place`-th of the distinct values, in the order."""

    place: int
    operand: Ordered

    operator: ClassVar[str] = "NTH"
    child_fields = ("operand",)


@dataclass(frozen=True, slots=True)
class Group(Node):
    """A group for each combination of `keys`, shown with its keys and then its `values`.

    In a measure of a group, a key stands for itself, and `It` in a scalar for all its members.
    """

    operand: "Form"
    keys: "tuple[Form, ...]"
    values: "tuple[Form, ...]" = ()

    operator: ClassVar[str] = "GROUP"
    child_fields = ("operand", "keys", "values")
    measure_fields = ("keys", "values")


@dataclass(frozen=True, slots=True)
class Per(Node):
    """A superlative, `First` or `Nth` of groups, taken among those that share these `keys`."""

    keys: "tuple[Form, ...]"
    operand: "Superlative | Extremes | First | Nth"

    operator: ClassVar[str] = "PER"
    child_fields = ("keys", "operand")
    measure_fields = ("keys",)


@dataclass(frozen=True, slots=True)
class Table(Node):
    """A row for each member and combination of its measures' values."""

    operand: "Form"
    measures: "tuple[Form, ...]"

    operator: ClassVar[str] = "TABLE"
    child_fields = ("operand", "measures")
    measure_fields = ("measures",)


@dataclass(frozen=True, slots=True)
class Row(Node):
    """One row of scalars."""

    scalars: "tuple[Form, ...]"

    operator: ClassVar[str] = "ROW"
    child_fields = ("scalars",)


@dataclass(frozen=True, slots=True)
class Ask(Node):
    """`true` if the set has a member, else `false`."""

    operand: "Form"

    operator: ClassVar[str] = "ASK"
    child_fields = ("operand",)


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Operator(Node, ABC):
    """Base of an operator that a plugin adds. It stands for a set or a scalar that forms can say.

    A subclass becomes a frozen dataclass. Its fields are the operator's arguments, in order, and
    each has the type `Form` for a set, `Chain` for a path or `Literal` for a value.
    """

    operator: ClassVar[str]
    """Its name in a form, in capitals."""
    reading: ClassVar[str]
    """A noun phrase, with `{field}` for each argument."""
    arguments: ClassVar[dict[str, object]]

    def __init_subclass__(cls) -> None:
        hints = typing.get_type_hints(cls, localns={"Form": Form})
        cls.arguments = {f.name: hints[f.name] for f in fields(dataclass(frozen=True)(cls))}
        for name, kind in cls.arguments.items():
            if kind not in (Form, Chain, Literal):
                raise TypeError(f"{cls.__name__}.{name} must be a Form, a Chain or a Literal.")
        said = {name for _, name, *_ in Formatter().parse(getattr(cls, "reading", "")) if name}
        if said != cls.arguments.keys():
            raise TypeError(f"{cls.__name__}.reading must have a {{field}} for each argument.")
        cls.step_fields = tuple(name for name, kind in cls.arguments.items() if kind == Chain)
        cls.child_fields = tuple(name for name in cls.arguments if name not in cls.step_fields)

    @abstractmethod
    def lowered(self) -> "Form":
        """The form that it means. Backends, the type checker and exact match see only this."""


Leaf: TypeAlias = Class | Entity | Literal
Extension: TypeAlias = (
    It
    | Or
    | Minus
    | Versus
    | TextTest
    | DateTest
    | Having
    | Extremes
    | Ordered
    | First
    | Aggregate
    | Summary
    | Calculation
    | Compared
    | PeriodTest
    | Nth
    | Group
    | Per
    | Table
    | Row
    | Ask
    | Operator
)
"""The nodes that GrailQA's language lacks."""
Form: TypeAlias = Leaf | And | Join | Count | Superlative | Comparison | During | Extension
"""Any logical form. Later releases add members, so end a `match` in `assert_never`."""
