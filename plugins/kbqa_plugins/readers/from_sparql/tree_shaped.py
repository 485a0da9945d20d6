"""Rewrites the conditions of a tree-shaped query, so that its form is classic.

A classic form has only GrailQA's operators and `TC`, and its answers leave out the entities that
it names. With `lenient`, it may also say less than the query, as a Freebase benchmark's forms do.
"""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from kbqa import forms
from kbqa.errors import FormError
from kbqa.evaluation.matching import exact_match
from kbqa.forms import Chain, Entity, Extreme, Form, Join, Literal, Relation
from kbqa.forms.literals import NOW, overlap_tests
from kbqa.schema import Schema
from kbqa_plugins.readers.from_sparql.aggregates import Call, Grouping
from kbqa_plugins.readers.from_sparql.parsing import IDS, descendants, kind
from kbqa_plugins.readers.from_sparql.patterns import (
    Absent,
    Atom,
    Compared,
    Either,
    Link,
    Member,
    Overlaps,
    Variable,
    branches,
    constants,
    step_from,
    variables,
    without,
)
from kbqa_plugins.readers.from_sparql.queries import QueryReader
from kbqa_plugins.readers.from_sparql.sets import SetBuilder

ALL_DIFFER = re.compile(r"FILTER\s*\((\s*\?\w+\s*!=\s*\?\w+\s*(&&)?)+\)")
"""GraphQuestions adds this test to every pattern, and leaves it out of its forms."""
_BEYOND = "it needs more than GrailQA's operators"


def classic_form(query: QueryReader, *, lenient: bool) -> Form:
    """Raises FormError if the query has no classic form."""
    if construct := next(filter(None, map(_beyond_classic, descendants(query.tree))), ""):
        raise FormError(f"it uses {construct}")
    if len(query.shown) != 1:
        raise FormError("it does not select exactly one variable")
    if query.shown[0].formula:
        raise FormError(_BEYOND)
    answer, count = query.shown[0], _count(query)
    answer = count.argument if count and count.argument else answer
    atoms, ranking = _ranking(query, answer, lenient)
    atoms = _with_intervals(_without_exclusions(atoms, answer, lenient), lenient)
    _check_leaves(atoms, answer)
    if ranking:
        atoms = _with_superlative(atoms, answer, *ranking, lenient)
    if count:
        count = replace(count, distinct=count.distinct or lenient)
        form = Grouping(SetBuilder(), replace(query.where, atoms=atoms)).scalar(count)
    else:
        form = SetBuilder().members(answer, atoms)
    if not forms.is_classic(form):
        raise FormError(_BEYOND)
    return form


def _beyond_classic(part: Any) -> str:
    """The name of this part of the syntax tree, if it rules out a classic form."""
    match kind(part):
        case "OptionalGraphPattern" | "MinusGraphPattern" | "Bind" as name:
            return name.removesuffix("GraphPattern").upper()
        case "GroupOrUnionGraphPattern" if len(part.graph) > 1:
            return "UNION"
        case "PathSequence" | "PathAlternative" if len(part.part) > 1:
            return "a property path"
        case "PathEltOrInverse":
            return "a property path"
        case "LimitOffsetClauses" if int(part.offset or 0):
            return "OFFSET"
        case "GroupClause" | "HavingClause":
            return "GROUP BY or HAVING"
    return ""


def _count(query: QueryReader) -> Call | None:
    calls = list(query.calls)
    if (
        any(call.operator != "COUNT" or not call.argument or call.condition for call in calls)
        or len(calls) > 1
    ):
        raise FormError("it uses an aggregate other than the COUNT of one variable")
    return calls[0] if calls else None


def _ranking(
    query: QueryReader, answer: Variable, lenient: bool
) -> tuple[list[Atom], tuple[Extreme, Variable] | None]:
    """The superlative and its value, if the query asks for one, and the other conditions."""
    atoms = query.where.atoms
    if query.limit == 1 and len(query.order) == 1:
        key, descending = query.order[0]
        return atoms, ("ARGMAX" if descending else "ARGMIN", key)
    if query.limit or query.order not in ([], [(answer, False)] * answer.is_thing):
        raise FormError("its ORDER BY or LIMIT asks for more than the first by one key")
    for inner in query.subqueries:
        # The LIMIT of a subquery is the last condition, if the query adds none of its own.
        if inner.limit and atoms[:-1] == inner.where.atoms and not inner.calls:
            return _ranking(inner, answer, lenient)
    for atom in atoms:
        match atom:
            # GraphQuestions repeats the whole pattern in a subquery, to find the extreme value.
            case Member(key, forms.Aggregate("MAX" | "MIN" as operator) as extreme):
                rest = without(atoms, [atom])
                if not lenient:
                    groups = Grouping(SetBuilder(), replace(query.where, atoms=rest))
                    outer = groups.scalar(Call(operator, key, distinct=False))
                    if not exact_match(extreme, outer, Schema()):
                        raise FormError("its MAX or MIN is over other things than its answers")
                return rest, ("ARGMAX" if operator == "MAX" else "ARGMIN", key)
    return atoms, None


