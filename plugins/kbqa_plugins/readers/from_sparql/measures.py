"""Formulas as measures of one thing, where each of their variables has one value for that thing."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Entity, Form, It, Literal
from kbqa_plugins.readers.from_sparql.patterns import (
    MIRRORED,
    Absent,
    Atom,
    Either,
    Formula,
    Link,
    Maybe,
    Measured,
    Member,
    Operand,
    Passes,
    Tested,
    Variable,
    constants,
    has_one_value,
    is_scalar,
    plain_path,
    variables,
)

_Found = TypeVar("_Found")
_AMOUNT = re.compile(r"(amount|value)>?$", re.IGNORECASE)


def first_that_works(attempt: Callable[[Variable], _Found], choices: Iterable[Variable]) -> _Found:
    """Raises the first choice's error if none does."""
    problems = []
    for choice in choices:
        try:
            return attempt(choice)
        except FormError as error:
            problems.append(error)
    raise problems[0] if problems else FormError("it selects no variable that is always bound")


def settled_by(known: Iterable[Variable], atoms: Sequence[Atom]) -> set[Variable]:
    """The variables that have one value once the `known` have theirs."""
    found = {*known, *constants(atoms)}
    inner = [each for atom in atoms if isinstance(atom, Maybe) for each in atom.atoms]
    found.update(constants(inner))
    single = [atom for atom in (*atoms, *inner) if has_one_value(atom)]
    while new := {atom.other for atom in single if atom.variable in found} - found:
        found |= new
    return found


def amounts_of(root: Variable, atoms: Sequence[Atom]) -> set[Variable]:
    """The nodes in the middle of paths such as `?root :price/:amount ?x`. It has one of each."""
    links = [atom for atom in atoms if isinstance(atom, Link)]
    amounts = {
        link.variable
        for link in links
        if link.other.is_quantity and not link.variable.name and _AMOUNT.search(link.relation.id)
    }
    return {link.other for link in links if link.variable is root} & amounts


def things_first(atoms: Sequence[Atom]) -> list[Variable]:
    """What formulas may be measures of, the likeliest first."""
    fixed = constants(atoms)
    required = variables(atom for atom in atoms if isinstance(atom, Link | Member | Measured))
    return sorted(required, key=lambda variable: (not variable.is_thing, variable in fixed))


def calculation(operand: Operand, leaf: Callable[[Variable], Form]) -> Form:
    if isinstance(operand, Variable):
        return calculation(operand.formula, leaf) if operand.formula else leaf(operand)
    if isinstance(operand, Literal):
        return operand
    operands = tuple(calculation(each, leaf) for each in operand.operands)
    return forms.Calculation(operand.operator, operands, "DAY" * (operand.operator == "SHIFT"))


def _needed(operand: Operand) -> list[Variable]:
    """The variables without which it has no value."""
    if isinstance(operand, Formula):
        inner = () if operand.operator == "ELSE" else operand.operands
        return [variable for each in inner for variable in _needed(each)]
    if isinstance(operand, Literal):
        return []
    return _needed(operand.formula) if operand.formula else [operand]


class Measuring:
    """With no `root`, a formula may use only scalars and the values of entities."""

    def __init__(self, root: Variable | None, atoms: Sequence[Atom]) -> None:
        self._root, self._atoms = root, atoms

    def measure(self, operand: Operand) -> Form:
        return calculation(operand, self._leaf)

    def implied(self, *operands: Operand) -> tuple[Link, ...]:
        """The links that must be there for these to have a value."""
        needed = (variable for operand in operands for variable in _needed(operand))
        return tuple(link for variable in needed for link in self._way_to(variable))

    def _links(self, start: Variable, end: Variable) -> list[Link]:
        links = [atom for atom in self._atoms if isinstance(atom, Link)]
        between = amounts_of(start, self._atoms)
        for last in (link for link in links if link.other is end and end.is_single):
            if last.variable is start:
                return [last]
            if last.variable in between:
                return [next(link for link in links if link.other is last.variable), last]
        return []

    def _way_to(self, variable: Variable) -> list[Link]:
        entities = (v for v, form in constants(self._atoms).items() if isinstance(form, Entity))
        starts = filter(None, (self._root, *entities))
        return next(filter(None, (self._links(start, variable) for start in starts)), [])

    def _leaf(self, variable: Variable) -> Form:
        root = self._root
        if variable is root:
            return It()
        for atom in self._atoms:
            if isinstance(atom, Member) and atom.variable is variable:
                if is_scalar(atom.of) or isinstance(atom.of, Literal):
                    return atom.of
            elif isinstance(atom, Measured) and (atom.variable, atom.other) == (root, variable):
                return atom.measure
            elif root and isinstance(atom, Maybe) and variable in atom.binds:
                path = plain_path(root, atom.atoms)
                if path and path[1] is variable and Measuring(root, atom.atoms)._way_to(variable):
                    return forms.follow(It(), path[0])
        if not (links := self._way_to(variable)):
            raise FormError(f"it computes with {variable}, of which one thing may have several")
        chain = tuple(link.relation for link in links)
        if links[0].variable is root:
            return forms.follow(It(), chain)
        return forms.Aggregate("MAX", constants(self._atoms)[links[0].variable], chain)


def with_tests_placed(tests: Iterable[Atom], atoms: Sequence[Atom]) -> list[Atom]:
    """Each test of formulas becomes a condition on the thing that they measure."""
    found: list[Atom] = []
    for test in tests:
        if isinstance(test, Either):
            found.append(Either([with_tests_placed(branch, atoms) for branch in test.branches]))
        elif isinstance(test, Absent):
            found.append(Absent(with_tests_placed(test.atoms, atoms)))
        else:
            found.append(_placed(test, atoms) if isinstance(test, Tested) else test)
    return found


def _placed(test: Tested, atoms: Sequence[Atom]) -> Atom:
    def about(root: Variable) -> Passes:
        measuring = Measuring(root, atoms)
        left, right = map(measuring.measure, (test.left, test.right))
        sides = [forms.is_open(left), forms.is_open(right)]
        if not (all(sides) if test.otherwise else any(sides)):
            raise FormError("it tests values that belong to nothing in its pattern")
        implied = measuring.implied(test.left, test.right)
        if sides[0]:
            return Passes(root, test.sign, left, right, implied)
        return Passes(root, MIRRORED[test.sign], right, left, implied)

    try:
        return first_that_works(about, things_first(atoms))
    except FormError:
        if test.otherwise:
            return test.otherwise
        raise
