"""Flatter plans that may mean the same. Training takes the flattest with the same result."""

from collections.abc import Iterator
from dataclasses import replace

from kbqa_plugins.common.schemas.outline import Step
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.schema_view import SchemaView

_LAST = 10**6


def _place(condition: p.Condition) -> int:
    """Where the question first mentions one of its values."""
    if isinstance(condition, p.Not):
        return _place(condition.condition)
    if isinstance(condition, p.Either):
        return min(_place(condition.first), _place(condition.second))
    if isinstance(condition, p.Some):
        return min(map(_place, condition.group.conditions), default=_LAST)
    value = condition.mention if isinstance(condition, p.Is) else condition.operand
    if isinstance(value, p.Subquery):
        return min(map(_place, value.group.conditions), default=_LAST)
    return value.span[0] if isinstance(value, Mention) and value.span else _LAST


def _paths(condition: p.Condition) -> Iterator[p.Path]:
    if isinstance(condition, p.Either):
        yield from (*_paths(condition.first), *_paths(condition.second))
    elif not isinstance(condition, p.Not):
        yield condition.path


class _Flattener:
    def __init__(self, view: SchemaView, *, merges: bool, drops: bool) -> None:
        self._view, self._merges, self._drops = view, merges, drops

    def _is_writable(self, name: str, condition: p.Condition) -> bool:
        if isinstance(condition, p.Not):
            return self._is_writable(name, condition.condition)
        if isinstance(condition, p.Either):
            return all(self._is_writable(name, c) for c in (condition.first, condition.second))
        goal: Step | Mention
        if isinstance(condition, p.Is) and condition.mention.classes:
            route, goal = condition.path, condition.mention
        elif condition.path:
            route, goal = condition.path[:-1], condition.path[-1]
        else:
            return True
        return name in self._view.meeting and route in self._view.routes(name, goal)

    def _lifted(self, name: str, some: p.Some) -> list[p.Condition]:
        """The conditions of a nested group, said from outside it."""
        path, group = some.path, some.group
        end = path[-1].end if path else name
        is_narrower = group.name not in self._view.outline.above(end) and not group.name.startswith(
            "?"
        )
        is_named = any(isinstance(c, p.Is) and not c.path for c in group.conditions)
        if (
            not group.is_plain
            or not group.conditions
            or (is_narrower and not is_named and not self._drops)
        ):
            return [some]
        is_negated = any(isinstance(c, p.Not) for c in group.conditions)
        if is_negated and any(map(self._view.outline.fans_out, path)):
            return [some]
        if len(group.conditions) > 1 and not self._merges:
            return [some]
        lifted = [
            replace(c, path=())
            if isinstance(c, p.Is) and not c.mention.classes
            else p.prefixed(path, c)
            for c in group.conditions
        ]
        return lifted if all(self._is_writable(name, c) for c in lifted) else [some]

    def _single(self, name: str, condition: p.Condition) -> p.Condition:
        flat = self._condition(name, condition)
        if len(flat) == 1:
            return flat[0]
        return p.Some((), p.Group(name, None, tuple(sorted(flat, key=_place))))

    def _operand(self, operand: p.Operand) -> p.Operand:
        if isinstance(operand, p.Subquery):
            return replace(operand, group=self.group(operand.group))
        return operand

    def _condition(self, name: str, condition: p.Condition) -> list[p.Condition]:
        if isinstance(condition, p.Not):
            return [p.Not(self._single(name, condition.condition))]
        if isinstance(condition, p.Either):
            sides = (self._single(name, c) for c in (condition.first, condition.second))
            return [p.Either(*sorted(sides, key=_place))]
        if isinstance(condition, p.Some):
            return self._lifted(name, replace(condition, group=self.group(condition.group)))
        if isinstance(condition, p.Test) and condition.operand is not None:
            return [replace(condition, operand=self._operand(condition.operand))]
        return [condition]

    def group(self, group: p.Group, columns: tuple[p.Measure, ...] = ()) -> p.Group:
        conditions = [c for each in group.conditions for c in self._condition(group.name, each)]
        conditions = sorted(dict.fromkeys(conditions), key=_place)
        thresholds = tuple(replace(t, operand=self._operand(t.operand)) for t in group.thresholds)
        group = replace(group, conditions=tuple(conditions), thresholds=thresholds)
        measures = [*columns, *(t.measure for t in thresholds)]
        measures += [group.rank.measure] if group.rank else []
        taken = [m.path for m in measures] + [path for c in conditions for path in _paths(c)]
        kept = tuple(c for c in conditions if not (self._drops and _is_implied(c, taken)))
        return replace(group, conditions=kept)


def _is_implied(condition: p.Condition, taken: list[p.Path]) -> bool:
    """Whether it asks only that a path exists which something else goes along anyway."""
    if not (isinstance(condition, p.Some) and condition.group == p.Group(condition.group.name)):
        return False
    size = len(condition.path)
    return bool(size) and sum(path[:size] == condition.path for path in taken) > 1


def _unwrapped(group: p.Group) -> p.Group:
    """A group that only holds another of the same things."""
    inner = group.conditions[0] if len(group.conditions) == 1 and group.is_plain else None
    return inner.group if isinstance(inner, p.Some) and not inner.path else group


def simplifications(plan: p.Plan, view: SchemaView) -> list[p.Plan]:
    """The flattest first."""
    ways = ((True, True), (True, False), (False, False))
    flatteners = (_Flattener(view, merges=merges, drops=drops) for merges, drops in ways)
    groups = (each.group(_unwrapped(plan.group), plan.columns) for each in flatteners)
    return list(dict.fromkeys([*(replace(plan, group=group) for group in groups), plan]))
