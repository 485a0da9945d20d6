"""A question with some of its words taken out or replaced, for the network to read."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from kbqa.values import Context, EntityLink, Links, LiteralLink
from kbqa_plugins.common.english.as_typed import as_typed

Span = tuple[int, int]
L = TypeVar("L", EntityLink, LiteralLink)


def _moved(links: tuple[L, ...], start: int, end: int, size: int) -> tuple[L, ...]:
    """The links that are left when a span is replaced by a text of this size."""
    found, shift = [], start + size - end
    for link in links:
        if link.span is None or link.span[1] <= start:
            found.append(link)
        elif link.span[0] >= end:
            found.append(replace(link, span=(link.span[0] + shift, link.span[1] + shift)))
    return tuple(found)


def reworded(context: Context, changes: Mapping[Span, str]) -> Context:
    """The places are in the folded text. A cut must leave one space between two words."""
    question, links = context.question, context.links
    for start, end in sorted((span for span in changes if span[0] < span[1]), reverse=True):
        text = changes[start, end]
        before = question.original[: as_typed((0, start), question)[1]] if start else ""
        after = question.original[as_typed((end, len(question.text)), question)[0] :]
        gaps = question.text[:start][-1:] == " ", question.text[end : end + 1] == " "
        middle = " " * gaps[0] + text + " " * gaps[1] if text else " " * any(gaps)
        question = replace(question, original=before + middle + after)
        links = Links(
            _moved(links.entities, start, end, len(text)),
            _moved(links.literals, start, end, len(text)),
        )
    return Context(question, links, context.vocabulary)
