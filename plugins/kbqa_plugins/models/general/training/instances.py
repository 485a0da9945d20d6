"""Pairs a derivation with a part of the schema, which training draws anew each time.

At times the part lacks something that the question needs, and the right action is UNKNOWN.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kbqa.forms import Literal
from kbqa_plugins.common.names.link_scores import ABSENT
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.models.general.batches import Place, Progress
from kbqa_plugins.models.general.derivations import Derivation, decisions
from kbqa_plugins.models.general.features import Features
from kbqa_plugins.models.general.grammar.choices import UNKNOWN, Action
from kbqa_plugins.models.general.input_graph import InputGraph
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.training.targets import lacking_words

_RANK_NOISE = 12  # places
_OF_CLASSES = 0.2


@dataclass(frozen=True)
class Instance:
    """The network's input, each decision that it faces, and the right action."""

    graph: InputGraph
    places: list[Place]
    actions: list[Action]
    lacking: np.ndarray | None = None
    """If the question has no form: the words of which one at least is the cause."""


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


def _hidden(items: list[Item], derivation: Derivation, chance: random.Random) -> list[str]:
    """A relation that the derivation needs, or at times a class with all of its relations."""
    named = {name for mention in derivation.linked.mentions for name in mention.classes}
    classes = [i.id for i in derivation.needed if i.kind == "class" and i.id not in named]
    if classes and chance.random() < _OF_CLASSES:
        name = chance.choice(classes)
        hidden = [item.id for item in items if name in (item.owner, item.end)]
        if any(item.id not in hidden for item in items):
            return hidden
    relations = [item.id for item in derivation.needed if item.kind != "class"]
    return chance.sample(relations, min(1, len(relations)))


def instance_of(
    derivation: Derivation,
    features: Features,
    chance: random.Random | None = None,
    size: int = 0,
    hides: bool = False,
) -> Instance:
    """Without `chance`, on all of its vocabulary. If it `hides`, something needed is taken out."""
    linked, needed = derivation.linked, derivation.needed
    items, mentions, hidden = [*linked.items, *needed], linked.mentions, list[str]()
    if chance:
        items = _drawn(linked.items, needed, size, chance)
        hidden = _hidden(items, derivation, chance) if hides and not linked.earlier else []
        items = [item for item in items if item.id not in hidden]
        for name in hidden:
            mentions = [_without(name, mention) for mention in mentions]
    graph = InputGraph(linked, linked.view(items, mentions), features)
    progress, places, actions = Progress.at_start(graph), [], []
    for choice, action in decisions(derivation.actions, graph.view, features.operators):
        places.append((choice, progress))
        actions.append(action)
        progress = progress.after(action, graph)
    if actions[-1] != UNKNOWN:
        return Instance(graph, places, actions)
    gone = [item for item in needed if item.id in hidden]
    whole = InputGraph(linked, linked.view(needed), features) if needed else graph
    kept = [item for item in needed if item not in gone]
    return Instance(graph, places, actions, lacking_words(whole, gone, kept))
