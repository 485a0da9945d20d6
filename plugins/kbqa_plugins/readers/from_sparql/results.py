"""The order, the limit and the columns of a query's results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form, It
from kbqa_plugins.readers.from_sparql.aggregates import Call, Grouping
from kbqa_plugins.readers.from_sparql.measures import (
    Measuring,
    amounts_of,
    first_that_works,
    settled_by,
)
from kbqa_plugins.readers.from_sparql.patterns import (
    Atom,
    Link,
    Maybe,
    Measured,
    Member,
    Pattern,
    Variable,
    branches,
    constants,
    flattened,
    is_scalar,
    loose_ends,
    plain_path,
    renamed,
    variables,
    without,
)
from kbqa_plugins.readers.from_sparql.sets import SetBuilder


def one_row(shown: Sequence[Variable], atoms: Sequence[Atom]) -> Form | None:
    """If the pattern only names scalars, or the values that one formula takes from entities."""
    measuring, first = Measuring(None, atoms), shown[0]
    is_one_formula = bool(first.formula) and len(shown) == 1
    if is_one_formula:
        atoms = without(atoms, loose_ends(atoms, measuring.implied(first), first))
    named = {
        atom.variable
        for atom in atoms
        if isinstance(atom, Member)
        and (is_scalar(atom.of) or (is_one_formula and isinstance(atom.of, forms.Entity)))
    }
    if len(named) < len(atoms):
        return None
    scalars = tuple(map(measuring.measure, shown))
    return scalars[0] if len(scalars) == 1 else forms.Row(scalars)


def placed(members: Form, measure: Form, descending: bool, limit: int | None, offset: int) -> Form:
    ordered = forms.Ordered("DESC" if descending else "ASC", members, measure)
    if offset:
        return forms.Nth(offset + 1, ordered)
    return ordered if limit is None else forms.First(limit, ordered)


@dataclass(frozen=True)
class Selection:
    """The variables that are `shown` of a pattern's solutions, in the order of `key`."""

    sets: SetBuilder
    pattern: Pattern
    shown: Sequence[Variable]
    distinct: bool
    key: Variable | None = None
    descending: bool = False
    limit: int | None = None
    offset: int = 0

    def form(self) -> Form:
        merged = self._with_entities_merged()
        return first_that_works(merged._form_about, merged._roots())

    def cut(self) -> Member:
        """The LIMIT, as a condition for the query around this one."""

        def attempt(root: Variable) -> Member:
            for variable in self.shown:
                self.column(root, variable)
            return Member(root, self._members(root))

        return first_that_works(attempt, self._roots())

    def _roots(self) -> list[Variable]:
        """A table is about the members of one set, which it need not show."""
        choices = dict.fromkeys([*self.shown, *variables(self.pattern.atoms)])
        certain = [
            variable
            for variable in choices
            if variable in self.pattern.certain and not variable.formula
        ]
        is_one = len(self.shown) == 1 and not self.shown[0].formula
        return certain if is_one else sorted(certain, key=lambda v: not v.is_thing)

    def _with_entities_merged(self) -> "Selection":
        """The columns of one entity each name it anew."""
        atoms = self.pattern.atoms
        if len(self.shown) == 1:
            return self
        fixed = {v: form for v, form in constants(atoms).items() if not v.name}
        entities = {form: v for v, form in fixed.items() if isinstance(form, forms.Entity)}
        names = {v: entities[form] for v, form in fixed.items() if form in entities}

        def merged(atoms: list[Atom]) -> list[Atom]:
            inner = {v: entities[f] for v, f in constants(atoms).items() if f in entities}
            inner = {v: first for v, first in inner.items() if not v.name and v is not first}
            said = [a for a in atoms if isinstance(a, Member) and a.of in entities]
            kept = without(atoms, [atom for atom in said if atom.variable in inner])
            return [
                replace(a, atoms=merged(a.atoms)) if isinstance(a, Maybe) else renamed(a, inner)
                for a in kept
            ]

        varying = {names.get(variable, variable) for variable in self.pattern.varying}
        return replace(self, pattern=replace(self.pattern, atoms=merged(atoms), varying=varying))

    def _form_about(self, root: Variable) -> Form:
        columns = tuple(self.column(root, variable) for variable in self.shown)
        members = self._members(root)
        return members if columns == (It(),) else forms.Table(members, columns)

    def _branch(self, root: Variable, variable: Variable) -> list[Atom]:
        """What ties a variable to the root, less its tests if a member has only that value."""
        is_single = variable.is_single and variable in self._single(root)
        kept = [
            atom
            for atom in self.pattern.atoms
            if not (is_single and variable in variables([atom]) and _is_a_test(atom))
            and not (isinstance(atom, Maybe) and variable not in variables([atom]))
        ]
        found = (each for each in branches(root, kept) if variable in variables(each))
        return next(found, [])

    def _single(self, root: Variable) -> set[Variable]:
        """The variables that have one value for each member, as in `?root :price/:amount ?x`."""
        return settled_by([root, *amounts_of(root, self.pattern.atoms)], self.pattern.atoms)

    def column(self, root: Variable, variable: Variable) -> Form:
        if variable is root:
            return It()
        if variable.formula:
            return Measuring(root, self.pattern.atoms).measure(variable)
        branch = self._branch(root, variable)
        if len(branch) == 1 and isinstance(branch[0], Measured) and branch[0].variable is root:
            return branch[0].measure
        if len(branch) == 1 and isinstance(branch[0], Maybe):
            branch = branch[0].atoms
        path = plain_path(root, branch)
        others = set(self.shown) - {root, variable}
        if not path or path[1] is not variable or not others.isdisjoint(variables(branch)):
            raise FormError(
                f"its column {variable} depends on a condition or another column, "
                "and a table shows all the values along a path"
            )
        return forms.follow(It(), path[0])

    def _members(self, root: Variable) -> Form:
        key, atoms = self.key, self.pattern.atoms
        if key is None:
            return self.sets.members(root, atoms)
        measure = self._measure(root, key)
        implied = self._branch(root, key) if self.limit and forms.path_of(measure) else []
        if set(variables(implied)) & set(variables(without(atoms, implied))) - {root}:
            implied = []
        if self.limit and key.formula:
            implied = loose_ends(atoms, Measuring(root, atoms).implied(key), root)
        members = self.sets.members_given(root, atoms, implied)
        if self.limit and self.limit + self.offset > 1:
            self._check_one_row_each(root)
        return placed(members, measure, self.descending, self.limit, self.offset)

    def _measure(self, root: Variable, key: Variable) -> Form:
        """A member sorts by its first value, so all its rows must have the same."""
        if key.formula or key in self._single(root):
            with_key = replace(self, shown=[key])
            return with_key.column(root, key)
        if list(self.shown) != [root]:
            raise FormError(f"it orders by {key}, which may differ among the rows of one thing")
        path = plain_path(root, self._branch(root, key))
        if path and path[1] is key:
            return forms.follow(It(), path[0])
        best = Call("MAX" if self.descending else "MIN", key, distinct=False)
        return Grouping(self.sets, self.pattern, [root], root).scalar(best)

    def _check_one_row_each(self, root: Variable) -> None:
        """LIMIT counts rows, and FIRST counts members."""
        varying = (
            {v for v in self.shown if not v.formula} if self.distinct else self.pattern.varying
        )
        is_told_apart = not self.distinct or root in self.shown
        is_told_apart |= any(variable.is_name for variable in self.shown)
        repeats = self.pattern.repeats and not self.distinct
        if repeats or not is_told_apart or not varying <= self._single(root):
            raise FormError("its LIMIT counts rows, and one thing may have several of those")


def _is_a_test(atom: Atom) -> bool:
    reaches_further = any(isinstance(each, Link | Measured) for each in flattened([atom]))
    return not (reaches_further or isinstance(atom, Maybe))
