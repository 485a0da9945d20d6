"""The numbers and dates of a question, in digits or in words."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace

from kbqa.forms import Literal
from kbqa.forms.literals import DATE_TYPES, XSD
from kbqa.values import LiteralLink
from kbqa_plugins.common.english.values_in_text import find_clock_values, find_values

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: number for number, word in enumerate(_UNITS.split())}
_SMALL |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
_SMALL |= {"once": 1, "single": 1, "twice": 2, "thrice": 3, "dozen": 12}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_ONE, _SCALE = "|".join(_SMALL), "|".join(_SCALES)
_SPELT = re.compile(
    rf"\b(?:(?:(?:{'|'.join(_TENS.split())})[ -])?(?:{_ONE})|(?:half )?a(?= (?:{_SCALE})\b))"
    rf"(?: (?:{_SCALE}))*\b"
)
_BEFORE_A_TIME = re.compile(r"(?<=\d{4}-\d\d-\d\d) (?=\d\d:\d\d)")
_LETTERS_BEFORE = re.compile(r"[^\W\d]$")


def _spelt(text: str) -> Iterator[LiteralLink]:
    for match in _SPELT.finditer(text):
        listed = re.split("[ -]", match[0])
        number = sum(_SMALL.get(word, word == "a") for word in listed)
        for word in listed:
            number *= _SCALES.get(word, 1)
        number //= 1 + ("half" in listed)
        yield LiteralLink(Literal(str(number), XSD + "integer"), match[0], match.span())


def numbers_in(text: str, kinds: Container[str]) -> list[LiteralLink]:
    """One link for a number that may be a year, and none for the digits that end a code."""
    found = [
        *find_values(_BEFORE_A_TIME.sub("t", text)),
        *_spelt(text),
        *find_clock_values(text, kinds),
    ]
    return [
        replace(link, mention=text[slice(*link.span)])
        for link in found
        if link.value.datatype != DATE_TYPES[0]
        and link.span
        and not _LETTERS_BEFORE.search(text[: link.span[0]])
    ]
