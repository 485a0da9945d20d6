"""A written or computed value is no term of the graph: 2 equals a stored 2.0 without being it.

Wherever such values meet another set, this rule writes out the test `eq`. A backend can then match
by identity everywhere else.
"""

from kbqa.algebra.query import Combine, Filter, Follow, Lookup, Member, Query, Reach
from kbqa.algebra.rules.rewriting import rewritten
from kbqa.algebra.types import Type, type_of


def match_by_value(query: Query) -> Query:
    return rewritten(query, _with_test)


def _with_test(query: Query, member: Type) -> Query:
    if isinstance(query, Follow) and type_of(query.source, member).loose:
        if isinstance(query.source, Combine) and query.source.operation == "union":
            sides = (_with_test(Follow(side, query.step), member) for side in query.source.inputs())
            return Combine("union", *sides)
        return Lookup((query.step.flipped(),), "eq", query.source)
    if isinstance(query, Reach) and type_of(query.source, member).loose:
        first = _with_test(Follow(query.source, query.step), member)
        return Combine("union", first, Reach(first, query.step))
    if not isinstance(query, Combine) or query.operation == "union":
        return query
    left, right = query.left, query.right
    is_left_loose, is_right_loose = type_of(left, member).loose, type_of(right, member).loose
    if not (is_left_loose or is_right_loose):
        return query
    if query.operation == "difference":
        return Combine("difference", left, Filter(left, Member(), "eq", right))
    kept, other = (left, right) if is_right_loose else (right, left)
    return Filter(kept, Member(), "eq", other)
