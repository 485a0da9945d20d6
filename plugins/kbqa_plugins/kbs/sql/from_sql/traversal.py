"""One walk and one rewrite for every part of a query, and what they find."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from typing import Any, TypeVar

from kbqa_plugins.kbs.sql.from_sql.tree import (
    Cell,
    Derived,
    Node,
    Selection,
    Source,
    Total,
)

_Part = TypeVar("_Part")
_CLOSED = (Selection, Total, Derived)


def parts_of(part: object) -> tuple[object, ...]:
    if isinstance(part, Node):
        return tuple(vars(part).values())
    return part if isinstance(part, tuple) else ()


def walk(part: object, stop_at: tuple[type, ...] = ()) -> Iterator[object]:
    """It and all that it holds, but nothing inside those of the types to stop at."""
    pending = [part]
    while pending:
        yield (found := pending.pop())
        if not isinstance(found, stop_at):
            pending += reversed(parts_of(found))


def changed(part: _Part, change: Callable[[Any], Any]) -> _Part:
    """A copy, in which whatever `change` gives something for is replaced by that."""
    found: Any = change(part)
    if found is None:
        found = part
        if type(part) is tuple:  # A relation is a tuple too, and stays whole.
            found = tuple(changed(each, change) for each in parts_of(part))
        elif isinstance(part, Node):
            node: Any = part
            held = {f.name: changed(getattr(node, f.name), change) for f in fields(node)}
            found = replace(node, **held)
    copy: _Part = found
    return copy


def substituted(part: _Part, others: Mapping[Any, Any]) -> _Part:
    return changed(part, others.get)


def with_results(selection: Selection, change: Callable[[Any], Any]) -> Selection:
    """With its columns, its HAVING and its order `changed`."""
    columns, having, order = changed((selection.columns, selection.having, selection.order), change)
    return replace(selection, columns=columns, having=having, order=order)


def sources_in(part: object) -> list[Source]:
    """Those that it names, less those of its own subqueries."""
    found: list[Source] = []
    for each in walk(part, (Selection,)):
        if isinstance(each, Selection):
            found += (source for source in sources_in(parts_of(each)) if source not in each.sources)
        elif isinstance(each, Source):
            found.append(each)
    return list(dict.fromkeys(found))


def totals_in(part: object) -> list[Total]:
    """Its own aggregates, and not those of its subqueries."""
    return [each for each in walk(part, _CLOSED) if isinstance(each, Total)]


def bare_cells(part: object) -> list[Cell]:
    """The cells outside its aggregates and subqueries."""
    return [each for each in walk(part, _CLOSED) if isinstance(each, Cell)]


def is_aggregated(selection: Selection) -> bool:
    return bool(selection.keys or totals_in((selection.columns, selection.having, selection.order)))
