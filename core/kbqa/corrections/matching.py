"""Tells whether a correction serves a question, and with which form."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, product

from kbqa import forms
from kbqa.answering.form_answers import is_nothing, result_of
from kbqa.corrections.constants import Constant, substituted, uses_in
from kbqa.corrections.fillers import Filler, Fillers
from kbqa.corrections.naming import names_one_thing
from kbqa.corrections.saved import Correction
from kbqa.corrections.slots import Slot, alignments, slots_of
from kbqa.errors import FormError
from kbqa.forms import Entity, Form
from kbqa.interfaces import KnowledgeBase
from kbqa.wording import Word, bare, texts, without_courtesy, words_in

_MOST_READINGS = 24


@dataclass(frozen=True)
class Filled:
    """A slot, with the words that the new question has in it."""

    slot: Slot
    span: tuple[int, int]
    filler: Filler | None
    """None if they are the saved words."""


@dataclass(frozen=True)
class Match:
    form: Form
    slots: tuple[Filled, ...]


@dataclass(frozen=True)
class Template:
    """A correction on today's graph. It has a `form`, or else the `problem` with that."""

    correction: Correction
    words: Sequence[Word]
    form: Form | None = None
    problem: str = ""
    names: Mapping[str, str] = field(default_factory=dict)
    slots: Sequence[Slot] = ()

    @classmethod
    def of(cls, correction: Correction, kb: KnowledgeBase) -> "Template":
        question = correction.question.original
        try:
            form = correction.form(kb)
        except FormError as error:
            return cls(correction, bare(question), problem=str(error))
        names = correction.names(form, kb)
        strings = (literal.text for literal in forms.literals_of(form))
        words = bare(question, " | ".join([*names.values(), *strings]))
        return cls(correction, words, form, "", names, slots_of(texts(words), form, names))

    def wording_in(self, question: str) -> list[Word] | None:
        """The question's words, if they are the saved ones."""
        wordings = without_courtesy(words_in(question))
        return next((words for words in wordings if texts(words) == texts(self.words)), None)

    def unchanged(self, words: Sequence[Word]) -> Match:
        assert self.form is not None
        return Match(self.form, tuple(Filled(s, _span(words, s.place), None) for s in self.slots))

    def matches(self, question: str, fillers: Fillers) -> list[Match]:
        """The distinct forms for a question that differs only in the slots.

        Raises `NamesakesError` if one string in it names several things.
        """
        found: dict[Form, Match] = {}
        for words in without_courtesy(words_in(question)) if self.slots else ():
            for places in alignments(texts(self.words), self.slots, texts(words)):
                spans = [_span(words, place) for place in places]
                for filled in islice(
                    product(*self._choices(question, spans, fillers)), _MOST_READINGS
                ):
                    if form := self._filled(filled, fillers):
                        found.setdefault(form, Match(form, filled))
        # "Lee's Tea Please" is the firm of that name if there is one, whatever "Lee's Tea" is.
        longest = max(map(_covered, found.values()), default=0)
        return [match for match in found.values() if _covered(match) == longest]

    def _choices(
        self, question: str, spans: Sequence[tuple[int, int]], fillers: Fillers
    ) -> Iterator[list[Filled]]:
        for slot, span in zip(self.slots, spans, strict=True):
            saved = self.correction.question.original[slice(*_span(self.words, slot.place))]
            typed = question[slice(*span)]
            is_same = texts(words_in(saved)) == texts(words_in(typed))
            name = self.names.get(slot.constant.text, slot.constant.text)
            meanings = [None] if is_same else fillers.of(slot, saved, typed, name)
            yield [Filled(slot, span, filler) for filler in meanings]
            if not meanings:
                return

    def _filled(self, slots: Sequence[Filled], fillers: Fillers) -> Form | None:
        """None if these fillers do not fit the form."""
        assert self.form is not None
        kb, chosen = fillers.kb, [each.filler for each in slots if each.filler]
        changes = {old: new for filler in chosen for old, new in filler.changes.items()}
        if not (self._is_qualified(changes, fillers) and names_one_thing(self.form, changes, kb)):
            return None
        try:
            # Parsing checks the limits, such as that on the size of a count.
            form = kb.resolve(forms.parse(forms.to_text(substituted(self.form, changes))))
            is_doubtful = any(filler.needs_facts for filler in chosen)
            return None if is_doubtful and is_nothing(result_of(form, kb)) else form
        except FormError:
            result_of(self.form, kb)  # Raises if the fault is the correction's own.
            return None

    def _is_qualified(self, changes: Mapping[Constant, str], fillers: Fillers) -> bool:
        """A form for "Springfield in Illinois" names one town. Another must be in Illinois too."""
        assert self.form is not None
        things = [(old.text, new) for old, new in changes.items() if old.kind == "thing"]
        if not things:
            return True
        in_slots = {n for slot in self.slots for n in slot.place}
        links = fillers.link(
            " ".join("," if n in in_slots else w.text for n, w in enumerate(self.words))
        )
        said: list[Form] = [Entity(link.id) for link in links.entities]
        said += [link.value for link in links.literals if link.score >= 1]
        used = {use.part for use in uses_in(self.form)}
        ends = [end for end in said if end not in used]
        paths = fillers.kb.paths
        return all(
            len(paths(Entity(new), 1, end)) or not len(paths(Entity(old), 1, end))
            for old, new in things
            for end in ends
        )


def _span(words: Sequence[Word], place: range) -> tuple[int, int]:
    return words[place.start].start, words[place.stop - 1].end


def _covered(match: Match) -> int:
    return match.slots[-1].span[1] - match.slots[0].span[0]
