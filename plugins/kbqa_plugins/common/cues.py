"""The English that asks for a count, an extreme or a comparison.

A few thousand questions hold too few of each wording to learn them all.
"""

import re
from collections.abc import Sequence

from kbqa.forms import COMPARATORS

_UP = "more|greater|larger|bigger|higher|longer|heavier|taller|later|faster|wider|deeper|newer"
_DOWN = "less|fewer|smaller|lower|shorter|lighter|earlier|slower|narrower|cheaper|shallower"
_ABOVE = rf"(?:{_UP})(?: \w+){{0,2}} than|{_UP}|over|above|after|exceed\w*|beyond|past|in excess"
_BELOW = rf"(?:{_DOWN})(?: \w+){{0,2}} than|{_DOWN}|under|below|before|prior|beneath|preced\w+"
_NOT = r"(?:no|not|never|n't|' t)(?: \w+)?"
_EQUAL = r"(?:equal|equals|equal to|equivalent to|the same as|on|in|at|during)"
# In order: a pattern that matches takes its words away from the later ones.
_PATTERNS = {
    "ge": rf"at least|at the least|{_NOT} (?:{_BELOW})|(?:{_ABOVE}) or {_EQUAL}|{_EQUAL} or "
    rf"(?:{_ABOVE})|(?:or|and) (?:{_UP}|over|above|after|up)|(?:a|at) minimum of|since",
    "le": rf"at most|at the most|{_NOT} (?:{_ABOVE})|(?:{_BELOW}) or {_EQUAL}|{_EQUAL} or "
    rf"(?:{_BELOW})|(?:or|and) (?:{_DOWN}|under|below|before)|(?:a|at) maximum of|up to|until",
    "gt": _ABOVE,
    "lt": _BELOW,
    "COUNT": r"how many|(?:the|what|total) (?:number|amount|quantity|total) of|count",
    "ARGMIN": r"least|min|minimum|minimal|first|worst|"
    r"(?:small|low|short|light|earli|slow|narrow|cheap|few|old|shallow|weak|thinn|near|clos|cold)est",
    "ARGMAX": r"most|max|maximum|maximal|last|top|best|recent\w*|\w+most|"
    r"(?!inter|cont|for|prot|requ|dig)\w{3,}est",
}
_CUES = {name: re.compile(rf"\b(?:{pattern})\b") for name, pattern in _PATTERNS.items()}
_REACH = 30  # characters


def cued_functions(text: str, values: Sequence[tuple[int, int]]) -> frozenset[str]:
    """`values` are the spans of numbers and dates. A comparison's words must stand near one."""
    found = set()
    for name, cue in _CUES.items():
        for match in cue.finditer(text):
            start, end = match.span()
            is_near = any(first - _REACH <= end and start <= last + 3 for first, last in values)
            if is_near or name not in COMPARATORS:
                found.add(name)
                text = text[:start] + ";" * (end - start) + text[end:]
    return frozenset(found)
