"""Flatter plans that may mean the same. Training takes the flattest with the same result."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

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
    """One that `drops` leaves out what is probably implied, such as the `only` of a lone count."""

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
        once = tuple(step.once() for step in route)
        goal = goal.once() if isinstance(goal, Step) else goal
        return name in self._view.meeting and once in self._view.routes(name, goal)

    def _lifted(self, name: str, some: p.Some) -> list[p.Condition]:
        """The conditions of a nested group, said from outside it."""
        path, group = some.path, some.group
        end = path[-1].end if path else name
        is_narrower = group.name not in self._view.outline.above(end) and not group.name.startswith(
            "?"
        )
        is_named = any(isinstance(c, p.Is) and not c.path for c in group.conditions)
        if not (path or is_narrower or group.by or group.rank or group.thresholds):
            return list(group.conditions)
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
        group = replace(group, conditions=tuple(sorted(dict.fromkeys(conditions), key=_place)))
        taken = [path for measure in (*columns, *group.measures) for path in measure.paths]
        taken += (path for condition in group.conditions for path in _paths(condition))
        kept = (c for c in group.conditions if not (self._drops and _is_implied(c, taken)))
        thresholds = (
            replace(t, measure=self._measure(t.measure, group), operand=self._bound(t, group))
            for t in group.thresholds
        )
        rank = group.rank and replace(group.rank, measure=self._measure(group.rank.measure, group))
        return replace(group, conditions=tuple(kept), thresholds=tuple(thresholds), rank=rank)

    def _bound(self, threshold: p.Threshold, group: p.Group) -> p.Operand:
        bound = threshold.operand
        return self._measure(bound, group) if isinstance(bound, p.Measure) else self._operand(bound)

    def _measure(self, measure: p.Measure, group: p.Group, *, is_alone: bool = True) -> p.Measure:
        """With only those conditions that the group lacks."""
        is_alone = is_alone and len(measure.operands) < 2
        operands = tuple(self._measure(m, group, is_alone=is_alone) for m in measure.operands)
        only = measure.only and self.group(measure.only, (replace(measure, only=None),))
        if only and only.name == group.name:
            own = (c for c in only.conditions if c not in group.conditions)
            limits = (t for t in only.thresholds if t not in group.thresholds)
            only = replace(only, conditions=tuple(own), thresholds=tuple(limits))
            only = _unwrapped(only) if only.clauses and not (is_alone and self._drops) else None
        part = operands[0] if measure.function == "PERCENT" else None
        if part and part.only and replace(part, only=None) == operands[1]:
            return p.Measure("SHARE", operands=(part,))
        return replace(measure, operands=operands, only=only)

    def plan(self, plan: p.Plan) -> p.Plan:
        group, is_total = _unwrapped(plan.group), plan.mode == "TOTALS"
        group = _with_its_rank_lifted(group) if self._drops and not is_total else group
        figures = [part for column in plan.columns for part in column.walk()]
        groups = [self.group(m.only, (m,)) for m in figures if m.only and m.only.name == group.name]
        if is_total and groups and not group.clauses and not group.by:
            shared = (c for c in groups[0].clauses if all(c in g.clauses for g in groups))
            group = reduce(
                p.Group.with_clause, (c for c in shared if not isinstance(c, p.Rank)), group
            )
        group = self.group(group, plan.columns)
        columns = (self._measure(each, group, is_alone=not is_total) for each in plan.columns)
        return p.Plan(plan.mode, group, tuple(columns))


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


def _with_its_rank_lifted(group: p.Group) -> p.Group:
    """The author of the longest book, as the author whose book is the longest."""
    some = group.conditions[0] if len(group.conditions) == 1 and group.is_plain else None
    if not (isinstance(some, p.Some) and some.path and some.path[0].reverse):
        return group
    rank = some.group.rank
    if not (rank and rank.is_by_property and rank.operator in p.EXTREMES):
        return group
    rest = replace(some, group=replace(some.group, rank=None))
    lifted = replace(rank, measure=p.Measure("", some.path + rank.measure.path))
    return replace(group, conditions=(rest,), rank=lifted)


def simplifications(plan: p.Plan, view: SchemaView) -> list[p.Plan]:
    """The flattest first."""
    ways = ((True, True), (True, False), (False, False))
    flatteners = (_Flattener(view, merges=merges, drops=drops) for merges, drops in ways)
    return list(dict.fromkeys([*(each.plan(plan) for each in flatteners), plan]))
