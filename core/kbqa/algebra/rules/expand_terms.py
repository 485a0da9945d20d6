"""Puts the owner's definitions in the place of their terms.

A set is used as a class is. A measure is used as a relation is, and how it applies to many things
at once follows from its definition.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from kbqa.algebra import query as q
from kbqa.algebra.rules.rewriting import with_parts
from kbqa.algebra.traversal import along, groups_of, measure_along, path_of
from kbqa.errors import FormError
from kbqa.forms.terms import Term


class Definition(NamedTuple):
    term: Term
    query: q.Query
    """The term's form, with no terms left in it."""


def expand_terms(query: q.Query, definitions: Mapping[str, Definition]) -> q.Query:
    return _Expansion(definitions).of(query, in_group=False)


def _with_member(measure: q.Query, members: q.Query) -> q.Query:
    if isinstance(measure, q.Member):
        return members
    return with_parts(measure, measure.input_fields, lambda part: _with_member(part, members))


def _total(measure: Definition, members: q.Query) -> q.Query:
    if measure.term.is_pooled:
        return _with_member(measure.query, members)
    return q.Aggregate("SUM", members, measure.query)


class _Expansion:
    def __init__(self, definitions: Mapping[str, Definition]) -> None:
        self._measures = {name: d for name, d in definitions.items() if d.term.measure_of}
        self._sets = {name: d.query for name, d in definitions.items() if not d.term.measure_of}

    def of(self, query: q.Query, *, in_group: bool) -> q.Query:
        query = with_parts(query, query.input_fields, lambda p: self.of(p, in_group=in_group))
        if total := self._as_total(query):
            return total
        of_groups = bool(query.measure_fields and groups_of(query.inputs()[0]))
        query = with_parts(query, query.measure_fields, lambda m: self.of(m, in_group=of_groups))
        if isinstance(query, q.Scan):
            return self._sets.get(query.id, query)
        if isinstance(query, q.Key):
            return replace(query, of=self.of(query.of, in_group=False))
        if isinstance(query, q.Follow | q.Reach) and query.step.id in self._measures:
            return self._followed(query, in_group=in_group)
        if isinstance(query, q.Lookup) and any(step.id in self._measures for step in query.path):
            return self._tested(query)
        return query

    def _followed(self, query: q.Follow | q.Reach, *, in_group: bool) -> q.Query:
        source, found = query.source, self._measures[query.step.id]
        if isinstance(query, q.Reach):
            raise FormError("PLUS needs a relation between things, not a measure.")
        if query.step.reverse:
            return self._tested(q.Lookup((query.step.flipped(),), "eq", source))
        if isinstance(source, q.Member) and not in_group:
            return found.query
        return _total(found, source) if found.term.is_totalled else q.Apply(source, found.query)

    def _as_total(self, query: q.Query) -> q.Query | None:
        """The sum of a measure takes each thing once, however many members lead to it."""
        if not (isinstance(query, q.Aggregate) and query.function == "SUM"):
            return None
        path = path_of(query.measure)
        if not path or path[-1].reverse or path[-1].id not in self._measures:
            return None
        return _total(self._measures[path[-1].id], along(query.source, path[:-1]))

    def _tested(self, lookup: q.Lookup) -> q.Query:
        *way, last = lookup.path
        found, test = self._measures.get(last.id), lookup.test
        if not found or last.reverse or test not in ("lt", "le", "gt", "ge", "eq"):
            raise FormError("a term that is a measure gives numbers, and ends its path.")
        back = tuple(step.flipped() for step in reversed(way))
        measure = self.of(measure_along(lookup.path), in_group=False)
        return q.Filter(along(q.Scan(found.term.measure_of), back), measure, test, lookup.bound)
