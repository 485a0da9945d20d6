"""Puts the owner's definitions in the place of their terms.

A set is used as a class is. A measure is used as a relation is, and how it applies to many things
at once follows from its definition.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from kbqa.algebra import query as q
from kbqa.algebra.rules.rewriting import with_parts
from kbqa.algebra.traversal import along, groups_of, is_open, measure_along, path_of
from kbqa.errors import FormError


class Definition(NamedTuple):
    query: q.Query
    of: str = ""
    """For a measure, the class of its `Member`."""
    adds_up: bool = False


def is_pooled(measure: q.Query) -> bool:
    """Whether its `Member` stands only in aggregates, and so may stand for many things."""
    if isinstance(measure, q.Calculate):
        return all(map(is_pooled, measure.operands))
    return isinstance(measure, q.Aggregate) or not is_open(measure)


def _with_member(measure: q.Query, members: q.Query) -> q.Query:
    if isinstance(measure, q.Member):
        return members
    return with_parts(measure, measure.input_fields, lambda part: _with_member(part, members))


def expand_terms(query: q.Query, terms: Mapping[str, Definition]) -> q.Query:
    """The definitions have no terms in them."""
    return _Expansion(terms).of(query, in_group=False)


class _Expansion:
    def __init__(self, terms: Mapping[str, Definition]) -> None:
        self._terms = terms

    def of(self, query: q.Query, *, in_group: bool) -> q.Query:
        query = with_parts(query, query.input_fields, lambda p: self.of(p, in_group=in_group))
        if total := self._total(query):
            return total
        of_groups = bool(query.measure_fields and groups_of(query.inputs()[0]))
        query = with_parts(query, query.measure_fields, lambda m: self.of(m, in_group=of_groups))
        match query:
            case q.Scan(name) if name in self._terms and not self._terms[name].of:
                return self._terms[name].query
            case q.Key(_, measure):
                return replace(query, of=self.of(measure, in_group=False))
            case q.Follow(source, step) if (term := self._measure(step.id)) and not step.reverse:
                is_one = isinstance(source, q.Member) and not in_group
                return term.query if is_one else self._value(term, source)
            case q.Follow(source, step) if self._measure(step.id):
                return self._tested(q.Lookup((step.flipped(),), "eq", source))
            case q.Lookup(path) if any(self._measure(step.id) for step in path):
                return self._tested(query)
            case q.Reach(_, step) if self._measure(step.id):
                raise FormError("PLUS needs a relation between things, not a measure.")
        return query

    def _measure(self, name: str) -> Definition | None:
        term = self._terms.get(name)
        return term if term and term.of else None

    def _value(self, term: Definition, members: q.Query) -> q.Query:
        if is_pooled(term.query):
            return _with_member(term.query, members)
        return (
            q.Aggregate("SUM", members, term.query)
            if term.adds_up
            else q.Apply(members, term.query)
        )

    def _total(self, query: q.Query) -> q.Query | None:
        """The sum of a measure takes each thing once, however many members lead to it."""
        if not (isinstance(query, q.Aggregate) and query.function == "SUM"):
            return None
        path = path_of(query.measure)
        term = self._measure(path[-1].id) if path and not path[-1].reverse else None
        if not (path and term):
            return None
        members = along(query.source, path[:-1])
        if is_pooled(term.query):
            return _with_member(term.query, members)
        return q.Aggregate("SUM", members, term.query)

    def _tested(self, lookup: q.Lookup) -> q.Query:
        *way, last = lookup.path
        term, test = self._measure(last.id), lookup.test
        if not term or last.reverse or test not in ("lt", "le", "gt", "ge", "eq"):
            raise FormError("a term that is a measure gives numbers, and ends its path.")
        members = along(q.Scan(term.of), tuple(step.flipped() for step in reversed(way)))
        measure = self.of(measure_along(lookup.path), in_group=False)
        return q.Filter(members, measure, test, lookup.bound)
