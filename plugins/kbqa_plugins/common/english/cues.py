"""The English that asks for a count, an extreme or a comparison.

A few thousand questions hold too few of each wording to learn them all.
"""

import re
from collections.abc import Iterator, Sequence

from kbqa.forms import COMPARATORS

_UP = (
    "more|greater|larger|bigger|higher|longer|heavier|taller|later|"
    "faster|wider|deeper|newer|younger"
)
_DOWN = "less|fewer|smaller|lower|shorter|lighter|earlier|slower|narrower|cheaper|shallower|older"
_ABOVE = rf"(?:{_UP})(?: \w+){{0,2}} than|{_UP}|over|above|after|exceed\w*|beyond|past|in excess"
_BELOW = rf"(?:{_DOWN})(?: \w+){{0,2}} than|{_DOWN}|under|below|before|prior|beneath|preced\w+"
_NOT = r"(?:no|not|cannot|never|n't|' t)(?: \w+)?"
_EQUAL = r"(?:equal|equals|equal to|equivalent to|the same as|on|in|at|during)"
_NOT_A_NAME = r"(?![ _-]names?\b| (?:and|or) (?:first|last) names?\b)"
# Stems of adjectives. An ending alone would take "harvest" and "northwest" for superlatives.
_LESS = (
    "small low short light earli slow narrow cheap few old eld shallow weak thinn near clos cold "
    "tini skinni"
)
_MORE = (
    "larg bigg great high long tall fast wid deep new lat young hott warm strong rich poor thick "
    "broad dens far farth furth quick bright dark loud quiet hard soft steep wett flatt fatt slimm "
    "tough safe saf rar full sharp smooth rough clean clear fresh sweet cool mild dear smart fin "
    "nic simpl fierc vast grand tight loos pur dimm faint fitt lean brief swift bold"
)
_TURNED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "ARGMAX": "ARGMIN", "ARGMIN": "ARGMAX"}
_ABOUT_AGE = re.compile(r"\b(?:old|eld|young|new)e(?:r|st)\b")
_AGE_WORDS = frozenset({"age", "ages", "aged", "old"})


def _superlatives(stems: str) -> str:
    return f"(?:{'|'.join(stems.split())})est"


# In order: a pattern that matches takes its words away from the later ones.
_PATTERNS = {
    "ge": rf"at least|at the least|{_NOT} (?:{_BELOW})|(?:{_ABOVE}) or {_EQUAL}|{_EQUAL} or "
    rf"(?:{_ABOVE})|(?:or|and) (?:{_UP}|over|above|after|up)|(?:a|at) minimum of|since",
    "le": rf"at most|at the most|{_NOT} (?:{_ABOVE})|(?:{_BELOW}) or {_EQUAL}|{_EQUAL} or "
    rf"(?:{_BELOW})|(?:or|and) (?:{_DOWN}|under|below|before)|(?:a|at) maximum of|up to|until",
    "gt": _ABOVE,
    "lt": _BELOW,
    "COUNT": r"how many|(?:the|what|total) (?:number|amount|quantity|total) of|count",
    "ARGMIN": rf"least|min|minimum|minimal|first{_NOT_A_NAME}|worst|{_superlatives(_LESS)}",
    "ARGMAX": rf"most|max|maximum|maximal|last{_NOT_A_NAME}|top|best|recent\w*|(?!al)\w+most|"
    rf"{_superlatives(_MORE)}|(?!pr)\w{{2,}}iest",
}
CUED = tuple(_PATTERNS)
_CUES = {name: re.compile(rf"\b(?:{pattern})\b") for name, pattern in _PATTERNS.items()}
_REACH = 30  # characters
_DEGREE = re.compile(r"e(?:r|st)$")
_QUANTITIES = {
    stem: quantities.split()
    for stems, quantities in {
        "heavi light skinni fatt": "weight mass",
        "tall": "height",
        "short": "height length",
        "long": "length duration",
        "wid narrow broad": "width",
        "deep shallow": "depth",
        "fast slow quick": "speed",
        "old eld young": "birth date age",
        "earli lat new": "date",
        "cheap dear": "price cost",
        "hott cold warm cool": "temperature",
        "far farth furth near clos": "distance",
    }.items()
    for stem in stems.split()
}


def measured_by(word: str) -> list[str]:
    """The quantities that a word such as "heaviest" or "taller" is about."""
    return _QUANTITIES.get(_DEGREE.sub("", word), []) if _DEGREE.search(word) else []


def is_age(name: str) -> bool:
    """Whether a relation with these words holds ages, of which the oldest has the most."""
    return not _AGE_WORDS.isdisjoint(name.split())


def cued_functions(
    text: str, values: Sequence[tuple[int, int]], *, of_ages: bool = False
) -> frozenset[str]:
    """`values` are the spans of numbers and dates. A comparison's words must stand near one.

    The oldest has the least date, but the greatest age.
    """
    found = cues_in(text, values)
    return frozenset(
        _TURNED[name] if of_ages and _ABOUT_AGE.search(match[0]) else name for name, match in found
    )


def cues_in(
    text: str, values: Sequence[tuple[int, int]] | None = None
) -> Iterator[tuple[str, re.Match[str]]]:
    """Each cue, after its function. Without `values`, a comparison counts wherever it stands."""
    for name, cue in _CUES.items():
        for match in cue.finditer(text):
            start, end = match.span()
            is_near = values is None or any(a - _REACH <= end and start <= b + 3 for a, b in values)
            if is_near or name not in COMPARATORS:
                yield name, match
                text = text[:start] + ";" * (end - start) + text[end:]
