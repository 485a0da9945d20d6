"""A graph pattern as conditions on variables, all of which must hold."""

import re
import typing
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Chain, Entity, Form, It, Literal, Relation

Sign: TypeAlias = typing.Literal["lt", "le", "gt", "ge", "eq", "ne"]
TextOperator: TypeAlias = typing.Literal["CONTAINS", "STARTS", "ENDS"]
MIRRORED: dict[Sign, Sign] = {
    "lt": "gt",
    "le": "ge",
    "gt": "lt",
    "ge": "le",
    "eq": "eq",
    "ne": "ne",
}
_NAMING = re.compile(r"[/#:.<](label|prefLabel|name|title)>?$")


@dataclass(eq=False)
class Variable:
    """One variable of one scope, with what the query's own use of it shows."""

    name: str = ""
    is_thing: bool = False
    is_text: bool = False
    is_quantity: bool = False
    """Whether it is compared, ranked or aggregated."""
    sources: set[Relation] = field(default_factory=set)
    """The relations that have it as their object."""
    formula: "Formula | None" = None
    """If it is computed. It is then in no atom."""

    def __str__(self) -> str:
        return f"?{self.name}" if self.name else "a node in a path"

    @property
    def is_name(self) -> bool:
        named = all(_NAMING.search(source.id) for source in self.sources)
        return bool(self.sources) and named and not self.is_thing

    @property
    def is_single(self) -> bool:
        """The one assumption about the graph: a thing has one name, and one of each quantity."""
        return self.is_quantity or self.is_name

    @property
    def is_value(self) -> bool:
        return self.is_single or self.is_text


class Formula(NamedTuple):
    operator: Any
    """That of a `Calculation`."""
    operands: "tuple[Operand, ...]"


Operand: TypeAlias = Variable | Literal | Formula


@dataclass(frozen=True, eq=False)
class Member:
    variable: Variable
    of: Form


@dataclass(frozen=True, eq=False)
class Link:
    variable: Variable
    relation: Relation
    other: Variable


@dataclass(frozen=True, eq=False)
class Compared:
    variable: Variable
    sign: Sign
    other: Variable


@dataclass(frozen=True, eq=False)
class Measured:
    """`other` is an aggregate of the group `variable`, for which `IT` stands in the measure."""

    variable: Variable
    measure: Form
    other: Variable


@dataclass(frozen=True, eq=False)
class Tested:
    """As it is read. It becomes a `Passes`, or if it is about no one thing, `otherwise`."""

    left: Operand
    sign: Sign
    right: Operand
    otherwise: Compared | None = None


@dataclass(frozen=True, eq=False)
class Passes:
    """`IT` in the measure, and in the bound, stands for `variable`."""

    variable: Variable
    sign: Sign
    measure: Form
    bound: Form
    implied: tuple[Link, ...]


@dataclass(frozen=True, eq=False)
class Spelt:
    variable: Variable
    operator: TextOperator
    text: str


@dataclass(frozen=True, eq=False)
class Dated:
    variable: Variable
    operator: typing.Literal["WITHIN", "BEFORE", "AFTER"]
    when: str


@dataclass(frozen=True, eq=False)
class Overlaps:
    """The interval that starts at `relation` overlaps `when`, which is a year or NOW."""

    variable: Variable
    relation: Relation
    when: str


@dataclass(frozen=True, eq=False)
class Either:
    branches: "list[list[Atom]]"


@dataclass(frozen=True, eq=False)
class Absent:
    atoms: "list[Atom]"


@dataclass(frozen=True, eq=False)
class Maybe:
    """An OPTIONAL, and the variables that it binds whenever it matches."""

    atoms: "list[Atom]"
    binds: set[Variable]


Atom: TypeAlias = (
    Member
    | Link
    | Compared
    | Measured
    | Tested
    | Passes
    | Spelt
    | Dated
    | Overlaps
    | Either
    | Absent
    | Maybe
)


@dataclass
class Pattern:
    atoms: list[Atom] = field(default_factory=list)
    certain: set[Variable] = field(default_factory=set)
    """Bound in every solution."""
    uncertain: set[Variable] = field(default_factory=set)
    varying: set[Variable] = field(default_factory=set)
    """Each choice of these is a solution of its own."""
    repeats: bool = False
    """Whether one choice may be several solutions, as in a UNION."""

    def join(self, other: "Pattern") -> None:
        clashes = self.uncertain & (other.certain | other.uncertain)
        clashes |= other.uncertain & self.certain
        if clashes:
            raise FormError(f"it joins on {min(map(str, clashes))}, which may be unbound")
        self.atoms += other.atoms
        self.certain |= other.certain
        self.uncertain |= other.uncertain
        self.varying |= other.varying
        self.repeats |= other.repeats


