"""Applies a change to every node of a query."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from kbqa.algebra.query import Project, Query
from kbqa.algebra.types import UNKNOWN, Type, type_of


def rewritten(
    query: Query, change: Callable[[Query, Type], Query], member: Type = UNKNOWN
) -> Query:
    """The innermost nodes are changed first. `change` also gets the type of their `Member`."""
    parts: dict[str, Any] = {
        name: rewritten(getattr(query, name), change, member) for name in query.input_fields
    }
    if query.measure_field:
        measured = type_of(parts["source"], member)
        measures = tuple(rewritten(each, change, measured) for each in query.measures())
        parts[query.measure_field] = measures if isinstance(query, Project) else measures[0]
    if any(part is not getattr(query, name) for name, part in parts.items()):
        query = replace(query, **parts)
    return change(query, member)
