"""A question with some of its phrases replaced, and its account in the words of the original."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from kbqa.forms import Literal
from kbqa.values import Context, LiteralLink, Phrase, Question
from kbqa_plugins.common.names.link_scores import EXACT
from kbqa_plugins.searches.checked.account.rewording import Span, moved
from kbqa_plugins.searches.checked.account.typed import as_typed


class Edit(NamedTuple):
    span: Span
    """In the folded text."""
    text: str
    """What the network reads there."""
    operator: str
    meaning: str
    value: Literal | None = None
    """The value that `text` ends with."""


def _typed(edit: Edit, question: Question) -> Span:
    start, end = as_typed(edit.span, question)
    if edit.text.endswith(" ") and edit.span[1]:  # It takes the place of a space too.
        end = len(question.original) - len(question.original[end:].lstrip())
    return end - len(question.original[start:end].lstrip()), end


def edited(context: Context, edits: Sequence[Edit]) -> Context:
    """The edits must not overlap."""
    whole, links = context.question, context.links
    text, typed = whole.text, whole.original
    for edit in sorted(edits, reverse=True, key=lambda each: each.span):
        (start, end), (first, last) = edit.span, _typed(edit, whole)
        if not edit.text:  # One of its spaces goes too.
            has_one_before = text[start - 1 : start] == " "
            start, end = start - has_one_before, end + (not start and text[end : end + 1] == " ")
        text, typed = (
            text[:start] + edit.text + text[end:],
            typed[:first] + edit.text + typed[last:],
        )
        size = len(edit.text)
        literals = moved(links.literals, start, end, size)
        if edit.value:
            span = start + size - len(edit.value.text), start + size
            literals += (LiteralLink(edit.value, edit.value.text, span, EXACT),)
        links = replace(links, entities=moved(links.entities, start, end, size), literals=literals)
    return Context(Question(whole.id, typed), links, context.vocabulary)


def restored(account: Sequence[Phrase], edits: Sequence[Edit], whole: Question) -> Iterator[Phrase]:
    """The account of the edited question, as one of the whole."""
    typed, read, shift = whole.original, 0, 0
    for edit in (*sorted(edits, key=lambda each: each.span), None):
        first, last = _typed(edit, whole) if edit else (len(typed), len(typed))
        for phrase in account:
            start, end = max(phrase.span[0] + shift, read), min(phrase.span[1] + shift, first)
            if start < end and (text := typed[start:end].strip()):
                start = typed.index(text, start)
                yield replace(phrase, text=text, span=(start, start + len(text)))
        if edit:
            if text := typed[first:last].strip():
                span = first, first + len(text)
                yield Phrase(text, span, "value" if edit.value else "operator", *edit[2:4])
            read, shift = last, shift + last - first - len(edit.text)
