"""The set of values that a pattern allows one of its variables."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form, It, Literal, Relation
from kbqa.forms.literals import XSD
from kbqa.rdf.dialect import RDFS
from kbqa_plugins.readers.from_sparql.parsing import IDS, TYPE_IDS
from kbqa_plugins.readers.from_sparql.patterns import (
    MIRRORED,
    Absent,
    Atom,
    Compared,
    Dated,
    Either,
    Link,
    Maybe,
    Measured,
    Member,
    Overlaps,
    Passes,
    Sign,
    Spelt,
    Variable,
    as_it,
    branches,
    constants,
    flattened,
    is_scalar,
    loose_ends,
    plain_path,
    step_from,
    variables,
    without,
)

# Each UNION that shares variables with the rest of a pattern doubles the work.
_MAX_STEPS = 3000
BELOW = Relation(IDS.id(RDFS + "subClassOf"), repeats=True)
_ONE = Literal("1", XSD + "integer")


def all_of(sets: Iterable[Form]) -> Form:
    return reduce(lambda right, left: forms.And(left, right), reversed(list(sets)))


def any_of(sets: Iterable[Form]) -> Form:
    """Balanced, so that a long list is not nested deeply."""
    listed = list(sets)
    half = len(listed) // 2
    return forms.Or(any_of(listed[:half]), any_of(listed[half:])) if half else listed[0]


@dataclass(frozen=True)
class _Condition:
    """The language has no set of everything, so some conditions can only narrow another set."""

    members: Form | None = None
    narrow: Callable[[Form], Form] = lambda same: same
    last_resort: Form | None = None
    """The set that it allows, in a roundabout form."""
    subjects: Callable[[Relation], Form] | None = None
    """The things that have such a value along a step."""


@dataclass(frozen=True)
class _Conditions:
    variable: Variable
    each: list[_Condition]

    @property
    def stand_alone(self) -> bool:
        return any(condition.members for condition in self.each)

    @property
    def have_a_set(self) -> bool:
        return any(condition.members or condition.last_resort for condition in self.each)

    def members(self, within: Form | None = None) -> Form:
        """`within` is used only if they need a set to narrow."""
        sets = [condition.members for condition in self.each if condition.members]
        narrowing = [condition for condition in self.each if not condition.members]
        if not sets and within:
            sets = [within]
        for condition in list(narrowing):
            if not sets and condition.last_resort:
                sets = [condition.last_resort]
                narrowing.remove(condition)
        if not sets:
            raise FormError(f"nothing says what {self.variable} may be. Give it a class")
        if narrowing and len(sets) == 1 and isinstance(sets[0], Literal):
            sets = [forms.Or(sets[0], sets[0])]  # a lone value may not stand as a set
        return reduce(lambda form, condition: condition.narrow(form), narrowing, all_of(sets))

    @property
    def have_subjects(self) -> bool:
        about_one = len(self.each) == 1 or (bool(self.each) and self.variable.is_single)
        tests = [condition for condition in self.each if condition.subjects]
        only_sets = all(condition.members for condition in self.each) and bool(self.each)
        return only_sets or (about_one and len(tests) == len(self.each))

    def subjects(self, step: Relation) -> Form:
        tests = [condition.subjects for condition in self.each if condition.subjects]
        if len(tests) < len(self.each):
            return forms.Join(step, self.members())
        return all_of(test(step) for test in tests)


def _where_some(witnesses: Form) -> Callable[[Form], Form]:
    return lambda members: forms.Having(members, "ge", forms.Count(witnesses), _ONE)


def _valued(relation: Relation) -> Form:
    """Every text contains the empty one."""
    return forms.TextTest("CONTAINS", (relation,), Literal(""))


def passing(members: Form, sign: Sign, measure: Form, bound: Form) -> Form:
    if sign == "ne":
        return forms.Minus(members, forms.Having(members, "eq", measure, bound))
    return forms.Having(members, sign, measure, bound)


def measuring_up(members: Form, sign: Sign, measure: Form, bound: Form) -> Form:
    """As `passing`, where an `IT` in the bound is the member too."""
    assert sign != "ne"
    return (forms.Compared if forms.is_open(bound) else forms.Having)(members, sign, measure, bound)


def _classes(types: Form, typing: Relation) -> Form | None:
    """The instances of the types, if they are listed, or are a class and those below it."""
    match types:
        case forms.Or(forms.Entity(name), forms.Join(step) as below) if step == BELOW:
            return forms.Or(forms.Class(name), forms.Join(typing, below))
    if not all(isinstance(part, forms.Entity | forms.Or) for part in forms.walk(types)):
        return None
    return any_of(map(forms.Class, forms.entities_of(types)))


class SetBuilder:
    """Builds the sets of one query, and limits the work that they take together."""

    def __init__(self) -> None:
        self._steps = 0

    def members(self, root: Variable, atoms: Sequence[Atom]) -> Form:
        return self._conditions(root, atoms).members()

    def members_given(self, root: Variable, atoms: Sequence[Atom], implied: Sequence[Atom]) -> Form:
        """For an operator that itself demands what the `implied` atoms do."""
        rest = self._conditions(root, without(atoms, implied))
        return rest.members() if rest.stand_alone else self.members(root, atoms)

    def witnesses(self, atoms: Sequence[Atom]) -> Form:
        """A set that has a member just if the pattern has a solution."""
        problems = []
        bound = [variable for variable in variables(atoms) if _binds(variable, atoms)]
        for root in sorted(bound, key=constants(atoms).__contains__):
            try:
                found = self.members(root, atoms)
            except FormError as error:
                problems.append(error)
                continue
            if not isinstance(found, Literal):
                return found
        for choice in (atom for atom in atoms if isinstance(atom, Either)):
            rest = without(atoms, [choice])
            return any_of(self.witnesses([*branch, *rest]) for branch in choice.branches)
        problems.append(FormError("a part of its pattern is about nothing that the rest names"))
        raise problems[0]

    def _conditions(self, root: Variable, atoms: Sequence[Atom]) -> _Conditions:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise FormError("its pattern has too many alternatives")
        required = [atom for atom in atoms if not isinstance(atom, Maybe)]
        tests = (atom for atom in required if isinstance(atom, Passes) and atom.variable is root)
        if implied := loose_ends(required, [link for t in tests for link in t.implied], root):
            shorter = self._conditions(root, without(required, implied))
            if shorter.stand_alone:
                return shorter
        needed = (branch for branch in branches(root, required) if not _is_idle(root, branch))
        each = [self._condition(root, branch) for branch in needed]
        each.sort(key=lambda condition: not isinstance(condition.members, forms.Class))
        return _Conditions(root, each)

    def _condition(self, root: Variable, branch: list[Atom]) -> _Condition:
        touching = [atom for atom in branch if root in variables([atom])]
        # A cycle through an Either may be in none of its branches.
        nearest = touching if len(touching) == 1 else [*touching, *branch]
        for choice in (atom for atom in nearest if isinstance(atom, Either)):
            return self._either(root, choice, without(branch, [choice]))
        if len(touching) != 1:
            return self._for_each(root, branch)
        atom, rest = touching[0], without(branch, touching)
        if isinstance(atom, Member):
            return _Condition(atom.of)
        if isinstance(atom, Spelt | Dated):
            return _tested(atom)
        if isinstance(atom, Passes):
            return _Condition(narrow=lambda m: measuring_up(m, atom.sign, atom.measure, atom.bound))
        if isinstance(atom, Overlaps):
            return _Condition(narrow=partial(forms.During, relation=atom.relation, when=atom.when))
        if isinstance(atom, Absent) and not rest:
            return self._absent(root, atom.atoms)
        if isinstance(atom, Link) and atom.variable is not atom.other:
            return self._linked(root, atom, rest)
        if isinstance(atom, Compared) and atom.variable is not atom.other:
            return self._compared(root, atom, rest)
        if isinstance(atom, Measured):
            return self._measured(root, atom, rest)
        return self._for_each(root, branch)

    def _for_each(self, root: Variable, branch: list[Atom]) -> _Condition:
        """A branch that comes back to its root, or never meets it, is tried for each member."""
        if any(isinstance(atom, Member) and forms.is_open(atom.of) for atom in flattened(branch)):
            raise FormError("its pattern has cycles that are tied to each other")
        return _Condition(narrow=_where_some(self.witnesses(as_it(root, branch))))

    def _absent(self, root: Variable, atoms: list[Atom]) -> _Condition:
        path = plain_path(root, atoms)
        if path and path[0]:
            reached = forms.Count(forms.follow(It(), path[0]))
            return _Condition(narrow=lambda members: forms.Having(members, "lt", reached, _ONE))
        inner = self._conditions(root, atoms)
        return _Condition(narrow=lambda members: forms.Minus(members, inner.members(members)))

    def _either(self, root: Variable, choice: Either, rest: list[Atom]) -> _Condition:
        ways = [self._conditions(root, [*branch, *rest]) for branch in choice.branches]

        def subjects(step: Relation) -> Form:
            return any_of(way.subjects(step) for way in ways)

        def narrow(members: Form) -> Form:
            return forms.And(members, any_of(way.members(members) for way in ways))

        if all(way.stand_alone for way in ways):
            return _Condition(any_of(way.members() for way in ways))
        has_set = all(way.have_a_set for way in ways)
        return _Condition(
            narrow=narrow,
            last_resort=any_of(way.members() for way in ways) if has_set else None,
            subjects=subjects if all(way.have_subjects for way in ways) else None,
        )

    def _linked(self, root: Variable, link: Link, rest: list[Atom]) -> _Condition:
        step, other = step_from(root, link)
        beyond = self._conditions(other, rest)
        if step.id in TYPE_IDS and not step.reverse and beyond.stand_alone:
            return _Condition(
                _classes(beyond.members(), step) or forms.Join(step, beyond.members())
            )
        if beyond.have_subjects:
            return _Condition(beyond.subjects(step))
        if beyond.stand_alone:
            return _Condition(forms.Join(step, beyond.members()))

        def narrow(members: Form) -> Form:
            if path := plain_path(root, [link, *rest]):
                return _where_some(forms.follow(It(), path[0]))(members)
            reached = beyond.members(forms.Join(step.flipped(), members))
            return forms.And(members, forms.Join(step, reached))

        last_resort: Form | None = None
        if beyond.have_a_set:
            last_resort = forms.Join(step, beyond.members())
        elif link.other.is_value and step.reverse:
            last_resort = forms.Join(step, beyond.members(_valued(link.relation)))
        elif link.other.is_value:
            last_resort = narrow(_valued(step)) if rest else _valued(step)
        return _Condition(narrow=narrow, last_resort=last_resort)

    def _bound(self, root: Variable, test: Compared, rest: list[Atom]) -> tuple[Sign, Form]:
        if test.variable is root:
            return test.sign, self.members(test.other, rest)
        return MIRRORED[test.sign], self.members(test.variable, rest)

    def _compared(self, root: Variable, test: Compared, rest: list[Atom]) -> _Condition:
        sign, bound = self._bound(root, test, rest)
        if sign == "eq":
            return _Condition(bound, subjects=lambda step: forms.Join(step, bound))
        if sign == "ne":
            if isinstance(bound, forms.Entity | Literal | It):
                return _Condition(narrow=lambda members: forms.Minus(members, bound))
            if forms.is_open(bound):
                raise FormError("it asks that two things differ, and neither is the answer")
            return _Condition(narrow=_where_some(forms.Minus(bound, It())))

        def subjects(step: Relation) -> Form:
            if isinstance(bound, Literal):
                return forms.Comparison(sign, (step,), bound)
            return forms.Versus(sign, (step,), bound)

        return _Condition(narrow=lambda m: forms.Having(m, sign, It(), bound), subjects=subjects)

    def _measured(self, root: Variable, atom: Measured, rest: list[Atom]) -> _Condition:
        if atom.variable is not root:
            raise FormError("it uses the aggregates of groups apart from the groups")
        tests = []
        for branch in branches(atom.other, rest):
            test, *others = (each for each in branch if atom.other in variables([each]))
            if others or not isinstance(test, Compared) or test.variable is test.other:
                return self._for_each(root, [atom, *rest])
            tests.append(self._bound(atom.other, test, without(branch, [test])))

        def narrow(members: Form) -> Form:
            for sign, bound in tests:
                members = passing(members, sign, atom.measure, bound)
            return members

        return _Condition(narrow=narrow)


def _is_idle(root: Variable, branch: list[Atom]) -> bool:
    """Whether it only names a scalar or a constant, which always gives a solution."""
    match branch:
        case [Member(variable, of)] if variable is not root:
            return is_scalar(of) or isinstance(of, forms.Entity)
    return False


def _binds(root: Variable, atoms: Sequence[Atom]) -> bool:
    return any(
        all(_binds(root, branch) for branch in atom.branches)
        if isinstance(atom, Either)
        else not isinstance(atom, Absent | Maybe) and root in variables([atom])
        for atom in atoms
    )


def _tested(test: Spelt | Dated) -> _Condition:
    """These operators find subjects, so the values themselves are found through those."""

    def subjects(step: Relation) -> Form:
        if isinstance(test, Spelt):
            return forms.TextTest(test.operator, (step,), Literal(test.text))
        return forms.DateTest(test.operator, (step,), test.when)

    def narrow(members: Form) -> Form:
        raise FormError(f"it tests the text of {test.variable}, and uses that value again")

    if not (test.variable.is_single and len(test.variable.sources) == 1):
        return _Condition(narrow=narrow, subjects=subjects)
    (source,) = test.variable.sources
    return _Condition(forms.Join(source.flipped(), subjects(source)), subjects=subjects)
