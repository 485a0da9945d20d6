"""The phrases that ask for an operator, including those that no form has yet."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dateutil.parser import parserinfo

from kbqa_plugins.common.plain_words import NEGATIONS
from kbqa_plugins.searches.checked.account.sentence import Sentence

PERIODS = "hour day night week weekend fortnight month quarter season year decade century".split()
PLAIN_DEGREES = frozenset("high low great large big small few little good bad much many".split())
"""Adjectives that fit any quantity: in "the highest price", only "price" names one."""

_MONTHS = "|".join(names[-1] for names in parserinfo.MONTHS).lower()
_WEEKDAYS = "|".join(f"{names[-1]}s?" for names in parserinfo.WEEKDAYS).lower()
_PERIOD = rf"(?:{'|'.join(PERIODS)}|spring|summer|autumn|winter|{_WEEKDAYS}|{_MONTHS})s?"
_MORE = r"(?:more|less|fewer|greater|\w+er)"
_RANKS = ("ARGMAX", "ARGMIN", "FIRST", "MAX", "MIN", "DESC", "ASC")
_BOUNDS = ("gt", "ge", "lt", "le", "AFTER", "BEFORE")

BEYOND = {
    "relative date": "work out a date from today's",
    "period": "group dates by periods",
    "part of a date": "pick dates by a month or a weekday alone",
    "arithmetic": "do arithmetic",
    "share": "work out a share",
    "median": "find a median or a spread",
    "nth": "pick a place other than the first or the last",
}
"""What kbqa cannot do, unless the graph holds the result under those very words."""

MET_BY: dict[str, tuple[str, ...]] = {
    "count": ("COUNT", "SUM"),
    "total": ("SUM", "COUNT"),
    "average": ("AVG",),
    "order": ("ASC", "DESC"),
    "extreme": _RANKS,
    "bound": _BOUNDS,
    "comparative": (*_BOUNDS, *_RANKS),
    "range": (*_BOUNDS, "OR"),
    "negation": ("MINUS",),
    "choice": ("OR", "ge", "le"),
    "text": ("CONTAINS", "STARTS", "ENDS"),
    "each": ("TABLE", "HAVING", *_RANKS),
    "frequency": ("COUNT", "SUM"),
}

# In order: a pattern that matches takes its words away from the later ones. `?` marks the optional.
_PATTERNS = (
    ("", r"or not|not only|no matter|no\.|of all time|all[- ]time|so far|at all|in order to"),
    (
        "",
        r"out of (?=(?:all|the|those|these|them|every)\b)|(?<=\w )no(?= ?\d)|at least (?:one|once|1|a)",
    ),
    (
        "",
        r"(?:he|his|him) or (?:she|her)|(?:tak(?:e|es|en|ing)|took) (?:place|part|care)|in charge",
    ),
    ("", r"(?:first|last)(?=,? (?:and|or) \w+ names?|, \w+(?:,| and))"),
    ("", r"one or more|(?:first|last) of all|as well as|(?<=\d) times?|(?<=[tw][woer][oe]) times"),
    (
        "relative date",
        rf"(?:this|(?<!the )last|next|past|previous|current|coming|(?<!most )recent|prior)(?: \w+)? {_PERIOD}"
        rf"|(?<=the )last \w+ {_PERIOD}|(?<=in the )last {_PERIOD}|today|yesterday|tomorrow|tonight|"
        rf"(?:\w+ )?{_PERIOD} ago|(?:{_PERIOD})[- ]to[- ]date|ytd|mtd|"
        r"(?<!most )(?<!least )(?<!more )recent(?:ly)?|lately|upcoming|overdue",
    ),
    (
        "period",
        rf"(?:per|each|every|by|which|what) (?!year (?:was|were|did|is)){_PERIOD}|hourly|daily|weekly|"
        r"monthly|quarterly|yearly|annual(?:ly)?|over time|trend|q[1-4]",
    ),
    ("part of a date", rf"(?<=in |on |of )(?:{_MONTHS}|{_WEEKDAYS}|weekends?|weekdays?)(?!,? \d)"),
    (
        "arithmetic",
        r"how (?:many|much) (?:times )?(?!number|customer|order)(?:more|less|fewer|\w+er(?= .*than))|"
        r"differences?|gap|ratios?|divided by|multiplied by|multipl(?:y|ication)|minus|subtract\w*|"
        r"(?<=[a-z]{3} )(?<!many )(?<!most )(?<!number of )times(?= (?:the |its |their )?(?!in|by|of|"
        r"and|or|is|are|was|were|has|have|did|do|does|for|that|at|on|with|to|a|each)\w)|"
        r"(?:twice|double|half) (?:as|the|of)|per capita|(?:increase|decrease|growth|change)(?= in| of|"
        r" rate| from| between)|how long after|(?:days|months|years|time) between|[*/+] ?(?<= . )",
    ),
    ("share", r"(?<![\d.] )(?:percentages?|percent|per cent|proportions?|fraction|share(?= of))"),
    ("median", r"median|percentile|quartile|variance|standard deviation"),
    (
        "nth",
        r"(?:second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|\d+(?:st|nd|rd|th))"
        r"[- ](?=most|least|best|worst|last|\w+est\b)",
    ),
    (
        "bound",
        rf"at (?:the )?(?:least|most)|(?:no|not) {_MORE} than|not (?:exceed\w*|over|under|above|"
        rf"below|after|before)|(?:or|and) (?:more|less|fewer|greater|higher|lower|over|above|under|"
        r"below|up|after|before|later|earlier)(?! than| \d| \w+ than)|(?:or )?equal (?:to )?or|"
        r"or equal(?: to)?|(?:a |at )(?:minimum|maximum) of(?= \d)|up to(?= .?\d)|exceed\w*|"
        r"(?:over|above|under|below|beyond|past)(?= (?:the )?(?:age of )?(?:\W?\d|average|mean))|"
        r"(?:after|before|since|until|till|prior to)(?= (?:the year |year |\w+ )?\d)",
    ),
    (
        "order",
        r"(?:from|in order from|by) (?:the )?(?:\w+est|most|least|high|low|old|young|small|large|a)"
        r"(?: \w+){0,2}? to (?:the )?(?:\w+est|most|least|high|low|old|young|small|large|z)|"
        r"\w+est first|(?:ascending|descending|increasing|decreasing|reversed?|alphabetic|"
        r"lexicographic|chronologic)(?:al)?(?:ly)?(?: order)?|in (?:the )?order(?= of| by)|"
        r"sort(?:ed|ing)?(?! of)|order(?:ed)?(?: \w+){0,2}?(?= by)(?<!ordered)|desc|asc",
    ),
    ("range", r"between(?= \W?\w* ?\d)"),
    ("count", r"how many(?: times)?|(?:total )?(?:numbers?|counts?) of(?: times)?|count|how often"),
    ("total", r"in total|totals?|sum(?:med)?"),
    ("average", r"(?:on )?average[sd]?|avg|(?<!i )(?<!you )mean"),
    (
        "frequency",
        r"(?<=most |east )(?:common(?:ly)?|frequent(?:ly)?|often|numerous|(?:of the )?times)|frequency",
    ),
    (
        "extreme",
        r"most|least|max|min|maximum|minimum|maximal|minimal|top|bottom|majority|peak|"
        r"(?:first|last)(?![ _-]?names?)",
    ),
    ("comparative", r"more|less|fewer"),
    ("negation", rf"(?<=n')t|{'|'.join(sorted(NEGATIONS - {'t'}))}|other than|out of|apart from"),
    ("choice", r"or"),
    (
        "text",
        r"(?:start|begin|end)(?:s|ing|ning|ed)? (?:with|in)(?! \d{4})|substring|prefix|suffix",
    ),
    ("each", r"each|per|(?<=for )every|group(?:ed)?(?= by)"),
    ("order?", r"order(?:ed|ing)?|rank(?:ed)?|arranged?"),
    ("bound?", r"over|above|under|below|after|before|since|until|multiple|several|same"),
    ("range?", r"between|from|through"),
    ("frequency?", r"(?<=most |east )popular|rarest|commonest|busiest|common"),
)
_COMPILED = [
    (kind, re.compile(rf"(?<!\w)(?:{text})(?:(?<!\w)|(?!\w))")) for kind, text in _PATTERNS
]


class Request(NamedTuple):
    kind: str
    """A key of `BEYOND` or `MET_BY`; empty for a phrase that only looks like a request."""
    words: tuple[int, ...]
    names_a_quantity: bool = False
    """As "heaviest" does, and so must also mean a relation."""
    is_optional: bool = False
    """Whether its words often have another meaning, as "over" and "ordered" do."""


def _degrees(sentence: Sentence, taken: set[int]) -> Iterator[Request]:
    for number, word in enumerate(sentence.words):
        adjectives = word.term.lemmas.get("ADJ", ())
        if number not in taken and adjectives and word.text not in adjectives:
            kind = "extreme" if word.text.endswith("st") else "comparative"
            is_a_noun = word.can_be("NOUN") and "than" not in sentence.text
            if kind == "extreme" or not is_a_noun:
                yield Request(kind, (number,), PLAIN_DEGREES.isdisjoint(adjectives))


def requests_in(sentence: Sentence) -> list[Request]:
    found, taken = [], set[int]()
    for kind, pattern in _COMPILED:
        for match in pattern.finditer(sentence.text):
            listed = sentence.within(match.span())
            if taken.isdisjoint(listed):
                found.append(Request(kind.rstrip("?"), tuple(listed), False, "?" in kind))
                taken.update(listed)
    return [*found, *_degrees(sentence, taken)]
