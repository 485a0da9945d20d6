"""A plan as the actions that write it, the forced ones included."""

from collections.abc import Iterator

from kbqa_plugins.common.schemas.outline import Outline
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.grammar import MOST_CLAUSES, Action


def actions_of(plan: p.Plan, outline: Outline) -> list[Action]:
    def path(steps: p.Path) -> list[Action]:
        return [steps[-1], *steps[:-1], "HERE"] if steps else ["SELF"]

    def measure(given: p.Measure) -> list[Action]:
        return [*filter(None, [given.function]), *path(given.path)]

    def operand(given: p.Operand | None) -> Iterator[Action]:
        if isinstance(given, p.Subquery):
            yield given.function
            yield from group(given.group)
        elif given is not None:
            yield given

    def condition(given: p.Condition) -> Iterator[Action]:
        if isinstance(given, p.Not):
            yield from ("NOT", *condition(given.condition))
        elif isinstance(given, p.Either):
            yield from ("OR", *condition(given.first), *condition(given.second))
        elif isinstance(given, p.Is):
            yield given.mention
            if given.mention.classes:
                yield from given.path
                yield "HERE"
        elif isinstance(given, p.Some):
            yield from (*path(given.path), "WHERE", *group(given.group))
        else:
            yield from (*path(given.path), given.operator, *operand(given.operand))

    def group(given: p.Group) -> Iterator[Action]:
        if given.name not in outline.classes:
            raise p.Inexpressible("nothing gives the class of one of its sets")
        yield given.by or outline.classes[given.name]
        for each in given.conditions:
            yield from condition(each)
        for limit in given.thresholds:
            yield from ("HAVING", *measure(limit.measure), limit.operator, *operand(limit.operand))
        if rank := given.rank:
            yield from (rank.operator, *operand(rank.count), *measure(rank.measure))
        if len(given.conditions) + len(given.thresholds) + bool(rank) != MOST_CLAUSES:
            yield "END"  # A full group ends by itself.

    columns = [action for column in plan.columns for action in measure(column)]
    return [plan.mode, *group(plan.group), *columns, *(["END"] if columns else [])]
