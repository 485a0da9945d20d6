"""A look-up whose bound depends on the member becomes a filter on the set that it narrows.

Otherwise every subject of the relation would be tried against every member.
"""

from typing import cast

from kbqa.algebra.query import Combine, Comparison, Filter, Lookup, Query
from kbqa.algebra.rules.rewriting import rewritten
from kbqa.algebra.traversal import is_open, measure_along
from kbqa.algebra.types import Type


def correlate(query: Query) -> Query:
    return rewritten(query, _as_filter)


def _as_filter(query: Query, _: Type) -> Query:
    if isinstance(query, Combine) and query.operation == "intersection":
        for kept, other in ((query.left, query.right), (query.right, query.left)):
            if isinstance(other, Lookup) and is_open(other):
                test = cast(Comparison, other.test)  # The other tests take constants.
                return Filter(kept, measure_along(other.path), test, other.bound)
    return query
