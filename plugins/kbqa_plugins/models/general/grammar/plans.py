"""The grammar of whole plans: their groups, conditions and operands."""

from collections.abc import Collection
from typing import Any

from kbqa_plugins.common.names.link_scores import ABSENT
from kbqa_plugins.common.schemas.outline import Item, Step
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.earlier import EarlierPart
from kbqa_plugins.models.general.grammar.choices import (
    KEYS,
    MODES,
    MOST_CLAUSES,
    OPERATORS,
    Action,
    Choice,
    Writing,
    near,
)
from kbqa_plugins.models.general.grammar.measures import ORDERED, SUMMED, MeasureGrammar
from kbqa_plugins.models.general.mentions import Mention, fits
from kbqa_plugins.models.general.schema_view import SchemaView

_DEEPEST = 4
_MOST_COLUMNS = 8
_CONDITIONS = (p.Test, p.Is, p.Some, p.Not, p.Either)


class Grammar(MeasureGrammar):
    def __init__(self, view: SchemaView, operators: Collection[str] = OPERATORS) -> None:
        super().__init__(view, operators)
        self._starts: dict[str, dict[Action, int]] = {}

    def plan(self) -> Writing[p.Plan]:
        mode = yield Choice("mode", "START", "", near(MODES))
        group = yield from self._group((yield self._heads(mode, things=True)), mode, 0)
        columns: list[p.Measure] = []
        while mode != "ASK" and len(columns) < _MOST_COLUMNS:
            slot = "further column" if columns else "measure"
            column = yield from self._measure(slot, mode, group)
            if column is None:
                break
            columns.append(column)
        return p.Plan(mode, group, tuple(columns))

    def _heads(self, parent: str, *, things: bool, focus: str = "") -> Choice:
        view = self._view
        classes = (view.outline.classes[name] for name in view.classes if things)
        return Choice("head", parent, focus, near((*classes, *view.values)))

    def _conditions(self, focus: str) -> dict[Action, int]:
        """What may start one."""
        if focus not in self._starts:
            found = self._reachable(focus) | near(("NOT", "OR", "SELF"))
            known = self._view.distances(focus)
            found |= {step: known[step.start] for step in self._view.markers if step.start in known}
            for mention in self._view.mentions:
                if mention.kind == "text" and mention.score <= ABSENT:
                    found[mention] = 0
                elif (distance := self._view.distance(focus, mention.classes)) is not None:
                    found[mention] = distance
            self._starts[focus] = found
        return self._starts[focus]

    def _clauses(self, group: p.Group, parent: str, depth: int) -> dict[Action, int]:
        """What may start one, or end them."""
        options = self._conditions(group.name) if depth < _DEEPEST else {}
        options = options | near(("END", "HAVING"))
        if not (group.rank or parent == "SHARE"):
            orders = p.ORDERS if parent == "LIST" else ()
            options |= self._operators(*p.EXTREMES, *p.CUTS, *p.PLACES, *orders)
        if not depth:
            ranks = () if group.rank else (p.Rank,)
            options |= self._operators(*KEYS) if parent != "ASK" else {}
            options |= self._kept(group, *_CONDITIONS, p.Threshold, p.Key, p.Group, *ranks)
        return options

    def _group(self, head: Item | Step, parent: str, depth: int) -> Writing[p.Group]:
        group = p.Group(head.start, head) if isinstance(head, Step) else p.Group(head.id)
        for _ in range(MOST_CLAUSES):
            action = yield Choice("clause", parent, group.name, self._clauses(group, parent, depth))
            if action == "END":
                break
            group = group.with_clause((yield from self._clause(action, group, parent, depth)))
        return group

    def _clause(self, action: Any, group: p.Group, parent: str, depth: int) -> Writing[p.Clause]:
        if isinstance(action, EarlierPart):
            kept = action.within(group, self._view.way)
            assert kept is not None and not isinstance(kept, p.Measure)
            return kept
        if action == "HAVING":
            return (yield from self._threshold(group, depth))
        if action in KEYS:
            return (yield from self._key(action, group))
        if action in (*p.EXTREMES, *p.CUTS, *p.PLACES, *p.ORDERS):
            return (yield from self._rank(action, group))
        return (yield from self._condition(action, group.name, parent, depth))

    def _threshold(self, group: p.Group, depth: int) -> Writing[p.Threshold]:
        measure = yield from self._measure("measure", "HAVING", group)
        assert measure is not None
        operator = yield Choice("test", "HAVING", group.name, near(p.COMPARISONS))
        is_own = measure.function in ("MIN", "MAX") and measure.path
        item = measure.path[-1].item if is_own else None
        options = self._operands(item, operator, depth) | self._operators(p.USUAL, "ITS")
        operand = yield from self._operand(options, operator, group, depth)
        return p.Threshold(measure, operator, operand)

    def _rank(self, operator: str, group: p.Group) -> Writing[p.Rank]:
        count = None
        if operator in (*p.CUTS, *p.PLACES):
            counts = near(mention for mention in self._view.mentions if mention.is_count)
            count = yield Choice("count", operator, group.name, counts)
        measure = yield from self._measure("measure", operator, group)
        assert measure is not None
        return p.Rank(operator, measure, count)

    def _condition(self, action: Any, focus: str, parent: str, depth: int) -> Writing[p.Condition]:
        if action in ("NOT", "OR"):
            parts = []
            for _ in range(1 + (action == "OR")):
                inner = yield Choice("condition", action, focus, self._conditions(focus))
                parts.append((yield from self._condition(inner, focus, action, depth)))
            return p.Not(*parts) if action == "NOT" else p.Either(parts[0], parts[1])
        path = yield from self._path(action, focus, parent)
        if isinstance(action, Mention):
            return p.Is(path, action)
        item = path[-1].item if path and not path[-1].end else None
        there = focus if not path else path[-1].end or path[-1].start
        tests = ["eq", *p.TEXT_TESTS, "ANY" if item else "WHERE"]
        tests += p.COMPARISONS if item and item.kind in ORDERED else ()
        tests = ["eq"] if path[-1:] and path[-1] in self._view.markers else tests
        operator = yield Choice("test", parent, there, near(tests))
        if operator == "WHERE":
            classes = self._view.outline.classes
            narrower = near(classes[name] for name in self._view.meeting[there])
            head = yield Choice("class", operator, there, narrower)
            return p.Some(path, (yield from self._group(head, operator, depth + 1)))
        if operator == "ANY":
            return p.Test(path, operator)
        options = self._operands(item or "name", operator, depth)
        if item and item.kind in ORDERED and operator in p.COMPARISONS:
            options |= self._operators("ITS")
        operand = yield from self._operand(options, operator, p.Group(there), depth)
        return p.Test(path, operator, operand)

    def _operands(self, item: Item | str | None, operator: str, depth: int) -> dict[Action, int]:
        """`item` has the values that are tested: it is "name" for names, and None for a total."""
        kind = item.kind if isinstance(item, Item) else item or "number"
        terms = [m for m in self._view.mentions if m.is_term and operator == "eq"]
        own = near(m for m in terms if isinstance(item, Item) and item.id in m.held)
        if isinstance(item, Item) and Step(item) in self._view.markers:
            return own
        others = [m for m in self._view.mentions if not m.is_term]
        if isinstance(item, Item) and self._view.outline.is_totalled(item):
            others = [m for m in others if not (m.is_year and operator == "eq")]
        options = own | near(m for m in others if fits(m, kind, operator))
        if isinstance(item, Item) and not self._view.outline.sample(item).has_digits:
            options = near(
                m for m in self._view.mentions if m in options and _may_be_words(m, item)
            )
        if operator in p.COMPARISONS and kind != "name":
            options |= near(p.NUMERALS if kind == "number" else ())
            has_flags = isinstance(item, Item) and self._view.outline.sample(item).flags
            options |= near(p.FLAGS if operator == "eq" and has_flags else ())
            functions = p.FUNCTIONS if kind in SUMMED else ("MIN", "MAX") * (kind == "date")
            options |= self._operators("VALUES", *functions) if depth < _DEEPEST else {}
        return options

    def _operand(
        self, options: dict[Action, int], operator: str, group: p.Group, depth: int
    ) -> Writing[p.Operand]:
        action = yield Choice("operand", operator, group.name, options)
        if action == "ITS":
            return (yield from self._term("second term", action, group, "member", 1))
        if action != "VALUES" and action not in p.FUNCTIONS:
            operand: p.Operand = action
            return operand
        head = yield self._heads(action, things=action == "COUNT", focus=group.name)
        return p.Subquery(action, (yield from self._group(head, action, depth + 1)))


def _may_be_words(mention: Mention, item: Item) -> bool:
    return mention.kind in ("text", "entity") or item.id in mention.held or mention.text.isalpha()
