"""Works out what the words in a slot stand for, and whether the slot can take that."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial, reduce
from typing import NamedTuple

from kbqa import forms
from kbqa.corrections import nameless
from kbqa.corrections.amounts import number_said, period_said, period_spellings
from kbqa.corrections.constants import Constant
from kbqa.corrections.slots import Slot, is_of_names, is_shift, key_in, name_words
from kbqa.forms import Class, Entity, Form, Literal
from kbqa.interfaces import KnowledgeBase
from kbqa.text import fold
from kbqa.values import EntityLink, Links, LiteralLink
from kbqa.wording import places_of, texts, words_in

_MOST_WITH_A_PART = 200
_POSSESSIVE = re.compile(r"['\u2019]s$")
# A pattern such as "-97" has marks that the question does not show.
_PLAIN_WORDS = re.compile(r"\w+( \w+)*")
_KEYED = re.compile(r"[\s#]+")


class Filler(NamedTuple):
    """One meaning of the words in a slot."""

    changes: dict[Constant, str]
    meaning: str
    is_in_part: bool = False
    """Whether the words are only a part of the name."""
    needs_facts: bool = False
    """For a thing that is not quite of the saved one's class: only a result shows that it fits."""


def _numbers(slot: Slot, said: Sequence[str]) -> list[Filler]:
    number, use = number_said(said), slot.uses[0]
    counts = is_shift(use) or not isinstance(use.part, Literal)
    if number is None or (counts and (number < 1 or number != int(number))):
        return []
    signed = number.copy_sign(Decimal(slot.constant.text)) if is_shift(use) else number
    meaning = Constant.of_number(number).text
    return [Filler({slot.constant: Constant.of_number(signed).text}, meaning)]


def _periods(slot: Slot, saved: tuple[str, ...], said: tuple[str, ...]) -> list[Filler]:
    """A year for a year, and a day for a day: the rest of the form may count on its length."""
    old, new = period_said(saved), period_said(said)
    if not (old and new) or re.sub(r"\d", "", old) != re.sub(r"\d", "", new):
        return []
    changes = {}
    for use in slot.uses:
        day, mark, time = use.constant.text.partition("T")
        moved = period_spellings(new)[period_spellings(old).index(day)]
        changes[use.constant] = f"{moved}{mark}{time}"
    return [Filler(changes, new)]


def of_classes(classes: Collection[str], *tests: Form) -> Form:
    return reduce(forms.And, [*map(Class, sorted(classes)), *tests])


