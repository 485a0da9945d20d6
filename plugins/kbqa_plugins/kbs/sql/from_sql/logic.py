"""Builds conditions, each in its simplest shape."""

from dataclasses import replace

from kbqa.forms import Literal
from kbqa_plugins.kbs.sql.from_sql.traversal import is_aggregated, sources_in
from kbqa_plugins.kbs.sql.from_sql.tree import (
    ALWAYS,
    NEVER,
    NULL,
    AllOf,
    AnyOf,
    Call,
    Case,
    Cell,
    Condition,
    Exists,
    Null,
    Present,
    Selection,
    Test,
    Total,
    Unless,
    Value,
)


def conjuncts(*conditions: Condition) -> tuple[Condition, ...]:
    found: list[Condition] = []
    for each in conditions:
        found += conjuncts(*each.parts) if isinstance(each, AllOf) else (each,)
    return tuple(dict.fromkeys(found))


def all_of(*conditions: Condition) -> Condition:
    parts = conjuncts(*conditions)
    return parts[0] if len(parts) == 1 else AllOf(parts)


def any_of(*conditions: Condition) -> Condition:
    found: list[Condition] = []
    for each in conditions:
        found += each.parts if isinstance(each, AnyOf) else (each,)
    parts = tuple(dict.fromkeys(found))
    return parts[0] if len(parts) == 1 else AnyOf(parts)


def unless(condition: Condition) -> Condition:
    if condition in (ALWAYS, NEVER):
        return NEVER if condition == ALWAYS else ALWAYS
    return condition.condition if isinstance(condition, Unless) else Unless(condition)


def present(value: Value) -> Condition:
    """The condition that it is not NULL."""
    if isinstance(value, Literal | Null):
        return NEVER if value == NULL else ALWAYS
    if isinstance(value, Total) and value.function == "COUNT":
        return ALWAYS
    if isinstance(value, Case):
        if value.is_complete and all(present(then) == ALWAYS for _, then in value.branches):
            return ALWAYS
        return any_of(*(all_of(test, present(then)) for test, then in value.branches))
    if isinstance(value, Call) and value.function not in ("DIV", "PERCENT"):
        parts = [present(operand) for operand in value.operands]
        if value.function != "ELSE":
            return all_of(*parts)
        return ALWAYS if ALWAYS in parts else any_of(*parts)
    return Present(value)


def exists(selection: Selection) -> Condition:
    """If one equality ties it to the query around it, the same is said more simply by IN."""
    if is_aggregated(selection) or selection.offset:
        return Exists(selection)
    rows = replace(selection, columns=(), order=(), limit=None, is_distinct=False)
    ties = [each for each in rows.where if not set(sources_in(each)) <= set(rows.sources)]
    rest = replace(rows, where=tuple(each for each in rows.where if each not in ties))
    match ties:
        case [Test("eq", Cell() as left, Cell() as right)] if not sources_in(rest):
            own, other = (left, right) if left.source in rows.sources else (right, left)
            if own.source in rows.sources:
                return Test("eq", other, replace(rest, columns=(own,)))
    return Exists(rows)


def needed_cells(part: object) -> set[Cell]:
    """The cells without which a condition is not met, or a value is NULL."""
    match part:
        case Cell():
            return {part}
        case Test(_, left, right):
            return needed_cells(left) | needed_cells(right)
        case Present(value):
            return needed_cells(value)
        case Call(function, operands) if function != "ELSE":
            return set().union(*map(needed_cells, operands))
        case AllOf(parts):
            return set().union(*map(needed_cells, parts))
        case AnyOf(parts) if parts:
            return set.intersection(*map(needed_cells, parts))
    return set()
