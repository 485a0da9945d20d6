"""Finds the numbers that a question spells out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from text_to_num import Token, find_numbers, text2num

from kbqa.forms import Literal
from kbqa.forms.literals import XSD
from kbqa.values import LiteralLink

PLACE_WORDS = tuple("second third fourth fifth sixth seventh eighth ninth tenth".split())

_COUNTS = {"once": 1, "single": 1, "twice": 2, "thrice": 3, "dozen": 12}
_WORD_OR_MARK = re.compile(r"\w+|[^\w\s-]")
_AND_OF_A_RANGE = re.compile(r"\bbetween\b.*?\b(and)\b")
_ARTICLE = re.compile(r"\b(half )?a $")


def cardinal(word: str) -> int | None:
    """12 for "twelve". The library also takes "millions", and the "o" of "o'clock"."""
    try:
        return None if word == "o" or word.endswith("s") else int(text2num(word, "en"))
    except ValueError:
        return None


@dataclass(frozen=True)
class _Token(Token):  # type: ignore[misc]
    match: re.Match[str]
    ends_a_number: bool

    def text(self) -> str:
        return self.match[0]

    def not_a_number_part(self) -> bool:
        return self.ends_a_number or (self.text() != "and" and cardinal(self.text()) is None)


def _link(number: float, text: str, start: int, end: int) -> LiteralLink:
    return LiteralLink(Literal(f"{number:.0f}", XSD + "integer"), text[start:end], (start, end))


def _links(text: str) -> Iterator[LiteralLink]:
    breaks = {match.start(1) for match in _AND_OF_A_RANGE.finditer(text)}
    words = [_Token(match, match.start() in breaks) for match in _WORD_OR_MARK.finditer(text)]
    for found in find_numbers(words, "en", 0):
        first, end = words[found.start].match, words[found.end - 1].match.end()
        if (cardinal(first[0]) or 0) < 100:
            yield _link(found.value, text, first.start(), end)
        # Without an article, "million" belongs to the digits before it, or is no number.
        elif article := _ARTICLE.search(text, 0, first.start()):
            yield _link(found.value / (2 if article[1] else 1), text, article.start(), end)
    for word in words:
        if word.text() in _COUNTS:
            yield _link(_COUNTS[word.text()], text, *word.match.span())


def spelt_numbers(text: str) -> list[LiteralLink]:
    """Those in folded text, such as "two hundred and five", "half a million" and "twice"."""
    return sorted(_links(text), key=lambda link: link.span or ())
