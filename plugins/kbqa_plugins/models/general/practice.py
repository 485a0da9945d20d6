"""Draws a lesson anew each time it is used: another part of the schema, or one that lacks it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kbqa.forms import Literal
from kbqa_plugins.common.names.link_scores import ABSENT
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.models.general.batches import Place, Progress
from kbqa_plugins.models.general.grammar import UNKNOWN
from kbqa_plugins.models.general.lessons import Lesson, decisions
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.scene import Scene
from kbqa_plugins.models.general.view import View

_RANK_NOISE = 12  # places
_OF_CLASSES = 0.2


@dataclass(frozen=True)
class Exercise:
    scene: Scene
    places: list[Place]
    answers: list[int]


def _without(relation: str, mention: Mention) -> Mention:
    """As the linker would have found it, had the graph lacked the relation."""
    if relation not in mention.held:
        return mention
    held = {name: values for name, values in mention.held.items() if name != relation}
    if held or mention.kind != "text":
        return replace(mention, held=held)
    return replace(mention, held={}, score=ABSENT, values=(Literal(mention.text),))


def _drawn(
    ranked: Sequence[Item], needed: list[Item], size: int, chance: random.Random
) -> list[Item]:
    places = {item: place + chance.gauss(0, _RANK_NOISE) for place, item in enumerate(ranked)}
    chosen, classes = dict.fromkeys(needed), {c for i in needed for c in (i.owner, i.end) if c}
    relations = sum(item.kind != "class" for item in needed)
    for item in sorted(places, key=places.__getitem__):
        if relations + len(classes) >= size:
            break
        relations += item.kind != "class" and item not in chosen
        classes.update(filter(None, (item.owner, item.end)))
        chosen[item] = None
    return list(chosen)


def _hidden(items: list[Item], lesson: Lesson, chance: random.Random) -> list[str]:
    """A relation that the lesson needs, or at times a class with all of its relations."""
    named = {name for mention in lesson.reading.mentions for name in mention.classes}
    classes = [i.id for i in lesson.needed if i.kind == "class" and i.id not in named]
    if classes and chance.random() < _OF_CLASSES:
        name = chance.choice(classes)
        hidden = [item.id for item in items if name in (item.owner, item.end)]
        if any(item.id not in hidden for item in items):
            return hidden
    relations = [item.id for item in lesson.needed if item.kind != "class"]
    return chance.sample(relations, min(1, len(relations)))


def exercise(
    lesson: Lesson, chance: random.Random | None = None, size: int = 0, hides: bool = False
) -> Exercise:
    """Without `chance`, on all of its vocabulary. If it `hides`, something needed is taken out."""
    reading, needed = lesson.reading, lesson.needed
    items, mentions = [*reading.items, *needed], reading.mentions
    if chance:
        items = _drawn(reading.items, needed, size, chance)
        hidden = _hidden(items, lesson, chance) if hides else []
        items = [item for item in items if item.id not in hidden]
        for name in hidden:
            mentions = [_without(name, mention) for mention in mentions]
    view = View(reading.labels.outline, items, mentions)
    scene = Scene(reading, view)
    progress, places, answers = Progress.at_start(scene), [], []
    for choice, action in decisions(lesson.actions or [UNKNOWN], view):
        places.append((choice, progress))
        answers.append(scene.numbers[action])
        progress = progress.after(action, scene)
    return Exercise(scene, places, answers)
