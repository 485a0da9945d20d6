"""Lists relation chains with bounded queries that start from known nodes.

A chain's step number n has the predicate ?pn, and ?bn is 1 if it goes backwards.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from kbqa.forms import Chain, Entity, Form, Literal, Relation
from kbqa.forms.terms import Term
from kbqa.interfaces import Paths
from kbqa.rdf import Dialect
from kbqa.rdf.dialect import blank_name
from kbqa.rdf.sparql import Patterns, iri_term
from kbqa.schema import Schema
from kbqa_plugins.kbs.rdf.graph import Request
from kbqa_plugins.kbs.sparql.results import Results, Select
from kbqa_plugins.kbs.sparql.tallies import Listing, besides, tallies

Directions = tuple[bool, ...]

_SMALL_RING = 300


def _edge(near: str, predicate: str, far: str, reverse: bool) -> str:
    return f"{far} {predicate} {near} ." if reverse else f"{near} {predicate} {far} ."


def _subquery(columns: str, pattern: str, ending: str = "") -> str:
    return f"{{ SELECT DISTINCT {columns} WHERE {{ {pattern} }}{ending} }}"


@dataclass
class _Around:
    """The facts of a set's members."""

    sizes: dict[tuple[str, bool], int] = field(default_factory=dict)
    """For each predicate and direction."""
    is_whole: bool = True


@dataclass(frozen=True)
class _Side:
    """Chains from one end. `pattern` binds `columns`, and `node` to where they lead."""

    pattern: str
    columns: tuple[str, ...]
    node: str
    limited: tuple[str, ...] = ()
    """The subqueries in it that have a limit."""


