"""Aggregates as scalars. SPARQL takes them over solutions, and a form over a set's members."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form
from kbqa_plugins.readers.from_sparql.expressions import gives_number
from kbqa_plugins.readers.from_sparql.measures import (
    Measuring,
    amounts_of,
    first_that_works,
    settled_by,
    things_first,
    with_tests_placed,
)
from kbqa_plugins.readers.from_sparql.patterns import (
    Atom,
    Link,
    Maybe,
    Member,
    Pattern,
    Variable,
    as_it,
    branches,
    loose_ends,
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
    condition: tuple[Atom, ...] = ()
    """It takes only the solutions that pass these, as `SUM(IF(test, 1, 0))` counts them."""


@dataclass(frozen=True)
class Grouping:
    """The solutions by their `keys`, of which `root` is `IT`. With no keys, they are one group."""

    sets: SetBuilder
    pattern: Pattern
    keys: Sequence[Variable] = ()
    root: Variable | None = None
    is_pooled: bool = False
    """Whether `root` is no key, so that `IT` is all its values in a group."""

    def scalar(self, call: Call) -> Form:
        if call.condition:
            atoms = [*self.pattern.atoms, *with_tests_placed(call.condition, self.pattern.atoms)]
            narrowed = replace(self, pattern=replace(self.pattern, atoms=atoms))
            counted = self._counted(call)
            return forms.Count(narrowed._passing(counted, without(atoms, self.pattern.atoms)))
        if call.argument and call.argument.formula and call.operator == "COUNT":
            raise FormError(f"it counts {call.argument}, which is computed")
        if call.operator == "COUNT":
            counted = call.argument if call.distinct and call.argument else self._counted(call)
            if counted is self.root:
                return forms.Count(forms.It())
            return forms.Count(self.sets.members(counted, self._about(counted)))
        value = call.argument
        if value not in self.pattern.certain or value is None or value.is_thing:
            raise FormError(f"its {call.operator} is of {value}, which may be unbound or a thing")
        if not value.sources:
            return first_that_works(
                lambda v: self._summary(call, v), things_first(self.pattern.atoms)
            )
        atoms = self._about(value)
        sources = [atom for atom in atoms if isinstance(atom, Link) and atom.other is value]
        if len(sources) != 1:
            raise FormError(f"its {call.operator} is not of the values of one relation")
        link = sources[0]
        links = (a for a in self.pattern.atoms if isinstance(a, Link) and a.other is value)
        self._check_each_once(call, next(links, link).variable)
        is_free = value not in variables(without(atoms, [link]))
        holders = self.sets.members_given(link.variable, atoms, [link] if is_free else [])
        return forms.Aggregate(call.operator, holders, (link.relation,))

    def _passing(self, counted: Variable, tests: list[Atom]) -> Form:
        """The values of a variable within one group, in the solutions that pass the tests."""
        atoms = self.pattern.atoms
        if counted is self.root:
            own = [b for b in branches(counted, atoms) if set(b) & set(tests)]
            about = [Member(counted, forms.It()), *(atom for branch in own for atom in branch)]
        else:
            about = self._about(counted)
            own = [
                b for b in branches(self.root, atoms) if counted in variables(b) or not self.root
            ]
        tested = [atom for branch in own for atom in branch]
        if not set(tests) <= set(tested) or (counted is self.root and self._has_key(tested)):
            raise FormError("its IF tests something other than what it counts")
        return self.sets.members(counted, about)

    def _summary(self, call: Call, holder: Variable) -> Form:
        """Of a formula, or of a subquery's aggregate, as a measure of the holder."""
        value, measuring = call.argument, Measuring(holder, self.pattern.atoms)
        assert value
        measure = measuring.measure(value)
        self._check_each_once(call, holder, amounts_of(holder, self.pattern.atoms))
        if holder is self.root:
            return forms.Summary(call.operator, forms.It(), measure)
        atoms = self._about(holder)
        implied = loose_ends(atoms, measuring.implied(value), holder)
        return forms.Summary(
            call.operator, self.sets.members_given(holder, atoms, implied), measure
        )

    def _check_each_once(self, call: Call, holder: Variable, own: Iterable[Variable] = ()) -> None:
        """A form adds up one value for each holder, and SPARQL one for each solution."""
        value = call.argument
        if call.operator not in ("SUM", "AVG"):
            return
        if value and value.formula and not gives_number(value.formula):
            raise FormError("it computes with a month, a date or a text")
        if call.distinct:
            raise FormError(f"its {call.operator} is over DISTINCT values")
        if not self._tells_solutions_apart(holder, own):
            raise FormError(f"its {call.operator} may take one value of {value} several times")

    def _has_key(self, atoms: Sequence[Atom]) -> bool:
        return any(key is not self.root and key in variables(atoms) for key in self.keys)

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

    def _tells_solutions_apart(self, member: Variable, own: Iterable[Variable] = ()) -> bool:
        links = [atom for atom in self.pattern.atoms if isinstance(atom, Link)]
        # No thing is taken to point to two namesakes along one relation.
        named = {link.variable for link in links if link.other in self.keys and link.other.is_name}
        near = {link.other for link in links if link.variable is member} & named
        known = settled_by([member, *self.keys, *near, *own], self.pattern.atoms)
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
        if self._has_key(branch):
            raise FormError("its groups are pairs of things, and a form has sets of single ones")
        ties = [atom for atom in branch if self.root in variables([atom])]
        is_one_link = len(ties) == 1 and isinstance(ties[0], Link)
        if self.is_pooled and not is_one_link:
            raise FormError(
                f"it aggregates {variable}, which is tied to its groups in several ways"
            )
        return as_it(self.root, branch)
