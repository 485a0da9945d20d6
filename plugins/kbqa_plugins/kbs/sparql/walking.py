"""Lists relation chains with queries that start from known nodes and never scan the graph."""

import itertools
from collections.abc import Iterator, Sequence

from kbqa.forms import Chain, Dialect, Entity, Form, Literal, Relation
from kbqa.forms.dialect import blank_name
from kbqa.forms.sparql import Patterns, iri_term
from kbqa.interfaces import Paths
from kbqa.schema import Schema
from kbqa_plugins.kbs.rdf.graph import Request
from kbqa_plugins.kbs.sparql.results import Results, Select

Directions = tuple[bool, ...]

_RELATIONS_A_QUERY = 100


def _edge(near: str, predicate: str, far: str, reverse: bool) -> str:
    return f"{far} {predicate} {near} ." if reverse else f"{near} {predicate} {far} ."


class EndpointWalker:
    def __init__(self, results: Results, dialect: Dialect, schema: Schema, budget: int) -> None:
        self._results, self._dialect, self._budget = results, dialect, budget
        self._type = iri_term(dialect.type_predicate)
        self._offered = {dialect.iri(name): name for name in schema.offered_relations}
        self._offered.pop(dialect.type_predicate, None)

    def paths(self, requests: Sequence[Request]) -> list[Paths]:
        first = self._first_steps([source for source, _, _ in requests])
        plans = [
            list(self._queries(*request, first[request[0]])) if request[1:] != (1, None) else []
            for request in requests
        ]
        replies = iter(self._results.select_many([query for plan in plans for _, query in plan]))
        found = []
        for (source, hops, target), plan in zip(requests, plans, strict=True):
            chains: list[Chain] = [(step,) for step in first[source] if (hops, target) == (1, None)]
            for directions, _ in plan:
                chains += [
                    tuple(map(Relation, map(self._offered.__getitem__, row), directions))
                    for row in next(replies)
                    if all(iri in self._offered for iri in row)
                ]
            hubs = hops > 1 and any(size > self._budget for size in first[source].values())
            found.append(Paths.of(chains, hops, hubs))
        return found

    def _nodes(self, patterns: Patterns, form: Form, variable: str) -> tuple[str, str]:
        """A term for the form's members, and the pattern that binds it."""
        if isinstance(form, Entity) and not blank_name(form.id):
            return patterns.term(form.id), ""
        members = " ".join(patterns.members(form, variable))
        if isinstance(form, Literal):
            return variable, members
        only_nodes = f"FILTER(!isLiteral({variable}))"
        return variable, f"{{ SELECT DISTINCT {variable} WHERE {{ {members} {only_nodes} }} }}"

    def _first_steps(self, sources: list[Form]) -> dict[Form, dict[Relation, int]]:
        """The offered steps from each source that lead to how many nodes."""
        found: dict[Form, dict[Relation, int]] = {source: {} for source in sources}
        asked = [(s, back) for s in found if not isinstance(s, Literal) for back in (False, True)]
        queries = []
        for source, back in asked:
            start, binding = self._nodes(Patterns(self._dialect), source, "?n0")
            pattern = f"{binding} {_edge(start, '?p', '?n1', back)} FILTER(?p != {self._type})"
            text = f"SELECT ?p (COUNT(DISTINCT ?n1) AS ?size) WHERE {{ {pattern} }} GROUP BY ?p"
            queries.append(Select("?p ?size", text))
        for (source, back), rows in zip(asked, self._results.select_many(queries), strict=True):
            for iri, size in rows:
                if iri in self._offered:
                    found[source][Relation(self._offered[iri], back)] = int(size[0])
        return found

    def _queries(
        self, source: Form, hops: int, target: Form | None, first: dict[Relation, int]
    ) -> Iterator[tuple[Directions, Select]]:
        columns = " ".join(f"?p{hop}" for hop in range(1, hops + 1))
        for back, steps, limit in self._groups(first, hops):
            for onward in itertools.product((False, True), repeat=hops - 1):
                patterns = Patterns(self._dialect)
                start, pattern = self._nodes(patterns, source, "?n0")
                nodes, ending = [start, *(f"?n{hop}" for hop in range(1, hops + 1))], ""
                if target is not None:
                    nodes[-1], ending = self._nodes(patterns, target, nodes[-1])
                listed = ", ".join(patterns.term(step.id) for step in steps)
                pattern += f" {_edge(start, '?p1', nodes[1], back)} FILTER(?p1 IN ({listed}))"
                for hop, reverse in enumerate(onward, 1):
                    pattern = self._through(pattern, hop, limit if hop == 1 else "")
                    pattern += _edge(nodes[hop], f"?p{hop + 1}", nodes[hop + 1], reverse)
                    pattern += f" FILTER(?p{hop + 1} != {self._type})"
                yield (back, *onward), Select.distinct(columns, f"{pattern} {ending}")

    def _groups(
        self, first: dict[Relation, int], hops: int
    ) -> Iterator[tuple[bool, list[Relation], str]]:
        """Steps that one query can take together. A hub's step goes alone, under a LIMIT."""
        for back in (False, True):
            steps = sorted(step for step in first if step.reverse == back)
            hubs = [step for step in steps if first[step] > self._budget and hops > 1]
            yield from ((back, [step], f" LIMIT {self._budget}") for step in hubs)
            steps = [step for step in steps if step not in hubs]
            for start in range(0, len(steps), _RELATIONS_A_QUERY):
                yield back, steps[start : start + _RELATIONS_A_QUERY], ""

    def _through(self, pattern: str, hop: int, limit: str) -> str:
        """The nodes reached so far that are neither values nor classes."""
        kept = " ".join([*(f"?p{n}" for n in range(1, hop + 1)), f"?n{hop}"])
        return (
            f"{{ SELECT DISTINCT {kept} WHERE {{ {pattern} FILTER(!isLiteral(?n{hop})) "
            f"FILTER NOT EXISTS {{ ?instance{hop} {self._type} ?n{hop} }} }}{limit} }} "
        )
