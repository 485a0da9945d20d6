"""Finds the classes that a form must state, because a step alone would reach other things too.

If printers and labs are both `in` a building, "the building with the most printers" must say
Printer. A question that names no class, as in "the company with the most staff", means them all.
"""

from collections.abc import Set

from kbqa_plugins.common.english.stems import stem, telling_words
from kbqa_plugins.common.schemas.outline import Item, Outline, Step
from kbqa_plugins.models.general.grammar.actions import actions_of
from kbqa_plugins.models.general.plan import Plan


def stems_of(label: str) -> frozenset[str]:
    return frozenset(map(stem, telling_words(label)))


def _reaches_others(step: Step, outline: Outline) -> bool:
    return any(
        outline.meet(other.start, step.start) and step.end not in outline.above(other.end)
        for other in (Step(item, step.reverse) for item in outline.by_relation[step.item.id])
    )


def classes_to_state(plan: Plan, named: Set[str], outline: Outline) -> dict[Step, str]:
    """For those links of the plan that need one, the class of what they lead to."""
    actions = actions_of(plan, outline)
    steps = [action for action in actions if isinstance(action, Step)]
    used = {action.id for action in actions if isinstance(action, Item)}
    used |= {name for step in steps for name in (step.start, step.end)}
    # In "the manager of Ann", the word is the relation's, though Manager may be a class too.
    spent = frozenset[str]().union(*(stems_of(step.item.label) for step in steps))
    spare = [name for name in named - used if not stems_of(outline.classes[name].label) <= spent]
    found = {}
    for step in (step for step in steps if step.end):
        narrower = [name for name in spare if step.end in outline.above(name)]
        if step.end in named:
            if _reaches_others(step, outline):
                found[step] = step.end
        elif len(narrower) == 1:
            found[step] = narrower[0]
    return found
