"""The grammar of measures: paths, aggregates, and calculations with them."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Literal, TypeAlias

from kbqa_plugins.common.schemas.outline import Item, Step
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.earlier import EarlierPart
from kbqa_plugins.models.general.grammar.choices import Action, Choice, Writing, near
from kbqa_plugins.models.general.grammar.paths import PathGrammar
from kbqa_plugins.models.general.mentions import Mention

Scope: TypeAlias = Literal["all", "member", "row"]
"""A figure of all members is an aggregate, one of a row has none, and a member's may be either."""

SUMMED, ORDERED = ("number", "clock"), ("number", "clock", "date")
_KINDS_TAKEN: dict[str, tuple[str, ...]] = {
    "COUNT": (),
    "SUM": SUMMED,
    "AVG": SUMMED,
    "MEDIAN": SUMMED,
    "MIN": ORDERED,
    "MAX": ORDERED,
}
_DEEPEST = 3


class MeasureGrammar(PathGrammar, ABC):
    @abstractmethod
    def _group(self, head: Item | Step, parent: str, depth: int) -> Writing[p.Group]: ...

    @abstractmethod
    def _heads(self, parent: str, *, things: bool, focus: str = "") -> Choice: ...

    def _calculations(self, focus: str, scope: Scope, depth: int) -> dict[Action, int]:
        """What may start a figure that is no path."""
        found = self._operators(*p.ARITHMETIC) if depth < _DEEPEST else {}
        if scope != "row":
            found |= self._operators(*p.FUNCTIONS, "ONLY", "SHARE")
        if scope == "all":
            return found | self._operators("APART")
        has_dates = self._reachable(focus, ("date",))
        return found | (self._operators(*p.SPANS, "YEAR") if has_dates else {})

    def _kept(self, group: p.Group, *kinds: type) -> dict[Action, int]:
        """The parts of the previous plan that are of these kinds, and have a place here."""
        parts = (each for each in self._view.earlier if isinstance(each.part, kinds))
        return near(each for each in parts if each.within(group, self._view.way))

    def _measure(self, slot: str, parent: str, group: p.Group) -> Writing[p.Measure | None]:
        focus, options = group.name, near(("END",) if slot == "further column" else ())
        scope: Scope = "all" if parent == "TOTALS" else "member"
        options |= self._calculations(focus, scope, 0)
        if scope == "all" and group.by and "OF_EACH" not in self._known:
            options = {name: 0 for name in options if name in ("END", "COUNT")}
        if parent == "LIST" and "YEAR" in options:
            options |= self._operators(*p.PERIODS)
        if parent not in ("TOTALS", "HAVING"):
            kinds: tuple[str, ...] = ORDERED if parent in (*p.EXTREMES, *p.PLACES) else ()
            is_sortable = not kinds or group.keys or (group.by and group.by.item.kind in kinds)
            options |= self._reachable(focus, kinds) | near(("SELF",) if is_sortable else ())
        options |= self._kept(group, p.Measure)
        action = yield Choice(slot, parent, focus, options)
        if action == "END":
            return None
        return (yield from self._figure(action, parent, group, scope, 0))

    def _term(
        self, slot: str, parent: str, group: p.Group, scope: Scope, depth: int
    ) -> Writing[p.Measure]:
        """An operand of arithmetic, or the second side of a comparison."""
        options = self._calculations(group.name, scope, depth)
        if scope != "all":
            options |= self._reachable(group.name, ORDERED if parent == "ITS" else SUMMED)
        if parent != "ITS":
            options |= near(m for m in self._view.mentions if m.kind == "number")
            options |= self._operators("ONE", "TWO")
        action = yield Choice(slot, parent, group.name, options)
        return (yield from self._figure(action, parent, group, scope, depth))

    def _figure(
        self, action: Any, parent: str, group: p.Group, scope: Scope, depth: int
    ) -> Writing[p.Measure]:
        """The measure that starts with this action."""
        if isinstance(action, EarlierPart):
            kept = action.within(group, self._view.way)
            assert isinstance(kept, p.Measure)
            return kept
        if isinstance(action, Mention) or action in p.NUMERALS:
            return p.Measure("NUMBER", number=action)
        if action in p.FUNCTIONS:
            return (yield from self._aggregate(action, group, scope, depth))
        if action in ("ONLY", "SHARE", "APART"):
            return (yield from self._narrowed(action, group, scope, depth))
        operands = []
        if action in p.ARITHMETIC:
            for slot in ("first term", "second term"):
                operands.append((yield from self._term(slot, action, group, scope, depth + 1)))
        elif action in (*p.SPANS, *p.PERIODS):
            for _ in range(1 + (action in p.SPANS)):
                operands.append((yield from self._date(action, group.name)))
        else:
            return p.Measure("", (yield from self._path(action, group.name, parent)))
        return p.Measure(action, operands=tuple(operands))

    def _date(self, parent: str, focus: str) -> Writing[p.Measure]:
        options = self._reachable(focus, ("date",)) | self._operators("TODAY")
        action = yield Choice("date", parent, focus, options)
        if action == "TODAY":
            return p.Measure("TODAY")
        return p.Measure("", (yield from self._path(action, focus, parent)))

    def _aggregate(
        self, function: str, group: p.Group, scope: Scope, depth: int
    ) -> Writing[p.Measure]:
        focus, is_of_values = group.name, scope == "all" and group.by
        options = {} if is_of_values else dict(self._reachable(focus, _KINDS_TAKEN[function]))
        if function == "COUNT":
            options |= near(("SELF",) if scope == "all" or group.by or group.keys else ())
        elif depth < _DEEPEST:
            options |= {} if is_of_values else self._calculations(focus, "row", depth)
            options |= self._operators("OF_EACH") if scope == "all" else {}
        action = yield Choice("target", function, focus, options)
        if action == "OF_EACH":
            inner = yield Choice("measure", action, focus, self._operators(*p.FUNCTIONS))
            operand = yield from self._aggregate(inner, group, "member", depth + 1)
        else:
            operand = yield from self._figure(action, function, group, "row", depth + 1)
        if operand.function:
            return p.Measure(function, operands=(operand,))
        return replace(operand, function=function)

    def _narrowed(
        self, operator: str, group: p.Group, scope: Scope, depth: int
    ) -> Writing[p.Measure]:
        head = self._view.outline.classes[group.name]
        if operator == "APART":
            heads = self._heads(operator, things=True, focus=group.name)
            others = near(h for h in heads.options if isinstance(h, Item) and h is not head)
            head = yield heads._replace(options=others)
        only = yield from self._group(head, operator, 1)
        of = only if operator == "APART" else group
        functions = ("COUNT", "SUM") if operator == "SHARE" else p.FUNCTIONS
        function = yield Choice("measure", operator, of.name, self._operators(*functions))
        figure = yield from self._aggregate(function, of, scope, depth)
        figure = replace(figure, only=only if only.clauses or operator == "APART" else None)
        return p.Measure("SHARE", operands=(figure,)) if operator == "SHARE" else figure

    def _key(self, operator: str, group: p.Group) -> Writing[p.Key]:
        options = dict(self._reachable(group.name))
        options |= self._operators(*p.PERIODS) if self._reachable(group.name, ("date",)) else {}
        action = yield Choice("key", operator, group.name, options)
        return p.Key(operator, (yield from self._figure(action, operator, group, "row", 0)))
