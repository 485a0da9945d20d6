"""Decides which conditions are about the same thing on their way."""

from collections.abc import Sequence
from dataclasses import replace

from kbqa_plugins.common.schemas.outline import Step
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.mentions import Mention

Conditions = Sequence[p.Condition]


def first_link(condition: p.Condition) -> Step | None:
    """The step by which a condition leaves, if others may share it."""
    if isinstance(condition, p.Not):
        return None
    if isinstance(condition, p.Either):
        first = first_link(condition.first)
        return first if first == first_link(condition.second) else None
    return condition.path[0] if condition.path and condition.path[0].end else None


def _beyond(condition: p.Condition) -> p.Condition:
    """The condition without its first link."""
    assert not isinstance(condition, p.Not)
    if isinstance(condition, p.Either):
        return p.Either(_beyond(condition.first), _beyond(condition.second))
    return replace(condition, path=condition.path[1:])


def _is_range(first: p.Test, second: p.Test) -> bool:
    low, high = sorted((first, second), key=lambda test: test.operator)
    if low.operator not in ("ge", "gt") or high.operator not in ("le", "lt"):
        return False
    ends = [end.number if isinstance(end, Mention) else None for end in (low.operand, high.operand)]
    return ends[0] is None or ends[1] is None or ends[0] <= ends[1]


def _is_of_any_year(test: p.Test) -> bool:
    """As "in March" is, which "last year" may narrow."""
    period = test.operand.period if isinstance(test.operand, Mention) else None
    return bool(period and period.names)


def _clash(first: p.Condition, second: p.Condition) -> bool:
    """Whether they cannot be about one thing: "has a cat and a dog"."""
    if isinstance(first, p.Is) and isinstance(second, p.Is):
        return first.path == second.path
    if isinstance(first, p.Test) and isinstance(second, p.Test):
        is_one_time = _is_of_any_year(first) != _is_of_any_year(second)
        return first.path == second.path and not (is_one_time or _is_range(first, second))
    return isinstance(first, p.Some) and isinstance(second, p.Some) and first.path == second.path


def branches(conditions: Conditions) -> list[tuple[Step, list[p.Condition]]]:
    found: list[tuple[Step, list[p.Condition]]] = []
    for condition in conditions:
        if step := first_link(condition):
            rest = _beyond(condition)
            sharing = (
                inner for s, inner in found if s == step and not any(_clash(rest, c) for c in inner)
            )
            if (inner := next(sharing, None)) is None:
                found.append((step, inner := []))
            inner.append(rest)
    return found


def inherited(conditions: Conditions, step: Step) -> list[p.Condition]:
    """Those that hold of what lies along the step, for a measure that goes the same way."""
    sharing = [inner for other, inner in branches(conditions) if other == step]
    return sharing[0] if len(sharing) == 1 else []
