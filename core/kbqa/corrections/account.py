"""The account of a question that a correction served: what each of its words became."""

from collections.abc import Iterator
from itertools import groupby

from kbqa import forms
from kbqa.corrections.constants import substituted
from kbqa.corrections.matching import Filled, Match, Template
from kbqa.interfaces import KnowledgeBase
from kbqa.values import Phrase
from kbqa.wording import Word, places_of, texts, words_in

_AS_SAVED = Phrase("", (0, 0), "wording", meaning="as in the saved correction")


def _singular(words: tuple[str, ...]) -> list[str]:
    return [w[:-3] + "y" if w.endswith("ies") else w.removesuffix("s") for w in words]


def _value(filled: Filled, template: Template) -> Phrase:
    slot, filler = filled.slot, filled.filler
    text = filler.changes[slot.constant] if filler else slot.constant.text
    part = substituted(slot.uses[0].part, {slot.constant: text})
    token = forms.literal_token(part) if isinstance(part, forms.Literal) else text
    meaning = filler.meaning if filler else template.names.get(text, text)
    return Phrase("", filled.span, "value", token, meaning)


def _items(form: forms.Form, words: list[Word], kb: KnowledgeBase) -> Iterator[tuple[int, Phrase]]:
    """The words that are those of a class or a relation of the form, by their numbers."""
    classes, said = forms.classes_of(form), _singular(texts(words))
    for item in (*(step.id for step in forms.relations_of(form)), *classes):
        name = kb.schema.own_name(item)
        meant = Phrase("", (0, 0), "class" if item in classes else "relation", item, name)
        for wording in (name, *kb.schema.wordings.get(item, ())):
            for place in places_of(_singular(texts(words_in(wording))), said):
                yield from ((number, meant) for number in place)


def account_of(question: str, match: Match, template: Template, kb: KnowledgeBase) -> list[Phrase]:
    """No word is left over, since a person gave this form for these words."""
    words = words_in(question)
    meant = dict(_items(match.form, words, kb))
    for filled in match.slots:
        start, end = filled.span
        meant |= {
            n: _value(filled, template) for n, w in enumerate(words) if start <= w.start < end
        }
    found = []
    for phrase, group in groupby(range(len(words)), lambda n: meant.get(n, _AS_SAVED)):
        numbers = list(group)
        start, end = words[numbers[0]].start, words[numbers[-1]].end
        found.append(
            Phrase(question[start:end], (start, end), phrase.role, phrase.part, phrase.meaning)
        )
    return found
