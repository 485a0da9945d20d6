"""A filter on a path with a written bound becomes a look-up, which an index can serve."""

from dataclasses import replace

from kbqa.algebra.query import Combine, Constant, Filter, Follow, Lookup, Query
from kbqa.algebra.rules.rewriting import rewritten
from kbqa.algebra.traversal import path_of, value_in
from kbqa.algebra.types import Type, type_of
from kbqa.forms import Literal
from kbqa.forms.literals import XSD, as_number


def use_lookups(query: Query) -> Query:
    return rewritten(query, _as_lookup)


def _as_lookup(query: Query, member: Type) -> Query:
    if not isinstance(query, Filter) or query.or_missing or not (value := value_in(query.bound)):
        return query
    is_spelt_number = query.test != "eq" and not value.datatype and as_number(value) is not None
    bound = Constant(Literal(value.text, XSD + "double") if is_spelt_number else value)
    path = path_of(query.measure)
    if not path or type_of(query.source, member).loose:
        return replace(query, bound=bound)
    if query.test != "eq":
        return Combine("intersection", query.source, Lookup(path, query.test, bound))
    found: Query = Lookup(path[-1:], "eq", bound)
    for step in reversed(path[:-1]):
        found = Follow(found, step.flipped())
    return Combine("intersection", query.source, found)
