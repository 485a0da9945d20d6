"""The `ner_facc1` linker."""

from collections.abc import Iterator

from pydantic import Field, PositiveInt

from kbqa.text import name_words, word_spans, words
from kbqa.values import EntityLink, Links, Question
from kbqa_plugins.common.english.stop_words import STOP_WORDS
from kbqa_plugins.common.names.mentions import overlap
from kbqa_plugins.common.names.surface_linker import links_with_values
from kbqa_plugins.common.names.surfaces import Sense, Span, surface_key
from kbqa_plugins.linkers.ner_facc1.tagging import BEGIN, OUTSIDE, TaggingLinker


def tagged_spans(tags: list[int], places: list[Span]) -> Iterator[Span]:
    """A BEGIN tag always starts a new mention, so adjacent mentions stay apart."""
    start = None
    for number, tag in enumerate([*tags, OUTSIDE]):
        if start is not None and tag in (OUTSIDE, BEGIN):
            yield places[start][0], places[number - 1][1]
            start = None
        if start is None and tag != OUTSIDE:
            start = number


class NerFacc1(TaggingLinker):
    """A trained tagger finds mentions, which are looked up in FACC1 or in the graph's names."""

    class Options(TaggingLinker.Options):
        min_score: float = Field(
            0.3, ge=0, le=1, description="For all but a mention's best entity."
        )
        per_mention: PositiveInt = Field(4, description="Entities kept for one mention.")
        back_off: bool = Field(
            True, description="Correct a span to a longer name around it, or to the nearest name."
        )

        inference_only = frozenset({"min_score", "per_mention", "back_off"})

    options: Options

    def link(self, question: Question) -> Links:
        text, options = question.text, self.options
        tags = self.tagger.predict(words(text)).argmax(-1).tolist()
        entities, cut = [], False
        for tagged in tagged_spans(tags, word_spans(text)):
            span, senses = self._look_up(text, tagged)
            senses = senses[:1] + [s for s in senses[1:] if s.probability >= options.min_score]
            cut |= len(senses) > options.per_mention
            entities += [
                EntityLink(sense.id, text[slice(*span)], span, sense.probability)
                for sense in senses[: options.per_mention]
            ]
        return links_with_values(text, entities, cut=cut)

    def _look_up(self, text: str, span: Span) -> tuple[Span, list[Sense]]:
        key = surface_key(text[slice(*span)])
        retried = key.removeprefix("the ") if key.startswith("the ") else f"the {key}"
        senses = self.surfaces.senses(key) or self.surfaces.senses(retried)
        if not self.options.back_off:
            return span, senses
        near = [match for match in self.surfaces.matches(text) if overlap(match[0], span)]
        # A tagger often stops short in a name of a kind that it has not met.
        longer = [
            ((start, end), found)
            for (start, end), found in near
            if start <= span[0]
            and span[1] <= end
            and not STOP_WORDS.issuperset(
                name_words(f"{text[start : span[0]]} {text[span[1] : end]}")
            )
        ]
        if longer or senses:
            return max(longer, key=lambda match: match[0][1] - match[0][0], default=(span, senses))
        return min(
            near,
            key=lambda match: abs(match[0][0] - span[0]) + abs(match[0][1] - span[1]),
            default=(span, []),
        )
