"""The grammar of paths.

A path is written from its goal: first the last step or the entity, which the question names, and
then the route there, which it seldom does.
"""

from collections.abc import Collection

from kbqa_plugins.common.schemas.outline import Step
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.grammar.choices import OPERATORS, Action, Choice, Writing
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.schema_view import SchemaView


class PathGrammar:
    """It offers only the `operators`, which are those that the weights were trained on."""

    def __init__(self, view: SchemaView, operators: Collection[str] = OPERATORS) -> None:
        self._view, self._known = view, frozenset(operators)
        self._steps: dict[object, dict[Action, int]] = {}

    def _operators(self, *names: str) -> dict[Action, int]:
        return {name: 0 for name in names if name in self._known}

    def _reachable(self, focus: str, kinds: tuple[str, ...] = ()) -> dict[Action, int]:
        if (focus, kinds) not in self._steps:
            known, steps = self._view.distances(focus), (*self._view.links, *self._view.values)
            self._steps[focus, kinds] = {
                step: known[step.start]
                for step in steps
                if step.start in known and (not kinds or step.item.kind in kinds)
            }
        return self._steps[focus, kinds]

    def _path(self, goal: str | Step | Mention, focus: str, parent: str) -> Writing[p.Path]:
        """It ends with HERE, or with REPEATED if its links within a class go on to any depth."""
        if isinstance(goal, str) or (isinstance(goal, Mention) and not goal.classes):
            return ()
        routes, taken = self._view.routes(focus, goal), 0
        last, may_repeat = (goal,) if isinstance(goal, Step) else (), self._view.outline.may_repeat
        while True:
            options: dict[Action, int] = {}
            for route in routes:
                action = route[taken] if len(route) > taken else "HERE"
                options.setdefault(action, max(len(route) - taken - 1, 0))
            if "HERE" in options and any(map(may_repeat, routes[0] + last)):
                options |= self._operators("REPEATED")
            action = yield Choice("route", parent, focus, options)
            if action == "REPEATED":
                return tuple(s._replace(repeats=may_repeat(s)) for s in routes[0] + last)
            if isinstance(action, str):
                return routes[0] + last
            routes = [route for route in routes if route[taken : taken + 1] == (action,)]
            focus, taken = action.end, taken + 1
