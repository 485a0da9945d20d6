"""The typed tree of a logical form."""

import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

Comparator: TypeAlias = typing.Literal["lt", "le", "gt", "ge"]
Extreme: TypeAlias = typing.Literal["ARGMAX", "ARGMIN"]
COMPARATORS: tuple[Comparator, ...] = ("lt", "le", "gt", "ge")
EXTREMES: tuple[Extreme, ...] = ("ARGMAX", "ARGMIN")


class Relation(NamedTuple):
    """Leads from subjects to objects, or back if `reverse`."""

    id: str
    reverse: bool = False

    def flipped(self) -> "Relation":
        return Relation(self.id, not self.reverse)


Chain: TypeAlias = tuple[Relation, ...]


@dataclass(frozen=True, slots=True)
class Class:
    id: str


@dataclass(frozen=True, slots=True)
class Entity:
    id: str


@dataclass(frozen=True, slots=True)
class Literal:
    """A value. `datatype` is an IRI, and empty for a quoted string."""

    text: str
    datatype: str = ""
    language: str = ""


@dataclass(frozen=True, slots=True)
class And:
    left: "Form"
    right: "Form"


@dataclass(frozen=True, slots=True)
class Join:
    """Whatever `relation` leads from, into `operand`."""

    relation: Relation
    operand: "Form"


@dataclass(frozen=True, slots=True)
class Count:
    operand: "Form"


@dataclass(frozen=True, slots=True)
class Superlative:
    operator: Extreme
    operand: "Form"
    chain: Chain


@dataclass(frozen=True, slots=True)
class Comparison:
    operator: Comparator
    chain: Chain
    value: Literal


@dataclass(frozen=True, slots=True)
class During:
    """`(TC operand relation when)`, where `when` is a year or `NOW`."""

    operand: "Form"
    relation: Relation
    when: str


Leaf: TypeAlias = Class | Entity | Literal
Form: TypeAlias = Leaf | And | Join | Count | Superlative | Comparison | During


def walk(form: Form) -> Iterator[Form]:
    """The form and everything in it, in the order of its text."""
    yield form
    match form:
        case And(left, right):
            yield from walk(left)
            yield from walk(right)
        case Join() | Count() | Superlative() | During():
            yield from walk(form.operand)
        case Comparison():
            yield form.value


def entities_of(form: Form) -> list[str]:
    return list(dict.fromkeys(part.id for part in walk(form) if isinstance(part, Entity)))


def classes_of(form: Form) -> list[str]:
    return list(dict.fromkeys(part.id for part in walk(form) if isinstance(part, Class)))


def literals_of(form: Form) -> list[Literal]:
    return list(dict.fromkeys(part for part in walk(form) if isinstance(part, Literal)))


def relations_of(form: Form) -> list[Relation]:
    """Every use of a relation, repeats included."""
    found: list[Relation] = []
    for part in walk(form):
        if isinstance(part, Join | During):
            found.append(part.relation)
        elif isinstance(part, Superlative | Comparison):
            found.extend(part.chain)
    return found


def functions_of(form: Form) -> list[str]:
    """The operators other than AND and JOIN."""
    found: list[str] = []
    for part in walk(form):
        if isinstance(part, Superlative | Comparison):
            found.append(part.operator)
        elif isinstance(part, Count | During):
            found.append("COUNT" if isinstance(part, Count) else "TC")
    return found


def rewrite(
    form: Form,
    leaf: Callable[[Leaf], Leaf] = lambda same: same,
    relation: Callable[[Relation], Relation] = lambda same: same,
) -> Form:
    """A copy with each leaf and relation replaced."""
    match form:
        case And(left, right):
            return And(rewrite(left, leaf, relation), rewrite(right, leaf, relation))
        case Join() | During():
            operand = rewrite(form.operand, leaf, relation)
            return replace(form, relation=relation(form.relation), operand=operand)
        case Count(operand):
            return Count(rewrite(operand, leaf, relation))
        case Superlative(operator, operand, chain):
            operand = rewrite(operand, leaf, relation)
            return Superlative(operator, operand, tuple(map(relation, chain)))
        case Comparison(operator, chain, value):
            new = leaf(value)
            value = new if isinstance(new, Literal) else value
            return Comparison(operator, tuple(map(relation, chain)), value)
    return leaf(form)


def follow(source: Form, chain: Chain) -> Form:
    """The form for what `chain` leads to from `source`."""
    for step in chain:
        source = Join(step.flipped(), source)
    return source
