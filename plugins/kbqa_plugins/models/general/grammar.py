"""The typed grammar of plans: at each step, the actions that may come next.

A path is written from its goal: first the last step or the entity, which the question names, and
then the route there, which it seldom does.
"""

from collections.abc import Generator, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias, TypeVar

from kbqa_plugins.common.names.link_scores import ABSENT
from kbqa_plugins.common.schemas.outline import Item, Step
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.schema_view import SchemaView
from kbqa_plugins.models.general.subjects import Subject

Action: TypeAlias = str | Step | Item | Mention

UNKNOWN = "UNKNOWN"
MODES = ("LIST", "TOTALS", "ASK")
OPERATORS = (
    *("START", UNKNOWN, "END", "SELF", "HERE", "NOT", "OR", "HAVING", "WHERE", "ANY", "VALUES"),
    *(*MODES, *p.COMPARISONS, *p.TEXT_TESTS, *p.FUNCTIONS, *p.EXTREMES, *p.CUTS, *p.ORDERS),
    *(*p.NUMERALS, *p.FLAGS),
)
SLOTS = (
    *("mode", "head", "class", "clause", "condition", "route", "test", "operand", "count"),
    *("measure", "further column", "target"),
)

_DEEPEST = 4
MOST_CLAUSES = 8
_MOST_COLUMNS = 8
_SUMMED, _ORDERED = ("number", "clock"), ("number", "clock", "date")
_KINDS_TAKEN: dict[str, tuple[str, ...]] = {
    "COUNT": (),
    "SUM": _SUMMED,
    "AVG": _SUMMED,
    "MIN": _ORDERED,
    "MAX": _ORDERED,
}
_FORCED = ("route", "class")


class Choice(NamedTuple):
    slot: str
    parent: str
    focus: str
    """The class that the plan is about here; empty at the start."""
    options: Mapping[Action, int]
    """Each with its distance from the focus."""


T = TypeVar("T")
Writing: TypeAlias = Generator[Choice, Any, T]


def _near(actions: Iterable[Action]) -> dict[Action, int]:
    return dict.fromkeys(actions, 0)


