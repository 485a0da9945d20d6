"""A plan being written, action by action."""

from collections.abc import Iterable

from kbqa_plugins.models.general.grammar.choices import Action
from kbqa_plugins.models.general.grammar.plans import Grammar
from kbqa_plugins.models.general.plan import Plan

_FORCED = ("route", "class")


class Writer:
    """It takes by itself each step of a route that leaves no choice."""

    def __init__(self, grammar: Grammar, actions: Iterable[Action] = ()) -> None:
        self._grammar, self._writing = grammar, grammar.plan()
        self.plan: Plan | None = None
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
