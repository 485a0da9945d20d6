"""The parts of the previous plan, which the plan of a follow-up question can keep as they are."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.mentions import Mention

Ways = Callable[[str, str], p.Path | None]
"""The shortest way from one class to another."""


@dataclass(frozen=True, eq=False)
class EarlierPart:
    """A clause or a computed column of the previous plan, or else its whole group: "those"."""

    plan: p.Plan
    part: p.Clause | p.Measure | p.Group | None
    """None for the plan itself, which only tells the network what was asked."""
    operators: frozenset[str]
    items: tuple[Item, ...]
    """In the order in which they are written, so the first is what it is about."""
    mentions: tuple[Mention, ...]

    def within(self, group: p.Group, ways: Ways) -> p.Clause | p.Measure | None:
        """What it becomes in a plan about this group. None if it has no place there."""
        old, part = self.plan.group, self.part
        way = ways(group.name, old.name)
        if way is None or part is None:
            return None
        if isinstance(part, p.Group):
            if part.by:
                return p.moved(way, p.Test((part.by,), "eq", p.Subquery("VALUES", part)))
            return p.Some(way, part)
        if isinstance(part, p.Measure):
            return None if part.is_plain else p.moved_measure(way, part)  # It is soon rewritten.
        if isinstance(part, p.Key):
            return replace(part, measure=p.moved_measure(way, part.measure))
        if isinstance(part, p.Rank | p.Threshold):
            return None if way else part
        return p.moved(way, part)


def keepable(plan: p.Plan) -> Iterator[p.Clause | p.Measure | p.Group]:
    """A column that is only a path is as easily written again."""
    group = plan.group
    yield from group.clauses
    figures = (*plan.columns, *(m for m in group.measures if m.aggregates or m.operands))
    yield from dict.fromkeys(figure for figure in figures if figure.function)
    if (group.thresholds or group.rank) and not group.keys:
        is_only_sorted = group.rank and group.rank.operator in p.ORDERS
        yield replace(group, rank=None) if is_only_sorted else group
