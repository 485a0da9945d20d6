"""Aggregates as scalars. SPARQL takes them over solutions, and a form over a set's members."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form
from kbqa_plugins.readers.from_sparql.patterns import (
    Atom,
    Link,
    Maybe,
    Pattern,
    Variable,
    as_it,
    branches,
    constants,
    has_one_value,
    variables,
    without,
)
from kbqa_plugins.readers.from_sparql.sets import SetBuilder


@dataclass(frozen=True)
class Call:
    """An aggregate in a query. `COUNT(*)` has no argument."""

    operator: Any
    argument: Variable | None
    distinct: bool


def settled_by(known: Iterable[Variable], atoms: Sequence[Atom]) -> set[Variable]:
    """The variables that have one value once the `known` have theirs."""
    found = {*known, *constants(atoms)}
    inner = [each for atom in atoms if isinstance(atom, Maybe) for each in atom.atoms]
    found.update(constants(inner))
    single = [atom for atom in (*atoms, *inner) if has_one_value(atom)]
    while new := {atom.other for atom in single if atom.variable in found} - found:
        found |= new
    return found


@dataclass(frozen=True)
class Grouping:
    """The solutions by their `keys`, of which `root` is `IT`. With no keys, they are one group."""

    sets: SetBuilder
    pattern: Pattern
    keys: Sequence[Variable] = ()
    root: Variable | None = None

    def scalar(self, call: Call) -> Form:
        if call.operator == "COUNT":
            counted = call.argument if call.distinct and call.argument else self._counted(call)
            if counted is self.root:
                return forms.Count(forms.It())
            return forms.Count(self.sets.members(counted, self._about(counted)))
        value = call.argument
        if value not in self.pattern.certain or value is None or value.is_thing:
            raise FormError(f"its {call.operator} is of {value}, which may be unbound or a thing")
        atoms = self._about(value)
        sources = [atom for atom in atoms if isinstance(atom, Link) and atom.other is value]
        if len(sources) != 1:
            raise FormError(f"its {call.operator} is not of the values of one relation")
        link = sources[0]
        if call.operator in ("SUM", "AVG"):
            if call.distinct:
                raise FormError(f"its {call.operator} is over DISTINCT values")
            links = (a for a in self.pattern.atoms if isinstance(a, Link) and a.other is value)
            if not self._tells_solutions_apart(next(links).variable):
                raise FormError(f"its {call.operator} may take one value of {value} several times")
        is_free = value not in variables(without(atoms, [link]))
        holders = self.sets.members_given(link.variable, atoms, [link] if is_free else [])
        return forms.Aggregate(call.operator, holders, (link.relation,))

    def _counted(self, call: Call) -> Variable:
        """A variable that has a value of its own in each solution that the call counts."""
        pattern, argument = self.pattern, call.argument
        choices = [v for v in variables(pattern.atoms) if v in pattern.certain]
        if argument in pattern.uncertain:
            choices = [argument] if argument else []
        elif argument and argument.is_single and argument not in self.keys:
            choices = [argument]
        for choice in sorted(choices, key=lambda v: (v in self.keys, v is not argument)):
            if self._tells_solutions_apart(choice):
                return choice
        raise FormError("its COUNT may count one thing several times. Write COUNT(DISTINCT ...)")

    def _tells_solutions_apart(self, member: Variable) -> bool:
        links = [atom for atom in self.pattern.atoms if isinstance(atom, Link)]
        # No thing is taken to point to two namesakes along one relation.
        named = {link.variable for link in links if link.other in self.keys and link.other.is_name}
        near = {link.other for link in links if link.variable is member} & named
        known = settled_by([member, *self.keys, *near], self.pattern.atoms)
        return not self.pattern.repeats and self.pattern.varying <= known

    def _about(self, variable: Variable) -> list[Atom]:
        """The conditions on a variable within one group."""
        atoms: list[Atom] = []
        for atom in self.pattern.atoms:
            is_needed = isinstance(atom, Maybe) and variable in atom.binds
            atoms += atom.atoms if isinstance(atom, Maybe) and is_needed else [atom]
        atoms = [atom for atom in atoms if not isinstance(atom, Maybe)]
        is_optional = any(isinstance(a, Maybe) and variable in a.binds for a in self.pattern.atoms)
        if not (is_optional or variable in self.pattern.certain):
            raise FormError(f"it aggregates {variable}, which may be unbound")
        if self.root is None:
            return atoms
        branch = next(each for each in branches(self.root, atoms) if variable in variables(each))
        if any(key is not self.root and key in variables(branch) for key in self.keys):
            raise FormError("its groups are pairs of things, and a form has sets of single ones")
        return as_it(self.root, branch)
