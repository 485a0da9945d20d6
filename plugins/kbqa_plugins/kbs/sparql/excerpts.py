"""Fetches the facts that a query needs, with plain look-ups, so that it can be computed here.

A server cannot be trusted with the SPARQL of a calculation, a group or a repeated step. Its doubles
do not add as decimals do. Virtuoso cannot compile some such queries, and for others gives wrong
keys, medians and cycles with no error.
"""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, assert_never

from kbqa import algebra
from kbqa.algebra import Combine, Query, entity_in, is_count, is_open, type_of, value_in, walk
from kbqa.errors import FormError
from kbqa.forms import Chain, Entity, Literal, Relation
from kbqa.forms.literals import XSD
from kbqa.rdf import Dialect
from kbqa.rdf.dialect import blank_name
from kbqa.rdf.sparql import Patterns, iri_term
from kbqa_plugins.kbs.sparql.blanks import Blanks
from kbqa_plugins.kbs.sparql.cells import digits_of, is_iri, literal_in
from kbqa_plugins.kbs.sparql.client import Rows
from kbqa_plugins.kbs.sparql.results import Results, Select, union

MEMBER_OF = "urn:kbqa:excerpt#in"
_NODES_A_QUERY = 500

Term = str | Literal
"""An IRI, a blank node's label or a value."""
Terms = set[Term] | None
"""All the members of a set, and perhaps more. None if they may be anything."""


class TooManyFacts(FormError):
    """The excerpt would pass its limit."""


class Excerpt(NamedTuple):
    """The query gives on these facts what its original gives on the whole graph."""

    query: Query
    facts: list[tuple[str, str, Term]]


def _is_plain(query: Query) -> bool:
    """Whether its pattern has only edges, alternatives and tests against written values."""
    match query:
        case algebra.Lookup():
            return value_in(query.bound) is not None
        case algebra.Follow() | Combine("intersection" | "union"):
            return all(map(_is_plain, query.inputs()))
    return isinstance(query, algebra.Scan) or bool(entity_in(query))


def joins_texts(query: Query, dialect: Dialect) -> bool:
    """Whether it matches the stored texts of two sets. To Virtuoso, "a" is no "a"^^xsd:string."""

    def has_texts(part: Query) -> bool:
        return type_of(part).value_format(dialect.value_format).kind == "text"

    def is_of_texts(part: Query) -> bool:
        if isinstance(part, algebra.Follow):
            return part.step.reverse and dialect.value_format(part.step.flipped()).kind == "text"
        return isinstance(part, Combine) and any(map(has_texts, part.inputs()))

    return any(map(is_of_texts, walk(query)))


def _can_be_listed(terms: Terms) -> bool:
    return terms is not None and all(isinstance(term, str) and is_iri(term) for term in terms)


def _without(query: Query, entities: tuple[str, ...]) -> Query:
    for name in entities:
        query = Combine("difference", query, algebra.Constant(Entity(name)))
    return query


def _facts(pattern: str) -> Select:
    rows = Select.distinct("?s ?o", pattern)
    return Select(
        "?s ?o ?digits", f"SELECT ?s ?o {digits_of('?o', '?digits')} WHERE {{ {{ {rows.text} }} }}"
    )


