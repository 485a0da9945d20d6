"""Finds the actions that write the plan of a question's gold form."""

from dataclasses import dataclass
from typing import Any

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form
from kbqa.interfaces import KnowledgeBase
from kbqa_plugins.common.schemas.outline import Item, Step
from kbqa_plugins.models.general.actions import actions_of
from kbqa_plugins.models.general.flattening import simplifications
from kbqa_plugins.models.general.from_form import Planner
from kbqa_plugins.models.general.grammar import UNKNOWN, Action, Choice, Grammar, Writer
from kbqa_plugins.models.general.input_graph import LinkedQuestion
from kbqa_plugins.models.general.narrowing import classes_to_state
from kbqa_plugins.models.general.plan import Inexpressible
from kbqa_plugins.models.general.schema_view import SchemaView
from kbqa_plugins.models.general.to_form import FormBuilder


@dataclass(frozen=True)
class Derivation:
    """A question, and the actions that the network should take: none if it has no form."""

    linked: LinkedQuestion
    actions: list[Action]

    @property
    def needed(self) -> list[Item]:
        items = (a.item if isinstance(a, Step) else a for a in self.actions)
        return list(dict.fromkeys(item for item in items if isinstance(item, Item)))


def decisions(actions: list[Action], view: SchemaView) -> list[tuple[Choice, Action]]:
    """The steps that leave a choice. They end in UNKNOWN where the view lacks what is needed."""
    writer, found, number = Writer(Grammar(view)), list[tuple[Choice, Action]](), 0
    while writer.plan is None:
        choice, action = writer.choice, actions[number]
        if action in choice.options:
            forced = writer.take(action)
            if forced == actions[number + 1 : number + 1 + len(forced)]:
                found.append((choice, action))
                number += 1 + len(forced)
                continue
        return [*found, (choice, UNKNOWN)]
    return found


def _result(form: Form, kb: KnowledgeBase) -> object:
    if isinstance(form, forms.Table | forms.Row):
        rows = [tuple(row) for row in kb.rows(form) if any(cell is not None for cell in row)]
    else:
        rows = [(answer,) for answer in kb.execute(form)]
    return {frozenset(row) for row in rows}


def derivation_of(linked: LinkedQuestion, form: Form) -> Derivation:
    """Raises `Inexpressible` unless some plan can be written that has the form's result."""
    outline = linked.labels.outline
    # The plan names a mention, and which of its namesakes is meant is the search's affair.
    first: dict[Any, Any] = {
        value: m.values[0] for m in reversed(linked.mentions) if m.classes for value in m.values
    }
    form = forms.rewrite(form, lambda leaf: first.get(leaf, leaf))
    nested = Planner(outline, linked.mentions).plan(form)
    needed = Derivation(linked, actions_of(nested, outline)).needed
    view = SchemaView(outline, [*linked.items, *needed], linked.mentions)
    named = {part.id for part in forms.walk(form) if isinstance(part, forms.Class)}
    named &= outline.classes.keys()
    wanted, reason = None, "its plan is not well typed"
    for plan in simplifications(nested, view):
        actions = actions_of(plan, outline)
        if decisions(actions, view)[-1][1] == UNKNOWN:
            continue
        reason = "its plan has another result"
        try:
            built = FormBuilder(outline, classes_to_state(plan, named, outline)).form(plan)
            if built != form and wanted is None:
                wanted = _result(form, outline.kb)
            if built == form or _result(built, outline.kb) == wanted:
                return Derivation(linked, actions)
        except (Inexpressible, FormError) as error:
            reason = str(error)
    raise Inexpressible(reason)