class Grammar:
    """With a `subject`, it allows only plans that list or count that class."""

    def __init__(
        self, view: SchemaView, subject: Subject | None = None, *, may_deny: bool = True
    ) -> None:
        self._view, self._subject, self._may_deny = view, subject, may_deny
        self._steps: dict[object, dict[Action, int]] = {}
        self._starts: dict[str, dict[Action, int]] = {}

    def plan(self) -> Writing[p.Plan]:
        subject = self._subject
        modes = (("TOTALS",) if subject.is_counted else ("LIST",)) if subject else MODES
        mode = yield Choice("mode", "START", "", _near(modes))
        own = _near([self._view.outline.classes[subject.name]]) if subject else None
        head = yield Choice("head", mode, "", own) if own else self._heads(mode, things=True)
        group = yield from self._group(head, mode, 0)
        if subject and subject.is_counted:
            return p.Plan(mode, group, (p.Measure("COUNT"),))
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
        return Choice("head", parent, focus, _near((*classes, *view.values)))

    def _reachable(self, focus: str, kinds: tuple[str, ...] = ()) -> dict[Action, int]:
        if (focus, kinds) not in self._steps:
            known, steps = self._view.distances(focus), (*self._view.links, *self._view.values)
            self._steps[focus, kinds] = {
                step: known[step.start]
                for step in steps
                if step.start in known and (not kinds or step.item.kind in kinds)
            }
        return self._steps[focus, kinds]

    def _conditions(self, focus: str) -> dict[Action, int]:
        """What may start one."""
        if focus not in self._starts:
            found = self._reachable(focus) | _near((*["NOT"] * self._may_deny, "OR", "SELF"))
            known = self._view.distances(focus)
            found |= {step: known[step.start] for step in self._view.markers if step.start in known}
            for mention in self._view.mentions:
                if mention.kind == "text" and mention.score <= ABSENT:
                    found[mention] = 0
                elif (distance := self._view.distance(focus, mention.classes)) is not None:
                    found[mention] = distance
            self._starts[focus] = found
        return self._starts[focus]

    def _group(self, head: Item | Step, parent: str, depth: int) -> Writing[p.Group]:
        group = p.Group(head.start, head) if isinstance(head, Step) else p.Group(head.id)
        ranks = (*p.EXTREMES, *p.CUTS, *(p.ORDERS if parent == "LIST" else ()))
        for _ in range(MOST_CLAUSES):
            options = self._conditions(group.name) if depth < _DEEPEST else {}
            options = options | _near(("END", "HAVING", *(() if group.rank else ranks)))
            action = yield Choice("clause", parent, group.name, options)
            if action == "END":
                break
            if action == "HAVING":
                threshold = yield from self._threshold(group, depth)
                group = replace(group, thresholds=(*group.thresholds, threshold))
            elif action in ranks:
                group = replace(group, rank=(yield from self._rank(action, group)))
            else:
                condition = yield from self._condition(action, group.name, parent, depth)
                group = replace(group, conditions=(*group.conditions, condition))
        return group

    def _threshold(self, group: p.Group, depth: int) -> Writing[p.Threshold]:
        measure = yield from self._measure("measure", "HAVING", group)
        assert measure is not None
        operator = yield Choice("test", "HAVING", group.name, _near(p.COMPARISONS))
        is_own = measure.function in ("MIN", "MAX")
        item = measure.path[-1].item if is_own else None
        return p.Threshold(
            measure, operator, (yield from self._operand(item, operator, group.name, depth))
        )

    def _rank(self, operator: str, group: p.Group) -> Writing[p.Rank]:
        count = None
        if operator in p.CUTS:
            counts = _near(mention for mention in self._view.mentions if mention.is_count)
            count = yield Choice("count", operator, group.name, counts)
        measure = yield from self._measure("measure", operator, group)
        assert measure is not None
        return p.Rank(operator, measure, count)

    def _measure(self, slot: str, parent: str, group: p.Group) -> Writing[p.Measure | None]:
        focus, options = group.name, _near(("END",) if slot == "further column" else ())
        is_total = parent == "TOTALS"
        options |= _near(("COUNT",) if is_total and group.by else p.FUNCTIONS)
        if parent not in ("TOTALS", "HAVING"):
            kinds: tuple[str, ...] = _ORDERED if parent in p.EXTREMES else ()
            is_sortable = not kinds or (group.by and group.by.item.kind in kinds)
            options |= self._reachable(focus, kinds) | _near(("SELF",) if is_sortable else ())
        action = yield Choice(slot, parent, focus, options)
        if action == "END":
            return None
        function = action if action in p.FUNCTIONS else ""
        if function:
            kinds = _KINDS_TAKEN[function]
            options = {} if is_total and group.by else self._reachable(focus, kinds)
            counts_itself = function == "COUNT" and (is_total or group.by)
            action = yield Choice(
                "target", function, focus, options | _near(("SELF",) if counts_itself else ())
            )
        return p.Measure(function, (yield from self._path(action, focus, function or parent)))

    def _path(self, goal: str | Step | Mention, focus: str, parent: str) -> Writing[p.Path]:
        if isinstance(goal, str) or (isinstance(goal, Mention) and not goal.classes):
            return ()
        routes, taken = self._view.routes(focus, goal), 0
        while True:
            options: dict[Action, int] = {}
            for route in routes:
                action = route[taken] if len(route) > taken else "HERE"
                options.setdefault(action, max(len(route) - taken - 1, 0))
            action = yield Choice("route", parent, focus, options)
            if isinstance(action, str):
                return routes[0] + ((goal,) if isinstance(goal, Step) else ())
            routes = [route for route in routes if route[taken : taken + 1] == (action,)]
            focus, taken = action.end, taken + 1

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
        tests += p.COMPARISONS if item and item.kind in _ORDERED else ()
        tests = ["eq"] if path[-1:] and path[-1] in self._view.markers else tests
        operator = yield Choice("test", parent, there, _near(tests))
        if operator == "WHERE":
            classes = self._view.outline.classes
            narrower = _near(classes[name] for name in self._view.meeting[there])
            head = yield Choice("class", operator, there, narrower)
            return p.Some(path, (yield from self._group(head, operator, depth + 1)))
        if operator == "ANY":
            return p.Test(path, operator)
        operand = yield from self._operand(item or "name", operator, there, depth)
        return p.Test(path, operator, operand)

    def _operand(
        self, item: Item | str | None, operator: str, focus: str, depth: int
    ) -> Writing[p.Operand]:
        """`item` has the values that are tested: it is "name" for names, and None for a total."""
        kind = item.kind if isinstance(item, Item) else item or "number"
        terms = [m for m in self._view.mentions if m.is_term and operator == "eq"]
        own = _near(m for m in terms if isinstance(item, Item) and item.id in m.held)
        if isinstance(item, Item) and Step(item) in self._view.markers:
            named: p.Operand = yield Choice("operand", operator, focus, own)
            return named
        others = [m for m in self._view.mentions if not m.is_term]
        if isinstance(item, Item) and self._view.outline.is_totalled(item):
            others = [m for m in others if not (m.is_year and operator == "eq")]
        options = own | _near(m for m in others if fits(m, kind, operator))
        if isinstance(item, Item) and not self._view.outline.sample(item).has_digits:
            options = _near(
                m for m in self._view.mentions if m in options and _may_be_words(m, item)
            )
        if operator in p.COMPARISONS and kind != "name":
            options |= _near(p.NUMERALS if kind == "number" else ())
            has_flags = isinstance(item, Item) and self._view.outline.sample(item).flags
            options |= _near(p.FLAGS if operator == "eq" and has_flags else ())
            functions = p.FUNCTIONS if kind in _SUMMED else ("MIN", "MAX") * (kind == "date")
            options |= _near(("VALUES", *functions) if depth < _DEEPEST else ())
        action = yield Choice("operand", operator, focus, options)
        if action != "VALUES" and action not in p.FUNCTIONS:
            operand: p.Operand = action
            return operand
        head = yield self._heads(action, things=action == "COUNT", focus=focus)
        return p.Subquery(action, (yield from self._group(head, action, depth + 1)))


