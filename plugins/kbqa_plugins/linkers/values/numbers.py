"""The numbers and dates of a question, in digits or in words."""

import re
from collections.abc import Container
from dataclasses import replace

from kbqa.forms.literals import DATE_TYPES
from kbqa.values import LiteralLink
from kbqa_plugins.common.english.spelt_numbers import spelt_numbers
from kbqa_plugins.common.english.values_in_text import find_clock_values, find_values

_BEFORE_A_TIME = re.compile(r"(?<=\d{4}-\d\d-\d\d) (?=\d\d:\d\d)")
_LETTERS_BEFORE = re.compile(r"[^\W\d]$")


def numbers_in(text: str, kinds: Container[str]) -> list[LiteralLink]:
    """One link for a number that may be a year, and none for the digits that end a code."""
    found = [
        *find_values(_BEFORE_A_TIME.sub("t", text)),
        *spelt_numbers(text),
        *find_clock_values(text, kinds),
    ]
    return [
        replace(link, mention=text[slice(*link.span)])
        for link in found
        if link.value.datatype != DATE_TYPES[0]
        and link.span
        and not _LETTERS_BEFORE.search(text[: link.span[0]])
    ]
