"""A question, its mentions and a part of the schema, as the nodes and edges of one graph."""

from functools import cached_property

import numpy as np

from kbqa_plugins.common.schemas.outline import Item, Step
from kbqa_plugins.models.general import channels, traits
from kbqa_plugins.models.general.earlier import EarlierPart
from kbqa_plugins.models.general.features import Features
from kbqa_plugins.models.general.grammar.choices import Action
from kbqa_plugins.models.general.linked import LinkedQuestion
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.schema_view import SchemaView

_VECTOR_SCALE = 12.0


class InputGraph:
    """The nodes are the words, the items, the mentions, and the parts of the previous plan."""

    def __init__(self, linked: LinkedQuestion, view: SchemaView, features: Features) -> None:
        self.linked, self.view, self.features = linked, view, features
        self.word_count = len(linked.wording.words)
        nodes: list[Item | Mention | EarlierPart] = [*view.items, *view.mentions, *view.earlier]
        self.size = self.word_count + len(nodes)
        self.nodes = {node: number for number, node in enumerate(nodes, self.word_count)}
        self.edges, self.covers = channels.edges_of(linked.wording, linked.labels, view)
        first, last = len(features.operators), len(features.operators) + 2 * self.word_count
        self.source_logits, self.lacking_logits = slice(first, last, 2), slice(first + 1, last, 2)

    @cached_property
    def numbers(self) -> dict[Action, int]:
        """Of each action, as `kbqa.interfaces.StepBatch` counts them."""
        operators = self.features.operators
        found: dict[Action, int] = {name: number for number, name in enumerate(operators)}
        for node, number in self.nodes.items():
            found[node] = forwards = len(operators) + 2 * number
            if isinstance(node, Item):
                found[Step(node)], found[Step(node, True)] = forwards, forwards + 1
        return found

    def class_node(self, name: str) -> int:
        """With no class, the first word stands in."""
        return self.nodes[self.view.outline.classes[name]] if name else 0

    def leads_to(self) -> np.ndarray:
        ends = np.repeat(np.arange(self.size)[:, None], 2, axis=1)
        for item in self.view.items:
            ends[self.nodes[item]] = [
                self.class_node(c) for c in (item.end or item.owner, item.owner)
            ]
        return ends

    def vectors(self) -> np.ndarray:
        """Two a node: a word in context and alone, or the labels of a link's inverse and itself."""
        wording, labels, items = self.linked.wording, self.linked.labels, self.view.items
        found = np.zeros((self.size, 2, wording.in_context.shape[1]), np.float32)
        found[: self.word_count, 0], found[: self.word_count, 1] = wording.in_context, wording.alone
        of_items = found[self.word_count : self.word_count + len(items)]
        of_items[:, 1] = labels.vectors([item.label for item in items])
        for row, item in zip(of_items, items, strict=True):
            if item.back:
                row[0] = labels.vectors([item.back])[0]
        for part in (part for part in self.view.earlier if part.items):
            found[self.nodes[part], 1] = labels.vectors([part.items[0].label])[0]
        return found.reshape(self.size, -1) * _VECTOR_SCALE

    def traits(self) -> np.ndarray:
        return traits.of_nodes(self.linked.word_traits, self.view)[:, self.features.trait_columns]

    def common_words(self) -> list[int]:
        """An item goes by the last word of its label, such as "id" or "date"."""
        heads = (item.label.rpartition(" ")[2] for item in self.view.items)
        listed = (
            *self.linked.wording.words,
            *heads,
            *[""] * (len(self.nodes) - len(self.view.items)),
        )
        return [self.features.words.get(word, 0) for word in listed]
