"""Finds the classes that a form must state, because a step alone would reach other things too.

If printers and labs are both `in` a building, "the building with the most printers" must say
Printer. A question that names no class, as in "the company with the most staff", means them all.
"""

from collections.abc import Iterator, Sequence, Set

import numpy as np

from kbqa_plugins.common.english.stems import stem, telling_words
from kbqa_plugins.common.names.link_scores import INFLECTED
from kbqa_plugins.common.schemas.outline import ANYTHING, Item, Outline, Step
from kbqa_plugins.models.general.actions import actions_of
from kbqa_plugins.models.general.input_graph import LinkedQuestion
from kbqa_plugins.models.general.plan import Plan

_SYNONYM = 0.65  # cosine
_CLEARLY_CLOSER = 0.1


def _stems(label: str) -> frozenset[str]:
    return frozenset(map(stem, telling_words(label)))


def _by_synonym(
    classes: Sequence[Item], words: np.ndarray, linked: LinkedQuestion
) -> Iterator[str]:
    """Such as Lab, for "laboratories"."""
    cosines = linked.wording.alone[words] @ linked.labels.vectors([c.label for c in classes]).T
    for row in cosines:
        best = classes[int(row.argmax())]
        is_clear = row.max() > _SYNONYM and (row > row.max() - _CLEARLY_CLOSER).sum() == 1
        if is_clear and " " not in best.label:
            yield best.id


def named_classes(linked: LinkedQuestion, items: Sequence[Item]) -> set[str]:
    """Among the items. "Laser printers" names LaserPrinter, and then not Printer."""
    wording = linked.wording
    classes = [i for i in items if i.kind == "class" and not i.id.startswith(ANYTHING)]
    free = np.ones(len(wording.words), bool)
    for mention in linked.mentions:
        if mention.score >= INFLECTED and " " in mention.text:
            free &= ~wording.within(mention.span)
    said = [wording.stems[number] for number in np.flatnonzero(free)]
    labels = [(c.id, _stems(text)) for c in classes for text in (c.label, *c.wordings)]
    found = [(name, own) for name, own in labels if own and own.issubset(said)]
    named = {
        name
        for name, own in found
        if min(map(said.count, own)) > 1 or not any(own < other for _, other in found)
    }
    unknown = free & wording.is_content & [s not in linked.labels.stems for s in wording.stems]
    return named.union(_by_synonym(classes, unknown, linked) if classes else ())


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
    spent = frozenset[str]().union(*(_stems(step.item.label) for step in steps))
    spare = [name for name in named - used if not _stems(outline.classes[name].label) <= spent]
    found = {}
    for step in (step for step in steps if step.end):
        narrower = [name for name in spare if step.end in outline.above(name)]
        if step.end in named:
            if _reaches_others(step, outline):
                found[step] = step.end
        elif len(narrower) == 1:
            found[step] = narrower[0]
    return found
