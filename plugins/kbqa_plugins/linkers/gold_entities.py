"""Where a labelled question mentions the entities of its gold form."""

from kbqa.forms import entities_of
from kbqa.text import fold
from kbqa.values import EntityLink, Gold, Question
from kbqa_plugins.common.names.mentions import find_span
from kbqa_plugins.common.names.surface_linker import SurfaceLinker

_ALL_SENSES = 10_000


def gold_entities(question: Question, gold: Gold, linker: SurfaceLinker) -> tuple[EntityLink, ...]:
    """The gold form's entities. A mention that the file omits is the longest name that fits."""
    text, links = question.text, []
    for entity in entities_of(gold.form) if gold.form else ():
        mention = gold.mentions.get(entity, "")
        span = find_span(text, mention)
        if span is None:
            mention = mention or linker.env.kb.labels([entity]).get(entity, "")
            spans = [
                found
                for found, senses in linker.surfaces.matches(text, _ALL_SENSES)
                if any(sense.id == entity for sense in senses)
            ]
            span = max(spans, key=lambda s: s[1] - s[0], default=find_span(text, mention))
        links.append(EntityLink(entity, text[slice(*span)] if span else fold(mention), span))
    return tuple(links)
