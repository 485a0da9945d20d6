"""Gives blank nodes that share a name an id each, from the facts that tell them apart."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Set
from typing import TypeVar

from kbqa.rdf.dialect import Mark, blank_id

_LONGEST_MARK = 200  # characters

Node = TypeVar("Node", bound=Hashable)


def namesake_ids(name: str, marks: Mapping[Node, Set[Mark]]) -> dict[Node, str]:
    """`marks` are those of every blank node with the name.

    Nodes that no marks single out are numbered in the order of `marks`.
    """
    holders: defaultdict[Mark, set[Node]] = defaultdict(set)
    for node, own in marks.items():
        for mark in own:
            holders[mark].add(node)
    alike: defaultdict[frozenset[Mark], list[Node]] = defaultdict(list)
    for node, own in marks.items():
        alike[frozenset(mark for mark in own if len(mark.text) <= _LONGEST_MARK)].append(node)
    everyone, ids = set(marks), {}
    order = {node: number for number, node in enumerate(marks)}
    for own, nodes in alike.items():
        chosen, fitting = _telling(own, holders, everyone)
        places = {node: n for n, node in enumerate(sorted(fitting, key=order.__getitem__), 1)}
        for node in nodes:
            ids[node] = blank_id(name, chosen, places[node] if len(fitting) > 1 else 0)
    return ids


def _telling(
    own: Set[Mark], holders: Mapping[Mark, set[Node]], everyone: set[Node]
) -> tuple[list[Mark], set[Node]]:
    """A few of a node's marks that fit as few nodes as all of them do, and those nodes."""

    def merit(mark: Mark) -> tuple[int, int, bool, int, Mark]:
        # Words change less often than numbers do, and servers agree on their spelling.
        has_digits = any(map(str.isdigit, mark.text))
        return len(holders[mark]), mark.predicate.count(" "), has_digits, len(mark.text), mark

    chosen, fitting = [], everyone
    for mark in sorted(own, key=merit):
        if len(holders[mark]) < len(everyone) and not fitting <= holders[mark]:
            chosen.append(mark)
            fitting = fitting & holders[mark]
    return chosen, fitting
