"""A plan as the actions that write it, the forced ones included."""

from collections.abc import Iterator, Mapping

from kbqa_plugins.common.schemas.outline import Item, Outline, Step
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.earlier import EarlierPart
from kbqa_plugins.models.general.grammar.choices import MOST_CLAUSES, Action

Kept = Mapping[p.Clause | p.Measure | None, EarlierPart]


def _route(steps: p.Path, whole: p.Path) -> list[Action]:
    last = "REPEATED" if any(step.repeats for step in whole) else "HERE"
    return [*(step.once() for step in steps), last]


def _path(steps: p.Path) -> list[Action]:
    return [steps[-1].once(), *_route(steps[:-1], steps)] if steps else ["SELF"]


class Speller:
    """`name` is always the class that the plan is about at that place."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline

    def measure(self, given: p.Measure, name: str, *, is_share: bool = False) -> Iterator[Action]:
        if given.function == "SHARE":
            yield from self.measure(given.operands[0], name, is_share=True)
            return
        if given.only and given.only.name != name:
            yield from ("APART", *self.group(given.only))
        elif given.only or is_share:
            yield from ("SHARE" if is_share else "ONLY", *self._clauses(given.only or p.Group("")))
        yield from filter(None, [given.number or given.function])
        if given.function in p.FUNCTIONS and given.operands and given.operands[0].aggregates:
            yield "OF_EACH"
        for operand in given.operands:
            yield from self.measure(operand, name)
        if not (given.operands or given.function in ("NUMBER", "TODAY")):
            yield from _path(given.path)

    def _operand(self, given: p.Operand | None, name: str) -> Iterator[Action]:
        if isinstance(given, p.Subquery):
            yield from (given.function, *self.group(given.group))
        elif isinstance(given, p.Measure):
            yield from ("ITS", *self.measure(given, name))
        elif given is not None:
            yield given

    def clause(self, given: p.Clause, name: str, kept: Kept) -> Iterator[Action]:
        def measure(own: p.Measure) -> Iterator[Action]:
            return iter([kept[own]]) if own in kept else self.measure(own, name)

        if given in kept:
            yield kept[given]
        elif isinstance(given, p.Threshold):
            yield from ("HAVING", *measure(given.measure), given.operator)
            yield from self._operand(given.operand, name)
        elif isinstance(given, p.Rank):
            yield from (given.operator, *self._operand(given.count, name), *measure(given.measure))
        elif isinstance(given, p.Key):
            yield from (given.operator, *self.measure(given.measure, name))
        else:
            yield from self._condition(given)

    def _condition(self, given: p.Condition) -> Iterator[Action]:
        if isinstance(given, p.Not):
            yield from ("NOT", *self._condition(given.condition))
        elif isinstance(given, p.Either):
            yield from ("OR", *self._condition(given.first), *self._condition(given.second))
        elif isinstance(given, p.Is):
            yield given.mention
            yield from _route(given.path, given.path) if given.mention.classes else ()
        elif isinstance(given, p.Some):
            yield from (*_path(given.path), "WHERE", *self.group(given.group))
        else:
            there = given.path[-1].start if given.path else ""
            yield from (*_path(given.path), given.operator, *self._operand(given.operand, there))

    def _clauses(self, given: p.Group, kept: Kept | None = None) -> Iterator[Action]:
        for clause in given.clauses:
            yield from self.clause(clause, given.name, kept or {})
        if len(given.clauses) != MOST_CLAUSES:
            yield "END"  # A full group ends by itself.

    def group(self, given: p.Group, kept: Kept | None = None) -> Iterator[Action]:
        if given.name not in self._outline.classes:
            raise p.Inexpressible("nothing gives the class of one of its sets")
        yield given.by or self._outline.classes[given.name]
        yield from self._clauses(given, kept)


def actions_of(plan: p.Plan, outline: Outline, kept: Kept | None = None) -> list[Action]:
    """`kept` has the clauses and columns that can be taken from the previous plan."""
    speller, kept = Speller(outline), kept or {}
    found = [plan.mode, *speller.group(plan.group, kept)]
    for column in plan.columns:
        found += [kept[column]] if column in kept else speller.measure(column, plan.group.name)
    return found + ["END"] * bool(plan.columns)


def items_of(actions: list[Action]) -> list[Item]:
    items = (a.item if isinstance(a, Step) else a for a in actions)
    return list(dict.fromkeys(item for item in items if isinstance(item, Item)))
