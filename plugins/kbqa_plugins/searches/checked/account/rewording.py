"""A question with some of its words taken out, for the network to read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from kbqa.values import Context, EntityLink, Links, LiteralLink
from kbqa_plugins.common.english.as_typed import as_typed

Span = tuple[int, int]
L = TypeVar("L", EntityLink, LiteralLink)


def moved(links: tuple[L, ...], start: int, end: int, size: int = 0) -> tuple[L, ...]:
    """The links that are left when a span is replaced by a text of this size."""
    found, shift = [], start + size - end
    for link in links:
        if link.span is None or link.span[1] <= start:
            found.append(link)
        elif link.span[0] >= end:
            found.append(replace(link, span=(link.span[0] + shift, link.span[1] + shift)))
    return tuple(found)


def without(context: Context, cuts: Sequence[Span]) -> Context:
    """`cuts` are places in the folded text. They must leave one space between two words."""
    question, links = context.question, context.links
    for start, end in sorted((cut for cut in cuts if cut[0] < cut[1]), reverse=True):
        before = question.original[: as_typed((0, start), question)[1]] if start else ""
        after = question.original[as_typed((end, len(question.text)), question)[0] :]
        has_a_gap = " " in (question.text[:start][-1:], question.text[end : end + 1])
        question = replace(question, original=before + " " * has_a_gap + after)
        links = Links(moved(links.entities, start, end), moved(links.literals, start, end))
    return Context(question, links, context.vocabulary)
