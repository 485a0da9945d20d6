"""Applies a change to every node of a query."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from kbqa.algebra.query import Query
from kbqa.algebra.types import UNKNOWN, Type, type_of


def with_parts(query: Query, names: tuple[str, ...], change: Callable[[Query], Query]) -> Query:
    """The node with `change` applied to each query in these fields."""
    parts: dict[str, Any] = {}
    for name in names:
        held = getattr(query, name)
        new = tuple(map(change, held)) if isinstance(held, tuple) else change(held)
        if new is not held:
            parts[name] = new
    return replace(query, **parts) if parts else query


def rewritten(
    query: Query, change: Callable[[Query, Type], Query], member: Type = UNKNOWN
) -> Query:
    """The innermost nodes are changed first. `change` also gets the type of their `Member`."""
    query = with_parts(query, query.input_fields, lambda part: rewritten(part, change, member))
    if query.measure_fields:
        own = type_of(query.inputs()[0], member)
        query = with_parts(query, query.measure_fields, lambda m: rewritten(m, change, own))
    return change(query, member)
