"""Finds the owner's terms, and the names of coded values, in a question."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import inflection

from kbqa.forms import Literal
from kbqa.forms.literals import BOOLEAN, XSD
from kbqa.forms.terms import is_term
from kbqa.text import fold
from kbqa.values import EntityLink, Links, LiteralLink
from kbqa_plugins.common.english.stems import stem
from kbqa_plugins.common.english.stop_words import STOP_WORDS
from kbqa_plugins.common.names.link_scores import INFLECTED
from kbqa_plugins.common.names.plain_words import GRAMMAR_WORDS, root
from kbqa_plugins.common.schemas.outline import Item, Outline
from kbqa_plugins.common.schemas.routes import own_stems

Span = tuple[int, int]

_WORD = re.compile(r"[^\W_]+")
_BEFORE_A_PREDICATE = frozenset("is are was were be been being not t never still".split())
_IRREGULAR = ("men", "people", "children", "ves", "oes", "uses")
_OF_A_TIME = re.compile(
    r" (?:(?:in|on|during|since|before|after|between|from) (?:\w+ ){0,2}\d|"
    r"this|last|next|today|yesterday)"
)
_MOST_WORDS_BETWEEN = 3


class TermPhrase(NamedTuple):
    span: Span
    item: Item
    """A set's class, a measure, or the relation that has the codes."""
    codes: tuple[Literal, ...] = ()
    is_whole: bool = True
    """Whether it has the owner's very words, which then can mean nothing else."""
    noun: Span | None = None
    """Within a set's words, those that only name the class, as "orders" does in "late orders"."""

    @property
    def telling(self) -> Span:
        """The span without its `noun`."""
        if self.noun is None:
            return self.span
        start, end = self.span
        return (self.noun[1] + 1, end) if self.noun[0] == start else (start, self.noun[0] - 1)


class _Wording(NamedTuple):
    roots: tuple[str, ...]
    item: Item
    codes: tuple[Literal, ...] = ()


def _singular(word: str) -> str:
    return root(inflection.singularize(word) if word.endswith(_IRREGULAR) else word)


def _roots(text: str) -> tuple[str, ...]:
    return tuple(map(_singular, _WORD.findall(fold(text))))


def _code(text: str, kind: str) -> Literal:
    if kind == "boolean":
        return Literal("true" if text.lower() in ("1", "true") else "false", BOOLEAN)
    datatype = {"integer": XSD + "integer", "float": XSD + "double"}.get(kind, "")
    return Literal(text, datatype)


@lru_cache(maxsize=8)
def _wordings(outline: Outline) -> list[_Wording]:
    schema, found = outline.schema, list[_Wording]()
    for item in (i for i in (*outline.classes.values(), *outline.relations) if is_term(i.id)):
        texts = (schema.labels[item.id], *schema.wordings.get(item.id, ()))
        found += (_Wording(_roots(text), item) for text in texts)
    for relation, names in schema.codes.items():
        by_name: dict[tuple[str, ...], list[Literal]] = {}
        for code, words in names.items():
            for key in map(_roots, words):
                by_name.setdefault(key, []).append(_code(code, schema.relations[relation].value))
        for item in outline.by_relation.get(relation, ()):
            found += (_Wording(key, item, tuple(c)) for key, c in by_name.items())
    return [wording for wording in found if wording.roots]


