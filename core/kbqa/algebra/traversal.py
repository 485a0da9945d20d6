"""Walks a query, and recognises the shapes that backends treat specially."""

from collections.abc import Iterator

from kbqa.algebra.query import (
    Aggregate,
    Compare,
    Constant,
    Exclude,
    Filter,
    Follow,
    Groups,
    Key,
    Member,
    Project,
    Query,
    Rank,
    Reach,
)
from kbqa.forms import Chain, Entity, Literal


def walk(query: Query) -> Iterator[Query]:
    """The query and everything in it, the outermost first."""
    pending = [query]
    while pending:
        yield (part := pending.pop())
        pending += reversed([*part.inputs(), *part.measures()])


def is_open(query: Query) -> bool:
    """Whether it has a `Member` or a `Key` that belongs to a measure around it."""
    return isinstance(query, Member | Key) or any(map(is_open, query.inputs()))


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


def along(source: Query, path: Chain) -> Query:
    """What a path leads to from the source."""
    for step in path:
        source = (
            Reach(source, step._replace(repeats=False)) if step.repeats else Follow(source, step)
        )
    return source


def measure_along(path: Chain) -> Query:
    """The measure for what a path leads to from the member."""
    return along(Member(), path)


def groups_of(query: Query) -> Groups | None:
    """If the query's members are groups, where they come from."""
    while isinstance(query, Filter | Compare | Rank):
        query = query.source
    return query if isinstance(query, Groups) else None


def path_of(measure: Query) -> Chain | None:
    """The path that a measure follows: empty for the member itself, and None if it is no path."""
    path: Chain = ()
    while isinstance(measure, Follow):
        path, measure = (measure.step, *path), measure.source
    return path if isinstance(measure, Member) else None


def order_of(query: Query) -> Rank | None:
    """What gives the answers or the rows an order, if anything does. Its `per` keys sort first."""
    members = query.source if isinstance(query, Project) else query
    is_ordered = isinstance(members, Rank) and members.keep != "extremes" and not members.nth
    return members if isinstance(members, Rank) and is_ordered else None
