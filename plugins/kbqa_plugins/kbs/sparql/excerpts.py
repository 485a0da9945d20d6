"""Fetches the facts that a query needs, with plain look-ups, so that it can be computed here.

A server cannot be trusted with the SPARQL of a calculation, a group or a repeated step. Its doubles
do not add as decimals do. Virtuoso cannot compile some such queries, and for others gives wrong
keys, medians and cycles with no error.
"""

from dataclasses import replace
from typing import Any, NamedTuple, assert_never

from kbqa import algebra
from kbqa.algebra import Combine, Query, entity_in, is_count, is_open, type_of, value_in, walk
from kbqa.forms import Chain, Entity, Relation
from kbqa.rdf import Dialect
from kbqa.rdf.dialect import blank_name
from kbqa_plugins.kbs.sparql.fetched_facts import FetchedFacts, Term, Terms, can_be_listed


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


def joins_values(query: Query, dialect: Dialect) -> bool:
    """Whether it matches the stored values of two sets, which a server does in its own way.

    To Virtuoso, "a" is not "a"^^xsd:string, and the year 1999 is its first day.
    """

    def is_of_values(part: Query) -> bool:
        types = [type_of(side) for side in part.inputs()]
        if any(each.kind == "things" for each in types):
            return False
        if isinstance(part, algebra.Follow):
            return part.step.reverse and bool(dialect.value_format(part.step.flipped()).kind)
        formats = (each.value_format(dialect.value_format) for each in types)
        return isinstance(part, Combine) and any(each.kind for each in formats)

    return any(map(is_of_values, walk(query)))


def _without(query: Query, entities: tuple[str, ...]) -> Query:
    for name in entities:
        query = Combine("difference", query, algebra.Constant(Entity(name)))
    return query


class Excerpting:
    """Walks one query from its leaves, and asks only about the things that it has come to."""

    def __init__(self, facts: FetchedFacts, dialect: Dialect) -> None:
        self._facts, self._dialect = facts, dialect

    def excerpt(self, query: Query) -> Excerpt:
        return Excerpt(self._visit(query, None)[0], self._facts.triples())

    def _visit(self, query: Query, member: Terms, within: Terms = None) -> tuple[Query, Terms]:
        """The query for the excerpt, and its members. Only those `within` need be right."""
        within = within if can_be_listed(within) else None
        is_named = bool(name := entity_in(query)) and not blank_name(name)
        is_set = self._can_be_sent(query) and type_of(query).kind == "things" and not is_named
        if is_set and (within is None or not query.inputs()):
            return self._facts.members(query, within if isinstance(query, algebra.Scan) else None)
        if is_count(query) and self._can_be_sent(counted := query.inputs()[0]):
            return self._facts.count(counted), None
        match query:
            case algebra.Constant() | algebra.Scan():
                return query, {self._dialect.iri(name)} if name else None
            case algebra.Member():
                return query, member
            case algebra.Key():
                return query, None
            case algebra.Follow(source, step):
                starts = None if within is None else self._facts.step(within, step.flipped())
                source, terms = self._visit(source, member, starts)
                found = self._facts.step(terms, step) if within is None else within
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
        return _is_plain(query) and not joins_values(query, self._dialect)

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
            either = None if some is None or more is None else some | more
            return Combine("union", left, right), either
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
            terms = self._facts.step(terms, step)

    def _reach(self, terms: Terms, step: Relation) -> set[Term]:
        found, new = set[Term](), self._facts.step(terms, step)
        while new:
            found |= new
            new = self._facts.step({term for term in new if isinstance(term, str)}, step) - found
        return found
