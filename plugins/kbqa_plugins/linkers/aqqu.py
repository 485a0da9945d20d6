"""The `aqqu` linker."""

from pydantic import Field, PositiveInt

from kbqa.interfaces import ComponentOptions, Environment, Uses
from kbqa.text import name_words
from kbqa.values import EntityLink, Links, Question
from kbqa_plugins.common.english.stop_words import STOP_WORDS, stop_words_in
from kbqa_plugins.common.english.values_in_text import find_values
from kbqa_plugins.common.names.mentions import overlap
from kbqa_plugins.common.names.surface_linker import SurfaceLinker, links_with_values
from kbqa_plugins.common.names.surfaces import Span


def _schema_words(env: Environment) -> frozenset[str]:
    schema = env.kb.schema
    found = {word for item in schema.items for word in schema.text(item).split()}
    return frozenset(found | {f"{word}s" for word in found})


class Aqqu(SurfaceLinker):
    """Tries every span that could be a name, and prefers the longer ones. Needs no training."""

    class Options(ComponentOptions):
        min_score: float = Field(0.3, ge=0, le=1, description="For all but a span's best entity.")
        per_mention: PositiveInt = Field(4, description="Entities kept for one span.")
        max_entities: PositiveInt = Field(12, description="Entities kept for one question.")

    options: Options

    _schema_words = Uses(_schema_words)

    def link(self, question: Question) -> Links:
        text, options = question.text, self.options
        stop_words = stop_words_in(question)
        values = [value.span for value in find_values(text) if value.span]
        matches = {
            span: senses
            for span, senses in self.surfaces.matches(text, options.per_mention + 1)
            if not set(name_words(text[slice(*span)])) <= stop_words
            and not any(v != span and v[0] <= span[0] <= span[1] <= v[1] for v in values)
        }
        chosen: list[Span] = []
        for span in sorted(matches, key=lambda s: (s[0] - s[1], s[0])):
            if not any(overlap(span, other) for other in chosen):
                chosen.append(span)
        # With no part-of-speech tagger, the schema tells which words are common nouns.
        names = [s for s in chosen if s not in values and not self._is_common(text[slice(*s)])]

        entities, cut = [], False
        for span in names or chosen:
            best, *others = matches[span]
            senses = [best, *(s for s in others if s.probability >= options.min_score)]
            cut |= len(senses) > options.per_mention
            entities += [
                EntityLink(sense.id, text[slice(*span)], span, sense.probability)
                for sense in senses[: options.per_mention]
            ]
        cut |= len(entities) > options.max_entities
        return links_with_values(text, entities[: options.max_entities], cut=cut)

    def _is_common(self, mention: str) -> bool:
        content = [word for word in name_words(mention) if word not in STOP_WORDS]
        return len(content) == 1 and content[0] in self._schema_words
