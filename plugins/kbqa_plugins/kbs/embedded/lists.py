"""Lets a relation whose value is an rdf:List lead to the list's members."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from kbqa.rdf.dialect import RDF
from kbqa_plugins.kbs.embedded.arrays import Ints
from kbqa_plugins.kbs.rdf.vocabulary import keeps_its_lists


def _members(cell: int, firsts: Mapping[int, int], rests: Mapping[int, int]) -> Iterator[int]:
    seen = set()
    while cell in firsts and cell not in seen:  # A faulty list may be a circle.
        seen.add(cell)
        yield firsts[cell]
        cell = rests.get(cell, -1)


def with_members(
    triples: list[Ints], predicates: Sequence[str], nil: int
) -> tuple[list[Ints], list[str]]:
    """The triples with members in place of lists, and the predicates that had lists."""
    subjects, steps, objects = triples

    def links(name: str) -> dict[int, int]:
        rows = steps == predicates.index(RDF + name) if RDF + name in predicates else []
        return dict(zip(subjects[rows].tolist(), objects[rows].tolist(), strict=True))

    firsts, rests = links("first"), links("rest")
    if not firsts and nil < 0:
        return triples, []
    is_of_data = np.array([not keeps_its_lists(iri) for iri in predicates])
    is_listed = is_of_data[steps] & np.isin(objects, [nil, *firsts])
    facts = zip(*(column[is_listed].tolist() for column in triples), strict=True)
    found = [(s, p, member) for s, p, head in facts for member in _members(head, firsts, rests)]
    added = np.array(found, dtype=np.int32).reshape(-1, 3).T
    columns = [np.append(old[~is_listed], new) for old, new in zip(triples, added, strict=True)]
    return columns, sorted({predicates[step] for step in steps[is_listed].tolist()})
