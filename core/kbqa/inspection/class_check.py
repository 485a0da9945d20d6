"""Finds where a query leads a set along a relation that none of its class can have."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from kbqa import algebra
from kbqa.algebra import Combine, Query, entity_in, value_in
from kbqa.errors import some
from kbqa.forms import And, Chain, Class, Entity, Form, Hierarchy, Or, Relation, follow
from kbqa.interfaces import KnowledgeBase


def superset(query: Query, member: Form | None) -> Form | None:
    """A plain form with all of the query's members, to probe the graph with; if there is one."""
    if isinstance(query, algebra.Scan | algebra.Constant):
        return Class(query.id) if isinstance(query, algebra.Scan) else query.term
    if isinstance(query, algebra.Member):
        return member
    if isinstance(query, algebra.Lookup):
        value = value_in(query.bound) if query.test == "eq" else None
        return value and follow(value, tuple(step.flipped() for step in reversed(query.path)))
    if isinstance(query, algebra.Key):
        return superset(query.of, member)
    if isinstance(query, algebra.Aggregate | algebra.Calculate | algebra.Apply):
        return None
    first, *others = (superset(part, member) for part in query.inputs())
    if isinstance(query, algebra.Follow | algebra.Reach):
        step = query.step._replace(repeats=isinstance(query, algebra.Reach))
        return first and follow(first, (step,))
    if isinstance(query, Combine) and query.operation == "union":
        return first and others[0] and Or(first, others[0])
    is_intersection = isinstance(query, Combine) and query.operation == "intersection"
    return first or (others[0] if is_intersection else None)


class _Members(NamedTuple):
    """Each has one of the `classes`, if any are known. `probe` is their `superset`."""

    classes: frozenset[str] = frozenset()
    probe: Form | None = None


class _MismatchError(Exception):
    pass


def class_mismatch(query: Query, kb: KnowledgeBase) -> str:
    """The first one, in words. The schema suggests it, and the facts must bear it out."""
    try:
        _ClassCheck(kb).members(query, _Members())
    except _MismatchError as error:
        return str(error)
    return ""


class _ClassCheck:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._schema = kb, kb.schema
        self._hierarchy: Hierarchy = kb.env.shared(
            f"hierarchy of graph {id(kb)}", lambda: Hierarchy(kb.schema.parents)
        )

    def members(self, query: Query, member: _Members) -> _Members:
        inputs = [self.members(part, member) for part in query.inputs()]
        for measure in query.measures():
            self.members(measure, inputs[0])
        if isinstance(query, algebra.Follow | algebra.Reach):
            self._check(inputs[0], (query.step,))
        elif isinstance(query, Combine) and query.operation != "union":
            self._check_narrowing(query.left, inputs[0], query.right)
            if query.operation == "intersection":
                self._check_narrowing(query.right, inputs[1], query.left)
        return _Members(self._classes(query, inputs, member), superset(query, member.probe))

    def _classes(self, query: Query, inputs: list[_Members], member: _Members) -> frozenset[str]:
        if isinstance(query, algebra.Scan):
            return frozenset({query.id} & self._schema.parents.keys())
        if isinstance(query, algebra.Member):
            return member.classes
        if isinstance(query, algebra.Calculate | algebra.Apply | algebra.Key):
            return frozenset()
        if isinstance(query, algebra.Follow | algebra.Reach):
            return self._starts(query.step.flipped())
        if isinstance(query, algebra.Lookup):
            return self._starts(query.path[0])
        if isinstance(query, algebra.Constant | algebra.Aggregate):
            return self._narrowest(self._kb.classes(Entity(n)) if (n := entity_in(query)) else ())
        if isinstance(query, Combine) and query.operation != "difference":
            is_known = query.operation == "intersection" or all(side.classes for side in inputs)
            return inputs[0].classes | inputs[1].classes if is_known else frozenset()
        return inputs[0].classes

    def _narrowest(self, classes: Iterable[str]) -> frozenset[str]:
        schema = self._schema
        own = {c for c in classes if c in schema.parents}
        own = {c for c in own if not c.startswith(schema.excluded_prefixes)}
        return frozenset(own.difference(*(self._hierarchy.above([c])[1:] for c in own)))

    def _starts(self, step: Relation) -> frozenset[str]:
        if start := self._schema.start_class(step):
            return frozenset({start})
        starts = {pair[step.reverse] for pair in self._schema.uses.get(step.id, ())}
        return frozenset() if None in starts else frozenset(filter(None, starts))

    def _check_narrowing(self, kept: Query, members: _Members, condition: Query) -> None:
        """Whether one named thing meets a condition is a fair question, whatever its class."""
        if isinstance(condition, algebra.Lookup) and not entity_in(kept):
            self._check(members, condition.path)
        elif isinstance(condition, algebra.Follow) and not entity_in(kept):
            self._check(members, (condition.step.flipped(),))

    def _check(self, members: _Members, path: Chain) -> None:
        for step in path:
            starts = self._starts(step)
            if members.classes and starts and not self._may_meet(members, starts, step):
                raise _MismatchError(self._message(members, step))
            probe = members.probe and follow(members.probe, (step,))
            members = _Members(self._starts(step.flipped()), probe)

    def _may_meet(self, members: _Members, starts: frozenset[str], step: Relation) -> bool:
        kb, above = self._kb, self._hierarchy.above
        if starts.intersection(above(members.classes)) or members.classes & {*above(starts)}:
            return True
        if members.probe is None or not kb.have_facts([step.id])[0]:
            return True
        # A schema may not say that two classes overlap, or may be wrong.
        classes = list(map(Class, sorted(members.classes)))
        probes = [follow(source, (step,)) for source in (members.probe, *classes)]
        probes += [And(own, Class(start)) for own, start in product(classes, sorted(starts))]
        return any(kb.have_answers(probes))

    def _message(self, members: _Members, step: Relation) -> str:
        short = self._kb.shortened
        needed, found = (
            some(map(short, sorted(names))) for names in (self._starts(step), members.classes)
        )
        given = short(members.probe.id) if isinstance(members.probe, Entity) else "this set"
        ways = f"{short(step.id)} leads {'to' if step.reverse else 'from'} things of class {needed}"
        fits_reversed = members.classes & self._starts(step.flipped())
        remedy = "Turn the relation round with R" if fits_reversed else "Use another relation"
        return f"{ways}, and {given} is of class {found}. {remedy}"
