"""The typed tree of a logical form."""

import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, TypeAlias

Comparator: TypeAlias = typing.Literal["lt", "le", "gt", "ge"]
Extreme: TypeAlias = typing.Literal["ARGMAX", "ARGMIN"]
COMPARATORS: tuple[Comparator, ...] = ("lt", "le", "gt", "ge")
EXTREMES: tuple[Extreme, ...] = ("ARGMAX", "ARGMIN")


class Relation(NamedTuple):
    """Leads from subjects to objects, or back if `reverse`."""

    id: str
    reverse: bool = False

    def flipped(self) -> "Relation":
        """The same relation, the other way."""
        return Relation(self.id, not self.reverse)


Chain: TypeAlias = tuple[Relation, ...]
"""Relations to follow one after another."""


class Node:
    """Base of every form. A node declares what it holds, so `walk` and `rewrite` serve them all."""

    __slots__ = ()

    child_fields: ClassVar[tuple[str, ...]]
    """The fields that hold forms, in the order of the text. No node may leave it unsaid."""
    step_fields: ClassVar[tuple[str, ...]] = ()
    """The fields that hold a relation or a chain."""

    @property
    def function(self) -> str | None:
        """The operator, unless it is AND or JOIN."""
        return None

    def children(self) -> "list[Form]":
        """The forms directly inside this one."""
        return [getattr(self, name) for name in self.child_fields]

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

    child_fields = ("operand",)

    @property
    def function(self) -> str:
        return "COUNT"


@dataclass(frozen=True, slots=True)
class Superlative(Node):
    """The members whose value along `chain` is the greatest or the least."""

    operator: Extreme
    operand: "Form"
    chain: Chain

    child_fields = ("operand",)
    step_fields = ("chain",)

    @property
    def function(self) -> str:
        return self.operator


@dataclass(frozen=True, slots=True)
class Comparison(Node):
    """The things that have a value along `chain` which passes against `value`."""

    operator: Comparator
    chain: Chain
    value: Literal

    child_fields = ("value",)
    step_fields = ("chain",)

    @property
    def function(self) -> str:
        return self.operator


@dataclass(frozen=True, slots=True)
class During(Node):
    """`(TC operand relation when)`, where `when` is a year or `NOW`."""

    operand: "Form"
    relation: Relation
    when: str

    child_fields = ("operand",)
    step_fields = ("relation",)

    @property
    def function(self) -> str:
        return "TC"


Leaf: TypeAlias = Class | Entity | Literal
Form: TypeAlias = Leaf | And | Join | Count | Superlative | Comparison | During
"""Any logical form. Later releases add members, so end a `match` in `assert_never`."""


def walk(form: Form) -> Iterator[Form]:
    """The form and everything in it, in the order of its text."""
    pending = [form]
    while pending:
        yield (part := pending.pop())
        pending += reversed(part.children())


def entities_of(form: Form) -> list[str]:
    """The distinct ids of the entities that a form names, in order."""
    return list(dict.fromkeys(part.id for part in walk(form) if isinstance(part, Entity)))


def classes_of(form: Form) -> list[str]:
    """The distinct ids of the classes that a form names, in order."""
    return list(dict.fromkeys(part.id for part in walk(form) if isinstance(part, Class)))


def literals_of(form: Form) -> list[Literal]:
    """The distinct values in a form, in order."""
    return list(dict.fromkeys(part for part in walk(form) if isinstance(part, Literal)))


def relations_of(form: Form) -> list[Relation]:
    """Every use of a relation, repeats included."""
    return [step for part in walk(form) for step in part.steps()]


def functions_of(form: Form) -> list[str]:
    """The operators other than AND and JOIN."""
    return [part.function for part in walk(form) if part.function]


def transform(form: Form, change: Callable[[Form], Form]) -> Form:
    """A copy in which `change` has replaced each node, the innermost first."""
    new: dict[str, Any] = {
        name: transform(getattr(form, name), change) for name in form.child_fields
    }
    if isinstance(form, Comparison) and not isinstance(new["value"], Literal):
        del new["value"]
    return change(replace(form, **new) if new else form)


def rewrite(
    form: Form,
    leaf: Callable[[Leaf], Leaf] = lambda same: same,
    relation: Callable[[Relation], Relation] = lambda same: same,
) -> Form:
    """A copy with each leaf and relation replaced. A comparison's bound stays a value."""

    def change(part: Form) -> Form:
        if isinstance(part, Leaf):
            return leaf(part)
        new: dict[str, Any] = {}
        for name in part.step_fields:
            held = getattr(part, name)
            new[name] = relation(held) if isinstance(held, Relation) else (*map(relation, held),)
        return replace(part, **new)

    return transform(form, change)


def follow(source: Form, chain: Chain) -> Form:
    """The form for what `chain` leads to from `source`."""
    for step in chain:
        source = Join(step.flipped(), source)
    return source