class Fillers:
    """For one question. The linker only suggests, and the graph as it is now decides."""

    def __init__(self, kb: KnowledgeBase, link: Callable[[str], Links]) -> None:
        self.kb, self.link = kb, cache(link)

    def of(self, slot: Slot, saved: str, typed: str, name: str) -> list[Filler]:
        """`saved` and `typed` are the slot's text in the saved question and in the new one.

        `name` is the whole name or string that the form has in the slot.
        """
        old, new = texts(words_in(saved)), texts(words_in(typed))
        if slot.kind == "number":
            return _numbers(slot, new)
        if slot.kind == "date":
            return _periods(slot, old, new)
        find = self._strings if slot.kind == "text" else partial(self._things, saved)
        if name_words(saved) == name_words(name) or self._is_gone(slot):
            return find(slot, typed)
        # A word may be in a name by chance, as "the" is in "Around the Horn".
        meant = {filler.changes[slot.constant] for filler in find(slot, saved)}
        return find(slot, typed) if slot.constant.text in meant else []

    def _is_gone(self, slot: Slot) -> bool:
        if slot.kind == "thing":
            return not self.kb.contains([slot.constant.text])
        return not any(self.kb.have_answers([use.holder or use.part for use in slot.uses]))

    def _linked(self, typed: str) -> tuple[list[str], list[LiteralLink]]:
        """The ids, and the strings, that the linker takes the whole text for."""

        def is_whole(link: EntityLink | LiteralLink) -> bool:
            return [*filter(str.isalnum, name_words(link.mention))] == words

        links, words = self.link(typed), [*filter(str.isalnum, name_words(typed))]
        strings = [link for link in links.literals if is_whole(link) and not link.value.datatype]
        return [link.id for link in links.entities if is_whole(link)], strings

    def _suggested_strings(self, typed: str) -> set[str]:
        ids, strings = self._linked(typed)
        return {*self.kb.labels(ids).values(), *(link.value.text for link in strings)}

    def _held(self, test: forms.Join, typed: str) -> set[str]:
        """Strings of the test's relation that may be meant, as the graph spells them."""
        kb, chain, text = self.kb, (test.relation,), _POSSESSIVE.sub("", typed)
        assert isinstance(test.operand, Literal)
        tried = {typed, text, text.lower(), text.upper(), *self._suggested_strings(typed)}
        holders = [replace(test, operand=replace(test.operand, text=t)) for t in sorted(tried)]
        found = {
            t for each in kb.execute_many([forms.follow(h, chain) for h in holders]) for t in each
        }
        if name_words(typed) in map(name_words, found):
            return found
        having = forms.TextTest("CONTAINS", chain, Literal(text))
        seen = kb.glimpse(forms.follow(having, chain), _MOST_WITH_A_PART)
        return found | {row[0] for row in seen.rows if row[0]}

    def _strings(self, slot: Slot, typed: str) -> list[Filler]:
        words, whole, in_part = name_words(typed), set[str](), set[str]()
        for test in (use.holder for use in slot.uses):
            if isinstance(test, forms.TextTest) and _PLAIN_WORDS.fullmatch(test.value.text):
                has_it = self.kb.have_answers([replace(test, value=Literal(typed))])[0]
                whole |= {typed} if has_it else set()
            elif isinstance(test, forms.Join):
                held = {text: name_words(text) for text in self._held(test, typed)}
                whole |= {text for text, own in held.items() if own == words}
                if is_of_names(test.relation):
                    in_part |= {text for text, own in held.items() if places_of(words, own)}
        if whole:
            return [Filler({slot.constant: text}, text) for text in sorted(whole)]
        if self._is_exact(typed) or in_part.isdisjoint(self._suggested_strings(typed)):
            return []
        return [Filler({slot.constant: text}, text, is_in_part=True) for text in sorted(in_part)]

    def _is_exact(self, typed: str) -> bool:
        """Then "London" is the city, and not the firm "London Tea"."""
        ids, strings = self._linked(typed)
        names = map(name_words, self.kb.labels(ids).values())
        return name_words(typed) in names or any(link.score >= 1 for link in strings)

    def _needed(self, slot: Slot) -> set[str]:
        """The saved thing's classes. If it is gone, those that its relations lead to."""
        joins = (use.holder for use in slot.uses if isinstance(use.holder, forms.Join))
        ends = (self.kb.schema.end_class(join.relation) for join in joins)
        return {*self.kb.classes(Entity(slot.constant.text))} or set(filter(None, ends))

    def _by_key(self, node: str, saved: str, typed: str) -> set[str]:
        """Order 5027 has no name, but its id is like that of order 5026."""
        (*old_noun, old), (*noun, new) = _KEYED.split(saved), _KEYED.split(typed)
        key, new_key = key_in(node), key_in(new)
        if not (key and new_key) or (fold(key[0]), new_key[0]) != (fold(old), new):
            return set()
        if name_words(" ".join(noun)) != name_words(" ".join(old_noun)):
            return set()
        spellings = sorted({new, new.upper(), new.lower()})
        return self.kb.contains([node[: key.start()] + k + node[key.end() :] for k in spellings])

    def _called(self, typed: str, suggested: Sequence[str]) -> set[str]:
        """All the things that have this name or alias. A linker may list only some."""
        kb, words = self.kb, name_words(typed)
        names = {n: name for n, name in kb.labels(suggested).items() if name_words(name) == words}
        found = {*names}.union(*map(kb.bearers, {typed, *names.values()}))
        for node in suggested:
            aliases = kb.execute_many([forms.follow(Entity(node), p) for p in kb.alias_paths])
            found |= {node for each in aliases for alias in each if name_words(alias) == words}
        return found

    def _called_in_part(self, typed: str, suggested: Sequence[str], needed: set[str]) -> set[str]:
        kb, words = self.kb, name_words(typed)

        def having_it(nodes: Sequence[str]) -> set[str]:
            return {n for n, name in kb.labels(nodes).items() if places_of(words, name_words(name))}

        found = having_it(suggested)
        for path in kb.name_paths if found else ():
            test = forms.TextTest("CONTAINS", path, Literal(typed))
            seen = kb.glimpse(of_classes(needed, test), _MOST_WITH_A_PART)
            if seen.total > _MOST_WITH_A_PART:
                return set()
            found |= having_it([kb.answer_id(row[0]) for row in seen.rows if row[0]])
        return found

    def _things(self, saved: str, slot: Slot, typed: str) -> list[Filler]:
        kb, needed = self.kb, self._needed(slot)
        suggested = self._linked(typed)[0]
        by_key = self._by_key(slot.constant.text, saved, typed)
        found = called = self._called(typed, suggested) | by_key
        if not found:
            strings = {link.value.text for link in self.link(typed).literals}
            found = nameless.called(typed, strings, needed, kb)
        if not (found or self._is_exact(typed)):
            found = self._called_in_part(typed, suggested, needed)
        nodes = sorted(n for n in found if n not in kb.schema.parents)
        labels, classes = nameless.names_for(nodes, kb), kb.classes_many(list(map(Entity, nodes)))
        return [
            Filler(
                {slot.constant: node},
                labels.get(node, typed),
                is_in_part=not called and name_words(labels.get(node, "")) != name_words(typed),
                needs_facts=not (needed and needed <= {*own}),
            )
            for node, own in zip(nodes, classes, strict=True)
            if not needed or needed & {*own}
        ]
