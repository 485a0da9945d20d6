"""Tells when two questions are the same but for letter case, punctuation and politeness."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from kbqa.text import fold

_LETTER = r"(?:[^\W_]|[\u0300-\u036f])"
_PUNCTUATION = r""".,;:!?"'`_\u2018\u2019\u201c\u201d\u2010-\u2014\u2026\u00a1\u00bf\u200b\ufeff-"""
# A number keeps its sign and its inner marks. The marks of "A-", "C++" and "> 5" count as words.
_WORD = re.compile(
    rf"(?:(?<![\w.)-])[-\u2212\u2013]?\.?(?=\d))?{_LETTER}+(?:(?<=\d)[.,:/-](?=\d){_LETTER}+)*"
    rf"|!=|(?<=\w)-(?![\w-])|[^\s{_PUNCTUATION}]"
)
_APOSTROPHE = re.compile(r"\S*['\u2019]")
_CONTRACTED = frozenset("what who where when how that there".split())


def _phrases(listed: str) -> list[tuple[str, ...]]:
    return [tuple(phrase.split()) for phrase in listed.split("|")]


_OPENINGS = _phrases(
    "please|pls|kindly|hi|hello|hey|hi there|hello there|good morning|good afternoon|ok|okay|sorry|"
    "excuse me|quick question|thanks|can you|could you|would you|will you|tell me|tell us|show me|"
    "show us|give me|give us|let me know|do you know|may i ask|i wonder|i was wondering|"
    "i want to know|i need to know|i would like to know|i d like to know|i want to see|"
    "i would like to see|i d like to see"
)
_CLOSINGS = _phrases(
    "please|pls|thanks|thank you|thx|cheers|many thanks|thanks a lot|thanks so much|"
    "thank you very much|thank you so much|thanks in advance|thank you in advance|if you can"
)
_MOST_COURTESIES = 5


class Word(NamedTuple):
    """`text` is folded. `start` and `end` are its place in the question as it was typed."""

    text: str
    start: int
    end: int


def words_in(text: str) -> list[Word]:
    """The words, numbers and signs of a text, without its punctuation."""
    found: list[Word] = []
    for match in _WORD.finditer(text):
        word, start = fold(match[0]), match.start()
        if word != "s" or not (found and _APOSTROPHE.fullmatch(text, found[-1].end, start)):
            found.append(Word(word, start, match.end()))
        elif found[-1].text in _CONTRACTED:
            found.append(Word("is", start, match.end()))
        else:  # "Ann's" and "James'" are alike.
            found[-1] = found[-1]._replace(end=match.end())
    return found


def texts(words: Sequence[Word]) -> tuple[str, ...]:
    return tuple(word.text for word in words)


def places_of(phrase: Sequence[str], words: Sequence[str]) -> list[range]:
    """Where the words have the phrase."""
    size, wanted = len(phrase), tuple(phrase)
    starts = (n for n in range(len(words)) if size and tuple(words[n : n + size]) == wanted)
    return [range(start, start + size) for start in starts]


def _lengths(words: Sequence[str], phrases: Sequence[tuple[str, ...]]) -> list[int]:
    """Each number of words that a few of the phrases, one after another, make up at the start."""
    found = {0}
    for _ in range(_MOST_COURTESIES):
        found |= {n + len(p) for n in found for p in phrases if tuple(words[n : n + len(p)]) == p}
    return sorted(found)


def without_courtesy(words: Sequence[Word], names: str = "") -> Iterator[list[Word]]:
    """The words with less and less of their politeness, as some of it may be part of a name.

    A phrase that stands in `names` is never taken for politeness.
    """
    said, kept = texts(words), texts(words_in(names))
    openings = [phrase for phrase in _OPENINGS if not places_of(phrase, kept)]
    closings = [phrase[::-1] for phrase in _CLOSINGS if not places_of(phrase, kept)]
    ends = _lengths(said[::-1], closings)
    for start in _lengths(said, openings):
        for core in (list(words[start : len(words) - n]) for n in ends if start + n < len(words)):
            yield core
            if "please" in texts(core[1:-1]) and "please" not in kept:
                yield [word for word in core if word.text != "please"]


@lru_cache(maxsize=1 << 14)
def bare(question: str, names: str = "") -> Sequence[Word]:
    """The words that ask something. `names` is as for `without_courtesy`."""
    return min(without_courtesy(words_in(question), names), key=len, default=[])
