"""The English that asks for a count, an extreme or a comparison.

A few thousand questions hold too few of each wording to learn them all.
"""

import re

_UP = "more|greater|larger|bigger|higher|longer|heavier|taller|later|faster|wider|deeper|newer"
_DOWN = "less|fewer|smaller|lower|shorter|lighter|earlier|slower|narrower|cheaper|shallower"
_ABOVE = rf"(?:{_UP})(?: \w+){{0,2}} than|{_UP}|over|above|after|exceed\w*|beyond|past|in excess"
_BELOW = rf"(?:{_DOWN})(?: \w+){{0,2}} than|{_DOWN}|under|below|before|prior|beneath|preced\w+"
_NOT = r"(?:no|not|never|n't|' t)(?: \w+)?"
_EQUAL = r"(?:equal|equals|equal to|equivalent to|the same as|on|in|at|during)"
# In order: a pattern that matches takes its words away from the later ones.
_PATTERNS = {
    "ge": rf"at least|at the least|{_NOT} (?:{_BELOW})|(?:{_ABOVE}) or {_EQUAL}|{_EQUAL} or "
    rf"(?:{_ABOVE})|(?:or|and) (?:{_UP}|over|above|after|up)|(?:a|at) minimum|since",
    "le": rf"at most|at the most|{_NOT} (?:{_ABOVE})|(?:{_BELOW}) or {_EQUAL}|{_EQUAL} or "
    rf"(?:{_BELOW})|(?:or|and) (?:{_DOWN}|under|below|before)|(?:a|at) maximum|up to|until",
    "gt": _ABOVE,
    "lt": _BELOW,
    "COUNT": r"how many|(?:number|amount|quantity|total|count) of|count",
    "ARGMIN": r"least|min|minimum|minimal|first|(?:small|low|short|light|earli|slow|narrow|cheap|"
    r"few|old|shallow|weak|thinn|tini|near|clos|cold)est",
    "ARGMAX": r"most|max|maximum|maximal|last|top|best|(?!inter|cont|for|prot|requ|dig)\w{3,}est",
}
_CUES = {name: re.compile(rf"\b(?:{pattern})\b") for name, pattern in _PATTERNS.items()}
_COMPARISONS = ("lt", "le", "gt", "ge")
_NEAR = {"lt": "le", "le": "lt", "gt": "ge", "ge": "gt", "ARGMAX": "ARGMIN", "ARGMIN": "ARGMAX"}
_GROUPS = (("COUNT",), ("ARGMAX", "ARGMIN"), _COMPARISONS)

CUE_FEATURES = 4 * len(_GROUPS)


def cued_functions(text: str, *, has_value: bool) -> frozenset[str]:
    found = set()
    for name, cue in _CUES.items():
        if has_value or name not in _COMPARISONS:
            text, count = cue.subn(";", text)
            found |= {name} if count else set()
    return frozenset(found)


def agreement(functions: tuple[str, ...], cued: frozenset[str]) -> list[float]:
    """For each group of functions: used as cued, nearly so, used without a cue, cued but unused."""
    features = []
    for group in _GROUPS:
        used = [name for name in functions if name in group]
        same, near = not cued.isdisjoint(used), any(_NEAR.get(name) in cued for name in used)
        missed = not used and not cued.isdisjoint(group)
        features += [same, near and not same, bool(used) and not (same or near), missed]
    return [*map(float, features)]
