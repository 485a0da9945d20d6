"""The numbers and dates of a question, in digits or in words."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace

from kbqa.forms import Literal
from kbqa.forms.literals import DATE_TYPES, XSD
from kbqa.values import LiteralLink
from kbqa_plugins.common.english.spelt_numbers import PLACE_WORDS, spelt_numbers
from kbqa_plugins.common.english.values_in_text import find_clock_values, find_values

_BEFORE_A_TIME = re.compile(r"(?<=\d{4}-\d\d-\d\d) (?=\d\d:\d\d)")
_LETTERS_BEFORE = re.compile(r"[^\W\d]$")
_PLACE = re.compile(rf"\b({'|'.join(PLACE_WORDS)})(?=[- ](?:most|least|best|worst|\w{{2,}}est)\b)")


def _places(text: str) -> Iterator[LiteralLink]:
    """The 2 of "the second highest"."""
    for found in _PLACE.finditer(text):
        number = Literal(str(PLACE_WORDS.index(found[0]) + 2), XSD + "integer")
        yield LiteralLink(number, found[0], found.span())


def numbers_in(text: str, kinds: Container[str]) -> list[LiteralLink]:
    """One link for a number that may be a year, and none for the digits that end a code."""
    found = [
        *find_values(_BEFORE_A_TIME.sub("t", text)),
        *spelt_numbers(text),
        *_places(text),
        *find_clock_values(text, kinds),
    ]
    return [
        replace(link, mention=text[slice(*link.span)])
        for link in found
        if link.value.datatype != DATE_TYPES[0]
        and link.span
        and not _LETTERS_BEFORE.search(text[: link.span[0]])
    ]