def flattened(atoms: Iterable[Atom]) -> list[Atom]:
    """The atoms that hold no others, from any depth."""
    found: list[Atom] = []
    for atom in atoms:
        if isinstance(atom, Either):
            found += flattened(inner for branch in atom.branches for inner in branch)
        else:
            found += flattened(atom.atoms) if isinstance(atom, Absent | Maybe) else [atom]
    return found


def variables(atoms: Iterable[Atom]) -> list[Variable]:
    held = (value for atom in flattened(atoms) for value in vars(atom).values())
    return list(dict.fromkeys(value for value in held if isinstance(value, Variable)))


def branches(root: Variable | None, atoms: Sequence[Atom]) -> list[list[Atom]]:
    """The groups of atoms that have no variable in common but `root`."""
    own = {atom: set(variables([atom])) - {root} for atom in atoms}
    groups, left = [], list(atoms)
    while left:
        group, reached = {left[0]}, set(own[left[0]])
        while near := [atom for atom in left if atom not in group and own[atom] & reached]:
            group.update(near)
            reached.update(*(own[atom] for atom in near))
        groups.append([atom for atom in left if atom in group])
        left = [atom for atom in left if atom not in group]
    return groups


def without(atoms: Iterable[Atom], dropped: Sequence[Atom]) -> list[Atom]:
    return [atom for atom in atoms if atom not in dropped]


def loose_ends(atoms: Sequence[Atom], links: Sequence[Link], kept: Variable) -> list[Atom]:
    """Those of the links that only say that there is a value, which nothing else is about."""
    found: list[Atom] = []
    for link in reversed(links):
        rest = without(atoms, [*found, link])
        if link in atoms and link.other is not kept and link.other not in variables(rest):
            found.append(link)
    return found


def renamed(atom: Atom, names: Mapping[Variable, Variable]) -> Atom:
    if isinstance(atom, Either):
        return Either([[renamed(inner, names) for inner in branch] for branch in atom.branches])
    if isinstance(atom, Absent | Maybe):
        return replace(atom, atoms=[renamed(inner, names) for inner in atom.atoms])
    held = {name: value for name, value in vars(atom).items() if isinstance(value, Variable)}
    new: dict[str, Any] = {name: names.get(value, value) for name, value in held.items()}
    return replace(atom, **new)


def as_it(root: Variable, atoms: Iterable[Atom]) -> list[Atom]:
    """With `IT` in place of `root`. That is one thing, so its uses need not be tied together."""
    found: list[Atom] = []
    for atom in atoms:
        if root not in variables([atom]):
            found.append(atom)
        elif isinstance(atom, Either):
            found.append(Either([as_it(root, branch) for branch in atom.branches]))
        elif isinstance(atom, Absent | Maybe):
            found.append(replace(atom, atoms=as_it(root, atom.atoms)))
        elif isinstance(atom, Measured) and atom.variable is root:
            found.append(Member(atom.other, atom.measure))
        elif isinstance(atom, Link | Compared) and atom.variable is atom.other:
            first, second = replace(root), replace(root)
            found += [Member(first, It()), Member(second, It())]
            found.append(replace(atom, variable=first, other=second))
        else:
            use = replace(root)
            found += [Member(use, It()), renamed(atom, {root: use})]
    return found


def step_from(start: Variable, link: Link) -> tuple[Relation, Variable]:
    if link.variable is start:
        return link.relation, link.other
    return link.relation.flipped(), link.variable


def plain_path(start: Variable, atoms: Sequence[Atom]) -> tuple[Chain, Variable] | None:
    """The path that the atoms are and its end, if they are a path and nothing else."""
    chain: Chain = ()
    seen, left = [start], list(atoms)
    while left:
        near = [atom for atom in left if seen[-1] in variables([atom])]
        if len(near) != 1 or not isinstance(link := near[0], Link):
            return None
        step, end = step_from(seen[-1], link)
        if end in seen:
            return None
        chain, seen, left = (*chain, step), [*seen, end], without(left, [link])
    return chain, seen[-1]


def constants(atoms: Iterable[Atom]) -> dict[Variable, Form]:
    members = (atom for atom in atoms if isinstance(atom, Member))
    return {atom.variable: atom.of for atom in members if isinstance(atom.of, Entity | Literal)}


def is_scalar(form: Form) -> bool:
    return isinstance(form, forms.Count | forms.Aggregate | forms.Summary | forms.Calculation)


def has_one_value(atom: Atom) -> typing.TypeGuard[Link | Measured]:
    return isinstance(atom, Measured) or (isinstance(atom, Link) and atom.other.is_single)