class _Finder:
    def __init__(self, text: str, outline: Outline) -> None:
        found = list(_WORD.finditer(text))
        self._words, self._places = [m[0] for m in found], [m.span() for m in found]
        self._roots, self._outline = list(map(_singular, self._words)), outline

    def _span(self, first: int, count: int) -> Span:
        return self._places[first][0], self._places[first + count - 1][1]

    def _starts(self, roots: Sequence[str]) -> list[int]:
        size = len(roots)
        return [n for n in range(len(self._roots)) if self._roots[n : n + size] == list(roots)]

    def phrases(self, wording: _Wording) -> Iterator[TermPhrase]:
        roots, item, codes = wording
        nouns = self._nouns_of(item) if item.kind == "class" else set()
        first, last = (len(list(_leading(each, nouns))) for each in (roots, roots[::-1]))
        first, last = (0, 0) if first == len(roots) else (0, last) if last else (first, 0)
        for start in (starts := self._starts(roots)):
            at = start if first else start + len(roots) - last
            noun = self._span(at, first or last) if first or last else None
            yield TermPhrase(self._span(start, len(roots)), item, codes, not codes, noun)
        if not starts and (first or last):
            yield from self._apart(roots[first : len(roots) - last], item, nouns)
        elif not starts and item.is_column and not codes:
            yield from self._reworded(roots, item)

    def _nouns_of(self, item: Item) -> set[str]:
        above = (self._outline.classes.get(name) for name in self._outline.above(item.id))
        texts = (text for c in above if c and not is_term(c.id) for text in c.texts)
        return {word for text in texts for word in _roots(text)} - STOP_WORDS

    def _apart(self, roots: Sequence[str], item: Item, nouns: set[str]) -> Iterator[TermPhrase]:
        """As "late" is in "orders that were late" and "late German orders"."""
        for start in self._starts(roots) if nouns.intersection(self._roots) else ():
            is_said_of_it = start and self._words[start - 1] in _BEFORE_A_PREDICATE
            is_before_a_number = "".join(self._words[start + len(roots) :])[:1].isdigit()
            if is_said_of_it or not (GRAMMAR_WORDS.issuperset(roots) or is_before_a_number):
                yield TermPhrase(self._span(start, len(roots)), item, is_whole=False)

    def _reworded(self, roots: Sequence[str], item: Item) -> Iterator[TermPhrase]:
        """As "the value of our stock" is for "stock value"."""
        wanted = {stem(word) for word in roots if word not in STOP_WORDS}
        stems = list(map(stem, self._words))
        for start in (n for n, own in enumerate(stems) if own in wanted and len(wanted) > 1):
            window = stems[start : start + len(wanted) + _MOST_WORDS_BETWEEN]
            if wanted.issubset(window):
                size = max(map(window.index, wanted)) + 1
                between = (w for w in self._words[start : start + size] if stem(w) not in wanted)
                if GRAMMAR_WORDS.issuperset(between):
                    yield TermPhrase(self._span(start, size), item, is_whole=False)
                    return


def _leading(roots: Sequence[str], nouns: set[str]) -> Iterator[str]:
    for word in roots:
        if word not in nouns:
            return
        yield word


def _is_inside(span: Span, other: Span | None) -> bool:
    return other is not None and other != span and other[0] <= span[0] and span[1] <= other[1]


def term_phrases(text: str, links: Links, outline: Outline) -> list[TermPhrase]:
    """`text` is the folded question. A longer term, or a longer name, wins over one inside it."""
    if not (wordings := _wordings(outline)):
        return []
    finder = _Finder(text, outline)
    found = list(dict.fromkeys(p for wording in wordings for p in finder.phrases(wording)))
    mentions: list[EntityLink | LiteralLink] = [*links.entities, *links.literals]
    longer = [link.span for link in mentions if link.score >= INFLECTED]
    longer += (phrase.span for phrase in found)
    kept = (p for p in found if not any(_is_inside(p.span, other) for other in longer))
    return [p for p in kept if p.is_whole or not dates_named(p, text, outline)]


def dates_named(phrase: TermPhrase, text: str, outline: Outline) -> list[Item]:
    """In "claims approved in 2024", the word may be that of a date, and not the code's name."""
    if not _OF_A_TIME.match(text, phrase.span[1]):
        return []
    said = stem(text[slice(*phrase.span)])
    dates = (item for item in outline.relations if item.kind == "date")
    return [date for date in dates if said in own_stems(date, outline)]


def without_rivals(links: Links, phrases: Sequence[TermPhrase]) -> Links:
    """Less the links to the words of a term, and the guesses at those of any phrase."""

    def stands(link: EntityLink | LiteralLink) -> bool:
        start, end = link.span or (0, 0)
        met = (p for p in phrases if p.span[0] < end and start < p.span[1])
        return all(link.score >= INFLECTED and not (p.is_whole and _covers(p, link)) for p in met)

    return Links(
        (*filter(stands, links.entities),), (*filter(stands, links.literals),), links.flags
    )


def _covers(phrase: TermPhrase, link: EntityLink | LiteralLink) -> bool:
    return link.span is not None and (
        link.span == phrase.span or _is_inside(link.span, phrase.span)
    )
