"""All that is known of a question before a part of the schema is chosen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from kbqa.values import Context
from kbqa_plugins.common.embeddings.label_vectors import LabelVectors, QuestionWords
from kbqa_plugins.common.english.periods import outside_periods, periods_in
from kbqa_plugins.common.names.value_index import ValueIndex
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.common.schemas.term_phrases import TermPhrase, term_phrases, without_rivals
from kbqa_plugins.models.general import traits
from kbqa_plugins.models.general.earlier import EarlierPart
from kbqa_plugins.models.general.mentions import (
    MOST_MENTIONS,
    Mention,
    mentions_in,
    mentions_of_periods,
    mentions_of_terms,
)
from kbqa_plugins.models.general.planning.plans import earlier_parts
from kbqa_plugins.models.general.schema_view import SchemaView, items_in


@dataclass(frozen=True)
class LinkedQuestion:
    labels: LabelVectors
    wording: QuestionWords
    word_traits: np.ndarray
    mentions: list[Mention]
    """Those of the previous form come last."""
    items: list[Item]
    """Best first."""
    terms: Sequence[TermPhrase] = ()
    earlier: Sequence[EarlierPart] = ()

    @classmethod
    def of(
        cls, context: Context, wording: QuestionWords, labels: LabelVectors, index: ValueIndex
    ) -> "LinkedQuestion":
        outline, question, text = labels.outline, context.question, context.question.text
        phrases = term_phrases(text, context.links, outline)
        periods = periods_in(text, context.links, [each.span for each in phrases])
        links = outside_periods(without_rivals(context.links, phrases), [*periods])
        mentions = [
            *mentions_of_terms(phrases, text),
            *mentions_of_periods(periods, text),
            *mentions_in(links, outline, index),
        ][:MOST_MENTIONS]
        # A set that the owner defined is shown as a value, which is how questions use it.
        items = [outline.markers.get(i.id, i) for i in items_in(context.vocabulary, outline)]
        earlier = earlier_parts(question.after, outline) if question.after else []
        mentions += earlier[0].mentions if earlier else ()
        word_traits = traits.of_words(question, wording)
        return cls(labels, wording, word_traits, mentions, items, phrases, earlier)

    def view(self, items: Iterable[Item], mentions: Sequence[Mention] | None = None) -> SchemaView:
        """Of these items, and those that the previous plan used."""
        used = self.earlier[0].items if self.earlier else ()
        mentions = self.mentions if mentions is None else mentions
        return SchemaView(self.labels.outline, [*items, *used], mentions, self.earlier)