def _without_exclusions(atoms: list[Atom], answer: Variable, lenient: bool) -> list[Atom]:
    """Drops `?answer != entity` if the entity is also in a triple, as the form leaves it out."""
    entities = {v: form for v, form in constants(atoms).items() if isinstance(form, Entity)}
    linked = variables(atom for atom in atoms if isinstance(atom, Link))
    named = {entities[variable] for variable in linked if variable in entities}
    tests = [
        atom
        for atom in atoms
        if isinstance(atom, Compared) and atom.sign == "ne"
        for one, other in ((atom.variable, atom.other), (atom.other, atom.variable))
        if entities.get(other) in named and (lenient or one is answer)
    ]
    unused = set(variables(tests)) - set(linked)
    bounds = [a for a in atoms if isinstance(a, Member) and a.variable in unused and a.of in named]
    return without(atoms, [*tests, *bounds])


def _with_intervals(atoms: list[Atom], lenient: bool) -> list[Atom]:
    """WebQSP tests each end of an interval as `NOT EXISTS {...} || EXISTS {... FILTER}`."""
    others: list[Atom] = []
    tested = defaultdict[tuple[Variable, Relation, str], set[tuple[Relation, str, str]]](set)
    for atom in atoms:
        match atom:
            case Either(
                [
                    [Absent([Link(thing, end)])],
                    [Either([[Link(), Compared(_, sign), Member(_, Literal(day))]])],
                ]
            ) if re.fullmatch(r"\d{4}-(01-01|12-31)", day) or (day == NOW and _is_freebases(end)):
                when = "NOW" if day == NOW else day[:4]
                tested[thing, overlap_tests(end, when)[0].chain[0], when].add((end, sign, day))
            case _:
                others.append(atom)
    for (thing, start, when), tests in tested.items():
        ends = overlap_tests(start, when, NOW)
        both = {(test.chain[0], test.operator, test.value.text[:10]) for test in ends}
        if tests != both and not lenient:
            raise FormError("it does not test both ends of an interval")
        others.append(Overlaps(thing, start, when))
    return others


def _is_freebases(relation: Relation) -> bool:
    return IDS.iri(relation.id).startswith(IDS.namespace)


def _check_leaves(atoms: list[Atom], answer: Variable) -> None:
    """Each entity or value ends a branch of the tree, and each test is against one of them."""
    fixed = constants(atoms)
    for atom in atoms:
        is_bounded = isinstance(atom, Compared) and atom.other in fixed
        if not (is_bounded or isinstance(atom, Link | Member | Overlaps)):
            raise FormError(_BEYOND)
    uses = [variable for atom in atoms for variable in variables([atom])]
    if answer in fixed or any(uses.count(variable) > 2 for variable in fixed):
        raise FormError("a fixed node lies inside the pattern")


def _with_superlative(
    atoms: list[Atom], answer: Variable, operator: Extreme, key: Variable, lenient: bool
) -> list[Atom]:
    """The superlative ranks the nearest node to the value that has conditions of its own."""
    chain: Chain = ()
    ranked = key
    while ranked is not answer:
        near = [atom for atom in atoms if ranked in variables([atom])]
        if len(near) != 1 or not isinstance(near[0], Link):
            break
        step, ranked = step_from(ranked, near[0])
        chain, atoms = (step.flipped(), *chain), without(atoms, near)
    if not chain or chain[-1].reverse or key.is_name:
        raise FormError("it orders by something other than a number or a date of its answers")

    def without_having(form: Form) -> Form:
        """Rewords the test that a branch exists, such as the one back to the answer."""
        match form:
            case forms.Having(members, "ge", forms.Count(reached)):
                path = forms.path_of(reached) or ()
                if path and lenient:
                    return members
                if len(path) == 1:
                    return forms.And(members, Join(path[0], forms.follow(members, path)))
        return form

    members = forms.transform(SetBuilder().members(ranked, atoms), without_having)
    toward = (each for each in branches(ranked, atoms) if answer in variables(each))
    best = Member(ranked, forms.Superlative(operator, members, chain))
    return [best] if ranked is answer else [best, *next(toward)]