def _may_be_words(mention: Mention, item: Item) -> bool:
    return mention.kind in ("text", "entity") or item.id in mention.held or mention.text.isalpha()


def fits(mention: Mention, kind: str, operator: str) -> bool:
    if operator in p.TEXT_TESTS or kind == "name":
        return True
    if kind in ("text", "boolean"):
        return mention.kind != "entity"
    return mention.kind == kind or (kind == "date" and mention.is_year)


class Writer:
    """A plan being written. It takes by itself each step that leaves no choice."""

    def __init__(self, grammar: Grammar, actions: Iterable[Action] = ()) -> None:
        self._grammar, self._writing = grammar, grammar.plan()
        self.plan: p.Plan | None = None
        self.choice = next(self._writing)
        self.actions: list[Action] = []
        for action in actions:
            self.take(action)

    def take(self, action: Action) -> list[Action]:
        """Returns the forced actions that followed."""
        self.actions.append(action)
        forced: list[Action] = []
        try:
            while (
                len((choice := self._writing.send(action)).options) == 1 and choice.slot in _FORCED
            ):
                forced.append(action := next(iter(choice.options)))
            self.choice = choice
        except StopIteration as stop:
            self.plan = stop.value
        return forced

    def copy(self) -> "Writer":
        return Writer(self._grammar, self.actions)
