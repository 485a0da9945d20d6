"""Walks a query, and recognises the shapes that backends treat specially."""

from collections.abc import Iterator

from kbqa.algebra.query import Aggregate, Constant, Exclude, Follow, Member, Project, Query, Rank
from kbqa.forms import Chain, Entity, Literal


def walk(query: Query) -> Iterator[Query]:
    """The query and everything in it, the outermost first."""
    pending = [query]
    while pending:
        yield (part := pending.pop())
        pending += reversed([*part.inputs(), *part.measures()])


def is_open(query: Query) -> bool:
    """Whether it has a `Member` that belongs to a measure around it."""
    return isinstance(query, Member) or any(map(is_open, query.inputs()))


def is_count(query: Query) -> bool:
    """Whether it is an `Aggregate` that counts."""
    return isinstance(query, Aggregate) and query.function == "COUNT"


def has_fast_path(query: Query) -> bool:
    """Whether it comes from a classic form, which needs no measure but a path, and no order.

    Such a query is an `Exclude` or the count of one, and so is the source of each `Rank` in it.
    """
    return isinstance(query.source if isinstance(query, Aggregate) else query, Exclude)


def value_in(query: Query) -> Literal | None:
    """The value, if the query is a constant one."""
    return query.term if isinstance(query, Constant) and isinstance(query.term, Literal) else None


def entity_in(query: Query) -> str:
    """The id, if the query is one constant thing."""
    return query.term.id if isinstance(query, Constant) and isinstance(query.term, Entity) else ""


def measure_along(path: Chain) -> Query:
    """The measure for what a path leads to from the member."""
    measure: Query = Member()
    for step in path:
        measure = Follow(measure, step)
    return measure


def path_of(measure: Query) -> Chain | None:
    """The path that a measure follows: empty for the member itself, and None if it is no path."""
    path: Chain = ()
    while isinstance(measure, Follow):
        path, measure = (measure.step, *path), measure.source
    return path if isinstance(measure, Member) else None


def order_of(query: Query) -> Rank | None:
    """What gives the answers or the rows an order, if anything does."""
    members = query.source if isinstance(query, Project) else query
    return members if isinstance(members, Rank) and members.keep != "extremes" else None
