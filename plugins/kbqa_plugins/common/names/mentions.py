"""Finds where a question mentions a known entity."""

import re

from kbqa.forms import entities_of
from kbqa.interfaces import Environment
from kbqa.text import fold, words
from kbqa.values import EntityLink, Gold, Question
from kbqa_plugins.common.names.surfaces import Span, SurfaceIndex

_ALL_SENSES = 10_000


def find_span(text: str, mention: str) -> Span | None:
    """The first place where the mention stands as whole words, however it is spaced."""
    pattern = " ?".join(map(re.escape, words(fold(mention))))
    match = re.search(rf"(?<![^\W_]){pattern}(?![^\W_])", text) if pattern else None
    return match.span() if match else None


def overlap(first: Span | None, second: Span | None) -> bool:
    """Whether two spans share a character. None overlaps nothing."""
    return bool(first and second and first[0] < second[1] and second[0] < first[1])


def gold_entities(question: Question, gold: Gold, env: Environment) -> tuple[EntityLink, ...]:
    """The gold form's entities. A mention that the file omits is the longest name that fits."""
    text, links = question.text, []
    for entity in entities_of(gold.form) if gold.form else ():
        mention = gold.mentions.get(entity, "")
        span = find_span(text, mention)
        if span is None:
            mention = mention or env.kb.labels([entity]).get(entity, "")
            spans = [
                found
                for found, senses in SurfaceIndex.of(env).matches(text, _ALL_SENSES)
                if any(sense.id == entity for sense in senses)
            ]
            span = max(spans, key=lambda s: s[1] - s[0], default=find_span(text, mention))
        links.append(EntityLink(entity, text[slice(*span)] if span else fold(mention), span))
    return tuple(links)
