"""GrailQA's rule: an entity that a form names is not among its answers, nor a superlative's rivals.

So "books by the author of Emma" leaves out Emma.
"""

from dataclasses import replace

from kbqa.algebra.query import Aggregate, Constant, Exclude, Query, Rank
from kbqa.algebra.rules.rewriting import rewritten
from kbqa.algebra.traversal import entity_in, walk
from kbqa.algebra.types import Type


def leave_out_named(query: Query) -> Query:
    if isinstance(query, Aggregate):
        return replace(query, source=leave_out_named(query.source))
    if isinstance(query, Constant):
        return Exclude(query, ())
    parts = list(walk(query))
    has_superlative = Rank in map(type, parts)
    return Exclude(rewritten(query, _among_rivals) if has_superlative else query, _named(parts))


def _named(parts: list[Query]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(entity_in, parts))))


def _among_rivals(query: Query, _: Type) -> Query:
    if isinstance(query, Rank):
        return replace(query, source=Exclude(query.source, _named(list(walk(query.source)))))
    return query
