"""Finds the actions that write the plan of a question's gold form."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from kbqa import forms
from kbqa.forms import Form
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.models.general.grammar.actions import actions_of, items_of
from kbqa_plugins.models.general.grammar.choices import OPERATORS, UNKNOWN, Action, Choice
from kbqa_plugins.models.general.grammar.plans import Grammar
from kbqa_plugins.models.general.grammar.writer import Writer
from kbqa_plugins.models.general.linked import LinkedQuestion
from kbqa_plugins.models.general.plan import Inexpressible
from kbqa_plugins.models.general.planning.plans import FormPlans
from kbqa_plugins.models.general.planning.values import MentionFinder
from kbqa_plugins.models.general.schema_view import SchemaView


@dataclass(frozen=True)
class Derivation:
    """A question, and the actions that the network should take: none if it has no form."""

    linked: LinkedQuestion
    actions: list[Action]

    @property
    def needed(self) -> list[Item]:
        return items_of(self.actions)


def decisions(
    actions: list[Action], view: SchemaView, operators: Collection[str] = OPERATORS
) -> list[tuple[Choice, Action]]:
    """The steps that leave a choice. They end in UNKNOWN where the view lacks what is needed."""
    writer, found, number = Writer(Grammar(view, operators)), list[tuple[Choice, Action]](), 0
    while writer.plan is None:
        choice, action = writer.choice, actions[number] if number < len(actions) else UNKNOWN
        if action in choice.options:
            forced = writer.take(action)
            if forced == actions[number + 1 : number + 1 + len(forced)]:
                found.append((choice, action))
                number += 1 + len(forced)
                continue
        return [*found, (choice, UNKNOWN)]
    return found


def derivation_of(
    linked: LinkedQuestion, form: Form, operators: Collection[str] = OPERATORS
) -> Derivation:
    """Raises `Inexpressible` unless some plan can be written that has the form's result."""
    outline = linked.labels.outline
    # The plan names a mention, and which of its namesakes is meant is the search's affair.
    first: dict[Any, Any] = {
        value: m.values[0] for m in reversed(linked.mentions) if m.classes for value in m.values
    }
    form = forms.rewrite(form, lambda leaf: first.get(leaf, leaf))
    plans = FormPlans(form, MentionFinder(outline, linked.mentions), linked.items)
    view, reason = linked.view(plans.items), "its plan is not well typed"
    for plan in plans:
        kept = {each.within(plan.group, view.way): each for each in linked.earlier}
        actions = actions_of(plan, outline, kept)
        if decisions(actions, view, operators)[-1][1] != UNKNOWN:
            try:
                plans.check(plan)
            except Inexpressible as error:
                reason = str(error)
                continue
            return Derivation(linked, actions)
    raise Inexpressible(reason)
