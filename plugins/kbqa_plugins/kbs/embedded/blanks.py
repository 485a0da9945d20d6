"""The ids of an index's blank nodes, and the nodes that such an id stands for."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from kbqa.rdf import Dialect
from kbqa.rdf.dialect import Mark, blank_id, blank_marks, blank_name, predicate_steps
from kbqa_plugins.kbs.embedded.arrays import NOTHING, Ints, distinct
from kbqa_plugins.kbs.embedded.index import GraphIndex
from kbqa_plugins.kbs.rdf.namesakes import namesake_ids

_REMEMBERED_NAMES = 100_000


class Blanks:
    def __init__(self, index: GraphIndex, dialect: Dialect) -> None:
        self._index, self._dialect = index, dialect
        self.namesakes = lru_cache(_REMEMBERED_NAMES)(self._namesakes)

    @cached_property
    def shared_names(self) -> frozenset[str]:
        index, bearers = self._index, defaultdict[str, set[int]](set)
        for predicate in self._dialect.name_predicates if index.blanks else ():
            nodes, terms = index.joined(predicate)
            kept = self._are_blank(nodes) & (terms < index.literal_count)
            for node, term in zip(nodes[kept].tolist(), terms[kept].tolist(), strict=True):
                bearers[index.literal(term).text].add(node)
        return frozenset(name for name, nodes in bearers.items() if name and len(nodes) > 1)

    def id(self, node: int) -> str:
        """A blank node goes by the first of its names, if it has one."""
        names = [
            name.text
            for predicate in self._dialect.name_predicates
            for name in self._index.values_along(np.array([node]), predicate)
            if name.text and self._dialect.speaks(name.language)
        ]
        if not names:
            return self._index.iri(node)
        name = min(names)
        return self.namesakes(name)[node] if name in self.shared_names else blank_id(name)

    def nodes(self, node_id: str) -> Ints:
        """Those that a `blank_id` stands for."""
        nodes, (marks, place) = self._bearers(blank_name(node_id)), blank_marks(node_id)
        if marks:
            nodes = nodes[[self._marks(node).issuperset(marks) for node in nodes.tolist()]]
        return nodes[place - 1 : place] if place else nodes

    def _are_blank(self, terms: Ints) -> np.ndarray:
        return (terms >= self._index.blanks.start) & (terms < self._index.blanks.stop)

    def _bearers(self, name: str) -> Ints:
        index, found = self._index, [NOTHING]
        for predicate in self._dialect.name_predicates:
            nodes = index.literals_spelt(name)
            for iri, reverse in reversed(predicate_steps(predicate)):
                nodes = index.follow(nodes, index.step(iri, not reverse))
            found.append(nodes[self._are_blank(nodes)])
        return distinct(np.concatenate(found))

    def _namesakes(self, name: str) -> dict[int, str]:
        return namesake_ids(name, {n: self._marks(n) for n in self._bearers(name).tolist()})

    def _marks(self, node: int) -> set[Mark]:
        blanks, found = self._index.blanks, set()
        for step, near in self._edges(node, backwards=True):
            if near not in blanks:
                found.add(Mark(step, self._text(near)))
                continue
            for onward, far in self._edges(near, backwards=False):
                if far not in blanks:
                    found.add(Mark(f"{step} {onward}", self._text(far)))
        return found

    def _edges(self, node: int, *, backwards: bool) -> Iterator[tuple[str, int]]:
        """Each step from the node, spelt as in a `Mark`, with each term that it leads to."""
        index = self._index
        for group in range(index.node_groups.item(node), index.node_groups.item(node + 1)):
            predicate, is_reverse = divmod(index.group_steps.item(group), 2)
            if backwards or not is_reverse:
                step = "^" * is_reverse + index.predicates[predicate]
                ends = index.neighbours[index.group_starts[group] : index.group_starts[group + 1]]
                yield from ((step, end) for end in ends.tolist())

    def _text(self, term: int) -> str:
        index = self._index
        return index.literal(term).text if term < index.literal_count else index.iri(term)
