"""Reads a property path, and joins alternatives."""

from itertools import pairwise
from typing import Any

from kbqa.errors import FormError
from kbqa.forms import Relation
from kbqa_plugins.readers.from_sparql.filters import either
from kbqa_plugins.readers.from_sparql.parsing import IDS, kind
from kbqa_plugins.readers.from_sparql.patterns import (
    Atom,
    Compared,
    Either,
    Link,
    Pattern,
    Variable,
)


def only_relation(path: Any) -> str:
    while kind(path) in ("PathAlternative", "PathSequence") and len(path.part) == 1:
        path = path.part[0]
    return str(path.part) if kind(path) == "PathElt" and not path.mod else ""


def path_pattern(start: Variable, path: Any, end: Variable) -> Pattern:
    match kind(path):
        case "URIRef":
            relation = Relation(IDS.id(str(path)))
            start.is_thing = True
            end.sources.add(relation)
            return Pattern([Link(start, relation, end)], {start, end}, set(), {start, end})
        case "PathAlternative":
            found = union_of([path_pattern(start, way, end) for way in path.part])
            found.uncertain.clear()
            return found
        case "PathSequence":
            nodes, found = [start, *(Variable() for _ in path.part[1:]), end], Pattern()
            for (first, second), step in zip(pairwise(nodes), path.part, strict=True):
                found.join(path_pattern(first, step, second))
            return found
        case "PathElt" if not path.mod:
            return path_pattern(start, path.part, end)
        case "PathElt":
            return _repeated(start, path, end)
        case "PathEltOrInverse":
            return path_pattern(end, path.part, start)
        case _:
            raise FormError("a relation is a variable or a negated path")


def _repeated(start: Variable, path: Any, end: Variable) -> Pattern:
    """A path with +, * or ?. It gives each pair of ends once."""
    first, last = Variable(), Variable()
    match path_pattern(first, path.part, last).atoms:
        case [Link(subject, relation, _)]:
            ends = (start, end) if subject is first else (end, start)
        case _:
            raise FormError(f"it has a path with {path.mod} after more than one relation")
    start.is_thing = end.is_thing = True
    repeats = relation.repeats or path.mod != "?"
    atoms: list[Atom] = [Link(ends[0], relation._replace(repeats=repeats), ends[1])]
    if path.mod != "+":
        atoms = [Either([[Compared(start, "eq", end)], atoms])]
    return Pattern(atoms, {start, end}, set(), {start, end})


def refuse_formulas(bound: set[Variable], place: str) -> None:
    for variable in (each for each in bound if each.formula):
        raise FormError(f"it computes {variable} inside {place}")


def union_of(ways: list[Pattern]) -> Pattern:
    if len(ways) == 1:
        return ways[0]
    certain = set.intersection(*(way.certain for way in ways))
    bound = set.union(*(way.certain | way.uncertain for way in ways))
    refuse_formulas(bound, "a UNION")
    varying = set.union(*(way.varying for way in ways))
    return Pattern(either([way.atoms for way in ways]), certain, bound - certain, varying, True)
