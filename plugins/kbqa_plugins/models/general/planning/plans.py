"""Chooses, among the plans that a form may have, the flattest that has the form's result."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form
from kbqa.interfaces import KnowledgeBase
from kbqa_plugins.common.schemas.outline import Item, Outline
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.building.forms import FormBuilder
from kbqa_plugins.models.general.building.narrowing import classes_to_state
from kbqa_plugins.models.general.earlier import EarlierPart, keepable
from kbqa_plugins.models.general.grammar.actions import Speller, actions_of, items_of
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.plan import Inexpressible
from kbqa_plugins.models.general.planning.flattening import simplifications
from kbqa_plugins.models.general.planning.planner import Planner
from kbqa_plugins.models.general.planning.ungrouping import ungrouped
from kbqa_plugins.models.general.planning.values import MentionFinder, MentionMaker
from kbqa_plugins.models.general.schema_view import SchemaView

_ROWS_COMPARED = 2000


def _result(form: Form, kb: KnowledgeBase) -> object:
    """A GROUP has a row for the members with no key, which a plan may leave out."""
    rows, total = kb.glimpse(form, _ROWS_COMPARED)
    is_needed = all if "GROUP" in forms.functions_of(form) else any
    filled = (row for row in rows if is_needed(cell is not None for cell in row))
    return total if total > len(rows) else set(map(frozenset, filled))


class FormPlans:
    """Raises `Inexpressible` if the form has no plan at all."""

    def __init__(self, form: Form, values: MentionFinder, items: Sequence[Item] = ()) -> None:
        self._form, self._outline = form, values.outline
        self._nested = Planner(values).plan(ungrouped(form))
        self.items = [*items, *items_of(actions_of(self._nested, self._outline))]
        self._view = SchemaView(self._outline, self.items, values.mentions)
        self._wanted = cache(partial(_result, form, self._outline.kb))

    def __iter__(self) -> Iterator[p.Plan]:
        """The flattest first."""
        return iter(simplifications(self._nested, self._view))

    def check(self, plan: p.Plan) -> None:
        """Raises `Inexpressible` unless the plan gives what the form does."""
        outline = self._outline
        named = {name for name in forms.classes_of(self._form) if name in outline.classes}
        try:
            built = FormBuilder(outline, classes_to_state(plan, named, outline)).form(plan)
            if built != self._form and _result(built, outline.kb) != self._wanted():
                raise Inexpressible("its plan has another result")
        except FormError as error:
            raise Inexpressible(str(error)) from None


def _earlier_plan(form: Form, outline: Outline) -> p.Plan | None:
    try:
        plans = FormPlans(form, MentionMaker(outline))
    except Inexpressible:
        return None
    for plan in plans:
        try:
            plans.check(plan)
        except Inexpressible:
            continue
        return plan
    return None


def earlier_parts(form: Form, outline: Outline) -> list[EarlierPart]:
    """The previous plan as a whole, and then its parts. None at all if the form has no plan."""
    plan, speller = _earlier_plan(form, outline), Speller(outline)
    if plan is None:
        return []
    found = []
    for part in (None, *keepable(plan)):
        if part is None:
            actions = actions_of(plan, outline)
        elif isinstance(part, p.Group):
            actions = list(speller.group(part))
        elif isinstance(part, p.Measure):
            actions = list(speller.measure(part, plan.group.name))
        else:
            actions = list(speller.clause(part, plan.group.name, {}))
        operators = frozenset(each for each in actions if isinstance(each, str))
        mentions = tuple(dict.fromkeys(each for each in actions if isinstance(each, Mention)))
        found.append(EarlierPart(plan, part, operators, tuple(items_of(actions)), mentions))
    return found
