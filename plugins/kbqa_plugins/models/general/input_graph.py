"""A question, its mentions and a part of the schema, as the nodes and edges of one graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kbqa.values import Context
from kbqa_plugins.common.embeddings.label_vectors import LabelVectors, QuestionWords
from kbqa_plugins.common.names.value_index import ValueIndex
from kbqa_plugins.common.schemas.outline import Item, Step
from kbqa_plugins.common.schemas.term_phrases import TermPhrase, term_phrases, without_rivals
from kbqa_plugins.models.general import channels, traits
from kbqa_plugins.models.general.grammar import OPERATORS, Action
from kbqa_plugins.models.general.mentions import (
    MOST_MENTIONS,
    Mention,
    mentions_in,
    mentions_of_terms,
)
from kbqa_plugins.models.general.schema_view import SchemaView, items_in

_VECTOR_SCALE = 12.0
_OPERATOR_NUMBERS: dict[Action, int] = {name: number for number, name in enumerate(OPERATORS)}


@dataclass(frozen=True)
class LinkedQuestion:
    """All that is known of a question before a part of the schema is chosen."""

    labels: LabelVectors
    wording: QuestionWords
    word_traits: np.ndarray
    mentions: list[Mention]
    items: list[Item]
    """Best first."""
    terms: Sequence[TermPhrase] = ()
    text: str = ""

    @classmethod
    def of(
        cls, context: Context, wording: QuestionWords, labels: LabelVectors, index: ValueIndex
    ) -> "LinkedQuestion":
        outline, question = labels.outline, context.question
        phrases = term_phrases(question.text, context.links, outline)
        mentions = [
            *mentions_of_terms(phrases, question.text),
            *mentions_in(without_rivals(context.links, phrases), outline, index),
        ]
        # The network was trained on values far more than on subclasses, so a set is shown as one.
        items = [outline.markers.get(i.id, i) for i in items_in(context.vocabulary, outline)]
        word_traits = traits.of_words(question, wording)
        return cls(
            labels, wording, word_traits, mentions[:MOST_MENTIONS], items, phrases, question.text
        )


class InputGraph:
    """The nodes are the words, then the items, then the mentions."""

    def __init__(self, linked: LinkedQuestion, view: SchemaView) -> None:
        self.linked, self.view = linked, view
        self.word_count = len(linked.wording.words)
        nodes: list[Item | Mention] = [*view.items, *view.mentions]
        self.size = self.word_count + len(nodes)
        self.nodes = {node: number for number, node in enumerate(nodes, self.word_count)}
        self.edges, self.covers = channels.edges_of(linked.wording, linked.labels, view)

    @cached_property
    def numbers(self) -> dict[Action, int]:
        """Of each action, as `kbqa.interfaces.StepBatch` counts them."""
        found = dict(_OPERATOR_NUMBERS)
        for node, number in self.nodes.items():
            found[node] = forwards = len(OPERATORS) + 2 * number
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
        return found.reshape(self.size, -1) * _VECTOR_SCALE

    def traits(self) -> np.ndarray:
        return traits.of_nodes(self.linked.word_traits, self.view)

    def common_words(self, numbers: Mapping[str, int]) -> list[int]:
        """An item goes by the last word of its label, such as "id" or "date"."""
        heads = (item.label.rpartition(" ")[2] for item in self.view.items)
        listed = (*self.linked.wording.words, *heads, *[""] * len(self.view.mentions))
        return [numbers.get(word, 0) for word in listed]