class Excerpting:
    """Walks one query from its leaves, and asks only about the things that it has come to."""

    def __init__(self, results: Results, blanks: Blanks, dialect: Dialect, most: int) -> None:
        self._results, self._blanks, self._dialect, self._most = results, blanks, dialect, most
        self._sets: dict[Query, str] = {}
        # For each relation, and for each plain set, with None for the objects of its members.
        self._rows: defaultdict[str | Query, set[tuple[str, Term | None]]] = defaultdict(set)
        self._is_whole: set[str | Query] = set()
        self._asked: defaultdict[tuple[str | Query, bool], set[Term]] = defaultdict(set)

    def excerpt(self, query: Query) -> Excerpt:
        query, _ = self._visit(query, None)
        ends = (end for rows in self._rows.values() for row in rows for end in row)
        if any(isinstance(end, str) and end.startswith("_:") for end in ends):
            self._fetch_in_one_reply()
        facts = list[tuple[str, str, Term]]()
        for source, rows in self._rows.items():
            if isinstance(source, str):
                iri = self._dialect.iri(source)
                facts += ((node, iri, end) for node, end in rows if end is not None)
            else:
                facts += ((node, MEMBER_OF, self._sets[source]) for node, _ in rows)
        return Excerpt(query, facts)

    def _visit(self, query: Query, member: Terms, within: Terms = None) -> tuple[Query, Terms]:
        """The query for the excerpt, and its members. Only those `within` need be right."""
        within = within if _can_be_listed(within) else None
        is_named = bool(name := entity_in(query)) and not blank_name(name)
        is_set = self._can_be_sent(query) and type_of(query).kind == "things" and not is_named
        if is_set and (within is None or not query.inputs()):
            return self._set(query, within if isinstance(query, algebra.Scan) else None)
        if is_count(query) and self._can_be_sent(counted := query.inputs()[0]):
            return self._count(counted), None
        match query:
            case algebra.Constant() | algebra.Scan():
                return query, {self._dialect.iri(name)} if name else None
            case algebra.Member():
                return query, member
            case algebra.Key():
                return query, None
            case algebra.Follow(source, step):
                starts = None if within is None else self._step(within, step.flipped())
                source, terms = self._visit(source, member, starts)
                found = self._step(terms, step) if within is None else within
                return replace(query, source=source), found
            case algebra.Reach(source, step):
                source, terms = self._visit(source, member)
                return replace(query, source=source), self._reach(terms, step)
            case algebra.Lookup(path, _, bound):
                self._along(within, path)
                return replace(query, bound=self._visit(bound, member)[0]), within
            case Combine():
                return self._combine(query, member, within)
            case algebra.Filter() | algebra.Compare() | algebra.Rank() | algebra.Groups():
                return self._measured(query, member)
            case algebra.Aggregate() | algebra.Apply() | algebra.Calculate():
                return self._measured(query, member)[0], None
            case algebra.Exclude(source, entities):
                return self._visit(_without(source, entities), member)
            case algebra.Project() | algebra.Exists():
                return self._measured(query, member)
            case _:
                assert_never(query)

    def _can_be_sent(self, query: Query) -> bool:
        return _is_plain(query) and not joins_texts(query, self._dialect)

    def _measured(self, query: Query, member: Terms) -> tuple[Query, Terms]:
        """Visits a node's inputs, and then its measures for the members of the first."""
        parts: dict[str, Any] = {}
        found: list[Terms] = []
        for name in (*query.input_fields, *query.measure_fields):
            held, own = getattr(query, name), member if name in query.input_fields else found[0]
            visited = [self._visit(p, own) for p in (held if isinstance(held, tuple) else [held])]
            queries = tuple(part for part, _ in visited)
            parts[name] = queries if isinstance(held, tuple) else queries[0]
            found += (terms for _, terms in visited)
        return replace(query, **parts), found[0]

    def _combine(self, query: Combine, member: Terms, within: Terms) -> tuple[Query, Terms]:
        if query.operation == "union":
            (left, some), (right, more) = (self._visit(s, member, within) for s in query.inputs())
            return Combine(
                "union", left, right
            ), None if some is None or more is None else some | more
        # One side says which of the other's members matter.
        is_turned = query.operation == "intersection" and (
            is_open(query.right) > is_open(query.left) or isinstance(query.left, algebra.Lookup)
        )
        sides = query.inputs()[:: -1 if is_turned else 1]
        first, terms = self._visit(sides[0], member, within)
        second, others = self._visit(sides[1], member, terms)
        if terms is None and query.operation == "intersection":
            terms = others
        return Combine(query.operation, *((second, first) if is_turned else (first, second))), terms

    def _along(self, terms: Terms, path: Chain) -> None:
        for step in path:
            terms = self._step(terms, step)

    def _reach(self, terms: Terms, step: Relation) -> set[Term]:
        found, new = set[Term](), self._step(terms, step)
        while new:
            found |= new
            new = self._step({term for term in new if isinstance(term, str)}, step) - found
        return found

    def _step(self, terms: Terms, step: Relation) -> set[Term]:
        """Fetches the step's facts from these terms, and gives what they lead to."""
        if terms and not step.reverse:
            terms = {term for term in terms if isinstance(term, str)}
        listed = terms if _can_be_listed(terms) else None
        self._fetch(step.id, listed, reverse=step.reverse)
        pairs = (row[::-1] if step.reverse else row for row in self._rows[step.id])
        return {end for start, end in pairs if end and (listed is None or start in listed)}

    def _set(self, query: Query, within: Terms) -> tuple[Query, Terms]:
        """The server lists its members, and the excerpt has them as a class."""
        name = self._sets.setdefault(query, f"{MEMBER_OF}{len(self._sets)}")
        self._fetch(query, within)
        return algebra.Scan(f"<{name}>"), {node for node, _ in self._rows[query]}

    def _count(self, query: Query) -> Query:
        pattern = " ".join(Patterns(self._dialect).answers(query, "?x"))
        text = f"SELECT (COUNT(DISTINCT ?x) AS ?n) WHERE {{ {pattern} }}"
        ((cell,),) = self._results.select(Select("?n", text))
        return algebra.Constant(Literal(cell[0], XSD + "integer"))

    def _pattern(self, source: str | Query) -> str:
        patterns = Patterns(self._dialect)
        if isinstance(source, str):
            return patterns.edge("?s", Relation(source), "?o")
        return " ".join(patterns.answers(source, "?s"))

    def _fetch(self, source: str | Query, terms: Terms, *, reverse: bool = False) -> None:
        """The rows of a relation or a set that start from these IRIs, or else all."""
        if source in self._is_whole:
            return
        pattern, asked = self._pattern(source), self._asked[source, reverse]
        if terms is None:
            self._is_whole.add(source)
            patterns = [pattern]
        else:
            new = sorted(iri_term(str(term)) for term in terms - asked)
            asked |= terms
            batches = (new[n : n + _NODES_A_QUERY] for n in range(0, len(new), _NODES_A_QUERY))
            node = "?o" if reverse else "?s"
            patterns = [f"VALUES {node} {{ {' '.join(batch)} }} {pattern}" for batch in batches]
        # Only a thing's own facts are sure to be few.
        self._require_room(patterns if terms is None or reverse else [])
        select = _facts if isinstance(source, str) else partial(Select.distinct, "?s")
        for rows in self._results.select_many(list(map(select, patterns))):
            self._add(source, rows)
        self._require_room([])

    def _add(self, source: str | Query, rows: Rows) -> None:
        for node, *rest in rows:
            end = rest[0] if rest else None
            self._rows[source].add((node, literal_in(*rest) if isinstance(end, list) else end))

    def _fetch_in_one_reply(self) -> None:
        """A blank node's label holds for one reply alone."""
        sources = list(self._rows)
        patterns = list(map(self._pattern, sources))
        self._rows.clear()
        self._require_room(patterns)
        query = union(list(map(_facts, patterns)))
        for part, *row in self._blanks.with_ids(query, self._results.select(query), 3):
            self._add(sources[int(part[0])], [row])

    def _require_room(self, patterns: list[str]) -> None:
        """For the rows that are here, and those of these patterns."""
        listed = (Select.distinct("?s ?o", pattern, self._most + 1).text for pattern in patterns)
        sizes = [Select("?n", f"SELECT (COUNT(*) AS ?n) WHERE {{ {{ {t} }} }}") for t in listed]
        more = sum(int(rows[0][0][0]) for rows in self._results.select_many(sizes))
        if more + sum(map(len, self._rows.values())) > self._most:
            raise TooManyFacts(
                f"the form needs more of the endpoint's facts than kb.max_facts ({self._most:,}). "
                "Narrow its sets, or raise that limit."
            )