class EndpointWalker:
    def __init__(
        self,
        results: Results,
        dialect: Dialect,
        schema: Schema,
        budget: int,
        terms: Callable[[], Mapping[str, Term]],
    ) -> None:
        self._results, self._dialect, self._budget = results, dialect, budget
        self._terms = terms
        self._type = iri_term(dialect.type_predicate)
        self._offered = {dialect.iri(name): name for name in schema.offered_relations}
        self._offered.pop(dialect.type_predicate, None)

    def paths(self, requests: Sequence[Request]) -> list[Paths]:
        ends = [source for source, hops, target in requests if hops > 1 or target is None]
        ends += [target for _, hops, target in requests if hops > 1 and target is not None]
        around = self._around(list(dict.fromkeys(ends)))
        longer = [request for request in dict.fromkeys(requests) if request[1:] != (1, None)]
        found = self._open([r for r in longer if r[2] is None], around)
        found |= self._closed([r for r in longer if r[2] is not None], around)
        for request in set(requests) - found.keys():
            own = around[request[0]]
            chains = (self._chain([iri], [back]) for iri, back in own.sizes)
            found[request] = Paths.of(filter(None, chains), 1, not own.is_whole)
        return [found[request] for request in requests]

    def _chain(self, predicates: Sequence[str], directions: Sequence[bool]) -> Chain:
        """Empty if a relation is not offered."""
        if not all(iri in self._offered for iri in predicates):
            return ()
        return tuple(map(Relation, map(self._offered.__getitem__, predicates), directions))

    def _members(self, patterns: Patterns, form: Form, variable: str) -> str:
        lines = patterns.members(form, variable, self._terms())
        return f"{' '.join(lines)} FILTER(!isLiteral({variable}))"

    def _nodes(self, patterns: Patterns, form: Form, variable: str) -> tuple[str, str]:
        """A term for the form's first members, and the pattern that binds it."""
        if isinstance(form, Entity) and not blank_name(form.id):
            return patterns.term(form.id), ""
        if isinstance(form, Literal):
            return variable, " ".join(patterns.members(form, variable))
        members = self._members(patterns, form, variable)
        return variable, _subquery(variable, members, f" LIMIT {self._budget}")

    def _past_the_budget(self, form: Form) -> Listing:
        """It has a row if the set is larger."""
        members = self._members(Patterns(self._dialect), form, "?n0")
        first = _subquery("?n0", members, f" LIMIT {self._budget + 1}")
        counted = f"{{ SELECT (COUNT(*) AS ?all) WHERE {{ {first} }} }}"
        return Listing("?p1", f"{counted} FILTER(?all > {self._budget}) BIND({self._type} AS ?p1)")

    def _around(self, sources: list[Form]) -> dict[Form, _Around]:
        asked: list[tuple[Form, bool | None, Listing]] = []
        for source in sources:
            if isinstance(source, Literal):
                continue
            for back in (False, True):
                start, binding = self._nodes(Patterns(self._dialect), source, "?n0")
                pattern = (
                    f"{binding} {_edge(start, '?p1', '?n1', back)} FILTER(?p1 != {self._type})"
                )
                asked.append((source, back, Listing("?p1", pattern)))
            if not isinstance(source, Entity):
                asked.append((source, None, self._past_the_budget(source)))
        found = {source: _Around() for source in sources}
        counted = tallies([listing for *_, listing in asked], self._results, self._budget)
        for (source, direction, _), tally in zip(asked, counted, strict=True):
            own = found[source]
            own.is_whole &= tally.is_whole and (direction is not None or not tally.sizes)
            if direction is not None:
                own.sizes |= {(iri, direction): size for (iri,), size in tally.sizes.items()}
        return found

    def _hubs(self, around: _Around) -> list[tuple[str, bool]]:
        large = (step for step, size in around.sizes.items() if size > self._budget)
        return sorted(step for step in large if step[0] in self._offered)

    def _ring_size(self, around: _Around) -> int:
        return sum(size for (iri, _), size in around.sizes.items() if iri in self._offered)

    def _ring(self, patterns: Patterns, form: Form, around: _Around, hop: int, node: str) -> _Side:
        """The members' neighbours. A hub's relation gets a limited subquery to itself."""
        predicate, direction, parts = f"?p{hop}", f"?b{hop}", []
        hubs, columns = self._hubs(around), f"?p{hop} {node}"
        for back in (False, True):
            present = sorted(iri for iri, reverse in around.sizes if reverse == back)
            left_out = [iri for iri in present if iri not in self._offered or (iri, back) in hubs]
            tests = [(f"FILTER({predicate} = {iri_term(iri)})") for iri, b in hubs if b == back]
            endings = [f" LIMIT {self._budget}"] * len(tests)
            if len(left_out) < len(present) or (back and isinstance(form, Literal)):
                tests.append(besides(predicate, [self._dialect.type_predicate, *left_out]))
                endings.append("")
            for test, ending in zip(tests, endings, strict=True):
                start, binding = self._nodes(patterns, form, f"?end{hop}")
                pattern = f"{binding} {_edge(start, predicate, node, back)} {test}"
                selected = f"{predicate} ({int(back)} AS {direction}) {node}"
                inner = _subquery(columns, f"{pattern} FILTER(!isLiteral({node}))", ending)
                parts.append(f"{{ SELECT {selected} WHERE {{ {inner} }} }}")
        if not parts:
            return _Side("", (predicate, direction), node)
        return _Side(self._passable(" UNION ".join(parts), node), (predicate, direction), node)

    def _passable(self, pattern: str, node: str) -> str:
        return f"{{ {pattern} }} FILTER NOT EXISTS {{ ?instance_{node[1:]} {self._type} {node} }}"

    def _further(
        self, side: _Side, hop: int, node: str, reverse: bool, *, vetted: bool = False
    ) -> _Side:
        """The node is `vetted` if another pattern tests that it is no class."""
        columns = (*side.columns, f"?p{hop}")
        edge = _edge(side.node, f"?p{hop}", node, reverse)
        pattern = (
            f"{{ {side.pattern} }} {edge} FILTER(?p{hop} != {self._type} && !isLiteral({node}))"
        )
        rows = _subquery(f"{' '.join(columns)} {node}", pattern, f" LIMIT {self._reach}")
        return _Side(
            rows if vetted else self._passable(rows, node), columns, node, (*side.limited, rows)
        )

    @property
    def _reach(self) -> int:
        """The most pairs of a chain and a node, after the first step."""
        return max(2 * self._budget, 1000)

    def _open(self, requests: list[Request], around: dict[Form, _Around]) -> dict[Request, Paths]:
        """Chains that may end anywhere."""
        asked: list[tuple[Request, Directions, _Side, Listing]] = []
        for request in requests:
            source, hops, _ = request
            for onward in itertools.product((False, True), repeat=hops - 1):
                side = self._ring(Patterns(self._dialect), source, around[source], 1, "?n1")
                if side.pattern and not isinstance(source, Literal):
                    for hop, reverse in enumerate(onward[:-1], 2):
                        side = self._further(side, hop, f"?n{hop}", reverse)
                    edge = _edge(side.node, f"?p{hops}", "?last", onward[-1])
                    pattern = f"{{ {side.pattern} }} {edge} FILTER(?p{hops} != {self._type})"
                    columns = " ".join((*side.columns, f"?p{hops}"))
                    asked.append((request, onward, side, Listing(columns, pattern)))
        chains: dict[Request, list[Chain]] = {request: [] for request in requests}
        cut = self._cut([(request, side) for request, _, side, _ in asked])
        counted = tallies([listing for *_, listing in asked], self._results, self._budget)
        for (request, onward, *_), tally in zip(asked, counted, strict=True):
            for first, back, *rest in tally.sizes:
                chains[request].append(self._chain([first, *rest], [back == "1", *onward]))
            if tally.crowding or not tally.is_whole:
                cut.add(request)
        return self._listed(chains, cut, around)

    def _single_steps(self, source: Form, target: Form) -> Iterator[tuple[Directions, Select]]:
        for back in () if isinstance(source, Literal) else (False, True):
            patterns = Patterns(self._dialect)
            start, starts = self._nodes(patterns, source, "?n0")
            end, ends = self._nodes(patterns, target, "?n1")
            pattern = f"{starts} {_edge(start, '?p1', end, back)} {ends}"
            yield (back,), Select.distinct("?p1", pattern)

    def _meeting(
        self, request: Request, middle: Directions, around: dict[Form, _Around]
    ) -> tuple[_Side, _Side] | None:
        """Things have few facts of their own, so small sides prefer to go towards objects."""
        (source, hops, target), patterns = request, Patterns(self._dialect)
        assert target is not None
        ahead = self._ring(patterns, source, around[source], 1, "?n1")
        behind = self._ring(patterns, target, around[target], hops, f"?n{hops - 1}")
        if isinstance(source, Literal) or not (ahead.pattern and behind.pattern):
            return None
        meet = max((hop for hop, reverse in enumerate(middle, 2) if not reverse), default=1)
        near, far = (self._ring_size(around[end]) for end in (source, target))
        if hops == 3 and max(near, far) > _SMALL_RING:
            meet = 2 if near < far else 1
        for hop in range(2, meet + 1):
            ahead = self._further(ahead, hop, f"?n{hop}", middle[hop - 2], vetted=hop == hops - 1)
        for hop in range(hops - 1, meet, -1):
            behind = self._further(
                behind, hop, f"?n{hop - 1}", not middle[hop - 2], vetted=hop == 2
            )
        return ahead, behind

    def _joined(self, sides: tuple[_Side, _Side], ends: tuple[Form, Form]) -> str:
        """Virtuoso repeats a joined subquery for each row, so a step to an entity is looked up."""
        whole = [_subquery(" ".join((*side.columns, side.node)), side.pattern) for side in sides]
        for side, end, other in zip(sides, ends, reversed(whole), strict=True):
            if not side.limited and isinstance(end, Entity) and not blank_name(end.id):
                (predicate, direction), term = side.columns, Patterns(self._dialect).term(end.id)
                ways = " UNION ".join(
                    f"{{ {_edge(term, predicate, side.node, back)} BIND({back:d} AS {direction}) }}"
                    for back in (False, True)
                )
                return self._passable(f"{other} {ways}", side.node)
        return " ".join(whole)

    def _closed(self, requests: list[Request], around: dict[Form, _Around]) -> dict[Request, Paths]:
        """Chains that end in a target."""
        asked: list[tuple[Request, Directions, Select]] = []
        sides: list[tuple[Request, _Side]] = []
        for request in requests:
            source, hops, target = request
            assert target is not None
            if hops == 1:
                asked += [(request, *each) for each in self._single_steps(source, target)]
                continue
            columns = " ".join([*(f"?p{hop}" for hop in range(1, hops + 1)), "?b1", f"?b{hops}"])
            for middle in itertools.product((False, True), repeat=hops - 2):
                if meeting := self._meeting(request, middle, around):
                    pattern = self._joined(meeting, (source, target))
                    asked.append((request, middle, Select.distinct(columns, pattern)))
                    sides += [(request, side) for side in meeting]
        chains: dict[Request, list[Chain]] = {request: [] for request in requests}
        cut, replies = self._cut(sides), self._results.listings([query for *_, query in asked])
        for (request, directions, _), rows in zip(asked, replies, strict=True):
            hops = request[1]
            if rows is None:
                cut.add(request)
            for row in rows or ():
                if hops > 1:
                    # The last step was taken from the target, against the chain.
                    way = (row[hops][0] == "1", *directions, row[hops + 1][0] == "0")
                chains[request].append(self._chain(row[:hops], way if hops > 1 else directions))
        return self._listed(chains, cut, around)

    def _cut(self, sides: list[tuple[Request, _Side]]) -> set[Request]:
        """The requests for which a side meets its limit."""
        asked = [(request, rows) for request, side in sides for rows in side.limited]
        queries = [Select("?n", f"SELECT (COUNT(*) AS ?n) WHERE {{ {rows} }}") for _, rows in asked]
        return {
            request
            for (request, _), rows in zip(asked, self._results.listings(queries), strict=True)
            if rows is None or int(rows[0][0][0]) >= self._reach
        }

    def _listed(
        self, chains: dict[Request, list[Chain]], cut: set[Request], around: dict[Form, _Around]
    ) -> dict[Request, Paths]:
        found = {}
        for request, listed in chains.items():
            source, hops, target = request
            ends = [around[end] for end in (source, target) if end is not None and hops > 1]
            is_cut = request in cut or any(self._hubs(end) or not end.is_whole for end in ends)
            found[request] = Paths.of(filter(None, listed), hops, is_cut)
        return found
